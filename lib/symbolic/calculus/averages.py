"""Means and integrals of explicit expressions, and examples of unspecified functions."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy as sp

from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.arithmetic import (
    PI,
    Term,
    Value,
    fold,
    is_whole,
    plus,
    power,
    slope,
    substitute,
    varies,
)
from lib.symbolic.protocol import Undecided

_HIGHEST_DEGREE = 12
_NO_INTEGRAL = "an integral must be of a polynomial times a density made by `density`"


def average(x: Value, draw: Term, moment: Callable[[int], Value]) -> Value:
    """The mean of a polynomial in a variable, from its Taylor coefficients at zero."""
    degree = fold(x, lambda part: 1 if part is draw else None if varies(part, draw) else 0, _degree)
    if degree > _HIGHEST_DEGREE:
        raise Undecided("an expectation must be of a polynomial of low degree in the random letter")
    terms = [substitute(x, draw, 0)]
    for m in range(1, int(degree) + 1):
        x = slope(x, draw)
        terms.append(substitute(x, draw, 0) * moment(m) * Fraction(1, math.factorial(m)))
    return plus(terms)


def example(function: Any, *arguments: Value) -> Value:
    """One smooth, positive function to stand for an unspecified one. A density is normal."""
    if issubclass(function, nodes.Density):
        y, *parameters = arguments
        return _bell(y, _centre(function, parameters)) * power(2 * PI, Fraction(-1, 2))
    return 1 + power(_centre(function, arguments), 2)


def integral(x: Value, y: Term, densities: list[tuple[Any, list[Value]]]) -> Value:
    """The integral of a polynomial in y times the example of a density, given with parameters."""
    centres = {_centre(*each) for each in densities}
    if len(centres) != 1 or varies(centre := centres.pop(), y):
        raise Undecided(_NO_INTEGRAL)

    # Each part becomes the number of bells that it has as factors, and what is left without them.
    def stop(part: Value) -> tuple[int, Value] | None:
        if not varies(part, y) or part is y:
            return 0, part
        return (1, 1) if part is _bell(y, centre) else None

    def without_bells(term: Term, parts: list[tuple[int, Value]]) -> tuple[int, Value]:
        counts, args = zip(*parts, strict=True)
        if term.op is sp.Add and len(set(counts)) == 1:
            return counts[0], plus(args)
        if term.op is sp.Mul:
            return sum(counts), math.prod(args)
        if term.op is sp.Pow and is_whole(args[1]):
            return counts[0] * args[1], power(*args)
        raise Undecided(_NO_INTEGRAL)

    def moment(m: int) -> Value:
        return 1 if m < 1 else centre * moment(m - 1) + (m - 1) * moment(m - 2)

    count, rest = fold(x, stop, without_bells)
    if count != 1 and rest != 0:
        raise Undecided(_NO_INTEGRAL)
    return average(rest, y, moment) * power(2 * PI, Fraction(1, 2))


def _bell(y: Value, centre: Value) -> Term:
    return Term(sp.exp, power(y - centre, 2) * Fraction(-1, 2))


def _centre(function: Any, arguments: Any) -> Value:
    offset = sum(map(ord, function.__name__)) % 7  # so that f and g are different functions
    return offset + plus(k * x + power(x, 2) for k, x in enumerate(arguments, start=1))


def _degree(term: Term, degrees: list[float]) -> float:
    if term.op in (sp.Add, sp.Mul):
        return max(degrees) if term.op is sp.Add else sum(degrees)
    is_power = term.op is sp.Pow and is_whole(term.args[1]) and term.args[1] > 0
    return degrees[0] * term.args[1] if is_power else math.inf
