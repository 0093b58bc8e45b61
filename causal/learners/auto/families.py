"""Families of terms that are weak individually and significant jointly: all squares, all products, the levels of a
numeric code, and a slope for each level. A fold adds a family whole, for ridge to fit."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from causal.learners.auto.term_set import CandidateTermSet
from causal.learners.auto.terms import Factor, Term, is_linear, list_variables, multiply_factors
from causal.learners.auto.variables import MAX_FEATURES, Variables, standardise_in_place
from causal.utils.arrays import renumber_by_first_occurrence
from causal.utils.tolerances import TIE_TOLERANCE
from causal.utils.types import Array

MAX_FAMILY_SIZE = 500  # and at most a quarter of the rows
MIN_FAMILY_SIZE = 4  # forward selection itself finds fewer terms than this
MIN_JOINT_Z = 3.5


class Family(NamedTuple):
    terms: list[Term]
    values: Array  # terms × n, once multiplied by `multiplier`
    multiplier: Array | int = 1


def generate_families(term_set: CandidateTermSet, max_size: float) -> Iterator[Family]:
    variables, level_counts = term_set.variables, term_set.variables.level_counts
    columns = term_set.raw_columns[: len(variables)]
    numeric, dummies = np.flatnonzero(level_counts > 2).tolist(), np.flatnonzero(level_counts == 2).tolist()
    if MIN_FAMILY_SIZE <= len(numeric) <= max_size:
        yield Family([(Factor(j), Factor(j)) for j in numeric], term_set.polynomials[numeric])
    if MIN_FAMILY_SIZE <= len(numeric) * (len(numeric) - 1) / 2 <= max_size / 2:
        pairs = list(combinations(numeric, 2))
        first, second = np.transpose(pairs)
        products = term_set.demean_standardised(standardise_in_place(columns[first] * columns[second]))
        yield Family([(Factor(i), Factor(j)) for i, j in pairs], products)

    def generate_slope_families(levels: list[Factor], indicators: Array) -> Iterator[Family]:
        if 2 * MIN_FAMILY_SIZE <= len(levels) <= max_size / 2:
            candidates = numeric[:MAX_FEATURES]
            cross, gram = indicators @ columns[candidates].T, indicators @ indicators.T + 0.01 * np.eye(len(levels))
            between = np.vecdot(cross.T, np.linalg.solve(gram, cross).T)
            # A variable that varies mostly between the levels would have unstable slopes within them.
            for j in np.compress(between < term_set.n / 2, candidates).tolist():
                yield Family([multiply_factors(level, Factor(j)) for level in levels], indicators, columns[j])

    yield from generate_slope_families([Factor(j) for j in dummies], (variables.values[dummies] > 0).astype(np.float32))
    for number, j in enumerate(j for j in numeric if MIN_FAMILY_SIZE <= level_counts[j] <= max_size):
        values = variables.get_levels(j)
        levels = [Factor(j, "level", value) for value in values.tolist()]
        indicators = np.eye(len(values), dtype=np.float32)[:, values.searchsorted(variables.values[j] - TIE_TOLERANCE)]
        yield Family([(level,) for level in levels], indicators)
        if number < MAX_FEATURES:
            yield from generate_slope_families(levels, indicators)


def compute_joint_z(term_set: CandidateTermSet, family: Family, is_first_half: Array | None) -> Array:
    """Return, for each fold, the standardised sum of the score statistics of the family's terms.

    A shock shared by a cluster also inflates that sum, so two halves of the clusters must agree on the signs.
    """
    residuals, fold_count = term_set.residuals.reshape(-1, term_set.n) * family.multiplier, len(term_set.training_masks)
    sums = residuals @ family.values.T
    scores = (sums**2 / (residuals**2 @ (family.values**2).T + 1e-9)).reshape(fold_count, -1)  # each about χ²(1)
    z = (scores - 1).sum(axis=1) / np.sqrt(2 * scores.shape[1])
    if is_first_half is not None and z.max() > MIN_JOINT_Z:
        half_sums = (residuals * is_first_half) @ family.values.T
        agreement = (half_sums * (sums - half_sums)).reshape(fold_count, -1)
        z *= agreement.sum(axis=1) > MIN_JOINT_Z / 2 * np.linalg.norm(agreement, axis=1) + 1e-3
    members = set(family.terms)  # those that were selected are no longer in the residuals, and count as evidence
    selected = term_set.selected_terms
    if np.ndim(family.multiplier):  # a product with two standardised dummies fits both their slopes
        selected = [[pair for term in terms for pair in combinations(term, 2)] for terms in selected]
    selected_counts = np.array([len(members.intersection(terms)) for terms in selected])
    return z + 2 * MIN_JOINT_Z * (selected_counts >= MIN_FAMILY_SIZE)


def select_families(term_set: CandidateTermSet) -> list[list[Term]]:
    """Return each fold's family terms: the most significant families, up to a size that the rows support."""
    max_size = min(term_set.n / 4, MAX_FAMILY_SIZE)
    is_first_half = None if term_set.block_ids is None else renumber_by_first_occurrence(term_set.block_ids) % 2 == 0
    tests = [
        (each.terms, compute_joint_z(term_set, each, is_first_half)) for each in generate_families(term_set, max_size)
    ]
    terms_by_fold: list[list[Term]] = [[] for _ in term_set.selected_terms]
    for fold, fold_terms in enumerate(terms_by_fold):
        for terms, z in sorted(tests, key=lambda test: -test[1][fold]):
            if z[fold] > MIN_JOINT_Z and len(fold_terms) + len(terms) <= max_size:
                fold_terms += terms
    return terms_by_fold


def make_hinge_terms(variables: Variables, selected: list[Term]) -> list[Term]:
    """Return a full spline of each variable with a selected nonlinear term.

    Selection omits a small part of the function from both m and g. The less variation that fixed effects leave in D,
    the larger the resulting bias.
    """
    nonlinear = list_variables(term for term in selected if len(list_variables([term])) == 1 and not is_linear(term))
    return [
        (Factor(j, "ramp", knot, np.inf),)
        for j in nonlinear
        for knot in variables.get_knots(j, variables.piece_count // 2 + 1)[1:-1]
    ]
