"""What the user asks of a table, and the rules and doubts that follow from it."""

import functools
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from permsmith._core.doubts import Doubt
from permsmith._core.errors import InvalidInput, listing, plural, shown
from permsmith._core.spelling import commonest, is_slip, key, slips
from permsmith.families.labels import Labels, read_labels, suggestion
from permsmith.rules import FLAGS, together
from permsmith.rules.rule import Flag, Rule, combined, titled
from permsmith.shuffling.items import MAX_ROWS, Items, label_in, number_in

_PLACES = re.compile(r"(-?0*[1-9]\d{0,17})(?:\.\.(-?0*[1-9]\d{0,17}))?", re.ASCII)
# What tells the members of a series apart: face12, list_b, typeB, Part III.
_SERIAL = re.compile(r"\d+|(?<![^\W\d_])(?:[^\W\d_]|[IVX]+)(?![^\W\d_])|(?<=[a-z])[A-Z]\b")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?([./-])\w+\1\d{4}\b")
_Words = dict[str, Any]


class Request(NamedTuple):
    """The flags of `permsmith shuffle`, as data. A rule is its flag and its words, as typed."""

    rules: Sequence[Sequence[str]] = ()
    keep: Sequence[str] = ()
    cyclic: bool = False
    repeat: int = 1
    counterbalance: str | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    seed: str | None = None
    exact: bool = False
    lists: int | None = None
    xlsx: bool = False
    accept: Sequence[str] = ()

    def columns(self) -> list[str]:
        """Return the words that name a column. Refuse a rule of the wrong form."""
        words = [word for word in self.keep if "=" in word]
        for _, column, _, rest in map(_parsed, self.rules):
            words += [column, rest["KEY"]] if "KEY" in rest else [column]
        return words if self.counterbalance is None else [*words, self.counterbalance]

    def command(self, file: str, output: str) -> str:
        """Return the command that does the same, quoted for a POSIX shell."""
        words = ["permsmith", "shuffle", f"./{file}" if file.startswith("-") else file]
        words += [word for rule in self.rules for word in rule]
        for name, value in list(self._asdict().items())[1:]:
            if isinstance(value, bool) and value != self._field_defaults[name]:
                words.append(f"--{name}" if value else f"--no-{name}")
            elif value != self._field_defaults[name]:
                for each in map(str, value if name in ("keep", "accept") else [value]):
                    words += [f"--{name}={each}"] if each.startswith("-") else [f"--{name}", each]
        return shlex.join([*words, "-o", output])


class Design:
    """The rules about the entries. An entry is an item, or with `repeat` one use of an item.

    Attributes:
        item_of: Each entry's item.
        given: The entries that keep their places.
        is_told_apart: For each entry, whether a rule sees its number, and not only its cells.
        blocks: The labels to counterbalance, if any.
    """

    def __init__(self, items: Items, request: Request) -> None:
        self._items, self._request = items, request
        self._watched: dict[int, set[str | None]] = defaultdict(set)  # None stands for all labels.
        self._read = functools.cache(items.labels)
        self.notes, self.doubts = list[str](), list[Doubt]()
        self._lay_out()
        self.is_told_apart = np.zeros(len(self.item_of), bool)
        self.rules = self._rules()
        self.blocks = None if request.counterbalance is None else self._blocks()
        self.doubts += items.doubts(self.item_of[list(self.given)].tolist())
        for column, watched in self._watched.items():
            self._examine(column, watched)

    def _lay_out(self) -> None:
        """Repeat the items. Those that are kept by their label at either end stay at that end."""
        size, repeat = len(self._items.rows), self._request.repeat
        if not 1 <= repeat <= MAX_ROWS // size:
            raise InvalidInput(f"--repeat must be from 1 to {MAX_ROWS // size:,} for this table")
        self.item_of, is_kept = np.arange(size, dtype=np.int32), np.zeros(size, bool)
        for word in (word for word in self._request.keep if "=" in word):
            is_kept |= _has(*self._labels(word, "--keep", takes_value=True))
        ends = [is_kept.argmin(), size - is_kept[::-1].argmin()]
        self.item_of = np.concatenate([np.tile(p, repeat) for p in np.split(self.item_of, ends)])
        places = np.flatnonzero(is_kept[self.item_of]).tolist()
        for word in (word for word in self._request.keep if "=" not in word):
            places += self._places(word, "--keep")
        self.given = {place: place for place in places}
        if repeat > 1:
            self.notes.append(f"Each row is used {repeat:,} times, which makes {size * repeat:,}.")

    def _places(self, word: str, flag: str) -> range:
        if not (match := _PLACES.fullmatch(word.strip())):
            raise InvalidInput(
                f"{flag}: {shown(word)} is not a row or FIRST..LAST; give 1 for the first row "
                "below the header, and -1 for the last"
            )
        size, ends = len(self.item_of), (int(match[1]), int(match[2] or match[1]))
        if max(map(abs, ends)) > size:
            below = " below the header" if self._items.header else ""
            source = self._items.table.source
            raise InvalidInput(f"{flag} {word}: {source} has only {plural(size, 'row')}{below}")
        first, last = (row - 1 if row > 0 else size + row for row in ends)
        if first > last:
            raise InvalidInput(f"{flag} {word}: the first row comes after the last; swap them")
        return range(first, last + 1)

    def _labels(
        self, word: str, flag: str, pair: Sequence[str] = (), takes_value: bool = False
    ) -> tuple[Labels, list[Any]]:
        """Return the entries' labels in a column, and those that the word or the pair names."""
        columns, value = self._items.find(word, flag, takes_value)
        labels = self._of_entries(list(map(self._read, columns)))
        title = " and ".join(map(self._items.title, columns))
        texts = pair if value is None else [value]
        named = [_known_label(text, labels, f"{flag}: {title}") for text in texts]
        for column in columns:
            self._watched[column].update(named if named and len(columns) == 1 else [None])
        return labels, named

    def _of_entries(self, parts: list[Labels]) -> Labels:
        labels = parts[0] if len(parts) == 1 else combined(parts)
        return labels._replace(codes=labels.codes[self.item_of])

    def _rules(self) -> list[Rule]:
        made: dict[tuple[Any, ...], tuple[Flag, dict[str, Any], Sequence[str]]] = {}
        for typed in self._request.rules:
            flag, word, pair, rest = _parsed(typed)
            arguments = self._arguments(flag, word, pair, rest)
            # One rule with many pairs can be drawn exactly where many rules of one pair cannot.
            identity = flag.name, self._items.find(word, flag.name, True), *rest.values()
            if pair and identity in made:
                arguments["pairs"] = made[identity][1]["pairs"] + arguments["pairs"]
                typed = [flag.name, word]
            made[identity] = flag, arguments, typed
        for (_, column, *_), (flag, arguments, _) in list(made.items()):
            if flag.takes("repeats") and (implied := ("--max-run", column, 1)) in made:
                del made[implied]
                arguments["repeats"] = False
        if self._request.cyclic and not any(flag.takes("cyclic") for flag, *_ in made.values()):
            self.notes.append("--cyclic changes none of these rules.")
        return [titled(flag.rule(**a), shlex.join(typed)) for flag, a, typed in made.values()]

    def _arguments(self, flag: Flag, word: str, pair: list[str], rest: _Words) -> _Words:
        """Turn a flag's words into the keyword arguments of its rule."""
        labels, named = self._labels(word, flag.name, pair, flag.takes("only"))
        if "COLUMN=VALUE" in flag.words and not named:
            raise InvalidInput(f"{flag.name} needs a label; give {word}=VALUE")
        arguments = {name.lower(): rest[name] for name in ("K", "SIZE") if name in rest}
        if named:
            arguments |= {"pairs": [named]} if pair else {"only": named}
        if "FIRST..LAST" in rest:
            arguments["places"] = self._places(rest["FIRST..LAST"], flag.name)
        if "KEY" in rest:
            columns, _ = self._items.find(rest["KEY"], flag.name)
            arguments["by"] = self._of_entries(list(map(self._keys, columns)))
        elif flag.takes("by"):
            self.is_told_apart |= _has(labels, named) if named else labels.codes > 0
        if flag.takes("cyclic"):
            arguments["cyclic"] = self._request.cyclic
        return arguments | {"labels": labels}

    def _keys(self, column: int) -> Labels:
        """Return what to order the items by: numbers if all cells are, and otherwise text."""
        labels = self._read(column)
        if None not in (numbers := list(map(number_in, labels.names[1:]))):
            return read_labels(np.array([None, *numbers], object)[labels.codes])
        # Text is ordered letter by letter, which puts "Q10" before "Q2", and "Z" before "a".
        for a, b in pairwise(sorted(labels.names[1:])):
            if _as_people_sort(a) > _as_people_sort(b) or _DAY_OR_MONTH_FIRST.match(b):
                sentence = (
                    f"Not every cell in {self._items.title(column)} is a number, so they are "
                    f"compared as text, and {shown(a)} comes before {shown(b)}."
                )
                self._doubt("column", sentence, "Compare them as text", _has(labels, [a, b]))
                break
        return labels

    def _blocks(self) -> Labels:
        """Keep each block together. A row that keeps its place belongs to none."""
        labels, _ = self._labels(word := str(self._request.counterbalance), "--counterbalance")
        labels.codes[list(self.given)] = 0
        if not labels.codes.any():
            raise InvalidInput(f"--counterbalance {word} needs labels in the rows that may move")
        blocks = read_labels(labels.as_list())._replace(column=labels.column)
        self.rules.append(titled(together(labels=blocks), f"--counterbalance {word}"))
        return blocks

    def _examine(self, column: int, watched: set[str | None]) -> None:
        """Note a column's labels, and doubt those that a rule watches."""
        labels, title = self._read(column), self._items.title(column)
        counts = Counter(dict(zip(labels.names, np.bincount(labels.codes).tolist(), strict=True)))
        blanks = counts.pop(None)
        self.notes.append(f"Labels in {title}: {commonest(counts + Counter({'': blanks}))}.")
        if not counts:
            sentence = f"The {title} is empty, so its rules change nothing."
            self._doubt("column", sentence, "Go on without them", [])
        elif None in watched and labels.codes[0] and blanks > len(counts) == counts.total() > 1:
            sentence = (
                f"In {title}, each label stands once, above empty cells. An empty cell has no "
                'label. If it means "the same as above", fill it in.'
            )
            self._doubt("column", sentence, "They have no label", labels.codes == 0)
        groups = [g for g in _alike(counts) if None in watched or not watched.isdisjoint(g)]
        for group in groups[:10]:
            group.sort(key=counts.__getitem__)
            is_rarer = _has(labels, group[:-1])
            spellings = listing([f"{shown(x)} ({plural(counts[x], 'row')})" for x in group])
            sentence = (
                f"In {title}, {spellings} count as different labels. If they are one, spell them "
                f"alike; see row {listing(list(map(str, self._items.numbers[is_rarer])), 3)}."
            )
            self._doubt("spelling", sentence, "They are different labels", is_rarer)

    def _doubt(self, kind: str, sentence: str, answer: str, items: Any) -> None:
        self.doubts.append(self._items.doubt(kind, sentence, answer, items))


def _parsed(typed: Sequence[str]) -> tuple[Flag, str, list[str], _Words]:
    """Return a rule's flag, its column, its pair of labels if any, and its other words by name."""
    name, *words = typed
    if not (flag := FLAGS.get(name)):
        raise InvalidInput(f"{shown(name)} is no rule; {suggestion(name, list(FLAGS), 'rules')}")
    if len(words) != len(flag.words):
        raise InvalidInput(f"{name} takes {' '.join(flag.words)}")
    rest: _Words = dict(zip(flag.words, words, strict=True))
    for number in {"K", "SIZE"}.intersection(rest):
        if not re.fullmatch(r"\d{1,18}", rest[number].strip()):
            raise InvalidInput(
                f"{name}: {shown(rest[number])} is not a whole number; the number comes first"
            )
        rest[number] = int(rest[number])
    column = rest.pop("COLUMN" if "COLUMN" in rest else "COLUMN=VALUE")
    return flag, column, [rest.pop(label) for label in "AB" if label in rest], rest


def _has(labels: Labels, named: Iterable[Any]) -> np.ndarray:
    return np.isin(labels.codes, labels.find(named, ""))


def _as_people_sort(text: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), key(text))


def _known_label(text: str, labels: Labels, place: str) -> Any:
    known = {"+".join(x) if isinstance(x, tuple) else x: x for x in labels.names[1:]}
    exact, folded = label_in(text), _folded(text)
    found = [exact] if exact in known else [x for x in known if _folded(x) == folded]
    if len(found) != 1:
        advice = suggestion(text, list(known), "labels")
        raise InvalidInput(f"{place} has no label {shown(text)}; {advice}")
    return known[found[0]]


def _folded(label: str) -> object:
    """What labels share that differ only in case, spacing, a full stop or a number's spelling."""
    if (number := number_in(label)) is not None:
        return number
    return re.sub(r"(?<=\D) | (?=\D)|(?<=[^\W\d])[_-](?=[^\W\d])|\b[.,;]$", "", key(label))


def _alike(counts: Counter[str]) -> Iterator[list[str]]:
    """Yield groups of labels that may be spellings of one."""
    spellings, series = defaultdict(list), defaultdict(list)
    for label in counts:
        spellings[_folded(label)].append(label)
    yield from (labels for labels in spellings.values() if len(labels) > 1)
    if 2 * min(counts.values(), default=1) > max(counts.values(), default=0):
        return
    for folded, labels in spellings.items():
        if isinstance(folded, str) and len(folded) < 100:
            series[key(" ".join(_SERIAL.findall(labels[0])))].append((folded, labels[0]))
    for members in (members for members in series.values() if len(members) > 1):
        commoner: dict[str, tuple[str, str]] = {}
        for text, label in sorted(members, key=lambda member: -counts[member[1]]):
            shortened = sorted(slips(text, len(text)))
            for other, usual in dict.fromkeys(filter(None, map(commoner.get, shortened))):
                # Short words are often one letter apart by chance.
                ratio = 2 if len(other) > 5 and counts[label] == 1 else 3
                is_rare = ratio * counts[label] <= counts[usual]
                if is_rare and max(len(text), len(other)) > 2 and is_slip(text, other):
                    yield [label, usual]
            for variant in shortened if counts[label] > 1 else ():
                commoner.setdefault(variant, (text, label))
