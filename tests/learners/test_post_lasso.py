"""The learners "ols" and "rlasso", against scikit-learn and a direct implementation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import norm
from sklearn.linear_model import Lasso, LinearRegression

from causal import PostLasso, dml_plr
from tests.helpers import assert_close, assert_same_fit, simulate_linear


def test_ols_is_least_squares_even_with_collinear_dummies():
    y, d, x = simulate_linear()
    controls = pd.DataFrame(x).assign(region=pd.Categorical(np.arange(300) % 4), twice=2 * x[:, 0])
    assert_same_fit(dml_plr(y, d, controls, "ols"), dml_plr(y, d, controls, LinearRegression()), rtol=1e-9)


def fit_reference_post_lasso(x, y):
    n, p = x.shape
    centred, alpha = x - x.mean(axis=0), 1.1 * norm.ppf(1 - 0.1 / np.log(n) / (2 * p)) / np.sqrt(n)
    chosen = np.argsort(-np.abs(np.corrcoef(x.T, y)[-1, :-1]))[:5]
    for _ in range(15):
        errors = sm.OLS(y, sm.add_constant(x[:, chosen])).fit().resid
        loadings = np.sqrt(errors**2 @ centred**2 / n)
        chosen = np.flatnonzero(Lasso(alpha, tol=1e-12, max_iter=10**5).fit(centred / loadings, y).coef_)
    return sm.OLS(y, sm.add_constant(x[:, chosen])).fit().fittedvalues


@pytest.mark.parametrize(("n", "p", "seed"), [(200, 30, 0), (200, 30, 1), (120, 300, 2), (500, 3, 3)])
def test_post_lasso_is_the_reference_implementation(n, p, seed):
    y, d, x = simulate_linear(n, p, seed=seed)
    assert_close(
        PostLasso().fit(x * np.arange(1, p + 1), y).predict(x * np.arange(1, p + 1)),
        fit_reference_post_lasso(x, y),
        1e-8,
    )
    own = type("Own", (PostLasso,), {})  # a subclass goes through the plain loop
    assert_same_fit(dml_plr(y, d, x, "rlasso"), dml_plr(y, d, x, own))


def test_the_plug_in_penalty_keeps_noise_out():
    draws = np.random.default_rng(0).standard_normal((50, 200, 101))
    assert sum(PostLasso().fit(draw[:, 1:], draw[:, 0]).selected_.any() for draw in draws) <= 4
