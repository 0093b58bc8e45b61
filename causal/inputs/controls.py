"""The controls X: numeric columns, categories, and the user's own frame."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from causal.inputs import tables
from causal.inputs.labels import Category
from causal.inputs.tables import Table
from causal.language import InputError, translate
from causal.utils.checks import quote_names, require_memory
from causal.utils.types import Array, ArrayLike, DataFrame, Indices, Series

MAX_DUMMY_LEVELS = 100  # the default learner treats a category with more levels as a fixed effect
NUMERIC_TEXT = re.compile(r"[^\w]*(?:[A-Z]{0,3}[$€£])?[-+−]?[\d\s.,']*\d(?:[eE][-+]?\d+)?[^\w]*")  # 12,5 $1,200 (3%)


@dataclass(frozen=True, eq=False)
class Controls:
    numeric: Table  # may hold NaN, for a learner that accepts it
    categories: tuple[Category, ...] = ()
    frame: DataFrame | None = None  # for a pipeline that selects columns by name or type
    conversion_error: str | None = None  # why a column of `frame` is neither numeric nor a category
    input_names: tuple[str, ...] = ()  # in the user's order, if there are categories

    def __len__(self) -> int:
        return len(self.numeric.values)

    @property
    def column_count(self) -> int:
        return self.numeric.values.shape[1] + sum(len(category.levels) for category in self.categories)

    @property
    def is_empty(self) -> bool:
        return not self.column_count and not self.conversion_error

    @cached_property
    def is_finite(self) -> bool:
        has_all_labels = all(category.codes.min() >= 0 for category in self.categories)
        return has_all_labels and not len(self.numeric.find_nonfinite_columns())

    @property
    def large_categories(self) -> list[Category]:
        return [category for category in self.categories if is_large_category(category)]

    @cached_property
    def table(self) -> Table:
        """The numeric columns and the dummies of every category."""
        return self.append_dummies(list(self.categories))

    @cached_property
    def compact_table(self) -> Table:
        """`table` without the dummies of `large_categories`."""
        small_categories = [category for category in self.categories if not is_large_category(category)]
        return self.append_dummies(small_categories) if self.large_categories else self.table

    @cached_property
    def input_order(self) -> Indices:
        """The columns of `table` in the user's order, with each category's dummies at its position."""
        sources = [*self.numeric.names, *(name for name, _, levels in self.categories for _ in levels)]
        positions = {name: index for index, name in enumerate(self.input_names)}
        return np.argsort([positions.get(name, len(positions)) for name in sources], kind="stable")

    def append_dummies(self, categories: list[Category]) -> Table:
        """Return the numeric columns followed by the dummies of `categories`, in the order of pd.get_dummies."""
        if not categories:
            return self.numeric
        labels = self.numeric.names + tuple(f"{name}={level}" for name, _, levels in categories for level in levels)
        names = quote_names([category.name for category in categories])
        require_memory(len(self) * len(labels), t"One-hot X columns {names}", t"Merge rare levels.")
        values, start = np.zeros((len(self), len(labels))), len(self.numeric.names)
        values[:, :start] = self.numeric.values
        for _, codes, levels in categories:
            values[codes >= 0, start + codes[codes >= 0]] = 1
            values[codes < 0, start : start + len(levels)] = np.nan
            start += len(levels)
        return Table("X", values, labels)

    def select_rows(self, rows: Indices | Array) -> Controls:
        categories = tuple(category.select_rows(rows) for category in self.categories)
        frame = None if self.frame is None else self.frame.iloc[rows]
        return replace(self, numeric=self.numeric.select_rows(rows), categories=categories, frame=frame)

    def overwrite_unused_rows(self, is_used: Array) -> Controls:
        """Copy a used row over each of the others, so that validation ignores them and keeps the row numbers."""
        return self if is_used.all() else self.select_rows(np.where(is_used, np.arange(len(self)), is_used.argmax()))

    def check_values(self, accepts_frame: bool = False, accepts_nan: bool = False) -> None:
        """Raise InputError if a column is unusable by a learner with these capabilities."""
        if self.conversion_error and not (accepts_frame and self.frame is not None):
            raise ValueError(self.conversion_error)
        if self.is_finite:
            return
        if accepts_nan:
            replace(self.numeric, values=np.where(np.isinf(self.numeric.values), np.inf, 0)).check_finite()
            return
        self.numeric.check_finite()
        for name, codes, _ in self.categories:
            Table("X", np.where(codes < 0, np.nan, 0.0)[:, None], (name,)).check_finite()

    def drop_columns(self, names: list[str]) -> Controls:
        """Remove numeric columns, whole categories, or single levels such as "region=north"."""
        known = [*self.numeric.names, *(category.name for category in self.categories)]
        levels = [name for name in names if name not in known and name in self.table.names]
        if (unknown := [name for name in names if name not in known + levels]) or not names:
            raise InputError(t"Name controls to benchmark among {quote_names(known, 20)}; got {unknown}.")
        categories = [category for category in self.categories if category.name not in names]
        numeric = self.numeric
        if levels:
            numeric, categories = self.append_dummies(categories), []
        numeric = numeric.select_columns([j for j, name in enumerate(numeric.names) if name not in names])
        if not (numeric.values.size or categories):  # a learner needs at least one column
            numeric = Table("X", np.zeros((len(self), 1)))
        frame = self.frame
        if frame is not None:  # a pipeline still selects the dropped columns by name, so they become constants
            frame = frame.assign(**{name: frame[name].iloc[[0] * len(self)].array for name in names if name in frame})
        return replace(self, numeric=numeric, categories=tuple(categories), frame=frame)


def is_large_category(category: Category) -> bool:
    return len(category.levels) > MAX_DUMMY_LEVELS and bool(category.codes.min() >= 0)


def read_category(column: Series, name: str) -> Category | None:
    """Return a categorical or text column as a Category, and None for any other column."""
    import pandas as pd

    if column.dtype == "category":
        category = column.cat.remove_unused_categories().cat
        words = [level for level in category.categories if isinstance(level, str)]
        if words and len(category.categories) - len(words) > max(len(words), 10):
            raise InputError(
                t"X column '{name}' is a category whose levels are numbers, apart from labels such as {words[0]!r}. "
                t"Read a Stata file with convert_categoricals=False or, if these are codes, use "
                t".astype(str).astype('category')."
            )
        return Category(name, category.codes.to_numpy(np.intp), list(category.categories))
    if column.dtype.kind not in "OUS":
        return None
    counts = column.value_counts(sort=False)
    if not any(isinstance(value, str) for value in counts.index):
        return None
    numeric_counts = counts[[bool(NUMERIC_TEXT.fullmatch(str(value).strip())) for value in counts.index]]
    if numeric_counts.sum() > counts.sum() / 2 or len(numeric_counts) > max(len(counts) / 2, 10):
        example, words = str(numeric_counts.index[0]), counts.index.difference(numeric_counts.index, sort=False)
        also = translate(t", and also {words[0]!r}") if len(words) else ""
        raise InputError(
            t"X column '{name}' holds text that looks like numbers, such as {example!r}{also}. Convert it with "
            t"pd.to_numeric (or read the file with decimal= and thousands=), or, if these are codes, mark it with "
            t".astype('category')."
        )
    if len(counts) > 0.8 * len(column):
        raise InputError(
            t"X column '{name}' holds text that differs in nearly every row, such as {str(counts.index[0])!r}, as an "
            t"id or a date would. Drop it, or convert it to a number or to a few categories."
        )
    stripped = {value: str(value).strip() or None for value in counts.index if not tables.is_missing(value)}
    codes, levels = pd.factorize(column.map(stripped), sort=True)
    return Category(name, codes, list(levels))


def read_frame(frame: Any) -> Controls:
    names = tables.get_column_names(frame, "X")
    frame = frame.to_frame() if frame.ndim == 1 else frame
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in frame.dtypes):
        return Controls(Table("X", frame.to_numpy(float), names), frame=frame)
    numeric_names, numeric_columns, categories, errors = [], [], [], []
    for name, (_, column) in zip(names, frame.items()):
        try:
            if category := read_category(column, name):
                categories.append(category)
            else:
                numeric_columns.append(tables.convert_to_floats(column.to_numpy(), "X", name))
                numeric_names.append(name)
        except ValueError as error:
            errors.append(str(error))
    values = np.array(numeric_columns).reshape(len(numeric_names), len(frame)).T
    return Controls(Table("X", values, tuple(numeric_names)), tuple(categories), frame, next(iter(errors), None), names)


def contains_text(X: object) -> bool:
    """Return whether `X` is a list or array with text in its first row."""
    if not (isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.dtype.kind in "OUS")):
        return False
    values = np.asarray(X, object)
    return values.ndim in (1, 2) and any(isinstance(value, str) for value in values[:1].ravel())


def read_controls(X: ArrayLike) -> Controls:
    """Read any supported container. The caller must call `check_values` before fitting on it."""
    X = tables.convert_to_pandas(X)
    if contains_text(X):
        import pandas as pd

        return replace(read_frame(pd.DataFrame(np.asarray(X, object))), frame=None)
    controls = read_frame(X) if tables.is_pandas(X) else Controls(tables.read_array(X, "X"))
    if not len(controls):
        raise InputError(t"X has no rows. Pass at least one.")
    return controls
