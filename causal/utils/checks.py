"""Validation of scalar options, and of a problem's size against the free memory."""

from collections.abc import Sequence
from numbers import Integral
from string.templatelib import Template

import numpy as np

from causal.language import InputError, translate
from causal.utils.types import ArrayLike

MAX_EFFECTS = 2000  # estimated jointly: their covariance takes cubic time
UNCHECKED_ELEMENTS = 2**27  # 1 GB of floats: below this, querying the free memory is not worth its time


def check_count(name: str, value: object, minimum: int, maximum: float = np.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(t"{name} must be a whole number of at least {minimum}, got {value!r}.")
    if int(value) > maximum:
        raise InputError(t"{name} must be at most {maximum:,}, got {value!r}. Use a smaller one.")


def check_effect_count(effect_count: int) -> None:
    if effect_count > MAX_EFFECTS:
        raise InputError(
            t"These are {effect_count:,} effects, and the limit is {MAX_EFFECTS:,}. Merge some groups or periods."
        )


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise InputError(t"alpha is the significance level and must lie between 0 and 1, got {alpha!r}. Try 0.05.")


def check_penalty(name: str, value: ArrayLike | None) -> None:
    penalty = np.asarray(0 if value is None else value, float)
    if not (penalty.size and np.isfinite(penalty).all() and (penalty >= 0).all()):
        raise InputError(t"{name} must be finite and not negative, got {value!r}. Use None to let the learner choose.")


def require_memory(element_count: float, subject: Template, remedy: Template) -> None:
    """Raise InputError if `element_count` floats would not fit in the free memory."""
    if element_count <= UNCHECKED_ELEMENTS:
        return
    import psutil

    needed, free = 8 * element_count / 1e9, psutil.virtual_memory().available / 1e9
    if needed > free:
        raise InputError(
            t"{translate(subject)} would need {needed:,.1f} GB of memory and {free:,.1f} GB is free. "
            t"{translate(remedy)}"
        )


def join_truncated(items: Sequence[str], max_count: int) -> str:
    shown, count = ", ".join(items[:max_count]), len(items) - max_count
    return translate(t"{shown} and {count} more") if count > 0 else shown


def quote_names(names: Sequence[object], max_count: int = 6) -> str:
    """Format names for an error message."""
    return join_truncated([f"'{name}'" for name in names], max_count)
