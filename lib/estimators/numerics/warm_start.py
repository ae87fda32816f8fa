"""A start for Newton's method on many rows. It changes the time taken, and not the answer.

A score costs np multiplications and a Hessian np². So the estimate is approached by steps that
borrow the Hessian of a sample of the rows, and Newton's method then needs only one of its own.
A score's time goes on reading X, so these steps may read a copy in float32, which is half the size.
Numbers beyond its range give NaN, and so no warm start.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from lib.estimators.numerics.arrays import Array, inverse_root
from lib.estimators.numerics.cores import copied

_WORTH_A_COPY = 2**24  # entries of X; beyond this, fresh memory costs more than float32 saves


def stride_for(n: int, p: int) -> int:
    """One row in this many makes the sample. It is prime, and out of step with weeks and months."""
    rows = max(4000, min(300 * p, 6000 + 10 * p))
    return next((k for k in (17, 11, 5, 3) if n >= k * rows), 1)


def warm_start(sample: Any, pilot: Any, rough: Array, bread: Array, close: float) -> Array | None:
    """A β whose ηᵢ are all within about `close` of the fitted ones, or None if that is hard.

    `sample` and `pilot` are the likelihoods of all the rows and of some. `bread` is the pilot's
    (X'X)⁻¹, and `rough` is any guess at β.
    """
    rows = pilot.B[:: len(pilot.B) // 2000 + 1].copy()
    inverse = bread / pilot.model.weight(rows @ rough).mean()
    beta = _approach(pilot.score, rough, inverse, rows, 0.1)
    if beta is None or (root := inverse_root(pilot.information(beta))) is None:
        return None
    inverse = root @ root.T * (len(pilot.y) / len(sample.y))
    if sample.B.size < _WORTH_A_COPY:
        sample = replace(sample, y=sample.y.astype(np.float32), B=copied(sample.B, np.float32))
    kind = sample.B.dtype
    return _approach(lambda b: sample.score(b.astype(kind)), beta, inverse, rows, close / 4)


def _approach(
    score: Callable[[Array], Array], start: Array, inverse: Array, rows: Array, close: float
) -> Array | None:
    """Quasi-Newton (BFGS) steps from `start`, or None if they do not lead to a zero of the score.

    `inverse` is a first guess at (−H)⁻¹. After each step it is corrected so that it maps the
    fall in the score to the step that caused it, as the true one would on a parabola. The steps
    end when the next is expected to move ``rows @ beta`` by less than `close`.
    """
    beta, gradient, previous, uncorrected = start, score(start), 0.0, inverse
    for _ in range(12 + len(beta) // 8):  # more would cost as much as Newton's own steps
        step = inverse @ gradient
        move = np.abs(rows @ step).max()
        beta = beta + step
        if move <= close or move**2 <= close * previous:
            break
        previous = move
        fall = gradient - (gradient := score(beta))
        if not (curvature := step @ fall) > 0:
            break
        guess = inverse @ fall
        miss = (step * (1 + fall @ guess / curvature) / 2 - guess) / curvature
        inverse = inverse + np.outer(step, miss) + np.outer(miss, step)
    # One far outlier can shrink the corrected steps while the score is still large.
    return beta if np.abs(rows @ (uncorrected @ gradient)).max() < 1 else None
