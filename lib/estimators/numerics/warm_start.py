"""A start for Newton's method on many rows. It changes the time taken, and not the answer.

A score costs np multiplications and a Hessian np². So the estimate is approached by steps that
borrow the Hessian of a sample of the rows, and Newton's method then needs only one of its own.
"""

from collections.abc import Callable

import numpy as np

from lib.estimators.numerics.arrays import Array


def stride_for(n: int, p: int) -> int:
    """One row in this many makes the sample. It is prime, and out of step with weeks and months."""
    return next((k for k in (23, 11, 5, 3) if n >= k * max(250 * p, 4000)), 1)


@np.errstate(all="ignore")
def approach(
    score: Callable[[Array], Array], start: Array, inverse: Array, rows: Array, close: float
) -> Array | None:
    """Quasi-Newton (BFGS) steps from `start`, or None if they do not lead to a zero of the score.

    `inverse` is a first guess at (−H)⁻¹. After each step it is corrected so that it maps the
    fall in the score to the step that caused it, as the true one would on a parabola. The steps
    end when the next is expected to move ``rows @ beta`` by less than `close`.
    """
    beta, gradient, previous = start, score(start), 0.0
    first = gradient @ inverse @ gradient
    for _ in range(12 + len(beta) // 8):  # more would cost as much as Newton's own steps
        step = inverse @ gradient
        move = np.abs(rows @ step).max()
        if move <= close or move**2 <= close * previous:
            return beta + step
        beta, previous = beta + step, move
        fall = gradient - (gradient := score(beta))
        if not (curvature := step @ fall) > 0:
            return None
        guess = inverse @ fall
        miss = (step * (1 + fall @ guess / curvature) / 2 - guess) / curvature
        inverse = inverse + np.outer(step, miss) + np.outer(miss, step)
    return beta if gradient @ inverse @ gradient < 1e-4 * first else None
