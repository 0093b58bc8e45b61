"""The result of a model with an instrument."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Self

import numpy as np

from causal.inference.weak_iv import (
    AndersonRubinTest,
    ConfidenceSet,
    compute_first_stage_f,
    get_convex_hull,
    select_moment_dof,
)
from causal.language import InputError
from causal.results.result import DMLResult, NoSensitivityResult
from causal.utils.types import ArrayLike, Statistic


class IVResult(NoSensitivityResult):
    """Its interval and p-value are Anderson–Rubin's. It also has `first_stage_f` and the set `anderson_rubin`."""

    def _make_test(self) -> AndersonRubinTest:
        return AndersonRubinTest(
            self._get_scores(), self.covariance_spec, float(self.theta), float(self.se), self.anderson_rubin_dof
        )

    def _add_model_inference(self) -> Self:
        f_statistics = [rep.first_stage_f for rep in self.reps] or [
            compute_first_stage_f(self.score, self.covariance_spec)
        ]
        result = replace(self, anderson_rubin_dof=select_moment_dof(self._get_scores(), self.covariance_spec))
        test = result._make_test()
        intervals = test.compute_confidence_set(1 - self.ci_level)
        p_value, lower, upper = np.array([test.compute_p_value(), *get_convex_hull(intervals)])[:, None]
        estimate = replace(self.estimate, p_value=p_value, ci_lower=lower, ci_upper=upper)
        first_stage_f = float(np.median(np.array(f_statistics, float)))
        return replace(
            result,
            overidentification_p_value=test.compute_overidentification_p_value(),
            estimate=estimate,
            first_stage_f=first_stage_f,
            anderson_rubin=intervals,
            uses_anderson_rubin=True,
        )

    def confidence_set(self, alpha: float | None = None) -> ConfidenceSet:
        if not self.uses_anderson_rubin:  # stored by release 0.1.0, with a strong instrument
            return (super().ci(alpha),)  # type: ignore[return-value]
        return self._make_test().compute_confidence_set(self._resolve_alpha(alpha))

    def ci(self, alpha: float | None = None, *, joint: bool = False) -> tuple[Statistic, Statistic]:
        return get_convex_hull(self.confidence_set(alpha))

    def contrast(self, matrix: ArrayLike | Mapping[str, ArrayLike]) -> DMLResult:
        raise InputError(
            t"An instrument gives one effect, whose set is Anderson-Rubin's. Rescale D in place of a contrast."
        )
