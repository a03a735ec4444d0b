"""The record of who has been sent what. docs/delivery.md describes its file."""

import contextlib
import hmac
import json
import os
import time
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Literal

import msgspec

from permsmith._core.doubts import Doubt
from permsmith._core.errors import InvalidInput, option, plural
from permsmith._core.files import StrPath, write_whole
from permsmith._core.signals import cleaning_up
from permsmith.roster import store
from permsmith.roster.delivery.slips import Slip, Slips
from permsmith.roster.lineage import Step, descends, origin, step
from permsmith.roster.model import MAX_DRAW_BYTES, Person, Record
from permsmith.tables import read_file

State = Literal["sent", "in doubt", "unsent"]

_VERSION = 2
_RECORDS = "sent-*.jsonl"
_SEASON = 90 * 24 * 3600  # Seconds. An older mailing to the same people was for another occasion.
_only_folder: ContextVar[Path | None] = ContextVar("only_folder", default=None)


@contextlib.contextmanager
def confined_to(folder: Path) -> Iterator[None]:
    """Look for draws and records in this resolved folder only, and follow no link out of it."""
    token = _only_folder.set(folder)
    try:
        yield
    finally:
        _only_folder.reset(token)


def may_read(path: StrPath) -> bool:
    """Say whether `confined_to` allows a path. One that lies elsewhere is not even looked up."""
    if (folder := _only_folder.get()) is None:
        return True
    whole = Path(os.path.normpath(Path().resolve() / path))
    return whole.is_relative_to(folder) and Path(os.path.realpath(whole)).is_relative_to(folder)


class _Head(msgspec.Struct):
    format: Literal["permsmith-sent"]
    version: int
    amendments: int = 0
    mark: str = ""


class SentMessage(msgspec.Struct, frozen=True, omit_defaults=True):
    """The last message to a giver."""

    name: str
    address: str
    slip: str  # A fingerprint of all that it said.
    state: State
    # Fingerprints of the two things that make a slip. Version 1 has neither.
    receivers: str = ""
    options: str = ""


class SentRecord:
    """The record that a draw shares with its amendments in one directory, if one is given."""

    def __init__(self, record: Record, directory: StrPath | None) -> None:
        self._record, self._key = record, origin(record).encode()
        self._is_kept = directory is not None
        self.path = Path(directory or "", f"sent-{self._digest('name')[:8]}.jsonl")
        self.entries: dict[str, SentMessage] = {}
        self.step: Step = (0, "")  # Of the draw that was mailed last.
        if self._is_kept and os.path.lexists(self.path):
            if not may_read(self.path):
                raise InvalidInput(f"{self.path} is a link out of the folder; put its file there")
            self.step, self.entries = decode(*read_file(self.path, MAX_DRAW_BYTES))

    def doubts(self, slips: Slips, due: list[Slip]) -> Iterator[Doubt]:
        """Yield the signs that these messages would repeat or undo earlier ones, or miss some."""
        unasked = {slip.giver.name for slip in due} - slips.named
        lacking = unasked - self.entries.keys()
        if self._is_kept and (lacking or (not self.entries and len(due) == len(slips.all))):
            yield from (Doubt("mailed", sentence) for sentence in self._other_mailings(lacking))
        yield from self.nearest().undoing() if due else ()
        held = self.held(slips)
        only_options_differ = {
            was.name
            for was, now in self._then_and_now(slips)
            # Version 1 cannot tell. But other options change every slip, an amendment only some.
            if (was.receivers == now.receivers and was.options != now.options)
            or not (was.options or held or was.name in slips.amended)
        }
        if count := len(unasked & only_options_differ):
            who, flags = plural(count, "giver"), f"{option('message=')} or {option('show=')}"
            sentence = f"{who} would get a second message only because {flags} differs."
            yield Doubt("mailed", sentence, f"the same {flags} as the last time")
        others = self.entries.keys() - slips.amended - slips.named - held
        if slips.is_for_changes and (count := len(others.intersection(self._record.plan.names))):
            yield Doubt(
                "mailed",
                f"{option('changed=True')} leaves out {plural(count, 'giver')} whose last message "
                "said something else, or went to another address. Without it, they get a new one.",
            )

    def undoing(self) -> list[Doubt]:
        """Return the doubt about delivering a draw that an amendment has overtaken."""
        sentence = "A later amendment of this draw has been mailed, and this would undo it."
        doubt = Doubt("mailed", sentence, "the draw that was mailed last")
        return [] if descends(self._record, self.step) else [doubt]

    def nearest(self) -> "SentRecord":
        """Return this record or, if it is empty, one from elsewhere."""
        return self if self.entries else next(self._all(), self)

    def _all(self) -> Iterator["SentRecord"]:
        """Yield the records with entries in the folders in which the draw has been kept."""
        folders = filter(may_read, filter(None, self._record.lineage.folders))
        records = (SentRecord(self._record, folder) for folder in folders)
        return (record for record in records if record.entries)

    def _other_mailings(self, lacking: set[str]) -> Iterator[str]:
        """Yield a sign that the givers whom this record lacks were mailed before."""
        lineage = self._record.lineage
        is_traced = len(lineage.marks) == lineage.amendments
        barred = [folder for folder in lineage.folders if folder and not may_read(folder)]
        is_traced &= not barred and all(map(os.path.isdir, lineage.folders))
        again = "beside it, everybody gets a message again."
        fuller = (r for r in self._all() if not self.entries or not lacking.isdisjoint(r.entries))
        if other := next(fuller, None):
            yield f"This draw was mailed from another folder. Unless you move {other.path} {again}"
        elif self.entries:
            return
        elif barred:
            yield (
                f"This draw was kept in {barred[-1]}, and may have been mailed from there. If so, "
                f"then unless you move {self.path.name} {again}"
            )
        elif lineage.amendments and not is_traced:
            yield f"This amended draw may have been mailed. Unless {self.path.name} is put {again}"
        elif (rival := self._rival()) and rival not in self._avoided():
            yield (
                f"These people were lately mailed another draw ({rival}), and would now get a "
                "second one. If it replaces the first, say so in the subject."
            )

    def _rival(self) -> Path | None:
        """Return the latest record of this season whose messages went mostly to these people."""
        addresses = {person.email.lower() for person in self._record.plan.people}
        ages = {
            path: time.time() - path.lstat().st_mtime for path in self.path.parent.glob(_RECORDS)
        }
        for path in sorted(
            (p for p in ages if ages[p] < _SEASON and may_read(p)), key=ages.__getitem__
        ):
            with contextlib.suppress(InvalidInput, OSError):
                entries = decode(*read_file(path, MAX_DRAW_BYTES))[1].values()
                if sum(entry.address in addresses for entry in entries) > max(1, len(entries) / 2):
                    return path
        return None

    def _avoided(self) -> Iterator[Path]:
        """Yield the records of the draws beside this one that it avoids: it is their next round."""
        folder = self.path.parent
        for file in {rule.file for rule in self._record.plan.rules if rule.kind == "avoid"}:
            if earlier := _draw_in(folder / Path(file).name):
                yield SentRecord(earlier, folder).path

    def entry_for(self, slips: Slips, slip: Slip, state: State) -> SentMessage:
        """Return the entry that a slip has once it is in this state."""
        name, text = slip.giver.name, slips.wording and (slips.wording.pieces, slips.wording.blanks)
        return SentMessage(
            name,
            slip.giver.email.lower(),
            self._digest([name, _told(slip, slips.headings), text]),
            state,
            self._digest([name, _told(slip, slips.wishes)]),
            self._digest([sorted(slips.headings), text]),
        )

    def state(self, giver: Person) -> State:
        """Return how the last message to the giver's present address fared."""
        was = self.entries.get(giver.name)
        return was.state if was and was.address == giver.email.lower() else "unsent"

    def held(self, slips: Slips) -> set[str]:
        """Return the givers whose last message said just this, and went to the same address."""
        return {was.name for was, now in self._then_and_now(slips) if was.slip == now.slip}

    def outdated(self, slips: Slips) -> int:
        """Count the givers whose last message named other receivers or wishes, as far as known."""
        pairs = self._then_and_now(slips)
        return sum(was.receivers not in ("", now.receivers) for was, now in pairs)

    def _then_and_now(self, slips: Slips) -> Iterator[tuple[SentMessage, SentMessage]]:
        """Yield each last message to a present address, with the one that would go there now."""
        for slip in slips.all:
            if (state := self.state(slip.giver)) != "unsent":
                yield self.entries[slip.giver.name], self.entry_for(slips, slip, state)

    def recording(self) -> contextlib.AbstractContextManager[None]:
        """Make the file ready for `note`, and tidy it at the end of the block, even on Ctrl-C."""
        self._rewrite()
        return cleaning_up(self._tidy)

    def note(self, entry: SentMessage) -> None:
        """Put an entry on the disk before returning."""
        try:
            with open(self.path, "ab") as file:
                file.write(_line(entry))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:  # Else it would pass for a lost connection.
            raise InvalidInput(f"{self.path}: {error.strerror}; nothing more was sent") from None
        self.entries[entry.name] = entry

    def _rewrite(self) -> None:
        with write_whole(self.path, force=True, private=True) as file:
            file.write(encode(self.step, self.entries))

    def _tidy(self) -> None:
        with contextlib.suppress(OSError):  # It is true as it stands.
            self._rewrite()

    def _digest(self, value: object) -> str:
        """Without the key, which is in the draw alone, one could try each name for a match."""
        return hmac.new(self._key, json.dumps(value).encode(), "sha256").hexdigest()[:32]


def replacement_doubts(path: StrPath, successor: Record | None) -> list[Doubt]:
    """Return the doubt about saving over a mailed draw. `successor` is None for a new draw."""
    folder = Path(path).resolve().parent
    if not (any(folder.glob(_RECORDS)) and (old := _draw_in(path))):
        return []
    sent = SentRecord(old, folder)
    if successor and origin(successor) == origin(old):
        if descends(successor, step(old)) or descends(successor, sent.step):
            return []
        harm, advice = "undo an amendment that was mailed", "the mailed draw as the one to amend"
    else:
        harm, advice = "lose who has whom", "another name for the new file"
    sentence = f"{os.fspath(path)} has been mailed, and replacing it would {harm}."
    return [Doubt("mailed", sentence, advice)] if sent.entries else []


def _draw_in(path: StrPath) -> Record | None:
    with contextlib.suppress(InvalidInput, OSError):
        if may_read(path) and os.path.isfile(path):
            return store.decode(*read_file(path, MAX_DRAW_BYTES))
    return None


def _told(slip: Slip, headings: list[str]) -> object:
    """Sorted, since a new export may list the same people in another order."""
    return sorted(
        (name, sorted((h, sorted(cell.split("\n"))) for h, cell in cells.items() if h in headings))
        for name, cells in slip.receivers
    )


def encode(mailed: Step, entries: dict[str, SentMessage]) -> bytes:
    """Sorted, since who came last would tell whose receiver has a new wish list."""
    head = _Head("permsmith-sent", _VERSION, *mailed)
    kept = (entry for _, entry in sorted(entries.items()) if entry.state != "unsent")
    return b"".join(map(_line, [head, *kept]))


def decode(content: bytes, source: str) -> tuple[Step, dict[str, SentMessage]]:
    """Return the step of the draw that was mailed last, and each giver's last entry."""
    *lines, last = content.split(b"\n")
    entries: dict[str, SentMessage] = {}
    if last.endswith(b"}") or not lines:  # Else it is a line that a crash cut short.
        lines.append(last)
    number = 1
    try:
        head = msgspec.json.decode(lines[0].removeprefix(BOM_UTF8), type=_Head)
        if head.version > _VERSION:
            raise InvalidInput(f"{source} was written by a newer permsmith; upgrade to that")
        for number, line in enumerate(lines[1:], 2):  # noqa: B007
            if line.strip():
                entry = msgspec.json.decode(line, type=SentMessage)
                entries[entry.name] = entry
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise InvalidInput(
            f"{source}, the record of what was sent, is damaged in line {number:,}. Correct that "
            "line. Or remove the file, and then everybody gets their message again"
        ) from None
    kept = {name: entry for name, entry in entries.items() if entry.state != "unsent"}
    return (head.amendments, head.mark), kept


def _line(value: object) -> bytes:
    return f"{json.dumps(msgspec.to_builtins(value), ensure_ascii=False)}\n".encode()
