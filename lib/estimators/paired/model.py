"""The Bradley-Terry model, fitted by Newton's method."""

from functools import partial
from typing import Any

import numpy as np

from lib.errors import InputError
from lib.estimators.numerics.log_odds import probability
from lib.estimators.numerics.newton import Maximum, Point, maximize
from lib.estimators.paired.existence import require_maximum, require_precision
from lib.estimators.paired.fit import BradleyTerryFit
from lib.estimators.paired.games import Games
from lib.estimators.paired.information import Information
from lib.estimators.paired.inputs import find_player, read_games, read_home
from lib.estimators.paired.likelihood import derivatives
from lib.estimators.paired.matrix import read_matrix

_STEP_ACCURACY = 1e-4  # a rough Newton step will do, since the next one corrects it
_SWEEPS = 3


def bradley_terry(
    first: Any,
    second: Any = None,
    outcome: Any = None,
    counts: Any = None,
    home: bool = False,
    reference: Any = None,
) -> BradleyTerryFit:
    r"""Estimate players' strengths from who beat whom, by maximum likelihood.

    The model is :math:`\Pr(j \text{ beats } k) = e^{\beta_j} / (e^{\beta_j} + e^{\beta_k})`.
    Give the games in one of three forms::

        bradley_terry(winners, losers)
        bradley_terry(first, second, outcome)
        bradley_terry(W)

    Parameters
    ----------
    first, second
        The two players of each game, as names or numbers. Alone, `first` is the J x J matrix
        whose entry (j, k) counts the wins of j over k: an array, a nested list, a sparse
        matrix, or a data frame whose rows and columns are matched by name.
    outcome
        The first player's result: 1, 0.5 or 0. A draw counts as half a win each. Without
        `outcome`, the first player won.
    counts
        How many games each row stands for. A row with a count of zero is as if absent.
    home
        Whether to add the entry ``"(home)"``, the first player's advantage in log odds.
    reference
        The player whose strength is fixed at 0. By default the strengths sum to zero.

    Returns
    -------
    BradleyTerryFit
        The strengths, in log odds. Rows with a missing value and self-matches are left out,
        and counted in ``dropped``.

    Raises
    ------
    NoMaximumError
        If a player or group is unbeaten or winless, or the home advantage is infinite.
    IdentificationError
        If the players form separate leagues, or the venues cannot reveal a home advantage.

    Examples
    --------
    Ann wins three games of four, so her odds are 3 to 1:

    >>> winners = ["Ann", "Ann", "Ann", "Bob"]
    >>> losers = ["Bob", "Bob", "Bob", "Ann"]
    >>> fit = bradley_terry(winners, losers)
    >>> np.exp(fit.contrast("Ann", "Bob").coef).round(6).item()
    3.0
    >>> bradley_terry([[0, 3], [1, 0]], reference=1).coef.round(4).tolist()
    [1.0986, 0.0]
    """
    home = read_home(home)
    if second is not None:
        games, dropped = read_games(first, second, outcome, counts, home)
    elif outcome is None and counts is None and not home:
        games, dropped = read_matrix(first)
    else:
        raise InputError(
            "outcome, counts and home need the games as rows, with both first and second. "
            "A wins matrix already holds the results, and does not say who was at home."
        )
    anchor = None if reference is None else find_player(games.players, reference, "reference")
    require_maximum(games)
    maximum = _find_maximum(games)
    columns = tuple(getattr(side, "name", None) for side in (first, second))
    return BradleyTerryFit(maximum, games, reference=anchor, dropped=dropped, columns=columns)


def _find_maximum(games: Games) -> Maximum:
    weights = games.wins

    def evaluate(beta: np.ndarray) -> Point:
        nonlocal weights
        loglik, gradient, information = derivatives(beta, games)
        weights = information.weights
        return Point(loglik, gradient, partial(_newton_step, beta, information))

    maximum = maximize(evaluate, _start(games))
    require_precision(games, weights)
    return maximum


def _newton_step(beta: np.ndarray, information: Information, gradient: np.ndarray) -> np.ndarray:
    """Solve I step = S, and shorten the step if it would change any log odds too abruptly.

    The line search sees only the total log-likelihood. Large gains elsewhere could hide that
    one pair was thrown to a probability of 0 or 1, where it has no curvature to steer it back.
    """
    step = information.solve(gradient, _STEP_ACCURACY)
    if np.abs(step).max() <= 1:
        return step
    games = information.games
    allowed = 3 + np.abs(games.log_odds(beta)) / 2
    return step / max(1, np.abs(games.log_odds(step) / allowed).max())


def _start(games: Games) -> np.ndarray:
    """Each player's log odds of winning, corrected a few times for the strength of the opponents.

    The score is zero when the surprise W (1 - p) in each player's wins equals that in their losses.
    A correction moves each strength towards that balance, at a fraction of a Newton step's cost.
    """
    beta, surprise = np.zeros(games.parameters), games.wins
    for sweep in range(_SWEEPS):
        if sweep:  # at beta = 0 every p is 1/2, which cancels
            surprise = games.wins * probability(-games.log_odds(beta))
        in_wins, in_losses = games.by_player(surprise)
        beta[: len(in_wins)] += np.log(in_wins / in_losses).clip(-2, 2)
    return beta
