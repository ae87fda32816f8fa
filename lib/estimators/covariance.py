r"""The sandwich: bread, meat, bread.

An estimator that sets a sum of scores :math:`\sum_i x_i e_i` to zero has the covariance

.. math:: (X^\top W X)^{-1} \Big(\sum_i e_i^2 x_i x_i^\top\Big) (X^\top W X)^{-1}.

For least squares :math:`e_i` is the residual and W is the identity. The kinds differ in the meat,
and CR2's is in ``cr2.py``.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lib.errors import EstimationError, InputError
from lib.estimators.cr2 import CR2
from lib.estimators.numerics.arrays import (
    Array,
    diagonal,
    gram,
    quadratic_forms,
    row_blocks,
    times,
    weighted_gram,
)
from lib.estimators.numerics.basis import Basis
from lib.estimators.results.uncertainty import BasisUncertainty

COVARIANCES = ("classical", "HC0", "HC1", "HC2", "HC3", "CR1", "CR2")


def sandwich(bread: Array, meat: Array) -> Array:
    """The robust covariance."""
    return bread @ meat @ bread


def meat(X: Array, e: Array, cov: str, one_minus_h: Any = None, clusters: Any = None) -> Array:
    """The variance of the total score Σ xᵢeᵢ. The hᵢ are the leverages."""
    n, p = X.shape[-2:]
    if cov == "CR1":
        G = count_clusters(clusters)
        return gram(cluster_totals(X, e, clusters)) * G / (G - 1) * (n - 1) / (n - p)
    variances = e**2  # HC0
    if cov == "HC1":
        variances *= n / (n - p)
    elif cov == "HC2":
        variances /= one_minus_h
    elif cov == "HC3":
        variances /= one_minus_h**2
    return weighted_gram(X, variances)  # Σ varianceᵢ xᵢxᵢ'


def robust(
    basis: Basis,
    e: Array,
    cov: str,
    clusters: Array | None,
    df: Any = np.inf,
    s: Any = 1.0,
    weights: Array | None = None,
) -> BasisUncertainty:
    """The sandwich for the scores xᵢeᵢ, with xᵢ a row of the basis, and eᵢ in units of s.

    `weights` are those of weighted least squares, whose roots are already in both.
    """
    X, bread, cr2 = basis.B, basis.bread, None
    if clusters is not None:
        df = count_clusters(clusters) - 1
    if clusters is not None and cov == "CR2":
        cr2 = CR2(basis, clusters, e, weights)
        V = cr2.covariance
    else:
        one_minus_h = one_minus_leverage(X, bread) if cov in ("HC2", "HC3") else None
        V = sandwich(bread, middle := meat(X, e, cov, one_minus_h, clusters))
        if (times(np.abs(bread), np.sqrt(diagonal(middle))) ** 2 > 1e4 * diagonal(V)).any():
            # Digits cancelled, as they do beside a far outlier. With the bread put into each
            # score first, every variance is a sum of squares.
            V = meat(X @ bread, e, cov, one_minus_h, clusters)

    # A standard error this far below the classical one is zero, but for rounding.
    se, zero = np.sqrt(diagonal(V)), 1e-10 * np.sqrt(diagonal(bread))
    if clusters is not None and ((se < zero).all(axis=-1) & (s > 0)).any():
        raise EstimationError(
            "The regressors fit every cluster's total exactly, so each clustered standard "
            "error would be zero. Use more clusters, or drop the clusters' own dummies."
        )
    return BasisUncertainty(V, basis.root, basis.T, df, s, zero + 3e-8 * se, cr2)


def one_minus_leverage(X: Array, bread: Array) -> Array:
    """1 − hᵢ, where hᵢ = xᵢ'(X'X)⁻¹xᵢ, or a refusal if it is zero."""
    gap = 1 - quadratic_forms(X, bread)
    # Near one the subtraction cancels. But P² = P says that hᵢ(1 − hᵢ) = Σ Pᵢₖ² over k ≠ i,
    # which does not. The leverages add to p, so few rows need this.
    for *replication, i in np.argwhere(gap < 1e-3) if gap.min() < 1e-3 else ():
        own = tuple(replication)
        others = np.delete(X[own] @ (bread[own] @ X[own][i]), i)
        gap[own][i] = others @ others / (1 - gap[own][i])
        if gap[own][i] < 1e-20:
            where = f" of replication {own[0]}" if own else ""
            raise EstimationError(
                f"Row {i}{where} (counting the rows used from 0) has leverage 1: the fit passes "
                "through it whatever its outcome, so HC2 and HC3 would divide 0 by 0. Look for a "
                "category that only this row has, and merge it or drop the row."
            )
    return gap


def cluster_totals(X: Array, e: Array, clusters: Array) -> Array:
    """Σ xᵢeᵢ over the rows of each cluster, as one row a cluster."""
    from scipy.sparse import csc_array  # slow to import

    G, totals = int(clusters.max()) + 1, np.zeros(())
    for rows, block in row_blocks(X, at_least=2 * G):
        scores = np.multiply(block, e[..., rows, None], order="C").swapaxes(-2, 0)
        m = len(scores)
        membership = csc_array((np.ones(m), clusters[rows], np.arange(m + 1)), shape=(G, m))
        totals = totals + membership @ scores.reshape(m, -1)
    return totals.reshape(G, *scores.shape[1:]).swapaxes(0, -2)


def count_clusters(clusters: Array) -> int:
    """G, the number of clusters. One is too few."""
    if not clusters.any():
        raise InputError(
            "Every row is in one cluster. Clustered standard errors compare clusters, so they "
            "need at least two, and dozens to be reliable."
        )
    return int(clusters.max()) + 1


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
