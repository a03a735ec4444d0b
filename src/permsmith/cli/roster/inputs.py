"""The people and rules that the flags name."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace

from permsmith._core.errors import InvalidInput
from permsmith._core.files import refuse_existing
from permsmith.cli.roster.console import read, say, source
from permsmith.roster import planning, storage
from permsmith.roster.draws import Draw
from permsmith.roster.limits import LARGEST_DRAW, LARGEST_TABLE, MIB
from permsmith.roster.names import listing
from permsmith.roster.plans import Plan, directory
from permsmith.roster.reading.pairs import PairList, read_pairs
from permsmith.roster.reading.people import Listed, read_people
from permsmith.roster.rules import Pair, Rules


def read_plan(options: Namespace) -> Plan:
    """Read the people and every rule, and say how they were understood."""
    if options.group and options.no_groups:
        raise InvalidInput("--group and --no-groups contradict each other; give one of them")
    if options.ring and options.each > 1:
        raise InvalidInput("in a ring everybody gives once; drop --ring or --each")
    listed = people_of(options, read(options.people, LARGEST_TABLE), options.name, options.group)
    find = directory(listed.people).find

    def spelled(flag: str) -> list[Pair]:
        return [(find(a, f"--{flag}"), find(b, f"--{flag}")) for a, b in getattr(options, flag)]

    apart = spelled("apart")
    rules = Rules(
        pins=dict.fromkeys(spelled("pin")).keys(),
        never=dict.fromkeys(spelled("never") + apart + [(b, a) for a, b in apart]).keys(),
        ring=options.ring,
        mutual=not options.no_mutual,
        each=options.each,
    )
    count = "1 person" if len(listed.people) == 1 else f"{len(listed.people):,} people"
    notes = [f"Read {count} from {listed.source}.", *listed.notes]
    groups = [] if options.no_groups else options.group or None
    plan = planning.plan_for(listed, rules, groups, options.sit_out, notes)
    earlier = [(source(path), pairs_of(path, options.encoding)) for path in options.avoid]
    plan = planning.avoiding(plan, earlier, notes)
    say(notes)
    return replace(plan, name_column=options.name)


def people_of(
    options: Namespace, content: bytes, name: str | None, headings: Iterable[str]
) -> Listed:
    return read_people(
        content,
        source(options.people),
        name=name,
        sheet=options.sheet,
        encoding=options.encoding,
        headings=list(headings),
    )


def pairs_of(path: str, encoding: str | None) -> PairList:
    content = read(path, LARGEST_DRAW)
    if len(content) > LARGEST_TABLE and not storage.looks_like_json(content):
        raise InvalidInput(f"{source(path)} is over {LARGEST_TABLE // MIB} MiB, which is the limit")
    return read_pairs(content, source(path), encoding)


def check_output(options: Namespace) -> None:
    if options.output is None:
        return
    if options.output in ("", "-") or options.output.lower().endswith(
        (".csv", ".xlsx", ".xls", ".ods")
    ):
        raise InvalidInput(
            f"-o {options.output}: a draw is saved as JSON, so give a name such as draw.json; "
            "'roster show' prints it as CSV"
        )
    refuse_existing(options.output, force=options.force)


def secrecy_warning(record: storage.Record) -> list[str]:
    if not (exposed := Draw(record).exposed()):
        return []
    what = "receiver" if record.plan.rules.each == 1 else "set of receivers"
    return [
        f"Warning: the rules leave {listing(exposed)} only one possible {what}, which is no secret."
    ]
