"""Reads who gives to whom from a table, from lines such as "Ada -> Ben" or from a saved draw."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise, product
from math import inf
from typing import Literal

from permsmith._core.errors import InvalidInput, plural
from permsmith._core.spelling import key, listing, shown, tidy, words_in
from permsmith.roster import store
from permsmith.roster.headings import Role, role
from permsmith.roster.identities import same_people
from permsmith.roster.model import MAX_DRAW_BYTES, MAX_PAIRS, Pair, Plan, Rule
from permsmith.roster.names import checked_name
from permsmith.roster.read.mentions import Written, meanings, names_in_cell
from permsmith.roster.read.shape import ENOUGH, YEAR, is_remark, name_and_address, tables_in
from permsmith.roster.read.summary import Skip, Summary, about
from permsmith.roster.vocabulary import BACKWARDS, GIVER, NOBODY, RECEIVER
from permsmith.tables import MAX_BYTES, MIB, File, read_file
from permsmith.tables.table import HEADER_WITHIN, Row, Table
from permsmith.tables.text import is_unicode

Entry = tuple[str, str, int]  # A giver and a receiver as the file spells them, and their row.
Purpose = Literal["verify", "avoid", "apart"]
_USUAL = [r"<?[-=]+>", "<-+", "[→←↔➡➔⇒]\ufe0f?", r":\s", r"\s(?:gives|gave) to\s"]
_ARROW = re.compile("[<>→←↔➡➔⇒]")
_AROUND = re.compile(r"^([-*•]|\d+[.):]?)\s+|\s*\(\d{4}\)$|(?<=\w\w\w)[.!]$")
_LONGEST_NAME, _LONGEST_LINE, _ENOUGH = 5, 40, 200  # In words, words and lines.


def rules_in(
    plan: Plan, avoid: Sequence[File], apart: Sequence[File], encoding: str | None, summary: Summary
) -> Iterator[Rule]:
    """Earlier draws come oldest first, unless each file's name holds a year."""
    files = [read_file(file, MAX_DRAW_BYTES) for file in avoid]
    years = {source: re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", source) for _, source in files}
    if all(years.values()):
        files.sort(key=lambda file: years[file[1]][-1])
    for content, source in files:
        pairs = _banned_pairs(content, source, plan, "avoid", encoding, summary)
        summary.note(f"Avoiding {_counted(plan, pairs)} from {source}.")
        yield from (Rule("avoid", pair, file=source) for pair in pairs)
    for content, source in (read_file(file, MAX_DRAW_BYTES) for file in apart):
        pairs = _banned_pairs(content, source, plan, "apart", encoding, summary)
        couples = list({frozenset(pair): pair for pair in pairs}.values())
        summary.note(f"Keeping apart {_counted(plan, couples)} from {source}.")
        yield from (Rule("never", p, file=source) for pair in couples for p in (pair, pair[::-1]))


def _counted(plan: Plan, pairs: list[Pair]) -> str:
    return plural(sum(a in plan.places and bool(plan.meant(b)) for a, b in pairs), "pair")


def _banned_pairs(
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


def pairs_in_file(
    content: bytes,
    source: str,
    plan: Plan,
    purpose: Purpose,
    encoding: str | None,
    summary: Summary,
) -> list[Entry]:
    """Read the pairs in a file. A history may have gaps, and a sheet or a column for each year."""
    if store.looks_like_json(content):
        record = store.decode(content, source)
        known = same_people(record.plan.people, plan.everybody, by_address=True)
        receivers = {} if record.plan.teams else known
        return [(known.get(a, a), receivers.get(b, b), 0) for a, b in record.pairs]
    tables, pairs = _tables(content, source, encoding), list[Entry]()
    for table in tables:
        summary.note(*table.notes())
        summary.doubts += table.doubts()
        if pairs and purpose == "verify":
            summary.note(f"Skipped {table.source}: only the first sheet of pairs is checked.")
            continue
        try:
            pairs += list(_Reader(table, plan, purpose, summary).pairs())
        except InvalidInput as error:
            if len(tables) == 1:
                raise
            cells = (cell for row in table.rows[:ENOUGH] for cell in row.cells)
            if any(map(plan.directory.resembling, cells)):
                summary.doubt("column", f"A sheet names people, but is skipped: {error}.")
            else:
                summary.note(f"Skipped {table.source}, which names nobody on the list.")
    if not pairs:
        raise InvalidInput(f"{source} holds no pairs; give rows of giver,receiver")
    return pairs


def _tables(content: bytes, source: str, encoding: str | None) -> list[Table]:
    if len(content) > MAX_BYTES:
        raise InvalidInput(f"{source} is over {MAX_BYTES // MIB} MiB, which is the limit")
    if encoding and is_unicode(content):  # The option is for an old export, not for our own CSV.
        encoding = None
    # In our own CSV, no name may pass for a heading and so suggest another separator.
    is_own = content.removeprefix(BOM_UTF8).startswith(b"giver,receiver")
    is_heading = {"giver", "receiver"}.__contains__ if is_own else role
    tables = tables_in(content, source, encoding, is_heading, MAX_PAIRS + HEADER_WITHIN)
    if any(len(table.rows) > MAX_PAIRS + HEADER_WITHIN for table in tables):
        raise InvalidInput(f"{source} has more than {MAX_PAIRS:,} pairs, which is the limit")
    if len(tables) == 1:
        return tables
    return [t._replace(source=f"{source}, sheet {shown(t.sheet.name)}") for t in tables if t.sheet]


class _Reader:
    """Goes by the headings where it knows them, and else by the columns that name people."""

    def __init__(self, table: Table, plan: Plan, purpose: Purpose, summary: Summary) -> None:
        self.table, self.purpose, self.summary = table, purpose, summary
        self.people = plan.receiver_directory
        self.rows = table.rows
        self.header = next(filter(self._heads, self.rows[:HEADER_WITHIN]), None)
        if self.header is None:
            self.rows = self._grid() or _split_sentences(table, self._meant, summary)
            self.header = self._row_above_the_names()
        start = self.header.number if self.header else 0
        self.sample = [row for row in self.rows[: ENOUGH + HEADER_WITHIN] if row.number > start]
        self.marks = self._columns_of_people()
        self.receivers = self._receivers_by_giver()

    def pairs(self) -> Iterator[Entry]:
        rows, unread = list(self._body()), []
        self._learn_new_names(rows)
        for row in rows:
            place, cells = f"{self.table.source}, row {row.number:,}", list(filter(None, row.cells))
            if found := list(self._in_row(row, place)):
                yield from ((giver, receiver, row.number) for giver, receiver in found)
            elif self.purpose == "verify":
                raise InvalidInput(
                    f"{place}: {shown(cells[0])} is only half a pair; give a giver and a receiver"
                )
            elif len(cells) == 1 and not self._meant(cells[0]):
                unread.append(Skip(row.number, cells[0], "is not a pair"))
        self.summary.note_skips(unread, f" of {self.table.source}")
        if lost := [skip for skip in unread if any(map(self._meant, words_in(skip.text)))]:
            lines = listing([shown(skip.text) for skip in lost], 3)
            sentence = f"In {self.table.source}, a line names somebody, but gives no pair: {lines}."
            self.summary.doubt("column", sentence, (skip.row for skip in lost))

    def _learn_new_names(self, rows: list[Row]) -> None:
        """An unknown name beside an address or ID on the list is that person's old name."""
        holders = defaultdict(set)
        for row, (column, marks) in product(rows, self.marks.items()):
            for mark in marks:
                if len(found := self.people.matches(row.cell(mark))) == 1 and row.cell(column):
                    holders[found[0]].add(row.cell(column))
        self.renamed = {old.pop(): name for name, old in holders.items() if len(old) == 1}

    def _body(self) -> Iterator[Row]:
        """Yield the rows that should hold pairs."""
        header, text, skips = self.header or Row(0, []), self.table.text, []
        widest = max(2, len(text.cells(header.number))) if self.header and text else inf
        for row in self.rows:
            if not (cells := list(filter(None, row.cells))) or row.cells == header.cells:
                continue
            is_aside = len(cells) == 1 and is_remark(cells[0]) and not self._meant(cells[0])
            if is_aside or row.number < header.number:
                skips.append(Skip(row.number, cells[0], "is not a pair"))
            elif text and len(row.cells) > widest:
                raise InvalidInput(
                    f"{self.table.source}, row {row.number:,}: more cells than headings, up to "
                    f"{shown(row.cells[-1])}; give one pair on each row, with quotation marks "
                    f"around a name that holds {text.separator!r}"
                )
            else:
                yield row
        self.summary.note_skips(skips, f" of {self.table.source}")

    def _in_row(self, row: Row, place: str) -> Iterator[Pair]:
        for column, others in self.receivers.items():
            givers = self._names(row, column, place)
            receivers = [name for other in others for name in self._names(row, other, place)]
            if self.purpose == "apart" and self.header is None:  # A household on each line.
                yield from combinations(givers + receivers, 2)
            else:
                yield from product(givers, receivers)

    def _names(self, row: Row, column: int, place: str) -> list[str]:
        """An address or ID in another column tells a namesake from the other."""
        cell = row.cell(column)
        if len(found := self.people.matches(cell)) == 1:
            return found
        if not found and cell in self.renamed:
            return [self.renamed[cell]]
        found = self._meant(cell)
        for mark in self.marks.get(column, ()):
            found = [name for name in found if name in self._meant(row.cell(mark))] or found
        if len(found) == 1 and (self.marks.get(column) or "@" in cell):
            return found
        names = names_in_cell(cell, self.people)
        if found or not any(map(self._meant, names)):
            names = [] if key(cell) in NOBODY else [tidy(cell)]
        return [checked_name(name, place) for name in names]

    def _heads(self, row: Row) -> bool:
        """Words such as "Van" and "An" are headings, unless they are on the list."""
        is_own = row.cells == ["giver", "receiver"]
        return is_own or (_is_header(row) and not all(map(self._meant, row.cells)))

    def _meant(self, text: str) -> list[str]:
        name, address = name_and_address(text)
        found = self.people.matches(text) or (address and self.people.matches(address))
        return found or self.people.resembling(name)

    def _names_anybody(self, cell: str) -> bool:
        return any(map(self._meant, (cell, *names_in_cell(cell, self.people))))

    def _grid(self) -> list[Row]:
        """With the people across the top, a row is a year's receivers or one giver's marks."""
        top, *body = self.rows or [Row(0, [""])]
        corner, *across = top.cells
        if not self._are_people(across) or corner.isdigit() or self._meant(corner):
            return []
        cells = [
            (row, name, cell)
            for row in body
            for name, cell in zip(across, row.cells[1:], strict=False)
            if name and key(cell) not in NOBODY | {"0"}
        ]
        if not any(self._meant(row.cells[0]) for row in body):
            self.summary.note(f"In {self.table.source}, the givers are across the top.")
            return [Row(row.number, [name, cell]) for row, name, cell in cells]
        if not any(self._meant(cell) for _, _, cell in cells):
            self.summary.note(f"In {self.table.source}, each mark pairs its row with its column.")
            return [Row(row.number, [row.cells[0], name]) for row, name, _ in cells]
        return []

    def _are_people(self, cells: list[str]) -> bool:
        return len(cells) > 2 and 2 * sum(bool(self._meant(cell)) for cell in cells) > len(cells)

    def _row_above_the_names(self) -> Row | None:
        above = None
        for row in self.rows[:HEADER_WITHIN]:
            if any(map(self._names_anybody, row.cells)):
                return above
            above = row if sum(map(bool, row.cells)) > 1 else above
        return None

    def _columns_of_people(self) -> dict[int, list[int]]:
        """Map each column that names people to the later ones that name the same, row by row."""
        found: dict[int, list[int]] = {}
        for column in range(max((len(row.cells) for row in self.sample), default=0)):
            rows = [row for row in self.sample if self._names_anybody(row.cell(column))]
            if not rows or 3 * len(rows) < sum(bool(row.cell(column)) for row in self.sample):
                continue
            same = (c for c in found if 2 * self._agreements(rows, c, column) > len(rows))
            if (earlier := next(same, None)) is None:
                found[column] = []
            else:
                found[earlier].append(column)
        # A column that numbers the rows may happen to hold people's IDs.
        wordy = {
            c: m for c, m in found.items() if not all(r.cell(c).isdigit() for r in self.sample)
        }
        return wordy if len(wordy) > 1 else found

    def _agreements(self, rows: list[Row], first: int, second: int) -> int:
        meant = self._meant
        return sum(not set(meant(r.cell(first))).isdisjoint(meant(r.cell(second))) for r in rows)

    def _receivers_by_giver(self) -> dict[int, list[int]]:
        givers, receivers = _headed(self.header) if self.header else ([], [])
        if len(givers) == len(receivers) > 1:  # A pair of columns for each year.
            return {giver: [receiver] for giver, receiver in zip(givers, receivers, strict=True)}
        if len(givers) > len(receivers) == 1:  # As in "Author, Reviewer 1, Reviewer 2".
            return dict.fromkeys(givers, receivers)
        if not (givers and receivers):
            givers, receivers = self._guessed(givers, receivers)
        if len(givers) != 1 or not receivers:
            return self._refused()
        if unused := [column for column in self.marks if column not in givers + receivers]:
            where = f"In {self.table.source}, column {self._titles(unused)}"
            self.summary.doubt("column", f"{where} names people, but is not used.")
        return {givers[0]: receivers}

    def _guessed(self, givers: list[int], receivers: list[int]) -> tuple[list[int], list[int]]:
        """The first column of people gives to the others, and to those headed by a year."""
        filled = sorted({c for row in self.rows for c, cell in enumerate(row.cells) if cell})
        is_plain = len(filled) == 2
        if self.purpose == "verify" and not (is_plain or self.header):
            return [], []
        named = [c for c in (filled if is_plain else self.marks) if c not in givers + receivers]
        givers = givers or named[:1]
        receivers = receivers or sorted({*named, *self._years()} - {*givers})
        if self.header or not is_plain:
            self._tell(givers, receivers)
        return givers, receivers

    def _years(self) -> list[int]:
        return [c for c, h in enumerate(self.header.cells if self.header else ()) if YEAR.search(h)]

    def _tell(self, givers: list[int], receivers: list[int]) -> None:
        verb = "is paired with" if self.purpose == "apart" else "is taken to give to"
        told = f"column {self._titles(givers)} {verb} {self._titles(receivers)}"
        if self.purpose == "apart" and self.header is None:
            told = "all who share a row are kept apart"
        if len(givers) == 1 and receivers:
            self.summary.note(f"In {self.table.source}, {told}.")

    def _refused(self) -> dict[int, list[int]]:
        if not self.rows:
            return {}
        widest = max(self.rows, key=lambda row: len(row.cells))
        raise InvalidInput(
            f"{self.table.source}, row {widest.number:,}: found "
            f"{listing(list(map(shown, widest.cells)))}; give two columns, or head the right ones "
            "'giver' and 'receiver'"
        )

    def _titles(self, columns: list[int]) -> str:
        return listing([shown(self.header.cell(c)) if self.header else str(c + 1) for c in columns])


def _is_header(row: Row) -> bool:
    givers, receivers = _headed(row)
    are_matched = 1 in (len(givers), len(receivers)) or len(givers) == len(receivers)
    return bool(givers and receivers) and are_matched


def _headed(row: Row) -> tuple[list[int], list[int]]:
    """Return the columns whose headings say giver, and those that say receiver."""
    words = [YEAR.sub("", " ".join(words_in(cell[:200]))) for cell in row.cells]
    givers, receivers = ([c for c, w in enumerate(words) if k.match(w)] for k in (GIVER, RECEIVER))
    owners = [c for c, word in enumerate(words) if role(word) in (Role.NAME, Role.PERSON)]
    owners = [column for column in owners if column not in givers + receivers][:1]
    # Beside "Santa", "Name" is who receives.
    return givers or owners, receivers or (owners if givers else [])


def _split_sentences(
    table: Table, is_known: Callable[[str], object], summary: Summary
) -> list[Row]:
    """Split each sentence into a giver's cell and a receiver's.

    The words that join them are learnt from the lines on which both are known.
    """
    lines = _lines(table, is_known)
    learnt = {joint for line in list(lines.values())[:_ENOUGH] for joint in _joint(line, is_known)}
    spaced = [rf"\s{re.escape(joint)}\s" for joint in sorted(learnt, key=lambda j: (-len(j), j))]
    joints = re.compile(f"({'|'.join(spaced + _USUAL)})")
    rows, examples = [], dict[str, str]()
    for row in table.rows:
        line = lines.get(row.number, "")
        joint, pairs = _pairs_in_sentence([part.strip() for part in joints.split(line)], is_known)
        rows += [Row(row.number, list(pair)) for pair in pairs] or [row]
        if joint in learnt and joint != "gives to" and not _ARROW.search(joint):
            examples.setdefault(joint, f"{shown(line)} as {' to '.join(pairs[0])}")
    summary.note(*about(list(examples.values()), f"Read {{}} in {table.source}.", 3))
    return rows


def _lines(table: Table, is_known: Callable[[str], object]) -> dict[int, str]:
    """Return the rows that may be sentences, by number."""
    rows = (row for row in table.rows if len(row.cells) == 1 or table.is_split_only_at(","))
    unknown = (row for row in rows if not all(map(is_known, row.cells)))
    return {row.number: _AROUND.sub("", tidy(table.line(row))) for row in unknown}


def _pairs_in_sentence(
    parts: list[str], is_known: Callable[[str], object]
) -> tuple[str, list[Pair]]:
    """`parts` are names and the words between them, in turn. Return those words and the pairs."""
    names, between = parts[::2], set(parts[1::2])
    if len(between) != 1 or (between == {":"} and not any(map(is_known, names))):
        return "", []
    joint = between.pop()
    if not _ARROW.search(joint):  # Only arrows make a chain.
        names = [names[0], " ".join(parts[2:])]
    pairs = list(pairwise(names[::-1] if BACKWARDS.occur_in(joint) else names))
    return joint, pairs + [(b, a) for a, b in pairs if joint in ("<->", "<=>", "↔")]


def _joint(line: str, is_known: Callable[[str], object]) -> Iterator[str]:
    """Yield the words between a known name that begins the line and the next known name."""
    words = line.split()[:_LONGEST_LINE]

    def name_length(start: int) -> int:
        ends = range(min(len(words), start + _LONGEST_NAME), start, -1)
        names = ((end, words[start:end]) for end in ends)
        whole = ((end, name) for end, name in names if all(map(_is_word, name)))
        return next((end - start for end, n in whole if is_known(" ".join(n).rstrip(","))), 0)

    if first := name_length(0):
        second = next((i for i in range(first + 1, len(words)) if name_length(i)), first)
        joint = " ".join(words[first:second])
        # A comma would mark a cell, and a capital somebody who is not on the list.
        if joint and not re.search(r",|\b(?!Secret|Santa)[A-ZÀ-Þ][a-zà-ÿ]", joint):
            yield joint


def _is_word(text: str) -> bool:
    return any(letter.isalnum() for letter in text)
