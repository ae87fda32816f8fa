r"""Logistic regression: :math:`\Pr(y_i = 1 \mid x_i) = \pi_i = 1 / (1 + e^{-x_i^\top \beta})`."""

from typing import Any

import numpy as np
from scipy import special

from lib.estimators.glm import Model, fit_glm
from lib.estimators.numerics.arrays import Array, weighted_gram
from lib.estimators.results.effects import Curve
from lib.estimators.results.generalized import GLMFit


@np.errstate(over="ignore")  # 1/∞ is the right answer
def probability(eta: Array) -> Array:
    """π, from the log odds η = x'β."""
    return 1 / (1 + np.exp(-eta))


def log_likelihood(beta: Array, y: Array, X: Array) -> float:
    """ℓ(β) = Σ yᵢηᵢ − log(1 + exp(ηᵢ))."""
    return float(log_density(y, X @ beta).sum())


def score(beta: Array, y: Array, X: Array) -> Array:
    """S(β) = Σ xᵢ(yᵢ − πᵢ)."""
    pi = probability(X @ beta)
    return X.T @ (y - pi)


def hessian(beta: Array, y: Array, X: Array) -> Array:
    """H(β) = −Σ πᵢ(1 − πᵢ) xᵢxᵢ', which does not involve y."""
    pi = probability(X @ beta)
    return -weighted_gram(X, pi * (1 - pi))


def logit(y: Any, X: Any, *, cov: str | None = None, cluster: Any = None) -> GLMFit:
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
    GLMFit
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
    return fit_glm(LOGIT, y, X, cov, cluster)


def log_density(y: Array, eta: Array) -> Array:
    """yη − log(1 + exp(η)), in a form that cannot overflow."""
    return y * eta - np.maximum(eta, 0) - np.log1p(np.exp(-np.abs(eta)))


def residual(y: Array, eta: Array) -> Array:
    """y − π."""
    return y - probability(eta)


def slope(eta: Array) -> Array:
    """dπ/dη = π(1 − π). It is the same at η and −η, and π is the more accurate at −|η|."""
    pi = probability(-np.abs(eta))
    return pi * (1 - pi)


def bend(eta: Array) -> Array:
    """d²π/dη² = π(1 − π)(1 − 2π)."""
    return slope(eta) * (1 - 2 * probability(eta))


LOGIT = Model(
    name="Logit",
    binary=True,
    canonical=True,
    curve=Curve(probability, slope, bend, link=special.logit),
    log_density=log_density,
    residual=residual,
    weight=slope,
    log_likelihood=log_likelihood,
    score=score,
    hessian=hessian,
)
