"""Double/debiased machine learning on plain arrays. This file needs only NumPy, and runs when copied alone.

In the partially linear model the treatment D acts linearly, and the controls X through any function g:

    Y = D'θ + g(X) + U        E[U | D, X] = 0
    D = m(X) + V              E[V | X] = 0

Subtracting from each side its expectation given X, with ℓ(X) = E[Y | X], eliminates g (Robinson, 1988):

    Y − ℓ(X) = (D − m(X))'θ + U

The method (Chernozhukov et al., 2018) has four steps, which `fit_plr` joins:

1. Cross-fit: predict Y and D from X, each observation by a learner not trained on it. The residuals are Ỹ and D̃.
2. Solve: regress Ỹ on D̃.
3. Sandwich: compute the standard error as if the residuals were the data.
4. Aggregate: the split into folds is random, so repeat it and take the median.

There are N observations and k treatments. Every model in the `causal` package calls these functions.
"""

import copy
import sys
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]
type Indices = NDArray[np.intp]
type Split = list[tuple[Indices, Indices]]  # the (train, test) indices of each fold
type Statistic = float | Array  # a float for one treatment, an array for several


class Learner(Protocol):
    def fit(self, X: Array, y: Array, /) -> object: ...
    def predict(self, X: Array, /) -> ArrayLike: ...


# 1. Cross-fit


def draw_folds(n_obs: int, n_folds: int, rng: np.random.Generator) -> Split:
    """Shuffle the observations and cut them into `n_folds` test sets."""
    return add_training_sets(n_obs, np.array_split(rng.permutation(n_obs), n_folds))


def add_training_sets(n_obs: int, test_sets: list[Indices]) -> Split:
    """Pair each test set with a training set of all the other observations."""
    return [(np.delete(np.arange(n_obs), test), test) for test in test_sets]


def clone_learner(learner: Any) -> Any:
    """Return a copy to fit. scikit-learn's own copy discards an earlier fit, which a warm start would reuse."""
    return learner.__sklearn_clone__() if hasattr(learner, "__sklearn_clone__") else copy.deepcopy(learner)


def predict_mean(model: Any, X: Array) -> Array:
    """Predict E[target | X]. For a classifier of a 0/1 target that is the probability of 1, not the label."""
    if hasattr(model, "predict_proba"):
        return np.reshape(np.asarray(model.predict_proba(X), float), (len(X), -1))[:, -1]
    return np.asarray(model.predict(X), float).ravel()


def cross_fit(learner: Learner, X: Array, target: Array, split: Split) -> Array:
    """Predict each observation from the training set of its fold. One that is in no test set gets NaN."""
    predictions = np.full(len(target), np.nan)
    for train, test in split:
        model = clone_learner(learner)
        model.fit(X[train], target[train])
        predictions[test] = predict_mean(model, X[test])
    return predictions


# 2. Solve


def solve_score(y: Array, d: Array, z: Array, n_obs: int) -> tuple[Array, Array]:
    """Return the θ that sets the mean of the score ψ = z·(y − d'θ) to zero, and the bread J⁻¹. d and z are N × k.

    Robinson's score has y = Ỹ and z = d = D̃. Then mean(ψ) = 0 is the normal equation of least squares, and
    θ = (D̃'D̃)⁻¹D̃'Ỹ, in one solve over all folds (DML2). Other models differ only in their y, d and z.
    """
    jacobian = z.T @ d / n_obs  # J: the rate at which the mean score falls as θ rises
    bread = np.linalg.inv(jacobian)
    return bread @ (z.T @ y / n_obs), bread


# 3. Sandwich


def compute_meat(psi: Array, n_obs: float) -> Array:
    """Return Ω = mean(ψψ'), the variance of the score if observations are independent (White's HC0)."""
    return psi.T @ psi / n_obs


def compute_sandwich(bread: Array, meat: Array, n_obs: int) -> Array:
    """Return the covariance of θ, J⁻¹ Ω J⁻ᵀ / N.

    There is no term for having estimated ℓ and m. If their errors shrink fast enough, orthogonality and
    cross-fitting make that term negligible.
    """
    return bread @ meat @ bread.T / n_obs


# 4. Aggregate


def aggregate_splits(thetas: Array, ses: Array) -> tuple[Array, Array]:
    """Return the median θ over splits (rows), and a standard error that includes the variation between them."""
    theta = np.median(thetas, axis=0)
    return theta, np.sqrt(np.median(ses**2 + (thetas - theta) ** 2, axis=0))


def fit_plr(
    y: ArrayLike, d: ArrayLike, X: ArrayLike, learner_l: Learner, learner_m: Learner,
    n_folds: int = 5, n_rep: int = 1, seed: int | None = 42,
) -> tuple[Statistic, Statistic]:  # fmt: skip
    """Estimate the partially linear model. `causal.dml_plr` adds input validation, options and diagnostics.

    Parameters
    ----------
    y, d, X : array_like
        The outcome (N), the treatments (N, or N × k) and the controls (N × p).
    learner_l, learner_m : Learner
        Objects with `fit` and `predict`, for ℓ and for m.
    n_folds, n_rep, seed : int
        The number of folds, the number of random splits, and the seed that draws them.

    Returns
    -------
    theta, se : float or ndarray
        The estimate and its HC0 standard error: floats for one treatment.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> x, v, u = np.random.default_rng(0).normal(size=(3, 1000))
    >>> theta, se = fit_plr(2 * (x + v) + x + u, x + v, x[:, None], LinearRegression(), LinearRegression())
    >>> round(theta, 1)
    2.0
    """
    y, X = np.asarray(y, float).ravel(), np.asarray(X, float)
    n_obs, rng = len(y), np.random.default_rng(seed)
    d = np.asarray(d, float).reshape(n_obs, -1)
    thetas, ses = [], []
    for _ in range(n_rep):
        split = draw_folds(n_obs, n_folds, rng)
        y_res = y - cross_fit(learner_l, X, y, split)
        d_res = d - np.column_stack([cross_fit(learner_m, X, column, split) for column in d.T])
        theta, bread = solve_score(y_res, d_res, d_res, n_obs)
        psi = d_res * (y_res - d_res @ theta)[:, None]
        covariance = compute_sandwich(bread, compute_meat(psi, n_obs), n_obs)
        thetas.append(theta)
        ses.append(np.sqrt(covariance.diagonal()))
    theta, se = aggregate_splits(np.array(thetas), np.array(ses))
    return (theta.item(), se.item()) if len(theta) == 1 else (theta, se)


def __getattr__(name: str) -> Any:
    """Resolve `from causal.dml import dml_plr`, and the package's other public names."""
    package = sys.modules.get(__name__.rpartition(".")[0])
    if name in getattr(package, "__all__", ()):
        return getattr(package, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
