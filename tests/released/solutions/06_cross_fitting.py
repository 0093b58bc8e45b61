import numpy as np

from causal import LassoCoordinateDescent, RidgeGCV, dml_plr, simulate
from causal.course import check, setup

setup("en")


def own_weight(learner, x, y, i):
    before = learner.fit(x, y).predict(x)[i]
    nudged = y.copy()
    nudged[i] += 1
    return learner.fit(x, nudged).predict(x)[i] - before


assert check("06.1", own_weight)


def my_folds(n, n_folds, rng):
    tests = np.array_split(rng.permutation(n), n_folds)
    return [(np.setdiff1d(np.arange(n), test), test) for test in tests]


assert check("06.2", my_folds)


def my_dml(y, d, x, learner_l, learner_m, splits):
    y_res, d_res = np.empty(len(y)), np.empty(len(y))
    for train, test in splits:
        y_res[test] = y[test] - learner_l.fit(x[train], y[train]).predict(x[test])
        d_res[test] = d[test] - learner_m.fit(x[train], d[train]).predict(x[test])
    return d_res @ y_res / (d_res @ d_res)


assert check("06.3", my_dml)


y, d, x = (part.to_numpy() for part in simulate.roles(simulate.policy_multiplier()))
mine = my_dml(y, d, x, LassoCoordinateDescent(), RidgeGCV(), my_folds(len(y), 5, np.random.default_rng(6)))
library = dml_plr(y, d, x, "lasso", "ridge", n_folds=5, random_state=6).theta

print(f"By hand: {mine:.8f}   causal: {library:.8f}")
assert abs(mine - library) < 1e-10


def fold_weights(d_res, splits):
    return np.array([d_res[test] @ d_res[test] for _, test in splits]) / (d_res @ d_res)


assert check("06.4", fold_weights)
