"""The likelihood-ratio and score tests, which compare a model with a restriction of it.

The third of the classical tests needs the big model alone, and is every fit's ``wald``.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError, NoMaximumError, suggestion
from lib.estimators.data.numbers import numeric
from lib.estimators.glm import GLMLikelihood
from lib.estimators.newton import Point, dense_solver, maximize
from lib.estimators.numerics.arrays import Array, solve_definite
from lib.estimators.numerics.basis import find_basis
from lib.estimators.results.distributions import Test
from lib.estimators.results.expressions import as_name
from lib.estimators.results.fit import Fit
from lib.estimators.results.likelihood import LikelihoodFit


def lr_test(small: Any, big: Any) -> Test:
    r"""The likelihood-ratio test: :math:`2(\ell_1 - \ell_0)` against :math:`\chi^2_q`.

    Parameters
    ----------
    small
        The restricted fit, with log-likelihood :math:`\ell_0`. Except for `ols` and
        `bradley_terry`, it can instead be a dict that fixes some parameters of `big`, such as
        ``{"age": 0}``.
    big
        A fit by the same estimator to the same rows, with q more parameters. Both fits must have
        the classical covariance.

    Notes
    -----
    Nesting is verified for regressions and for Bradley-Terry. For two `mle` fits only the data
    and the order of the log-likelihoods can be checked: the densities must keep the same
    constants, and the restriction must not lie on the boundary of the parameter space.

    Examples
    --------
    >>> from lib import logit
    >>> votes = {"x": [0] * 4 + [1] * 4, "y": [0, 0, 0, 1, 0, 1, 1, 1]}
    >>> test = lr_test(logit("y ~ 1", votes), logit("y ~ x", votes))
    >>> round(test.statistic, 3), test.df
    (2.093, 1)
    """
    _require_classical(big, "likelihood-ratio")
    if isinstance(small, Mapping):
        gamma, hypothesis = _restricted_maximum(big, small)
        loglik, q = big.likelihood.derivatives(gamma)[0], len(small)
    else:
        _require_classical(small, "likelihood-ratio")
        q, hypothesis = _count_restrictions(small, big)
        loglik = small.loglik
    gain = big.loglik - loglik
    if not np.isfinite(gain).all():
        raise NoMaximumError("A model fits perfectly, so its likelihood has no maximum to compare.")
    if np.any(gain < -1e-9 * (1 + np.abs(loglik))):
        raise InputError(
            "The small model has the higher log-likelihood, so it is not nested in the big one, "
            "or the big fit is only a local maximum. Check that both densities keep the same "
            "constants, and start the big fit from the small one's estimates."
        )
    return Test.chi_square(2 * np.maximum(gain, 0), q, "Likelihood-ratio test", hypothesis)


def score_test(small: Any, big: Any) -> Test:
    r"""Rao's score (Lagrange multiplier) test: :math:`S^\top I^{-1} S` against :math:`\chi^2_q`.

    The score and the expected information are the big model's, at the restricted estimates. For
    `mle` the expected information is known if the density is an exponential family in one column
    of the data, as the Bernoulli, Poisson, normal and gamma are. Otherwise the test uses the
    observed information :math:`-H`. The result's ``information`` says which it used.

    Parameters
    ----------
    small
        A dict that fixes q parameters of `big`, such as ``{"age": 0}``, or a fit that is `big`
        with q of its named parameters set to zero.
    big
        A `logit`, `probit`, `poisson` or `mle` fit with the classical covariance.

    Examples
    --------
    For a 2 x 2 table this is Pearson's chi-square:

    >>> from lib import logit
    >>> x, y = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]
    >>> fit = logit("y ~ x", {"x": x, "y": y})
    >>> round(score_test({"x": 0}, fit).statistic, 6)
    2.0
    """
    _require_classical(big, "score")
    null = small
    if not isinstance(small, Mapping):
        _require_classical(small, "score")
        _count_restrictions(small, big)
        null = {name: 0 for name in big.labels if name not in small.labels}
    gamma, hypothesis = _restricted_maximum(big, null)
    loglik, score, hessian = big.likelihood.derivatives(gamma)
    if null is not small and not (
        small.labels.isin(big.labels).all() and np.isclose(loglik, small.loglik, rtol=1e-9)
    ):
        raise InputError(
            f"The small fit is not the big one with {hypothesis}. State the restriction as a "
            "dict of the big fit's parameters, as in score_test({'shape': 1}, big)."
        )
    information, kind = _information(big.likelihood, gamma, hessian)
    if (direction := solve_definite(information, score)) is None:
        raise InputError(
            f"The {kind} information is not positive definite at {hypothesis}, as can happen "
            "far from the maximum, so the score statistic is undefined. Use lr_test."
        )
    test = Test.chi_square(score @ direction, len(null), "Score test", hypothesis)
    return replace(test, information=kind)


def _information(likelihood: Any, gamma: Array, hessian: Array) -> tuple[Array, str]:
    """The expected information if it can be known, or else the observed, and which it is."""
    if isinstance(likelihood, GLMLikelihood):
        return likelihood.information(gamma), "expected"
    from lib.estimators.exponential_family import information_gap  # SymPy is slow to import

    T, sample = likelihood.transform, likelihood.sample
    gap = information_gap(sample.log_density, list(sample.start), sample.data, T @ gamma)
    return (-hessian, "observed") if gap is None else (T.T @ gap @ T - hessian, "expected")


def _count_restrictions(small: Fit, big: Fit) -> tuple[int, str]:
    """The number of restrictions and their description, once the fits are known to be nested."""
    if len({(type(fit), getattr(fit, "curve", None)) for fit in (small, big)}) > 1:
        raise InputError("The two fits come from different estimators, so they are not nested.")
    if small.nobs != big.nobs:
        raise InputError(
            f"The fits use different rows: {small.nobs:,} and {big.nobs:,}. Drop the rows with a "
            "missing value in any variable of the big model, and fit both again."
        )
    q = len(big.labels) - len(small.labels)
    if q <= 0:
        raise InputError(
            f"The first fit has {len(small.labels)} estimates and the second {len(big.labels)}. "
            "The first must be nested in the second, with fewer."
        )
    big.require_nested(small)
    return q, f"the smaller model holds ({q} {'restriction' if q == 1 else 'restrictions'})"


def _require_classical(fit: Any, test: str) -> None:
    if not isinstance(fit, Fit):
        raise InputError(f"The {test} test compares fitted models, not a {type(fit).__name__}.")
    if fit.cov != "classical":
        raise InputError(
            f"The {test} test assumes that the model is right, and would ignore cov={fit.cov!r}. "
            "Use the big fit's wald() for a robust test, or refit with the classical covariance."
        )


def _restricted_maximum(fit: Any, null: Mapping[Any, Any]) -> tuple[Array, str]:
    """The maximum with some parameters fixed, in the likelihood's coordinates, and the null."""
    if not isinstance(fit, LikelihoodFit):
        raise InputError(
            "This test needs a logit or mle fit, or a probit or poisson one. Use wald(), or "
            "lr_test on two fits."
        )
    names = [as_name(key) for key in null]
    if not names or len(set(names)) < len(names):
        raise InputError("Fix at least one parameter, and each only once, as in {'age': 0}.")
    for name in names:
        if name not in fit.labels:
            raise InputError(f"There is no parameter {name!r}. {suggestion(name, fit.labels)}")
    fixed = fit.labels.get_indexer(pd.Index(names))
    values = numeric(list(null.values()), "The null")
    hypothesis = ", ".join(f"{name} = {value:g}" for name, value in zip(names, values, strict=True))

    # Two ways to meet the restriction: hold the other estimates still, or let them adjust as
    # their covariance suggests. The first stays in the parameter space; the second is closer.
    likelihood, gap = fit.likelihood, fit.estimate[fixed] - values
    axes = np.linalg.inv(likelihood.transform)
    C = likelihood.transform[fixed]
    root = fit.uncertainty.root
    Q, R = np.linalg.qr((C @ root).T)
    moves = [axes[:, fixed] @ gap, root @ Q @ np.linalg.solve(R.T, gap)]
    starts = [fit.path.theta - move for move in moves]
    plain = np.count_nonzero(C, axis=1) == 1
    for gamma in starts:  # exactly, where the coordinates allow
        gamma[fixed[plain]] = values[plain] / C[plain, fixed[plain]]
    with np.errstate(all="ignore"):
        logliks = np.fmax([likelihood.derivatives(gamma)[0] for gamma in starts], -np.inf)  # no NaN
    if not np.isfinite(logliks.max()):
        raise InputError(f"{hypothesis} is not inside the parameter space, so it cannot be tested.")
    start, free = starts[logliks.argmax()], np.delete(axes, fixed, axis=1)
    if not free.size:
        return start, hypothesis
    free = find_basis(free).B

    def evaluate(move: Array) -> Point:
        loglik, score, hessian = likelihood.derivatives(start + free @ move)
        return Point(loglik, score @ free, dense_solver(free.T @ hessian @ free))

    return start + free @ maximize(evaluate, np.zeros(free.shape[1])).theta, hypothesis
