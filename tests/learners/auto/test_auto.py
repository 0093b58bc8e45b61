"""The default learner against known truths. tests/benchmarks/coverage_table.py measures its coverage."""

import warnings
from contextlib import ExitStack

import numpy as np
import pytest

from causal import datasets, dml_plr, purged_folds, simulate
from causal.folds import make_grouped_folds
from causal.inputs.fixed_effects import FixedEffects
from causal.learners.auto.search import run_search
from causal.learners.auto.selection import run_forward_selection
from causal.learners.auto.term_set import CandidateTermSet
from causal.learners.auto.variables import Variables
from tests.benchmarks import real_worlds
from tests.benchmarks.ablation import PARTS
from tests.benchmarks.designs import DESIGNS, THETA
from tests.helpers import assert_same_fit, simulate_linear

SHAPES = ["log of lognormal", "integer codes", "product among 60", "bump and box", "triple product", "dense 500×200"]


@pytest.mark.parametrize("name", SHAPES)
def test_removes_confounding_that_the_lasso_leaves(name):
    draws = [DESIGNS[name](seed) for seed in range(4)]
    auto, lasso = (
        [(f.theta - THETA) / f.se for f in (dml_plr(*draw, way, n_rep=1) for draw in draws)]
        for way in ("auto", "lasso")
    )
    assert abs(np.mean(auto)) < 2 < abs(np.mean(lasso))


def test_adding_an_effect_moves_only_the_estimate():
    y, d, x = DESIGNS["waves"](0)
    fit, moved = dml_plr(y, d, x), dml_plr(y + 2 * d, d, x)
    assert moved.theta - 2 == pytest.approx(fit.theta, abs=0.1 * fit.se)


@pytest.mark.parametrize("n", [6, 12, 25, 40])
def test_tiny_samples_give_finite_answers(n):
    assert np.isfinite(dml_plr(*simulate_linear(n, 2), n_folds=3).se)


def test_an_outcome_without_noise_is_recovered():
    _, d, x = simulate_linear()
    assert dml_plr(2 * d + x[:, 1], d, x).theta == pytest.approx(2, abs=1e-4)


def test_constant_controls_change_nothing():
    y, d, x = simulate.roles(simulate.nonlinear_world(400))
    assert_same_fit(dml_plr(y, d, x.assign(one=1.0, tenth=0.1)), dml_plr(y, d, x))


def test_large_samples_are_searched_on_a_subsample_and_fitted_on_all():
    fit = dml_plr(*simulate.roles(simulate.quadratic_world(40_000, p=3)), n_folds=2)
    assert abs(fit.theta - 0.5) < 3 * fit.se < 0.02


def test_raw_401k_columns_give_the_flexible_answer():
    data = datasets.load_401k()
    fit = dml_plr(data.Y, data.D, data.X)
    assert 8000 < fit.theta < 9500 and fit.r2_l > dml_plr(data.Y, data.D, data.X, "ridge").r2_l


def test_one_outlier_does_not_dominate_the_estimate():
    y, d, x = simulate_linear()
    with_outlier = x.copy()
    with_outlier[7, 2] = 999_999_999  # a missing-value code
    fit, clean = dml_plr(y, d, with_outlier), dml_plr(y, d, x)
    assert abs(fit.theta - clean.theta) < clean.se / 2 and fit.se == pytest.approx(clean.se, rel=0.1)


def test_a_trend_is_followed_beyond_the_training_rows():
    y, d, x = simulate_linear(600)
    time = np.arange(600) / 20
    fit = dml_plr(y + 2 * time, d + time, np.column_stack([x, time]), splits=purged_folds(600, 3))
    assert abs(fit.theta - 0.5) < 3 * fit.se < 0.4


def measure_ablation(part, name):
    """Mean squared errors of the residuals of D and of Y − θD, against the true noise's variance of one each."""
    errors = []
    for patches in (PARTS["absorbed leaves"](), PARTS["absorbed leaves"]() + PARTS[part]()):  # those fit in sample
        with ExitStack() as stack, warnings.catch_warnings(action="ignore"):
            for one in patches:
                stack.enter_context(one)
            fit = dml_plr(*DESIGNS[name](0), n_rep=1)
        errors.append(np.mean(fit.residuals_d**2) + np.mean((fit.residuals_y - THETA * fit.residuals_d) ** 2))
    return errors


@pytest.mark.parametrize(
    ("part", "name"),
    [
        ("selected terms", "sparse 200×500"),
        ("transforms", "square among 600"),
        ("steps", "corner"),
        ("products", "product among 60"),
        ("families", "30 weak squares"),
        ("link", "curve of an index"),
        ("winsorizing", "one mistyped value"),
        ("near-collinear contrasts", "start and end times"),
    ],
)
def test_each_part_is_needed_somewhere(part, name):
    whole, without = measure_ablation(part, name)
    assert without > whole + 0.02


@pytest.mark.parametrize(("block", "name"), [("kernel", "nbasal"), ("splines", "wage2")])
def test_smooth_candidates_get_stack_weight_on_real_controls(block, name):
    data, _ = real_worlds.draw_sample(name, "PLR", "forest", 0)
    weights = dml_plr(*data, n_rep=2).stack_weights
    assert weights.loc[[block, f"linear + {block}"]].sum().max() > 0.2


def test_shared_shocks_raise_the_selection_threshold():
    rng, cluster = np.random.default_rng(0), np.arange(900) // 30
    x, targets = (
        rng.standard_normal((30, 6))[cluster],
        rng.standard_normal((30, 2))[cluster] + rng.standard_normal((900, 2)),
    )
    split = make_grouped_folds(cluster[:, None], 5, rng)
    aware, naive = (
        run_search(CandidateTermSet(Variables(x), targets, split, FixedEffects(np.ones(900)), blocks))
        for blocks in (cluster, None)
    )
    assert sum(map(len, aware.selected_terms)) < sum(map(len, naive.selected_terms)) / 2


def test_forward_selection_matches_the_reference_implementation():
    rng = np.random.default_rng(1)
    x = rng.standard_normal((12, 200)) + rng.standard_normal(200)
    targets, trains = x[:2] - x[4:6] / 2 + rng.standard_normal((2, 200)), rng.random((3, 200)) < 0.8
    chosen, _ = run_forward_selection(*(v.astype(np.float32) for v in (x, targets, trains)), np.full((3, 12), 9.0))
    for train, found in zip(trains, chosen):

        def log_det(columns, train=train):
            design, y = np.column_stack([np.ones(200), x[columns].T])[train], targets.T[train]
            residuals = y - design @ np.linalg.lstsq(design, y)[0]
            return np.linalg.slogdet(residuals.T @ residuals)[1]

        slow = []
        while True:
            gains = [(train.sum() - len(slow) - 2) * (log_det(slow) - log_det([*slow, j])) for j in range(12)]
            if max(gains) < 9:
                break
            slow.append(int(np.argmax(gains)))
        assert found == slow and len(slow) >= 4


def test_a_rows_own_target_barely_moves_its_prediction():
    """It counts only among the many rows that set the weights of the stack."""
    y, d, x = DESIGNS["waves"](0)
    shock = 3.0 * (np.arange(len(y)) == 7)
    fit, moved = dml_plr(y, d, x, n_rep=1), dml_plr(y + shock, d + shock, x, n_rep=1)
    assert (
        abs(moved.residuals_d[7] - fit.residuals_d[7] - 3) < 0.05 > abs(moved.residuals_y[7] - fit.residuals_y[7] - 3)
    )


def test_default_repeats_the_split_on_small_or_clustered_samples_only():
    assert [dml_plr(*simulate_linear(n, 2)).n_rep for n in (100, 400, 6000)] == [9, 5, 1]
    assert dml_plr(*simulate_linear(6000, 2), groups=np.arange(6000) // 20).n_rep == 5
    assert dml_plr(*simulate_linear(100), "lasso").n_rep == 1


def test_default_warns_like_any_learner_when_it_does_worse_than_the_mean():
    y, d, *noise = np.random.default_rng(0).standard_normal((102, 200))
    with pytest.warns(UserWarning, match="'Y' clearly worse"):
        dml_plr(y, d, np.transpose(noise), n_rep=1)
