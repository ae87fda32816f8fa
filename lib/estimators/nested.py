"""The likelihood-ratio and score tests, which compare a model with a restriction of it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from lib.errors import InputError, NoMaximumError
from lib.estimators.inference.distributions import Test
from lib.estimators.inference.fit import Fit
from lib.estimators.inference.likelihood_fit import LikelihoodFit
from lib.estimators.inputs.columns import align, numeric
from lib.estimators.inputs.design import Design
from lib.estimators.inputs.lookup import as_name, suggestion
from lib.estimators.likelihood.sample import SampleLikelihood
from lib.estimators.numerics.blocks import Array, length
from lib.estimators.numerics.factor import factorize
from lib.estimators.numerics.newton import Point, dense_solver, maximize
from lib.estimators.paired.fit import BradleyTerryFit

_OUTSIDE_SPAN = 1e-8  # the share of a column's length that rounding cannot explain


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
    _, direction, indefinite = lapack.dposv(-hessian, score)
    if indefinite:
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


def _count_restrictions(small: Any, big: Any) -> tuple[int, str]:
    """The number of restrictions and their description, once the fits are known to be nested."""
    if type(small) is not type(big):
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
    if isinstance(big, BradleyTerryFit):
        _require_same_games(small, big)
    elif isinstance(getattr(big, "likelihood", None), SampleLikelihood):
        _require_same_sample(small.design, big.design)
    else:
        _require_nested_columns(small.design, big.design)
    return q, f"the smaller model holds ({q} {'restriction' if q == 1 else 'restrictions'})"


def _require_same_games(small: BradleyTerryFit, big: BradleyTerryFit) -> None:
    order = big.players.get_indexer(small.players)
    if len(small.players) == len(big.players) and order.min() >= 0:
        first, second = (fit.games.graph(fit.games.wins).tocoo().tocsr() for fit in (small, big))
        if abs(first - second[order][:, order]).max() <= 1e-12 * first.max():
            return
    raise InputError("The fits use different games or results. Fit both to the same rows.")


def _in_order_of(small: Design, big: Design) -> Any:
    """The small fit's row for each row of the big one."""
    if small.rows is None and big.rows is None:
        return slice(None)
    positions = pd.Series(np.arange(len(small.index)), small.index)
    try:
        return align({"big": big.index.to_series(), "small": positions})["small"].to_numpy()
    except InputError:
        if small.dropped == big.dropped == 0 and (small.rows is None or big.rows is None):
            return slice(None)
        raise InputError("The fits use different rows. Fit both to the same ones.") from None


def _require_same_sample(small: Design, big: Design) -> None:
    for column in small.X[_in_order_of(small, big)].T:
        is_known_number = column.min() == column.max()
        if not (is_known_number or (column == big.X.T).all(axis=1).any()):
            raise InputError(
                "The small fit uses data that the big one does not: different rows, a different "
                "outcome, or a covariate of its own. They are not nested."
            )


def _require_nested_columns(small: Design, big: Design) -> None:
    rows = _in_order_of(small, big)
    if not np.array_equal(small.y[..., rows], big.y):
        raise InputError("The fits have different outcomes or rows. Fit both to the same ones.")
    small.require_unchanged()
    big.require_unchanged()
    X, Q = small.X[..., rows, :], factorize(big.X).orthonormal()
    outside = length((X - Q @ (Q.mT @ X)).mT) > _OUTSIDE_SPAN * length(X.mT)
    if outside.any():
        j = int(np.nonzero(outside)[-1][0])
        raise InputError(
            f"The models are not nested: {repr(small.names[j]) if small.names else f'column {j}'} "
            "of the small one is not a combination of the big one's columns."
        )
