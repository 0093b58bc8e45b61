"""Convert the default's linear prediction of a binary target to a probability that is safe for inverse weighting."""

from functools import partial

import numpy as np

from causal.inputs.fixed_effects import FixedEffects
from causal.inputs.sample import Sample
from causal.learners.auto.features import evaluate_winsorized, make_term_block
from causal.learners.auto.search import run_search
from causal.learners.auto.term_set import CandidateTermSet
from causal.learners.auto.variables import Variables
from causal.learners.batched.logit import sigmoid
from causal.learners.nuisance import StackWeights
from causal.learners.stacking import solve_stack_weights
from causal.utils.arrays import make_training_masks
from causal.utils.types import Array, Split

PRIOR_PRECISION = 1.0  # of a normal prior on each standardised slope, which keeps the logit finite under separation
MAX_NEWTON_STEPS = 50


def predict_bayesian_logits(features: Array, is_usable: Array, y: Array, training_weights: Array) -> Array:
    """Return F × N probabilities from one logit for each fold, on its usable features. The first feature is 1.

    They are posterior means under a Laplace approximation, which shrinks uncertain extremes away from 0 and 1.
    """
    precision = np.where(is_usable, PRIOR_PRECISION, 1e12)
    precision[:, 0] = 1e-3
    coef, mean = np.zeros(is_usable.shape), (training_weights @ y + 0.5) / (training_weights.sum(axis=1) + 1)
    coef[:, 0] = np.log(mean / (1 - mean))
    for _ in range(MAX_NEWTON_STEPS):
        probability = sigmoid(coef @ features.T)
        gradient = ((y - probability) * training_weights) @ features - precision * coef
        weights = probability * (1 - probability) * training_weights
        hessian = np.array([(features.T * fold_weights) @ features for fold_weights in weights])
        covariance = np.linalg.inv(hessian + precision[:, None] * np.eye(is_usable.shape[1]))
        step = (covariance @ gradient[:, :, None])[:, :, 0]
        coef += step / np.maximum(np.abs(step).max(axis=1, keepdims=True), 1)  # a long step could overshoot
        if np.vecdot(step, gradient).max() < 1e-4:
            break
    index_variance = np.array([np.vecdot(features @ fold_covariance, features) for fold_covariance in covariance])
    return sigmoid(coef @ features.T / np.sqrt(1 + np.pi / 8 * index_variance))


def predict_smooth_propensity(x: Array, sample: Sample) -> Array:
    """Return the probability of being in the sample's arm, from one logit on the terms selected in all rows."""
    variables, y, rows = Variables(x), np.asarray(sample.arm_mask, float), np.arange(len(x))
    if not len(variables):
        return np.full(len(x), y.mean())
    no_effects, block_ids = FixedEffects(sample.weights), sample.get_dependence_block_ids()
    term_set = run_search(CandidateTermSet(variables, y[:, None], [(rows, rows)], no_effects, block_ids))
    terms = evaluate_winsorized(make_term_block(variables, term_set.selected_terms), variables)
    features = np.column_stack([np.ones(len(x)), terms])
    return predict_bayesian_logits(features, np.ones((1, features.shape[1]), bool), y, sample.weights[None])[0]


def compute_calibration_loss(excess: Array, weights: Array, likely_total: float, exponent: float) -> float:
    return np.exp(exponent * excess) @ weights - exponent * likely_total


def temper_odds(log_odds: Array, y: Array, weights: Array) -> Array:
    """Return probabilities with the odds on each side of the base rate raised to an exponent of at most one.

    Squared error hardly distinguishes 0.97 from 0.997, but an untreated row's weight differs tenfold. The exponent
    minimises Tan's calibration loss, so that one arm, weighted by its odds, does not outweigh the other.
    """
    from scipy.optimize import minimize_scalar

    base_rate = (y @ weights + 0.5) / (weights.sum() + 1)
    centre = np.log(base_rate / (1 - base_rate))
    tempered = np.full(len(y), centre)
    for side, is_likely_class in [(1, y == 1), (-1, y == 0)]:
        excess = np.maximum(side * (log_odds - centre), 0)
        unlikely, likely = (weights > 0) & ~is_likely_class & (excess > 0), (weights > 0) & is_likely_class
        loss = partial(
            compute_calibration_loss,
            excess[unlikely],
            np.exp(side * centre) * weights[unlikely],
            excess[likely] @ weights[likely],
        )
        tempered += side * minimize_scalar(loss, bounds=(0, 1)).x * excess
    return sigmoid(tempered)


def calibrate_propensity(
    target: Array, linear_prediction: Array, terms: Array, is_usable: Array, split: Split, sample: Sample
) -> tuple[Array, StackWeights]:
    """Stack a constant, a logit on each fold's selected terms, and a logit on the cross-fitted `linear_prediction`.

    `target` takes any two values. Returns its residuals in the same units, and the stack's weights.
    """
    y, is_scored = (target == target.max()).astype(float), ~np.isnan(linear_prediction)
    # The scale of 0.25 lets the prior allow a steep slope.
    index = np.where(is_scored, linear_prediction - linear_prediction[is_scored].mean(), 0) / 0.25
    training_weights = make_training_masks(split, len(y)) * sample.weights
    ones, always_usable = np.ones(len(y)), np.ones((len(split), 2), bool)
    by_fold = {
        "constant": np.outer(training_weights @ y / training_weights.sum(axis=1), ones),
        "logit of selected terms": predict_bayesian_logits(
            np.column_stack([ones, terms]), np.hstack([always_usable[:, :1], is_usable]), y, training_weights
        ),
        "logit of the stack": predict_bayesian_logits(
            np.column_stack([ones, index]), always_usable, y, training_weights * is_scored
        ),
    }
    held_out = np.full((len(by_fold), len(y)), np.nan)
    for member, probabilities in zip(held_out, by_fold.values()):
        for probability, (_, test) in zip(probabilities, split):
            member[test] = probability[test].clip(1e-9, 1 - 1e-9)
    weights = solve_stack_weights(y - held_out, sample.arm_mask, sample.user_weights)
    # Average the log-odds. In an average of probabilities the constant would set a floor, and mask a lack of overlap.
    log_odds = weights @ np.log(held_out / (1 - held_out))
    is_evaluated = is_scored if sample.arm_mask is None else is_scored & sample.arm_mask
    probability = temper_odds(log_odds, y, sample.weights * is_evaluated)
    return (y - probability) * np.ptp(target), dict(zip(by_fold, weights.tolist()))
