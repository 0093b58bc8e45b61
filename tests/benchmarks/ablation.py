"""What each part of the default earns: python -m tests.benchmarks.ablation [--sims 10]

Each row switches one part off, on one split. For the simulated designs it gives the root mean squared error over the
whole default's: the geometric mean, and the design that suffers most. For real controls it gives the error over the
oracle's.
"""

import argparse
import warnings
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import gmean

from causal import dml_plr
from causal.learners.auto import candidates, families, partialling, search, trees, variables
from tests.benchmarks import designs, real_worlds


def remove_block(block):
    """The candidates lose it."""
    without = {name: {b: p for b, p in blocks.items() if b != block} for name, blocks in candidates.CANDIDATES.items()}
    return [patch.dict(candidates.CANDIDATES, without)]


def disable_proposals(suggestions):
    return [patch.object(search, suggestions, lambda *_: [])]


PARTS = {
    "nothing": lambda: [],
    "selected terms": lambda: remove_block("terms"),
    "transforms": lambda: disable_proposals("propose_transforms"),
    "steps": lambda: disable_proposals("propose_steps"),
    "products": lambda: disable_proposals("propose_products"),
    "families": lambda: [patch.object(families, "select_families", lambda terms: [[] for _ in terms.selected_terms])],
    "splines": lambda: remove_block("splines"),
    "kernel": lambda: remove_block("kernel"),
    "boosting": lambda: [patch.object(trees, "boost_residual", lambda _, residual, *__: (residual, 0))],
    "absorbed leaves": lambda: [patch.object(trees, "compute_absorbed_share", lambda *_: 0)],
    "link": lambda: [patch.object(partialling, "remove_link_functions", lambda residual, *_: residual)],
    "light penalty": lambda: [patch.object(candidates, "compute_light_penalty", lambda p, n: p + 0 * n)],
    "winsorizing": lambda: [patch.object(variables.Variables, "is_outlier", lambda _, z: np.zeros(z.shape, bool))],
    "near-collinear contrasts": lambda: [
        patch.object(variables, "find_near_collinear_contrasts", lambda z: np.zeros((0, len(z))))
    ],
}


def measure_errors(part, sims):
    with ExitStack() as patches, warnings.catch_warnings(action="ignore"):
        for one in PARTS[part]():
            patches.enter_context(one)
        thetas = [[dml_plr(*draw(seed), n_rep=1).theta for seed in range(sims)] for draw in designs.DESIGNS.values()]
        worlds = [(name, "PLR", shape) for name in real_worlds.DEVELOPMENT for shape in real_worlds.SHAPES]
        real = [real_worlds.measure_coverage(*world, 2 * sims, n_rep=1)[1] for world in worlds]
    return np.sqrt(np.mean((np.array(thetas) - designs.THETA) ** 2, axis=1)), gmean(real)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sims", type=int, default=10)
    results = Parallel(-1)(delayed(measure_errors)(part, parser.parse_args().sims) for part in PARTS)
    print("| Without | Simulated | Worst design | Real controls |\n|:--|--:|:--|--:|")
    for part, (simulated, real) in zip(PARTS, results):
        ratio = simulated / results[0][0]
        print(
            f"| {part} | {gmean(ratio):.2f} | {list(designs.DESIGNS)[ratio.argmax()]}: {ratio.max():.1f} | {real:.2f} |"
        )
