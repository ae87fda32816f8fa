"""A fitted Bradley-Terry model: standard errors, contrasts, win probabilities and the ranking."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.special import expit

from lib.errors import InputError, require_room
from lib.estimators.data import frames
from lib.estimators.data.games import HOME, find_players, read_home
from lib.estimators.newton import Maximum
from lib.estimators.numerics.arrays import Array
from lib.estimators.numerics.laplacian import Laplacian
from lib.estimators.results.estimates import Estimates
from lib.estimators.results.fit import Fit
from lib.estimators.results.table import Table, estimates_table
from lib.estimators.results.uncertainty import Uncertainty

_QUICK_INVERSE = 1000  # players whose full covariance takes a fraction of a second
_BLOCK_ENTRIES = 2**22


class StrengthUncertainty(Uncertainty):
    """The inverse information, for strengths that are measured from a weighted mean of them.

    That is CVC', where V is any generalised inverse of the information and C is `shift`. For a
    few combinations in a large league it is not formed: each takes one sparse solve.
    """

    def __init__(self, information: Laplacian, origin: Array) -> None:
        self.information, self.origin = information, origin

    def shift(self, beta: Array) -> Array:
        """Measure a vector, or each column of a matrix, from the origin. It works in place."""
        beta[: len(self.origin)] -= self.origin @ beta[: len(self.origin)]
        return beta

    @cached_property
    def matrix(self) -> Array:  # type: ignore[override]
        require_room(
            (self.information.games.parameters,) * 2,
            f"The covariance of {len(self.origin):,} players, which all standard errors need,",
            "Use contrast(a, b), win_probability(a, b) or ranking(top=10), which do without it.",
        )
        inverse = linalg.inv(self.information.invertible(), overwrite_a=True)
        return self.shift(self.shift(inverse).T)

    @property
    def is_at_hand(self) -> bool:
        """Whether the whole matrix is known, or quick to find."""
        return len(self.origin) <= _QUICK_INVERSE or "matrix" in vars(self)

    def covariance(self, G: Any) -> Array:
        if G is None:
            return self.matrix
        require_room(G.shape, f"The covariances of {G.shape[0]:,} contrasts with the strengths")
        return G @ self._times_matrix(sparse.csr_array(G), G.shape[0]).T

    def errors(self, G: Any) -> Array:
        if G is None:
            return super().errors(None)
        G, step = sparse.csr_array(G), max(_BLOCK_ENTRIES // G.shape[1], 1)
        blocks = (G[start : start + step] for start in range(0, G.shape[0], step))
        variances = [(g * self._times_matrix(g, G.shape[0])).sum(axis=1) for g in blocks]
        return np.sqrt(np.maximum(np.concatenate([[], *variances]), 0))

    def _times_matrix(self, G: sparse.csr_array, rows_in_all: int) -> Array:
        if self.is_at_hand or rows_in_all > len(self.origin) / 10:
            return G @ self.matrix
        product = G.toarray()
        for row in product:
            strengths = row[: len(self.origin)]
            strengths -= self.origin * strengths.sum()  # C'g, which is a contrast
            if np.isfinite(row).all():
                row[:] = self.shift(self.information.solve(row, 1e-11))
        return product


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

    uncertainty: StrengthUncertainty

    def __init__(
        self,
        path: Maximum,
        information: Laplacian,
        *,
        reference: int | None,
        dropped: int,
        columns: Sequence[Any],
    ) -> None:
        self.games = games = information.games
        self.players, size = games.players, len(games.players)
        self.reference = None if reference is None else games.players[reference]
        self.loglik, self._path = path.loglik, path
        self._columns = [str(name).strip() for name in columns if name]
        origin = np.full(size, 1 / size) if reference is None else np.eye(1, size, reference)[0]
        uncertainty = StrengthUncertainty(information, origin)
        played: Any = float(games.wins.sum())
        super().__init__(
            uncertainty.shift(path.theta.copy()),
            uncertainty,
            nobs=int(played) if played.is_integer() else played,
            dropped=dropped,
            names=self.players if games.venue is None else pd.Index([*self.players, HOME]),
            title="Bradley-Terry strengths",
        )
        self.n_parameters = games.parameters - 1  # only differences in strength are free

    @property
    def history(self) -> pd.DataFrame:
        """Newton's iterates and their log-likelihood, one row a step."""
        return self._path.history(self.labels, self.uncertainty.shift)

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
        slope = expit(log_odds.estimate) * expit(-log_odds.estimate)
        return log_odds.through(expit, slope, title=title)

    def predict(self, new: Any) -> Estimates:
        """`win_probability` for fixtures: a table of two columns, or a list of pairs.

        As in the fitted games, the first player is the host if a home advantage was fitted.
        Columns that are named like the fitted ones are matched by name, and others by position.
        """
        if isinstance(new, pd.Series):
            new = new.to_frame().T
        if frames.is_table(new):
            names = [str(name).strip() for name in frames.column_names(new)]
            is_named = len(set(names) & set(self._columns)) == 2
            columns = list(frames.pick_columns(new, self._columns if is_named else names).values())
        else:
            columns = list(np.atleast_2d(frames.as_array(new, "new")).T)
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

    def require_nested(self, small: Any) -> None:
        """Refuse a smaller fit unless it is to the same games."""
        order = self.players.get_indexer(small.players)
        if len(small.players) == len(self.players) and order.min() >= 0:
            ours, theirs = (f.games.graph(f.games.wins).tocoo().tocsr() for f in (self, small))
            if abs(theirs - ours[order][:, order]).max() <= 1e-12 * ours.max():
                return
        raise InputError("The fits use different games or results. Fit both to the same rows.")

    def notes(self) -> list[str]:
        """The lines under the table."""
        return [
            f"Players: {len(self.players):,}. Games: {self.nobs:,.12g}. "
            f"Rows dropped (incomplete or self-matches): {self.dropped:,}.",
            "Strengths sum to zero."
            if self.reference is None
            else f"Strengths are relative to {self.reference}.",
            f"Covariance: inverse information. {self.describe_df()}",
            *self.headline(),
        ]

    def headline(self) -> list[str]:
        return [f"Log-likelihood: {self.loglik:.3f}."]

    def display(self) -> Table:
        """The table of results, without standard errors if they would keep the reader waiting."""
        if self.uncertainty.is_at_hand:
            return super().display()
        advice = "For standard errors, call contrast(a, b) or ranking(top=10)."
        return estimates_table(self.title, self.coef.to_frame("coef"), [*self.notes(), advice])

    def _log_odds(self, first: Any, second: Any, home: bool, verb: str, title: str) -> Estimates:
        given = {"first": first, "second": second}
        columns = frames.align({k: v for k, v in given.items() if not pd.api.types.is_scalar(v)})
        one, other = np.broadcast_arrays(
            *(find_players(self.players, columns.get(key, [v]), key) for key, v in given.items())
        )
        G = self._pick(one) - self._pick(other)
        if home:
            G += self._pick(np.full(len(one), len(self.players)))
        names: Any = frames.row_labels(columns)
        if names is None:
            name = np.append(self.players.astype(str), "?")
            names = name[one] + f" {verb} " + name[other]
        return self.combine(G, names=names, title=title)

    def _pick(self, positions: Array) -> sparse.csr_array:
        """The matrix that selects these estimates. A missing one (-1) gives NaN."""
        entries = (np.where(positions < 0, np.nan, 1.0), positions.clip(0))
        shape = (len(positions), self.games.parameters)
        return sparse.csr_array((*entries, np.arange(len(positions) + 1)), shape=shape)
