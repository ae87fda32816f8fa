"""Numbers: exact fractions where possible, and otherwise 60 digits with a bound on the error."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import mpmath
import sympy as sp

DIGITS = Context(prec=60)  # the search runs in this context
_ROUNDING = Decimal("1e-58")
_MARGIN = 10**10
_FAINT = Decimal("1e-35")
_LONGEST_FORM = 12
_MOST_BITS_IN_FORM = 300
_MOST_BITS = 20_000
# These are slow to 60 digits, and each line of a proof is tried at the same few points.
_exp, _ln = map(lru_cache(maxsize=5_000), (DIGITS.exp, DIGITS.ln))


class Undefined(Exception):
    """A formula has no value at this point, or the point breaks a hypothesis."""


class Intractable(ArithmeticError):
    """A value cannot be worked out exactly. An argument is the variable that is in the way."""


class Real:
    """A number within `error` of `value`. `form` is a SymPy function and its arguments."""

    __slots__ = ("error", "form", "value")

    def __init__(self, value: Decimal, error: Decimal, form: tuple[Any, ...] = ()) -> None:
        self.value, self.error, self.form = value, error + abs(value) * _ROUNDING, form

    def __add__(self, other: Any) -> Any:
        if type(other) not in NUMBERS:
            return NotImplemented
        if not other:
            return self
        value, error = ball(other)
        return Real(self.value + value, self.error + error, (sp.Add, self, other))

    def __mul__(self, other: Any) -> Any:
        if type(other) not in NUMBERS:
            return NotImplemented
        if other in (0, 1):
            return self if other else 0
        value, error = ball(other)
        spread = abs(self.value) * error + (abs(value) + error) * self.error
        return Real(self.value * value, spread, (sp.Mul, self, other))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Real:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other


NUMBERS = frozenset({int, Fraction, Real})
Number = Any  # one of NUMBERS
with mpmath.workdps(70):
    PI = Real(Decimal(str(+mpmath.pi)), _ROUNDING, (lambda: sp.pi,))


def ball(x: Number) -> tuple[Decimal, Decimal]:
    """A number's digits, and how far off they may be."""
    if type(x) is Real:
        return x.value, x.error
    value = Decimal(x.numerator) / x.denominator
    return value, abs(value) * _ROUNDING


def sign(x: Number) -> int:
    """-1, 0 or 1. An inexact number has the sign 0 if it vanishes to the last digits."""
    if type(x) is not Real:
        return (x.numerator > 0) - (x.numerator < 0)
    if abs(x.value) > _MARGIN * x.error:
        return 1 if x.value > 0 else -1
    if abs(x.value) <= 10 * x.error and x.error < _FAINT:
        return 0
    raise Intractable


def ratio(top: Any, bottom: Any) -> Number:
    """An exact quotient, as an int if it is whole, since ints are far faster."""
    quotient = Fraction(top, bottom)
    return quotient.numerator if quotient.denominator == 1 else quotient


def is_whole(x: Number) -> bool:
    if type(x) is Real and not sign(x - round(x.value)):
        raise Intractable
    return type(x) is not Real and x.denominator == 1


RANGES: dict[str, Callable[[Number], bool]] = {
    "positive": lambda x: sign(x) > 0,
    "nonnegative": lambda x: sign(x) >= 0,
    "negative": lambda x: sign(x) < 0,
    "nonpositive": lambda x: sign(x) <= 0,
    "nonzero": lambda x: sign(x) != 0,
    "integer": is_whole,
    "binary": lambda x: not sign(x * (1 - x)),
    "probability": lambda x: sign(x * (1 - x)) > 0,
}


def require_short(x: Number, exponent: Number = 1) -> None:
    """Refuse a number, or a power of it, so long that one operation could outlast the budget."""
    if type(x) is not Real:
        bits = max(abs(x.numerator), x.denominator).bit_length() - 1
        if bits * abs(exponent) > _MOST_BITS:
            raise Intractable


def power(base: Number, exponent: Number) -> Number:
    """Any power of a positive number, or a whole power of any number."""
    if type(exponent) is not Real:
        require_short(base, exponent)
    if type(exponent) is not Real and exponent.denominator == 1:
        if exponent < 0 and not sign(base):
            raise Undefined
        if type(base) is not Real:
            return ratio(Fraction(base) ** exponent, 1)
        if exponent == 0:
            return 1
        value = base.value ** int(exponent)
        slope = abs(int(exponent)) * (abs(base.value) + base.error) ** int(exponent - 1)
        return Real(value, 2 * slope * base.error, (sp.Pow, base, exponent))
    if sign(base) <= 0:
        raise Undefined
    if type(base) is not Real and type(exponent) is not Real:
        roots = [sp.integer_nthroot(x, exponent.denominator) for x in base.as_integer_ratio()]
        if all(is_exact for _, is_exact in roots):
            return power(Fraction(*(int(root) for root, _ in roots)), exponent.numerator)
    result = exp(exponent * log(base))
    if type(result) is Real:
        result.form = (sp.Pow, base, exponent)
    return result


def exp(x: Number) -> Number:
    if not x:
        return 1
    value, error = ball(x)
    if abs(value) > 10_000 or error > _FAINT:
        raise Intractable
    result = _exp(value)
    return Real(result, 2 * result * error, (sp.exp, x))


def log(x: Number) -> Number:
    if sign(x) <= 0:
        raise Undefined
    value, error = ball(x)
    return 0 if x == 1 else Real(_ln(value), 2 * error / value, (sp.log, x))


def special(numeric: Any, symbolic: Any, x: Number) -> Real:
    """A smooth function of mpmath's. Its error is read from its values across the argument's."""
    with mpmath.workdps(70):
        middle, radius = (mpmath.mpf(str(each)) for each in ball(x))
        value, beside = numeric(middle), numeric(middle + radius)
        return Real(Decimal(str(value)), Decimal(str(10 * abs(beside - value))), (symbolic, x))


def to_sympy(x: Number) -> Any:
    """A fraction, a short expression such as log(2), or else a decimal."""
    room = _LONGEST_FORM

    def built(y: Number) -> Any:
        nonlocal room
        if type(y) is not Real:
            if y is not x and (y.numerator * y.denominator).bit_length() > _MOST_BITS_IN_FORM:
                raise Intractable  # SymPy would try to factor it
            return sp.Rational(y.numerator, y.denominator)
        if (room := room - 1) < 0 or not y.form:
            raise Intractable
        return y.form[0](*map(built, y.form[1:]))

    if not sign(x):
        return sp.S.Zero
    try:
        return built(x)
    except Intractable:
        near = Fraction(x.value).limit_denominator(1000)
        is_near = abs((gap := x - near).value) <= 10 * gap.error < _FAINT
        return to_sympy(near) if is_near else sp.Float(str(x.value), 15)
