"""The findings of a stress test, for people and as JSON."""

import json
from collections.abc import Iterator

from permsmith._core.errors import Error, plural
from permsmith.judge.excerpts import decoded, is_whole, printable, section, window
from permsmith.judge.run.messages import LIMIT_VERDICTS, Verdict
from permsmith.judge.run.runner import NoVerdict
from permsmith.judge.stress.search import Findings
from permsmith.judge.stress.trials import Trial
from permsmith.problems.protocol import Case, Inputs, first_difference

_UNDECIDED = "undecided"


def as_json(inputs: Inputs, findings: Findings) -> str:
    """Return one object on one line."""
    failure, slowest, example = findings.failure, findings.slowest, findings.example
    fields: dict[str, object] = {
        "verdict": _UNDECIDED if findings.undecided else Verdict.PASSED,
        "runs": findings.runs,
        "compared": findings.compared,
        "exhaustive_n": findings.exhaustive_n,
        **_if_any(exhaustive_among=inputs.caveat, reason=findings.undecided),
    }
    if failure:
        fields |= {
            "verdict": failure.verdict,
            "reason": _reason(failure),
            **_exchange(failure),
            "stderr": decoded(failure.ending.stderr),
            "answer": None if findings.answer is None else decoded(findings.answer),
            **(_usage(failure) if failure.verdict in LIMIT_VERDICTS else {}),
            **_if_any(hint=failure.hint, flaky=findings.is_flaky),
        }
    else:
        usage = slowest and {"shape": slowest.case.shape, "n": slowest.case.n, **_usage(slowest)}
        fields["compared_n"] = findings.compared_n
        fields |= _if_any(slowest=usage, example=example and _exchange(example))
    return json.dumps(fields | _if_any(warnings=findings.warnings))


def _if_any(**fields: object) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value}


def _exchange(trial: Trial) -> dict[str, str]:
    return {"input": decoded(trial.case.text), "output": decoded(trial.output)}


def error_as_json(error: Error) -> str:
    """Return the object for a test that ended without a verdict on the program."""
    fields = {"verdict": "error", "reason": str(error)}
    if isinstance(error, NoVerdict) and error.text is not None:
        fields["input"] = decoded(error.text)
    return json.dumps(fields)


def as_text(inputs: Inputs, findings: Findings) -> str:
    """Return a report that is short, and safe to show on a terminal."""
    notes = []
    if findings.exhaustive_n and (inputs.size_name or not inputs.caveat):
        among = f", within this selection: {inputs.caveat}" if inputs.caveat else ""
        notes.append(f"Every input{_up_to(inputs, findings.exhaustive_n)} passed{among}.")
    if failure := findings.failure:
        lines = [f"{failure.verdict}: {printable(_reason(failure))}", ""]
        lines += _texts(failure, findings.answer)
        notes += _history(inputs, findings.first, failure.case)
        notes += filter(None, [failure.hint])
    elif findings.undecided:
        lines = [f"{_UNDECIDED}: {printable(findings.undecided)}"]
        notes = [f"No failure showed in {plural(findings.runs, 'run')}."]
    else:
        lines = [f"passed: no failure in {plural(findings.runs, 'run')}"]
        if example := findings.example:
            lines += ["", *section("one of the inputs", example.case.text)]
            lines += section("its accepted output", example.output)
        notes += _coverage(inputs, findings)
    notes += [f"Warning: {printable(warning)}." for warning in findings.warnings]
    return "\n".join([*lines, "", *notes] if notes else lines)


def _history(inputs: Inputs, first: Case | None, case: Case) -> Iterator[str]:
    if case.origin:  # The generator printed all of it, so nothing was shrunk.
        yield f"This input is the output of: {printable(case.origin)}"
    elif case.file:
        yield f"This input is {_described(inputs, case)}."
    elif first and len(first.text) > len(case.text):
        yield f"This input was shrunk from {_described(inputs, first)}."
    if not is_whole(case.text):
        yield "It is shown in part; --save FILE keeps all of it."


def _coverage(inputs: Inputs, findings: Findings) -> Iterator[str]:
    largest = _up_to(inputs, findings.largest_n if inputs.is_listable else inputs.sizes[-1])
    compared = plural(findings.compared, "answer")
    yield f"The judge compared {compared}{_up_to(inputs, findings.compared_n, ',')}."
    if findings.files:
        yield f"It passed {plural(findings.files, 'input')} from --try."
    if findings.largest_n and inputs.is_listable:
        yield f"It passed random inputs and special shapes{largest}."
    elif findings.largest_n:
        longest = plural(findings.longest, "byte")
        yield f"It passed generated inputs{largest}; the longest had {longest}."
    if slowest := findings.slowest:
        yield f"The slowest run took {_measured(slowest)}, on {_described(inputs, slowest.case)}."


def _reason(failure: Trial) -> str:
    if failure.verdict not in LIMIT_VERDICTS:
        return failure.reason
    end = "was stopped after" if failure.ending.status is None else "took"
    return f"{failure.reason}; it {end} {_measured(failure)}"


def _texts(failure: Trial, answer: bytes | None) -> list[str]:
    shown = {"input": section("input", failure.case.text)}
    texts = {"output": failure.output} | ({} if answer is None else {"one right answer": answer})
    shown |= {title: section(title, text) for title, text in texts.items()}
    if (
        failure.verdict == Verdict.WRONG_ANSWER
        and answer
        and not all(map(is_whole, texts.values()))
    ):
        given, found, expected = failure.case.text.split(), failure.output.split(), answer.split()
        place = first_difference(found, expected) if failure.blamed is None else failure.blamed
        shown["output"] = window("output", found, place)
        shown["one right answer"] = window("one right answer", expected, place)
        if len(given) - 1 == len(expected) == failure.case.n:  # A value for each of the input's.
            shown["input"] += window("input", given[1:], place)
    lines = [line for part in shown.values() for line in part]
    if failure.ending.has_finding:
        return lines + section("the sanitizer's report", failure.ending.stderr)
    if failure.ending.stderr:
        return lines + section("end of standard error", failure.ending.stderr, end=True)
    return lines


def _described(inputs: Inputs, case: Case) -> str:
    if case.file:
        return f"the file {case.file!r}"
    if case.origin:
        return f"the output of {case.origin!r}"
    kind = f"the shape {case.shape}" if case.shape else "an input"
    return f"{kind} with {inputs.named(case.n)}" if inputs.size_name else kind


def _up_to(inputs: Inputs, n: int, before: str = "") -> str:
    return f"{before} up to {inputs.named(n)}" if inputs.size_name else ""


def _measured(trial: Trial) -> str:
    memory = f"{trial.ending.memory:.0f} MiB" if trial.ending.memory >= 1 else "little memory"
    return f"{trial.ending.seconds:.2f} s of CPU time and {memory}"


def _usage(trial: Trial) -> dict[str, float]:
    return {"seconds": round(trial.ending.seconds, 3), "memory_mib": round(trial.ending.memory, 1)}
