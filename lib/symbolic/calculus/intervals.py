"""Enclosing an exact number between two bounds, so that "not zero" is certain."""

from functools import reduce
from operator import add, mul
from typing import Any

import mpmath
import sympy as sp
from mpmath.ctx_iv import MPIntervalContext

from lib.symbolic.calculus.expansion import Undefined

_DIGITS = 60
_intervals = MPIntervalContext()
_intervals.dps = _DIGITS


def sign(number: sp.Expr) -> int:
    """1 or -1 if the number is certainly positive or negative, and 0 if it may be zero."""
    bounds = _enclose(number)
    return 1 if bounds.a > 0 else -1 if bounds.b < 0 else 0


def _enclose(number: sp.Expr) -> Any:
    if number.is_Rational:
        return _intervals.mpf(int(number.p)) / int(number.q)
    if number in (sp.pi, sp.E, sp.EulerGamma):
        return +getattr(_intervals, {sp.pi: "pi", sp.E: "e", sp.EulerGamma: "euler"}[number])
    parts = [_enclose(arg) for arg in number.args]
    if number.is_Add or number.is_Mul:
        return reduce(add if number.is_Add else mul, parts)
    if number.is_Pow and number.exp.is_Integer and (number.exp > 0 or 0 not in parts[0]):
        return parts[0] ** int(number.exp)
    if number.is_Pow and parts[0].a > 0:
        return _exp(parts[1] * _intervals.log(parts[0]))
    if number.func == sp.exp:
        return _exp(parts[0])
    if number.func == sp.Abs:
        return abs(parts[0])
    if number.func == sp.erf:
        return _monotone(mpmath.erf, parts[0])
    if number.func == sp.polygamma and parts[1].a > 0:
        return _monotone(lambda x: mpmath.psi(int(number.args[0]), x), parts[1])
    if number.func == sp.factorial and parts[0].a > -1:
        return _exp(_intervals.loggamma(parts[0] + 1))
    if number.func in (sp.log, sp.gamma, sp.loggamma) and parts[0].a > 0:
        return getattr(_intervals, number.func.__name__)(parts[0])
    raise Undefined


def _exp(x: Any) -> Any:
    if abs(x).b > 10**6:
        raise Undefined
    return _intervals.exp(x)


def _monotone(function: Any, x: Any) -> Any:
    """Bounds from the two ends, computed with twice the digits and then widened."""
    with mpmath.workdps(2 * _DIGITS):
        low, high = sorted(function(mpmath.mpf(end)) for end in (x.a, x.b))
        margin = (1 + abs(low) + abs(high)) * mpmath.mpf(10) ** -_DIGITS
        return _intervals.mpf([low - margin, high + margin])
