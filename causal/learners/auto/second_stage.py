"""Two cross-fitted corrections to the stack's residuals: a link function, and the effects of a large category."""

from collections.abc import Sequence

import numpy as np

from causal.inputs.controls import is_large_category
from causal.inputs.fixed_effects import FixedEffects
from causal.inputs.fold_leakage import MIN_AFFECTED_SHARE
from causal.inputs.sample import Sample
from causal.learners.stacking import solve_stack_weights
from causal.utils.arrays import make_training_masks
from causal.utils.types import Array, Indices, Split

LINK_QUANTILES = np.array([0.02, 0.15, 0.38])  # of a prediction, from each end, for the knots


def remove_link_functions(
    residual: Array, predictions: Sequence[Array], split: Split, sample: Sample, effects: FixedEffects
) -> Array:
    """Stack `residual` with its residuals on a spline of each prediction, for a target that is a single-index model."""
    is_used = ~np.isnan(residual) if sample.arm_mask is None else ~np.isnan(residual) & sample.arm_mask
    if is_used.sum() * LINK_QUANTILES[0] < 2:  # too few rows beyond the outer knots
        return residual
    versions = np.tile(residual, (1 + len(predictions), 1))
    training_masks = (make_training_masks(split, len(residual)) > 0) & is_used
    for version, prediction in zip(versions[1:], predictions):
        index = prediction - prediction[is_used].mean()
        ranks = (LINK_QUANTILES * is_used.sum()).astype(int)
        knots = np.sort(index[is_used])[np.r_[ranks, -1 - ranks[::-1]]]
        ramps = effects.residualise(index[:, None].clip(knots[:-1], knots[1:]) / (np.diff(knots) + 1e-6))
        ramps -= ramps[is_used].mean(axis=0)
        # Remove the linear part, which would shrink g.
        ramps -= np.outer(index, index[is_used] @ ramps[is_used] / (index[is_used] @ index[is_used] + 1e-6))
        weighted = np.column_stack([ramps, residual]) * np.sqrt(sample.weights)[:, None]
        for mask, (_, test) in zip(training_masks, split):
            training = weighted.compress(mask, axis=0)
            sums = training.T @ training
            version[test] -= ramps[test] @ np.linalg.solve(sums[:-1, :-1] + np.eye(len(knots) - 1), sums[-1, :-1])
    return solve_stack_weights(versions, sample.arm_mask, sample.user_weights) @ versions


def find_sparse_categories(sample: Sample) -> dict[str, Indices]:
    """Return the codes of each category that is large, or that has under two rows of the arm in many of its levels."""
    arm = np.ones(len(sample)) if sample.arm_mask is None else sample.arm_mask
    return {
        category.name: codes
        for category in sample.x.categories
        if np.mean(np.bincount(codes := category.codes, arm)[codes] < 2) > MIN_AFFECTED_SHARE
        or is_large_category(category)
    }


def remove_level_effects(residual: Array, sample: Sample, split: Split, shrink: bool) -> Array:
    """Subtract the mean training residual at each row's level of each large category.

    With `shrink`, held-out error selects the shrinkage towards zero. For an outcome in one arm, it selects the weight
    of the other arm's rows instead, which are all there is for a level without training rows in this arm.
    """
    is_scored = ~np.isnan(residual)
    is_other_arm = np.zeros(len(residual), bool) if shrink or sample.arm_mask is None else ~sample.arm_mask & is_scored
    options = [(0, 1), (0, 10), (0, np.inf)] if shrink else [(0.01, 1e-6), (1, 1e-6)]  # (that weight, prior rows)
    for codes in find_sparse_categories(sample).values():
        within = FixedEffects(sample.weights, (codes,)).residualise(np.where(is_scored, is_other_arm, np.nan)[:, None])
        instrument = np.nan_to_num(within[:, 0]) * sample.weights
        arm_difference = instrument @ np.nan_to_num(residual) / (instrument @ is_other_arm + 1e-6)
        values = np.nan_to_num(residual - arm_difference * is_other_arm)
        versions = np.tile(residual, (len(options), 1))
        for mask, (_, test) in zip(make_training_masks(split, len(residual)) * is_scored, split):
            is_borrowed = is_other_arm.copy()
            is_borrowed[test] = False
            for version, (other_weight, prior_size) in zip(versions, options):
                weights = sample.weights * (mask + other_weight * is_borrowed)
                means = np.bincount(codes, values * weights) / (np.bincount(codes, weights) + prior_size)
                version[test] -= means[codes[test]]
        residual = solve_stack_weights(versions, sample.arm_mask, sample.user_weights) @ versions
    return residual
