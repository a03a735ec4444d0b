"""The screen that makes a draw: the people, the roles of their columns, and the rules."""

import datetime
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from permsmith import roster
from permsmith._core.doubts import Doubt
from permsmith._core.errors import InvalidInput
from permsmith.app.screen import WORDS, Form, Screen, Upload, Uploads, saved_draws, uploaded
from permsmith.roster import headings, jobs
from permsmith.roster.api import TIME_LIMIT
from permsmith.roster.model import MAX_PEOPLE
from permsmith.roster.read import preview_of
from permsmith.roster.read.shape import tables_in
from permsmith.tables.reading import chosen_sheet

_ARGUMENTS = {"team": "review", "pool": "within"}  # These roles are not given as `columns`.
_PAIR_FILES = ("avoid", "apart_file")


class NewDraw(Screen):
    """A list of people before its draw."""

    kind, forms = "people", WORDS["pairs"]
    defaults: ClassVar = {
        **dict.fromkeys(("sheet", "encoding", "output"), ""),
        **{name: [] for name in _PAIR_FILES},
        "ring": False,
        "no_mutual": False,
        "each": "1",
        "time_limit": f"{TIME_LIMIT:.0f}",
    }
    people: roster.People | None = None
    preview: dict[str, Any] | None = None  # Of the last reading that worked.
    drawn = ""

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self.pair_files: dict[str, dict[str, Upload]] = {name: {} for name in _PAIR_FILES}
        stem = f"draw-{datetime.date.today()}"
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        free = next(name for name in names if not (directory / f"{name}.json").exists())
        self.entries |= {"output": free, "columns": {}, "sit_out": []}

    def take(self, form: Form, uploads: Uploads) -> None:
        """The form has a part of the people only, and gives a role only if the user changed it."""
        shown = dict.fromkeys(form.getlist("listed"))
        idle = [name for name in self.entries["sit_out"] if name not in shown]
        idle += [name for name in shown if name not in form.getlist("takes_part")]
        before = self.roles()
        after = {h: form.get(f"role{i}", role) for i, (h, role) in enumerate(before.items())}
        changed = {h: role for h, role in after.items() if role != before[h]}
        if any("name" in (role, before[h]) for h, role in changed.items()):
            changed |= {h: role for h, role in after.items() if role == "name"}
            self.answers = {a: value for a, value in self.answers.items() if a != "name"}
        chosen = self.entries["columns"] | changed
        # The parts of a name are joined in this order, so it must be the file's.
        self.enter(sit_out=idle, columns={h: chosen[h] for h in (*before, *chosen) if h in chosen})
        super().take(form, uploads)
        for control in _PAIR_FILES:
            files = {file.name: file for file in uploaded(uploads, control)}
            self.pair_files = self.pair_files | {control: self.pair_files[control] | files}
            self.entries[control] = list(dict.fromkeys([*self.entries[control], *files]))

    def review(self) -> None:
        self.place, self.people = "source", None
        if self.source is None:
            raise InvalidInput("choose a file, or type some names")
        roles = self.entries["columns"]
        reading = self.texts("sheet", "encoding") | self.answers
        for role, argument in _ARGUMENTS.items():
            if len(columns := [heading for heading in roles if roles[heading] == role]) > 1:
                raise InvalidInput(f"--column: only one column can hold the {role}s")
            reading[argument] = columns[0] if columns else None
        self.people = people = roster.read_people(
            self.source.open(),
            columns={heading: role for heading, role in roles.items() if role not in _ARGUMENTS},
            sit_out=self.entries["sit_out"],
            avoid=[file.open() for file in self._files("avoid")],
            apart=[file.open() for file in self._files("apart_file")],
            accept="all",
            **reading,
        )
        self.preview = preview_of(people)
        self.pose(people.warnings)

    def do_forget(self, _: str) -> None:
        self.enter(columns={}, sit_out=[])
        super().do_forget("")

    def do_draw(self, _: str) -> None:
        self.review()
        assert self.people is not None
        path, pairs = self.output(), dict[str, Any]()
        self.place = "rules"
        for rule in self.entries["rules"]:
            if not (rule.get("A", "").strip() and rule.get("B", "").strip()):
                raise InvalidInput("choose two people for each rule, or remove it")
            pairs.setdefault(rule["kind"], []).append([rule["A"], rule["B"]])
        ring, mutual = self.entries["ring"], not self.entries["no_mutual"]
        rules = roster.Rules(ring=ring, mutual=mutual, each=self.number("each"), **pairs)
        draw = jobs.draw(self.people, rules, path, time_limit=self.number("time_limit"))
        self.drawn, self.saved = path.name, (path.name, draw.notes)

    def roles(self) -> dict[str, str]:
        """Return each column's role, as the user chose it or else as it was read."""
        read = self.preview["columns"] if self.preview else {}
        return {h: self.entries["columns"].get(h, role or "ignore") for h, role in read.items()}

    def choices(self, control: str) -> list[str]:
        """Return the files of pairs on offer. Saved draws come oldest first."""
        draws = reversed(saved_draws(self.directory)) if control == "avoid" else ()
        return list(dict.fromkeys([*draws, *self.pair_files[control]]))

    def place_of(self, problem: str) -> str:
        named = (c for c in _PAIR_FILES for name in self.entries[c] if problem.startswith(name))
        return next(named, None) or super().place_of(problem)

    def cells(self, doubt: Doubt) -> Mapping[int, Sequence[str]]:
        others = (file for control in _PAIR_FILES for file in self._files(control))
        file = next((file for file in others if file.name in doubt), self.source)
        return rows_in(file, **self.texts("encoding", *["sheet"] * (file is self.source)))

    def _files(self, control: str) -> list[Upload]:
        chosen, choices = self.entries[control], self.choices(control)
        for name in set(chosen).difference(choices):
            raise InvalidInput(f"{name} is no longer in the folder; remove its tick")
        return [
            self.pair_files[control].get(name) or Upload(name, (self.directory / name).read_bytes())
            for name in choices
            if name in chosen
        ]


def rows_in(
    file: Upload | None, encoding: str | None, sheet: str | None = None
) -> dict[int, Sequence[str]]:
    """Return the cells of a file about people, by the number of their row."""
    if file is None:
        return {}
    tables = tables_in(file.content, file.name, encoding, headings.role, 2 * MAX_PEOPLE)
    return dict(chosen_sheet(tables, sheet, headings.role)[0].rows)
