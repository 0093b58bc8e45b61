"""What the default's three learners share: the repeats, and stacking the candidates."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from causal.inputs import duplicates, fold_leakage
from causal.inputs.fixed_effects import FixedEffects
from causal.inputs.sample import Sample
from causal.learners.auto.candidates import CandidateFitter
from causal.learners.nuisance import CrossFit, NuisanceLearner, StackWeights
from causal.learners.stacking import solve_stack_weights
from causal.utils.progress import report_folds
from causal.utils.tolerances import TINY
from causal.utils.types import Array, Indices, Split

type SplitFit = tuple[Array, list[StackWeights]]  # k × N residuals, and each target's stack weights


class AutoLearner(NuisanceLearner):
    def find_absorbed_effects(self, sample: Sample, split: Split) -> FixedEffects:
        return fold_leakage.find_all_hidden_effects(sample, split)

    def get_absorbed_factors(self, sample: Sample) -> tuple[Indices, ...]:
        return sample.factor_effects.factors

    def find_duplicate_rows(self, sample: Sample) -> Indices | None:
        return duplicates.find_duplicate_rows(sample) if sample.hac_lags is None else None

    def get_default_n_rep(self, sample: Sample) -> int:
        """Repeat the split more often the fewer the rows or clusters, since it then matters more."""
        unit_count = min((len(cluster.levels) for cluster in sample.clusters), default=len(sample))
        if unit_count > 5000 or len(sample) > 50_000:
            return 1
        return 9 if len(sample) <= 150 else 5

    @abstractmethod
    def make_fitter(self, sample: Sample) -> CandidateFitter:
        """Prepare the features that all splits share."""

    def cross_fit(self, sample: Sample, targets: Array, repeats: Sequence[Split]) -> CrossFit:
        fitter = self.make_fitter(sample)
        centred = fitter.effects.residualise(targets - targets.mean(axis=0))
        scale = centred.std(axis=0) + TINY
        fits = []
        for split in repeats:
            fits.append(self.cross_fit_split(sample, fitter, centred / scale, split))
            report_folds(len(split))
        residuals, weights = zip(*fits)
        return CrossFit(targets - np.array(residuals).mT * scale, [average_weights(target) for target in zip(*weights)])

    @abstractmethod
    def cross_fit_split(self, sample: Sample, fitter: CandidateFitter, targets: Array, split: Split) -> SplitFit:
        """Cross-fit the N × k standardised `targets` on one split."""


def add_member(weights: StackWeights, name: str, share: float) -> StackWeights:
    return {key: (1 - share) * weight for key, weight in weights.items()} | {name: share} if share else weights


def average_weights(by_split: Sequence[StackWeights]) -> StackWeights:
    names = dict.fromkeys(name for weights in by_split for name in weights)
    return {name: sum(weights.get(name, 0) for weights in by_split) / len(by_split) for name in names}


def stack_candidates(
    errors: Array, names: Iterable[str], sample: Sample, outliers: Indices
) -> tuple[Array, StackWeights]:
    """Return the best combination of versions × candidates × … × N errors, and each candidate's weight in it.

    A model of one arm is evaluated on that arm's rows. It must also predict the outliers of the other arm, so those
    rows help to choose between the versions. Their errors are taken net of the median difference between the arms.
    """
    arm, row_weights = sample.arm_mask, sample.user_weights
    weights = solve_stack_weights(errors.reshape(-1, *errors.shape[2:]), arm, row_weights).reshape(errors.shape[:2])
    residuals, candidate_weights = np.tensordot(weights, errors, 2), weights.sum(axis=0)
    if arm is not None and len(outliers) and (is_other_arm := ~arm & ~np.isnan(np.atleast_2d(residuals)[0])).any():
        versions, row_mask = np.tensordot(candidate_weights, errors, (0, 1)), arm.copy()
        row_mask[outliers] = True
        evaluated = versions - np.median(versions[..., is_other_arm], axis=-1, keepdims=True) * is_other_arm
        residuals = np.tensordot(solve_stack_weights(evaluated, row_mask, row_weights), versions, 1)
    return residuals, dict(zip(names, candidate_weights.tolist()))
