"""Walk-forward and blocked folds."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from causal import blocked_folds, dml_plr, purged_folds
from tests.helpers import simulate_linear

ROWS = np.arange(300)


@settings(deadline=None, derandomize=True)
@given(st.integers(1, 8), st.integers(0, 10), st.integers(1, 50))
def test_purged_folds_walk_forward(n_splits, horizon, spare):
    n = n_splits + horizon + spare
    folds = purged_folds(n, n_splits, horizon)
    assert len(folds) == n_splits
    assert all(list(train) == list(range(test[0] - horizon)) and len(train) for train, test in folds)
    assert list(np.concatenate([test for _, test in folds])) == list(range(folds[0][1][0], n))


def test_a_fold_left_empty_raises():
    for call in (
        lambda: purged_folds(10, 5, 5),
        lambda: blocked_folds(20, 2, 10),
    ):
        with pytest.raises(ValueError, match="empty"):
            call()
    with pytest.raises(ValueError, match="empty"):
        dml_plr(*simulate_linear(), groups=np.column_stack([ROWS // 3, ROWS % 3]))
