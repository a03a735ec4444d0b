"""A small process that runs the stressed program under limits, once for each request.

It is apart from the stress test for three reasons. A child's peak memory starts at its
parent's. Whatever descends from a supervisor is the program's, and so is safe to kill. And a
supervisor sees its connection close, and cleans up, however the stress test ends.
"""

import contextlib
import os
import resource
import select
import signal
import sys
import time
from multiprocessing.connection import Connection

from permsmith.judge.run.messages import MIB, Ending, Request, Verdict
from permsmith.judge.run.processes import ProcessTree, adopt_orphans

_SECONDS_BETWEEN_LOOKS = 0.02
_STDERR_KEPT = 4096
_PIPE_CHUNK = 1 << 16
_OUT_OF_MEMORY = (b"std::bad_alloc", b"MemoryError")  # The second is in Java's message too.


class _Supervisor:
    def __init__(self, connection: Connection, stdin: int, stdout: int, command: list[str]) -> None:
        self._connection, self._stdin, self._stdout = connection, stdin, stdout
        self._command = command
        # Unbuffered output makes correct Python solutions several times slower.
        self._environment = {k: v for k, v in os.environ.items() if k != "PYTHONUNBUFFERED"}
        self._adopts_orphans = adopt_orphans()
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
        with _Capture(self._stdout) as capture:
            tree = ProcessTree(self._command, self._environment, [self._stdin, *capture.inlets])
            try:
                stalled = self._watch(tree, capture, request)
            finally:
                tree.end(self._adopts_orphans)
            capture.drain()
        verdict, reason = _breach(tree, capture, request) or stalled or _exit(tree, capture)
        return Ending(verdict, reason, capture.stderr, tree.seconds)

    def _watch(
        self, tree: ProcessTree, capture: "_Capture", request: Request
    ) -> tuple[Verdict, str] | None:
        """Wait for the program's exit, a breach or a message. Return a verdict if it stalls."""
        limit = request.limits.seconds
        start = last_look = time.monotonic()
        asleep = 0.0
        while tree.status is None and not _breach(tree, capture, request):
            interrupted, pipes = self._wait(capture.outlets, _SECONDS_BETWEEN_LOOKS)
            if interrupted:
                break
            for pipe in pipes:
                capture.read(pipe)
            tree.reap()
            now = time.monotonic()
            if tree.status is None and now - last_look >= _SECONDS_BETWEEN_LOOKS:
                # Waiting for a core is the machine's fault, so clock time alone would be unfair.
                asleep += 0 if tree.measure() else now - last_look
                last_look = now
                if asleep > limit:
                    return Verdict.TIME_LIMIT, f"the program slept or waited for over {limit:g} s"
                if now - start > 10 * limit + 10:
                    return (
                        Verdict.TIME_LIMIT,
                        f"the program had not ended after {now - start:.0f} s",
                    )
        return None


class _Capture(contextlib.AbstractContextManager["_Capture"]):
    """Copies standard output to a file, and keeps the end of standard error."""

    def __init__(self, file: int) -> None:
        os.ftruncate(file, 0)
        self._file = file
        self.size = 0
        self.stderr = b""
        # The inlets stay open here too, so the program's exit, not a pipe's end, ends a run.
        self.outlets, self.inlets = map(list, zip(os.pipe(), os.pipe(), strict=True))

    def __exit__(self, *_: object) -> None:
        for pipe in (*self.outlets, *self.inlets):
            os.close(pipe)

    def read(self, pipe: int) -> None:
        chunk = os.read(pipe, _PIPE_CHUNK)
        if pipe != self.outlets[0]:
            self.stderr = (self.stderr + chunk)[-_STDERR_KEPT:]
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


def _breach(tree: ProcessTree, capture: _Capture, request: Request) -> tuple[Verdict, str] | None:
    seconds, memory = request.limits
    if capture.size > request.most_output:
        return Verdict.OUTPUT_LIMIT, f"the program printed over {request.most_output:,} bytes"
    if tree.peak_bytes > memory * MIB:
        return Verdict.MEMORY_LIMIT, f"the program used over {memory:g} MiB of memory"
    if tree.seconds > seconds:
        return Verdict.TIME_LIMIT, f"the program used over {seconds:g} s of CPU time"
    return None


def _exit(tree: ProcessTree, capture: _Capture) -> tuple[Verdict, str]:
    if not tree.status:
        return Verdict.PASSED, ""
    if any(sign in capture.stderr for sign in _OUT_OF_MEMORY):
        return Verdict.MEMORY_LIMIT, "the program asked for more memory than it could get"
    if tree.status > 0:
        return Verdict.CRASH, f"the program exited with status {tree.status}"
    number = -tree.status
    reason = f"the program was killed by signal {number} ({signal.strsignal(number)})"
    if number == signal.SIGSEGV:
        reason += "; look for an index out of range, or recursion too deep for the stack"
    return Verdict.CRASH, reason


def main(words: list[str]) -> None:
    """The words are the descriptors of the connection, the input and the output; then a command."""
    connection, stdin, stdout = descriptors = list(map(int, words[:3]))
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Shrinking a crash would dump hundreds.
    with contextlib.suppress(EOFError, ConnectionError):
        _Supervisor(Connection(connection), stdin, stdout, words[3:]).serve()


if __name__ == "__main__":
    main(sys.argv[1:])
