"""Finds the names, rows and columns that may mean more than was made of them.

A general sign raises a doubt, in any language. Known words mostly serve to silence one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise

from permsmith._core.doubts import Answer
from permsmith._core.errors import listing, shown
from permsmith._core.spelling import key, slips, unaccented, words_in
from permsmith.roster import vocabulary
from permsmith.roster.headings import Role, is_somebody_elses, role
from permsmith.roster.model import SETS, Person, Plan
from permsmith.roster.names import looks_like_a_name
from permsmith.roster.read.layout import Layout
from permsmith.roster.read.mentions import Mentions
from permsmith.roster.read.people import misplaced
from permsmith.roster.read.shape import ENOUGH, YEAR, outdented
from permsmith.roster.read.summary import as_role, understood
from permsmith.tables.table import HEADER_WITHIN

_FEW = 0.4  # The largest share of the people that counts as a few.
_MAX_HOUSEHOLD = 8
_DATE = re.compile(r"\d{1,4}[-./年] ?\d\d?[-./月] ?\d|\d\d?\W{0,2}[^\W\d]{3}|[^\W\d]{3}\W{1,2}\d")
_NO_DATE = re.compile(r"(9999|2099|0000)-|[./](9999|2099)$")
_PHRASE = re.compile(r" \d\d[^)]*$| [a-z]{3,} [a-z]+$")
_COUNT = re.compile("[1-9][0-9]{0,8}")
_NUMBER = re.compile(r"\d[\d:.]*")
_CHOICE = re.compile("(?i)^(wh|how)| or ")
_ANSWERS = {"yes", "no", "blank", "date"}
_SUBHEADINGS = Answer("They are not groups", "groups", [])


def inspect(plan: Plan, layout: Layout) -> None:
    """Complete the summary of a people file: how it was understood, and every doubt about that."""
    names, summary = [person.name for _, person in layout.listed], layout.summary
    who = "1 person" if len(names) == 1 else f"{len(names):,} people"
    summary.notes[:0] = [f"Read {who} from {layout.source}.", *layout.table.notes(names)]
    summary.note(*understood(plan, layout.unused(plan)))
    summary.doubts += layout.table.doubts(names)
    if plan.people:
        _Inspection(plan, layout).run()


class _Inspection:
    """Looks for doubts about those who take part, so that sitting out settles them."""

    def __init__(self, plan: Plan, layout: Layout) -> None:
        self.plan, self.layout, self.people = plan, layout, plan.people
        self.doubt = layout.summary.doubt
        self.rows = {person.name: row for row, person in layout.listed}
        self.never = {rule.people for rule in plan.rules if rule.kind == "never"}
        self.mentions, self.chosen = Mentions(plan.everybody), plan.columns.chosen

    def run(self) -> None:
        self._of_rows()
        self._of_names()
        self._of_doubles()
        if wrong := misplaced(self.people):
            sentence = f"Addresses may be in the wrong rows: {listing(list(wrong), 3)}."
            self.doubt("address", sentence, (self.rows[name] for name in wrong.values()))
        columns = self.plan.columns
        if columns.default_groups and not columns.having(*SETS, Role.APART):
            self._of_blocks()
        for heading in columns.having(Role.GROUP):
            self._of_groups(heading)
        for heading in columns.having(Role.GIVES_TO):
            is_old = YEAR.search(heading) or all(heading in p.columns for p in self.people)
            if is_old and heading not in self.chosen:
                claim = "is read as pairs that the draw must have, but may be an earlier draw"
                self._column(heading, claim, self.people, Role.NOT_TO, Role.GIVES_TO)
        unused = [h for h in self.layout.unused(self.plan) if h not in self.chosen]
        # "Quiz 1" beside "Quiz 2" is a result. "2025" beside "2026" may say who takes part.
        stems = {h: re.sub(r"\d+", "", h) for h in unused if not YEAR.fullmatch(h)}
        series, tastes = Counter(stems.values()), set(filter(self._has_a_few_ticks, stems))
        for heading in unused:
            if self.plan.directory.matches(heading) and not heading.isdigit():
                claim = "is headed by a person. If it marks pairs, also give it as a file to avoid"
                self._column(heading, claim, self.people, Role.IGNORE)
                continue
            is_a_result = heading in stems and series[stems[heading]] > 1
            is_a_result |= heading in tastes and len(tastes) > 3
            self._of_absence(heading, is_a_result=is_a_result, is_alone=len(unused) == 1)
            self._of_unused(heading, is_lone=len(unused) < 3)

    def _has_a_few_ticks(self, heading: str) -> bool:
        truths = Counter(_truth(person.columns.get(heading, "")) for person in self.people[:ENOUGH])
        is_ticked = None not in truths and 0 < truths["yes"] < truths.total() / 2
        return is_ticked and not vocabulary.NOT_TAKING_PART.occur_in(heading)

    def _about(
        self, kind: str, people: Sequence[Person], claim: str, *answers: Answer, column: str = ""
    ) -> None:
        """Add a doubt that lists these people, with their rows or cells, if there are any."""
        if rows := [self.rows[person.name] for person in people]:
            cells = [shown(p.columns[column]) if column in p.columns else "blank" for p in people]
            marks = cells if column else [f"row {row:,}" for row in rows]
            named = [f"{person.name} ({mark})" for person, mark in zip(people, marks, strict=True)]
            self.doubt(kind, f"{claim}: {listing(named, 5)}.", rows, *answers)

    def _column(self, heading: str, claim: str, people: Sequence[Person], *roles: Role) -> None:
        rows = [self.rows[person.name] for person in people if heading in person.columns]
        answers = [as_role(heading, role) for role in roles]
        self.doubt("column", f"Column {shown(heading)} {claim}.", rows, *answers)

    def _of_rows(self) -> None:
        table, names = self.layout.table, self.layout.names
        first, *others = self.people
        # A header in unknown words differs from all the others: in its address, cells or surname.
        is_unlike = not (self.layout.header or first.email or len(others) < 3) and (
            (len(self.layout.headings) == 1 and all(other.email for other in others))
            or (len(first.columns) > 1 and not any(other.columns for other in others))
            or (" " not in first.name and all(" " in other.name for other in others))
        )
        headers = [p for p in self.people[:HEADER_WITHIN] if role(p.name) is Role.NAME]
        headers = headers or [first] * is_unlike
        claim = "A row is read as a person, but may be a header"
        self._about("header", headers, claim, _sit_out(headers))
        struck = {row for row, column in table.struck if column in names}
        for rows, what in (
            (table.hidden, "row is hidden"),
            (struck, "name is struck through"),
            (() if self.layout.header else outdented(table), "line may be a title or a subheading"),
            (self._bare_rows(), "row may be a subheading or a remark"),
            ({self.rows[p.name] for p in others[-1:] if _is_a_total(self.people)}, "row is a sum"),
        ):
            marked = [person for person in self.people if self.rows[person.name] in rows]
            claim = f"Somebody is in the draw, though their {what}"
            self._about("people", marked, claim, _sit_out(marked))

    def _bare_rows(self) -> set[int]:
        """Return the rows with no other cell among full ones, or with a phrase among names."""
        bare = [person for person in self.people if not (person.columns or person.email)]
        few, is_full = _FEW * len(self.people), all(len(p.columns) != 1 for p in self.people)
        odd = {self.rows[person.name] for person in bare if _PHRASE.search(person.name)}
        if self.layout.header and is_full and len(bare) < few:
            odd |= {self.rows[person.name] for person in bare if person is not self.people[-1]}
        return odd if len(odd) < few else set()

    def _of_names(self) -> None:
        odd = [person for person in self.people if not _is_plain(person.name)]
        parted = [person for person in odd if _commas(person) > 0]
        heading = self.layout.header and self.layout.header.cell(self.layout.names[0])
        is_one_each = heading is not None and not vocabulary.SEVERAL_PEOPLE.occur_in(heading)
        rises = sum(a <= b for a, b in pairwise(unaccented(person.name) for person in parted))
        is_a_register = rises > max(_MAX_HOUSEHOLD, 0.85 * len(parted))
        # Under "Name", or in the order of the alphabet, a list may well write "Okafor, Ada".
        commas = int((is_one_each or is_a_register) and 2 * len(parted) > len(self.people))
        mixed = [p for p in odd if self._holds_more(p) or (_commas(p) > commas and not p.email)]
        given = {p.name.partition(" ")[0].rstrip(",") for p in self.people}  # "Ada Ben", "Ben Ada".
        chained = [p for p in self.people if given.issuperset(p.name.split()[1:] or [""])]
        mixed = mixed or chained * (2 * len(chained) > len(self.people))
        claim = (
            "Each person needs a row, and each address or rule a column with a heading. These are "
            "read as one name each, but may hold more"
        )
        self._about("people", mixed, claim)
        gone = [p for p in odd if vocabulary.STRUCK_OUT.occur_in(p.name)]
        claim = "A line is read as a person, but may say that somebody takes no part"
        self._about("people", gone, claim, _sit_out(gone))

    def _holds_more(self, person: Person) -> bool:
        """A remark such as "(vegan)" is harmless, unless it names somebody."""
        if (name := person.plain_name) == person.email:
            return False
        head, *remarks = re.split(r"\(|\s[-–—]\s", name)
        if self.mentions.other_than(person._replace(name=head), " ".join(remarks)):
            return True
        return vocabulary.MORE_THAN_A_NAME.occur_in(head) or vocabulary.TYPED_RULE.occur_in(name)

    def _of_doubles(self) -> None:
        """Like names may be one person, unless they have different addresses outside a form."""
        is_a_form = self.layout.is_a_form()
        seen: dict[str, Person] = {}
        for person in self.people:
            is_known = (person.email or person.id) and not is_a_form
            words = "" if is_known else " ".join(sorted(unaccented(person.plain_name).split()))
            for mark in filter(None, (key(person.email), words)):
                if (other := seen.setdefault(mark, person)) is person:
                    continue
                one, two = (set(words_in(p.plain_name)) for p in (person, other))
                if one <= two | {word[0] for word in two} or two <= one | {word[0] for word in one}:
                    both, claim = [other, person], "Somebody may be in the draw twice"
                    self._about("people", both, claim, *(_sit_out([p]) for p in both))

    def _of_blocks(self) -> None:
        """Blank lines, rules and subheadings may set households apart."""
        listed, rows = set(self.rows.values()), self.layout.rows
        dividers = {n: cells[0] for n, cells in rows if n not in listed and len(cells) == 1}
        others = enumerate(sorted({row.number for row in rows} - dividers.keys()))
        runs = groupby(others, lambda pair: pair[1] - pair[0])  # Of rows that follow each other.
        blocks = [[number for _, number in run if number in listed] for _, run in runs]
        sizes = [len(block) for block in blocks if block]
        has_words = any(text.endswith(":") for text in dividers.values())
        is_stray = len(sizes) == 2 and min(sizes) == 1 and not has_words
        if 1 < len(sizes) < sum(sizes) and not (is_stray or self.layout.is_a_form()):
            sentence = (
                f"The list is in {len(sizes):,} blocks, but blank lines and subheadings make no "
                "groups. If they are households, put them in a column headed Household."
            )
            self.doubt("column", sentence, [block[0] for block in blocks if block], _SUBHEADINGS)

    def _of_groups(self, heading: str) -> None:
        holders = {person.columns.get(heading, ""): person for person in self.people}
        # A household may be called after one of its members, but not after somebody else.
        for cell, holder in islice(holders.items(), ENOUGH * (heading not in self.chosen)):
            other = self.mentions.other_than(holder, cell) if len(cell) > 1 else None
            groups = (rule.people for rule in self.plan.rules if rule.column == heading)
            if other and not any(other in group and holder.name in group for group in groups):
                claim = f"is read as groups, but names {other}, who is not in that group"
                self._column(heading, claim, [holder], Role.APART, Role.GROUP)
                return
        cells = [person.columns.get(heading, "") for person in self.people]
        sizes = Counter(map(key, cells))
        alike = _spelled_alike(sizes)
        misspelt = [p for cell, p in holders.items() if key(cell) in alike]
        claim = f"In column {shown(heading)}, groups that may be one are spelled differently"
        self._about("spelling", misspelt, claim, column=heading)
        same = set(filter(vocabulary.DITTO.match, holders))
        lone = [cell for cell, below in pairwise(cells) if sizes[key(cell)] == 1 and not below]
        same |= {""} if cells[0] and len(lone) > 1 else set()
        people = [p for p, cell in zip(self.people, cells, strict=True) if cell in same]
        claim = f"In column {shown(heading)}, cells are read as they are, but may mean 'as above'"
        self._about("column", people, claim, column=heading)

    def _of_absence(self, heading: str, *, is_a_result: bool, is_alone: bool) -> None:
        is_a_set = role(heading) is Role.GROUP
        counts = Counter(person.columns.get(heading, "") for person in self.people)
        cells = _set_apart(
            heading, counts, is_a_result or _is_a_fact(heading) or is_a_set, is_alone
        )
        out = [p for p in (self.people if cells else ()) if p.columns.get(heading, "") in cells]
        answer = _sit_out(out)
        if len(cells) < min(len(out) + 1, 3) and "=" not in heading:
            answer = answer._replace(value=[f"{heading}={cell}" for cell in sorted(cells)])
        claim = f"Column {shown(heading)} may say that people who are in the draw take no part"
        keep = as_role(heading, Role.IGNORE)
        self._about("people", out, claim, answer, keep, column=heading)

    def _of_unused(self, heading: str, *, is_lone: bool) -> None:
        kind = self.layout.role(self.layout.headings.index(heading))
        if _is_a_fact(heading) or kind in (Role.ID, Role.SUBMITTED, Role.FIRST, Role.LAST):
            return
        cells = {person.columns.get(heading, "") for person in self.people}
        if len(cells) == 1:
            return  # The same for everybody.
        cells = {cell for cell in cells if key(cell) not in vocabulary.NOBODY}
        people = [person for person in self.people if person.columns.get(heading) in cells]
        rules = [Role.APART, Role.NOT_TO, Role.GIVES_TO]
        if mention := next(self._mentions_in(heading, people), None):
            claim = f"names other people ({mention}), but no rule was made of it"
        elif people and self._are_more_people(heading, people):
            example, rules = shown(people[0].columns[heading]), []
            claim = f"may list more people, such as {example}, who need rows of their own"
        elif self._may_be_groups(heading, kind, people, is_lone):
            claim, rules = "may hold groups, but no rule was made of it", [Role.GROUP]
        else:
            return
        self._column(heading, claim, people, *rules, Role.IGNORE)

    def _mentions_in(self, heading: str, people: list[Person]) -> Iterator[str]:
        # Any number may happen to be an ID, so that counts only where the heading agrees.
        has_ids = is_somebody_elses(heading) or vocabulary.HINT_OF_A_RULE.occur_in(heading)
        for person in people:
            parts = re.split("[,;]", person.columns[heading]) if has_ids else ()
            by_id = (name for part in parts for name in self.plan.directory.matches(part))
            for other in (self.mentions.other_than(person, person.columns[heading]), *by_id):
                is_apart = {(person.name, other), (other, person.name)} <= self.never
                if other not in (None, person.name) and not is_apart:
                    yield f"{person.name}: {other}"

    def _are_more_people(self, heading: str, people: list[Person]) -> bool:
        """Other people's names are unlike this person's, and seldom repeat."""
        if not (heading.startswith("Column ") or vocabulary.SEVERAL_PEOPLE.occur_in(heading)):
            return False
        header, fresh = self.layout.header, set()
        for name, cell in ((person.plain_name, person.columns[heading]) for person in people):
            is_a_name = looks_like_a_name(cell.title() if name.islower() else cell)
            is_alike = header or (" " in name) == (" " in cell)
            if is_a_name and is_alike and words_in(cell)[0] not in words_in(name):
                fresh.add(cell)
        return len(fresh) / len(people) > (0.5 if header else 0.8)

    def _may_be_groups(
        self, heading: str, kind: Role | None, people: list[Person], is_lone: bool
    ) -> bool:
        columns, labels = self.plan.columns, {person.columns[heading] for person in people}
        is_wanted = columns.default_groups and not columns.having(Role.GROUP, Role.TEAM)
        if not is_wanted or len(labels) == len(people) or all(map(_truth, labels)):
            return False
        if kind or vocabulary.HINT_OF_A_RULE.occur_in(heading) or not self.layout.header:
            return kind in (Role.GROUP, Role.APART, None)
        # A household is typed in one run, with one surname or none, in a list with little else.
        runs = [list(run) for _, run in groupby(people, lambda person: person.columns[heading])]
        alike = [run for run in runs if len({p.name.partition(" ")[2] for p in run}) < len(run)]
        are_small = len(runs) == len(labels) and max(map(len, runs)) <= _MAX_HOUSEHOLD
        return is_lone and are_small and len(alike) > max(1, len(runs) // 3)


def _sit_out(people: Sequence[Person]) -> Answer:
    names = [person.name for person in people]
    return Answer(f"Leave out {listing(names, 5)}", "sit_out", names)


def _is_a_total(people: Sequence[Person]) -> bool:
    """The last row has no address, and a number that is the sum of several above it."""
    for heading, cell in () if people[-1].email else people[-1].columns.items():
        numbers = [int(c) for p in people if _COUNT.fullmatch(c := p.columns.get(heading, ""))]
        if len(numbers) > 3 and _COUNT.fullmatch(cell) and sum(numbers) == 2 * int(cell) > 40:
            return True
    return False


def _is_plain(name: str) -> bool:
    """One word, or two with capitals, raise no doubt."""
    return name.isalnum() or (name.istitle() and name.replace(" ", "", 1).isalnum())


def _commas(person: Person) -> int:
    name = re.sub(r"\(.*\)", "", person.plain_name)
    return name.count(",") and name.count(",") - vocabulary.NAME_SUFFIX.match(name.split(",")[-1])


def _is_a_fact(heading: str) -> bool:
    is_plain = vocabulary.FACT.occur_in(heading) and not vocabulary.HINT_OF_A_RULE.occur_in(heading)
    return is_plain or vocabulary.TASTE_OR_COUNT.occur_in(heading)


def _spelled_alike(sizes: Counter[str]) -> set[str]:
    """Return labels that differ as "Jones" and "The Joneses" do, or by a slip that occurs once."""
    by_stem, by_slip = defaultdict(set), defaultdict(set)
    for label in sizes:
        words = [] if re.search(r"\d", label) else words_in(label)
        words = [word for word in words if not vocabulary.AROUND_A_SURNAME.match(word)]
        if words and len(words[-1]) > 2:
            stem = re.sub("(?<=s)es$|s$", "", "".join(words)).rstrip("s")
            by_stem[stem].add(label)
            for slip in slips(stem) if len(words[-1]) > 4 else ():
                by_slip[slip].add(label)
    rare = (like for like in by_slip.values() if min(sizes[label] for label in like) == 1)
    return set().union(*(like for like in (*by_stem.values(), *rare) if len(like) > 1))


def _truth(cell: str) -> str | None:
    """Return "yes", "no" or "blank" for a cell that says so."""
    if vocabulary.YES.match(cell):
        return "yes"
    if vocabulary.NO.match(cell):
        return "no"
    return "blank" if key(cell) in vocabulary.NOBODY or _NO_DATE.search(cell) else None


def _set_apart(heading: str, counts: Counter[str], is_a_fact: bool, is_alone: bool) -> set[str]:
    """Return the cells of a column that may say that somebody takes no part."""
    gone = set(filter(vocabulary.GONE.occur_in, counts))
    if len(counts) == 1 or len(counts) > _FEW * counts.total() + 50:
        return gone if len(gone) < len(counts) else set()
    meanings: dict[str, set[str]] = defaultdict(set)
    for cell in counts:
        meanings[_truth(cell) or ("date" if _DATE.match(cell) else key(cell))].add(cell)
    sizes = {meaning: sum(map(counts.__getitem__, cells)) for meaning, cells in meanings.items()}
    usual = max(sizes, key=lambda meaning: (sizes[meaning], meaning == "yes"))
    others = set(counts) - meanings[usual]
    # However many say no, it counts if a program set it, or if the list has no other column.
    is_a_switch = usual == "yes" and ("true" in map(key, counts) or (is_alone and "no" in sizes))
    few = others if is_a_switch or sizes[usual] >= (1 - _FEW) * counts.total() else set()
    if any(map(_NUMBER.fullmatch, sizes)):  # Times are no answers, nor are 1 and 0 in a scale.
        return gone
    if vocabulary.NOT_TAKING_PART.occur_in(heading) and not is_a_fact:
        return gone | meanings["yes"] | meanings["date"]
    if (is_asked := vocabulary.TAKING_PART.occur_in(heading)) and sizes.keys() & {"yes", "no"}:
        return set(counts) - meanings["yes"] if "yes" in sizes else meanings["no"]
    is_two_way = len(sizes) == 2 and usual not in _ANSWERS and not _CHOICE.search(heading)
    is_a_status = vocabulary.STATUS.occur_in(heading) or (is_asked and is_two_way)
    if vocabulary.IN.match(usual) or (is_a_status and not is_a_fact):
        unclear = few if not vocabulary.IN.match(usual) else others
        return gone | {cell for cell in unclear if not vocabulary.ALSO_IN.match(cell)}
    is_a_flag = usual == "yes" or (usual != "date" and sizes.keys() <= _ANSWERS)
    if heading.endswith("?") and "yes" not in sizes:  # It is open, or "yes" is an unknown word.
        is_a_flag = is_two_way
    return gone | few if is_a_flag and not is_a_fact else gone
