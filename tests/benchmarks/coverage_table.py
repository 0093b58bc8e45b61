"""Coverage of dml_plr's 95% interval: python -m tests.benchmarks.coverage_table [--sims 400] [--learner auto]"""

import argparse
import warnings

import numpy as np
from joblib import Parallel, delayed

from causal import dml_plr
from tests.benchmarks import designs


def fit_draw(name, seed, learner):
    """(θ, se, covered) as called, and of its first split, which is the one that n_rep=1 draws."""
    with warnings.catch_warnings(action="ignore"):
        fit = dml_plr(*designs.DESIGNS[name](seed), learner)
    return [(one.theta, one.se, one.ci_lower <= designs.THETA <= one.ci_upper) for one in (fit, fit.reps[0])]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sims", type=int, default=400)
    parser.add_argument("--learner", default="auto")
    parser.add_argument("--only", choices=["standard", "awkward"])
    args = parser.parse_args()
    for title in [args.only] if args.only else ["standard", "awkward"]:
        print(f"\n| Design ({title}) | Default | se / sd | `n_rep=1` | se / sd |\n|:--|--:|--:|--:|--:|")
        rows = []
        for name in getattr(designs, title.upper()):
            draws = Parallel(-1)(delayed(fit_draw)(name, seed, args.learner) for seed in range(args.sims))
            theta, se, covered = np.transpose(draws)
            rows.append(np.column_stack([covered.mean(axis=1), se.mean(axis=1) / theta.std(axis=1)]).ravel())
            print(f"| {name} |", *(f"{value:.2f} |" for value in rows[-1]), flush=True)
        for label, (default, _, one, _) in [("Mean", np.mean(rows, axis=0)), ("Worst", np.min(rows, axis=0))]:
            print(f"| **{label}** | **{default:.3f}** | | **{one:.3f}** | |")
