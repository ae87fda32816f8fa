"""The likelihood-ratio and score tests, which compare a model with a restriction of it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError, NoMaximumError
from lib.estimators.inference.distributions import Test
from lib.estimators.inference.fit import Fit
from lib.estimators.inference.likelihood_fit import LikelihoodFit
from lib.estimators.inputs.columns import numeric
from lib.estimators.inputs.lookup import as_name, suggestion
from lib.estimators.nesting import count_restrictions
from lib.estimators.numerics.blocks import Array
from lib.estimators.numerics.definite import solve_definite
from lib.estimators.numerics.factor import factorize
from lib.estimators.numerics.newton import Point, dense_solver, maximize


def lr_test(small: Any, big: Any) -> Test:
    r"""The likelihood-ratio test: :math:`2(\ell_1 - \ell_0)` against :math:`\chi^2_q`.

    Parameters
    ----------
    small
        The restricted fit, with log-likelihood :math:`\ell_0`. For `logit` and `mle` it can
        instead be a dict that fixes some parameters of `big`, such as ``{"age": 0}``.
    big
        A fit of the same kind (`ols`, `logit`, `mle` or `bradley_terry`) to the same rows, with
        q more parameters. Both fits must have the classical covariance.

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
        q, hypothesis = count_restrictions(small, big)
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
    r"""The score (Lagrange multiplier) test: :math:`S^\top (-H)^{-1} S` against :math:`\chi^2_q`.

    The score and Hessian are the big model's, evaluated at the restricted estimates. For a logit
    :math:`-H` is the Fisher information. For `mle` it is the observed information, so the
    statistic can differ in small samples from a textbook's that uses the expected one.

    Parameters
    ----------
    small
        A dict that fixes q parameters of `big`, such as ``{"age": 0}``, or a fit that is `big`
        with q of its named parameters set to zero.
    big
        A `logit` or `mle` fit with the classical covariance.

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
        count_restrictions(small, big)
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
    if (direction := solve_definite(-hessian, score)) is None:
        raise InputError(
            f"The observed information is not positive definite at {hypothesis}, as can happen "
            "far from the maximum, so the score statistic is undefined. Use lr_test."
        )
    return Test.chi_square(score @ direction, len(null), "Score test", hypothesis)


def _require_classical(fit: Any, test: str) -> None:
    if not isinstance(fit, Fit):
        raise InputError(f"The {test} test compares fitted models, not a {type(fit).__name__}.")
    if not hasattr(fit, "loglik"):
        raise InputError(f"The {test} test needs a likelihood. For fwl, use the fit's wald().")
    if fit.cov != "classical":
        raise InputError(
            f"The {test} test assumes that the model is right, and would ignore cov={fit.cov!r}. "
            "Use the big fit's wald() for a robust test, or refit with the classical covariance."
        )


def _restricted_maximum(fit: Any, null: Mapping[Any, Any]) -> tuple[Array, str]:
    """The maximum with some parameters fixed, in the likelihood's coordinates, and the null."""
    if not isinstance(fit, LikelihoodFit):
        raise InputError("This test needs a logit or mle fit. Use wald(), or lr_test on two fits.")
    names = [as_name(key) for key in null]
    if not names or len(set(names)) < len(names):
        raise InputError("Fix at least one parameter, and each only once, as in {'age': 0}.")
    for name in names:
        if name not in fit.labels:
            raise InputError(f"There is no parameter {name!r}. {suggestion(name, fit.labels)}")
    fixed, values = (
        fit.labels.get_indexer(pd.Index(names)),
        numeric(list(null.values()), "The null"),
    )
    hypothesis = ", ".join(f"{name} = {value:g}" for name, value in zip(names, values, strict=True))

    # Two ways to meet the restriction: hold the other estimates still, or let them adjust as
    # their covariance suggests. The first stays in the parameter space; the second is closer.
    likelihood, gap = fit.likelihood, fit.estimate[fixed] - values
    axes = np.linalg.inv(likelihood.transform)
    C = likelihood.transform[fixed]
    root = np.linalg.cholesky(fit.gamma_covariance)
    Q, R = np.linalg.qr((C @ root).T)
    moves = [axes[:, fixed] @ gap, root @ Q @ np.linalg.solve(R.T, gap)]
    starts = [fit.path.theta - move for move in moves]
    for gamma in starts:  # exactly, where the coordinates allow
        plain = np.count_nonzero(C, axis=1) == 1
        gamma[fixed[plain]] = values[plain] / C[plain, fixed[plain]]
    with np.errstate(all="ignore"):
        logliks = np.nan_to_num(
            [likelihood.derivatives(s)[0] for s in starts], nan=-np.inf, neginf=-np.inf
        )
    if not np.isfinite(logliks.max()):
        raise InputError(f"{hypothesis} is not inside the parameter space, so it cannot be tested.")
    start, free = starts[logliks.argmax()], np.delete(axes, fixed, axis=1)
    if not free.size:
        return start, hypothesis
    free = factorize(free).basis[..., :, :]

    def evaluate(move: Array) -> Point:
        loglik, score, hessian = likelihood.derivatives(start + free @ move)
        return Point(loglik, score @ free, dense_solver(free.T @ hessian @ free))

    return start + free @ maximize(evaluate, np.zeros(free.shape[1])).theta, hypothesis
