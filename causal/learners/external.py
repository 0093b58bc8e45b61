"""Cross-fit any object that has `fit` and `predict`, through the loop in `dml.py`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from causal import dml, language
from causal.inputs.controls import Controls
from causal.inputs.sample import Sample
from causal.inputs.tables import Table
from causal.language import ArgumentTypeError, InputError
from causal.learners import sklearn_compat
from causal.learners.base import LinearRegressor
from causal.learners.nuisance import CrossFit, NuisanceLearner
from causal.utils.arrays import MAX_WORKING_ELEMENTS
from causal.utils.progress import report_folds
from causal.utils.types import Array, Indices, Split
from causal.utils.warning_utils import call_in_worker, capture_external_warnings, emit_warnings

MAX_UNLEARNED_SHARE = 0.05  # of g, under fixed effects


@dataclass(frozen=True, eq=False)
class ExternalLearner(NuisanceLearner):
    estimator: Any = field(kw_only=True)  # never fitted: each fold fits a copy
    n_jobs: int = field(default=1, kw_only=True)

    def check_sample(self, sample: Sample) -> None:
        super().check_sample(sample)
        if sample.x.is_empty:
            return
        if sample.weights_name and not sklearn_compat.get_weights_keyword(self.estimator):
            raise ArgumentTypeError(
                t"weights were given, but the fit method of '{self.name}' has no sample_weight. Use a learner that "
                t"takes it, such as 'auto' or a forest."
            )
        if sample.absorb and self.accepts_frame and sample.x.frame is not None:
            raise ArgumentTypeError(
                t"With absorb, a learner also needs the mean of each control, and '{self.name}' selects its columns "
                t"by name, type or index. Transform X first, and pass the pipeline's last step."
            )

    def cross_fit(self, sample: Sample, targets: Array, repeats: Sequence[Split]) -> CrossFit:
        predict = self.predict_with_fixed_effects if sample.absorb else self.predict_out_of_fold
        return CrossFit(predict(sample, targets, repeats), [{}] * targets.shape[1])

    def predict_out_of_fold(self, sample: Sample, targets: Array, repeats: Sequence[Split]) -> Array:
        """Return repeats × N × targets predictions, from the controls as they are."""
        self.check_folds(targets, repeats, sample.x.column_count)
        adapter, rows = RowIndexAdapter(self, sample, self.estimator), np.arange(len(sample))
        if self.n_jobs == 1:
            predictions = [[dml.cross_fit(adapter, rows, target, split) for target in targets.T] for split in repeats]
            return np.array(predictions).mT
        from joblib import Parallel, delayed

        tasks = [(r, j, fold) for r, split in enumerate(repeats) for fold in split for j in range(targets.shape[1])]
        outputs = Parallel(self.n_jobs, return_as="generator")(
            delayed(call_in_worker)(language.current, dml.cross_fit, adapter, rows, targets[:, j], [fold])
            for _, j, fold in tasks
        )
        combined = np.full((len(repeats), *targets.shape), np.nan)
        for (prediction, messages), (repeat, column, (_, test)) in zip(outputs, tasks):
            combined[repeat, test, column] = prediction[test]
            emit_warnings(*messages)
            report_folds(1)
        return combined

    def predict_with_fixed_effects(self, sample: Sample, targets: Array, repeats: Sequence[Split]) -> Array:
        """Return predictions that include the fixed effects, so that a stack can evaluate them.

        In Y = θD + g(X) + a + U, demeaning removes the effect a and leaves g(X) less its mean. If g is linear, that is
        a function of the demeaned X. Otherwise it is not, so a flexible learner gets X and the means of X.
        """
        effects, x = sample.fixed_effects, sample.x.table.values
        is_linear = isinstance(self.estimator, LinearRegressor)
        features = sample.demeaned_controls if is_linear else np.hstack([x, x - sample.demeaned_controls])
        transformed = replace(sample, x=Controls(Table("X", features)), absorb=())
        demeaned = targets if self.is_classifier else effects.residualise(targets)
        predictions = self.predict_out_of_fold(transformed, demeaned, repeats)
        if is_linear:
            return predictions + (targets - demeaned)
        # The mean of a level of T rows contains 1/T of each row's own g(X), which demeaning removed from the target.
        # Adding back the means of the prediction and refitting leaves 1/T² unlearned, and so on.
        rows_per_level = max(len(sample) / (effects.sorted_factors[0].max() + 1), 3)
        for _ in range(0 if self.is_classifier else int(np.log(MAX_UNLEARNED_SHARE) / np.log(1 / rows_per_level))):
            for prediction, split in zip(predictions, repeats):
                restored = demeaned + np.nan_to_num(prediction - effects.residualise(prediction))
                prediction[:] = self.predict_out_of_fold(transformed, restored, [split])[0]
        return targets - np.array([effects.residualise(demeaned - prediction) for prediction in predictions])


@dataclass(eq=False)
class RowIndexAdapter:
    """A `dml.Learner` whose X is row indices. It gives the estimator those rows' controls, weights and clusters."""

    learner: ExternalLearner
    sample: Sample
    estimator: Any

    def __sklearn_clone__(self) -> RowIndexAdapter:
        return replace(self, estimator=dml.clone_learner(self.estimator))

    def select_controls(self, rows: Indices) -> Any:
        x = self.sample.x
        if self.learner.accepts_frame and x.frame is not None:
            return x.frame.iloc[rows]
        return x.table.values[np.ix_(rows, x.input_order)] if x.categories else x.table.values[rows]

    def fit(self, rows: Indices, target: Array) -> None:
        x, groups, keywords = self.select_controls(rows), self.sample.groups, {}
        if self.learner.is_classifier:
            self.classes = np.array([target.min(), target.max()])
            target = (target == self.classes[1]).astype(int)
        if groups is not None:
            sklearn_compat.bind_group_splitters(self.estimator, x, target, groups[rows, 0])
        if self.sample.weights_name:
            keywords[str(sklearn_compat.get_weights_keyword(self.estimator))] = self.sample.weights[rows]
        with capture_external_warnings():
            self.estimator.fit(x, target, **keywords)
        report_folds(1)
        if self.learner.is_classifier and not hasattr(self.estimator, "predict_proba"):
            name = self.learner.name
            raise ArgumentTypeError(
                t"'{name}' predicts labels, and DML needs probabilities. Wrap it in CalibratedClassifierCV."
            )

    def predict(self, rows: Indices) -> Array:
        with capture_external_warnings():
            predictions = dml.predict_mean(self.estimator, self.select_controls(rows))
        if len(predictions) != len(rows):
            raise InputError(
                t"The learner made {len(predictions)} predictions for {len(rows)} rows. It must return one prediction "
                t"for each row."
            )
        self.learner.check_predictions(predictions)
        return self.classes[0] + np.ptp(self.classes) * predictions if self.learner.is_classifier else predictions


class BatchedLearner(ExternalLearner):
    """A built-in linear learner, which fits many folds at once. Tests assert that it equals the loop."""

    MIN_BATCH_FOLDS = 5

    def predict_out_of_fold(self, sample: Sample, targets: Array, repeats: Sequence[Split]) -> Array:
        self.check_folds(targets, repeats, sample.x.column_count)
        x, predictions = sample.x.table.values, np.full((len(repeats), *targets.shape), np.nan)
        elements_per_fold = x.shape[1] * min(x.shape) + targets.size
        max_folds = max(MAX_WORKING_ELEMENTS // elements_per_fold, self.MIN_BATCH_FOLDS)
        chunks = [
            (r, split[i : i + max_folds]) for r, split in enumerate(repeats) for i in range(0, len(split), max_folds)
        ]
        chunks_per_batch = max(max_folds // len(chunks[0][1]), 1)
        for start in range(0, len(chunks), chunks_per_batch):
            batch = chunks[start : start + chunks_per_batch]
            by_fold = self.estimator.predict_folds(x, targets, [folds for _, folds in batch], sample.user_weights)
            for (repeat, test), fold_predictions in zip(
                [(r, test) for r, folds in batch for _, test in folds], by_fold
            ):
                self.check_predictions(fold_predictions)
                predictions[repeat, test] = fold_predictions
        return predictions
