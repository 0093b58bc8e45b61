"""The features on which the candidates are fitted, in named blocks. Each block is a function of the P variables."""

from collections.abc import Callable, MutableMapping
from dataclasses import dataclass

import numpy as np

from causal.inputs.fixed_effects import FixedEffects
from causal.learners.auto.terms import Term, evaluate_terms
from causal.learners.auto.variables import MAX_SEARCH_ROWS, Variables
from causal.utils.arrays import MAX_WORKING_ELEMENTS, sample_row_indices
from causal.utils.types import Array, Indices

type BlockCache = MutableMapping[FeatureBlock, tuple[Array, Array]]  # a block's values, and their change if winsorized

KERNEL_CENTRES = 60
MAX_SPLINE_COLUMNS = 120


@dataclass(frozen=True, eq=False)
class FeatureBlock:
    transform: Callable[[Array], Array]  # from rows × P to rows × width
    is_usable: Array  # width, or folds × width: the columns that each fold may use

    @property
    def width(self) -> int:
        return self.is_usable.shape[-1]


class DesignMatrix:
    """Concatenated blocks, indexable by rows. A large one is never materialised."""

    def __init__(
        self, variables: Variables, blocks: dict[str, FeatureBlock], effects: FixedEffects, cache: BlockCache
    ) -> None:
        self.variables, self.blocks = variables, [block for block in blocks.values() if block.width]
        self.shape = len(variables.x), sum(block.width for block in self.blocks)
        self.values = self.winsorizing_change = None
        if effects or self.shape[0] * self.shape[1] <= MAX_WORKING_ELEMENTS:
            z, outliers = variables.standardise_rows(slice(None)), variables.outlier_rows
            for block in self.blocks:
                if block not in cache:
                    values = block.transform(np.vstack([z, variables.winsorize_outliers(z[outliers])]))
                    cache[block] = effects.residualise(values[: len(z)]), values[len(z) :] - values[outliers]
            self.values = np.hstack([z[:, :0], *(cache[block][0] for block in self.blocks)])
            self.winsorizing_change = np.hstack([z[outliers, :0], *(cache[block][1] for block in self.blocks)])

    def compute_features(self, z: Array) -> Array:
        return np.hstack([z[:, :0], *(block.transform(z) for block in self.blocks)])

    def __getitem__(self, rows: slice | Indices) -> Array:
        return (
            self.compute_features(self.variables.standardise_rows(rows)) if self.values is None else self.values[rows]
        )

    def get_winsorizing_change(self, outlier_mask: Array) -> Array:
        """Return the change in the features of `outlier_rows[outlier_mask]` when their outliers are winsorized."""
        if self.winsorizing_change is not None:
            return self.winsorizing_change[outlier_mask]
        z = self.variables.standardise_rows(self.variables.outlier_rows[outlier_mask])
        return self.compute_features(self.variables.winsorize_outliers(z)) - self.compute_features(z)


def evaluate_winsorized(block: FeatureBlock, variables: Variables) -> Array:
    return block.transform(variables.winsorize_outliers(variables.standardise_rows(slice(None))))


def make_linear_block(variables: Variables) -> FeatureBlock:
    """Return the variables or, if they outnumber the rows, principal components on which ridge gives the same fit."""
    z = variables.values
    if len(z) <= z.shape[1] or z.shape[1] == MAX_SEARCH_ROWS:
        return FeatureBlock(lambda values: values, np.ones(len(z), bool))
    eigenvalues, vectors = np.linalg.eigh(z.T @ z)
    is_nonzero = eigenvalues > 1e-10 * eigenvalues[-1]
    rotation = z @ (vectors[:, is_nonzero] / np.sqrt(eigenvalues[is_nonzero]))
    return FeatureBlock(lambda values: values @ rotation, np.ones(is_nonzero.sum(), bool))


def make_term_block(variables: Variables, terms_by_fold: list[list[Term]]) -> FeatureBlock:
    """Return every term that some fold selected, standardised."""
    terms = sorted({term for fold_terms in terms_by_fold for term in fold_terms})
    values = evaluate_terms(terms, variables.values)
    mean, sd = values.mean(axis=1), values.std(axis=1) + 1e-9
    is_usable = np.array([[term in fold_terms for term in terms] for fold_terms in map(set, terms_by_fold)], bool)
    return FeatureBlock(lambda z: (evaluate_terms(terms, z.T).T - mean) / sd, is_usable)


def make_spline_block(variables: Variables, columns: list[int]) -> FeatureBlock:
    """Return a linear spline basis of each variable: a ramp from 0 to 1 between each pair of adjacent knots."""
    piece_count = min(MAX_SPLINE_COLUMNS // max(len(columns), 1), 2 * variables.piece_count)
    knots = {
        j: variables.get_knots(j, piece_count) for j in columns if variables.level_counts[j] > 2 and piece_count > 1
    }
    ramps = [(j, low, high) for j, values in knots.items() for low, high in zip(values, values[1:])]
    variable, low, high = np.reshape(ramps, (-1, 3)).T
    return FeatureBlock(
        lambda z: ((z[:, variable.astype(int)] - low) / (high - low)).clip(0, 1), np.ones(len(ramps), bool)
    )


def make_kernel_block(variables: Variables, columns: list[int]) -> FeatureBlock:
    """Return Nyström features of a Gaussian kernel on the variables' ranks. Ridge on them is kernel ridge."""
    if not columns:
        return FeatureBlock(lambda z: z[:, :0], np.ones(0, bool))

    def compute_coordinates(z: Array) -> Array:
        return np.column_stack([variables.compute_ranks(j, z[:, j]) for j in columns]) / np.sqrt(2 * len(columns))

    centres = compute_coordinates(variables.values[:, sample_row_indices(len(variables.rows), KERNEL_CENTRES)].T)

    def evaluate_kernel(points: Array) -> Array:
        return np.exp(2 * points @ centres.T - np.vecdot(points, points)[:, None] - np.vecdot(centres, centres))

    eigenvalues, vectors = np.linalg.eigh(evaluate_kernel(centres))
    is_kept = eigenvalues > 1e-4  # ridge would shrink the others to almost zero
    whitening = vectors[:, is_kept] / np.sqrt(eigenvalues[is_kept])
    return FeatureBlock(lambda z: evaluate_kernel(compute_coordinates(z)) @ whitening, np.ones(is_kept.sum(), bool))
