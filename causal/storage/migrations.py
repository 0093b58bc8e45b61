"""Load the pickles of releases 0.1.0 (format 1) and 0.2.0 (format 2), with the numbers that they were saved with.

Those formats name classes and functions that no longer exist. Each name is registered as a placeholder that only
stores its state, and the placeholder of a result then converts itself to the present class.
"""

import re
import sys
from types import ModuleType
from typing import Any, Self

import numpy as np

from causal.inference.covariance import CovarianceSpec
from causal.inference.did_score import CohortCells, DiDScore
from causal.inference.scores import Nuisances, Propensity, Score
from causal.inference.wald import Estimate
from causal.inference.weak_iv import MIN_STRONG_F
from causal.inputs.fixed_effects import FixedEffects
from causal.language import translate
from causal.models import did  # noqa: F401  (it must be loaded before names are added to it)
from causal.models.irm import ATEScore, ATTScore
from causal.models.iv import IVScore
from causal.models.late import LATEScore
from causal.results.did import DiDEffectsResult, DiDResult
from causal.results.iv import IVResult
from causal.results.result import ContrastResult, DMLResult, InteractionResult

RELEASED_NAMES = {
    "causal.dml": "solve meat median_rule estimate",
    "causal.fixed_effects": "FixedEffects",
    "causal.inference.bounds": "Bounds SplitBound",
    "causal.inputs": "Table",
    "causal.models.did": "DiD Cells",
    "causal.models.irm": "ATE ATT",
    "causal.models.iv": "LinearIV LATE",
    "causal.result": "DMLResult",
    "causal.score": "Score Nuisances Propensity Solver",
    "causal.sensitivity": "Sensitivity Ingredients",
    "causal.variance": "Variance",
}
# By the last word of the score's `name` (format 1), or the name of its class (format 2).
SCORE_TYPES: dict[str, type[Score]] = {"Robinson": Score, "Score": Score, "IV": IVScore, "LinearIV": IVScore}
SCORE_TYPES |= {"LATE": LATEScore, "ATE": ATEScore, "ATT": ATTScore, "DiD": DiDScore}


class Placeholder:
    tuple_fields: tuple[Any, ...]  # of a named tuple
    _bounds_without = print  # a pickled Sensitivity names this method of its result, and needs any callable

    def __new__(cls, *tuple_fields: object) -> Self:
        placeholder = super().__new__(cls)
        placeholder.tuple_fields = tuple_fields
        return placeholder

    def __init__(self, *_: object, **__: object) -> None:  # unpickling does not call this
        raise ImportError(
            translate(t"{type(self).__name__} has moved, and remains only to load old pickles. See docs/layout.md.")
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        convert = {"DMLResult": convert_result, "Sensitivity": convert_sensitivity}.get(type(self).__name__)
        converted = convert(state) if convert else None
        self.__dict__ = vars(converted) if converted else state
        if converted:
            self.__class__ = type(converted)  # type: ignore[assignment]


def register_released_names() -> None:
    for module_name, names in RELEASED_NAMES.items():
        module = sys.modules.setdefault(module_name, ModuleType(module_name))
        for name in names.split():
            setattr(module, name, type(name, (Placeholder,), {}))


def convert_score(old: Any) -> Score:
    fit, weights = vars(old.nuisances), getattr(old, "weights", None)
    weights, propensity = np.ones(len(old.y)) if weights is None else weights, fit["propensity"]
    if isinstance(propensity, np.ndarray):  # format 1
        arms = fit["assigned"]
        propensity = Propensity((arms.labels or (arms.role,))[0], arms.values[:, 0], propensity, fit["clip"])
    elif propensity:
        propensity = Propensity(
            propensity.name, propensity.assigned, propensity.raw, propensity.clip, propensity.from_below
        )
    effects = FixedEffects(weights, fit["absorbed"].factors) if fit.get("absorbed") else None
    unchanged = [fit[name] for name in ("split", "residuals_y", "residuals_d", "r2_l", "r2_m", "treatment")]
    nuisances = Nuisances(*unchanged, propensity, fit["instruments"], fit.get("stack_weights"), effects)  # type: ignore[call-arg]
    score_type = SCORE_TYPES[getattr(old, "name", type(old).__name__).split()[-1]]
    if score_type is not DiDScore:
        return score_type(old.y, old.d, old.z, weights, nuisances)
    design = CohortCells(*old.cells.tuple_fields), old.chosen, old.control, old.unmatched, old.by or None
    return DiDScore(old.y, old.d, old.z, weights, nuisances, *design)


def convert_result(state: dict[str, Any]) -> DMLResult:
    score, names = convert_score(state["score"]), state["treatment_names"]
    renamed = {"absorbed": "absorbed_dof", "jackknife": "uses_jackknife", "borrowed": "imputed_share"}
    statistics = {name: np.atleast_1d(state[name]) for name in ("theta", "p_value", "ci_lower", "ci_upper")}
    fields = {
        name: state[name] for name in ("ci_level", "learner", "learner_m", "outcome_name", "treatment_names", "reps")
    }
    fields |= {
        "weights_name": state.get("weights_name"),
        "absorbed_names": state.get("absorbed_names", ()),
        "row_labels": None if state["rows"] is None else state["rows"].index,
        "estimate": Estimate(cov=np.atleast_2d(state["cov"]), dof=state["dof"], **statistics),
        "score": score,
        "covariance_spec": CovarianceSpec(**{renamed.get(key, key): v for key, v in vars(state["variance"]).items()}),
        "high_leverage_units": tuple(
            (name, label, int(percent) / 100)
            for name, listed in state.get("decisive", ())
            for label, percent in re.findall(r"(.*?) \((\d+)%\)(?:, |$)", listed, re.DOTALL)
        ),
    }
    if state.get("contrasted"):
        return ContrastResult(**fields, matrix=state["contrasted"][0], source=state["contrasted"][1])
    if state.get("parts"):
        return DiDEffectsResult(**fields, components=state["parts"])
    if isinstance(score, DiDScore):
        return DiDResult(**fields)
    if (f := state["first_stage_f"]) is not None:
        is_robust = state.get("by_anderson_rubin", f < MIN_STRONG_F)  # format 1 used the set only if weak
        return IVResult(
            **fields, first_stage_f=f, anderson_rubin=state["anderson_rubin"], uses_anderson_rubin=is_robust
        )
    is_interacted = getattr(state["score"], "grouped", len(names) != score.nuisances.treatment.shape[1])
    return InteractionResult(**fields) if is_interacted else DMLResult(**fields)


def convert_sensitivity(state: dict[str, Any]) -> object:
    if "without" in state:  # format 2
        result, index = state["without"].args
        state = state | {"result": result, "treatment": result.treatment_names[index]}
    return state["result"].sensitivity(state["cf_y"], state["cf_d"], state["rho"], treatment=state["treatment"])
