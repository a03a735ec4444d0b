"""What a draw hands down to its amendments, so that what was delivered for it stays good."""

import hashlib
import json
import os
import re
import secrets
from collections import Counter
from collections.abc import Iterable, Mapping

from permsmith._core.files import StrPath
from permsmith._core.spelling import words_in
from permsmith.roster.model import Lineage, Record

Step = tuple[int, str]  # A number of amendments, and the mark of the last.

SHEET = "print-all"
# No file on Windows can be named after a device.
_RESERVED = re.compile(rf"con|prn|aux|nul|(com|lpt)\d|{SHEET}")
_MAX_STEM = 50  # Characters, of up to four bytes each.


def origin(record: Record) -> str:
    """Return the secret that tells a draw and its amendments from all other draws."""
    if record.lineage.origin:
        return record.lineage.origin
    # Releases 1.0 and 1.1 saved none with a new draw. Their records of mail use this one.
    return hashlib.sha256(json.dumps(sorted(record.pairs)).encode()).hexdigest()


def step(record: Record) -> Step:
    """Return what tells a draw from the other draws of its origin."""
    return record.lineage.amendments, (record.lineage.marks or [""])[-1]


def descends(record: Record, earlier: Step) -> bool:
    """Say whether a draw is the one at that step of its origin, or an amendment of that one."""
    (amendments, mark), marks = earlier, record.lineage.marks
    later = record.lineage.amendments - amendments
    return later >= 0 and mark == (marks[-1 - later] if later < len(marks) else "")


def kept_in(record: Record, folder: StrPath) -> Record:
    """Return the draw with one more folder in which it may be mailed."""
    folders = dict.fromkeys([*record.lineage.folders, folder and os.path.realpath(folder)])
    return record._replace(lineage=record.lineage._replace(folders=tuple(map(str, folders))))


def file_stems(record: Record) -> dict[str, str]:
    """Return each giver's file name, without its ending. No earlier giver had it.

    It has letters, digits and hyphens only, in one case, so that no two clash on any system.
    """
    return _stems(record.plan.names, record.lineage.stems)


def descended(before: Record, after: Record, names: Mapping[str, str]) -> Lineage:
    """Return the lineage of an amendment. `names` maps old names to new for those who stay."""
    plan, old = after.plan, before.lineage
    claims = {**before.lineage.stems, **{stem: name for name, stem in file_stems(before).items()}}
    stems = _stems(plan.names, claims)
    wanted = Counter(map(_plain_stem, stems))
    # A name with a stem of its own gets it again without being listed.
    contested = {
        stem: name for name, stem in stems.items() if wanted[stem] > 1 or re.search(r"-\d+$", stem)
    }
    idle, still_idle = ({_plain_stem(p.name) for p in of.sitting_out} for of in (before.plan, plan))
    retired = dict.fromkeys(sorted({*claims, *(idle - still_idle)} - {*stems.values()}), "")
    joiners = [names[name] for name in (*old.joiners, *before.joined) if name in names]
    return Lineage(
        origin(before),
        old.amendments + 1,
        contested | retired,
        (*old.marks, secrets.token_hex(8)),
        tuple(dict.fromkeys([*joiners, *after.joined])),
        old.folders,
    )


def former_members(record: Record, names: Iterable[str]) -> list[str]:
    """Return the names that somebody had who left in an amendment up to this draw."""
    retired = {stem for stem, holder in record.lineage.stems.items() if not holder}
    retired |= {re.sub(r"-\d+$", "", stem) for stem in retired}
    return [name for name in names if _plain_stem(name) in retired]


def _stems(names: Iterable[str], claims: Mapping[str, str]) -> dict[str, str]:
    claimed = {name: stem for stem, name in claims.items()}
    taken, stems = set(claims), {}
    tries: Counter[str] = Counter()
    for name in names:
        stem = plain = _plain_stem(name)
        base, _, number = (claim := claimed.get(name, "")).rpartition("-")
        if claim == plain or (base == plain and number.isdigit()):  # Else a file's text is a path.
            stems[name] = claim
            continue
        while stem in taken or _RESERVED.fullmatch(stem):
            tries[plain] += 1
            stem = f"{plain}-{tries[plain] + 1}"
        taken.add(stem)
        stems[name] = stem
    return stems


def _plain_stem(name: str) -> str:
    return "-".join(words_in(name))[:_MAX_STEM] or "person"
