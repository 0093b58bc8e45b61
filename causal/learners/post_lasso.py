"""Post-lasso with the plug-in penalty of Belloni, Chernozhukov and Hansen, which needs no search over penalties.

An irrelevant column enters the lasso when its sample covariance with the noise e exceeds its penalty. That covariance
is approximately normal, with standard deviation √(mean(Xⱼ²e²)/N). So a penalty just above the largest of p such draws
excludes them all, with probability 1 − γ:

    αⱼ = c · Φ⁻¹(1 − γ/2p) · √(mean(Xⱼ²e²) / N)

Least squares on the selected columns then removes the shrinkage. Its residuals estimate e, and the two steps are
repeated until the selection converges.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from causal.language import InputError
from causal.learners.base import LinearRegressor, TrainingSets
from causal.learners.batched.lasso_path import select_on_path
from causal.learners.batched.moments import FoldMoments, compute_fold_moments
from causal.utils.arrays import iterate_row_blocks, make_training_weights
from causal.utils.checks import check_count
from causal.utils.tolerances import SPECTRUM_TOLERANCE, TINY
from causal.utils.types import Array, ArrayLike

INITIAL_COLUMNS = 5  # the first residuals come from this many columns, those most correlated with y


def refit_selected(moments: FoldMoments, is_selected: Array) -> Array:
    """Return folds × 1 × p least-squares coefficients on each fold's selected standardised columns."""
    coef = np.zeros_like(moments.cross)
    for fold, columns in enumerate(is_selected):
        gram, cross = moments.get_gram(fold, columns), moments.cross[fold, 0, columns]
        coef[fold, 0, columns] = np.linalg.lstsq(gram, cross, SPECTRUM_TOLERANCE)[0]
    return coef


def compute_loadings(moments: FoldMoments, coef: Array, X: Array, y: Array, training_weights: Array) -> Array:
    """Return the folds × p penalty loadings √mean(Xⱼ²e²) of the standardised columns."""
    slopes, intercepts = moments.unstandardise(coef)
    squares, total = (training_weights * (y - slopes[:, 0] @ X.T - intercepts)) ** 2, np.zeros_like(moments.scale)
    for rows in iterate_row_blocks(*X.shape):
        for fold, mean in enumerate(moments.mean):
            total[fold] += squares[fold, rows] @ (X[rows] - mean) ** 2
    return np.sqrt(total * moments.n[:, None]) * moments.scale


@dataclass(eq=False)
class PostLasso(LinearRegressor):
    """Least squares on the columns that the plug-in lasso selects.

    Parameters
    ----------
    c : float
        The penalty's multiple of the noise level.
    gamma : float, optional
        The probability of selecting any irrelevant column. The default is 0.1 / log N.
    max_iter : int
        The maximum number of updates of the penalty loadings.
    fit_intercept : bool
        If False, the columns are neither centred nor scaled.

    Attributes
    ----------
    coef_, intercept_, selected_, alpha_
        The slopes on the original scale, the intercept, the mask of selected columns, and the penalty on a
        standardised column whose loading is one.

    Examples
    --------
    >>> data = np.random.default_rng(0).normal(size=(200, 4))
    >>> PostLasso().fit(data[:, :3], 2 * data[:, 0] + data[:, 3]).selected_
    array([ True, False, False])
    """

    c: float = 1.1
    gamma: float | None = None
    max_iter: int = 15
    fit_intercept: bool = True

    def __post_init__(self) -> None:
        check_count("max_iter", self.max_iter, 1)
        if not (self.c > 0 and (self.gamma is None or 0 < self.gamma < 1)):
            raise InputError(t"Use c > 0 and 0 < gamma < 1; got {self!r}.")

    def compute_penalty(self, n: float, p: int) -> float:
        gamma = 0.1 / np.log(max(n, 2)) if self.gamma is None else self.gamma
        return self.c * -NormalDist().inv_cdf(gamma / (2 * p)) / np.sqrt(n)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to the N × p matrix X and the N targets y, and return self."""
        x, target, weights = self.read_training_data(X, y, sample_weight)
        slopes, intercept = self.fit_target(x, target, [[np.arange(len(x))]], weights)
        self.coef_, self.intercept_, self.alpha_ = slopes.ravel(), intercept.item(), self.compute_penalty(*x.shape)
        self.selected_ = self.coef_ != 0
        return self

    def fit_folds(self, X: Array, targets: Array, trains: TrainingSets, weights: Array | None) -> tuple[Array, Array]:
        slopes, intercepts = zip(*(self.fit_target(X, y, trains, weights) for y in targets.T))
        return np.concatenate(slopes, axis=1), np.concatenate(intercepts, axis=1)

    def fit_target(self, X: Array, y: Array, trains: TrainingSets, weights: Array | None) -> tuple[Array, Array]:
        moments = compute_fold_moments(X, y[:, None], trains, self.fit_intercept, weights)
        training_weights = make_training_weights([train for split in trains for train in split], len(X), weights)
        alpha = np.array([[self.compute_penalty(n, X.shape[1])] for n in moments.n])
        is_selected = (-np.abs(moments.cross[:, 0])).argsort(axis=1, kind="stable").argsort(axis=1) < INITIAL_COLUMNS
        for _ in range(self.max_iter):
            loadings = compute_loadings(moments, refit_selected(moments, is_selected), X, y, training_weights)
            # A penalty of α·s on a column is a penalty of α on that column divided by s.
            scaled = moments.rescale_columns(1 / (loadings + 1e-9 * np.sqrt(moments.variance) + TINY**0.25))
            coef, _ = select_on_path(scaled, alpha, lambda deviance, df, n: deviance, max_iter=10**6, tol=1e-9)
            if np.array_equal(coef[:, 0] != 0, is_selected):
                break
            is_selected = coef[:, 0] != 0
        return moments.unstandardise(refit_selected(moments, is_selected))
