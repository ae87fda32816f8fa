"""Ordinary least squares."""

from functools import cached_property
from typing import Any

import numpy as np

from lib.errors import InputError
from lib.estimators.inference.covariance import choose_covariance
from lib.estimators.inference.estimates import Estimates
from lib.estimators.inference.linear_fit import LinearFit
from lib.estimators.inputs.design import Design, build_design
from lib.estimators.numerics.blocks import (
    Array,
    length,
    row_blocks,
    times,
    transpose_times,
)
from lib.estimators.numerics.factor import Factor, factorize
from lib.estimators.numerics.refine import Solution, solve


def ols(y: Any, X: Any, *, cov: str | None = None, cluster: Any = None) -> "OLSFit":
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
    design = build_design(y, X, cluster=cluster)
    factor = factorize(design.X, design.names)
    return OLSFit(design, factor, solve(design.X, design.y, factor), cov)


class OLSFit(LinearFit):
    """The result of `ols`. A stack of fits gives arrays, with one row a replication."""

    def __init__(self, design: Design, factor: Factor, solution: Solution, cov: str) -> None:
        title = f"OLS: {design.outcome}"
        super().__init__(design, factor, solution.coef, solution.resid, cov, title)
        self._gamma = solution.gamma

    @property
    def fitted(self) -> Any:
        r"""The fitted values :math:`X\hat\beta = PY`, as a Series by row or a (reps, n) array."""
        return self._by_row(self.design.y - self._resid)

    @property
    def leverage(self) -> Any:
        r"""The diagonal of P, :math:`h_i = x_i^\top (X^\top X)^{-1} x_i`, shaped like `fitted`."""
        self.design.require_unchanged()
        h = np.broadcast_to(self._factor.leverages(), self._resid.shape)
        return self._by_row(np.minimum(h, 1))

    @cached_property
    def r_squared(self) -> Any:
        r""":math:`R^2 = 1 - \mathrm{RSS} / \mathrm{TSS}`, or NaN if TSS is zero.

        TSS is taken about the mean of y if X can fit a constant, and otherwise about zero.
        """
        y = self.design.y
        centred = y - y[..., :1]  # exact for a constant y, whose mean may round
        centred -= centred.mean(axis=-1, keepdims=True)
        total = np.where(self._fits_constant, length(centred), length(y))
        return np.maximum(1 - (length(self._resid) / np.where(total > 0, total, np.nan)) ** 2, 0)

    @property
    def loglik(self) -> Any:
        r"""The normal log-likelihood, :math:`-\frac{n}{2} (\log(2\pi\,\mathrm{RSS}/n) + 1)`."""
        n = self.nobs
        with np.errstate(divide="ignore"):  # a perfect fit has an infinite likelihood
            return -n / 2 * (np.log(2 * np.pi / n) + 2 * np.log(length(self._resid)) + 1)

    def predict(self, new: Any = None, interval: str = "confidence") -> Estimates:
        r"""The predictions :math:`x^\top \hat\beta`, with ``.coef``, ``.se`` and ``.conf_int()``.

        Parameters
        ----------
        new
            The formula's variables, or rows of X. By default, the rows that were fitted. A row
            with a missing value gives NaN.
        interval
            ``"confidence"`` is for the mean outcome at :math:`x`, with variance
            :math:`x^\top V x`, where :math:`V` is `vcov`. ``"prediction"`` is for one new
            outcome. It adds :math:`s^2` to that variance, and assumes normal errors.

        Examples
        --------
        >>> import lib
        >>> fit = lib.ols("foodexp ~ income", lib.datasets.load("engel"))
        >>> new = {"income": [1000]}
        >>> fit.predict(new).conf_int().round().to_numpy()
        array([[618., 647.]])
        >>> fit.predict(new, "prediction").conf_int().round().to_numpy()
        array([[407., 858.]])
        """
        if interval not in ("confidence", "prediction"):
            raise InputError(f"interval must be 'confidence' or 'prediction', not {interval!r}.")
        if interval == "prediction" and self.cov != "classical":
            raise InputError(
                f"A prediction interval needs the new row's error variance, which {self.cov} "
                "leaves unknown. Fit with cov='classical' to assume that all rows share one."
            )
        X, names = self.design.rows_to_predict(new)
        if not len(X):
            raise InputError("The new data has no rows.")
        mean = self.combine(
            X,
            times(self._factor.in_basis(X), self._gamma),
            names=names,
            title=f"Predicted mean of {self.design.outcome}",
            tests_zero=False,
        )
        if interval == "confidence":
            return mean
        return _NewOutcomes(mean, self._s**2, f"Predicted new value of {self.design.outcome}")

    def notes(self) -> list[str]:
        """The lines under the table."""
        if self.stacked or np.isnan(self.r_squared):
            return super().notes()
        kind = "" if self._fits_constant else " (about zero, as there is no intercept)"
        return [*super().notes(), f"R-squared{kind}: {self.r_squared:.3f}."]

    @cached_property
    def _fits_constant(self) -> Any:
        """Whether P1 = 1, as with an intercept or a full set of dummies."""
        self.design.require_unchanged()
        B = self._factor.basis
        gamma = times(self._factor.bread, transpose_times(B, np.ones(self.nobs)))
        gaps = [np.abs(1 - times(block, gamma)).max(axis=-1) for _, block in row_blocks(B)]
        return np.max(gaps, axis=0) < 1e-10


class _NewOutcomes(Estimates):
    """Predicted means, each with an independent error of variance s² added."""

    tests_zero = False

    def __init__(self, mean: Estimates, s2: Array, title: str) -> None:
        def covariance() -> Array:
            return mean.covariance + s2[..., None] * np.eye(mean.estimate.shape[-1])

        super().__init__(mean.estimate, covariance, names=mean.names, df=mean.df, title=title)
        self.variances = mean.variances + s2
