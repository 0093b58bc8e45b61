"""Tables and learners as people really hold them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm
from sklearn.model_selection import KFold
from statsmodels.sandbox.regression.gmm import IV2SLS

from causal import cross_check, dml_irm, dml_iv, dml_late, dml_plr
from tests.helpers import assert_close, assert_same_fit, simulate_survey

Y, D, X = simulate_survey()
ROWS = np.arange(300)
AREA = pd.Series(np.array(["coast", "hills", "None"])[ROWS % 3], name="area")
FULL = X.assign(area=AREA)
REFERENCE_FIT = dml_plr(Y, D, X.assign(area=AREA.astype("category")), "ridge")


@pytest.mark.parametrize(
    "controls",
    [
        FULL,
        FULL.astype(object),
        FULL.astype({"area": "string"}),
        FULL.to_numpy(),
        FULL.to_numpy().tolist(),
        X.assign(area=AREA.mask(ROWS > 100, AREA + " ")),
        pl.DataFrame(FULL.to_dict("list")),
        pl.DataFrame(FULL.to_dict("list")).cast({"area": pl.Categorical, "age": pl.Int8}),
        pl.DataFrame(FULL.to_dict("list")).cast({"area": pl.Enum(["hills", "None", "coast"])}),
        pa.table(FULL.to_dict("list")),
        pa.Table.from_pandas(FULL.astype({"area": "category"})),
    ],
)
def test_a_text_control_is_a_category_in_any_container(controls):
    assert_same_fit(dml_plr(Y, D, controls, "ridge"), REFERENCE_FIT)


def test_polars_columns_keep_their_names_in_every_role():
    frame = pl.DataFrame(FULL.assign(wage=Y, hours=D, firm=(ROWS // 5).astype(str)).to_dict("list"))
    fit = dml_plr(frame["wage"], frame["hours"], frame.select(list(X)), "ridge", groups=frame["firm"])
    assert_same_fit(fit, reference := dml_plr(Y, D, X, "ridge", groups=ROWS // 5))
    assert (fit.outcome_name, fit.treatment_names) == ("wage", ("hours",))
    assert_same_fit(fit.group_effects(frame["area"]), reference.group_effects(AREA))


@pytest.mark.parametrize(
    ("column", "words"),
    [
        (["12,5", "7,25", "3"], "looks like numbers"),
        (["$1,200", "$950", "(3%)"], "looks like numbers"),
        (["1.262,50 €", "n/a", "980"], "looks like numbers.*'n/a'"),
        ([1.5, "missing", 2.5], "looks like numbers"),
        ([f"person {row}" for row in ROWS], "nearly every row"),
        (["a", "", "b"], "missing"),
        (["a", None, "b"], "missing"),
    ],
)
def test_text_that_is_no_category_raises(column, words):
    with pytest.raises(ValueError, match=f"'odd'.*{words}"):
        dml_plr(Y, D, X.assign(odd=column * (300 // len(column))))


def test_a_categorical_treatment_or_instrument_is_not_a_dose():
    arms = pd.Series(ROWS % 3, name="arm").astype("category")
    dummies = pd.get_dummies(arms, prefix="arm", prefix_sep="=", drop_first=True)
    fit = dml_plr(Y, arms, X, "ridge")
    assert_same_fit(fit, dml_plr(Y, dummies, X, "ridge"))
    assert fit.treatment_names == ("arm=1", "arm=2")
    assert_same_fit(dml_iv(Y, D + (arms == 1), arms, X, "ridge"), dml_iv(Y, D + (arms == 1), dummies, X, "ridge"))
    two = dml_irm(Y, pd.Series(np.where(D > 1, "yes", "no"), name="course", dtype="category"), X, "lasso")
    assert_same_fit(two, dml_irm(Y, D > 1, X, "lasso"))
    assert "course=yes" in two.summary()


def test_no_controls_give_ols_the_difference_in_means_and_2sls():
    treated, z = 1.0 * (D > 1), X[["age", "kids"]]
    for fit, regressor in [(dml_plr(Y, D, None), D), (dml_irm(Y, treated, None), treated)]:
        ols = sm.OLS(Y, sm.add_constant(regressor)).fit(cov_type="HC0")
        assert_close([fit.theta, fit.se], [ols.params.iloc[1], ols.bse.iloc[1]])
        assert cross_check(fit)["difference"].abs().max() < 1e-10
    assert_close(dml_iv(Y, D, z, None).theta, IV2SLS(Y, sm.add_constant(D), sm.add_constant(z)).fit().params.iloc[1])
    assert_close(dml_late(Y, treated, X.kids > 1, None).theta, dml_iv(Y, treated, X.kids > 1, None).theta)


@pytest.mark.parametrize("freq", ["MS", "period"])
def test_dates_out_of_order_raise_for_hac(freq):
    dates = pd.date_range("1990", periods=300, freq="MS")
    dated = Y.set_axis(dates.to_period() if freq == "period" else dates)
    assert_same_fit(dml_plr(dated, D.values, X.values, "ridge", hac_lags=2), dml_plr(Y, D, X, "ridge", hac_lags=2))
    with pytest.raises(ValueError, match="sort_index"):
        dml_plr(dated.sample(frac=1, random_state=0), D.values, X.values, hac_lags=2)


@pytest.mark.parametrize(
    ("call", "pattern"),
    [
        (lambda: dml_plr(Y, 3 - 2 * Y, X), "is the outcome"),
        (lambda: dml_iv(Y, D, Y, X), "Z column 'wage' is the outcome"),
        (lambda: dml_plr(Y, pd.concat([D, D**2], axis=1), X), "named 'hours'"),
    ],
)
def test_mixed_up_roles_raise(call, pattern):
    with pytest.raises(ValueError, match=pattern):
        call()


def test_a_splitter_follows_the_seed_and_a_name_may_have_capitals():
    splitter = KFold(shuffle=True)
    first, again, other = (dml_plr(Y, D, X, "ridge", splits=splitter, random_state=s).theta for s in (1, 1, 2))
    assert first == again != other and splitter.random_state is None
    assert_same_fit(dml_irm(Y, D > 1, X, "LASSO"), dml_irm(Y, D > 1, X, "lasso"))


def test_any_benchmark_is_a_valid_scenario_and_each_repeat_uses_its_own_folds():
    fit = dml_plr(Y, D + X.age / 5, X, "ridge", n_rep=2)
    strong = fit.sensitivity().benchmark("age")
    assert strong.cf_d == 0.99 and fit.sensitivity(strong.cf_y, strong.cf_d).theta_lower < fit.theta
    alone = dml_plr(Y, D + X.age / 5, X, "ridge", splits=fit.reps[1].splits)
    assert_close(fit.reps[1].sensitivity().benchmark("kids"), alone.sensitivity().benchmark("kids"))
