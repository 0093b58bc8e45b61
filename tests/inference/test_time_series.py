"""Time series with few independent stretches: the folds, the jackknife over windows, and Anderson–Rubin."""

import numpy as np
import pytest
from scipy import optimize, stats

from causal import cross_check, dml_iv, dml_plr
from tests.helpers import assert_close, simulate_linear


def simulate_wartime_instrument(effect):
    """One episode of twelve periods holds nine tenths of the instrument's variance."""
    rng = np.random.default_rng(0)
    z, x = rng.normal(size=400) * np.where(np.arange(400) // 12 == 15, 17, 1), rng.normal(size=(400, 3))
    d = z + x[:, 0] + rng.normal(size=400)
    return effect * d + x[:, 0] + rng.normal(size=400), d, z, x


def test_jackknife_leaves_out_a_window_around_each_row():
    fit, rows = dml_plr(*simulate_linear(120, k=2), "ridge", hac_lags=5), np.arange(120)
    y, d, distance = fit.residuals_y, fit.residuals_d, np.abs(rows[:, None] - rows)
    residuals = [y[i] - d[i] @ np.linalg.lstsq(d[is_far], y[is_far])[0] for i, is_far in enumerate(distance > 5)]
    influence = np.linalg.pinv(d) * residuals
    assert_close(fit.cov, influence @ np.maximum(1 - distance / 6, 0) @ influence.T)
    assert fit.cov_type == "HAC jackknife (5 lags)"
    assert_close(cross_check(fit)["difference"], 0)


def test_effective_dof_weights_neighbours_by_the_squared_kernel():
    fit, rows = dml_plr(*simulate_linear(120), "ridge", hac_lags=5), np.arange(120)
    h, kernel = fit.residuals_d**2 / np.sum(fit.residuals_d**2), np.maximum(1 - np.abs(rows[:, None] - rows) / 6, 0)
    assert_close(fit.dof, 1 / (h @ kernel**2 @ h))


def test_repeats_move_the_block_boundaries_and_keep_enough_training_rows():
    fit = dml_plr(*simulate_linear(400), "ridge", hac_lags=48, n_rep=5)
    assert len({round(rep.theta, 9) for rep in fit.reps}) == 5
    assert min(len(train) for rep in fit.reps for train, _ in rep.splits) >= 0.55 * 400


def test_estimate_is_stable_across_lags():
    fits = [dml_iv(*simulate_wartime_instrument(1), hac_lags=lags) for lags in (8, 24, 48)]
    assert np.ptp([fit.theta for fit in fits]) < 0.05


def test_lags_of_half_the_rows_are_refused():
    with pytest.raises(ValueError, match="hac_lags=150 is at least half"):
        dml_plr(*simulate_linear(), hac_lags=150)


@pytest.mark.parametrize("options", [{"hac_lags": 16}, {"groups": np.arange(400) // 4}, {}])
def test_anderson_rubin_has_power_with_a_concentrated_instrument(options):
    fit = dml_iv(*simulate_wartime_instrument(10), "ols", **options)
    assert fit.p_value < 0.05 and 8 < fit.ci_lower < 10 < fit.ci_upper < 12


def test_anderson_rubin_with_few_rows_is_the_jackknife_test_of_the_reduced_form():
    y, d, z, _ = simulate_wartime_instrument(0.02)
    fit, reduced_form = dml_iv(y, d, z, None), dml_plr(y, z, None)
    assert_close(fit.p_value, reduced_form.p_value)
    assert_close(dml_plr(y - fit.ci_upper * d, z, None).p_value, 0.05, 1e-7)


@pytest.mark.parametrize("violation", [0, 0.1])
def test_overidentification_test_is_the_continuously_updated_j_test(violation):
    rng = np.random.default_rng(0)
    z, (u, v) = rng.normal(size=(2000, 3)), rng.normal(size=(2, 2000))
    d = z.sum(axis=1) + u + v
    y = d + u + violation * z[:, 0]

    def compute_j(theta):
        moments = (z - z.mean(axis=0)) * (y - y.mean() - theta * (d - d.mean()))[:, None]
        return moments.sum(axis=0) @ np.linalg.solve(moments.T @ moments, moments.sum(axis=0))

    fit, expected = dml_iv(y, d, z, None), stats.chi2.sf(optimize.minimize_scalar(compute_j, bounds=(0, 2)).fun, 2)
    assert fit.overidentification_p_value == pytest.approx(expected, rel=1e-4)
    assert f"Hansen's J test: p = {expected:.3f}" in fit.summary()
    assert f"Wald interval: [{fit.theta - 1.959964 * fit.se:.4f}, " in fit.summary()
