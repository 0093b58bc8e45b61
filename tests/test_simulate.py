"""The simulated worlds."""

import pytest

from causal import dml_irm, dml_plr, simulate
from causal.montecarlo import coverage
from tests.helpers import assert_close


@pytest.mark.parametrize(
    "name", ["quadratic_world", "policy_multiplier", "nonlinear_world", "order_book", "factor_panel"]
)
def test_worlds_are_seeded_and_hold_the_effect_asked_for(name):
    world = getattr(simulate, name)
    assert world(50, seed=1).equals(world(50, seed=1)) and not world(50, seed=1).equals(world(50, seed=2))
    frame = world(100 if name == "factor_panel" else 2000, 3.0)
    fit = dml_plr(*simulate.roles(frame), groups=frame.get("date"), hac_lags=30 if name == "order_book" else None)
    assert abs(fit.theta - frame.attrs["true_effect"]) < 3.5 * fit.se < 0.3


def test_the_att_of_the_programme_is_that_of_its_participants():
    frame = simulate.program_world(400_000)
    assert_close(frame.attrs["att"], 1 + 0.5 * frame.x0[frame.program == 1].mean(), 0.005)
    run = coverage(2, 300, 1, world=simulate.program_world, estimator=dml_irm, score="ATT", progress=False)
    assert run.true_effect == frame.attrs["att"]
