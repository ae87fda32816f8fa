"""Small matrices of scalars, as lists of rows. A scalar on its own is 1 x 1."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from operator import mul
from typing import Any

import mpmath

from lib.symbolic.refute import functions
from lib.symbolic.refute import polynomials as poly
from lib.symbolic.refute.polynomials import Polynomial, Scalar, cleaned, number
from lib.symbolic.refute.reals import Intractable, Real, Undefined, ball, ratio, sign

Matrix = list[list[Scalar]]
_MOST_ENTRIES = 20_000


def require_small(*lengths: int) -> None:
    """Refuse a table so large that making it would overrun the budget unnoticed."""
    if math.prod(lengths) > _MOST_ENTRIES:
        raise Intractable


def flat(*matrices: Matrix) -> list[Scalar]:
    return [x for matrix in matrices for row in matrix for x in row]


def folded(entries: list[Scalar], columns: int) -> Matrix:
    return [entries[k : k + columns] for k in range(0, len(entries), columns)]


def filled(rows: int, columns: int, entry: Callable[[int, int], Scalar]) -> Matrix:
    require_small(rows, columns)
    return [[entry(r, c) for c in range(columns)] for r in range(rows)]


def diagonal(entries: list[Scalar]) -> Matrix:
    return filled(len(entries), len(entries), lambda r, c: entries[r] if r == c else 0)


def identity(size: int) -> Matrix:
    return filled(size, size, lambda r, c: int(r == c))


def mapped(function: Callable[[Any], Any], matrix: Matrix) -> Matrix:
    return [[function(x) for x in row] for row in matrix]


def substituted(matrix: Matrix, values: Mapping[poly.Variable, Scalar]) -> Matrix:
    return [[poly.substituted(x, values) for x in row] for row in matrix]


def transpose(matrix: Matrix) -> Matrix:
    return [list(column) for column in zip(*matrix, strict=True)]


def scaled(factor: Scalar, matrix: Matrix) -> Matrix:
    return [[factor * x for x in row] for row in matrix]


def summed(scalars: Iterable[Scalar]) -> Scalar:
    listed = list(scalars)
    return poly.total(listed) if Polynomial in map(type, listed) else sum(listed[1:], listed[0])


def add(*matrices: Matrix) -> Matrix:
    rows = zip(*matrices, strict=True)
    return [[summed(entries) for entries in zip(*row, strict=True)] for row in rows]


def subtract(first: Matrix, second: Matrix) -> Matrix:
    return add(first, [[-x for x in row] for row in second])


def multiply(first: Matrix, second: Matrix) -> Matrix:
    if len(first) == len(first[0]) == 1:
        return scaled(first[0][0], second)
    if len(second) == len(second[0]) == 1:
        return scaled(second[0][0], first)
    require_small(len(first), len(second[0]))
    entries = flat(first, second)
    if {int, Fraction}.issuperset(map(type, entries)):
        # Over one denominator the work is in ints, which is several times as fast.
        scale = math.lcm(*(x.denominator for x in entries))
        rows, columns = (
            [[x.numerator * (scale // x.denominator) for x in line] for line in lines]
            for lines in (first, zip(*second, strict=True))
        )
        whole = [[sum(map(mul, row, column)) for column in columns] for row in rows]
        return whole if scale == 1 else mapped(lambda x: ratio(x, scale * scale), whole)
    columns = transpose(second)
    return [[summed(map(mul, row, column)) for column in columns] for row in first]


def gram(matrix: Matrix) -> Matrix:
    return multiply(transpose(matrix), matrix)


def casewise(function: Callable[[Matrix], Matrix], matrix: Matrix) -> Matrix:
    """Apply a function that keeps a matrix's shape, at each outcome of its coins."""
    width = len(matrix[0])
    return folded(poly.by_cases(lambda xs: flat(function(folded(xs, width))), flat(matrix)), width)


def _reduced(matrix: Matrix, width: int) -> tuple[Matrix, list[Scalar]]:
    """Gauss-Jordan elimination of the first columns, with the pivots, signed for exchanges."""
    require_small(len(matrix), width, min(len(matrix), width))
    rows = list(matrix)
    pivots: list[Scalar] = []
    for c in range(width):
        top = len(pivots)
        usable = (r for r in range(top, len(rows)) if sign(number(poly.standard_part(rows[r][c]))))
        if (r := next(usable, None)) is None:
            continue
        rows[top], rows[r] = rows[r], rows[top]
        pivots.append(rows[top][c] if r == top else -rows[top][c])
        factor = functions.reciprocal(rows[top][c])
        lead = [factor * x if x else 0 for x in rows[top]]
        for k, row in enumerate(rows):
            if row[c] and k != top:
                rows[k] = [x - row[c] * y if y else x for x, y in zip(row, lead, strict=True)]
        rows[top] = lead
    return rows, pivots


def rank(matrix: Matrix) -> int:
    return len(_reduced(mapped(number, matrix), len(matrix[0]))[1])


def inverse(matrix: Matrix) -> Matrix:
    def inverted(case: Matrix) -> Matrix:
        size = len(case)
        rows, pivots = _reduced([a + b for a, b in zip(case, identity(size), strict=True)], size)
        if len(pivots) < size:
            raise Undefined
        return [row[size:] for row in rows]

    return casewise(inverted, matrix)


def determinant(matrix: Matrix) -> Scalar:
    if Polynomial not in map(type, flat(matrix)):
        pivots = _reduced(matrix, len(matrix))[1]
        return math.prod(pivots) if len(pivots) == len(matrix) else 0
    if len(matrix) > 6:
        raise Intractable
    minors = ([row[:c] + row[c + 1 :] for row in matrix[1:]] for c in range(len(matrix)))
    return poly.total((-1) ** c * matrix[0][c] * determinant(m) for c, m in enumerate(minors))


def is_zero(matrix: Matrix) -> bool:
    return not any(map(cleaned, flat(matrix)))


def factored(matrix: Matrix) -> list[tuple[Scalar, list[Scalar]]] | None:
    """Weights d and columns l with A = sum of d l l', or None if no such sum is triangular."""
    if not is_zero(subtract(matrix, transpose(matrix))):
        return None
    parts = []
    for k in range(len(matrix)):
        row = [cleaned(x) for x in matrix[k][k:]]
        if not row[0] and any(row):
            return None
        column = [0] * k + [1] + [x and x * functions.reciprocal(row[0]) for x in row[1:]]
        parts.append((row[0], column))
        if any(row[1:]):
            matrix = subtract(matrix, scaled(row[0], gram([column])))
    return parts


def least_sign(matrix: Matrix) -> int:
    """1 if a matrix is positive definite, 0 if it is only semidefinite, and otherwise -1."""
    parts = factored(mapped(number, matrix))
    return -1 if parts is None else min(sign(weight) for weight, _ in parts)


def root(matrix: Matrix) -> Matrix:
    """The symmetric root of a semidefinite matrix."""
    if least_sign(matrix) < 0:
        raise Undefined
    size, nullity = len(matrix), len(matrix) - rank(matrix)
    with mpmath.workdps(70):
        values, vectors = mpmath.eigsy(mpmath.matrix(mapped(lambda x: str(ball(x)[0]), matrix)))
        if any(value < 1e-6 for value in list(values)[nullity:]):
            raise Intractable
        roots = [0 if k < nullity else mpmath.sqrt(values[k]) for k in range(size)]
        found = (vectors * mpmath.diag(roots) * vectors.T).tolist()
        digits = mapped(lambda x: Decimal(str(x)), found)
    near = mapped(lambda x: Fraction(x).limit_denominator(1000), digits)
    if is_zero(subtract(gram(near), matrix)):
        return near
    error = 10**4 * sum(ball(x)[1] for x in flat(matrix))
    return mapped(lambda x: Real(x, Decimal(error)), digits)


def power(matrix: Matrix, exponent: Fraction) -> Matrix:
    if abs(exponent) > 100:
        raise Intractable
    base = casewise(root, matrix) if exponent.denominator == 2 else matrix
    base = inverse(base) if exponent < 0 else base
    poly.require_modest(flat(base), exponent)
    result = base if exponent else identity(len(matrix))
    for _ in range(abs(exponent.numerator) - 1):
        result = multiply(result, base)
    return result
