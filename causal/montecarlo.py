"""Measure the bias and coverage of an estimator over repeated draws of a simulated world."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from causal import language
from causal.inference.wald import compute_critical_value
from causal.inputs.tables import is_pandas
from causal.language import InputError, translate
from causal.learners.factory import LearnerSpec
from causal.models.plr import dml_plr
from causal.results.result import DMLResult
from causal.simulate import nonlinear_world, roles
from causal.utils.checks import check_count
from causal.utils.types import Array, Series, Statistic
from causal.utils.warning_utils import (
    call_in_worker,
    capture_external_warnings,
    emit_warning,
    get_warning_key,
)

type World = Callable[[int, float, int], object]
type Estimator = Callable[..., object]

STATISTICS = ("mean_theta", "sd_theta", "mean_se", "coverage_95")


@dataclass(frozen=True, repr=False, eq=False)
class Coverage:
    """Four statistics, the Monte Carlo standard error of each (`..._mcse`), and the draws."""

    true_effect: float
    mean_theta: float
    sd_theta: float
    mean_se: float
    coverage_95: float
    mean_theta_mcse: float
    sd_theta_mcse: float
    mean_se_mcse: float
    coverage_95_mcse: float
    thetas: Array
    ses: Array
    covered: Array

    def __getitem__(self, name: str) -> Statistic:
        return vars(self)[name]

    def to_series(self) -> Series:
        import pandas as pd

        return pd.Series({name + suffix: self[name + suffix] for name in STATISTICS for suffix in ("", "_mcse")})

    def __repr__(self) -> str:
        lines = [f"{name:12}{self[name]:10.3f} ± {self[name + '_mcse']:.3f}" for name in STATISTICS]
        return "\n".join([translate(t"{len(self.thetas)} simulations, true effect {self.true_effect:g}"), *lines])


def evaluate_fit(fit: Any, truth: float) -> tuple[float, float, bool]:
    """Return θ, its standard error, and whether the 95% interval covers `truth`. `fit` may be a (theta, se) pair."""
    theta, se = fit if isinstance(fit, tuple) else (fit.theta, fit.se)
    if np.size(theta) != 1 or not np.isfinite([theta, se]).all():
        raise InputError(t"The estimator must give one finite effect, got {theta}. Return one (theta, se) pair.")
    if isinstance(fit, DMLResult):
        return theta, se, any(lower <= truth <= upper for lower, upper in fit.confidence_set(0.05))
    return theta, se, abs(theta - truth) <= compute_critical_value(0.05, getattr(fit, "dof", np.inf)) * se


def run_simulation(
    world: World, estimator: Estimator, T: int, effect: float, seed: int, options: dict[str, Any]
) -> tuple[float, ...]:
    data: Any = world(T, effect, seed)
    truth = effect
    if is_pandas(data):
        truth = data.attrs.get("att", truth) if options.get("score") == "ATT" else truth
        by_name = [name for name in ("groups", "weights", "absorb") if isinstance(options.get(name), str | list)]
        options = options | {name: data[options[name]] for name in by_name}
        data = roles(data)
    with capture_external_warnings():
        fit = estimator(*data, **options)
    return *evaluate_fit(fit, truth), truth


def coverage(
    n_sims: int = 200,
    T: int = 1000,
    true_effect: float = -5.0,
    learner: LearnerSpec | None = None,
    *,
    world: World = nonlinear_world,
    estimator: Estimator = dml_plr,
    seed: int = 0,
    n_jobs: int = 1,
    progress: bool = True,
    **options: object,
) -> Coverage:
    """Measure the bias, standard deviation, mean standard error and coverage of an estimator.

    Parameters
    ----------
    n_sims, T, true_effect : int, int, float
        The number of simulations, their sample size, and the true effect.
    learner : str, estimator, list or dict, optional
        Passed to `estimator`, if given.
    world : callable
        Called as `world(T, true_effect, seed)`. Returns a frame like those of `causal.simulate`, or a tuple of arrays.
    estimator : callable
        Called with the world's (Y, D, X) and `options`. Returns a result, or (theta, se).
    seed : int
        Determines every draw, for any `n_jobs` and any joblib backend.
    n_jobs, progress : int, bool
        The number of joblib workers, and whether to show a progress bar.
    options : keywords
        For `estimator`. `groups`, `weights` and `absorb` may name columns of the world. With `score="ATT"`, the true
        effect is the world's attrs["att"].

    Returns
    -------
    Coverage

    Examples
    --------
    >>> from causal.simulate import policy_multiplier
    >>> coverage(50, 500, 1.75, "lasso", world=policy_multiplier, progress=False).coverage_95 > 0.85
    True
    """
    from joblib import Parallel, delayed
    from tqdm import tqdm

    check_count("n_sims", n_sims, 2)
    options |= {} if learner is None else {"learner": learner}
    tasks = (
        delayed(call_in_worker)(language.current, run_simulation, world, estimator, T, true_effect, draw_seed, options)
        for draw_seed in np.random.SeedSequence(seed).generate_state(n_sims).tolist()
    )
    outputs = Parallel(n_jobs, return_as="generator")(tasks)
    outcomes, messages = zip(*tqdm(outputs, total=n_sims, disable=not progress, leave=False, unit=translate(t"fit")))

    warnings_by_draw = [{get_warning_key(message): message for message in draw} for draw in messages]
    for key, count in Counter(key for draw in warnings_by_draw for key in draw).items():
        example = next(draw[key] for draw in warnings_by_draw if key in draw)
        emit_warning(t"In {count} of {n_sims} simulations: {example}")

    thetas, ses, covered, truths = np.array(outcomes, float).T
    sd, root_n = thetas.std(ddof=1), np.sqrt(n_sims)
    sd_mcse = ((thetas - thetas.mean()) ** 2).std(ddof=1) / root_n / (2 * sd) if sd else 0.0
    return Coverage(
        true_effect=float(truths[0]),
        mean_theta=float(thetas.mean()),
        sd_theta=float(sd),
        mean_se=float(ses.mean()),
        coverage_95=float(covered.mean()),
        mean_theta_mcse=float(sd / root_n),
        sd_theta_mcse=float(sd_mcse),
        mean_se_mcse=float(ses.std(ddof=1) / root_n),
        coverage_95_mcse=float(covered.std() / root_n),
        thetas=thetas,
        ses=ses,
        covered=covered > 0,
    )
