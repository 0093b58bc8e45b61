"""Controls that a split hides from the learner: they vary in a test set, and hardly in its training set."""

from collections.abc import Iterator

import numpy as np

from causal.inputs.fixed_effects import FixedEffects
from causal.inputs.sample import Sample
from causal.language import InputError
from causal.utils.arrays import sample_row_indices
from causal.utils.checks import quote_names
from causal.utils.types import Array, Indices, Split

MAX_HIDDEN_SHARE = 0.25  # a control is hidden if a training set has at most this share of its expected nonzero rows
MIN_EFFECT_ROWS = 5  # a hidden column or level with fewer rows is a rare value, not a fixed effect
MIN_AFFECTED_SHARE = 0.05  # of all rows, for hidden effects to matter


def find_hidden_columns(sample: Sample, split: Split) -> Iterator[tuple[str, Array]]:
    """Yield each sparse control that varies almost only in one test set: its name, and its values less its mode.

    An example is a firm's dummy when whole states are held out.
    """
    x = sample.x.compact_table
    subsample = np.sort(x.values[sample_row_indices(len(sample), 51)], axis=0)
    modes = subsample[len(subsample) // 2]
    sparse = np.flatnonzero((subsample == modes).mean(axis=0) > 0.5)
    if not len(sparse):
        return
    is_nonzero = (x.values[:, sparse] != modes[sparse]) & ~np.isnan(x.values[:, sparse])
    is_hidden, totals = np.zeros(len(sparse), bool), is_nonzero.sum(axis=0)
    for train, test in split:
        is_unseen = is_nonzero[train].sum(axis=0) <= MAX_HIDDEN_SHARE * totals * len(train) / len(sample)
        is_hidden |= is_unseen & is_nonzero[test].any(axis=0)
    for j in sparse[is_hidden]:
        yield x.names[j], np.nan_to_num(x.values[:, j] - modes[j])


def make_extrapolation_splines(sample: Sample, split: Split) -> Iterator[Array]:
    """Yield a spline basis for each control whose test values lie outside its training values, as time's can."""
    x = sample.x.numeric.values
    if not sample.has_user_splits or len(split) > len(sample) / 20:
        return
    is_extrapolated = np.ones(x.shape[1], bool)
    for train, test in split:
        x_test, x_train = x[test[sample_row_indices(len(test), 200)]], x[train[sample_row_indices(len(train), 200)]]
        is_extrapolated &= ((x_train >= x_test.min(axis=0)) & (x_train <= x_test.max(axis=0))).mean(axis=0) < 0.1
    for column in x.T[is_extrapolated]:
        knots = np.unique(np.quantile(column, np.linspace(0, 1, 2 * len(split) + 1)))
        yield from (column.clip(low, high) - low for low, high in zip(knots, knots[1:]))


def find_all_hidden_effects(sample: Sample, split: Split) -> FixedEffects:
    """Return what the default learner absorbs: `sample.factor_effects`, and every column that `split` hides."""
    hidden = sorted((column for _, column in find_hidden_columns(sample, split)), key=np.count_nonzero, reverse=True)
    if columns := [*make_extrapolation_splines(sample, split), *hidden][: len(sample) // 3]:
        return FixedEffects(sample.weights, sample.factor_effects.factors, np.column_stack(columns))
    return sample.factor_effects


def find_large_hidden_controls(sample: Sample, split: Split) -> tuple[dict[str, Indices], dict[str, Array]]:
    """Return the hidden factors and the hidden columns, by name, if they affect over MIN_AFFECTED_SHARE of the rows."""
    factors, min_row_count = {}, MIN_AFFECTED_SHARE * len(sample)
    for name, codes, _ in sample.x.large_categories:
        is_large = np.bincount(codes) >= MIN_EFFECT_ROWS
        unseen = sum(np.sum(is_large[codes[test]] & ~np.isin(codes[test], codes[train])) for train, test in split)
        if unseen > min_row_count:
            factors[name] = codes
    hidden = find_hidden_columns(sample, split)
    columns = {name: column for name, column in hidden if np.count_nonzero(column) >= MIN_EFFECT_ROWS}
    return factors, columns if np.count_nonzero(np.any(list(columns.values()), axis=0)) > min_row_count else {}


def find_large_hidden_effects(sample: Sample, split: Split) -> FixedEffects:
    """Return what other learners absorb: `sample.fixed_effects`, and the large hidden controls."""
    factors, columns = find_large_hidden_controls(sample, split)
    if not (factors or columns):
        return sample.fixed_effects
    matrix = np.column_stack(list(columns.values())) if columns else None
    return FixedEffects(sample.weights, (*factors.values(), *sample.fixed_effects.factors), matrix)


def check_no_hidden_controls(sample: Sample, repeats: list[Split]) -> None:
    """Raise InputError if most splits hide large controls. Absorbing them would give residuals, not predictions."""
    hidden = (find_large_hidden_controls(sample, split) for split in repeats)
    names_by_split = [[*factors, *columns] for factors, columns in hidden]
    if sum(map(bool, names_by_split)) > len(repeats) / 2:
        names = quote_names(max(names_by_split, key=len), 3)
        raise InputError(
            t"X columns {names} vary only within the rows that a fold holds out, as fixed effects within clusters do, "
            t"so no learner can learn them. Drop them, use folds that cut across them, or use dml_plr or dml_iv, "
            t"which absorb them."
        )
