"""Inference that is valid with weak instruments: the first-stage F and the Anderson–Rubin set.

The test of a value θ₀ is that the instruments are uncorrelated with y − θ₀·d. It never divides by the first stage. The
set of values not rejected can be an interval, two rays or the whole line or, with several instruments that contradict
one another, empty. Both statistics use the covariance estimator of the fit.

The variance of the moments normally comes from the errors under θ₀. That caps the statistic at the number of rows or
clusters that carry the instrument. Where those are few, it comes from the jackknife residuals of the reduced form.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from causal.inference.covariance import (
    CovarianceSpec,
    compute_jackknife_residuals,
    compute_robust_meat,
    solve_with_covariance,
)
from causal.inference.joint import get_hotelling_reference
from causal.inference.leverage import MIN_NORMAL_DOF, compute_joint_dof
from causal.inference.scores import Score
from causal.utils.types import Array

type ConfidenceSet = tuple[tuple[float, float], ...]  # disjoint (lower, upper) intervals, in order

MIN_STRONG_F = 10  # the customary threshold
MIN_DOF_PER_INSTRUMENT = 10  # for the errors under θ₀


def get_scaled_instruments(score: Score) -> Array:
    z = score.nuisances.instruments
    assert z is not None
    return z / np.sqrt(np.nanmean(z**2, axis=0))


def compute_first_stage_f(score: Score, spec: CovarianceSpec) -> float:
    """Return the robust Wald statistic of d on the instruments, divided by their number."""
    z = get_scaled_instruments(score)
    slopes, cov, *_ = solve_with_covariance(Score.from_regression(score.d[:, 0], z, score.weights), spec)
    if not cov.any():  # the instrument is the treatment
        return math.inf
    return max(float(slopes @ np.linalg.pinv(cov) @ slopes), 0.0) / len(slopes)


def select_moment_dof(scores: Sequence[Score], spec: CovarianceSpec) -> float | None:
    """Return the degrees of freedom of the moments' variance, or None if they are enough for the errors under θ₀."""
    if spec.ignores_leverage:
        return None
    by_split = []
    for score in scores:
        z = get_scaled_instruments(score)
        weights = score.compute_outcome_weights() if z.shape[1] == 1 else z * score.weights[:, None]
        by_split.append(compute_joint_dof(score, weights, spec)[0])
    dof = min(float(np.median(by_split)), spec.compute_max_dof(scores[0].is_scored))
    return dof if dof < max(MIN_NORMAL_DOF, MIN_DOF_PER_INSTRUMENT * z.shape[1]) else None


class SplitStatistic:
    """The statistic of one split at θ = centre + scale·t. Its moments are a − t·b, with variance Ω(t)."""

    def __init__(
        self, score: Score, spec: CovarianceSpec, centre: float, scale: float, uses_fitted_errors: bool
    ) -> None:
        y, d, _ = score.get_weighted_terms()
        z = score.apply_weights(get_scaled_instruments(score))
        errors, q = np.column_stack([y - centre * d[:, 0], d * scale]), z.shape[1]
        self.a, self.b = errors.T @ z
        spec = replace(spec, uses_jackknife=uses_fitted_errors and spec.supports_jackknife)
        if uses_fitted_errors:
            errors -= z @ np.linalg.lstsq(z, errors)[0]
        if spec.uses_jackknife:
            errors = np.column_stack([compute_jackknife_residuals(column, z, spec) for column in errors.T])
        joint = compute_robust_meat(np.hstack([z * errors[:, :1], z * errors[:, 1:]]), score, spec) * score.n_obs
        self.omega = joint[:q, :q], -joint[:q, q:] - joint[q:, :q], joint[q:, q:]  # the coefficients of 1, t and t²

    def __call__(self, t: float) -> float:
        moments, omega = self.a - t * self.b, self.omega[0] + t * self.omega[1] + t**2 * self.omega[2]
        return float(moments @ np.linalg.lstsq(omega, moments)[0]) / len(moments)

    def find_crossings(self, critical_value: float) -> Array:
        """Return the t at which the statistic is the critical value c: the roots of det(q·c·Ω(t) − moments²)."""
        from scipy.linalg import eigvals

        a, b, q = self.a, self.b, len(self.a)
        squares = np.outer(a, a), -np.outer(a, b) - np.outer(b, a), np.outer(b, b)
        norm = np.trace(self.omega[2] + squares[2])
        c0, c1, c2 = ((q * critical_value * omega - square) / norm for omega, square in zip(self.omega, squares))
        zero, identity = np.zeros((q, q)), np.eye(q)
        roots = eigvals(np.block([[zero, identity], [-c0, -c1]]), np.block([[identity, zero], [zero, c2]]))
        return roots[np.isfinite(roots) & (np.abs(roots.imag) < 1e-9)].real


class AndersonRubinTest:
    """The test over all splits. It measures θ in standard errors from the estimate, for numerical stability."""

    def __init__(
        self, scores: Sequence[Score], spec: CovarianceSpec, theta: float, se: float, dof: float | None
    ) -> None:
        self.centre, self.scale = theta, se or 1.0
        self.statistics = [SplitStatistic(score, spec, theta, self.scale, dof is not None) for score in scores]
        self.count = len(self.statistics[0].a)  # of instruments
        # The statistic over `divisor` follows F(count, denominator_dof), which is χ²(count)/count in large samples.
        if dof is None:
            self.denominator_dof, self.divisor = get_hotelling_reference(
                1, float(spec.compute_dof(scores[0].is_scored))
            )
        else:
            self.denominator_dof, wald_divisor = get_hotelling_reference(self.count, dof)
            self.divisor = wald_divisor / self.count

    def compute_statistic(self, t: float) -> float:
        """Return the lower median over splits, so that the set ends exactly where one split's does."""
        return sorted(statistic(t) for statistic in self.statistics)[(len(self.statistics) - 1) // 2]

    def compute_p_value(self) -> float:
        from scipy.special import fdtrc

        return float(
            fdtrc(self.count, self.denominator_dof, self.compute_statistic(-self.centre / self.scale) / self.divisor)
        )

    def compute_overidentification_p_value(self) -> float | None:
        """Hansen's J test that the instruments agree. Its statistic is the smallest over θ."""
        from scipy.optimize import minimize_scalar
        from scipy.special import fdtrc

        if self.count == 1:
            return None
        angles, step = np.linspace(-math.pi / 2, math.pi / 2, 13, retstep=True)  # their tangents span the real line
        start = min(angles, key=lambda angle: self.compute_statistic(math.tan(angle)))
        smallest = minimize_scalar(
            lambda angle: self.compute_statistic(math.tan(angle)), bounds=(start - step, start + step)
        ).fun
        return float(
            fdtrc(self.count - 1, self.denominator_dof, smallest / self.divisor * self.count / (self.count - 1))
        )

    def compute_confidence_set(self, alpha: float) -> ConfidenceSet:
        from scipy.special import fdtri

        critical_value = fdtri(self.count, self.denominator_dof, 1 - alpha) * self.divisor
        cuts = np.unique(np.concatenate([statistic.find_crossings(critical_value) for statistic in self.statistics]))
        edges = [-math.inf, *(self.centre + self.scale * cuts).tolist(), math.inf]
        intervals: list[tuple[float, float]] = []
        for t, lower, upper in zip(get_interior_points(cuts), edges, edges[1:]):
            if self.compute_statistic(t) > critical_value:
                continue
            is_adjacent = intervals and intervals[-1][1] == lower
            intervals.append((intervals.pop()[0] if is_adjacent else lower, upper))
        return tuple(intervals)


def get_interior_points(cuts: Array) -> Array:
    """Return one point in each interval into which `cuts` divide the real line."""
    if not len(cuts):
        return np.zeros(1)
    return np.r_[cuts[0] - 1 - abs(cuts[0]), (cuts[1:] + cuts[:-1]) / 2, cuts[-1] + 1 + abs(cuts[-1])]


def get_convex_hull(intervals: ConfidenceSet) -> tuple[float, float]:
    return (intervals[0][0], intervals[-1][1]) if intervals else (math.nan, math.nan)
