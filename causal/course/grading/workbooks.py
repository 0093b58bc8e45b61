"""Update a table in a workbook that its user also edits. Whatever they typed is kept.

A hidden sheet records what was last written to each cell, so a cell that differs from it was typed. Text is typed as
text: an id keeps its leading zeros, and =name is not a formula.
"""

import io
import re
import shutil
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font

from causal.course.console import CommandError
from causal.course.files import write_atomically
from causal.results.escaping import collapse_whitespace

BASELINE_SHEET = "_baseline"
MAX_HEADER_ROW = 20


class Column(NamedTuple):
    key: str
    header: str
    pattern: str  # matches the header in either language


class Total(NamedTuple):
    """A live sum of the cells of these columns."""

    keys: Sequence[str]


def open_workbook(path: Path) -> Workbook:
    try:
        return load_workbook(path) if path.exists() else Workbook()
    except Exception as error:  # a damaged workbook can raise nearly anything
        raise CommandError(t"{path} cannot be read ({error}). Restore it from backups/, or move it away.") from error


def save_workbook(book: Workbook, path: Path) -> None:
    """Keep a copy of the previous file too, since openpyxl does not preserve every kind of drawing."""
    book.save(content := io.BytesIO())
    try:
        if path.exists():
            (directory := path.parent / "backups").mkdir(exist_ok=True)
            names = (directory / f"{path.stem} {datetime.now():%Y-%m-%d} {number}.xlsx" for number in count(1))
            shutil.copy(path, next(name for name in names if not name.exists()))
        write_atomically(path, content.getvalue())
    except PermissionError as error:
        raise CommandError(t"{path} cannot be written. If it is open in a spreadsheet, close it.") from error


def write_cell(cell: Any, value: object) -> None:
    cell.value = collapse_whitespace(value) if isinstance(value, str) else value
    if isinstance(value, str):
        cell.data_type, cell.number_format = "s", "@"


def describe_content(value: object) -> str:
    """Return a text to compare by. A formula's references are left out, since sorting or inserting changes them."""
    text = "" if value is None else collapse_whitespace(str(value)).removesuffix(".0")
    return re.sub(r"[A-Z]+\d+", "#", text) if text.startswith("=SUM(") else text


def find_header(book: Workbook, path: Path, columns: Sequence[Column]) -> tuple[Any, int]:
    """Return the sheet and the row with the most of the headers. The first of `columns` must be among them."""
    candidates = [
        (sum(any(re.fullmatch(column.pattern, str(value)) for value in row) for column in columns), sheet, number)
        for sheet in book.worksheets
        for number, row in enumerate(sheet.iter_rows(max_row=min(sheet.max_row, MAX_HEADER_ROW), values_only=True), 1)
        if columns[0].header in row and sheet.title != BASELINE_SHEET
    ]
    if path.exists() and not candidates:
        raise CommandError(t"{path} has no column headed {columns[0].header!r}. Restore that heading.")
    return max(candidates, key=lambda candidate: candidate[0], default=(0, book.active, 1))[1:]


def locate_columns(sheet: Any, header_row: int, columns: Sequence[Column]) -> dict[str, int]:
    """Return the index of each column. A new one goes last, since inserting would break the user's formulas."""
    indices = {}
    for column in columns:
        matches = [cell for cell in sheet[header_row] if re.fullmatch(column.pattern, str(cell.value))]
        is_empty = sheet.max_column == 1 and sheet.cell(header_row, 1).value is None
        cell = matches[0] if matches else sheet.cell(header_row, 1 if is_empty else sheet.max_column + 1)
        write_cell(cell, column.header)
        if not matches:
            cell.font = Font(bold=True)
        indices[column.key] = cell.column
    return indices


def update_table(
    path: Path, columns: Sequence[Column], id_keys: Sequence[str], rows: Sequence[Mapping[str, Any]]
) -> None:
    """Write `rows`, which the columns `id_keys` identify, into every cell that the user has not typed in."""
    book = open_workbook(path)
    sheet, header_row = find_header(book, path, columns)
    is_new, indices = not path.exists(), locate_columns(sheet, header_row, columns)
    stored = book[BASELINE_SHEET] if BASELINE_SHEET in book else book.create_sheet(BASELINE_SHEET)
    baseline = {(row_id, key): text or "" for row_id, key, text in stored.iter_rows(max_col=3, values_only=True) if key}
    row_numbers = {
        "|".join(describe_content(sheet.cell(number, indices[key]).value) for key in id_keys): number
        for number in range(sheet.max_row, header_row, -1)
    }
    contents = {"|".join(describe_content(row[key]) for key in id_keys): row for row in rows}
    withdrawn = {row_id: dict[str, Any]() for row_id, _ in baseline if row_id not in contents and row_id in row_numbers}
    for row_id, row in (contents | withdrawn).items():
        number = row_numbers.get(row_id) or sheet.max_row + 1
        earlier = {key: sheet.cell(number, index).value for key, index in indices.items()}
        for key, index in indices.items():
            cell, value, text = sheet.cell(number, index), row.get(key), describe_content(earlier[key])
            # Release 0.2.0 kept no baseline, so its cells count as typed, except for a total that adds up.
            terms = [earlier[each] for each in value.keys] if isinstance(value, Total) else []
            total = describe_content(sum(term for term in terms if isinstance(term, int | float))) if terms else ""
            is_typed = text != baseline.get((row_id, key), total)
            if (is_typed and text) or (key in id_keys and not row):
                if text == describe_content(value):
                    baseline[row_id, key] = text
                continue
            if isinstance(value, Total):
                cell.value = f"=SUM({','.join(sheet.cell(number, indices[each]).coordinate for each in value.keys)})"
            else:
                write_cell(cell, value)
            baseline[row_id, key] = describe_content(cell.value)
    stored.sheet_state = "hidden"
    for number, ((row_id, key), text) in enumerate(baseline.items(), start=1):
        for index, value in enumerate((row_id, key, text), start=1):
            write_cell(stored.cell(number, index), value)
    if is_new:
        sheet.freeze_panes = "C2"
        for cells in sheet.columns:
            width = max(len(str(cell.value or "")) for cell in cells if cell.data_type != "f")
            sheet.column_dimensions[cells[0].column_letter].width = min(width + 3, 100)
    save_workbook(book, path)
