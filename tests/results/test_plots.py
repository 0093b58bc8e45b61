"""The plots of a result."""

import io
from xml.etree import ElementTree

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from causal import dml_irm, dml_iv, dml_plr, simulate
from tests.helpers import assert_close, simulate_linear

NAMES = ["_a_b_", "$x^2$ & 5%", "a|b \\ c", "*[x](y)*", "<b>#{~}", '`q` "r" @s', "año Δπ €", "a--b //c", "&amp;"]
OUTCOME = "pay_$ <i>|$ #1"


def fit_named(names):
    y, d, x = simulate_linear(p=len(names), k=len(names))
    return dml_plr(pd.Series(y, name=OUTCOME), pd.DataFrame(d, columns=names), x, "ridge")


FIT = fit_named(NAMES)
WEAK = dml_iv(*simulate.roles(simulate.instrument_world(300, strength=0.0)))
BINARY = dml_irm(*simulate.roles(simulate.program_world(400)))


@pytest.fixture
def ax():
    yield plt.subplots()[1]
    plt.close("all")


@pytest.mark.parametrize("kind", ["forest", "residuals"])
def test_plots_draw_names_as_text(kind, ax):
    assert FIT.plot(kind, ax) is ax
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := io.StringIO(), format="svg")
    drawn = "".join(ElementTree.fromstring(svg.getvalue()).itertext())
    assert all(name in drawn for name in [*NAMES, OUTCOME])


def test_plots_draw_the_estimates(ax):
    assert_close(np.array(FIT.plot(ax=ax).collections[0].get_segments())[:, :, 0].T, FIT.ci())
    across, up = FIT.plot("residuals").lines[1].get_data()
    assert_close(np.diff(up) / np.diff(across), FIT.theta[1])
    assert_close(sum(bar.get_height() for bar in BINARY.plot("overlap").patches), 2)
    assert any(line.get_marker() == ">" and len(line.get_xdata()) for line in WEAK.plot().lines)


def test_the_zero_contour_passes_through_the_robustness_value(ax):
    bounds = BINARY.sensitivity()
    zero = bounds.plot(ax, benchmarks=[bounds.benchmark("x0")]).collections[-1].get_paths()[0].vertices
    assert np.abs(zero - bounds.robustness_value).sum(axis=1).min() < 0.01


def test_impossible_plots_raise(ax):
    for kind, words in [("overlap", "no propensities"), ("pie", "Unknown kind")]:
        with pytest.raises(ValueError, match=words):
            FIT.plot(kind, ax)
