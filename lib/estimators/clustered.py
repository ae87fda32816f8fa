"""CR2: cluster scores corrected for leverage, and the degrees of freedom that go with them.

Everything here is in the coordinates of the orthonormal Q of X = QR. A cluster with rows Qg has
the block Pg = QgQg' of the projection, and its residuals have I − Pg times the variance of its
errors. CR2 undoes that with Ag = (I − Pg)^(−1/2), as HC2 does for a single row.

A large cluster never needs that square matrix, since Qg' f(QgQg') = f(Qg'Qg) Qg' for any function
f of a matrix, and Qg'Qg is p x p.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lib.estimators.blocks import Array, times
from lib.estimators.factor import Factor

_NUMBERS_PER_BATCH = 2**17
_NUMBERS_FOR_DF = 2**24
# An eigenvalue of Pg this close to one is one, but for rounding.
_UNIT_EIGENVALUE = 1e-10
_SMALL_LEVERAGE = 0.01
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
    for left, right, e in _batches(factor, resid, clusters):
        A, _ = _adjustment(right @ left)
        yield times(left, times(A, e))


def degrees_of_freedom(factor: Factor, clusters: NDArray[np.intp], contrasts: Array) -> Array:
    """The degrees of freedom of CR2 for k sets of q contrasts, given as (k, q, p).

    With independent normal errors of variance 1, the CR2 covariance of one set is Σ ugug', where
    ug = L Qg'Ag eg. Scale the contrasts L so that its mean is I. A Wishart matrix with mean I has
    entries whose variances add to q(q + 1)/η, and the answer is the η that matches. For q = 1 that
    is Bell and McCaffrey's; for q > 1 it is that of the approximate Hotelling test.

    The variances add to Σ tr(Ωgh Ωgh) + tr(Ωgh)² over all pairs of clusters, where
    Ωgh = Cov(ug, uh). For g ≠ h it is −wgwh', with wg = L Qg'AgQg.
    """
    k, q, _ = contrasts.shape[-3:]
    at_once = max(1, _NUMBERS_FOR_DF // (factor.root.size * q * q))
    parts = [contrasts[..., start : start + at_once, :, :] for start in range(0, k, at_once)]
    return np.concatenate([_match_wishart(factor, clusters, L) for L in parts], axis=-1)


def _match_wishart(factor: Factor, clusters: NDArray[np.intp], L: Array) -> Array:
    q, p = L.shape[-2:]
    if q > 1:
        # With one contrast the scale cancels in the last line; with several it must come first.
        mean = sum(own.sum(axis=-3) for own, _, _ in _moments(factor, clusters, L))
        values, vectors = np.linalg.eigh(mean)
        L = (vectors / np.sqrt(values)[..., None, :]).mT @ L

    total_mean: Any = 0.0
    variance: Any = 0.0
    # Σ vec(wg) vec(wg)' gives the sum over all G² pairs without visiting them. It includes the
    # pairs g = h, which are taken out again. Where Ag is large that subtraction would cancel
    # every digit, so those few clusters are paired with the others one at a time.
    outer = np.zeros((*L.shape[:-2], q * p, q * p))
    set_aside = []
    for own, w, large in _moments(factor, clusters, L):
        total_mean += np.einsum("...gss->...", own)
        variance += _spread(own)
        if large.any():
            set_aside += list(np.moveaxis(w[..., large, :, :], -3, 0))
            w = w[..., ~large, :, :]
        variance -= _spread(np.einsum("...sa,...ta->...st", w, w))
        flat = w.reshape(*w.shape[:-2], q * p)
        outer += flat.mT @ flat
    variance += _pair_sum(outer, outer, q)
    for w in set_aside:
        flat = w.reshape(*w.shape[:-2], 1, q * p)
        variance += 2 * _pair_sum(outer, flat.mT @ flat, q)
        outer += flat.mT @ flat

    # A contrast that the clusters' own effects absorb has a CR2 variance of zero, and no df.
    absorbed = total_mean <= _UNIT_EIGENVALUE**2 * (L**2).sum(axis=(-2, -1))
    return q * (q + 1) * (total_mean / q) ** 2 / np.where(absorbed, np.nan, variance)


def _moments(
    factor: Factor, clusters: NDArray[np.intp], L: Array
) -> Iterator[tuple[Array, Array, NDArray[np.bool_]]]:
    """Ωgg as (k, clusters, q, q), wg as (k, clusters, q, p), and which clusters have a large Ag."""
    k, q, p = L.shape[-3:]
    rows = L.reshape(*L.shape[:-3], 1, k * q, p)

    def by_set(M: Array) -> Array:
        return M.reshape(*M.shape[:-2], k, q, -1).swapaxes(-4, -3)

    for left, right, _ in _batches(factor, np.zeros(len(clusters)), clusters, width=k * q):
        A, kept = _adjustment(right @ left)
        seen, other = rows @ left, rows @ right.mT
        if kept is not None:
            seen, other = seen @ kept, other @ kept
        own = np.einsum("...sa,...ta->...st", by_set(seen), by_set(other))
        largest = A.diagonal(0, -2, -1).max(axis=-1).reshape(-1, A.shape[-3]).max(axis=0)
        yield own, by_set(seen @ (A @ right)), largest > _LARGE_ADJUSTMENT


def _spread(omega: Array) -> Array:
    """Σ tr(Ω²) + tr(Ω)² over the clusters, for symmetric Ω."""
    return (omega**2).sum(axis=(-3, -2, -1)) + (np.einsum("...ss->...", omega) ** 2).sum(axis=-1)


def _pair_sum(first: Array, second: Array, q: int) -> Array:
    """Σ tr(Ωgh Ωgh) + tr(Ωgh)² for g in one group and h in another, from each's Σ vec(w)vec(w)'."""
    p = first.shape[-1] // q
    first, second = (M.reshape(*M.shape[:-2], q, p, q, p) for M in (first, second))
    trace_of_square = np.einsum("...satb,...tasb->...", first, second)
    return trace_of_square + np.einsum("...satb,...satb->...", first, second)


def _adjustment(P: Array) -> tuple[Array, Array | None]:
    """(I − P)^(−1/2) for a stack of matrices, and the projection on the directions it keeps.

    A cluster's own fixed effect gives P an eigenvalue of one. The residuals are zero in that
    direction, and the pseudo-inverse leaves it out. The projection is None if it is I.
    """
    identity = np.eye(P.shape[-1])
    leverage = np.einsum("...ii->...", P)
    small = leverage < _SMALL_LEVERAGE

    # The clusters' leverages add to p, so when there are many, nearly all are small, and
    # (1 − x)^(−1/2) = 1 + x/2 (1 + 3x/4 (1 + 5x/6 (...))) is exact to rounding in a few terms.
    terms = int(np.log(1e-17) / np.log(leverage.max(where=small, initial=1e-8)))
    A = identity + P * (1 - 0.5 / terms)
    for term in range(terms - 1, 0, -1):
        A = P @ A
        A *= 1 - 0.5 / term
        A += identity
    if small.all():
        return A, None

    values, vectors = np.linalg.eigh(identity - P[~small])
    positive = values[..., None, :] > _UNIT_EIGENVALUE
    vectors *= positive
    A[~small] = (vectors / np.sqrt(np.where(positive, values[..., None, :], 1))) @ vectors.mT
    kept = np.broadcast_to(identity, P.shape).copy()
    kept[~small] = vectors @ vectors.mT
    return A, kept


def _batches(
    factor: Factor, resid: Array, clusters: NDArray[np.intp], width: int = 1
) -> Iterator[_Batch]:
    """Every cluster once, in batches small enough to hold `width` rows of p numbers for each."""
    B, C = factor.basis, factor.root[..., None, :, :]
    p = C.shape[-1]
    at_once = max(_NUMBERS_PER_BATCH // p, 2048)
    sizes = np.bincount(clusters)
    starts = np.cumsum(sizes) - sizes
    order = np.argsort(clusters, kind="stable")
    for size in np.unique(sizes):
        first = starts[sizes == size]
        count = max(1, at_once // max(size, width))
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
                block = B[..., rows, :]
                cross += block.mT @ block
                score += times(block.mT, resid[..., rows])
            yield _Batch(np.eye(p), C.mT @ cross @ C, times(C.mT, score))
