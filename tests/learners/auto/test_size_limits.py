"""Where the default changes its recipe with the size of the data, it removes the confounding on both sides."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from causal import dml_did, dml_irm, dml_plr


def assert_unbiased(fits):
    errors = np.array([(fit.theta - 1) / fit.se for fit in fits])
    assert abs(errors.mean()) < 1.2 and np.mean([fit.ci_lower <= 1 <= fit.ci_upper for fit in fits]) >= 0.6, errors


@pytest.mark.parametrize(("level_count", "row_count"), [(30, 600), (60, 600), (100, 600), (101, 600), (500, 3000)])
def test_irm_with_a_confounding_category(level_count, row_count):
    fits = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        level, x = rng.integers(level_count, size=row_count), rng.standard_normal(row_count)
        effect = rng.standard_normal(level_count)[level]
        d = rng.random(row_count) < expit(effect + x / 2)
        controls = pd.DataFrame({"x": x, "school": pd.Categorical(level)})
        fits.append(dml_irm(d + 2 * effect + x + rng.standard_normal(row_count), d, controls, n_rep=1))
    assert_unbiased(fits)


@pytest.mark.parametrize("cohort_size", [3, 8, 14, 15])
def test_did_with_small_cohorts_and_a_curved_trend(cohort_size):
    fits, unit_count = [], 3 * cohort_size + 60
    unit, period = np.divmod(np.arange(6 * unit_count), 6)
    first_period = np.r_[np.repeat([2, 3, 4], cohort_size), [6] * 60]
    for seed in range(8):
        rng, d = np.random.default_rng(seed), period >= first_period[unit]
        x = (rng.standard_normal((unit_count, 3)) + np.outer(first_period < 6, [1, 0, 0]))[unit]
        y = d + 0.3 * period * (x[:, 0] + x[:, 0] ** 2 / 2) + rng.standard_normal(len(d))
        fits.append(dml_did(y, d, x, unit=unit, time=period, n_rep=1))
    assert_unbiased(fits)


@pytest.mark.parametrize(("row_count", "column_count"), [(99, 4), (100, 4), (600, 12), (600, 13), (600, 30), (600, 31)])
def test_plr_with_a_curve_and_a_product(row_count, column_count):
    fits = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        x, (u, v) = rng.standard_normal((row_count, column_count)), rng.standard_normal((2, row_count))
        confounder = x[:, 0] ** 2 / 2 + x[:, 1] * x[:, 2] * (row_count > 100) + x[:, 3]
        fits.append(dml_plr(2 * confounder + v + u, confounder + v, x, n_rep=1))
    assert_unbiased(fits)
