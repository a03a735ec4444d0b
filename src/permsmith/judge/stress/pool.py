"""Running the program on many inputs at once, and judging the runs in order."""

import contextlib
import errno
import io
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

from permsmith._core.errors import Error, InvalidInput, quoted
from permsmith.judge.run.messages import MIB, Ending, Limits, Request, Verdict
from permsmith.problems.protocol import MALFORMED, RIGHT, Case, Problem

_OUTPUT_PER_VALUE = 32  # Bytes, on top of a MiB: four times what any answer needs.


class Trial(NamedTuple):
    """One judged run."""

    case: Case
    verdict: Verdict
    reason: str
    output: bytes
    stderr: bytes
    seconds: float


class Pool(contextlib.ExitStack):
    """Supervisors for one problem and one command. Leaving it ends all that they started."""

    def __init__(self, problem: Problem, command: Sequence[str], jobs: int) -> None:
        super().__init__()
        self.runs = 0
        self._problem, self._command, self._jobs = problem, command, jobs
        self._idle: list[_Worker] = []

    def trials(self, inputs: Iterable[Case], limits: Limits) -> Generator[Trial, None, None]:
        """Yield a trial for each input, in order. Closing this early stops the runs under way."""
        busy: deque[tuple[_Worker, Case]] = deque()
        try:
            for case in inputs:
                if len(busy) == self._jobs:
                    yield self._judge(*busy.popleft())
                worker = self._idle.pop() if self._idle else _Worker(self._command, self)
                request = Request(limits, MIB + _OUTPUT_PER_VALUE * case.n)
                worker.start(case.text, request)
                busy.append((worker, case))
            while busy:
                yield self._judge(*busy.popleft())
        except GeneratorExit:
            for worker, _ in busy:
                worker.cancel()
                self._idle.append(worker)
            raise

    def _judge(self, worker: "_Worker", case: Case) -> Trial:
        (verdict, reason, stderr, seconds), output = worker.finish()
        self._idle.append(worker)
        self.runs += 1
        if verdict == Verdict.PASSED:
            status, fault = self._problem.checker(io.BytesIO(case.text)).check(io.BytesIO(output))
            if status != RIGHT:
                verdict = Verdict.WRONG_ANSWER
                reason = f"malformed output: {fault}" if status == MALFORMED else fault
        return Trial(case, verdict, reason, output, stderr, seconds)


class _Worker:
    """Our side of one supervisor. The two files that we share have no names to leave behind."""

    def __init__(self, command: Sequence[str], stack: contextlib.ExitStack) -> None:
        self._program = command[0]
        self._input = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._output = stack.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        self._connection, theirs = multiprocessing.Pipe()
        with theirs:
            shared = [theirs.fileno(), self._input.fileno(), self._output.fileno()]
            # -P keeps a solution named random.py from standing in for the library's module.
            supervisor = [
                sys.executable,
                "-P",
                "-m",
                "permsmith.judge.run.supervisor",
                *map(str, shared),
            ]
            process = subprocess.Popen(
                [*supervisor, *command],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=shared,
                start_new_session=True,
            )
        stack.callback(process.wait)
        stack.callback(self._connection.close)

    def start(self, text: bytes, request: Request) -> None:
        self._input.seek(0)
        self._input.write(text)
        self._input.truncate()
        with _expecting_supervisor():
            self._connection.send(request)

    def finish(self) -> tuple[Ending, bytes]:
        with _expecting_supervisor():
            ending = self._connection.recv()
        if isinstance(ending, OSError):
            raise InvalidInput(_cannot_run(self._program, ending))
        self._output.seek(0)
        return ending, self._output.read()

    def cancel(self) -> None:
        with _expecting_supervisor():
            self._connection.send(None)
            self._connection.recv()


@contextlib.contextmanager
def _expecting_supervisor() -> Iterator[None]:
    try:
        yield
    except (EOFError, ConnectionError):
        raise Error("the process that watches the program ended unexpectedly") from None


def _cannot_run(program: str, error: OSError) -> str:
    message = f"cannot run {quoted(program, 200)}: {error.strerror}"
    if error.errno in (errno.EACCES, errno.ENOEXEC):
        return f"{message}; compile it, or put its interpreter first, as in: -- python3 FILE"
    if error.errno != errno.ENOENT:
        return message
    if os.path.isfile(program):
        hint = "check its #! line" if os.sep in program else "write ./ before its name"
        return f"{message}; {hint}"
    if " " in program:
        return f"{message}; no shell is used, so give each word of the command by itself"
    return message
