"""The screen that shuffles a table. The forms of its rules follow from `FLAGS`."""

import re
import secrets
import shlex
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, ClassVar, NamedTuple

from permsmith._core.doubts import Doubt, settle
from permsmith._core.errors import InvalidInput
from permsmith.app.screen import Screen, Upload, zipped
from permsmith.rules import FLAGS
from permsmith.rules.rule import Flag, Rule
from permsmith.shuffling.design import Request
from permsmith.shuffling.job import Job, Lists
from permsmith.tables.table import columns_headed
from permsmith.tables.workbooks import is_workbook

_FEW_LABELS, _COLUMNS_SHOWN = 12, 100


_FORMS = FLAGS | {
    "keep-rows": Flag("--keep", Rule, ("FIRST..LAST",), "some rows stay in their places"),
    "keep-label": Flag(
        "--keep", Rule, ("COLUMN=VALUE",), "rows with one label stay in their places"
    ),
}


class Column(NamedTuple):
    """A column as rules name it. Row r has the label `labels[codes[r] - 1]`, or none for 0."""

    word: str
    title: str
    labels: list[str]
    codes: Any


class Shuffle(Screen):
    """A table, its rules, and the lists that were drawn for just these."""

    kind, forms = "shuffle", _FORMS
    defaults: ClassVar = {
        **dict.fromkeys(("header", "sheet", "encoding", "seed", "counterbalance", "adding"), ""),
        **dict.fromkeys(("cyclic", "exact", "xlsx"), False),
        **dict.fromkeys(("repeat", "lists", "shown"), "1"),
    }
    job: Job | None = None  # Without its rules, if they are wrong.
    lists: Lists | None = None
    columns: Sequence[Column] = ()
    command = ""
    _request: Request | None = None

    def use(self, source: Upload) -> None:
        super().use(source)
        self.job = self._request = self.lists = None
        self.enter(xlsx=is_workbook(source.content), header="")

    def review(self) -> None:
        """Read the table. The lists stay for as long as the request is the same."""
        self.place, source, last = "source", self.source, self._request
        if source is None:
            raise InvalidInput("choose a file, or paste a list")
        try:
            self._request, request = None, self._from_entries()
            if not self.job or request != last:
                self.lists, self.files = None, {}
                self._read(Job(source.content, source.name, request))
        except InvalidInput:
            self.job, self.lists, self.files = None, None, {}
            self._read(Job(source.content, source.name, self._reading()))
            self.place = "rules"
            raise
        assert self.job
        self._request, self.place = request, "action"
        self.pose(self.job.doubts)

    def do_add(self, kind: str, **_: str) -> None:
        """Add a rule about the column with the fewest labels, which is the likeliest."""
        kind = self.entries["adding"]
        for column in sorted(self.columns, key=lambda c: (len(c.labels) < 2, len(c.labels)))[:1]:
            words = dict(zip("AB", column.labels, strict=False), SIZE=str(len(column.labels)))
            words |= {"COLUMN": column.word, "KEY": self.columns[0].word, "FIRST..LAST": "1"}
            needs_label = kind in _FORMS and "COLUMN=VALUE" in _FORMS[kind].words
            super().do_add(kind, K="2", VALUE=words.get("A", "") * needs_label, **words)

    def do_draw(self, _: str) -> None:
        self.review()
        assert self.job and self.source
        accept = sorted({doubt.kind for doubt in settle(self.job.doubts, ())})
        seed = self.job.request.seed or secrets.token_hex(8)  # So that the command can repeat it.
        request, name = self.job.request._replace(seed=seed, accept=accept), self.source.name
        job = Job(self.source.content, name, request)
        lists = job.draw()
        files = job.files(lists.orders)
        output = f"{PurePath(name).stem}-lists" if request.lists else next(iter(files))
        files = {f"{output}.zip": zipped(files)} if request.lists else files
        self.lists, self.files = lists, files | {name: self.source.content}
        self.command, self.anchor = request.command(name, output), "result"

    def cells(self, doubt: Doubt) -> Mapping[int, Sequence[str]]:
        assert self.job
        items = self.job.items
        return dict([*zip(items.numbers.tolist(), items.rows, strict=True), *items.table.rows])

    def plain(self, text: str) -> str:
        """Name each rule by its number. A message may give all its words, or the first ones."""
        for size in 4, 3, 2, 1:
            titles = [shlex.join(rule[:size]) for rule in self._typed()]
            for title in titles:
                numbers = " or ".join(str(i) for i, t in enumerate(titles, 1) if t == title)
                text = re.sub(rf"{re.escape(title)}(?![\w=+-])", f"rule {numbers}", text)
        return super().plain(text)

    def is_at_fault(self, place: int) -> bool:
        """Say whether the problem names a rule."""
        return bool(re.search(rf"rule (\d+ or )*{place + 1}\b", self.plain(self.problem)))

    def sentence(self, rule: dict[str, str]) -> str:
        """Return what a rule says, with its words filled in."""
        words, sentence = rule | {"COLUMN=VALUE": _column_word(rule)}, _FORMS[rule["kind"]].help
        return re.sub(r"\b[A-Z][A-Z.=]*\b", lambda word: words.get(word[0]) or word[0], sentence)

    def labels_of(self, rule: dict[str, str]) -> list[str]:
        """Return the labels that a rule may name."""
        named = [c for n in ("COLUMN", "WITH") for c in self.columns if c.word == rule.get(n)]
        rows = dict.fromkeys(zip(*(column.codes.tolist() for column in named), strict=True))
        return [
            "+".join(column.labels[code - 1] for column, code in zip(named, row, strict=True))
            for row in rows
            if all(row)
        ]

    def coloured(self) -> list[Column]:
        """Return the columns that the rules name. Without rules, those with a few labels."""
        named = {rule.get(name) for rule in self.entries["rules"] for name in ("COLUMN", "WITH")}
        named.add(self.entries["counterbalance"])
        few = [c for c in self.columns if 1 < len(c.labels) <= min(_FEW_LABELS, len(c.codes) / 2)]
        return [column for column in self.columns if column.word in named] or few[:3]

    def _reading(self) -> Request:
        header = {"True": True, "False": False}.get(self.entries["header"])
        return Request(header=header, **self.texts("sheet", "encoding"))

    def _from_entries(self) -> Request:
        typed, lists = self._typed(), self.number("lists")
        texts = self.texts("seed", "counterbalance")
        return self._reading()._replace(
            rules=[rule for rule in typed if rule[0] != "--keep"],
            keep=[rule[1] for rule in typed if rule[0] == "--keep"],
            repeat=self.number("repeat"),
            lists=lists if lists > 1 or texts["counterbalance"] else None,
            **{name: self.entries[name] for name in ("cyclic", "exact", "xlsx")},
            **texts,
        )

    def _typed(self) -> list[list[str]]:
        """Return each rule as it would be typed."""
        forms = ((_FORMS[rule["kind"]], rule) for rule in self.entries["rules"])
        return [
            [form.name]
            + [_column_word(rule) if "COLUMN" in w else rule.get(w, "").strip() for w in form.words]
            for form, rule in forms
        ]

    def _read(self, job: Job) -> None:
        items, columns = job.items, []
        for column, heading in enumerate(items.headings[:_COLUMNS_SHOWN]):
            is_unique = columns_headed(heading, items.headings) == [column]
            labels = items.labels(column)
            word = heading if is_unique and heading.isprintable() else str(column + 1)
            title = heading or f"Column {column + 1}"
            columns.append(Column(word, title, labels.names[1:].tolist(), labels.codes))
        self.job, self.columns = job, columns


def _column_word(rule: dict[str, str]) -> str:
    columns = "+".join(filter(None, (rule.get("COLUMN"), rule.get("WITH"))))
    return f"{columns}={rule['VALUE']}" if rule.get("VALUE") else columns
