"""Reads CSV with any usual separator, plain lists and playlists, and writes CSV safely."""

import contextlib
import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice

import chardet

from permsmith._core.errors import InvalidInput, option, shown
from permsmith.tables import MAX_CELLS, too_many_rows
from permsmith.tables.table import BYTE_ORDER_MARK, HEADER_WITHIN, Text, trimmed

IsHeading = Callable[[str], object]

_UNICODE = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be".split()  # noqa: SIM905
# What spreadsheets save in. With every encoding to choose from, a short list is misread more often.
_CODE_PAGES = [f"cp{number}" for number in (*range(1250, 1258), 874, 932, 949)]
_CODE_PAGES += ["gb18030", "big5hkscs", "mac-roman"]
# chardet takes all code pages to be equally common. These weights, and the share of the best
# score from which another is close, were chosen with benchmarks/tables.py.
_WEIGHTS, _CLOSE = {"cp1252": 1.12, "mac-roman": 1.06}, 0.95

_SEPARATORS = "\t;,|"
_SAMPLE = 100_000
_LINE = re.compile(r"[^\r\n]*+(?:\r\r\n|\r\n|\r|\n)|[^\r\n]+")
_SEPARATOR_LINE = re.compile(r'("?sep=([^\r\n" ])"?[,;]*(\r\n|\r|\n))?')
_PLAYLIST_TOP = re.compile(r"(\s*#(EXTM3U|PLAYLIST|EXTENC)[^\r\n]*[\r\n]*)*")
_DOCUMENT = re.compile(
    r"(?is)\s*(%PDF-|\{\\rtf|<\?xml|begin:vcard|\[playlist\]\s+\w+="
    r"|<(!doctype|html|table).*(><|</t[dh]>|</html>))"
)
_JSON = re.compile(r'\s*(\{\s*"|\[\s*["{\[]|(\{\s*\}?|\[\s*\])\s*$)')
# Text that already begins with the guard is guarded again, so that removing one is always right.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")


def decode(content: bytes, source: str, encoding: str | None = None) -> Text:
    """Turn a file's bytes into text, as one record. By default the encoding is detected."""
    likely = [encoding] if encoding else _likely_encodings(content)
    try:
        if likely and "\0" not in (text := content.decode(likely[0]).rstrip("\0\x1a")):
            mark = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK)
            is_guess = not encoding and likely[0] in _CODE_PAGES
            return Text([text.removeprefix(mark)], likely[0], mark, likely if is_guess else ())
    except LookupError:
        raise InvalidInput(
            f"{option('encoding')}: {shown(likely[0])} is not an encoding; try utf-8 or cp1252"
        ) from None
    except ValueError:
        raise InvalidInput(
            f"{source} is not valid {likely[0]} text; save it as UTF-8, or name its encoding with "
            f"{option('encoding')}"
        ) from None
    raise InvalidInput(
        f"{source} is not text or a workbook; give CSV, xlsx, xls, ods or a plain list. If it is "
        f"text, name its encoding with {option('encoding')}"
    )


def is_unicode(content: bytes) -> bool:
    """Say whether the bytes are text whose encoding is certain."""
    return any(encoding in _UNICODE for encoding in _likely_encodings(content)[:1])


def _likely_encodings(content: bytes) -> list[str]:
    """Return the likeliest encoding and those close to it. A picture, for example, has none."""
    results = chardet.detect_all(
        content,
        ignore_threshold=True,
        include_encodings=_UNICODE + _CODE_PAGES,
        max_bytes=len(content) + 1,
        compat_names=False,
    )
    scores = Counter(
        {name: r["confidence"] * _WEIGHTS.get(name, 1) for r in results if (name := r["encoding"])}
    ).most_common()
    # Mac Roman often scores like cp1252, so the weights must not silence chardet's own choice.
    chosen = {results[0]["encoding"]} & {"mac-roman"}
    return [name for name, score in scores if score >= _CLOSE * scores[0][1] or name in chosen]


def read_text(
    whole: Text, source: str, is_heading: IsHeading, max_rows: int, may_be_list: bool
) -> Text:
    """Cut a text into rows. If it `may_be_list`, its lines may be single cells, commas and all."""
    (text,) = whole.records
    is_playlist = bool(may_be_list and re.search(r"(?m)^#EXT(M3U|INF)", text[:_SAMPLE]))
    top = (_PLAYLIST_TOP if is_playlist else _SEPARATOR_LINE).match(text)
    assert top
    text = text[top.end() :]
    _refuse_other_kinds(text, source, may_be_list)
    separator = "" if is_playlist else top[2] or _separator(text[:_SAMPLE], is_heading)
    _refuse_large(text, separator or ",", source, max_rows)
    records = _LINE.findall(text)
    is_quoted = text.startswith('"') or any(f'{before}"' in text for before in f"{separator}\r\n")
    if is_playlist:
        records, is_quoted = _tracks(records, source), False
    elif may_be_list and not top[2] and _is_a_list(records, separator, is_heading, source):
        # It may still be CSV with one column. If not, a quotation mark is like any other letter.
        lines, is_quoted = records, is_quoted and not source.lower().endswith(".txt")
        try:
            records = _records(lines, separator, source) if is_quoted else lines
        except InvalidInput:
            is_quoted = False
        separator = ""
    elif '"' in text or max(map(len, records), default=0) > csv.field_size_limit():
        records = _records(records, separator, source)
    if records and not records[-1].endswith(("\n", "\r")):  # It may not stay last.
        records[-1] += records[0][len(records[0].rstrip("\r\n")) :] or "\n"
    preamble = whole.preamble + top[0]
    return Text(records, whole.encoding, preamble, whole.guesses, separator, is_quoted, is_playlist)


def _refuse_other_kinds(text: str, source: str, may_be_list: bool) -> None:
    is_json = bool(_JSON.match(text[:400]))
    if is_json and may_be_list:  # Its first item may only begin with a bracket.
        try:
            json.loads(text)
        except (ValueError, RecursionError):
            is_json = False
    if is_json or _DOCUMENT.match(text[:_SAMPLE]):
        kind = "JSON" if is_json else "a document"
        raise InvalidInput(f"{source} is {kind}, not a table; save the list as CSV or xlsx")


def _refuse_large(text: str, separator: str, source: str, max_rows: int) -> None:
    """Count in the text itself, before any row is made."""
    lines, mark = max(map(text.count, "\r\n")), re.escape(separator)
    if lines > (room := max_rows + HEADER_WITHIN):
        filled = re.finditer(rf"[^\s{mark}][^\r\n]*", re.sub('"[^"]*"', "_", text))
        if next(islice(filled, room, None), None):
            raise too_many_rows(source, max_rows)
    if MAX_CELLS < (cells := text.count(separator) + lines) <= 4 * MAX_CELLS:
        # Spreadsheets pad rows with empty cells, which cost little.
        cells = re.sub(rf"(?<!{mark}){mark}++(?=[\r\n])", "", text).count(separator) + lines
    if cells > MAX_CELLS:
        raise InvalidInput(f"{source} has over {MAX_CELLS:,} cells, which is the limit")


def _records(lines: list[str], separator: str, source: str) -> list[str]:
    """Join the lines of each row.

    Stray quotation marks are forgiven, as in a spreadsheet, unless one swallows the rows below it.
    """
    reader = csv.reader(chain(lines, "\n"), delimiter=separator, skipinitialspace=True)
    records, start = list[str](), 0
    try:
        for _ in reader:
            spanned = lines[start : reader.line_num]
            if reader.line_num > start + 1:
                next(csv.reader(spanned, reader.dialect, strict=True))
            if spanned:
                records.append("".join(spanned))
            start = reader.line_num
    except csv.Error as error:
        problem = 'a quotation mark (") is not closed; remove or close it'
        if "limit" in str(error):
            problem = (
                f"a cell has over {csv.field_size_limit():,} characters; shorten it, or close its "
                "quotation mark"
            )
        raise InvalidInput(f"{source}, row {len(records) + 1:,}: {problem}") from None
    return records


def _tracks(lines: list[str], source: str) -> list[str]:
    """In an extended M3U playlist, the lines that begin with # describe the next file."""
    tracks, start = [], 0
    for end, line in enumerate(lines, 1):
        if line.strip()[:1] not in "#":
            tracks.append("".join(lines[start:end]))
            start = end
    if rest := "".join(lines[start:]).strip():
        raise InvalidInput(f"{source} ends with {shown(rest)}, which belongs to no file; remove it")
    return tracks


def _separator(sample: str, is_heading: IsHeading) -> str:
    """Prefer the separator that reveals known headings, then the one that splits rows alike."""

    def merit(separator: str) -> tuple[int, float]:
        records = _first_rows(io.StringIO(sample, newline=None), separator)
        if not (split := [record for record in records if len(record) > 1]):
            return 0, 0
        known = (list(filter(is_heading, trimmed(cells[:50]))) for cells in split[:HEADER_WITHIN])
        return max(map(len, known)), Counter(map(len, split)).most_common(1)[0][1] / len(records)

    present = [separator for separator in _SEPARATORS if separator in sample]
    return max(present, key=merit, default=",")


def _first_rows(lines: Iterable[str], separator: str) -> list[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with contextlib.suppress(csv.Error):
        return list(islice(filter(trimmed, reader), 200))
    return []


def _is_a_list(lines: list[str], separator: str, is_heading: IsHeading, source: str) -> bool:
    """In a list, a comma is part of an item, as in "Earth, Wind & Fire"."""
    rows = _first_rows(lines, separator)
    if headers := [cells for cells in rows[:HEADER_WITHIN] if any(map(is_heading, cells[:50]))]:
        return len(headers[0]) == 1 and max(map(len, headers)) == 1
    singles = [len(cells) == 1 for cells in rows]
    is_prose = separator == "," and not source.lower().endswith(".csv")
    is_prose = is_prose and not re.search(r",\S", "".join(lines[:200]))
    return 2 * sum(singles) >= len(rows) or (is_prose and any(singles[1:]))


def to_csv(rows: Iterable[Sequence[str]]) -> str:
    """Return the rows as CSV, with an apostrophe before any cell that looks like a formula."""
    lines = []
    for row in rows:
        line = io.StringIO()
        cells = [f"'{cell}" if _FORMULA.match(cell) else cell for cell in row]
        # A spreadsheet set to split at semicolons or tabs would start a new cell there.
        risky = any(";" in cell or "\t" in cell for cell in cells)
        csv.writer(line, quoting=csv.QUOTE_ALL if risky else csv.QUOTE_MINIMAL).writerow(cells)
        lines.append(line.getvalue().removesuffix("\r\n"))
    return "\n".join([*lines, ""])


def unguarded(cell: str) -> str:
    """Undo what `to_csv` does to a cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
