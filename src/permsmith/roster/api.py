"""Drawing, amending, saving and verifying, as programs and the command line call them."""

import numbers
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from permsmith._core.doubts import Accept, Doubt
from permsmith._core.errors import InvalidInput, option, plural
from permsmith._core.files import StrPath, refuse_existing, write_whole
from permsmith._core.spelling import shown
from permsmith.assignment.sampling import Fairness
from permsmith.roster import draws, outcomes, store
from permsmith.roster.checker import faults
from permsmith.roster.delivery import pages
from permsmith.roster.delivery.mail import Mailing
from permsmith.roster.delivery.sent import SentRecord, replacement_doubts
from permsmith.roster.delivery.slips import Delivery, SlipOptions, Slips, accepted
from permsmith.roster.delivery.smtp import Server
from permsmith.roster.lineage import descended, kept_in
from permsmith.roster.model import MAX_DRAW_BYTES, Pair, Person, Plan, Record, distinct
from permsmith.roster.names import checked_name
from permsmith.roster.read import People, plan_of, read_export, revision_of
from permsmith.roster.read.shape import ADDRESS
from permsmith.roster.revision import accounted, unchanged, with_addresses, with_changes
from permsmith.roster.rules import Rules, names_in, pairs_in, planned, rules_of
from permsmith.tables import File, read_file

TIME_LIMIT = 60.0


class Draw:
    """The result of a draw: who gives to whom, with the people and the rules.

    `draw`, `load` and `Draw.amend` make one. It never changes, and it can be pickled. Its `repr`
    shows no pair, so an organiser who takes part does not see one by accident. Two draws are
    equal if their people, rules, pairs and amendments are. `mail` still tells them apart if they
    were drawn separately.

    Examples:
        >>> result = draw(["Ada", "Ben"])
        >>> result
        <Draw of 2 people, uniform>
        >>> result.pairs
        [('Ada', 'Ben'), ('Ben', 'Ada')]
    """

    __module__ = "permsmith.roster"
    _notes: tuple[str, ...] = ()  # A draw pickled by version 1.0 has none.
    _path: Path | None = None  # The file that it was last loaded from or saved in.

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
        """Return the pairs of one giver or, in a review, of one team.

        Cost: linear in the number of pairs.

        Args:
            giver: A person's name in any letter case, or their address or ID. In a review it may
                be the name of a team, unless a person has the same name.

        Returns:
            The (giver, receiver) pairs in which the person gives, or the team is reviewed.

        Raises:
            InvalidInput: Nobody who takes part has that name, or several people have.

        Examples:
            >>> draw(["Ada", "Ben"]).pairs_of("ada")
            [('Ada', 'Ben')]
            >>> teams = {"red": ["Ada"], "blue": ["Ben"]}
            >>> draw(["Ada", "Ben"], Rules(teams=teams)).pairs_of("red")
            [('Ben', 'red')]
        """
        plan, text, place = self._record.plan, checked_name(giver, "giver"), option("giver", "NAME")
        if plan.teams and not plan.directory.matches(text):
            team = plan.receiver_directory.find(text, place)
            return [pair for pair in self._record.pairs if pair[1] == team]
        name = plan.giver(text, place)
        return [pair for pair in self._record.pairs if pair[0] == name]

    def exposed(self, seconds: float = 3.0) -> list[str]:
        """Return the givers whose receivers follow from the rules, and so are no secret.

        People whose pairs are all pinned are left out.

        Cost: about linear in the number of pairs unless the rules are tight, and at most `seconds`.

        Args:
            seconds: How long to search. When the time is over, those found so far are returned.

        Returns:
            The names for which there is a proof, in the order of `people`.

        Raises:
            InvalidInput: `seconds` is not a number.

        Examples:
            >>> rules = Rules(groups=[["Ada", "Ben"]], pins=[("Ben", "Cy")])
            >>> draw(["Ada", "Ben", "Cy", "Di"], rules).exposed()
            ['Ada']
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

        Each column keeps the meaning that it has in this draw.

        Cost: linear in the file's size.

        Args:
            file: The path of a people file, or a binary stream.
            name: The heading or number of the column of names.
            sheet: The sheet of a workbook.
            encoding: The encoding of a text file. By default it is detected.
            columns: A new role for some columns, by heading, as for `read_people`.
            sit_out: More people on the list who take no part, as for `read_people`.
            accept: The kinds of doubt in which to go on as guessed.

        Returns:
            The people, for `amend(people=...)`. Their `notes` and `warnings` say which old and
            new names were taken as the same person.

        Raises:
            InvalidInput: The file cannot be understood, or is past a limit.
            OSError: The file cannot be opened.

        Examples:
            >>> import io
            >>> first = draw(["Ada", "Ben", "Cy"])
            >>> export = first.read_export(io.BytesIO(b"Name\\nAda\\nBen\\nCy\\nDi\\n"))
            >>> first.amend(people=export).joined
            ['Di']
        """
        return read_export(self._record.plan, file, name, sheet, encoding, columns, accept, sit_out)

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
        addresses: Mapping[str, str] | None = None,
        accept: Accept = (),
        doubts: Iterable[Doubt] = (),
    ) -> "Draw":
        """Return a new draw for a changed list, in which as few givers as possible change.

        The rules stay, except those that name somebody who leaves.

        Cost: about linear in the number of pairs, unless the rules are tight.

        Args:
            leave: The people who leave.
            join: The names of the people who join.
            lock: People who must keep their receivers in this amendment.
            rng: A seed or a NumPy generator. By default the system's randomness is used.
            time_limit: The seconds that a hard search may take. If they end before it is proved
                that no fewer givers can change, the result has `fewest_proved` False.
            people: A new version of the whole list: a file, or the result of `read_export`.
                Whoever is missing there leaves, and whoever is new joins.
            into: The groups, team or pool for those who join. Give the name of one, a member, or
                "COLUMN=VALUE", which may also make a new one.
            addresses: E-mail addresses by name, for those who join or to correct anybody's.
            accept: The kinds of doubt in which to go on as guessed.
            doubts: Further doubts, to be raised together with those of the amendment.

        Returns:
            The amended draw. Its `changed` and `joined` name the givers to tell.

        Raises:
            InvalidInput: A name is unknown or taken, or an address or the file is malformed.
            Infeasible: It is proved that no draw exists. The message gives the reason.
            Undecided: The time ran out before a draw or a proof was found.

        Examples:
            >>> pins = [("Ada", "Ben"), ("Ben", "Cy")]
            >>> first = draw(["Ada", "Ben", "Cy", "Di"], Rules(pins=pins, ring=True))
            >>> later = first.amend(leave=["Di"])
            >>> later.changed, later.pairs[-1]
            (['Cy'], ('Cy', 'Ada'))
        """
        before, notes, doubts = self._record, [], list(doubts)
        if people is not None and not isinstance(people, People):
            people = self.read_export(people, accept="all")
            notes, doubts = people.notes, [*people.warnings, *doubts]
        listed = revision = revision_of(people, before.plan) if people else unchanged(before.plan)
        leavers, joiners = names_in(leave, option("leave")), names_in(join, option("join"))
        homes = names_in([into] if isinstance(into, str) else into or (), option("into"))
        given = _addresses(addresses)
        # To name somebody whom the new list lacks anyway is to confirm that they leave.
        old, new = before.plan.directory, listed.plan.directory
        gone = {
            t: old.find(t, option("leave"))
            for t in leavers
            if old.matches(t) and not new.matches(t)
        }
        gone = {text: name for text, name in gone.items() if name not in listed.names}
        if leavers or joiners or homes:
            others = [text for text in leavers if text not in gone]
            revision = with_changes(revision, others, map(Person, joiners), homes)
        if given:
            revision = with_addresses(revision, given)
        if people:
            doubts += outcomes.list_doubts(before, listed, revision.plan, gone.values())
        doubts += outcomes.joiner_doubts(revision.plan, () if homes else joiners)
        notes += accepted(doubts, accept)
        locks = names_in(lock, option("lock"))
        record = draws.amend_record(before, revision, locks, rng, time_limit)
        record = accounted(before.plan, revision, record)
        record = record._replace(lineage=descended(before, record, revision.names))
        notes += outcomes.of_amendment(record, [name for name in given if name not in joiners])
        return Draw(record, notes)

    def save(self, path: StrPath, *, force: bool = False, accept: Accept = ()) -> None:
        """Write the draw as a JSON file, whole or not at all.

        Cost: linear in the size of the people, rules and pairs.

        Args:
            path: The file to write. The commands and `load` read it.
            force: Whether to replace a file that exists.
            accept: With "mailed", a draw that has been mailed may be replaced by one that is not
                its amendment.

        Raises:
            InvalidInput: The file exists and `force` is False, or it would be over 256 MiB.
            OSError: The file cannot be written.

        Examples:
            >>> import tempfile
            >>> first = draw(["Ada", "Ben", "Cy"])
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     first.save(f"{folder}/draw.json")
            ...     load(f"{folder}/draw.json") == first
            True
        """
        refuse_existing(path, force=force)
        accepted(replacement_doubts(path, self._record), accept)
        record = kept_in(self._record, Path(path).resolve().parent)
        content = store.encode(record)
        with write_whole(path, force=force, private=True) as file:
            file.write(content)
        self._record, self._path = record, Path(path).resolve()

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
        """Write a slip for each giver: a private web page that names their receivers.

        It also writes print-all.html, a sheet to print and cut, and mail-merge.csv for a mail
        program.

        Cost: linear in the number of pairs.

        Args:
            directory: Where to write. It is made if it does not exist.
            show: Headings of the receiver's columns to add, such as a postal address.
            message: Your own text in place of the English. It must hold {receiver}, and may
                hold {giver}.
            only: Write for these givers only.
            changed: Write only for the givers whose slip the latest amendment made or changed,
                and for those in `only`.
            force: Whether to replace files, and to remove slips that are not true of this draw.
            except_: Givers to leave out.
            accept: The kinds of doubt in which to go on as guessed.

        Returns:
            The number of slips written, with notes and warnings.

        Raises:
            InvalidInput: A name or heading is unknown, the message lacks {receiver}, or a file
                exists and `force` is False.
            OSError: A file cannot be written. Then none is.

        Examples:
            >>> import tempfile
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     draw(["Ada", "Ben"]).write_slips(folder, message="{giver}: {receiver}!").done
            2
        """
        notes: list[str] = []
        slips = Slips(
            self._record, SlipOptions(show, message, only, except_, changed), notes.append
        )
        notes += accepted(slips.doubts, accept)
        files = pages.slip_files(slips) if slips.chosen else {}
        pages.write_folder(slips, directory, files, force, self._inputs(message))
        written = f"{plural(len(slips.chosen), 'page')}, {pages.PRINT_ALL} and {pages.MAIL_MERGE}"
        notes.append(f"Wrote {written if files else 'no page'} in {os.fspath(directory)}.")
        return Delivery(len(slips.chosen), notes=tuple(notes))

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
        """Send each giver their slip by e-mail, or write the messages as files.

        A record holds who has been sent what. So a later call for this draw, or for an amendment of
        it, sends only what is missing or has changed. Each call of `draw` makes a new draw, even
        with the same seed: `save` and `load` it to go on later.

        Cost: linear in the number of pairs, plus the server's time for each message.

        Args:
            sender: Your address, alone or as `Name <address>`.
            smtp: The server to send through, as "HOST:PORT".
            record_in: The directory that holds the record. It is required with `smtp`.
            user: The name with which to log in to the server.
            password: The password for `user`.
            eml: A directory in which to write .eml files, in place of sending.
            subject: The subject line. It may hold {giver}.
            dry_run: Only check, and say in the notes what would be sent.
            show: Headings of the receiver's columns to add, such as a postal address.
            message: Your own text in place of the English. It must hold {receiver}, and may
                hold {giver}.
            only: Send to these givers only, even if they have had their message.
            changed: Send only to the givers whose slip the latest amendment made or changed,
                and to those in `only`.
            force: Whether to replace files in `eml`.
            except_: Givers to leave out.
            accept: The kinds of doubt in which to go on as guessed.
            report: A function that gets each note as soon as it arises.
            stop: An event that another thread sets to end the sending after the present message.

        Returns:
            How it went. A refused message raises no error, so look at `unsent` and `in_doubt`.

        Raises:
            InvalidInput: An argument is wrong, or somebody who should get a message has no
                address. Nothing is sent.
            Error: The server cannot be reached or trusted, or the login fails. Nothing is sent.

        Examples:
            >>> import io
            >>> from permsmith.roster import read_people
            >>> people = read_people(io.BytesIO(b"Ada <ada@example.org>\\nBen <ben@example.org>"))
            >>> draw(people).mail("ada@example.org", dry_run=True).notes[0]
            'Dry run: 2 messages to go out. Nothing was sent or written.'
        """
        ways = option("smtp=", "--smtp HOST:PORT"), option("eml=", "--eml DIR")
        if smtp is not None and eml is not None:
            raise InvalidInput(f"give {ways[0]} to send or {ways[1]} to write files, but not both")
        notes: list[str] = []

        def say(note: str) -> None:
            notes.append(note)
            if report:
                report(note)

        options = SlipOptions(show, message, only, except_, changed)
        mailing = Mailing(self._record, options, sender, subject, say)
        record_in = self._folder() if record_in is None else record_in
        server = None if smtp is None else Server.parse(smtp)
        if dry_run:
            delivery = mailing.rehearse(self._sent(record_in) if eml is None else None, accept)
        elif eml is not None:
            delivery = mailing.write(eml, force, self._inputs(message), accept)
        elif server is None:
            dry = option("dry_run=True")
            raise InvalidInput(f"give {ways[0]} to send, {ways[1]} to write files, or {dry}")
        elif record_in is None:
            place = option("its directory as record_in", "the draw as a file: it is kept beside it")
            raise InvalidInput(f"sending needs a record of what was sent, so give {place}")
        else:
            self._record = kept_in(self._record, os.path.abspath(record_in))
            secret = password if callable(password) else lambda: password
            login = None if user is None else (user, secret)
            delivery = mailing.send(server, record_in, login, accept, stop)
        return replace(delivery, notes=tuple(notes))

    def _folder(self) -> Path | None:
        """Return the folder of its file, by a short name if that lies below the current one."""
        if self._path and self._path.is_relative_to(here := Path().resolve()):
            return self._path.parent.relative_to(here)
        return self._path and self._path.parent

    def _sent(self, folder: StrPath | None) -> SentRecord | None:
        return None if folder is None else SentRecord(self._record, folder)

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
    """Draw who gives to whom, for up to 100,000 people.

    Where it is affordable, every valid draw is exactly as likely. The result's `fairness` says
    whether that holds.

    Cost: about linear in the number of pairs, unless the rules are tight.

    Args:
        people: Names, or the result of `read_people`.
        rules: What the draw must obey, in addition to the rules of a people file. By default
            everybody gives once and receives once, and nobody gives to themself.
        rng: A seed or a NumPy generator. By default the system's randomness is used.
        time_limit: The seconds that a hard search may take.

    Returns:
        The draw.

    Raises:
        InvalidInput: A name is unknown or occurs twice, or the list is past a limit.
        Infeasible: It is proved that no draw exists. The message gives the reason.
        Undecided: The time ran out before a draw or a proof was found.

    Examples:
        >>> last_year = [("Ada", "Ben"), ("Ben", "Cy"), ("Cy", "Ada")]
        >>> draw(["Ada", "Ben", "Cy"], Rules(never=last_year)).pairs
        [('Ada', 'Cy'), ('Ben', 'Ada'), ('Cy', 'Ben')]
    """
    record = draws.draw_record(_plan(people, rules), rng, time_limit)
    return Draw(record, outcomes.of_draw(record))


def load(path: File) -> Draw:
    """Read a saved draw, and check its pairs against its rules.

    Cost: linear in the file's size.

    Args:
        path: A file from `Draw.save` or the command line, as a path or a binary stream.

    Returns:
        The draw.

    Raises:
        InvalidInput: The file is not a draw, is damaged, or is from a newer version.
        OSError: The file cannot be opened.

    Examples:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     draw(["Ada", "Ben"]).save(f"{folder}/draw.json")
        ...     load(f"{folder}/draw.json").people
        ['Ada', 'Ben']
    """
    result = Draw(store.decode(*read_file(path, MAX_DRAW_BYTES)))
    if isinstance(path, str | os.PathLike) and os.path.isfile(path):
        result._path = Path(path).resolve()
        result._record = kept_in(result._record, result._path.parent)
    elif not result._record.lineage.folders:
        result._record = kept_in(result._record, "")
    return result


def verify(
    people: People | Iterable[str], pairs: Iterable[Iterable[str]], rules: Rules | None = None
) -> list[str]:
    """Check pairs that were made in another way, such as by hand.

    Cost: about linear in the number of pairs and rules.

    Args:
        people: Names, or the result of `read_people`.
        pairs: The (giver, receiver) pairs, or a dict from giver to receiver.
        rules: The rules, as for `draw`.

    Returns:
        A sentence for each broken rule. The list is empty if the pairs are valid.

    Raises:
        InvalidInput: A name is not among the people, or a pair does not have two names.

    Examples:
        >>> verify(["Ada", "Ben"], [("Ada", "Ben"), ("ben", "ada")], Rules(mutual=False))
        ['Ada and Ben give to each other']
    """
    plan = _plan(people, rules)
    find, find_receiver = plan.directory.find, plan.receiver_directory.find
    spelled = [(find(a, "pairs"), find_receiver(b, "pairs")) for a, b in pairs_in(pairs, "pairs")]
    return list(faults(plan, spelled))


def _plan(people: People | Iterable[str], rules: Rules | None) -> Plan:
    if not isinstance(rules, Rules | None):
        raise InvalidInput(f"rules must be a roster.Rules, not {type(rules).__name__}")
    if isinstance(people, People):
        return planned(plan_of(people), rules or Rules())
    return planned(
        Plan(distinct([Person(name) for name in names_in(people, "people")])), rules or Rules()
    )


def _addresses(addresses: Mapping[str, str] | None) -> dict[str, str]:
    place = option("addresses", "--address")
    if not isinstance(addresses, Mapping | None):
        raise InvalidInput(f"{place} must map names to addresses, as a dict does")
    for address in (addresses or {}).values():
        if not isinstance(address, str) or not ADDRESS.fullmatch(address):
            raise InvalidInput(f"{place}: {shown(str(address))} is not an e-mail address")
    return {checked_name(name, place): address for name, address in (addresses or {}).items()}
