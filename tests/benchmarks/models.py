"""Coverage of every further model under its default learners: python -m tests.benchmarks.models [--sims 400]"""

import argparse
import warnings
from functools import partial

import numpy as np

from causal import dml_irm, dml_iv, dml_late, dml_plr, simulate
from causal.montecarlo import coverage


def simulate_shared_shocks(T, effect, seed):
    """Fifty dates. Half of the controls are the same for every asset on a date, as macro series are."""
    rng = np.random.default_rng(seed)
    date = np.arange(T) % 50
    x = np.hstack([rng.standard_normal((50, 3))[date], rng.standard_normal((T, 3))])
    d = x[:, 0] + x[:, 3] + rng.standard_normal(50)[date] + rng.standard_normal(T)
    y = effect * d + x[:, 0] + x[:, 3] ** 2 + rng.standard_normal(50)[date] + rng.standard_normal(T)
    return simulate.make_frame({"y": y, "d": d, "date": date}, x, effect)


def simulate_overlapping_returns(T, effect, seed):
    """A persistent treatment and controls, and an outcome summed over the next twelve periods."""
    rng = np.random.default_rng(seed)
    x = simulate.draw_ar1(rng, (T, 8), 0.9)
    d = x[:, 0] + 0.5 * x[:, 1] + simulate.draw_ar1(rng, (T,), 0.8)
    return effect * d + x[:, 0] + np.convolve(rng.standard_normal(T + 11), np.ones(12), "valid"), d, x


def simulate_many_controls(T, effect, seed):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((T, 50))
    index = x @ (0.7 / np.arange(1, 51))
    d = rng.random(T) < 1 / (1 + np.exp(-index))
    return effect * d + 2 * index + rng.standard_normal(T), d, x


def simulate_five_effects(T, effect, seed):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((T, 10))
    d = x[:, :5] + 0.5 * x[:, :1] ** 2 + rng.standard_normal((T, 5)) + rng.standard_normal((T, 1))
    return d.sum(axis=1) * effect + x[:, 0] ** 2 + x[:, 1] + rng.standard_normal(T), d, x


def fit_worst_of_five(y, d, x):
    """The effect furthest outside its joint interval, with the error that makes that interval a 95% one."""
    fit = dml_plr(y, d, x)
    half = (fit.ci(joint=True)[1] - fit.theta) / 1.959964
    worst = np.argmax(np.abs(fit.theta - 1) / half)
    return fit.theta[worst], half[worst]


IV = simulate.instrument_world
CASES = {
    "clusters, common shocks": (2000, simulate.factor_panel, dml_plr, {"groups": "date", "T": 100}),
    "two-way clusters": (2000, simulate.factor_panel, dml_plr, {"groups": ["date", "asset"], "T": 100}),
    "clusters, shocks in the controls": (1000, simulate_shared_shocks, dml_plr, {"groups": "date"}),
    "HAC, order book": (2000, simulate.order_book, dml_plr, {"hac_lags": 30}),
    "HAC, 12-period outcome": (1000, simulate_overlapping_returns, dml_plr, {"hac_lags": 24}),
    "ATE": (2000, simulate.program_world, dml_irm, {}),
    "ATE, 50 controls": (1000, simulate_many_controls, dml_irm, {}),
    "ATT": (2000, simulate.program_world, dml_irm, {"score": "ATT"}),
    "ATT, 50 controls": (1000, simulate_many_controls, dml_irm, {"score": "ATT"}),
    "strong instrument": (1000, IV, dml_iv, {}),
    "weak instrument": (1000, partial(IV, strength=0.05), dml_iv, {}),
    "LATE": (2000, simulate.compliance_world, dml_late, {}),
    "LATE, one-sided": (2000, partial(simulate.compliance_world, one_sided=True), dml_late, {}),
    "joint intervals, five effects": (1000, simulate_five_effects, fit_worst_of_five, {}),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sims", type=int, default=400)
    parser.add_argument("--only", default="", help="run the cases whose name holds this text")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Case | Rows | Coverage | Bias / se | se / sd |\n|:--|--:|--:|--:|--:|")
    for name, (rows, world, estimator, options) in CASES.items():
        if args.only in name:
            options = {"T": rows, "true_effect": 1.0, "n_jobs": -1, "progress": False} | options
            run = coverage(args.sims, world=world, estimator=estimator, **options)
            bias, ratio = (run.mean_theta - run.true_effect) / run.mean_se, run.mean_se / run.sd_theta
            detail = "| |" if name.startswith(("weak", "joint")) else f"{bias:+.2f} | {ratio:.2f} |"
            print(f"| {name} | {rows:,} | {run.coverage_95:.3f} | {detail}", flush=True)
