"""Raise InputError for data in which the effect is not identified, before any learner is fitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from causal.inputs.sample import Sample
from causal.inputs.tables import Table
from causal.language import InputError, translate
from causal.utils.arrays import iterate_row_blocks, sample_row_indices, standardise_columns
from causal.utils.checks import quote_names
from causal.utils.tolerances import COLLINEARITY_TOLERANCE, RANK_TOLERANCE, TINY
from causal.utils.types import Array

SCREENING_SPARE_ROWS = 12  # residual degrees of freedom of the subsample that screens for exact dependence
MAX_FORMULA_TERMS = 6  # with about as many controls as rows, only a short exact formula counts as dependence


def describe_role(role: str) -> str:
    return {"Y": translate(t"the outcome"), "D": translate(t"the treatment"), "Z": translate(t"the instrument")}[role]


def find_collinear_columns(gram: Array, names: Sequence[str]) -> list[str]:
    """Return the columns in an exact linear dependence, if any, given the Gram matrix of columns of norm one."""
    eigenvalues, eigenvectors = np.linalg.eigh(gram)
    if eigenvalues[0] >= COLLINEARITY_TOLERANCE:
        return []
    return [name for name, weight in zip(names, eigenvectors[:, 0]) if abs(weight) > 1e-4]


def solve_normal_equations(gram: Array, cross: Array) -> Array:
    """Solve with a negligible ridge penalty, which keeps the coefficients of duplicate columns small."""
    return np.linalg.solve(gram + RANK_TOLERANCE * np.eye(len(gram)), cross)


def regress_in_blocks(x: Array, targets: Array) -> tuple[Array, Array]:
    """Return standardised coefficients (targets × p) and residuals of centred `targets`, without copying `x`."""
    mean, gram, cross = x.mean(axis=0), np.zeros((x.shape[1],) * 2), np.zeros((x.shape[1], targets.shape[1]))
    for block in iterate_row_blocks(*x.shape):
        centred = x[block] - mean
        gram += centred.T @ centred
        cross += centred.T @ targets[block]
    scale = (np.ptp(x, axis=0) > 0) / np.sqrt(gram.diagonal() + TINY)
    coef = solve_normal_equations(gram * scale * scale[:, None], cross * scale[:, None]).T
    return coef, targets - np.vstack([(x[block] - mean) @ (coef * scale).T for block in iterate_row_blocks(*x.shape)])


def find_sparse_formula(x: Array, target: Array, max_terms: int) -> list[int]:
    """Search greedily for at most `max_terms` standardised columns that reproduce `target`. Return [] if none do."""
    selected, residual = [], target
    for _ in range(max_terms):
        selected.append(int(np.abs(residual @ x).argmax()))
        columns = x[:, selected]
        coef = solve_normal_equations(columns.T @ columns, target @ columns)
        residual = target - columns @ coef
        if residual @ residual < COLLINEARITY_TOLERANCE:
            return [j for j, weight in zip(selected, coef) if abs(weight) > 1e-4]
    return []


def make_reproduced_error(control_names: list[str], role: str, name: str) -> InputError:
    controls, noun = quote_names(control_names), describe_role(role)
    if len(control_names) == 1:
        return InputError(
            t"X column {controls} reproduces {noun} '{name}', so no variation is left to estimate the effect. Drop it "
            t"from the controls."
        )
    return InputError(
        t"X columns {controls} together reproduce {noun} '{name}', so no variation is left to estimate the effect. "
        t"Drop one of them from the controls."
    )


def check_not_collinear(table: Table, gram: Array) -> None:
    if names := find_collinear_columns(gram, table.names):
        raise InputError(
            t"{table.role} columns {quote_names(names)} are collinear, given the controls, so their effects cannot be "
            t"told apart. Drop one of them."
        )


def check_not_reproduced(x: Table, y: Table, regressors: Table) -> None:
    """Raise InputError if the controls span Y, or any linear combination of `regressors` (D or Z)."""
    (n, p), targets = x.values.shape, np.hstack([y.values, regressors.values])
    labels = [("Y", y.names[0])] + [(regressors.role, name) for name in regressors.names]
    if n < p + len(labels) + 4:  # this many columns span any target
        columns, targets = standardise_columns(x.values), standardise_columns(targets)
        for target, label in zip(targets.T, labels):
            if formula := find_sparse_formula(columns, target, min(MAX_FORMULA_TERMS, (n - 3) // 3)):
                raise make_reproduced_error([x.names[j] for j in formula], *label)
        if n > len(labels) + 2:
            check_not_collinear(regressors, targets[:, 1:].T @ targets[:, 1:])
        return

    rows = sample_row_indices(n, p + len(labels) + SCREENING_SPARE_ROWS)  # an exact dependence holds in any subsample
    columns, subsample = standardise_columns(x.values[rows]), standardise_columns(targets[rows])
    residuals = subsample - columns @ solve_normal_equations(columns.T @ columns, columns.T @ subsample)
    gram = residuals.T @ residuals / 100  # a safety margin for the screening
    if gram[0, 0] >= COLLINEARITY_TOLERANCE and not find_collinear_columns(gram[1:, 1:], regressors.names):
        return

    coef, residuals = regress_in_blocks(x.values, standardise_columns(targets))
    gram = residuals.T @ residuals
    if len(reproduced := np.flatnonzero(gram.diagonal() < COLLINEARITY_TOLERANCE)):
        sizes = np.abs(coef[reproduced[-1]])
        raise make_reproduced_error(
            [x.names[j] for j in np.argsort(-sizes) if sizes[j] > 1e-3], *labels[reproduced[-1]]
        )
    check_not_collinear(regressors, gram[1:, 1:])


def check_variation(table: Table, sample: Sample) -> None:
    """Raise InputError if a column is constant or, for D and Z, constant in all but one row or cluster."""
    for name, column in zip(table.names, table.values.T):
        low, high = column.min(), column.max()
        if high - low <= 1e-15 * abs(high):
            raise InputError(
                t"{table.role} column '{name}' is constant, so there is no effect to estimate. Use rows in which it "
                t"varies."
            )
        for value in (low, high) if table.role != "Y" else ():
            rows = np.flatnonzero(column != value)
            if len(rows) == 1 or any(np.ptp(cluster.codes[rows]) == 0 for cluster in sample.clusters):
                unit = translate(t"one cluster") if len(rows) > 1 else translate(t"one row")
                row = sample.input_rows[rows[0]]
                raise InputError(
                    t"{table.role} column '{name}' is {value:g} in all but {unit} (at row {row}). Its effect cannot "
                    t"be told from the noise of that one, so there is no standard error. It takes several."
                )


def check_not_outcome(y: Table, table: Table) -> None:
    rows = sample_row_indices(len(y.values), 1000)
    correlations = standardise_columns(y.values[rows])[:, 0] @ standardise_columns(table.values[rows])
    for j in np.flatnonzero(np.abs(correlations) > 1 - COLLINEARITY_TOLERANCE):
        if abs(np.corrcoef(y.values[:, 0], table.values[:, j])[0, 1]) > 1 - COLLINEARITY_TOLERANCE:
            raise InputError(
                t"{table.role} column '{table.names[j]}' is the outcome '{y.names[0]}' itself, perhaps in other "
                t"units. Check the order of the arguments, and pass another column."
            )


def demean_target(table: Table, sample: Sample) -> Table:
    """Remove `sample.factor_effects` from Y, D or Z. Raise InputError if a column has no variation left."""
    residuals = sample.factor_effects.demean_columns(table.values)
    if (is_absorbed := ~residuals.any(axis=0)).any():
        name = table.names[is_absorbed.argmax()]
        factors = [category.name for category in (*sample.absorb, *sample.x.large_categories)]
        if not sample.absorb:
            raise make_reproduced_error(factors, table.role, name)
        raise InputError(
            t"The fixed effects {quote_names(factors)} absorb {describe_role(table.role)} '{name}': it does not vary "
            t"within their levels, so no effect can be estimated. Take the factor that it follows out of absorb."
        )
    return replace(table, values=residuals)


def check_identified(sample: Sample) -> None:
    y, regressors, x = sample.y, [table for table in (sample.d, sample.z) if table], sample.x.compact_table
    for table in (*regressors, y):
        check_variation(table, sample)
    for table in regressors:
        check_not_outcome(y, table)
    if not sample.x.is_finite:  # columns with missing values go to a learner that accepts them, unchecked
        x = x.select_columns(np.flatnonzero(~np.isnan(x.values).any(axis=0)).tolist())
    if sample.factor_effects:
        is_cached = not sample.x.large_categories and sample.x.is_finite
        x = replace(x, values=sample.demeaned_controls if is_cached else sample.factor_effects.demean_columns(x.values))
        y, *regressors = (demean_target(table, sample) for table in (y, *regressors))
    for table in regressors:
        check_not_reproduced(x if x.values.size else Table("X", np.zeros_like(y.values)), y, table)
