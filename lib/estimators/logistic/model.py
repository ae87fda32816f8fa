r"""Logistic regression.

The model is :math:`\Pr(y_i = 1 \mid x_i) = \pi_i = 1 / (1 + e^{-x_i^\top \beta})`.
"""

from typing import Any

from lib.errors import InputError
from lib.estimators.inference.covariance import choose_covariance
from lib.estimators.inputs.design import build_design
from lib.estimators.logistic.fit import LogitFit
from lib.estimators.logistic.search import find_maximum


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

    >>> import numpy as np
    >>> x, y = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]
    >>> fit = logit("y ~ x", {"x": x, "y": y})
    >>> np.exp(fit.coef).round(4).to_dict()
    {'Intercept': 0.3333, 'x': 9.0}
    """
    cov = choose_covariance(cov, cluster is not None)
    design = build_design(y, X, cluster=cluster, binary=True)
    if design.y.ndim > 1:
        raise InputError(f"logit fits one outcome at a time, but y has the shape {design.y.shape}.")
    return LogitFit(*find_maximum(design), design, cov)
