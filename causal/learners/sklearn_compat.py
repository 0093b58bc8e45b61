"""Infer a third-party estimator's capabilities from scikit-learn's conventions."""

import inspect
import sys
from annotationlib import Format
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from causal.dml import clone_learner
from causal.language import ArgumentTypeError
from causal.utils.types import Array, Indices

# Those of ColumnTransformer, scikit-learn's boosting, XGBoost, LightGBM and CatBoost.
COLUMN_PARAMETERS = (
    "transformers", "categorical_features", "monotonic_cst", "interaction_cst", "monotone_constraints",
    "interaction_constraints", "feature_types", "categorical_feature", "cat_features",
)  # fmt: skip


def get_parameters(function: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    """Return the parameters of `function`, whose annotations may name types that are not imported."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF).parameters


def get_settings(estimator: Any) -> Mapping[str, Any]:
    """Return an estimator's own parameters. An object without `get_params`, such as a splitter, has only attributes."""
    return estimator.get_params(deep=False) if hasattr(estimator, "get_params") else getattr(estimator, "__dict__", {})


def iterate_components(estimator: Any, ancestors: tuple[int, ...] = ()) -> Iterator[Any]:
    """Yield `estimator`, and every estimator and splitter nested in it."""
    if id(estimator) in ancestors or inspect.isclass(estimator):
        return
    if hasattr(estimator, "fit") or hasattr(estimator, "get_n_splits"):
        yield estimator
        children = list(get_settings(estimator).values())
    elif isinstance(estimator, list | tuple | dict):
        children = list(estimator.values() if isinstance(estimator, dict) else estimator)
    else:
        return
    for child in children:
        yield from iterate_components(child, (*ancestors, id(estimator)))


def get_tags(estimator: Any) -> Any:
    """Return scikit-learn's tags, or None. They would import it, which the built-in learners must not do."""
    try:
        return estimator.__sklearn_tags__() if "sklearn" in sys.modules else None
    except AttributeError:  # also raised by a mixin that lacks BaseEstimator
        return None


def make_seeded_copy(estimator: Any, seed: int | None) -> Any:
    """Return a copy in which every `random_state` that was None is derived from `seed`."""
    estimator, derived_seed = clone_learner(estimator), int(np.random.SeedSequence(seed).generate_state(1)[0] >> 1)
    for component in iterate_components(estimator):
        if getattr(component, "random_state", 0) is None:
            component.random_state = derived_seed
    return estimator


def is_classifier(estimator: Any) -> bool:
    """Also consult the tags, since a stacking classifier has `predict_proba` only once it is fitted."""
    return hasattr(estimator, "predict_proba") or getattr(get_tags(estimator), "estimator_type", None) == "classifier"


def refers_to_columns(estimator: Any) -> bool:
    """Return whether a parameter refers to columns by name, type or index. Dummies would rename and shift them."""
    settings = (get_settings(component) for component in iterate_components(estimator))
    return any(
        isinstance(each.get(name), list | tuple | dict | np.ndarray) for each in settings for name in COLUMN_PARAMETERS
    )


def accepts_nan(estimator: Any) -> bool:
    """Return whether it contains an imputer, or its last predictor declares that it accepts NaN."""
    components = list(iterate_components(estimator))
    tags = [get_tags(component) for component in components if hasattr(component, "predict")]
    has_imputer = any(type(component).__module__.startswith("sklearn.impute") for component in components)
    return has_imputer or bool(tags and tags[-1] and tags[-1].input_tags.allow_nan)


def get_weights_keyword(estimator: Any) -> str | None:
    """Return the keyword under which `fit` takes sampling weights, if any. Meta-estimators forward them."""
    parameters, settings = get_parameters(estimator.fit), get_settings(estimator)
    if "sample_weight" in parameters:
        return "sample_weight"
    if hasattr(estimator, "get_metadata_routing") and sys.modules["sklearn"].get_config()["enable_metadata_routing"]:
        return next(iter(estimator.get_metadata_routing().consumes("fit", ["sample_weight"])), None)
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return None
    match settings:
        case {"steps": [*_, (name, last_step)]}:
            return (keyword := get_weights_keyword(last_step)) and f"{name}__{keyword}"
        case {"estimators": members}:
            keywords = {get_weights_keyword(member) for _, member in members if member != "drop"}
            return "sample_weight" if keywords == {"sample_weight"} else None
        case {"estimator": inner} | {"regressor": inner}:  # None stands for a linear regression
            return "sample_weight" if inner is None else get_weights_keyword(inner)
    return None


def needs_groups(component: Any) -> bool:
    return "Group" in type(getattr(component, "cv", None)).__name__


def check_estimator(estimator: Any, name: str) -> None:
    owners = estimator, type(estimator)
    can_predict = any(hasattr(owner, method) for owner in owners for method in ("predict", "predict_proba"))
    if not (hasattr(estimator, "fit") and can_predict):
        raise ArgumentTypeError(t"A learner needs fit and predict methods, and '{name}' lacks one. Pass a regressor.")
    if any(
        type(each).__name__ == "FrozenEstimator" and hasattr(each, "predict") for each in iterate_components(estimator)
    ):
        raise ArgumentTypeError(
            t"'{name}' holds a frozen predictor, which cannot be fitted again without the rows that it must predict. "
            t"Pass the estimator itself."
        )
    for outer in iterate_components(estimator):
        resamples = get_settings(outer).keys() & {"cv", "bootstrap"}
        if resamples and (inner := next(filter(needs_groups, list(iterate_components(outer))[1:]), None)):
            splitter, outer_name = type(inner.cv).__name__, type(outer).__name__
            raise ArgumentTypeError(
                t"'{name}' has a {splitter} inside {outer_name}, which gives it only some rows and not their groups. "
                t"Use cv=5 for the inner estimator, or pass a list of learners to stack them."
            )


def bind_group_splitters(estimator: Any, X: Any, target: Array, groups: Indices) -> None:
    """Replace each nested splitter that needs groups, such as GroupKFold, by its folds of these rows."""
    for component in list(iterate_components(estimator)):
        if needs_groups(component):
            component.cv = list(component.cv.split(X, target, groups))
