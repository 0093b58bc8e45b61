import numpy as np
import statsmodels.api as sm

from causal import RidgeGCV, dml_plr, simulate
from causal.course import check, setup

setup("en")


def exact_spread(d_res, sd_u):
    return np.sqrt(np.sum(d_res**2 * sd_u**2)) / np.sum(d_res**2)


assert check("07.1", exact_spread)


def my_dml(y, d, x, learner, n_folds, seed):
    y_res, d_res = np.empty(len(y)), np.empty(len(y))
    for test in np.array_split(np.random.default_rng(seed).permutation(len(y)), n_folds):
        train = np.setdiff1d(np.arange(len(y)), test)
        y_res[test] = y[test] - learner().fit(x[train], y[train]).predict(x[test])
        d_res[test] = d[test] - learner().fit(x[train], d[train]).predict(x[test])
    theta = d_res @ y_res / (d_res @ d_res)
    psi = d_res * (y_res - theta * d_res)
    return theta, np.sqrt(psi @ psi) / (d_res @ d_res)


assert check("07.2", my_dml)


y, d, x = (part.to_numpy() for part in simulate.roles(simulate.policy_multiplier()))
mine = my_dml(y, d, x, RidgeGCV, 5, 0)
fit = dml_plr(y, d, x, "ridge", random_state=0)
ols = sm.OLS(fit.residuals_y, fit.residuals_d).fit(cov_type="HC0")

for name, pair in {"my_dml": mine, "causal": (fit.theta, fit.se), "statsmodels": (ols.params[0], ols.bse[0])}.items():
    print(f"{name:12} theta = {pair[0]:.10f}   HC0 = {pair[1]:.10f}")
    assert np.abs(np.subtract(pair, mine)).max() < 1e-10


def ratio_of_effects(y_res, d_res):
    bread = np.linalg.inv(d_res.T @ d_res)
    first, second = theta = bread @ d_res.T @ y_res
    psi = d_res * (y_res - d_res @ theta)[:, None]
    w = np.array([1 / second, -first / second**2])
    return first / second, np.sqrt(w @ bread @ psi.T @ psi @ bread @ w)


assert check("07.3", ratio_of_effects)
