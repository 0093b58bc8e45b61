"""Two uses of scikit-learn's trees, for controls that act through many thresholds at once.

Boosting predicts what the stack left in a residual. Absorbing leaves then removes from D̃ the errors that it still
shares with Ũ, which are what biases θ. Both are costly, so each needs evidence. Shapes: N rows, k columns.
"""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from causal.inputs.fixed_effects import FixedEffects, compute_level_means
from causal.inputs.sample import Sample
from causal.learners.stacking import solve_stack_weights
from causal.utils.arrays import make_training_masks, sum_by_cluster
from causal.utils.progress import report_folds
from causal.utils.tolerances import TINY
from causal.utils.types import Array, Indices, Split

LEAF_ROWS = 16  # about the least, counting the rows on which the tree was not grown
MAX_TREE_ROWS = 2500
MIN_EVIDENCE_Z = 1.5  # boosting starts here. Absorption also does, and is complete at twice this
BOOSTING_BATCHES = (10, 20, 40)  # of trees. Another batch follows while the latest one has the most weight in the stack
BOOSTING_OPTIONS = {"learning_rate": 0.3, "max_leaf_nodes": 16}
ABSORBED_TREES = 24


def whiten_columns(values: Array) -> Array:
    """Return uncorrelated combinations of the columns, each with a mean square of one."""
    basis, singular_values, _ = np.linalg.svd(values, full_matrices=False)
    return basis[:, singular_values > 1e-9 * singular_values[0]] * np.sqrt(len(values))


def find_leaves(features: Array, targets: Array, seed: int) -> Indices:
    """Grow a regression tree on at most a random half of the rows, and return the leaf of every row."""
    from sklearn.tree import DecisionTreeRegressor

    rows = np.random.default_rng(seed).choice(len(features), min(len(features) // 2, MAX_TREE_ROWS), replace=False)
    targets = np.round(targets[rows] * 1024)  # so that rounding error does not decide between equally good splits
    tree = DecisionTreeRegressor(min_samples_leaf=LEAF_ROWS // 2, random_state=seed)
    return tree.fit(features[rows], targets, check_input=False).apply(features, check_input=False)


def get_block_ids(sample: Sample) -> Indices:
    block_ids = sample.get_dependence_block_ids()
    return np.arange(len(sample)) if block_ids is None else block_ids


def compute_structure_z(features: Array, predictions: Array, residuals: Array, sample: Sample) -> Array:
    """Return, for each of the N × k residuals, a z statistic for their correlation between similar rows of the arm.

    Similar rows share a leaf of a tree that is grown on the predictions. Pairs that may be dependent are excluded.
    """
    rows = ~np.isnan(residuals[:, 0]) if sample.arm_mask is None else ~np.isnan(residuals[:, 0]) & sample.arm_mask
    features, predictions, residuals, block_ids = (
        each[rows] for each in (features, predictions, residuals, get_block_ids(sample))
    )
    if len(features) < 2 * LEAF_ROWS or not (features.size and np.ptp(predictions, axis=0).any()):
        return np.zeros(residuals.shape[1])
    white = whiten_columns(predictions - predictions.mean(axis=0))
    leaves = find_leaves(features, white, seed=0)
    cells = np.unique(leaves * (block_ids.max() + 1) + block_ids, return_inverse=True)[1]
    # An undersmoothed prediction is correlated with its residuals, which is no sign of a missing function.
    residuals = residuals - residuals.mean(axis=0) - white @ (white.T @ residuals) / len(white)
    neighbours = sum_by_cluster(residuals, leaves)[leaves] - sum_by_cluster(residuals, cells)[cells]
    products = sum_by_cluster(residuals * neighbours / np.bincount(leaves)[leaves, None], block_ids)
    return products.sum(axis=0) / (np.sqrt(2) * np.linalg.norm(products, axis=0) + TINY)  # each pair counts twice


def boost_residual(
    features: Array, residual: Array, split: Split, sample: Sample, effects: FixedEffects
) -> tuple[Array, float]:
    """Stack `residual` with its own cross-fitted boosting residuals, and return that with the trees' weight."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    is_scored = ~np.isnan(residual)
    folds = [(train[is_scored[train]], test) for train, test in split if is_scored[train].any()]
    by_fold, versions = np.tile(np.nan_to_num(residual), (len(folds), 1)), [residual]
    for tree_count in BOOSTING_BATCHES:
        model = HistGradientBoostingRegressor(
            max_iter=tree_count, early_stopping=False, random_state=0, **BOOSTING_OPTIONS
        )
        versions.append(residual.copy())
        for errors, (train, test) in zip(by_fold, folds):
            model.fit(features[train], errors[train], None if sample.user_weights is None else sample.weights[train])
            errors -= effects.residualise(model.predict(features)[:, None])[:, 0]
            versions[-1][test] = errors[test]
            report_folds(1)
        weights = solve_stack_weights(np.array(versions), sample.arm_mask, sample.user_weights)
        if weights.argmax() < len(weights) - 1:
            break
    return weights @ np.array(versions), 1 - weights[0]


def generate_leaves(features: Array, d_res: Array, effects: FixedEffects) -> Iterator[tuple[Indices, Array]]:
    """Grow a tree on D̃, subtract its leaf means, and repeat. Yield each tree's leaves, and what is left of D̃."""
    for seed in range(ABSORBED_TREES):
        leaves = find_leaves(features, d_res, seed)
        d_res = effects.residualise(d_res - compute_level_means(d_res, leaves, effects.weights))
        yield leaves, d_res


def compute_absorbed_share(z: float) -> float:
    return float(np.clip(z / MIN_EVIDENCE_Z - 1, 0, 1))


def absorb_arm_leaves(
    features: Array, residuals: Array, propensity: Array, split: Split, sample: Sample
) -> tuple[Array, list[float]]:
    """Subtract from one arm's N × k residuals their training means in the leaves of trees that are grown on the arm.

    Returns them, and each one's share of the full absorption. The Hausman test is of the change in the AIPW
    estimate of this arm's mean, given a rough `propensity` of being in it.
    """
    arm, is_scored = np.asarray(sample.arm_mask, float), ~np.isnan(residuals[:, 0])
    steps = generate_leaves(features, arm[:, None], FixedEffects(sample.weights))
    all_leaves, values = [leaves for leaves, _ in islice(steps, ABSORBED_TREES // 2)], np.nan_to_num(residuals)
    prediction_weights = sample.weights * (1 - arm / propensity)  # of each row's prediction in that estimate
    predictions, influence = np.zeros(values.shape), np.zeros(len(values))
    for weights, (_, test) in zip(make_training_masks(split, len(arm)) * sample.weights * is_scored, split):
        errors, sizes = values.copy(), [np.bincount(leaves, weights) + 1 for leaves in all_leaves]  # 1 shrinks a leaf
        for leaves, size in zip(all_leaves, sizes):
            errors -= (sum_by_cluster(errors * weights[:, None], leaves) / size[:, None])[leaves]
        predictions[test] = (values - errors)[test]
        # The same steps, transposed, give the weight of each training residual in the change.
        remainder = np.bincount(test, prediction_weights[test], len(arm))
        for leaves, size in zip(all_leaves[::-1], sizes[::-1]):
            step = weights * (np.bincount(leaves, remainder) / size)[leaves]
            remainder -= step
            influence += step
    changes = sum_by_cluster(influence[:, None] * values, get_block_ids(sample))
    hausman_z = np.abs(changes.sum(axis=0)) / (np.linalg.norm(changes, axis=0) + TINY)
    shares = [compute_absorbed_share(z) for z in hausman_z]
    return residuals - predictions * shares, shares


def compute_hausman_z(first: Array, second: Array, noise: Array, weights: Array, block_ids: Indices) -> float:
    """Test that two instruments, each scaled to the same covariance with D̃, give the same coefficients.

    With one coefficient this is |z|. With q of them, the χ² statistic is rescaled to the mean and variance of z².
    """
    scores = sum_by_cluster(
        (weights[:, None, None] * (first - second)[:, None] * noise[:, :, None]).reshape(len(noise), -1), block_ids
    )
    q = scores.shape[1]
    chi_squared = scores.sum(axis=0) @ np.linalg.lstsq(scores, np.ones(len(scores)))[0]
    return np.sqrt(max(1 + (chi_squared - q) / np.sqrt(q), 0))


def absorb_leaves(
    features: Array, d_res: Array, y_res: Array, effects: FixedEffects, block_ids: Indices, structure_z: float
) -> tuple[Array, Array, float]:
    """Return D̃ and Ỹ after leaves are absorbed, and the share of the full absorption that the evidence calls for.

    The trees never see Y. So if E[U | X, D] = 0, growing them on all rows causes no own-observation bias.
    """
    weights, white = effects.weights, whiten_columns(d_res)

    def solve(instrument: Array, target: Array, regressors: Array) -> Array:
        return np.linalg.lstsq((instrument.T * weights) @ regressors, (instrument.T * weights) @ target)[0]

    def rescale(instrument: Array) -> Array:
        return instrument @ solve(white, white, instrument)

    steps = generate_leaves(features, white, effects)
    _, (_, pilot) = next(steps), next(steps)
    noise = y_res - white @ solve(white, y_res, white)
    hausman_z = compute_hausman_z(rescale(pilot), white, noise, weights, block_ids)
    if not (share := compute_absorbed_share(np.hypot(hausman_z, max(structure_z, 0)))):
        return d_res, y_res, 0
    _, absorbed = deque(steps, maxlen=1).pop()
    instrument = (1 - share) * white + share * rescale(absorbed)
    # Least squares on the returned pair equals the instrumental-variables estimate, and has the same residuals.
    projected = instrument @ solve(instrument, white, instrument)
    y_res = y_res - (white - projected) @ solve(instrument, y_res, white)
    return projected @ solve(white, d_res, white), y_res, share
