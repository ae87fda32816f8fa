r"""Logistic regression: its likelihood, score and Hessian, and the fit that uses them.

The model is :math:`\Pr(y_i = 1 \mid x_i) = \pi_i = 1 / (1 + e^{-x_i^\top \beta})`.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inference.covariance import choose_covariance
from lib.estimators.inputs.design import Design, build_design
from lib.estimators.inputs.lookup import pick_columns
from lib.estimators.logistic.fit import LogitFit
from lib.estimators.logistic.search import find_maximum
from lib.estimators.numerics.blocks import Array, Rows, row_blocks, weighted_gram
from lib.estimators.numerics.log_odds import log_probability
from lib.estimators.numerics.newton import Point, dense_solver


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

    Returns
    -------
    LogitFit
        Coefficients in log odds, with methods that turn them into probabilities.

    Raises
    ------
    NoMaximumError
        If the outcome never varies, or some columns separate the events from the non-events.
    IdentificationError
        If the columns are collinear.

    Examples
    --------
    The odds are 1/3 at x = 0, and nine times that at x = 1:

    >>> x, y = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]
    >>> fit = logit("y ~ x", {"x": x, "y": y})
    >>> np.exp(fit.coef).round(4).to_dict()
    {'Intercept': 0.3333, 'x': 9.0}
    """
    cov = choose_covariance(cov, cluster is not None)
    design = build_design(y, X, cluster=cluster, binary=True)
    if design.y.ndim > 1:
        raise InputError(f"logit fits one outcome at a time, but y has the shape {design.y.shape}.")
    likelihood = LogitLikelihood.of(design)
    return LogitFit(*find_maximum(likelihood, design), design, cov)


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
    return LogitLikelihood.of(design).derivatives(np.asarray(beta, float))


@dataclass(eq=False)
class LogitLikelihood:
    r"""The likelihood of y given ``basis``, which is X times ``transform``.

    The transform is the identity unless some columns of X nearly repeat others.
    """

    sign: Array  # 2y - 1
    basis: Rows
    transform: Array
    latest: tuple[Array, Array] = field(init=False)  # the last beta evaluated, and its Hessian

    @classmethod
    def of(cls, design: Design) -> "LogitLikelihood":
        """The likelihood of y given X itself."""
        return cls(2 * design.y - 1, design.X, np.eye(design.X.shape[1]))

    def derivatives(self, beta: Array, *, with_hessian: bool = True) -> tuple[float, Array, Array]:
        """The log-likelihood, the score and the Hessian, in one pass through the rows."""
        loglik, score, hessian = 0.0, np.zeros(len(beta)), np.zeros((len(beta), len(beta)))
        for rows, X in row_blocks(self.basis):
            sign = self.sign[rows]
            log_odds = sign * (X @ beta)  # of the outcome that was observed
            log_observed = log_probability(log_odds)
            observed, opposite = np.exp(log_observed), np.exp(log_observed - log_odds)
            loglik += log_observed.sum()
            score += (sign * opposite) @ X  # y - pi = sign * opposite
            if with_hessian:  # it takes half of the time, or most of it if X is wide
                hessian -= weighted_gram(X, observed * opposite)  # pi (1 - pi)
        self.latest = beta, hessian
        return float(loglik), score, hessian

    def evaluate(self, beta: Array) -> Point:
        """What Newton's method needs."""
        loglik, score, hessian = self.derivatives(beta)
        return Point(loglik, score, dense_solver(hessian))
