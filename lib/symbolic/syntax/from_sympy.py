"""Reading Python's numbers and plain SymPy expressions as trees."""

from __future__ import annotations

import math
import numbers
from fractions import Fraction
from functools import lru_cache, reduce
from operator import mul
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.names import spelling
from lib.symbolic.syntax.tree import Written

_CALLS = {
    sp.exp: "exp", sp.log: "log", sp.Abs: "abs", sp.factorial: "factorial", sp.gamma: "gamma",
    sp.Trace: "tr", sp.Determinant: "det",
}  # fmt: skip
_SIGNS = {"==": "=", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_ROUNDING = 1e-12  # relative
_DIGITS = 9  # in a short decimal, which few floats are within rounding of by chance


def lifted(value: Any) -> Written:
    """The tree for a number or a plain SymPy expression."""
    if isinstance(value, sp.MatrixBase):
        value = sp.ImmutableMatrix(value)
    if isinstance(value, sp.Basic):
        return _lifted(value)
    if isinstance(value, bool):
        raise NotationError("Write an equation as equal(lhs, rhs). Python's == is not one.")
    if isinstance(value, numbers.Rational):
        return t.written(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return _meant(Fraction(str(value)))
    if isinstance(value, Subscriptable):
        raise NotationError(f"{value} needs an index in square brackets, such as [i].")
    raise NotationError(
        f"Expected a formula or a number, but got the {type(value).__name__} {value!r:.60}. "
        "Build formulas, without quotes, from letters made by scalar, vector and matrix."
    )


def lifted_together(*values: Any) -> list[Any]:
    """The trees for the parts of one claim, whose tables must be counted in one way throughout."""
    reader = _Reader(sp.Tuple(*(value for value in values if isinstance(value, sp.Basic))))
    return [reader.read(x) if isinstance(x, sp.Basic) else t.written(x) for x in values]


class Subscriptable:
    """A matrix that is a formula only once it has an index."""

    matrix: Written


def _meant(value: Fraction) -> Written:
    """Read 1 - 0.95 as 0.05, and Python's 1 / 3 as one third."""
    if value < 0:
        return t.Negative(_meant(-value))
    decimal, simple = Fraction(f"{float(value):.{_DIGITS}g}"), value.limit_denominator(10_000)
    if value.denominator == 1 and value < 2**53:
        return t.Number(value)
    if abs(decimal - value) <= _ROUNDING * value:
        return t.Number(decimal)
    if value < 1_000 and abs(simple - value) <= _ROUNDING * value:
        return t.written(simple)
    raise NotationError(
        f"{float(value)!r} looks like a rounded number, and the checker is exact. Write what it "
        'stands for, such as sqrt(2), or an exact fraction, such as Fraction("0.1234567891").'
    )


@lru_cache(maxsize=5_000, typed=True)
def _lifted(expr: sp.Basic) -> Written:
    return _Reader(expr).read(expr)


class _Reader:
    """Reads one expression, in which a table's sizes are learnt from the sums over it.

    A tree counts from 1. SymPy counts a matrix from 0, and a table from where its sums start.
    """

    def __init__(self, expr: sp.Basic) -> None:
        self.indices: dict[sp.Basic, tuple[t.Index, int]] = {}  # each with its first value
        self.axes: dict[tuple[sp.Basic, int], tuple[t.Size, int]] = {}
        signs = [x for x in sp.preorder_traversal(expr) if isinstance(x, sp.Sum | sp.Product)]
        for sign in signs:
            for index, first, last in reversed(sign.limits):
                self._learn(index, first, last)
        entries = sorted(expr.atoms(sp.Indexed), key=str)
        for entry in entries:
            for axis, place in enumerate(entry.indices):
                if place in self.indices:
                    index, first = self.indices[place]
                    self.axes.setdefault((entry.base, axis), (index.size, first))

    def _learn(self, index: sp.Symbol, first: sp.Expr, last: sp.Expr) -> None:
        size = sp.expand(last - first + 1)
        if first not in (0, 1) or size.free_symbols & self.indices.keys():
            raise NotationError(
                f"A sum in plain SymPy must run over a whole range from 0 or 1, unlike {first} to "
                f"{last}. For part of a range, use total, as in total(f, j < k)."
            )
        found = t.Index(spelling(index.name), _size(size)), int(first)
        if self.indices.setdefault(index, found) != found:
            raise NotationError(f"The index {index} has two ranges. Use another letter for one.")

    def read(self, expr: Any) -> Written:
        read = self.read
        if expr in self.indices:
            index, first = self.indices[expr]
            return index if first else index - 1
        if type(expr) in _CALLS:
            return t.Call(_CALLS[type(expr)], read(expr.args[0]))
        match expr:
            case sp.Rational():
                return t.written(Fraction(expr.p, expr.q))
            case sp.Float() if expr._prec <= 53:
                return lifted(float(expr))
            case sp.Float():
                number = t.Number(abs(Fraction(str(expr))))
                return -number if expr < 0 else number
            case sp.Symbol() if expr.is_integer and expr.is_positive:
                return t.Dimension(spelling(expr.name))
            case sp.Symbol():
                return t.Letter(spelling(expr.name), properties=properties_of(expr))
            case sp.MatrixSymbol():
                return t.Letter(spelling(expr.name), tuple(map(_size, expr.shape)))
            case sp.Identity() | sp.ZeroMatrix() | sp.OneMatrix():
                pattern = {sp.Identity: "identity", sp.ZeroMatrix: "zeros"}.get(type(expr), "ones")
                return t.Filled(pattern, tuple(map(_size, expr.shape)))  # type: ignore[arg-type]
            case sp.MatrixBase() | sp.BlockMatrix():
                rows = (expr.blocks if isinstance(expr, sp.BlockMatrix) else expr).tolist()
                return t.Blocks(tuple(tuple(map(read, row)) for row in rows))
            case sp.Add():
                return self._sum(expr)
            case sp.Mul():
                return self._product(expr)
            case sp.Pow(exp=sp.S.Half):
                return t.Call("sqrt", read(expr.base))
            case sp.Pow(exp=sp.S.NegativeOne):
                return t.ONE / read(expr.base)
            case sp.Pow() | sp.MatPow():
                return read(expr.base) ** read(expr.exp)
            case sp.Transpose():
                return read(expr.arg).T
            case sp.Indexed():
                return self._member(expr)
            case MatrixElement():
                whole = read(expr.parent)
                places = zip(expr.args[1 : 2 + (whole.columns != 1)], whole.shape, strict=False)
                return t.Entry(whole, tuple(self._place(x, size, 0) for x, size in places))
            case sp.KroneckerDelta() if known := [x for x in expr.args if x in self.indices]:
                index, first = self.indices[known[0]]
                return t.Delta(*(self._place(x, index.size, first) for x in expr.args[:2]))
            case sp.Sum() | sp.Product():
                body, sign = read(expr.function), t.Sum if isinstance(expr, sp.Sum) else t.Product
                for symbol in expr.variables:
                    body = sign(body, (self.indices[symbol][0],))
                return body
            case sp.Derivative():
                return t.Derivative(read(expr.expr), tuple(map(read, expr.variables)))
            case sp.Subs() if all(x.is_Symbol for x in expr.variables):
                letters, values = (tuple(map(read, x)) for x in (expr.variables, expr.point))
                return t.At(read(expr.expr), letters, values)
            case AppliedUndef() if not properties_of(expr):
                return t.Function(spelling(expr.name), tuple(map(read, expr.args)))
            case sp.erf():
                return 2 * t.Call("normal_cdf", read(sp.sqrt(2) * expr.args[0])) - 1
            case sp.erfc():
                return 1 - read(sp.erf(*expr.args, evaluate=False))
            case sp.tanh() | sp.sinh() | sp.cosh():
                return read(expr.rewrite(sp.exp))
            case sp.binomial():
                return read(expr.rewrite(sp.factorial))
            case sp.Rel():
                return t.Relation(_SIGNS[expr.rel_op], read(expr.lhs), read(expr.rhs))  # type: ignore[arg-type]
            case sp.AppliedPredicate():
                adjective = str(expr.function.name).replace("_", " ")
                if adjective in (*t.MATRIX_PROPERTIES, *t.ENTRY_PROPERTIES):
                    return t.Property(read(expr.arguments[0]), adjective)
        if expr in (sp.pi, sp.E):
            return t.Pi() if expr is sp.pi else t.Call("exp", t.ONE)
        if expr in (sp.true, sp.false):
            raise NotationError(f"SymPy has already made this {expr}. Write equal(lhs, rhs).")
        raise NotationError(
            f"The checker cannot read SymPy's {type(expr).__name__} in {expr!s:.60}. "
            "Write it with the functions of lib.symbolic."
        )

    def _sum(self, expr: sp.Add) -> Written:
        first, *rest = expr.args if expr.is_Matrix else _ordered(expr)
        formula = self.read(first)
        for term in rest:
            is_negative = _is_negative(term)
            formula = formula - self.read(-term) if is_negative else formula + self.read(term)
        return formula

    def _product(self, expr: sp.Mul) -> Written:
        top: list[Written] = []
        bottom: list[Written] = []
        is_negative = False
        for factor in expr.args:
            if factor.is_Number and factor < 0:
                factor, is_negative = -factor, not is_negative
            if factor.is_Rational:
                top += [t.written(factor.p)] * (factor.p != 1)
                bottom += [t.written(factor.q)] * (factor.q != 1)
            elif isinstance(factor, sp.Pow) and factor.exp.is_Rational and factor.exp < 0:
                is_plain = factor.exp == -1
                bottom.append(self.read(factor.base if is_plain else factor.base**-factor.exp))
            else:
                top.append(self.read(factor))
        top = top or [t.ONE]
        if bottom:
            top = [reduce(mul, top) / reduce(mul, bottom)]
        return reduce(mul, top[1:], -top[0] if is_negative else top[0])

    def _member(self, expr: sp.Indexed) -> Written:
        base, axes = expr.base, []
        for axis in range(len(expr.indices)):
            stated = (_size(base.shape[axis]), 0) if base.shape else None
            if not (found := self.axes.get((base, axis), stated)):
                raise NotationError(
                    f"Nothing says how far the indices of {expr} run. Make the letter with "
                    'indexed("x", n) and its index with indices("i", n).'
                )
            axes.append(found)
        ranges = tuple(size for size, _ in axes)
        family = t.Letter(spelling(str(base.label)), (), None, properties_of(base), ranges)
        return family[tuple(self._place(x, *axis) for x, axis in zip(expr.indices, axes))]  # noqa: B905

    def _place(self, place: sp.Expr, size: t.Size, first: int) -> Written:
        if place.is_Symbol and place != size:
            found = t.Index(spelling(place.name), size), first
            if self.indices.setdefault(place, found) != found:
                raise NotationError(
                    f"The index {place} has two ranges. Use another letter for one."
                )
            return found[0]
        return lifted(place + 1 - first)


def _ordered(expr: sp.Add) -> list[sp.Expr]:
    """The terms in SymPy's order, but starting with one that is added."""
    terms = expr.as_ordered_terms()
    first = next((term for term in terms if not _is_negative(term)), terms[0])
    terms.remove(first)
    return [first, *terms]


def _is_negative(term: sp.Expr) -> bool:
    lead = term.args[0] if isinstance(term, sp.Mul) else term
    return bool(lead.is_Number and lead < 0)


def _size(size: sp.Expr) -> t.Size:
    """A size in the symbols of its dimensions, whatever SymPy was told about them."""
    dimensions = {x: t.size_symbol(t.Dimension(spelling(x.name))) for x in size.free_symbols}
    return sp.expand(size.xreplace(dimensions))


def properties_of(symbol: sp.Basic) -> frozenset[str]:
    """The adjectives for what SymPy knows of a symbol."""
    if symbol.is_real is False or (symbol.is_complex and not symbol.is_real):
        raise NotationError(f"The checker's letters are real numbers, unlike {symbol}.")
    sign = [word for word in t.SIGNS if getattr(symbol, f"is_{word}")]
    strict = [word for word in sign if not word.startswith("non")]
    return frozenset((strict or sign) + ["integer"] * bool(symbol.is_integer))
