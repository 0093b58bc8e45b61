"""Sensitivity bounds, against their formula, DoubleML and the jackknife."""

import pickle

import doubleml
import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression, LogisticRegression

from causal import dml_irm, dml_plr, simulate
from causal.inference.sensitivity import Bounds, compute_benchmark
from tests.helpers import assert_close, simulate_linear, simulate_survey

OLS = LinearRegression()


def test_bounds_follow_the_formula_and_doubleml():
    y, d, x = simulate_linear()
    fit = dml_plr(y, d, x, OLS)
    bounds = fit.sensitivity(0.04, 0.07, -0.5)
    size = np.sqrt(np.mean((fit.residuals_y - fit.theta * fit.residuals_d) ** 2) / np.mean(fit.residuals_d**2))
    assert_close(bounds.theta_upper - fit.theta, 0.5 * np.sqrt(0.04 * 0.07 / 0.93) * size)
    q = (fit.theta / size) ** 2
    assert_close(fit.sensitivity().robustness_value, (np.sqrt(q * q + 4 * q) - q) / 2)
    model = doubleml.DoubleMLPLR(doubleml.DoubleMLData.from_arrays(x, y, d), OLS, OLS)
    theirs = model.set_sample_splitting(list(fit.splits)).fit().sensitivity_analysis(0.04, 0.07, 0.5).sensitivity_params
    assert_close(bounds.robustness_value, theirs["rv"][0], 1e-4)
    assert_close(
        (bounds.theta_lower - bounds.ci_lower) / stats.norm.ppf(0.95), theirs["se"]["upper"][0]
    )  # its labels are swapped
    benchmark = model.sensitivity_benchmark(["X1"]).iloc[0]
    assert_close(bounds.benchmark("X_1"), benchmark[["cf_y", "cf_d", "rho", "delta_theta"]].astype(float), 1e-8)


def test_limits_agree_with_the_jackknife():
    rng = np.random.default_rng(0)
    d = rng.standard_normal(1500)
    fit = dml_plr(d + np.sign(d) * rng.exponential(size=1500) ** 2, d, rng.standard_normal(1500), "ridge")
    y, d = fit.residuals_y, fit.residuals_d
    yy, yd, dd = (part.sum() - part for part in (y * y, y * d, d * d))
    bounds = fit.sensitivity(0.5, 0.5)
    for side, gap in [(-1, bounds.theta_lower - bounds.ci_lower), (1, bounds.ci_upper - bounds.theta_upper)]:
        left_out = yd / dd + side * np.sqrt(0.5 * (yy - yd**2 / dd) / dd)
        assert gap / stats.norm.ppf(0.95) == pytest.approx(left_out.std() * np.sqrt(1499), rel=0.08)


@pytest.mark.parametrize("options", [{}, {"n_rep": 3}, {"groups": np.arange(300) // 6}, {"hac_lags": 3}])
def test_robustness_values_are_where_bound_and_limit_reach_zero(options):
    y, d, x = simulate_linear(k=2)
    fit = dml_plr(-y, d, x, "ridge", **options)
    bounds = fit.sensitivity(treatment="D_2")
    assert_close(fit.sensitivity(*[bounds.robustness_value] * 2, treatment="D_2").theta_upper, 0)
    assert_close(fit.sensitivity(*[bounds.robustness_value_ci] * 2, treatment="D_2").ci_upper, 0)
    assert_close(fit.sensitivity(0, 0, treatment="D_2").ci_lower, fit.ci(0.1)[0][1])


def test_invalid_sensitivity_raises():
    y, d, x = simulate_linear()
    fit = dml_plr(y, d, x, "ridge")
    for call, words in [
        (lambda: fit.sensitivity(cf_y=3), "shares"),
        (lambda: fit.sensitivity().benchmark("income"), "income"),
        (lambda: pickle.loads(pickle.dumps(fit)).sensitivity().benchmark("X_1"), "pickled"),
        (lambda: dml_plr(*simulate_linear(k=2), "ridge").sensitivity(), "treatment="),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
    x[:, 0] = 0
    with pytest.raises(ValueError, match="changed"):
        fit.sensitivity().benchmark("X_2")


def test_a_category_is_benchmarked_whole():
    y, d, x = simulate_survey()
    x = x.assign(kids=x.kids.clip(0, 3).astype("category"))
    shift = dml_plr(y, d, x.drop(columns="kids"), OLS).theta - (fit := dml_plr(y, d, x, OLS)).theta
    assert_close(fit.sensitivity().benchmark("kids")["delta_theta"], shift)


@pytest.mark.parametrize("score", ["ATE", "ATT"])
def test_irm_limits_match_doubleml(score):
    y, d, x = (part.to_numpy() for part in simulate.roles(simulate.program_world(600)))
    y = y + 3 * d * np.random.default_rng(0).exponential(size=600)  # skewed, so that θ and B are correlated
    fit = dml_irm(y, d, x, OLS, logit := LogisticRegression(), score=score)
    model = doubleml.DoubleMLIRM(
        doubleml.DoubleMLData.from_arrays(x, y, d), OLS, logit, score=score.replace("TT", "TTE")
    )
    theirs = model.set_sample_splitting(list(fit.splits)).fit().sensitivity_analysis(0.3, 0.3).sensitivity_params["se"]
    bounds, critical = fit.sensitivity(0.3, 0.3), stats.norm.ppf(0.95)
    ours = np.array([bounds.theta_lower - bounds.ci_lower, bounds.ci_upper - bounds.theta_upper]) / critical
    assert_close(ours, [theirs["upper"][0], theirs["lower"][0]], 1e-8)  # its labels are swapped
    assert ours[1] > 1.1 * ours[0]


def make_bounds(theta, sigma2=1.0, nu2=1.0):
    return Bounds(*np.array([[theta], [sigma2], [nu2], [0.01], [0], [0]]), critical_value=1.645)


@pytest.mark.parametrize("sign", [-1, 1])
def test_the_inner_bound_moves_towards_zero(sign):
    assert_close(make_bounds(3 * sign, sigma2=4).compute_inner_bounds(np.array([0, 0.5])), [3 * sign, 2 * sign])


def test_no_confounder_matters_if_its_parts_are_uncorrelated():
    assert make_bounds(0.5).compute_robustness_value(rho=0, of_limit=False) == 1


@pytest.mark.parametrize(
    ("short", "expected"),
    [
        (make_bounds(1.1, 1.25, 0.75), [0.25, 1 / 3, 0.4, 0.1]),
        (make_bounds(0, 1.25, 0.75), [0.25, 1 / 3, -1, -1]),
        (make_bounds(0.9, 0.5, 0.75), [0, 1 / 3, -1, -0.1]),
        (make_bounds(1.1, 5, 1.5), [1, 0, 1, 0.1]),
    ],
    ids=["interior", "rho at its limit", "no gain for Y", "no gain for D"],
)
def test_a_benchmark_stays_within_the_range_of_each_parameter(short, expected):
    assert_close(compute_benchmark(make_bounds(1), short), expected)
