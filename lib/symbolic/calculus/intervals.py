"""Enclosing an exact number between two bounds, so that "not zero" is certain."""

import math
from functools import lru_cache
from typing import Any

import mpmath
import sympy as sp
from mpmath.ctx_iv import MPIntervalContext

from lib.symbolic.calculus.arithmetic import PI, Term, Undefined, Value, is_whole

_DIGITS = 60
_intervals = MPIntervalContext()
_intervals.dps = _DIGITS


def sign(number: Value) -> int:
    """1 or -1 if the number is certainly positive or negative, and 0 if it may be zero."""
    if not isinstance(number, Term):
        return (number > 0) - (number < 0)
    bounds = _enclose(number)
    return 1 if bounds.a > 0 else -1 if bounds.b < 0 else 0


@lru_cache(maxsize=8192)
def _enclose(number: Value) -> Any:
    if not isinstance(number, Term):
        return _intervals.mpf(number.numerator) / number.denominator
    if number is PI:
        return +_intervals.pi
    if number.op == "variable":
        return _enclose(number.args[1])
    x, *rest = parts = [_enclose(arg) for arg in number.args]
    match number.op:
        case sp.Add:
            return sum(rest, start=x)
        case sp.Mul:
            return math.prod(rest, start=x)
        case sp.Pow if is_whole(number.args[1]) and (number.args[1] > 0 or 0 not in x):
            return x ** int(number.args[1])
        case sp.Pow if x.a > 0:
            return _exp(parts[1] * _intervals.log(x))
        case sp.exp:
            return _exp(x)
        case sp.log if 0 not in x:
            return _intervals.log(abs(x))
        case sp.gamma if x.a > 0 and x.b < 1000:
            return _intervals.gamma(x)
        case sp.erf:
            return _monotone(mpmath.erf, x)
        case sp.polygamma if parts[1].a > 0:
            return _monotone(lambda end: mpmath.psi(int(number.args[0]), end), parts[1])
    raise Undefined


def _exp(x: Any) -> Any:
    if abs(x).b > 10**5:
        raise Undefined
    return _intervals.exp(x)


def _monotone(function: Any, x: Any) -> Any:
    """Bounds from the two ends, computed with twice the digits and then widened."""
    with mpmath.workdps(2 * _DIGITS):
        low, high = sorted(function(mpmath.mpf(end)) for end in (x.a, x.b))
        margin = (1 + abs(low) + abs(high)) * mpmath.mpf(10) ** -_DIGITS
        return _intervals.mpf([low - margin, high + margin])
