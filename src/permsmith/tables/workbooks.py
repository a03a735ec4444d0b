"""Reads xlsx, xls and ods workbooks."""

import datetime
import io
import pickle
import re
import subprocess
import sys
import zipfile

from permsmith._core.errors import InvalidInput
from permsmith._core.extras import require_extra
from permsmith.tables import workbook_process
from permsmith.tables.limits import LARGEST_UNPACKED, MIB, MOST_CELLS
from permsmith.tables.table import Row, Sheet, Table, trimmed

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SECONDS = 120
_OUT_OF_ROOM = re.compile("memory allocation|MemoryError|Cell limit")
# A number format that pads a whole number with zeros, such as 00000 or 000\-00\-0000.
_PADDING = re.compile(r"0[0 -]*0")


def is_workbook(content: bytes) -> bool:
    """Go by content: some sites export text under the name .xls."""
    return content.startswith((_ZIP, _COMPOUND_FILE))


def read_workbook(content: bytes, source: str) -> list[Table]:
    """Return each visible sheet that has cells."""
    libraries = ("python_calamine", "openpyxl" if content.startswith(_ZIP) else "xlrd")
    require_extra("roster", f"reading the workbook {source}", *libraries)
    tables = []
    try:
        found = _sheets(content)
    except InvalidInput as cause:
        raise InvalidInput(f"{source} cannot be read as a workbook: {cause}") from None
    for sheet in map(Sheet._make, found):
        cells = (trimmed(shown_cells(sheet, top)) for top in range(len(sheet.values)))
        if rows := [Row(number, row) for number, row in enumerate(cells, 1) if row]:
            tables.append(Table(source, rows, sheet=sheet))
    return tables


def shown_cells(sheet: Sheet, top: int) -> list[str]:
    """Return a row, counted from 0, as text. A number keeps all its digits, and leading zeros."""
    return [
        value if isinstance(value, str) else _text(value, sheet.formats.get((top, left), ""))
        for left, value in enumerate(sheet.values[top])
    ]


def _text(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, float):
        value = int(value) if value.is_integer() else f"{value:.15g}"
    text, mask = str(value), re.sub(r'[\\"]|\[\$-\w+\]', "", number_format)
    if text.isdigit() and _PADDING.fullmatch(mask) and len(text) <= mask.count("0"):
        return mask.replace("0", "{}").format(*text.zfill(mask.count("0")))
    return text


def _sheets(content: bytes) -> list[tuple[object, ...]]:
    """Have another process read the workbook. Raises InvalidInput with the cause of a failure."""
    if (unpacked := _unpacked_size(content)) > LARGEST_UNPACKED:
        raise InvalidInput(
            f"it unpacks to {unpacked // MIB:,} MiB, and the limit is {LARGEST_UNPACKED // MIB} MiB"
        )
    limits = str(MOST_CELLS), str(LARGEST_UNPACKED)
    command = [sys.executable, "-P", workbook_process.__file__, *limits]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise InvalidInput(f"it took over {_SECONDS} seconds; save the list as CSV") from None
    if done.returncode == 0:
        return list(pickle.loads(done.stdout))
    said = done.stderr.decode(errors="replace").strip()
    last_line = said.rpartition("\n")[2][:200]
    if "is encrypted" in last_line or "EncryptedPackage".encode("utf-16-le") in content:
        raise InvalidInput("it is locked with a password; save a copy without one")
    if done.returncode == workbook_process.TOO_LARGE or _OUT_OF_ROOM.search(said):
        raise InvalidInput(
            f"it has over {MOST_CELLS:,} cells or {LARGEST_UNPACKED // MIB} MiB of text, which is "
            "the limit. Empty cells count too, so delete any cell far outside the table, or save "
            "the list as CSV"
        )
    if last_line.startswith(("ImportError", "ModuleNotFoundError")):
        raise InvalidInput(f"a library did not load ({last_line}); install permsmith[roster] again")
    if done.returncode == workbook_process.DAMAGED:
        raise InvalidInput(f"it is damaged or another kind of file ({last_line}); save it as CSV")
    raise InvalidInput(
        f"permsmith or one of its libraries failed ({last_line}). The file may be fine; save it "
        "as CSV, and please report this"
    )


def _unpacked_size(content: bytes) -> int:
    if not content.startswith(_ZIP):
        return len(content)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return sum(entry.file_size for entry in archive.infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        raise InvalidInput("it is damaged or incomplete; save or download it again") from None
