"""Drawing, amending, saving and verifying, as programs and the command line call them."""

import numbers
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from permsmith._core.doubts import Accept, Doubt
from permsmith._core.errors import InvalidInput, option, plural, shown
from permsmith._core.files import StrPath, locked, refuse_existing, write_whole
from permsmith.assignment.sampling import Fairness
from permsmith.roster import draws, revision, store
from permsmith.roster.checker import faults
from permsmith.roster.delivery import pages
from permsmith.roster.delivery.mail import Mailing, sender_in
from permsmith.roster.delivery.sent import SentRecord, replacement_doubts
from permsmith.roster.delivery.slips import Delivery, Slips, accepted
from permsmith.roster.delivery.smtp import Session, server_in
from permsmith.roster.lineage import kept_in
from permsmith.roster.model import MAX_DRAW_BYTES, Pair, Person, Plan, Record, distinct
from permsmith.roster.names import checked_name
from permsmith.roster.read import People, read_export, revision_of
from permsmith.roster.read.layout import find_layout
from permsmith.roster.read.shape import ADDRESS
from permsmith.roster.rules import Rules, names_in, pairs_in, planned, rules_of
from permsmith.tables import File, read_file

TIME_LIMIT = 60.0


class Draw:
    """The result of a draw: who gives to whom, with the people and the rules.

    `draw`, `load` and `Draw.amend` make one. It never changes, it can be pickled, and its `repr`
    shows no pair. Two draws are equal if their people, rules, pairs and amendments are. `mail`
    still tells them apart if they were drawn separately, even from one seed.

    A method with `accept` raises `Ambiguous` at a doubt whose kind is not named there.
    """

    __module__ = "permsmith.roster"
    _notes: tuple[str, ...] = ()  # A draw pickled by version 1.0 has none.
    _path: str | None = None  # The file that it was last loaded from or saved in.

    def __init__(self, record: Record, notes: Sequence[str] = ()) -> None:
        self._record, self._notes = record, tuple(notes)

    def __repr__(self) -> str:
        return f"<Draw of {len(self._record.plan.people):,} people, {self.fairness}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Draw):
            return False
        ours, theirs = self._record, other._record
        is_as_amended = ours.lineage.amendments == theirs.lineage.amendments
        return is_as_amended and ours == theirs._replace(lineage=ours.lineage)

    def __hash__(self) -> int:
        return hash(self._record.pairs)

    @property
    def people(self) -> list[str]:
        """The names, in the order given."""
        return list(self._record.plan.names)

    @cached_property
    def rules(self) -> Rules:
        """All the rules in force, with names spelled as in `people`."""
        return rules_of(self._record.plan)

    @property
    def pairs(self) -> list[Pair]:
        """Every (giver, receiver) pair, in the order of the people."""
        return list(self._record.pairs)

    @property
    def fairness(self) -> Fairness:
        """How the pairs were chosen among all valid draws.

        "uniform": each was exactly as likely. "near-uniform": by a long random walk. "valid": they
        obey the rules, and no more is promised. An amended draw is "valid".
        """
        return self._record.fairness

    @property
    def changed(self) -> list[str]:
        """After `amend`, the people who stayed and whose receivers changed. Else empty."""
        return list(self._record.changed)

    @property
    def joined(self) -> list[str]:
        """After `amend`, the people who are new to the draw. Else empty."""
        return list(self._record.joined)

    @property
    def notes(self) -> list[str]:
        """What `draw` or `amend` did, in sentences that show no pair. Empty after `load`."""
        return list(self._notes)

    @property
    def fewest_proved(self) -> bool:
        """False if `amend` stopped before proving that no fewer people could change."""
        return self._record.fewest_proved

    def pairs_of(self, giver: str) -> list[Pair]:
        """Return the pairs of one giver, by name, address or ID, or of a team that is reviewed.

        >>> draw(["Ada", "Ben"], Rules(teams={"red": ["Ada"], "blue": ["Ben"]})).pairs_of("red")
        [('Ben', 'red')]
        """
        plan, text, place = self._record.plan, checked_name(giver, "giver"), option("giver", "NAME")
        if plan.teams and not plan.directory.matches(text):
            team = plan.receiver_directory.find(text, place)
            return [pair for pair in self._record.pairs if pair[1] == team]
        name = plan.giver(text, place)
        return [pair for pair in self._record.pairs if pair[0] == name]

    def exposed(self, seconds: float = 3.0) -> list[str]:
        """Return the givers whose receivers are proved, within `seconds`, to follow from the rules.

        Those receivers are no secret. People whose pairs are all pinned are left out.
        """
        if not isinstance(seconds, numbers.Real):
            raise InvalidInput(f"seconds must be a number, not {shown(str(seconds))}")
        return draws.exposed(self._record, seconds)

    def read_export(
        self,
        file: File,
        *,
        name: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        sit_out: Iterable[str] = (),
        accept: Accept = (),
    ) -> People:
        """Read a new version of the whole list, so that you can check it before you amend.

        The arguments are those of `read_people`. Each column keeps its meaning in this draw, and
        the result's `notes` say which old and new names were taken as the same person.
        """
        layout = find_layout(file, sheet, encoding, name, columns, self._record.plan.columns)
        return read_export(self._record.plan, layout, name, sit_out, accept)

    def amend(
        self,
        *,
        leave: Iterable[str] = (),
        join: Iterable[str] = (),
        lock: Iterable[str] = (),
        rng: Any = None,
        time_limit: float = TIME_LIMIT,
        people: People | File | None = None,
        into: str | Iterable[str] | None = None,
        addresses: Mapping[str, str] | Iterable[Pair] | None = None,
        accept: Accept = (),
        doubts: Iterable[Doubt] = (),
    ) -> "Draw":
        """Return a new draw for a changed list, in which as few givers as possible change.

        The rules stay, except those that name somebody who leaves. The result's `changed` and
        `joined` name the givers to tell. `rng`, `time_limit` and the errors are as for `draw`.

        Args:
            lock: People who must keep their receivers in this amendment.
            people: A new version of the whole list: a file, or the result of `read_export`.
                Whoever is missing there leaves, and whoever is new joins.
            into: The groups, team or pool for those who join: a name, a member or "COLUMN=VALUE".
            addresses: E-mail addresses by name, for those who join or to correct anybody's.
            doubts: Further doubts, to be raised together with those of the amendment.

        >>> rules = Rules(pins=[("Ada", "Ben"), ("Ben", "Cy")], ring=True)
        >>> draw(["Ada", "Ben", "Cy", "Di"], rules).amend(leave=["Di"]).changed
        ['Cy']
        """
        before, notes, doubts = self._record, [], list(doubts)
        if people is not None and not isinstance(people, People):
            people = self.read_export(people, accept="all")
            notes, doubts = people.notes, [*people.warnings, *doubts]
        listed = revision_of(people, before.plan) if people else revision.unchanged(before.plan)
        leavers, joiners = names_in(leave, option("leave")), names_in(join, option("join"))
        homes = names_in([into] if isinstance(into, str) else into or (), option("into"))
        # To name somebody whom the new list lacks anyway is to confirm that they leave.
        unlisted = [text for text in leavers if not listed.plan.directory.matches(text)]
        found = {text: before.plan.directory.find(text, option("leave")) for text in unlisted}
        gone = {text: name for text, name in found.items() if name not in listed.names}
        after, given = listed, pairs_in(addresses or (), option("addresses", "--address"))
        if leavers or joiners or homes:
            others = [text for text in leavers if text not in gone]
            after = revision.with_changes(after, others, joiners, homes)
        for _, address in given:
            if not ADDRESS.fullmatch(address):
                place = option("addresses", "--address")
                raise InvalidInput(f"{place}: {shown(address)} is not an e-mail address")
        if given:
            after = revision.with_addresses(after, given)
        if people:
            doubts += revision.list_doubts(before, listed, after.plan, gone.values())
        doubts += revision.joiner_doubts(after.plan, () if homes else joiners)
        notes += accepted(doubts, accept)
        if self._sent().undoing():
            notes.append("A later amendment than this file has been mailed. This one lacks it.")
        record = draws.amend_record(before, after, names_in(lock, option("lock")), rng, time_limit)
        readdressed = [name for name in dict(given) if name not in joiners]
        return Draw(record, notes + draws.amendment_notes(record, readdressed))

    def save(self, path: StrPath, *, force: bool = False, accept: Accept = ()) -> None:
        """Write the draw as a JSON file, whole or not at all. Only `force` replaces a file.

        To replace a mailed draw with anything but its own amendment is a doubt.
        """
        refuse_existing(path, force=force)
        accepted(replacement_doubts(path, self._record), accept)
        record = kept_in(self._record, Path(path).resolve().parent)
        content = store.encode(record)
        with write_whole(path, force=force, private=True) as file:
            file.write(content)
        self._record, self._path = record, os.path.realpath(path)

    def write_slips(
        self,
        directory: StrPath,
        *,
        show: Iterable[str] = (),
        message: File | None = None,
        only: Iterable[str] = (),
        changed: bool = False,
        force: bool = False,
        except_: Iterable[str] = (),
        accept: Accept = (),
    ) -> Delivery:
        """Write a web page for each giver, a sheet to print and cut, and a mail merge.

        Args:
            directory: Where to write. It is made if it does not exist.
            show: Headings of the receiver's columns to add, such as a postal address.
            message: Your own text, or a `Path` to it. It must hold {receiver} and may hold {giver}.
            only: The givers to choose, in place of everybody. `except_` leaves givers out.
            changed: Choose also, or only, those whose slip the latest amendment made or changed.
            force: Whether to replace files, and to remove slips that are not true of this draw.
        """
        slips = Slips(self._record, show, message, only, except_, changed)
        slips.say(*accepted(slips.doubts + self._sent().undoing(), accept))
        files = pages.slip_files(slips) if slips.chosen else {}
        pages.write_folder(slips, directory, files, force, self._inputs(message))
        written = f"{plural(len(slips.chosen), 'page')}, {pages.PRINT_ALL} and {pages.MAIL_MERGE}"
        slips.say(f"Wrote {written if files else 'no page'} in {os.fspath(directory)}.")
        return Delivery(len(slips.chosen), notes=tuple(slips.notes))

    def mail(
        self,
        sender: str,
        *,
        smtp: str | None = None,
        record_in: StrPath | None = None,
        user: str | None = None,
        password: str | Callable[[], str] = "",
        eml: StrPath | None = None,
        subject: str | None = None,
        dry_run: bool = False,
        show: Iterable[str] = (),
        message: File | None = None,
        only: Iterable[str] = (),
        changed: bool = False,
        force: bool = False,
        except_: Iterable[str] = (),
        accept: Accept = (),
        report: Callable[[str], object] | None = None,
        stop: threading.Event | None = None,
    ) -> Delivery:
        """Send each giver their slip by e-mail. The arguments not named here are `write_slips`'s.

        A record holds who has been sent what. So a later call for this draw, or for an amendment of
        it, sends only what is missing, has changed or is named in `only`. A refused message raises
        no error, so look at the result. A failure to connect or log in raises `Error`.

        Args:
            sender: Your address, alone or as `Name <address>`.
            smtp: The server to send through, as "HOST:PORT", where `user` logs in.
            record_in: The directory of the record. By default it is that of the draw's file.
            password: The user's password, or a function that asks for it when it is needed.
            eml: A directory in which to write .eml files, in place of sending.
            subject: The subject line. It may hold {giver}.
            dry_run: Only check, and say in the notes what would be sent.
            report: A function that gets each note as soon as it arises.
            stop: An event with which another thread ends the sending after the present message.
        """
        if (smtp is None) == (eml is None) and not (dry_run and smtp is None):
            ways = option("smtp=", "--smtp HOST:PORT"), option("eml=", "--eml DIR")
            raise InvalidInput(
                f"give either {ways[0]} to send or {ways[1]} to write files, or try it with "
                f"{option('dry_run=True')}"
            )
        slips = Slips(self._record, show, message, only, except_, changed, report)
        server = None if smtp is None else server_in(smtp)
        folder = self._folder() if record_in is None else record_in
        slips.doubts += [] if eml is None else self._sent().undoing()
        if dry_run:
            return Mailing(slips, sender, subject, folder if eml is None else None).rehearse(accept)
        if eml is not None:  # That is no sending, so the record has no part in it.
            mailing = Mailing(slips, sender, subject, None)
            return mailing.write(eml, force, self._inputs(message), accept)
        if server is None or folder is None:
            place = option("its directory as record_in", "the draw as a file: it is kept beside it")
            raise InvalidInput(f"sending needs a record of what was sent, so give {place}")
        self._record = kept_in(self._record, os.path.abspath(folder))
        login = None if user is None else (user, password)
        session = Session(server, sender_in(sender).address, login, slips.say, stop)
        with locked(folder, lambda: slips.say("Waiting for another mailing to end.")):
            return Mailing(slips, sender, subject, folder).send(session, accept)

    def _folder(self) -> Path | None:
        """Return the folder of its file, by a short name if that lies below the current one."""
        if self._path is None:
            return None
        folder, here = Path(self._path).parent, Path().resolve()
        return folder.relative_to(here) if folder.is_relative_to(here) else folder

    def _sent(self) -> SentRecord:
        """Return the record of mail beside its file, or else wherever there is one."""
        return SentRecord(self._record, self._folder()).nearest()

    def _inputs(self, message: File | None) -> list[StrPath | None]:
        """Return the files that no slip may replace."""
        return [self._path, message if isinstance(message, os.PathLike) else "-"]


def draw(
    people: People | Iterable[str],
    rules: Rules | None = None,
    *,
    rng: Any = None,
    time_limit: float = TIME_LIMIT,
) -> Draw:
    """Draw who gives to whom, for up to 100,000 names or the result of `read_people`.

    The `rules` add to those of a people file. Where it is affordable, every valid draw is exactly
    as likely. `rng` is a seed or a NumPy generator, and by default the system's randomness is used.
    Raises `Infeasible`, with the reason, if it is proved that no draw exists, and `Undecided` if
    `time_limit` seconds pass first.

    >>> last_year = [("Ada", "Ben"), ("Ben", "Cy"), ("Cy", "Ada")]
    >>> draw(["Ada", "Ben", "Cy"], Rules(never=last_year)).pairs
    [('Ada', 'Cy'), ('Ben', 'Ada'), ('Cy', 'Ben')]
    """
    return Draw(*draws.draw_record(_plan(people, rules), rng, time_limit))


def load(path: File) -> Draw:
    """Read a saved draw from a path or a binary stream, and check its pairs against its rules."""
    result = Draw(store.decode(*read_file(path, MAX_DRAW_BYTES)))
    if isinstance(path, str | os.PathLike) and os.path.isfile(path):
        result._path = os.path.realpath(path)
        result._record = kept_in(result._record, os.path.dirname(result._path))
    elif not result._record.lineage.folders:
        result._record = kept_in(result._record, "")
    return result


def verify(
    people: People | Iterable[str], pairs: Iterable[Iterable[str]], rules: Rules | None = None
) -> list[str]:
    """Return a sentence for each rule that pairs made in another way break. A dict will do too.

    >>> verify(["Ada", "Ben"], [("Ada", "Ben"), ("ben", "ada")], Rules(mutual=False))
    ['Ada and Ben give to each other']
    """
    plan = _plan(people, rules)
    find, find_receiver = plan.directory.find, plan.receiver_directory.find
    spelled = [(find(a, "pairs"), find_receiver(b, "pairs")) for a, b in pairs_in(pairs, "pairs")]
    return faults(plan, spelled)


def _plan(people: People | Iterable[str], rules: Rules | None) -> Plan:
    if not isinstance(rules, Rules | None):
        raise InvalidInput(f"rules must be a roster.Rules, not {type(rules).__name__}")
    if isinstance(people, People):
        plan = people._plan
    else:
        plan = Plan(distinct([Person(name) for name in names_in(people, "people")]))
    return planned(plan, rules or Rules())
