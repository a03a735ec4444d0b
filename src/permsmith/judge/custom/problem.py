"""Answers and verdicts from the user's reference and checker."""

import os
import re
import threading
from typing import BinaryIO

from permsmith._core.errors import Undecided
from permsmith.judge.custom.helpers import MOST_OUTPUT, Helper
from permsmith.judge.excerpts import decoded
from permsmith.judge.run.messages import Ending, Verdict
from permsmith.judge.run.sanitizers import report_start
from permsmith.judge.tokens import mismatch
from permsmith.problems.protocol import MALFORMED, RIGHT, WRONG, Checker, Inputs, Problem

# testlib's statuses; 4 is for extra output, and 8 for too little.
_STATUSES = {0: RIGHT, 1: WRONG, 2: MALFORMED, 4: MALFORMED, 8: MALFORMED}
# On an exception, Python, Java and node exit with 1, or 0 if it was in a thread: both are verdicts.
_EXCEPTION = re.compile(
    rb"^(Traceback \(most recent call|Exception in thread |Node\.js v\d|Error: Could not find)",
    re.M,
)
_REJECTION = re.compile(rb"\s*(wrong|incorrect|WA)\b", re.I)
_LONGEST_REASON = 300
_SIZES_TO_SPEAK = 12  # A reference that ignores the input at so many sizes always will.


class CustomProblem(Problem):
    name = "custom"

    def __init__(
        self, inputs: Inputs, reference: Helper | None, checker: Helper | None, scratch: str
    ) -> None:
        self._inputs, self._reference, self._checker = inputs, reference, checker
        self._scratch = scratch
        self._has_spoken = False

    def inputs(self) -> Inputs:
        return self._inputs

    def most_output(self, n: int) -> int:
        return MOST_OUTPUT // 4

    def solve(self, source: BinaryIO, output: BinaryIO) -> None:
        if not self._reference:
            raise Undecided("there is no reference")
        output.write(self._answer(self._reference, source.read()))

    def checker(self, source: BinaryIO) -> Checker:
        text = source.read()
        answer = self._answer(self._reference, text) if self._reference else None
        if self._checker:
            return _ProgramChecker(self._checker, text, answer, self._scratch)
        return _TokenChecker(answer or b"")

    def _answer(self, reference: Helper, text: bytes) -> bytes:
        ending, answer = self._ask(reference, text)
        if not self._has_spoken and (ending.seems_redirected or not answer.strip()):
            sizes = self._inputs.sizes[:_SIZES_TO_SPEAK]
            others = (
                self._inputs.generate("random", sizes[seed % len(sizes)], seed + 1)
                for seed in range(2 * _SIZES_TO_SPEAK)
            )
            if all(self._ask(reference, case.text)[1].split() == answer.split() for case in others):
                printed = "the same" if answer.strip() else "nothing"
                cause = f"it prints {printed} for any input; a likely cause is freopen"
                raise reference.failure(cause, b"", input=text)
        self._has_spoken = True
        return answer

    def _ask(self, reference: Helper, text: bytes) -> tuple[Ending, bytes]:
        ending, answer = reference.run(stdin=text)
        if ending.verdict == Verdict.TIME_LIMIT:
            raise Undecided(f"the reference needed over {reference.limits.seconds:g} s")
        if ending.verdict == Verdict.MEMORY_LIMIT:
            raise Undecided(f"the reference needed over {reference.limits.memory:g} MiB")
        if ending.verdict != Verdict.PASSED:
            hint = ". If this input is too large for it, lower --max-n" if self._has_spoken else ""
            raise reference.failure(ending.reason + hint, ending.stderr, input=text)
        return ending, answer


class _TokenChecker(Checker):
    def __init__(self, answer: bytes) -> None:
        self._answer = answer

    def check(self, output: BinaryIO) -> tuple[int, str]:
        reason = mismatch(output.read(), self._answer)
        return (WRONG, reason) if reason else (RIGHT, "")


class _ProgramChecker(Checker):
    def __init__(self, program: Helper, text: bytes, answer: bytes | None, scratch: str) -> None:
        self._program, self._text, self._answer, self._scratch = program, text, answer, scratch

    def check(self, output: BinaryIO) -> tuple[int, str]:
        status, reason = self._ruling(output.read())
        if status != RIGHT and self._answer is not None:
            own_status, why = self._ruling(self._answer)
            if own_status != RIGHT:
                cause = f"it rejects the reference's own answer, so one of them is wrong: {why}"
                raise self._program.failure(cause, b"", input=self._text, answer=self._answer)
        return status, reason

    def _ruling(self, output: bytes) -> tuple[int, str]:
        texts = {"input": self._text, "output": output, "answer": self._answer or b""}
        paths = [os.path.join(self._scratch, f"{threading.get_ident()}.{name}") for name in texts]
        for path, text in zip(paths, texts.values(), strict=True):
            with open(path, "wb") as file:
                file.write(text)
        ending, said = self._program.run(*paths, joins_streams=True)
        for path in paths:  # Truncating a file makes some file systems write it out first.
            os.unlink(path)
        if fault := _fault(ending, said):
            hint = "" if self._answer is not None else " (with no --reference, ANSWER is empty)"
            raise self._program.failure(fault + hint, said, input=self._text, output=output)
        if not ending.status and _REJECTION.match(said):
            cause = "it calls the output wrong, but exits with 0, which means right; exit with 1"
            raise self._program.failure(cause, said, input=self._text, output=output)
        assert ending.status is not None
        reason = " ".join(decoded(said[:_LONGEST_REASON]).split())
        return _STATUSES[ending.status], reason or f"the checker exited with status {ending.status}"


def _fault(ending: Ending, said: bytes) -> str:
    """Say why a checker's status is no verdict, if it is none."""
    if ending.verdict not in (Verdict.PASSED, Verdict.CRASH) or ending.status not in _STATUSES:
        return ending.reason
    if report_start(said) is not None:
        return "a sanitizer found an error in it"
    has_died = _EXCEPTION.search(said) if ending.status else b"Exception in thread " in said
    return "it died of an exception" if has_died else ""
