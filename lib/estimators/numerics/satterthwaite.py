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
from lib.estimators.numerics.arrays import Array, gram, row_dots

Batches = Iterable[tuple[Array, Array]]  # F as (G, m, f) and a as (G, m, kq), for m rows a cluster


def total_variance(L: Array, batches: Callable[[Array], Batches], K: Array, rows: Array) -> Array:
    """That sum for each of k sets of q contrasts, (k, q, r). `rows` counts each cluster's rows."""
    (k, q, r), f, G = L.shape, len(K), len(rows)
    if k > r**2:  # many predictions: one pass through the clusters serves them all
        return _Moments(batches(np.eye(r)[None]), K, r).variances_of(L)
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
    parts = np.array_split(L, min(k, 1 + k * max(held, q * f * f) // 2**23))
    return np.concatenate([_Moments(batches(part), K, q).variance() for part in parts])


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


class _Moments:
    """The same sum from Σ vec(wg) vec(wg)', in one pass. Arrays are (k, G, q, ·)."""

    def __init__(self, batches: Batches, signs: Array, q: int) -> None:
        self._signs = signs
        self._parts: dict[str, list[Array]] = {"own": [], "echo": [], "w": [], "heavy": []}
        for F, a in batches:
            self._add(F, a, q)

    def _add(self, F: Array, a: Array, q: int) -> None:
        w, a = (M.reshape(len(F), -1, q, M.shape[-1]).swapaxes(0, 1) for M in (a.mT @ F, a.mT))
        echo = _inner(w * self._signs, w)
        # The sum over pairs counts each cluster with itself, and that echo is taken away again.
        # It would cancel every digit for the few clusters with a huge Ag, so they are kept apart.
        heavy = np.abs(echo).max(axis=(0, 2, 3)) > 100
        light: Any = ~heavy if heavy.any() else slice(None)
        self._parts["heavy"].append(w[:, heavy])
        for name, part in (
            ("own", _inner(a, a) - echo),
            ("echo", echo[:, light]),
            ("w", w[:, light]),
        ):
            self._parts[name] = _condensed([*self._parts[name], part])

    def variance(self) -> Array:
        """The sum, for each set of contrasts."""
        return self._total(*(np.concatenate(part, axis=1) for part in self._parts.values()))

    def variances_of(self, L: Array) -> Array:
        """The sum for many sets L of combinations of the one set that was added."""
        own, echo, w, heavy = (np.concatenate(part, axis=1)[0] for part in self._parts.values())
        totals = []
        for part in np.array_split(L, min(len(L), 1 + len(L) * w.size // 2**22)):
            both = (
                np.einsum("ksa,gab,ktb->kgst", part, M, part, optimize=True) for M in (own, echo)
            )
            left = (np.einsum("ksa,gab->kgsb", part, M, optimize=True) for M in (w, heavy))
            totals.append(self._total(*both, *left))
        return np.concatenate(totals)

    def _total(self, own: Array, echo: Array, w: Array, heavy: Array) -> Array:
        total = _spread(own) - _spread(echo)
        k, G, q, f = w.shape
        signs = np.outer(self._signs, self._signs)[:, None, :]
        for s in range(q):
            S = (w[:, :, s].mT @ w.reshape(k, G, q * f)).reshape(k, f, q, f)
            total += row_dots((S * signs).reshape(k, -1), (S + S.swapaxes(1, 3)).reshape(k, -1))
        for g in range(heavy.shape[1]):
            one = heavy[:, [g]] * self._signs
            total += 2 * (_spread(_inner(one, w)) + _spread(_inner(one, heavy[:, :g])))
        return total


def _inner(first: Array, second: Array) -> Array:
    return np.einsum("...sa,...ta->...st", first, second)


def _spread(omega: Array) -> Array:
    """Σ tr(ΩΩ) + tr(Ω)² over the clusters."""
    return np.einsum("kgst,kgts->k", omega, omega) + (np.einsum("kgss->kg", omega) ** 2).sum(axis=1)


def _condensed(parts: list[Array]) -> list[Array]:
    """Fewer clusters with the same sums of squares and products, which is all that is used."""
    k, _, q, f = parts[0].shape
    if sum(part.shape[1] for part in parts) <= 4 * q * f + 256:
        return parts
    values, vectors = np.linalg.eigh(gram(np.concatenate(parts, axis=1).reshape(k, -1, q * f)))
    return [(vectors * np.sqrt(np.maximum(values, 0))[:, None]).mT.reshape(k, -1, q, f)]
