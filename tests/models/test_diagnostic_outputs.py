"""The residuals, R² and propensities that a result reports, against the same fit by hand."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score

from causal import dml_did, dml_irm, dml_late, dml_plr, simulate
from tests.helpers import assert_close, simulate_linear

Y, D, Z, X = (part.to_numpy(float) for part in simulate.roles(simulate.compliance_world(600)))
OLS, LOGIT = LinearRegression(), LogisticRegression()


def predict_own_arm(target, arms, split):
    predictions = np.empty(len(target))
    for train, test in split:
        for arm in (0, 1):
            fitted, predicted = train[arms[train] == arm], test[arms[test] == arm]
            predictions[predicted] = LinearRegression().fit(X[fitted], target[fitted]).predict(X[predicted])
    return predictions


def test_irm_residuals_are_those_of_each_rows_own_arm():
    fit = dml_irm(Y, D, X, OLS, LOGIT)
    assert_close(fit.residuals_y, Y - predict_own_arm(Y, D, fit.splits))
    assert_close(fit.residuals_d, D - fit.score.propensity.raw)


@pytest.mark.filterwarnings("ignore:Overlap is thin")
def test_late_residuals_are_those_of_each_rows_own_arm():
    fit = dml_late(Y, D, Z, X, OLS, OLS)
    assert_close(fit.residuals_y, Y - predict_own_arm(Y, Z, fit.splits))
    assert_close(fit.residuals_d, D - predict_own_arm(D, Z, fit.splits))


@pytest.mark.parametrize("score", ["ATE", "ATT"])
def test_outcome_weights_are_the_derivative_of_the_estimate(score):
    fit = dml_irm(Y, D, X, OLS, LOGIT, score=score)
    m = fit.score.propensity.clipped
    expected = (D / m - (1 - D) / (1 - m)) / len(D) if score == "ATE" else (D - (1 - D) * m / (1 - m)) / D.sum()
    assert_close(fit.score.compute_outcome_weights()[:, 0], expected)


def test_a_constant_outcome_in_one_arm_needs_no_learner():
    fit = dml_late(Y, D * Z, Z, X, OLS, LOGIT)  # a logit could not be fitted to the arm that is never treated
    assert_close(fit.residuals_d[Z == 0], 0)


def test_did_reports_the_r_squared_of_its_one_comparison():
    unit, period = np.divmod(np.arange(1200), 2)
    fit = dml_did(Y[unit] * period, D[unit] * period, X[unit], OLS, LOGIT, unit=unit, time=period)
    assert_close(fit.r2_l, r2_score(Y[D == 0], predict_own_arm(Y, D, fit.splits)[D == 0]))
    assert_close(fit.r2_m, r2_score(D, fit.score.nuisances.propensity.raw))
    assert_close(fit.score.nuisances.propensity.observed, D)


def test_did_with_folds_that_leave_units_untested_raises():
    unit, period = np.divmod(np.arange(1200), 2)
    splits = [(np.flatnonzero(unit < 400), np.flatnonzero(unit >= 400))]
    with pytest.raises(ValueError, match="no fold"):
        dml_did(Y[unit] * period, D[unit] * period, X[unit], OLS, LOGIT, unit=unit, time=period, splits=splits)


def test_splits_refer_to_the_users_rows_when_some_have_weight_zero():
    fit = dml_plr(*simulate_linear(), "ols", weights=np.arange(300) % 3)
    assert sorted(np.concatenate([test for _, test in fit.splits])) == np.flatnonzero(np.arange(300) % 3).tolist()


def test_scoring_one_row_raises():
    with pytest.raises(ValueError, match="Only 1 rows are scored"):
        dml_plr(*simulate_linear(), "ols", splits=[(np.arange(299), np.array([299]))])


@pytest.mark.parametrize("clip", [-0.1, 0.5])
def test_a_clip_outside_its_range_raises(clip):
    with pytest.raises(ValueError, match="clip must lie"):
        dml_irm(Y, D, X, clip=clip)


@pytest.mark.parametrize(("keyword", "advice"), [("n_fold", "n_folds"), ("clip", "Drop it")])
def test_a_misspelt_or_foreign_option_gets_advice(keyword, advice):
    with pytest.raises(TypeError, match=advice):
        dml_plr(*simulate_linear(), "lasso", **{keyword: 3})
