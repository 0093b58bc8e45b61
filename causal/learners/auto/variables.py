"""The standardised controls of the default learner. They depend on no target, so all folds share them."""

from functools import cached_property

import numpy as np

from causal.utils.arrays import iterate_row_blocks, sample_row_indices
from causal.utils.tolerances import NEAR_COLLINEAR_SHARE, RANK_TOLERANCE, TIE_TOLERANCE
from causal.utils.types import Array, Indices

MAX_SEARCH_ROWS = 20_000  # terms are selected on at most this many rows, and then fitted on all
MAX_FEATURES = 12  # the variables that a tree splits on, or that a fold tries to transform in one round


def standardise_in_place(rows: Array) -> Array:
    """Give each row mean zero and unit variance. A constant row becomes zero."""
    rows -= rows.mean(axis=1, keepdims=True)
    sd = np.sqrt(np.vecdot(rows, rows) / rows.shape[1])[:, None]
    rows *= (sd > 1e-5) / np.maximum(sd, 1e-5)
    return rows


def find_near_collinear_contrasts(z: Array) -> Array:
    """Return a row of weights that isolates the residual of each nearly collinear variable, as in end − start."""
    p, n = z.shape
    if p > n / 2:  # this many columns are nearly collinear by chance
        return np.zeros((0, p))
    covariance = z @ z.T / n
    root = np.linalg.cholesky(covariance + np.eye(p) * RANK_TOLERANCE / 10)
    unexplained = root.diagonal() ** 2  # each variable's variance, given those before it
    indices = np.flatnonzero((unexplained > RANK_TOLERANCE) & (unexplained < NEAR_COLLINEAR_SHARE))
    weights = np.linalg.solve(root.T, np.eye(p)[:, indices]).T if len(indices) else np.zeros((0, p))
    return weights[np.vecdot(weights @ covariance, weights) > 0.5]  # the others are exactly collinear


class Variables:
    """The standardised non-constant columns, and the contrasts of nearly collinear ones: P variables in all.

    `values` and `sorted` are P × n, for the n search rows `rows`.
    """

    def __init__(self, x: Array, search_mask: Array | None = None) -> None:
        rows = np.arange(len(x)) if search_mask is None else np.flatnonzero(search_mask)
        self.x, self.rows = x, rows[sample_row_indices(len(rows), MAX_SEARCH_ROWS)]
        subsample = x if len(self.rows) == len(x) else x[self.rows]
        self.centre = subsample[0] + (subsample - subsample[0]).mean(axis=0)
        z, n = np.subtract(subsample.T, self.centre[:, None], order="C"), len(subsample)
        sd = np.sqrt(np.vecdot(z, z) / n)
        if n < len(x):  # a rare dummy may vary only outside the subsample
            sd[sd == 0] = x[:, sd == 0].std(axis=0)
        self.varies = sd > 1e-14 * np.abs(self.centre)
        # Make each column right-skewed, so that its sign does not matter. The first and last rows break ties.
        skew = np.vecdot(z * z, z) / n + sd**2 * (1e-6 * z[:, 0] + 1e-8 * z[:, -1])
        self.scale = np.where(skew < 0, -1, 1)[self.varies] / sd[self.varies]
        z = z[self.varies] * self.scale[:, None]
        self.contrasts = find_near_collinear_contrasts(z)
        self.values = np.vstack([z, self.contrasts @ z]) if len(self.contrasts) else z
        self.sorted = np.sort(self.values, axis=1)
        self.rank_grids: dict[int, tuple[Array, Array]] = {}
        self.level_counts = 1 + (np.diff(self.sorted) > TIE_TOLERANCE).sum(axis=1)
        self.min_rows = min(4, n // 10)  # beyond the last knot of a spline, or on each side of a step
        self.piece_count = round(n ** (1 / 3))  # between the knots of a spline

        # An outlier lies beyond the central 98% of the values by more than half of their range.
        tail_size = min(max(2, n // 100), n // 4)
        self.low, self.high = self.sorted[:, tail_size], self.sorted[:, -1 - tail_size]
        central_range = self.high - self.low
        self.outlier_distance = np.where(central_range > TIE_TOLERANCE, central_range * (1 + TIE_TOLERANCE), np.inf)

    def __len__(self) -> int:
        return len(self.values)

    def standardise_rows(self, rows: slice | Indices) -> Array:
        """Return the rows × P variables of any rows of x."""
        z = self.x[rows] - self.centre
        z = z if self.varies.all() else z[:, self.varies]
        z *= self.scale
        return np.hstack([z, z @ self.contrasts.T]) if len(self.contrasts) else z

    def is_outlier(self, z: Array) -> Array:
        return np.abs(z - (self.low + self.high) / 2) > self.outlier_distance

    def winsorize_outliers(self, z: Array) -> Array:
        return np.where(self.is_outlier(z), z.clip(self.low, self.high), z)

    @cached_property
    def outlier_columns(self) -> list[int]:
        return np.flatnonzero(self.is_outlier(self.sorted[:, [0, -1]].T).any(axis=0)).tolist()

    @cached_property
    def outlier_rows(self) -> Indices:
        if len(self.rows) == len(self.x):
            return np.flatnonzero(self.is_outlier(self.values.T).any(axis=1))
        masks = [self.is_outlier(self.standardise_rows(rows)).any(axis=1) for rows in iterate_row_blocks(*self.x.shape)]
        return np.flatnonzero(np.concatenate(masks))

    def get_levels(self, j: int) -> Array:
        return self.sorted[j, np.r_[True, np.diff(self.sorted[j]) > TIE_TOLERANCE]]

    def get_knots(self, j: int, piece_count: int) -> list[float]:
        """Return quantiles that cut variable j into pieces, shorter in the tails, with a few rows beyond each end."""
        n = self.sorted.shape[1]
        tail_size, levels = self.min_rows, (1 - np.cos(np.pi * np.arange(piece_count + 1) / piece_count)) / 2
        knots = self.sorted[j, (tail_size + levels * (n - 1 - 2 * tail_size) + 1e-6).astype(int)]
        return knots[np.r_[True, np.diff(knots) > TIE_TOLERANCE]].tolist()

    def compute_ranks(self, j: int, values: Array) -> Array:
        """Return the rank of each value, scaled to unit variance, by interpolation between at most 50 quantiles."""
        if j not in self.rank_grids:
            column = self.sorted[j]
            grid = np.unique(column[np.arange(50) * (len(column) - 1) // 49])
            midranks = column.searchsorted(grid - TIE_TOLERANCE) + column.searchsorted(grid + TIE_TOLERANCE)
            self.rank_grids[j] = grid, (midranks / (2 * len(column)) - 0.5) * np.sqrt(12)
        return np.interp(values, *self.rank_grids[j])

    @cached_property
    def polynomials(self) -> Array:
        """4 × P × n orthogonal polynomials of degree 2 to 5 in each variable, after compressing its tails.

        They serve only for screening, so single precision suffices.
        """
        compressed, columns = self.values.astype(np.float32), self.outlier_columns
        compressed[columns] = standardise_in_place(
            self.values[columns].clip(self.low[columns, None], self.high[columns, None])
        )
        compressed /= np.sqrt(4 + compressed * compressed)
        polynomials = np.empty((5, *compressed.shape), np.float32)
        polynomials[0] = compressed
        standardise_in_place(polynomials[0])
        for index in range(1, 5):  # the three-term recurrence
            polynomial = np.multiply(compressed, polynomials[index - 1], out=polynomials[index])
            for lower in polynomials[max(index - 2, 0) : index]:
                polynomial -= lower * (np.vecdot(polynomial, lower) / polynomial.shape[1])[:, None]
            standardise_in_place(polynomial)
            polynomial[self.level_counts <= index + 1] = 0  # its degree must be below the number of levels
        return polynomials[1:]
