"""The search for relevant columns, nonlinear transforms, steps and products. Each fold selects on its training rows.

In each round a fold's residuals propose new terms, and forward selection chooses among all that it has proposed. The
threshold rises with the number of competing terms: a transform of a selected column has few, and the product of two
unselected columns has many. Shapes: n rows, F folds, k targets, P variables.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from causal.learners.auto.selection import compute_threshold
from causal.learners.auto.term_set import CandidateTermSet, Proposal
from causal.learners.auto.terms import Factor, Term, is_linear, multiply_factors
from causal.learners.auto.variables import MAX_FEATURES, Variables
from causal.utils.tolerances import TIE_TOLERANCE
from causal.utils.types import Array

MAX_ROUNDS = 3  # enough for a product of two steps, or of three columns
SCREENING_SLACK = 2  # a term is proposed if its screening score is at most this far below its threshold
EFFECTIVE_TRANSFORMS = 6  # a variable's transforms are so correlated that they count as about this many tests
MAX_SCREENING_COST = 1e8  # the largest n·P² at which every product of two variables is screened


def run_search(term_set: CandidateTermSet) -> CandidateTermSet:
    term_set.add_proposals(propose_winsorized_columns(term_set.variables))
    term_set.select_terms()
    term_set.adjust_for_dependence()
    is_nonlinear = np.zeros((len(term_set.training_masks), len(term_set.variables)), bool)
    for round_index in range(MAX_ROUNDS):
        counts = term_set.count_competing_terms()
        is_new = detect_nonlinear_features(term_set, counts) & ~is_nonlinear
        is_nonlinear |= is_new
        proposals = [
            *propose_transforms(term_set, is_new, counts),
            *propose_steps(term_set, is_nonlinear, counts),
            *propose_products(term_set, counts, round_index),
        ]
        if not term_set.add_proposals(proposals):
            break
        term_set.select_terms()
    return term_set


def propose_winsorized_columns(variables: Variables) -> Iterator[Proposal]:
    """An outlier can mask a column's slope, so every fold may also select the winsorized column."""
    for j in variables.outlier_columns:
        yield (Factor(j, "ramp", variables.low[j], variables.high[j]),), slice(None), 2 * len(variables)


def detect_nonlinear_features(term_set: CandidateTermSet, counts: Array) -> Array:
    """Return the F × P mask of variables whose quadratic, or four polynomials jointly, predict the residuals."""
    k, training_sizes = term_set.k, term_set.training_masks.sum(axis=1)
    cross = term_set.residuals.reshape(-1, term_set.n) @ term_set.polynomials.T
    scores = (cross.reshape(len(counts), k, 4, -1) ** 2).sum(axis=1) / training_sizes[:, None, None]
    margin = np.maximum(
        scores[:, 0] - compute_threshold(counts, k), scores.sum(axis=1) - compute_threshold(counts, 4 * k)
    )
    cutoff = np.sort(margin, axis=1)[:, -min(MAX_FEATURES, margin.shape[1]), None]
    return (margin > -SCREENING_SLACK) & (margin >= cutoff)


def propose_transforms(term_set: CandidateTermSet, is_nonlinear: Array, counts: Array) -> Iterator[Proposal]:
    """Yield the square, hinges, ramps and logarithms of each nonlinear variable."""
    variables = term_set.variables
    for j in np.flatnonzero(is_nonlinear.any(axis=0)).tolist():
        folds = np.flatnonzero(is_nonlinear[:, j])
        knots = variables.get_knots(j, variables.piece_count)
        values = variables.sorted[j]
        yield (Factor(j), Factor(j)), folds, counts[folds, j]
        factors = [
            Factor(j, "ramp", a, np.inf) if a > TIE_TOLERANCE else Factor(j, "ramp", -np.inf, a) for a in knots[1:-1]
        ]
        factors += [Factor(j, "ramp", a, b) for a, b in zip(knots, knots[2:])]
        if (minimum := values[0]) > -2:  # within two standard deviations of the mean, as for an income
            excess = values[values > minimum + TIE_TOLERANCE] - minimum
            factors += [Factor(j, "log", minimum, excess[len(excess) // divisor]) for divisor in (200, 5)]
        for number, factor in enumerate(factors):  # `number` breaks ties, so that rounding error does not
            yield (factor,), folds, (EFFECTIVE_TRANSFORMS + number / 10) * counts[folds, j]


def propose_steps(term_set: CandidateTermSet, is_nonlinear: Array, counts: Array) -> Iterator[Proposal]:
    """Yield, for each nonlinear variable, the cut at which the mean residual jumps most."""
    n, min_rows = term_set.n, max(term_set.variables.min_rows, 1)
    window = max(n // (2 * term_set.variables.piece_count), min_rows + 1)
    for j in np.flatnonzero(is_nonlinear.any(axis=0)).tolist():
        folds, order = np.flatnonzero(is_nonlinear[:, j]), np.argsort(term_set.variables.values[j], kind="stable")
        values = term_set.variables.sorted[j]
        cuts = np.flatnonzero(np.diff(values) > TIE_TOLERANCE)
        ends = np.maximum(cuts - window, 0), cuts, np.minimum(cuts + window, n - 1)
        sizes = np.diff(term_set.training_masks[folds].take(order, axis=1).cumsum(axis=1).take(ends, axis=1), axis=1)
        sums = np.diff(term_set.residuals[folds].take(order, axis=2).cumsum(axis=2).take(ends, axis=2), axis=2)
        inverse_sizes = 1 / np.maximum(sizes, 1)  # folds × (below, above) × cuts
        jumps = np.diff(sums * inverse_sizes[:, None], axis=2)[:, :, 0]
        scores = (jumps**2).sum(axis=1) / inverse_sizes.sum(axis=1) * (sizes.min(axis=1) >= min_rows)
        scores *= 1 - 1e-2 * cuts / n  # breaks the ties that held-out rows leave, so that rounding error does not
        for fold, score in zip(folds.tolist(), scores):
            if score.max() > compute_threshold(n / window / 2, term_set.k):
                cut = cuts[score.argmax()]
                yield (Factor(j, "step", values[cut : cut + 2].mean()),), fold, n / min_rows * counts[fold, j]


class TermList(NamedTuple):
    terms: list[Term]
    values: Array  # terms × n
    counts: Array  # of competing terms


def propose_products(term_set: CandidateTermSet, counts: Array, round_index: int) -> Iterator[Proposal]:
    """Yield products of all variables in the first round, if that is cheap. Otherwise, of a selected term with a
    variable or a selected transform."""
    p, terms, columns = len(term_set.variables), term_set.terms, term_set.raw_columns
    if round_index == 0 and term_set.n * p * p < MAX_SCREENING_COST:
        pairs = list(combinations(range(p), 2)) if p <= MAX_FEATURES else []
        parents = terms[:p] + [(Factor(i), Factor(j)) for i, j in pairs]
        values = np.vstack([columns[:p], *(columns[i] * columns[j] for i, j in pairs)])
        # One screening serves all the folds, on their mean residuals. Each fold then selects on its own rows.
        masks, mean_counts = term_set.training_masks, counts.mean(axis=0)
        residuals = term_set.residuals.sum(axis=0) / np.maximum(masks.sum(axis=0), 1)
        first = TermList(parents, values, np.r_[mean_counts / 2, np.full(len(pairs), len(pairs))])  # a·b is b·a
        second = TermList(terms[:p], columns[:p], mean_counts)
        for term, count in screen_products(term_set, residuals, masks.max(axis=0), first, second):
            yield term, slice(None), count
        return
    for fold, selected in enumerate(term_set.selected_indices):
        if not (indices := [i for i in selected if len(terms[i]) < 3][:MAX_FEATURES]):
            continue
        first = TermList([terms[i] for i in indices], columns[indices], np.full(len(indices), len(selected)))
        second = TermList(terms[:p], columns[:p], counts[fold])
        if transforms := [i for i in indices if len(terms[i]) == 1 and not is_linear(terms[i])]:
            extended, extended_counts = [*range(p), *transforms], np.r_[counts[fold], [len(selected)] * len(transforms)]
            second = TermList([terms[i] for i in extended], columns[extended], extended_counts)
        for term, count in screen_products(
            term_set, term_set.residuals[fold], term_set.training_masks[fold], first, second
        ):
            yield term, fold, count


def screen_products(
    term_set: CandidateTermSet, residuals: Array, mask: Array, first: TermList, second: TermList
) -> Iterator[tuple[Term, float]]:
    """Yield the products of one term from each list that have the highest approximate χ² scores, with their counts."""
    a, b, effects = first.values, second.values, term_set.effects
    squared_cross = sum(((a * residual) @ b.T) ** 2 for residual in residuals)
    variance = (a * a * mask) @ (b * b).T
    if effects:  # only the variance within levels counts: about that of a·Δb + b·Δa
        within_a, within_b = (effects.residualise(values.T.astype(float)).T ** 2 * mask for values in (a, b))
        within = within_a @ (b * b).T + (a * a) @ within_b.T
        variance = np.where(within > 1e-6 * variance, np.minimum(variance, within), variance)  # year × size varies
    scores = squared_cross / (variance + 1e-3)
    min_threshold = compute_threshold(first.counts.min() * second.counts.min(), term_set.k)
    rows, columns = np.nonzero(scores > min_threshold - 2 * SCREENING_SLACK)
    counts = first.counts[rows] * second.counts[columns]
    margin = scores[rows, columns] - compute_threshold(counts, term_set.k)
    for i in np.argsort(-margin)[: 2 * MAX_FEATURES].tolist():
        if margin[i] > -2 * SCREENING_SLACK:
            yield multiply_factors(*first.terms[rows[i]], *second.terms[columns[i]]), counts[i]
