"""What must not matter to any output: origins, units, order, rows of weight zero, and singleton levels."""

import pickle

import numpy as np
import pandas as pd
import pytest

from causal import dml_irm, dml_iv, dml_plr
from tests.helpers import assert_close, assert_same_fit, simulate_linear

ROWS = np.arange(240)
DESIGNS = {
    "independent": {},
    "clusters": {"groups": ROWS // 10},
    "weights": {"weights": 1 + ROWS % 3},
    "fixed effects": {"absorb": ROWS // 4},
    "HAC": {"hac_lags": 5},
}
with_each_design = pytest.mark.parametrize("options", DESIGNS.values(), ids=DESIGNS)


def collect_outputs(result):
    return np.hstack([result.theta, result.se, result.p_value, *result.ci(joint=True), result.joint_p_value])


def assert_same_outputs(actual, expected):
    np.testing.assert_allclose(collect_outputs(actual), collect_outputs(expected), rtol=1e-5, atol=1e-12)


@with_each_design
@pytest.mark.parametrize("learner", ["auto", "ridge"])
def test_origin_and_units_of_a_basis_do_not_matter(options, learner):
    y, d, x = simulate_linear(240, 3)
    fit, grid = dml_plr(y, d, x, learner, n_rep=3, **options), np.array([[0, 0], [1, -1.0]])
    centred, shifted = fit.blp(x[:, :2]), fit.blp(1950 + 10 * x[:, :2])
    assert_same_outputs(shifted.contrast(np.c_[[1, 1], 1950 + 10 * grid]), centred.contrast(np.c_[[1, 1], grid]))
    assert shifted.joint_p_value == pytest.approx(centred.joint_p_value, rel=1e-4)


@with_each_design
def test_order_of_effects_does_not_matter(options):
    y, d, x = simulate_linear(240, 3)
    fit = dml_plr(y - 0.5 * d, d, x, "ridge", n_rep=2, **options)
    assert_same_outputs(fit.group_effects(-(ROWS % 3)).contrast(np.eye(3)[::-1]), fit.group_effects(ROWS % 3))


@with_each_design
def test_origin_and_units_of_instruments_do_not_matter(options):
    y, d, x = simulate_linear(240, 5, k=2)
    z = d + np.random.default_rng(1).normal(size=d.shape)
    expected, actual = (dml_iv(y, d.sum(axis=1), each, x, "ols", **options) for each in (z, 7 + z * [1e3, -1e-3]))
    assert_same_outputs(actual, expected)
    assert actual.overidentification_p_value == pytest.approx(expected.overidentification_p_value, rel=1e-4)


@pytest.mark.parametrize("learner", ["auto", "lasso"])
@pytest.mark.parametrize("model", [dml_plr, dml_irm])
def test_rows_of_weight_zero_do_not_matter(model, learner):
    y, d, x = simulate_linear(400, 3)
    is_used = np.arange(400) % 4 > 0
    d = is_used * (d - 0.8 * x[:, 0] > 0)
    expected = model(y[is_used], d[is_used], x[is_used], learner, weights=np.ones(300), n_rep=2)
    actual = model(np.where(is_used, y, -999_999_999), d, x, learner, weights=1.0 * is_used, n_rep=2)
    assert_same_outputs(actual, expected)
    assert_same_outputs(actual.group_effects(x[:, 1] > 0), expected.group_effects(x[is_used, 1] > 0))
    assert_same_outputs(actual.blp(x[:, :1]), expected.blp(x[is_used, :1]))
    assert actual.sensitivity().ci_lower == pytest.approx(expected.sensitivity().ci_lower)


@pytest.mark.parametrize("learner", ["auto", "ols"])
@pytest.mark.parametrize("is_clustered", [False, True])
def test_singleton_levels_do_not_matter(learner, is_clustered):
    y, d, x = simulate_linear(400, 3)
    unit = np.r_[ROWS // 3, 100 + np.arange(160)]

    def fit_rows(count):
        groups = unit[:count] if is_clustered else None
        return dml_plr(y[:count], d[:count], x[:count], learner, absorb=unit[:count], groups=groups, n_rep=2)

    actual, expected = fit_rows(400), fit_rows(240)
    assert_same_outputs(actual, expected)
    assert_same_outputs(actual.group_effects(np.arange(400) % 2), expected.group_effects(ROWS % 2))
    assert actual.n_obs == 240 and "Singleton rows dropped: 160" in actual.summary()


def test_singletons_are_dropped_until_none_is_left():
    y, d, _ = simulate_linear(243)
    first, second = np.r_[ROWS // 4, 100, 100, 101], np.r_[ROWS % 4, 0, 9, 9]
    assert dml_plr(y, d, None, absorb=[first, second]).n_obs == 240


def test_singleton_levels_of_a_large_category_do_not_change_the_standard_error():
    y, d, x = simulate_linear(1000, 3)
    controls = pd.DataFrame(x).assign(family=pd.Categorical(np.r_[np.arange(400) // 2, 1000 + np.arange(600)]))
    assert dml_plr(y, d, controls).se == pytest.approx(dml_plr(y[:400], d[:400], controls[:400]).se, rel=0.05)


def simulate_two_stage_policy():
    """An effect of 1 in early periods and 2 in late ones."""
    rng, (unit, period) = np.random.default_rng(0), np.divmod(np.arange(2400), 8)
    d, is_late = 1.0 * ((unit < 150) & (period >= 4)), period >= 6
    x = rng.normal(size=(2400, 2)) + (d * is_late)[:, None]
    y = d * (1 + is_late) + rng.normal(size=300)[unit] + period + rng.normal(size=2400)
    return y, d, x, is_late, {"absorb": [unit, period], "groups": unit}


@pytest.mark.parametrize("learner", [None, "ols", "auto"])
def test_group_effects_under_fixed_effects_equal_the_fit_with_interactions(learner):
    y, d, x, is_late, options = simulate_two_stage_policy()
    y, x, options = (y + x[:, 0], x, options | {"learner": learner, "n_rep": 2}) if learner else (y, None, options)
    actual = dml_plr(y, d, x, **options).group_effects(is_late)
    assert_same_fit(actual, dml_plr(y, np.column_stack([d * ~is_late, d * is_late]), x, **options))
    assert np.all(np.abs(actual.theta - [1, 2]) < 3 * actual.se)


def test_group_effects_of_a_stored_fit_with_fixed_effects_recover_the_truth():
    rng, unit = np.random.default_rng(0), np.arange(20_000) // 4
    label, level = rng.random(20_000) < 0.5, rng.normal(size=5000)[unit]
    d = 2 + label + level + rng.normal(size=20_000)
    fit = dml_plr(d * (1 + label) + label + level + rng.normal(size=20_000), d, 1.0 * label, "ols", absorb=unit)
    assert_close(pickle.loads(pickle.dumps(fit)).group_effects(label).theta, [1, 2], 0.06)


def test_contrast_is_the_median_of_its_value_in_each_split():
    y, d, x = simulate_linear(120, k=2)
    fit = dml_plr(y, d, x, "ridge", n_rep=5)
    assert_close(fit.contrast([1, 3]).theta, np.median([rep.theta @ [1, 3] for rep in fit.reps]))


@pytest.mark.parametrize("wrap", [dict, pd.Series, lambda row: pd.DataFrame([row])])
def test_contrast_is_aligned_by_name(wrap):
    y, d, x = simulate_linear(k=2)
    fit = dml_plr(y, pd.DataFrame(d, columns=["a", "b"]), x, "ols")
    assert_same_fit(fit.contrast(wrap({"b": 1, "a": -2})), fit.contrast([-2, 1]))
    with pytest.raises(ValueError, match="names 'A'"):
        fit.contrast(wrap({"b": 1, "A": -2}))
