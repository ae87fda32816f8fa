"""Explicit expressions for the counterexample search: exact, and far quicker to build than SymPy's.

A value is a fraction or a `Term`. Fractions are combined at once and nothing else is simplified,
except that a logarithm is spread over the absolute values of its factors.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np
import sympy as sp

from lib.symbolic.protocol import Undecided

_LARGEST_POWER, _MOST_BITS = 200, 100_000


class Undefined(Exception):
    """The formula has no real value at this point."""


class Term:
    """An operation on values. Equal terms are one object, so that shared parts are cheap.

    The operation is a SymPy class, or "leaf" for a SymPy atom, or "variable" for a quantity that
    is being varied, whose arguments are a tag and the value at which it stands.
    """

    _made: ClassVar[WeakValueDictionary[Any, Term]] = WeakValueDictionary()
    op: Any
    args: tuple[Any, ...]
    variables: frozenset[Any]

    def __new__(cls, op: Any, *args: Any) -> Term:
        term = cls._made.get((op, args))
        if term is None:
            term = cls._made[op, args] = super().__new__(cls)
            term.op, term.args = op, args
            within = (arg.variables for arg in args if isinstance(arg, Term))
            term.variables = frozenset(args[:1]) if op == "variable" else frozenset().union(*within)
        return term

    def __add__(self, other: Value) -> Value:
        return plus([self, other])

    def __mul__(self, other: Value) -> Value:
        return times([self, other])

    def __sub__(self, other: Value) -> Value:
        return self + -1 * other

    def __rsub__(self, other: Value) -> Value:
        return -1 * self + other

    __radd__, __rmul__ = __add__, __mul__


Value = Term | Fraction | int
PI = Term("leaf", sp.pi)


def variable(value: Value) -> Term:
    """A new variable that stands at this value."""
    return Term("variable", object(), value)


def plus(values: Iterable[Value]) -> Value:
    """A sum."""
    return _combined(sp.Add, sum, 0, list(values))


def times(values: Iterable[Value]) -> Value:
    """A product."""
    factors = list(values)
    return 0 if 0 in factors else _combined(sp.Mul, math.prod, 1, factors)


def power(base: Value, exponent: Value) -> Value:
    """A power. Unless the exponent is whole, the base must be positive."""
    if not is_whole(exponent):
        return Term(sp.Pow, base, exponent)
    if abs(whole := int(exponent)) > _LARGEST_POWER:  # type: ignore[arg-type]
        raise Undecided(f"a power above {_LARGEST_POWER} is too large to multiply out")
    if isinstance(base, Term):
        return base if whole == 1 else Term(sp.Pow, base, whole) if whole else 1
    size = max(base.numerator.bit_length(), base.denominator.bit_length()) * abs(whole)
    if size > _MOST_BITS or (base == 0 and whole < 0):
        raise Undefined
    return Fraction(base) ** whole


def log(x: Value) -> Value:
    """The logarithm of the absolute value."""
    if isinstance(x, Term) and x.op is sp.Mul:
        return plus(map(log, x.args))
    if isinstance(x, Term) and x.op in (sp.Pow, sp.exp):
        return x.args[0] if x.op is sp.exp else x.args[1] * log(x.args[0])
    return Term(sp.log, x)


def is_whole(x: Value) -> bool:
    """Whether a value is an integer."""
    return not isinstance(x, Term) and x.denominator == 1


def varies(x: Value, t: Term) -> bool:
    """Whether a value depends on a variable."""
    return isinstance(x, Term) and t.args[0] in x.variables


def fold(x: Value, stop: Callable[[Value], Any], combine: Callable[[Term, list[Any]], Any]) -> Any:
    """Work up from the leaves, once for each shared part. `stop` returns None to go deeper."""
    known: dict[Value, Any] = {}

    def visit(part: Any) -> Any:
        if part not in known:
            result = stop(part)
            known[part] = combine(part, list(map(visit, part.args))) if result is None else result
        return known[part]

    return visit(x)


def slope(x: Value, t: Term) -> Value:
    """The derivative with respect to a variable."""
    return fold(x, lambda part: 1 if part is t else None if varies(part, t) else 0, _chain_rule)


def substitute(x: Value, old: Term, new: Value) -> Value:
    """Replace a variable, or a part that holds one."""

    def stop(part: Value) -> Value | None:
        if part is old:
            return new
        inside = (
            isinstance(part, Term) and part.op != "variable" and old.variables <= part.variables
        )
        return None if inside else part

    return fold(x, stop, lambda term, args: _rebuilt(term.op, args))


def exact(x: Value | np.ndarray) -> sp.Expr:
    """A value, or an array of them, as a SymPy expression."""
    if isinstance(x, np.ndarray):
        return sp.ImmutableMatrix(*x.shape, [exact(entry) for entry in x.flat])

    def stop(part: Value) -> sp.Expr | None:
        if not isinstance(part, Term):
            return sp.Rational(part.numerator, part.denominator)
        if part.op == "variable":
            return exact(part.args[1])
        return part.args[0] if part.op == "leaf" else None

    def combine(term: Term, args: list[sp.Expr]) -> sp.Expr:
        return sp.log(abs(args[0])) if term.op is sp.log and args[0].is_number else term.op(*args)

    return fold(x, stop, combine)


def _combined(op: Any, numeric: Any, unit: int, values: list[Value]) -> Value:
    parts: list[Value] = [value for value in values if isinstance(value, Term)]
    number = numeric(value for value in values if not isinstance(value, Term))
    if number != unit or not parts:
        parts.append(number)
    return Term(op, *parts) if len(parts) > 1 else parts[0]


def _rebuilt(op: Any, args: list[Value]) -> Value:
    if op in (sp.Add, sp.Mul):
        return plus(args) if op is sp.Add else times(args)
    return power(*args) if op is sp.Pow else Term(op, *args)


def _chain_rule(term: Term, slopes: list[Value]) -> Value:
    x = term.args[0]
    match term.op:
        case sp.Add:
            return plus(slopes)
        case sp.Mul:
            args = term.args
            return plus(times([*args[:k], each, *args[k + 1 :]]) for k, each in enumerate(slopes))
        case sp.Pow if is_whole(term.args[1]):
            return term.args[1] * power(x, term.args[1] - 1) * slopes[0]
        case sp.Pow:
            return term * (term.args[1] * power(x, -1) * slopes[0] + slopes[1] * Term(sp.log, x))
        case sp.exp:
            return term * slopes[0]
        case sp.log:
            return power(x, -1) * slopes[0]
        case sp.erf:
            return 2 * power(PI, Fraction(-1, 2)) * Term(sp.exp, -1 * x * x) * slopes[0]
        case sp.gamma:
            return term * Term(sp.polygamma, 0, x) * slopes[0]
    return Term(sp.polygamma, x + 1, term.args[1]) * slopes[1]
