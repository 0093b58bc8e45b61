"""Rows with identical controls. A flexible learner that trains on one of them recalls the others."""

from collections.abc import Sequence

import numpy as np

from causal.inputs.sample import Sample
from causal.language import InputError
from causal.utils.types import Array, Indices, Split

MIN_DUPLICATE_SHARE = 0.02  # of all rows
MAX_COARSE_CELLS = 50  # controls with this few distinct rows are coarse, as is a column with twice as many values
MIN_EXCESS_MATCHES = 20  # relative to the matches that independent columns would give
MAX_CELL_SHARE = 0.05  # of all rows. A larger cell, such as zero income, is a mass point that every fold must learn
MIN_KEPT_SHARE = 0.25  # of a training set, once the duplicates of its test rows are removed


def encode_rows(columns: Sequence[Array]) -> Indices:
    """Return a code that is equal for equal rows. Distinct rows almost surely have distinct random projections."""
    weights = np.random.default_rng(0).standard_normal(len(columns))
    sums = sum(weight * (column - column[0]) / (np.ptp(column) or 1) for weight, column in zip(weights, columns))
    return np.unique(sums, return_inverse=True)[1]


def compute_match_probability(counts: Array) -> float:
    """Return the probability that two different rows have the same value, given the count of each value."""
    return float(counts @ (counts - 1) / (counts.sum() * (counts.sum() - 1)))


def find_duplicate_rows(sample: Sample) -> Indices | None:
    """Return a code for each distinct row of the controls, or None if they are nearly all distinct, or coarse.

    With coarse controls, such as a few dummies, different people match by chance, and a learner needs those matches.
    """
    columns = [*sample.x.numeric.values.T, *(category.codes for category in (*sample.x.categories, *sample.absorb))]
    max_distinct = (1 - MIN_DUPLICATE_SHARE) * len(sample)
    if sample.x.is_empty or len(np.unique(columns[0])) > max_distinct:
        return None
    codes = encode_rows(columns)
    if not MAX_COARSE_CELLS < codes.max() + 1 <= max_distinct:
        return None
    counts = [np.unique_counts(column).counts for column in columns]
    has_fine_column = any(len(each) > 2 * MAX_COARSE_CELLS for each in counts[: sample.x.numeric.values.shape[1]])
    chance = np.prod([compute_match_probability(each) for each in counts])
    if not has_fine_column and compute_match_probability(np.bincount(codes)) <= MIN_EXCESS_MATCHES * chance:
        return None
    is_mass_point = np.bincount(codes)[codes] > MAX_CELL_SHARE * len(sample)
    codes = np.unique(np.where(is_mass_point, len(sample) + np.arange(len(sample)), codes), return_inverse=True)[1]
    return codes if codes.max() + 1 <= max_distinct else None


def count_distinct_rows(sample: Sample) -> int | None:
    """Return the number of distinct rows of (X, Y, D), if the controls have duplicates and that is less than N."""
    if sample.duplicate_codes is None:
        return None
    count = int(encode_rows([sample.duplicate_codes, *sample.y.values.T, *sample.d.values.T]).max()) + 1
    return count if count < len(sample) else None


def purge_duplicates(split: Split, sample: Sample) -> Split:
    """Remove the duplicates of each fold's test rows from its training set, if the folds did not keep them together.

    Controls that every fold shares, as macroeconomic series are in a panel, stay.
    """
    if (codes := sample.duplicate_codes) is None:
        return split
    purged = [(train[~np.isin(codes[train], codes[test])], test) for train, test in split]
    if all(len(kept) >= MIN_KEPT_SHARE * len(train) for (kept, _), (train, _) in zip(purged, split)):
        return purged
    if count_distinct_rows(sample) == codes.max() + 1:
        raise InputError(
            t"Many rows are exact copies of others, and these folds train on copies of the rows that they test. "
            t"Drop the copies (df.drop_duplicates()), or keep them together in one fold."
        )
    return split
