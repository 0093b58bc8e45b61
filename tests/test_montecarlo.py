"""`coverage`."""

import joblib
import numpy as np
import pytest
from distributed import Client

from causal import dml_iv, simulate
from causal.montecarlo import coverage
from tests.helpers import assert_close

QUICK = {"n_sims": 24, "T": 200, "learner": "lasso", "world": simulate.policy_multiplier, "progress": False}


def test_coverage_of_a_sample_mean():
    run = coverage(
        2000, 100, 3.0, world=lambda T, effect, seed: (np.random.default_rng(seed).normal(effect, 1, T),),
        estimator=lambda y: (y.mean(), 0.1), progress=False,
    )  # fmt: skip
    for name, truth, error in [("mean_theta", 3, 0.1), ("sd_theta", 0.1, 0.1 / 2**0.5), ("coverage_95", 0.95, 0.218)]:
        assert run[f"{name}_mcse"] == pytest.approx(error / 2000**0.5, rel=0.15)
        assert abs(run[name] - truth) < 3 * run[f"{name}_mcse"]


def test_same_numbers_on_one_core_two_cores_and_a_dask_cluster():
    alone = coverage(**QUICK).thetas
    assert_close(coverage(**QUICK, n_jobs=2).thetas, alone, 1e-12)
    cluster = Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, joblib.parallel_config(backend="dask"):
        assert_close(coverage(**QUICK, n_jobs=-1).thetas, alone, 1e-12)


@pytest.mark.filterwarnings("ignore:In . of 3")
def test_progress_is_shown_and_warnings_are_counted(capsys):
    with pytest.warns(UserWarning, match="In 3 of 3 simulations: A training fold"):
        coverage(3, 35, learner="ridge", world=simulate.policy_multiplier)
    assert "/3" in capsys.readouterr().err


def test_a_truth_in_the_gap_between_two_rays_is_not_covered():
    fits = (dml_iv(*simulate.roles(simulate.instrument_world(200, seed=s, strength=0.05)), "ridge") for s in range(99))
    fit = next(fit for fit in fits if len(fit.anderson_rubin) == 2)
    gap = (fit.anderson_rubin[0][1] + fit.anderson_rubin[1][0]) / 2
    assert coverage(2, 1, gap, world=lambda *_: (), estimator=lambda: fit, progress=False).coverage_95 == 0
