"""The interface through which models cross-fit any learner."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from causal.inputs.fixed_effects import FixedEffects
from causal.inputs.fold_leakage import find_large_hidden_effects
from causal.inputs.sample import Sample
from causal.language import InputError
from causal.utils.types import Array, Indices, Split
from causal.utils.warning_utils import emit_warning

type StackWeights = dict[str, float]  # the weight of each member of a stack, averaged over the splits

POOR_R_SQUARED = -0.2  # out of fold: clearly worse than predicting the mean


class CrossFit(NamedTuple):
    predictions: Array  # repeats × N × targets, with NaN in rows that are in no test set
    stack_weights: list[StackWeights]  # for each target; empty unless the learner is a stack


@dataclass(frozen=True, eq=False)
class NuisanceLearner(ABC):
    name: str
    is_classifier: bool = False
    accepts_frame: bool = False
    accepts_nan: bool = False
    supports_high_dimensional: bool = False  # it does not interpolate when there are more controls than rows

    @abstractmethod
    def cross_fit(self, sample: Sample, targets: Array, repeats: Sequence[Split]) -> CrossFit:
        """Predict each column of the N × targets matrix out of fold, from the sample's controls."""

    def check_sample(self, sample: Sample) -> None:
        """Raise an error if this learner cannot use the sample's controls or weights."""
        sample.x.check_values(self.accepts_frame and not sample.absorb, self.accepts_nan and not sample.absorb)

    def find_absorbed_effects(self, sample: Sample, split: Split) -> FixedEffects:
        """Return the effects that this learner cannot learn in `split`, for least squares to remove."""
        return find_large_hidden_effects(sample, split)

    def get_absorbed_factors(self, sample: Sample) -> tuple[Indices, ...]:
        """Return the factors that least squares removes in every split."""
        return sample.fixed_effects.factors

    def find_duplicate_rows(self, sample: Sample) -> Indices | None:
        """Return a code for each distinct row, if duplicates must stay in one fold."""
        return None

    def get_default_n_rep(self, sample: Sample) -> int:
        return 1

    def check_folds(self, targets: Array, repeats: Sequence[Split], control_count: int) -> None:
        """Warn of a training set that the learner may interpolate. Raise InputError if a classifier lacks a class."""
        training_sets = [train for split in repeats for train, _ in split]
        row_count = min(map(len, training_sets))
        if row_count <= control_count + 1 and not (self.supports_high_dimensional or self.accepts_frame):
            emit_warning(
                t"A training fold has {row_count} rows for {control_count} controls, so '{self.name}' may fit it "
                t"exactly and leave confounding in the residuals. Use more folds (not fewer), fewer controls, or the "
                t"default learner."
            )
        if not self.is_classifier:
            return
        if ((targets != targets.min(axis=0)) & (targets != targets.max(axis=0))).any():
            raise InputError(
                t"'{self.name}' is a classifier, but the column it must predict is not binary. Pass a regressor for "
                t"that column: `learner` predicts Y, and `learner_m` predicts D."
            )
        for number, train in enumerate(training_sets):
            if (np.ptp(targets[train], axis=0) == 0).any():
                raise InputError(
                    t"A class is missing from training fold {number}, so the classifier '{self.name}' cannot learn "
                    t"it. Use more folds, stratified splits, or more rows of the rare class."
                )

    def check_predictions(self, predictions: Array) -> None:
        if not np.isfinite(predictions).all():
            raise InputError(
                t"The learner '{self.name}' made non-finite predictions (NaN or inf). Scale X, regularise the "
                t"learner, or choose another."
            )


class MeanLearner(NuisanceLearner):
    """Predicts the training mean. It serves when there are no controls, or the target is constant."""

    def cross_fit(self, sample: Sample, targets: Array, repeats: Sequence[Split]) -> CrossFit:
        demeaned = sample.fixed_effects.residualise(targets)
        predictions = np.full((len(repeats), *targets.shape), np.nan)
        for prediction, split in zip(predictions, repeats):
            for train, test in split:
                prediction[test] = np.average(demeaned[train], axis=0, weights=sample.weights[train])
        return CrossFit(predictions + (targets - demeaned), [{}] * targets.shape[1])


MEAN_LEARNER = MeanLearner("none")
