"""Remove fixed effects by weighted least squares on all rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causal.language import InputError
from causal.utils.arrays import compute_column_means
from causal.utils.tolerances import DEMEANING_TOLERANCE, SPECTRUM_TOLERANCE, TINY
from causal.utils.types import Array, Indices, SparseArray


def make_dummies(codes: Indices, values: Array) -> SparseArray:
    """Return the sparse N × levels matrix that holds each row's value in the column of its level."""
    from scipy.sparse import csr_array

    return csr_array((values, codes, np.arange(len(codes) + 1)), (len(codes), codes.max() + 1))


def compute_level_means(values: Array, codes: Indices, weights: Array) -> Array:
    """Return, for each row of N × q `values`, the weighted mean of the rows at its level."""
    means = make_dummies(codes, weights).T @ values / (np.bincount(codes, weights)[:, None] + TINY)
    return means.take(codes, axis=0)


def is_nested(codes: Indices, outer_codes: Indices) -> bool:
    """Return whether each level of `codes` lies within one level of `outer_codes`."""
    outer_level = np.empty(codes.max() + 1, outer_codes.dtype)
    outer_level[codes] = outer_codes
    return bool((outer_level[codes] == outer_codes).all())


def solve_by_conjugate_gradients(
    multiply: Callable[[Array], Array], right_side: Array, diagonal: Array, tolerance: Array
) -> Array:
    """Solve Ax = `right_side` for all columns at once, where multiply(x) = Ax. SciPy's solver takes one column."""
    solution, residual = np.zeros_like(right_side), right_side.copy()
    direction, error = np.zeros_like(right_side), np.ones(right_side.shape[1])
    for _ in range(10 * len(right_side) + 100):
        preconditioned = residual / diagonal
        error, previous_error = np.vecdot(residual.T, preconditioned.T), error
        if not (is_running := error > tolerance).any():
            return solution
        direction = (preconditioned + error / (previous_error + TINY) * direction) * is_running
        product = multiply(direction)
        step = is_running * error / (np.vecdot(direction.T, product.T) + TINY)
        solution += step * direction
        residual -= step * product
    raise InputError(t"The fixed effects could not be separated: too few rows link their levels. Absorb fewer.")


@dataclass(frozen=True, eq=False)
class FixedEffects:
    """An effect for each level of each factor, and a slope for each column. It is false if there are none."""

    weights: Array  # N
    factors: tuple[Indices, ...] = ()
    columns: Array | None = None  # N × r

    def __bool__(self) -> bool:
        return bool(self.factors) or self.columns is not None

    def select_rows(self, rows: Indices | Array) -> FixedEffects:
        columns = None if self.columns is None else self.columns[rows]
        return FixedEffects(self.weights[rows], tuple(codes[rows] for codes in self.factors), columns)

    @cached_property
    def sorted_factors(self) -> list[Indices]:
        """The factors in decreasing order of their number of levels."""
        return sorted(self.factors, key=lambda codes: -codes.max())

    @cached_property
    def sparse_products(self) -> tuple[SparseArray, SparseArray, SparseArray]:
        """WB, B'WB and A'WB, where A holds the dummies of the largest factor and B those of the others."""
        from scipy.sparse import block_array, csr_array, diags_array, hstack

        def cross_tabulate(first: Indices, second: Indices) -> SparseArray:
            if first is second:
                return diags_array(np.bincount(first, self.weights))
            return csr_array((self.weights, (first, second)))

        largest, *others = self.sorted_factors
        return (
            hstack([make_dummies(codes, self.weights) for codes in others], "csr"),
            block_array([[cross_tabulate(first, second) for second in others] for first in others], format="csr"),
            hstack([cross_tabulate(largest, codes) for codes in others], "csr"),
        )

    def remove_factors(self, values: Array) -> Array:
        """Return the residuals of N × q `values` on a constant and the factors.

        The largest factor is removed by subtracting means. By Frisch–Waugh–Lovell, the effects of the others solve a
        system with one equation for each of their levels, so no iteration reads all the rows.
        """
        values = np.subtract(values, compute_column_means(values, self.weights), order="C")
        if not self.factors:
            return values
        largest, *others = self.sorted_factors
        sizes = np.bincount(largest, self.weights)[:, None] + TINY
        means = make_dummies(largest, self.weights).T @ values / sizes
        if others:
            wb, bwb, awb = self.sparse_products
            effects = solve_by_conjugate_gradients(
                lambda guess: bwb @ guess - awb.T @ (awb @ guess / sizes),
                wb.T @ values - awb.T @ means,
                bwb.diagonal()[:, None] + TINY,
                DEMEANING_TOLERANCE**2 * np.einsum("ij,ij,i->j", values, values, self.weights),
            )
            means -= awb @ effects / sizes
            for codes in others:
                values -= effects.take(codes, axis=0)
                effects = effects[codes.max() + 1 :]
        values -= means.take(largest, axis=0)
        return values

    def demean_columns(self, values: Array) -> Array:
        """Like `remove_factors`, but return exact zeros for a column whose residuals are rounding error."""
        residuals, shifted = self.remove_factors(values), values - values[0]
        sum_of_squares = np.einsum("ij,ij->j", residuals, residuals)
        residuals[:, sum_of_squares <= SPECTRUM_TOLERANCE * np.einsum("ij,ij->j", shifted, shifted)] = 0
        return residuals

    @cached_property
    def column_basis(self) -> Array:
        """A basis, orthonormal under the weights, for the residuals of `columns` on the factors."""
        assert self.columns is not None
        residuals = self.remove_factors(self.columns) / (self.columns.std(axis=0) + TINY)
        _, singular_values, directions = np.linalg.svd(residuals * np.sqrt(self.weights)[:, None], False)
        is_nonzero = singular_values > 1e-6
        return residuals @ (directions[is_nonzero].T / singular_values[is_nonzero])

    def residualise(self, values: Array) -> Array:
        """Return the residuals of N × q `values` on all the effects. Rows of NaN are excluded, and stay NaN."""
        if not (self and values.size):
            return values
        if not (is_observed := ~np.isnan(values[:, 0])).all():
            residuals = values.copy()
            residuals[is_observed] = self.select_rows(is_observed).residualise(values[is_observed])
            return residuals
        values = self.remove_factors(values)
        if self.columns is None:
            return values
        return values - self.column_basis @ (self.column_basis.T @ (values * self.weights[:, None]))

    def count_parameters(self, groups: Indices | None) -> int:
        """Count the degrees of freedom used, without the constant and the effects nested in the clusters `groups`."""
        count = 0
        for index, codes in enumerate(self.sorted_factors):
            is_redundant = any(is_nested(finer, codes) for finer in self.sorted_factors[:index])
            if not is_redundant and (groups is None or not any(is_nested(codes, outer) for outer in groups.T)):
                count += int(np.count_nonzero(np.bincount(codes))) - 1
        for column in () if self.columns is None else self.columns.T:
            count += groups is None or bool(np.ptp(groups[column != 0], axis=0).all())
        return count
