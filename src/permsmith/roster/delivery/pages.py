"""A slip as plain text and as a page, a sheet to cut, a mail merge, and a folder of all these."""

import os
import re
from collections.abc import Callable, Mapping
from html import escape, unescape

from permsmith._core.errors import listing
from permsmith._core.files import Inputs, StrPath, write_all
from permsmith.roster.delivery.slips import Slip, Slips
from permsmith.roster.lineage import SHEET
from permsmith.tables import MIB
from permsmith.tables.text import to_csv

# An address ends where a sentence's punctuation or a mark that reorders the text begins.
_LINK = re.compile(
    r"(?<![A-Za-z0-9:/])https?://[\w\[][^\s<>\"\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2066-\u2069"
    r"、。，；！？（）「」«»“”]*",
    re.IGNORECASE,
)
_REPLACES = "This message replaces any earlier one."
_HEAD = (
    '<head>\n<meta charset="utf-8">\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    '<meta name="robots" content="noindex">\n'
)

_STYLE = """\
* { box-sizing: border-box; }
body { margin: 0; font: 1.125rem/1.45 system-ui, sans-serif; color: #1c1c1c; background: #fff;
  overflow-wrap: anywhere; }
h1, h2, p { margin: 0; }
h1 { font-size: 1.15em; }
h2 { font-size: 1.6em; line-height: 1.2; margin-top: .2em; }
.label { color: #555; font-size: .85em; margin-top: 1em; }
.cell, .message { white-space: pre-line; }
.cell, .label[dir] { width: fit-content; max-width: 100%; }
.cell + h2, .message + h2 { margin-top: .8em; }
"""
_PAGE_STYLE = """\
main { max-width: 30rem; margin: 8vh auto; padding: 1.5rem; }
h2, strong { color: #14532d; }
.message { margin-top: 1em; }
footer { margin-top: 2rem; padding-top: .75rem; border-top: 1px solid #ccc; color: #555;
  font-size: .85em; }
@media screen and (prefers-color-scheme: dark) {
  body { color: #eee; background: #171717; }
  h2, strong { color: #9ae6b4; }
  a { color: #93c5fd; }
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
PRINT_ALL, MAIL_MERGE = f"{SHEET}.html", "mail-merge.csv"
_MAX_SLIP = 16 * MIB


def plain_text(slips: Slips, slip: Slip) -> str:
    """Return what the page says. All its tags are our own, since a user's text is escaped."""
    opening = [_REPLACES] * slip.is_replacement + [f"For {slip.giver.name}"] * (not slips.wording)
    html = re.sub(r'(?s)(<p class="label".*?)</p>', r"\1:</p>", _assignment(slips, slip))
    blocks = re.split("</p>\n|</h2>\n", html.replace('</p>\n<p class="cell"', "\n<p"))[:-1]
    return "\n\n".join(opening + [unescape(re.sub("<[^>]*>", "", b)) for b in blocks]) + "\n"


def page(slips: Slips, slip: Slip, kind: str = "page") -> str:
    """Return a page that needs no other file."""
    greeting, footer = "For ", f"<footer>This {kind} is for you alone.</footer>\n"
    if slips.wording:
        greeting = footer = ""
    heading = f"<h1>{greeting}{_name(slip.giver.name)}</h1>\n"
    if slip.is_replacement:
        heading += f'<p class="message" lang="en">{_REPLACES}</p>\n'
    body = f'<main dir="auto">\n{heading}{_assignment(slips, slip)}{footer}</main>\n'
    return _document(slips, greeting + slip.giver.name, _PAGE_STYLE, body)


def names_on(text: str) -> list[str]:
    """Return the names on a page that any release wrote, the giver's first. Else return none."""
    if _HEAD not in text or not re.search("<body>\n<main[^>]*>\n<h1>", text):
        return []
    return [unescape(name) for name in re.findall("<bdi>([^<]*)</bdi>", text)]


def sheet(slips: Slips) -> str:
    """Return the chosen slips as strips to print, cut and fold."""
    greeting = "" if slips.wording else '<p class="label">For</p>'
    strips = (
        f'<section>\n<div class="outside">{greeting}<h1>{_name(slip.giver.name)}</h1></div>\n'
        f'<div class="inside" dir="auto">\n{_assignment(slips, slip)}</div>\n</section>\n'
        for slip in slips.chosen
    )
    advice = (
        "<header>Cut along the dashed lines, then fold each right half over on itself.</header>\n"
    )
    return _document(slips, "Slips to print and cut", _SHEET_STYLE, advice + "".join(strips))


def mail_merge(slips: Slips) -> str:
    """Return a row for each pair of the chosen slips."""
    header = ["giver", "receiver", "giver_email", "receiver_wishes", "page"]
    header += [f"receiver_{heading}" for heading in slips.shown]
    rows = [header + ["message"] * bool(slips.wording)]
    for slip in slips.chosen:
        for receiver in slip.receivers:
            giver, cells = slip.giver, receiver.cells
            wishes = "\n".join(cells[heading] for heading in slips.wishes if heading in cells)
            row = [giver.name, receiver.name, giver.email, wishes, f"{slip.stem}.html"]
            row += [cells.get(heading, "") for heading in slips.shown]
            if slips.wording:
                row.append(slips.wording.filled(giver.name, receiver.name))
            rows.append(row)
    return "\ufeff" + to_csv(rows)  # Without the mark, Excel and Word garble accented names.


def _document(slips: Slips, title: str, style: str, body: str) -> str:
    language = "" if slips.wording else ' lang="en"'
    return (
        f"<!doctype html>\n<html{language}>\n{_HEAD}<title>{escape(title)}</title>\n"
        f"<style>\n{_STYLE}{style}</style>\n</head>\n<body>\n{body}</body>\n</html>\n"
    )


def _assignment(slips: Slips, slip: Slip) -> str:
    if slips.wording:
        # The names are joined with no word of any language.
        comma = "; " if any("," in receiver.name for receiver in slip.receivers) else ", "
        names = comma.join(f"<strong>{_name(name)}</strong>" for name, _ in slip.receivers)
        text = slips.wording.filled(_name(slip.giver.name), names, _linked)
        parts = [f'<p class="message">{text}</p>\n']
    else:
        # A draw between people may be for gifts or for reviews, so the words must suit both.
        parts = [f'<p class="label">{"You review" if slips.is_review else "Assigned to you"}</p>\n']
    for name, cells in slip.receivers:
        if cells or not slips.wording:  # The organiser's own text has named them all.
            parts.append(f"<h2>{_name(name)}</h2>\n")
        for heading, cell in cells.items():
            # A form's heading is often a whole question, but it is in the organiser's language.
            label = "Wish list" if slips.wishes == [heading] and not slips.wording else heading
            parts.append(f'<p class="label" dir="auto">{escape(label)}</p>\n')
            parts.append(f'<p class="cell" dir="auto">{_linked(cell)}</p>\n')
    return "".join(parts)


def _name(name: str) -> str:
    return f"<bdi>{escape(name)}</bdi>"


def _linked(text: str) -> str:
    """Escape text, and make a link of each http or https address in it."""
    parts, start = [], 0
    for match in _LINK.finditer(text):
        link = match[0].rstrip(".,;:!?'’")
        for opening, closing in "()", "[]":
            if opening not in link:
                link = link.rstrip(closing + ".,;:!?'’")
        parts.append(escape(text[start : match.start()]))
        parts.append(f'<a href="{escape(link)}" rel="noreferrer">{escape(link)}</a>')
        start = match.start() + len(link)
    return "".join(parts) + escape(text[start:])


def slip_files(slips: Slips) -> dict[str, bytes]:
    """Return the content of every file by its name."""
    files = {f"{slip.stem}.html": page(slips, slip).encode() for slip in slips.chosen}
    return files | {PRINT_ALL: sheet(slips).encode(), MAIL_MERGE: mail_merge(slips).encode()}


def write_folder(
    slips: Slips,
    directory: StrPath,
    files: Mapping[str, bytes],
    force: bool,
    inputs: Inputs,
    ending: str = ".html",
    page_in: Callable[[bytes], str] = lambda content: content.decode(errors="replace"),
) -> None:
    """Write the files, and remove each other slip that this draw does not bear out.

    Slips are the files with this `ending`, and `page_in` finds the page in a file's content.
    """
    true = {s.stem + ending: (s.giver.name, {r.name for r in s.receivers}) for s in slips.all}
    stale, foreign = [], []
    for file in sorted(os.listdir(directory) if os.path.isdir(directory) else ()):
        if file.endswith(ending) and file not in files:
            giver, receivers = true.get(file, ("", set()))
            if not (names := names_on(page_in(_start_of(os.path.join(directory, file))))):
                foreign.append(file)
            elif names[0] != giver or set(names) != {giver, *receivers}:
                stale.append(file)
    write_all(directory, files, force=force, private=True, inputs=inputs, remove=stale)
    if stale:
        slips.say(f"Removed, since they are not from this draw: {listing(stale)}.")
    if foreign:
        slips.say(f"Also there, and not from this draw: {listing(foreign)}.")


def _start_of(path: str) -> bytes:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with open(path, "rb") as stream:
        return stream.read(_MAX_SLIP)
