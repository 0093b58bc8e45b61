"""A binary outcome with few events in an arm."""

import numpy as np
import pytest
from scipy.special import expit

from causal import cross_check, dml_irm


def simulate_events(seed, log_odds):
    """2,000 rows, 15% of them treated, and no effect."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((2000, 2))
    return rng.random(2000) < expit(log_odds + 0.7 * x[:, 0]), rng.random(2000) < expit(x[:, 0] - 2), x


def test_intervals_cover_with_ten_events_without_being_padded():
    fits = [dml_irm(*simulate_events(seed, -5.5), "ols", "logistic") for seed in range(100)]
    assert np.mean([fit.ci_lower <= 0 <= fit.ci_upper for fit in fits]) >= 0.92
    assert np.sqrt(np.mean([fit.se**2 for fit in fits])) < 1.5 * np.std([fit.theta for fit in fits])


def test_an_arm_without_events_adds_the_variance_of_half_an_event():
    d = np.arange(400) < 100
    y = ~d & (np.arange(400) % 5 == 0)
    fit, plain = dml_irm(y, d, None), dml_irm(y, d, None, cov_type="HC0")
    assert fit.se**2 == pytest.approx(plain.se**2 + 0.5 / 100**2)
    assert "rare events" in fit.cov_type and cross_check(fit)["difference"].abs().max() < 1e-10


def test_the_coding_of_the_outcome_does_not_matter():
    y, d, x = simulate_events(0, -5.5)
    assert dml_irm(7 - 3 * y, d, x, "ols", "logistic").se == pytest.approx(3 * dml_irm(y, d, x, "ols", "logistic").se)


def test_frequent_events_need_no_correction():
    assert dml_irm(*simulate_events(0, -1), "ols", "logistic").covariance_spec.imputed_share == 0
