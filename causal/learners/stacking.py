"""Short-stacking (Ahrens, Hansen, Schaffer and Wiemann): weight cross-fitted predictions by their held-out error."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from causal.inputs.sample import Sample
from causal.learners.nuisance import CrossFit, NuisanceLearner
from causal.utils.tolerances import COLLINEARITY_TOLERANCE, TINY
from causal.utils.types import Array, Split


def solve_stack_weights(errors: Array, row_mask: Array | None = None, row_weights: Array | None = None) -> Array:
    """Return the non-negative weights, summing to one, that minimise the mean square of `weights @ errors`.

    `errors` is members × N, or members × targets × N for common weights.
    Rows outside `row_mask`, and rows of NaN, are excluded.
    """
    from scipy.optimize import nnls

    is_used = ~np.isnan(errors[(0,) * (errors.ndim - 1)])
    is_used = is_used if row_mask is None else is_used & row_mask
    errors = errors if row_weights is None else errors * np.sqrt(row_weights)
    errors = (errors if is_used.all() else errors[..., is_used]).reshape(len(errors), -1)
    gram = errors @ errors.T
    gram /= gram.diagonal().min() + 1e-20 * gram.diagonal().max() + TINY
    mse = gram.diagonal()
    # Of members with the same errors, the first takes all the weight.
    is_distinct = ~np.tril(mse + mse[:, None] - 2 * gram <= COLLINEARITY_TOLERANCE * mse, -1).any(axis=1)
    root = np.linalg.cholesky((gram + np.diag(COLLINEARITY_TOLERANCE * mse + 1e-20))[is_distinct][:, is_distinct]).T
    # The minimiser of ‖root·v‖² + (1 − Σv)² over v ≥ 0 is proportional to the constrained weights.
    weights = np.zeros(len(gram))
    weights[is_distinct] = nnls(np.vstack([root, np.ones(len(root))]), np.eye(len(root) + 1)[-1], maxiter=1000)[0]
    return weights / weights.sum()


@dataclass(frozen=True, eq=False)
class StackedLearner(NuisanceLearner):
    members: dict[str, NuisanceLearner] = field(kw_only=True)

    def check_sample(self, sample: Sample) -> None:
        for member in self.members.values():
            member.check_sample(sample)

    def cross_fit(self, sample: Sample, targets: Array, repeats: Sequence[Split]) -> CrossFit:
        """Cross-fit each member, and average them with separate weights for each repeat and target."""
        predictions = np.array(
            [member.cross_fit(sample, targets, repeats).predictions for member in self.members.values()]
        )
        errors = (targets - predictions).transpose(1, 3, 0, 2)  # repeats × targets × members × N
        solve = partial(solve_stack_weights, row_mask=sample.arm_mask, row_weights=sample.user_weights)
        weights = np.array([[solve(target) for target in repeat] for repeat in errors])
        stacked = np.einsum("rtm,mrnt->rnt", weights, predictions)
        return CrossFit(stacked, [dict(zip(self.members, row.tolist())) for row in weights.mean(axis=0)])
