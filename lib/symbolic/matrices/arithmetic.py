"""Exact arithmetic on small arrays of fractions, for the search. The prover uses none of it.

An entry is an int or a Fraction, a SymPy number where a root or a logarithm is irrational, or a
`Dual` while a gradient is taken.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np
import sympy as sp

from lib.symbolic.protocol import Budget, Undecided

Array = np.ndarray
_LARGEST = 1 << 100_000  # one product of much longer numbers would outlast any budget


class Undefined(Exception):
    """This point is of no use: an inverse does not exist there, or a hypothesis fails."""


@dataclass(frozen=True)
class Dual:
    """The number value + slope * h with h * h = 0. Arithmetic on it carries an exact derivative."""

    value: Any
    slope: Any

    def __add__(self, other: Any) -> "Dual":
        other = dual(other)
        return Dual(self.value + other.value, self.slope + other.slope)

    def __mul__(self, other: Any) -> "Dual":
        other = dual(other)
        return Dual(self.value * other.value, self.value * other.slope + self.slope * other.value)

    __radd__ = __add__
    __rmul__ = __mul__


def dual(x: Any) -> Dual:
    """Return an entry as a dual number. A plain one has slope zero."""
    return x if isinstance(x, Dual) else Dual(x, 0)


def filled(rows: int, columns: int, value: Any = 0) -> Array:
    """Return a matrix with the same value everywhere."""
    return np.full((rows, columns), value, dtype=object)


def eye(size: int) -> Array:
    """Return the identity."""
    return np.eye(size, dtype=object)


def vanishes(x: Any) -> bool:
    """Say whether an entry is zero. An irrational one is judged to 40 decimal places."""
    x = x.value if isinstance(x, Dual) else x
    return bool(abs(x.evalf(60)) < 1e-40) if isinstance(x, sp.Basic) else x == 0


def same(a: Array, b: Array) -> bool:
    """Say whether two matrices have the same shape and entries."""
    return a.shape == b.shape and all(
        x == y or vanishes(x - y) for x, y in zip(a.flat, b.flat, strict=True)
    )


def apply(function: Any, x: Any) -> Any:
    """Return a SymPy function of one entry, where that is a finite real number."""
    if isinstance(x, Dual):
        t = sp.Dummy(real=True)
        slope = apply(sp.Lambda(t, function(t).diff(t)), x.value)
        return Dual(apply(function, x.value), slope * x.slope)
    result = function(sp.sympify(x))
    if not result.is_real:
        raise Undefined
    return Fraction(result.p, result.q) if result.is_Rational else result


def matmul(a: Array, b: Array) -> Array:
    """Multiply, over a common denominator if there is one, as integers are much the faster."""
    if not all(type(x) in (int, Fraction) for x in (*a.flat, *b.flat)):
        return a @ b
    denominators = [lcm(*(x.denominator for x in m.flat)) for m in (a, b)]
    a, b = map(_numerators, (a, b), denominators)
    scale = denominators[0] * denominators[1]
    if max(scale, abs(a).max(), abs(b).max()) > _LARGEST:
        raise Undecided("the numbers grew too large to work with; try a smaller step")
    return a @ b if scale == 1 else _fractions(a @ b, scale)


_numerators = np.frompyfunc(lambda x, scale: x.numerator * (scale // x.denominator), 2, 1)
_fractions = np.frompyfunc(Fraction, 2, 1)


def eliminate(matrix: Array, columns: int, budget: Budget) -> tuple[Array, list[int], Any]:
    """Run Gauss-Jordan on the first columns. Return the result, its pivots and their product."""
    rows, determinant = matrix.tolist(), 1
    pivots: list[int] = []
    for j in range(columns):
        top = len(pivots)
        found = next((i for i in range(top, len(rows)) if not vanishes(rows[i][j])), None)
        if found is None:
            continue
        rows[top], rows[found] = rows[found], rows[top]
        determinant = determinant * rows[top][j] * (1 if found == top else -1)
        scale = _reciprocal(rows[top][j])
        rows[top] = [x * scale if x else x for x in rows[top]]
        for i, row in enumerate(rows):
            if i != top and row[j]:
                budget.tick()
                factor = row[j] * -1
                rows[i] = [x + factor * y if y else x for x, y in zip(row, rows[top], strict=True)]
        pivots.append(j)
    return np.array(rows, dtype=object), pivots, determinant


def inverse(matrix: Array, budget: Budget) -> Array:
    """Return the inverse, or raise `Undefined`."""
    size = len(matrix)
    reduced, pivots, _ = eliminate(np.hstack([matrix, eye(size)]), size, budget)
    if len(pivots) < size:
        raise Undefined
    return reduced[:, size:]


def determinant(matrix: Array, budget: Budget) -> Any:
    """Return the determinant."""
    _, pivots, product = eliminate(matrix, len(matrix), budget)
    if len(pivots) == len(matrix):
        return product
    if any(isinstance(x, Dual) for x in matrix.flat):
        raise Undefined  # elimination loses the slope at a singular matrix
    return 0


def outer_products(matrix: Array, budget: Budget) -> list[tuple[Any, Array]]:
    """Write a positive semidefinite matrix as the sum of w vv' with w > 0, or raise `Undefined`."""
    terms = []
    for j in range(len(matrix)):
        budget.tick()
        if matrix[j, j] > 0:
            weight, v = matrix[j, j], matrix[:, [j]] * _reciprocal(matrix[j, j])
            terms.append((weight, v))
            matrix = matrix - weight * (v @ v.T)
    if not all(map(vanishes, matrix.flat)):
        raise Undefined
    return terms


def _reciprocal(x: Any) -> Any:
    if isinstance(x, Dual):
        value = _reciprocal(x.value)
        return Dual(value, -x.slope * value * value)
    return Fraction(1) / x
