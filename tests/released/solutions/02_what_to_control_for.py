import numpy as np

from causal import dml_plr
from causal.course import check, setup

setup("en")


def total_effect(direct, into, out):
    return direct + np.sum(into * out)


assert check("02.1", total_effect)


controls = ["schooling", "layoff", "boom"]

assert check("02.2", controls)


def proxy_bias(gamma, var_w):
    s = var_w / (1 + var_w)
    return gamma * s / (s + 1)


assert check("02.3", proxy_bias)

h, v, u, w = np.random.default_rng(42).standard_normal((4, 20000))
d = h + v
fit = dml_plr(d + 3 * h + u, d, (h + w).reshape(-1, 1))  # θ = 1, γ = 3
print(f"Bias by formula: {proxy_bias(3, 1):.2f}. Simulated: {fit.theta - 1:.2f} ({fit.se:.2f})")
assert abs(fit.theta - 1 - proxy_bias(3, 1)) < 4 * fit.se
