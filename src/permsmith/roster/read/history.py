"""The rules that come from files of pairs: earlier draws, and people to keep apart."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from permsmith._core.errors import plural
from permsmith.roster.limits import LARGEST_DRAW
from permsmith.roster.model import Pair, Plan, Rule
from permsmith.roster.read.mentions import Written, meanings
from permsmith.roster.read.pairs import Purpose, pairs_in_file
from permsmith.roster.read.summary import Summary
from permsmith.tables import File, read_file


def rules_in(
    plan: Plan, avoid: Sequence[File], apart: Sequence[File], encoding: str | None, summary: Summary
) -> Iterator[Rule]:
    """Earlier draws come oldest first, unless each file's name holds a year."""
    files = [read_file(file, LARGEST_DRAW) for file in avoid]
    years = {source: re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", source) for _, source in files}
    if all(years.values()):
        files.sort(key=lambda file: years[file[1]][-1])
    for content, source in files:
        pairs = _pairs(content, source, plan, "avoid", encoding, summary)
        summary.note(f"Avoiding {_counted(plan, pairs)} from {source}.")
        yield from (Rule("avoid", pair, file=source) for pair in pairs)
    for content, source in (read_file(file, LARGEST_DRAW) for file in apart):
        pairs = _pairs(content, source, plan, "apart", encoding, summary)
        couples = list({frozenset(pair): pair for pair in pairs}.values())
        summary.note(f"Keeping apart {_counted(plan, couples)} from {source}.")
        yield from (Rule("never", p, file=source) for pair in couples for p in (pair, pair[::-1]))


def _counted(plan: Plan, pairs: list[Pair]) -> str:
    return plural(sum(a in plan.places and bool(plan.meant(b)) for a, b in pairs), "pair")


def _pairs(
    content: bytes,
    source: str,
    plan: Plan,
    purpose: Purpose,
    encoding: str | None,
    summary: Summary,
) -> list[Pair]:
    written = pairs_in_file(content, source, plan, purpose, encoding, summary)
    names = [Written(text, row) for *texts, row in written for text in texts]
    meant = meanings(names, plan.receiver_directory, None, source, summary)
    known = sum(bool(plan.receiver_directory.matches(names[0])) for names in meant.values())
    if 2 * known < min(len(meant), len(plan.people)):
        summary.doubt("people", f"Most names in {source} are not on the list, so they ban no pair.")
    return list(dict.fromkeys(pair for a, b, _ in written for pair in product(meant[a], meant[b])))
