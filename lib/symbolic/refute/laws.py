"""Draws from the named laws, as polynomials in variables with known moments, and conditioning."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction as F
from functools import partial

from sympy.functions.combinatorial.numbers import stirling

from lib.symbolic.refute import functions, matrices
from lib.symbolic.refute import polynomials as poly
from lib.symbolic.refute.functions import HALF, reciprocal, whole_power
from lib.symbolic.refute.matrices import Matrix
from lib.symbolic.refute.polynomials import Scalar, Variable
from lib.symbolic.refute.reals import Intractable, Undefined, is_whole, ratio, sign

_TINY, _HUGE = F(1, 10**9), 10**9
LINE = (1, -1, 2, -2, 3, HALF, -3, F(-1, 3), 5, F(7, 4), -_HUGE, _HUGE)
HALF_LINE = (1, 2, 3, HALF, 4, F(1, 3), 5, F(7, 4), _TINY, _HUGE)
UNIT_INTERVAL = (HALF, F(1, 3), F(2, 3), F(1, 4), F(4, 5), F(1, 7), _TINY, 1 - _TINY)
OF_COUNTS = ("Poisson", "binomial")
_COUNTS = (0, 1, 2, 3, 4, 5, 0, _HUGE)
_MOST_TOSSES = 3


class Source:
    """Makes variables. Asked twice for the same law under one `label`, it gives the same one."""

    def __init__(self) -> None:
        self.made: dict[object, Variable] = {}
        self.label: object = None
        self.touched: dict[Variable, None] = {}  # those asked for since this was last cleared

    def variable(self, part: int, family: str, *parameters: Scalar) -> Scalar:
        key = (self.label, part, family, *map(poly.fingerprint, parameters))
        if key not in self.made:
            self.made[key] = _variable(family, *parameters)
        self.touched[self.made[key]] = None
        return self.made[key].scalar

    def toss(self, part: int, chance: Scalar) -> Scalar:
        if not poly.cleaned(chance) or not poly.cleaned(chance - 1):
            return 1 if poly.cleaned(chance) else 0
        positive(1 - chance)
        return self.variable(part, "coin", positive(chance))

    def draw(self, family: str, parameters: list[Matrix]) -> Matrix:
        """One draw, as a column."""
        if family == "normal":
            return self._normal(*parameters)
        return [[self._scalar(family, *matrices.flat(*parameters))]]

    def _normal(self, mean: Matrix, variance: Matrix) -> Matrix:
        if (parts := matrices.factored(variance)) is None or variance == [[0]]:
            raise Undefined
        noises = [
            matrices.scaled(self.variable(k, "normal", 0, positive(weight)), [column])
            for k, (weight, column) in enumerate(parts)
            if weight
        ]
        return matrices.add(mean, *map(matrices.transpose, noises))

    def _scalar(self, family: str, *given: Scalar) -> Scalar:
        law: list[Scalar] = [family, *given]
        match law:
            case "Bernoulli", chance:
                return self.toss(0, chance)
            case "binomial", trials, chance:
                if not is_whole(trials := poly.number(trials)) or trials < 0:
                    raise Undefined
                if type(first := self.toss(0, chance)) is int or trials <= 1:
                    return trials * first
                if trials <= _MOST_TOSSES:
                    return poly.total(self.toss(k, chance) for k in range(int(trials)))
                return self.variable(0, family, trials, chance)
            case "Poisson", mean:
                return mean and self.variable(0, family, positive(mean))
            case "exponential", rate:
                return self._scalar("gamma", 1, rate)
            case "chi-squared", freedom:
                return self._scalar("gamma", HALF * freedom, HALF)
            case "gamma", shape, rate:
                return self.variable(0, family, positive(shape), 1) * reciprocal(positive(rate))
            case "uniform", low, high:
                return low + positive(high - low) * self.variable(0, family, 0, 1)
        values, chances = given[::2], given[1::2]
        if poly.cleaned(poly.total(chances) - 1):
            raise Undefined
        # Each coin decides between one value and all those before it.
        result, mass = 0, 0
        for k, (value, chance) in enumerate(zip(values, chances, strict=True)):
            if poly.cleaned(chance):
                mass = mass + positive(chance)
                result = result + self.toss(k, chance * reciprocal(mass)) * (value - result)
        return result


def _variable(family: str, *parameters: Scalar) -> Variable:
    if family == "coin":
        return poly.coin(*parameters)
    first, last = parameters[0], parameters[-1]
    support: Sequence[Scalar] = _COUNTS
    if family == "binomial":
        support = (*range(min(int(first), 6)), 0, first)

    def moment(k: int) -> Scalar:
        match family:
            case "normal":
                return 0 if k % 2 else math.prod(range(1, k, 2)) * whole_power(last, k // 2)
            case "gamma":
                return math.prod(first + j for j in range(k))
            case "uniform":
                return ratio(1, k + 1)
        # The moments of a count follow from its factorial moments.
        ways = [math.perm(int(first), j) if family == "binomial" else 1 for j in range(k + 1)]
        return poly.total(
            int(stirling(k, j)) * x * whole_power(last, j) for j, x in enumerate(ways)
        )

    support = {"normal": LINE, "gamma": HALF_LINE, "uniform": UNIT_INTERVAL}.get(family, support)
    return poly.variable(
        "draw", moment=moment, parameters=parameters, family=family, support=support
    )


def positive(x: Scalar) -> Scalar:
    """A parameter, which must be positive. It may be a line in an earlier draw."""
    if not poly.variables([x], "draw"):
        return functions.positive(x)
    if len(poly.variables([x])) > 1 or any(monomial[1:] for monomial in x.terms):
        raise Intractable
    if not stays(lambda value: sign(value) > 0, x):
        raise Undefined
    return x


def stays(is_inside: Callable[[Scalar], bool], x: Scalar) -> bool:
    """Whether a draw is in a range, judged by a few of its values and by both extremes."""
    x = poly.standard_part(x)
    every = poly.variables([x])
    tries = ({v: v.support[k] for v in every} for k in (0, 1, -2, -1))
    return all(v.support for v in every) and all(is_inside(poly.substituted(x, k)) for k in tries)


def indicator(case: dict[Variable, int]) -> Scalar:
    return math.prod(v.scalar if side else 1 - v.scalar for v, side in case.items())


def conditioning(given: list[Scalar]) -> Callable[[Scalar], Scalar]:
    """The mean given some scalars, as a function."""
    if others := poly.variables(given, "unknown", "step", "arbitrary"):
        raise Intractable(others[0])
    known = revealed(given)
    fixed = {v for v in known if poly.ancestry([v.scalar]) <= known}
    average = partial(poly.mean, averaged=lambda v: v not in fixed)
    if not (rest := [x for x in given if not fixed.issuperset(poly.variables([x]))]):
        return average
    if poly.variables(rest, "draw"):
        raise Intractable
    cells: dict[object, list[Scalar]] = {}
    for case in poly.cases(poly.variables(rest)):
        seen = tuple(poly.fingerprint(poly.substituted(x, case)) for x in rest)
        cells.setdefault((seen, *(case[v] for v in case if v in fixed)), []).append(indicator(case))
    events = [poly.total(each) for each in cells.values()]
    # Off its own cell an event may have no chance, so the divisor there is set to 1.
    weights = [event * reciprocal(event * average(event) + (1 - event)) for event in events]
    return lambda x: poly.total(w * average(x * e) for w, e in zip(weights, events, strict=True))


def revealed(given: list[Scalar]) -> set[Variable]:
    """The variables that can be worked out from some scalars, one at a time."""
    known: set[Variable] = set()
    for _ in given:
        before = len(known)
        for x in map(poly.cleaned, given):
            if len(hidden := set(poly.variables([x])) - known) == 1:
                parts = poly.coefficients(x, hidden)
                slopes = [part for monomial, part in parts.items() if monomial]
                if max(map(len, parts)) == 1 and not poly.variables(slopes):
                    known |= hidden
        if len(known) == before:
            break
    return known
