"""Progress is shown only when a fit is slow."""

from functools import partial

import pytest
import tqdm
from sklearn.linear_model import LinearRegression

from causal import dml_plr
from causal.utils import progress
from tests.helpers import simulate_linear


@pytest.mark.parametrize("learner", ["auto", LinearRegression()], ids=["auto", "external"])
@pytest.mark.parametrize("delay", [0, 1000])
def test_folds_are_counted_after_the_delay(learner, delay, monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY_SECONDS", delay)
    monkeypatch.setattr(tqdm, "tqdm", partial(tqdm.tqdm, disable=False))
    dml_plr(*simulate_linear(), learner, n_rep=2)
    output = capsys.readouterr()
    assert not output.out and ("Folds fitted" in output.err) == (delay == 0)
