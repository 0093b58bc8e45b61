"""Bounds on omitted-variable bias (Chernozhukov, Cinelli, Newey, Sharma and Syrgkanis, "Long Story Short").

Every estimate here is a weighted mean of Y. With σ² the variance of Y's prediction error, and ν² the mean square
of the weights (the Riesz representer), a confounder changes it by at most

    |ρ| · √(cf_y · cf_d / (1 − cf_d)) · B,        B = √(σ²ν²).

cf_y is the share of Y's residual variance that the confounder explains, and cf_d its share of the representer's (for
PLR, of D's residual variance). ρ is the correlation of the two omitted parts; 1 is the worst case.
"""

from dataclasses import dataclass

import numpy as np

from causal import dml
from causal.inference.covariance import CovarianceSpec, compute_robust_meat, solve_with_covariance
from causal.inference.scores import Score
from causal.utils.types import Array, Statistic

MAX_SHARE = 1 - 1e-12  # at cf_d = 1 the bound is infinite
MAX_BENCHMARK_SHARE = 0.99  # so that any benchmark is a valid scenario


def compute_strength(cf_y: Statistic, cf_d: Statistic, rho: float) -> Statistic:
    """Return the multiple of B by which this confounder can change the estimate."""
    return abs(rho) * np.sqrt(cf_y * cf_d / (1 - cf_d))


@dataclass(frozen=True, eq=False)
class Bounds:
    """The components of the bounds on one effect. Each array has an element for each split."""

    thetas: Array
    sigma2: Array
    nu2: Array
    var_theta: Array
    covariance: Array  # of θ and B, by the delta method
    var_bias: Array  # of B
    critical_value: float  # one-sided

    @property
    def theta(self) -> float:
        return float(np.median(self.thetas))

    @property
    def max_bias(self) -> Array:
        return np.sqrt(self.sigma2 * self.nu2)

    def compute_bound(self, side: float, strength: Statistic) -> tuple[float, float]:
        """Return the lower (`side` −1) or upper (+1) bound, and its confidence limit."""
        multiple = side * strength
        variances = self.var_theta + 2 * multiple * self.covariance + multiple**2 * self.var_bias
        bound, se = dml.aggregate_splits(self.thetas + multiple * self.max_bias, np.sqrt(np.maximum(variances, 0)))
        return float(bound), float(bound + side * self.critical_value * se)

    def compute_inner_bounds(self, strengths: Statistic) -> Array:
        """Return the bound on the side of zero, at each of `strengths`."""
        side = -1 if self.theta > 0 else 1
        return np.median(self.thetas + side * np.multiply.outer(strengths, self.max_bias), axis=-1)

    def compute_robustness_value(self, rho: float, of_limit: bool) -> float:
        """Return the smallest cf_y = cf_d that could bring the estimate, or its confidence limit, to zero."""
        from scipy.optimize import brentq

        sign = float(np.sign(self.theta))

        def compute_distance(share: float) -> float:
            bound, limit = self.compute_bound(-sign, compute_strength(share, share, rho))
            return sign * (limit if of_limit else bound)

        if compute_distance(0) <= 0:
            return 0.0
        if compute_distance(MAX_SHARE) > 0:
            return 1.0
        return brentq(compute_distance, 0, MAX_SHARE, xtol=1e-14)


def compute_bound_components(score: Score, spec: CovarianceSpec, effect_index: int) -> tuple[float, ...]:
    """Return the first six fields of `Bounds` for one split."""
    theta, cov, bread, psi = solve_with_covariance(score, spec)
    mean_weight = score.weights[score.is_scored].mean()  # one, unless some rows were not scored
    error, nu2_terms = score.compute_riesz_terms(theta, bread[effect_index] * mean_weight)
    sigma2, nu2 = float(score.compute_mean(error**2)), float(score.compute_mean(nu2_terms))
    bias_influence = (nu2 * (error**2 - sigma2) + sigma2 * (nu2_terms - nu2)) / (2 * np.sqrt(sigma2 * nu2))
    influence = np.column_stack([psi @ bread[effect_index], bias_influence * score.weights / mean_weight])
    covariance, var_bias = compute_robust_meat(score.zero_unscored(influence), score, spec)[1] / score.n_obs
    return theta[effect_index], sigma2, nu2, cov[effect_index, effect_index], covariance, var_bias


def compute_benchmark(long: Bounds, short: Bounds) -> Array:
    """Return the cf_y, cf_d, ρ and change in θ of some controls, from the fits with (`long`) and without them."""
    sigma2_gain, nu2_gain, shift = short.sigma2 - long.sigma2, long.nu2 - short.nu2, short.thetas - long.thetas
    has_gains = (sigma2_gain > 0) & (nu2_gain > 0)
    rho = np.divide(shift, np.sqrt(np.abs(sigma2_gain * nu2_gain)), out=np.sign(shift), where=has_gains).clip(-1, 1)
    cf_y, cf_d = (sigma2_gain / long.sigma2).clip(0, 1), (nu2_gain / short.nu2).clip(0, MAX_BENCHMARK_SHARE)
    return np.median([cf_y, cf_d, rho, shift], axis=1)
