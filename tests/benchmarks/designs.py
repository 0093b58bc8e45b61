"""Confounded worlds for the default learner. Each maps a seed to (y, d, x), and the true effect is THETA."""

import numpy as np
from scipy.special import expit, ndtr

THETA = 0.5


def make_world(n, p, m, g=None, rho=0.0, columns=lambda z, rng: z, binary=False, spread=lambda x: 1.0):
    """Controls are `columns` of AR(rho) normals. Unless g is given, the same function m confounds both equations."""

    def draw(seed):
        rng = np.random.default_rng(seed)
        z = rng.standard_normal((n, p))
        for j in range(1, p) if rho else ():
            z[:, j] = rho * z[:, j - 1] + (1 - rho**2) ** 0.5 * z[:, j]
        x = columns(z, rng)
        d = 1.0 * (rng.random(n) < expit(m(x.T))) if binary else m(x.T) + rng.standard_normal(n)
        return THETA * d + (g or m)(x.T) + spread(x.T) * rng.standard_normal(n), d, x

    return draw


def make_equal_coefficients(count, size):
    return lambda x: size * x[:count].sum(axis=0)


def make_decaying_coefficients(power):
    return lambda x: np.arange(1.0, len(x) + 1) ** -power @ x


def draw_lognormal(sigma):
    return lambda z, rng: np.exp(sigma * z)


def draw_with_outlier(z, rng):
    """A missing-value code in one cell. `as_meant` undoes it."""
    z[0, 0] = 9999
    return z


def correct_outlier(column):
    return np.where(column == 9999, 0, column)


def draw_start_and_end(z, rng):
    """The first two columns become times in seconds, over a year, about half an hour apart."""
    z[:, 0] = 1.8e9 + 3e7 * ndtr(z[:, 0])
    z[:, 1] = z[:, 0] + 1800 + 300 * z[:, 1]
    return z


LEVELS = np.array([0, 2, -1, 1, 0, -2, 1, 0.5])

# fmt: off
STANDARD = {
    "sparse 500×30": make_world(500, 30, make_equal_coefficients(3, 0.8)),
    "sparse 500×100": make_world(500, 100, make_equal_coefficients(10, 0.5)),
    "sparse, correlated 500×100": make_world(500, 100, make_equal_coefficients(10, 0.5), rho=0.5),
    "slow decay 500×200": make_world(500, 200, make_decaying_coefficients(1), rho=0.5),
    "fast decay 100×200": make_world(100, 200, make_decaying_coefficients(2), rho=0.5),
    "sparse 200×500": make_world(200, 500, make_equal_coefficients(5, 1), rho=0.5),
    "dense 500×50": make_world(500, 50, make_equal_coefficients(50, 0.15)),
    "dense 2000×100": make_world(2000, 100, make_equal_coefficients(100, 0.05)),
    "dense 500×200": make_world(500, 200, make_equal_coefficients(200, 0.07)),
    "quadratic": make_world(1000, 10, lambda x: x[0] + x[0] ** 2, lambda x: x[0] + 1.5 * x[0] ** 2 + 0.5 * x[1]),
    "logistic curve": make_world(500, 20, lambda x: x[0] + expit(x[2]) / 4, lambda x: expit(x[0]) + x[2] / 4, rho=0.7),
    "waves": make_world(1000, 5, lambda x: np.sin(1.5 * x[0]) + x[1] * x[2] / 2 + x[3].clip(0),
                   lambda x: 1.5 * np.sin(1.5 * x[0]) + x[1] * x[2] + abs(x[3]), spread=lambda x: (1 + abs(x[4])) / 2),
    "step": make_world(1000, 8, lambda x: 1.5 * (x[0] > 0.3) + x[1] / 2,
                       lambda x: 1.5 * (x[0] > 0.3) + np.tanh(2 * x[1])),
}

AWKWARD = {
    "log of lognormal": make_world(1000, 10, lambda x: np.log(x[0]) + np.sqrt(x[1]) / 2, columns=draw_lognormal(1)),
    "square of lognormal": make_world(1000, 8, lambda x: 0.1 * x[0] ** 2 + 0.3 * x[1], columns=draw_lognormal(0.7)),
    "ratio": make_world(1000, 6, lambda x: x[0] / x[1], columns=draw_lognormal(0.5)),
    "heavy tails": make_world(600, 15, lambda x: 2 * np.tanh(x[0]) + x[1] / 2,
                         columns=lambda z, rng: rng.standard_t(3, z.shape), spread=lambda x: (1 + abs(x[2])) / 2),
    "dummies": make_world(800, 40, lambda x: make_equal_coefficients(6, 0.6)(x) + 1.5 * x[0] * x[7],
                          columns=lambda z, rng: 1.0 * (z > 0.5)),
    "integer codes": make_world(1000, 6, lambda x: LEVELS[x[0].astype(int)] + 0.3 * x[1],
                           columns=lambda z, rng: np.floor(8 * ndtr(z))),
    "counts": make_world(600, 12, lambda x: 1.2 * (x[0] == 0) + np.sqrt(x[1]),
                    columns=lambda z, rng: 1.0 * rng.poisson(np.exp(z / 2))),
    "binary D, linear": make_world(1000, 30, make_equal_coefficients(5, 0.5), rho=0.3, binary=True),
    "binary D, curved": make_world(1000, 10, lambda x: x[0] ** 2 - 1 + x[1] * x[2], binary=True),
    "product among 60": make_world(1000, 60, lambda x: x[10] * x[40] + x[0] / 2),
    "product among 200": make_world(800, 200, lambda x: x[10] * x[40]),
    "triple product": make_world(1500, 6, lambda x: 0.7 * x[0] * x[1] * x[2] + x[0]),
    "bump and box": make_world(1000, 10, lambda x: 2 * np.exp(-8 * (x[0] - 0.4) ** 2) + (abs(x[1]) < 0.5)),
    "corner": make_world(1000, 8, lambda x: 2.0 * (x[0] > 0) * (x[1] > 0.3)),
    "maximum of three": make_world(1000, 8, lambda x: 1.5 * x[:3].max(axis=0)),
    "curve of an index": make_world(1000, 20, lambda x: 2 * np.tanh(make_equal_coefficients(8, 0.5)(x))),
    "cosine of an index": make_world(1000, 15, lambda x: 1.5 * np.cos(make_equal_coefficients(4, 0.5)(x))),
    "Friedman": make_world(1000, 10, lambda x: (10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3]
                                           + 5 * x[4]) / 3, columns=lambda z, rng: ndtr(z)),
    "30 weak squares": make_world(1000, 30, lambda x: 0.1 * (x**2).sum(axis=0)),
    "11 weak products": make_world(1000, 12, lambda x: 0.2 * (x[:-1] * x[1:]).sum(axis=0)),
    "small 100×5": make_world(100, 5, lambda x: x[0] + x[1] ** 2 / 2),
    "one factor 300×150": make_world(300, 150, make_equal_coefficients(150, 1 / 150),
                                     columns=lambda z, rng: z + rng.normal(size=(300, 1))),
    "sparse 250×190": make_world(250, 190, make_equal_coefficients(8, 0.5), rho=0.3),
    "dense 300×200": make_world(300, 200, make_equal_coefficients(200, 0.07)),
    "square among 600": make_world(300, 600, lambda x: x[0] + 0.7 * x[1] ** 2 + x[2]),
    "one mistyped value": make_world(600, 5, lambda x: correct_outlier(x[0]) + x[1] ** 2 / 2,
                                     columns=draw_with_outlier),
    "one giant": make_world(1000, 4, lambda x: x[0] / 10 + np.log(x[1]) / 2, columns=draw_lognormal(2.5)),
    "start and end times": make_world(600, 4, lambda x: (x[1] - x[0]) / 300, columns=draw_start_and_end),
}
# fmt: on

DESIGNS = STANDARD | AWKWARD
