"""Warnings reach the user whatever the threads do, and whether or not the fit ends well."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

from causal import dml_plr, simulate
from causal.montecarlo import coverage
from tests.helpers import simulate_linear


class WarningLearner:
    def __init__(self, fails=False):
        self.fails = fails

    def fit(self, X, y):
        warnings.warn(f"badly scaled by {y[0]:.3f}", stacklevel=1)
        if self.fails:
            raise ArithmeticError

    def predict(self, X):
        return np.zeros(len(X))


def test_a_monte_carlo_on_threads_counts_its_warnings_and_does_not_suppress_later_ones():
    with warnings.catch_warnings(record=True) as caught, joblib.parallel_config(backend="threading"):
        warnings.simplefilter("always")
        filters = list(warnings.filters)
        coverage(40, 35, learner="ridge", world=simulate.policy_multiplier, n_jobs=4, progress=False)
        warnings.warn("still heard", stacklevel=1)
        assert warnings.filters == filters
    messages = [str(item.message) for item in caught]
    assert messages[-1] == "still heard" and any(text.startswith("In 40 of 40") for text in messages)


def test_fits_in_threads_each_keep_their_own_warnings():
    def fit(number):
        return dml_plr(*simulate_linear(40, 35 if number % 2 else 3), "ridge")

    with warnings.catch_warnings(record=True) as caught, ThreadPoolExecutor(4) as pool:
        warnings.simplefilter("always")
        list(pool.map(fit, range(20)))
    assert sum("more folds" in str(item.message) for item in caught) == 10


def test_a_learners_warning_survives_its_failure():
    with pytest.warns(UserWarning, match="badly scaled"), pytest.raises(ArithmeticError):
        dml_plr(*simulate_linear(), WarningLearner(fails=True))


def test_our_warning_survives_a_later_failure():
    with pytest.warns(UserWarning) as caught, pytest.raises(ArithmeticError):
        dml_plr(*simulate_linear(40, 35), WarningLearner(fails=True))
    assert any("more folds" in str(item.message) for item in caught)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_learners_warning_comes_once_also_from_workers(n_jobs):
    with pytest.warns(UserWarning, match="badly scaled") as caught:
        dml_plr(*simulate_linear(), WarningLearner(), n_jobs=n_jobs)
    assert [item.filename for item in caught] == [__file__]
