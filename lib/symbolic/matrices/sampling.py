"""Drawing small exact values that satisfy the hypotheses.

The unknowns take their values one at a time, in a random order. Each equation falls to the last
of its unknowns, which solves it: by elimination if it is linear, and otherwise by trying
projections, rotations and the like. An order that fails is given up, and another is drawn.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from random import Random

import numpy as np
import sympy as sp
from sympy.core.assumptions import check_assumptions
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.matrices.arithmetic import (
    Array,
    Undefined,
    eliminate,
    eye,
    filled,
    inverse,
    matmul,
    same,
    vanishes,
)
from lib.symbolic.matrices.evaluation import Evaluator, Point, symbols_in
from lib.symbolic.protocol import Undecided

Equation = tuple[sp.Basic, sp.Basic]
SCALARS = (2, 3, 1, 4, -1, -2, -3, 0, Fraction(1, 2), Fraction(-1, 2))
NONLINEAR = 2
MAX_UNKNOWNS = 400


@lru_cache(maxsize=4096)
def allows(symbol: sp.Symbol, value: Fraction) -> bool:
    """Say whether a value meets the symbol's assumptions, such as being positive."""
    return bool(check_assumptions(sp.sympify(value), **symbol.assumptions0))


@lru_cache(maxsize=4096)
def degree(expr: sp.Basic, symbol: sp.Basic) -> int:
    """Return 0 if the expression is free of the symbol, 1 if it is linear in it, and else more."""
    if symbol not in symbols_in(expr) or expr == symbol:
        return int(expr == symbol)
    degrees = [degree(arg, symbol) for arg in expr.args]
    linear = sp.Add, sp.Transpose, sp.Trace, sp.BlockMatrix, sp.MatrixBase, MatrixElement, sp.Tuple
    if isinstance(expr, linear):
        return max(degrees)
    return sum(degrees) if isinstance(expr, sp.Mul) else NONLINEAR


def _without_lone_inverse(lhs: sp.Basic, rhs: sp.Basic) -> Equation:
    """Turn S^-1 = A into S = A^-1, which gives S directly."""
    for side, other in ((lhs, rhs), (rhs, lhs)):
        if isinstance(side, sp.Inverse) and side.arg.is_symbol and other.is_Matrix:
            return side.arg, sp.Inverse(other)
    return lhs, rhs


class Sampler:
    """Draws points. Entries stay within `spread` of zero, and `definite` symbols are variances.

    A `lean` sampler gives an error's variance rank one, so that the error has few outcomes.
    """

    def __init__(self, evaluate: Evaluator, random: Random, spread: int, lean: bool) -> None:
        self.evaluate = evaluate
        self.budget = evaluate.budget
        self.random = random
        self.spread = spread
        self.lean = lean
        self.definite = set(evaluate.reading.positive_definite)

    def solve(self, unknowns: list[sp.Basic], equations: list[Equation], point: Point) -> Point:
        """Extend a point with values for the unknowns, or raise `Undefined`."""
        equations = [_without_lone_inverse(*equation) for equation in equations]

        def lateness(symbol: sp.Basic) -> float:
            is_hard = any(degree(sp.Tuple(*equation), symbol) > 1 for equation in equations)
            is_alone = any(symbol in equation for equation in equations)
            comes_first = is_hard or symbol in self.definite or symbol.is_Symbol
            return self.random.random() + (is_alone - comes_first) * self.random.random()

        point = dict(point)
        for symbol in sorted(unknowns, key=lateness):
            settled = {symbol, *point, *self.evaluate.dimensions}
            due = [
                x for x in equations if symbol in (s := symbols_in(sp.Tuple(*x))) and s <= settled
            ]
            point[symbol] = self._solve_for(symbol, due, point)
            if symbol.is_Symbol and not allows(symbol, point[symbol][0, 0]):
                raise Undefined
        return point

    def _solve_for(self, symbol: sp.Basic, equations: list[Equation], point: Point) -> Array:
        def holds(value: Array, equations: list[Equation]) -> bool:
            try:
                return all(
                    same(*self.evaluate.sides(*x, point | {symbol: value})) for x in equations
                )
            except Undefined:
                return False

        guess = self._draw(symbol)
        if holds(guess, equations):
            return guess
        for lhs, rhs in equations + [equation[::-1] for equation in equations]:
            if lhs == symbol and symbol not in symbols_in(rhs):
                return self.evaluate.sides(lhs, rhs, point | {symbol: guess})[1]
        linear = [x for x in equations if degree(sp.Tuple(*x), symbol) == 1]
        if linear and holds(guess := self._solve_linear(symbol, linear, point, guess), equations):
            return guess
        for value in self._special_values(symbol):
            if holds(value, equations):
                return value
        raise Undefined

    def _solve_linear(
        self, symbol: sp.Basic, equations: list[Equation], point: Point, guess: Array
    ) -> Array:
        """Solve for as many entries as the equations fix. The others keep their guessed values."""

        def residual(entries: Array) -> Array:
            trial = point | {symbol: entries.reshape(guess.shape)}
            return np.concatenate(
                [np.subtract(*self.evaluate.sides(*x, trial)).ravel() for x in equations]
            )

        if guess.size > MAX_UNKNOWNS:
            raise Undecided("a hypothesis is too large to solve; use symbolic dimensions")
        entries = guess.flatten()
        offset = residual(entries * 0)
        slopes = np.array([residual(unit) - offset for unit in eye(guess.size)]).T
        reduced, pivots, _ = eliminate(np.column_stack([slopes, -offset]), guess.size, self.budget)
        if not all(map(vanishes, reduced[len(pivots) :, -1])):
            raise Undefined
        entries[pivots] = 0
        entries[pivots] = (reduced[:, -1] - reduced[:, :-1] @ entries)[: len(pivots)]
        return entries.reshape(guess.shape)

    def _draw(self, symbol: sp.Basic) -> Array:
        if symbol.is_Symbol:
            values = [x for x in SCALARS if allows(symbol, x)]
            if not values:
                raise Undefined
            return filled(1, 1, self.random.choice(values[: 3 * self.spread - 2]))
        rows, columns = self.evaluate.shape(symbol)
        entries = self._integers(rows, columns)
        if symbol not in self.definite:
            return entries
        if self.lean and symbol not in self.evaluate.reading.positive_definite:
            return entries[:, :1] @ entries[:, :1].T
        return np.tril(entries) @ np.tril(entries).T + eye(rows)

    def _integers(self, rows: int, columns: int) -> Array:
        values = range(1 - self.spread, self.spread + 1)
        return np.array(self.random.choices(values, k=rows * columns), dtype=object).reshape(
            rows, columns
        )

    def _special_values(self, symbol: sp.Basic) -> Iterator[Array]:
        """Yield the usual solutions of nonlinear equations, the trivial ones last."""
        if symbol.is_Symbol:
            yield from (filled(1, 1, x) for x in SCALARS if allows(symbol, x))
            return
        rows, columns = self.evaluate.shape(symbol)
        size = max(rows, columns)
        for _ in range(3):
            rank = self.random.randint(1, min(max(1, size - 1), 4))
            U, V = self._integers(size, rank), self._integers(size, rank)
            try:
                oblique, orthogonal = (
                    matmul(U, inverse(W.T @ U, self.budget) @ W.T) for W in (V, U)
                )
            except Undefined:
                continue
            reflection = eye(size) - 2 * orthogonal
            rotation = reflection[self.random.sample(range(size), size)]
            nilpotent = matmul(U @ V.T, eye(size) - orthogonal)
            for value in (
                oblique,
                orthogonal,
                rotation,
                eye(size) - 2 * oblique,
                reflection,
                nilpotent,
            ):
                yield value[:rows, :columns]
        yield from (eye(size)[:rows, :columns], filled(rows, columns))
