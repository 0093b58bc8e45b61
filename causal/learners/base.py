"""What the built-in linear learners share: scikit-learn's conventions, without importing it, and prediction by fold."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Self

import numpy as np

from causal.inputs.controls import read_controls
from causal.inputs.sample import read_weights
from causal.inputs.tables import check_aligned, get_pandas_index, read_finite_table
from causal.language import InputError, translate
from causal.learners.batched.moments import FoldMoments, compute_fold_moments
from causal.utils.checks import quote_names
from causal.utils.types import Array, ArrayLike, Indices, Split

type TrainingSets = list[list[Indices]]  # for each repeat, the training rows of each fold


class LinearModel:
    """A dataclass whose fields are its parameters, and which predicts from a linear index once fitted."""

    coef_: Array
    intercept_: float
    alpha_: float
    columns_: tuple[str, ...] | None  # the names of a frame's columns, with a dummy for each level of a category

    def __post_init__(self) -> None:
        """Validate the parameters."""

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def set_params(self, **params: object) -> Self:
        if unknown := sorted(params.keys() - self.get_params().keys()):
            raise InputError(t"{type(self).__name__} has no parameter {unknown}. Use {list(self.get_params())}.")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> object:  # only scikit-learn calls this, so it is already loaded
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

        if hasattr(self, "predict_proba"):
            return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags(multi_class=False))
        return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags())

    def read_training_data(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[Array, Array, Array | None]:
        """Validate the parameters, store the column names, and return the arrays without rows of weight zero."""
        self.__post_init__()
        controls, target = read_controls(X), read_finite_table(y, "y").get_single_column()
        controls.check_values()
        shapes = {"X": (get_pandas_index(X), len(controls)), "y": (get_pandas_index(y), len(target))}
        check_aligned(shapes)
        self.columns_ = None if controls.frame is None else controls.table.names
        if sample_weight is None:
            return controls.table.values, target, None
        weights, _ = read_weights(sample_weight, "sample_weight")
        check_aligned(shapes | {"sample_weight": (get_pandas_index(sample_weight), len(weights))})
        return controls.table.values[weights > 0], target[weights > 0], weights[weights > 0]

    def compute_linear_index(self, X: ArrayLike) -> Array:
        """Return intercept_ + X @ coef_. Named columns may be in any order, and a category may lack some levels."""
        if not hasattr(self, "coef_"):
            raise RuntimeError(
                translate(t"This {type(self).__name__} is not fitted yet. Call fit(X, y) before predict.")
            )
        controls, coef = read_controls(X), self.coef_
        controls.check_values()
        if self.columns_ and controls.frame is not None and (names := controls.table.names) != self.columns_:
            slopes = dict(zip(self.columns_, coef))
            dummy_prefixes = tuple(f"{category.name}=" for category in controls.categories)
            missing = [name for name in slopes if name not in names and not name.startswith(dummy_prefixes)]
            if mismatched := missing + [name for name in names if name not in slopes]:
                raise InputError(
                    t"X and the fit differ in the columns or levels {quote_names(mismatched)}. Pass the same ones."
                )
            coef = np.array([slopes[name] for name in names])
        if controls.column_count != len(coef):
            raise InputError(t"X has {controls.column_count} columns but the fit had {len(coef)}. Pass the same ones.")
        return controls.table.values @ coef + self.intercept_

    def fit_folds(self, X: Array, targets: Array, trains: TrainingSets, weights: Array | None) -> tuple[Array, Array]:
        """Return the slopes (folds × targets × p) and intercepts (folds × targets) of every fold of every repeat."""
        raise NotImplementedError

    def predict_folds(self, X: Array, targets: Array, repeats: Sequence[Split], weights: Array | None) -> list[Array]:
        """Return the linear index of the test rows (rows × targets) of every fold of every repeat."""
        self.__post_init__()
        slopes, intercepts = self.fit_folds(X, targets, [[train for train, _ in split] for split in repeats], weights)
        indexes = (slopes.reshape(-1, X.shape[1]) @ X.T).reshape(*intercepts.shape, -1)  # folds × targets × N
        test_sets = [test for split in repeats for _, test in split]
        return [
            index.take(test, axis=1).T + intercept for index, test, intercept in zip(indexes, test_sets, intercepts)
        ]


class LinearRegressor(LinearModel):
    """A linear model that needs only the second moments of its training set."""

    fit_intercept: bool

    def solve_folds(self, moments: FoldMoments) -> tuple[Array, Array]:
        """Return coefficients on the standardised columns (folds × targets × p) and penalties (folds × targets)."""
        raise NotImplementedError

    def compute_moments(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> FoldMoments:
        """Return the moments of all rows as one fold, with y centred and each column standardised."""
        x, target, weights = self.read_training_data(X, y, sample_weight)
        return compute_fold_moments(x, target[:, None], [[np.arange(len(x))]], self.fit_intercept, weights)

    def store_fit(self, moments: FoldMoments, coef: Array, alpha: Array) -> Self:
        """Store coefficients on standardised columns, in the original units."""
        slopes, intercept = moments.unstandardise(coef.reshape(1, 1, -1))
        self.coef_, self.intercept_, self.alpha_ = slopes.ravel(), intercept.item(), alpha.item()
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return the fitted value of each row of X."""
        return self.compute_linear_index(X)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return R², which GridSearchCV maximises."""
        target = read_finite_table(y, "y").get_single_column()
        return float(1 - np.mean((target - self.predict(X)) ** 2) / target.var())

    def fit_folds(self, X: Array, targets: Array, trains: TrainingSets, weights: Array | None) -> tuple[Array, Array]:
        moments = compute_fold_moments(X, targets, trains, self.fit_intercept, weights)
        return moments.unstandardise(self.solve_folds(moments)[0])
