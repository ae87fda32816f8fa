"""The covariance V of a fit, and what follows from it for any combinations G of the estimates.

Wherever G is None it stands for the estimates themselves.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lib.errors import IdentificationError, InputError, out_of_range
from lib.estimators.cr2 import CR2
from lib.estimators.guards.rank import NEGLIGIBLE
from lib.estimators.numerics.arrays import Array, diagonal, quadratic_forms, times, unit_rows
from lib.estimators.numerics.basis import transformed


def delta_method(G: Array, V: Array) -> Array:
    """The covariance of a function of estimates, from its Jacobian and their covariance."""
    return G @ V @ G.mT  # GVG'


class Uncertainty:
    """A covariance matrix and its degrees of freedom, which are infinite for the normal."""

    df: Any = np.inf

    def __init__(self, matrix: Array, df: Any = np.inf) -> None:
        self.matrix, self.df = matrix, df

    def covariance(self, G: Any) -> Array:
        """GVG'."""
        return self.matrix if G is None else G @ self.matrix @ G.T

    def errors(self, G: Any) -> Array:
        """The standard errors: the square roots of the diagonal of GVG'."""
        variances = diagonal(self.matrix) if G is None else quadratic_forms(G, self.matrix)
        return np.sqrt(np.maximum(variances, 0))

    def degrees(self, G: Any) -> Any:
        """The degrees of freedom of t, as one number or one for each row of G."""
        return self.df

    def joint_degrees(self, G: Any) -> tuple[Any, Any]:
        """(c, d) such that cW/q is referred to F(q, d), for Wald's W and q rows of G."""
        return 1.0, self.df

    def wald_statistic(self, G: Any, gap: Array) -> Array:
        """W = gap' (GVG')⁻¹ gap."""
        if (self.errors(G) > 0).all() and (standard := self._standardized(G, gap)) is not None:
            spread, axes = np.linalg.eigh(standard[0])
            if (spread[..., 0] > 1e-13 * spread[..., -1]).all():
                return np.sum(times(axes.mT, standard[1]) ** 2 / spread, axis=-1)
        raise IdentificationError(
            "These restrictions cannot be tested together, because their covariance is singular. "
            "One may follow from the others or concern a fixed or missing value, or there may be "
            "fewer clusters than restrictions. Test fewer of them."
        )

    def _standardized(self, G: Any, gap: Array) -> tuple[Array, Array] | None:
        """The covariance and the gap of the same hypothesis, free of the data's units."""
        se = self.errors(G)
        return self.covariance(G) / se[..., None] / se[..., None, :], gap / se


@dataclass(eq=False)
class BasisUncertainty(Uncertainty):
    """The covariance s²TVT' of b = Tγ, held as that of γ, the coefficients on a `Basis`.

    Going through the covariance of b itself would cancel most of the digits when the columns
    of X are nearly collinear.

    Parameters
    ----------
    V, root
        The covariance of γ in units of s², and a square root of the classical one.
    rounding
        For each entry of γ, a standard error that rounding alone could give a robust V.
    cr2
        What gives each combination its own degrees of freedom, in place of `df`.
    """

    V: Array
    root: Array
    T: Array | None
    df: Any = np.inf
    s: Any = 1.0
    rounding: Array | None = None
    cr2: CR2 | None = None

    def __post_init__(self) -> None:
        self.s = np.asarray(self.s)[..., None]

    def covariance(self, G: Any) -> Array:
        se = self.errors(G)
        if (((se > 0) & (se < 1e-154)) | (se > 1e154)).any():
            raise out_of_range("A variance")
        H = self.in_basis(G) * np.where(se == 0, 0, self.s)[..., None]
        covariance = delta_method(H, self.V)
        return covariance / 2 + covariance.mT / 2

    def errors(self, G: Any) -> Array:
        H, size = G, 1.0
        if self.T is not None:  # rows of unit length, since T may be too large to square
            H, size = unit_rows(self.in_basis(G))
        variances = diagonal(self.V) if H is None else quadratic_forms(H, self.V)
        se = np.sqrt(np.maximum(variances, 0))
        if self.rounding is not None:
            se[se <= (self.rounding if H is None else times(np.abs(H), self.rounding))] = 0
        return self.s * size * se

    def degrees(self, G: Any) -> Any:
        if self.cr2 is None:
            return self.df
        return self.cr2.degrees(unit_rows(self.in_basis(G))[0][..., None, :])

    def joint_degrees(self, G: Any) -> tuple[Any, Any]:
        if self.cr2 is None:
            return 1.0, self.df
        eta = self.cr2.degrees(unit_rows(self.in_basis(G))[0][..., None, :, :])[..., 0][()]
        df = eta - len(G) + 1  # Hotelling's
        if not (df > 0).all():
            raise InputError(
                f"The {self.df + 1} clusters carry too little information to test {len(G)} "
                "restrictions together. Test fewer of them."
            )
        return df / eta, df

    def in_basis(self, G: Any) -> Array:
        """GT: combinations of b as combinations of γ."""
        if G is None:
            return np.eye(self.V.shape[-1]) if self.T is None else self.T
        return transformed(G, self.T)

    def _standardized(self, G: Any, gap: Array) -> tuple[Array, Array] | None:
        # The estimates of year, year² and year³ are almost perfectly correlated. The same
        # hypothesis, restated in combinations that are not, can be tested accurately.
        H = self.in_basis(G)
        L, size = unit_rows(H @ self.root)
        U, singular, _ = np.linalg.svd(L, full_matrices=False)
        if len(G) > singular.shape[-1] or singular.min() < NEGLIGIBLE:
            return None
        restate = (U / singular[..., None, :]).mT
        H = restate @ (H / size[..., None])
        return delta_method(H, self.V), times(restate, gap / size / self.s)


class NewOutcomes(Uncertainty):
    """The errors in predicting new outcomes: those of their means, plus independent noise."""

    def __init__(self, means: Uncertainty, X: Array, noise: Array) -> None:
        self._means, self._X, self._noise, self.df = means, X, noise, means.df

    def errors(self, G: Any) -> Array:
        if G is None:
            return np.hypot(self._means.errors(self._X), self._noise)
        return np.sqrt(diagonal(self.covariance(G)))

    def covariance(self, G: Any) -> Array:
        if G is None:
            independent = self._noise[..., None] ** 2 * np.eye(len(self._X))
            return self._means.covariance(self._X) + independent
        noise = G * self._noise[..., None, :]
        return self._means.covariance(chain(G, self._X)) + noise @ noise.mT


def chain(outer: Array, inner: Any) -> Any:
    """The product of two Jacobians, in which a missing prediction that is not used stays out."""
    if inner is None:
        return outer
    used = np.flatnonzero(abs(outer).sum(axis=0))
    return outer[:, used] @ inner[used]
