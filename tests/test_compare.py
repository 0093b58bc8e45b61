"""`compare_estimators` and `compare_learners`."""

import numpy as np
import statsmodels.api as sm

from causal import compare_estimators, compare_learners
from tests.helpers import assert_close, simulate_linear, simulate_survey


def test_compare_estimators():
    y, d, x = simulate_survey()
    table = compare_estimators(y, d, x.assign(again=x.age), groups=(groups := np.arange(300) // 5), cov_type="HC0")
    for row, design in enumerate([d, x.assign(hours=d)]):
        ols = sm.OLS(y, sm.add_constant(design)).fit(cov_type="cluster", cov_kwds={"groups": groups})
        assert_close(table.iloc[row][["theta", "se"]], [ols.params["hours"], ols.bse["hours"]])
    assert 0 < table.loc["DML", "robustness_value"] < 1
    assert np.isnan(compare_estimators(*simulate_linear(60, 80), "lasso").loc["OLS with controls", "theta"])


def test_compare_learners_shares_even_fresh_folds():
    table = compare_learners(
        *simulate_linear(), {"a": "ridge", "b": "l2", "c": ("lasso", "ridge")}, random_state=None, n_rep=2
    )
    assert_close(table.loc["a"], table.loc["b"])
    assert table.loc["c", "r2_l"] != table.loc["a", "r2_l"]
