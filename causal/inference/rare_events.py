"""With a binary outcome, an arm that has almost no events has almost no residuals, so the sandwich misses its noise.

As in Haldane's correction of a 2 × 2 table, such an arm gets half an event more, but only in the variance.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from causal.inference.covariance import CovarianceSpec, solve_with_covariance
from causal.inference.scores import Score
from causal.utils.types import Array

MIN_EVENT_COUNT = 10  # in each arm, of each value of Y. The correction fades to zero here


def correct_for_rare_events(spec: CovarianceSpec, scores: Sequence[Score], outcome: Array) -> CovarianceSpec:
    """Return `spec` with the share of the variance that is imputed. `outcome` is Y, or NaN in a dropped row."""
    values = outcome[~np.isnan(outcome)]
    if spec.ignores_leverage or ((values != values.min()) & (values != values.max())).any():
        return spec
    shares = []
    for score in scores:
        weights, imputed = score.zero_unscored(score.compute_outcome_weights())[:, 0], 0.0
        for arm in (weights > 0, weights < 0):
            event_count = min(np.sum(outcome[arm] == values.min()), np.sum(outcome[arm] == values.max()))
            typical_weight = weights[arm] @ weights[arm] / weights[arm].sum()
            imputed += max(1 - event_count / MIN_EVENT_COUNT, 0) * (typical_weight * np.ptp(values)) ** 2 / 2
        shares.append(imputed and imputed / (imputed + solve_with_covariance(score, spec).cov.item()))
    return replace(spec, imputed_share=float(np.median(shares)))
