"""A formula in plain SymPy, with defined letters expanded and nothing cancelled."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.names import symbol_name

_FUNCTIONS = {
    "exp": sp.exp, "log": sp.log, "sqrt": sp.sqrt, "abs": sp.Abs, "factorial": sp.factorial,
    "gamma": sp.gamma,
}  # fmt: skip
_OF_MATRICES = {"tr": sp.Trace, "det": sp.Determinant, "diag": sp.DiagMatrix}
_ASSUMPTIONS = {"probability": ("positive",), "binary": ("integer", "nonnegative")}


@lru_cache(maxsize=5_000)
def to_sympy(formula: t.Written) -> Any:
    """The SymPy expression for a formula. What SymPy has no node for is refused."""
    if (value := t.rational(formula)) is not None:
        return sp.Rational(value)
    match formula:
        case t.Pi():
            return sp.pi
        case t.Dimension():
            return t.size_symbol(formula)
        case t.Index(name):
            return sp.Symbol(symbol_name(name), integer=True)
        case t.Letter(name, shape, _, properties, ranges) if not (shape and ranges):
            if shape:
                return sp.MatrixSymbol(symbol_name(name), *shape)
            words = [
                x for word in properties - {"symmetric"} for x in _ASSUMPTIONS.get(word, [word])
            ]
            symbol = sp.Symbol(symbol_name(name), real=True, **dict.fromkeys(words, True))
            return sp.IndexedBase(symbol, shape=ranges) if ranges else symbol
        case t.Defined(body=body) | t.Group(body):
            return to_sympy(body)
        case t.Indexed(t.Letter() as family, places):
            return to_sympy(family)[tuple(map(to_sympy, places))]
        case t.Indexed(t.Defined(_, body, own), places):
            return _substituted(to_sympy(body), own, places)
        case t.Applied(function, arguments):
            return _substituted(to_sympy(function), formula.parameters, arguments)
        case t.Entry(matrix, places):
            row, column, *_ = *(to_sympy(place) - 1 for place in places), 0
            if formula.shape:
                return sp.Transpose(_matrix(matrix)[row, :])
            return MatrixElement(_matrix(matrix), row, column)
        case t.Filled("identity", (size, _)):
            return sp.Identity(size)
        case t.Filled(pattern, shape):
            return (sp.ZeroMatrix if pattern == "zeros" else sp.OneMatrix)(*shape)
        case t.Delta(first, second):
            return sp.KroneckerDelta(to_sympy(first), to_sympy(second))
        case t.Add(terms, signs):
            signed = [x if sign > 0 else -x for x, sign in zip(terms, signs, strict=True)]
            if not formula.shape:
                return sp.Add(*map(to_sympy, signed), evaluate=False)
            return sp.MatAdd(*(_matrix(x) for x in signed if t.rational(x) != 0))
        case t.Negative(body):
            return sp.MatMul(-1, to_sympy(body)) if body.shape else _product(-1, to_sympy(body))
        case t.Multiply((*before, last)):
            left = t.multiplied(before)
            if left.shape and last.shape and left.columns == last.rows:
                return _product(to_sympy(left), to_sympy(last))
            if left.is_number and not last.is_number:
                return _product(_number(left), to_sympy(last))
            return _product(to_sympy(left), _number(last) if left.shape else to_sympy(last))
        case t.Divide(top, bottom):
            return _product(to_sympy(top), sp.Pow(_number(bottom), -1, evaluate=False))
        case t.Power(base, exponent):
            power = _number(exponent)
            if not base.shape:
                return sp.Pow(to_sympy(base), power, evaluate=False)
            return sp.Inverse(to_sympy(base)) if power == -1 else sp.MatPow(to_sympy(base), power)
        case t.Transpose(body):
            return sp.Transpose(to_sympy(body)) if body.shape else to_sympy(body)
        case t.Call(function, x) if function in _FUNCTIONS:
            return _FUNCTIONS[function](_number(x), evaluate=False)
        case t.Call("normal_cdf", x):
            return (1 + sp.erf(_number(x) / sp.sqrt(2))) / 2
        case t.Call("normal_pdf", x):
            return sp.exp(-(_number(x) ** 2) / 2) / sp.sqrt(2 * sp.pi)
        case t.Call("norm", x):
            return sp.sqrt(_number(x.T * x))
        case t.Call(function, x) if function in _OF_MATRICES:
            return _OF_MATRICES[function](_matrix(x))
        case t.Blocks(grid) if not any(block.shape for block in formula.children):
            return sp.ImmutableMatrix([list(map(to_sympy, row)) for row in grid])
        case t.Blocks():
            return sp.BlockMatrix([list(map(_matrix, row)) for row in formula.sized])
        case t.Repeated(body, over, conditions) if body.is_number:
            sign, neutral = (sp.Sum, 0) if isinstance(formula, t.Sum) else (sp.Product, 1)
            term = sp.Piecewise(
                (_number(body), sp.And(*map(to_sympy, conditions))), (neutral, True)
            )
            return sign(term, *((to_sympy(index), 1, index.size) for index in reversed(over)))
        case t.Entrywise(body, over):
            rows, columns = sp.symbols("row column", cls=sp.Dummy, integer=True)
            counted = dict(zip(map(to_sympy, over), (rows + 1, columns + 1), strict=False))
            entry = sp.Lambda((rows, columns), _number(body).subs(counted))
            return sp.FunctionMatrix(*formula.shape, entry)
        case t.Derivative(body, variables) if all(map(_is_symbol, variables)):
            return sp.Derivative(to_sympy(body), *map(to_sympy, variables))
        case t.At(body, olds, news) if all(map(_is_symbol, olds)):
            return sp.Subs(to_sympy(body), [*map(to_sympy, olds)], [*map(_number, news)])
        case t.Function(name, arguments):
            return sp.Function(symbol_name(name))(*map(to_sympy, arguments))
        case t.Integral(body, variable):
            return sp.Integral(to_sympy(body), (to_sympy(variable), -sp.oo, sp.oo))
        case t.Relation(sign, lhs, rhs) if sign in t.COMPARISONS and formula.gap.is_number:
            return sp.Rel(_number(lhs), _number(rhs), "==" if sign == "=" else sign, evaluate=False)
        case t.Relation("=", lhs, rhs):
            shape = lhs.shape or rhs.shape
            return sp.Eq(_matrix(lhs, shape), _matrix(rhs, shape), evaluate=False)
        case t.Property(subject, word) if hasattr(sp.Q, name := word.replace(" ", "_")):
            return getattr(sp.Q, name)(to_sympy(subject))
    raise NotationError(f"Plain SymPy has no faithful way to write {formula!r:.80}.")


def _is_symbol(formula: t.Written) -> bool:
    """Whether SymPy can be trusted to vary this. It gets entries and matrices wrong."""
    return isinstance(formula, t.Letter) and not formula.shape


def _substituted(expr: Any, old: tuple[t.Written, ...], new: tuple[t.Written, ...]) -> Any:
    bound = {index for sign in expr.atoms(sp.Sum, sp.Product) for index in sign.variables}
    values = dict(zip(map(to_sympy, old), map(to_sympy, new), strict=True))
    captured = bound & sp.Tuple(*values.values()).free_symbols
    renamed = expr.as_dummy() if captured else expr
    return renamed.subs(values, simultaneous=True)


def _number(formula: t.Written) -> Any:
    return sp.Trace(to_sympy(formula)) if formula.shape else to_sympy(formula)


def _matrix(formula: t.Written, shape: t.Shape = (1, 1)) -> Any:
    if formula is t.ZERO:
        return sp.ZeroMatrix(*shape)
    return to_sympy(formula) if formula.shape else sp.MatMul(to_sympy(formula), sp.Identity(1))


def _product(*factors: Any) -> Any:
    if any(getattr(factor, "is_Matrix", False) for factor in factors):
        return sp.MatMul(*factors)
    return sp.Mul(*factors, evaluate=False)
