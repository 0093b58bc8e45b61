"""The steps of `dml.py` one at a time, with the input validation and the learners of a full fit."""

import numpy as np

from causal import dml
from causal.inference.covariance import CovarianceSpec, solve_with_covariance
from causal.inference.scores import Score
from causal.inputs.identification import find_collinear_columns
from causal.inputs.sample import Sample, read_sample
from causal.inputs.splits import SplitSpec
from causal.inputs.tables import check_aligned, get_pandas_index, read_finite_table, read_table
from causal.language import InputError
from causal.learners.factory import LearnerSpec
from causal.models.plr import DoubleMLPLR
from causal.utils.arrays import squeeze_treatment_axis
from causal.utils.tolerances import TINY
from causal.utils.types import Array, ArrayLike, Statistic
from causal.utils.warning_utils import deduplicate_warnings


class ResidualModel(DoubleMLPLR):
    def check_identification(self, sample: Sample) -> None:
        """Residuals exist even if θ is not identified."""


def cross_fit_residuals(
    y: ArrayLike, d: ArrayLike, X: ArrayLike, learner_l: LearnerSpec, learner_m: LearnerSpec, splits: SplitSpec
) -> tuple[Array, Array]:
    """Step 1: cross-fit Ỹ = y − ℓ̂(X) and D̃ = d − m̂(X) on one split.

    Parameters
    ----------
    y, d, X : array_like
        The outcome, the treatments and the controls.
    learner_l, learner_m : str, estimator, list or dict
        The learners of ℓ and of m, as for `dml_plr`.
    splits : list of (train, test), or a splitter
        The folds.

    Returns
    -------
    y_res, d_res : ndarray
        In input order, with NaN in rows that are in no test set.

    Examples
    --------
    >>> from causal import blocked_folds, simulate
    >>> y, d, X = simulate.roles(simulate.policy_multiplier(500))
    >>> cross_fit_residuals(y, d, X, "lasso", "lasso", blocked_folds(500))[1].shape
    (500,)
    """
    model = ResidualModel(learner=learner_l, learner_m=learner_m)
    with deduplicate_warnings():
        score, *other_scores = model.compute_scores(model.make_context(read_sample(y, d, X), splits))
    if other_scores:
        raise InputError(t"splits holds several repeats. Pass one at a time, or pass them all to dml_plr.")
    return score.y, np.asarray(squeeze_treatment_axis(score.d))


def plr_from_residuals(y_res: ArrayLike, d_res: ArrayLike, hac_lags: int | None = None) -> tuple[Statistic, Statistic]:
    """Steps 2 and 3: solve Robinson's score, and compute the sandwich.

    Parameters
    ----------
    y_res, d_res : array_like
        The residuals of Y and of the treatments. Rows that are NaN in both are skipped.
    hac_lags : int, optional
        Use Newey–West with this many lags, in place of HC0.

    Returns
    -------
    theta, se : float or ndarray

    Examples
    --------
    >>> plr_from_residuals([3, -1, 1, -3], [1, -1, 1, -1])
    (2.0, 0.5)
    """
    y, d = read_table(y_res, "Y").get_single_column(), read_table(d_res, "D")
    check_aligned({"y_res": (get_pandas_index(y_res), len(y)), "d_res": (get_pandas_index(d_res), len(d.values))})
    is_scored = ~(np.isnan(y) & np.isnan(d.values).all(axis=1))
    read_finite_table(y[is_scored], "y_res")
    scored = read_finite_table(d.values[is_scored], "d_res").values
    scored /= np.linalg.norm(scored, axis=0) + TINY
    if len(scored) <= len(d.names) or find_collinear_columns(scored.T @ scored, d.names):
        raise InputError(t"d_res is zero or collinear, or has too few rows, so θ is not identified. Drop a treatment.")
    score = Score.from_regression(y, d.values, np.ones(len(y)))
    theta, cov, *_ = solve_with_covariance(score, CovarianceSpec("HC0", hac_lags))
    return squeeze_treatment_axis(theta), squeeze_treatment_axis(np.sqrt(cov.diagonal()))


def aggregate_reps(thetas: ArrayLike, ses: ArrayLike) -> tuple[Statistic, Statistic]:
    """Step 4: aggregate the estimates of several splits by the median rule.

    Parameters
    ----------
    thetas, ses : array_like
        The estimates and standard errors, with a row for each split.

    Returns
    -------
    theta, se : float or ndarray

    Examples
    --------
    >>> aggregate_reps([1, 5, 9], [3, 3, 3])
    (5.0, 5.0)
    """
    estimates, errors = read_finite_table(thetas, "thetas").values, read_finite_table(ses, "ses").values
    if estimates.shape != errors.shape or (errors < 0).any():
        raise InputError(t"thetas and ses must have the same shape, a row for each repeat, and no negative ses.")
    theta, se = dml.aggregate_splits(estimates, errors)
    return squeeze_treatment_axis(theta), squeeze_treatment_axis(se)
