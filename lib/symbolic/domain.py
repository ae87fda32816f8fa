"""What must hold for a formula to be defined."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from lib.symbolic.setting import opened
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.laws import DRAWS, properties
from lib.symbolic.syntax.tree import ZERO, Relation, Statement, Written
from lib.symbolic.syntax.walk import (
    find,
    free_indices,
    has,
    is_whole,
    letters,
    substitute,
    unlabelled,
)


@lru_cache(maxsize=20_000)
def conditions(*formulas: Written) -> tuple[Statement, ...]:
    """The conditions, innermost first, and as they were typed where that is possible.

    One from inside a sum has that sum's indices free, and a `ForAll` for the sum's own conditions.
    """
    found: list[Statement] = []
    for formula in formulas:
        found += [*_carried(formula, conditions(*unlabelled(formula))), *_own(formula)]
    return tuple(dict.fromkeys(found))


def may_lapse(condition: Statement) -> bool:
    """Whether a large sample may surely break a condition: any on each draw, or one on a sign."""
    word = getattr(condition, "sign", None) or getattr(condition, "adjective", "")
    return bool(free_indices(condition)) or word not in ("!=", "invertible")


def at_every_outcome(condition: Any) -> Any:
    """The search takes "not zero" to hold if it does at one outcome, and a sign to hold at all."""
    if isinstance(condition, t.ForAll):
        return replace(condition, statement=at_every_outcome(condition.statement))
    is_nonzero = isinstance(condition, Relation) and condition.sign == "!="
    return condition.lhs**2 > 0 if is_nonzero else condition


def unassumable(goal: Statement, given: Sequence[Statement]) -> Iterator[Relation]:
    """The signs that must be shown, since on paper the formula has a value without them.

    A negative base has whole powers and odd roots, Γ(−1/2) exists, and so does choose(1, 2). All
    but the first obey the usual identities there, so they matter only to a claim about a sign.
    """
    pinned = letters(*filter(_may_make_whole, find(Statement, *given)))
    calls = [(x.function, x.argument) for x in find(t.Call, goal)]
    is_of_sign = "abs" in dict(calls) or not (t.is_equation(goal) or t.is_limit(goal))
    is_of_sign &= isinstance(goal, Relation | t.Property)
    for base, exponent in (x.children for x in find(t.Power, goal) if x.base.is_number):
        power = t.rational(exponent)
        is_odd_root = is_of_sign and power is not None and power.denominator % 2 == 1
        if not is_whole(exponent) and (is_odd_root or letters(exponent) & pinned):
            yield base >= 0
    yield from (x >= 0 for name, x in calls if is_of_sign and name in ("factorial", "gamma"))


def _may_make_whole(hypothesis: Statement) -> bool:
    match hypothesis:
        case t.Distributed(_, law):
            return law.family == "finite" or "integer" in DRAWS.get(law.family, ())
        case t.Property(_, adjective):
            return adjective in ("integer", "binary")
    return t.is_equation(hypothesis)


def _carried(formula: Written, inner: tuple[Statement, ...]) -> Iterator[Statement]:
    """What the conditions of a node's parts become outside it."""
    match formula:
        case t.Indexed(t.Defined(own=own), places) if own != places:
            values = dict(zip(own, places, strict=True))
            yield from (substitute(opened(x), values) for x in inner)
        case t.Applied(function, arguments) if arguments != formula.parameters:
            yield from conditions(t.At(function, formula.parameters, arguments))
        case t.At(body, olds, news):
            moved = letters(*olds)
            for x in inner:
                is_moved = x in conditions(body) and letters(x) & moved
                yield _with_sides(x, olds, news) if is_moved else x
            for power in find(t.Power, opened(body)):  # an exponent may leave its declared range
                if letters(power.exponent) & moved and is_whole(power.exponent):
                    there = substitute(power, dict(zip(olds, map(opened, news), strict=True)))
                    yield from _own(there)
        case t.Repeated(conditions=guards) | t.ForAll(conditions=guards) if guards:
            yield from (t.ForAll(x, (), guards) if free_indices(x) else x for x in inner)
        case t.Integral(_, variable):
            yield from (t.ForAll(x, (variable,)) if variable in letters(x) else x for x in inner)
        case t.Optimum(objective, letter, value):  # the value must be one that the letter can take
            adjectives = sorted(x for each in letters(letter) for x in each.properties)
            yield from (t.Property(value, adjective) for adjective in adjectives)
            yield from conditions(t.At(objective, (letter,), (value,)))
        case t.Derivative(body, variables):
            moved = letters(*variables)
            for x in inner:
                is_edge = isinstance(x, Relation) and x.sign == ">=" and letters(x) & moved
                yield Relation(">", *x.children) if is_edge else x
            yield from _smooth(opened(body), moved)
        case _:
            yield from inner


def _with_sides(x: Statement, olds: tuple[Written, ...], news: tuple[Written, ...]) -> Statement:
    if isinstance(x, t.ForAll):
        return t.ForAll(_with_sides(x.statement, olds, news), x.over, x.conditions)
    if has(t.Defined | t.Derivative | t.Moment, x):
        return x.map(lambda side: t.At(side, olds, news) if letters(side) else side)
    return substitute(x, dict(zip(olds, news, strict=True)))


def _smooth(body: Written, moved: frozenset[t.Letter]) -> Iterator[Statement]:
    """What the derivative of a size, a determinant or a repeated product divides by."""
    if letters(body) & moved:
        match body:
            case t.Call("abs", x):
                yield Relation("!=", x, ZERO)
            case t.Call("norm"):
                yield Relation("!=", body, ZERO)
            case t.Call("det", x):
                yield t.Property(x, "invertible")
            case t.Product(x, _, guards):
                nonzero = Relation("!=", x, ZERO)
                yield t.ForAll(nonzero, (), guards) if guards else nonzero
        for child in body.children:
            yield from _smooth(child, moved)


def _own(formula: Written) -> Iterator[Statement]:
    match formula:
        case t.Divide(_, bottom) if not t.rational(bottom):
            yield Relation("!=", bottom, ZERO)
        case t.Power(base, exponent):
            yield from _of_power(base, opened(exponent))
        case t.Call("log" | "gamma", x):
            yield Relation(">", x, ZERO)
        case t.Call("sqrt" | "factorial", x):
            yield Relation(">=", x, ZERO)


def _of_power(base: Written, exponent: Written) -> Iterator[Statement]:
    power = t.rational(exponent)
    if power is None and not is_whole(exponent):
        yield Relation(">", base, ZERO)
    elif power is None:
        if not (
            isinstance(exponent, t.Dimension | t.Index) or "nonnegative" in properties(exponent)
        ):
            yield Relation("!=", base, ZERO)
    elif power.denominator > 1 and base.is_number:
        yield Relation(">" if power < 0 else ">=", base, ZERO)
    elif power.denominator > 1:
        yield t.Property(base, "positive definite" if power < 0 else "positive semidefinite")
    elif power < 0:
        yield Relation("!=", base, ZERO) if base.is_number else t.Property(base, "invertible")
