"""Data sets and assertions that several test files share."""

from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[1]
BUILT_IN = ["auto", "lasso", "ridge"]


def simulate_linear(n=300, p=6, k=1, seed=0):
    """(y, d, x) with every effect 0.5 and uneven noise."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, p))
    d = x[:, :k] + rng.standard_normal((n, k))
    y = 0.5 * d.sum(axis=1) + x[:, 0] - x[:, -1] + (1 + np.abs(d[:, 0]) / 2) * rng.standard_normal(n)
    return y, d.squeeze(), x


def simulate_survey(n=300, seed=0):
    """(y, d, x) as pandas objects with whole-number controls, one of which acts through a curve."""
    rng = np.random.default_rng(seed)
    x = pd.DataFrame({"age": rng.integers(20, 70, n), "kids": rng.poisson(1.5, n), "owner": rng.integers(0, 2, n)})
    bend = ((x.age - 45) / 15) ** 2
    d = (bend + 0.3 * x.kids + rng.standard_normal(n)).rename("hours")
    return (0.5 * d + bend + x.owner + rng.standard_normal(n)).rename("wage"), d, x.astype(float)


def assert_same_fit(fit, reference, scale=1.0, rtol=1e-7):
    np.testing.assert_allclose([fit.theta, fit.se], [reference.theta * scale, reference.se * np.abs(scale)], rtol=rtol)


def assert_close(actual, expected, atol=1e-10):
    np.testing.assert_allclose(actual, expected, atol=atol, rtol=0)
