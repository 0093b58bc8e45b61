import numpy as np

from causal.course import check, setup

setup("en")


def solve_third(y, d, g_hat, m_hat):
    d_res = d - m_hat
    return d_res @ (y - g_hat) / (d_res @ d)


assert check("05.1", solve_third)


def score_slope(psi, nuisance, h):
    t = 0.001
    return (psi(nuisance + t * h).mean() - psi(nuisance - t * h).mean()) / (2 * t)


assert check("05.2", score_slope)


x, u, v = np.random.default_rng(5).standard_normal((3, 100_000))
d = x + v
y = 2 * d + 2 * x + u
slopes = {
    "plug-in, g": score_slope(lambda g: (y - 2 * d - g) * d, 2 * x, x),
    "third score, g": score_slope(lambda g: (y - 2 * d - g) * (d - x), 2 * x, x),
    "third score, m": score_slope(lambda m: (y - 2 * d - 2 * x) * (d - m), x, x),
}
for name, slope in slopes.items():
    print(f"{name:24}{slope:7.3f}")
assert np.allclose(list(slopes.values()), [-1, 0, 0], atol=0.025)


def exponent(a, b):
    return 0.5 - min(2 * a, a + b)


assert check("05.3", exponent)
assert np.allclose([exponent(0.2, 0.5), exponent(0.4, 0.2)], [0.1, -0.1])


def third_bias(m, err_g, err_m, var_v):
    return np.mean(err_m * err_g) / (var_v - np.mean(m * err_m))


assert check("05.4", third_bias)
