"""Results that were pickled with a release load whole. See tests/released/record_results.py."""

import json
import pickle
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest

from tests.helpers import ROOT
from tests.released.record_results import collect_sensitivity, collect_statistics, collect_tables

RELEASED = ROOT / "tests/released"
EXPECTED = {
    f"{path.parent.name}/{name}": expected
    for path in sorted(RELEASED.glob("version_*/shown.json"))
    for name, expected in json.loads(path.read_text("utf-8")).items()
}
# These are computed on request, and the release computed them wrongly: see CHANGELOG.md.
CORRECTED = {("version_2/plr_absorb_weights", "groups"), ("version_2/blp", "contrast")}
WALD_NOTE = re.compile(r"; Wald interval: [^\]]*\]|\n[^\n;]*Wald interval: [^\n;]*(?=\n)")  # the releases had none


@pytest.fixture(params=["as released", "saved again"])
def load_result(request):
    def load(name):
        result = pickle.loads((RELEASED / f"{name}.pickle").read_bytes())
        return result if request.param == "as released" else pickle.loads(pickle.dumps(result))

    return load


@pytest.mark.parametrize("name", EXPECTED)
def test_pickled_result_keeps_its_statistics(load_result, name):
    actual = collect_statistics(load_result(name))
    for statistic, expected in EXPECTED[name]["figures"].items():
        if (name, statistic) in CORRECTED:
            continue
        np.testing.assert_allclose(actual[statistic], expected, rtol=1e-8, err_msg=statistic)


@pytest.mark.parametrize("name", EXPECTED)
def test_pickled_result_keeps_its_tables(load_result, name):
    actual = collect_tables(load_result(name))
    for format_name, expected in EXPECTED[name]["tables"].items():
        if "much of the weight behind" not in expected:
            assert WALD_NOTE.sub("", actual[format_name]) == expected
        else:  # that note has since been reworded, to one sentence for each unit
            assert actual[format_name].partition("Outcome:")[0] == expected.partition("Outcome:")[0]


@pytest.mark.parametrize("name", EXPECTED)
def test_pickled_result_keeps_its_high_leverage_units(load_result, name):
    expected = re.findall(r"(\w+) \((\d+%)\)", EXPECTED[name]["tables"]["summary"])
    assert re.findall(r"'(\w+)' has (\d+%) of the leverage", load_result(name).summary()) == expected


@pytest.mark.parametrize("name", EXPECTED)
def test_pickled_result_can_be_plotted(load_result, name):
    result, kinds = load_result(name), ["forest"]
    if not re.search("contrast|did", name):
        kinds.append("residuals")
    if re.search("did(_event)?$", name):
        kinds.append("event")
    if result.propensity is not None:
        kinds.append("overlap")
    assert all(result.plot(kind).has_data() for kind in kinds)
    plt.close("all")


def test_pickled_sensitivity_keeps_its_bounds(load_result):
    sensitivity, expected = load_result("version_2/sensitivity")
    np.testing.assert_allclose(collect_sensitivity(sensitivity), expected, rtol=1e-8)
