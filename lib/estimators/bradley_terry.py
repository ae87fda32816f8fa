r"""The Bradley-Terry model.

Player :math:`j` beats player :math:`k` with probability

.. math:: p_{jk} = \frac{e^{\beta_j}}{e^{\beta_j} + e^{\beta_k}},

so the log odds are :math:`\beta_j - \beta_k`. With :math:`W_{jk}` the wins of :math:`j` over
:math:`k` and :math:`N_{jk} = W_{jk} + W_{kj}`, every sum below runs over the entries of :math:`W`
that are not zero. `games` holds them: it is the ``games`` of a fit, and `beta` is ordered like
that fit's ``coef``.
"""

from functools import partial
from typing import Any

import numpy as np

from lib.errors import InputError
from lib.estimators.data.games import Games, find_player, read_games, read_home
from lib.estimators.data.wins_matrix import read_matrix
from lib.estimators.guards.wins import require_maximum, require_precision
from lib.estimators.newton import Point, maximize
from lib.estimators.numerics.arrays import Array
from lib.estimators.numerics.laplacian import Laplacian
from lib.estimators.results.strengths import BradleyTerryFit


def log_likelihood(beta: Any, games: Games) -> float:
    r""":math:`\ell(\beta) = \sum_{j \ne k} W_{jk} \log p_{jk}`.

    Examples
    --------
    >>> games = bradley_terry([[0, 3], [1, 0]]).games
    >>> round(log_likelihood([0, 0], games), 4)  # four times log(1/2)
    -2.7726
    """
    eta = games.log_odds(beta)
    log_p = np.minimum(eta, 0) - np.log1p(np.exp(-np.abs(eta)))  # −log(1 + e^−η), for any η
    return float(games.wins @ log_p)


@np.errstate(over="ignore")
def score(beta: Any, games: Games) -> Array:
    r"""Wins minus expected wins: :math:`S_j = \sum_{k \ne j} (W_{jk} p_{kj} - W_{kj} p_{jk})`.

    Examples
    --------
    >>> score([0, 0], bradley_terry([[0, 3], [1, 0]]).games)
    array([ 1., -1.])
    """
    p_upset = 1 / (1 + np.exp(games.log_odds(beta)))  # that the loser would have won
    return games.wins_minus_losses(games.wins * p_upset)


def information(beta: Any, games: Games) -> Laplacian:
    r""":math:`I_{jk} = -N_{jk} p_{jk} p_{kj}` for :math:`j \ne k`, and each row sums to zero."""
    odds = np.exp(-np.abs(games.log_odds(beta)))
    return Laplacian(games, games.wins * odds / (1 + odds) ** 2)  # W p (1 − p)


def hessian(beta: Any, games: Games) -> Array:
    r""":math:`H = -I`, as a dense array.

    Examples
    --------
    >>> hessian([0, 0], bradley_terry([[0, 3], [1, 0]]).games)
    array([[-1.,  1.],
           [ 1., -1.]])
    """
    return -information(beta, games).toarray()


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

    def evaluate(beta: Array) -> Point:
        step = partial(_newton_step, beta, games)
        return Point(log_likelihood(beta, games), score(beta, games), step)

    path = maximize(evaluate, _start(games), tolerance=1e-10)
    curvature = information(path.theta, games)
    require_precision(games, curvature.weights)
    columns = [getattr(side, "name", None) for side in (first, second)]
    return BradleyTerryFit(path, curvature, reference=anchor, dropped=dropped, columns=columns)


def _newton_step(beta: Array, games: Games, score: Array) -> Array:
    """Solve I step = S, and shorten the step if it would change any log odds too abruptly.

    The line search sees only the total log-likelihood. Large gains elsewhere could hide that
    one pair was thrown to a probability of 0 or 1, where it has no curvature to steer it back.
    """
    step = information(beta, games).solve(score, tolerance=1e-4)  # the next step corrects it
    if np.abs(step).max() <= 1:
        return step
    allowed = 3 + np.abs(games.log_odds(beta)) / 2
    return step / max(1, np.abs(games.log_odds(step) / allowed).max())


def _start(games: Games) -> Array:
    """Each player's log odds of winning, corrected twice for the strength of the opponents."""
    beta = np.zeros(games.parameters)
    for _ in range(3):
        # The score is zero when the surprise in a player's wins equals that in their losses.
        in_wins, in_losses = games.by_player(games.wins / (1 + np.exp(games.log_odds(beta))))
        beta[: len(in_wins)] += np.log(in_wins / in_losses).clip(-2, 2)
    return beta
