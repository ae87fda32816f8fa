"""The projection P and the annihilator M, as operators that never form an n x n matrix."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from lib.errors import InputError, require_room
from lib.estimators.data.frames import align, as_array, is_table, row_labels
from lib.estimators.data.numbers import incomplete, matrix
from lib.estimators.numerics.arrays import Array, quadratic_forms
from lib.estimators.numerics.basis import find_basis


def projector(X: Any) -> "Operator":
    r"""The projection :math:`P = X (X^\top X)^{-1} X^\top` on the column space of X.

    With :math:`X = QR` it is :math:`QQ^\top`, so ``P @ v`` is computed as :math:`Q(Q^\top v)`.

    Examples
    --------
    >>> P = projector([[1, 0], [1, 1], [1, 2]])
    >>> (P @ [1, 0, 2]).round(3)
    array([0.5, 1. , 1.5])
    >>> round(P.trace(), 3)
    2.0
    """
    Q = _orthonormal(X)
    return Operator(0.0, Q, np.eye(Q.shape[1]), row_labels(X))  # 0 I + Q Q'


def annihilator(X: Any) -> "Operator":
    r"""The annihilator :math:`M = I - P`, which turns a vector into its residuals on X.

    Examples
    --------
    >>> M = annihilator([[1, 0], [1, 1], [1, 2]])
    >>> (M @ [1, 0, 2]).round(3)
    array([ 0.5, -1. ,  0.5])
    >>> (6 * M.dense()).round(3)
    array([[ 1., -2.,  1.],
           [-2.,  4., -2.],
           [ 1., -2.,  1.]])
    """
    Q = _orthonormal(X)
    return Operator(1.0, Q, -np.eye(Q.shape[1]), row_labels(X))  # I − Q Q'


class Operator:
    r"""The :math:`n \times n` matrix :math:`aI + UKU^\top`, for a tall U and a small K.

    P and M have this form with U = Q, and so have their sums, products and multiples. Use ``@``
    on either side of a vector, a matrix or another operator. When X and the operand are both
    pandas objects their rows are matched by label, and the result is in the order of X. A Polars
    object goes on the right only.
    """

    # Makes NumPy leave `array @ operator` to the methods below.
    __array_priority__ = 100.0

    def __init__(self, a: float, U: Array, K: Array, index: pd.Index | None) -> None:
        self._a, self._U, self._K = a, U, K
        self.index = index
        self.shape = (len(U), len(U))

    @property
    def T(self) -> "Operator":
        """The transpose."""
        return Operator(self._a, self._U, self._K.T, self.index)

    def diagonal(self) -> Any:
        """The diagonal. That of P holds the leverages."""
        diagonal = self._a + quadratic_forms(self._U, self._K)
        return diagonal if self.index is None else pd.Series(diagonal, self.index)

    def trace(self) -> float:
        """The sum of the diagonal."""
        return float(self.diagonal().sum())

    def dense(self) -> Array:
        """The n x n array, unless it is too large to hold. ``np.asarray`` gives the same."""
        advice = "Multiply by it instead, as in M @ y, with any pandas object on the right."
        require_room(self.shape, "the dense matrix", advice)
        dense = self._U @ self._K @ self._U.T
        dense[np.diag_indices_from(dense)] += self._a
        return dense

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        # pandas never offers `series @ M` to __rmatmul__. Its `dot` asks for this array and pairs
        # the rows by position, so that call is the only place to see whether the labels agree.
        if self.index is not None:
            from formulaic.utils.context import capture_context  # slow to import

            caller: Any = capture_context(1)
            left = caller.get("self") if caller.get("other") is self else None
            if isinstance(left, pd.Series | pd.DataFrame) and not left.axes[-1].equals(self.index):
                raise InputError(
                    "The labels on the left of @ are not the row labels of X in the same order. "
                    "Put the pandas object on the right, as in M @ y, to match rows by label."
                )
        return np.asarray(self.dense(), dtype=dtype)

    def __matmul__(self, other: Any) -> Any:
        if isinstance(other, Operator):
            V, L, b, index = self._parts_of(other)
            core = block_diag(b * self._K, self._a * L)
            core[: len(self._K), len(self._K) :] = self._K @ (self._U.T @ V) @ L
            return Operator(self._a * b, np.hstack([self._U, V]), core, index)

        other = self._aligned(other)
        V = _complete(other, "The operand")[0]
        result = self._U @ (self._K @ (self._U.T @ V))
        if self._a:
            result += V if self._a == 1 else self._a * V
        if isinstance(other, pd.DataFrame):
            return pd.DataFrame(result, other.index, other.columns, copy=False)
        if isinstance(other, pd.Series):
            return pd.Series(result[:, 0], other.index, name=other.name, copy=False)
        return result if is_table(other) or np.ndim(other) == 2 else result[:, 0]

    def __rmatmul__(self, other: Any) -> Any:
        return (self.T @ as_array(other, "The operand").T).T

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Operator):
            return self.dense() + other
        V, L, b, index = self._parts_of(other)
        return Operator(self._a + b, np.hstack([self._U, V]), block_diag(self._K, L), index)

    __radd__ = __add__

    def __mul__(self, number: Any) -> "Operator":
        if not isinstance(number, Real):
            raise InputError("* multiplies an operator by a number. The matrix product is @.")
        return Operator(float(number) * self._a, self._U, float(number) * self._K, self.index)

    __rmul__ = __mul__

    def __neg__(self) -> "Operator":
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return -(-self + other)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __repr__(self) -> str:
        return f"<{self.shape[0]:,} x {self.shape[1]:,} operator; dense() gives its entries>"

    def _aligned(self, other: Any) -> Any:
        rows = self._U if self.index is None else pd.DataFrame(index=self.index)
        return align({"X": rows, "the operand": other})["the operand"]

    def _parts_of(self, other: "Operator") -> tuple[Array, Array, float, pd.Index | None]:
        """Another operator's U, with its rows in this one's order, its K and a, and the labels."""
        U = other._U if other.index is None else pd.DataFrame(other._U, other.index, copy=False)
        index = other.index if self.index is None else self.index
        return np.asarray(self._aligned(U)), other._K, other._a, index


def _orthonormal(X: Any) -> Array:
    """The Q of X = QR."""
    values, names, precision = _complete(X, "X")
    basis = find_basis(values, None, names, precision)
    return basis.B @ basis.root


def _complete(values: Any, name: str) -> tuple[Array, list[Any] | None, Array]:
    """An operator cannot drop rows, since it and its operand must keep the same ones."""
    array, names, precision = matrix(values, name)
    if array.ndim != 2:
        raise InputError(f"{name} must be a vector or a matrix, but its shape is {array.shape}.")
    if count := np.count_nonzero(incomplete(array, name)):
        raise InputError(
            f"{name} has a missing value in {count:,} of its rows. Drop those rows from X and "
            "from what it multiplies."
        )
    return array, names, precision
