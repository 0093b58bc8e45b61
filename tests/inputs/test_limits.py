"""Values that a fit does not use, categories from other libraries, and input past the limits."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

from causal import dml_did, dml_plr
from causal.inference import covariance
from tests.helpers import assert_close, assert_same_fit, simulate_linear

Y, D, X = simulate_linear()
UNIT, PERIOD = np.divmod(np.arange(300), 5)
TREATED = (UNIT < 25) & (PERIOD >= 3)


def test_rows_of_weight_zero_may_hold_missing_values():
    weights = np.arange(300) % 3
    y, d, x = (np.where(weights > 0, each.T, np.nan).T for each in (Y, D, X))
    assert_same_fit(dml_plr(y, d, x, "lasso", weights=weights), dml_plr(Y, D, X, "lasso", weights=weights))


def test_did_needs_its_controls_only_in_the_base_period():
    def fit_with_controls(x):
        return dml_did(Y, TREATED, x, "lasso", unit=UNIT, time=PERIOD)

    assert_same_fit(fit_with_controls(np.where(PERIOD == 2, X.T, np.nan).T), fit_with_controls(X))
    with pytest.raises(ValueError, match="first at row 7"):
        fit_with_controls(np.where(np.arange(300) != 7, X.T, np.nan).T)


def test_a_polars_enum_orders_the_periods():
    months = ["jan", "feb", "mar", "apr", "may"]
    time = pl.Series([months[index] for index in PERIOD], dtype=pl.Enum(months))
    assert_same_fit(dml_did(Y, TREATED, None, unit=UNIT, time=time), dml_did(Y, TREATED, None, unit=UNIT, time=PERIOD))


def test_a_bare_categorical_is_a_category():
    codes = pd.Categorical(PERIOD)
    assert_same_fit(dml_plr(Y, D, codes, "ols"), dml_plr(Y, D, pd.Series(codes), "ols"))


def test_a_number_with_one_value_label_is_refused_until_it_is_marked_as_a_code():
    income = pd.Series([*UNIT[:-5].tolist(), *["59 or more"] * 5], dtype="category")
    with pytest.raises(ValueError, match="convert_categoricals=False"):
        dml_plr(Y, D, income, "ridge")
    assert np.isfinite(dml_plr(Y, D, income.astype(str).astype("category"), "ridge").se)


def test_the_advice_on_a_labelled_outcome_works():
    outcome = pd.Series(np.where(Y > 0, "Yes", "No"), dtype="category")
    with pytest.raises(ValueError, match=r"column == '(Yes|No)'\.$"):
        dml_plr(outcome, D, None)
    assert dml_plr(outcome == "Yes", D, None).theta > 0


def test_too_many_repeats_or_effects_raise():
    with pytest.raises(ValueError, match="at most 10,000"):
        dml_plr(Y, D, X, n_rep=10**9)
    unit, period = np.divmod(np.arange(18_000), 3000)
    with pytest.raises(ValueError, match="limit is 2,000"):
        dml_did(np.sin(period * unit), (unit < 3) & (period > 9), None, unit=unit, time=period).effects("event")


def test_the_cluster_jackknife_needs_no_matrix_of_effects_for_each_cluster():
    rng = np.random.default_rng(0)
    z, spec = rng.standard_normal((3000, 100)), covariance.CovarianceSpec(groups=rng.integers(500, size=(3000, 1)))
    tracemalloc.start()
    covariance.compute_jackknife_residuals(z[:, 0], z, spec)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * z.nbytes


def test_the_hac_jackknife_does_not_depend_on_its_block_size(monkeypatch):
    spec = covariance.CovarianceSpec(hac_lags=4)
    expected = covariance.compute_jackknife_residuals(Y, X, spec)
    monkeypatch.setattr(covariance, "MAX_WORKING_ELEMENTS", 36 * 7)
    assert_close(covariance.compute_jackknife_residuals(Y, X, spec), expected)
