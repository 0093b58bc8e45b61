"""`group_effects`, against DoubleML."""

import doubleml
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from causal import dml_irm, dml_plr, simulate
from tests.helpers import assert_close

OLS, LOGIT = LinearRegression(), LogisticRegression(tol=1e-12)


def get_arrays(frame):
    return [part.to_numpy() for part in simulate.roles(frame)]


def assert_matches_doubleml(model, fit):
    model.set_sample_splitting(list(fit.splits)).fit()
    assert_close([fit.theta, fit.se], [model.coef[0], model.se[0]])
    return model


def test_group_effects_match_doubleml():
    y, d, x = get_arrays(simulate.program_world(600))
    labels, data = pd.Series(np.array(["a", "b", "c"])[np.arange(600) % 3]), doubleml.DoubleMLData.from_arrays(x, y, d)
    for fit, model in [
        (dml_plr(y, d, x, OLS), doubleml.DoubleMLPLR(data, OLS, OLS)),
        (dml_irm(y, d, x, OLS, LOGIT), doubleml.DoubleMLIRM(data, OLS, LOGIT)),
    ]:
        effects, theirs = (
            fit.group_effects(labels),
            assert_matches_doubleml(model, fit).gate(pd.get_dummies(labels)).summary,
        )
        assert_close([effects.theta, effects.se], [theirs["coef"], theirs["std err"]])
        assert effects.treatment_names == ("a", "b", "c")
        with pytest.raises(ValueError, match="constant in it"):
            fit.group_effects(d)


def test_group_labels_in_another_order_raise():
    y, d, x = simulate.roles(simulate.program_world(300))
    with pytest.raises(ValueError, match="index of labels"):
        dml_plr(y, d, x, "ridge").group_effects((x.x0 > 0).sort_values())


def test_a_group_inside_one_cluster_raises():
    fit = dml_plr(*get_arrays(simulate.program_world(400)), "ridge", groups=np.arange(400) // 20)
    with pytest.raises(ValueError, match="one cluster"):
        fit.group_effects(np.arange(400) < 20)
