"""The rules that come from files of pairs: earlier draws, and people to keep apart."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from permsmith._core.errors import plural
from permsmith.roster.limits import LARGEST_DRAW, File, read_file
from permsmith.roster.model import Pair, Plan, Rule
from permsmith.roster.names import listing, nearest, shown
from permsmith.roster.read.pairs import Written, pairs_in_file
from permsmith.roster.read.summary import Summary

_MOST_HINTS = 5


def rules_in(
    plan: Plan, avoid: Sequence[File], apart: Sequence[File], encoding: str | None, summary: Summary
) -> Iterator[Rule]:
    """Earlier draws come oldest first, unless each file's name holds a year."""
    files = [read_file(file, LARGEST_DRAW) for file in avoid]
    years = {source: re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", source) for _, source in files}
    if all(years.values()):
        files.sort(key=lambda file: years[file[1]][-1])
    for content, source in files:
        pairs = _matched(
            plan, source, pairs_in_file(content, source, plan, summary, encoding), summary
        )
        summary.note(f"Avoiding {_counted(plan, pairs)} from {source}.")
        yield from (Rule("avoid", pair, file=source) for pair in pairs)
    for content, source in (read_file(file, LARGEST_DRAW) for file in apart):
        pairs = _matched(
            plan, source, pairs_in_file(content, source, plan, summary, encoding), summary
        )
        couples = list({frozenset(pair): pair for pair in pairs}.values())
        summary.note(f"Keeping apart {_counted(plan, couples)} from {source}.")
        yield from (Rule("never", p, file=source) for pair in couples for p in (pair, pair[::-1]))


def _counted(plan: Plan, pairs: list[Pair]) -> str:
    return plural(sum(a in plan.places and bool(plan.meant(b)) for a, b in pairs), "pair")


def _matched(plan: Plan, source: str, written: list[Written], summary: Summary) -> list[Pair]:
    texts = dict.fromkeys(text for pair in written for text in pair[:2])
    meant = {text: plan.receiver_directory.matches(text) for text in texts}
    strangers = {text: shown(text) for text, names in meant.items() if not names}
    if unclear := [shown(text) for text, names in meant.items() if len(names) > 1]:
        summary.warn(
            f"in {source}, {listing(unclear)} could be more than one person; "
            "the pairs are avoided for each of them."
        )
    # People come and go between draws, so a stranger is no error; but it may be a misspelling.
    unmatched = sorted(set(plan.names).difference(*meant.values()))
    for text in list(strangers)[:_MOST_HINTS]:
        if near := nearest(text, unmatched):
            strangers[text] += f" (is that {shown(near[0])}?)"
    if strangers:
        summary.warn(f"in {source} but not on the list: {listing(list(strangers.values()))}.")
    pairs = (pair for a, b, _ in written for pair in product(meant[a] or [a], meant[b] or [b]))
    return list(dict.fromkeys(pairs))
