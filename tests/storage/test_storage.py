"""The present pickle format."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

from causal import DMLResult, dml_plr, storage
from causal.inference.scores import Score
from causal.models.aipw import AIPWScore
from causal.results.result import NoSensitivityResult
from tests.helpers import assert_same_fit, simulate_survey
from tests.released import record_results

FITS = [
    record_results.fit_partially_linear_models,
    record_results.fit_interactive_models,
    record_results.fit_difference_in_differences,
]


class RecordingUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        self.names.add(f"{module}.{name}")
        return super().find_class(module, name)


@pytest.fixture(scope="module", params=FITS)
def results(request):
    return dict(request.param())


def test_pickle_names_only_the_loader_and_numpy(results):
    unpickler = RecordingUnpickler(io.BytesIO(pickle.dumps(results)))
    unpickler.names = set()
    unpickler.load()
    assert {name for name in unpickler.names if not name.startswith("numpy")} == {"causal.storage.load_result"}


def test_round_trip_keeps_types_tables_and_statistics(results):
    for name, loaded in pickle.loads(pickle.dumps(results)).items():
        assert type(loaded) is type(results[name])
        assert record_results.collect_tables(loaded) == record_results.collect_tables(results[name])
        actual, expected = map(record_results.collect_statistics, (loaded, results[name]))
        assert actual.keys() == expected.keys()
        for statistic in expected.keys() - ({"groups"} if loaded.absorbed_names else set()):  # those need a refit
            np.testing.assert_allclose(actual[statistic], expected[statistic], rtol=1e-12)


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2020", periods=300, tz="UTC"),
        pd.period_range("2020Q1", periods=300),
        pd.MultiIndex.from_product([range(100), list("abc")]),
    ],
)
def test_round_trip_keeps_the_row_labels(index):
    y, d, x = (part.set_axis(index) for part in simulate_survey())
    fit = dml_plr(y, d, x, "ridge")
    loaded = pickle.loads(pickle.dumps(fit))
    assert_same_fit(loaded.group_effects(x.owner), fit.group_effects(x.owner))
    with pytest.raises(ValueError, match="index of labels"):
        loaded.group_effects(x.owner.iloc[::-1])


def test_later_format_raises():
    with pytest.raises(ValueError, match="Upgrade dml-course"):
        storage.load_result(storage.FORMAT + 1, {})


def list_subclasses(base):
    return {base}.union(*map(list_subclasses, base.__subclasses__()))


def test_every_result_and_score_class_has_a_tag():
    assert list_subclasses(DMLResult) - {NoSensitivityResult} <= set(storage.RESULT_TYPES.values())
    assert list_subclasses(Score) - {AIPWScore} <= set(storage.STORED_TYPES.values())
