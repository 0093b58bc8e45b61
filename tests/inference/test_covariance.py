"""Clusters and time: the folds, and the variances against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from causal import cross_check, datasets, dml_irm, dml_iv, dml_late, dml_plr, purged_folds, simulate
from causal.inference.covariance import CovarianceSpec, combine_two_way
from tests.helpers import assert_close, assert_same_fit, simulate_linear

ROWS = np.arange(300)
FIRM, DATE = ROWS // 12, ROWS % 12


@pytest.mark.parametrize("k", [1, 2])
@pytest.mark.parametrize("groups", [FIRM, np.column_stack([FIRM, DATE])])
def test_clusters_set_the_variance_and_the_folds(groups, k):
    fit = dml_plr(*simulate_linear(k=k), "ridge", groups=groups, cov_type="HC0")
    ols = sm.OLS(fit.residuals_y, fit.residuals_d).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    assert_close(np.reshape([fit.se, fit.p_value, fit.ci_lower], (3, k)), [ols.bse, ols.pvalues, ols.conf_int()[:, 0]])
    assert fit.n_obs == 300
    for train, test in fit.splits:
        assert all(not set(labels[train]) & set(labels[test]) for labels in groups.reshape(300, -1).T)


def test_labels_can_be_anything():
    names, days = [f"firm {i}" for i in FIRM], pd.Timestamp("2020-01-01") - pd.to_timedelta(DATE, "D")
    reference = dml_plr(*simulate_linear(), "ridge", groups=np.column_stack([FIRM, DATE]))
    for groups in (pd.DataFrame({"a": names, "b": days}), (names, days), pd.MultiIndex.from_arrays([names, days])):
        assert_same_fit(dml_plr(*simulate_linear(), "ridge", groups=groups), reference)
    assert_same_fit(
        dml_plr(*simulate_linear(), "ridge", groups=names),
        dml_plr(*simulate_linear(), "ridge", groups=pd.Categorical(FIRM)),
    )


def test_hac_is_newey_west_on_short_blocks_with_a_gap():
    fit = dml_plr(*simulate_linear(), "ridge", hac_lags=7, cov_type="HC0")
    assert_close(fit.se, sm.OLS(fit.residuals_y, fit.residuals_d).fit(cov_type="HAC", cov_kwds={"maxlags": 7}).bse[0])
    assert_close(fit.ci_upper, fit.theta + stats.norm.ppf(0.975) * fit.se)
    assert all(np.count_nonzero(np.diff(test) > 1) >= 2 and len(train) > 160 for train, test in fit.splits)
    assert sorted(np.concatenate([test for _, test in fit.splits])) == list(ROWS)
    assert len({rep.theta for rep in dml_plr(*simulate_linear(), "ridge", hac_lags=7, n_rep=3).reps}) == 3
    assert [np.abs(train[:, None] - test).min() for train, test in fit.splits] == [8] * 5


def test_unscored_rows_keep_their_position_in_time():
    fit = dml_plr(*simulate_linear(), "ridge", hac_lags=9, cov_type="HC0", splits=[(ROWS[:100], ROWS[100::4])])
    psi = np.nan_to_num(fit.residuals_d * (fit.residuals_y - fit.theta * fit.residuals_d))
    kernel = np.maximum(1 - np.abs(ROWS[:, None] - ROWS) / 10, 0)
    assert_close(fit.se, np.sqrt(psi @ kernel @ psi) / np.nansum(fit.residuals_d**2))


VARIANCES = [
    {"cov_type": "HC1"},
    {"groups": np.arange(600) // 10, "n_rep": 2},
    {"groups": np.column_stack(np.divmod(np.arange(600), 20)), "n_folds": 3},
    {"hac_lags": 4},
    {"hac_lags": 4, "splits": purged_folds(600, 2, 4)},
    {"groups": np.arange(600) // 10, "splits": purged_folds(600, 2)},
]


@pytest.mark.parametrize("options", VARIANCES)
def test_statsmodels_reproduces_every_model_under_every_variance(options):
    y, d, z, x = simulate.roles(simulate.compliance_world(600))
    options = {"n_rep": 1} | options
    fits = [dml_plr(y, d, x, **options), dml_iv(y, d, z, x, **options), dml_late(y, d, z, x, **options)]
    fits += [dml_irm(y, d, x, score=score, **options) for score in ("ATE", "ATT")]
    for fit in [*fits, fits[-1].group_effects(x.x2 > 0)]:
        assert cross_check(fit)["difference"].abs().max() < 1e-10


def test_the_default_does_not_fit_cluster_shocks_as_nonlinearity():
    rng = np.random.default_rng(0)
    date = np.arange(1200) % 60
    x, (u, v) = (
        rng.standard_normal((60, 3))[date],
        rng.standard_normal((2, 60))[:, date] + rng.standard_normal((2, 1200)),
    )
    assert dml_plr(x[:, 0] + u, x[:, 0] + v, x, groups=date).r2_m > 0.15


def test_union_premium():
    data = datasets.load_wagepan()
    fit = dml_plr(data.Y, data.D, data.X, groups=data.frame[data.cluster])
    assert fit.theta == pytest.approx(0.19, abs=0.025) and fit.se == pytest.approx(0.028, abs=0.003)


@pytest.mark.parametrize(
    "options",
    [{"hac_lags": 2, "groups": FIRM}, {"hac_lags": 2, "cov_type": "HC1"}, {"groups": FIRM, "cov_type": "HC1"}],
)
def test_two_choices_of_variance_raise(options):
    with pytest.raises(ValueError, match="only one"):
        dml_plr(*simulate_linear(), "ols", **options)


def test_hac_degrees_of_freedom_match_the_fixed_b_critical_value():
    """Kiefer and Vogelsang's cubic for the Bartlett kernel, at b = 0.1."""
    dof = CovarianceSpec(hac_lags=4).compute_dof(np.ones(50, bool))
    assert stats.t.ppf(0.975, dof) == pytest.approx(1.96 + 2.9694 * 0.1 + 0.416 * 0.01 - 0.5324 * 0.001, rel=0.004)


def test_clusters_without_scored_rows_are_not_counted():
    fit = dml_plr(*simulate_linear(), "ols", groups=FIRM, cov_type="HC0", splits=[(ROWS[:180], ROWS[180:])])
    assert fit.dof == 9 and "(10 groups)" in fit.cov_type


def test_scoring_one_cluster_raises():
    with pytest.raises(ValueError, match="one cluster"):
        dml_plr(*simulate_linear(), "ols", groups=FIRM, cov_type="HC0", splits=[(ROWS[:288], ROWS[288:])])


def test_two_way_clusters_are_named_with_both_counts():
    assert "25 and 12 groups" in dml_plr(*simulate_linear(), "ols", groups=(FIRM, DATE)).cov_type


def test_a_negative_two_way_variance_becomes_the_mean_of_the_one_way_variances():
    matrices = {2: np.diag([2.0, 4.0]), 3: np.diag([4.0, 6.0]), 6: np.diag([7.0, 3.0])}  # by the number of clusters
    groups = np.column_stack(np.divmod(np.arange(6), 3))
    assert_close(combine_two_way(lambda codes: matrices[codes.max() + 1], groups), np.diag([3, 7]))


def test_an_imputed_share_inflates_the_variance():
    assert CovarianceSpec(absorbed_dof=20, imputed_share=0.25).get_divisor(100, 1) == 60
