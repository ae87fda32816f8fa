"""Where Newton's method starts for a logit. The start changes the time, and not the answer."""

import math
from collections.abc import Callable

import numpy as np

from lib.estimators.logistic.likelihood import LogitLikelihood
from lib.estimators.numerics.blocks import Array, transpose_times
from lib.estimators.numerics.definite import inverse_root
from lib.estimators.numerics.newton import (
    SLOW,
    Maximum,
    NotConvergedError,
    Point,
    maximize,
    quasi_newton,
)

_PILOT_STRIDE = 11  # a prime, and out of step with weeks and months
_PILOT_ROWS, _PILOT_ROWS_PER_COLUMN = 1500, 150
_WIDE, _COSTLY_HESSIAN = 32, 1e7  # columns, and multiplications


def is_large(n: int, p: int) -> bool:
    """Whether Hessians of all the rows take long enough to be worth avoiding."""
    return _has_pilot(n, p) or (p >= _WIDE and n * p**2 > _COSTLY_HESSIAN)


def least_squares_start(likelihood: LogitLikelihood, inverse_gram: Array) -> Array:
    """The regression of 2y − 1 on X, stretched so that it is exact for an intercept alone."""
    totals = transpose_times(likelihood.basis, likelihood.sign)
    coef = inverse_gram @ totals
    r = min(max(coef @ totals / len(likelihood.sign), 1e-9), 0.99) ** 0.5  # about zero, so √R²
    return 2 * math.atanh(r) / r * coef


def quasi_newton_start(likelihood: LogitLikelihood, inverse_gram: Array, enough: float) -> Array:
    """A start with a decrement of about `enough`, found with no Hessian of all the rows.

    A score costs np multiplications and a Hessian np². So the steps borrow the Hessian of a pilot
    fit to some of the rows or, if there are too few for that, the one at β = 0, where every weight
    is 1/4. `inverse_gram` is roughly (X'X)⁻¹.
    """
    n, p = likelihood.basis.shape
    beta, inverse, gain = np.zeros(p), 4 * inverse_gram, 10.0
    if _has_pilot(n, p):
        pilot = likelihood.every(_PILOT_STRIDE)
        rough = np.zeros(p)
        if is_large(*pilot.basis.shape):
            rough = quasi_newton_start(pilot, _PILOT_STRIDE * inverse_gram, 0.1)
        rough = _climb(pilot.evaluate, rough, SLOW, 1.0).theta
        if (root := inverse_root(-_PILOT_STRIDE * pilot.latest[1])) is not None:
            # Each step divides the decrement by about the pilot's rows for each column.
            beta, inverse, gain = rough, root @ root.T, len(pilot.sign) / (2 * p)

    def loglik_and_score(beta: Array) -> tuple[float, Array]:
        loglik, score, _ = likelihood.derivatives(beta, with_hessian=False)
        return loglik if loglik > -n else np.nan, score  # β = 0 has -n log 2

    # More steps than these would cost as much as several Hessians.
    path = _climb(quasi_newton(loglik_and_score, inverse), beta, 6 + p // 4, enough * gain)
    return path.theta if path.loglik > -n else np.zeros(p)  # the pilot missed an extreme row


def _has_pilot(n: int, p: int) -> bool:
    return n > _PILOT_STRIDE * max(_PILOT_ROWS, _PILOT_ROWS_PER_COLUMN * p)


def _climb(evaluate: Callable[[Array], Point], start: Array, steps: int, enough: float) -> Maximum:
    """Wherever these steps lead, since Newton's method will go on from there."""
    try:
        return maximize(evaluate, start, max_steps=steps, floor=enough)
    except NotConvergedError as error:
        return error.path
