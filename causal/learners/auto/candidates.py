"""The default learner's candidates. Each is a ridge regression, with its own penalty on each block of features."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from causal.inputs.fixed_effects import FixedEffects
from causal.learners.auto import families, features
from causal.learners.auto.features import DesignMatrix, FeatureBlock
from causal.learners.auto.search import run_search
from causal.learners.auto.term_set import CandidateTermSet
from causal.learners.auto.terms import Term, list_variables
from causal.learners.auto.variables import MAX_FEATURES, Variables
from causal.learners.batched.moments import MAX_FOLDS_PER_PASS, compute_cross_products
from causal.utils.arrays import iterate_row_blocks
from causal.utils.checks import require_memory
from causal.utils.types import Array, Indices, Split

type Candidate = dict[str, float]  # its penalty on each block of `features.py`
type Blocks = dict[str, FeatureBlock]

# A penalty on "linear" is multiplied by the number of those columns, and added to `compute_light_penalty`. Families
# take the same in a candidate that has the terms. The stack interpolates between these values.
# DML's bias is the product of the errors in m and in g. So that shrinking m adds no bias, g uses only the candidates
# whose penalty on "linear" is 0.
CANDIDATES: dict[str, Candidate] = {
    "linear": {"linear": 0},
    "linear + terms": {"linear": 0, "terms": 0},
    "linear + splines": {"linear": 0, "splines": 3},
    "linear + kernel": {"linear": 0, "kernel": 0.1},
    "ridge": {"linear": 10},
    "terms": {"terms": 0},
    "ridge + terms": {"linear": 1, "terms": 0},
    "splines": {"splines": 15},
    "kernel": {"kernel": 0.5},
}
G_CANDIDATES = [name for name, candidate in CANDIDATES.items() if candidate.get("linear") == 0]
MAX_SMOOTHED_VARIABLES = 30  # in more dimensions, no row has near neighbours for a kernel


def compute_light_penalty(p: Array, n: Array) -> Array:
    """Return a penalty that is negligible until p approaches n, where the variance of least squares diverges."""
    return 0.02 * p**2 / n


class TermSearchResult(NamedTuple):
    blocks: Blocks
    tree_features: Array  # N × at most MAX_FEATURES: the ranks of the most relevant variables


@dataclass(eq=False)
class CandidateFitter:
    """Fits the candidates on one matrix of controls. Features that depend on no target or fold are computed once."""

    variables: Variables
    search_effects: FixedEffects  # which the search absorbs
    effects: FixedEffects  # which the candidates absorb
    weights: Array | None
    derived_count: int = 0  # trees do not split on this many leading variables

    def __post_init__(self) -> None:
        variables = self.variables
        smoothed = np.flatnonzero((variables.level_counts > 2) | (len(variables) <= MAX_SMOOTHED_VARIABLES)).tolist()
        smoothed = smoothed if len(smoothed) <= MAX_SMOOTHED_VARIABLES else []
        self.shared_blocks = {
            "linear": features.make_linear_block(variables),
            "splines": features.make_spline_block(variables, smoothed),
            "kernel": features.make_kernel_block(variables, smoothed),
        }
        self.block_cache: features.BlockCache = WeakKeyDictionary()

    def search_terms(self, targets: Array, split: Split, block_ids: Indices | None) -> TermSearchResult:
        variables = self.variables
        selected: list[list[Term]] = [[] for _ in split]
        family_terms = selected
        if len(variables):
            term_set = run_search(CandidateTermSet(variables, targets, split, self.search_effects, block_ids))
            selected, family_terms = term_set.selected_terms, families.select_families(term_set)
            if self.effects:
                family_terms = [
                    family + families.make_hinge_terms(variables, terms)
                    for family, terms in zip(family_terms, selected)
                ]
        blocks = {
            "terms": features.make_term_block(variables, selected),
            "families": features.make_term_block(variables, family_terms),
        }
        return TermSearchResult(self.shared_blocks | blocks, self.select_tree_features(targets, selected))

    def select_tree_features(self, targets: Array, selected: list[list[Term]]) -> Array:
        """Take the variables that the folds selected most often, and then those most correlated with the targets."""
        variables, searched = self.variables, targets[self.variables.rows]
        used = [j for terms in selected for j in list_variables(terms)]
        correlations = variables.values @ np.linalg.qr(searched - searched.mean(axis=0)).Q
        relevance = np.round(np.vecdot(correlations, correlations), 6)
        columns = np.lexsort([-relevance, -np.bincount(used, minlength=len(variables))])
        columns = columns[columns >= self.derived_count][:MAX_FEATURES]
        ranks = np.empty((len(variables.x), len(columns)), np.float32)
        for rows in iterate_row_blocks(*variables.x.shape):
            z = variables.standardise_rows(rows)
            for index, j in enumerate(columns):
                ranks[rows, index] = variables.compute_ranks(j, z[:, j]).round(4)
        return ranks

    def expand_penalties(self, blocks: Blocks, candidate: Candidate, training_sizes: Array) -> Array:
        """Return folds × features penalties, infinite where the candidate or the fold does not use a feature."""
        penalties: dict[str, float | Array] = dict(candidate)
        if "linear" in candidate:
            p = len(self.variables) + blocks["families"].is_usable.sum(axis=1, keepdims=True) * ("terms" in candidate)
            penalties["linear"] = candidate["linear"] * p + compute_light_penalty(p, training_sizes)
            penalties["families"] = penalties["linear"] if "terms" in candidate else np.inf
        by_block = [np.where(block.is_usable, penalties.get(name, np.inf), np.inf) for name, block in blocks.items()]
        return np.hstack([np.broadcast_to(each, (len(training_sizes), each.shape[-1])) for each in by_block])

    def compute_errors(self, targets: Array, split: Split, blocks: Blocks, candidates: Collection[str]) -> Array:
        """Return versions × candidates × targets × N held-out errors. A second version winsorizes any outliers."""
        outliers = self.variables.outlier_rows
        design = DesignMatrix(self.variables, blocks, self.effects, self.block_cache)
        n, width = design.shape
        require_memory(4 * min(len(split), MAX_FOLDS_PER_PASS) * width**2, t"{width:,} controls", t"Use fewer.")
        predictions = np.full((1 + bool(len(outliers)), len(candidates) * targets.shape[1], n), np.nan)
        training_sizes = np.array([[len(train)] for train, _ in split])
        penalties = np.array([self.expand_penalties(blocks, CANDIDATES[name], training_sizes) for name in candidates])
        for start in range(0, len(split), MAX_FOLDS_PER_PASS):
            folds = slice(start, start + MAX_FOLDS_PER_PASS)
            fits = fit_ridges(design, targets, [train for train, _ in split[folds]], penalties[:, folds], self.weights)
            for (_, test), slopes, intercepts in zip(split[folds], *fits):
                test = np.sort(test)  # sequential reads are faster
                for rows in iterate_row_blocks(len(test), width):
                    predictions[:, :, test[rows]] = (design[test[rows]] @ slopes + intercepts).T
                if (is_tested := np.isin(outliers, test)).any():
                    predictions[1][:, outliers[is_tested]] += (design.get_winsorizing_change(is_tested) @ slopes).T
        predictions = predictions.reshape(len(predictions), len(candidates), -1, n)
        return np.subtract(targets.T, predictions, out=predictions)


def fit_ridges(
    design: DesignMatrix, targets: Array, trains: list[Indices], penalties: Array, weights: Array | None
) -> tuple[Array, Array]:
    """Return the slopes (F × features × C·k) and intercepts (F × C·k) of C candidates, from one pass over the rows."""
    width = design.shape[1]
    sums = compute_cross_products(design, targets, np.zeros(width), trains, weights)
    means = sums[:, -1, :-1] / sums[:, -1, -1:]
    products = sums[:, :-1, :-1]
    products -= sums[:, :-1, -1:] * means[:, None]
    solutions: dict[bytes, Array] = {}  # by penalty: where a block is empty, two candidates are equal
    for penalty in penalties:
        if (key := penalty.tobytes()) in solutions:
            continue
        used = np.flatnonzero(np.isfinite(penalty).any(axis=0))
        rows = products.take(used, axis=1)
        gram = rows.take(used, axis=2)
        # The least penalty suffices to solve with duplicate columns, and the greatest holds a coefficient at zero.
        gram[:, np.arange(len(used)), np.arange(len(used))] += penalty[:, used].clip(1e-6, 1e50)
        solutions[key] = np.zeros((len(trains), width, targets.shape[1]))
        solutions[key][:, used] = np.linalg.solve(gram, rows[:, :, width:])
    slopes = np.concatenate([solutions[penalty.tobytes()] for penalty in penalties], axis=2)
    return slopes, np.tile(means[:, width:], len(penalties)) - (means[:, None, :width] @ slopes)[:, 0]
