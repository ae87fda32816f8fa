r"""Poisson regression: :math:`y_i` is a count with the mean :math:`\mu_i = e^{x_i^\top \beta}`."""

from typing import Any

import numpy as np
from scipy import special

from lib.estimators.glm import Model, fit_glm
from lib.estimators.numerics.arrays import Array, weighted_gram
from lib.estimators.results.effects import Curve
from lib.estimators.results.generalized import GLMFit


def log_likelihood(beta: Array, y: Array, X: Array) -> float:
    """ℓ(β) = Σ yᵢηᵢ − exp(ηᵢ) − log yᵢ!."""
    return float(log_density(y, X @ beta).sum())


def score(beta: Array, y: Array, X: Array) -> Array:
    """S(β) = Σ xᵢ(yᵢ − μᵢ)."""
    mu = np.exp(X @ beta)
    return X.T @ (y - mu)


def hessian(beta: Array, y: Array, X: Array) -> Array:
    """H(β) = −Σ μᵢ xᵢxᵢ', which does not involve y."""
    mu = np.exp(X @ beta)
    return -weighted_gram(X, mu)


def poisson(y: Any, X: Any, *, cov: str | None = None, cluster: Any = None) -> GLMFit:
    r"""Fit a Poisson regression by maximum likelihood. Arguments are as for `logit`.

    The outcome is a count: a whole number, 0 or more. The weights in the covariances are
    :math:`w_i = \mu_i`. The classical one assumes that each count's variance equals its mean.
    Real counts often vary more, and ``cov="HC1"`` allows for that.

    Raises
    ------
    NoMaximumError
        If some columns pick out rows whose counts are all zero, as a category with no events does.
    IdentificationError
        If the columns are collinear.

    Examples
    --------
    The mean is 2 at x = 0, and three times that at x = 1:

    >>> fit = poisson("y ~ x", {"x": [0, 0, 1, 1], "y": [1, 3, 4, 8]})
    >>> np.exp(fit.coef).round(4).to_dict()
    {'Intercept': 2.0, 'x': 3.0}
    """
    return fit_glm(POISSON, y, X, cov, cluster)


def log_density(y: Array, eta: Array) -> Array:
    """yη − exp(η) − log y!."""
    return y * eta - np.exp(eta) - log_factorial(y)


def log_factorial(y: Array) -> Array:
    """log y!, worked out once for each value when there are more rows than values."""
    if (largest := y.max()) >= len(y):
        return special.gammaln(y + 1)
    return special.gammaln(np.arange(1, largest + 2))[y.astype(int)]


def residual(y: Array, eta: Array) -> Array:
    """y − μ."""
    return y - np.exp(eta)


POISSON = Model(
    name="Poisson",
    binary=False,
    canonical=True,
    curve=Curve(mean=np.exp, slope=np.exp, bend=np.exp, link=np.log),
    log_density=log_density,
    residual=residual,
    weight=np.exp,
    log_likelihood=log_likelihood,
    score=score,
    hessian=hessian,
)
