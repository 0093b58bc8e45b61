"""The second moments of every training fold, from one pass over the data.

Shapes: N rows, p columns, k targets, F folds. A *problem* is one target in one fold; there are B = F·k.
"""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from causal.utils.arrays import iterate_row_blocks, make_training_weights, sample_row_indices
from causal.utils.checks import require_memory
from causal.utils.tolerances import RANK_TOLERANCE
from causal.utils.types import Array, Indices

MAX_FOLDS_PER_PASS = 16  # one bit each in a uint16


def get_median_row(X: Array) -> Array:
    """Return the median of a few rows. As an origin it avoids the cancellation caused by a large mean or an outlier."""
    subsample = np.sort(X[sample_row_indices(len(X), 15)], axis=0)
    return subsample[len(subsample) // 2]


def compute_scale(mean: Array, mean_square: Array, intercept: bool) -> Array:
    """Return 1/sd of each column, or 0 for a constant one. Without an intercept, columns are not scaled."""
    variance = mean_square - mean**2
    varies = variance > RANK_TOLERANCE * mean_square
    return varies / np.sqrt(np.where(varies, variance, 1)) if intercept else np.ones_like(mean)


def compute_cross_products(
    X: Any, targets: Array, origin: Array, trains: Sequence[Indices], weights: Array | None
) -> Array:
    """Return Z'WZ over each training set, where Z = [X − origin, targets, 1]. X needs only `shape` and row slices.

    Rows that belong to the same training sets form a cell (with K plain folds, the K test sets).
    Each row enters one cell's product, and a training set's product is the sum of its cells'.
    """
    row_count, p = X.shape
    membership = np.zeros(row_count, np.uint16)
    for bit, train in enumerate(trains):
        membership[train] += 1 << bit
    cells = np.flatnonzero(np.bincount(membership)[1:]) + 1
    width = p + targets.shape[1] + 1
    products = np.zeros((len(cells), width, width))
    for block in iterate_row_blocks(row_count, p):
        block_x, block_targets, block_membership = X[block], targets[block], membership[block]
        for product, cell in zip(products, cells.tolist()):
            rows = (block_membership == cell).nonzero()[0]
            x, y = block_x[rows], np.ones((len(rows), width - p))
            x -= origin
            y[:, :-1] = block_targets[rows]
            if weights is not None:
                root_weights = np.sqrt(weights[block][rows])[:, None]
                x *= root_weights
                y *= root_weights
            product[:p, :p] += x.T @ x
            product[p:, :p] += y.T @ x
            product[p:, p:] += y.T @ y
    products[:, :p, p:] = products[:, p:, :p].mT
    incidence = (cells >> np.arange(len(trains))[:, None]) & 1  # F × cells
    return (incidence.astype(float) @ products.reshape(len(cells), -1)).reshape(-1, width, width)


class Moments:
    """Means and covariances of the standardised columns and the centred targets of each training fold."""

    n: Array  # F: the number of training rows
    mean: Array  # F × p
    scale: Array  # F × p: 1/sd, or 0 for a column that is constant in the fold
    target_mean: Array  # F × k
    variance: Array  # F × k: of the targets
    cross: Array  # F × k × p: mean(target · column)

    def rescale_columns(self, factors: Array) -> Self:
        """Return a copy with each fold's standardised columns multiplied by the F × p `factors`."""
        rescaled = copy(self)
        rescaled.scale, rescaled.cross = self.scale * factors, self.cross * factors[:, None]
        if isinstance(rescaled, TallMoments):
            rescaled.gram = rescaled.gram * factors[:, None] * factors[:, :, None]
        return rescaled

    def unstandardise(self, coef: Array) -> tuple[Array, Array]:
        """Return the slopes (F × k × p) and intercepts (F × k) on the original columns."""
        slopes = coef * self.scale[:, None]
        return slopes, self.target_mean - (slopes @ self.mean[:, :, None])[:, :, 0]


class TallMoments(Moments):
    """For more rows than columns: stores each fold's p × p Gram matrix."""

    def __init__(
        self, X: Array, targets: Array, repeats: Sequence[Sequence[Indices]], intercept: bool, weights: Array | None
    ) -> None:
        p, k = X.shape[1], targets.shape[1]
        require_memory(3 * sum(map(len, repeats)) * p**2, t"The cross-products of {p:,} controls", t"Use fewer.")
        origin, target_origin = get_median_row(X) * intercept, get_median_row(targets) * intercept
        shifted = targets - target_origin
        passes = [
            compute_cross_products(X, shifted, origin, trains[start : start + MAX_FOLDS_PER_PASS], weights)
            for trains in repeats
            for start in range(0, len(trains), MAX_FOLDS_PER_PASS)
        ]
        sums = passes[0] if len(passes) == 1 else np.concatenate(passes)
        self.n = np.array([len(train) for trains in repeats for train in trains], float)
        total_weight = sums[:, -1, -1].copy()
        mean = sums[:, -1, :-1] / total_weight[:, None] * intercept
        self.scale = compute_scale(
            mean[:, :p], sums.diagonal(axis1=1, axis2=2)[:, :p] / total_weight[:, None], intercept
        )
        scale = np.hstack([self.scale, np.ones((len(sums), k))])
        self.covariance = sums[:, :-1, :-1]  # of [columns, targets]
        for covariance, total, fold_mean, fold_scale in zip(self.covariance, total_weight, mean, scale):
            covariance -= (total * fold_mean)[:, None] * fold_mean
            covariance *= (fold_scale / total)[:, None] * fold_scale
        self.gram, self.cross = self.covariance[:, :p, :p], self.covariance[:, p:, :p]
        self.variance = np.maximum(self.covariance.diagonal(axis1=1, axis2=2)[:, p:], 0)
        self.mean, self.target_mean = mean[:, :p] + origin, mean[:, p:] + target_origin

    def compute_cholesky(self) -> Array:
        """Return the F × (p + k) × (p + k) upper Cholesky factors of `covariance`."""
        regularised = self.covariance.copy()
        diagonal = np.einsum("fii->fi", regularised)
        diagonal += 1e-10 * np.abs(diagonal) + 1e-150  # duplicate and constant columns make it singular
        return np.linalg.cholesky(regularised).mT

    def get_equivalent_rows(self, fold: int = 0) -> tuple[Array, Array]:
        """Return columns and targets whose plain cross-products are this fold's covariances."""
        factor, p = self.compute_cholesky()[fold], self.scale.shape[1]
        return factor[:, :p], factor[:, p:]

    def get_gram(self, fold: int, column_mask: Array) -> Array:
        return self.gram[fold][column_mask][:, column_mask]

    def compute_min_mse(self) -> Array:
        """Return the F × k MSE of least squares on all columns, a lower bound for any penalised fit."""
        p = self.scale.shape[1]
        return np.maximum((self.compute_cholesky()[:, p:, p:] ** 2).sum(axis=1) - 1e-6 * self.variance, 0)

    def get_column(self, fold: Indices, j: Indices) -> Array:
        """Return column j of each problem, represented by its row of the Gram matrix."""
        return self.gram[fold, j]

    def get_active_covariances(self, column: Array, active_columns: Array, flat_indices: Indices) -> Array:
        """Return the covariances of each problem's new column with its active ones, which have these flat indices."""
        return column.take(flat_indices)

    def get_all_covariances(self, fold: Indices, combination: Array) -> Array:
        """Return the B × p covariances of a linear combination of `get_column` results with every column."""
        return combination


class WideMoments(Moments):
    """For at least as many columns as rows: stores the rows, and never forms a p × p matrix."""

    def __init__(
        self, X: Array, targets: Array, repeats: Sequence[Sequence[Indices]], intercept: bool, weights: Array | None
    ) -> None:
        require_memory(4 * X.size, t"Working copies of {X.shape[1]:,} controls", t"Use fewer.")
        self.trains = [train for trains in repeats for train in trains]
        self.n = np.array([len(train) for train in self.trains], float)
        fold_weights = make_training_weights(self.trains, len(X), weights)
        origin = get_median_row(X) * intercept
        self.x, self.root_weights = X - origin, np.sqrt(fold_weights)
        self.offset = fold_weights @ self.x * intercept
        self.scale = compute_scale(self.offset, fold_weights @ self.x**2, intercept)
        self.mean, self.target_mean = self.offset + origin, fold_weights @ targets * intercept
        self.targets = (targets.T - self.target_mean[:, :, None]) * self.root_weights[:, None]  # F × k × N
        self.variance = (self.targets**2).sum(axis=2)
        fold = np.repeat(np.arange(len(fold_weights)), targets.shape[1])
        self.cross = self.get_all_covariances(fold, self.targets.reshape(len(fold), -1)).reshape(
            *self.variance.shape, -1
        )

    def get_equivalent_rows(self, fold: int = 0) -> tuple[Array, Array]:
        train = self.trains[fold]
        columns = self.x[train]
        columns -= self.offset[fold]
        columns *= self.scale[fold]
        columns *= self.root_weights[fold, train, None]
        return columns, self.targets[fold][:, train].T

    def get_gram(self, fold: int, column_mask: Array) -> Array:
        columns = self.get_column(np.full(column_mask.sum(), fold), np.flatnonzero(column_mask))
        return columns @ columns.T

    def compute_min_mse(self) -> Array:
        return np.zeros_like(self.variance)

    def get_column(self, fold: Indices, j: Indices) -> Array:
        """Return column j of each problem, represented by its standardised values, and zero outside training."""
        return (self.x.T[j] - self.offset[fold, j, None]) * self.scale[fold, j, None] * self.root_weights[fold]

    def get_active_covariances(self, column: Array, active_columns: Array, flat_indices: Indices) -> Array:
        return (active_columns @ column[:, :, None])[:, :, 0]

    def get_all_covariances(self, fold: Indices, combination: Array) -> Array:
        product = (combination * self.root_weights[fold]) @ self.x
        by_fold = product.reshape(len(self.n), -1, product.shape[1])
        by_fold *= self.scale[:, None]
        return product


type FoldMoments = TallMoments | WideMoments


def compute_fold_moments(
    X: Array, targets: Array, repeats: Sequence[Sequence[Indices]], intercept: bool, weights: Array | None
) -> FoldMoments:
    """Return the moments of every training set of every repeat, in whichever representation is smaller."""
    min_row_count = min(len(train) for trains in repeats for train in trains)
    return (WideMoments if X.shape[1] >= min_row_count - 1 else TallMoments)(X, targets, repeats, intercept, weights)
