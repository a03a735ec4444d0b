"""The findings of a stress test, for people and as JSON."""

import json

from permsmith._core.errors import plural
from permsmith.judge.run.messages import Verdict
from permsmith.judge.stress.pool import Trial
from permsmith.judge.stress.search import Findings
from permsmith.problems.protocol import Problem

_MOST_LINES, _LONGEST_LINE = 12, 300
_HEAD, _TAIL = 60, 30  # Characters shown of a longer line.


def as_json(problem: Problem, findings: Findings) -> str:
    """Return one object on one line."""
    failure = findings.failure
    fields = {
        "verdict": failure.verdict if failure else Verdict.PASSED,
        "runs": findings.runs,
        "exhaustive_n": findings.exhaustive_n,
    }
    if failure:
        fields |= {"reason": failure.reason, **_texts(problem, failure)}
    return json.dumps(fields)


def as_text(problem: Problem, findings: Findings) -> str:
    """Return a report that is short, and safe to show on a terminal."""
    failure = findings.failure
    exhaustive = f"Every input up to n = {findings.exhaustive_n} passed{problem.inputs().caveat}"
    exhaustive = exhaustive.removesuffix(".") + "."
    if not failure:
        return (
            f"passed: no failure in {plural(findings.runs, 'run')}\n\n{exhaustive}\n"
            f"So did random inputs, and every shape at n = {problem.inputs().sizes[-1]:,}.\n"
            f"The slowest run took {findings.slowest:.2f} s of CPU time."
        )
    texts = _texts(problem, failure)
    lines = [
        f"{failure.verdict}: {_printable(failure.reason)}",
        "",
        *_section("input", texts["input"]),
        *_section("output", texts["output"]),
        *(_section("end of standard error", texts["stderr"], end=True) if failure.stderr else []),
        *_section("one right answer", texts["answer"]),
    ]
    notes = [exhaustive] if findings.exhaustive_n else []
    if findings.shrunk_from:
        notes.append(f"This input was shrunk from one with n = {findings.shrunk_from:,}.")
    if any(_shortened(line) != line for line in texts["input"].splitlines()):
        notes.append("It is shown in part; --save FILE keeps all of it.")
    return "\n".join([*lines, "", *notes] if notes else lines)


def _texts(problem: Problem, failure: Trial) -> dict[str, str]:
    texts = {
        "input": failure.case.text,
        "output": failure.output,
        "stderr": failure.stderr,
        "answer": problem.answer(failure.case),
    }
    return {name: text.decode(errors="backslashreplace") for name, text in texts.items()}


def _section(title: str, text: str, *, end: bool = False) -> list[str]:
    if not text:
        return [f"{title}: nothing"]
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    if (hidden := len(lines) - _MOST_LINES) > 0:
        gap = f"... ({plural(hidden, 'more line')})"
        lines = [gap, *lines[hidden:]] if end else [*lines[:_MOST_LINES], gap]
    return [f"{title}:", *(f"  {_printable(_shortened(line))}".rstrip() for line in lines)]


def _shortened(line: str) -> str:
    """Cut the middle out of a long line, between words if it has any."""
    if len(line) <= _LONGEST_LINE:
        return line
    return f"{line[:_HEAD].rsplit(' ', 1)[0]} ... {line[-_TAIL:].split(' ', 1)[-1]}"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in text)
