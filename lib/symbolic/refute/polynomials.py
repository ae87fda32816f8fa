"""Scalars that vary: polynomials, with numbers for coefficients, in a few kinds of variable.

A random quantity is a polynomial in coins and in draws of named laws, so its moments are exact. A
derivative is the coefficient of a step whose square is 0. The sampler solves for unknowns.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby, product
from typing import Any, Literal

from lib.symbolic.refute.reals import Intractable, Number, ball, require_short, sign

Scalar = Any  # a Number or a Polynomial
Role = Literal["coin", "draw", "arbitrary", "step", "unknown"]
_SERIALS = count()
_MOST_TERMS = 40_000
_MOST_COINS = 8
_HIGHEST_DEGREE = 200


class Variable(int):
    """A variable. It sorts after every variable on which its law depends.

    Attributes
    ----------
    role
        A "coin" is 0 or 1, and each has a positive chance. A "draw" has some other law. An
        "arbitrary" variable stands for every value of a letter.
    moment
        The mean of each power of a coin or draw, given the earlier variables.
    support
        Some values that it may take, the simplest first and two extreme ones last.
    group
        The product of two steps of one group is 0.
    """

    role: Role
    moment: Callable[[int], Scalar] | None = None
    parameters: Sequence[Scalar] = ()
    family: str = ""
    support: Sequence[Number] = ()
    group: object = None

    @property
    def scalar(self) -> Polynomial:
        return Polynomial({(self,): 1})


def variable(role: Role, **details: Any) -> Variable:
    made = Variable(next(_SERIALS))
    vars(made).update(role=role, **details)
    return made


def coin(chance: Scalar) -> Variable:
    return variable("coin", moment=lambda _: chance, parameters=(chance,), support=(0, 1, 0, 1))


Monomial = tuple[Variable, ...]


class Polynomial:
    """A scalar with at least one variable in it."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, Number]) -> None:
        self.terms = terms

    def __add__(self, other: Scalar) -> Scalar:
        return total((self, other)) if other else self

    def __mul__(self, other: Scalar) -> Scalar:
        if type(other) is not Polynomial:
            return Polynomial({m: c * other for m, c in self.terms.items()}) if other else 0
        if len(self.terms) * len(other.terms) > _MOST_TERMS:
            raise Intractable
        return collected(
            (monomial, c * d)
            for first, c in self.terms.items()
            for second, d in other.terms.items()
            if (monomial := _merged(first, second)) is not None
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Scalar:
        return Polynomial({m: -c for m, c in self.terms.items()})

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other


def _merged(first: Monomial, second: Monomial) -> Monomial | None:
    if not first or not second:
        return first or second
    merged = list(first)
    for x in second:
        if x.group is not None:
            for y in first:
                if y.group is x.group:
                    return None
        if x.role != "coin" or x not in first:
            merged.append(x)
    merged.sort()
    return tuple(merged)


def terms(x: Scalar) -> Iterable[tuple[Monomial, Number]]:
    return x.terms.items() if type(x) is Polynomial else [((), x)] if x else []


def collected(pairs: Iterable[tuple[Monomial, Number]]) -> Scalar:
    """The sum of some terms."""
    sums: dict[Monomial, Number] = {}
    for monomial, c in pairs:
        sums[monomial] = sums[monomial] + c if monomial in sums else c
    sums = {monomial: c for monomial, c in sums.items() if c}
    return Polynomial(sums) if any(sums) else sums.get((), 0)


def total(scalars: Iterable[Scalar]) -> Scalar:
    return collected(term for x in scalars for term in terms(x))


def require_modest(scalars: Iterable[Scalar], exponent: Number = 1) -> None:
    """Refuse scalars, or powers of them, that have grown beyond any use."""
    for x in scalars:
        for monomial, c in terms(x):
            require_short(c, exponent)
            if len(monomial) * abs(exponent) > _HIGHEST_DEGREE:
                raise Intractable


def cleaned(x: Scalar) -> Scalar:
    """Without the terms that are only rounding error, so that a zero is falsy."""
    return collected((monomial, c) for monomial, c in terms(x) if sign(c))


def fingerprint(x: Scalar) -> frozenset[tuple[Monomial, int]]:
    """A key that equal scalars share."""
    return frozenset((m, round(ball(c)[0].scaleb(30))) for m, c in terms(cleaned(x)))


def variables(scalars: Iterable[Scalar], *roles: Role) -> list[Variable]:
    """The variables, of some roles or of any, oldest first."""
    found = {v for x in scalars if type(x) is Polynomial for m in x.terms for v in m}
    return sorted(v for v in found if not roles or v.role in roles)


def ancestry(scalars: Iterable[Scalar]) -> set[Variable]:
    """The variables, with all those on which their laws depend."""
    return {each for v in variables(scalars) for each in (v, *ancestry(v.parameters))}


def coefficients(x: Scalar, among: Collection[Variable]) -> dict[Monomial, Scalar]:
    """The coefficient of each monomial in some of the variables."""
    parts: dict[Monomial, list[tuple[Monomial, Number]]] = {}
    for monomial, c in terms(x):
        inside = tuple(v for v in monomial if v in among)
        rest = tuple(v for v in monomial if v not in among) if inside else monomial
        parts.setdefault(inside, []).append((rest, c))
    return {monomial: collected(part) for monomial, part in parts.items()}


def substituted(x: Scalar, values: Mapping[Variable, Scalar]) -> Scalar:
    if type(x) is not Polynomial or not any(v in values for m in x.terms for v in m):
        return x
    parts = []
    for monomial, part in coefficients(x, values).items():
        for v in monomial:
            part = part * values[v]
        parts.append(part)
    return total(parts)


def standard_part(x: Scalar) -> Scalar:
    """The value when no step is taken."""
    if type(x) is not Polynomial:
        return x
    return collected((m, c) for m, c in x.terms.items() if all(v.role != "step" for v in m))


def number(x: Scalar) -> Number:
    if type(x) is Polynomial and type(x := cleaned(x)) is Polynomial:
        raise Intractable(variables([x])[-1])
    return x


def cases(coins: Sequence[Variable]) -> Iterator[dict[Variable, int]]:
    """Each way in which some coins can fall."""
    if len(coins) > _MOST_COINS:
        raise Intractable
    return (dict(zip(coins, sides, strict=True)) for sides in product((0, 1), repeat=len(coins)))


def tabulated(coins: Sequence[Variable], values: Sequence[Scalar]) -> Scalar:
    """The scalar that takes these values, in the order of `cases`."""
    if not coins:
        return values[0]
    half = len(values) // 2
    tails, heads = tabulated(coins[1:], values[:half]), tabulated(coins[1:], values[half:])
    return tails + coins[0].scalar * (heads - tails)


def by_cases(function: Callable[[list[Scalar]], list[Scalar]], xs: list[Scalar]) -> list[Scalar]:
    """Apply any function to scalars with coins in them, one outcome at a time."""
    if not (coins := variables(xs, "coin")):
        return function(xs)
    results = [function([substituted(x, case) for x in xs]) for case in cases(coins)]
    return [tabulated(coins, values) for values in zip(*results, strict=True)]


def mean(x: Scalar, averaged: Callable[[Variable], bool] = lambda _: True) -> Scalar:
    """The average over the coins and draws that pass a test, with the others held fixed."""
    while chosen := [v for v in variables([x], "coin", "draw") if averaged(v)]:
        # A variable on which another's law depends waits for a later round.
        waiting = ancestry(parameter for v in chosen for parameter in v.parameters)
        parts = []
        for monomial, part in coefficients(x, set(chosen) - waiting).items():
            for v, run in groupby(monomial):
                assert v.moment is not None
                part = part * v.moment(len(list(run)))
            parts.append(part)
        x = total(parts)
    return x
