r"""Probit regression: :math:`\Pr(y_i = 1 \mid x_i) = \Phi(x_i^\top \beta)`.

With the sign :math:`s_i = 2y_i - 1`, the observed outcome has probability :math:`\Phi(s_i \eta_i)`.
"""

from typing import Any

import numpy as np
from scipy import special

from lib.estimators.glm import Model, fit_glm
from lib.estimators.numerics.arrays import Array, weighted_gram
from lib.estimators.results.effects import Curve
from lib.estimators.results.generalized import GLMFit


def log_likelihood(beta: Array, y: Array, X: Array) -> float:
    """ℓ(β) = Σ log Φ(sᵢηᵢ)."""
    return float(log_density(y, X @ beta).sum())


def score(beta: Array, y: Array, X: Array) -> Array:
    """S(β) = Σ xᵢλᵢ, where λᵢ = sᵢ φ(ηᵢ)/Φ(sᵢηᵢ)."""
    return X.T @ residual(y, X @ beta)


def hessian(beta: Array, y: Array, X: Array) -> Array:
    """H(β) = −Σ λᵢ(λᵢ + ηᵢ) xᵢxᵢ'."""
    eta = X @ beta
    lam = residual(y, eta)
    return -weighted_gram(X, np.clip(lam * (lam + eta), 0, 1))  # only rounding could leave (0, 1)


def probit(y: Any, X: Any, *, cov: str | None = None, cluster: Any = None) -> GLMFit:
    r"""Fit a probit regression by maximum likelihood. Arguments and refusals are as for `logit`.

    The covariances are built on the expected information, with the weights
    :math:`w_i = \phi_i^2 / (\Phi_i (1 - \Phi_i))`, as in R's ``glm``. Stata and statsmodels use
    the observed information, so their standard errors differ slightly.

    Examples
    --------
    >>> x, y = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]
    >>> probit("y ~ x", {"x": x, "y": y}).coef.round(4).to_dict()  # Φ(−0.6745) = 1/4
    {'Intercept': -0.6745, 'x': 1.349}
    """
    return fit_glm(PROBIT, y, X, cov, cluster)


def log_density(y: Array, eta: Array) -> Array:
    """log Φ(sη)."""
    return special.log_ndtr((2 * y - 1) * eta)


@np.errstate(all="ignore")
def inverse_mills(z: Array) -> Array:
    """φ(z)/Φ(z)."""
    ratio, tail = slope(z) / special.ndtr(z), z < -6
    ratio[tail] = np.sqrt(2 / np.pi) / special.erfcx(-z[tail] / np.sqrt(2))  # where both underflow
    return ratio


def residual(y: Array, eta: Array) -> Array:
    """The generalised residual λ."""
    sign = 2 * y - 1
    return sign * inverse_mills(sign * eta)


def weight(eta: Array) -> Array:
    """φ²/(Φ(1 − Φ)), the expected value of λ(λ + η)."""
    phi, lam = slope(eta), inverse_mills(-np.abs(eta))
    return phi * lam / (1 - phi / lam)  # φ/λ is the smaller of Φ and 1 − Φ


def slope(eta: Array) -> Array:
    """dΦ/dη = φ(η)."""
    return np.exp(-(eta**2) / 2) / (2 * np.pi) ** 0.5


def bend(eta: Array) -> Array:
    """d²Φ/dη² = −ηφ(η)."""
    return -eta * slope(eta)


PROBIT = Model(
    name="Probit",
    binary=True,
    canonical=False,
    curve=Curve(special.ndtr, slope, bend, link=special.ndtri),
    log_density=log_density,
    residual=residual,
    weight=weight,
    log_likelihood=log_likelihood,
    score=score,
    hessian=hessian,
)
