"""The findings of a stress test, for people and as JSON."""

import json

from permsmith._core.errors import plural
from permsmith.judge.excerpts import decoded, is_whole, printable, section, window
from permsmith.judge.run.messages import Verdict
from permsmith.judge.stress.search import SANITIZER_ALLOWANCE, Findings
from permsmith.judge.stress.trials import Trial
from permsmith.judge.tokens import first_difference
from permsmith.problems.protocol import Case, Inputs

_CLOSE = 0.5  # Of the time limit: a contest's machine may well be twice as slow.


def as_json(inputs: Inputs, findings: Findings) -> str:
    """Return one object on one line."""
    failure = findings.failure
    fields: dict[str, object] = {
        "verdict": failure.verdict if failure else Verdict.PASSED,
        "runs": findings.runs,
        "exhaustive_n": findings.exhaustive_n,
    }
    if inputs.caveat:
        fields["exhaustive_among"] = inputs.caveat
    if not failure or findings.unchecked:
        fields["compared_n"] = findings.compared_n
    if failure:
        fields |= {
            "reason": _reason(failure),
            "input": decoded(failure.case.text),
            "output": decoded(failure.output),
            "stderr": decoded(failure.ending.stderr),
            "answer": None if findings.answer is None else decoded(findings.answer),
        }
        if failure.verdict in (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT):
            fields |= _usage(failure)
        if _passing_reruns(findings):
            fields["flaky"] = True
    elif slowest := findings.slowest:
        fields["slowest"] = {"shape": slowest.case.shape, "n": slowest.case.n, **_usage(slowest)}
    if warnings := _warnings(inputs, findings):
        fields["warnings"] = warnings
    return json.dumps(fields)


def as_text(inputs: Inputs, findings: Findings) -> str:
    """Return a report that is short, and safe to show on a terminal."""
    notes = []
    if findings.exhaustive_n:
        among = f" among {inputs.caveat}" if inputs.caveat else ""
        notes.append(f"Every input up to n = {findings.exhaustive_n} passed{among}.")
    if failure := findings.failure:
        lines = [f"{failure.verdict}: {printable(_reason(failure))}", ""]
        lines += _texts(failure, findings.answer)
        if (first := findings.first) and first is not failure.case:
            notes.append(f"This input was shrunk from {_described(inputs, first)}.")
        if failure.case.origin:
            notes.append(f"It is the output of: {printable(failure.case.origin)}")
        if not is_whole(failure.case.text):
            notes.append("It is shown in part; --save FILE keeps all of it.")
    else:
        lines = [f"passed: no failure in {plural(findings.runs, 'run')}"]
        largest = f"{inputs.size_name} = {inputs.sizes[-1]:,}"
        if inputs.is_listable:
            tried = f"random inputs, and every shape at {largest}"
        else:
            longest = plural(findings.longest, "byte")
            tried = f"the generator's inputs up to {largest}; the longest had {longest}"
        notes.append(f"So did {tried}." if notes else f"It passed {tried}.")
        if slowest := findings.slowest:
            case = _described(inputs, slowest.case)
            notes.append(f"The slowest run took {_measured(slowest)}, on {case}.")
    notes += [f"Warning: {warning}." for warning in _warnings(inputs, findings)]
    return "\n".join([*lines, "", *notes] if notes else lines)


def _reason(failure: Trial) -> str:
    if failure.verdict not in (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT):
        return failure.reason
    end = "was stopped after" if failure.ending.status is None else "took"
    return f"{failure.reason}; it {end} {_measured(failure)}"


def _warnings(inputs: Inputs, findings: Findings) -> list[str]:
    warnings = []
    if findings.unchecked:
        (n, why), name = findings.unchecked, inputs.size_name
        warnings.append(
            f"answers were compared only up to {name} = {findings.compared_n:,}. "
            f"At {name} = {n:,} {why}, so from there only crashes and limits were checked"
        )
    warnings += findings.doubts
    if passed := _passing_reruns(findings):
        warnings.append(
            f"the failure comes and goes: this input passed {passed} of "
            f"{plural(len(findings.reruns), 'more run')}. Look for uninitialised memory, "
            "randomness, or a limit that is close"
        )
    if findings.is_sanitized and (not findings.failure or not findings.failure.ending.has_finding):
        warnings.append(
            f"the sanitizers were allowed {SANITIZER_ALLOWANCE} times the time and memory; "
            "test the limits without them"
        )
    if findings.failure:
        return warnings
    limit = findings.limits.seconds
    if findings.slowest and (share := findings.slowest.ending.seconds / limit) >= _CLOSE:
        warnings.append(f"the slowest run is close to the limit: {share:.0%} of {limit:g} s")
    if findings.lapses:
        warnings.append(f"{plural(findings.lapses, 'run')} broke the time limit, but not twice")
    return warnings


def _passing_reruns(findings: Findings) -> int:
    return sum(trial.verdict == Verdict.PASSED for trial in findings.reruns)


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
    kind = f"the shape {case.shape}" if case.shape else "an input"
    return f"{kind} with {inputs.size_name} = {case.n:,}"


def _measured(trial: Trial) -> str:
    memory = f"{trial.ending.memory:.0f} MiB" if trial.ending.memory >= 1 else "little memory"
    return f"{trial.ending.seconds:.2f} s of CPU time and {memory}"


def _usage(trial: Trial) -> dict[str, float]:
    return {"seconds": round(trial.ending.seconds, 3), "memory_mib": round(trial.ending.memory, 1)}
