import numpy as np
from scipy.stats import norm

from causal.course import check, setup

setup("en")


def hurdle(n_tests, alpha):
    return norm.ppf(1 - alpha / (2 * n_tests))


assert check("14.1", hurdle)
for n_tests in (1, 20, 200, 2000):
    print(f"M = {n_tests:4}: |t| > {hurdle(n_tests, 0.05):.2f}")


def by_discoveries(p, alpha):
    ordered, ranks = np.sort(p), np.arange(1, len(p) + 1)
    line = ranks * alpha / (len(p) * np.sum(1 / ranks))
    return p <= ordered[ordered <= line].max(initial=-1)  # -1 if none passes


assert check("14.2", by_discoveries)


def break_even(y_res, d_res, cost, k):
    theta = d_res @ y_res / (d_res @ d_res)
    B = np.sqrt(np.mean((y_res - theta * d_res) ** 2) / np.mean(d_res**2))
    q = (max(theta - cost, 0) / B) ** 2
    return (np.sqrt(q**2 + 4 * q / k) - q) / 2


assert check("14.3", break_even)
