"""From what a user passes to `bradley_terry` to checked `Games`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lib.errors import InputError
from lib.estimators.inputs.columns import (
    align,
    as_array,
    as_series,
    is_table,
    numeric,
    row_name,
    table_columns,
)
from lib.estimators.inputs.labels import clean, encode, renumber
from lib.estimators.inputs.lookup import suggestion
from lib.estimators.paired.games import HOME, Games, tally

_FORMS = (
    "For a list of games, pass its columns: bradley_terry(winners, losers) or "
    "bradley_terry(first, second, outcome)."
)


def read_games(first: Any, second: Any, outcome: Any, counts: Any, home: bool) -> tuple[Games, int]:
    """The games in these columns, and the number of rows dropped as incomplete or self-matches."""
    given = align({"first": first, "second": second, "outcome": outcome, "counts": counts})
    one, other, players = _encode_players(given["first"], given["second"])
    usable = (one != other) & (one >= 0) & (other >= 0)
    if outcome is not None:
        outcome = _read_outcome(given["outcome"])
        usable &= ~np.isnan(outcome)
    if counts is not None:
        counts = _read_counts(given["counts"], "counts")
        usable &= ~np.isnan(counts)
    dropped = len(usable) - int(np.count_nonzero(usable))

    played = usable if counts is None else usable & (counts > 0)
    if not played.any():
        raise InputError(
            f"There are no games to fit: of {len(played):,} rows, none is complete, between two "
            "different players and has a count above zero."
        )
    if not played.all():
        one, other = one[played], other[played]
        outcome = None if outcome is None else outcome[played]
        counts = None if counts is None else counts[played]
        present = np.zeros(len(players), dtype=bool)
        present[one] = present[other] = True
        position = np.cumsum(present) - 1
        one, other, players = position[one], position[other], players[present]
    if home and HOME in players:
        raise InputError(f"The name {HOME!r} is kept for the home advantage. Rename that player.")
    return tally(players, one, other, outcome, counts, home), dropped


def read_matrix(matrix: Any) -> tuple[Games, int]:
    """The games in a wins matrix, and the number of diagonal entries dropped as self-matches."""
    players, winner, loser, cells = _matrix_cells(matrix)
    diagonal = winner == loser
    # A diagonal is often typed as dashes or left empty, so only its numbers are read.
    dropped = int((pd.to_numeric(pd.Series(cells[diagonal]), errors="coerce") > 0).sum())
    winner, loser, cells = winner[~diagonal], loser[~diagonal], cells[~diagonal]
    pairs = pd.MultiIndex([players.tolist()] * 2, [winner, loser], verify_integrity=False)
    wins = _read_counts(pd.Series(cells, pairs), "The wins matrix")

    if (blank := np.isnan(wins)).any():
        # A pair that is blank both ways has not met. Blank one way may mean zero or unknown.
        one_way = blank & ~pairs.isin(pairs[blank].swaplevel())
        if one_way.any():
            raise InputError(
                f"The wins matrix is missing at {row_name(pairs, one_way)} but not the other way "
                "round. If missing means no wins, fill it with 0, as in W.fillna(0)."
            )
    if not (won := wins > 0).any():
        raise InputError("There are no games to fit: the wins matrix has none off its diagonal.")
    return tally(players, winner[won], loser[won], None, wins[won], False), dropped


def read_home(home: Any) -> bool:
    """The option `home`, which is easily mistaken for a column of hosts."""
    if not isinstance(home, bool | np.bool_):
        raise InputError("home must be True or False. With True, the first player is the host.")
    return bool(home)


def find_players(players: pd.Index, names: Any, what: str) -> np.ndarray:
    """The position among `players` of each of a column of names, with -1 for missing."""
    codes, levels = encode(names, what)
    positions = players.get_indexer(levels)
    if (positions < 0).any():
        name = levels[positions < 0].tolist()[0]
        raise InputError(
            f"{what} names {name!r}, who has no games in this fit. {suggestion(name, players)}"
        )
    return renumber(codes, positions)


def find_player(players: pd.Index, name: Any, what: str) -> int:
    """The position among `players` of one name."""
    if pd.api.types.is_scalar(name) and (position := find_players(players, [name], what)[0]) >= 0:
        return int(position)
    raise InputError(f"{what} must be the name of one player, not {name!r:.60}.")


def _encode_players(first: Any, second: Any) -> tuple[np.ndarray, np.ndarray, pd.Index]:
    """Codes for two columns of names on one shared list of players, with -1 for missing."""
    one, one_names = encode(first, "first")
    other, other_names = encode(second, "second")
    if one_names.equals(other_names):
        return one, other, one_names
    code, players = encode([*one_names, *other_names], "The list of players")
    one_code, other_code = np.split(code, [len(one_names)])
    return renumber(one, one_code), renumber(other, other_code), players


def _read_outcome(values: Any) -> np.ndarray:
    column = as_series(values, "outcome")
    outcome = numeric(column, "outcome (the first player's result: 1, 0.5 or 0)")
    wrong = (outcome != 1) & (outcome != 0) & (outcome != 0.5) & ~np.isnan(outcome)
    if wrong.any():
        raise InputError(
            "outcome is the first player's result: 1 for a win, 0.5 for a draw, 0 for a loss. "
            f"Row {row_name(column.index, wrong)} has {outcome[wrong][0]:g}. From scores, use "
            "(np.sign(first_score - second_score) + 1) / 2."
        )
    return outcome


def _read_counts(values: Any, name: str) -> np.ndarray:
    column = as_series(values, name)
    counts = numeric(column, name)
    if (negative := counts < 0).any():
        raise InputError(
            f"{name} must hold numbers of games, which cannot be negative, but has "
            f"{counts[negative][0]:g} at {row_name(column.index, negative)}."
        )
    return counts


def _matrix_cells(matrix: Any) -> tuple[pd.Index, np.ndarray, np.ndarray, np.ndarray]:
    """The players, and the winner, loser and content of each cell that is not zero."""
    if isinstance(matrix, Mapping):
        raise InputError(
            "A dict does not say whether its keys are winners or losers. Make it a data frame "
            f"with the winners as rows and the losers as columns. {_FORMS}"
        )
    if is_table(matrix):
        row_names, column_names, values = _labelled_matrix(matrix)
        row_player, column_player, players = _encode_players(row_names, column_names)
        for codes in (row_player, column_player):
            if (codes < 0).any() or len(np.unique(codes)) < len(codes):
                raise InputError("Each row and column of a wins matrix needs a name of its own.")
        if not np.intersect1d(row_player, column_player).size:
            raise InputError(
                f"The rows and columns of a wins matrix must name the same players. {_FORMS}"
            )
        _refuse_totals(values, row_names[-1])
    else:
        values = matrix if sparse.issparse(matrix) else as_array(matrix, "The wins matrix")
        if values.ndim != 2 or values.shape[0] != values.shape[1]:
            raise InputError(f"A wins matrix must be square, not {values.shape}. {_FORMS}")
        row_player = column_player = np.arange(values.shape[0])
        players = pd.RangeIndex(values.shape[0])

    if sparse.issparse(values):
        entries = sparse.coo_array(values)
        row, column, cells = entries.row, entries.col, entries.data
    else:
        row, column = np.nonzero(pd.DataFrame(values).ne(0).to_numpy())
        cells = values[row, column]
    return players, row_player[row], column_player[column], cells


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
