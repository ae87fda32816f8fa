from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from lib.errors import InputError
from lib.estimators.data.frames import align
from lib.estimators.data.numbers import numeric

WITH_GAP = [
    [1, None, 3],
    (1, np.nan, 3),
    [1, np.float64("nan"), np.int8(3)],
    ["1", "", " 3 "],
    ["1.0", ".", "3e0"],
    [1, "NA", "+3"],
    [Decimal(1), pd.NA, Decimal(3)],
    np.array([[1], [np.nan], [3]], dtype=np.float16),
    np.array([b"1", b"", b"3"]),
    np.ma.array([1, 2, 3], mask=[0, 1, 0]),
    pd.Series([1, None, 3], dtype="Int8"),
    pd.Series([1, None, 3], dtype="Float32"),
    pd.Series([1, None, 3], dtype="category"),
    pd.Series(["1", None, "3"], dtype="string"),
    pd.DataFrame({"x": [1, None, 3]}),
    pl.Series([1, None, 3]),
    pl.Series([1, None, 3], dtype=pl.Int128),
    pl.Series(["1", None, "3"]),
    pl.DataFrame({"x": [1, None, 3]}),
]


@pytest.mark.parametrize("values", WITH_GAP)
def test_every_container_gives_the_same_floats(values):
    got = numeric(values, "x")
    assert got.dtype == np.float64
    np.testing.assert_array_equal(got, [1, np.nan, 3])


@pytest.mark.parametrize(
    "values",
    [
        [True, None, False],
        ["TRUE", "", "false"],
        pd.Series([True, None, False], dtype="boolean"),
        pl.Series([True, None, False]),
    ],
)
def test_booleans_are_ones_and_zeros(values):
    np.testing.assert_array_equal(numeric(values, "x"), [1, np.nan, 0])


@pytest.mark.parametrize("cell", ["1,5", "1,234", "$12", "45%", "1 000", "007", "unknown", "1_0"])
def test_doubtful_text_is_refused_with_its_column_row_and_value(cell):
    with pytest.raises(InputError) as refusal:
        numeric(pd.Series({"a": "1", "b": cell}), "dose")
    assert all(part in str(refusal.value) for part in ["dose", "'b'", repr(cell)])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([1, np.inf], "infinite in row 1"),
        (np.array([1, 2j]), "complex"),
        (pd.date_range("2020", periods=2), "dates"),
        (np.array([1, 2], dtype="timedelta64[D]"), "durations"),
        (np.ones((2, 2)), "one column"),
        ([[1], [1, 2]], "differ in length"),
        (3.0, "must be a list"),
    ],
)
def test_what_is_not_a_real_number_is_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        numeric(values, "x")


def test_labelled_inputs_follow_the_first():
    a = pd.Series([1, 2, 3], index=list("xyz"))
    got = align({"a": a, "none": None, "b": 10 * a[::-1], "c": {"v": a.iloc[[1, 2, 0]]}})
    assert got["none"] is None
    assert got["b"].tolist() == [10, 20, 30]
    assert got["c"]["v"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("others", "cause"),
    [
        ({"b": [1, 2]}, "a has 3, b has 2"),
        ({"b": pd.Series([1, 2, 3], index=[1, 2, 3])}, "has a row 0"),
        ({"b": pd.Series([1, 2, 3], index=[0, 0, 1])}, "repeated"),
        ({"b": pd.Series([1, 2, 3])[::-1], "c": [1, 2, 3]}, "c has no row labels"),
    ],
)
def test_rows_that_cannot_be_matched_are_refused(others, cause):
    with pytest.raises(InputError, match=cause):
        align({"a": pd.Series([1, 2, 3]), **others})
