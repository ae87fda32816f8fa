r"""Ordinary least squares: :math:`\hat\beta = (X^\top X)^{-1} X^\top Y`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lib.errors import InputError
from lib.estimators.covariance import choose_covariance, robust
from lib.estimators.data.design import Design, build_design
from lib.estimators.numerics.arrays import Array, length, times
from lib.estimators.numerics.basis import find_basis
from lib.estimators.numerics.refinement import Solution, refined
from lib.estimators.results.linear import OLSFit
from lib.estimators.results.uncertainty import BasisUncertainty


def coefficients(y: Array, X: Array, XtX_inverse: Array) -> Array:
    """The solution of the normal equations."""
    Xty = times(X.mT, y)  # X'y
    return times(XtX_inverse, Xty)  # (X'X)⁻¹X'y


def residuals(y: Array, X: Array, coef: Array) -> Array:
    """What the fit leaves of y."""
    fitted = times(X, coef)  # Py
    return y - fitted  # My = (I − P)y


def residual_standard_error(resid: Array, n: int, p: int) -> Any:
    """s, which unlike s² neither overflows nor underflows."""
    root_rss = length(resid)  # √(e'e)
    return root_rss / (n - p) ** 0.5  # s, where s² = e'e / (n − p)


@np.errstate(over="ignore", invalid="ignore")
def least_squares(
    y: Array, X: Array, names: Sequence[Any] | None = None, precision: Array | None = None
) -> Solution:
    """Solve the normal equations X'X b = X'y."""
    # B is X itself, unless some columns nearly repeat others. Collinear ones are refused.
    basis = find_basis(X, X.mT @ X, names, precision)
    coef = coefficients(y, basis.B, basis.bread)
    return refined(y, X, basis, coef, residuals(y, basis.B, coef))


def variance(solution: Solution, design: Design, cov: str) -> BasisUncertainty:
    """The covariance of the estimates: s²(X'X)⁻¹, or a sandwich."""
    basis, resid = solution.basis, solution.resid
    n, p = basis.B.shape[-2:]
    if n == p:
        raise InputError(
            f"With {n} rows and {p} columns the fit passes through every point, and no degrees "
            "of freedom are left to estimate the error variance. Use more rows than columns."
        )
    s = residual_standard_error(resid, n, p)
    if cov == "classical":
        return BasisUncertainty(basis.bread, basis.root, basis.T, df=n - p, s=s)
    e = resid / np.where(s > 0, s, 1)[..., None]
    return robust(basis, e, cov, design.clusters, n - p, s, design.weights)


def ols(
    y: Any, X: Any, *, cov: str | None = None, cluster: Any = None, weights: Any = None
) -> OLSFit:
    r"""Fit :math:`Y = X\beta + \epsilon` by least squares.

    The estimate is :math:`\hat\beta = (X^\top X)^{-1} X^\top Y`, computed so that it keeps its
    digits however the columns are scaled and however nearly collinear they are.

    Parameters
    ----------
    y, X
        A formula and a data frame, or the outcome and the regressors. A formula adds an
        intercept, and is run as Python code. X is used as given. For many replications at once,
        give y as (reps, n), and X as (reps, n, p) or one shared (n, p).
    cov
        ``"classical"`` (the default) is :math:`s^2 (X^\top X)^{-1}`. ``"HC0"`` to ``"HC3"`` allow
        each row its own error variance. ``"CR1"`` and ``"CR2"`` (the default with `cluster`) also
        allow any correlation within a cluster. Tests use t with :math:`n - p` degrees of freedom,
        :math:`G - 1` for CR1 with :math:`G` clusters, and Bell and McCaffrey's for CR2.
    cluster
        Each row's cluster or, with a formula, the name of the column that holds it.
    weights
        Each row's weight, or the name of their column, to minimise
        :math:`\sum_i w_i (y_i - x_i^\top \beta)^2` as R's ``lm`` and ``lm_robust`` do. The
        classical covariance takes :math:`\sigma^2 / w_i` to be the row's error variance, so use
        a robust one for survey weights. A row with a weight of zero is dropped.

    Raises
    ------
    lib.EstimationError
        If columns are collinear, n is not above p, or the data cannot be read in one way.

    Examples
    --------
    >>> import lib
    >>> fit = lib.ols("foodexp ~ income", lib.datasets.load("engel"), cov="HC2")
    >>> fit.coef.round(3).to_dict()
    {'Intercept': 147.475, 'income': 0.485}
    >>> fit.se.round(3).to_dict()
    {'Intercept': 52.662, 'income': 0.058}
    """
    cov = choose_covariance(cov, clustered=cluster is not None)
    design = build_design(y, X, cluster=cluster, weights=weights)
    y, X = design.y, design.X
    if design.weights is not None:  # weighted least squares is OLS of √w y on √w X
        roots = np.sqrt(design.weights)
        y, X = roots * y, roots[:, None] * X
    solution = least_squares(y, X, design.names, design.precision)
    return OLSFit(design, solution, variance(solution, design, cov), cov)
