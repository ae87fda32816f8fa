r"""The logit's log-likelihood, score and Hessian.

The model is :math:`\Pr(y_i = 1 \mid x_i) = \pi_i = 1 / (1 + e^{-x_i^\top \beta})`.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inputs.design import Design, build_design
from lib.estimators.inputs.lookup import pick_columns
from lib.estimators.numerics.blocks import LONG_BLOCK, Array, Rows, row_blocks, weighted_gram
from lib.estimators.numerics.log_odds import log_probability
from lib.estimators.numerics.newton import Point, dense_solver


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

    def every(self, stride: int) -> "LogitLikelihood":
        """The likelihood of one row in every `stride`."""
        return replace(self, sign=self.sign[::stride].copy(), basis=self.basis[..., ::stride, :])

    def derivatives(self, beta: Array, *, with_hessian: bool = True) -> tuple[float, Array, Array]:
        """The log-likelihood, the score and the Hessian, in one pass through the rows."""
        loglik, score, hessian = 0.0, np.zeros(len(beta)), np.zeros((len(beta), len(beta)))
        for rows, X in row_blocks(self.basis, 0 if with_hessian else LONG_BLOCK):
            sign = self.sign[rows]
            log_odds = sign * (X @ beta)  # of the outcome that was observed
            log_observed = log_probability(log_odds)
            opposite = np.exp(log_observed - log_odds)  # the probability of the other outcome
            loglik += log_observed.sum()
            score += (sign * opposite) @ X  # y - pi = sign * opposite
            if with_hessian:
                hessian -= weighted_gram(X, np.exp(log_observed) * opposite)  # pi (1 - pi)
        return float(loglik), score, hessian

    def evaluate(self, beta: Array) -> Point:
        """What Newton's method needs."""
        loglik, score, hessian = self.derivatives(beta)
        self.latest = beta, hessian
        return Point(loglik, score, dense_solver(hessian))
