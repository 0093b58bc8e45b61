"""The candidate terms of the folds of one split, and those that each fold has selected."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from causal.inputs.fixed_effects import FixedEffects
from causal.learners.auto.selection import compute_threshold, run_forward_selection
from causal.learners.auto.terms import Factor, Term, evaluate_terms, list_variables
from causal.learners.auto.variables import Variables, standardise_in_place
from causal.utils.arrays import make_training_masks
from causal.utils.types import Array, Indices, Split

# A term, the folds that propose it, and the number of competing terms in each.
type Proposal = tuple[Term, int | slice | Indices, float | Array]


class CandidateTermSet:
    """It starts with the P variables. A fold can select only the terms that it has proposed. Rows are unweighted."""

    selected_indices: list[list[int]]  # for each fold, indices into `terms`
    selected_terms: list[list[Term]]
    residuals: Array  # F × k × n, with unit variance

    def __init__(
        self, variables: Variables, targets: Array, split: Split, effects: FixedEffects, block_ids: Indices | None
    ) -> None:
        """Rows with the same value in `block_ids` may be dependent."""
        self.variables = variables
        self.effects = FixedEffects(np.ones(len(targets)), effects.factors).select_rows(variables.rows)
        self.block_ids = None if block_ids is None else block_ids[variables.rows]
        self.training_masks = make_training_masks(split, len(targets))[:, variables.rows]
        self.targets = self.demean_and_standardise(targets[variables.rows].T)
        self.k, self.n = self.targets.shape
        self.terms: list[Term] = [(Factor(j),) for j in range(len(variables))]
        # Products are formed from `raw_columns` and then demeaned, which differs from multiplying demeaned columns.
        self.raw_columns = variables.values.astype(np.float32)
        self.columns = self.demean_and_standardise(variables.values) if effects else self.raw_columns
        self.thresholds = np.full((len(split), len(variables)), compute_threshold(len(variables), self.k))
        self.design_effects: Array | None = None  # F × P

    def demean_and_standardise(self, values: Array) -> Array:
        return standardise_in_place(self.effects.residualise(values.T).T.copy()).astype(np.float32)

    def demean_standardised(self, values: Array) -> Array:
        return self.demean_and_standardise(values.astype(float)) if self.effects else values

    @cached_property
    def polynomials(self) -> Array:
        """`variables.polynomials`, demeaned, as a 4P × n matrix."""
        return self.demean_standardised(self.variables.polynomials.reshape(-1, self.n))

    def add_proposals(self, proposals: Iterable[Proposal]) -> bool:
        """Add terms, and return whether any fold has a new term or a lower threshold."""
        proposals, previous_thresholds = list(proposals), self.thresholds
        if new_terms := sorted({term for term, _, _ in proposals} - set(self.terms)):
            self.terms += new_terms
            values = evaluate_terms(new_terms, self.variables.values)
            self.columns = np.vstack([self.columns, self.demean_and_standardise(values)])
            if self.effects:
                self.raw_columns = np.vstack([self.raw_columns, standardise_in_place(values).astype(np.float32)])
            else:
                self.raw_columns = self.columns
        self.thresholds = np.hstack([self.thresholds, np.full((len(self.thresholds), len(new_terms)), np.inf)])
        term_index, counts = {term: i for i, term in enumerate(self.terms)}, np.full(self.thresholds.shape, np.inf)
        for term, folds, count in proposals:
            counts[folds, term_index[term]] = np.minimum(counts[folds, term_index[term]], count)
        proposed = np.isfinite(counts)
        self.thresholds[proposed] = np.minimum(self.thresholds[proposed], compute_threshold(counts[proposed], self.k))
        return not np.array_equal(previous_thresholds, self.thresholds)

    def select_terms(self) -> None:
        """Select from an empty model, so that a better term can replace an earlier selection."""
        thresholds = self.thresholds
        if self.design_effects is not None:  # a product is dependent only as far as each of its factors is
            by_term = [self.design_effects[:, list_variables([term])].min(axis=1) for term in self.terms]
            thresholds = thresholds * np.transpose(by_term)
        self.selected_indices, self.residuals = run_forward_selection(
            self.columns, self.targets, self.training_masks, thresholds
        )
        self.selected_terms = [[self.terms[i] for i in indices] for indices in self.selected_indices]

    def adjust_for_dependence(self) -> None:
        """Multiply each variable's thresholds by its design effect: its clustered variance over its robust one."""
        if self.block_ids is None:
            return
        order = np.argsort(self.block_ids, kind="stable")
        starts = np.unique(self.block_ids[order], return_index=True)[1]
        columns = self.columns[: len(self.variables), order]
        ratios = []
        for residuals in self.residuals[:, :, order]:
            clustered = sum((np.add.reduceat(columns * row, starts, axis=1) ** 2).sum(axis=1) for row in residuals)
            ratios.append(clustered / (columns**2 @ (residuals**2).sum(axis=0) + 1e-6))
        mean_ratio = np.maximum(np.mean(ratios, axis=1, keepdims=True), 1)  # a selected column's ratio is biased down
        self.design_effects = np.maximum(ratios, mean_ratio)
        self.select_terms()

    def count_competing_terms(self) -> Array:
        """Return F × P counts. A variable that a fold has selected competes only with its other selected ones."""
        counts = np.full((len(self.training_masks), len(self.variables)), len(self.variables))
        for fold_counts, terms in zip(counts, self.selected_terms):
            used = list_variables(terms)
            fold_counts[used] = len(used)
        return counts
