"""Mailing a draw: who is due a message, the checks, the messages, and what is said after.

In a message, a user's text stays text.
"""

import email
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid
from typing import NamedTuple

from msgspec.structs import replace

from permsmith._core.doubts import Accept, Doubt
from permsmith._core.errors import InvalidInput, listing, option, plural, shown
from permsmith._core.files import Inputs, StrPath
from permsmith._core.progress import tracked
from permsmith._core.spelling import tidy, words_in
from permsmith.roster.delivery import pages
from permsmith.roster.delivery.sent import SentRecord
from permsmith.roster.delivery.slips import Delivery, Receiver, Slip, Slips, Template, accepted
from permsmith.roster.delivery.smtp import CLOSING, Refused, Session, explained
from permsmith.roster.headings import Role
from permsmith.roster.lineage import descends, step
from permsmith.roster.model import Person
from permsmith.roster.names import checked_name
from permsmith.roster.read.people import misplaced

_MAX_NAMED = 40
_MAX_ALIKE = 3  # So many refusals in a row with the same codes are taken to be for the account.
_DRAFT = b"X-Unsent: 1\r\n"  # Else Outlook opens the file as mail received, and cannot send it.
# RFC 5321's dot-string and domain, with the letters that RFC 6531 adds.
_ATOM = r"[^\x00-\x20\x7f()<>\[\]:;@\\,.\"]+"
_LABEL = r"(?:[A-Za-z0-9_-]|[^\x00-\x7f])+"
_ADDRESS = re.compile(rf"{_ATOM}(\.{_ATOM})*@{_LABEL}(\.{_LABEL})*")
_MAX_ADDRESS = 254
_PLAIN = re.compile(r"[ -~]{0,64}")  # Needs neither encoding nor folding.


class Preview(NamedTuple):
    """What a mailing would do. In its text, brackets stand for all that differs between givers."""

    subject: str
    text: str
    named: list[Person]  # The givers who are due a message, as far as that is no secret.
    unnamed: int  # The others. That their slip has changed could reveal a pair.
    unreachable: list[Person]  # Due, but with no usable address. They stop a real mailing.
    doubts: list[Doubt]


class Mailing:
    """A message for each chosen giver, less those that the record in `folder` holds."""

    def __init__(
        self, slips: Slips, sender: str, subject: str | None, folder: StrPath | None
    ) -> None:
        self._slips, self._say, self._record = slips, slips.say, slips.record
        self._composer = Composer(slips, sender, subject)
        self._sent = SentRecord(slips.record, folder)
        held = self._sent.held(slips) - slips.named
        self._due = [slip for slip in slips.chosen if slip.giver.name not in held]
        self._unreachable = [slip.giver for slip in self._due if not _address(slip)]
        if count := len(slips.chosen) - len(self._due):
            what = plural(count, "message")
            self._say(f"Not sent again, since {self._sent.path} has them: {what}.")

    def write(self, directory: StrPath, force: bool, inputs: Inputs, accept: Accept) -> Delivery:
        """Write the messages as files."""
        self._check(accept)
        files = {f"{slip.stem}.eml": _DRAFT + self._message(slip) for slip in self._due}
        pages.write_folder(self._slips, directory, files, force, inputs, ".eml", page_in)
        self._say(f"Wrote {plural(len(files), 'message')} in {os.fspath(directory)}.")
        return self._outcome(len(files))

    def preview(self) -> Preview:
        """Return what would go out."""
        slips, ready = self._slips, [slip for slip in self._due if _address(slip)]
        named = [s.giver for s in ready if s.giver.name in slips.named or not self._was_told(s)]
        receiver = Receiver("[receiver]", {heading: f"[{heading}]" for heading in slips.headings})
        specimen = Slip(Person("[giver]"), [receiver], "")
        subject, text = self._composer.subject(specimen), pages.plain_text(slips, specimen)
        unnamed = len(ready) - len(named)
        return Preview(subject, text, named, unnamed, self._unreachable, self._doubts())

    def rehearse(self, accept: Accept) -> Delivery:
        """Say what would go out, and stop at the doubts that would stop a real mailing."""
        subject, text, named, unnamed, unreachable, doubts = self.preview()
        if unreachable:
            self._say(f"A real run would stop: {_lacking_addresses(unreachable)}.")
        count = plural(len(named) + unnamed, "message")
        self._say(f"Dry run: {count} to go out. Nothing was sent or written.")
        self._say(*(f"  {person.name} <{deliverable(person.email)}>" for person in named))
        if unnamed:
            self._say(f"  {unnamed:,} whose slip changed; naming them could reveal a pair")
        if named or unnamed:
            lines = f"Subject: {subject}\n\n{text}".splitlines()
            self._say("\n".join(["Each reads like this:", *(f"  | {x}".rstrip() for x in lines)]))
        self._say(*accepted(doubts, accept))
        return self._outcome(0)

    def send(self, session: Session, accept: Accept) -> Delivery:
        """Send what is due. The session opens only if there is something to send."""
        sent = self._sent
        self._check(accept)
        if not self._due:
            self._say(f"Nothing to send. To send somebody's message again, give {_only()}.")
            return self._outcome(0)
        if not self._slips.named or descends(self._record, sent.step):
            sent.step = step(self._record)
        with session, sent.recording():
            done = set(self._transmit(session))
        self._say(f"Sent {plural(len(done), 'message')}. The record is {sent.path}.")
        unsent = (slip.giver.name for slip in self._due if slip.giver.name not in done)
        return self._outcome(len(done), tuple(unsent))

    def _transmit(self, session: Session) -> Iterator[str]:
        """Yield the givers whose message the server accepts, until it will accept no more."""
        streak: list[tuple[int, str]] = []  # The codes of the latest refusals in a row.
        for slip in tracked(self._due, "sending", len(self._due), "messages"):
            if session.stop and session.stop.is_set():
                return
            try:
                self._send_one(session, slip)
            except OSError as error:
                self._say(f"Stopped, since the connection was lost: {explained(error)}.")
                return
            except Refused as refusal:
                if not refusal.is_for_recipient:
                    streak.append((refusal.code, refusal.status))
                if not self._goes_on(slip, refusal, streak):
                    return
            else:
                streak.clear()
                yield slip.giver.name

    def _send_one(self, session: Session, slip: Slip) -> None:
        sent, message = self._sent, self._message(slip)
        doubt = sent.entry_for(self._slips, slip, "in doubt")
        before = sent.entries.get(doubt.name, replace(doubt, state="unsent"))
        session.send(_address(slip), message, lambda is_on: sent.note(doubt if is_on else before))
        sent.note(replace(doubt, state="sent"))

    def _goes_on(self, slip: Slip, refusal: Refused, streak: list[tuple[int, str]]) -> bool:
        """Report a refusal, and return whether the next message has a chance."""
        if refusal.is_for_account:
            why = "is still busy" if refusal.code == CLOSING else "refuses the whole account"
            self._say(f"Stopped, since the server {why}: {refusal.explained()}")
            return False
        self._say(f"Refused for {slip.giver.name} <{_address(slip)}>: {refusal.explained()}")
        if streak[-_MAX_ALIKE:] != [(refusal.code, refusal.status)] * _MAX_ALIKE:
            return True
        self._say(
            f"Stopped after {_MAX_ALIKE} such refusals in a row, since the server seems to refuse "
            f"the whole account. If it does not, leave these givers out with {_except()}."
        )
        return False

    def _outcome(self, done: int, unsent: tuple[str, ...] = ()) -> Delivery:
        in_doubt = [p.name for p in self._record.plan.people if self._sent.state(p) == "in doubt"]
        for name in in_doubt:
            self._say(
                f"The message to {name} is in doubt, since the server never answered it. "
                f"Ask whether it came. To send it again, give {_only()}."
            )
        if missing := len({*unsent} - {*in_doubt}):
            self._say(f"Not sent: {missing:,}. Run this again to send only what is missing.")
        return Delivery(done, unsent, tuple(in_doubt), tuple(self._slips.notes))

    def _message(self, slip: Slip) -> bytes:
        return self._composer.compose(slip, _address(slip), self._was_told(slip))

    def _was_told(self, slip: Slip) -> bool:
        """By an earlier message, or in another way before the amendment that changed the slip."""
        name = slip.giver.name
        if self._slips.is_for_changes and name in self._slips.amended:
            return name not in self._record.joined
        return name in self._sent.entries

    def _check(self, accept: Accept) -> None:
        if self._unreachable:
            raise InvalidInput(_lacking_addresses(self._unreachable))
        self._say(*accepted(self._doubts(), accept))

    def _doubts(self) -> list[Doubt]:
        wording = *self._slips.doubts, *self._composer.doubts
        addresses = self._address_doubts() if self._due else ()
        return [*wording, *addresses, *self._sent.doubts(self._slips, self._due)]

    def _address_doubts(self) -> Iterator[Doubt]:
        """To look only at those who are due a message would show whose slip has changed."""
        plan, slips = self._record.plan, self._slips
        asked = {slip.giver.name for slip in (slips.all if slips.is_for_changes else slips.chosen)}
        if off := [line for line, name in misplaced(plan.everybody).items() if name in asked]:
            yield Doubt(
                "address", f"Addresses may be in the wrong rows: {listing(off, 3)}.", _mend()
            )
        holders, columns = defaultdict(list), plan.columns.having(Role.GROUP)
        for person in plan.people:
            holders[person.email.lower()].append(person)
        for address, sharers in holders.items():
            names = [person.name for person in sharers]
            if address and len(names) > 1 and not asked.isdisjoint(names):
                sentence = f"{listing(names, _MAX_NAMED)} share the address {address}."
                if set.intersection(*(_family_ties(person, columns) for person in sharers)):
                    self._say(sentence)
                else:
                    yield Doubt("address", f"{sentence} Each could read the other's slip.", _mend())


def _family_ties(person: Person, group_columns: list[str]) -> set[str]:
    """Return the person's surnames and groups."""
    return set(words_in(person.plain_name)[1:]).union(*map(person.groups, group_columns))


def _lacking_addresses(people: list[Person]) -> str:
    names = [f"{p.name} ({shown(p.email)})" if p.email else p.name for p in people]
    return (
        f"there is no usable e-mail address for {listing(names, _MAX_NAMED)}. Nobody gets a "
        f"message until you add it with {_mend()}, or leave them out with {_except()}"
    )


def _mend() -> str:
    return option("amend(addresses=...)", "roster amend --address 'NAME=ADDRESS'")


def _address(slip: Slip) -> str:
    return deliverable(slip.giver.email) or ""


def _only() -> str:
    return option("only=[name]", "--only NAME")


def _except() -> str:
    return option("except_=[name]", "--except NAME")


class Mailbox(NamedTuple):
    """A name, which may be empty, and an address that has passed `deliverable`."""

    name: str
    address: str

    def header(self, field: str) -> str:
        if not (name := tidy(self.name)):
            return f"{field}: {self.address}"
        if not _is_plain(name):
            return f"{field}: {_encoded(field, name)}\r\n <{self.address}>"
        quoted = re.sub(r'["\\]', r"\\\g<0>", name)
        return f'{field}: "{quoted}" <{self.address}>'


def deliverable(address: str) -> str | None:
    """Return a single address in the form that most servers take, or None if it is not one."""
    if not (address.isprintable() and len(address.encode()) <= _MAX_ADDRESS):
        return None
    if not _ADDRESS.fullmatch(address):
        return None
    local, _, domain = address.partition("@")
    if local.isascii() and not domain.isascii():
        with suppress(UnicodeError):
            encoded = domain.encode("idna")
            # Python's IDNA of 2003 turns straße.example into strasse.example, another domain.
            if encoded.decode("idna") == unicodedata.normalize("NFC", domain.lower()):
                return f"{local}@{encoded.decode()}"
    return address


class Composer:
    """Makes the messages of one mailing."""

    def __init__(self, slips: Slips, sender: str, subject: str | None) -> None:
        self._slips, self.sender = slips, sender_in(sender)
        if subject is None:
            what = "Your reviews" if slips.is_review else "Your draw"
            subject = "{giver}" if slips.wording else what + ", {giver}"
        self._subject = Template(subject, "the subject")
        self.doubts = self._subject.doubts
        if "receiver" in self._subject.blanks:
            raise InvalidInput(
                "the subject has {receiver}, which a Sent folder or a locked screen would show; "
                "leave it out"
            )

    def subject(self, slip: Slip) -> str:
        """Return the subject, as one line."""
        return " ".join(self._subject.filled(slip.giver.name, "").split())

    def compose(self, slip: Slip, address: str, is_replacement: bool = False) -> bytes:
        """Return the message. It is ASCII unless one of the two addresses is not."""
        # EmailMessage would decode a name such as =?utf-8?q?=0A?= and write out what it holds.
        subject, slip = self.subject(slip), slip._replace(is_replacement=is_replacement)
        headers = [
            self.sender.header("From"),
            Mailbox(slip.giver.plain_name, address).header("To"),
            f"Subject: {subject if _is_plain(subject) else _encoded('Subject', subject)}",
            f"Date: {formatdate(localtime=True)}",
            f"Message-ID: {make_msgid(domain=self.sender.address.partition('@')[2])}",
        ]
        body = EmailMessage(SMTP)
        body.set_content(pages.plain_text(self._slips, slip), cte="quoted-printable")
        page = pages.page(self._slips, slip, "message")
        body.add_alternative(page, subtype="html", cte="quoted-printable")
        return "".join(f"{header}\r\n" for header in headers).encode() + bytes(body)


def page_in(content: bytes) -> str:
    """Return the page in a message, or nothing."""
    with suppress(RecursionError):
        for part in email.message_from_bytes(content).walk():
            if part.get_content_type() == "text/html":
                page = part.get_payload(decode=True)
                if isinstance(page, bytes):
                    return page.decode(errors="replace").replace("\r\n", "\n")
    return ""


def sender_in(text: str) -> Mailbox:
    """Read an address, alone or after a name."""
    place = option("sender", "--from")
    if not isinstance(text, str):
        raise InvalidInput(f"{place} must be a string, not {type(text).__name__}")
    match = re.fullmatch(r"([^<>]*)<([^<>]*)>", text.strip())
    name, written = (match[1].strip().strip('"'), match[2]) if match else ("", text)
    if not (address := deliverable(written.strip())):
        raise InvalidInput(
            f"{place} is {shown(text)}; give one address, as ada@example.org or "
            "'Ada Okafor <ada@example.org>'"
        )
    return Mailbox(name and checked_name(name, place), address)


def _is_plain(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text)) and "=?" not in text


def _encoded(field: str, text: str) -> str:
    return Header(text, "utf-8", header_name=field).encode(maxlinelen=76, linesep="\r\n")
