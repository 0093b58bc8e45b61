"""The tables of a result, in every format."""

import io
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import typst
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pypdf import PdfReader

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


def extract_text(pdf):
    return "".join(PdfReader(pdf).pages[0].extract_text().split())


@pytest.mark.parametrize("kind", ["markdown", "html"])
def test_markdown_and_html_keep_names_and_numbers(kind):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(dollarmath_plugin)
    page = ElementTree.fromstring(
        f"<p>{parser.render(FIT.to_markdown()) if kind == 'markdown' else FIT._repr_html_()}</p>"
    )
    rows = [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")][1:]
    assert [row[0] for row in rows] == NAMES
    assert_close([[float(cell) for cell in row[1:3]] for row in rows], np.column_stack([FIT.theta, FIT.se]), 1e-4)
    assert f"Outcome: {OUTCOME}; N: 300; Folds: 5; Learner: ridge; Variance: HC3" in "".join(page.itertext())


def test_typst_compiles(tmp_path):
    (tmp_path / "t.typ").write_text(FIT.to_typst() + WEAK.to_typst() + BINARY.to_typst(), "utf-8")
    text = extract_text(io.BytesIO(typst.compile(tmp_path / "t.typ")))
    for name in [*NAMES[:6], *NAMES[7:], OUTCOME, "año", f"{FIT.theta[0]:.4f}", "Anderson", "clipped"]:
        assert name.replace(" ", "") in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles_with_booktabs_alone(tmp_path):
    tables = "\n".join(fit.to_latex() for fit in (FIT, fit_named(["[a]", "収入 ж ª ę", "x\n\ny"]), WEAK, BINARY))
    (tmp_path / "t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}", "utf-8"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "t.tex"], cwd=tmp_path, check=True)
    text = extract_text(tmp_path / "t.pdf")
    for piece in ["&5%", "a|b\\c", "*[x](y)*", "<b>#{", "a--b//c", "&amp;", "[a]", "<0.001", f"{FIT.theta[0]:.4f}"]:
        assert piece in text


@pytest.mark.parametrize("unit", [1e-12, 1e-4, 1, 1e6, 1e14])
def test_the_summary_keeps_its_digits_in_any_unit(unit):
    y, d, x = simulate_linear()
    fit = dml_plr(y * unit, d, x, "ridge")
    row = next(line for line in fit.summary().splitlines() if line.startswith("D ")).split()
    assert [float(row[1]), float(row[2])] == pytest.approx([fit.theta, fit.se], rel=0.005, abs=0)
    assert "Robinson, DML2" in fit.summary() and f"{fit.r2_m:.3f}" in fit.summary()
    assert_close(fit.to_frame().loc["D", ["theta", "ci_upper"]], [fit.theta, fit.ci_upper])
