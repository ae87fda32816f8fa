"""Reading Python's numbers and plain SymPy expressions as trees."""

from __future__ import annotations

import math
import numbers
from collections.abc import Sequence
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
_NARROWER = ("even", "odd", "prime", "composite", "irrational", "noninteger")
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


def lifted_after(earlier: Sequence[Any], value: Any) -> Any:
    """The tree for one more line, which may not change how those before it were read."""
    *again, line = lifted_together(*earlier, value)
    if again != lifted_together(*earlier):
        raise NotationError(
            f"Beside {value!s:.60}, the lines above would be read in another way. Count each table "
            "from the same place in every line, and make sizes with integer=True, positive=True."
        )
    return line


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
        _require_named(expr)
        limits = [x for sign in expr.atoms(sp.Sum, sp.Product) for x in sign.limits]
        limits += [(x, x.lower, x.upper) for x in expr.atoms(sp.Idx) if x.upper is not None]
        places = {place for entry in expr.atoms(sp.Indexed) for place in entry.indices}
        runners = {index for index, *_ in limits} | {x for x in places if x.is_Symbol}
        self.indices: dict[sp.Basic, tuple[t.Index, int]] = {}  # each with its first value
        for index, low, high in sorted(limits, key=str):
            if low in (0, 1) and not high.free_symbols & runners and not _stops_short(low, high):
                self._learn(index, _size(high - low + 1), int(low))
        whole = {(index.size, first) for index, first in self.indices.values()}
        tops = {x for *_, high in limits for x in high.free_symbols - runners}
        shaped = expr.atoms(sp.MatrixSymbol, sp.Identity, sp.ZeroMatrix, sp.OneMatrix)
        self.sizes = tops.union(*(size.free_symbols for x in shaped for size in x.shape))
        size = _size(tops.pop() if len(tops) == 1 else sp.Symbol("n"))
        first = int(0 not in places and all(low != 0 for _, low, _ in limits))
        self.usual = whole.pop() if len(whole) == 1 else (size, first)  # where nothing says more
        self.axes: dict[tuple[sp.Basic, int], tuple[t.Size, int]] = {}
        for entry in sorted(expr.atoms(sp.Indexed), key=str):
            for axis, place in enumerate(entry.indices):
                if place in self.indices:
                    index, first = self.indices[place]
                    self.axes.setdefault((entry.base, axis), (index.size, first))
        for index, *_ in limits:
            if index not in self.indices:
                self._learn(index, *self.usual)

    def _learn(self, symbol: sp.Symbol, size: t.Size, first: int) -> t.Index:
        found = t.Index(spelling(symbol.name), size), first
        if self.indices.setdefault(symbol, found) != found:
            raise NotationError(f"The index {symbol} has two ranges. Use another letter for one.")
        return found[0]

    def _repeated(self, expr: sp.Sum | sp.Product) -> Written:
        sign, neutral = (t.Sum, 0) if isinstance(expr, sp.Sum) else (t.Product, 1)
        term, cases = expr.function, []
        if isinstance(term, sp.Piecewise) and term.args[1:] == ((neutral, True),):
            term, cases = term.args[0].expr, sp.And.make_args(term.args[0].cond)
        body = self.read(term)
        for symbol, low, high in expr.limits:
            index, first = self.indices[symbol]
            limits = [] if low == first else [self._limit(symbol, ">", low, -1)]
            if _size(high - first + 1) != index.size:
                limits.append(self._limit(symbol, "<", high, 1))
            for case in cases:
                if not isinstance(case, sp.Rel):
                    raise NotationError(f"A case must be a comparison of indices, unlike {case}.")
                sides = (self._place(x, index.size, first) for x in case.args)
                limits.append(t.Relation(_sign(case), *sides))
            body, cases = sign(body, (index,), tuple(limits)), []
        return body

    def _limit(self, symbol: sp.Symbol, strict: Any, end: sp.Expr, step: int) -> t.Relation:
        """The condition for an end of a range that is a place, or is next to one."""
        index, first = self.indices[symbol]
        for sign, place in ((strict, end + step), (strict + "=", end)):
            is_last = _size(place + 1 - first) == index.size
            is_index = place.is_Symbol and _size(place) != index.size
            if is_last or is_index or (place.is_Integer and step < 0):
                return t.Relation(sign, index, self._place(place, index.size, first))
        raise NotationError(
            f"The checker cannot read a range of {symbol} that ends at {end}. "
            "Write it with total, as in total(f, j < k)."
        )

    def read(self, expr: Any) -> Written:
        read = self.read
        if expr in self.indices:
            index, first = self.indices[expr]
            return index if first else index - 1
        if isinstance(expr, sp.log) and expr.args[1:]:
            return t.Divide(*(t.Call("log", read(x)) for x in expr.args))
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
            case sp.Symbol() if expr in self.sizes or (expr.is_integer and expr.is_positive):
                properties_of(expr)  # refuses an assumption that would be lost
                return t.Dimension(spelling(expr.name))
            case sp.Symbol():
                return t.Letter(spelling(expr.name), properties=properties_of(expr))
            case sp.MatrixSymbol():
                return t.Letter(spelling(expr.name), tuple(map(_size, expr.shape)))
            case sp.Identity() | sp.ZeroMatrix() | sp.OneMatrix():
                pattern = {sp.Identity: "identity", sp.ZeroMatrix: "zeros"}.get(type(expr), "ones")
                return t.Filled(pattern, tuple(map(_size, expr.shape)))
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
                return self._repeated(expr)
            case sp.Derivative() if expr.derivative_count.is_Integer:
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
            case sp.loggamma():
                return t.Call("log", t.Call("gamma", read(expr.args[0])))
            case sp.Rel() if [self.indices.get(x, (x, 1))[1] for x in expr.args] == [0, 0]:
                return t.Relation(_sign(expr), *(self.indices[x][0] for x in expr.args))
            case sp.Rel():
                return t.Relation(_sign(expr), read(expr.lhs), read(expr.rhs))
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
        signed = [(-x, -1) if _is_negative(x) else (x, 1) for x in rest]
        return t.added((self.read(x), sign) for x, sign in [(first, 1), *signed])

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
            stated = (_size(base.shape[axis]), self.usual[1]) if base.shape else self.usual
            axes.append(self.axes.get((base, axis), stated))
        ranges = tuple(size for size, _ in axes)
        family = t.Letter(spelling(str(base.label)), (), None, properties_of(base), ranges)
        places = zip(expr.indices, axes, strict=True)
        return family[tuple(self._place(place, *axis) for place, axis in places)]

    def _place(self, place: sp.Expr, size: t.Size, first: int) -> Written:
        if _size(place + 1 - first) == size:
            return t.written(size)
        return self._learn(place, size, first) if place.is_Symbol else lifted(place + 1 - first)


def _require_named(expr: sp.Basic) -> None:
    """Refuse a Dummy that its name does not tell apart. SymPy itself makes harmless bound ones."""
    doubtful = [x for x in expr.free_symbols if isinstance(x, sp.Dummy)]
    for sign in expr.atoms(sp.Sum, sp.Product, sp.Subs):
        names = {getattr(x, "name", "") for x in sign.free_symbols}
        doubtful += [x for x in sign.variables if isinstance(x, sp.Dummy) and x.name in names]
    if doubtful:
        name = doubtful[0].name
        raise NotationError(f"A letter is known by its name, so make {name} a Symbol, not a Dummy.")


def _stops_short(low: sp.Expr, high: sp.Expr) -> bool:
    """Whether a range is like 1 to n - 1, which is part of the range 1 to n."""
    shortfall, dimension = (high - low + 1).as_coeff_Add()
    return bool(dimension.is_Symbol and shortfall < 0)


def _ordered(expr: sp.Add) -> list[sp.Expr]:
    """The terms in SymPy's order, but starting with one that is added."""
    terms = expr.as_ordered_terms()
    first = next((term for term in terms if not _is_negative(term)), terms[0])
    terms.remove(first)
    return [first, *terms]


def _sign(relation: sp.Rel) -> str:
    return relation.rel_op.replace("==", "=")


def _is_negative(term: sp.Expr) -> bool:
    lead = term.args[0] if isinstance(term, sp.Mul) else term
    return bool(lead.is_Number and lead < 0)


def _size(size: sp.Expr) -> t.Size:
    """A size in the symbols of its dimensions, whatever SymPy was told about them."""
    if size.has(sp.oo, -sp.oo):
        raise NotationError("The checker cannot read an infinite range.")
    if unfit := [x for x in size.free_symbols if x.is_positive is False or x.is_integer is False]:
        raise NotationError(f"A size or an index is a positive whole number, unlike {unfit[0]}.")
    for symbol in size.free_symbols:
        properties_of(symbol)  # refuses an assumption that would be lost
    dimensions = {x: t.size_symbol(t.Dimension(spelling(x.name))) for x in size.free_symbols}
    return sp.expand(size.xreplace(dimensions))


def properties_of(symbol: sp.Basic) -> frozenset[str]:
    """The adjectives for what SymPy knows of a symbol."""
    if symbol.is_real is False or (symbol.is_complex and not symbol.is_real):
        raise NotationError(f"The checker's letters are real numbers, unlike {symbol}.")
    if narrower := [x for x in _NARROWER if getattr(symbol, f"is_{x}")]:
        raise NotationError(f"The checker cannot use that {symbol} is {narrower[0]}.")
    sign = [word for word in t.SIGNS if getattr(symbol, f"is_{word}")]
    strict = [word for word in sign if not word.startswith("non")]
    return frozenset((strict or sign) + ["integer"] * bool(symbol.is_integer))
