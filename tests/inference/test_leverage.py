"""High leverage: the jackknife, its degrees of freedom, and what raises an error."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from causal import compare_estimators, cross_check, dml_irm, dml_iv, dml_late, dml_plr
from tests.helpers import assert_close, simulate_linear

ROWS = np.arange(300)


@pytest.mark.parametrize("k", [1, 2])
@pytest.mark.parametrize("units", [np.arange(90), np.arange(300) // 15])
def test_the_jackknife_is_that_of_leaving_each_unit_out(units, k):
    clustered = units[1] == 0
    fit = dml_plr(*simulate_linear(len(units), k=k), "ridge", groups=units if clustered else None)
    y, d = fit.residuals_y, fit.residuals_d.reshape(-1, k)
    gaps = np.array([np.linalg.lstsq(d[units != unit], y[units != unit])[0] for unit in set(units)]) - fit.theta
    assert_close(fit.cov, np.squeeze(gaps.T @ gaps * (19 / 20 if clustered else 1)))
    squares = np.array([np.bincount(units, row**2) for row in np.linalg.pinv(d)])
    dof = np.minimum(squares.sum(axis=1) ** 2 / (squares**2).sum(axis=1), 19 if clustered else np.inf)
    assert_close(fit.ci_upper, np.squeeze(fit.theta + stats.t.ppf(0.975, dof) * fit.se), 1e-8)
    assert ("CRV3" if clustered else "HC3") in fit.cov_type
    assert cross_check(fit)["difference"].abs().max() < 1e-10


def test_ordinary_fits_stay_hc0_and_either_kind_can_be_forced():
    for data, asked, kind in [
        (simulate_linear(), None, "HC0"),
        (simulate_linear(60), "HC0", "HC0"),
        (simulate_linear(), "HC3", "HC3"),
    ]:
        fit = dml_plr(*data, "ridge", cov_type=asked)
        assert_close(fit.se, sm.OLS(fit.residuals_y, fit.residuals_d).fit(cov_type=kind).bse[0])
        assert fit.cov_type == kind and (fit.dof == np.inf) == (kind == "HC0")
    with pytest.raises(ValueError, match="HC3"):
        dml_plr(*simulate_linear(), groups=np.column_stack(np.divmod(np.arange(300), 15)), cov_type="HC3")


@pytest.mark.parametrize("groups", [None, ROWS // 10])
def test_two_or_three_treated_units_are_covered(groups):
    rng, covered = np.random.default_rng(0), []
    unit, d = (ROWS, ROWS < 3) if groups is None else (groups, groups < 2)
    for _ in range(200):
        x = rng.standard_normal((300, 2))
        fit = dml_plr(d + x[:, 0] + rng.standard_normal(300)[unit], d, x, "ridge", groups=groups)
        covered.append(fit.ci_lower < 1 < fit.ci_upper)
    assert np.mean(covered) > 0.88


def test_a_small_group_gets_its_own_degrees_of_freedom():
    effects = dml_plr(*simulate_linear(), "ridge").group_effects(ROWS < 12)
    assert effects.cov_type == "HC3" and effects.dof[1] < 12 < 50 < effects.dof[0]
    assert cross_check(effects)["difference"].abs().max() < 1e-10


def test_a_few_treated_rows_limit_the_degrees_of_freedom_of_an_ate():
    y, _, x = simulate_linear()
    assert 3 < dml_irm(y, ROWS % 40 == 0, x, n_rep=1).dof < 10


def test_every_table_names_the_rows_or_clusters_with_high_leverage():
    y, _, x = simulate_linear()
    towns = pd.Series([f"town{row // 10}" for row in ROWS])
    by_cluster = dml_plr(y, ROWS // 20 == 3, x, "ridge", groups=towns)
    by_row = dml_plr(pd.Series(y, [f"id{row}" for row in ROWS]), np.isin(ROWS, [7, 8, 9]), x, "ridge")
    for fit, names in [(by_cluster, ["town6", "town7"]), (by_row, ["id7", "id8", "id9"])]:
        for table in (fit.summary(), fit.to_markdown(), fit.to_latex(), fit.to_typst(), fit._repr_html_()):
            assert all(re.search(f"{name}\\W.*? has \\d+", table) for name in names)
    assert "leverage" not in dml_plr(*simulate_linear(), "ridge", groups=towns).summary()


@pytest.mark.parametrize(("alone", "groups"), [(ROWS == 4, None), (ROWS != 4, None), (ROWS // 10 == 4, ROWS // 10)])
def test_one_unit_raises_in_every_role(alone, groups):
    y, d, x = simulate_linear()
    calls = [(dml_plr, alone), (dml_irm, alone), (dml_iv, d, alone), (dml_late, d > 0, alone), (dml_iv, alone, d)]
    for model, *roles in calls:
        with pytest.raises(ValueError, match="in all but one " + ("row" if groups is None else "cluster")):
            model(y, *roles, x, groups=groups)


def test_fixed_b_critical_values_are_those_of_kiefer_and_vogelsang():
    for lags in (4, 14, 29):
        fit, b = dml_plr(*simulate_linear(1500), "ridge", hac_lags=lags), (lags + 1) / 1500
        assert fit.cov_type == f"HAC ({lags} lags)" and np.isfinite(fit.dof)
        published = 1.96 + 2.9694 * b + 0.416 * b**2 - 0.5324 * b**3
        assert (fit.ci_upper - fit.theta) / fit.se == pytest.approx(published, rel=0.01)


def test_a_two_way_covariance_is_repaired_only_where_it_is_indefinite():
    groups, repaired = np.column_stack(np.divmod(ROWS, 6)), 0
    for seed in range(12):
        fit = dml_plr(*simulate_linear(k=4, seed=seed), "ridge", groups=groups)
        plain = sm.OLS(fit.residuals_y, fit.residuals_d).fit(cov_type="cluster", cov_kwds={"groups": groups})
        indefinite = np.linalg.eigvalsh(plain.cov_params())[0] < 0
        assert np.linalg.eigvalsh(fit.cov)[0] > 0 and np.allclose(fit.cov, plain.cov_params()) != indefinite
        assert cross_check(fit)["difference"].abs().max() < 1e-10
        repaired += indefinite
    assert 0 < repaired < 12


@pytest.mark.filterwarnings("ignore:The learner predicts")
def test_ols_has_a_calibrated_standard_error_when_the_controls_are_nearly_as_many_as_the_rows():
    rows = [
        compare_estimators(*simulate_linear(100, 80, seed=seed), "lasso").loc["OLS with controls"] for seed in range(80)
    ]
    table = pd.DataFrame(rows)
    assert 0.8 < table.se.mean() / table.theta.std() < 1.3
    assert table.eval("ci_lower < 0.5 < ci_upper").mean() > 0.88
