"""The public steps of DML, one at a time."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from causal import blocked_folds
from causal.dml import aggregate_reps, cross_fit_residuals, plr_from_residuals
from tests.helpers import assert_close, simulate_linear

Y, D, X = simulate_linear()
SPLIT = blocked_folds(300)


def test_each_learner_predicts_its_own_target():
    y_res, d_res = cross_fit_residuals(Y, D, X, "lasso", "ols", SPLIT)
    assert_close(y_res, cross_fit_residuals(Y, D, X, "lasso", "lasso", SPLIT)[0])
    assert_close(d_res, cross_fit_residuals(Y, D, X, "ols", "ols", SPLIT)[1])


def test_several_repeats_raise():
    with pytest.raises(ValueError, match="several repeats"):
        cross_fit_residuals(Y, D, X, "ols", "ols", [SPLIT, blocked_folds(300, 3)])


@pytest.mark.parametrize("lags", [0, 4])
def test_hac_lags_give_newey_west(lags):
    expected = sm.OLS(Y, D).fit(cov_type="HAC", cov_kwds={"maxlags": lags})
    assert_close(plr_from_residuals(Y, D, lags), (expected.params[0], expected.bse[0]))


def test_treatments_in_very_different_units_are_not_collinear():
    theta, _ = plr_from_residuals(Y, np.column_stack([D * 1e-6, X[:, 1] * 1e6]))
    assert_close(theta * [1e-6, 1e6], np.linalg.lstsq(np.column_stack([D, X[:, 1]]), Y)[0], 1e-8)


def test_residuals_with_different_indices_raise():
    with pytest.raises(ValueError, match="index"):
        plr_from_residuals(pd.Series(Y), pd.Series(D)[::-1])


def test_one_row_raises():
    with pytest.raises(ValueError, match="too few rows"):
        plr_from_residuals([1], [2])


@pytest.mark.parametrize("ses", [[1, -0.5], [1, 1, 1]])
def test_invalid_standard_errors_raise(ses):
    with pytest.raises(ValueError, match="same shape"):
        aggregate_reps([1, 2], ses)


def test_small_standard_errors_are_valid():
    assert aggregate_reps([1, 1, 1], [0, 0.5, 0.7]) == (1, 0.5)
