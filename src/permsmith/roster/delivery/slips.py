"""What each giver is told, in whose words, and which givers are told."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from permsmith._core.doubts import Accept, Doubt, settle
from permsmith._core.errors import InvalidInput, listing, option, shown
from permsmith.roster.headings import Role
from permsmith.roster.lineage import file_stems
from permsmith.roster.model import Person, Record, by_giver
from permsmith.roster.rules import names_in
from permsmith.tables import MIB, File, read_file
from permsmith.tables.text import decode

Say = Callable[..., object]  # Takes any number of lines.

_MAX_TEXT = 100_000
_DOCUMENTS = (b"{\\rtf", b"%PDF", b"PK\x03\x04")
_BLANKS = ("giver", "receiver")
_BRACED = re.compile(r"\{\{ *(\w+) *\}\}|\{ *(\w+) *\}")
# What other programs fill in, and so what an organiser may expect to be filled in here.
_OTHER_BLANK = re.compile(r"(?i)\{[^{}\n]{0,40}\w *\}|[\[<«$%] *(giver|receiver|name)\b *[\]>»%]?")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Delivery:
    """The result of `Draw.write_slips` or `Draw.mail`. It holds no pair.

    Attributes:
        done: The number of slips that were written, or of messages that were sent.
        unsent: The givers who should have got a message, which the server did not accept.
        in_doubt: The givers whose last message, of this run or an earlier one, the server never
            answered. Such a message may or may not have arrived.
        notes: The lines that the command would print.
    """

    __module__ = "permsmith.roster"

    done: int
    unsent: tuple[str, ...] = ()
    in_doubt: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Receiver(NamedTuple):
    """A person or team, with the cells that their givers see, by heading."""

    name: str
    cells: dict[str, str]


class Slip(NamedTuple):
    """All that one giver is told."""

    giver: Person
    receivers: list[Receiver]
    stem: str  # Of its file's name.
    is_replacement: bool = False  # Of a message that the giver has had.


class Template:
    """Text cut at its blanks. Every other brace stays as it is."""

    def __init__(self, text: str, place: str) -> None:
        if not isinstance(text, str):
            raise InvalidInput(f"{place} must be a string, not {type(text).__name__}")
        if len(text) > _MAX_TEXT:
            raise InvalidInput(f"{place} is over {_MAX_TEXT:,} characters, which is the limit")
        if found := _NOT_TEXT.search(text):
            raise InvalidInput(f"{place} holds {shown(found[0])}, which is not text; remove it")
        text = "\n".join(text.removeprefix("\ufeff").splitlines()).strip()
        self.pieces: list[str] = []  # Before, between and after the blanks.
        self.blanks: list[str] = []
        start = 0
        for match in _BRACED.finditer(text):
            if (word := (match[1] or match[2]).lower()) in _BLANKS:
                self.pieces.append(text[start : match.start()])
                self.blanks.append(word)
                start = match.end()
            elif meant := difflib.get_close_matches(word[:20], _BLANKS, 1, 0.8):
                raise InvalidInput(f"{place} has {shown(match[0])}; did you mean {{{meant[0]}}}?")
        self.pieces.append(text[start:])
        others = {shown(m[0]): None for piece in self.pieces for m in _OTHER_BLANK.finditer(piece)}
        sentence = (
            f"In {place}, {listing(list(others))} would stay as it is: only {{giver}} and "
            "{receiver} are filled in."
        )
        self.doubts = [Doubt("message", sentence)] if others else []

    def filled(self, giver: str, receiver: str, quote: Callable[[str], str] = str) -> str:
        """Return the text with its blanks filled in, and with `quote` applied to the rest."""
        values = {"giver": giver, "receiver": receiver}
        parts = [quote(self.pieces[0])]
        for blank, piece in zip(self.blanks, self.pieces[1:], strict=True):
            parts += values[blank], quote(piece)
        return "".join(parts)


class Slips:
    """One delivery: everybody's slips, those `chosen`, and what is said about them.

    `Draw.write_slips` and `Draw.mail` explain the arguments.
    """

    def __init__(
        self,
        record: Record,
        show: Iterable[str] = (),
        message: File | None = None,
        only: Iterable[str] = (),
        except_: Iterable[str] = (),
        changed: bool = False,
        report: Callable[[str], object] | None = None,
    ) -> None:
        plan, self.record, self.is_for_changes, self._report = record.plan, record, changed, report
        self.notes: list[str] = []
        self.doubts: list[Doubt] = []
        self.is_review = bool(plan.teams)
        self.wording = None if message is None else self._wording(message)
        self.wishes = plan.columns.having(Role.WISHES)
        self.shown = list(dict.fromkeys(map(plan.heading, names_in(show, option("show")))))
        self.headings = list(dict.fromkeys(self.shown + self.wishes))
        self.all = self._everybodys()
        self.amended = set(_amended(record, self.headings))
        self.named = self._givers(only, option("only"))
        names = self._choose(self._givers(except_, option("except_", "--except")))
        self.chosen = [slip for slip in self.all if slip.giver.name in names]

    def say(self, *notes: str) -> None:
        """Tell the organiser something that shows no pair."""
        for note in notes:
            self.notes.append(note)
            if self._report:
                self._report(note)

    def _wording(self, message: File) -> Template:
        text, doubts = (message, []) if isinstance(message, str) else message_in(message)
        wording = Template(text, "the message")
        if "receiver" not in wording.blanks:
            raise InvalidInput("the message has no {receiver}; write that where the name belongs")
        self.doubts += doubts + wording.doubts
        return wording

    def _everybodys(self) -> list[Slip]:
        record, plan = self.record, self.record.plan
        receivers = {
            name: Receiver(name, {h: cell for h in self.headings if (cell := plan.cell(name, h))})
            for name in plan.receivers
        }
        for heading in self.shown:  # Naming only the chosen givers' receivers would give them away.
            if lacking := [r.name for r in receivers.values() if heading not in r.cells]:
                self.say(f"Column {shown(heading)} is empty for {listing(lacking)}.")
        drawn, stems = by_giver(record.pairs), file_stems(record)
        return [Slip(p, [receivers[r] for r in drawn[p.name]], stems[p.name]) for p in plan.people]

    def _givers(self, texts: Iterable[str], place: str) -> set[str]:
        return {self.record.plan.giver(text, place) for text in names_in(texts, place)}

    def _choose(self, left_out: set[str]) -> set[str]:
        record, only, except_ = self.record, option("only="), option("except_=", "--except")
        if both := sorted(self.named & left_out):
            raise InvalidInput(f"{only} and {except_} both name {listing(both)}; remove one")
        if not self.is_for_changes:
            return (self.named or set(record.plan.names)) - left_out
        if not (record.lineage.amendments or record.changed):
            self.say(f"The draw has no amendment, so {option('changed=True')} chooses nobody.")
        elif not (record.lineage.amendments or self.named):
            sentence = "Release 1.0 did not note who joined this draw, so they get no slip."
            self.doubts.append(Doubt("people", sentence, f"{only} for each of them"))
        return (self.named | self.amended) - left_out


def _amended(record: Record, headings: list[str]) -> Iterator[str]:
    """Yield the givers whose slip the latest amendment made or changed."""
    edited = {receiver for receiver, heading in record.edited if heading in ("", *headings)}
    yield from (*record.changed, *record.joined)
    yield from (giver for giver, receiver in record.pairs if receiver in edited)
    if not record.plan.teams:  # A new name is on one's own slip too.
        yield from (name for name, heading in record.edited if not heading)


def accepted(doubts: Iterable[Doubt], accept: Accept) -> list[str]:
    """Raise Ambiguous if a doubt is open, and else return a note for each."""
    return [f"Accepted {doubt.describe()}" for doubt in settle(doubts, accept)]


def message_in(file: File) -> tuple[str, list[Doubt]]:
    """Return the text of a message file, and the doubt about its encoding if there is one."""
    content, source = read_file(file, MIB)
    try:
        if content.startswith(_DOCUMENTS):
            raise InvalidInput
        (text,), encoding, _, guesses, *_ = decode(content, source)
    except InvalidInput:
        raise InvalidInput(f"{source} is not plain text; save the message as UTF-8 text") from None
    is_close = any(content.decode(rival, "replace") != text for rival in guesses)
    sentence = f"{source} is not UTF-8. It is read as {encoding}, which may garble its accents."
    return text, [Doubt("encoding", sentence, "a file in UTF-8")] if is_close else []
