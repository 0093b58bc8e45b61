import numpy as np

from causal.course import check, setup

setup("en")


def two_biases(strength, leak):
    return (leak * strength + 1) / (strength**2 + 2), leak / strength


assert check("13.1", two_biases)
ols, iv = two_biases(strength=0.05, leak=0.05)
print(f"Bias of OLS: {ols:.2f}. Bias of IV: {iv:.2f}")
assert iv > ols


def first_stage_f(d_res, z_res):
    slope = z_res @ d_res / (z_res @ z_res)
    psi = z_res * (d_res - slope * z_res)
    se = np.sqrt(psi @ psi) / (z_res @ z_res)
    return (slope / se) ** 2


assert check("13.2", first_stage_f)


def exact_ends(y_res, d_res, z_res, critical):
    def q(u, v):
        return u.sum() * v.sum() - critical * (u @ v)

    a, b = z_res * y_res, z_res * d_res
    if q(b, b) <= 0:
        return -np.inf, np.inf
    return np.sort(np.roots([q(b, b), -2 * q(a, b), q(a, a)]))


assert check("13.3", exact_ends)


def three_shares(d, z):
    always, never = d[z == 0].mean(), 1 - d[z == 1].mean()
    return always, never, 1 - always - never


assert check("13.4", three_shares)
