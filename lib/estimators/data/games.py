"""The data of a Bradley-Terry model: who beat whom, where, and how often."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lib.errors import InputError
from lib.estimators.data.frames import align, refuse_rows
from lib.estimators.data.labels import Codes, encode_as, encode_together, without_unused
from lib.estimators.data.numbers import Array, nonnegative, numeric

HOME = "(home)"


@dataclass(frozen=True, eq=False)
class Games:
    """The non-zero entries of the wins matrix :math:`W`, sorted by winner.

    Entry :math:`i` says that player ``winner[i]`` beat player ``loser[i]`` in ``wins[i]``
    games. A model with home advantage keeps home and away wins apart: ``venue[i]`` is 1 if
    the winner was at home and -1 if away. Otherwise ``venue`` is None.

    Each entry is a row of a logit design :math:`X` that is never formed: 1 in the winner's
    column, -1 in the loser's, and ``venue`` in a last column.
    """

    players: pd.Index
    winner: Codes
    loser: Codes
    wins: Array
    venue: Array | None = None

    @cached_property
    def parameters(self) -> int:
        """One strength a player, and the home advantage if there is one."""
        return len(self.players) + (self.venue is not None)

    def log_odds(self, beta: Any) -> Array:
        r""":math:`X\beta`: the winner's strength minus the loser's, for each entry."""
        beta = np.asarray(beta, dtype=float)
        if beta.shape != (self.parameters,):
            raise InputError(f"beta must have {self.parameters} entries, like the fit's coef.")
        eta = beta.take(self.winner) - beta.take(self.loser)
        return eta if self.venue is None else eta + beta[-1] * self.venue

    def by_player(self, values: Array) -> tuple[Array, Array]:
        """Sum one value an entry over each player's wins, and over each player's losses.

        Every player must have won, as they have if there is a maximum.
        """
        in_losses = np.bincount(self.loser, values, len(self.players))
        return np.add.reduceat(values, self._row_starts[:-1]), in_losses

    def wins_minus_losses(self, values: Array) -> Array:
        r""":math:`X^\top v`: each player's net sum of the values, and then the hosts'."""
        net = np.subtract(*self.by_player(values))
        return net if self.venue is None else np.append(net, self.venue @ values)

    def graph(self, values: Array) -> sparse.csr_array:
        """The sparse J x J matrix that has `values` where :math:`W` has the wins."""
        shape = (len(self.players),) * 2
        return sparse.csr_array((values, self.loser, self._row_starts), shape=shape)

    @cached_property
    def _row_starts(self) -> Codes:
        return self.winner.searchsorted(np.arange(len(self.players) + 1))


def read_games(first: Any, second: Any, outcome: Any, counts: Any, home: bool) -> tuple[Games, int]:
    """The games in these columns, and the number of rows dropped as incomplete or self-matches."""
    given = align({"first": first, "second": second, "outcome": outcome, "counts": counts})
    (one, other), players = encode_together([given["first"], given["second"]], "first and second")
    usable = (one != other) & (one >= 0) & (other >= 0)
    if outcome is not None:
        outcome = _read_outcome(given["outcome"])
        usable &= ~np.isnan(outcome)
    if counts is not None:
        counts = nonnegative(given["counts"], "counts")
        usable &= ~np.isnan(counts)
    dropped = len(usable) - int(np.count_nonzero(usable))

    played = usable if counts is None else usable & (counts > 0)
    if not played.any():
        raise InputError(
            f"There are no games to fit: of {len(played):,} rows, none is complete, between two "
            "different players and has a count above zero."
        )
    if not played.all():
        both, players = without_unused(np.append(one[played], other[played]), players)
        one, other = both.reshape(2, -1)
        outcome, counts = (None if part is None else part[played] for part in (outcome, counts))
    if home and HOME in players:
        raise InputError(f"The name {HOME!r} is kept for the home advantage. Rename that player.")
    return _tally(players, one, other, outcome, counts, home), dropped


def _tally(
    players: pd.Index, first: Codes, second: Codes, outcome: Any, counts: Any, home: bool
) -> Games:
    size = len(players)
    # One integer stands for (winner, loser, won away), so that equal results are easy to add up.
    key = first * (2 * size)
    key += 2 * second
    if outcome is not None:
        won, lost = outcome > 0, outcome < 1
        key = np.concatenate([key[won], 2 * (second[lost] * size + first[lost]) + home])
        played = 1.0 if counts is None else counts
        counts = np.concatenate([(played * outcome)[won], (played * (1 - outcome))[lost]])
    if 2 * size**2 <= 4 * len(key):  # a table of every possible key is small, and saves a sort
        totals = np.bincount(key, counts)
        key = np.flatnonzero(totals)
        wins = totals[key]
    elif counts is None:
        key, wins = np.unique(key, return_counts=True)
    else:
        key, position = np.unique(key, return_inverse=True)
        wins = np.bincount(position, counts)
    winner = (key >> 1) // size
    venue = 1.0 - 2 * (key & 1) if home else None
    return Games(players, winner, (key >> 1) - winner * size, wins.astype(float), venue)


def read_home(home: Any) -> bool:
    """The option `home`, which is easily mistaken for a column of hosts."""
    if not isinstance(home, bool | np.bool_):
        raise InputError("home must be True or False. With True, the first player is the host.")
    return bool(home)


def find_players(players: pd.Index, names: Any, what: str) -> Codes:
    """The position among `players` of each of a column of names, with -1 for missing."""
    return encode_as(names, what, players, "a player with games in this fit")


def find_player(players: pd.Index, name: Any, what: str) -> int:
    """The position among `players` of one name."""
    if pd.api.types.is_scalar(name) and (position := find_players(players, [name], what)[0]) >= 0:
        return int(position)
    raise InputError(f"{what} must be the name of one player, not {name!r:.60}.")


def _read_outcome(values: Any) -> Array:
    outcome = numeric(values, "outcome (the first player's result: 1, 0.5 or 0)")
    refuse_rows(
        values,
        (outcome != 1) & (outcome != 0) & (outcome != 0.5) & ~np.isnan(outcome),
        "outcome is the first player's result: 1 for a win, 0.5 for a draw, 0 for a loss",
        "From scores, use (np.sign(first_score - second_score) + 1) / 2.",
    )
    return outcome
