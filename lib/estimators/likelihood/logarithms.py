"""Rewrite the logarithms in a log-density so that they neither overflow nor underflow.

A student types ``log(exp(-z**2 / 2) / s)`` or ``log(1 - 1 / (1 + exp(-a)))``. Evaluated as
written, these give ``log(0)`` a few dozen units from the centre.
"""

from functools import reduce

import numpy as np
import scipy.special
import sympy as sp


class Expit(sp.Function):
    """The logistic function :math:`1 / (1 + e^{-a})`."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return self * Expit(-self.args[0])


class LogExpit(sp.Function):
    r"""The logarithm of the logistic function, :math:`-\log(1 + e^{-a})`."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return Expit(-self.args[0])


class Expm1(sp.Function):
    """:math:`e^a - 1`. SymPy's own is slow to import."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.exp(self.args[0])


class LogAddExp(sp.Function):
    r""":math:`\log(e^a + e^b)`."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return Expit(self.args[argindex - 1] - self.args[2 - argindex])


class LogNormalCdf(sp.Function):
    r""":math:`\log \Phi(z)`."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.exp(-(self.args[0] ** 2) / 2 - self) / sp.sqrt(2 * sp.pi)


class LogGamma(sp.Function):
    r""":math:`\log \Gamma(a)`, undefined for negative :math:`a` so that no step strays there."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.digamma(self.args[0])


NUMERIC = {
    "Expit": scipy.special.expit,
    "LogExpit": scipy.special.log_expit,
    "Expm1": np.expm1,
    "LogAddExp": np.logaddexp,
    "LogNormalCdf": scipy.special.log_ndtr,
    "LogGamma": scipy.special.loggamma,
    # At -1e9, where a trial step may land, SciPy would add up a billion terms.
    "polygamma": lambda order, a: scipy.special.polygamma(order, np.where(a > 0, a, np.nan)),
}
_GAMMA_RATIOS = (sp.factorial, sp.binomial, sp.beta)


def stabilize(log_density: sp.Expr) -> sp.Expr:
    """Return the same function, with every logarithm taken in a safe form.

    Examples
    --------
    >>> a = sp.Symbol("a", real=True)
    >>> stabilize(sp.log(1 - sp.exp(a) / (1 + sp.exp(a))))
    LogExpit(-a)
    """
    return log_density.replace(sp.log, _log).replace(sp.loggamma, LogGamma)


def _log(value: sp.Expr) -> sp.Expr:
    if value.is_number:
        return sp.log(value)
    if isinstance(value, sp.exp):
        return value.exp
    if isinstance(value, sp.Piecewise):
        return sp.Piecewise(*[(_log(piece), condition) for piece, condition in value.args])
    if isinstance(value, _GAMMA_RATIOS):
        return _log(value.rewrite(sp.gamma))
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
    if factor.is_Mul:
        return all(map(_is_log_safe, factor.args))
    positive_functions = (sp.exp, sp.gamma, sp.erfc, *_GAMMA_RATIOS)
    return isinstance(factor, positive_functions) or bool(factor.is_positive)


def _log_sum(value: sp.Add) -> sp.Expr:
    constant, rest = value.as_coeff_Add()
    weight, function = rest.as_coeff_Mul()
    if constant > 0 and (abs(weight) - constant).is_zero:
        sign = sp.sign(weight)
        if isinstance(function, sp.erf):
            return sp.log(2 * constant) + LogNormalCdf(sign * sp.sqrt(2) * function.args[0])
        if isinstance(function, sp.exp):
            a = function.exp
            return sp.log(constant) + (-LogExpit(-a) if sign > 0 else sp.log(-Expm1(a)))
    if not value.has(sp.exp):
        return sp.log(value)
    # Over one denominator, 1 - 1 / (1 + E) loses its subtraction.
    letters = {power: sp.Dummy(positive=True) for power in value.atoms(sp.exp)}
    powers = {letter: power for power, letter in letters.items()}
    top, bottom = value.xreplace(letters).as_numer_denom()
    top = sp.expand_mul(top, deep=False)
    if bottom != 1 and bottom.is_positive and top.is_positive:
        return _log(top.xreplace(powers)) - _log(bottom.xreplace(powers))
    if all(map(_is_log_safe, value.args)):
        return reduce(LogAddExp, map(_log, value.args))
    return sp.log(value)
