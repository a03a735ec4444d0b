"""Our side of the supervisors: runs programs, from any number of threads."""

import contextlib
import errno
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from typing import Self

from permsmith._core.errors import Error, InvalidInput, quoted
from permsmith._core.files import scratch_directory
from permsmith.judge.excerpts import printable, section
from permsmith.judge.run.messages import Ending, Request


class Cancelled(Exception):
    """The run is no longer wanted."""


class NoVerdict(Error):
    """One of the user's other programs failed, so nothing can be said of the solution."""

    def __init__(self, cause: str, said: bytes = b"", **texts: bytes) -> None:
        """The message shows the `texts`, and the end of what the program `said`."""
        lines = [line for title, text in texts.items() for line in section(title, text)]
        lines += section("it said", said, end=True) if said else []
        super().__init__("\n".join([printable(cause), *lines]))
        self.text = texts.get("input")  # On which it failed, if there is one.


class Runner(contextlib.ExitStack):
    """Starts a supervisor whenever none is idle. Leaving it ends all that they started."""

    scratch: str  # A directory that goes with it.

    def __enter__(self) -> Self:
        if not hasattr(os, "posix_spawnp"):
            raise Error("judge stress needs Linux or another Unix; on Windows, run it under WSL")
        self.scratch = self.enter_context(scratch_directory())
        self._lock = threading.Lock()
        self._idle: list[_Supervisor] = []
        self._busy: set[_Supervisor] = set()
        self._is_cancelling = False
        return self

    def run(self, request: Request, text: bytes = b"") -> tuple[Ending, bytes]:
        """Give a program `text` to read. Return how it ended, and its output."""
        with self._lock:
            if self._is_cancelling:
                raise Cancelled
            supervisor = self._idle.pop() if self._idle else _Supervisor(self)
            self._busy.add(supervisor)
            supervisor.start(request, text)
        ending, output = supervisor.finish()
        with self._lock:
            self._busy.remove(supervisor)
            self._idle.append(supervisor)
            if self._is_cancelling:
                raise Cancelled
        if isinstance(ending, OSError):
            raise InvalidInput(_cannot_run(request.program.command[0], ending))
        return ending, output

    @contextlib.contextmanager
    def cancelling(self) -> Iterator[None]:
        """Make the runs under way, and any that start during the block, raise `Cancelled`."""
        with self._lock:
            self._is_cancelling = True
            for supervisor in self._busy:
                supervisor.interrupt()
        try:
            yield
        finally:
            self._is_cancelling = False


class _Supervisor:
    """One such process. The two files that we share with it have no names to leave behind."""

    def __init__(self, runner: Runner) -> None:
        self._input = runner.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._output = runner.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        self._connection, theirs = multiprocessing.Pipe()
        with theirs:
            shared = [theirs.fileno(), self._input.fileno(), self._output.fileno()]
            # -P keeps a solution named random.py from standing in for the library's module.
            python = [sys.executable, "-P", "-m", "permsmith.judge.run.supervisor"]
            process = subprocess.Popen(
                [*python, runner.scratch, *map(str, shared)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=shared,
                start_new_session=True,
            )
        runner.callback(process.wait)
        runner.callback(self._connection.close)

    def start(self, request: Request, text: bytes) -> None:
        self._input.seek(0)
        self._input.write(text)
        self._input.truncate()
        with contextlib.suppress(ConnectionError):  # `finish` will tell.
            self._connection.send(request)

    def interrupt(self) -> None:
        with contextlib.suppress(ConnectionError):
            self._connection.send(None)

    def finish(self) -> tuple[Ending | OSError, bytes]:
        try:
            ending = self._connection.recv()
        except (EOFError, ConnectionError):
            raise Error("the process that watches the program ended unexpectedly") from None
        self._output.seek(0)
        return ending, self._output.read()


def _cannot_run(program: str, error: OSError) -> str:
    message = f"cannot run {quoted(program, 200)}: {error.strerror}"
    if error.errno in (errno.EACCES, errno.ENOEXEC):
        return f"{message}; compile it, or put its interpreter first, as in: -- python3 FILE"
    if error.errno == errno.ENOENT and os.path.isfile(program):
        hint = "check its #! line" if os.sep in program else "write ./ before its name"
        return f"{message}; {hint}"
    return message
