"""The exact lasso path of many problems at once, one change of the active set at a time.

While the set A of nonzero coefficients and their signs s are unchanged, everything is linear in the penalty α:

    coefficients on A                      β(α) = ols − α·shrinkage      ols = G⁻¹c,  shrinkage = G⁻¹s
    covariance of column and residual      c(α) = cov_intercept + α·cov_slope
    mean squared error                     mse(α) = mse + α²·(s'shrinkage)

with G the Gram matrix of A. So the next α at which a column enters (|c(α)| = α) or leaves (β(α) = 0) is a ratio,
and the solve on the new active set is a rank-one update. This is the homotopy, or LARS, form of the path.
Python loops over those steps, never over the B problems.
"""

from collections.abc import Callable

import numpy as np

from causal.learners.batched.moments import FoldMoments
from causal.utils.tolerances import PATH_TOLERANCE, TINY
from causal.utils.types import Array, Indices
from causal.utils.warning_utils import emit_warning

type Criterion = Callable[[Array, Array, Array], Array]  # of (deviance, df, n)


def enlarge_array(array: Array, *shape: int) -> Array:
    enlarged = np.zeros(shape, array.dtype)
    enlarged[tuple(map(slice, array.shape))] = array
    return enlarged


class ActiveSets:
    """The active set of each problem. Step t writes to slot t; a column that leaves keeps its slot, with sign zero."""

    def __init__(self, moments: FoldMoments, min_covariance: Array) -> None:
        fold_count, k, p = moments.cross.shape
        size = fold_count * k
        self.moments, self.step_count, self.min_covariance = moments, 0, min_covariance
        self.problems, self.fold = np.arange(size), np.repeat(np.arange(fold_count), k)
        self.cov_intercept, self.cov_slope = moments.cross.reshape(size, p).copy(), np.zeros((size, p))
        self.entry_threshold = np.repeat(min_covariance[:, None], p, axis=1)  # on |cov_intercept|; inf once active
        self.mse, self.df = moments.variance.ravel().copy(), np.zeros(size)
        self.slots = np.zeros((5, size, 1))
        self.flat_index = np.zeros((size, 1), np.intp)  # of each slot's column in a flattened B × p array
        self.columns = np.zeros((size, 1, moments.get_column(self.fold, 0 * self.fold).shape[1]))
        self.factor = np.zeros((size, 1, 1))  # G⁻¹ = factor' · diag(inverse_pivot) · factor
        self.reserve_slots(16)

    def reserve_slots(self, capacity: int) -> None:
        size = len(self.problems)
        self.slots = enlarge_array(self.slots, 5, size, capacity)
        self.ols, self.shrinkage, self.sign, self.inverse_pivot, self.saved = self.slots
        self.flat_index = enlarge_array(self.flat_index, size, capacity)
        self.columns = enlarge_array(self.columns, size, capacity, self.columns.shape[2])
        self.factor = enlarge_array(self.factor, size, capacity, capacity)

    def find_next_entry(self) -> tuple[Array, Indices]:
        """Return the largest penalty at which an inactive column enters, and that column."""
        penalty = np.abs(self.cov_intercept)
        denominator = np.sign(self.cov_intercept)
        denominator *= self.cov_slope
        np.maximum(np.subtract(1, denominator, out=denominator), 1e-12, out=denominator)
        penalty *= penalty > self.entry_threshold
        penalty /= denominator
        column = penalty.argmax(axis=1)
        return penalty[self.problems, column], column

    def find_next_exit(self) -> tuple[Array, Indices]:
        """Return the largest penalty at which a coefficient reaches zero, and its slot."""
        crosses_zero = self.ols * self.sign < 0
        penalty = np.divide(self.ols, self.shrinkage, out=np.zeros(crosses_zero.shape), where=crosses_zero)
        slot = penalty.argmax(axis=1)
        return penalty[self.problems, slot], slot

    def take_step(self, is_running: Array, is_exit: Array, column: Indices, slot: Indices) -> None:
        """In each running problem, add `column` or, where `is_exit`, constrain the coefficient in `slot` to zero."""
        t = self.step_count = self.step_count + 1
        if t == self.ols.shape[1]:
            self.reserve_slots(2 * t)
        is_entry = is_running & ~is_exit
        index = self.flat_index[:, t - 1] = self.problems * self.cov_intercept.shape[1] + column
        new_column = self.columns[:, t - 1] = self.moments.get_column(self.fold, column)
        border = self.moments.get_active_covariances(new_column, self.columns[:, :t], self.flat_index[:, :t])
        variance, covariance = border[:, -1].copy(), self.cov_intercept.take(index)
        self.entry_threshold.put(index[is_entry], np.inf)
        if is_exit.any():
            exits = is_exit.nonzero()[0], slot[is_exit]
            border[is_exit], variance[is_exit], covariance[is_exit] = 0, 0, -self.ols[exits]
            border[exits], self.sign[exits] = 1, 0
            self.entry_threshold.put(self.flat_index[exits], self.min_covariance[is_exit])

        factor = self.factor[:, :t, :t]
        direction = (((factor @ border[:, :, None]).mT * self.inverse_pivot[:, None, :t]) @ factor)[:, 0]  # G⁻¹ border
        pivot = variance - np.vecdot(border, direction)
        is_entry &= pivot > PATH_TOLERANCE * variance  # a column in the span of the active ones never enters
        sign = self.sign[:, t - 1] = np.sign(covariance) * is_entry
        inverse_pivot = np.divide(1, pivot, out=self.inverse_pivot[:, t - 1], where=is_entry | is_exit)
        direction[:, -1] -= is_entry
        self.factor[:, t - 1, :t] = direction

        ols_step = (covariance * inverse_pivot)[:, None]
        shrinkage_step = ((np.vecdot(border, self.shrinkage[:, :t]) - sign) * inverse_pivot)[:, None]
        change = self.moments.get_all_covariances(self.fold, (direction[:, None] @ self.columns[:, :t])[:, 0])
        self.ols[:, :t] -= ols_step * direction
        self.shrinkage[:, :t] += shrinkage_step * direction
        self.cov_intercept += ols_step * change
        self.cov_slope += shrinkage_step * change
        self.mse -= covariance * ols_step[:, 0]
        self.df += is_entry
        self.df -= is_exit

    def save_solution(self, mask: Array, alpha: Array) -> None:
        """Store the coefficients at `alpha`, for the problems in `mask`."""
        np.copyto(self.saved, (self.ols - alpha[:, None] * self.shrinkage) * np.abs(self.sign), where=mask[:, None])

    def get_saved_coefficients(self) -> Array:
        total = np.bincount(self.flat_index.ravel(), self.saved.ravel(), minlength=self.cov_intercept.size)
        return total.astype(float, copy=False).reshape(self.moments.cross.shape)


def bound_future_df(df: Array) -> Array:
    """Return a heuristic lower bound on df further along a path. It mostly rises, but falls when columns leave."""
    return 0.9 * df - 3


def cannot_improve(best: Array, criterion: Criterion, min_deviance: Array, df: Array, n: Array) -> Array:
    """The stopping rule: return whether even the deviance of the unpenalised fit would not improve on `best`."""
    return criterion(min_deviance, bound_future_df(df), n) >= best


def warn_not_converged(max_iter: int) -> None:
    emit_warning(t"The lasso did not converge within max_iter={max_iter}. Raise max_iter.")


def select_on_path(
    moments: FoldMoments, grid: Array, criterion: Criterion, max_iter: int, tol: float
) -> tuple[Array, Array]:
    """Return the coefficients (F × k × p) and penalties (F × k) that minimise `criterion` on the B × G `grid`."""
    k, p = moments.cross.shape[1:]
    n, alpha = np.repeat(moments.n, k), np.abs(moments.cross).max(axis=2).ravel()
    sets = ActiveSets(moments, min_covariance=np.maximum(tol * grid[:, -1], PATH_TOLERANCE * alpha))
    is_selecting = grid.shape[1] > 1
    max_df = np.where(is_selecting & (p >= n - 1), n / 2, np.inf)
    mse_floor = 1e-15 * sets.mse + TINY  # keeps the logarithm finite
    min_deviance = n * np.log(moments.compute_min_mse().ravel() + mse_floor) if is_selecting else -np.inf * n

    best, best_alpha = np.full(len(n), np.inf), grid[:, 0].copy()
    previous_count, steps_since_grid_point = np.zeros((2, len(n)), np.intp)
    is_running = np.ones(len(n), bool)
    while True:
        (entry_alpha, column), (exit_alpha, slot) = sets.find_next_entry(), sets.find_next_exit()
        alpha = np.minimum(np.maximum(entry_alpha, exit_alpha), alpha)
        passed_count = (grid >= alpha[:, None]).sum(axis=1)  # grid points at or above alpha
        has_new_point, previous_count = is_running & (passed_count > previous_count), passed_count
        if has_new_point.any():  # at a fixed df the MSE only falls, so the last grid point of a segment is its best
            grid_alpha = grid[sets.problems, passed_count - 1]
            mse = np.maximum(sets.mse + grid_alpha**2 * np.vecdot(sets.sign, sets.shrinkage), mse_floor)
            value = criterion(n * np.log(mse), sets.df, n)
            if (is_better := has_new_point & (value < best) & (sets.df <= max_df)).any():
                best[is_better], best_alpha[is_better] = value[is_better], grid_alpha[is_better]
                sets.save_solution(is_better, grid_alpha)
        is_running &= (passed_count < grid.shape[1]) & (bound_future_df(sets.df) <= max_df)
        is_running &= ~cannot_improve(best, criterion, min_deviance, sets.df, n)
        steps_since_grid_point = np.where(has_new_point, 0, steps_since_grid_point + 1)
        if sets.step_count >= max_iter and (is_stalled := is_running & (steps_since_grid_point >= max_iter)).any():
            warn_not_converged(max_iter)
            sets.save_solution(is_stalled & np.isinf(best), alpha)
            is_running &= ~is_stalled
        if not is_running.any():
            return sets.get_saved_coefficients(), best_alpha.reshape(-1, k)
        sets.take_step(is_running, is_running & (exit_alpha > entry_alpha), column, slot)
