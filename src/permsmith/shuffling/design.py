"""What the user asks of a table, and the rules and doubts that follow from it."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from permsmith._core.doubts import Doubt
from permsmith._core.errors import InvalidInput, plural
from permsmith._core.spelling import commonest, key, listing, shown
from permsmith.families.labels import Labels, crossed, looked_up, read_labels, suggestion
from permsmith.rules import FLAGS
from permsmith.rules.rule import Flag, Rule, titled
from permsmith.shuffling.items import MAX_ROWS, Items, guess, label_in, number_in

_PLACES = re.compile(r"(-?0*[1-9]\d{0,17})(?:\.\.(-?0*[1-9]\d{0,17}))?", re.ASCII)
_NAMES_A_COLUMN = ("COLUMN", "COLUMN=VALUE", "KEY")
# What tells the members of a series apart: face12, list_b, typeB, Part III.
_SERIAL = re.compile(r"\d+|(?<![^\W\d_])(?:[^\W\d_]|[IVX]+)(?![^\W\d_])|(?<=[a-z])[A-Z]\b")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?([./-])\w+\1\d{4}\b")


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
        for rule in self.rules:
            words += [word for name, word in _parts(rule).items() if name in _NAMES_A_COLUMN]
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
        self._read: dict[int, Labels] = {}
        self._watched: dict[int, set[str | None]] = defaultdict(set)  # None stands for all labels.
        self.notes: list[str] = []
        self.doubts: list[Doubt] = []
        self._lay_out()
        self.is_told_apart = np.zeros(len(self.item_of), bool)
        self.rules = self._rules()
        self.blocks = (
            None if request.counterbalance is None else self._blocks(request.counterbalance)
        )
        self.doubts += items.doubts(self.item_of[list(self.given)].tolist())
        for column, labels in self._read.items():
            counts = Counter(
                dict(zip(labels.names, np.bincount(labels.codes).tolist(), strict=True))
            )
            blank = Counter({"": counts.pop(None)})
            self.notes.append(f"Labels in {items.title(column)}: {commonest(counts + blank)}.")
            self.doubts += self._label_doubts(column, counts)

    def _lay_out(self) -> None:
        """Repeat the items. Those that are kept by their label at either end stay at that end."""
        size, repeat = len(self._items.rows), self._request.repeat
        if not 1 <= repeat <= MAX_ROWS // size:
            raise InvalidInput(f"--repeat must be from 1 to {MAX_ROWS // size:,} for this table")
        is_kept = np.zeros(size, bool)
        for word in (word for word in self._request.keep if "=" in word):
            labels, named = self._labels(word, "--keep", repeated=False)
            is_kept |= _has(labels, named)
        ends = [is_kept.argmin(), size - is_kept[::-1].argmin()]
        self.item_of = np.concatenate([np.tile(p, repeat) for p in np.split(np.arange(size), ends)])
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
        self, word: str, flag: str, pair: Sequence[str] = (), repeated: bool = True
    ) -> tuple[Labels, list[Any]]:
        """Return the labels in a column, and those of them that the word or the pair names."""
        columns, value = self._items.find(word, flag)
        for column in set(columns).difference(self._read):
            self._read[column] = self._items.labels(column)
        labels = _crossed([self._read[column] for column in columns])
        title = " and ".join(map(self._items.title, columns))
        texts = pair if value is None else [value]
        named = [_known_label(text, labels, f"{flag}: {title}") for text in texts]
        for column in columns:
            self._watched[column].update(named if named and len(columns) == 1 else [None])
        return labels._replace(codes=labels.codes[self.item_of]) if repeated else labels, named

    def _rules(self) -> list[Rule]:
        made: dict[tuple[Any, ...], tuple[Flag, dict[str, Any], Sequence[str]]] = {}
        for typed in self._request.rules:
            flag, arguments = FLAGS[typed[0]], self._arguments(typed)
            column = self._items.find(_column_word(typed), flag.name)
            # One rule with many pairs can be drawn exactly where many rules of one pair cannot.
            rest = [w for name, w in _parts(typed).items() if name not in ("A", "B", "COLUMN")]
            if (identity := (flag.name, column, *rest)) in made and "pairs" in arguments:
                arguments["pairs"] = made[identity][1]["pairs"] + arguments["pairs"]
                typed = [flag.name, _column_word(typed)]
            made[identity] = flag, arguments, typed
        for (_, column, *_), (flag, arguments, _) in list(made.items()):
            if flag.takes("repeats") and (implied := ("--max-run", column, "1")) in made:
                del made[implied]
                arguments["repeats"] = False
        if self._request.cyclic and not any(flag.takes("cyclic") for flag, *_ in made.values()):
            self.notes.append("--cyclic changes none of these rules.")
        return [titled(flag.rule(**a), shlex.join(typed)) for flag, a, typed in made.values()]

    def _arguments(self, typed: Sequence[str]) -> dict[str, Any]:
        """Turn a flag's words into the keyword arguments of its rule."""
        flag, parts, word = FLAGS[typed[0]], _parts(typed), _column_word(typed)
        has_value = self._items.find(word, flag.name)[1] is not None
        if has_value and not flag.takes("only"):
            raise InvalidInput(f"{flag.name} takes a column without a value, not {shown(word)}")
        if "COLUMN=VALUE" in parts and not has_value:
            raise InvalidInput(f"{flag.name} needs a label; give {word}=VALUE")
        labels, named = self._labels(word, flag.name, [parts[n] for n in "AB" if n in parts])
        arguments: dict[str, Any] = {"labels": labels}
        arguments |= {name.lower(): int(parts[name]) for name in ("K", "SIZE") if name in parts}
        if named:
            arguments |= {"only": named} if has_value else {"pairs": [named]}
        if "FIRST..LAST" in parts:
            arguments["places"] = self._places(parts["FIRST..LAST"], flag.name)
        if "KEY" in parts:
            arguments["by"] = self._keys(parts["KEY"], flag.name)
        elif flag.takes("by"):
            self.is_told_apart |= _has(labels, named) if named else labels.codes > 0
        if flag.takes("cyclic"):
            arguments["cyclic"] = self._request.cyclic
        return arguments

    def _keys(self, word: str, flag: str) -> Labels:
        """Return what to order the entries by: numbers if all cells are, and otherwise text."""
        columns, value = self._items.find(word, flag)
        if value is not None:
            raise InvalidInput(f"{flag} takes a KEY column without a value, not {shown(word)}")
        parts = []
        for column in columns:
            labels = self._items.labels(column)
            texts = labels.names[1:].tolist()
            if None in (keys := list(map(number_in, texts))):
                keys = texts
                self.doubts += self._order_doubts(column, sorted(texts))
            parts.append(read_labels(np.array([None, *keys], object)[labels.codes[self.item_of]]))
        return _crossed(parts)

    def _blocks(self, word: str) -> Labels:
        """A row that keeps its place belongs to no block."""
        labels, named = self._labels(word, "--counterbalance")
        labels.codes[list(self.given)] = 0
        used, codes = np.unique(np.append(labels.codes, 0), return_inverse=True)
        if named or len(used) == 1:
            lack = "without a value" if named else "with labels in the rows that may move"
            raise InvalidInput(f"--counterbalance takes a column {lack}, not {shown(word)}")
        return labels._replace(codes=codes[:-1].astype(np.int32), names=labels.names[used])

    def _order_doubts(self, column: int, texts: list[str]) -> Iterator[Doubt]:
        """Text is ordered letter by letter, which puts "Q10" before "Q2", and "Z" before "a"."""
        plain = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), key(text)) for text in texts]
        for i in range(1, len(texts)):
            if plain[i - 1] > plain[i] or _DAY_OR_MONTH_FIRST.match(texts[i]):
                sentence = (
                    f"Not every cell in {self._items.title(column)} is a number, so they are "
                    f"compared as text, and {shown(texts[i - 1])} comes before {shown(texts[i])}."
                )
                rows = self._rows_with(self._items.labels(column), texts[i - 1 : i + 1])
                yield guess("column", sentence, "Compare them as text", rows)
                return

    def _label_doubts(self, column: int, counts: Counter[str]) -> Iterator[Doubt]:
        title, watched = self._items.title(column), self._watched[column]
        if not counts:
            sentence = f"The {title} is empty, so its rules change nothing."
            yield guess("column", sentence, "Go on without them", [])
        elif None in watched and self._read[column].codes[0]:
            blank = np.flatnonzero(self._read[column].codes == 0)
            if len(blank) > len(counts) == counts.total() > 1:
                sentence = (
                    f"In {title}, each label stands once, above empty cells. An empty cell has no "
                    'label. If it means "the same as above", fill it in.'
                )
                rows = self._items.numbers[blank[:8]].tolist()
                yield guess("column", sentence, "They have no label", rows)
        groups = [g for g in _alike(counts) if None in watched or not watched.isdisjoint(g)]
        for labels in groups[:10]:
            labels.sort(key=counts.__getitem__)
            rows = self._rows_with(self._read[column], labels[:-1])
            spellings = listing([f"{shown(x)} ({plural(counts[x], 'row')})" for x in labels])
            sentence = (
                f"In {title}, {spellings} count as different labels. If they are one, spell them "
                f"alike; see row {listing(list(map(str, rows)), 3)}."
            )
            yield guess("spelling", sentence, "They are different labels", rows)

    def _rows_with(self, labels: Labels, named: Sequence[str]) -> list[int]:
        return list(map(int, self._items.numbers[_has(labels, named)]))


def _parts(typed: Sequence[str]) -> dict[str, str]:
    """Return a rule's words by their names, such as K and COLUMN."""
    name, *words = typed
    if name not in FLAGS:
        raise InvalidInput(f"{shown(name)} is no rule; {suggestion(name, list(FLAGS), 'rules')}")
    if len(words) != len(names := FLAGS[name].words):
        raise InvalidInput(f"{name} takes {' '.join(names)}")
    parts = dict(zip(names, words, strict=True))
    for number in {"K", "SIZE"}.intersection(parts):
        if not re.fullmatch(r"\d{1,18}", parts[number].strip()):
            raise InvalidInput(
                f"{name}: {shown(parts[number])} is not a whole number; the number comes first"
            )
        parts[number] = str(int(parts[number]))
    return parts


def _column_word(typed: Sequence[str]) -> str:
    return next(word for name, word in _parts(typed).items() if name.startswith("COLUMN"))


def _crossed(parts: list[Labels]) -> Labels:
    return parts[0] if len(parts) == 1 else looked_up(crossed(*parts), lambda part: part)


def _has(labels: Labels, named: Iterable[Any]) -> np.ndarray:
    return np.isin(labels.codes, np.flatnonzero(list(map(set(named).__contains__, labels.names))))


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
    # Two labels that are one slip apart become equal if each loses at most one letter.
    for members in (members for members in series.values() if len(members) > 1):
        commoner: dict[str, tuple[str, str]] = {}
        for text, label in sorted(members, key=lambda member: -counts[member[1]]):
            shortened = [text[:i] + text[i + 1 :] for i in range(len(text) + 1)]
            for other, usual in dict.fromkeys(filter(None, map(commoner.get, shortened))):
                # Short words are often one letter apart by chance.
                ratio = 2 if len(other) > 5 and counts[label] == 1 else 3
                if ratio * counts[label] <= counts[usual] and _is_slip(text, other):
                    yield [label, usual]
            for variant in shortened if counts[label] > 1 else ():
                commoner.setdefault(variant, (text, label))


def _is_slip(a: str, b: str) -> bool:
    """Whether a letter is added, lost or changed, or two are swapped, if they share all else."""
    if len(a) != len(b):
        return max(len(a), len(b)) > 2
    places = [i for i in range(len(a)) if a[i] != b[i]]
    first, last = places[0], places[-1]
    return len(a) > 2 if first == last else a[first : first + 2] == b[first : last + 1][::-1]
