"""The screens of a saved draw: its overview, its slips, its mail and its changes."""

import contextlib
import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from permsmith import roster
from permsmith._core.doubts import Doubt
from permsmith._core.errors import InvalidInput
from permsmith._core.files import write_whole
from permsmith._core.progress import progress
from permsmith.app.people import rows_in
from permsmith.app.screen import Form, Screen, Uploads, zipped
from permsmith.roster import jobs
from permsmith.roster.api import TIME_LIMIT
from permsmith.roster.delivery.mail import Preview
from permsmith.roster.delivery.pages import PRINT_ALL
from permsmith.roster.delivery.slips import Delivery
from permsmith.roster.read.shape import name_and_address
from permsmith.roster.safe_csv import to_csv

_OF_SLIPS = {"message": "", "show": [], "only": [], "except_": [], "changed": False}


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
