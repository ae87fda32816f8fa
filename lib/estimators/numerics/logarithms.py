"""Rewrite the logarithms in a log-density so that they neither overflow nor underflow.

A student types ``log(exp(-z**2 / 2) / s)`` or ``log(1 - 1 / (1 + exp(-a)))``. Evaluated as
written, these give ``log(0)`` a few dozen units from the centre.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from scipy import special


class Parameter(sp.Symbol):
    """A symbol that stands for a parameter, and not for a column of data."""


#: How to evaluate each function. At -1e9, where a trial step may land, SciPy's own polygamma
#: would add up a billion terms.
NUMERIC = {"polygamma": lambda order, a: special.polygamma(order, np.where(a > 0, a, np.nan))}


def _function(name: str, numeric: Callable, *slopes: Callable) -> Any:
    """A SymPy function with these values, and this derivative in each argument."""
    NUMERIC[name] = numeric
    return type(
        name, (sp.Function,), {"fdiff": lambda f, argindex=1: slopes[argindex - 1](*f.args)}
    )


def _mills_slope(z: sp.Expr) -> sp.Expr:
    # Far to the left, z + λ(z) cancels, but the start of its continued fraction does not.
    fraction = -1 / (z + 2 / (z + 3 / (z + 4 / z)))
    return -InverseMills(z) * sp.Piecewise((fraction, z < -100), (z + InverseMills(z), True))


Expit: Any = _function("Expit", special.expit, lambda a: Expit(a) * Expit(-a))
LogExpit = _function("LogExpit", special.log_expit, lambda a: Expit(-a))
Expm1 = _function("Expm1", np.expm1, sp.exp)  # SymPy's own is slow to import
LogAddExp = _function(
    "LogAddExp", np.logaddexp, lambda a, b: Expit(a - b), lambda a, b: Expit(b - a)
)
InverseMills = _function(  # λ = φ/Φ
    "InverseMills", lambda z: np.sqrt(2 / np.pi) / special.erfcx(-z / np.sqrt(2)), _mills_slope
)
LogNormalCdf = _function("LogNormalCdf", special.log_ndtr, InverseMills)
# It is undefined for a negative argument, so that no step strays there.
LogGamma = _function("LogGamma", special.loggamma, sp.digamma)
Step = _function("Step", lambda a: 1.0 * (a > 0), lambda _: sp.S.Zero)  # picks among equal formulas

_GAMMA_RATIOS = (sp.factorial, sp.binomial, sp.beta)
_POSITIVE = (sp.exp, sp.cosh, sp.gamma, sp.erfc, *_GAMMA_RATIOS)


def stabilize(log_density: sp.Expr) -> sp.Expr:
    """Return the same function, with every logarithm taken in a safe form.

    Examples
    --------
    >>> a = sp.Symbol("a", real=True)
    >>> stabilize(sp.log(1 - sp.exp(a) / (1 + sp.exp(a))))
    LogExpit(-a)
    """
    log_density = log_density.replace(sp.sech, lambda a: 1 / sp.cosh(a)).replace(
        sp.KroneckerDelta, lambda a, b: sp.Piecewise((1, sp.Eq(a, b)), (0, True))
    )
    return log_density.replace(sp.log, _log).replace(sp.loggamma, LogGamma)


def _log(value: sp.Expr) -> sp.Expr:
    if value == 0:
        return -sp.oo
    if value.is_number:
        return sp.log(value)
    if isinstance(value, sp.exp):
        return value.exp
    if isinstance(value, sp.Piecewise):
        return sp.Piecewise(*[(_log(piece), condition) for piece, condition in value.args])
    if isinstance(value, _GAMMA_RATIOS):
        return _log(value.rewrite(sp.gamma))
    if isinstance(value, sp.cosh):
        return LogAddExp(value.args[0], -value.args[0]) - sp.log(2)
    if isinstance(value, sp.gamma):
        return LogGamma(value.args[0])
    if isinstance(value, sp.erfc):
        return sp.log(2) + LogNormalCdf(-sp.sqrt(2) * value.args[0])
    if value.is_Pow and _is_log_safe(value):
        return value.exp * _log(value.base)
    if value.is_Mul:
        safe, signed = sp.sift(value.args, _is_log_safe, binary=True)
        # Two factors of unknown sign may both be negative, so they stay under one logarithm.
        rest = _log(signed[0]) if len(signed) == 1 else sp.log(sp.Mul(*signed))
        return sp.Add(*map(_log, safe)) + rest
    if value.is_Add:
        return _log_sum(value)
    return sp.log(value)


def _is_log_safe(factor: sp.Expr) -> bool:
    """Whether a factor of a density is positive, so that its logarithm can be split off."""
    if factor.is_Pow:  # a real power, such as p**y, is defined only for a positive base
        return not factor.exp.is_Integer or _is_log_safe(factor.base)
    if (factor.is_Mul or factor.is_Add) and all(map(_is_log_safe, factor.args)):
        return True
    if factor.is_Add and (_components(factor) or _log_normal_probability(factor) is not None):
        return True
    return isinstance(factor, _POSITIVE) or bool(factor.is_positive)


def _log_normal_probability(value: sp.Add) -> sp.Expr | None:
    """The logarithm of a multiple of Φ(z) or Φ(upper) − Φ(lower), if the sum is one."""
    constant, rest = sp.Add(*(_erfc_as_erf(term) for term in value.args)).as_coeff_Add()
    terms = [term.as_coeff_Mul() for term in sp.Add.make_args(rest)]
    size = abs(terms[0][0])
    if not all(isinstance(g, sp.erf) and (abs(c) - size).is_zero for c, g in terms):
        return None
    z = [sp.sign(c) * sp.sqrt(2) * g.args[0] for c, g in terms]  # ±erf(x) = 2Φ(±√2 x) − 1
    if len(z) == 1 and (constant - size).is_zero:
        return sp.log(2 * size) + LogNormalCdf(z[0])
    if len(z) != 2 or not constant.is_zero:
        return None
    # An interval to the right of zero is mirrored, since Φ has its digits on the left.
    is_right = Step(z[0] - z[1])
    upper, lower = (1 - is_right) * z[0] + is_right * z[1], -(1 - is_right) * z[1] - is_right * z[0]
    return sp.log(2 * size) + _log_difference(LogNormalCdf(upper), LogNormalCdf(lower))


def _erfc_as_erf(term: sp.Expr) -> sp.Expr:
    weight, function = term.as_coeff_Mul()
    return weight - weight * sp.erf(function.args[0]) if isinstance(function, sp.erfc) else term


def _log_difference(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    """log(e^a − e^b)."""
    return a + sp.log(-Expm1(b - a))


def _components(value: sp.Add) -> list[tuple[sp.Expr, sp.Expr]]:
    """The weights and densities of a mixture such as p f + q g + (1 - p - q) h, if it is one."""
    terms, parameters = list(value.args), value.atoms(Parameter)
    # SymPy has multiplied out a constant component, such as (1 - p) / 10.
    constant = value.as_coeff_Add()[0]
    if constant > 0 and (spread := [p for p in parameters if -constant * p in terms]):
        terms = [term for term in terms if term not in [constant, *(-constant * p for p in spread)]]
        terms.append(sp.Mul(constant, 1 - sum(spread), evaluate=False))
    if any(term.as_coeff_Mul()[0] < 0 for term in terms):
        return []
    products = [sp.Mul.make_args(term) for term in terms]
    for last in (factor for factors in products for factor in factors if factor.is_Add):
        weights = [*sp.Add.make_args(1 - last), last]
        used = [next((w for w in weights if w in factors), None) for factors in products]
        if parameters.issuperset(weights[:-1]) and set(used) == set(weights):
            return [
                (weight, sp.Mul(*[factor for factor in factors if factor != weight]))
                for weight, factors in zip(used, products, strict=True)
            ]
    return []


def _log_sum(value: sp.Add) -> sp.Expr:
    # With a logarithm of its own, no weight can turn negative, although the sum might allow it.
    if components := _components(value):
        return reduce(LogAddExp, [sp.log(weight) + _log(f) for weight, f in components])
    if (normal := _log_normal_probability(value)) is not None:
        return normal
    if not value.has(sp.exp):
        return sp.log(value)
    # Over one denominator, 1 - 1 / (1 + E) loses its subtraction.
    letters = {power: sp.Dummy(positive=True) for power in value.atoms(sp.exp)}
    powers = {letter: power for power, letter in letters.items()}
    top, bottom = value.xreplace(letters).as_numer_denom()
    top = sp.expand_mul(top, deep=False)
    negative, positive = sp.sift(sp.Add.make_args(top), lambda t: bool(t.is_negative), binary=True)
    if bottom.is_positive and positive and all(term.is_positive for term in positive):
        plus, minus = (
            [_log(abs(t).xreplace(powers)) for t in part] for part in (positive, negative)
        )
        total = reduce(_log_total, plus)
        total = _log_difference(total, reduce(_log_total, minus)) if minus else total
        return total - _log(bottom.xreplace(powers))
    if all(map(_is_log_safe, value.args)):
        return reduce(_log_total, map(_log, value.args))
    return sp.log(value)


def _log_total(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    """log(e^a + e^b)."""
    return -LogExpit(-a - b) if 0 in (a, b) else LogAddExp(a, b)
