"""CR2: cluster scores corrected for leverage, and the degrees of freedom that go with them.

If the errors are independent with variance 1, the residuals of cluster g have the covariance
I − Pg, where Pg = QgQg' is its block of the projection. CR2 undoes that shrinkage with
Ag = (I − Pg)^(−1/2), as HC2 does for a single row, so the cluster's score is Qg'Ag eg.

With weights the residuals have the covariance I − QQ' + DD' for a second tall matrix D. Both
cases are written I − FKF', where F is Q or [Q D] and K is a diagonal of signs.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lib.errors import EstimationError
from lib.estimators.numerics.arrays import (
    Array,
    gram,
    in_parts,
    inverse_root,
    times,
    unit_rows,
    weighted_gram,
)
from lib.estimators.numerics.basis import Basis
from lib.estimators.numerics.satterthwaite import total_variance

_ROUNDING = 1e-10  # an eigenvalue of I − Pg this small is zero


class CR2:
    """The CR2 covariance of γ for the residuals e, and the degrees of freedom of any contrast."""

    def __init__(self, basis: Basis, clusters: Array, e: Array, weights: Array | None) -> None:
        self._B, self._clusters, self._weights = basis.B, clusters, weights
        self._root: Any = basis.root
        if weights is not None:
            self._root = inverse_root(weighted_gram(basis.B, weights))
            e = e / np.sqrt(weights)
        self._to_gamma = basis.bread @ np.linalg.inv(self._root).mT  # γ as a combination of Q'y
        p = basis.B.shape[-1]
        self._signs = np.ones(p) if weights is None else np.repeat([1.0, -1.0], p)

        self.covariance: Any = 0.0
        seen: Any = 0.0
        for _, AQ, resid in self._batches(e):
            self.covariance += gram(times(AQ.mT, resid) @ self._to_gamma.mT)
            seen += gram(AQ.reshape(*AQ.shape[:-3], -1, p))
        # The rest of the directions are those that a cluster's own dummy fits exactly.
        values, self._directions = np.linalg.eigh(seen if basis.B.ndim == seen.ndim else seen[0])
        self._is_seen = values > _ROUNDING * np.maximum(1, 1e-4 * values[..., -1:])
        if not self._is_seen.all():
            self._require_exact_fits()

    def _require_exact_fits(self) -> None:
        """Refuse a direction that one cluster fits almost exactly, and so passes for its dummy.

        The two differ by less than the rounding of Σ (AgQg)'AgQg, but not of its root R.
        """
        R: Any = np.empty((*self._B.shape[:-2], 0, self._B.shape[-1]))
        for _, AQ, _ in self._batches(None):
            rows = AQ.reshape(*AQ.shape[:-3], -1, AQ.shape[-1])
            R = np.linalg.qr(np.concatenate([R, rows], axis=-2), mode="r")
        seen = np.linalg.svdvals(R) ** 2
        if ((seen > _ROUNDING**2).sum(axis=-1) > self._is_seen.sum(axis=-1)).any():
            raise EstimationError(
                "One cluster has so nearly all of the leverage on some coefficient that CR2 cannot "
                "be computed. Look for an extreme value in a regressor, such as 9999999 for a "
                "missing one."
            )

    def degrees(self, contrasts: Array) -> Array:
        """The degrees of freedom of k sets of q contrasts of γ, given as (k, q, p).

        For q = 1 they are Bell and McCaffrey's. For q > 1 they are the η of Pustejovsky and
        Tipton's approximate Hotelling test. See ``numerics/satterthwaite.py``.
        """
        contrasts = contrasts @ self._to_gamma[..., None, :, :]
        if self._B.ndim == 2:
            return self._degrees(contrasts, ...)
        return np.array([self._degrees(own, r) for r, own in enumerate(contrasts)])

    def _degrees(self, contrasts: Array, replication: Any) -> Array:
        free = self._directions[replication][:, self._is_seen[replication]]
        (k, q, p), f = contrasts.shape, free.shape[1]
        if q > f:
            return np.full(k, np.nan)
        # CR2 is unbiased in the free directions, so orthonormal contrasts give it the mean I.
        orthonormal, sizes = np.linalg.qr((unit_rows(contrasts)[0] @ free).mT)
        estimable = np.abs(sizes.diagonal(0, -2, -1)).min(axis=-1) > _ROUNDING
        L = np.where(estimable[:, None, None], orthonormal.mT, 0)

        def scores(L: Array) -> Iterator[tuple[Array, Array]]:
            for F, AQ, _ in self._batches(None, replication):
                F = np.concatenate([F[..., :p] @ free, F[..., p:]], axis=-1) if f < p else F
                yield F, AQ @ (free @ L.reshape(-1, f).T)

        rows = np.minimum(np.bincount(self._clusters), len(self._signs) + 1)
        variance = total_variance(L, scores, self._signs[p - f :], rows)
        return q * (q + 1) / np.where(estimable, variance, np.nan)

    def _batches(self, e: Array | None, own: Any = ...) -> Iterator[tuple[Array, Array, Array]]:
        """Fg, AgQg and eg for every cluster, in batches of clusters of one size."""
        B, f = self._B[own], len(self._signs)
        sizes, order = np.bincount(self._clusters), np.argsort(self._clusters, kind="stable")
        starts = np.cumsum(sizes) - sizes
        for size in np.unique(sizes):
            for part in in_parts(starts[sizes == size], int(size) * f, 2**16):
                rows = order[part[:, None] + np.arange(size)]
                F = self._factor(B[..., rows, :], rows, own)
                resid = np.zeros(rows.shape) if e is None else e[..., rows]
                if size > f + 1:
                    # Rotating a cluster's rows changes nothing, and can make all but f + 1 zero.
                    F = np.broadcast_to(F, (*resid.shape, f))
                    R: Any = np.linalg.qr(np.concatenate([F, resid[..., None]], -1), mode="r")
                    F, resid = R[..., :f], R[..., f]
                yield F, adjustment(F * self._signs @ F.mT) @ F[..., : B.shape[-1]], resid

    def _factor(self, B: Array, rows: Array, own: Any) -> Array:
        """These rows of F."""
        Q = B @ self._root[own][..., None, :, :]
        if self._weights is None:
            return Q
        roots = np.sqrt(self._weights[rows, None])
        D = B / roots @ self._to_gamma[own][..., None, :, :] - Q * roots
        return np.concatenate([Q * roots, D], axis=-1)


def adjustment(P: Array) -> Array:
    """(I − P)^(−1/2) for a stack of symmetric matrices.

    A cluster's own fixed effect gives P an eigenvalue of one. The residuals are zero in that
    direction, and the pseudo-inverse leaves it out.
    """
    I = np.eye(P.shape[-1])
    bound = np.sqrt(np.einsum("...ij,...ij->...", P, P))  # no eigenvalue is larger
    small = bound < 0.1

    # The clusters' leverages add to p, so when there are many, nearly all are small, and
    # (1 − x)^(−1/2) = 1 + x/2 (1 + 3x/4 (1 + 5x/6 (...))) is exact to rounding in a few terms.
    terms = int(np.log(1e-17) / np.log(bound.max(where=small, initial=1e-8)))
    A = I + P * (1 - 0.5 / terms)
    for term in range(terms - 1, 0, -1):
        A = I + (1 - 0.5 / term) * P @ A
    if not small.all():
        values, vectors = np.linalg.eigh(I - P[~small])
        scale = 1 / np.sqrt(np.where(values > _ROUNDING, values, np.inf))
        A[~small] = vectors * scale[..., None, :] @ vectors.mT
    return A
