"""From columns of games, as a user passes them to `bradley_terry`, to checked `Games`."""

from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inputs.columns import align, as_series, numeric, row_name
from lib.estimators.inputs.labels import encode, encode_together, renumber
from lib.estimators.inputs.lookup import suggestion
from lib.estimators.paired.games import HOME, Games, tally


def read_games(first: Any, second: Any, outcome: Any, counts: Any, home: bool) -> tuple[Games, int]:
    """The games in these columns, and the number of rows dropped as incomplete or self-matches."""
    given = align({"first": first, "second": second, "outcome": outcome, "counts": counts})
    (one, other), players = encode_together({"first": given["first"], "second": given["second"]})
    usable = (one != other) & (one >= 0) & (other >= 0)
    if outcome is not None:
        outcome = _read_outcome(given["outcome"])
        usable &= ~np.isnan(outcome)
    if counts is not None:
        counts = read_counts(given["counts"], "counts")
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


def read_counts(values: Any, name: str) -> np.ndarray:
    """Numbers of games, with NaN where one is missing."""
    column = as_series(values, name)
    counts = numeric(column, name)
    if (negative := counts < 0).any():
        raise InputError(
            f"{name} must hold numbers of games, which cannot be negative, but has "
            f"{counts[negative][0]:g} at {row_name(column.index, negative)}."
        )
    return counts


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
