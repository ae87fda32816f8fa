"""The exact value of an expression at one point, straight from the definitions.

An inverse is found by elimination, an expectation is a weighted sum over outcomes, and a gradient
is taken entry by entry. Nothing here knows an identity of matrix algebra.
"""

from functools import lru_cache, reduce
from itertools import product
from typing import Any

import numpy as np
import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.matrices.arithmetic import (
    Array,
    Dual,
    Undefined,
    apply,
    determinant,
    dual,
    eye,
    filled,
    inverse,
    matmul,
    same,
)
from lib.symbolic.matrices.reading import (
    MAX_POWER,
    Reading,
    as_gradient,
    is_matrix,
    is_zero,
    shape,
)
from lib.symbolic.nodes import Covariance, Gradient, MatrixExpectation, ScalarExpectation
from lib.symbolic.protocol import Budget, Undecided
from lib.symbolic.trees import exact, grid

MAX_SIZE = 100
Point = dict[sp.Basic, Array]
Outcomes = list[tuple[Any, Point]]


@lru_cache(maxsize=4096)
def symbols_in(expr: sp.Basic) -> frozenset[sp.Basic]:
    """Return the symbols whose values the expression needs."""
    if isinstance(expr, sp.Symbol | sp.MatrixSymbol):
        return frozenset([expr])
    bound = expr.variables if isinstance(expr, sp.Sum) else ()
    return frozenset().union(*map(symbols_in, expr.args)).difference(bound)


class Evaluator:
    """Evaluates at given dimensions. Every value is a 2-D array, so a scalar is 1 x 1.

    `outcomes` is the distribution that expectations refer to: pairs of a probability and a point.
    """

    def __init__(self, reading: Reading, dimensions: dict[sp.Basic, int], budget: Budget) -> None:
        self.reading = reading
        self.dimensions = dimensions
        self.budget = budget
        self.outcomes: Outcomes = []
        self._positions = [filled(1, 1, i) for i in range(MAX_SIZE)] if reading.indices else []
        self._done: dict[tuple[sp.Basic, tuple[int, ...]], tuple[Array, list[Any]]] = {}

    def __call__(self, expr: sp.Basic, point: Point) -> Array:
        """Return the value, or raise `Undefined`."""
        # The entry holds on to its inputs, so that no other array can take over their ids.
        inputs = [point.get(symbol) for symbol in symbols_in(expr)]
        key = expr, tuple(map(id, inputs))
        if key not in self._done:
            self.budget.tick()
            self._done[key] = self._evaluate(expr, point), inputs
        return self._done[key][0]

    def shape(self, expr: sp.Basic) -> tuple[int, int]:
        """Return the numbers of rows and columns."""
        rows, columns = map(self.size, shape(expr))
        return rows, columns

    def size(self, dimension: sp.Expr) -> int:
        """Return the value of a dimension, such as p + q."""
        return int(self(dimension, {})[0, 0])

    def sides(self, lhs: sp.Basic, rhs: sp.Basic, point: Point) -> tuple[Array, Array]:
        """Return both sides of an equation, a plain 0 taking the shape of the other side."""
        left, right = self(lhs, point), self(rhs, point)
        return right * 0 if is_zero(lhs) else left, left * 0 if is_zero(rhs) else right

    def _evaluate(self, expr: sp.Basic, point: Point) -> Array:
        match expr:
            case sp.Number():
                return filled(1, 1, int(expr) if expr.is_Integer else exact(expr))
            case sp.NumberSymbol():
                return filled(1, 1, expr)
            case sp.Symbol() if expr in self.dimensions:
                return filled(1, 1, self.dimensions[expr])
            case sp.Symbol() | sp.MatrixSymbol():
                return point[expr]
            case sp.Identity():
                return eye(self.shape(expr)[0])
            case sp.ZeroMatrix() | sp.OneMatrix():
                return filled(*self.shape(expr), int(isinstance(expr, sp.OneMatrix)))
            case sp.Add():
                return reduce(np.add, (self(term, point) for term in expr.args))
            case sp.Mul():
                matrices = [self(x, point) for x in expr.args if is_matrix(x)] or [eye(1)]
                scalars = [self(x, point) for x in expr.args if not is_matrix(x)]
                return reduce(np.multiply, scalars, reduce(matmul, matrices))
            case sp.Transpose():
                return self(expr.arg, point).T
            case sp.MatPow() | sp.Pow():
                return self._power(self(expr.base, point), self(expr.exp, point)[0, 0])
            case sp.Trace():
                return filled(1, 1, self(expr.arg, point).trace())
            case sp.Determinant():
                return filled(1, 1, determinant(self(expr.arg, point), self.budget))
            case sp.BlockMatrix() | sp.MatrixBase():
                return np.block([[self(block, point) for block in row] for row in grid(expr)])
            case MatrixElement():
                matrix, i, j = (self(x, point) for x in expr.args)
                if (position := (i[0, 0], j[0, 0])) not in np.ndindex(matrix.shape):
                    raise Undefined
                return filled(1, 1, matrix[tuple(map(int, position))])
            case sp.KroneckerDelta():
                return filled(1, 1, int(same(self(expr.args[0], point), self(expr.args[1], point))))
            case sp.Sum():
                ranges = [
                    self._positions[: self.size(self.reading.indices[i])] for i in expr.variables
                ]
                places = (dict(zip(expr.variables, x, strict=True)) for x in product(*ranges))
                return reduce(np.add, (self(expr.function, point | place) for place in places))
            case MatrixExpectation() | ScalarExpectation() | Covariance():
                return self._moment(expr, point)
            case Gradient() | sp.Derivative():
                return self._gradient(as_gradient(expr), point)
            case sp.exp() | sp.log() | sp.Abs() if len(expr.args) == 1:
                return filled(1, 1, apply(expr.func, self(expr.args[0], point)[0, 0]))
        raise Undecided(f"the matrix checker does not support {type(expr).__name__}, as in {expr}")

    def _power(self, base: Array, exponent: Any) -> Array:
        if isinstance(exponent, Dual | sp.Basic) or abs(exponent) > MAX_POWER:
            raise Undecided("a power is too large or too intricate to work out")
        if exponent < 0:
            base, exponent = inverse(base, self.budget), -exponent
        if exponent.denominator == 1:
            power = base if exponent else eye(len(base))
            for _ in range(exponent.numerator - 1):
                self.budget.tick()
                power = matmul(power, base)
            return power
        if base.size > 1:
            raise Undecided("a fractional power of a matrix is not supported; give it a name")
        return filled(1, 1, apply(lambda x: x ** sp.Rational(exponent), base[0, 0]))

    def _moment(self, moment: sp.Basic, point: Point) -> Array:
        condition = self.reading.condition(moment)
        possible = [
            (probability, outcome)
            for probability, outcome in self.outcomes
            if all(outcome[x] is point[x] or same(outcome[x], point[x]) for x in condition)
        ]
        key = moment, (id(possible[0][1]),)  # outcomes that agree on the condition share the value
        if key in self._done:
            return self._done[key][0]
        mass = sum(probability for probability, _ in possible)

        def mean(values: list[Array]) -> Array:
            return reduce(
                np.add, (x * (w / mass) for (w, _), x in zip(possible, values, strict=True))
            )

        operands = [[self(x, outcome) for _, outcome in possible] for x in moment.args[:-1]]
        if isinstance(moment, Covariance):
            a, b = ([x - centre for x in xs] for xs in operands for centre in [mean(xs)])
            operands = [[matmul(x, y.T) for x, y in zip(a, b, strict=True)]]
        self._done[key] = mean(operands[0]), []
        return self._done[key][0]

    def _gradient(self, node: Gradient, point: Point) -> Array:
        function, variable = node.args
        gradient = filled(*point[variable].shape)
        for position in np.ndindex(gradient.shape):
            moved = point[variable].copy()
            moved[position] = Dual(moved[position], 1)
            gradient[position] = dual(self(function, point | {variable: moved})[0, 0]).slope
        return gradient
