"""The uncertainty of least-squares coefficients, and of any combination of them.

The covariance V is computed for the coefficients γ on the well-conditioned basis B = XT, in units
of s². A combination Gb = GTγ then has the covariance s² (GT) V (GT)'. Going through the
covariance of b itself would cancel most of the digits when X is ill conditioned.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inference.clustered import adjusted_scores, degrees_of_freedom
from lib.estimators.inference.covariance import (
    count_clusters,
    require_variation,
    robust_covariance,
    sandwich,
)
from lib.estimators.inference.distributions import Test
from lib.estimators.inference.fit import ZERO_ERROR, Fit
from lib.estimators.inference.restrictions import read_restrictions
from lib.estimators.inputs.design import Design
from lib.estimators.numerics.blocks import LONG_BLOCK, Array, length, row_blocks, row_dots
from lib.estimators.numerics.factor import MAX_CONDITION, Factor

# A clustered standard error this small beside the classical one is zero, but for rounding.
_ABSORBED = 1e-10
_REPRESENTABLE = 1e-154, 1e154


class LinearFit(Fit):
    """Inference for the leading coefficients of a regression: all for `ols`, some for `fwl`."""

    def __init__(
        self, design: Design, factor: Factor, coef: Array, resid: Array, cov: str, title: str
    ) -> None:
        n, p = design.X.shape[-2:]
        if n == p:
            raise InputError(
                f"With {n} rows and {p} columns the fit passes through every point, and no "
                "degrees of freedom are left to estimate the error variance. Use more rows than "
                "columns."
            )
        G = None if design.clusters is None else count_clusters(design.clusters)
        super().__init__(
            coef,
            self._coefficient_covariance,
            nobs=n,
            dropped=design.dropped,
            cov=cov,
            n_clusters=G,
            names=design.names,
            title=title,
        )
        self.design = design
        self.df_resid = n - p
        self._factor = factor
        self._resid = resid
        self._s = length(resid)[..., None] / (n - p) ** 0.5
        self._basis_covariance = factor.bread if cov == "classical" else self._sandwich()

    @property
    def resid(self) -> Any:
        r"""The residuals :math:`\hat\epsilon = Y - X\hat\beta`, shaped like `fitted`."""
        return self._by_row(self._resid.copy())

    @property
    def s2(self) -> Any:
        r"""The unbiased estimate :math:`s^2 = \hat\epsilon^\top \hat\epsilon / (n - p)`."""
        return self._s[..., 0] ** 2

    @property
    def rss(self) -> Any:
        r"""The residual sum of squares, :math:`\hat\epsilon^\top \hat\epsilon`."""
        return row_dots(self._resid, self._resid)

    @cached_property
    def standard_errors(self) -> Array:
        """The standard errors as a plain array, even where their squares would overflow."""
        T, k = self._factor.transform, self.estimate.shape[-1]
        if T is None and self.n_clusters is None:
            return self._s * np.sqrt(self._basis_covariance.diagonal(0, -2, -1)[..., :k])
        return self._errors_of(np.eye(k, self.design.X.shape[-1]) if T is None else T[..., :k, :])

    @cached_property
    def variances(self) -> Array:
        return _squared(self.standard_errors)

    @cached_property
    def df(self) -> Any:
        """n − p, or G − 1 for CR1, or Bell and McCaffrey's for each coefficient for CR2."""
        return self.contrast_df(np.eye(self.estimate.shape[-1]))

    def variances_of(self, G: Array) -> Array:
        errors = np.empty((*self.estimate.shape[:-1], len(G)))
        for rows, block in row_blocks(G, LONG_BLOCK):
            errors[..., rows] = self._errors_of(self._in_basis(block))
        return _squared(errors)

    def covariance_of(self, G: Array) -> Array:
        sizes = np.where(self.variances_of(G) == 0, 0, self._s)[..., None]
        H = self._in_basis(G) * sizes
        covariance = H @ self._basis_covariance @ H.mT
        return covariance / 2 + covariance.mT / 2

    def contrast_df(self, G: Array) -> Any:
        if self.cov != "CR2":
            return self.df_resid if self.n_clusters is None else self.n_clusters - 1
        return self._cr2_df(self._directions(G)[..., None, :])

    def joint_df(self, R: Array) -> tuple[Any, Any]:
        if self.cov != "CR2":
            return 1.0, self.contrast_df(R)
        orthonormal = np.linalg.qr(self._directions(R).mT).Q.mT
        eta = self._cr2_df(orthonormal[..., None, :, :])[..., 0][()]
        df = eta - len(R) + 1
        if not (df > 0).all():
            raise InputError(
                f"The {self.n_clusters} clusters carry too little information to test {len(R)} "
                "restrictions together. Test fewer of them."
            )
        return df / eta, df

    def wald(self, restrictions: Any, values: Any = None) -> Test:
        R, r, hypothesis = read_restrictions(restrictions, values, self.labels)
        if self._factor.transform is not None and not self.stacked:
            # The estimates of year, year² and year³ are almost perfectly correlated. The same
            # hypothesis, restated in uncorrelated combinations, can be tested accurately.
            H = self._in_basis(R) @ self._factor.root
            sizes = length(H)
            U, singular, _ = np.linalg.svd(H / np.where(sizes > 0, sizes, 1)[:, None])
            if len(singular) == len(R) and singular[-1] * MAX_CONDITION > singular[0]:
                restate = (U / singular).T / sizes
                R, r = restate @ R, restate @ r
        return replace(super().wald(R, r), hypothesis=hypothesis)

    def notes(self) -> list[str]:
        notes = super().notes()
        if not self._s.all():
            notes.append("The fit is perfect, so there is no sampling error to test against.")
        elif not self.standard_errors.all():
            notes.append(ZERO_ERROR)
        return notes

    def _sandwich(self) -> Array:
        """The robust V."""
        factor, clusters = self._factor, self.design.clusters
        e = self._resid / np.where(self._s > 0, self._s, 1)
        if self.cov == "CR2" and clusters is not None:
            V = sandwich(scores @ factor.root.mT for scores in adjusted_scores(factor, e, clusters))
            return require_variation(V, factor.basis, e, factor.bread)
        return robust_covariance(factor.basis, e, factor.bread, self.cov, clusters)

    def _coefficient_covariance(self) -> Array:
        return self.covariance_of(np.eye(self.estimate.shape[-1]))

    def _in_basis(self, G: Array) -> Array:
        """GT: combinations of the reported coefficients as combinations of γ."""
        unreported = self.design.X.shape[-1] - G.shape[-1]
        return self._factor.in_basis(np.pad(G, [(0, 0), (0, unreported)]) if unreported else G)

    def _errors_of(self, H: Array) -> Array:
        """The standard errors of Hγ: the classical ones, times the ratio that V gives."""
        classical = length(H @ self._factor.root)
        if self.cov == "classical":
            return self._s * classical
        H = H / np.where(classical > 0, classical, 1)[..., None]
        ratio = np.sqrt(np.maximum(row_dots(H @ self._basis_covariance, H), 0))
        if self.n_clusters:
            ratio[ratio < _ABSORBED] = 0
        return self._s * classical * ratio

    def _directions(self, G: Array) -> Array:
        """The combinations in the coordinates of Q, each of unit length."""
        L = self._in_basis(G) @ self._factor.root
        sizes = length(L)[..., None]
        return L / np.where(sizes > 0, sizes, 1)

    def _cr2_df(self, contrasts: Array) -> Array:
        assert self.design.clusters is not None
        self.design.require_unchanged()
        return degrees_of_freedom(self._factor, self.design.clusters, contrasts)

    def _by_row(self, values: Array) -> Any:
        return values if self.stacked else pd.Series(values, self.design.index, copy=False)


def _squared(errors: Array) -> Array:
    if (((errors > 0) & (errors < _REPRESENTABLE[0])) | (errors > _REPRESENTABLE[1])).any():
        raise InputError(
            "A variance is beyond the range of floating-point numbers, 1e-308 to 1e308. "
            "Measure y or the columns of X in less extreme units."
        )
    return errors**2
