"""Equations in a small, dense, positive definite matrix, such as X'X or the information.

SciPy's LAPACK is quicker to call than NumPy's. But each library brings its own BLAS, and their
threads fight for the cores if both are woken, so a matrix large enough for threads goes to NumPy.
"""

import numpy as np
from scipy.linalg import lapack

from lib.estimators.numerics.blocks import Array

_THREADED = 64


def inverse_root(matrix: Array) -> Array | None:
    """The upper triangular C with CC' = matrix⁻¹, or None if it is not positive definite."""
    if matrix.ndim == 2 and len(matrix) < _THREADED:
        R, failed = lapack.dpotrf(matrix)
        return None if failed else lapack.dtrtri(R)[0]
    R = _cholesky(matrix)
    return None if R is None else np.linalg.inv(R)


def solve_definite(matrix: Array, target: Array) -> Array | None:
    """The vector x with ``matrix @ x = target``, or None if it is not positive definite."""
    if len(matrix) < _THREADED:
        _, x, failed = lapack.dposv(matrix, target)
        return None if failed else x
    R = _cholesky(matrix)
    return None if R is None else lapack.dpotrs(R, target)[0]


def _cholesky(matrix: Array) -> Array | None:
    try:
        return np.linalg.cholesky(matrix).mT
    except np.linalg.LinAlgError:
        return None
