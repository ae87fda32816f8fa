import numpy as np
import pandas as pd
import polars as pl
import pytest

from lib.errors import InputError
from lib.estimators.data.labels import encode, encode_together

NAMES = ["Cy", " bob", "", "Ann", "Cy\u00a0"]


@pytest.mark.parametrize(
    "container",
    [list, tuple, np.array, pd.Series, pl.Series, lambda v: np.repeat(v, 2)[::2]],
)
def test_labels_are_stripped_and_sorted_whatever_their_case(container):
    codes, levels = encode(container(NAMES), "who")
    assert levels.tolist() == ["Ann", "bob", "Cy"]
    assert codes.tolist() == [2, 1, -1, 0, 2]


@pytest.mark.parametrize(
    "values",
    [
        pd.Categorical(["high", None, "low"], ["low", "unused", "high"]),
        pl.Series(["high", None, "low"], dtype=pl.Enum(["low", "unused", "high"])),
    ],
)
def test_a_categorical_keeps_its_order_and_loses_unused_levels(values):
    codes, levels = encode(values, "dose")
    assert (codes.tolist(), levels.tolist()) == ([1, -1, 0], ["low", "high"])


def test_invisible_differences_make_no_new_label():
    assert encode(["A B", "A\u00a0B", "A  B", "\ufeffA B"], "who")[1].tolist() == ["A B"]


def test_integers_stay_integers_beside_a_missing_value():
    codes, levels = encode(np.array([10, np.nan, 9]), "id")
    assert (codes.tolist(), list(map(str, levels))) == ([1, -1, 0], ["9", "10"])


def test_na_is_missing_among_numbers_and_a_label_among_words():
    assert encode(["1", "NA", "2"], "id")[0].tolist() == [0, -1, 1]
    assert encode(["EU", "NA", "nan"], "region")[0].tolist() == [0, 1, -1]


@pytest.mark.parametrize("twins", [["Ann", "ann"], [1, "1"], ["A", "Ａ"], ["Jr", "Jr."]])
def test_twin_spellings_are_refused(twins):
    with pytest.raises(InputError, match="differ only by"):
        encode(twins, "who")


def test_long_identifiers_are_exact_or_refused():
    ids = [2**60, 2**60 + 1]
    assert encode(ids, "id")[0].tolist() == [0, 1]
    with pytest.raises(InputError, match="too large"):
        encode(np.array(ids, dtype=float), "id")


@pytest.mark.parametrize("shift", [0, -3, 100])
def test_integers_are_numbered_in_order_whatever_their_range(shift):
    codes, levels = encode(np.array([4, 1, 4, 2, 1], dtype=np.int8) + shift, "firm")
    assert codes.tolist() == [2, 0, 2, 1, 0]
    assert levels.tolist() == [1 + shift, 2 + shift, 4 + shift]


def test_codes_do_not_share_the_callers_memory():
    given = np.array([1, 0, 2, 1])
    codes, _ = encode(given, "firm")
    given[:] = 0
    assert codes.tolist() == [1, 0, 2, 1]


def test_every_kind_of_gap_in_a_list_of_names_is_missing():
    codes, levels = encode(["Bob", None, np.nan, pd.NA, pd.NaT, "Ann"], "who")
    assert (codes.tolist(), levels.tolist()) == ([1, -1, -1, -1, -1, 0], ["Ann", "Bob"])


def test_a_list_inside_a_list_of_names_is_refused():
    with pytest.raises(InputError, match="one number or label in each row"):
        encode(["Ann", ["Bob"]], "who")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([2, 0], [1, 2]),
        ([30, 10], pd.Series([20.0, 30.0])),
        ([2.5, 1], np.array([2, 2.5])),
        (np.array([9, 1], dtype=np.uint8), [5, 9]),
        (["c", "a"], np.array(["b", "c "])),
        (pd.Categorical(["c", "a"]), pl.Series(["b", "c"])),
    ],
)
def test_columns_of_any_kinds_share_their_levels(first, second):
    (one, other), levels = encode_together([first, second], "who")
    assert (one.tolist(), other.tolist()) == ([2, 0], [1, 2])
    assert levels[one].tolist() == list(first)


def test_accents_are_one_label_however_encoded_and_sort_with_their_letter():
    codes, levels = encode(["Fez", "E\u0301vora", "Ezra", "Évora"], "town")
    assert (codes.tolist(), levels.tolist()) == ([2, 0, 1, 0], ["Évora", "Ezra", "Fez"])
