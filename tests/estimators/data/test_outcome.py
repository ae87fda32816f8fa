import numpy as np
import pandas as pd
import pytest

from lib.errors import InputError
from lib.estimators.data.labels import zeros_and_ones


@pytest.mark.parametrize(
    ("values", "event"),
    [
        ([1, 0, None, 1], "1"),
        (["1", "0", "", "1"], "1"),
        (pd.Series([True, False, None, True], dtype="boolean"), "True"),
        ([True, False, None, True], "True"),
        (["Yes", "no", "NA", "YES "], "Yes"),
        (pd.Categorical(["yes", "no", None, "yes"], ["yes", "no"]), "yes"),
        (pd.Categorical(["died", "lived", None, "died"], ["lived", "died"]), "died"),
    ],
)
def test_the_event_is_coded_one_and_named(values, event):
    y, named = zeros_and_ones(values, "y")
    np.testing.assert_array_equal(y, [1, 0, np.nan, 1])
    assert named == event


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([1, 2, 1], "values 1, 2"),
        (pd.Categorical([1, 2, 3]), "values 1, 2, 3"),
        ([0, 0.5, 1], "0.5"),
        (["Dole", "Clinton"], r"I\(y == 'Dole'\)"),
        (["yes", "no", "maybe"], "maybe"),
    ],
)
def test_an_unclear_event_is_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        zeros_and_ones(values, "y")


@pytest.mark.parametrize(("levels", "event"), [([1, 2], 2), (["2", "1"], "1"), ([1, 0], 1)])
def test_a_factor_of_two_numbers_models_the_second_unless_they_are_0_and_1(levels, event):
    y, name = zeros_and_ones(pd.Categorical(levels, levels), "y")
    assert (y.tolist(), name) == ([level == event for level in levels], str(event))
