"""Forward selection for all targets jointly, in all the folds of a split at once.

Shapes: n rows, F folds, k targets, q candidate columns. It returns only selections, so single precision suffices.
Python loops over the steps, never over the folds.
"""

import numpy as np

from causal.utils.tolerances import FLOAT32_TOLERANCE
from causal.utils.types import Array

MAX_TERMS = 40


def compute_threshold(competitor_count: float | Array, dof: int) -> Array:
    """Return the approximate Bonferroni critical value of χ²(dof), at the 5% level, for that many tests."""
    log_inverse_level = np.log(20.0 * np.maximum(competitor_count, 1))
    return 2 * log_inverse_level + (dof - 2) * (1 + np.sqrt(log_inverse_level / dof))


def run_forward_selection(
    columns: Array, targets: Array, masks: Array, thresholds: Array
) -> tuple[list[list[int]], Array]:
    """In each fold, add the column whose gain most exceeds its threshold, until none does.

    A column's gain is the likelihood-ratio statistic for adding it to all k regressions. It is invariant to adding a
    multiple of D to Y, so the size of the effect does not affect the selection.

    `columns` is q × n, `targets` k × n, `masks` F × n (1 in training rows, else 0) and `thresholds` F × q. Returns
    each fold's columns, and its F × k × n residuals: whitened, and zero outside training.
    """
    n, fold = masks.sum(axis=1, keepdims=True), np.arange(len(masks))
    means, squares = masks @ columns.T / n, masks @ (columns * columns).T
    residuals = (targets - (masks @ targets.T / n)[:, :, None]) * masks[:, None]
    # Sums of products of the residuals on the selected columns: of columns, of columns and targets, and of targets.
    column_rss = squares - n * means**2
    cross = (residuals.reshape(-1, masks.shape[1]) @ columns.T).reshape(len(fold), len(targets), -1).astype(float)
    target_rss = (residuals @ residuals.mT).astype(float)
    jitter = (FLOAT32_TOLERANCE / 10 * target_rss + 1e-20) * np.eye(len(targets))

    # Gram–Schmidt: each step makes one new direction, and stores the projection of each column and target on it.
    max_steps = int(min(n.max() / 3, MAX_TERMS))
    column_projections = np.zeros((len(fold), max_steps, len(columns)), np.float32)
    target_projections = np.zeros((len(fold), max_steps, len(targets)))
    best, is_added = np.zeros((len(fold), max_steps), np.intp), np.zeros((len(fold), max_steps), bool)
    for step in range(max_steps):
        is_independent = column_rss > 10 * FLOAT32_TOLERANCE * squares
        explained = (cross * (np.linalg.inv(target_rss + jitter) @ cross)).sum(axis=1)
        share = np.minimum(explained / np.where(is_independent, column_rss, np.inf), 1 - FLOAT32_TOLERANCE)
        margin = -(n - step - 2) * np.log1p(-share) - thresholds
        j = best[:, step] = margin.argmax(axis=1)
        adds = is_added[:, step] = margin[fold, j] > 0
        if not adds.any():
            break
        inverse_norm = (adds / np.sqrt(np.where(adds, column_rss[fold, j], 1)))[:, None]
        covariances = ((columns[j] - means[fold, j, None]) * masks) @ columns.T
        covariances -= (column_projections[fold, :step, j][:, None] @ column_projections[:, :step])[:, 0]
        column_projection = column_projections[:, step] = covariances * inverse_norm
        target_projection = target_projections[:, step] = cross[fold, :, j] * inverse_norm
        column_rss -= column_projection**2
        cross -= target_projection[:, :, None] * column_projection[:, None]
        target_rss -= target_projection[:, :, None] * target_projection[:, None]

    if step_count := int(is_added.sum(axis=1).max()):
        best, is_added = best[:, :step_count], is_added[:, :step_count]
        triangle = np.take_along_axis(column_projections[:, :step_count], best[:, None], axis=2)
        coef = np.linalg.solve(
            np.where(is_added[:, None], triangle, np.eye(step_count)), target_projections[:, :step_count]
        )
        centred = columns[best] - np.take_along_axis(means, best, axis=1)[:, :, None]
        residuals -= coef.mT.astype(np.float32) @ centred * masks[:, None]
    root = np.linalg.cholesky((residuals @ residuals.mT + 10 * jitter) / n[:, None])
    return [row[mask].tolist() for row, mask in zip(best, is_added)], np.linalg.inv(root).astype(np.float32) @ residuals
