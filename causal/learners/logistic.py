"""Logistic regression with an ℓ₁ penalty, selected by BIC or AIC."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from causal.language import InputError
from causal.learners.base import TrainingSets
from causal.learners.batched.lasso_path import cannot_improve
from causal.learners.batched.logit import LogitBatch, sigmoid
from causal.learners.lasso import PenaltyPath
from causal.utils.types import Array, ArrayLike, Split
from causal.utils.warning_utils import emit_warning

PATH_TOLERANCE_FACTOR = 50  # times `tol` suffices to compare penalties. Only the selected one is solved precisely
SEPARATION_DEVIANCE = 0.001  # a deviance below this share of the null model's means quasi-complete separation


class LogisticCoordinateDescent(PenaltyPath):
    """Minimise the mean log-loss + α‖β‖₁ on standardised columns.

    The path ends at a fit with df > N/2, or one that almost separates the classes.

    Parameters
    ----------
    alpha, n_alphas, eps, criterion, fit_intercept
        As for `LassoCoordinateDescent`, with the deviance in place of N·log(RSS/N).
    max_iter : int
        The maximum number of Newton steps at one penalty.
    tol : float
        The largest gradient at convergence.

    Attributes
    ----------
    coef_, intercept_, alpha_, classes_
        The slopes on the original scale, the intercept, the penalty used, and the two values of y.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).logistic(size=(2, 2000, 1))
    >>> LogisticCoordinateDescent().fit(x, x + noise > 0).predict_proba([[0.0]]).round(1)
    array([[0.5, 0.5]])
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to the N × p matrix X and the N binary labels y, and return self."""
        x, labels, weights = self.read_training_data(X, y, sample_weight)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) != 2:
            raise InputError(t"y must be binary, with two classes, but has {len(classes)}. Use a regressor instead.")
        slopes, intercept, alpha = self.select_fits(
            LogitBatch(x, codes, [np.arange(len(x))], self.fit_intercept, weights)
        )
        self.coef_, self.intercept_, self.alpha_ = slopes[0], intercept.item(), alpha.item()
        self.classes_ = classes.astype(int) if (classes % 1 == 0).all() else classes
        return self

    def minimise_loss(self, batch: LogitBatch, alpha: Array, is_running: Array, tol: float) -> None:
        if not batch.minimise_loss(alpha, is_running, self.max_iter, tol):
            emit_warning(t"The logit did not converge within max_iter={self.max_iter}. Raise max_iter.")

    def select_fits(self, batch: LogitBatch) -> tuple[Array, Array, Array]:
        """Return the slopes, intercept and penalty that minimise the criterion in each fold."""
        n, grid, path_tol = batch.n, self.make_grid(batch.cross[:, 1:]), PATH_TOLERANCE_FACTOR * self.tol
        null_loss, min_loss, is_running = batch.loss, np.zeros(len(n)), np.ones(len(n), bool)
        if (
            grid.shape[1] > 1 and batch.scale.shape[1] < n.max() / 4
        ):  # the end of the path is cheap, and bounds the loss
            self.minimise_loss(path_end := copy(batch), grid[:, -1], is_running, path_tol)
            min_loss = path_end.loss * (batch.scale.shape[1] < n / 4)
        best, best_coef, best_alpha = np.full(len(n), np.inf), batch.coef.copy(), grid[:, 0].copy()
        for alpha in grid.T:
            self.minimise_loss(batch, alpha, is_running, path_tol)
            df = np.count_nonzero(batch.coef[:, 1:], axis=1)
            is_overfitted = (df > n / 2) | (batch.loss < SEPARATION_DEVIANCE * null_loss)
            is_dominated = cannot_improve(best, self.compute_criterion, 2 * n * min_loss, df, n)
            is_running &= np.isinf(best) | ~(is_overfitted | is_dominated)
            if not is_running.any():
                break
            criterion = self.compute_criterion(2 * n * batch.loss, df, n)
            improved = np.flatnonzero(is_running & (criterion < best))
            best[improved], best_alpha[improved] = criterion[improved], alpha[improved]
            best_coef[improved] = batch.coef[improved]
        batch.set_state(best_coef, *batch.evaluate_loss(best_coef))
        self.minimise_loss(batch, best_alpha, np.ones(len(n), bool), self.tol / 1000)
        return *batch.get_coefficients(), best_alpha

    def fit_folds(self, X: Array, targets: Array, trains: TrainingSets, weights: Array | None) -> tuple[Array, Array]:
        training_sets = [train for split in trains for train in split]
        batches = (LogitBatch(X, y == y.max(), training_sets, self.fit_intercept, weights) for y in targets.T)
        slopes, intercepts, _ = zip(*map(self.select_fits, batches))
        return np.stack(slopes, axis=1), np.column_stack(intercepts)

    def predict_folds(self, X: Array, targets: Array, repeats: Sequence[Split], weights: Array | None) -> list[Array]:
        """Return the expected values of targets that each take two values."""
        low, span = targets.min(axis=0), np.ptp(targets, axis=0)
        return [low + span * sigmoid(index) for index in super().predict_folds(X, targets, repeats, weights)]

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the N × 2 probabilities of `classes_`."""
        probability = sigmoid(self.compute_linear_index(X))
        return np.column_stack([1 - probability, probability])

    def predict(self, X: ArrayLike) -> Array:
        """Return the more probable class of each row of X."""
        class_indices = (self.compute_linear_index(X) > 0).astype(int)
        return self.classes_[class_indices]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the accuracy, as scikit-learn's classifiers do."""
        return float(np.mean(self.predict(X) == np.ravel(y)))
