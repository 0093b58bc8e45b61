"""Draw the figure of both READMEs: python docs/overview.py"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from causal import dml_plr, simulate
from causal.course import BLUE, ORANGE, TRUTH, setup

LABELS = {
    "overview.png": ("OLS with controls", "DML", "True effect", "Estimate, with a curved confounder", "Samples"),
    "overview.es.png": (
        "MCO con controles",
        "DML",
        "Efecto verdadero",
        "Estimación, con confusión no lineal",
        "Muestras",
    ),
}

setup()
samples = [simulate.roles(simulate.quadratic_world(seed=seed)) for seed in range(300)]
ols = [np.linalg.lstsq(np.column_stack([d, np.ones(len(d)), x]), y)[0][0] for y, d, x in samples]
dml = [dml_plr(*sample, n_rep=1).theta for sample in samples]
for name, (first, second, truth, across, up) in LABELS.items():
    figure, ax = plt.subplots(figsize=(7, 2.1))
    ax.hist(ols, np.arange(0.3, 1.75, 0.015), color=ORANGE, label=first)
    ax.hist(dml, np.arange(0.3, 1.75, 0.015), color=BLUE, label=second)
    ax.axvline(0.5, label=truth, **TRUTH)
    ax.set(xlabel=across, ylabel=up)
    ax.legend(loc="upper center")
    figure.savefig(Path(__file__).with_name(name), dpi=110)
