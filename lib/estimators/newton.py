r"""Newton's method, :math:`\theta \leftarrow \theta + (-H)^{-1} S`, behind every likelihood fit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lib.errors import NoMaximumError
from lib.estimators.numerics.arrays import solve_definite

# The decrement is the squared distance to the maximum, measured in standard errors.
CONVERGED = 1e-15  # one more step squares this, which is past what float64 can hold
NEAR = 1e-6  # from here Newton's method converges at once, unless rounding stops it
SUFFICIENT_RISE = 1e-4  # the share of the predicted rise that a step must deliver
SLOW = 12  # a fit that exists seldom takes more steps


class Point(NamedTuple):
    """What Newton's method needs to know at one value of the parameters.

    ``solve(score)`` is the Newton direction :math:`(-H)^{-1} S`. Outside the parameter
    space, ``loglik`` is NaN or infinite and the other fields are not read.
    """

    loglik: float
    score: np.ndarray
    solve: Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Maximum:
    """The path that Newton's method took, from the start to the estimate."""

    iterates: list[np.ndarray]
    logliks: list[float]

    @property
    def theta(self) -> np.ndarray:
        """The last iterate."""
        return self.iterates[-1]

    @property
    def loglik(self) -> float:
        """The log-likelihood at the last iterate."""
        return self.logliks[-1]

    def history(self, names: Any, restate: Callable = np.asarray) -> pd.DataFrame:
        """One row an iterate: the parameters, as `restate` gives them, then ``loglik``."""
        rows = [restate(theta.copy()) for theta in self.iterates]
        frame = pd.DataFrame(rows, columns=list(names)).rename_axis("step")
        frame.insert(frame.shape[1], "loglik", self.logliks, allow_duplicates=True)
        return frame


class NotConvergedError(NoMaximumError):
    """Newton's method stopped short of a maximum. ``path`` shows where it went."""

    path: Maximum


def maximize(
    evaluate: Callable[[np.ndarray], Point],
    start: np.ndarray,
    *,
    max_steps: int = 500,
    tolerance: float = CONVERGED,
    floor: float = 1e-30,
    noise: float = 0.0,
    if_slow: Callable[[], None] | None = None,
) -> Maximum:
    r"""Climb a log-likelihood by the steps :math:`\theta \leftarrow \theta + t(-H)^{-1}S`.

    The step length :math:`t` is 1 unless that overshoots. Convergence is judged by the
    Newton decrement :math:`S^\top(-H)^{-1}S`, which no change of units alters. It also
    vanishes on the way to a supremum at infinity, so the caller must establish that a
    maximum exists.

    Parameters
    ----------
    evaluate
        Gives the `Point` at any value of the parameters.
    start
        Where to begin, inside the parameter space.
    max_steps
        After this many steps, `NotConvergedError` is raised.
    tolerance
        A decrement that is small enough, provided that the last step cut it a millionfold.
    floor
        A decrement that is small enough whatever came before, even at the start.
    noise
        The rounding error in the log-likelihood, if its terms are far larger than their sum.
    if_slow
        Called once if convergence is suspiciously slow.

    Examples
    --------
    Three successes in four trials, with the log odds as parameter:

    >>> def evaluate(theta):
    ...     p = 1 / (1 + np.exp(-theta))
    ...     loglik = np.sum(3 * np.log(p) + np.log(1 - p))
    ...     return Point(loglik, 3 - 4 * p, dense_solver(np.diag(-4 * p * (1 - p))))
    >>> np.exp(maximize(evaluate, np.zeros(1)).theta).round(12)
    array([3.])
    """
    theta = np.asarray(start, dtype=float)
    # A trial step may overflow or leave the parameter space: the line search rejects it.
    with np.errstate(all="ignore"):
        point = evaluate(theta)
        path = Maximum([theta], [float(point.loglik)])
        previous, overshot = 0.0, False
        for steps in range(max_steps if math.isfinite(point.loglik) else 0):
            if steps == SLOW and if_slow is not None:
                if_slow()
            # Leave out any part of the step that is too small to change theta in float64.
            step = (theta + point.solve(point.score)) - theta
            decrement = abs(float(point.score.dot(step)))
            if not math.isfinite(decrement):
                break
            # A small decrement that is falling slowly may be a plateau, and rise again.
            enough = min(tolerance, max(min(CONVERGED, previous / 10), previous / 1e6))
            enough = max(enough, floor)
            if decrement <= enough:
                path.iterates.append(theta + step)
                path.logliks.append(path.loglik + decrement / 2)
                return path
            if overshot and previous <= decrement <= NEAR:
                return path  # only rounding error is left in the score
            accepted = _line_search(evaluate, theta, point.loglik - noise, step, decrement)
            if accepted is None:
                if decrement <= NEAR:
                    return path
                break
            theta, point = accepted
            path.iterates.append(theta)
            path.logliks.append(float(point.loglik))
            previous, overshot = decrement, point.score.dot(step) <= 0
    error = NotConvergedError(
        f"Newton's method had not reached a maximum after {len(path.iterates) - 1} steps. "
        "Check that the data can determine every parameter, or simplify the model."
    )
    error.path = path
    raise error


def _line_search(
    evaluate: Callable[[np.ndarray], Point],
    theta: np.ndarray,
    loglik: float,
    direction: np.ndarray,
    decrement: float,
) -> tuple[np.ndarray, Point] | None:
    """Shorten the step until the log-likelihood rises. None if no step is short enough."""
    # Near the top, rounding error in a long sum can exceed the rise that is left.
    rounding = 1e-13 * abs(loglik) + (NEAR if decrement <= NEAR else 0.0)
    length = 1.0
    while np.count_nonzero((trial := theta + length * direction) != theta):
        point = evaluate(trial)
        rise = point.loglik - loglik
        if math.isfinite(rise) and rise >= SUFFICIENT_RISE * length * decrement - rounding:
            return trial, point
        length /= 2 if length > 1e-3 else 16
    return None


def newton_direction(hessian: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Where a full step of Newton's method goes."""
    direction = solve_definite(-hessian, score)  # (−H)⁻¹S, if the graph is concave here
    return _uphill(hessian, score) if direction is None else direction


def dense_solver(hessian: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Return the function that turns a score into the Newton direction :math:`(-H)^{-1}S`."""
    return partial(newton_direction, hessian)


def _uphill(hessian: np.ndarray, score: np.ndarray) -> np.ndarray:
    """The direction with the eigenvalues of −H made positive, since Newton's may lead downhill."""
    scale = balance(hessian)
    curvatures, axes = np.linalg.eigh(hessian / scale / scale[:, None])
    curvatures = np.maximum(np.abs(curvatures), 1e-10)
    return axes @ (axes.T @ (score / scale) / curvatures) / scale


def balance(hessian: np.ndarray) -> np.ndarray:
    """Units for the parameters in which the largest entry of each row of H is about 1."""
    scale = np.ones(len(hessian))
    for _ in range(20):  # each sweep halves the orders of magnitude that are left
        largest = np.abs(hessian / scale / scale[:, None]).max(axis=1)
        largest[largest == 0] = 1.0
        if largest.min() > 0.5 and largest.max() < 2:
            break
        scale *= np.sqrt(largest)
    return scale
