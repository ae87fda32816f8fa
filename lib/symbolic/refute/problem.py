"""A claim, sorted out for sampling: what must hold, of which letters, and in what order."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import replace
from functools import cached_property, lru_cache
from random import Random
from typing import Any

import sympy as sp

from lib.symbolic.claim import Claim
from lib.symbolic.refute import ranges
from lib.symbolic.refute.truth import adjective, parts
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Letter, Statement, Written
from lib.symbolic.syntax.walk import (
    find,
    free_indices,
    fresh_index,
    is_whole,
    letter_of,
    letters,
    places_of,
    walk,
)

_LAWS = (t.Distributed, t.Draws, t.Independent)
_POSITIVE_ARGUMENT = ("log", "sqrt", "gamma", "factorial")


class Problem:
    """The parts of a claim.

    Attributes
    ----------
    conditions
        The comparisons that limit the goal's free indices.
    random
        The letters that need a law. If the claim takes no moment there are none.
    can_refute
        False if a hypothesis cannot be checked at a point, or a formula has two readings.
    """

    def __init__(self, claim: Claim) -> None:
        self.stated = claim.given
        self.functions = find(t.Function, claim.goal, *claim.given)
        goal, given = concrete(claim.goal), [concrete(each) for each in claim.given]
        self.conditions: list[t.Relation] = []
        while isinstance(goal, t.ForAll):
            given += goal.conditions
            goal = goal.statement
        self.goal: Statement = goal
        self.can_refute = not t.is_limit(goal)
        self.hypotheses: list[Statement] = []
        for each in given:
            self._assume(each)
        self.hypotheses += self._on_parameters(claim.random)
        self.formulas = [goal, *self.hypotheses, *self.conditions]
        self.nodes = list(walk(*self.formulas))
        free = frozenset().union(*map(free_letters, self.formulas))
        self.letters = [x for x in self.nodes if isinstance(x, Letter) and x in free]
        self.moments = [x for x in self.nodes if isinstance(x, t.Moment) and x.law is None]
        self.random = claim.random if self.moments or isinstance(goal, _LAWS) else frozenset()
        self.can_refute &= not self._moves_a_law()
        self.hypotheses += [each for letter in self.letters for each in ranges.declared(letter)]
        self._orders: dict[int, list[tuple[Letter | None, list[Statement]]]] = {}

    def _assume(self, x: Statement) -> None:
        match x:
            case t.Regularity():
                pass  # the concrete functions are regular
            case _ if any(map(t.is_limit, walk(x))):
                self.can_refute = False
            case t.Relation() if free_indices(x) and not letters(x):
                self.conditions.append(x)
            case t.Distributed(outcome, t.Distribution("mean", (mean,)), given):
                self.hypotheses.append(t.Relation("=", t.Moment("E", (outcome,), given), mean))
                self._assume_independent(x)
            case t.Distributed():
                self.hypotheses.append(x)
                self._assume_independent(x)
            case t.Optimum(objective, letter, value):
                self.can_refute = False
                slope = t.Derivative(objective, (find(Letter, letter)[0],))
                self.hypotheses += [t.Relation("=", t.At(slope, (letter,), (value,)), t.ZERO), x]
            case _:
                self.hypotheses.append(x)

    def _assume_independent(self, law: t.Distributed) -> None:
        if law.independent and free_indices(law.outcome):
            given = (*law.given, *parts(law.distribution))
            self.hypotheses.append(t.Draws((law.outcome,), False, given))

    def _on_parameters(self, random: frozenset[Letter]) -> list[Statement]:
        """What a stated moment says of a law's parameters, which are settled before the draw."""
        laws = [x for x in self.hypotheses if isinstance(x, t.Distributed) and not x.given]
        laws = [x for x in laws if letter_of(x.outcome) and not letters(x.distribution) & random]

        def under_law(x: Written) -> Any:
            for law in laws if isinstance(x, t.Moment) and not (x.given or x.law) else ():
                if letters(x) & random == letters(law.outcome) and not find(t.Moment, *x.children):
                    return replace(x, law=law) if sum(len(parts(y)) for y in x.children) == 1 else x  # type: ignore[call-arg]
            return x.map(under_law)

        stated = [x for x in self.hypotheses if laws and isinstance(x, t.Relation)]
        return [x for x in map(under_law, stated) if x not in stated]

    def _moves_a_law(self) -> bool:
        """Whether a letter is varied inside a moment whose law may depend on that letter."""
        linked = set(self.random)
        for _ in self.hypotheses:
            linked |= letters(*(x for x in self.hypotheses if letters(x) & linked))
        for x in self.nodes if self.moments else ():
            match x:
                case t.Derivative(body, moved) | t.At(body, moved):
                    pass
                case t.Optimum(body, letter) | t.Integral(body, letter):
                    moved = (letter,)
                case t.Moment(law=t.Distributed(outcome)):
                    body, moved = x, (outcome,)
                case _:
                    continue
            has_moment = any(each.law is None for each in find(t.Moment, body))
            if has_moment and linked.intersection(find(Letter, *moved)):
                return True
        return False

    @cached_property
    def equations(self) -> list[Statement]:
        """The hypotheses that chance will not meet."""
        return [x for x in self.hypotheses if is_equation(x)]

    @cached_property
    def landmarks(self) -> tuple[Any, ...]:
        """Values at and around the numbers in the claim, where its truth may change."""
        marks = [t.rational(x) for x in self.nodes if isinstance(x, t.Number | t.Divide)]
        near = (y for x in marks if x for y in (x, x + 1, -x, -x - 1, 2 * x, x / 2))
        return tuple(int(x) if x.denominator == 1 else x for x in dict.fromkeys(near))

    @cached_property
    def adjectives(self) -> dict[Letter, frozenset[str]]:
        """What each letter is said to be, or must be for the formulas to be defined."""
        found: dict[Any, set[str]] = defaultdict(set)
        for x in self.hypotheses:
            match x:
                case t.Property(subject, word) if _is_entire(subject):
                    found[letter_of(subject)].add(word)
                case t.Relation("=", t.Moment("V"), other) | t.Relation("=", other, t.Moment("V")):
                    for factor in t.factors(other):
                        _suggest(found, factor, "variance")
        for node in self.nodes:
            match node:
                case t.Call(function, argument) if function in _POSITIVE_ARGUMENT:
                    _suggest(found, argument, "nonnegative")
                case t.Power(base, exponent) if not is_whole(exponent):
                    _suggest(found, base, "variance")
                case t.Distribution(family, parameters):
                    for name, parameter in zip(t.FAMILIES[family], parameters, strict=False):
                        if name == "trials":
                            _suggest(found, parameter, "integer", "nonnegative")
                        elif name in ("p", "variance", "rate", "shape") or family == "Poisson":
                            _suggest(found, parameter, "chance" if name == "p" else "variance")
        return {letter: frozenset(found[letter]) for letter in self.letters}

    @cached_property
    def conditioners(self) -> list[Letter]:
        """The letters that are conditioned on or inverted. They get the simplest laws."""
        given = [g for x in self.nodes for g in getattr(x, "given", ())]
        return find(Letter, *given, *(x for x in self.nodes if is_inverse(x)))

    def order(self, variant: int) -> list[tuple[Letter | None, list[Statement]]]:
        """The letters in an order to settle them, each with the hypotheses that it completes.

        The order is built from its end, where the letters that are easiest to solve for stand.
        """
        if variant not in self._orders:
            jitter = Random(variant)
            left, pending, stages = self.letters[::-1], self.hypotheses, []
            while left:
                equations = [x for x in self.equations if any(x is y for y in pending)]
                spread = 12 * bool(variant)
                letter = min(
                    left, key=lambda x: self._cost(x, equations) + spread * jitter.random()
                )
                left.remove(letter)
                stages.append((letter, [x for x in pending if letter in free_letters(x)]))
                pending = [x for x in pending if letter not in free_letters(x)]
            self._orders[variant] = [(None, pending), *reversed(stages)]
        return self._orders[variant]

    def _cost(self, letter: Letter, equations: list[Statement]) -> float:
        own = [x for x in equations if letter in free_letters(x)]
        if not own:
            return 9
        words = self.adjectives[letter]
        cost: float = len(own) + 2 * bool(words) + 3 * (letter in self.conditioners)
        cost += 12 * bool(words & {"integer", "binary"})
        room = 3 ** sum(size != 1 for size in letter.sizes)
        for x in own:
            if isinstance(x, t.Distributed):
                cost += 0 if letter in letters(x.outcome) else 100
                continue
            cost += min(3 * (degree(x, letter) - 1), 10)
            if letter in self.random and is_averaged(x, letter):
                continue
            cost += 8 * (_count(x) > room) + 3 * (letter not in self.random and self._varies(x))
        return cost

    def _varies(self, x: Written) -> bool:
        if isinstance(x, t.Moment) and x.law is None:
            return bool(x.given)
        return x in self.random or any(map(self._varies, x.children))


def _suggest(found: dict[Any, set[str]], x: Written, *words: str) -> None:
    for word in words if _is_entire(x) else ():
        if word == "variance":
            word = "positive" if x.is_number else "positive definite"
        found[letter_of(x)].add(f"likely {word}")


def _is_entire(x: Written) -> bool:
    """Whether a formula is a letter, or stands for each of its members or entries."""
    return letter_of(x) is not None and all(isinstance(p, t.Index) for p in places_of(x))


def _count(x: Statement) -> int:
    """About how many scalar equations a statement makes."""
    x = x.statement if isinstance(x, t.ForAll) else x
    return 3 ** (len(free_indices(x)) + max(sum(k != 1 for k in c.shape) for c in x.children))


def is_inverse(x: Written) -> bool:
    return isinstance(x, t.Power) and not x.is_number and (t.rational(x.exponent) or 0) < 0


def is_equation(x: Statement) -> bool:
    match x:
        case t.ForAll(statement):
            return is_equation(statement)
        case t.Property(subject, word):
            return word in ranges.EQUATIONS and not _is_entire(subject)
        case t.Relation():
            return adjective(x) == "zero"
    return isinstance(x, t.Distributed)


@lru_cache(maxsize=2000)
def is_averaged(x: Written, letter: Letter) -> bool:
    return any(each.law is None and letter in letters(each) for each in find(t.Moment, x))


@lru_cache(maxsize=20_000)
def free_letters(x: Written) -> frozenset[Letter]:
    """The letters whose values matter."""
    inside: tuple[Written, ...]
    outside: tuple[Written, ...]
    match x:
        case Letter():
            return frozenset({x})
        case t.At(body, set_, settings):
            bound, inside, outside = set_, (body,), settings
        case t.Moment(_, operands, _, t.Distributed(outcome, distribution)):
            bound, inside, outside = (outcome,), operands, (distribution,)
        case t.Integral(body, variable):
            bound, inside, outside = (variable,), (body,), ()
        case t.ForAll(statement, over, conditions):
            bound, inside, outside = over, (statement, *conditions), ()
        case _:
            return frozenset().union(*map(free_letters, x.children))
    hidden = {letter_of(each) for each in bound if _is_entire(each)}
    within = frozenset().union(*map(free_letters, (*inside, *bound))) - hidden
    return within.union(*map(free_letters, outside))


@lru_cache(maxsize=20_000)
def degree(x: Written, letter: Letter) -> float:
    """A bound on the degree of a formula in a letter."""
    if letter not in letters(x):
        return 0
    degrees = [degree(child, letter) for child in x.children]
    match x:
        case Letter():
            return 1
        case t.Moment(given=given) if letter in find(Letter, *given):
            return math.inf
        case t.Multiply() | t.Moment("Cov"):
            return sum(degrees)
        case t.Power(_, t.Number(value)) if value.denominator == 1:
            return degrees[0] * max(int(value), 1)
        case t.Moment("V") | t.Product() | t.Call("det"):
            return 2 * max(degrees)
        case t.Divide():
            return math.inf if degrees[1] else degrees[0]
        case t.Power() | t.Call() if getattr(x, "function", "") not in ("tr", "diag"):
            return math.inf
    return max(degrees)


@lru_cache(maxsize=20_000)
def concrete(x: Written) -> Any:
    """With a cubic for each unspecified function, and a normal curve for each density.

    The coefficients are the entries of a new letter, which is sampled and solved for like any.
    """
    match x:
        case t.Distribution("density", (t.Function() as f,)):
            mean, rows = _cubic(f, f.arguments[1:]), f.arguments[0].rows
            if rows == 1:
                return t.Distribution("normal", (mean, t.ONE))
            ones = t.Filled("ones", (rows, sp.S.One))
            return t.Distribution("normal", (mean * ones, t.identity(rows)))
        case t.Function(_, (outcome, *rest), True) if not outcome.is_number:
            r = fresh_index(outcome.rows, [x], "r")
            gap = t.Entry(concrete(outcome), (r,)) - _cubic(x, tuple(rest))
            return t.Product(t.Call("normal_pdf", gap), (r,))
        case t.Function(_, (outcome, *rest), True):
            return t.Call("normal_pdf", concrete(outcome) - _cubic(x, tuple(rest)))
        case t.Function(_, arguments):
            return _cubic(x, arguments)
    return x.map(concrete)


def coefficients_of(function: t.Function) -> Letter:
    return Letter(function.name, (), "constant", ranges=(sp.Integer(5),))


def _cubic(function: t.Function, arguments: tuple[Written, ...]) -> Written:
    c = coefficients_of(function)
    xs = [_blend(concrete(each)) for each in arguments]
    if not xs:
        return c[1]
    blend = sum((k * x for k, x in enumerate(xs[1:], 2)), xs[0])
    return c[1] + c[2] * blend + (c[3] * xs[0] * xs[-1] + c[4] * blend**2 + c[5] * blend**3) / 20


def _blend(x: Written) -> Written:
    """One number that depends on each entry."""
    if x.is_number:
        return x
    r, c = fresh_index(x.rows, [x], "r"), fresh_index(x.columns, [x], "c")
    return t.Sum(r * c * c * t.Entry(x, (r, c)), (r, c))
