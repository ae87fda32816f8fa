"""Passes over a tall matrix, shared among the cores.

BLAS gains little from threads on a thin matrix, and the rest of NumPy has none. So the cores that
BLAS may use, which ``OMP_NUM_THREADS`` limits, each take whole blocks of rows instead.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

_LEAST_ROWS, _LEAST_BYTES = 8192, 2**21  # in a block; smaller ones take longer for each row
_LEAST_BLOCKS = 8  # fewer do not repay the start of a thread
_blas = cache(lambda: ThreadpoolController().select(user_api="blas"))
_taken = ContextVar("cores taken from BLAS", default=0)


def _blocks(X: np.ndarray) -> list[slice]:
    n, p = X.shape[-2:]
    step = max(_LEAST_ROWS, _LEAST_BYTES // max(p * X.itemsize, 1))
    return [slice(start, start + step) for start in range(0, n or 1, step)]


@contextmanager
def cores_for(X: np.ndarray) -> Iterator[int]:
    """Take BLAS's cores if X has a block for each. Its threads would spin between products."""
    count = len(_blocks(X))
    free = [library["num_threads"] for library in _blas().info()] if count >= _LEAST_BLOCKS else []
    cores = _taken.get() or min(free, default=1)
    if not free or not 1 < cores <= count:
        yield 1
        return
    token = _taken.set(cores)
    try:
        with _blas().limit(limits=1):
            yield cores
    finally:
        _taken.reset(token)


def each_block(function: Callable[[slice], Any], X: np.ndarray) -> list[Any]:
    """``function(rows)`` for each block of X's rows, in order."""
    if len(blocks := _blocks(X)) < _LEAST_BLOCKS:
        return list(map(function, blocks))
    with cores_for(X) as cores, ThreadPoolExecutor(cores) as pool:
        context = copy_context()  # which has NumPy's error state
        return list(pool.map(lambda rows: context.copy().run(function, rows), blocks))


def product(X: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Xv."""
    return np.concatenate(each_block(lambda rows: X[rows] @ v, X))


def copied(X: np.ndarray) -> np.ndarray:
    """A float64 copy of a matrix."""
    copy: np.ndarray = np.empty_like(X, float)
    each_block(lambda rows: np.copyto(copy[..., rows, :], X[..., rows, :]), X)
    return copy
