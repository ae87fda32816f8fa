"""The Frisch-Waugh-Lovell theorem as an estimator: partial the controls out, then regress."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inference.covariance import choose_covariance
from lib.estimators.inference.linear_fit import LinearFit
from lib.estimators.inputs.columns import align, row_labels
from lib.estimators.inputs.design import Design, build_design
from lib.estimators.inputs.matrices import incomplete, matrix
from lib.estimators.numerics.blocks import Array, times
from lib.estimators.numerics.factor import Factor, factorize
from lib.estimators.numerics.refine import Solution, refine, rounding_shows, solve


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
    design, k, descriptions = _joint_design(y, X1, X2, cluster)
    factor = factorize(design.X, descriptions)

    controls = design.X[:, k:]
    targets = np.vstack([design.y, design.X[:, :k].T])
    first = solve(controls, targets, factorize(controls))
    y_resid, x_resid = first.resid[0], first.resid[1:].T
    coef, resid, _ = solve(x_resid, y_resid, factorize(x_resid))

    both = np.concatenate([coef, first.coef[0] - times(first.coef[1:].T, coef)])
    ill_conditioned = factor.transform is not None
    if ill_conditioned or rounding_shows(Solution(both, resid, both), factor).any():
        # Storing M₂y and M₂X₁ as float64 rounded them, so go back to the data for the last digits.
        both, resid = refine(design.X, design.y, both, factor.inverse_root, factor.units)
    return FWLFit(design, factor, both[:k], resid, cov, y_resid, x_resid)


class FWLFit(LinearFit):
    """The result of `fwl`."""

    def __init__(
        self,
        design: Design,
        factor: Factor,
        coef: Array,
        resid: Array,
        cov: str,
        y_resid: Array,
        x_resid: Array,
    ) -> None:
        controls = design.X.shape[1] - len(coef)
        title = f"FWL: {design.outcome}, with {controls} of the columns partialled out"
        super().__init__(design, factor, coef, resid, cov, title)
        self._y_resid, self._x_resid = y_resid, x_resid

    @cached_property
    def y_resid(self) -> pd.Series:
        """The Series :math:`M_2 Y`, the vertical axis of an added-variable plot."""
        return pd.Series(self._y_resid, self.design.index, name=self.design.outcome, copy=False)

    @cached_property
    def x_resid(self) -> pd.DataFrame:
        """The DataFrame :math:`M_2 X_1`, the horizontal axis of an added-variable plot."""
        return pd.DataFrame(self._x_resid, self.design.index, self.labels, copy=False)


def _joint_design(y: Any, X1: Any, X2: Any, cluster: Any) -> tuple[Design, int, list[Any]]:
    """The design [X1 X2], the width of X1, and what to call each column in an error."""
    if isinstance(y, str) or isinstance(cluster, str) or X1 is None or X2 is None:
        raise InputError(
            "fwl takes the values themselves, not a formula or names: "
            "fwl(frame['y'], frame[['x']], frame[['one', 'control']], cluster=frame['firm'])."
        )
    given = align({"X1": X1, "X2": X2, "y": y, "cluster": cluster})
    rows = next((r for part in given.values() if (r := row_labels(part)) is not None), None)
    blocks, names, descriptions = [], {}, []
    for name in ("X1", "X2"):
        block, names[name] = matrix(given[name], name)
        if block.ndim != 2 or not block.shape[1]:
            raise InputError(f"{name} must have n rows and at least one column: {block.shape}.")
        incomplete(block, name, names[name], rows)  # refuses an infinite value by name
        blocks.append(block)
        descriptions += names[name] or [f"{name}[:, {j}]" for j in range(block.shape[1])]

    X = np.hstack(blocks)
    labelled = X if rows is None else pd.DataFrame(X, rows, copy=False)
    design = build_design(given["y"], labelled, cluster=given["cluster"])
    return replace(design, names=names["X1"], fingerprint=None), blocks[0].shape[1], descriptions
