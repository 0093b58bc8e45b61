"""Rows with identical controls."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.model_selection import KFold

from causal import dml_irm, dml_plr
from tests.helpers import simulate_linear


@pytest.mark.parametrize("seed", range(3))
def test_copies_with_rare_binary_columns_give_the_estimate_of_the_distinct_rows(seed):
    rng, rows = np.random.default_rng(seed), np.arange(2000) // 4
    x = rng.normal(size=(500, 5))
    d, y = 1.0 * (rng.random((2, 500)) < expit(-2 + 0.5 * x[:, 0]))
    expected = dml_plr(y, d, x, n_rep=1)
    assert abs(dml_plr(y[rows], d[rows], x[rows], n_rep=1).theta - expected.theta) < expected.se


def test_rows_repeated_by_frequency_give_the_standard_error_of_least_squares():
    rows = np.repeat(np.arange(300), np.random.default_rng(0).integers(1, 20, 300))
    data = [column[rows] for column in simulate_linear(p=3)]
    assert dml_plr(*data).se == pytest.approx(dml_plr(*data, "ols").se, rel=0.2)


@pytest.mark.parametrize("model", [dml_plr, dml_irm])
@pytest.mark.parametrize("options", [{}, {"splits": KFold(shuffle=True)}])
def test_equal_controls_are_never_on_both_sides_of_a_fold(model, options):
    (y, d, _), unit = simulate_linear(600), np.arange(600) % 300
    fit = model(y, d > 0, simulate_linear(seed=1)[2][unit], n_rep=1, **options)
    assert not any(np.isin(unit[test], unit[train]).any() for train, test in fit.splits)
    assert fit.n_obs == 600 and fit.distinct_row_count is None


def test_controls_that_all_clusters_share_stay_in_training():
    (y, d, x), (asset, date) = simulate_linear(1500), np.divmod(np.arange(1500), 150)
    assert [len(train) for train, _ in dml_plr(y, d, x[date], groups=asset, n_rep=1).splits] == [1200] * 5


def test_folds_that_train_on_copies_of_every_test_row_are_refused():
    data = [np.concatenate([column] * 5) for column in simulate_linear()]
    with pytest.raises(ValueError, match="exact copies"):
        dml_plr(*data, splits=KFold())


def test_mass_point_of_a_control_is_learnt_in_every_fold():
    rng = np.random.default_rng(0)
    income = rng.lognormal(size=2000) * (rng.random(2000) < 0.6)
    d = 2 * (income == 0) + rng.normal(size=2000)
    fit = dml_plr(d + 3 * (income == 0) + rng.normal(size=2000), d, income, n_rep=1)
    assert all((income[test] == 0).any() for _, test in fit.splits) and abs(fit.theta - 1) < 3 * fit.se
