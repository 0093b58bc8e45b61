"""When a few rows or clusters have high leverage, the usual sandwich is too small, and the normal too narrow.

Each estimate is a weighted sum of outcomes. Let hᵢ be the share of row or cluster i in the squared weights (for PLR, in
ΣD̃²). The effective number of units is 1/Σhᵢ². If it is small, use the jackknife, and t with it as degrees of freedom.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from causal.inference.covariance import CovarianceSpec
from causal.inference.scores import Score
from causal.language import InputError
from causal.utils.arrays import squeeze_treatment_axis, sum_by_cluster
from causal.utils.tolerances import COLLINEARITY_TOLERANCE, TINY
from causal.utils.types import Array

type HighLeverageUnit = tuple[str, str, float]  # the effect's name, the label of a row or cluster, and its hᵢ

MIN_NORMAL_DOF = 50
MIN_REPORTED_LEVERAGE = 0.1  # it must also be three times the mean, or 0.3


def compute_leverages(score: Score, outcome_weights: Array, spec: CovarianceSpec) -> list[Array]:
    """Return the units × effects matrix of hᵢ: one for the rows or, with clusters, one for each clustering."""
    squares = score.zero_unscored(outcome_weights) ** 2
    squares /= squares.sum(axis=0) + TINY
    return [squares] if spec.groups is None else [sum_by_cluster(squares, codes) for codes in spec.groups.T]


def sum_neighbours(values: Array, lags: int | None) -> Array:
    """Add to each row those up to `lags` from it, with squared Bartlett weights."""
    total = values.copy()
    for lag in range(1, (lags or 0) + 1):
        weight = (1 - lag / ((lags or 0) + 1)) ** 2
        total[lag:] += weight * values[:-lag]
        total[:-lag] += weight * values[lag:]
    return total


def compute_effective_dof(
    scores: Sequence[Score], get_weights: Callable[[Score], Array], spec: CovarianceSpec
) -> Array:
    """Return 1/Σhᵢ² for each effect, in the median split. In a time series, the sum includes products of neighbours."""
    leverages = (compute_leverages(score, get_weights(score), spec) for score in scores)
    by_split = [
        np.max([np.vecdot(h.T, sum_neighbours(h, spec.hac_lags).T) for h in by_clustering], axis=0)
        for by_clustering in leverages
    ]
    if np.max(by_split) > 1 - COLLINEARITY_TOLERANCE:
        raise InputError(
            t"One row or cluster holds all the variation behind an effect, so it has no standard error. That "
            t"takes several: add data, or merge this group or level with another."
        )
    return 1 / np.sort(by_split, axis=0)[len(scores) // 2]


def compute_joint_dof(score: Score, outcome_weights: Array, spec: CovarianceSpec) -> tuple[float, float, int]:
    """Return the degrees of freedom of the covariance matrix, a lower bound on those of any contrast, and its rank q.

    Let Aᵢ be unit i's share of the q × q covariance, so that ΣAᵢ = I. The first is Pustejovsky and Tipton's
    q(q + 1)/Σ(tr Aᵢ² + (tr Aᵢ)²), and the second is 1 over the largest eigenvalue of ΣAᵢ². Neither depends on the
    basis.
    """
    weights = score.zero_unscored(outcome_weights)
    basis, singular_values, _ = np.linalg.svd(weights / (np.linalg.norm(weights, axis=0) + TINY), full_matrices=False)
    basis = basis[:, singular_values > 1e-9]
    traces, rank = np.vecdot(basis, basis)[:, None], basis.shape[1]
    if spec.groups is None:
        neighbours = sum_neighbours(traces, spec.hac_lags)
        sums = [(basis.T @ (basis * (traces + (neighbours - traces) / rank)), np.sum(traces * neighbours))]
    else:
        sums = []
        for codes in spec.groups.T:
            rows_of_shares = (sum_by_cluster(basis * column[:, None], codes) for column in basis.T)
            sums.append((sum(row.T @ row for row in rows_of_shares), np.sum(sum_by_cluster(traces, codes) ** 2)))
    total_variance = sum(np.trace(squares) + total for squares, total in sums)  # both clusterings add noise
    joint_dof = rank * (rank + 1) / total_variance
    return joint_dof, min(1 / np.linalg.eigvalsh(squares)[-1] for squares, _ in sums), rank


def compute_smallest_dof(scores: Sequence[Score], get_weights: Callable[[Score], Array], spec: CovarianceSpec) -> float:
    """Return a lower bound on the degrees of freedom of any contrast, in the median split."""
    if scores[0].d.shape[1] == 1:
        return compute_effective_dof(scores, get_weights, spec).item()
    return sorted(compute_joint_dof(score, get_weights(score), spec)[1] for score in scores)[(len(scores) - 1) // 2]


def select_variance_estimator(spec: CovarianceSpec, scores: Sequence[Score]) -> CovarianceSpec:
    """Return the estimator that the leverage of these splits calls for, unless the user chose HC0 or HC1."""
    if spec.ignores_leverage:
        return spec
    get_weights, is_forced = type(scores[0]).compute_outcome_weights, spec.cov_type == "HC3"
    if not is_forced and compute_smallest_dof(scores, get_weights, spec) >= MIN_NORMAL_DOF:
        return replace(spec, uses_jackknife=False, effective_dof=math.inf)
    dof = compute_effective_dof(scores, get_weights, spec)
    # A large inverse-probability weight costs degrees of freedom, but gives no leverage in the final regression.
    has_leverage = (
        is_forced
        or get_weights is Score.compute_outcome_weights
        or compute_smallest_dof(scores, Score.compute_outcome_weights, spec) < MIN_NORMAL_DOF
    )
    uses_jackknife = bool(has_leverage and spec.supports_jackknife)
    return replace(spec, uses_jackknife=uses_jackknife, effective_dof=squeeze_treatment_axis(dof))


def select_common_estimator(spec: CovarianceSpec, scores_by_effect: Sequence[Sequence[Score]]) -> list[CovarianceSpec]:
    """Return an estimator for each of several separately solved effects. If one needs the jackknife, all get it."""
    if spec.ignores_leverage:
        return [spec] * len(scores_by_effect)
    imputed = [impute_single_cluster_variance(spec, scores[0]) for scores in scores_by_effect]
    regular = [scores for scores, imputed_spec in zip(scores_by_effect, imputed) if not imputed_spec]
    if any(select_variance_estimator(spec, scores).uses_jackknife for scores in regular):
        spec = replace(spec, cov_type="HC3")
    return [imputed_spec or spec for imputed_spec in imputed]


def impute_single_cluster_variance(spec: CovarianceSpec, score: Score) -> CovarianceSpec | None:
    """Return an estimator for an effect with one treated row or cluster, and None if there are several.

    That unit's residual is zero, whatever its noise. As in Conley and Taber, its variance is assumed to equal the
    others', so the variance is divided by their share of the leverage.
    """
    is_treated = score.apply_weights(score.d)[:, 0] != 0
    groups = np.arange(len(is_treated))[:, None] if spec.groups is None else spec.groups
    for codes, h in zip(groups.T, compute_leverages(score, score.compute_outcome_weights(), spec)):
        if np.ptp(treated_codes := codes[is_treated]) == 0:
            others = np.delete(h, treated_codes[0])
            dof, share = max(others.sum() ** 2 / (others @ others) - 1, 1), h[treated_codes[0], 0]
            return replace(spec, cov_type="HC0", uses_jackknife=False, effective_dof=dof, imputed_share=share)
    return None


def find_high_leverage_units(
    score: Score, spec: CovarianceSpec, effect_names: Sequence[str], row_labels: Any
) -> tuple[HighLeverageUnit, ...]:
    if np.min(spec.effective_dof) >= MIN_NORMAL_DOF and not spec.imputed_share:
        return ()
    labels_by_clustering = spec.group_labels or [range(len(score.y)) if row_labels is None else row_labels]
    units: list[HighLeverageUnit] = []
    for h, labels in zip(compute_leverages(score, score.compute_outcome_weights(), spec), labels_by_clustering):
        for name, leverage in zip(effect_names, h.T):
            threshold = max(MIN_REPORTED_LEVERAGE, min(3 / np.count_nonzero(leverage), 0.3))
            largest = np.argsort(-leverage)[:5].tolist()
            units += [(name, str(labels[i]), float(leverage[i])) for i in largest if leverage[i] > threshold]
    return tuple(units)
