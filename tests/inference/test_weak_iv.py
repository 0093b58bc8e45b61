"""The first-stage F and the Anderson–Rubin set, against a grid search and a clustered t test."""

import numpy as np
import pytest
from scipy import stats

from causal import dml_iv, simulate
from tests.helpers import assert_close


def get_arrays(frame):
    return [part.to_numpy() for part in simulate.roles(frame)]


@pytest.mark.parametrize("n_rep", [1, 4])
@pytest.mark.parametrize("n_instruments", [1, 3])
@pytest.mark.parametrize("strength", [0.0, 0.1, 0.6])
def test_anderson_rubin_set_against_a_grid(strength, n_instruments, n_rep):
    y, d, z, x = get_arrays(simulate.instrument_world(400, strength=strength, seed=3))
    fit = dml_iv(y, d, np.column_stack([z, x[:, 3:]])[:, :n_instruments], x[:, :3], n_rep=n_rep, cov_type="HC0")

    def statistic(rep, theta):
        moments = rep.score.nuisances.instruments * (rep.residuals_y - theta * rep.residuals_d)[:, None]
        return moments.sum(axis=0) @ np.linalg.solve(moments.T @ moments, moments.sum(axis=0))

    for theta in np.tan(np.linspace(-1.57, 1.57, 150)):
        median = sorted(statistic(rep, theta) for rep in fit.reps)[(n_rep - 1) // 2]
        assert any(a <= theta <= b for a, b in fit.anderson_rubin) == (median <= stats.chi2.ppf(0.95, n_instruments))
    assert fit.weak_instrument == (strength < 0.5)
    assert (fit.ci_lower, fit.ci_upper) == fit.ci() == (fit.anderson_rubin[0][0], fit.anderson_rubin[-1][1])
    assert (fit.p_value > 0.05) == any(a <= 0 <= b for a, b in fit.anderson_rubin)


def test_anderson_rubin_with_few_clusters_ends_where_a_clustered_t_test_rejects():
    y, d, z, x = get_arrays(simulate.instrument_world(400))
    fit = dml_iv(y, d, z, x, "ridge", groups=(groups := np.arange(400) // 50), cov_type="HC0")
    for end in fit.anderson_rubin[0]:
        sums = np.bincount(groups, fit.score.z[:, 0] * (fit.residuals_y - end * fit.residuals_d))
        assert_close(abs(sums.sum()) / np.sqrt(sums @ sums * 8 / 7), stats.t.ppf(0.975, 7), 1e-7)


def test_the_first_stage_f_of_repeats_is_their_median_and_weak_means_below_ten():
    worlds = (get_arrays(simulate.instrument_world(strength=0.12, seed=seed)) for seed in range(12))
    fits = [dml_iv(y, d, z, np.hstack([x, x**2]), "ridge", n_rep=3) for y, d, z, x in worlds]
    assert all(fit.first_stage_f == np.median([rep.first_stage_f for rep in fit.reps]) for fit in fits)
    assert all(fit.weak_instrument == (fit.first_stage_f < 10) for fit in fits)
    assert {5, 10} <= {fit.first_stage_f // 5 * 5 for fit in fits}


def test_every_table_says_that_an_instrument_is_weak_or_that_instruments_disagree():
    y, d, z, x = get_arrays(simulate.instrument_world(300, strength=0))
    weak, invalid = (
        dml_iv(y, d, z, x, n_rep=1),
        dml_iv(y + 3 * x[:, 4], d + x[:, 3] + x[:, 4], x[:, 3:], x[:, :3], n_rep=1),
    )
    for fit, words in [(weak, "weak instrument"), (invalid, "No effect fits")]:
        assert all(
            words in text
            for text in (fit.summary(), fit.to_markdown(), fit.to_latex(), fit.to_typst(), fit._repr_html_())
        )
    row = weak.to_frame().iloc[0]
    assert row.weak_instrument and row.first_stage_f == weak.first_stage_f and row.anderson_rubin in weak.summary()


def fit_three_instruments(row_count, **options):
    y, d, z, x = get_arrays(simulate.instrument_world(row_count, strength=0.6, seed=1))
    return dml_iv(y, d, np.column_stack([z, x[:, 3:5]]), x[:, :3], "ols", **options)


@pytest.mark.parametrize(
    "options", [{}, {"groups": np.arange(400) // 25}, {"n_rep": 3}], ids=["rows", "clusters", "repeats"]
)
def test_the_set_ends_at_zero_when_alpha_is_the_p_value(options):
    y, d, z, x = get_arrays(simulate.instrument_world(400, strength=0.6, seed=1))
    instruments = np.column_stack([z, x[:, 3:5]])
    pilot = dml_iv(y, d, instruments, x[:, :3], "ols", **options)
    fit = dml_iv(y - (pilot.theta - 2 * pilot.se) * d, d, instruments, x[:, :3], "ols", **options)
    (interval,) = fit.confidence_set(fit.p_value)
    assert_close(interval[0], 0, 1e-6)


def test_the_j_test_is_the_smallest_anderson_rubin_statistic():
    fit = fit_three_instruments(400, cov_type="HC0")
    instruments = fit.score.nuisances.instruments
    statistics = []
    for theta in fit.theta + fit.se * np.linspace(-3, 3, 2001):
        moments = instruments * (fit.residuals_y - theta * fit.residuals_d)[:, None]
        statistics.append(moments.sum(axis=0) @ np.linalg.solve(moments.T @ moments, moments.sum(axis=0)))
    assert_close(fit.overidentification_p_value, stats.chi2.sf(min(statistics), 2), 1e-5)


def test_the_set_of_repeats_is_one_interval_for_a_strong_instrument():
    assert len(fit_three_instruments(400, n_rep=5).anderson_rubin) == 1
