"""Coverage on real controls: python -m tests.benchmarks.real_controls [--sims 100] [--part aside]"""

import argparse

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import gmean

from tests.benchmarks.real_worlds import DEVELOPMENT, HELD_OUT, WORLDS, measure_coverage, measure_drift

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sims", type=int, default=100)
    parser.add_argument("--part", choices=["development", "aside"], default="development")
    args = parser.parse_args()
    names = list(HELD_OUT if args.part == "aside" else DEVELOPMENT)
    print("| Model | Truth | Coverage | Worst study | Error | Width |\n|:--|:--|--:|--:|--:|--:|")
    tasks = (delayed(measure_coverage)(name, *world, args.sims) for world in WORLDS for name in names)
    results = np.reshape(Parallel(-1)(tasks), (len(WORLDS), len(names), 3))
    for label, part in [*zip(map(" | ".join, WORLDS), results), ("**All** |", results.reshape(-1, 3))]:
        coverage, error, width = part.T
        print(f"| {label} | {coverage.mean():.3f} | {coverage.min():.2f} | {gmean(error):.2f} | {gmean(width):.2f} |")
    print(f"\nWorst drift with the seed: {max(Parallel(-1)(map(delayed(measure_drift), names))):.2f} standard errors")
