"""Read a study's columns from a CSV, Excel or Stata file, without guessing at any number."""

from collections.abc import Sequence
from pathlib import Path

from causal.language import translate
from causal.spreadsheet.cells import SpreadsheetError, normalise_cell, read_cells, select_data_rows
from causal.spreadsheet.values import check_no_totals, parse_labels, parse_numbers
from causal.utils.checks import quote_names
from causal.utils.types import DataFrame, Series


def read_spreadsheet(
    path: str | Path,
    numbers: Sequence[str],
    labels: Sequence[str] = (),
    *,
    sep: str = ",",
    decimal: str = ".",
    thousands: str | None = None,
    encoding: str = "utf-8-sig",
    missing: Sequence[str | float] = (),
    skip_rows: int = 0,
    sheet: str | int = 0,
) -> DataFrame:
    """Read the named columns of a .csv, .xlsx or .dta file. A cell that could be misread raises ValueError.

    Parameters
    ----------
    path : str or Path
        The file.
    numbers : list of str
        The columns to read as floats. Yes and no, in English or Spanish, become 1 and 0.
    labels : list of str
        The columns to read as categories. Only an empty cell is missing: "None" and "NA" are levels.
    sep, encoding : str
        The separator and the encoding of a CSV file.
    decimal, thousands : str
        The marks in numbers that are saved as text. `thousands=""` states that there is none.
    missing : list
        Further spellings of a missing value, such as -999.
    skip_rows, sheet : int, str or int
        The number of rows above the header, and the sheet of a workbook.

    Returns
    -------
    DataFrame
        Indexed by the row number in the file.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     _ = (path := Path(directory, "wages.csv")).write_text("wage;union\\n12,5;yes")
    ...     read_spreadsheet(path, ["wage", "union"], sep=";", decimal=",").to_numpy()
    array([[12.5,  1. ]])
    """
    import pandas as pd

    if decimal == thousands:
        raise SpreadsheetError(t"decimal and thousands are both {decimal!r}. Set one of them to another mark.")
    numbers, labels = ([normalise_cell(name) for name in names] for names in (numbers, labels))
    expected_names = list(dict.fromkeys([*numbers, *labels]))
    label_names = [name for name in labels if name not in numbers]
    cells, advice = read_cells(Path(path), expected_names, label_names, sep, encoding, skip_rows, sheet)
    rows = select_data_rows(cells, expected_names, advice)
    columns = {name: parse_numbers(rows[name], decimal, thousands, missing) for name in numbers}
    check_no_totals(pd.DataFrame(columns, rows.index))
    columns |= {name: parse_labels(rows[name], missing) for name in label_names}
    frame = pd.DataFrame(columns)[expected_names].dropna(how="all")
    if empty := [name for name in expected_names if frame[name].isna().all()]:
        raise SpreadsheetError(t"The columns {quote_names(empty)} hold no values. Fill them in, or leave them out.")
    return frame


def overview(frame: DataFrame) -> DataFrame:
    """Summarise each column, so that a wrong range or a duplicated level is visible before any fit.

    Parameters
    ----------
    frame : DataFrame
        The result of `read_spreadsheet`.

    Returns
    -------
    DataFrame
        The number of missing and of distinct values, and the range or levels, of each column.

    Examples
    --------
    >>> import pandas as pd
    >>> overview(pd.DataFrame({"wage": [12.5, 20]})).loc["wage", "values"]
    'from 12.5 to 20'
    """
    import pandas as pd

    def describe_values(column: Series) -> str:
        if column.dtype == "category":
            return quote_names(list(column.cat.categories), 4)
        return translate(t"from {column.min():.6g} to {column.max():.6g}")

    table = {translate(t"missing"): frame.isna().sum(), translate(t"distinct"): frame.nunique()}
    return pd.DataFrame(table | {translate(t"values"): [describe_values(column) for _, column in frame.items()]})
