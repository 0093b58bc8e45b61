"""Reading and naming contrasts."""

import numpy as np
import pandas as pd
import pytest

from causal.inference.contrasts import read_contrasts

NAMES = ("a", "b", "c d", "e")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ([0, 1, 0, 0], "b"),
        ([0, 0, 1, 0], "c d"),
        ([2, 0, 0, 0], "2·a"),
        ([1, -1, 0, 0], "a - b"),
        ([0.5, 0.5, -1, 0], "0.5·a + 0.5·b - [c d]"),
        ([1, 1, 1, 1], "contrast 1"),
    ],
)
def test_a_contrast_is_named_by_its_formula(row, expected):
    assert read_contrasts(row, NAMES)[1] == (expected,)


def test_a_frame_without_labels_is_read_by_position():
    values, names = read_contrasts(pd.DataFrame([[1, -1, 0, 0]]), NAMES)
    assert values.tolist() == [[1, -1, 0, 0]] and names == ("a - b",)


def test_a_frames_index_names_the_contrasts():
    assert read_contrasts(pd.DataFrame({"b": [1], "a": [-1]}, ["gap"]), NAMES)[1] == ("gap",)


def test_integer_labels_that_name_effects_are_read_as_names():
    assert read_contrasts(pd.DataFrame([[3, 5]]), ("1", "0"))[0].tolist() == [[5, 3]]


def test_one_row_of_zeros_raises():
    with pytest.raises(ValueError, match="not all zero"):
        read_contrasts(np.array([[1, 0, 0, 0], [0, 0, 0, 0]]), NAMES)
