r"""The Bradley-Terry log-likelihood, score and Hessian.

Player :math:`j` beats player :math:`k` with probability

.. math:: p_{jk} = \frac{e^{\beta_j}}{e^{\beta_j} + e^{\beta_k}},

so the log odds are :math:`\eta_{jk} = \beta_j - \beta_k`. With :math:`W_{jk}` the wins of
:math:`j` over :math:`k` and :math:`N_{jk} = W_{jk} + W_{kj}`, every sum below runs over the
non-zero entries of :math:`W` only, which are held in `Games`.
"""

from typing import Any

import numpy as np

from lib.errors import InputError
from lib.estimators.numerics.log_odds import log_probability
from lib.estimators.paired.games import Games
from lib.estimators.paired.information import Information


def log_likelihood(beta: Any, games: Games) -> float:
    r""":math:`\ell(\beta) = \sum_{j \ne k} W_{jk} \log p_{jk}`.

    `games` is the ``games`` of a fit, and `beta` is ordered like its ``coef``.

    Examples
    --------
    >>> from lib import bradley_terry
    >>> games = bradley_terry([[0, 3], [1, 0]]).games
    >>> round(log_likelihood([0, 0], games), 4)  # four times log(1/2)
    -2.7726
    """
    return _at(beta, games)[0]


def score(beta: Any, games: Games) -> np.ndarray:
    r"""Wins minus expected wins: :math:`S_j = \sum_{k \ne j} (W_{jk} - N_{jk} p_{jk})`.

    Examples
    --------
    >>> from lib import bradley_terry
    >>> score([0, 0], bradley_terry([[0, 3], [1, 0]]).games)
    array([ 1., -1.])
    """
    return _at(beta, games)[1]


def hessian(beta: Any, games: Games) -> np.ndarray:
    r""":math:`H_{jk} = N_{jk} p_{jk} p_{kj}` for :math:`j \ne k`, and each row sums to zero.

    Examples
    --------
    >>> from lib import bradley_terry
    >>> hessian([0, 0], bradley_terry([[0, 3], [1, 0]]).games)
    array([[-1.,  1.],
           [ 1., -1.]])
    """
    return -_at(beta, games)[2].toarray()


def derivatives(beta: np.ndarray, games: Games) -> tuple[float, np.ndarray, Information]:
    """The log-likelihood, the score and minus the Hessian, which share their probabilities."""
    eta = games.log_odds(beta)
    log_p = log_probability(eta)
    # W (1 - p). Subtracting p from 1 would lose the digits of a lopsided pair.
    surprise = games.wins * np.exp(log_p - eta)

    loglik = float((games.wins * log_p).sum())
    gradient = games.by_parameter(surprise)  # W_jk (1 - p_jk) - W_kj p_jk = W_jk - N_jk p_jk
    information = Information(games, surprise * np.exp(log_p))  # weights W p (1 - p)
    return loglik, gradient, information


def _at(beta: Any, games: Games) -> tuple[float, np.ndarray, Information]:
    if np.shape(beta) != (games.parameters,):
        raise InputError(f"beta must have {games.parameters} entries, like the fit's coef.")
    return derivatives(np.asarray(beta, dtype=float), games)
