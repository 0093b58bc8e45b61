"""The lasso: least squares with a penalty on the sum of the absolute coefficients.

    minimise  ‖y − Xβ‖² / 2N  +  α·Σ|βⱼ|

There is no closed form for β, but there is one for each βⱼ with the others held fixed. Coordinate descent applies it
to one column after another, until convergence.
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from causal.language import InputError
from causal.learners.base import LinearModel, LinearRegressor
from causal.learners.batched.lasso_path import select_on_path, warn_not_converged
from causal.learners.batched.moments import FoldMoments
from causal.utils.checks import check_penalty
from causal.utils.types import Array, ArrayLike


def soft_threshold(value: float, threshold: float) -> float:
    """Move `value` towards zero by `threshold`, and stop at zero."""
    return np.sign(value) * max(abs(value) - threshold, 0.0)


def coordinate_descent(x: Array, y: Array, alpha: float, start: Array, max_iter: int, tol: float) -> Array:
    """Return the lasso's coefficients. x and y are divided by √N, so that a dot product is a covariance."""
    coef = start.copy()
    residual = y - x @ coef
    for _ in range(max_iter):
        largest_step = 0.0
        # Only these can change: nonzero coefficients, and columns whose covariance with the residual exceeds α.
        for j in np.flatnonzero((coef != 0) | (np.abs(residual @ x) > alpha * (1 + tol))):
            column = x[:, j]
            variance = column @ column
            unpenalised = column @ residual + variance * coef[j]  # with column j's own contribution added back
            step = soft_threshold(unpenalised, alpha) / variance - coef[j]
            coef[j] += step
            residual -= step * column
            largest_step = max(largest_step, abs(step) * np.sqrt(variance))
        if largest_step <= tol * np.linalg.norm(y):
            return coef
    warn_not_converged(max_iter)
    return coef


@dataclass(eq=False)
class PenaltyPath(LinearModel):
    """A grid of penalties and a criterion to select among them. The lasso and the ℓ₁ logit share these."""

    alpha: float | None = None
    max_iter: int = 1000
    tol: float = 1e-5
    n_alphas: int = 50
    eps: float = 1e-3
    criterion: Literal["bic", "aic"] = "bic"
    fit_intercept: bool = True

    def __post_init__(self) -> None:
        check_penalty("alpha", self.alpha)
        if str(self.criterion).lower() not in ("bic", "aic"):
            raise InputError(t"criterion must be 'bic' or 'aic', got {self.criterion!r}.")
        if not (self.n_alphas >= 1 and self.max_iter >= 1 and 0 < self.eps < 1 and self.tol >= 0):
            raise InputError(t"Use n_alphas ≥ 1, max_iter ≥ 1, 0 < eps < 1 and tol ≥ 0; got {self!r}.")

    def make_grid(self, covariances: Array) -> Array:
        """Return decreasing penalties, from the smallest at which every coefficient is zero: max |Xⱼ'y| / N."""
        largest = np.abs(covariances).max(axis=-1).reshape(-1, 1)  # a row for each fold and target
        if self.alpha is not None:
            return np.full_like(largest, self.alpha)
        return largest * self.eps ** np.linspace(0, 1, self.n_alphas)

    def compute_criterion(self, deviance: Array, df: Array, n: Array) -> Array:
        """Return BIC or AIC, to minimise. The lasso's deviance is N·log(RSS/N). df counts nonzero coefficients."""
        return deviance + df * (np.log(n) if self.criterion.lower() == "bic" else 2)


class LassoCoordinateDescent(PenaltyPath, LinearRegressor):
    """The lasso on standardised columns. When p ≥ N − 1, fits with df > N/2 are not candidates.

    Parameters
    ----------
    alpha : float, optional
        The penalty. By default `criterion` selects it.
    max_iter : int
        The maximum number of sweeps over the columns.
    tol : float
        Descent stops when no step changes the fit by this many standard deviations of y.
    n_alphas, eps : int, float
        The grid has `n_alphas` geometric steps, down to `eps` times its first penalty.
    criterion : {"bic", "aic"}
        The information criterion.
    fit_intercept : bool
        If False, the columns are neither centred nor scaled.

    Attributes
    ----------
    coef_, intercept_, alpha_
        The slopes on the original scale, the intercept, and the penalty used.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> LassoCoordinateDescent().fit(X, 2 * X[:, 0]).coef_.round(1)
    array([2., 0., 0.])
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to the N × p matrix X and the N targets y, and return self."""
        moments = self.compute_moments(X, y, sample_weight)
        # From zero, descent reaches the same solution in hundreds of sweeps. From this warm start it takes one.
        start, alpha = self.solve_folds(moments)
        x, target = moments.get_equivalent_rows()
        coef = coordinate_descent(x, target.ravel(), alpha.item(), start.ravel(), self.max_iter, self.tol)
        return self.store_fit(moments, coef, alpha)

    def solve_folds(self, moments: FoldMoments) -> tuple[Array, Array]:
        """Fit at each penalty of the grid, and return the coefficients and penalty that minimise the criterion.

        `select_on_path` is a fast form of that loop: it updates β as α decreases, and never restarts.
        """
        return select_on_path(moments, self.make_grid(moments.cross), self.compute_criterion, self.max_iter, self.tol)
