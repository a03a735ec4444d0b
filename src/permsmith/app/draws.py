"""The screens of a draw: making it, and then its overview, its slips, its mail and its changes."""

import contextlib
import datetime
import functools
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from permsmith import roster
from permsmith._core.doubts import Doubt
from permsmith._core.errors import InvalidInput
from permsmith._core.files import write_whole
from permsmith._core.progress import progress
from permsmith.app.screen import WORDS, Form, Screen, Upload, Uploads, saved_draws, uploaded, zipped
from permsmith.roster import headings, jobs
from permsmith.roster.api import TIME_LIMIT
from permsmith.roster.delivery.mail import Preview
from permsmith.roster.delivery.pages import PRINT_ALL
from permsmith.roster.delivery.slips import Delivery
from permsmith.roster.model import MAX_PEOPLE
from permsmith.roster.read import preview_of
from permsmith.roster.read.shape import name_and_address, tables_in
from permsmith.tables.reading import chosen_sheet
from permsmith.tables.text import to_csv

_ARGUMENTS = {"team": "review", "pool": "within"}  # These roles are not given as `columns`.
_PAIR_FILES = ("avoid", "apart_file")
_OF_SLIPS = {"message": "", "show": [], "only": [], "except_": [], "changed": False}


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


class _Saved(Screen):
    """A screen about the draw in the file `name`."""

    draw: roster.Draw

    def __init__(self, directory: Path, name: str) -> None:
        super().__init__(directory)
        self.name, self.path = name, directory / name
        self._stamp: object = None

    def reload(self) -> None:
        found = self.path.lstat()
        if (stamp := (found.st_ino, found.st_mtime_ns, found.st_size)) != self._stamp:
            if self.path.is_symlink():
                raise InvalidInput(f"{self.name} is a link, which may lead out of the folder")
            self.draw, self._stamp = roster.load(self.path), stamp
            self.clear()

    def take(self, form: Form, uploads: Uploads) -> None:
        super().take(form, uploads)
        self.clear()
        self.place = "action"

    def clear(self) -> None:
        """Drop all that was made from the draw or the entries, since one of them has changed."""
        self.files, self.notes = {}, ()

    def status(self) -> jobs.Status:
        """Return who has been told, by the record as it is now."""
        return jobs.status(self.draw)

    def headings(self) -> list[str]:
        """Return the columns that a slip can show."""
        return self.draw._record.plan.headings

    def options(self) -> dict[str, Any]:
        """Return what the slips say, and who gets one."""
        return {name: self.entries[name] for name in _OF_SLIPS} | self.texts("message")


class Overview(_Saved):
    """The people and the rules. Pairs are shown once, and only on request."""

    kind = "draw"
    defaults: ClassVar = {"giver": ""}
    _pairs: Sequence[tuple[str, str]] = ()

    def clear(self) -> None:
        super().clear()
        self._pairs = ()

    def do_reveal(self, whose: str) -> None:
        self.place, giver = "giver", self.entries["giver"]
        if whose != "all" and not giver:
            raise InvalidInput("choose a person first")
        self._pairs = self.draw.pairs if whose == "all" else self.draw.pairs_of(giver)
        self.files = {
            "pairs.csv": to_csv([("giver", "receiver"), *self._pairs]).encode("utf-8-sig")
        }
        self.anchor = "pairs"

    def revealed(self) -> Sequence[tuple[str, str]]:
        """Return the pairs that were asked for. To reload or come back hides them again."""
        pairs, self._pairs = self._pairs, ()
        return pairs


class Slips(_Saved):
    """Slips to print or to download."""

    kind, defaults = "slips", _OF_SLIPS

    def do_slips(self, _: str) -> None:
        files = jobs.slip_files(self.draw, **self.options())
        if (count := sum(name.endswith(".html") for name in files) - 1) < 1:
            raise InvalidInput("nobody would get a slip; choose more people")
        self.files = {PRINT_ALL: files[PRINT_ALL], f"{self.path.stem}-slips.zip": zipped(files)}
        self.count, self.anchor = count, "result"


class _MailEntries(msgspec.Struct, tag_field="format", tag="permsmith-mail-entries"):
    """What a later mailing must repeat, so that only those who need it get a new message."""

    sender: str
    smtp: str
    user: str
    subject: str
    message: str
    show: list[str]


class Mail(_Saved):
    """The preview of a mailing, and the mailing."""

    kind = "mail"
    defaults: ClassVar = _OF_SLIPS | dict.fromkeys(("sender", "subject", "smtp", "user"), "")
    preview: Preview | None = None
    delivery: Delivery | None = None

    def __init__(self, directory: Path, name: str) -> None:
        super().__init__(directory, name)
        self._memory = directory / f"{self.path.stem}.mail.json"
        self.entries |= self._remembered()

    def clear(self) -> None:
        super().clear()
        self.preview, self.delivery, self.latest = None, None, ""

    def review(self) -> None:
        if self.entries["sender"] or self.anchor:
            self.preview = jobs.preview(self.draw, **self.options())
            self.pose(self.preview.doubts)
            self.anchor = "questions" if self.questions and self.anchor else self.anchor

    def do_skip(self, _: str) -> None:
        """Leave out those who have no address."""
        self.review()
        names = [person.name for person in self.preview.unreachable] if self.preview else []
        self.enter(except_=self.entries["except_"] + names)
        self.do_update("result")

    def do_send(self, password: str) -> None:
        self.do_update("result")
        self.place = "smtp"
        if self.entries["user"] and not password:
            raise InvalidInput("--user needs its password. It is never kept, so type it each time")
        self._deliver(smtp=self.entries["smtp"].strip(), password=password, **self.texts("user"))
        self._remember()

    def do_eml(self, _: str) -> None:
        self.do_update("result")
        self.place, folder = "eml", self.directory / f"{self.path.stem}-mail"
        if folder.exists() or folder.is_symlink():
            raise InvalidInput(f"the folder {folder.name} exists already; move or remove it first")
        with progress("saving", None, "messages"):
            self._deliver(eml=folder)

    def options(self) -> dict[str, Any]:
        return super().options() | self.texts("subject") | {"sender": self.entries["sender"]}

    def _deliver(self, **way: Any) -> None:
        report = functools.partial(setattr, self, "latest")
        delivery = self.draw.mail(stop=self.stop, report=report, **self.options(), **way)
        # To name somebody is to send again, so the next click must not do that unasked.
        self.enter(only=list(delivery.unsent) if self.entries["only"] else [])
        self.preview, self.delivery, self.notes = None, delivery, delivery.notes
        self.anchor = "delivery"

    def _remembered(self) -> dict[str, Any]:
        with contextlib.suppress(OSError, msgspec.DecodeError):
            if not self._memory.is_symlink():
                entries = msgspec.json.decode(self._memory.read_bytes(), type=_MailEntries)
                return msgspec.structs.asdict(entries)
        return {}

    def _remember(self) -> None:
        """Another file of that name is left alone."""
        entries = _MailEntries(*(self.entries[name] for name in _MailEntries.__struct_fields__))
        with (
            contextlib.suppress(InvalidInput),
            write_whole(self._memory, force=bool(self._remembered()), private=True) as file,
        ):
            file.write(msgspec.json.encode(entries))


class Change(_Saved):
    """People who leave or join, and new addresses."""

    kind = "change"
    defaults: ClassVar = {
        **{name: [] for name in ("leave", "lock", "into")},
        **dict.fromkeys(("join", "addresses", "output", "sheet"), ""),
        "time_limit": f"{TIME_LIMIT:.0f}",
    }

    def __init__(self, directory: Path, name: str) -> None:
        super().__init__(directory, name)
        self.do_reset()

    def do_reset(self, _: str = "") -> None:
        self.enter(**self.defaults | {"output": self.path.stem})
        self.source, self.answers, self.accepted = None, {}, frozenset()

    def do_amend(self, _: str) -> None:
        joiners = list(filter(str.strip, self.entries["join"].splitlines()))
        lines = filter(None, map(str.strip, self.entries["addresses"].splitlines()))
        addresses = list(map(name_and_address, lines))
        if not all(map(all, addresses)):
            raise InvalidInput("--address: write each line as Ada Okafor <ada@example.org>")
        if not (joiners or addresses or self.entries["leave"] or self.source):
            raise InvalidInput("there is nothing to change; say who leaves or joins")
        path = self.output(self.name)
        self.place = "source" if self.source else "action"
        draw = jobs.amend(
            self.path,
            path,
            force=path == self.path,
            join=joiners,
            addresses=addresses,
            people=self.source and self.source.open(),
            reading=self.texts("sheet") | self.answers,
            time_limit=self.number("time_limit"),
            **{name: self.entries[name] for name in ("leave", "lock", "into")},
        )
        self.do_reset()
        self.saved = path.name, draw.notes

    def cells(self, doubt: Doubt) -> Mapping[int, Sequence[str]]:
        return rows_in(self.source, self.answers.get("encoding"), **self.texts("sheet"))
