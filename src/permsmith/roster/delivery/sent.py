"""The record of who has been sent what. docs/delivery.md describes its file."""

import contextlib
import hmac
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from permsmith._core.errors import InvalidInput
from permsmith._core.files import StrPath, write_whole
from permsmith.roster.delivery.slips import Slip, Slips
from permsmith.roster.limits import LARGEST_DRAW
from permsmith.roster.lineage import origin
from permsmith.roster.model import Record
from permsmith.tables import read_file

State = Literal["sent", "in doubt", "unsent"]

_FORMAT, _VERSION = "permsmith-sent", 2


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
    """The record that a draw shares with its amendments in one directory."""

    def __init__(self, record: Record, directory: StrPath) -> None:
        self._key, self._amendments = origin(record).encode(), record.lineage.amendments
        self.path = str(Path(directory, f"sent-{self._digest('name')[:8]}.jsonl"))
        self.entries: dict[str, SentMessage] = {}
        latest = 0
        with contextlib.suppress(FileNotFoundError):
            latest, self.entries = decode(*read_file(self.path, LARGEST_DRAW))
        self.is_ahead = latest > self._amendments  # A later amendment has been mailed.
        self._amendments = max(latest, self._amendments)

    def entry_for(self, slips: Slips, slip: Slip, state: State) -> SentMessage:
        """Return the entry that a slip has once it is in this state."""
        return SentMessage(
            slip.giver.name,
            slip.giver.email.lower(),
            self._fingerprint(slips, slip),
            state,
            self._digest([slip.giver.name, _told(slip, slips.wishes)]),
            self._digest([sorted(slips.headings), _text(slips)]),
        )

    def holds(self, slips: Slips, slip: Slip) -> bool:
        """Say whether the giver's last message said just this, and went to the same address."""
        was = self._to_same_address(slip)
        return was is not None and was.slip == self._fingerprint(slips, slip)

    def outdated_by_options(self, slips: Slips, due: list[Slip]) -> int:
        """Count the slips that the record would hold, had the text and columns not changed."""
        # Version 1 cannot tell. But other options change every slip, and an amendment only some.
        is_all_new = not any(self.holds(slips, slip) for slip in slips.all)

        def is_outdated(slip: Slip) -> bool:
            if (was := self._to_same_address(slip)) is None:
                return False
            if not was.options:
                return is_all_new and was.name not in slips.amended
            now = self.entry_for(slips, slip, was.state)
            return was.receivers == now.receivers and was.options != now.options

        return sum(map(is_outdated, due))

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Make the file ready for `note`, and tidy it afterwards."""
        self._rewrite()
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # It is true as it stands.
                self._rewrite()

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
            file.write(encode(self._amendments, self.entries))

    def _to_same_address(self, slip: Slip) -> SentMessage | None:
        entry = self.entries.get(slip.giver.name)
        return entry if entry and entry.address == slip.giver.email.lower() else None

    def _fingerprint(self, slips: Slips, slip: Slip) -> str:
        return self._digest([slip.giver.name, _told(slip, slips.headings), _text(slips)])

    def _digest(self, value: object) -> str:
        """Without the key, which is in the draw alone, one could try each name for a match."""
        return hmac.new(self._key, json.dumps(value).encode(), "sha256").hexdigest()[:32]


def _text(slips: Slips) -> object:
    return slips.wording and (slips.wording.pieces, slips.wording.blanks)


def _told(slip: Slip, headings: list[str]) -> object:
    """Sorted, since a new export may list the same people in another order."""
    return sorted(
        (name, sorted((h, sorted(cell.split("\n"))) for h, cell in cells.items() if h in headings))
        for name, cells in slip.receivers
    )


def encode(amendments: int, entries: dict[str, SentMessage]) -> bytes:
    """Sorted, since who came last would tell whose receiver has a new wish list."""
    head = {"format": _FORMAT, "version": _VERSION, "amendments": amendments}
    kept = (entry for _, entry in sorted(entries.items()) if entry.state != "unsent")
    return b"".join(map(_line, [head, *kept]))


def decode(content: bytes, source: str) -> tuple[int, dict[str, SentMessage]]:
    """Return how often the latest draw mailed had been amended, and each giver's last entry."""
    *lines, last = content.split(b"\n")
    entries: dict[str, SentMessage] = {}
    if last.endswith(b"}") or not lines:  # Else it is a line that a crash cut short.
        lines.append(last)
    match _parsed(lines[0]):
        case {"format": "permsmith-sent", "version": 1 | 2, "amendments": int(amendments)}:
            pass
        case {"format": "permsmith-sent", "version": int(version)} if version > _VERSION:
            raise InvalidInput(f"{source} was written by a newer permsmith; upgrade to that")
        case _:
            raise _damaged(source, 1)
    for number, line in enumerate(lines[1:], 2):
        try:
            if line.strip():
                entry = msgspec.json.decode(line, type=SentMessage)
                entries[entry.name] = entry
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise _damaged(source, number) from None
    return amendments, {name: entry for name, entry in entries.items() if entry.state != "unsent"}


def _line(value: object) -> bytes:
    return f"{json.dumps(msgspec.to_builtins(value), ensure_ascii=False)}\n".encode()


def _parsed(line: bytes) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _damaged(source: str, number: int) -> InvalidInput:
    return InvalidInput(
        f"{source}, the record of what was sent, is damaged in line {number:,}. Correct that "
        "line. Or remove the file, and then everybody gets their message again"
    )
