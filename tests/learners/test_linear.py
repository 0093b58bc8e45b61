"""Lasso, ridge and the ℓ₁ logit against scikit-learn, their optimality conditions, and a full search."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from causal import LassoCoordinateDescent, LogisticCoordinateDescent, RidgeGCV, blocked_folds, dml_plr
from causal.learners.lasso import coordinate_descent
from tests.helpers import assert_close, simulate_linear

SHAPES = [(120, 10), (60, 50), (40, 90)]
quick = settings(max_examples=40, deadline=None, derandomize=True)


def simulate_regression(n, p, seed=0, rho=0.6):
    rng = np.random.default_rng(seed)
    x = np.sqrt(1 - rho) * rng.standard_normal((n, p)) + np.sqrt(rho) * rng.standard_normal((n, 1))
    y = x @ (rng.standard_normal(p) * (rng.random(p) < rng.random())) + x[:, 0] + rng.standard_normal(n)
    return x * rng.uniform(0.5, 3, p) + 1, y + 2


def standardise_columns(x):
    return StandardScaler().fit_transform(x)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_same_penalty_as_scikit_learn(shape, intercept):
    x, y = simulate_regression(*shape)
    z = standardise_columns(x) if intercept else x
    theirs = Lasso(0.05, fit_intercept=intercept, tol=1e-13, max_iter=10**6).fit(z, y)
    assert_close(LassoCoordinateDescent(0.05, fit_intercept=intercept).fit(x, y).predict(x), theirs.predict(z), 1e-7)
    theirs = Ridge(3.0, fit_intercept=intercept).fit(z, y)
    assert_close(RidgeGCV([3.0], intercept).fit(x, y).predict(x), theirs.predict(z), 1e-9)


@quick
@example(30, 50, 28, 0.9, False)  # here df passes the cap and then dips below it
@given(st.integers(12, 70), st.integers(1, 60), st.integers(0, 999), st.sampled_from([0, 0.6, 0.99]), st.booleans())
def test_stopping_early_picks_the_best_point_of_the_full_path(n, p, seed, rho, aic):
    x, y = simulate_regression(n, p, seed, rho)
    z, centred, scores = standardise_columns(x), y - y.mean(), []
    grid = np.abs(centred @ z).max() / n * np.geomspace(1 + 1e-12, 1e-3, 20)
    for alpha in grid:
        beta = LassoCoordinateDescent(alpha).fit(z, y).coef_
        gradient, df = (centred - z @ beta) @ z / n, np.count_nonzero(beta)
        assert np.abs(gradient).max() <= alpha * 1.0001
        assert_close(gradient[beta != 0] / alpha, np.sign(beta[beta != 0]), 1e-4)
        score = n * np.log(np.mean((centred - z @ beta) ** 2)) + df * (2 if aic else np.log(n))
        scores.append(np.inf if p >= n - 1 and df > n / 2 else score)
    fit = LassoCoordinateDescent(n_alphas=20, criterion="aic" if aic else "bic").fit(x, y)
    assert fit.alpha_ == pytest.approx(grid[np.argmin(scores)])


@pytest.mark.parametrize("shape", SHAPES)
def test_gcv_against_the_hat_matrix(shape):
    x, y = simulate_regression(*shape)
    z, n, alphas = standardise_columns(x), len(y), np.logspace(-2, 4, 25)
    hats = [z @ np.linalg.solve(z.T @ z + a * np.eye(shape[1]), z.T) + 1 / n for a in alphas]
    gcv = [np.mean((y - hat @ y) ** 2) / (1 - np.trace(hat) / n) ** 2 for hat in hats]
    assert RidgeGCV(alphas).fit(x, y).alpha_ == alphas[np.argmin(gcv)]


@pytest.mark.filterwarnings("ignore:A training fold")
@pytest.mark.parametrize("learner", [LassoCoordinateDescent(), RidgeGCV()])
@pytest.mark.parametrize(
    ("n", "p", "options"),
    [(90, 8, {}), (50, 70, {}), (40, 4, {"n_folds": 40}), (90, 8, {"splits": blocked_folds(90, 6, 4)})],
)
def test_the_batch_equals_one_fit_per_fold(learner, n, p, options):
    y, d, x = simulate_linear(n, p)
    x = np.column_stack([x, x[:, 0], np.arange(n) == 3, np.full(n, 0.1)])  # a duplicate, a lone dummy, a constant
    fit = dml_plr(y, d, x, learner, **options)
    assert_close(fit.residuals_y, y - cross_val_predict(learner, x, y, cv=fit.splits), 1e-7)


@pytest.mark.parametrize("shape", SHAPES)
def test_logit_at_the_same_penalty_as_scikit_learn(shape):
    x, y = simulate_regression(*shape)
    label, z = y > np.median(y), standardise_columns(x)
    theirs = LogisticRegression(
        alpha=0.03 * len(y), l1_ratio=1, solver="saga", tol=1e-10, max_iter=10**5, random_state=0
    )
    ours = LogisticCoordinateDescent(0.03).fit(x, label)
    assert_close(ours.predict_proba(x), theirs.fit(z, label).predict_proba(z), 1e-4)


def test_logit_finds_the_columns_that_matter_and_survives_separation():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((1500, 12))
    fit = LogisticCoordinateDescent().fit(x, rng.random(1500) < 1 / (1 + np.exp(x[:, 1] - x[:, 0])))
    assert_close(fit.coef_, [1, -1] + [0] * 10, 0.35)
    assert LogisticCoordinateDescent().fit(x[:200], x[:200, 0] > 0).score(x, x[:, 0] > 0) > 0.95


@pytest.mark.parametrize(
    ("learner", "grid"),
    [
        (LassoCoordinateDescent(), {"alpha": [9, 0.01]}),
        (RidgeGCV(), {"alphas": [[1e6], [1]]}),
        (LogisticCoordinateDescent(), {"alpha": [9, 0.01]}),
    ],
)
def test_works_inside_scikit_learn(learner, grid):
    x, y = simulate_regression(120, 5)
    y = (y > np.median(y)).astype(int)
    pipeline = make_pipeline(StandardScaler(), clone(learner))
    search = GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__{name}": values for name, values in grid.items()})
    assert search.fit(x, y).best_index_ == 1
    with pytest.raises(RuntimeError, match="fit"):
        learner.predict(x)


@pytest.mark.parametrize("penalty", [-1, np.nan, np.inf])
def test_bad_penalties_raise(penalty):
    for make in (LassoCoordinateDescent, LogisticCoordinateDescent, lambda a: RidgeGCV([a])):
        with pytest.raises(ValueError, match="finite and not negative"):
            make(penalty)


def test_non_convergence_warns_once_from_the_callers_line():
    y, d, x = simulate_linear(200, 40)
    with pytest.warns(UserWarning, match="converge") as caught:
        dml_plr(y, d, x, "lasso", max_iter=1)
    assert [item.filename for item in caught] == [__file__]


@pytest.mark.parametrize("shape", SHAPES)
def test_coordinate_descent_from_zero_reaches_the_answer_of_the_batched_solver(shape):
    x, y = simulate_regression(*shape)
    fit, root = LassoCoordinateDescent().fit(x, y), np.sqrt(len(y))
    cold = coordinate_descent(
        standardise_columns(x) / root, (y - y.mean()) / root, fit.alpha_, np.zeros(shape[1]), 10**5, 1e-12
    )
    assert_close(cold, fit.coef_ * x.std(axis=0), 1e-6)


def test_fit_runs_coordinate_descent_and_converges_from_a_cold_start():
    class Cold(LassoCoordinateDescent):
        def solve_folds(self, moments):
            coef, alpha = super().solve_folds(moments)
            return 0 * coef, alpha

    x, y = simulate_regression(120, 10)
    assert_close(Cold(tol=1e-10).fit(x, y).coef_, LassoCoordinateDescent().fit(x, y).coef_, 1e-7)
    with pytest.warns(UserWarning, match="converge"):
        Cold(0.01, max_iter=15, tol=1e-12).fit(x, y)
