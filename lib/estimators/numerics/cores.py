"""Passes over a tall matrix, shared among the cores.

BLAS gains little from threads on a thin matrix, and the rest of NumPy has none. So the cores that
BLAS may use, which ``OMP_NUM_THREADS`` limits, each take whole blocks of rows instead.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

_LEAST_ROWS, _LEAST_BYTES = 8192, 2**21  # in a block; smaller ones take longer for each row
_LEAST_BLOCKS = 4  # fewer do not repay the start of a thread
_blas = cache(lambda: ThreadpoolController().select(user_api="blas"))
_pool: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("BLAS's cores", default=None)


def _blocks(X: np.ndarray) -> list[slice]:
    n, p = X.shape[-2:]
    step = max(_LEAST_ROWS, _LEAST_BYTES // max(p * X.itemsize, 1))
    return [slice(start, start + step) for start in range(0, n or 1, step)]


@contextmanager
def cores_for(X: np.ndarray) -> Iterator[None]:
    """Take BLAS's cores if X has a block for each. Its threads would spin between products."""
    count = len(_blocks(X))
    free = _blas().info() if count >= _LEAST_BLOCKS and not _pool.get() else []
    cores = min((library["num_threads"] for library in free), default=1)
    with ExitStack() as stack:
        if 1 < cores <= count:
            stack.enter_context(_blas().limit(limits=1))
            pool = stack.enter_context(ThreadPoolExecutor(cores - 1))  # the caller works too
            stack.callback(_pool.reset, _pool.set((pool, cores)))
        yield


def each_block(function: Callable[[slice], Any], X: np.ndarray) -> list[Any]:
    """``function(rows)`` for each block of X's rows, in order."""
    if len(blocks := _blocks(X)) == 1:
        return [function(blocks[0])]
    waiting, results = iter([*enumerate(blocks)]), {}

    def work() -> None:
        _pool.set(None)  # a block is not shared out again
        for k, rows in waiting:  # a task for each block would wake the caller each time
            results[k] = function(rows)

    with cores_for(X):
        pool, cores = _pool.get() or (None, 1)
        # Each context has NumPy's error state.
        helpers = [pool.submit(copy_context().run, work) for _ in range(cores - 1) if pool]
        copy_context().run(work)
        for helper in helpers:
            helper.result()
    return [results[k] for k in range(len(blocks))]


def product(X: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Xv."""
    return np.concatenate(each_block(lambda rows: X[rows] @ v, X))


def copied(X: np.ndarray, dtype: type = float) -> np.ndarray:
    """A copy of a matrix."""
    copy: np.ndarray = np.empty_like(X, dtype)
    each_block(lambda rows: np.copyto(copy[..., rows, :], X[..., rows, :]), X)
    return copy
