"""A small process that runs programs under limits, one for each request.

It is apart from the stress test for three reasons. A child's peak memory starts at its
parent's. Whatever descends from a supervisor is the program's, and so is safe to kill. And a
supervisor sees its connection close, and cleans up, however the stress test ends.
"""

import contextlib
import ctypes
import functools
import os
import resource
import select
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from multiprocessing.connection import Connection

import psutil

from permsmith.judge.run import sanitizers
from permsmith.judge.run.messages import MIB, Ending, Limits, Request, Verdict

_PR_SET_CHILD_SUBREAPER = 36
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024
_SECONDS_BETWEEN_LISTINGS = 0.1  # Listing descendants reads the whole process table.
_SECONDS_TO_DIE = 5.0
_USUAL_STACK = 8 << 20
_ROOM_TO_GROW = 4 << 20  # Bytes that a supervisor may gain after its first run.
_SECONDS_BETWEEN_LOOKS = 0.02
_SECONDS_FOR_A_CORE = 1.0  # A runnable program gets some CPU time within so long.
_STDERR_KEPT, _FINDING_KEPT = 4096, 65536  # Frames of templates are long.
_PIPE_CHUNK = 1 << 16
# The second is in Java's message too; then come Rust's and node's.
_OUT_OF_MEMORY = (b"std::bad_alloc", b"MemoryError", b"memory allocation of", b"heap out of memory")


def _adopt_orphans() -> bool:
    """Keep daemons, which leave their parent and their group, among our descendants."""
    if sys.platform != "linux":
        return False
    on, unused = ctypes.c_ulong(1), ctypes.c_ulong(0)
    return not ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, on, unused, unused, unused)


@functools.lru_cache(maxsize=1)
def _allow_stack(size: int) -> int:
    """Let the programs that we start have a stack of this size, if they can. Return the size."""
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    # Every thread reserves as much, which the system refuses beyond its memory.
    size = min(
        max(size, _USUAL_STACK), os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    )
    size = size if hard == resource.RLIM_INFINITY else min(size, hard)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_STACK, (size, hard))
    return resource.getrlimit(resource.RLIMIT_STACK)[0]


class _ProcessTree:
    """A program and all that it starts."""

    def __init__(
        self, command: tuple[str, ...], environment: Mapping[str, str], streams: Sequence[int]
    ) -> None:
        self.status: int | None = None  # The program's exit status, or minus its signal.
        self.seconds = 0.0
        self.peak_bytes = 0
        self._reaped_seconds = 0.0
        self._members: list[psutil.Process] = []
        self._next_listing = 0.0
        self._pid = os.posix_spawnp(
            command[0],
            command,
            environment,
            file_actions=[(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in enumerate(streams)],
            setpgroup=0,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these.
        )

    def reap(self) -> bool:
        """Collect the processes that have ended. Return whether any is left."""
        while True:
            try:
                pid, status, usage = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if not pid:
                return True
            if pid == self._pid:
                self.status = os.waitstatus_to_exitcode(status)
            self._reaped_seconds += usage.ru_utime + usage.ru_stime
            self.seconds = max(self.seconds, self._reaped_seconds)
            if (peak := usage.ru_maxrss * _MAXRSS_UNIT) > _inherited_peak():
                self.peak_bytes = max(self.peak_bytes, peak)

    def measure(self) -> bool:
        """Update the time and the peak memory. Return whether the system calls it runnable."""
        if time.monotonic() >= self._next_listing:
            self._members = _descendants()
            self._next_listing = time.monotonic() + _SECONDS_BETWEEN_LISTINGS
        seconds, resident, runnable = self._reaped_seconds, 0, False
        for member in self._members:
            with contextlib.suppress(psutil.Error), member.oneshot():
                seconds += sum(member.cpu_times()[:4])  # With that of the children it reaped.
                resident += member.memory_info().rss
                runnable |= member.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        self.seconds = max(self.seconds, seconds)
        self.peak_bytes = max(self.peak_bytes, resident)
        return runnable

    def end(self, adopts_orphans: bool) -> None:
        """Kill all that is left, and wait for it."""
        if self.status is None or not adopts_orphans:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, signal.SIGKILL)
        deadline = time.monotonic() + _SECONDS_TO_DIE
        while self.reap() and time.monotonic() < deadline:
            for member in _descendants():
                _kill(member)
            time.sleep(0.001)


def _kill(member: psutil.Process) -> None:
    """Kill its whole group, so that forking cannot outrun us.

    No group spans two sessions, and a supervisor has its own, so no stranger is in that group.
    """
    with contextlib.suppress(psutil.Error, ProcessLookupError, PermissionError):
        group = os.getpgid(member.pid)
        if group != os.getpgrp() and member.is_running():
            os.killpg(group, signal.SIGKILL)
        else:
            member.kill()


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


@functools.cache
def _inherited_peak() -> int:
    """A child starts with its parent's peak memory, so only a higher figure is its own."""
    return psutil.Process().memory_info().rss + _ROOM_TO_GROW


class _Supervisor:
    def __init__(self, connection: Connection, stdin: int, stdout: int, scratch: str) -> None:
        self._connection, self._stdin, self._stdout = connection, stdin, stdout
        self._home = os.open(os.curdir, getattr(os, "O_PATH", os.O_RDONLY))
        self._folder = tempfile.mkdtemp(dir=scratch)
        # Unbuffered output makes correct Python solutions several times slower.
        self._environment = {k: v for k, v in os.environ.items() if k != "PYTHONUNBUFFERED"}
        self._environment["TMPDIR"] = self._folder  # A compiler that is killed leaves files there.
        for name, ours in sanitizers.OPTIONS.items():  # The user's come later, and so prevail.
            self._environment[name] = f"{ours}:{os.environ.get(name, '')}"
        self._adopts_orphans = _adopt_orphans()
        self._signals, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, lambda *_: None)  # They arrive through the pipe.

    def serve(self) -> None:
        while True:
            if self._wait([], None)[0] and (request := self._connection.recv()):
                try:
                    reply: Ending | OSError = self._run(request)
                except OSError as error:
                    reply = error
                self._connection.send(reply)

    def _wait(self, pipes: list[int], seconds: float | None) -> tuple[bool, list[int]]:
        """Return whether a message has come, and the pipes that can be read."""
        connection = self._connection.fileno()
        ready = select.select([connection, self._signals, *pipes], [], [], seconds)[0]
        if self._signals in ready and set(os.read(self._signals, 4096)) != {signal.SIGCHLD}:
            raise EOFError
        return connection in ready, [pipe for pipe in pipes if pipe in ready]

    def _run(self, request: Request) -> Ending:
        os.lseek(self._stdin, 0, os.SEEK_SET)
        os.chdir(self._folder if request.program.is_isolated else self._home)
        # With memory to spare, a sanitizer can say where the stack overflowed.
        stack_share = 0.5 if request.program.is_sanitized else 1
        wanted = int(request.limits.memory * MIB * stack_share)
        stack = max(_allow_stack(wanted), request.program.own_stack)
        with _Capture(self._stdout) as capture:
            stdout, stderr = capture.inlets
            streams = [self._stdin, stdout, stdout if request.joins_streams else stderr]
            tree = _ProcessTree(request.program.command, self._environment, streams)
            try:
                stalled = self._watch(tree, capture, request)
                status = tree.status
            finally:
                tree.end(self._adopts_orphans)
            capture.drain()
        if finding := capture.finding:
            verdict, reason = Verdict.CRASH, sanitizers.summary(finding)
        else:
            breach = _breach(tree, capture, request.limits, request.max_output)
            verdict, reason = breach or stalled or _exit(tree, capture, stack)
        said = finding[:_STDERR_KEPT] or capture.stderr
        memory = tree.peak_bytes / MIB
        redirected = request.program.calls_freopen and not os.lseek(self._stdin, 0, os.SEEK_CUR)
        ending = Ending(verdict, reason, status, tree.seconds, memory, said, bool(finding))
        return ending._replace(seems_redirected=redirected, short_stack=stack * (stack < wanted))

    def _watch(
        self, tree: _ProcessTree, capture: "_Capture", request: Request
    ) -> tuple[Verdict, str] | None:
        """Wait for the program's exit, a breach or a message. Return a verdict if it stalls."""
        limit, stop = request.limits.seconds, request.stop or request.limits
        start = last_look = last_work = time.monotonic()
        asleep = 0.0
        while tree.status is None and not _breach(tree, capture, stop, request.max_output):
            interrupted, pipes = self._wait(capture.outlets, _SECONDS_BETWEEN_LOOKS)
            if interrupted:
                break
            for pipe in pipes:
                capture.read(pipe)
            tree.reap()
            now = time.monotonic()
            if tree.status is None and now - last_look >= _SECONDS_BETWEEN_LOOKS:
                # Waiting for a core is the machine's fault, so clock time alone would be unfair.
                used = tree.seconds
                is_runnable = tree.measure()
                if tree.seconds > used:
                    last_work = now
                elif not is_runnable:
                    asleep += now - last_look
                last_look = now
                # macOS calls every process runnable, so there only the CPU time can tell.
                if asleep > limit or now - last_work > limit + _SECONDS_FOR_A_CORE:
                    return Verdict.TIME_LIMIT, f"the program slept or waited for over {limit:g} s"
                if now - start > 10 * stop.seconds + 10:
                    return (
                        Verdict.TIME_LIMIT,
                        f"the program had not ended after {now - start:.0f} s",
                    )
        return None


class _Capture(contextlib.AbstractContextManager["_Capture"]):
    """Copies standard output to a file, and keeps the end of standard error and any finding."""

    def __init__(self, file: int) -> None:
        os.ftruncate(file, 0)
        self._file = file
        self.size = 0
        self.stderr = self.finding = b""
        # The inlets stay open here too, so the program's exit, not a pipe's end, ends a run.
        self.outlets, self.inlets = map(list, zip(os.pipe(), os.pipe(), strict=True))

    def __exit__(self, *_: object) -> None:
        for pipe in (*self.outlets, *self.inlets):
            os.close(pipe)

    def read(self, pipe: int) -> None:
        chunk = os.read(pipe, _PIPE_CHUNK)
        if pipe != self.outlets[0]:
            recent = self.stderr + chunk
            if self.finding:
                self.finding += chunk[: max(0, _FINDING_KEPT - len(self.finding))]
            elif (start := sanitizers.report_start(recent)) is not None:
                self.finding = recent[start:]
            self.stderr = recent[-_STDERR_KEPT:]
            return
        while chunk:
            written = os.pwrite(self._file, chunk, self.size)
            chunk, self.size = chunk[written:], self.size + written

    def drain(self) -> None:
        for _ in range(MIB // _PIPE_CHUNK):  # A program can enlarge a pipe this far.
            if not (pipes := select.select(self.outlets, [], [], 0)[0]):
                return
            for pipe in pipes:
                self.read(pipe)


def _breach(
    tree: _ProcessTree, capture: _Capture, limits: Limits, max_output: int
) -> tuple[Verdict, str] | None:
    seconds, memory = limits
    if capture.size > max_output:
        return Verdict.OUTPUT_LIMIT, f"the program printed over {max_output:,} bytes"
    if tree.peak_bytes > memory * MIB:
        return (
            Verdict.MEMORY_LIMIT,
            f"the program used over {memory:g} MiB of memory, stack included",
        )
    if tree.seconds > seconds:
        return Verdict.TIME_LIMIT, f"the program used over {seconds:g} s of CPU time"
    return None


def _exit(tree: _ProcessTree, capture: _Capture, stack: int) -> tuple[Verdict, str]:
    if not tree.status:
        return Verdict.PASSED, ""
    if any(sign in capture.stderr for sign in _OUT_OF_MEMORY):
        return Verdict.MEMORY_LIMIT, "the program asked for more memory than it could get"
    if tree.status > 0:
        return Verdict.CRASH, f"the program exited with status {tree.status}"
    number = -tree.status
    reason = f"the program was killed by signal {number} ({signal.strsignal(number)})"
    if number in (signal.SIGSEGV, signal.SIGBUS):
        reason += (
            f"; look for an index out of range, or recursion beyond {stack // MIB} MiB of stack"
        )
    return Verdict.CRASH, reason


def main(words: list[str]) -> None:
    """The words are a scratch directory, and descriptors: the connection, input and output."""
    scratch = words[0]
    connection, stdin, stdout = descriptors = list(map(int, words[1:]))
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Shrinking a crash would dump hundreds.
    with contextlib.suppress(EOFError, ConnectionError, FileNotFoundError):
        _Supervisor(Connection(connection), stdin, stdout, scratch).serve()
    shutil.rmtree(scratch, ignore_errors=True)  # The judge cannot, if it was killed.


if __name__ == "__main__":
    main(sys.argv[1:])
