"""Coverage with weights, fixed effects, difference-in-differences and bands, under the default settings:

python -m tests.benchmarks.panels [--sims 200] [--only TEXT]

Each case yields (question, result, truth). A result with several effects covers if its joint band holds them all.
"""

import argparse
import warnings
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from causal import datasets, dml_did, dml_irm, dml_iv, dml_plr
from causal.learners.batched.logit import sigmoid


def evaluate_nuisance(x):
    return 0.5 * x[:, 0] ** 2 + np.abs(x[:, 1]) + 0.5 * x[:, 0] * x[:, 2]


def simulate_fixed_effects(rng, units, periods, kept, instrument=False):
    unit, year = np.divmod(np.flatnonzero(rng.random(units * periods) < kept), periods)
    own, common, n = rng.standard_normal(units)[unit], rng.standard_normal(periods)[year], len(unit)
    x = rng.standard_normal((n, 4)) + 0.7 * rng.standard_normal((units, 4))[unit] + 0.5 * own[:, None]
    g, (z, v, u) = evaluate_nuisance(x) + 2 * own, rng.standard_normal((3, n))
    v, u = (noise + rng.standard_normal(units)[unit] * (year / periods - 0.5) * 2 for noise in (v, u))  # serial
    options = {"absorb": (unit, year), "groups": unit}
    if instrument:
        yield "effect", dml_iv(z + v + 2 * g + u + v, z + v + g, z + g, x, **options), 1
    else:
        yield "effect", dml_plr(2 * g + v + u, g + common + v, x, **options), 1


def simulate_unequal_weights(rng, call):
    """The top hundredth of the rows holds a fifth of the weight, which also follows the effect."""
    x = rng.standard_normal((1500, 4))
    weights, g = np.exp(0.5 * x[:, 3] + 1.4 * rng.standard_normal(1500)), evaluate_nuisance(x)
    d = rng.random(1500) < sigmoid(0.5 * (g - 1.3)) if call is dml_irm else g + rng.standard_normal(1500)
    yield "effect", call((0.5 + x[:, 3]) * d + g + rng.standard_normal(1500), d, x, weights=weights), 1


def simulate_staggered(rng, units, share, clusters=None):
    """Six periods and three cohorts. Adoption and trends follow the same curve. The effect grows by 1 a period."""
    x = rng.standard_normal((units, 3))
    state = np.arange(units) % (clusters or units)
    pull = 0.6 * x[:, 0] + 0.8 * (np.abs(x[:, 1]) - 0.8)
    order = np.argsort(-pull - rng.logistic(size=units)) if not clusters else np.argsort(state)
    first = np.full(units, 99)
    first[order[: int(share * units)]] = rng.permutation(np.arange(int(share * units)) % 3) + 2
    if clusters:
        first = np.where(state < share * clusters, state % 3 + 2, 99)
    unit, year = np.divmod(np.arange(6 * units), 6)
    noise = rng.standard_normal(6 * units) + 0.5 * rng.standard_normal((units, 6))[state].ravel()
    d = year >= first[unit]
    y = d * (1 + year - first[unit]) + 0.5 * year * pull[unit] + noise
    fit = dml_did(y, d, x[unit], unit=unit, time=year, groups=state[unit] if clusters else None)
    event = fit.effects("event")
    yield "effect", fit, np.mean((1 + year - first[unit])[d])
    yield "event study, joint", event, np.maximum(np.array(event.treatment_names, int) + 1, 0)
    yield "no pre-trend, test", event.contrast(np.eye(7)[:3]).joint_p_value, None


def simulate_band(rng, call):
    x = rng.standard_normal((1500, 4))
    g, grid = evaluate_nuisance(x), np.vander(np.linspace(-2, 2, 21), 3, increasing=True)
    d = rng.random(1500) < sigmoid(0.5 * (g - 1.3)) if call is dml_irm else g + rng.standard_normal(1500)
    fit = call((1 + 0.5 * x[:, 3]) * d + g + rng.standard_normal(1500), d, x)
    yield "band on a curve", fit.blp(np.column_stack([x[:, 3], x[:, 3] ** 2])).contrast(grid), grid @ [1, 0.5, 0]


def simulate_real_adoption(rng, load):
    """Real outcomes and controls, with made-up adoption dates whose chances bend with the first control."""
    data = load()
    frame, unit = data.frame, pd.factorize(data.frame[data.cluster])[0]
    year, control = pd.factorize(frame[data.time], sort=True)[0], data.X.iloc[:, 0].groupby(unit).first()
    adopts = rng.random(len(control)) < sigmoid(np.abs(control - control.mean()) / control.std() - 1.2)
    first = np.where(adopts, rng.integers(year.max() // 2 + 1, year.max() // 2 + 3, len(control)), 99)
    d = year >= first[unit]
    yield "effect", dml_did(data.Y + d, d, data.X, unit=unit, time=year), 1


CASES = {
    "fixed effects, unbalanced, 200 units × 6": partial(simulate_fixed_effects, units=200, periods=6, kept=0.7),
    "fixed effects, 400 units × 2": partial(simulate_fixed_effects, units=400, periods=2, kept=1),
    "fixed effects, 20 clusters × 30": partial(simulate_fixed_effects, units=20, periods=30, kept=0.9),
    "fixed effects, instrument": partial(simulate_fixed_effects, units=200, periods=6, kept=0.7, instrument=True),
    "unequal weights, PLR": partial(simulate_unequal_weights, call=dml_plr),
    "unequal weights, ATE": partial(simulate_unequal_weights, call=dml_irm),
    "DiD, 600 units": partial(simulate_staggered, units=600, share=0.4),
    "DiD, cohorts of 5 among 150": partial(simulate_staggered, units=150, share=0.1),
    "DiD, 20 clusters": partial(simulate_staggered, units=400, share=0.45, clusters=20),
    "DiD, real outcomes (air fares)": partial(simulate_real_adoption, load=datasets.load_airfare),
    "DiD, real outcomes (50 states)": partial(simulate_real_adoption, load=datasets.load_castle),
    "blp, PLR": partial(simulate_band, call=dml_plr),
    "blp, IRM": partial(simulate_band, call=dml_irm),
}


def run_draw(case, seed):
    rows = []
    with warnings.catch_warnings(action="ignore"):
        for question, result, truth in case(np.random.default_rng(seed)):
            if truth is None:
                rows.append((question, result > 0.05, np.nan, np.nan))
                continue
            lower, upper = result.ci(joint=True)
            single = (result.theta - truth, result.se) if np.ndim(truth) == 0 else (np.nan, np.nan)
            rows.append((question, np.all((lower <= truth) & (truth <= upper)), *single))
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sims", type=int, default=200)
    parser.add_argument("--only", default="")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    print("| Case | Of | Coverage | Bias / se | se / sd |\n|:--|:--|--:|--:|--:|")
    for name, case in CASES.items():
        if args.only in name:
            draws = Parallel(args.jobs)(delayed(run_draw)(case, seed) for seed in range(args.sims))
            table = pd.DataFrame(sum(draws, []), columns=["question", "covers", "error", "se"])
            for question, own in table.groupby("question", sort=False):
                detail = f"{own.error.mean() / own.se.mean():+.2f} | {own.se.mean() / own.error.std():.2f}"
                detail = "|" if own.error.isna().all() else detail
                print(
                    f"| {name} | {question} | {own.covers.mean():.3f} | {detail} |",
                    flush=True,
                )
