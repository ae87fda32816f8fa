"""Sums over the rows of a tall matrix, a block at a time.

A block stays in the processor's cache while several operations use it, and no temporary is as
large as X. Leading axes, where there are any, hold the replications of a stack.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import dnrm2

Array = NDArray[Any]

_NUMBERS_PER_BLOCK = 2**15
_FEWEST_ROWS = 1024
LONG_BLOCK = 2**14  # rows, for work that reads a block only once or twice
_WIDE = 32  # columns. From here on, BLAS gains by computing only half of a symmetric product


class Rows(Protocol):
    """A matrix that hands out its rows as ``X[..., rows, :]``: an array, or a stand-in for one."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, key: Any, /) -> Any: ...


def row_blocks(X: Rows, at_least: int = 0) -> Iterator[tuple[slice, Array]]:
    """Yield ``(rows, X[..., rows, :])`` for consecutive slices that cover every row."""
    n, p = X.shape[-2:]
    step = max(_NUMBERS_PER_BLOCK // p, _FEWEST_ROWS, at_least)
    for start in range(0, n, step):
        rows = slice(start, start + step)
        yield rows, X[..., rows, :]


def gram(X: Rows) -> Array:
    """X'X = Σ xᵢxᵢ'."""
    return outer_sum(block for _, block in row_blocks(X))


def outer_sum(blocks: Iterable[Array]) -> Array:
    """Σ xᵢxᵢ' over the rows of all the blocks."""
    total: Any = 0.0
    for block in blocks:
        total += block.mT @ block
    return total


def weighted_gram(block: Array, weights: Array) -> Array:
    """X'WX = Σ wᵢ xᵢxᵢ' over one block, for weights wᵢ ≥ 0."""
    if block.shape[1] < _WIDE:
        return block.T @ (block * weights[:, None])
    root = block * np.sqrt(weights)[:, None]
    return root.T @ root


def all_finite(values: Array) -> bool:
    """Whether no entry is NaN or infinite. On a small array, counting is quicker than ``all``."""
    return np.count_nonzero(np.isfinite(values)) == values.size


def times(A: Array, v: Array) -> Array:
    """The product Av of a matrix and a vector, either of which may be a stack."""
    return v @ A.T if A.ndim == 2 else (A @ v[..., None])[..., 0]


def transpose_times(X: Rows, v: Array) -> Array:
    """X'v = Σ xᵢvᵢ."""
    total: Any = 0.0
    for rows, block in row_blocks(X):
        total += times(block.mT, v[..., rows])
    return total


def row_dots(A: Array, B: Array) -> Array:
    """The inner product of each row of A with the same row of B: the diagonal of AB'."""
    return np.einsum("...j,...j->...", A, B)


def length(v: Array) -> Any:
    """‖v‖ along the last axis, even if the squares of its entries overflow or underflow."""
    if v.ndim == 1:
        return np.float64(dnrm2(v))
    squares = row_dots(v, v)
    if ((squares > 1e-250) & (squares < np.inf)).all():
        return np.sqrt(squares)
    largest = np.abs(v).max(axis=-1, keepdims=True)
    scaled = v / np.where(largest > 0, largest, 1)
    with np.errstate(over="ignore"):  # a length beyond 1e308 is infinite, as above
        return np.sqrt(row_dots(scaled, scaled)) * largest[..., 0]
