"""Stacks of learners, against a general-purpose optimiser."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import lsq_linear
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from causal import dml_irm, dml_plr, simulate
from causal.learners.stacking import solve_stack_weights
from tests.helpers import assert_close, assert_same_fit, simulate_survey


def solve_reference_weights(errors):
    """Non-negative least squares, with one heavy row that makes the weights sum to one."""
    heavy = 1e5 * np.abs(errors).max()
    system = np.vstack([errors.T, np.full(len(errors), heavy)]), np.r_[np.zeros(errors.shape[1]), heavy]
    weights = lsq_linear(*system, (0, np.inf), method="bvls", tol=1e-15).x
    return weights / weights.sum()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 12), st.integers(0, 999), st.sampled_from([0, 0.9, 0.999]))
def test_no_other_weights_do_better(count, seed, shared):
    rng = np.random.default_rng(seed)
    errors = shared * rng.standard_normal(40) + (1 - shared) * rng.standard_normal((count, 40)) * rng.lognormal(
        size=(count, 1)
    )
    errors = np.vstack([errors, errors[:1]])  # a duplicate
    weights = solve_stack_weights(errors)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    assert np.linalg.norm(weights @ errors) <= np.linalg.norm(solve_reference_weights(errors) @ errors) * (1 + 1e-6)


def test_a_stack_weights_the_residuals_of_its_members():
    members = {"line": "ridge", "tree": DecisionTreeRegressor(max_depth=3, random_state=0), "near": KNeighborsRegressor}
    fit = dml_plr(*simulate_survey(), members)
    residuals = np.array([dml_plr(*simulate_survey(), member).residuals_d for member in members.values()])
    assert_close(fit.stack_weights.loc[list(members), "hours"], solve_reference_weights(residuals), 1e-6)
    assert_close(fit.residuals_d, fit.stack_weights["hours"] @ residuals)
    assert_same_fit(dml_plr(*simulate_survey(), list(members.values())), fit)
    assert dml_plr(*simulate_survey(), "ridge").stack_weights is None


def test_a_stack_for_one_arm_is_judged_on_that_arm():
    y, d, x = simulate.roles(simulate.program_world(500, true_effect=50))
    members = [LinearRegression(), KNeighborsRegressor(15)]
    fit = dml_irm(y, d, x, members, [LogisticRegression(), "lasso"])
    residuals = np.array([dml_irm(y, d, x, member, "lasso").residuals_y[d == 1] for member in members])
    assert_close(fit.stack_weights["earnings | program = 1"].iloc[:2], solve_reference_weights(residuals), 1e-6)
    assert_close(fit.stack_weights.sum(), 1)


def test_an_empty_stack_raises():
    with pytest.raises(ValueError, match="empty"):
        dml_plr(*simulate_survey(), [])
