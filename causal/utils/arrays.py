"""Small operations on arrays."""

from collections.abc import Iterator, Sequence

import numpy as np

from causal.utils.tolerances import TINY
from causal.utils.types import Array, Indices, Split, Statistic

CACHE_ELEMENTS, MIN_BLOCK_ROWS = 500_000, 4000  # not powers of two, whose strides collide in the cache
MAX_WORKING_ELEMENTS = 2**23  # of an intermediate array that could be computed in parts: 200 MB with its copies
GOLDEN_RATIO = 0.6180339887


def iterate_row_blocks(row_count: int, column_count: int) -> Iterator[slice]:
    """Yield consecutive slices of rows, each small enough to stay in the processor's cache."""
    step = max(MIN_BLOCK_ROWS, CACHE_ELEMENTS // max(column_count, 1))
    return (slice(start, start + step) for start in range(0, row_count, step))


def sample_row_indices(row_count: int, sample_size: int) -> Indices:
    """Return at most `sample_size` indices spread over the rows, at uneven steps so as to alias no period."""
    if row_count <= sample_size:
        return np.arange(row_count)
    edges = np.arange(sample_size + 1) * row_count // sample_size
    offsets = np.arange(sample_size) * GOLDEN_RATIO % 1
    return edges[:-1] + (offsets * np.diff(edges)).astype(np.intp)


def compute_column_means(values: Array, weights: Array) -> Array:
    return weights @ values / weights.sum()


def sum_by_cluster(values: Array, codes: Indices) -> Array:
    return np.column_stack([np.bincount(codes, column) for column in values.T])


def compute_r_squared(targets: Array, residuals: Array, weights: Array) -> Array:
    """Return 1 − MSE/variance for each column, over the rows whose residuals are not NaN."""
    is_scored = ~np.isnan(residuals[:, 0])
    if not is_scored.all():
        targets, residuals, weights = targets[is_scored], residuals[is_scored], weights[is_scored]
    centred = targets - compute_column_means(targets, weights)
    return 1 - weights @ residuals**2 / (weights @ centred**2 + TINY)


def standardise_columns(values: Array) -> Array:
    """Return the columns with mean zero and norm one. A constant column becomes zero."""
    centred = values - values[0]
    centred -= centred.mean(axis=0)
    centred /= np.sqrt(np.einsum("ij,ij->j", centred, centred)) + TINY
    return centred


def squeeze_treatment_axis(values: Array) -> Statistic:
    """Drop the last axis if there is one treatment: a vector becomes a float, and a matrix a vector."""
    if values.shape[-1] > 1:
        return values
    return values.item() if values.ndim == 1 else values[:, 0]


def renumber_by_first_occurrence(codes: Indices) -> Indices:
    """Return the same partition, numbered in order of appearance so that the labels do not matter."""
    _, first_rows, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return first_rows.argsort().argsort()[inverse]


def make_training_masks(split: Split, row_count: int) -> Array:
    """Return a folds × rows matrix that is one in each fold's training rows and zero elsewhere."""
    masks = np.zeros((len(split), row_count), np.float32)
    for mask, (train, _) in zip(masks, split):
        mask[train] = 1
    return masks


def make_training_weights(training_sets: Sequence[Indices], row_count: int, weights: Array | None) -> Array:
    """Return a folds × rows matrix of weights that sum to one over each fold's training rows."""
    shares = np.zeros((len(training_sets), row_count))
    for share, train in zip(shares, training_sets):
        share[train] = 1 / len(train) if weights is None else weights[train] / weights[train].sum()
    return shares
