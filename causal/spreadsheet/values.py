"""Convert a column of cells to numbers or to labels, without guessing at any number."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from causal.language import translate
from causal.spreadsheet.cells import UNCACHED_FORMULA, SpreadsheetError, get_match_key
from causal.utils.types import DataFrame, Series

# In a column of labels, all but the first are levels.
MISSING_NUMBERS = {"", "na", "n/a", "#n/a", "n/d", "#n/d", "nan", "null", "none", ".", "-"}
BOOLEANS = dict.fromkeys(
    ["yes", "true", "treated", "treatment", "sí", "si", "verdadero", "tratado", "tratamiento"], 1.0
)
BOOLEANS |= dict.fromkeys(["no", "false", "control", "untreated", "falso", "no tratado"], 0.0)
UNIT_SYMBOL = re.compile(r" ?(?:[A-Z]{0,3}[$€£¥₡₲]|S/\.?|%) ?")
TOTAL_TOLERANCE = 1e-4  # of a sum whose terms were rounded


def read_number(value: object) -> float:
    """Return the value of a number or of its plain text, and NaN for anything else."""
    try:
        return float(str(value))
    except ValueError:
        return math.nan


def find_missing_cells(column: Series, missing: Sequence[str | float]) -> Series:
    """Mark the cells that equal one of `missing`, as text or as a number."""
    texts, numbers = {"", *map(str, missing)}, set(map(read_number, missing)) - {math.nan}
    return column.map(lambda cell: str(cell) in texts or read_number(cell) in numbers).astype(bool)


def remove_unit_symbol(column: Series) -> Series:
    """Remove a currency or percent sign, if every cell but a plain zero has the same one."""
    symbols = {"".join(UNIT_SYMBOL.findall(str(cell))).strip() for cell in column if read_number(cell) != 0}
    return column.map(lambda cell: UNIT_SYMBOL.sub("", str(cell))) if len(symbols) == 1 and all(symbols) else column


def check_unambiguous(column: Series, decimal: str) -> None:
    """Raise SpreadsheetError if the decimal mark could be a thousands separator in every cell, as in 1.262."""
    texts = [cell for cell in column if isinstance(cell, str) and re.search(r"\d", cell)]
    like_thousands = rf"[-+]?(0|[1-9]\d{{0,2}}({re.escape(decimal)}\d{{3}})*)"
    marked = [text for text in texts if decimal in text]
    if marked and all(re.fullmatch(like_thousands, text) for text in texts):
        raise SpreadsheetError(
            t"In column '{column.name}', is {marked[0]} in the thousands? If so, set thousands={decimal!r} and "
            t"decimal={',' if decimal == '.' else '.'!r}. If it has decimals, set thousands=''."
        )


def advise_on_cell(text: str, column: Series) -> str:
    if UNIT_SYMBOL.search(text):
        return translate(t"Its cells are not all in one unit. Convert them in the file.")
    if re.fullmatch(r"[-+]?\d[\d., ']*", text):
        return translate(t"Set the marks that the file uses, such as decimal=',' and thousands='.' for 1.262,5.")
    if re.search(r"\d", text) and not text.startswith("#"):
        return translate(t"Leave only the number in the cell, in the file.")
    if not column.astype(str).str.contains(r"\d").any():
        return translate(
            t"List a control like this among the labels. Code a treatment or an outcome as numbers, in the file."
        )
    return translate(t"Correct the cell or, if it means no value, add it to missing=.")


def check_formulas_are_cached(column: Series) -> None:
    if len(rows := column.index[column == UNCACHED_FORMULA]):
        raise SpreadsheetError(
            t"Column '{column.name}', row {rows[0]}: the formula has no saved value. Open the file in a spreadsheet, "
            t"and save it."
        )


def parse_numbers(column: Series, decimal: str, thousands: str | None, missing: Sequence[str | float]) -> Series:
    check_formulas_are_cached(column)
    is_missing = find_missing_cells(column, missing) | column.astype(str).str.casefold().isin(MISSING_NUMBERS)
    cells = remove_unit_symbol(column[~is_missing])
    if thousands is None:
        check_unambiguous(cells, decimal)
    thousands = (
        " " if thousands and thousands.isspace() else thousands
    )  # as every kind of space has become in the cells
    digits = rf"(\d*|\d{{1,3}}({re.escape(thousands)}\d{{3}})+)" if thousands else r"\d*"
    number = re.compile(rf"[-+]?(?=\D?\d){digits}({re.escape(decimal)}\d*)?([eE][-+]?\d+)?")

    def parse_cell(row: int, cell: Any) -> float:
        text = str(cell).replace("−", "-")
        if isinstance(cell, int | float | np.number):
            return float(cell)
        if number.fullmatch(text):
            return float(text.replace(thousands or "_", "").replace(decimal, "."))
        if text.casefold() in BOOLEANS:
            return BOOLEANS[text.casefold()]
        advice = advise_on_cell(text, cells)
        raise SpreadsheetError(t"Column '{column.name}', row {row}: {text!r} is not a number. {advice}")

    values = type(column)([parse_cell(row, cell) for row, cell in cells.items()], cells.index, float)
    return values.mask(values.isin(list(map(read_number, missing)))).reindex(column.index)


def parse_labels(column: Series, missing: Sequence[str | float]) -> Series:
    """Return a categorical. Spellings with the same match key are one level, with its most frequent spelling."""
    check_formulas_are_cached(column)
    text = column.astype(str)
    spelling = {get_match_key(label): label for label in text.value_counts().index[::-1]}
    return text.map(get_match_key).map(spelling).mask(find_missing_cells(column, missing)).astype("category")


def check_no_totals(numbers: DataFrame) -> None:
    """Raise SpreadsheetError if one row is the sum of the others, wherever it stands and whatever its label.

    In one column that can happen by chance, unless the row is also the largest of many.
    """
    nonzero_counts, sizes = (numbers.fillna(0) != 0).sum(), numbers.abs()
    is_sum = ((2 * numbers - numbers.sum()).abs() < TOTAL_TOLERANCE * sizes) & (nonzero_counts > 3)
    is_largest = (sizes == sizes.max()) & (nonzero_counts > 10)
    is_total = (is_sum.sum(axis=1) >= np.maximum(numbers.count(axis=1) / 2, 2)) | (is_sum & is_largest).any(axis=1)
    if is_total.any():
        raise SpreadsheetError(t"Row {is_total.idxmax()} holds totals, not an observation. Delete it.")
