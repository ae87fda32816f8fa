"""The search for a logit's maximum: where to start, in which basis, and whether it was reached."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import lapack

from lib.errors import IdentificationError, NoMaximumError
from lib.estimators.inputs.design import Design
from lib.estimators.logistic.separation import require_overlap
from lib.estimators.numerics.blocks import Array, transpose_times
from lib.estimators.numerics.factor import factorize
from lib.estimators.numerics.log_odds import slope
from lib.estimators.numerics.newton import (
    CONVERGED,
    SLOW,
    Maximum,
    NotConvergedError,
    maximize,
    quasi_newton,
)

if TYPE_CHECKING:
    from lib.estimators.logistic.model import LogitLikelihood

_LARGE_ROWS_PER_COLUMN = 4000
_WIDE = 64  # columns. From here on, a Hessian takes as long as several scores
_EXACT = 1e-22  # a decrement whose step is too short to change the Hessian
_PILOT_STRIDE, _SECOND_STRIDE = 67, 5  # primes, so as not to fall in step with most cycles
_TYPICAL_DECREMENT = 100  # for each column, from one random subset of the rows to the next
_MAX_INFLATION = 1e5  # inverting the information multiplies rounding error by about this
_RUNAWAY = 1e-4  # a relative change in log odds that only separation leaves in a last step
# The decrement at which to stop, and the change in log odds that leaves the Hessian as it is.
# With many rows the likelihood is so nearly a parabola that one pass fewer gives the same digits.
_TOLERANCES, _LARGE_TOLERANCES = (CONVERGED, 1e-11), (1e-8, 3e-7)


def find_maximum(
    likelihood: LogitLikelihood, design: Design
) -> tuple[LogitLikelihood, Maximum, Array]:
    """The likelihood, Newton's path to its maximum, and the inverse information there."""
    y, X = design.y, design.X
    n, p = X.shape
    is_large = n > _LARGE_ROWS_PER_COLUMN * max(p, 5)
    likelihood, inverse_gram = _in_safe_basis(likelihood, design, is_large)
    if is_large:
        start = _pilot_estimate(likelihood)
    elif p >= _WIDE:
        start = _quasi_newton_estimate(likelihood, inverse_gram)
    else:  # Newton's first step from zero, where every weight is 1/4, is least squares
        start = 2 * inverse_gram.dot(transpose_times(likelihood.basis, likelihood.sign))
    tolerance, negligible = _LARGE_TOLERANCES if is_large else _TOLERANCES
    check_overlap = partial(require_overlap, y, X, design.names, design.outcome)

    for _ in range(2):
        try:
            path = maximize(
                likelihood.evaluate, start, tolerance=tolerance, floor=_EXACT, if_slow=check_overlap
            )
            converged = True
        except NotConvergedError as error:
            path, converged = error.path, False
        # The last step was not evaluated, and is usually too short to change the Hessian.
        beta, hessian = likelihood.latest
        rows = likelihood.basis[..., :: _PILOT_STRIDE if is_large else 1, :]
        moved = np.abs(rows @ (path.theta - beta) / (1 + np.abs(rows @ beta))).max()
        if moved > negligible:
            hessian = likelihood.derivatives(path.theta)[2]
        _, bread, singular = lapack.dposv(-hessian, np.eye(p))
        inflation = -(bread.diagonal() * hessian.diagonal()).min()
        if converged and not singular and inflation < _MAX_INFLATION and moved < _RUNAWAY:
            return likelihood, path, bread
        check_overlap()
        likelihood, start = _reweighted(likelihood, path.theta)
    check_overlap(tie=1e-8)  # with no fit to lose, allow for the solver's own rounding
    raise NoMaximumError(
        f"The events and non-events of {design.outcome} are so close to separation that the MLE, "
        "if there is one, cannot be computed in float64. Drop columns or merge rare categories."
    )


def _in_safe_basis(
    likelihood: LogitLikelihood, design: Design, is_large: bool
) -> tuple[LogitLikelihood, Array]:
    """Refuse collinear columns, and pull nearly collinear ones apart. Also give (B'B)⁻¹."""
    X = design.X
    if is_large:  # columns that are clearly independent in some rows are so in all of them
        with suppress(IdentificationError):
            if (factor := factorize(X[::_PILOT_STRIDE])).transform is None:
                return likelihood, factor.bread / _PILOT_STRIDE
    factor = factorize(X, design.names)
    if factor.transform is not None:
        likelihood = replace(likelihood, basis=factor.basis, transform=factor.transform)
    return likelihood, factor.bread


def _quasi_newton_estimate(likelihood: LogitLikelihood, inverse_gram: Array) -> Array:
    """A start that leaves only one Hessian to compute, for when each costs many scores."""
    # At beta = 0 every weight is 1/4, so the inverse information is known.
    evaluate = quasi_newton(
        lambda beta: likelihood.derivatives(beta, with_hessian=False)[:2], 4 * inverse_gram
    )
    try:
        return maximize(
            evaluate, np.zeros(len(inverse_gram)), max_steps=40, tolerance=_EXACT / 10
        ).theta
    except NotConvergedError as error:
        return error.path.theta


def _pilot_estimate(likelihood: LogitLikelihood) -> Array:
    """A start so close to the maximum that two exact Newton steps finish the job.

    It is the fit to a few of the rows, improved by one step on some more of them, and by one
    step on all of them that borrows the Hessian of the last.
    """

    def every(stride: int) -> LogitLikelihood:
        basis = likelihood.basis[..., ::stride, :]
        return replace(likelihood, sign=likelihood.sign[::stride].copy(), basis=basis)

    beta = np.zeros(len(likelihood.transform))
    try:
        beta = maximize(every(_PILOT_STRIDE).evaluate, beta, max_steps=SLOW).theta
    except NotConvergedError:
        return beta
    point = every(_SECOND_STRIDE).evaluate(beta)
    step = point.solve(point.score)
    if not point.score @ step < _TYPICAL_DECREMENT * len(beta):
        return beta  # the few rows are unlike the rest, so a step needs the line search
    beta = beta + step
    _, score, _ = likelihood.derivatives(beta, with_hessian=False)
    step = point.solve(score) / _SECOND_STRIDE
    return beta + step if score @ step < _TYPICAL_DECREMENT * len(beta) else beta


def _reweighted(likelihood: LogitLikelihood, beta: Array) -> tuple[LogitLikelihood, Array]:
    """The same likelihood and beta, in a basis that suits the rows that carry the information.

    Near separation those are a few rows by the boundary, whose columns can be nearly collinear
    even though the columns of X are not.
    """
    B = likelihood.basis[..., :, :]
    weighted = B * np.sqrt(slope(B @ beta))[:, None]
    with suppress(IdentificationError):
        if (T := factorize(weighted).transform) is not None:
            rebased = replace(likelihood, basis=B @ T, transform=likelihood.transform @ T)
            return rebased, np.linalg.solve(T, beta)
    return likelihood, beta
