"""A fitted Bradley-Terry model: standard errors, contrasts, win probabilities and the ranking."""

from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from lib.errors import InputError
from lib.estimators.inference.distributions import describe_df
from lib.estimators.inference.estimates import Estimates
from lib.estimators.inference.fit import Fit
from lib.estimators.inference.table import Table, estimates_table, format_number
from lib.estimators.inputs.columns import align, as_array, is_table, row_labels, table_columns
from lib.estimators.numerics.limits import require_room
from lib.estimators.numerics.log_odds import probability, slope
from lib.estimators.numerics.newton import Maximum
from lib.estimators.paired.games import HOME, Games
from lib.estimators.paired.information import Information
from lib.estimators.paired.inputs import find_players, read_home
from lib.estimators.paired.likelihood import derivatives

_QUICK_INVERSE = 1000  # players whose full covariance takes a fraction of a second
_BLOCK_ENTRIES = 2**22


class BradleyTerryFit(Fit):
    """Strengths by player, followed by ``"(home)"`` if a home advantage was fitted.

    Standard errors are computed when first asked for. ``se``, ``vcov`` and ``table()`` need the
    full J x J covariance, so they are refused above about 11,000 players. `contrast`,
    `win_probability` and ``ranking(top=...)`` work at any size, at one sparse solve an entry.

    Attributes
    ----------
    players
        The players' names.
    reference
        The player whose strength is fixed at 0, or None if the strengths sum to zero.
    games
        The wins that were fitted.
    nobs
        The number of games used.
    dropped
        The number of rows left out.
    loglik
        The maximum of the log-likelihood.
    """

    def __init__(
        self,
        maximum: Maximum,
        games: Games,
        *,
        reference: int | None,
        dropped: int,
        columns: tuple[Any, ...] = (),
    ) -> None:
        self.games = games
        self.players = games.players
        self.reference = None if reference is None else games.players[reference]
        self.loglik = maximum.loglik
        self._columns = [str(name).strip() for name in columns if name]
        self._maximum = maximum
        # The strengths are reported relative to this weighted mean of them.
        self._origin = np.full(len(self.players), 1 / len(self.players))
        if reference is not None:
            self._origin = 1.0 * (np.arange(len(self.players)) == reference)
        played: Any = float(games.wins.sum())
        super().__init__(
            self._shift(maximum.theta.copy()),
            self._invert_information,
            nobs=int(played) if played.is_integer() else played,
            dropped=dropped,
            names=self.players if games.venue is None else pd.Index([*self.players, HOME]),
            title="Bradley-Terry strengths",
        )

    @property
    def history(self) -> pd.DataFrame:
        """Newton's iterates and their log-likelihood, one row a step."""
        iterates = [self._shift(beta.copy()) for beta in self._maximum.iterates]
        return Maximum(iterates, self._maximum.logliks).history(self.labels)

    def contrast(self, first: Any, second: Any) -> Estimates:
        r"""Differences in strength, :math:`\beta_j - \beta_k`, whatever the reference.

        `first` and `second` are each one player or a column of players.
        """
        return self._log_odds(first, second, False, "-", "Differences in strength")

    def win_probability(self, first: Any, second: Any, *, home: bool = False) -> Estimates:
        """The probability that `first` beats `second`, at home or (by default) on neutral ground.

        Each is one player or a column of players. Intervals are those of the log odds, turned
        into probabilities. If draws were fitted, this is P(win) + P(draw) / 2.

        Examples
        --------
        >>> import lib
        >>> fit = lib.bradley_terry([[0, 30], [10, 0]])
        >>> fit.win_probability(0, 1).table().round(2)
                   coef    se  lower  upper
        0 beats 1  0.75  0.07   0.59   0.86
        """
        home = read_home(home)
        if home and self.games.venue is None:
            raise InputError("This fit has no home advantage. Refit with home=True.")
        venue = "at home" if home else "on neutral ground"
        title = f"Probability that the first player wins, {venue}"
        log_odds = self._log_odds(first, second, home, "beats", title)
        return log_odds.through(probability, slope(log_odds.estimate), title=title)

    def predict(self, new: Any) -> Estimates:
        """`win_probability` for fixtures: a table of two columns, or a list of pairs.

        As in the fitted games, the first player is the host if a home advantage was fitted.
        Columns that are named like the fitted ones are matched by name, and others by position.
        """
        if isinstance(new, pd.Series):
            new = new.to_frame().T
        if is_table(new):
            table = table_columns(new)
            is_named = len(table.keys() & self._columns) == 2
            columns = [table[name] for name in (self._columns if is_named else table)]
        else:
            columns = list(np.atleast_2d(as_array(new, "new")).T)
        if len(columns) != 2:
            raise InputError(
                f"new must have two columns, the first and the second player, not {len(columns)}."
            )
        return self.win_probability(columns[0], columns[1], home=self.games.venue is not None)

    def ranking(self, level: float = 0.95, *, top: int | None = None) -> pd.DataFrame:
        """The players, or the `top` few, strongest first: rank, coef, se, lower and upper.

        Two intervals may overlap although the players differ clearly: use `contrast` for that.

        Examples
        --------
        >>> import lib
        >>> lib.bradley_terry([[0, 1], [3, 0]]).ranking().round(2)
                rank  coef    se  lower  upper
        player...
        1          1  0.55  0.58  -0.58   1.68
        0          2 -0.55  0.58  -1.68   0.58
        """
        if top is not None and not (isinstance(top, Integral) and top > 0):
            raise InputError(f"top must be a positive whole number of players, not {top!r}.")
        # Rounding makes players with the same record tie exactly, on every machine.
        weakness = -self.estimate[: len(self.players)].round(9)
        order = np.argsort(weakness, kind="stable")[:top]
        chosen = self.combine(self._pick(order), names=self.players[order], tests_zero=False)
        table = chosen.table(level).rename_axis("player")
        table.insert(0, "rank", 1 + np.searchsorted(weakness[order], weakness[order]))
        return table

    def variances_of(self, G: Any) -> np.ndarray:
        """The diagonal of G V G', for a dense or sparse G."""
        G = sparse.csr_array(G)
        step = max(_BLOCK_ENTRIES // G.shape[1], 1)
        variances = np.empty(G.shape[0])
        for start in range(0, G.shape[0], step):
            block = G[start : start + step]
            product = self._times_covariance(block, G.shape[0])
            variances[start : start + step] = (block * product).sum(axis=1)
        return np.maximum(variances, 0)

    def covariance_of(self, G: Any) -> np.ndarray:
        """G V G', for a dense or sparse G."""
        require_room(G.shape, f"The covariances of {G.shape[0]:,} contrasts with the strengths")
        return G @ self._times_covariance(sparse.csr_array(G), G.shape[0]).T

    def notes(self) -> list[str]:
        """The lines under the table."""
        return [
            f"Players: {len(self.players):,}. Games: {self.nobs:,.12g}. "
            f"Rows dropped (incomplete or self-matches): {self.dropped:,}.",
            "Strengths sum to zero."
            if self.reference is None
            else f"Strengths are relative to {self.reference}.",
            f"Covariance: inverse information. {describe_df(self.df)}",
            f"Log-likelihood: {format_number(self.loglik)}.",
        ]

    def display(self) -> Table:
        """The table of results, without standard errors if they would keep the reader waiting."""
        if self._has_covariance_at_hand():
            return super().display()
        advice = "For standard errors, call contrast(a, b) or ranking(top=10)."
        return estimates_table(self.title, self.coef.to_frame("coef"), [*self.notes(), advice])

    @cached_property
    def _information(self) -> Information:
        return derivatives(self._maximum.theta, self.games)[2]

    def _log_odds(self, first: Any, second: Any, home: bool, verb: str, title: str) -> Estimates:
        given = {"first": first, "second": second}
        columns = align({key: v for key, v in given.items() if not pd.api.types.is_scalar(v)})
        one, other = np.broadcast_arrays(
            *(find_players(self.players, columns.get(key, [v]), key) for key, v in given.items())
        )
        G = self._pick(one) - self._pick(other)
        if home:
            G += self._pick(np.full(len(one), len(self.players)))
        names: Any = row_labels(columns)
        if names is None:
            name = np.append(self.players.astype(str), "?")
            names = name[one] + f" {verb} " + name[other]
        return self.combine(G, names=names, title=title)

    def _pick(self, positions: np.ndarray) -> sparse.csr_array:
        """The matrix that selects these estimates. A missing one (-1) gives NaN."""
        entries = (np.where(positions < 0, np.nan, 1.0), positions.clip(0))
        shape = (len(positions), self.games.parameters)
        return sparse.csr_array((*entries, np.arange(len(positions) + 1)), shape=shape)

    def _shift(self, beta: np.ndarray) -> np.ndarray:
        """Impose the constraint, in place, on a vector or on each column of a matrix."""
        beta[: len(self.players)] -= self._origin @ beta[: len(self.players)]
        return beta

    def _invert_information(self) -> np.ndarray:
        """C V C', where V is any generalised inverse of the information and C is `_shift`."""
        require_room(
            (self.games.parameters,) * 2,
            f"The covariance of {len(self.players):,} players, which all standard errors need,",
            "Use contrast(a, b), win_probability(a, b) or ranking(top=10), which do without it.",
        )
        inverse = linalg.inv(self._information.invertible(), overwrite_a=True)
        return self._shift(self._shift(inverse).T)

    def _has_covariance_at_hand(self) -> bool:
        return len(self.players) <= _QUICK_INVERSE or "covariance" in vars(self)

    def _times_covariance(self, G: sparse.csr_array, rows_in_all: int) -> np.ndarray:
        """G V, by one sparse solve a row when that is cheaper than finding all of V."""
        if self._has_covariance_at_hand() or rows_in_all > len(self.players) / 10:
            return G @ self.covariance
        product = G.toarray()
        for row in product:
            strengths = row[: len(self.players)]
            strengths -= self._origin * strengths.sum()  # C' g, which is a contrast
            if np.isfinite(row).all():
                row[:] = self._shift(self._information.solve(row, 1e-11))
        return product
