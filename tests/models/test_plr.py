"""The partially linear model, against statsmodels, DoubleML and scikit-learn."""

import dataclasses
import pickle

import doubleml
import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.model_selection import KFold, RepeatedKFold, TimeSeriesSplit, cross_val_predict

from causal import (
    DoubleMLPLR,
    aggregate_reps,
    cross_check,
    cross_fit_residuals,
    dml_plr,
    plr_from_residuals,
)
from tests.helpers import BUILT_IN, assert_close, assert_same_fit, simulate_linear


@pytest.mark.parametrize("cov_type", ["HC0", "HC1"])
@pytest.mark.parametrize("k", [1, 3])
def test_matches_scikit_learn_residuals_in_statsmodels(k, cov_type):
    y, d, x = simulate_linear(k=k)
    fit = dml_plr(y, d, x, LinearRegression(), cov_type=cov_type, alpha=0.1)
    y_res, d_res = (t - cross_val_predict(LinearRegression(), x, t, cv=fit.splits) for t in (y, d))
    ols = sm.OLS(y_res, d_res).fit(cov_type=cov_type)
    ours = [fit.theta, fit.se, fit.t_stat, fit.p_value, fit.ci_lower, fit.ci_upper]
    assert_close(np.reshape(ours, (6, k)), [ols.params, ols.bse, ols.tvalues, ols.pvalues, *ols.conf_int(0.1).T])
    assert_close(np.atleast_2d(fit.cov), ols.cov_params())
    assert_close(fit.r2_l, 1 - np.mean(y_res**2) / y.var())
    assert_close(cross_check(fit)["theirs"], np.column_stack([ols.params, ols.bse]).ravel())
    assert isinstance(fit.theta, float) == (k == 1)


@pytest.mark.parametrize("learner", [Lasso(0.05), RandomForestRegressor(5, min_samples_leaf=10, random_state=1)])
def test_matches_doubleml_split_by_split(learner):
    y, d, x = simulate_linear()
    fit = dml_plr(y, d, x, learner, n_rep=3)
    theirs = doubleml.DoubleMLPLR(doubleml.DoubleMLData.from_arrays(x, y, d), learner, learner)
    theirs.set_sample_splitting([list(rep.splits) for rep in fit.reps]).fit()
    assert_close([rep.theta for rep in fit.reps], theirs.all_coef[0])
    assert_close([rep.se for rep in fit.reps], theirs.all_se[0])


def test_default_folds_come_from_one_generator():
    rng = np.random.default_rng(7)
    for rep in dml_plr(*simulate_linear(103), "ridge", n_folds=4, n_rep=2, random_state=7).reps:
        for (train, test), expected in zip(rep.splits, np.array_split(rng.permutation(103), 4), strict=True):
            assert list(test) == list(expected)
            assert sorted([*train, *test]) == list(range(103))
    assert len({dml_plr(*simulate_linear(), "ridge", random_state=None).theta for _ in range(2)}) == 2


def test_median_rule():
    assert aggregate_reps([1, 2, 4], [1, 1, 1]) == (2, np.sqrt(2))
    fit = dml_plr(*simulate_linear(k=2), "lasso", n_rep=5)
    thetas, ses = np.array([[rep.theta, rep.se] for rep in fit.reps]).transpose(1, 0, 2)
    assert_close(fit.theta, np.median(thetas, axis=0))
    assert_close(fit.se**2, np.median(ses**2 + (thetas - fit.theta) ** 2, axis=0))
    assert_close(fit.cov.diagonal(), fit.se**2)
    assert_close(fit.p_value, 2 * stats.norm.sf(np.abs(fit.theta / fit.se)))
    assert cross_check(fit)["difference"].abs().max() < 1e-10


def test_repeats_keep_the_residuals_of_the_median_split():
    y, d, x = simulate_linear()
    fit = dml_plr(y, d, x, "lasso", n_rep=3)
    assert_close(plr_from_residuals(fit.residuals_y, fit.residuals_d)[0], fit.theta)
    assert_close(cross_fit_residuals(y, d, x, "lasso", "lasso", fit.splits), [fit.residuals_y, fit.residuals_d])


def test_every_form_of_splits_gives_the_same_fit():
    y, d, x = simulate_linear()
    splitter = RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)
    pairs = list(splitter.split(x))
    nested = dml_plr(y, d, x, "ridge", splits=[pairs[:3], pairs[3:]])
    masks = [tuple(np.isin(np.arange(300), rows) for rows in pair) for pair in pairs]
    for splits in (splitter, splitter.split(x), masks, [[a.tolist(), b.tolist()] for a, b in pairs]):
        assert_same_fit(dml_plr(y, d, x, "ridge", splits=splits), nested)
    assert (nested.n_rep, nested.n_folds) == (2, 3)
    assert dml_plr(y, d, x, "ridge", splits=KFold(2)).n_folds == 2


@pytest.mark.parametrize("learner", BUILT_IN)
def test_rows_never_held_out_are_not_scored(learner):
    fit = dml_plr(*simulate_linear(), learner, splits=TimeSeriesSplit(4))
    assert fit.n_obs == 240 and np.isnan(fit.residuals_y[:60]).all()
    ols = sm.OLS(fit.residuals_y[60:], fit.residuals_d[60:]).fit(cov_type="HC0")
    assert_close([fit.theta, fit.se], [ols.params[0], ols.bse[0]])
    assert_close(plr_from_residuals(fit.residuals_y, fit.residuals_d), [fit.theta, fit.se])


@pytest.mark.parametrize("learner", ["lasso", "ridge"])
def test_a_fold_never_sees_its_own_targets(learner):
    y, d, x = simulate_linear()
    fit = dml_plr(y + x[:, 1] ** 2, d, x, learner)
    test, shock = fit.splits[0][1], np.zeros(300)
    shock[test] = 3 * np.abs(x[test, 2])
    moved = dml_plr(y + x[:, 1] ** 2 + shock, d + shock, x, learner)
    assert_close((moved.residuals_y - shock)[test], fit.residuals_y[test], 1e-7)
    assert_close((moved.residuals_d - shock)[test], fit.residuals_d[test], 1e-7)


def test_class_and_function_agree_and_the_class_can_set_a_penalty():
    y, d, x = simulate_linear()
    assert_same_fit(DoubleMLPLR(3, "lasso", 0.1, 5).fit(y, d, x), dml_plr(y, d, x, "l1", n_folds=3, random_state=5))
    assert DoubleMLPLR(learner="lasso", learner_kwargs={"alpha": 100.0}).fit(y, d, x).r2_m < 0


def test_result_is_frozen_and_pickles_even_with_a_lambda():
    fit = dml_plr(*simulate_linear(k=2), lambda: LinearRegression(), n_rep=2)
    for result in (fit, pickle.loads(pickle.dumps(fit))):
        assert result.summary() == fit.summary()
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.theta = 0
        for array in (result.theta, result.cov, result.residuals_y, result.residuals_d, result.splits[0][0]):
            assert not array.flags.writeable


def test_repeats_keep_the_correlation_between_effects():
    y, d, x = simulate_linear(k=2)
    fit = dml_plr(y, d @ [[1, 0.8], [0, 0.6]], x, "ridge", n_rep=3)
    total = sum(rep.cov + np.outer(rep.theta - fit.theta, rep.theta - fit.theta) for rep in fit.reps)
    assert_close(fit.cov[0, 1] / fit.se.prod(), total[0, 1] / np.sqrt(total[0, 0] * total[1, 1]))
    assert fit.cov[0, 1] / fit.se.prod() < -0.7
