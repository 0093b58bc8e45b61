"""The terms that the search can add to a linear model: transforms of one variable, and products of those."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from causal.utils.tolerances import TIE_TOLERANCE
from causal.utils.types import Array

type Term = tuple[Factor, ...]  # their product


class Factor(NamedTuple):
    variable: int
    transform: Literal["line", "ramp", "log", "step", "level"] = "line"
    a: float = 0.0
    b: float = 0.0

    def __call__(self, z: Array) -> Array:
        match self.transform:
            case "ramp":  # linear between a and b, and constant outside. With one end infinite, a hinge
                return np.minimum(np.maximum(z, self.a), self.b)
            case "log":
                return np.log(np.maximum(z - self.a, 0) + self.b)
            case "step":
                return z > self.a
            case "level":
                return np.abs(z - self.a) <= TIE_TOLERANCE
        return z


def multiply_factors(*factors: Factor) -> Term:
    return tuple(sorted(factors))


def is_linear(term: Term) -> bool:
    return len(term) == 1 and term[0].transform == "line"


def list_variables(terms: Iterable[Term]) -> list[int]:
    return sorted({factor.variable for term in terms for factor in term})


def evaluate_terms(terms: Sequence[Term], z: Array) -> Array:
    """Return terms × rows values, from the P × rows values of the variables."""
    values = np.empty((len(terms), z.shape[1]))
    for row, (first, *others) in zip(values, terms):
        row[:] = first(z[first.variable])
        for factor in others:
            row *= factor(z[factor.variable])
    return values
