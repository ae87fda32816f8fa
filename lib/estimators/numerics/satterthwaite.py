"""How much a clustered covariance varies from sample to sample.

For q contrasts the estimate is Σ ugug', where ug = ag'eg is cluster g's score. A Wishart matrix
with mean I and η degrees of freedom has entries whose variances add to q(q + 1)/η, so that sum
gives the η that matches. With normal errors it is Σ tr(Ωgh Ωgh) + tr(Ωgh)² over all pairs of
clusters, where Ωgh = Cov(ug, uh). If the residuals have the covariance I − FKF', and wg = ag'Fg,

    Ωgh = −wg K wh' for g ≠ h,  and  Ωgg = ag'ag − wg K wg'.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from lib.errors import TooLargeError
from lib.estimators.numerics.arrays import Array, gram, in_parts, row_dots

Batches = Iterable[tuple[Array, Array]]  # F as (G, m, f) and a as (G, m, kq), for m rows a cluster


def total_variance(L: Array, batches: Callable[[Array], Batches], K: Array, rows: Array) -> Array:
    """That sum for each of k sets of q contrasts, (k, q, r). `rows` counts each cluster's rows."""
    (k, q, r), f, G = L.shape, len(K), len(rows)
    if k > r**2:  # many predictions: one pass through the clusters serves them all
        *moments, heavy = _moments(batches(np.eye(r)[None]), K, r)
        return _of_combinations(L, K, *(_condensed([M], spare=0)[0] for M in moments), heavy)
    held = q * f * min(G, 4 * q * f + 2**17 // f)
    by_moments = G * (q * f) ** 2 if held < 2**24 else np.inf
    by_pairs = float(rows.sum()) ** 2 * (q + f + rows.max()) if q > 1 else np.inf
    if q > 1 and min(by_moments, by_pairs) > 5e11:
        raise TooLargeError(
            f"Under CR2 a joint test of {q} restrictions on {G:,} clusters would take minutes or "
            "gigabytes. Test fewer at once, or use cov='CR1'."
        )
    if by_pairs < by_moments:
        return np.array([_over_pairs(list(batches(one[None])), K) for one in L])
    parts = in_parts(L, max(held, q * f * f), 2**23)
    return np.concatenate([_total(K, *_moments(batches(part), K, q)) for part in parts])


def _over_pairs(batches: list[tuple[Array, Array]], K: Array) -> float:
    """Visit every pair, which is quickest for many contrasts and small clusters."""
    total = 0.0
    for b, (Fs, As) in enumerate(batches):
        for g, (F, a) in enumerate(zip(Fs, As, strict=True)):
            total += _spread(((np.eye(len(F)) - F * K @ F.T) @ a @ a.T)[None, None])[0]
            for other_F, other_a in [*batches[:b], (Fs[:g], As[:g])]:
                # With the factors of Ωgh turned about, the traces are those of a small matrix.
                total += 2 * _spread(((other_F @ (F * K).T).mT @ (other_a @ a.T))[None])[0]
    return total


def _moments(batches: Batches, K: Array, q: int) -> list[Array]:
    """All that `_total` needs of the clusters, from one pass. Each array is (k, G, q, ·)."""
    own, echo, light, heavy = ([] for _ in range(4))  # type: ignore[var-annotated]
    for F, a in batches:
        w, a = (M.reshape(len(F), -1, q, M.shape[-1]).swapaxes(0, 1) for M in (a.mT @ F, a.mT))
        # The sum over pairs counts each cluster with itself, and that echo is taken away again.
        # It would cancel every digit for the few clusters with a huge Ag, so they are kept apart.
        wKw = w * K @ w.mT
        is_heavy = np.abs(wKw).max(axis=(0, 2, 3)) > 100
        rest: Any = ~is_heavy if is_heavy.any() else slice(None)
        own = _condensed([*own, a @ a.mT - wKw])
        echo, light = _condensed([*echo, wKw[:, rest]]), _condensed([*light, w[:, rest]])
        heavy.append(w[:, is_heavy])
    return [np.concatenate(parts, axis=1) for parts in (own, echo, light, heavy)]


def _total(K: Array, own: Array, echo: Array, w: Array, heavy: Array) -> Array:
    """The sum over all pairs, from Σ vec(wg) vec(wg)', for each set of contrasts."""
    total = _spread(own) - _spread(echo)
    k, G, q, f = w.shape
    for s in range(q):
        S = (w[:, :, s].mT @ w.reshape(k, G, q * f)).reshape(k, f, q, f)
        signed = S * np.outer(K, K)[:, None, :]
        total += row_dots(signed.reshape(k, -1), (S + S.swapaxes(1, 3)).reshape(k, -1))
    for g in range(heavy.shape[1]):
        one = heavy[:, [g]] * K
        total += 2 * (_spread(one @ w.mT) + _spread(one @ heavy[:, :g].mT))
    return total


def _of_combinations(L: Array, K: Array, *moments: Array) -> Array:
    """`_total` for many sets L of combinations of the one set that these are the moments of."""
    totals = []
    for part in in_parts(L, moments[2].size, 2**22):
        own, echo, w, heavy = (
            np.einsum("ksa,gab->kgsb", part, M[0], optimize=True) for M in moments
        )
        totals.append(_total(K, own @ part[:, None].mT, echo @ part[:, None].mT, w, heavy))
    return np.concatenate(totals)


def _spread(omega: Array) -> Array:
    """Σ tr(ΩΩ) + tr(Ω)² over the clusters."""
    return np.einsum("kgst,kgts->k", omega, omega) + (np.einsum("kgss->kg", omega) ** 2).sum(axis=1)


def _condensed(parts: list[Array], spare: int = 3) -> list[Array]:
    """Fewer clusters with the same sums of squares and products, which is all that is used."""
    k, _, q, f = parts[0].shape
    if sum(part.shape[1] for part in parts) <= q * f + spare * (q * f + 100):  # worth an eigh
        return parts
    values, vectors = np.linalg.eigh(gram(np.concatenate(parts, axis=1).reshape(k, -1, q * f)))
    return [(vectors * np.sqrt(np.maximum(values, 0))[:, None]).mT.reshape(k, -1, q, f)]
