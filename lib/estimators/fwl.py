r"""The Frisch-Waugh-Lovell theorem as an estimator: partial the controls out, then regress."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.covariance import choose_covariance
from lib.estimators.data.design import Design, build_design
from lib.estimators.data.frames import align, row_labels
from lib.estimators.data.numbers import incomplete, matrix
from lib.estimators.numerics.arrays import Array
from lib.estimators.numerics.basis import find_basis
from lib.estimators.numerics.refinement import Solution, refine, refined
from lib.estimators.ols import least_squares, variance
from lib.estimators.results.estimates import Estimates
from lib.estimators.results.fit import Fit
from lib.estimators.results.linear import OLSFit


def partial_out(y: Array, X1: Array, X2: Array) -> tuple[Array, Array, Array, Array]:
    """The coefficients on X1 and X2, the residuals, M₂y and M₂X₁."""
    first = least_squares(np.vstack([y, X1.T]), X2)  # y and each column of X1, on the controls
    M2y, M2X1 = first.resid[0], first.resid[1:].T
    second = least_squares(M2y, M2X1)  # residuals on residuals
    b1 = second.coef
    b2 = first.coef[0] - b1 @ first.coef[1:]
    return np.concatenate([b1, b2]), second.resid, M2y, M2X1


def fwl(y: Any, X1: Any, X2: Any, *, cov: str | None = None, cluster: Any = None) -> "FWLFit":
    r"""The coefficients on X1, controlling for X2, from a regression of residuals on residuals.

    With :math:`M_2` the annihilator of X2, the estimate is
    :math:`\hat\beta_1 = (X_1^\top M_2 X_1)^{-1} X_1^\top M_2 Y`. It equals the first block of the
    regression on both. So do the standard errors, since the columns of X2 are counted in the
    degrees of freedom and the leverages, which `ols` on the residuals would not know to do.

    Parameters
    ----------
    y
        The outcome.
    X1, X2
        The regressors of interest, and the controls. No intercept is added: put it in X2.
    cov, cluster
        As for `ols`.

    Examples
    --------
    >>> import lib, numpy as np
    >>> states = lib.datasets.load("statecrime").assign(one=1)
    >>> controls = states[["one", "urban"]]
    >>> partial = lib.fwl(states.murder, states.poverty, controls)
    >>> full = lib.ols("murder ~ poverty + urban", states)
    >>> bool(np.isclose(partial.se["poverty"], full.se["poverty"]))
    True
    """
    cov = choose_covariance(cov, clustered=cluster is not None)
    design, names, k = _joint_design(y, X1, X2, cluster)
    y, X = design.y, design.X
    basis = find_basis(X, None, design.names, design.precision)
    coef, resid, M2y, M2X1 = partial_out(y, X[:, :k], X[:, k:])
    # Storing M₂y and M₂X₁ rounded them, so the last digits come from the data themselves.
    if basis.T is None:
        solution = refined(y, X, basis, coef, resid)
    else:
        coef, resid = refine(y, X, coef, basis.T @ basis.root)
        solution = Solution(coef, resid, basis, np.linalg.solve(basis.T, coef))
    return FWLFit(OLSFit(design, solution, variance(solution, design, cov), cov), names, M2y, M2X1)


class FWLFit(Fit):
    """The result of `fwl`. Its `fitted`, `resid` and measures of fit are the full regression's."""

    def __init__(self, full: OLSFit, names: list[Any] | None, M2y: Array, M2X1: Array) -> None:
        p, k = len(full.estimate), M2X1.shape[1]
        super().__init__(
            full.estimate[:k],
            full.uncertainty,
            nobs=full.nobs,
            dropped=full.dropped,
            cov=full.cov,
            names=names,
            title=f"FWL: {full.design.outcome}, with {p - k} of the columns partialled out",
        )
        self.jacobian, self.n_parameters, self.df_resid = np.eye(k, p), p + 1, full.df_resid
        self._full, self._M2y, self._M2X1 = full, M2y, M2X1

    fitted = property(lambda self: self._full.fitted)
    resid = property(lambda self: self._full.resid)
    rss = property(lambda self: self._full.rss)
    s2 = property(lambda self: self._full.s2)
    loglik = property(lambda self: self._full.loglik)

    @property
    def y_resid(self) -> pd.Series:
        """The Series :math:`M_2 Y`, the vertical axis of an added-variable plot."""
        design = self._full.design
        return pd.Series(self._M2y, design.index, name=design.outcome, copy=True)

    @property
    def x_resid(self) -> pd.DataFrame:
        """The DataFrame :math:`M_2 X_1`, the horizontal axis of an added-variable plot."""
        return pd.DataFrame(self._M2X1, self._full.design.index, self.labels, copy=True)

    def marginal_effects(self) -> Estimates:
        """The effect of each column of X1, which in a linear model is its coefficient."""
        title = f"Average marginal effects: mean of {self._full.design.outcome}"
        return self.combine(np.eye(len(self.estimate)), names=self.names, title=title)

    def measures(self) -> dict[str, Any]:
        return self._full.measures()

    def cautions(self) -> list[str]:
        return super().cautions() if self._full.resid.any() else self._full.cautions()


def _joint_design(y: Any, X1: Any, X2: Any, cluster: Any) -> tuple[Design, list[Any] | None, int]:
    """The design [X1 X2], and the names and number of the columns of X1."""
    if isinstance(y, str) or isinstance(cluster, str) or X1 is None or X2 is None:
        raise InputError(
            "fwl takes the values themselves, not a formula or names: "
            "fwl(frame['y'], frame[['x']], frame[['one', 'control']], cluster=frame['firm'])."
        )
    given = align({"X1": X1, "X2": X2, "y": y, "cluster": cluster})
    rows = row_labels(given)
    blocks, names, precisions = zip(*(matrix(given[k], k) for k in ("X1", "X2")), strict=True)
    labels: list[Any] = []
    for name, block, own in zip(("X1", "X2"), blocks, names, strict=True):
        if block.ndim != 2 or not block.shape[1]:
            raise InputError(f"{name} must have n rows and at least one column: {block.shape}.")
        incomplete(block, name)  # refuses an infinite value
        labels += own or [f"{name}[:, {j}]" for j in range(block.shape[1])]

    k, X = blocks[0].shape[1], np.hstack(blocks)
    del blocks, block  # a copy of X fewer
    labelled = X if rows is None else pd.DataFrame(X, rows, copy=False)
    design = build_design(given["y"], labelled, cluster=given["cluster"])
    if design.y.ndim > 1:
        raise InputError(f"fwl fits one outcome at a time, but y has the shape {design.y.shape}.")
    return replace(design, names=labels, precision=np.concatenate(precisions)), names[0], k
