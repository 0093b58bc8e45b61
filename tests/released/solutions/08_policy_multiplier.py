import numpy as np

from causal import LassoCoordinateDescent, simulate
from causal.course import check, setup

setup("en")


def omitted_bias(a, b, sd_v):
    return a @ b / (a @ a + sd_v**2)


assert check("08.1", omitted_bias)
print(f"In the lesson: {omitted_bias(np.array([0.7, 0.9, -0.4]), np.array([0.8, -1, 0]), 0.8):.2f}")


def ols_spread(d, x, sd_u):
    design = np.column_stack([np.ones(len(d)), x])
    d_res = d - design @ np.linalg.lstsq(design, d)[0]
    return sd_u / np.sqrt(d_res @ d_res)


assert check("08.2", ols_spread)

_, d, x = (part.to_numpy() for part in simulate.roles(simulate.policy_multiplier(T=500, seed=42)))
padded = np.column_stack([x, np.random.default_rng(0).standard_normal((500, 400))])
cost = ols_spread(d, padded, 1) / ols_spread(d, x, 1)
print(f"The spread is multiplied by {cost:.1f}")
assert 2 < cost < 3.5


def double_selection(y, d, x):
    for_y, for_d = (LassoCoordinateDescent().fit(x, target).coef_ != 0 for target in (y, d))
    design = np.column_stack([d, np.ones(len(d)), x[:, for_y | for_d]])
    return np.linalg.lstsq(design, y)[0][0]


assert check("08.3", double_selection)
