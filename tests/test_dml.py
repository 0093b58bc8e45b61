"""`dml.py` on its own: against statsmodels, and equal to `dml_plr`."""

import importlib
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_predict

import causal
from causal import dml
from tests.helpers import assert_close, simulate_linear

Y, D, X = simulate_linear()


class MeanLearner:
    def fit(self, X, y):  # it returns None and predicts a column, as hand-written learners often do
        self.mean = y.mean()

    def predict(self, X):
        return np.full((len(X), 1), self.mean)


@pytest.mark.parametrize("k", [1, 3])
def test_fit_plr_matches_statsmodels_on_scikit_learn_residuals(k):
    y, d, x = simulate_linear(k=k)
    split = dml.draw_folds(len(y), 5, np.random.default_rng(42))
    y_res, d_res = (target - cross_val_predict(LinearRegression(), x, target, cv=split) for target in (y, d))
    expected = sm.OLS(y_res, d_res).fit(cov_type="HC0")
    assert_close(
        np.ravel(dml.fit_plr(y, d, x, LinearRegression(), LinearRegression())), [*expected.params, *expected.bse]
    )


@pytest.mark.parametrize("n_rep", [1, 4])
@pytest.mark.parametrize(
    "learner",
    [
        MeanLearner(),
        RandomForestRegressor(3, min_samples_leaf=20, random_state=0),
        RandomForestRegressor(3, min_samples_leaf=20, random_state=0, warm_start=True).fit(X, Y),
        causal.LassoCoordinateDescent(),
        causal.RidgeGCV(),
        causal.PostLasso(),
    ],
)
def test_fit_plr_equals_dml_plr(learner, n_rep):
    expected = causal.dml_plr(Y, D, X, learner, n_folds=3, n_rep=n_rep, random_state=7, cov_type="HC0")
    assert_close(dml.fit_plr(Y, D, X, learner, learner, 3, n_rep, 7), [expected.theta, expected.se])


@pytest.mark.parametrize("classifier", [LogisticRegression(), causal.LogisticCoordinateDescent()])
def test_fit_plr_uses_the_probabilities_of_a_classifier(classifier):
    expected = causal.dml_plr(Y, D > 0, X, LinearRegression(), classifier, cov_type="HC0")
    assert_close(dml.fit_plr(Y, D > 0, X, LinearRegression(), classifier), [expected.theta, expected.se], 1e-8)


def test_cross_fit_returns_nan_for_rows_in_no_test_set():
    predictions = dml.cross_fit(MeanLearner(), X, Y, [(np.arange(100), np.arange(100, 300))])
    assert_close(predictions, np.where(np.arange(300) < 100, np.nan, Y[:100].mean()))


def test_solve_score_matches_two_stage_least_squares():
    y, d, x = simulate_linear(k=2)
    z = x[:, :2] @ [[1, 2], [0, 1]]
    theta, bread = dml.solve_score(y, d, z, len(y))
    residuals = y - d @ theta
    covariance = dml.compute_sandwich(bread, dml.compute_meat(z * residuals[:, None], len(y)), len(y))
    expected = sm.OLS((projected := z @ np.linalg.lstsq(z, d)[0]) @ theta + residuals, projected).fit(cov_type="HC0")
    assert_close(theta, np.linalg.lstsq(projected, y)[0])
    assert_close(covariance, expected.cov_params())


def test_file_runs_when_copied_alone(tmp_path):
    shutil.copy(dml.__file__, tmp_path)
    np.savez(tmp_path / "data.npz", y=Y, d=D, X=X)
    script = """
import sys
sys.modules.update(dict.fromkeys(["causal", "scipy", "sklearn", "pandas"]))  # importing these now fails
import numpy as np, dml

class OLS:
    def fit(self, X, y): self.coef = np.linalg.lstsq(np.c_[np.ones(len(X)), X], y)[0]
    def predict(self, X): return self.coef[0] + X @ self.coef[1:]

print(list(dml.fit_plr(**np.load("data.npz"), learner_l=OLS(), learner_m=OLS())))
"""
    expected = causal.dml_plr(Y, D, X, "ols", cov_type="HC0")
    actual = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    assert_close(actual, [expected.theta, expected.se])


@pytest.mark.parametrize("name", ["solve_score", "compute_meat", "compute_sandwich", "aggregate_splits", "cross_fit"])
@pytest.mark.parametrize("model", ["plr", "irm", "iv", "late", "did"])
def test_every_model_calls_the_functions_of_dml(model, name, monkeypatch):
    calls, original = [], getattr(dml, name)
    monkeypatch.setattr(dml, name, lambda *arguments: calls.append(name) or original(*arguments))
    y, d, z, x = causal.simulate.roles(causal.simulate.compliance_world(400))
    unit, time = np.divmod(np.arange(400), 2)
    data, options = (
        {"iv": (y, d, z, x), "late": (y, d, z, x), "did": (y, time * (unit % 2), x)}.get(model, (y, z, x)),
        {},
    )
    if model == "did":
        options = {"unit": unit, "time": time}
    getattr(causal, f"dml_{model}")(*data, LinearRegression(), LogisticRegression(), n_rep=2, **options)
    assert calls


@pytest.mark.parametrize("name", ["dml_plr", "DoubleMLPLR", "DMLResult", "RidgeGCV", "cross_fit_residuals"])
def test_public_names_can_be_imported_from_dml(name):
    assert getattr(importlib.import_module("causal.dml"), name) is getattr(causal, name)


def test_unknown_name_raises_attribute_error():
    with pytest.raises(AttributeError, match="'causal.dml' has no attribute 'fit'"):
        dml.fit  # noqa: B018


def test_aggregate_splits_adds_the_squared_distance_from_the_median():
    theta, se = dml.aggregate_splits(np.array([-3.0, 1, 9]), np.array([3.0, 1, 6]))
    assert (theta, se) == (1, 5)  # the variances are 25, 1 and 100


def test_clone_learner_shares_no_state_with_the_original():
    learner = MeanLearner()
    learner.history = []
    dml.clone_learner(learner).history.append("fitted")
    assert learner.history == []


def test_predict_mean_accepts_probabilities_of_one_class():
    class OneColumnClassifier:
        def predict_proba(self, X):
            return np.full(len(X), 0.25)

    assert_close(dml.predict_mean(OneColumnClassifier(), X), np.full(len(X), 0.25))


def test_fit_plr_accepts_boolean_and_object_arrays():
    learners = LinearRegression(), LinearRegression()
    expected = dml.fit_plr(Y, 1.0 * (D > 0), X, *learners)
    assert_close(dml.fit_plr(Y.astype(object), D > 0, X.astype(object), *learners), expected)
