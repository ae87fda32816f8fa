"""CR2: cluster scores corrected for leverage, and the degrees of freedom that go with them.

Everything here is in the coordinates of the orthonormal Q of X = QR. A cluster with rows Qg has
the block Pg = QgQg' of the projection, and its residuals have I − Pg times the variance of its
errors. CR2 undoes that with Ag = (I − Pg)^(−1/2), as HC2 does for a single row.

A large cluster never needs that square matrix, since Qg' f(QgQg') = f(Qg'Qg) Qg' for any function
f of a matrix, and Qg'Qg is p x p.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lib.estimators.numerics.blocks import Array, Rows, times
from lib.estimators.numerics.factor import Factor

_NUMBERS_PER_BATCH = 2**17
_NUMBERS_FOR_DF = 2**21  # or a third as many as X has, if that is more
_CLUSTERS_PER_SUM = 128
# An eigenvalue of Pg this close to one is one, but for rounding.
_UNIT_EIGENVALUE = 1e-10
_SMALL_EIGENVALUE = 0.1
_LARGE_ADJUSTMENT = 30.0


class _Batch(NamedTuple):
    """Clusters of one size, with Qg' f(Pg) [Qg, eg] = left f(right left) [right, resid].

    Clusters of at most p rows have left = Qg', right = Qg and resid = eg. Larger ones have
    left = I, right = Qg'Qg and resid = Qg'eg.
    """

    left: Array
    right: Array
    resid: Array


def adjusted_scores(factor: Factor, resid: Array, clusters: NDArray[np.intp]) -> Iterator[Array]:
    """The score Qg'Ag eg of every cluster, in blocks of one row a cluster."""
    for left, right, e in _batches(factor.basis, factor.root, clusters, resid):
        yield times(left, times(_adjustment(right @ left), e))


def degrees_of_freedom(factor: Factor, clusters: NDArray[np.intp], contrasts: Array) -> Array:
    """The degrees of freedom of CR2 for k sets of q contrasts, given as (k, q, p), of unit length.

    With independent normal errors of variance 1, the CR2 covariance of one set is Σ ugug', where
    ug = L Qg'Ag eg. Scale the contrasts L so that its mean is I. A Wishart matrix with mean I has
    entries whose variances add to q(q + 1)/η, and the answer is the η that matches. For q = 1 that
    is Bell and McCaffrey's; for q > 1 it is that of the approximate Hotelling test.

    The variances add to Σ tr(Ωgh Ωgh) + tr(Ωgh)² over all pairs of clusters, where
    Ωgh = Cov(ug, uh). For g ≠ h it is −wgwh', with wg = L Qg'AgQg.
    """
    free = _free_directions(factor, clusters)
    C = factor.root @ free
    # In the free directions CR2 is unbiased, so orthonormal contrasts give it the mean I.
    orthonormal, sizes = np.linalg.qr((contrasts @ free[..., None, :, :]).mT)
    L = orthonormal.mT
    k, q, p = L.shape[-3:]
    room = max(_NUMBERS_FOR_DF, math.prod(factor.basis.shape) // 3)
    at_once = max(1, room // (C[..., 0, 0].size * (q * p) ** 2))
    parts = [L[..., start : start + at_once, :, :] for start in range(0, k, at_once)]
    variance = np.concatenate([_variance(factor.basis, C, clusters, L) for L in parts], axis=-1)
    # A contrast that the clusters' own effects absorb has a CR2 variance of zero, and no df.
    estimable = np.abs(sizes.diagonal(0, -2, -1)).min(axis=-1) > _UNIT_EIGENVALUE
    return q * (q + 1) / np.where(estimable, variance, np.nan)


def _free_directions(factor: Factor, clusters: NDArray[np.intp]) -> Array:
    """Orthonormal columns for what remains of Q's coordinates without the clusters' own effects.

    No residual varies in a direction that one cluster fits exactly. Leaving those out changes
    no Ωgh, and shrinks p from the number of dummies to the number of other regressors.
    """
    absorbed = np.zeros(factor.root.shape)
    leverages = factor.leverages().reshape(-1, len(clusters)).max(axis=0)
    if np.bincount(clusters, leverages).max() < 1 - _UNIT_EIGENVALUE:
        # No Pg has the trace for an eigenvalue of one.
        return absorbed + np.eye(factor.basis.shape[-1])
    for left, right, _ in _batches(factor.basis, factor.root, clusters):
        leverage = np.einsum("...ij,...ji->...", right, left)
        if leverage.max() > 1 - _UNIT_EIGENVALUE:
            values, vectors = np.linalg.eigh(right @ left)
            own = left @ (vectors * (values > 1 - _UNIT_EIGENVALUE)[..., None, :])
            own = own.swapaxes(-3, -2).reshape(*absorbed.shape[:-1], -1)
            own = own[..., own.reshape(-1, own.shape[-1]).any(axis=0)]
            absorbed += own @ own.mT
    values, vectors = np.linalg.eigh(absorbed)
    is_free = values < 0.5
    return (vectors * is_free[..., None, :])[..., : max(1, is_free.sum(axis=-1).max())]


def _variance(B: Rows, C: Array, clusters: NDArray[np.intp], L: Array) -> Array:
    """Σ tr(Ωgh Ωgh) + tr(Ωgh)² over all pairs of clusters, for each set of contrasts."""
    k, q, p = L.shape[-3:]
    rows = L.reshape(*L.shape[:-3], 1, k * q, p)

    def by_set(M: Array) -> Array:
        """From (clusters, k q, m) to (k, clusters, q, m)."""
        return M.reshape(*M.shape[:-2], k, q, -1).swapaxes(-4, -3)

    # Σ vec(wg) vec(wg)' gives the sum over all G² pairs without visiting them. It treats the
    # pairs g = h like the others, so they are replaced. Where Ag is large that would cancel
    # every digit, so those few clusters are paired with the others one at a time.
    total: Any = 0.0
    outer = np.zeros((*L.shape[:-2], q * p, q * p))
    set_aside, waiting = [], []
    for left, right, _ in _batches(B, C, clusters, width=k * q):
        A = _adjustment(right @ left)
        L_left = rows @ left
        w = by_set(L_left @ A @ right)
        total += _spread(by_set(L_left), by_set(rows @ right.mT))  # Ωgg = L Qg'Qg L'
        largest = A.diagonal(0, -2, -1).max(axis=-1).reshape(-1, A.shape[-3]).max(axis=0)
        if (large := largest > _LARGE_ADJUSTMENT).any():
            set_aside += list(np.moveaxis(w[..., large, :, :], -3, 0))
            w = w[..., ~large, :, :]
        total -= _spread(w, w)
        waiting.append(w.reshape(*w.shape[:-2], q * p))
        if sum(flat.shape[-2] for flat in waiting) >= _CLUSTERS_PER_SUM:
            _add_squares(outer, waiting)
    _add_squares(outer, waiting)
    total += _pair_sum(outer, outer, q)
    for w in set_aside:
        flat = w.reshape(*w.shape[:-2], 1, q * p)
        total += 2 * _pair_sum(outer, flat.mT @ flat, q)
        outer += flat.mT @ flat
    return total


def _add_squares(outer: Array, waiting: list[Array]) -> None:
    """Add Σ vec(wg) vec(wg)' over the waiting clusters to `outer`, and empty the list."""
    for j in range(outer.shape[-3] if waiting else 0):  # one set at a time stays in the cache
        flat = np.concatenate([batch[..., j, :, :] for batch in waiting], axis=-2)
        outer[..., j, :, :] += flat.mT @ flat
    waiting.clear()


def _spread(first: Array, second: Array) -> Array:
    """Σ tr(Ω²) + tr(Ω)² over the clusters, for the symmetric Ω = first second'."""
    omega = np.einsum("...sa,...ta->...st", first, second)
    return (omega**2).sum(axis=(-3, -2, -1)) + (np.einsum("...ss->...", omega) ** 2).sum(axis=-1)


def _pair_sum(first: Array, second: Array, q: int) -> Array:
    """Σ tr(Ωgh Ωgh) + tr(Ωgh)² for g in one group and h in another, from each's Σ vec(w)vec(w)'."""
    p = first.shape[-1] // q
    first, second = (M.reshape(*M.shape[:-2], q, p, q, p) for M in (first, second))
    trace_of_square = np.einsum("...satb,...tasb->...", first, second)
    return trace_of_square + np.einsum("...satb,...satb->...", first, second)


def _adjustment(P: Array) -> Array:
    """(I − P)^(−1/2) for a stack of matrices.

    A cluster's own fixed effect gives P an eigenvalue of one. The residuals are zero in that
    direction, and the pseudo-inverse leaves it out.
    """
    identity = np.eye(P.shape[-1])
    bound = np.sqrt(np.einsum("...ij,...ij->...", P, P))  # no eigenvalue is larger
    small = bound < _SMALL_EIGENVALUE

    # The clusters' leverages add to p, so when there are many, nearly all are small, and
    # (1 − x)^(−1/2) = 1 + x/2 (1 + 3x/4 (1 + 5x/6 (...))) is exact to rounding in a few terms.
    terms = int(np.log(1e-17) / np.log(bound.max(where=small, initial=1e-8)))
    A = identity + P * (1 - 0.5 / terms)
    for term in range(terms - 1, 0, -1):
        A = P @ A
        A *= 1 - 0.5 / term
        A += identity
    if small.all():
        return A

    values, vectors = np.linalg.eigh(identity - P[~small])
    positive = values[..., None, :] > _UNIT_EIGENVALUE
    vectors *= positive
    A[~small] = (vectors / np.sqrt(np.where(positive, values[..., None, :], 1))) @ vectors.mT
    return A


def _batches(
    B: Rows, C: Array, clusters: NDArray[np.intp], resid: Array | None = None, width: int = 1
) -> Iterator[_Batch]:
    """Every cluster of Q = BC once, in batches that leave room for `width` rows a cluster."""
    resid = np.zeros(len(clusters)) if resid is None else resid
    C, p = C[..., None, :, :], C.shape[-1]
    at_once = max(_NUMBERS_PER_BATCH // B.shape[-1], 2048)
    sizes = np.bincount(clusters)
    starts = np.cumsum(sizes) - sizes
    order = np.argsort(clusters, kind="stable")
    for size in np.unique(sizes):
        first = starts[sizes == size]
        count = max(1, at_once // max(size, width * p // B.shape[-1]))
        for start in range(0, len(first), count):
            members = order[first[start : start + count, None] + np.arange(size)]
            if size <= p:
                Q = B[..., members, :] @ C
                yield _Batch(Q.mT, Q, resid[..., members])
                continue
            cross: Any = 0.0
            score: Any = 0.0
            for part in range(0, size, at_once):
                rows = members[:, part : part + at_once]
                Q = B[..., rows, :] @ C
                cross += Q.mT @ Q
                score += times(Q.mT, resid[..., rows])
            yield _Batch(np.eye(p), cross, score)
