"""Three fits that need NumPy alone, printed as JSON by whichever Python runs this."""

import json

import numpy as np

from causal import dml_plr


def run_fits():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((500, 12))
    d = x[:, 0] + np.abs(x[:, 1]) + rng.standard_normal(500)
    y = 0.5 * d + x[:, 0] + x[:, 1] ** 2 + rng.standard_normal(500)
    results = {name: dml_plr(y, d, x, name) for name in ("lasso", "ridge", "rlasso")}
    assert all("Robinson" in fit.summary() for fit in results.values())
    return json.dumps({name: [fit.theta, fit.se] for name, fit in results.items()})


if __name__ == "__main__":
    print(run_fits())
