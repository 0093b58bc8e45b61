"""Ridge regression: least squares with a penalty on the sum of the squared coefficients.

    minimise  ‖y − Xβ‖² + a‖β‖²,        which gives  β = (X'X + aI)⁻¹ X'y

Write X'X = V·diag(s)·V'. Along each direction in V, ridge shrinks the least-squares fit by the factor s / (s + a). So
one eigendecomposition gives the fit at every penalty, and generalised cross-validation (GCV) selects among them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from causal.learners.base import LinearRegressor
from causal.learners.batched.moments import FoldMoments, TallMoments
from causal.utils.checks import check_penalty
from causal.utils.tolerances import SPECTRUM_TOLERANCE
from causal.utils.types import Array, ArrayLike

DEFAULT_ALPHAS = np.logspace(-4, 6, 100)


class RidgeSpectrum:
    """The ridge fit of several targets at any penalty. Products are divided by N, so a penalty here is a / N.

    It takes X'X, y'X and the variances of y. A leading axis on each, if there is one, indexes folds.
    With p ≥ N, β = X'(XX' + aI)⁻¹y is cheaper: it then takes XX', y', the variances and X.
    """

    def __init__(self, gram: Array, targets: Array, variance: Array, wide_x: Array | None = None) -> None:
        values, self.vectors = np.linalg.eigh(gram)
        self.values = np.where(values > SPECTRUM_TOLERANCE * values[..., -1:], values, 0)[..., None, :]
        self.nonzero = np.where(self.values > 0, self.values, np.inf)  # dividing by this skips directions with s = 0
        self.rotated, self.wide_x = targets @ self.vectors, wide_x  # y'XV: targets × directions
        # The variance of y that least squares explains along each direction, and the residual variance.
        self.explained, self.unexplained = self.rotated**2, np.zeros_like(variance)
        if wide_x is None:
            self.explained = self.explained / self.nonzero
            self.unexplained = variance - self.explained.sum(axis=-1)

    def invert_eigenvalues(self, penalties: Array) -> Array:
        """Return 1 / (s + a), with a row for each penalty."""
        return 1 / (self.nonzero + penalties[..., None])

    def compute_gcv(self, penalties: Array, n: Array, unpenalised_df: float) -> Array:
        """Return, for targets × penalties, the MSE divided by (1 − df/N)², which estimates the out-of-sample MSE."""
        shrinkage = self.values * self.invert_eigenvalues(penalties)  # s / (s + a), whose sum is df
        mse = np.maximum(self.unexplained[..., None] + self.explained @ ((1 - shrinkage) ** 2).mT, 0)
        residual_share = 1 - (shrinkage.sum(axis=-1)[..., None, :] + unpenalised_df) / n
        return np.divide(
            mse, residual_share**2, out=np.full_like(mse, np.inf), where=residual_share > SPECTRUM_TOLERANCE
        )

    def compute_coefficients(self, penalties: Array) -> Array:
        """Return β = V·diag(1 / (s + a))·V'X'y, with a row for each target, each at its own penalty."""
        coef = (self.rotated * self.invert_eigenvalues(penalties)) @ self.vectors.mT
        return coef if self.wide_x is None else coef @ self.wide_x


@dataclass(eq=False)
class RidgeGCV(LinearRegressor):
    """Ridge on standardised columns, at the penalty that minimises GCV.

    Parameters
    ----------
    alphas : array_like, optional
        The candidate penalties. The default is `logspace(-4, 6, 100)`.
    fit_intercept : bool
        An intercept counts as one degree of freedom. If False, the columns are neither centred nor scaled.

    Attributes
    ----------
    coef_, intercept_, alpha_
        The slopes on the original scale, the intercept, and the penalty used.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> RidgeGCV().fit(X, X @ [2, -1]).coef_.round(1)
    array([ 2., -1.])
    """

    alphas: ArrayLike | None = None
    fit_intercept: bool = True

    def __post_init__(self) -> None:
        check_penalty("alphas", self.alphas)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to the N × p matrix X and the N targets y, and return self."""
        moments = self.compute_moments(X, y, sample_weight)
        return self.store_fit(moments, *self.solve_folds(moments))

    def select_penalty(self, spectrum: RidgeSpectrum, n: Array) -> tuple[Array, Array]:
        alphas = DEFAULT_ALPHAS if self.alphas is None else np.asarray(self.alphas, float).ravel()
        alpha = alphas[spectrum.compute_gcv(alphas / n, n[..., None], self.fit_intercept).argmin(axis=-1)]
        return spectrum.compute_coefficients(alpha / n), alpha

    def solve_folds(self, moments: FoldMoments) -> tuple[Array, Array]:
        """Return the coefficients and the selected penalty of each training fold. In `fit` there is one fold."""
        if isinstance(moments, TallMoments):  # more rows than columns
            return self.select_penalty(RidgeSpectrum(moments.gram, moments.cross, moments.variance), moments.n[:, None])
        fits = []
        for fold, n in enumerate(moments.n[:, None]):
            x, y = moments.get_equivalent_rows(fold)
            fits.append(self.select_penalty(RidgeSpectrum(x @ x.T, y.T, (y**2).sum(axis=0), x), n))
        return np.array([coef for coef, _ in fits]), np.array([alpha for _, alpha in fits])
