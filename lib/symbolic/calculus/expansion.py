"""Writing a formula out in full at given sizes, with loops for sums.

This shares no algebra with the prover: no index is symbolic, and nothing is put in normal form.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial, reduce
from operator import add, matmul
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.calculus import arithmetic, averages, nodes
from lib.symbolic.calculus.arithmetic import Term, Undefined, Value, plus, times
from lib.symbolic.calculus.families import moment
from lib.symbolic.latex import sympy_tex
from lib.symbolic.protocol import Budget, Undecided
from lib.symbolic.trees import exact

Cell = tuple[int, ...]
_LONGEST = 1000  # terms of one sum, or entries of one matrix
_LARGEST_INVERSE = 5  # rows, since cofactors take a time that grows as their factorial


@dataclass(frozen=True)
class Expansion:
    """The values of the sizes and indices, and a function that gives each entry of each letter.

    `needs` collects what must hold for the formula to be defined: that a value is "positive" or
    "nonzero", or that some values are allowed as the parameters of the family so named.
    """

    whole: Mapping[sp.Basic, int]
    lookup: Callable[[sp.Basic, Cell], Value]
    budget: Budget
    needs: set[tuple[str, Any]] = field(default_factory=set)

    def value(self, expr: sp.Basic) -> Any:
        """A scalar as a value, or a matrix as an array of values."""
        self.budget.tick()
        if expr in self.whole:
            return self.whole[expr]
        if expr.is_Matrix:
            return self._matrix(expr)
        match expr:
            case sp.Integer():
                return int(expr)
            case sp.Rational() | sp.Float():
                return exact(expr)
            case sp.Symbol() | sp.Indexed() | nodes.Cell() | MatrixElement():
                return self._entry(*self._locate(expr))
            case sp.Add() | sp.Mul():
                return (plus if expr.is_Add else times)([self.value(arg) for arg in expr.args])
            case sp.Pow():
                return self._power(*map(self.value, expr.args))
            case nodes.Defined():
                return self.defined(expr)
            case sp.Trace():
                return plus(self.value(expr.arg).diagonal())
            case sp.KroneckerDelta():
                return int(self._integer(expr.args[0]) == self._integer(expr.args[1]))
            case nodes.Repeated():
                body, index, conditions = expr.args
                places = (self.at({index: k}) for k in self._range(sp.S.One, index.size))
                terms = [each.value(body) for each in places if all(map(each.compare, conditions))]
                return (times if isinstance(expr, nodes.Times) else plus)(terms)
            case sp.Sum() | sp.Product():
                return self._signed(expr, expr.limits)
            case sp.Piecewise() if expr.args[-1].cond is sp.true:
                return self.value(next(x for x, when in expr.args if self.compare(when)))
            case nodes.Partial():
                return self._derivative(*expr.args)
            case nodes.At():
                return self._substituted(*expr.args)
            case nodes.Mean():
                return self._mean(*expr.args)
            case nodes.Area():
                return self._integral(*expr.args)
        return self._function(expr)

    def at(self, indices: Mapping[sp.Basic, int]) -> Expansion:
        """The same point, with some indices set."""
        return replace(self, whole={**self.whole, **indices})

    def compare(self, condition: sp.Basic) -> bool:
        """Whether a comparison of indices holds."""
        if condition is sp.true:
            return True
        if isinstance(condition, sp.And | sp.Or):
            parts = map(self.compare, condition.args)
            return all(parts) if isinstance(condition, sp.And) else any(parts)
        if not isinstance(condition, sp.Rel):
            raise Undecided(f"${sympy_tex(condition)}$ is not a single comparison of indices")
        return bool(condition.func(*map(self._integer, condition.args)))

    def defined(self, expr: nodes.Defined) -> Value:
        """The value of a defined letter, from its formula."""
        body, own, indices, _ = expr.args
        return self.at(dict(zip(own, map(self._integer, indices), strict=True))).value(body)

    def logarithm(self, x: Value) -> Value:
        """The logarithm of a positive value."""
        return arithmetic.log(x)

    def _integer(self, expr: Any) -> int:
        value = expr if isinstance(expr, int) else self.value(expr)
        if not arithmetic.is_whole(value):
            raise Undefined
        return int(value)

    def _range(self, low: sp.Expr, high: sp.Expr) -> range:
        first, last = self._integer(low), self._integer(high)
        if last < first - 1:  # SymPy and the textbooks disagree on what such a sum means
            raise Undefined
        _require_short(last - first)
        return range(first, last + 1)

    def _locate(self, entry: sp.Basic) -> tuple[sp.Basic, Cell]:
        letter, indices = nodes.letter_and_indices(entry)
        cell = tuple(map(self._integer, indices))
        sizes = entry.base.shape if isinstance(entry, sp.Indexed) else None
        if any(k > self.whole.get(size, k) for k, size in zip(cell, sizes or (), strict=False)):
            raise Undefined
        return letter, cell

    def _entry(self, letter: sp.Basic, cell: Cell) -> Value:
        if letter.is_Matrix:
            sizes = map(self._integer, letter.shape)
            if not all(1 <= k <= size for k, size in zip(cell, sizes, strict=True)):
                raise Undefined
        if isinstance(letter, nodes.Entrywise):
            named = zip(letter.args[1:], cell, strict=True)
            here = self.at({index: k for index, k in named if index.is_Symbol})
            return here.value(letter.args[0])
        if isinstance(letter, sp.Symbol | sp.MatrixSymbol):
            return self.lookup(letter, cell)
        return self.value(letter)[cell[0] - 1, cell[1] - 1]

    def _matrix(self, expr: sp.Basic) -> np.ndarray:
        match expr:
            case sp.Transpose():
                return self.value(expr.arg).T
            case sp.MatAdd():
                return reduce(add, map(self.value, expr.args))
            case sp.MatMul():
                scale = times([self.value(arg) for arg in expr.args if not arg.is_Matrix])
                return reduce(matmul, [self.value(x) for x in expr.args if x.is_Matrix]) * scale
            case sp.MatPow(exp=sp.Integer(p=count)) if 0 < count < 10:
                return reduce(matmul, [self.value(expr.base)] * count)
        rows, columns = map(self._integer, expr.shape)
        _require_short(rows * columns)
        cells = list(np.ndindex(rows, columns))
        match expr:
            case sp.MatrixSymbol() | nodes.Entrywise():
                entries = [self._entry(expr, (r + 1, c + 1)) for r, c in cells]
            case sp.MatrixBase():
                entries = [self.value(entry) for entry in expr]
            case sp.Identity():
                entries = [int(r == c) for r, c in cells]
            case sp.ZeroMatrix() | sp.OneMatrix():
                entries = [int(isinstance(expr, sp.OneMatrix))] * len(cells)
            case sp.MatPow(exp=-1) if rows <= _LARGEST_INVERSE:
                matrix = self.value(expr.base)
                scale = self._power(_determinant(matrix), -1)
                entries = [scale * _cofactor(matrix, c, r) for r, c in cells]
            case _:
                raise Undecided(f"the entries of a {type(expr).__name__} cannot be written as sums")
        return np.array(entries, dtype=object).reshape(rows, columns)

    def _function(self, expr: sp.Basic) -> Value:
        if isinstance(expr, AppliedUndef):
            return averages.example(expr.func, *map(self.value, expr.args))
        if expr in (sp.pi, sp.E):
            return arithmetic.PI if expr == sp.pi else Term(sp.exp, 1)
        if expr.func not in nodes.FUNCTIONS or len(expr.args) != 1:
            return self.value(nodes.spelled_out(expr))
        x = self.value(expr.args[0]) + int(expr.func == sp.factorial)
        if expr.func in (sp.exp, sp.erf):
            return Term(expr.func, x)
        if expr.func == sp.Abs:
            return self._power(x * x, Fraction(1, 2))
        self._need("positive", x)
        x = x if expr.func == sp.log else Term(sp.gamma, x)
        return self.logarithm(x) if expr.func in (sp.log, sp.loggamma) else x

    def _signed(self, sign: sp.Sum | sp.Product, limits: Any) -> Value:
        if not limits:
            return self.value(sign.function)
        *inner, (index, low, high) = limits
        terms = [self.at({index: k})._signed(sign, inner) for k in self._range(low, high)]
        return (plus if isinstance(sign, sp.Sum) else times)(terms)

    def _power(self, base: Value, exponent: Any) -> Value:
        if not arithmetic.is_whole(exponent):
            self._need("positive", base)
        elif exponent < 0:
            self._need("nonzero", base)
        return arithmetic.power(base, exponent)

    def _need(self, kind: str, value: Value) -> None:
        if isinstance(value, Term):
            self.needs.add((kind, value))
        elif value == 0 or (kind == "positive" and value < 0):
            raise Undefined

    def _with(self, letter: sp.Basic, value_at: Callable[[Cell], Value]) -> Expansion:
        """The same point, with new values for the entries of one letter."""
        if letter in self.whole or not isinstance(letter, sp.Symbol | sp.MatrixSymbol):
            raise Undecided(f"${sympy_tex(letter)}$ is not a letter that can be varied freely")
        return replace(
            self, lookup=lambda x, at: value_at(at) if x == letter else self.lookup(x, at)
        )

    def _derivative(self, body: sp.Basic, variable: sp.Basic) -> Value:
        letter, cell = self._locate(variable)
        if variable.is_Matrix or isinstance(letter, nodes.SymmetricLabel):
            raise Undecided(f"${sympy_tex(letter)}$ is not a letter that can be varied freely")
        here = self.value(variable)
        t = arithmetic.variable(here)
        moved = self._with(letter, lambda other: t if other == cell else self.lookup(letter, other))
        return arithmetic.substitute(arithmetic.slope(moved.value(body), t), t, here)

    def _at_entry(self, letter: sp.Basic, cell: Cell) -> Expansion:
        named = zip(nodes.letter_and_indices(letter)[1], cell, strict=True)
        return self.at({index: k for index, k in named if not index.is_Integer})

    def _substituted(self, body: sp.Basic, letter: sp.Basic, value: sp.Basic) -> Value:
        label = nodes.letter_and_indices(letter)[0]

        def value_at(cell: Cell) -> Value:
            new = self._at_entry(letter, cell).value(value)
            if label.is_positive or (label.is_nonnegative and new != 0):
                self._need("positive", new)
            if isinstance(label, nodes.Chance):
                self._need("positive", 1 - new)
            return new

        return self._with(label, value_at).value(body)

    def _mean(self, body: sp.Basic, letter: sp.Basic, law: nodes.Law) -> Value:
        draws: dict[Cell, Term] = {}
        label = nodes.letter_and_indices(letter)[0]
        drawn = self._with(label, lambda cell: draws.setdefault(cell, arithmetic.variable(1)))
        result = drawn.value(body)
        for cell, draw in draws.items():
            here = self._at_entry(letter, cell)
            self.needs.add((law.args[0].name, tuple(map(here.value, law.args[1:]))))
            result = averages.average(result, draw, partial(here._moment, law))
        return result

    def _moment(self, law: nodes.Law, m: int) -> Value:
        return self.value(moment(law, m))

    def _integral(self, body: sp.Basic, letter: sp.Symbol) -> Value:
        y = arithmetic.variable(1)
        moved = self._with(letter, lambda _: y)
        calls = body.atoms(nodes.Density)
        densities = [(call.func, [moved.value(x) for x in call.args[1:]]) for call in calls]
        return averages.integral(moved.value(body), y, densities)


def _require_short(length: int) -> None:
    if length > _LONGEST:
        raise Undecided(f"more than {_LONGEST} terms are too many to try; use a symbolic size")


def _determinant(matrix: np.ndarray) -> Value:
    return plus(x * _cofactor(matrix, 0, c) for c, x in enumerate(matrix[0])) if len(matrix) else 1


def _cofactor(matrix: np.ndarray, row: int, column: int) -> Value:
    minor = np.delete(np.delete(matrix, row, axis=0), column, axis=1)
    return (-1) ** (row + column) * _determinant(minor)
