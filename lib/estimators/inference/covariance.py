"""The sandwich: every robust covariance is a bread matrix around the outer products of scores."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lib.errors import EstimationError, InputError
from lib.estimators.numerics.blocks import Array, Rows, outer_sum, row_blocks, row_dots, times

COVARIANCES = ("classical", "HC0", "HC1", "HC2", "HC3", "CR1", "CR2")

_HIGH_LEVERAGE = 0.999
# A leverage this close to one is one, but for rounding.
_UNIT_LEVERAGE = 1e-20

# A clustered variance this small beside an unclustered one is zero, but for rounding.
VANISHING = 1e-14

_LEVERAGE_POWER = {"HC2": 0.5, "HC3": 1.0}


def choose_covariance(cov: Any, clustered: bool, allowed: Sequence[str] = COVARIANCES) -> str:
    """The name of the covariance to use, or a refusal of an unknown or conflicting request.

    With ``cov=None`` it is the first of `allowed` or, given clusters, the last.
    """
    if cov is None:
        return allowed[-1] if clustered else allowed[0]
    name = {name.lower(): name for name in allowed}.get(str(cov).strip().lower())
    if name is None:
        raise InputError(f"cov={cov!r} is not available. Choose from: {', '.join(allowed)}.")
    if name.startswith("CR") and not clustered:
        raise InputError(f"cov={name!r} needs cluster=, the cluster that each row belongs to.")
    if clustered and not name.startswith("CR"):
        choices = " or ".join(repr(name) for name in allowed if name.startswith("CR"))
        raise InputError(f"cov={name!r} would ignore cluster=. Use {choices}, or drop cluster=.")
    return name


def count_clusters(clusters: NDArray[np.intp]) -> int:
    """G, the number of clusters that have rows. One is too few."""
    G = int(np.count_nonzero(np.bincount(clusters)))
    if G < 2:
        raise InputError(
            "Every row is in one cluster. Clustered standard errors compare clusters, so they "
            "need at least two, and dozens to be reliable."
        )
    return G


def sandwich(influences: Iterator[Array]) -> Array:
    """bread (Σ sᵢsᵢ') bread, from blocks of rows that each hold one score times the bread.

    Summed in this order, as Σ (bread sᵢ)(bread sᵢ)', each variance is a sum of squares, which
    rounding cannot make negative.
    """
    return outer_sum(influences)


def robust_covariance(
    X: Rows,
    resid: Array,
    bread: Array,
    cov: str,
    clusters: NDArray[np.intp] | None = None,
    weights: Array | None = None,
) -> Array:
    """HC0 to HC3 or CR1, for an estimator whose i-th score is xᵢeᵢ.

    ===  ===============================  ========================
    cov  score                            factor
    ===  ===============================  ========================
    HC0  xᵢeᵢ                             1
    HC1  xᵢeᵢ                             n/(n − p)
    HC2  xᵢeᵢ/√(1 − hᵢ)                   1
    HC3  xᵢeᵢ/(1 − hᵢ)                    1
    CR1  Σ xᵢeᵢ over the rows of cluster  G/(G − 1) (n − 1)/(n − p)
    ===  ===============================  ========================

    The bread is (X'WX)⁻¹ and the leverage is hᵢ = wᵢ xᵢ'(X'WX)⁻¹xᵢ, where the `weights` wᵢ are
    1 for OLS and πᵢ(1 − πᵢ) for logit. For any other likelihood, pass the scores as X and ones
    as `resid`.
    """
    n, p = X.shape[-2:]
    if clusters is not None:
        G = count_clusters(clusters)
        scores = row_blocks(_cluster_sums(X, resid, clusters))
        V = sandwich(block @ bread for _, block in scores) * (G / (G - 1) * (n - 1) / (n - p))
        return require_variation(V, X, resid, bread)
    factor = n / (n - p) if cov == "HC1" else 1.0
    return sandwich(_row_influences(X, resid, bread, cov, weights)) * factor


def require_variation(V: Array, X: Rows, resid: Array, bread: Array) -> Array:
    """The clustered covariance V, or a refusal if the scores cancel within every cluster."""

    def vanishes_beside(other: Array) -> Any:
        return (V.diagonal(0, -2, -1) < VANISHING * other.diagonal(0, -2, -1)).all(axis=-1)

    suspect = vanishes_beside(bread)  # HC0 is the yardstick, but it costs a pass over X
    if (
        suspect.any()
        and (suspect & vanishes_beside(robust_covariance(X, resid, bread, "HC0"))).any()
    ):
        raise EstimationError(
            "The regressors fit every cluster's total exactly, so each clustered standard "
            "error would be zero. Use more clusters, or drop the clusters' own dummies."
        )
    return V


def _row_influences(
    X: Rows, resid: Array, bread: Array, cov: str, weights: Array | None
) -> Iterator[Array]:
    for rows, block in row_blocks(X):
        e = resid[..., rows]
        pull = np.matmul(block, bread, out=np.empty_like(block))  # in the memory order of X
        if cov in _LEVERAGE_POWER:
            e = e / _one_minus_leverage(X, rows, block, pull, weights) ** _LEVERAGE_POWER[cov]
        yield pull * e[..., None]


def _one_minus_leverage(
    X: Rows, rows: slice, block: Array, pull: Array, weights: Array | None
) -> Array:
    """1 − hᵢ for one block of rows, or a refusal if it is zero. `pull` is block @ bread."""
    if weights is not None:
        pull = pull * weights[..., rows, None]
    h = row_dots(pull, block)
    gap = 1 - h
    # Near one the subtraction cancels. But P² = P says hᵢ(1 − hᵢ) = Σ Pᵢₖ² over k ≠ i, which
    # does not. The leverages add to p, so few rows need this.
    while h.max() > _HIGH_LEVERAGE:
        i = h.argmax(axis=-1, keepdims=True)
        direction = np.take_along_axis(pull, i[..., None], axis=-2)[..., 0, :]
        squares = np.concatenate([times(other, direction) for _, other in row_blocks(X)], -1) ** 2
        if weights is not None:
            squares *= weights / np.take_along_axis(weights, rows.start + i, axis=-1)
        np.put_along_axis(squares, rows.start + i, 0, axis=-1)
        chosen = (np.arange(h.shape[-1]) == i) & (h > _HIGH_LEVERAGE)
        np.divide(squares.sum(axis=-1, keepdims=True), h, out=gap, where=chosen)
        h[chosen] = 0
        if gap.min(where=chosen, initial=1) < _UNIT_LEVERAGE:
            *replication, row = np.argwhere(chosen & (gap < _UNIT_LEVERAGE))[0]
            where = f" of replication {replication[0]}" if replication else ""
            raise EstimationError(
                f"Row {rows.start + row}{where} (counting the rows used from 0) has leverage 1: "
                "the fit passes through it whatever its outcome, so HC2 and HC3 would divide 0 "
                "by 0. Look for a category that only this row has, and merge it or drop the row."
            )
    return gap


def _cluster_sums(X: Rows, resid: Array, clusters: NDArray[np.intp]) -> Array:
    """Σ xᵢeᵢ over the rows of each cluster, as one row a cluster."""
    from scipy.sparse import csc_array

    G, p = int(clusters.max()) + 1, X.shape[-1]
    stack = resid.shape[:-1]
    sums = np.zeros((G, resid[..., 0].size * p))
    for rows, block in row_blocks(X, at_least=2 * G):
        m = block.shape[-2]
        membership = csc_array((np.ones(m), clusters[rows], np.arange(m + 1)), shape=(G, m))
        scores = np.multiply(block, resid[..., rows, None], order="C")
        sums += membership @ scores.swapaxes(-2, 0).reshape(m, -1)
    return sums.reshape(G, *stack, p).swapaxes(0, -2)
