"""Multiple testing and joint intervals, against statsmodels and SciPy."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from causal import dml_plr
from tests.helpers import assert_close, simulate_linear


def test_adjusted_p_values():
    fit = dml_plr(*simulate_linear(80, k=4), "ridge")
    for ours, theirs in [("bonferroni", "bonferroni"), ("holm", "holm"), ("BH", "fdr_bh"), ("by", "fdr_by")]:
        assert_close(fit.p_adjust(ours), multipletests(fit.p_value, method=theirs)[1])
    assert_close(fit.p_adjust("bonferroni", n_tests=20), np.minimum(20 * fit.p_value, 1))
    assert_close(fit.p_adjust("holm", n_tests=9), multipletests(np.r_[fit.p_value, np.ones(5)], method="holm")[1][:4])
    with pytest.raises(ValueError, match="n_tests"):
        fit.p_adjust(n_tests=3)


def test_joint_intervals_of_independent_effects_are_sidak():
    fit = dml_plr(*simulate_linear(), "ridge", cov_type="HC0").group_effects(np.arange(300) % 4)
    assert_close((fit.ci(joint=True)[1] - fit.theta) / fit.se, stats.norm.ppf((1 + 0.95**0.25) / 2), 0.01)


@pytest.mark.parametrize("groups", [None, np.arange(300) // 30])
def test_joint_intervals_of_correlated_effects_hold_both_at_the_level_asked(groups):
    y, d, x = simulate_linear(k=2)
    fit = dml_plr(y, d @ [[1, 0.95], [0, 0.3]], x, "ridge", groups=groups, cov_type="HC0")
    critical, correlation = (fit.ci(joint=True)[1] - fit.theta) / fit.se, fit.cov / np.outer(fit.se, fit.se)
    law = stats.multivariate_t(shape=correlation, df=min(fit.dof, 1e6), seed=0)
    assert_close(law.cdf(critical, lower_limit=-critical, maxpts=10**5), 0.95, 0.002)


def test_an_unknown_adjustment_lists_the_known_ones():
    with pytest.raises(ValueError, match="'sidak'.*holm"):
        dml_plr(*simulate_linear(k=2), "ols").p_adjust("sidak")
