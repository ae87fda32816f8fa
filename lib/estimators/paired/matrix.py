"""From the J x J matrix of wins, as a user passes it to `bradley_terry`, to checked `Games`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lib.errors import InputError
from lib.estimators.inputs.columns import (
    as_array,
    as_series,
    is_plain,
    is_table,
    row_name,
    table_columns,
)
from lib.estimators.inputs.labels import clean, encode_together
from lib.estimators.paired.games import Games
from lib.estimators.paired.inputs import read_counts

_FORMS = (
    "For a list of games, pass its columns: bradley_terry(winners, losers) or "
    "bradley_terry(first, second, outcome)."
)


def read_matrix(matrix: Any) -> tuple[Games, int]:
    """The games in a wins matrix, and the number of diagonal entries dropped as self-matches."""
    players, winner, loser, cells = _matrix_cells(matrix)
    dropped = 0
    if np.count_nonzero(diagonal := winner == loser):
        # A diagonal is often typed as dashes or left empty, so only its numbers are read.
        dropped = int((pd.to_numeric(pd.Series(cells[diagonal]), errors="coerce") > 0).sum())
        winner, loser, cells = winner[~diagonal], loser[~diagonal], cells[~diagonal]
    if not (is_plain(cells) and ((cells > 0) & (cells < np.inf)).all()):
        codes: Any = [winner, loser]
        pairs = pd.MultiIndex([players.tolist()] * 2, codes, verify_integrity=False)
        cells = _read_cells(cells, pairs)
        winner, loser, cells = winner[cells > 0], loser[cells > 0], cells[cells > 0]
    if not len(cells):
        raise InputError("There are no games to fit: the wins matrix has none off its diagonal.")
    return Games(players, winner, loser, cells.astype(float, copy=False)), dropped


def _read_cells(cells: np.ndarray, pairs: pd.MultiIndex) -> np.ndarray:
    """Cells that may hold text or gaps, as numbers. A pair that is blank both ways has not met."""
    wins = read_counts(pd.Series(cells, pairs), "The wins matrix")
    blank = np.isnan(wins)
    if blank.any() and (one_way := blank & ~pairs.isin(pairs[blank].swaplevel())).any():
        raise InputError(
            f"The wins matrix is missing at {row_name(pairs, one_way)} but not the other way "
            "round. If missing means no wins, fill it with 0, as in W.fillna(0)."
        )
    return wins


def _matrix_cells(matrix: Any) -> tuple[pd.Index, np.ndarray, np.ndarray, np.ndarray]:
    """The players, and the winner, loser and content of each cell that is not zero, by winner."""
    if isinstance(matrix, Mapping):
        raise InputError(
            "A dict does not say whether its keys are winners or losers. Make it a data frame "
            f"with the winners as rows and the losers as columns. {_FORMS}"
        )
    if not is_table(matrix):
        values = matrix if sparse.issparse(matrix) else as_array(matrix, "The wins matrix")
        if values.ndim != 2 or values.shape[0] != values.shape[1]:
            raise InputError(f"A wins matrix must be square, not {values.shape}. {_FORMS}")
        return pd.RangeIndex(values.shape[0]), *_not_zero(values)

    row_names, column_names, values = _labelled_matrix(matrix)
    sides = {"the rows": row_names, "the columns": column_names}
    (row_player, column_player), players = encode_together(sides)
    for codes in (row_player, column_player):
        if (codes < 0).any() or len(np.unique(codes)) < len(codes):
            raise InputError("Each row and column of a wins matrix needs a name of its own.")
    if not np.intersect1d(row_player, column_player).size:
        raise InputError(
            f"The rows and columns of a wins matrix must name the same players. {_FORMS}"
        )
    _refuse_totals(values, row_names[-1])
    rows, columns = row_player.argsort(), column_player.argsort()
    row, column, cells = _not_zero(values[np.ix_(rows, columns)])
    return players, row_player[rows][row], column_player[columns][column], cells


def _not_zero(values: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, column and content of each such cell, in reading order."""
    if sparse.issparse(values):
        entries = sparse.coo_array(values, copy=True)
        entries.sum_duplicates()
        return entries.row.astype(np.intp), entries.col.astype(np.intp), entries.data
    # pandas counts its NA as not zero, where NumPy would raise.
    occupied = values != 0 if is_plain(values) else pd.DataFrame(values).ne(0).to_numpy()
    place = np.flatnonzero(occupied)
    row = place // values.shape[1]
    return row, place - row * values.shape[1], values.ravel()[place]


def _labelled_matrix(table: Any) -> tuple[list, list, np.ndarray]:
    """The names of the rows, the names of the columns and the cells of a data frame."""
    frame = table
    if not isinstance(table, pd.DataFrame):
        frame = pd.DataFrame({n: as_series(c, str(n)) for n, c in table_columns(table).items()})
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
    return rows, [spelling.get(str(clean(name)), name) for name in columns], frame.to_numpy()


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
