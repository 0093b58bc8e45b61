"""Any object with fit and predict."""

import warnings
from functools import partial

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier, XGBRegressor

from causal import RidgeGCV, dml_plr
from tests.helpers import assert_close, assert_same_fit, simulate_linear

Y, D, X = simulate_linear()


class Constant:
    def __init__(self, value=0.0):
        self.value = value

    def fit(self, X, y):  # returns nothing, as home-made learners often do
        self.fitted = True

    def predict(self, X):
        return np.full((len(X), 1), self.value)


@pytest.mark.parametrize(
    "learner",
    [
        RandomForestRegressor(8, min_samples_leaf=10, random_state=0),
        HistGradientBoostingRegressor(max_iter=10, random_state=0),
        make_pipeline(StandardScaler(), Ridge()),
        GridSearchCV(Ridge(), {"alpha": [1, 100]}, cv=2),
        XGBRegressor(n_estimators=5, max_depth=2, random_state=0),
    ],
)
def test_residuals_are_those_of_cross_val_predict(learner):
    fit = dml_plr(Y, D, X, learner, n_folds=3)
    assert_close(fit.residuals_d, D - cross_val_predict(learner, X, D, cv=fit.splits))
    assert fit.learner == type(learner).__name__


@pytest.mark.parametrize(
    "classifier", [LogisticRegression(), XGBClassifier(n_estimators=5, max_depth=2, random_state=0)]
)
def test_a_classifier_gives_probabilities_whatever_the_two_values(classifier):
    fit = dml_plr(Y, D > 0, X, "ridge", classifier)
    probability = cross_val_predict(classifier, X, D > 0, cv=fit.splits, method="predict_proba")[:, 1]
    assert_close(fit.residuals_d + probability, D > 0)
    assert_same_fit(dml_plr(Y, np.where(D > 0, 7, 5), X, "ridge", classifier), fit, 0.5)


def test_class_factory_and_instance_agree():
    reference = dml_plr(Y, D, X, Ridge(fit_intercept=False))
    for make in (Ridge, partial(Ridge, 1.0), lambda **keywords: Ridge(**keywords)):
        fit = dml_plr(Y, D, X, make, fit_intercept=False)
        assert_same_fit(fit, reference)
        assert fit.learner == "Ridge"


def test_an_instance_is_never_fitted_and_its_old_fit_is_forgotten():
    mine = Constant()
    assert_close(dml_plr(Y, D, X, mine).residuals_y, Y)
    assert not hasattr(mine, "fitted")
    forest = partial(RandomForestRegressor, 4, min_samples_leaf=20, warm_start=True, random_state=0)
    assert_same_fit(dml_plr(Y, D, X, forest().fit(X, Y)), dml_plr(Y, D, X, forest()))


def test_a_subclass_keeps_its_own_methods():
    class Zero(RidgeGCV):
        def predict(self, X):
            return np.zeros(len(X))

    assert_close(dml_plr(Y, D, X, Zero()).residuals_y, Y)


def test_unset_seeds_follow_ours_however_deep_and_for_any_worker_count():
    forest = make_pipeline(StandardScaler(), RandomForestRegressor(3))
    search = GridSearchCV(forest, {"randomforestregressor__max_depth": [2, 3]}, cv=KFold(2, shuffle=True))
    first, again, other = (
        dml_plr(Y, D, X, search, splits=KFold(2), random_state=s, n_jobs=j) for s, j in [(1, 1), (1, 2), (2, 1)]
    )
    assert first.theta == again.theta != other.theta
    assert forest[1].random_state is None


@pytest.mark.parametrize(
    ("learner", "options", "error", "words"),
    [
        ("forest", {}, ValueError, "Unknown learner"),
        (object(), {}, TypeError, "fit and predict"),
        (StandardScaler, {}, TypeError, "fit and predict"),
        (Ridge(), {"tol": 1}, ValueError, "instance"),
        ("auto", {"n_fold": 3}, TypeError, "n_fold"),
        (Constant(np.nan), {}, ValueError, "non-finite"),
        (LogisticRegression(), {}, ValueError, "not binary"),
    ],
)
def test_invalid_input_raises(learner, options, error, words):
    with pytest.raises(error, match=words):
        dml_plr(Y, D, X, learner, **options)


def test_a_classifier_without_probabilities_raises():
    with pytest.raises(TypeError, match="probabilities"):
        dml_plr(Y, D > 0, X, "ridge", learner_m=SVC())


def test_a_class_missing_from_a_training_fold_raises():
    with pytest.raises(ValueError, match="class is missing"):
        dml_plr(Y, np.arange(300) < 30, X, "ridge", LogisticRegression(), splits=KFold(5))


@pytest.mark.parametrize(
    ("data", "learner", "words"),
    [
        ((Y, X[:, 0] + 0.01 * D, X), "lasso", "almost determine 'D'"),
        ((Y, D - 10, X), Constant(), "'D' clearly worse"),
        (simulate_linear(40, 35), "ridge", "more folds"),
        (simulate_linear(40, 35), LinearRegression(), "more folds"),
        (simulate_linear(60, 30), Lasso(1e-6, max_iter=1), "converge"),
    ],
)
def test_each_warning_comes_once_from_the_callers_line(data, learner, words):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        dml_plr(*data, learner, n_rep=2)
    assert [item.filename for item in caught if words in str(item.message)] == [__file__]
