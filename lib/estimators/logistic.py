r"""Logistic regression: its likelihood, score and Hessian, and the fit that uses them.

The model is :math:`\Pr(y_i = 1 \mid x_i) = \pi_i = 1 / (1 + e^{-x_i^\top \beta})`.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import lapack
from scipy.special import expit

from lib.errors import IdentificationError, InputError, NoMaximumError
from lib.estimators.blocks import Array, Rows, row_blocks
from lib.estimators.covariance import choose_covariance
from lib.estimators.design import Design, build_design
from lib.estimators.factor import factorize
from lib.estimators.logistic_fit import LogitFit
from lib.estimators.lookup import pick_columns
from lib.estimators.newton import (
    CONVERGED,
    SLOW,
    Maximum,
    NotConvergedError,
    Point,
    dense_solver,
    maximize,
)
from lib.estimators.separation import require_overlap

_LARGE_ROWS_PER_COLUMN = 4000
_PILOT_STRIDE, _SECOND_STRIDE = 67, 5  # primes, so as not to fall in step with most cycles
_TYPICAL_DECREMENT = 100  # for each column, from one random subset of the rows to the next
_MAX_INFLATION = 1e5  # inverting the information multiplies rounding error by about this
_RUNAWAY = 1e-4  # a relative change in log odds that only separation leaves in a last step
# The decrement at which to stop, and the change in log odds that leaves the Hessian as it is.
# With many rows the likelihood is so nearly a parabola that one pass fewer gives the same digits.
_TOLERANCES, _LARGE_TOLERANCES = (CONVERGED, 1e-11), (1e-8, 3e-7)


def logit(y: Any, X: Any, *, cov: str | None = None, cluster: Any = None) -> LogitFit:
    r"""Fit a logistic regression by maximum likelihood.

    Parameters
    ----------
    y, X
        A formula and a data frame, or the outcome and the regressors. X is used as given, with
        no intercept added. The outcome is 0 or 1, True or False, or yes or no.
    cov
        ``"classical"`` (the default) is the inverse information :math:`(X^\top W X)^{-1}`, where
        :math:`w_i = \pi_i (1 - \pi_i)`. ``"HC0"`` to ``"HC3"`` are the sandwiches of R's
        ``vcovHC``, with the leverages of :math:`W^{1/2} X`.
    cluster
        A label for each row, or the name of a column. The covariance is then ``"CR2"``: that of
        least squares, applied to :math:`W^{1/2} X` and the Pearson residuals. ``"CR1"`` instead
        multiplies the plain cluster sandwich by :math:`\frac{G}{G - 1} \frac{n - 1}{n - p}`, as
        `ols` does. Both use t with G - 1 degrees of freedom, and the others use the normal.

    Raises
    ------
    NoMaximumError
        If the outcome never varies, or some columns separate the events from the non-events.
    IdentificationError
        If the columns are collinear.

    Examples
    --------
    The odds rise from 1 to 3 against, to 3 to 1 in favour:

    >>> fit = logit("y ~ x", {"x": [0, 0, 0, 0, 1, 1, 1, 1], "y": [0, 0, 0, 1, 0, 1, 1, 1]})
    >>> np.exp(fit.coef).round(4).to_dict()
    {'Intercept': 0.3333, 'x': 9.0}
    """
    cov = choose_covariance(cov, cluster is not None)
    design = build_design(y, X, cluster=cluster, binary=True)
    if design.y.ndim > 1:
        raise InputError(f"logit fits one outcome at a time, but y has the shape {design.y.shape}.")
    return LogitFit(*_find_maximum(design), design, cov)


def log_likelihood(beta: Any, y: Any, X: Any) -> float:
    r""":math:`\ell(\beta) = \sum_i y_i \log \pi_i + (1 - y_i) \log(1 - \pi_i)`.

    Examples
    --------
    >>> round(log_likelihood([0], [0, 1, 1], [[1], [1], [1]]), 4)  # three times log(1/2)
    -2.0794
    """
    return _at(beta, y, X)[0]


def score(beta: Any, y: Any, X: Any) -> Array:
    r""":math:`S(\beta) = \sum_i x_i (y_i - \pi_i)`.

    Examples
    --------
    >>> score([0], [0, 1, 1], [[1], [1], [1]])
    array([0.5])
    """
    return _at(beta, y, X)[1]


def hessian(beta: Any, y: Any, X: Any) -> Array:
    r""":math:`H(\beta) = -\sum_i x_i x_i^\top \pi_i (1 - \pi_i)`, which does not involve y.

    Examples
    --------
    >>> hessian([0], [0, 1, 1], [[1], [1], [1]])
    array([[-0.75]])
    """
    return _at(beta, y, X)[2]


def _at(beta: Any, y: Any, X: Any) -> tuple[float, Array, Array]:
    design = build_design(y, X, binary=True)
    p = design.X.shape[-1]
    if design.y.ndim > 1 or np.shape(beta) != (p,):
        raise InputError(f"Give one outcome y, and a beta with {p} entries, one for each column.")
    if design.names is not None and isinstance(beta, pd.Series):
        beta = [column.item() for column in pick_columns(beta.to_dict(), design.names).values()]
    return LogitLikelihood(2 * design.y - 1, design.X, np.eye(p)).derivatives(
        np.asarray(beta, float)
    )


@dataclass(eq=False)
class LogitLikelihood:
    r"""The likelihood of y given ``basis``, which is X times ``transform``.

    The transform is the identity unless some columns of X nearly repeat others.
    """

    sign: Array  # 2y - 1
    basis: Rows
    transform: Array
    latest: tuple[Array, Array] = field(init=False)  # the last beta evaluated, and its Hessian

    def derivatives(self, beta: Array, *, with_hessian: bool = True) -> tuple[float, Array, Array]:
        """The log-likelihood, the score and the Hessian, in one pass through the rows."""
        loglik, score, hessian = 0.0, np.zeros(len(beta)), np.zeros((len(beta), len(beta)))
        for rows, X in row_blocks(self.basis):
            sign = self.sign[rows]
            log_odds = sign * (X @ beta)  # of the outcome that was observed
            # Its probability and the opposite's, found with no overflow and no 1 - pi.
            log_observed = np.minimum(log_odds, 0) - np.log1p(np.exp(-np.abs(log_odds)))
            observed, opposite = np.exp(log_observed), np.exp(log_observed - log_odds)
            loglik += log_observed.sum()
            score += (sign * opposite) @ X  # y - pi = sign * opposite
            if with_hessian:  # it takes half of the time
                hessian -= X.T @ (X * (observed * opposite)[:, None])  # pi (1 - pi)
        self.latest = beta, hessian
        return float(loglik), score, hessian

    def evaluate(self, beta: Array) -> Point:
        """What Newton's method needs."""
        loglik, score, hessian = self.derivatives(beta)
        return Point(loglik, score, dense_solver(hessian))


def _find_maximum(design: Design) -> tuple[LogitLikelihood, Maximum, Array]:
    """The likelihood, Newton's path to its maximum, and the inverse information there."""
    y, X = design.y, design.X
    n, p = X.shape
    is_large = n > _LARGE_ROWS_PER_COLUMN * max(p, 5)
    likelihood = _in_safe_basis(design, is_large)
    start = _pilot_estimate(likelihood) if is_large else np.zeros(p)
    tolerance, negligible = _LARGE_TOLERANCES if is_large else _TOLERANCES
    check_overlap = partial(require_overlap, y, X, design.names, design.outcome)

    for _ in range(2):
        try:
            path = maximize(likelihood.evaluate, start, tolerance=tolerance, if_slow=check_overlap)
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


def _in_safe_basis(design: Design, is_large: bool) -> LogitLikelihood:
    """Refuse collinear columns, and pull nearly collinear ones apart."""
    sign, X = 2 * design.y - 1, design.X
    if is_large:  # columns that are clearly independent in some rows are so in all of them
        with suppress(IdentificationError):
            if factorize(X[::_PILOT_STRIDE]).transform is None:
                return LogitLikelihood(sign, X, np.eye(X.shape[1]))
    factor = factorize(X, design.names)
    T = np.eye(X.shape[1]) if factor.transform is None else factor.transform
    return LogitLikelihood(sign, factor.basis, T)


def _pilot_estimate(likelihood: LogitLikelihood) -> Array:
    """A start so close to the maximum that two exact Newton steps finish the job.

    It is the fit to a few of the rows, improved by one step on some more of them, and by one
    step on all of them that borrows the Hessian of the last.
    """

    def every(stride: int) -> LogitLikelihood:
        basis = likelihood.basis[..., ::stride, :]
        return LogitLikelihood(likelihood.sign[::stride].copy(), basis, likelihood.transform)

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
    log_odds = B @ beta
    weighted = B * np.sqrt(expit(log_odds) * expit(-log_odds))[:, None]
    with suppress(IdentificationError):
        if (T := factorize(weighted).transform) is not None:
            rebased = LogitLikelihood(likelihood.sign, B @ T, likelihood.transform @ T)
            return rebased, np.linalg.solve(T, beta)
    return likelihood, beta
