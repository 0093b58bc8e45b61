"""The IV and LATE models, against DoubleML, statsmodels and real data."""

import doubleml
import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_predict

from causal import DoubleMLIV, datasets, dml_iv, dml_late, dml_plr, simulate
from tests.helpers import assert_close

OLS, LOGIT = LinearRegression(), LogisticRegression(tol=1e-12)


def get_arrays(frame):
    return [part.to_numpy() for part in simulate.roles(frame)]


def assert_matches_doubleml(model, fit):
    model.set_sample_splitting(list(fit.splits)).fit()
    assert_close([fit.theta, fit.se], [model.coef[0], model.se[0]])
    return model


@pytest.mark.parametrize("n_instruments", [1, 2])
def test_iv_matches_doubleml(n_instruments):
    y, d, z, x = get_arrays(simulate.instrument_world(500))
    z, x = np.column_stack([z, x[:, 4]])[:, :n_instruments], x[:, :4]
    fit = DoubleMLIV(learner=OLS).fit(y, d, z, x)
    if n_instruments == 1:
        assert_matches_doubleml(
            doubleml.DoubleMLPLIV(doubleml.DoubleMLData.from_arrays(x, y, d, z), OLS, OLS, OLS), fit
        )
    else:  # DoubleML fits its first stage in sample
        combined = cross_val_predict(OLS, fit.score.nuisances.instruments, fit.residuals_d, cv=fit.splits)
        assert_close(fit.theta, combined @ fit.residuals_y / (combined @ fit.residuals_d))
    first = sm.OLS(fit.residuals_d, fit.score.nuisances.instruments).fit(cov_type="HC0")
    assert fit.first_stage_f == pytest.approx(first.f_test(np.eye(n_instruments)).fvalue)


@pytest.mark.parametrize("one_sided", [False, True])
def test_late_matches_doubleml_without_being_told_of_one_sided_compliance(one_sided):
    y, d, z, x = get_arrays(simulate.compliance_world(600, one_sided=one_sided))
    subgroups = {"always_takers": not one_sided, "never_takers": True}
    model = doubleml.DoubleMLIIVM(doubleml.DoubleMLData.from_arrays(x, y, d, z), OLS, LOGIT, LOGIT, subgroups=subgroups)
    assert_matches_doubleml(model, dml_late(y, d, z, x, OLS, LOGIT))


def test_a_classifier_models_whichever_of_d_and_z_is_binary():
    y, d, z, x = get_arrays(simulate.instrument_world(500))
    assert_close(dml_iv(y, d, z > 0, x, OLS, LOGIT).residuals_d, dml_plr(y, d, x, OLS).residuals_d)


def test_card():
    data = datasets.load_card()
    strong, weak = (dml_iv(data.Y, data.D, data.frame[z], data.X) for z in ("nearc4", "nearc2"))
    assert strong.theta == pytest.approx(0.125, abs=0.025) and 12 < strong.first_stage_f < 22
    assert weak.first_stage_f < 5 and weak.ci_upper == np.inf and "weak instrument" in weak.to_markdown()
    with pytest.raises(ValueError, match="'exper', 'age' together reproduce the treatment 'educ'"):
        dml_iv(data.Y, data.D, data.frame.nearc4, data.X.assign(age=data.frame.age))


def test_an_instrument_that_the_controls_almost_determine_warns():
    y, d, z, x = get_arrays(simulate.instrument_world(300))
    with pytest.warns(UserWarning, match="almost determine 'Z'"):
        dml_iv(y, d, x[:, 0] + 0.01 * z, x, "ridge")
