"""The J x J matrix of wins, as a user passes it to `bradley_terry`, as `Games`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lib.errors import InputError
from lib.estimators.data.frames import as_array, column_names, is_table, pick_columns, row_name
from lib.estimators.data.games import Games
from lib.estimators.data.labels import clean, encode_together
from lib.estimators.data.numbers import nonnegative

_FORMS = (
    "For a list of games, pass its columns: bradley_terry(winners, losers) or "
    "bradley_terry(first, second, outcome)."
)


def read_matrix(matrix: Any) -> tuple[Games, int]:
    """The games in a wins matrix, and the number of diagonal entries dropped as self-matches."""
    if is_table(matrix):
        players, matrix = _square(matrix)
    else:
        matrix = matrix if sparse.issparse(matrix) else as_array(matrix, "The wins matrix")
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"A wins matrix must be square, not {matrix.shape}. {_FORMS}")
        players = pd.RangeIndex(matrix.shape[0])
    winner, loser, wins = _not_zero(matrix)

    # A diagonal is often typed as dashes or left empty, so only its numbers are read.
    dropped: Any = 0
    if (own := winner == loser).any():
        dropped = np.count_nonzero(pd.to_numeric(wins[own], errors="coerce") > 0)
        winner, loser, wins = winner[~own], loser[~own], wins[~own]
    if wins.dtype.kind not in "iuf" or not ((wins > 0) & (wins < np.inf)).all():
        pairs = pd.MultiIndex.from_arrays([players[winner], players[loser]])
        wins = nonnegative(pd.Series(wins, pairs), "The wins matrix")
        blank = np.isnan(wins)  # a pair that is blank both ways has not met
        if blank.any() and (one_way := blank & ~pairs.isin(pairs[blank].swaplevel())).any():
            raise InputError(
                f"The wins matrix is missing at {row_name(pairs, one_way)} but not the other way "
                "round. If missing means no wins, fill it with 0, as in W.fillna(0)."
            )
        winner, loser, wins = winner[wins > 0], loser[wins > 0], wins[wins > 0]
    if not len(wins):
        raise InputError("There are no games to fit: the wins matrix has none off its diagonal.")
    return Games(players, winner, loser, wins.astype(float, copy=False)), int(dropped)


def _not_zero(matrix: Any) -> tuple[Any, Any, Any]:
    """The row, column and content of each such cell, in reading order."""
    if sparse.issparse(matrix):
        entries = sparse.coo_array(matrix, copy=True)
        entries.sum_duplicates()
        return entries.row.astype(np.intp), entries.col.astype(np.intp), entries.data
    if matrix.dtype == object:
        matrix = np.where(pd.isna(matrix), np.nan, matrix)  # pandas' NA cannot be compared
    place = np.flatnonzero(matrix != 0)
    row = place // len(matrix)
    return row, place - row * len(matrix), matrix.ravel()[place]


def _square(table: Any) -> tuple[pd.Index, Any]:
    """The players of a data frame, and its cells with the rows and columns in their order."""
    if isinstance(table, Mapping):
        raise InputError(
            "A dict does not say whether its keys are winners or losers. Make it a data frame "
            f"with the winners as rows and the losers as columns. {_FORMS}"
        )
    frame = table
    if not isinstance(table, pd.DataFrame):
        frame = pd.DataFrame(pick_columns(table, column_names(table)))
    if frame.empty:
        raise InputError("There are no games to fit: the wins matrix is empty.")
    if _is_unlabelled(frame.index) and _texts(frame.iloc[:, 0]) == _texts(frame.columns[1:]):
        frame = frame.set_index(frame.columns[0])  # as read from a file, names in the first column

    rows, columns = frame.index.tolist(), frame.columns.tolist()
    if len(rows) == len(columns) and _texts(rows) != _texts(columns):
        if _is_unlabelled(frame.index):
            rows = columns
        elif _is_unlabelled(frame.columns):
            columns = rows
    # A file's header is text even where its first column is read as numbers.
    spelling = {str(clean(name)): name for name in rows}
    columns = [spelling.get(str(clean(name)), name) for name in columns]
    (row, column), players = encode_together([rows, columns], "the wins matrix")
    if any((codes < 0).any() or len(set(codes)) < len(codes) for codes in (row, column)):
        raise InputError("Each row and column of a wins matrix needs a name of its own.")
    if not set(row) & set(column):
        raise InputError(
            "The rows and columns of a wins matrix must name the same players, but the rows are "
            f"{rows[:3]} and the columns {columns[:3]}, to begin with. If a file's first column "
            f"holds the names, read it with index_col=0. {_FORMS}"
        )
    cells = frame.to_numpy()
    _refuse_totals(cells, rows[-1])
    square = np.zeros((len(players),) * 2, cells.dtype)
    square[np.ix_(row, column)] = cells
    return players, square


def _is_unlabelled(labels: pd.Index) -> bool:
    default = pd.RangeIndex(len(labels))
    return isinstance(labels, pd.RangeIndex) and labels.name is None and labels.equals(default)


def _texts(labels: Any) -> set[str]:
    return {str(clean(label)) for label in labels}


def _refuse_totals(values: np.ndarray, name: Any) -> None:
    if values.dtype.kind not in "iuf" or min(values.shape) < 3:
        return
    sums = np.concatenate([np.nansum(values[:-1], axis=0), np.nansum(values[:, :-1], axis=1)])
    if values[-1, -1] > 0 and np.allclose(sums, np.concatenate([values[-1], values[:, -1]])):
        raise InputError(
            f"The last row and column of the wins matrix, {name!r}, hold totals and are not a "
            "player. Drop them, as in W.iloc[:-1, :-1]."
        )
