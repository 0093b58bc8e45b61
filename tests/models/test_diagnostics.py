"""A treatment or instrument that the controls determine."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from causal import dml_irm, dml_iv, dml_plr

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(1000, 3)), columns=["margin", "age", "size"])
X[["after", "near"]] = RNG.integers(2, size=(1000, 2))
NOISE = RNG.normal(size=1000)
RULES = {
    "2 × 2": (X.after * X.near, "'after'"),
    "cutoff": (1.0 * (X.margin > 0), "'margin'"),
    "two cutoffs": (1.0 * ((X.margin > -0.5) & (X.age > 0)), "'age'"),
    "product": (X.margin * X.age, "'margin'"),
    "slope in one group": (X.near * X["size"], "'size'"),
}
with_each_rule = pytest.mark.parametrize(("column", "name"), RULES.values(), ids=RULES)


@with_each_rule
def test_determined_treatment_is_refused(column, name):
    with pytest.raises(ValueError, match=f"{name}.* determine the treatment .*absorb="):
        dml_plr(column + X.margin + NOISE, column, X, n_rep=1)


@with_each_rule
def test_determined_instrument_is_refused(column, name):
    with pytest.raises(ValueError, match=f"{name}.* determine the instrument"):
        dml_iv(column + NOISE, column + np.roll(NOISE, 1), column, X, n_rep=1)


def test_cutoff_is_refused_with_any_flexible_learner():
    with pytest.raises(ValueError, match="'margin' determine"):
        dml_plr(NOISE, X.margin > 0, X, HistGradientBoostingRegressor(max_iter=30))


def test_lack_of_overlap_names_the_control():
    with pytest.raises(ValueError, match="controls 'margin' all but decide"):
        dml_irm(NOISE, X.margin > 0, X, n_rep=1)


def test_the_remedies_recover_the_effect_of_the_two_by_two_design():
    d, labels = X.after * X.near, ["after", "near"]
    y = 2 * d + X.after - X.near + X.age + NOISE
    for fit in (dml_plr(y, d, X.drop(columns=labels), absorb=X[labels]), dml_plr(y, d, X, "ols")):
        assert abs(fit.theta - 2) < 3 * fit.se < 0.5


def test_treatment_that_departs_from_a_rule_in_some_rows_is_accepted():
    d = 1.0 * ((X.after * X.near == 1) ^ (np.arange(1000) % 40 == 0))
    fit = dml_plr(2 * d + NOISE, d, X, n_rep=1)
    assert abs(fit.theta - 2) < 3 * fit.se


class KnownPropensity:
    """Predicts the first control."""

    def fit(self, x, d, sample_weight=None):
        return self

    def predict(self, x):
        return x[:, 0]


def fit_with_propensities(levels, shares, **options):
    """IRM on rows whose true propensity takes each of `levels`, in these `shares` of 4,000 rows."""
    propensity = np.repeat(levels, np.round(4000 * np.array(shares)).astype(int))
    u, noise = np.random.default_rng(0).random((2, 4000))
    weights = options.pop("level_weights", None)
    weights = weights and np.array(weights)[np.searchsorted(levels, propensity)]
    return dml_irm(noise, u < propensity, propensity[:, None], "ols", KnownPropensity(), weights=weights, **options)


def test_failed_overlap_offers_the_att_when_that_runs():
    with pytest.raises(ValueError, match="Overlap has failed: 40%.*Trim the sample.*score='ATT'"):
        fit_with_propensities([0.005, 0.5], [0.4, 0.6])
    assert np.isfinite(fit_with_propensities([0.005, 0.5], [0.4, 0.6], score="ATT").se)


@pytest.mark.parametrize("score", ["ATE", "ATT"])
def test_failed_overlap_does_not_offer_an_att_that_also_fails(score):
    with pytest.raises(ValueError, match=r"Overlap has failed: .*counterparts in both arms\.$"):
        fit_with_propensities([0.5, 0.995], [0.6, 0.4], score=score)


def test_overlap_is_judged_with_the_sampling_weights():
    assert np.isfinite(fit_with_propensities([0.005, 0.5], [0.4, 0.6], level_weights=[1, 100]).se)
    with pytest.raises(ValueError, match="Overlap has failed: 51%"):
        fit_with_propensities([0.005, 0.5], [0.02, 0.98], level_weights=[51, 1])


@pytest.mark.parametrize("levels", [[0.008, 0.025], [0.975, 0.992]])
def test_a_propensity_is_not_extreme_if_its_arm_is_that_rare_everywhere(levels):
    assert np.isfinite(fit_with_propensities(levels, [0.5, 0.5], clip=0.001).se)


@pytest.mark.parametrize("level", [0.005, 0.995])
def test_a_clip_above_either_arms_share_raises_with_a_smaller_one(level):
    with pytest.raises(ValueError, match=r"such as clip=0\.000[3-7]\.$"):
        fit_with_propensities([level], [1])
