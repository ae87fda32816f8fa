"""The functions of one scalar. Each takes coins case by case, and steps by its Taylor series."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, wraps
from itertools import count

import mpmath
import sympy as sp

from lib.symbolic.refute import polynomials as poly
from lib.symbolic.refute import reals
from lib.symbolic.refute.polynomials import Polynomial, Scalar
from lib.symbolic.refute.reals import Intractable, Number, Undefined, ratio, sign

HALF = Fraction(1, 2)


def casewise(function: Callable[..., Scalar]) -> Callable[..., Scalar]:
    @wraps(function)
    def lifted(*xs: Scalar) -> Scalar:
        return poly.by_cases(lambda case: [function(*case)], list(xs))[0]

    return lifted


def _centre(x: Scalar) -> Number:
    return poly.number(poly.standard_part(x))


def _series(x: Scalar, coefficient: Callable[[int], Number]) -> Scalar:
    result = coefficient(0)
    if type(x) is Polynomial:
        step = term = _steps(x)
        for order in count(1):
            if not term:
                break
            result, term = result + coefficient(order) * term, term * step
    return result


def _steps(x: Polynomial) -> Scalar:
    return poly.collected((m, c) for m, c in x.terms.items() if any(v.role == "step" for v in m))


def whole_power(base: Scalar, exponent: int) -> Scalar:
    if type(base) is not Polynomial:
        return reals.power(base, exponent)
    poly.require_modest([base], exponent if exponent > 0 else 1)
    return math.prod([base] * exponent) if exponent >= 0 else power(base, exponent)


def reciprocal(x: Scalar) -> Scalar:
    return whole_power(x, -1)


@casewise
def power(base: Scalar, exponent: Scalar) -> Scalar:
    if type(exponent) is Polynomial:
        fixed = _centre(exponent)
        return power(base, fixed) * exp(_steps(exponent) * log(base))
    if type(exponent) is not reals.Real and exponent >= 0 and exponent.denominator == 1:
        return whole_power(base, int(exponent))
    centre = _centre(base)
    value = reals.power(centre, exponent)

    def coefficient(order: int) -> Number:
        falling = math.prod(exponent - k for k in range(order))
        return value * falling * ratio(1, math.factorial(order)) * reals.power(centre, -order)

    return _series(base, coefficient) if type(base) is Polynomial else value


@casewise
def positive(x: Scalar) -> Scalar:
    """The scalar itself, which must be positive."""
    if sign(_centre(x)) <= 0:
        raise Undefined
    return x


@casewise
def exp(x: Scalar) -> Scalar:
    value = reals.exp(_centre(x))
    return _series(x, lambda order: value * ratio(1, math.factorial(order)))


@casewise
def log(x: Scalar) -> Scalar:
    centre = _centre(x)
    return _series(x, lambda k: reals.power(-centre, -k) * ratio(-1, k) if k else reals.log(centre))


@casewise
def sqrt(x: Scalar) -> Scalar:
    if type(x) is reals.Real and not sign(x):
        return reals.Real(0 * x.value, (11 * x.error).sqrt())
    return power(x, HALF) if x else 0


@casewise
def absolute(x: Scalar) -> Scalar:
    direction = sign(_centre(x))
    if not direction and type(x) is Polynomial:
        raise Undefined
    return direction * x if direction else x


@casewise
def gamma(x: Scalar) -> Scalar:
    centre = positive(_centre(x))
    if reals.ball(centre)[0] > 1000:
        raise Intractable

    def of_logarithm(order: int) -> Number:
        if not order:
            return 0
        psi = partial(mpmath.psi, order - 1), partial(sp.polygamma, order - 1)
        return reals.special(*psi, centre) * ratio(1, math.factorial(order))

    if type(centre) is not reals.Real and centre.denominator == 1:
        return math.factorial(int(centre) - 1) * exp(_series(x, of_logarithm))
    return reals.special(mpmath.gamma, sp.gamma, centre) * exp(_series(x, of_logarithm))


@casewise
def factorial(x: Scalar) -> Scalar:
    if sign(_centre(x)) < 0:
        raise Undefined
    return gamma(x + 1)


def normal_pdf(x: Scalar) -> Scalar:
    return exp(-HALF * x * x) * reals.power(2 * reals.PI, -HALF)


@casewise
def normal_cdf(x: Scalar) -> Scalar:
    centre = _centre(x)

    def coefficient(order: int) -> Number:
        if not order:
            return reals.special(mpmath.ncdf, _symbolic_cdf, centre) if centre else HALF
        before, hermite = 0, 1
        for k in range(order - 1):
            before, hermite = hermite, -centre * hermite - k * before
        return normal_pdf(centre) * hermite * ratio(1, math.factorial(order))

    return _series(x, coefficient)


def _symbolic_cdf(x: sp.Expr) -> sp.Expr:
    return (1 + sp.erf(x / sp.sqrt(2))) / 2


BY_NAME: dict[str, Callable[[Scalar], Scalar]] = {"abs": absolute} | {
    each.__name__: each for each in (exp, log, sqrt, factorial, gamma, normal_cdf, normal_pdf)
}
