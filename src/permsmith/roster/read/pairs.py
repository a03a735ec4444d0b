"""Reads who gives to whom from a table, from lines such as "Ada -> Ben" or from a saved draw."""

import os
import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, pairwise, product
from math import inf
from typing import Literal

from permsmith._core.errors import InvalidInput, listing, plural, shown
from permsmith._core.spelling import key, tidy, words_in
from permsmith.roster import store
from permsmith.roster.headings import Role, role
from permsmith.roster.model import MAX_DRAW_BYTES, MAX_PAIRS, Pair, Plan, Rule
from permsmith.roster.names import checked_name
from permsmith.roster.read.exports import same_people
from permsmith.roster.read.mentions import Written, meanings, names_in_cell
from permsmith.roster.read.shape import ENOUGH, YEAR, is_remark, name_and_address, tables_in
from permsmith.roster.read.summary import Skip, Summary, about
from permsmith.roster.vocabulary import BACKWARDS, GIVER, GIVES_TO_THE_ROW, NOBODY, RECEIVER
from permsmith.tables import MAX_BYTES, MIB, File, read_file
from permsmith.tables.table import HEADER_WITHIN, Row, Table
from permsmith.tables.text import is_unicode

Entry = tuple[str, str, int]  # A giver and a receiver as the file spells them, and their row.
Purpose = Literal["verify", "avoid", "apart"]
_USUAL = [r"<?[-=]+>", "<-+", "[→←↔➡➔⇒]\ufe0f?", r":\s", r"\s(?:gives|gave) to\s"]
_ARROW = re.compile("[<>→←↔➡➔⇒]")
_AROUND = re.compile(r"^([-*•]|\d+[.):]?)\s+|\s*\(\d{4}\)$|(?<=\w\w\w)[.!]$")
_MAX_NAME_WORDS, _MAX_LINE_WORDS = 5, 40


def bans_in(
    files: Iterable[File], purpose: Purpose, plan: Plan, encoding: str | None, summary: Summary
) -> Iterator[Rule]:
    """Yield the bans in files. Earlier draws come oldest first, unless each name holds a year."""
    if isinstance(files, str | os.PathLike) or hasattr(files, "read"):
        raise InvalidInput(f"{purpose} is a single file; give a list")
    opened = [PairFile(file, purpose, plan, encoding, summary) for file in files]
    years = {file: re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", file.source) for file in opened}
    if all(years.values()):
        opened.sort(key=lambda file: years[file][-1])
    for file in opened:
        pairs, is_apart = file.likely_pairs(), purpose == "apart"
        pairs = list({frozenset(pair): pair for pair in pairs}.values()) if is_apart else pairs
        count = plural(sum(a in plan.places and bool(plan.meant(b)) for a, b in pairs), "pair")
        summary.note(f"{'Keeping apart' if is_apart else 'Avoiding'} {count} from {file.source}.")
        for pair in pairs:
            for people in (pair, pair[::-1]) if is_apart else (pair,):
                yield Rule("never" if is_apart else "avoid", people, file=file.source)


class PairFile:
    """A file of pairs. A history may have gaps, and a sheet or a column for each year."""

    def __init__(
        self, file: File, purpose: Purpose, plan: Plan, encoding: str | None, summary: Summary
    ) -> None:
        self.content, self.source = read_file(file, MAX_DRAW_BYTES)
        self.purpose, self.plan, self.encoding, self.summary = purpose, plan, encoding, summary

    def exact_pairs(self) -> list[Pair]:
        """Return the pairs. Every name must be on the list."""
        givers, receivers, pairs = self.plan.directory, self.plan.receiver_directory, []
        for giver, receiver, row in self.entries():
            place = f"{self.source}, row {row:,}" if row else self.source
            pairs.append((givers.find(giver, place), receivers.find(receiver, place)))
        return pairs

    def likely_pairs(self) -> list[Pair]:
        """Return every pair that may be meant, also of people who are not on the list."""
        entries, people = self.entries(), self.plan.receiver_directory
        written = [Written(text, row) for a, b, row in entries for text in (a, b)]
        meant = meanings(written, people, None, self.source, self.summary)
        known = sum(bool(people.matches(names[0])) for names in meant.values())
        if 2 * known < min(len(meant), len(self.plan.people)):
            self.summary.doubt("people", f"Most names in {self.source} are not on the list.")
        pairs = list(dict.fromkeys(p for a, b, _ in entries for p in product(meant[a], meant[b])))
        # A name that only gives and a like one that only receives may be a name and a nickname.
        givers, receivers = ({pair[side] for pair in pairs} for side in (0, 1))
        ends = list(product(*(sorted(s)[:3] for s in (givers - receivers, receivers - givers))))
        for a, b in ends if self.purpose == "avoid" and len(ends) < 5 else ():
            if a[:2] == b[:2] and (a + b).isalpha() and len({a, b} & self.plan.places.keys()) == 1:
                self.summary.doubt("spelling", f"In {self.source}, {a} and {b} may be one person.")
        return pairs

    def entries(self) -> list[Entry]:
        """Return the pairs as they are written."""
        if store.looks_like_json(self.content):
            record = store.decode(self.content, self.source)
            known = same_people(record.plan.people, self.plan.everybody, by_address=True)
            receivers = {} if record.plan.teams else known
            return [(known.get(a, a), receivers.get(b, b), 0) for a, b in record.pairs]
        tables, entries, summary = self._tables(), list[Entry](), self.summary
        for table in tables:
            summary.note(*table.notes())
            summary.doubts += table.doubts()
            if entries and self.purpose == "verify":
                summary.note(f"Skipped {table.source}: only the first sheet of pairs is checked.")
                continue
            try:
                entries += list(_PairTable(table, self).entries())
            except InvalidInput as error:
                if len(tables) == 1:
                    raise
                cells = (cell for row in table.rows[:ENOUGH] for cell in row.cells)
                if any(map(self.plan.directory.resembling, cells)):
                    summary.doubt("column", f"A sheet names people, but is skipped: {error}.")
                else:
                    summary.note(f"Skipped {table.source}, which names nobody on the list.")
        if not entries:
            raise InvalidInput(f"{self.source} holds no pairs; give rows of giver,receiver")
        return entries

    def _tables(self) -> list[Table]:
        content, source = self.content, self.source
        if len(content) > MAX_BYTES:
            raise InvalidInput(f"{source} is over {MAX_BYTES // MIB} MiB, which is the limit")
        # The option is for an old export. In our own CSV, no name may pass for a heading.
        encoding = None if self.encoding and is_unicode(content) else self.encoding
        is_own = content.removeprefix(BOM_UTF8).startswith(b"giver,receiver")
        is_heading = {"giver", "receiver"}.__contains__ if is_own else role
        tables = tables_in(content, source, encoding, is_heading, MAX_PAIRS + HEADER_WITHIN)
        if any(len(table.rows) > MAX_PAIRS + HEADER_WITHIN for table in tables):
            raise InvalidInput(f"{source} has more than {MAX_PAIRS:,} pairs, which is the limit")
        sheets = [t._replace(source=f"{source}, sheet {t.sheet!r}") for t in tables if t.sheet]
        return sheets if len(tables) > 1 else tables


class _PairTable:
    """Goes by the headings where it knows them, and else by the columns that name people."""

    def __init__(self, table: Table, file: PairFile) -> None:
        self.table, self.purpose, self.summary = table, file.purpose, file.summary
        self.people, self.rows = file.plan.receiver_directory, table.rows
        self.header = next(filter(self._is_header, self.rows[:HEADER_WITHIN]), None)
        if self.header is None:
            self.rows = self._grid() or _split_sentences(table, self._meant, self.summary)
            self.header = self._row_above_the_names()
        start = self.header.number if self.header else 0
        self.sample = [row for row in self.rows[: ENOUGH + HEADER_WITHIN] if row.number > start]
        self.aliases = self._columns_of_people()
        self.receivers, self.renamed = self._receivers_by_giver(), self._new_names()

    def entries(self) -> Iterator[Entry]:
        header, text, source = self.header or Row(0, []), self.table.text, self.table.source
        widest = max(2, len(text.cells(header.number))) if self.header and text else inf
        skips, lost = [], {}
        for row in self.rows:
            place, cells = f"{source}, row {row.number:,}", list(filter(None, row.cells))
            if not cells or row.cells == header.cells:
                continue
            is_text = len(cells) == 1 and not self._meant(cells[0])
            if row.number < header.number or (is_text and is_remark(cells[0])):
                skips.append(Skip(row.number, cells[0], "is not a pair"))
            elif text and len(row.cells) > widest:
                raise InvalidInput(
                    f"{place}: more cells than headings, up to {shown(cells[-1])}; give one pair "
                    f"on each row, with quotation marks around a name that holds {text.separator!r}"
                )
            elif found := list(self._in_row(row, place)):
                yield from ((giver, receiver, row.number) for giver, receiver in found)
            elif self.purpose == "verify":
                raise InvalidInput(
                    f"{place}: {shown(cells[0])} is only half a pair; give a giver and a receiver"
                )
            elif is_text and any(map(self._meant, words_in(cells[0]))):
                lost[row.number] = shown(cells[0])
            elif is_text:
                skips.append(Skip(row.number, cells[0], "is not a pair"))
        self.summary.note_skips(skips, f" of {source}")
        if lines := listing(list(lost.values()), 3):
            self.summary.doubt("column", f"In {source}, no pair was found in {lines}.", lost)

    def _new_names(self) -> dict[str, str]:
        """An unknown name beside an address or ID on the list is that person's old name."""
        holders = defaultdict(set)
        for row, (column, aliases) in product(self.rows, self.aliases.items()):
            for alias in aliases:
                if len(found := self.people.matches(row.cell(alias))) == 1 and row.cell(column):
                    holders[found[0]].add(row.cell(column))
        return {old.pop(): name for name, old in holders.items() if len(old) == 1}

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
        for alias in self.aliases.get(column, ()):
            found = [name for name in found if name in self._meant(row.cell(alias))] or found
        if len(found) == 1 and (self.aliases.get(column) or "@" in cell):
            return found
        names = names_in_cell(cell, self.people)
        if found or not any(map(self._meant, names)):
            names = [] if key(cell) in NOBODY else [tidy(cell)]
        return [checked_name(name, place) for name in names]

    def _is_header(self, row: Row) -> bool:
        """Words such as "Van" and "An" are headings, unless they are on the list."""
        givers, receivers = map(len, _headed(row))
        are_matched = min(givers, receivers) == 1 or givers == receivers > 0
        is_own = row.cells == ["giver", "receiver"]
        return is_own or (are_matched and not all(map(self._meant, row.cells)))

    def _meant(self, text: str) -> list[str]:
        name, address = name_and_address(text)
        found = self.people.matches(text) or (address and self.people.matches(address))
        return found or self.people.resembling(name)

    def _names_anybody(self, cell: str) -> bool:
        return bool(self._meant(cell)) or any(map(self._meant, names_in_cell(cell, self.people)))

    def _grid(self) -> list[Row]:
        """With the people across the top, a row is a year's receivers or one giver's marks."""
        top, *body = self.rows or [Row(0, [""])]
        corner, *across = top.cells
        are_people = 2 * sum(bool(self._meant(cell)) for cell in across) > len(across) > 2
        if not are_people or corner.isdigit() or self._meant(corner):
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
        wordy = {c: found[c] for c in found if not all(r.cell(c).isdigit() for r in self.sample)}
        return wordy if len(wordy) > 1 else found

    def _agreements(self, rows: list[Row], first: int, second: int) -> int:
        meant = self._meant
        return sum(not set(meant(r.cell(first))).isdisjoint(meant(r.cell(second))) for r in rows)

    def _receivers_by_giver(self) -> dict[int, list[int]]:
        if not self.rows:
            return {}
        givers, receivers = _headed(self.header) if self.header else ([], [])
        if len(givers) == len(receivers) > 1:  # A pair of columns for each year.
            return {giver: [receiver] for giver, receiver in zip(givers, receivers, strict=True)}
        if len(givers) > len(receivers) == 1:  # As in "Author, Reviewer 1, Reviewer 2".
            return dict.fromkeys(givers, receivers)
        if not (givers and receivers):
            givers, receivers = self._guessed(givers, receivers)
        if len(givers) != 1 or not receivers:
            number, cells = max(self.rows, key=lambda row: len(row.cells))
            raise InvalidInput(
                f"{self.table.source}, row {number:,}: found {listing(list(map(shown, cells)))}; "
                "give two columns, or head the right ones 'giver' and 'receiver'"
            )
        if unused := [column for column in self.aliases if column not in givers + receivers]:
            where = f"In {self.table.source}, column {self._titles(unused)}"
            self.summary.doubt("column", f"{where} names people, but is not used.")
        return {givers[0]: receivers}

    def _guessed(self, givers: list[int], receivers: list[int]) -> tuple[list[int], list[int]]:
        """The first column of people gives to the others, and to those headed by a year."""
        filled = sorted({c for row in self.rows for c, cell in enumerate(row.cells) if cell})
        is_plain = len(filled) == 2
        if self.purpose == "verify" and not (is_plain or self.header):
            return [], []
        named = [c for c in (filled if is_plain else self.aliases) if c not in givers + receivers]
        givers = givers or named[:1]
        headings = self.header.cells if self.header else ()
        years = [column for column, heading in enumerate(headings) if YEAR.search(heading)]
        receivers = receivers or sorted({*named, *years} - {*givers})
        verb = "is paired with" if self.purpose == "apart" else "is taken to give to"
        told = f"column {self._titles(givers)} {verb} {self._titles(receivers)}"
        if self.purpose == "apart" and self.header is None:
            told = "all who share a row are kept apart"
        if self.header or not is_plain:
            self.summary.note(f"In {self.table.source}, {told}.")
        return givers, receivers

    def _titles(self, columns: list[int]) -> str:
        return listing([shown(self.header.cell(c)) if self.header else str(c + 1) for c in columns])


def _headed(row: Row) -> tuple[list[int], list[int]]:
    """Return the columns whose headings say giver, and those that say receiver."""
    words = [YEAR.sub("", " ".join(words_in(cell[:200]))) for cell in row.cells]
    givers, receivers = ([c for c, w in enumerate(words) if k.match(w)] for k in (GIVER, RECEIVER))
    givers = givers or [c for c, word in enumerate(words) if GIVES_TO_THE_ROW.occur_in(word)]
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
    whole = (row for row in table.rows if len(row.cells) == 1 or table.is_split_only_at(","))
    unknown = (row for row in whole if not all(map(is_known, row.cells)))
    lines = {row.number: _AROUND.sub("", tidy(table.line(row))) for row in unknown}
    learnt = {joint for line in list(lines.values())[:ENOUGH] for joint in _joint(line, is_known)}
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
    words = line.split()[:_MAX_LINE_WORDS]

    def name_length(start: int) -> int:
        ends = range(min(len(words), start + _MAX_NAME_WORDS), start, -1)
        names = ((end, words[start:end]) for end in ends)
        whole = ((end, name) for end, name in names if all(map(words_in, name)))
        return next((end - start for end, n in whole if is_known(" ".join(n).rstrip(","))), 0)

    if first := name_length(0):
        second = next((i for i in range(first + 1, len(words)) if name_length(i)), first)
        joint = " ".join(words[first:second])
        # A comma would mark a cell, and a capital somebody who is not on the list.
        if joint and not re.search(r",|\b(?!Secret|Santa)[A-ZÀ-Þ][a-zà-ÿ]", joint):
            yield joint
