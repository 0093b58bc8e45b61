"""Boosting and absorbed leaves, and the tests that decide whether to use them."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit

from causal import blocked_folds, dml_irm, dml_iv, dml_plr
from causal.inputs.fixed_effects import FixedEffects
from causal.inputs.sample import read_sample
from causal.learners.auto import trees
from tests.benchmarks import thresholds

N = 3000


def simulate_lookup_table(seed):
    """Y, D and X, where a table with 216 entries sets both D and Y. The effect is 1."""
    rng = np.random.default_rng(seed)
    x = rng.integers(6, size=(N, 3))
    score = rng.standard_normal((6, 6, 6))[*x.T]
    d = score + rng.standard_normal(N)
    return d + score + rng.standard_normal(N), d, x.astype(float)


def disable_trees():
    return patch.object(trees, "MIN_EVIDENCE_Z", np.inf)


@pytest.fixture(scope="module")
def lookup_fit():
    return dml_plr(*simulate_lookup_table(1), n_rep=1)


@pytest.mark.parametrize(
    ("world", "max_share"),
    [(("card", "PLR", "forest"), 0.5), (("wagepan", "PLR", "forest"), 0.5), (("cps91", "ATT", "boosting"), 0.8)],
    ids=str,
)
def test_trees_reduce_the_bias_that_thresholds_leave_on_real_controls(world, max_share):
    bias = np.mean([thresholds.measure_draw(*world, seed)[1] for seed in range(2)])
    with disable_trees():
        without = np.mean([thresholds.measure_draw(*world, seed)[1] for seed in range(2)])
    assert abs(bias) < max_share * without


@pytest.mark.parametrize("instrument", [False, True])
def test_trees_learn_a_table(instrument):
    y, d, x = simulate_lookup_table(0)
    call, data = (dml_iv, (y, d + np.sin(np.arange(N)) / 9, d, x)) if instrument else (dml_plr, (y, d, x))
    fit = call(*data, n_rep=1)
    with disable_trees():
        without = call(*data, n_rep=1)
    assert abs(fit.theta - 1) < 3 * fit.se < abs(without.theta - 1) / 3
    assert fit.stack_weights.loc["trees", "Y"] > 0.5


def test_a_table_is_learned_in_each_arm():
    y, d, x = simulate_lookup_table(0)
    treated = np.random.default_rng(1).random(N) < expit(d / 2)
    fit = dml_irm(y - d + treated, treated, x, n_rep=1)
    assert abs(fit.theta - 1) < 3 * fit.se < 0.2


@pytest.mark.parametrize("seed", range(3))
def test_neither_a_smooth_world_nor_shared_shocks_trigger_trees(seed):
    rng, cluster = np.random.default_rng(seed), np.arange(N) // 30
    x = rng.standard_normal((N // 30, 4))[cluster]
    v, u = rng.standard_normal((2, N // 30))[:, cluster] + rng.standard_normal((2, N))
    d = x[:, 0] ** 2 + x[:, 1] + v
    assert "trees" not in dml_plr(d + x[:, 0] ** 2 + u, d, x, groups=cluster, n_rep=1).stack_weights.index


@pytest.mark.parametrize("options", [{"hac_lags": 2}, {"groups": np.arange(N) // 10}], ids=["hac", "clusters"])
def test_leaves_are_not_absorbed_without_strict_exogeneity(options):
    members = dml_plr(*simulate_lookup_table(0), n_rep=1, **options).stack_weights.index
    assert "trees" in members and "absorbed leaves" not in members


def test_statsmodels_reproduces_the_regression_after_absorbing_leaves(lookup_fit):
    expected = sm.OLS(lookup_fit.residuals_y, lookup_fit.residuals_d).fit(cov_type="HC0")
    assert lookup_fit.stack_weights.loc["absorbed leaves", "D"] == 1
    assert (lookup_fit.theta, lookup_fit.se) == pytest.approx((expected.params[0], expected.bse[0]), rel=1e-9)


def test_the_size_of_the_effect_and_the_units_of_the_controls_change_nothing(lookup_fit):
    y, d, x = simulate_lookup_table(1)
    moved = dml_plr(y - 7 * d, d, 3 - 1000 * x[:, ::-1], n_rep=1)
    assert (moved.theta + 7, moved.se) == pytest.approx((lookup_fit.theta, lookup_fit.se), rel=1e-5)


@pytest.mark.parametrize("structure_z", [2, 9])
def test_the_absorbed_estimate_has_a_calibrated_standard_error_under_pure_noise(structure_z):
    rng, t_statistics = np.random.default_rng(0), []
    for _ in range(60):
        x, (d, u) = rng.random((200, 2), np.float32), rng.standard_normal((2, 200, 1))
        d_res, y_res, _ = trees.absorb_leaves(x, d, 5 * d + u, FixedEffects(np.ones(200)), np.arange(200), structure_z)
        fit = sm.OLS(y_res, d_res).fit(cov_type="HC0")
        t_statistics.append((fit.params[0] - 5) / fit.bse[0])
    assert abs(np.mean(t_statistics)) < 0.35 and 0.8 < np.std(t_statistics) < 1.25


def test_the_structure_statistic_is_standard_normal_under_independent_noise():
    rng = np.random.default_rng(0)
    x, noise = rng.random((1000, 3), np.float32), rng.standard_normal((1000, 400))
    z = trees.compute_structure_z(x, x[:, :1] ** 2, noise, read_sample(x[:, 0], x[:, 1], x))
    assert abs(z.mean()) < 0.3 and 0.8 < z.std() < 1.2


def test_a_folds_own_residuals_do_not_affect_its_leaf_means():
    y, d, x = simulate_lookup_table(2)
    arm, is_test = d > 0, np.arange(N) >= 2400
    sample, split = (
        replace(read_sample(y, d, x), arm_mask=arm),
        [(np.flatnonzero(arm & ~is_test), np.flatnonzero(is_test))],
    )
    with patch.object(trees, "compute_absorbed_share", lambda *_: 1):
        first, second = (
            target
            - trees.absorb_arm_leaves(x.astype(np.float32), target[:, None], np.full(N, 0.5), split, sample)[0][:, 0]
            for target in (y, y + 5 * is_test)
        )
    assert np.allclose(first, second) and np.corrcoef(first[is_test & arm], y[is_test & arm])[0, 1] > 0.5


def test_an_arms_hausman_statistic_is_standard_normal_under_pure_noise():
    _, d, x = simulate_lookup_table(2)
    arm, noise = d > 0, np.random.default_rng(0).standard_normal((N, 300))
    split = [(train[arm[train]], test) for train, test in blocked_folds(N)]
    sample = replace(read_sample(d, d, x), arm_mask=arm)
    _, shares = trees.absorb_arm_leaves(x.astype(np.float32), noise, np.full(N, 0.5), split, sample)
    assert np.mean(np.array(shares) > 0) == pytest.approx(2 * stats.norm.sf(trees.MIN_EVIDENCE_Z), abs=0.05)


def test_rows_without_weight_do_not_affect_trees():
    y, d, x = simulate_lookup_table(3)
    weights = (np.arange(N) % 10 > 0) * (1 + np.arange(N) % 3)
    fit, perturbed = (dml_plr(y + shift * (weights == 0), d, x, weights=weights, n_rep=1) for shift in (0, 3))
    assert fit.stack_weights.loc["trees", "Y"] > 0.5
    assert perturbed.theta == pytest.approx(fit.theta, abs=0.01 * fit.se)


def test_a_useless_control_is_a_weak_benchmark_although_leaves_are_absorbed():
    y, d, x = simulate_lookup_table(1)
    fit = dml_plr(y, d, np.column_stack([x, np.arange(N) % 2]), n_rep=1)
    assert fit.stack_weights.loc["absorbed leaves", "D"] == 1 and fit.sensitivity().benchmark("X_4")["cf_d"] < 0.1
