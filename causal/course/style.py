"""One look for every lesson."""

from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from threadpoolctl import threadpool_limits

from causal import set_language
from causal.results.plots import BLUE, GREEN, GREY, ORANGE, PALETTE, PURPLE, RED, SKY

__all__ = ["BLUE", "GREEN", "GREY", "ORANGE", "PURPLE", "RED", "SKY", "TRUTH", "setup"]

TRUTH: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 1.3}  # ax.axvline(theta, **TRUTH)
STYLE = {
    "axes.prop_cycle": plt.cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "figure.dpi": 90,
    "figure.figsize": (7, 3.6),
    "legend.frameon": False,
}


def setup(language: str = "en") -> None:
    """Set the language ("en" or "es") of checks and of the library, the style of figures, and one thread."""
    set_language(language)
    threadpool_limits(1)  # a lesson's matrices are small, and on a busy laptop threads only wait for one another
    plt.style.use(STYLE)
    pd.set_option("display.width", 120, "display.max_columns", 20)
