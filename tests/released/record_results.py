"""Pickle a result of each kind, with its statistics and tables.

Usage, with the release's `causal` installed: python record_results.py OUTPUT_DIRECTORY
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np

import causal
from causal import simulate

STORED_STATISTICS = [
    "theta", "se", "p_value", "ci_lower", "ci_upper", "cov", "dof", "n_obs", "n_rep", "r2_l", "r2_m",
    "clipped_share", "first_stage_f", "anderson_rubin",
]  # fmt: skip
SENSITIVITY_STATISTICS = ["theta_lower", "theta_upper", "ci_lower", "ci_upper", "robustness_value_ci"]


def collect_statistics(fit):
    """Return the stored statistics of `fit`, and those that its methods compute from the stored arrays."""
    statistics = {name: getattr(fit, name) for name in STORED_STATISTICS}
    statistics |= {"ci": fit.ci(0.2), "reps": [rep.se for rep in fit.reps], "residuals": fit.residuals_y[:5]}
    statistics["statsmodels"] = causal.cross_check(fit)["theirs"]
    methods = {
        "bounds": lambda: np.take(collect_sensitivity(fit.sensitivity(0.05, 0.02)), [0, 2, 3, 4]),
        "groups": lambda: fit.group_effects(np.arange(len(fit.residuals_y)) % 2).theta,
        "cohorts": lambda: fit.effects("cohort").theta,
        "contrast": lambda: fit.contrast(np.ones(len(fit.treatment_names))).theta,
        "stack_weights": lambda: fit.stack_weights,
        "propensity": lambda: fit.propensity,
    }
    for name, method in methods.items():
        try:
            statistics[name] = method()
        except ValueError:  # not defined for this kind of result
            continue
    return {name: np.asarray(value, float).tolist() for name, value in statistics.items() if value is not None}


def collect_sensitivity(sensitivity):
    return [getattr(sensitivity, name) for name in SENSITIVITY_STATISTICS]


def collect_tables(fit):
    return {name: getattr(fit, name)() for name in ("summary", "to_markdown", "to_latex", "to_typst")}


def fit_partially_linear_models():
    panel = simulate.factor_panel(20, n_assets=6)
    Y, D, X = simulate.roles(panel)
    weights = (panel.asset % 4).rename("population")  # zero for two of the six assets
    plr = causal.dml_plr(Y, D, X, n_folds=2, n_rep=3, groups=panel.date)
    absorbed = causal.dml_plr(Y, D, X, n_folds=2, n_rep=2, absorb=panel[["date", "asset"]], weights=weights)
    yield "plr", plr
    yield "plr_one_split", plr.reps[1]
    yield "plr_absorb_weights", absorbed
    yield "plr_two_way", causal.dml_plr(Y, D, X, "lasso", n_folds=2, groups=panel[["date", "asset"]])
    yield "plr_stack", causal.dml_plr(Y, panel[["signal", "size"]], X[["value"]], ["ridge", "ols"], cov_type="HC1")
    yield "plr_walk_forward", causal.dml_plr(Y, D, X, "ridge", splits=causal.purged_folds(120, 3, 2), hac_lags=2)
    yield "plr_no_controls", causal.dml_plr(Y[:20], D[:20] ** 3, None)
    yield "blp", (blp := plr.blp(X[["value"]]))
    yield "contrast", blp.contrast({"low": [1, -1], "high": [1, 1]})
    yield "groups_absorb", absorbed.group_effects(panel.date % 2)
    yield "weak_iv", causal.dml_iv(*simulate.roles(simulate.instrument_world(120, strength=0.1)), n_folds=2, n_rep=2)
    Y, D, Z, X = simulate.roles(simulate.instrument_world(120, strength=1))
    instruments = np.column_stack([Z, Z**3])
    yield "iv_absorb_weights", causal.dml_iv(Y, D, instruments, X, "ridge", absorb=panel.asset, weights=weights + 1)


def fit_interactive_models():
    program = simulate.roles(simulate.program_world(150))
    yield "ate", (ate := causal.dml_irm(*program, n_folds=2, n_rep=2, clip=0.2))
    yield "att_weights", causal.dml_irm(*program, "lasso", score="ATT", weights=np.arange(150) % 5)
    yield "groups_ate", ate.group_effects(np.arange(150) % 3)
    yield "late", causal.dml_late(*simulate.roles(simulate.compliance_world(150)), n_folds=2, n_rep=2)


def fit_difference_in_differences():
    rng = np.random.default_rng(0)
    unit, time = np.divmod(np.arange(60 * 4), 4)
    first_period = np.repeat([1, 2, 3, 4], [1, 18, 11, 30])  # the first cohort has one unit
    X, D = rng.normal(size=(240, 2)), 1.0 * (time >= first_period[unit])
    Y = D + X[:, 0] * time + rng.normal(size=240)
    did = causal.dml_did(Y, D, X, "ridge", unit=unit, time=2000 + time, n_folds=3, n_rep=2)
    yield "did", did
    yield "did_event", (event := did.effects("event"))
    yield "did_cells", did.effects("cell")
    yield "did_contrast", event.contrast(np.eye(len(event.theta))[:2])
    options = {"control": "not_yet", "weights": unit % 7, "groups": unit % 20}
    yield "did_not_yet_weights", causal.dml_did(Y, D, None, unit=unit, time=time, **options)


def record_results(output_directory):
    output_directory.mkdir(parents=True, exist_ok=True)
    fits = dict([*fit_partially_linear_models(), *fit_interactive_models(), *fit_difference_in_differences()])
    expected = {name: {"figures": collect_statistics(fit), "tables": collect_tables(fit)} for name, fit in fits.items()}
    for name, fit in fits.items():
        (output_directory / f"{name}.pickle").write_bytes(pickle.dumps(fit))
    (output_directory / "shown.json").write_text(json.dumps(expected, ensure_ascii=False, indent=0) + "\n", "utf-8")
    sensitivity = fits["plr"].sensitivity(0.1, 0.05, 0.5)
    (output_directory / "sensitivity.pickle").write_bytes(pickle.dumps((sensitivity, collect_sensitivity(sensitivity))))


if __name__ == "__main__":
    record_results(Path(sys.argv[1]))
