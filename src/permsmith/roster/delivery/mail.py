"""Mailing a draw: who is due a message, the checks before the first, and what is said after."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from permsmith._core.doubts import Accept, Doubt
from permsmith._core.errors import InvalidInput, option, plural
from permsmith._core.files import Inputs, StrPath, locked
from permsmith._core.progress import progress
from permsmith._core.spelling import listing, shown, words_in
from permsmith.roster.delivery import pages, smtp
from permsmith.roster.delivery.messages import Composer, deliverable, page_in
from permsmith.roster.delivery.sent import SentRecord
from permsmith.roster.delivery.slips import (
    Delivery,
    Receiver,
    Say,
    Slip,
    SlipOptions,
    Slips,
    accepted,
)
from permsmith.roster.delivery.smtp import CLOSING, Refused
from permsmith.roster.headings import Role
from permsmith.roster.lineage import descends, step
from permsmith.roster.model import Person, Record
from permsmith.roster.read.people import misplaced

Login = tuple[str, Callable[[], str]]  # A user, and a way to get their password.

_MAX_NAMED = 40
_MAX_ALIKE = 3  # So many refusals in a row with the same codes are taken to be for the account.
_DRAFT = b"X-Unsent: 1\r\n"  # Else Outlook opens the file as mail received, and cannot send it.


class Preview(NamedTuple):
    """What a mailing would do. In its text, brackets stand for all that differs between givers."""

    subject: str
    text: str
    named: list[Person]  # The givers who are due a message, as far as that is no secret.
    unnamed: int  # The others. That their slip has changed could reveal a pair.
    unreachable: list[Person]  # Due, but with no usable address. They stop a real mailing.
    doubts: list[Doubt]


class Mailing:
    """One message for each giver. Whatever it says names no receiver."""

    def __init__(
        self, record: Record, options: SlipOptions, sender: str, subject: str | None, say: Say
    ) -> None:
        self._record, self._options, self._say = record, options, say
        self._slips = Slips(record, options, say)
        self._composer = Composer(self._slips, sender, subject)

    def write(self, directory: StrPath, force: bool, inputs: Inputs, accept: Accept) -> Delivery:
        """Write the messages as files. That is no sending, so the record has no part in it."""
        chosen = self._slips.chosen
        self._check(chosen, None, accept)
        files = {f"{slip.stem}.eml": _DRAFT + self._message(slip, None) for slip in chosen}
        pages.write_folder(self._slips, directory, files, force, inputs, ".eml", page_in)
        self._say(f"Wrote {plural(len(files), 'message')} in {os.fspath(directory)}.")
        return Delivery(len(files))

    def preview(self, sent: SentRecord | None) -> Preview:
        """Return what would go out, by the record if there is one."""
        slips, due = self._slips, self._due(sent)
        ready = [slip for slip in due if _address(slip)]
        named = [
            s.giver for s in ready if s.giver.name in slips.named or not self._was_told(s, sent)
        ]
        receiver = Receiver("[receiver]", {heading: f"[{heading}]" for heading in slips.headings})
        specimen = Slip(Person("[giver]"), [receiver], "")
        return Preview(
            self._composer.subject(specimen),
            pages.plain_text(slips, specimen),
            named,
            len(ready) - len(named),
            [slip.giver for slip in due if not _address(slip)],
            list(self._doubts(due, sent)),
        )

    def rehearse(self, sent: SentRecord | None, accept: Accept) -> Delivery:
        """Say what would go out, and stop at the doubts that would stop a real mailing."""
        subject, text, named, unnamed, unreachable, doubts = self.preview(sent)
        if unreachable:
            self._say(f"A real run would stop: {_unreachable(unreachable)}.")
        count = plural(len(named) + unnamed, "message")
        self._say(f"Dry run: {count} to go out. Nothing was sent or written.")
        for person in named:
            self._say(f"  {person.name} <{deliverable(person.email)}>")
        if unnamed:
            self._say(f"  {unnamed:,} whose slip changed; naming them could reveal a pair")
        if named or unnamed:
            lines = f"Subject: {subject}\n\n{text}".splitlines()
            self._say("\n".join(["Each reads like this:", *(f"  | {x}".rstrip() for x in lines)]))
        for note in accepted(doubts, accept):
            self._say(note)
        return Delivery(0, in_doubt=self._in_doubt(sent) if sent else ())

    def send(
        self,
        server: smtp.Server,
        directory: StrPath,
        login: Login | None,
        accept: Accept,
        stop: threading.Event | None,
    ) -> Delivery:
        """Send what the record in `directory` lacks. Asks for a password only if it is needed."""
        with locked(directory, lambda: self._say("Waiting for another mailing to end.")):
            sent = SentRecord(self._record, directory)
            due = self._due(sent)
            self._check(due, sent, accept)
            if not due:
                self._say(f"Nothing to send. To send somebody's message again, give {_only()}.")
                return Delivery(0, in_doubt=self._in_doubt(sent))
            if not self._slips.named or descends(self._record, sent.step):
                sent.step = step(self._record)
            secret = login and (login[0], login[1]())
            session = smtp.Session(server, self._composer.sender.address, secret, self._say, stop)
            with session, sent.recording():
                done = set(self._transmit(session, sent, due, stop))
        self._say(f"Sent {plural(len(done), 'message')}. The record is {sent.path}.")
        unsent = tuple(slip.giver.name for slip in due if slip.giver.name not in done)
        in_doubt = self._in_doubt(sent)
        if missing := len({*unsent} - {*in_doubt}):
            self._say(f"Not sent: {missing:,}. Run this again to send only what is missing.")
        return Delivery(len(done), unsent, in_doubt)

    def _transmit(
        self, session: smtp.Session, sent: SentRecord, due: list[Slip], stop: threading.Event | None
    ) -> Iterator[str]:
        """Yield the givers whose message the server accepts, until it will accept no more."""
        streak: list[tuple[int, str]] = []  # The codes of the latest refusals in a row.
        with progress("sending", len(due), "messages") as advance:
            for slip in due:
                if stop and stop.is_set():
                    return
                try:
                    self._send_one(session, sent, slip)
                except OSError as error:
                    self._say(f"Stopped, since the connection was lost: {smtp.explained(error)}.")
                    return
                except Refused as refusal:
                    if not refusal.is_for_recipient:
                        streak.append((refusal.code, refusal.status))
                    if not self._goes_on(slip, refusal, streak):
                        return
                else:
                    streak.clear()
                    yield slip.giver.name
                advance(1)

    def _send_one(self, session: smtp.Session, sent: SentRecord, slip: Slip) -> None:
        doubt = sent.entry_for(self._slips, slip, "in doubt")
        before = sent.entries.get(doubt.name, replace(doubt, state="unsent"))
        message = self._message(slip, sent)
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

    def _message(self, slip: Slip, sent: SentRecord | None) -> bytes:
        slip = slip._replace(is_replacement=self._was_told(slip, sent))
        return self._composer.compose(slip, _address(slip))

    def _was_told(self, slip: Slip, sent: SentRecord | None) -> bool:
        """By an earlier message, or in another way before the amendment that changed the slip."""
        name = slip.giver.name
        if self._options.changed and name in self._slips.amended:
            return name not in self._record.joined
        return sent is not None and name in sent.entries

    def _due(self, sent: SentRecord | None) -> list[Slip]:
        """Return the chosen slips that were asked for by name, or that the record does not hold."""
        slips = self._slips
        if sent is None:
            return slips.chosen
        due = [s for s in slips.chosen if s.giver.name in slips.named or not sent.holds(slips, s)]
        if held := len(slips.chosen) - len(due):
            self._say(f"Not sent again, since {sent.path} has them: {plural(held, 'message')}.")
        return due

    def _check(self, due: list[Slip], sent: SentRecord | None, accept: Accept) -> None:
        if lacking := [slip.giver for slip in due if not _address(slip)]:
            raise InvalidInput(_unreachable(lacking))
        for note in accepted(self._doubts(due, sent), accept):
            self._say(note)

    def _doubts(self, due: list[Slip], sent: SentRecord | None) -> Iterator[Doubt]:
        yield from (*self._slips.doubts, *self._composer.doubts)
        yield from self._address_doubts({slip.giver.name for slip in due})
        if sent:
            yield from self._repetition_doubts(due, sent)

    def _address_doubts(self, due: set[str]) -> Iterator[Doubt]:
        plan, holders = self._record.plan, defaultdict(list)
        if found := [line for line, name in misplaced(plan.everybody).items() if name in due]:
            yield Doubt(
                "address", f"Addresses may be in the wrong rows: {listing(found, 3)}.", _mend()
            )
        for person in plan.people:
            holders[person.email.lower()].append(person)
        for address, sharers in holders.items():
            names = [person.name for person in sharers]
            if address and len(names) > 1 and not due.isdisjoint(names):
                sentence = f"{listing(names, _MAX_NAMED)} share the address {address}."
                if self._are_a_family(sharers):
                    self._say(sentence)
                else:
                    yield Doubt("address", f"{sentence} Each could read the other's slip.", _mend())

    def _are_a_family(self, people: list[Person]) -> bool:
        """They have a group or a surname in common."""
        columns = self._record.plan.columns.having(Role.GROUP)
        ties = (
            {*words_in(p.plain_name)[1:], *(g for c in columns for g in p.groups(c))}
            for p in people
        )
        return bool(set.intersection(*ties))

    def _repetition_doubts(self, due: list[Slip], sent: SentRecord) -> Iterator[Doubt]:
        slips = self._slips
        if len(slips.named) < len(due) or len(due) == len(slips.all):
            yield from sent.doubts()
        if not descends(self._record, sent.step) and not all(sent.holds(slips, s) for s in due):
            yield Doubt(
                "mailed",
                "A later amendment of this draw has been mailed, and these messages would undo it.",
                "the draw that was mailed last",
            )
        unasked = [slip for slip in due if slip.giver.name not in slips.named]
        if count := sent.outdated_by_options(slips, unasked):
            flags = f"{option('message=')} or {option('show=')}"
            yield Doubt(
                "mailed",
                f"{plural(count, 'giver')} would get a second message only because {flags} "
                "differs from the last time.",
                f"the same {flags} as then",
            )
        others = sent.entries.keys() - slips.amended - slips.named if self._options.changed else ()
        if count := sum(s.giver.name in others and not sent.holds(slips, s) for s in slips.all):
            yield Doubt(
                "mailed",
                f"{option('changed=True')} leaves out {plural(count, 'giver')} whose last message "
                "said something else, or went to another address. Without it, they get a new one.",
            )

    def _in_doubt(self, sent: SentRecord) -> tuple[str, ...]:
        names = tuple(s.giver.name for s in self._slips.all if sent.state(s) == "in doubt")
        for name in names:
            self._say(
                f"The message to {name} is in doubt, since the server never answered it. "
                f"Ask whether it came. To send it again, give {_only()}."
            )
        return names


def _unreachable(people: list[Person]) -> str:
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
