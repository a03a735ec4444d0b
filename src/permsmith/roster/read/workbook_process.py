"""Run as a script: reads a workbook from standard input and prints its sheets as JSON.

calamine aborts the process when a damaged or sparse sheet asks for more memory than there is, so
it gets a process of its own. This file imports nothing from permsmith, to start quickly.
"""

import contextlib
import datetime
import io
import json
import sys

TOO_LARGE = 3
_MEMORY = 2 << 30


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds")
    return str(value)


def _main(most_cells: int, most_text: int) -> int:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = {}
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        last_row, last_column = sheet.end or (0, 0)
        if (most_cells := most_cells - (last_row + 1) * (last_column + 1)) < 0:
            return TOO_LARGE
        rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        # A household is often one cell merged down its members' rows.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1] if left <= last_column else ():
                if any(row):
                    row[left] = rows[top][left]
        if (most_text := most_text - sum(len(cell) for row in rows for cell in row)) < 0:
            return TOO_LARGE
        sheets[about.name] = rows
    print(json.dumps(sheets))
    return 0


if __name__ == "__main__":
    sys.exit(_main(*map(int, sys.argv[1:])))
