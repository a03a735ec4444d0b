"""Slips that tell each giver their receivers: a page each, a sheet to cut, and a mail merge."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from html import escape

from permsmith.roster.headings import Role, strict_role
from permsmith.roster.model import Person, Record
from permsmith.roster.names import unaccented
from permsmith.roster.safe_csv import to_csv

SHEET, MAIL_MERGE = "print-all.html", "mail-merge.csv"
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")  # No file on Windows can have these names.
_LONGEST_STEM = 50  # Characters, of up to four bytes each.

_STYLE = """\
* { box-sizing: border-box; }
body { margin: 0; font: 1.125rem/1.45 system-ui, sans-serif; color: #1c1c1c; background: #fff;
  overflow-wrap: anywhere; }
h1, h2, p { margin: 0; }
h1 { font-size: 1.15em; }
h2 { font-size: 1.6em; line-height: 1.2; margin-top: .2em; }
.label { color: #555; font-size: .85em; margin-top: 1em; }
.wishes { white-space: pre-line; text-align: left; }
.wishes + h2 { margin-top: .8em; }
"""
_PAGE_STYLE = """\
main { max-width: 30rem; margin: 8vh auto; padding: 1.5rem; }
h2 { color: #14532d; }
footer { margin-top: 2rem; padding-top: .75rem; border-top: 1px solid #ccc; color: #555;
  font-size: .85em; }
@media screen and (prefers-color-scheme: dark) {
  body { color: #eee; background: #171717; }
  h2 { color: #9ae6b4; }
  .label, footer { color: #b5b5b5; }
}
"""
_SHEET_STYLE = """\
@page { margin: 12mm; }
body { font-size: 11pt; max-width: 190mm; margin: auto; padding: 2mm; }
header { margin: 3mm 0; color: #555; }
section { display: grid; grid-template-columns: 1fr 1fr; min-height: 38mm; margin-top: -1px;
  border: 1px dashed #555; break-inside: avoid; }
section > div { padding: 4mm 6mm; min-width: 0; }
.outside { align-content: center; text-align: center; border-right: 1px solid #ccc; }
.outside .label, .inside .label:first-child { margin-top: 0; }
h2 { font-size: 1.3em; }
"""


def slip_files(record: Record) -> dict[str, bytes]:
    """Return the content of every file by its name."""
    people = {person.name: person for person in record.plan.people}
    receivers = defaultdict(list)
    for giver, receiver in record.pairs:
        receivers[giver].append(people[receiver])
    pages = dict(zip(people, _file_names(people), strict=True))
    files = {pages[giver]: _page(giver, receivers[giver]) for giver in people}
    files[SHEET] = _sheet(receivers)
    files[MAIL_MERGE] = _mail_merge(record.plan.people, receivers, pages)
    return {name: text.encode() for name, text in files.items()}


def _file_names(names: Iterable[str]) -> list[str]:
    """Use letters, digits and hyphens only, in one case, so that no two names clash anywhere."""
    taken, chosen = {SHEET}, []
    tries: Counter[str] = Counter()
    for name in names:
        stem = "-".join(re.findall(r"[^\W_]+", unaccented(name)))[:_LONGEST_STEM] or "person"
        file = f"{stem}.html"
        while file in taken or _DEVICES.fullmatch(file.removesuffix(".html")):
            tries[stem] += 1
            file = f"{stem}-{tries[stem] + 1}.html"
        taken.add(file)
        chosen.append(file)
    return chosen


def _wishes(person: Person) -> str:
    return "\n".join(
        cell for heading, cell in person.columns.items() if strict_role(heading) is Role.WISHES
    )


def _document(title: str, style: str, body: str) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta name="robots" content="noindex">\n<title>{escape(title)}</title>\n'
        f"<style>\n{_STYLE}{style}</style>\n</head>\n<body>\n{body}</body>\n</html>\n"
    )


def _assignment(receivers: Sequence[Person]) -> str:
    parts = ['<p class="label">You have drawn</p>\n']
    for receiver in receivers:
        parts.append(f"<h2><bdi>{escape(receiver.name)}</bdi></h2>\n")
        if wishes := _wishes(receiver):
            parts.append('<p class="label">Wish list</p>\n')
            parts.append(f'<p class="wishes" dir="auto">{escape(wishes)}</p>\n')
    return "".join(parts)


def _page(giver: str, receivers: Sequence[Person]) -> str:
    body = (
        f"<main>\n<h1>For <bdi>{escape(giver)}</bdi></h1>\n{_assignment(receivers)}"
        "<footer>This page is for you alone.</footer>\n</main>\n"
    )
    return _document(f"For {giver}", _PAGE_STYLE, body)


def _sheet(receivers: dict[str, list[Person]]) -> str:
    strips = (
        f'<section>\n<div class="outside"><p class="label">For</p>'
        f"<h1><bdi>{escape(giver)}</bdi></h1>"
        f'</div>\n<div class="inside">\n{_assignment(drawn)}</div>\n</section>\n'
        for giver, drawn in receivers.items()
    )
    advice = (
        "<header>Cut along the dashed lines, then fold each right half over on itself.</header>\n"
    )
    return _document("Slips to print and cut", _SHEET_STYLE, advice + "".join(strips))


def _mail_merge(
    people: Sequence[Person], receivers: dict[str, list[Person]], pages: dict[str, str]
) -> str:
    rows = [["giver", "receiver", "giver_email", "receiver_wishes", "page"]]
    rows += (
        [giver.name, receiver.name, giver.email, _wishes(receiver), pages[giver.name]]
        for giver in people
        for receiver in receivers[giver.name]
    )
    return "\ufeff" + to_csv(rows)  # Without the mark, Excel and Word garble accented names.
