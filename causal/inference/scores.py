"""A score that is linear in θ, and the nuisance fit behind it. Rows are the user's, and NaN if not scored."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from causal.inputs.fixed_effects import FixedEffects
from causal.utils.arrays import compute_column_means
from causal.utils.tolerances import TINY
from causal.utils.types import Array, Split


@dataclass(frozen=True, eq=False)
class Propensity:
    """The predicted probability that a binary column, D or Z, is 1."""

    name: str
    observed: Array  # the column itself
    raw: Array  # before clipping
    clip: float
    is_two_sided: bool = True  # if not, only probabilities near 1 are clipped

    @property
    def clipped(self) -> Array:
        margin = max(self.clip, 1e-12)  # clip=0 must not divide by zero
        return self.raw.clip(margin, 1 - margin)

    @property
    def clipped_share(self) -> float:
        scored = self.raw[~np.isnan(self.raw)]
        return float(np.mean(np.abs(scored - 0.5) > 0.5 - self.clip if self.is_two_sided else scored >= 1 - self.clip))


@dataclass(frozen=True, eq=False)
class Nuisances:
    """The output of cross-fitting one split."""

    split: Split
    residuals_y: Array  # N
    residuals_d: Array  # N × k
    r2_l: float
    r2_m: Array  # k
    treatment: Array  # N × k, as observed
    propensity: Propensity | None = None
    instruments: Array | None = None  # N × instruments, as they enter the score
    stack_weights: dict[str, dict[str, float]] | None = None  # by target, then by member
    fixed_effects: FixedEffects | None = None  # those of `absorb`


@dataclass(frozen=True, eq=False)
class Score:
    """ψ = w·z·(y − d'θ), with y and the sampling weights w of length N, and d and z of shape N × k.

    This class is Robinson's score. The other models subclass it.
    """

    y: Array
    d: Array
    z: Array
    weights: Array
    nuisances: Nuisances

    name: ClassVar[str] = "Robinson"

    @staticmethod
    def from_regression(y: Array, regressors: Array, weights: Array) -> Score:
        """Return the score of least squares without an intercept, which has no nuisance fit."""
        return Score(y, regressors, regressors, weights, Nuisances([], y, regressors, np.nan, np.zeros(0), regressors))

    def get_title(self) -> str:
        return self.name

    def get_notes(self) -> list[str]:
        """Return the model's own notes for a table."""
        return []

    def compute_outcome_weights(self) -> Array:
        """Return the N × k weights of each row's Y in each effect."""
        _, d, z = self.get_weighted_terms()
        if z.shape[1] == 1:
            return self.apply_weights(z) / (np.abs(np.vecdot(z.T, d.T)) + TINY**0.5)
        norms = np.linalg.norm(z, axis=0)
        return self.apply_weights(z / norms @ np.linalg.inv((d / norms).T @ (z / norms)) / norms)

    def compute_riesz_terms(self, theta: Array, bread_row: Array) -> tuple[Array, Array]:
        """Return each row's error in predicting Y, and terms whose mean is ν², for a sensitivity analysis.

        ν² is the mean square of the Riesz representer of one effect. `bread_row` is that effect's row of J⁻¹.
        """
        representer = self.z @ bread_row
        return self.y - self.d @ theta, 2 * self.compute_mean(representer**2) - representer**2

    @cached_property
    def is_scored(self) -> Array:
        return ~np.isnan(self.y)

    @cached_property
    def n_obs(self) -> int:
        return int(np.count_nonzero(self.is_scored))

    def zero_unscored(self, values: Array) -> Array:
        """Set unscored rows to zero, so that they add nothing to a sum and keep their position in time."""
        return values if self.n_obs == len(values) else np.where(self.is_scored, values.T, 0).T

    def apply_weights(self, values: Array) -> Array:
        """Multiply each row by √w, and set unscored rows to zero. ψ is a product of two such factors."""
        return self.zero_unscored((values.T * np.sqrt(self.weights)).T)

    def get_weighted_terms(self) -> tuple[Array, Array, Array]:
        d = self.apply_weights(self.d)
        return self.apply_weights(self.y), d, d if self.z is self.d else self.apply_weights(self.z)

    def compute_mean(self, values: Array) -> Array:
        return compute_column_means(values[self.is_scored], self.weights[self.is_scored])
