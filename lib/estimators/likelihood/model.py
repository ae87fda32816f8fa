"""Maximum likelihood for any smooth log-density written in SymPy."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lib.estimators.inference.covariance import choose_covariance, robust_covariance
from lib.estimators.inference.likelihood_fit import LikelihoodFit
from lib.estimators.likelihood.inputs import read_data, read_start, require_as_declared
from lib.estimators.likelihood.interior import interior_maximum
from lib.estimators.likelihood.sample import SampleLikelihood
from lib.estimators.numerics.blocks import Array

_COVARIANCES = ("classical", "HC0", "HC1", "CR1")


def mle(
    log_density: Any,
    start: Mapping[Any, Any],
    data: Any,
    *,
    cov: str | None = None,
    cluster: Any = None,
) -> LikelihoodFit:
    r"""Maximise :math:`\ell(\theta) = \sum_i \log f(y_i \mid x_i; \theta)` by Newton's method.

    SymPy supplies the exact score and Hessian. The result is a local maximum: if the
    likelihood may have several, as a mixture's does, compare ``loglik`` from several starts.

    Parameters
    ----------
    log_density
        The log-density of one row, as a SymPy expression that is twice differentiable in the
        parameters. It may be written naively, as in ``log(exp(a) / (1 + exp(a)))``. A parameter
        declared ``positive=True`` stays positive, and one whose sign makes no difference keeps
        the sign of its start. In the logarithm of a mixture, such as ``p * f + (1 - p) * g``,
        the weights stay between 0 and 1; written as ``g + p * (f - g)``, they are free.
    start
        A starting value for each parameter, by symbol or by name. A rough one usually does, but
        a mixture needs each component to start near some of the data.
    data
        A column, or one known number, for each other symbol. A data frame is matched by name.
        Rows with a missing value are dropped.
    cov
        ``"classical"`` (the default) is the inverse of the observed information :math:`-H`.
        ``"HC0"`` is the sandwich :math:`H^{-1} (\sum_i s_i s_i^\top) H^{-1}`, which holds even
        if the density is wrong, and ``"HC1"`` multiplies it by :math:`n / (n - p)`.
    cluster
        A label for each row, or the name of a column of `data`. The covariance is then
        ``"CR1"``, with the same convention as `logit`.

    Returns
    -------
    Fit
        The estimates, with the maximum in ``loglik`` and Newton's steps in ``history``.

    Raises
    ------
    NoMaximumError
        If the likelihood rises without end or up to a boundary, or the search ends at a saddle.
    IdentificationError
        If the likelihood is flat in some direction.

    Examples
    --------
    The Poisson mean is the sample mean, with variance :math:`\bar y / n`:

    >>> import sympy as sp
    >>> y, rate = sp.symbols("y rate")
    >>> poisson = y * sp.log(rate) - rate - sp.log(sp.factorial(y))
    >>> fit = mle(poisson, {rate: 1}, {y: [2, 3, 5, 6]})
    >>> fit.coef.round(6).to_dict(), fit.se.round(6).to_dict()
    ({'rate': 4.0}, {'rate': 1.0})
    """
    from lib.estimators.likelihood.density import (  # SymPy is slow to import
        differentiate,
        variables,
    )

    cov = choose_covariance(cov, cluster is not None, _COVARIANCES)
    symbols = variables(log_density)
    initial = read_start(start, symbols)
    design, columns = read_data(data, [s for s in symbols if s not in initial], initial, cluster)
    names, theta = list(initial), np.array(list(initial.values()))
    for name, values in [*initial.items(), *zip(columns, design.X.T, strict=True)]:
        require_as_declared(symbols[name], values)

    density = differentiate(log_density, tuple(names), tuple(columns))
    declared = [_sign(symbols[name]) for name in names]
    signs = np.where(density.even, np.sign(theta), declared)
    likelihood = SampleLikelihood(density, design.X, names, signs)
    gamma = np.linalg.solve(likelihood.transform, theta)
    path, bread = interior_maximum(likelihood, gamma)

    def sandwich() -> Array:
        with np.errstate(all="ignore"):  # a Piecewise evaluates the branches that it discards
            _, scores = likelihood.by_row(path.theta)
        return robust_covariance(scores, np.ones(len(scores)), bread, cov, design.clusters)

    return LikelihoodFit(
        likelihood, path, bread, sandwich, design, cov, names=names, title="Maximum likelihood"
    )


def _sign(symbol: Any) -> int:
    return 1 if symbol.is_nonnegative else -1 if symbol.is_nonpositive else 0
