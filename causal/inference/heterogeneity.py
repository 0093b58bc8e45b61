"""Heterogeneous effects: the same score, with d and z multiplied by group indicators or the columns of a basis."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from causal.inference.covariance import CovarianceSpec
from causal.inference.scores import Score
from causal.inputs.controls import read_controls
from causal.inputs.identification import find_collinear_columns
from causal.inputs.labels import read_labels
from causal.inputs.tables import check_aligned, get_pandas_index
from causal.language import InputError, translate
from causal.utils.arrays import standardise_columns
from causal.utils.checks import check_effect_count, quote_names, require_memory
from causal.utils.types import Array, ArrayLike


def interact_score(score: Score, basis: Array, theta: float, has_controls: bool) -> Score:
    """Return the score of the treatments D·b, for each column b of `basis`, given the pooled estimate `theta`."""
    if not (effects := score.nuisances.fixed_effects):
        return replace(score, d=score.d * basis, z=score.z * basis)
    treatment = np.where(score.is_scored[:, None], score.nuisances.treatment, np.nan)
    d = effects.residualise(treatment * basis)  # the product has fixed effects of its own
    if not has_controls:
        return replace(score, d=d, z=d)
    # Without the data to refit on, regress Y − g(X) on D·b with the instrument D̃·b, which is orthogonal to X.
    m = effects.residualise(treatment) - score.d
    return replace(score, y=score.y + theta * m[:, 0], d=d, z=effects.residualise(score.d * basis))


def check_matches_fit(role: str, data: object, row_count: int, score: Score, row_labels: Any) -> None:
    check_aligned(
        {translate(t"the fitted data"): (row_labels, len(score.y)), role: (get_pandas_index(data), row_count)}
    )


def read_basis(basis: ArrayLike, scores: Sequence[Score], row_labels: Any) -> tuple[Array, tuple[str, ...]]:
    """Return the columns of the best linear predictor, intercept first, and their names."""
    controls, score = read_controls(basis), scores[0]
    check_matches_fit("basis", basis, len(controls), score, row_labels)
    try:
        controls.check_values()
    except ValueError as error:
        raise InputError(t"In basis, which is read as X is: {error}") from error
    table, omitted = controls.table, {f"{name}={levels[0]}" for name, _, levels in controls.categories}
    start = int(bool(table.names) and (table.values[:, 0] == 1).all())  # skip the user's own intercept
    kept = [j for j, name in enumerate(table.names) if j >= start and name not in omitted]
    check_effect_count(len(kept))
    require_memory(5 * len(scores) * len(controls) * len(kept), t"{len(kept):,} groups", t"Use fewer.")
    columns, names = table.values[:, kept], tuple(table.names[j] for j in kept)
    if kept:
        standardised = standardise_columns(columns[score.is_scored & (score.d[:, 0] != 0)])
        if collinear := find_collinear_columns(standardised.T @ standardised, names):
            raise InputError(
                t"basis columns {quote_names(collinear)} are constant or collinear, given the intercept that blp adds. "
                t"Drop one of them."
            )
    return np.column_stack([np.ones(len(columns)), columns]), (translate(t"intercept"), *names)


def read_group_indicators(
    labels: ArrayLike, scores: Sequence[Score], row_labels: Any, spec: CovarianceSpec, treatment_name: str
) -> tuple[Array, tuple[str, ...]]:
    """Return an indicator column for each distinct label, and their names."""
    score, ((_, codes, levels), *other_columns) = scores[0], read_labels(labels, "labels")
    if other_columns:
        raise InputError(t"labels must be one column. Combine several into one, such as a + '/' + b.")
    check_matches_fit("labels", labels, len(codes), score, row_labels)
    check_effect_count(len(levels))
    require_memory(5 * len(scores) * len(codes) * len(levels), t"{len(levels):,} groups", t"Bin the labels (pd.qcut).")
    indicators = codes[:, None] == np.arange(len(levels))
    for level, is_member in zip(levels, indicators.T & score.is_scored):
        if is_member.sum() < 3 or np.ptp(score.nuisances.treatment[is_member]) == 0:
            raise InputError(
                t"labels: group '{level}' has too few scored rows, or '{treatment_name}' is constant in it, so it has "
                t"no effect to estimate. Merge it with another group, or bin the labels (pd.qcut)."
            )
        if spec.groups is not None and (np.ptp(spec.groups[is_member], axis=0) == 0).any():
            raise InputError(t"labels: group '{level}' lies in one cluster, so it has no standard error. Merge it.")
    return indicators, tuple(map(str, levels))
