"""What third-party learners receive, and what is inferred about them."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, StackingClassifier, StackingRegressor, VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LassoCV, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from xgboost import XGBRegressor

from causal import LassoCoordinateDescent, RidgeGCV, dml_plr
from tests.helpers import assert_close, simulate_survey

Y, D, X = simulate_survey()
ROWS = np.arange(300)
AREA = pd.Series(np.array(["coast", "hills", "None"])[ROWS % 3], name="area")
FULL = X.assign(area=AREA)


@pytest.mark.parametrize(
    ("keyword", "advice"),
    [("clusters", "groups="), ("n_reps", "n_rep="), ("hac_lag", "hac_lags="), ("weight", "weights="), ("clip", "Drop")],
)
def test_a_mistyped_option_is_not_passed_to_a_learner_that_takes_anything(keyword, advice):
    with pytest.raises(TypeError, match=advice):
        dml_plr(Y, D, X, XGBRegressor, n_estimators=2, reg_alpha=1, **{keyword: 5})


def test_a_frozen_learner_raises():
    frozen = FrozenEstimator(Ridge().fit(X.values, Y))
    for learner in (frozen, make_pipeline(SimpleImputer(), frozen)):
        with pytest.raises(TypeError, match="frozen"):
            dml_plr(Y, D, X, learner)


@pytest.mark.parametrize("learner", [RidgeGCV(), LassoCoordinateDescent()])
def test_a_fitted_learner_knows_its_columns_by_name(learner):
    predicted = learner.fit(FULL, Y + ROWS % 3).predict(FULL)
    assert_close(learner.predict(FULL[ROWS % 3 > 0].iloc[:, ::-1]), predicted[ROWS % 3 > 0])
    for other, words in [(FULL.drop(columns="age"), "'age'"), (FULL.replace("coast", "moon"), "'area=moon'")]:
        with pytest.raises(ValueError, match=words):
            learner.predict(other)


@pytest.mark.parametrize("columns", [["area"], make_column_selector(dtype_exclude="number")])
def test_a_pipeline_that_selects_by_name_or_type_gets_the_frame(columns):
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), columns), ("passthrough", ["age"])), Ridge())
    controls = FULL.assign(note=ROWS.astype(str)) if columns == ["area"] else FULL
    fit = dml_plr(Y, D, controls, pipeline)
    assert_close(fit.residuals_y, Y - cross_val_predict(pipeline, controls, Y, cv=fit.splits))
    assert fit.sensitivity().benchmark("age")["delta_theta"] != 0


@pytest.mark.parametrize(
    "learner", [HistGradientBoostingRegressor(max_iter=5), make_pipeline(SimpleImputer(), Ridge())]
)
def test_a_learner_that_takes_missing_values_gets_them(learner):
    gaps = X.assign(age=X.age.mask(ROWS % 9 == 0))
    fit = dml_plr(Y, D, gaps, learner)
    assert_close(fit.residuals_d, D - cross_val_predict(learner, gaps.values, D, cv=fit.splits))
    with pytest.raises(ValueError, match="'age' has missing"):
        dml_plr(Y, D, gaps, learner, "ridge")


def test_scikit_learns_stacks_are_learners():
    regressor, classifier = (
        StackingRegressor([("a", LinearRegression())]),
        StackingClassifier([("a", LogisticRegression())]),
    )
    fit = dml_plr(Y, D > 1, X, regressor, classifier)
    classifier.set_params(final_estimator=LogisticRegression())  # the default, without which it shows no methods
    assert_close(
        fit.residuals_d + cross_val_predict(classifier, X.values, D > 1, cv=fit.splits, method="predict_proba")[:, 1],
        D > 1,
    )


def test_inner_folds_get_the_clusters():
    search, groups = GridSearchCV(Ridge(), {"alpha": [1, 30, 1000]}, cv=GroupKFold(3)), ROWS // 5
    fit = dml_plr(Y, D, X, search, groups=groups)
    assert_close(fit.residuals_y, Y - cross_val_predict(search, X.values, Y, cv=fit.splits, params={"groups": groups}))
    assert abs(dml_plr(Y, D, X, LassoCV(cv=GroupKFold(3)), groups=groups).theta - fit.theta) < fit.se


AREA_FIRST = FULL[["area", "age", "kids"]].astype({"area": "category"})


@pytest.mark.parametrize(
    "learner",
    [
        make_pipeline(make_column_transformer((OneHotEncoder(), [0]), ("passthrough", [1])), Ridge()),
        HistGradientBoostingRegressor(max_iter=5, categorical_features=["area"]),
        HistGradientBoostingRegressor(max_iter=5, monotonic_cst=[0, 1, 0]),
    ],
    ids=["indices", "names", "a value for each column"],
)
def test_a_learner_that_refers_to_columns_gets_the_frame(learner):
    fit = dml_plr(Y, D, AREA_FIRST, learner)
    assert_close(fit.residuals_y, Y - cross_val_predict(learner, AREA_FIRST, Y, cv=fit.splits))


def test_any_other_learner_gets_the_dummies_at_the_categorys_position():
    last_two_columns = make_pipeline(FunctionTransformer(lambda x: x[:, 3:]), LinearRegression())
    expected = dml_plr(Y, D, X[["age", "kids"]], LinearRegression())
    assert_close(dml_plr(Y, D, AREA_FIRST, last_two_columns).theta, expected.theta)


@pytest.mark.parametrize(
    "learner", [VotingRegressor([("a", LinearRegression())]), TransformedTargetRegressor()], ids=["voting", "target"]
)
def test_a_meta_estimator_forwards_the_weights(learner):
    expected = dml_plr(Y, D, X, LinearRegression(), weights=1 + ROWS % 4)
    assert_close(dml_plr(Y, D, X, learner, weights=1 + ROWS % 4).theta, expected.theta)


def test_weights_are_routed_to_the_step_that_requests_them():
    expected = dml_plr(Y, D, X, Ridge(), weights=1 + ROWS % 4)
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(SimpleImputer(), Ridge().set_fit_request(sample_weight=True))
        assert_close(dml_plr(Y, D, X, pipeline, weights=1 + ROWS % 4).theta, expected.theta)


def test_a_group_splitter_within_another_cross_validation_raises():
    with pytest.raises(TypeError, match="GroupKFold inside StackingRegressor"):
        dml_plr(Y, D, X, StackingRegressor([("a", LassoCV(cv=GroupKFold(3)))]), groups=ROWS // 5)
