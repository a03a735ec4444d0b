"""Reads who gives to whom from a table or a saved draw."""

import re

from permsmith._core.errors import InvalidInput
from permsmith.roster import store
from permsmith.roster.limits import LARGEST_TABLE, MIB, MOST_PAIRS
from permsmith.roster.model import Plan
from permsmith.roster.names import checked_name, listing, shown, tidy, unaccented
from permsmith.roster.read.decoding import is_unicode
from permsmith.roster.read.plain_lists import is_remark
from permsmith.roster.read.summary import Summary
from permsmith.roster.read.tables import HEADER_WITHIN, Row, read_table
from permsmith.roster.turnover import same_people

_GIVER = re.compile("(giver|from|(secret )?santa|reviewer|sender|gifter)s?( name)?")
_RECEIVER = re.compile(
    r"(receiver|recipient|to|gives to|giving to|reviewee|reviews|author|giftee)s?( name)?( ?\d+)?"
)
_OWNER = re.compile("name|person|participant|student")
_ARROW = re.compile("->|→|=>")


Written = tuple[str, str, str]  # A giver and a receiver as the file spells them, and where.


def pairs_in_file(
    content: bytes, source: str, plan: Plan, summary: Summary, encoding: str | None
) -> list[Written]:
    """Read a saved draw, a table headed giver and receiver, or two columns with no header."""
    if store.looks_like_json(content):
        record = store.decode(content, source)
        known = same_people(record.plan.people, plan.everybody)
        teams = record.plan.teams
        return [(known.get(a, a), b if teams else known.get(b, b), source) for a, b in record.pairs]
    if len(content) > LARGEST_TABLE:
        raise InvalidInput(f"{source} is over {LARGEST_TABLE // MIB} MiB, which is the limit")
    if encoding and is_unicode(content):  # The flag is for an old export, not for our own CSV.
        encoding = None
    table = read_table(content, source, MOST_PAIRS + HEADER_WITHIN, summary, encoding=encoding)
    if len(table.rows) > MOST_PAIRS + HEADER_WITHIN:
        raise InvalidInput(f"{source} has more than {MOST_PAIRS:,} pairs, which is the limit")
    rows = [_split_at_arrow(row) for row in table.rows]
    header, giver, receivers = _columns(rows, source)
    pairs = []
    for row in rows:
        place = f"{source}, row {row.number:,}"
        lone = [cell for cell in row.cells if cell]
        if not lone or (header and row.cells == header.cells):
            continue
        if (header and row.number < header.number) or (len(lone) == 1 and is_remark(lone[0])):
            summary.note(f"Skipped {place}: {shown(lone[0])} is not a pair.")
            continue
        if header and table.widths and len(row.cells) > table.widths[header.number]:
            raise InvalidInput(
                f"{place}: more cells than headings, up to {shown(row.cells[-1])}; give one pair "
                f"on each row, with quotation marks around a name that holds {table.separator!r}"
            )
        names = [tidy(row.cell(column)) for column in (giver, *receivers)]
        if not names[0] or not any(names[1:]):
            raise InvalidInput(
                f"{place}: {shown(lone[0])} is half a pair; give a giver and a receiver"
            )
        first, *others = (checked_name(name, place) for name in names if name)
        pairs += [(first, other, place) for other in others]
    if not pairs:
        raise InvalidInput(f"{source} holds no pairs; give rows of giver,receiver")
    return pairs


def _split_at_arrow(row: Row) -> Row:
    if len(row.cells) == 1 and len(parts := _ARROW.split(row.cells[0])) == 2:
        return Row(row.number, [part.strip() for part in parts])
    return row


def _columns(rows: list[Row], source: str) -> tuple[Row | None, int, list[int]]:
    """Return the header, the giver's column and the receivers'."""
    for row in rows[:HEADER_WITHIN]:
        words = [" ".join(re.findall(r"[^\W_]+", unaccented(cell[:100]))) for cell in row.cells]
        givers, owners, receivers = (
            [column for column, word in enumerate(words) if pattern.fullmatch(word)]
            for pattern in (_GIVER, _OWNER, _RECEIVER)
        )
        if len(givers or owners) == 1 and receivers:
            return row, (givers or owners)[0], receivers
    filled = sorted({c for row in rows for c, cell in enumerate(row.cells) if cell})
    if len(filled) == 2 or not rows:
        return None, *((filled[0], filled[1:]) if rows else (0, [1]))
    widest = max(rows, key=lambda row: len(row.cells))
    raise InvalidInput(
        f"{source}, row {widest.number:,}: found {listing([shown(c) for c in widest.cells])}; give "
        "two columns, or head the right ones 'giver' and 'receiver'"
    )
