"""Writing a formula out in full at given sizes, with loops for sums.

This shares no algebra with the prover. Derivatives are SymPy's, taken of explicit expressions in
one plain variable, where none of its faults with sums and matrices can arise.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add, mul
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.families import family_of
from lib.symbolic.latex import sympy_tex
from lib.symbolic.protocol import Budget, Undecided

Lookup = Callable[[sp.Basic, tuple[int, ...]], sp.Expr]
_FUNCTIONS = (sp.exp, sp.log, sp.Abs, sp.erf, sp.gamma, sp.factorial, sp.loggamma)
_LARGEST_POWER = 200


class Undefined(Exception):
    """The formula has no real value at this point."""


@dataclass(frozen=True)
class Expansion:
    """The values of the sizes and indices, and a function that gives each entry of each letter.

    `needs` collects what must be true for the formula to be defined, as (kind, expression), and
    `varied` holds the value at which each variable of differentiation or integration stands.
    """

    whole: Mapping[sp.Basic, int]
    lookup: Lookup
    budget: Budget
    needs: list[tuple[str, Any]] = field(default_factory=list)
    varied: dict[sp.Symbol, sp.Expr] = field(default_factory=dict)

    def value(self, expr: sp.Basic) -> Any:
        """A scalar as an explicit expression, or a matrix as an explicit matrix."""
        self.budget.tick()
        if expr in self.whole:
            return sp.Integer(self.whole[expr])
        if expr.is_Matrix:
            return self._matrix(expr)
        match expr:
            case sp.Rational() | sp.NumberSymbol():
                return expr
            case sp.Float():
                return sp.Rational(str(expr))
            case sp.Symbol() | sp.Indexed() | nodes.Cell() | MatrixElement():
                return self._entry(*self._locate(expr))
            case sp.Add() | sp.Mul() | sp.KroneckerDelta():
                return expr.func(*map(self.value, expr.args))
            case sp.Pow():
                return self._power(*map(self.value, expr.args))
            case sp.Trace():
                return self.value(expr.arg).trace()
            case nodes.Defined():
                return self._defined(expr)
            case nodes.Repeated():
                body, index, conditions = expr.args
                places = (self.at({index: k}) for k in self._range(1, index.size))
                terms = [each.value(body) for each in places if all(map(each.compare, conditions))]
                return (sp.Mul if isinstance(expr, nodes.Times) else sp.Add)(*terms)
            case sp.Sum() | sp.Product():
                return self._signed(expr, expr.limits)
            case nodes.Partial():
                return self._derivative(expr.args[0], expr.args[1:])
            case sp.Derivative() if all(times.is_Integer for _, times in expr.variable_count):
                return self._derivative(expr.expr, expr.variables)
            case nodes.At():
                return self._substituted(*expr.args)
            case sp.Subs(variables=[variable], point=[value]):
                return self._substituted(expr.expr, variable, value)
            case nodes.Mean():
                return self._mean(*expr.args)
            case nodes.Area():
                return self._integral(*expr.args)
            case sp.Integral(limits=[(variable, sp.S.NegativeInfinity, sp.S.Infinity)]):
                return self._integral(expr.function, variable)
            case AppliedUndef():
                return example(expr.func, *map(self.value, expr.args))
        if expr.func not in _FUNCTIONS or len(expr.args) != 1:
            raise Undecided(f"the checker has no rules for ${sympy_tex(expr)}$")
        x = self.value(expr.args[0])
        if expr.func in (sp.gamma, sp.factorial, sp.loggamma) and x.is_Rational and abs(x) > 1000:
            raise Undefined
        if expr.func == sp.Abs:
            return self._power(x**2, sp.S.Half)
        if expr.func not in (sp.exp, sp.erf):
            self._need("positive", x + 1 if expr.func == sp.factorial else x)
        return expr.func(x)

    def at(self, indices: Mapping[sp.Basic, int]) -> Expansion:
        """The same point, with some indices set."""
        return replace(self, whole={**self.whole, **indices})

    def compare(self, condition: sp.Basic) -> bool:
        """Whether a comparison of indices holds."""
        return bool(condition.func(*map(self.value, condition.args)))

    def _integer(self, expr: sp.Basic) -> int:
        if not (value := self.value(sp.sympify(expr))).is_Integer:
            raise Undefined
        return int(value)

    def _range(self, low: Any, high: Any) -> range:
        if sp.Tuple(low, high).has(sp.oo, -sp.oo):
            raise Undecided("the checker has no rules for infinite sums")
        low, high = self._integer(low), self._integer(high)
        if high < low - 1:  # SymPy and the textbooks disagree on what such a sum means
            raise Undefined
        return range(low, high + 1)

    def _locate(self, entry: sp.Basic) -> tuple[sp.Basic, tuple[int, ...]]:
        letter, indices = nodes.letter_and_indices(entry)
        return letter, tuple(map(self._integer, indices))

    def _entry(self, letter: sp.Basic, cell: tuple[int, ...]) -> sp.Expr:
        if letter.is_Matrix:
            sizes = map(self._integer, letter.shape)
            if not all(1 <= k <= size for k, size in zip(cell, sizes, strict=True)):
                raise Undefined
        if isinstance(letter, nodes.Entrywise):
            named = zip(letter.args[1:], cell, strict=True)
            return self.at({index: k for index, k in named if index != 1}).value(letter.args[0])
        if isinstance(letter, sp.Symbol | sp.MatrixSymbol):
            return self.lookup(letter, cell)
        return self.value(letter)[cell[0] - 1, cell[1] - 1]

    def _matrix(self, expr: sp.Basic) -> sp.Matrix:
        shape = tuple(map(self._integer, expr.shape))
        match expr:
            case sp.MatrixSymbol() | nodes.Entrywise():
                return sp.Matrix(*shape, lambda r, c: self._entry(expr, (int(r) + 1, int(c) + 1)))
            case sp.MatrixBase():
                return sp.Matrix(*shape, [self.value(entry) for entry in expr])
            case sp.Identity() | sp.ZeroMatrix() | sp.OneMatrix():
                return sp.Matrix(expr.func(*shape[: len(expr.args)]).as_explicit())
            case sp.Transpose():
                return self.value(expr.arg).T
            case sp.MatAdd() | sp.MatMul():
                return reduce(add if expr.is_MatAdd else mul, map(self.value, expr.args))
            case sp.MatPow(exp=-1) if shape[0] <= 4:
                matrix = self.value(expr.base)
                return matrix.adjugate() * self._power(matrix.det("berkowitz"), sp.S.NegativeOne)
            case sp.MatPow(exp=sp.Integer(p=times)) if 0 < times < 10:
                return reduce(mul, [self.value(expr.base)] * times)
        raise Undecided(f"the entries of a {type(expr).__name__} cannot be written as sums")

    def _defined(self, expr: nodes.Defined) -> sp.Expr:
        body, own, indices, _ = expr.args
        return self.at(dict(zip(own, map(self._integer, indices), strict=True))).value(body)

    def _signed(self, sign: sp.Sum | sp.Product, limits: Any) -> sp.Expr:
        if not limits:
            return self.value(sign.function)
        *inner, (index, low, high) = limits
        terms = [self.at({index: k})._signed(sign, inner) for k in self._range(low, high)]
        return (sp.Add if isinstance(sign, sp.Sum) else sp.Mul)(*terms)

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        if exponent.is_Rational and abs(exponent) > _LARGEST_POWER:
            raise Undecided(f"a power above {_LARGEST_POWER} is too large to multiply out")
        if not exponent.is_Integer:
            self._need("positive", base)
        elif exponent < 0:
            self._need("nonzero", base)
        return base**exponent

    def _need(self, kind: str, value: sp.Expr) -> None:
        if value.is_Rational and (value == 0 or (kind == "positive" and value < 0)):
            raise Undefined
        self.needs.append((kind, value))

    def _with(self, letter: sp.Basic, value_at: Callable[[tuple[int, ...]], Any]) -> Expansion:
        """The same point, with new values for the entries of one letter."""
        if letter in self.whole or not isinstance(letter, sp.Symbol | sp.MatrixSymbol):
            raise Undecided(f"${sympy_tex(letter)}$ is not a letter that can be varied freely")
        return replace(
            self, lookup=lambda x, cell: value_at(cell) if x == letter else self.lookup(x, cell)
        )

    def _variable(self, value: sp.Expr) -> sp.Symbol:
        variable = sp.Dummy()
        self.varied[variable] = value.xreplace(self.varied)
        return variable

    def _derivative(self, body: sp.Basic, variables: Any) -> sp.Expr:
        if not variables:
            return self.value(body)
        letter, cell = self._locate(variables[-1])
        if letter.is_Matrix and variables[-1].is_Matrix or isinstance(letter, nodes.SymmetricLabel):
            raise Undecided(f"${sympy_tex(letter)}$ is not a letter that can be varied freely")
        here = self.value(variables[-1])
        t = self._variable(here)
        moved = self._with(letter, lambda other: t if other == cell else self.lookup(letter, other))
        return moved._derivative(body, variables[:-1]).diff(t).xreplace({t: here})

    def _at_entry(self, letter: sp.Basic, cell: tuple[int, ...]) -> Expansion:
        named = zip(nodes.letter_and_indices(letter)[1], cell, strict=True)
        return self.at({index: k for index, k in named if not index.is_Integer})

    def _substituted(self, body: sp.Basic, letter: sp.Basic, value: sp.Basic) -> sp.Expr:
        label = nodes.letter_and_indices(letter)[0]

        def value_at(cell: tuple[int, ...]) -> sp.Expr:
            new = self._at_entry(letter, cell).value(value)
            if label.is_positive or label.is_nonnegative:
                self._need("positive", new)
            if isinstance(label, nodes.Chance):
                self._need("positive", 1 - new)
            return new

        return self._with(label, value_at).value(body)

    def _mean(self, body: sp.Basic, letter: sp.Basic, law: nodes.Law) -> sp.Expr:
        label, family = nodes.letter_and_indices(letter)[0], family_of(law)
        draws: dict[tuple[int, ...], sp.Symbol] = {}
        moved = self._with(label, lambda cell: draws.setdefault(cell, self._variable(sp.S.One)))
        result = moved.value(body)
        for cell, draw in draws.items():
            parameters = [self._at_entry(letter, cell).value(each) for each in law.args[1:]]
            self.needs.append(("allowed", nodes.Law(law.args[0], *parameters)))
            result = _average(result, draw, lambda m: family.moment(m, *parameters))  # noqa: B023
        return result

    def _integral(self, body: sp.Basic, variable: sp.Symbol) -> sp.Expr:
        """The example density is normal, so an integral against it is a sum of moments."""
        y = self._variable(sp.S.One)
        moved = self._with(variable, lambda _: y)
        for call in body.atoms(nodes.Density):
            mean = _centre(*map(moved.value, call.args[1:]))
            ratio = sp.powsimp(
                sp.expand(moved.value(body) / example(call.func, y, mean, centred=True))
            )
            if not mean.has(y):
                normal = family_of(nodes.Law(sp.core.symbol.Str("normal")))
                return _average(ratio, y, lambda m: normal.moment(m, mean, 1))  # noqa: B023
        raise Undecided("an integral can be judged only against a density made by `density`")


def example(function: Any, *arguments: sp.Expr, centred: bool = False) -> sp.Expr:
    """One smooth function to stand for an unspecified one. Its name makes it differ from others."""
    if issubclass(function, nodes.Density):
        y, *parameters = arguments
        mean = parameters[0] if centred else _centre(*parameters)
        return sp.exp(sp.expand(-((y - mean) ** 2) / 2)) / sp.sqrt(2 * sp.pi)
    offset = 1 + sum(map(ord, function.__name__)) % 7
    return offset + (_centre(*arguments) + offset) ** 2


def _centre(*parameters: sp.Expr) -> sp.Expr:
    return sp.Add(*(k * x + x**2 for k, x in zip(itertools.count(1), parameters)))


def _average(expr: sp.Expr, draw: sp.Symbol, moment: Callable[[int], sp.Expr]) -> sp.Expr:
    """The mean of a polynomial, from its Taylor coefficients at zero."""
    if not expr.is_polynomial(draw):
        expr = sp.expand(sp.expand_log(expr, force=True))
    if not expr.is_polynomial(draw):
        raise Undecided("an expectation can be taken only of a polynomial in the random letter")
    terms = [expr.xreplace({draw: sp.S.Zero})]
    while expr.has(draw):
        expr, m = expr.diff(draw), len(terms)
        if (coefficient := expr.xreplace({draw: sp.S.Zero})) != 0:
            coefficient *= moment(m) / sp.factorial(m)
        terms.append(coefficient)
    return sp.Add(*terms)
