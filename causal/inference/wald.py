"""Tests and intervals from an estimate and its covariance. Only the normal distribution avoids importing SciPy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from causal import dml
from causal.inference.covariance import rescale_covariance
from causal.language import InputError, translate
from causal.utils.checks import check_count
from causal.utils.tolerances import TINY
from causal.utils.types import Array, Statistic

type Adjustment = Literal["bonferroni", "holm", "bh", "by"]

ADJUSTMENTS = {"bonferroni": "bonferroni", "holm": "holm", "bh": "fdr_bh", "by": "fdr_by"}


@dataclass(frozen=True, eq=False)
class Estimate:
    """The statistics of k effects. Each is an array of length k, except `cov` and a `dof` common to all."""

    theta: Array
    cov: Array
    dof: Statistic
    p_value: Array
    ci_lower: Array
    ci_upper: Array

    @property
    def se(self) -> Array:
        return np.sqrt(self.cov.diagonal())

    @property
    def t_stat(self) -> Array:
        return compute_t_statistics(self.theta, self.se)


def compute_t_statistics(theta: Array, se: Array) -> Array:
    return np.divide(theta, se, out=np.copysign(math.inf, theta), where=se > 0)


def compute_critical_value(alpha: float, dof: Statistic) -> Statistic:
    """Return the two-sided critical value of t, for one `dof` or for each of several."""
    if isinstance(dof, float) and math.isinf(dof):
        return -NormalDist().inv_cdf(alpha / 2)
    from scipy.special import stdtrit

    return -stdtrit(dof, alpha / 2) if np.ndim(dof) else -float(stdtrit(dof, alpha / 2))


def compute_p_values(t_stat: Array, dof: Statistic) -> Array:
    if isinstance(dof, float) and math.isinf(dof):
        return np.array([math.erfc(abs(t) / math.sqrt(2)) for t in t_stat.tolist()])
    from scipy.special import stdtr

    return 2 * stdtr(dof, -np.abs(t_stat))


def make_wald_estimate(theta: Array, cov: Array, dof: Statistic, level: float) -> Estimate:
    se = np.sqrt(cov.diagonal())
    margin = compute_critical_value(1 - level, dof) * se
    p_values = compute_p_values(compute_t_statistics(theta, se), dof)
    return Estimate(theta, cov, dof, p_values, theta - margin, theta + margin)


def aggregate_estimates(estimates: Sequence[Estimate], level: float) -> tuple[Estimate, int]:
    """Return the median estimate over splits, and the index of the split that is nearest to it.

    Its covariance has the median rule's standard errors, and the splits' mean correlations.
    """
    thetas = np.array([estimate.theta for estimate in estimates])
    theta, se = dml.aggregate_splits(thetas, np.array([estimate.se for estimate in estimates]))
    deviations = thetas - theta
    cov = rescale_covariance(sum(estimate.cov for estimate in estimates) + deviations.T @ deviations, se)
    distances = ((deviations / (se + TINY)) ** 2).sum(axis=1)
    nearest = int(distances.round(8).argmin())  # of an even number, the middle two tie up to rounding error
    return make_wald_estimate(theta, cov, estimates[nearest].dof, level), nearest


def adjust_p_values(p_values: Array, method: Adjustment, n_tests: int | None) -> Array:
    from statsmodels.stats.multitest import multipletests

    if (name := ADJUSTMENTS.get(method.lower().removeprefix("fdr_"))) is None:
        raise InputError(t"Unknown method {method!r}. Use one of {list(ADJUSTMENTS)}.")
    n_tests = len(p_values) if n_tests is None else n_tests
    check_count(translate(t"n_tests, which includes the tests in this result,"), n_tests, len(p_values))
    unreported = np.ones(n_tests - len(p_values))  # the conservative case
    return multipletests(np.r_[p_values, unreported], method=name)[1][: len(p_values)]
