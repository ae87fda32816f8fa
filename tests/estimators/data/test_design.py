import numpy as np
import pandas as pd
import polars as pl
import pytest

from lib.errors import InputError
from lib.estimators.data.design import build_design

COLUMNS = {"one": [1, 1, 1, 1], "x": [0, 2, 5, 9]}
X = np.column_stack(list(COLUMNS.values()))
Y = [1.0, 3, 2, 5]
FRAME = pd.DataFrame(COLUMNS, index=list("abcd"))


@pytest.mark.parametrize(
    "given",
    [
        X.tolist(),
        *(X.astype(dtype) for dtype in [np.uint8, np.float16, np.longdouble, object, str]),
        np.ma.array(X),
        COLUMNS,
        FRAME,
        FRAME.astype(float),
        FRAME.astype("Int64"),
        FRAME.to_records(index=False),
        pl.DataFrame(COLUMNS),
    ],
)
def test_every_container_gives_the_same_matrix(given):
    got = build_design(Y, given)
    assert got.X.dtype == np.float64
    np.testing.assert_array_equal(got.X, X)
    np.testing.assert_array_equal(got.encode(given), X)


def test_a_flat_x_and_a_column_y():
    got = build_design(np.array(Y)[:, None], COLUMNS["x"])
    assert (got.y.tolist(), got.X.shape) == (Y, (4, 1))


def test_y_and_clusters_are_matched_by_label():
    y, cluster = pd.Series(Y, FRAME.index), pd.Series([7, 7, 8, 9], FRAME.index)
    got = build_design(y[::-1], FRAME, cluster=cluster.iloc[[2, 0, 3, 1]])
    assert (got.y.tolist(), got.clusters.tolist()) == (Y, [0, 0, 1, 2])


def test_rows_missing_anywhere_are_dropped_together():
    got = build_design(
        [None, 1, 2, 3, 4], np.ma.array(range(5), mask=[0, 1, 0, 0, 0]), cluster=[*"ab", "", *"cd"]
    )
    assert (got.dropped, got.index.tolist(), got.clusters.tolist()) == (3, [3, 4], [0, 1])
    assert got.y.tolist() == got.X[:, 0].tolist() == [3, 4]


@pytest.mark.parametrize(
    ("y", "given", "cause"),
    [
        (Y, FRAME.assign(x=[0, 1, np.inf, 3]).astype(float), "'x' of X is infinite in row 'c'"),
        (Y, FRAME.assign(x=list("abcd")), "'x' of X must hold numbers"),
        (Y, FRAME.astype({"x": "category"}), "'x' of X is categorical"),
        (Y, FRAME.set_axis(["x", "x "], axis=1), "Two columns"),
        (Y[:3], X, "X has 4, y has 3"),
        ([], [], "no rows"),
        ([None] * 4, X, "y in 4"),
        (Y, np.ones((4, 0)), "at least one column"),
        (np.ones((4, 2)), X, "One regression needs"),
        ([Y, [1, 2, 3, np.nan]], X, "stacked"),
    ],
)
def test_refusals_name_the_cause(y, given, cause):
    with pytest.raises(InputError, match=cause):
        build_design(y, given)


def test_stacks_keep_their_shape():
    assert build_design([Y] * 3, X).X.shape == (4, 2)
    assert build_design([Y] * 3, [X] * 3).X.shape == (3, 4, 2)


def test_new_columns_are_found_by_name():
    got = build_design(Y, FRAME)
    assert got.encode({"x": [7], "note": ["a"], "one": 1}).tolist() == [[1, 7]]
    assert got.encode(pd.Series({"x": 7, "one": 1})).tolist() == [[1, 7]]
    assert got.encode([1, 7]).tolist() == [[1, 7]]
    assert np.isnan(got.encode([[1, None]])).all()
    with pytest.raises(InputError, match="2 columns"):
        got.encode([[7]])


@pytest.mark.parametrize("container", [np.asarray, lambda v: pd.DataFrame(v, copy=False)])
def test_later_edits_do_not_reach_the_design(container):
    y, given, weights = np.array(Y), X.astype(float), np.ones(4)
    got = build_design(y, container(given), weights=weights)
    y[:], given[:], weights[:] = 0, 0, 0
    assert (got.y.tolist(), got.X.tolist(), got.weights.sum()) == (Y, X.tolist(), 4)


def test_later_edits_do_not_reach_a_stack():
    given = np.random.default_rng(0).normal(size=(500, 100, 3))
    got = build_design(given[..., 0], given)
    assert not np.shares_memory(got.X, given)
    assert not np.shares_memory(got.y, given)


def test_weights_follow_their_rows_and_zero_drops_one():
    weights = pd.Series([0, 2, None, 4], FRAME.index)[::-1]
    got = build_design(pd.Series(Y, FRAME.index), FRAME, weights=weights)
    assert (got.weights.tolist(), got.index.tolist(), got.dropped) == ([2, 4], ["b", "d"], 2)
    with pytest.raises(InputError, match="negative, but row 'c'"):
        build_design("x ~ 1", FRAME.assign(w=[1, 1, -1, 1]), weights="w")


@pytest.mark.parametrize("container", [np.array, pd.DataFrame, pl.DataFrame])
def test_float32_is_rounded_unless_it_holds_small_whole_numbers(container):
    given = np.float32([[1, 0.1, 2e7], [1, 0.2, 3e7], [1, np.nan, 1], [1, 2, 1]])
    assert build_design(Y, container(given)).precision.tolist() == [2**-52, 2**-23, 2**-23]


def test_an_outcome_that_is_named_x_loses_its_missing_rows():
    design = build_design(pd.Series([1, None, 2, 5], name="X"), X)
    assert (design.y.tolist(), design.dropped) == ([1, 2, 5], 1)


def test_a_ragged_outcome_is_refused():
    with pytest.raises(InputError, match="rows of y differ in length"):
        build_design([[[1], [1, 2]], [1]], X)
