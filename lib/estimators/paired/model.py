r"""The Bradley-Terry model: its likelihood, score and Hessian, and the fit that uses them.

Player :math:`j` beats player :math:`k` with probability

.. math:: p_{jk} = \frac{e^{\beta_j}}{e^{\beta_j} + e^{\beta_k}},

so the log odds are :math:`\eta_{jk} = \beta_j - \beta_k`. With :math:`W_{jk}` the wins of
:math:`j` over :math:`k` and :math:`N_{jk} = W_{jk} + W_{kj}`, every sum below runs over the
non-zero entries of :math:`W` only, which are held in `Games`.
"""

from typing import Any

import numpy as np

from lib.errors import InputError
from lib.estimators.numerics.blocks import row_dots
from lib.estimators.numerics.log_odds import log_probability
from lib.estimators.numerics.newton import Point, maximize
from lib.estimators.paired.existence import require_maximum, require_precision
from lib.estimators.paired.fit import BradleyTerryFit
from lib.estimators.paired.games import Games
from lib.estimators.paired.information import Information
from lib.estimators.paired.inputs import find_player, read_games, read_home, read_matrix

_STEP_ACCURACY = 1e-4  # a rough Newton step will do, since the next one corrects it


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

    def point(beta: np.ndarray) -> Point:
        loglik, gradient, information = _evaluate(beta, games)
        return Point(loglik, gradient, lambda target: _newton_step(beta, information, target))

    maximum = maximize(point, _start(games))
    _, _, information = _evaluate(maximum.theta, games)
    require_precision(games, information.weights)
    columns = tuple(getattr(side, "name", None) for side in (first, second))
    return BradleyTerryFit(maximum, information, reference=anchor, dropped=dropped, columns=columns)


def log_likelihood(beta: Any, games: Games) -> float:
    r""":math:`\ell(\beta) = \sum_{j \ne k} W_{jk} \log p_{jk}`.

    `games` is the ``games`` of a fit, and `beta` is ordered like its ``coef``.

    Examples
    --------
    >>> games = bradley_terry([[0, 3], [1, 0]]).games
    >>> round(log_likelihood([0, 0], games), 4)  # four times log(1/2)
    -2.7726
    """
    return _evaluate(beta, games)[0]


def score(beta: Any, games: Games) -> np.ndarray:
    r"""Wins minus expected wins: :math:`S_j = \sum_{k \ne j} (W_{jk} - N_{jk} p_{jk})`.

    Examples
    --------
    >>> score([0, 0], bradley_terry([[0, 3], [1, 0]]).games)
    array([ 1., -1.])
    """
    return _evaluate(beta, games)[1]


def hessian(beta: Any, games: Games) -> np.ndarray:
    r""":math:`H_{jk} = N_{jk} p_{jk} p_{kj}` for :math:`j \ne k`, and each row sums to zero.

    Examples
    --------
    >>> hessian([0, 0], bradley_terry([[0, 3], [1, 0]]).games)
    array([[-1.,  1.],
           [ 1., -1.]])
    """
    return -_evaluate(beta, games)[2].toarray()


def _evaluate(beta: Any, games: Games) -> tuple[float, np.ndarray, Information]:
    """The log-likelihood, the score and minus the Hessian, which share their probabilities."""
    beta = np.asarray(beta, dtype=float)
    if beta.shape != (games.parameters,):
        raise InputError(f"beta must have {games.parameters} entries, like the fit's coef.")
    eta = games.log_odds(beta)
    log_p = log_probability(eta)
    # W (1 - p). Subtracting p from 1 would lose the digits of a lopsided pair.
    surprise = games.wins * np.exp(log_p - eta)

    loglik = float(row_dots(games.wins, log_p))
    gradient = games.by_parameter(surprise)  # W_jk (1 - p_jk) - W_kj p_jk = W_jk - N_jk p_jk
    information = Information(games, surprise * np.exp(log_p))  # weights W p (1 - p)
    return loglik, gradient, information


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
    """Each player's log odds of winning, kept moderate. It saves about one Newton step."""
    won, lost = games.by_player(games.wins)
    beta = np.zeros(games.parameters)
    beta[: len(won)] = np.log(won / lost).clip(-2, 2)
    return beta
