"""Read the cells of a CSV, Excel or Stata file as they are, and find the table among them."""

import difflib
import unicodedata
import zipfile
from pathlib import Path
from typing import Any

from causal.language import InputError, translate
from causal.utils.checks import quote_names
from causal.utils.types import DataFrame

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
UNSUPPORTED_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers", ".sav", ".sas7bdat", ".rds", ".rdata", ".parquet", ".zip")
MAX_WORKBOOK_BYTES = 200_000_000  # once uncompressed: about five million cells
UNCACHED_FORMULA = "=…"
TOTAL_LABELS = {"total", "totals", "totales", "subtotal", "grand total", "total general"}


class SpreadsheetError(InputError):
    """The fault is in the file, so a notebook shows the message without the library's traceback."""

    def _render_traceback_(self) -> list[str]:
        return [f"ValueError: {self}"]


def normalise_cell(cell: Any) -> Any:
    """Collapse the whitespace of text, and compose its accents (NFC)."""
    return " ".join(unicodedata.normalize("NFC", cell).split()) if isinstance(cell, str) else cell


def get_match_key(cell: object) -> str:
    """Return a key that ignores case, character width and a final full stop."""
    return unicodedata.normalize("NFKC", str(cell)).casefold().rstrip(".\0")


def read_workbook_cells(path: Path, sheet: str | int) -> DataFrame:
    """Return the rows and columns that hold a value. Merged cells fill down, and an error cell is empty."""
    import openpyxl
    import pandas as pd

    def load_sheet(data_only: bool) -> Any:
        book = openpyxl.load_workbook(path, data_only=data_only)
        if sheet not in (*book.sheetnames, *range(len(book.worksheets))):
            raise SpreadsheetError(
                t"{path.name} has no sheet {sheet!r}. Set sheet= to one of {quote_names(book.sheetnames, 20)}."
            )
        return book[sheet] if isinstance(sheet, str) else book.worksheets[sheet]

    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise SpreadsheetError(t"{path.name} is too large a workbook. Save its sheet as CSV UTF-8.")
    worksheet = load_sheet(data_only=False)  # its `_cells` omits the empty ones, however distant the last is
    formulas = {position for position, cell in worksheet._cells.items() if cell.data_type == "f"}
    worksheet = load_sheet(data_only=True) if formulas else worksheet
    rows: dict[int, dict[int, Any]] = {}
    for (row, column), cell in worksheet._cells.items():
        value = (
            UNCACHED_FORMULA
            if cell.value is None and cell.data_type == "n" and (row, column) in formulas
            else cell.value
        )
        if value is not None and cell.data_type != "e":
            rows.setdefault(row, {})[column] = int(value) if isinstance(value, float) and value.is_integer() else value
    for merged in worksheet.merged_cells.ranges:
        value = rows.get(merged.min_row, {}).get(merged.min_col, "")
        for row in range(merged.min_row + 1, merged.max_row + 1):
            if row in rows:
                rows[row][merged.min_col] = value
    return pd.DataFrame(list(rows.values()), pd.Index(rows, dtype=int), dtype=object).sort_index().sort_index(axis=1)


def read_stata_cells(path: Path, label_names: list[str]) -> DataFrame:
    """Return the codes of most variables, and the value labels of those in `label_names`. The header is row 0."""
    import pandas as pd

    frame, keys = pd.read_stata(path, convert_categoricals=False), set(map(get_match_key, label_names))
    if columns := [name for name in frame if get_match_key(name) in keys]:
        frame[columns] = pd.read_stata(path, columns=columns)
    return pd.DataFrame([frame.columns, *frame.to_numpy(object)], dtype=object)


def read_text_cells(path: Path, expected_names: list[str], sep: str, encoding: str, skip_rows: int) -> DataFrame:
    import pandas as pd

    try:
        cells = pd.read_csv(
            path, sep=sep, encoding=encoding, header=None, dtype=object, na_filter=False, skiprows=skip_rows,
            skip_blank_lines=False,
        )  # fmt: skip
    except UnicodeError:
        raise SpreadsheetError(
            t"{path.name} is not {encoding} text. If Excel on Windows saved it, set encoding='cp1252' ('utf-16' "
            t"for Unicode text). Or save it again as CSV UTF-8, or as .xlsx."
        ) from None
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        default_advice = translate(
            t"Look for a row with too many separators or an unclosed quote ({str(error).strip()})."
        )
        advice = suggest_layout_fix(path, expected_names, sep, skip_rows) or default_advice
        raise SpreadsheetError(t"{path.name} does not read as one table. {advice}") from None
    return cells.set_axis(cells.index + skip_rows + 1)


def read_cells(
    path: Path,
    expected_names: list[str],
    label_names: list[str],
    sep: str,
    encoding: str,
    skip_rows: int,
    sheet: str | int,
) -> tuple[DataFrame, str]:
    """Return every cell unparsed, indexed by its row number in the file, and advice in case a column is not found."""
    if not path.is_file():
        raise FileNotFoundError(translate(t"There is no file at {path.resolve()}. Check its name and its folder."))
    if not path.stat().st_size:
        raise SpreadsheetError(t"{path.name} is empty. Save it again.")
    if (suffix := path.suffix.lower()) in UNSUPPORTED_SUFFIXES:
        raise SpreadsheetError(t"{path.name} is not a .csv, .xlsx or .dta file. Save it as one of those.")
    if suffix not in (*WORKBOOK_SUFFIXES, ".dta"):
        cells = read_text_cells(path, expected_names, sep, encoding, skip_rows)
        return cells.fillna("").map(normalise_cell), suggest_layout_fix(path, expected_names, sep, len(cells))
    try:
        cells = (
            read_stata_cells(path, label_names)
            if suffix == ".dta"
            else read_workbook_cells(path, sheet).loc[skip_rows + 1 :]
        )
    except SpreadsheetError, ImportError:
        raise
    except Exception as error:  # a damaged file can raise nearly anything
        raise SpreadsheetError(t"{path.name} cannot be read ({error}). Save it again as .xlsx or .csv.") from error
    if cells.empty:
        raise SpreadsheetError(t"The sheet {sheet!r} of {path.name} is empty. Set sheet= to the name of another.")
    return cells.fillna("").map(normalise_cell), ""


def suggest_layout_fix(path: Path, expected_names: list[str], sep: str, skip_rows: int) -> str:
    """Return the `sep` or `skip_rows` that the header line implies, or "" if the given ones match it."""
    with path.open(encoding="latin-1") as file:
        lines = [file.readline() for _ in range(50)]
    number = max(
        range(len(lines)), key=lambda i: sum(name.casefold() in lines[i].casefold() for name in expected_names)
    )
    if (separator := max([sep, *",;\t|"], key=lines[number].count)) != sep:
        return translate(t"Its columns are separated by {separator!r}: set sep={separator!r}.")
    if number > skip_rows:
        return translate(t"The columns' names are in row {number + 1}: set skip_rows={number}.")
    return ""


def select_data_rows(cells: DataFrame, expected_names: list[str], advice: str) -> DataFrame:
    """Return the expected columns below their header row, without empty rows, repeated headers or footnotes."""
    names_by_key = {get_match_key(name): name for name in expected_names}
    header_row = cells.head(50).map(get_match_key).isin(list(names_by_key)).sum(axis=1).idxmax()
    headers = [str(cell) for cell in cells.loc[header_row]]
    names = [
        name if names_by_key.get(get_match_key(name)) in headers else names_by_key.get(get_match_key(name), name)
        for name in headers
    ]
    for name in expected_names:
        if names.count(name) > 1:
            raise SpreadsheetError(t"Two columns are named '{name}'. Rename one in the file.")
        if name not in names:
            if matches := difflib.get_close_matches(name, names, 1):
                advice = translate(t"Did you mean '{matches[0]}'?")
            advice = advice or translate(t"Use one of {quote_names(names, 20)}, or check the sheet and the encoding.")
            raise SpreadsheetError(t"The file has no column '{name}'. {advice}")
    rows = cells.loc[header_row + 1 :]
    rows = rows[((rows != "") & (rows != cells.loc[header_row])).any(axis=1)]
    is_note = (rows.iloc[:, 1:] == "").all(axis=1) & rows.iloc[:, 0].astype(str).str.contains(r"[^\W\d].*\s")
    rows = rows[~is_note[::-1].cummin()[::-1]] if rows.shape[1] > 1 else rows
    if rows.empty:
        raise SpreadsheetError(t"The file has no rows below the columns' names. Check the sheet, or add the data.")
    if any(str(cell).casefold().rstrip(":") in TOTAL_LABELS for cell in rows.iloc[-1]):
        raise SpreadsheetError(t"Row {rows.index[-1]} holds totals, not an observation. Delete it.")
    return rows.set_axis(names, axis=1)[expected_names]
