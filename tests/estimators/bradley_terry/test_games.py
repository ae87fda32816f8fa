"""The same games give the same fit in every container, or a refusal that names the cause."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import lib
from lib.errors import IdentificationError, InputError, NoMaximumError

W = np.array([[0, 3, 1], [1, 0, 2], [2, 1, 0]])
NAMES = ["Ann", "Bob", "Cy"]
ROW, COLUMN = (np.repeat(index, W[W > 0]) for index in np.nonzero(W))
WINNERS, LOSERS = ([NAMES[j] for j in index] for index in (ROW, COLUMN))
FRAME = pd.DataFrame(W, NAMES, NAMES)


def assert_same_fit(fit, names=NAMES, dropped=0):
    assert fit.coef.index.tolist() == names
    assert [type(name) for name in fit.coef.index.tolist()] == [type(name) for name in names]
    assert (fit.nobs, fit.dropped) == (10, dropped)
    theta = np.exp(fit.estimate)
    expected_wins = ((W + W.T) * theta[:, None] / (theta[:, None] + theta)).sum(axis=1)
    assert_allclose(expected_wins, W.sum(axis=1), rtol=1e-12)


@pytest.mark.parametrize(
    "container",
    [
        list,
        tuple,
        np.array,
        pd.Series,
        pd.Index,
        pd.Categorical,
        pd.array,
        pl.Series,
        lambda values: np.array(values, dtype=object),
        lambda values: pd.DataFrame({"player": values}),
    ],
)
def test_columns_in_any_container(container):
    assert_same_fit(lib.bradley_terry(container(WINNERS), container(LOSERS)))
    assert_same_fit(
        lib.bradley_terry(container(ROW.tolist()), container(COLUMN.tolist())), [0, 1, 2]
    )


@pytest.mark.parametrize("dtype", [np.int8, np.uint64, np.float32, "Int64", "Float64", "category"])
def test_integer_names_stay_integers(dtype):
    fit = lib.bradley_terry(pd.Series(ROW * 50).astype(dtype), COLUMN * 50, reference=50.0)
    assert_same_fit(fit, [0, 50, 100])
    assert fit.coef[50] == 0


def test_integer_names_in_a_column_that_a_gap_turned_to_floats():
    fit = lib.bradley_terry([*(ROW + 7), np.nan], [*(COLUMN + 7), 99])
    assert_same_fit(fit, [7, 8, 9], dropped=1)


def test_categoricals_with_different_categories():
    first = pd.Categorical(WINNERS, categories=["Cy", "Bob", "Ann", "Retired"])
    assert_same_fit(lib.bradley_terry(first, pd.Categorical(LOSERS)))
    assert_same_fit(lib.bradley_terry(pl.Series(WINNERS, dtype=pl.Categorical), LOSERS))


def test_series_are_matched_by_label():
    assert_same_fit(lib.bradley_terry(pd.Series(WINNERS), pd.Series(LOSERS)[::-1]))


def test_incomplete_rows_and_self_matches_are_dropped_and_counted():
    extra = [
        ("Ann", " Ann", 1, 1),
        ("Di", "Di", 1, 1),
        (None, "Bob", 1, 1),
        ("Bob", " ", 1, 1),
        ("Ed", "Bob", None, 1),
        ("Ann", "Bob", 1, np.nan),
        ("Flo", "Bob", 1, 0),  # no game, so nothing to drop
    ]
    rows = [(loser + " ", winner, 0, 1) for winner, loser in zip(WINNERS, LOSERS, strict=True)]
    frame = pd.DataFrame(rows + extra)
    before = frame.copy()
    fit = lib.bradley_terry(*(frame[j] for j in range(4)))
    assert_same_fit(fit, dropped=6)
    assert "self-matches): 6" in repr(fit)
    pd.testing.assert_frame_equal(frame, before)


def test_counts_equal_repeated_rows_and_two_draws_equal_a_win_each():
    fit = lib.bradley_terry(
        [0, 0, 0, 2, 1, 1], [1, 1, 2, 0, 2, 2], [1, 0.5] * 3, [2, 2, 0, 2, 1, 2]
    )
    rows = lib.bradley_terry([[0, 3, 1], [1, 0, 2], [1, 1, 0]])
    assert_allclose(fit.table(), rows.table(), atol=1e-12)


@pytest.mark.parametrize(
    "matrix",
    [
        W,
        W.tolist(),
        W.astype(np.uint8),
        W.astype(str),
        np.where(W == 0, np.nan, W),
        np.where(W == 0, None, W).tolist(),
        np.ma.masked_equal(W, 0),
        sparse.csr_matrix(W),
        sparse.coo_array((np.ones(10), (ROW, COLUMN))),
        pd.DataFrame(W),
        pd.DataFrame(W)[[2, 0, 1]],
        pd.read_csv(io.StringIO(pd.DataFrame(W).to_csv()), index_col=0),
        pd.read_csv(io.StringIO(pd.DataFrame(W).to_csv())),
    ],
)
def test_matrix_of_numbered_players(matrix):
    assert_same_fit(lib.bradley_terry(matrix), [0, 1, 2])


@pytest.mark.parametrize(
    "matrix",
    [
        FRAME,
        FRAME.iloc[[1, 2, 0], ::-1],
        FRAME.astype("Int64").mask(FRAME == 0),
        FRAME.astype(str).replace("0", "-"),
        FRAME.rename(columns=" {}".format),
        FRAME.reset_index(),
        FRAME.reset_index(drop=True),
        pd.DataFrame(W, index=NAMES),
        pd.crosstab(pd.Series(WINNERS), pd.Series(LOSERS)),
        pl.DataFrame(W, NAMES, orient="row"),
        pl.read_csv(io.StringIO(FRAME[::-1].to_csv())),
    ],
)
def test_matrix_of_named_players(matrix):
    assert_same_fit(lib.bradley_terry(matrix))


def test_matrix_diagonal_is_dropped_and_counted():
    assert_same_fit(lib.bradley_terry(W + np.diag([5, 0, 1])), [0, 1, 2], dropped=2)


def test_pair_that_is_blank_both_ways_has_not_met():
    fit = lib.bradley_terry([[0, 3, np.nan], [1, 0, 2], [np.nan, 1, 0]])
    assert_allclose(np.exp(-np.diff(fit.coef)), [3, 2])


def test_matrix_player_without_games_or_without_a_row_is_named():
    with pytest.raises(IdentificationError, match=r"another: 3; "):
        lib.bradley_terry(np.pad(W, (0, 1)))
    with pytest.raises(NoMaximumError, match=r"Winless[^:]*: 'Cy'"):
        lib.bradley_terry(FRAME[:2])


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((WINNERS, LOSERS[1:]), {}, "same number of rows"),
        (([], []), {}, "no games"),
        ((["A"], ["A"]), {}, "no games"),
        ((["Ann", "Bob"], ["Bob", "ann"]), {}, "'Ann' and 'ann'"),
        (([1, 2], ["2", "1"]), {}, "2 and '2'"),
        (([0, 1], [1, 0], [3, 0]), {}, "row 0 has 3"),
        (([0, 1], [1, 0], ["H", "A"]), {}, "1, 0.5 or 0.*'H'"),
        (([0, 1], [1, 0], None, [1, -2]), {}, "negative.*-2"),
        (([0, 1], [1, 0], None, [1, np.inf]), {}, "infinite"),
        ((WINNERS, LOSERS), {"reference": "Bobb"}, "'Bobb'.*Did you mean 'Bob'"),
        ((WINNERS, LOSERS), {"reference": NAMES}, "one player"),
        ((WINNERS, LOSERS), {"home": [True] * 10}, "True or False"),
        ((["(home)", "B"], ["B", "(home)"]), {"home": True}, "Rename"),
        ((W,), {"home": True}, "who was at home"),
        ((W,), {"counts": [1, 2, 3]}, "games as rows"),
        ((W[:2],), {}, "square"),
        ((WINNERS,), {}, "winners, losers"),
        ((pd.DataFrame({"winner": WINNERS, "loser": LOSERS}),), {}, "winners, losers"),
        ((FRAME.to_dict(),), {}, "winners or losers"),
        ((-FRAME,), {}, r"negative.*'Ann', 'Bob'"),
        ((0 * W,), {}, "no games"),
        ((FRAME.mask(FRAME == 3),), {}, r"'Ann', 'Bob'.*fillna"),
        ((FRAME.set_axis(["Ann", "Ann ", "Cy"]),), {}, "name of its own"),
        ((pd.crosstab(pd.Series(WINNERS), pd.Series(LOSERS), margins=True),), {}, "'All'.*totals"),
    ],
)
def test_refusals(arguments, options, message):
    with pytest.raises(InputError, match=message):
        lib.bradley_terry(*arguments, **options)


def test_a_table_whose_names_do_not_match_shows_them():
    table = pd.DataFrame({"team": ["Ann", "Bob"], "Anne": [0, 1], "Bob": [2, 0]})
    with pytest.raises(InputError, match=r"\[0, 1\] and the columns \['team', 'Anne'.*index_col"):
        lib.bradley_terry(table)
