"""Small pieces of linear algebra. Leading axes, where there are any, hold a stack of problems."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

from lib.estimators.numerics.cores import each_block

Array = NDArray[Any]

_BYTES_PER_BLOCK = 2**19
# SciPy's LAPACK is quicker to call than NumPy's. But each brings its own threads, which fight
# for the cores if both are woken, so a matrix large enough for threads goes to NumPy.
_THREADED = 64


def row_blocks(X: Array, at_least: int = 1024) -> Iterator[tuple[slice, Array]]:
    """Yield ``(rows, X[..., rows, :])`` in blocks that stay in the processor's cache."""
    n, p = X.shape[-2:]
    step = max(_BYTES_PER_BLOCK // (p * X.itemsize), at_least)
    for start in range(0, n, step):
        rows = slice(start, start + step)
        yield rows, X[..., rows, :]


def in_parts(items: Array, each: int, limit: int) -> list[Array]:
    """Split items that need `each` numbers apiece into even parts that need about `limit`."""
    return np.array_split(items, min(len(items), 1 + len(items) * each // limit))


def gram(X: Array) -> Array:
    """X'X = Σ xᵢxᵢ'."""
    return X.mT @ X


def weighted_gram(X: Array, weights: Array) -> Any:
    """X'WX = Σ wᵢxᵢxᵢ', for weights wᵢ ≥ 0."""
    roots = np.sqrt(weights)[..., None]
    return sum(each_block(lambda rows: gram(X[..., rows, :] * roots[..., rows, :]), X))


def quadratic_forms(X: Array, A: Array) -> Array:
    """xᵢ'Axᵢ for each row of X: the diagonal of XAX'."""
    return np.concatenate([row_dots(block @ A, block) for _, block in row_blocks(X)], axis=-1)


def times(A: Array, v: Array) -> Array:
    """The product Av of a matrix and a vector."""
    return v @ A.T if A.ndim == 2 else (A @ v[..., None])[..., 0]


def row_dots(A: Array, B: Array) -> Array:
    """The inner product of each row of A with the same row of B."""
    return np.einsum("...j,...j->...", A, B)


def diagonal(A: Array) -> Array:
    """The diagonal of a matrix."""
    return A.diagonal(0, -2, -1)


def length(v: Array) -> Any:
    """‖v‖ along the last axis, even if the squares of its entries overflow or underflow."""
    if v.ndim == 1:
        return np.float64(blas.dnrm2(v))
    squares = row_dots(v, v)
    if not ((squares < 1e-250) | (squares == np.inf)).any():
        return np.sqrt(squares)
    largest = np.abs(v).max(axis=-1, keepdims=True)
    scaled = v / np.where(largest > 0, largest, 1)
    with np.errstate(over="ignore"):
        return np.sqrt(row_dots(scaled, scaled)) * largest[..., 0]


def unit_rows(A: Array) -> tuple[Array, Any]:
    """Each row over its length, unless it is zero, and those lengths."""
    size = length(A)
    return A / np.where(size > 0, size, 1)[..., None], size


def inverse_root(A: Array) -> Array | None:
    """The upper triangular C with CC' = A⁻¹, or None if A is not positive definite."""
    if A.ndim == 2 and len(A) < _THREADED:
        R, failed = lapack.dpotrf(A)
        return None if failed else lapack.dtrtri(R)[0]
    try:
        return np.linalg.inv(np.linalg.cholesky(A).mT)
    except np.linalg.LinAlgError:
        return None


def solve_definite(A: Array, b: Array) -> Array | None:
    """The vector x with Ax = b, or None if A is not positive definite."""
    root = inverse_root(A)
    return None if root is None else root @ (b @ root)
