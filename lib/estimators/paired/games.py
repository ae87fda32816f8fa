"""The data of a Bradley-Terry model: who beat whom, where, and how often."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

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
    winner: np.ndarray
    loser: np.ndarray
    wins: np.ndarray
    venue: np.ndarray | None = None

    @cached_property
    def parameters(self) -> int:
        """One strength a player, and the home advantage if there is one."""
        return len(self.players) + (self.venue is not None)

    def log_odds(self, beta: np.ndarray) -> np.ndarray:
        r""":math:`X\beta`: the log odds of each result."""
        eta = beta[self.winner] - beta[self.loser]
        return eta if self.venue is None else eta + beta[-1] * self.venue

    def by_player(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Sum one value an entry over each player's wins, and over each player's losses.

        Every player must have won, as they have if there is a maximum.
        """
        in_losses = np.zeros(len(self.players))
        np.add.at(in_losses, self.loser, values)
        return np.add.reduceat(values, self._row_starts[:-1]), in_losses

    def by_parameter(self, values: np.ndarray) -> np.ndarray:
        r""":math:`X^\top v`, for one value an entry."""
        in_wins, in_losses = self.by_player(values)
        net = in_wins - in_losses
        return net if self.venue is None else np.append(net, self.venue @ values)

    def graph(self, values: np.ndarray) -> sparse.csr_array:
        """The sparse J x J matrix that has `values` where :math:`W` has the wins."""
        shape = (len(self.players),) * 2
        return sparse.csr_array((values, self.loser, self._row_starts), shape=shape)

    @cached_property
    def _row_starts(self) -> np.ndarray:
        return self.winner.searchsorted(np.arange(len(self.players) + 1))


def tally(
    players: pd.Index,
    first: np.ndarray,
    second: np.ndarray,
    outcome: np.ndarray | None,
    counts: np.ndarray | None,
    home: bool,
) -> Games:
    """Add up clean rows of games, with positive counts and with positions in `players`."""
    size = len(players)
    # One integer stands for (winner, loser, won away), so that equal results are easy to add up.
    key = 2 * (first * size + second)
    if outcome is not None:
        won, lost = outcome > 0, outcome < 1
        key = np.concatenate([key[won], 2 * (second[lost] * size + first[lost]) + home])
        played = 1.0 if counts is None else counts
        counts = np.concatenate([(played * outcome)[won], (played * (1 - outcome))[lost]])
    key, wins = _sum_by_key(key, counts, 2 * size**2)
    winner, loser = (index.astype(np.intp, copy=False) for index in np.divmod(key >> 1, size))
    venue = 1.0 - 2 * (key & 1) if home else None
    return Games(players, winner, loser, wins.astype(float, copy=False), venue)


def _sum_by_key(
    key: np.ndarray, counts: np.ndarray | None, possible: int
) -> tuple[np.ndarray, np.ndarray]:
    """The keys that occur, in order, and the total count (by default 1 a row) of each."""
    if possible <= 4 * len(key):  # a table of every possible key is small, and saves a sort
        totals = np.bincount(key, counts)
        occurring = np.flatnonzero(totals > 0)
        return occurring, totals[occurring]
    if possible < 2**31:
        key = key.astype(np.int32)  # sorts twice as fast
    if counts is None:
        return np.unique(key, return_counts=True)
    order = key.argsort()
    key = key[order]
    starts = np.flatnonzero(np.append(True, key[1:] != key[:-1]))
    return key[starts], np.add.reduceat(counts[order], starts)
