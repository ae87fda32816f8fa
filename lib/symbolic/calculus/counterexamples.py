"""Trying a claim at small sizes and exact values."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.arithmetic import Term, Undefined, Value, exact, power
from lib.symbolic.calculus.averages import example
from lib.symbolic.calculus.expansion import Expansion
from lib.symbolic.calculus.families import FAMILIES
from lib.symbolic.calculus.intervals import sign
from lib.symbolic.calculus.scope import Scope, common_shape, compares, free_indices, scope_of
from lib.symbolic.protocol import Budget, Claim, Counterexample, Evidence, Undecided

_FRACTIONS = [Fraction(*pair) for pair in [(1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (1, 5)]]
_WHOLE = [Fraction(k) for k in (1, 2, 3, 4, 5)]
_SIGNED = [Fraction(k) for k in (1, 2, 3, -1, -2, -3)]
_ANY = [*_SIGNED, Fraction(0), *_FRACTIONS, *(-each for each in _FRACTIONS)]
# A pool is tried only when those before it led outside the domain.
_POOLS = [_SIGNED, _WHOLE, _FRACTIONS, _ANY, _WHOLE + _FRACTIONS, _ANY] * 3
_SIZES = [(1,), (2,), (3, 2, 1), (2, 3)]  # of the first dimension, the second, and so on in turn
# These are tried only while every point so far has had a coincidence of sizes, such as n = p.
_MORE_SIZES = [(3,), *itertools.permutations((1, 2, 3)), (4, 2), (2, 4), (5, 3), (3, 5)]
_SIGNS = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}


def search(claim: Claim, budget: Budget) -> Evidence:
    """Look for a point at which the sides differ, and for one at which both are defined."""
    scope, generator = scope_of(claim), random.Random(0)
    common_shape(claim.lhs, claim.rhs)
    bounds = [x for each in claim.given if each.is_Relational for x in each.args if x.is_Integer]
    beyond = [(int(x) + k,) for x in bounds if 0 < x <= 30 for k in (0, 1, 2)]
    evidence, trials = Evidence(), itertools.count()
    for number, pattern in enumerate(_SIZES + _MORE_SIZES + beyond if scope.sizes else _SIZES * 2):
        sizes: dict[sp.Basic, int] = dict(zip(scope.sizes, itertools.cycle(pattern)))
        if scope.sizes and number >= len(_SIZES) and evidence.including(sizes) == evidence:
            continue
        for whole in _indices(claim, scope, sizes, pattern == (2,), generator):
            for pool in [_ANY] * (next(trials) % 3 == 2) + _POOLS:
                point = _Point(scope, whole, pool, generator, budget)
                if (differs := point.separates(claim)) is None:
                    continue
                point.scope = _at_every_index(claim, scope)
                if differs and point.separates(claim):
                    point.shrink(claim)
                    lhs, rhs = (exact(point.value(side)) for side in (claim.lhs, claim.rhs))
                    return Evidence(True, Counterexample(point.shown(claim), lhs, rhs))
                evidence = evidence.including(sizes)
                break
    return evidence


def _at_every_index(claim: Claim, scope: Scope) -> Scope:
    """Beside a sum, y_i = 1 may be meant for every i, so a counterexample must meet it for all."""
    if not claim.whole.has(nodes.Repeated, sp.Sum, sp.Product):
        return scope
    compared = [each for each in claim.given if compares(each, scope.free)]
    loose = free_indices(sp.Tuple(*claim.given)) - free_indices(sp.Tuple(*compared))
    loose -= {side for each in compared for side in each.args}
    ranges = {index: size for index, size in scope.free.items() if index in loose}
    return replace(scope, universal=scope.universal | ranges)


def _indices(
    claim: Claim,
    scope: Scope,
    sizes: dict[sp.Basic, int],
    is_thorough: bool,
    generator: random.Random,
) -> Iterator[dict[sp.Basic, int]]:
    """Every choice of the free indices at these sizes, or else one for each pattern of ties."""
    if not all(_fits(size, value) for size, value in sizes.items()):
        return
    ranges = [scope.values(size, sizes)[:500] for size in scope.free.values()]
    choices = list(itertools.islice(itertools.product(*ranges), 500))
    if not is_thorough:
        generator.shuffle(choices)
    seen = set()
    for choice in choices:
        whole = sizes | dict(zip(scope.free, choice, strict=True))
        ties = choice if is_thorough else tuple(map(choice.index, choice))
        known = [each.xreplace(whole) for each in claim.given if compares(each, whole)]
        if ties not in seen and all(known):
            seen.add(ties)
            yield whole


class _Point:
    """Values for the letters, each drawn when it is first needed."""

    def __init__(
        self,
        scope: Scope,
        whole: dict[sp.Basic, int],
        pool: list[Fraction],
        generator: random.Random,
        budget: Budget,
    ) -> None:
        self.scope, self.whole, self.pool = scope, whole, pool
        self.generator, self.budget = generator, budget
        self.values: dict[tuple[sp.Basic, tuple[int, ...]], Value] = {}

    def lookup(self, letter: sp.Basic, cell: tuple[int, ...]) -> Value:
        key = letter, tuple(sorted(cell)) if self.scope.is_symmetric(letter) else cell
        if key not in self.values:
            options = ([x for x in pool if _fits(letter, x)] for pool in (self.pool, _ANY))
            if not (allowed := next(filter(None, options), None)):
                raise Undefined
            self.values[key] = self.generator.choice(allowed)
        return self.values[key]

    def value(self, expr: sp.Basic) -> Any:
        return self._value(expr, self.whole)

    def separates(self, claim: Claim) -> bool | None:
        """Whether the sides certainly differ here, or None if the claim says nothing here."""
        try:
            self.satisfy(claim.given)
            return any(map(sign, _differences(self.value(claim.lhs), self.value(claim.rhs))))
        except Undefined:
            return None

    def shrink(self, claim: Claim) -> None:
        """Turn values into 0 or 1 while the sides still differ, for checking by hand."""
        for key, simple in itertools.product(list(self.values)[:20], (0, 1)):
            before = dict(self.values)
            if before[key] not in (0, simple) and _fits(key[0], simple):
                self.values[key] = simple
                if not self.separates(claim):
                    self.values = before

    def satisfy(self, given: tuple[sp.Basic, ...]) -> None:
        """Make each equation true by solving for one value, then test every hypothesis."""
        ranges = (self.scope.values(x, self.whole) for x in self.scope.universal.values())
        places = [
            dict(zip(self.scope.universal, x, strict=True)) for x in itertools.product(*ranges)
        ]
        relations, inverses = [], []
        for hypothesis in given:
            if isinstance(hypothesis, sp.Rel):
                relations += [(hypothesis, self.whole | place) for place in places]
            elif getattr(hypothesis, "function", None) == sp.Q.invertible:
                inverses.append(sp.Inverse(*hypothesis.arguments))
            elif not self._is_built_in(hypothesis):
                raise Undecided("among sums, a hypothesis must be an equation or an inequality")
        solved: set[Any] = set()
        for relation, whole in relations:
            for entry in range(len(self._gaps(relation, whole)) if relation.rel_op == "==" else 0):
                self._solve(lambda: self._gaps(relation, whole)[entry], solved)  # noqa: B023
        for relation, whole in relations:
            if any(
                _exact_sign(x) not in _SIGNS[relation.rel_op] for x in self._gaps(relation, whole)
            ):
                raise Undefined
        for inverse in inverses:
            self.value(inverse)

    def shown(self, claim: Claim) -> dict[sp.Basic, Any]:
        """The point as a student would write it."""
        shown: dict[sp.Basic, Any] = {key: sp.Integer(value) for key, value in self.whole.items()}
        for letter, cell in sorted(self.values, key=lambda key: (key[0].name, key[1])):
            if letter.is_Matrix:
                shown[letter] = exact(self.value(letter))
            else:
                shown[sp.IndexedBase(letter)[cell] if cell else letter] = exact(
                    self.values[letter, cell]
                )
        for call in sp.ordered(sp.Tuple(claim.lhs, claim.rhs).atoms(AppliedUndef)):
            arguments = sp.symbols(f"u_1:{len(call.args) + 1}")
            shown[call.func(*arguments)] = exact(
                example(call.func, *(Term("leaf", x) for x in arguments))
            )
        return shown

    def _is_built_in(self, hypothesis: sp.Basic) -> bool:
        if isinstance(hypothesis, sp.AppliedPredicate) and hypothesis.function == sp.Q.symmetric:
            return isinstance(hypothesis.arguments[0], sp.MatrixSymbol)
        return hypothesis in (nodes.Exchange(), sp.true)

    def _gaps(self, relation: sp.Basic, whole: dict[sp.Basic, int]) -> list[Value]:
        return _differences(*(self._value(side, whole) for side in relation.args))

    def _solve(self, gap: Any, solved: set[Any]) -> None:
        """Move one value by a secant step, which is exact if the equation is linear in it."""
        if (before := gap()) == 0:
            return
        for key in [key for key in self.values if key not in solved]:
            old = self.values[key]
            self.values[key] = old + 1
            if sign(slope := gap() - before):
                self.values[key] = new = old - before * power(slope, -1)
                if _fits(key[0], new) and _exact_sign(gap()) == 0:
                    solved.add(key)
                    return
            self.values[key] = old
        raise Undefined

    def _value(self, expr: sp.Basic, whole: dict[sp.Basic, int]) -> Any:
        expansion = Expansion(whole, self.lookup, self.budget)
        result = expansion.value(expr)
        for kind, needed in expansion.needs:
            if kind in FAMILIES:
                met = all(each is sp.true for each in FAMILIES[kind].allows(*map(exact, needed)))
            else:
                met = sign(needed) in ((1,) if kind == "positive" else (1, -1))
            if not met:
                raise Undefined
        return result


@lru_cache(maxsize=4096)
def _fits(letter: sp.Basic, number: Value) -> bool:
    """Whether a value is one that the letter was declared to take."""
    value = exact(number)
    if isinstance(letter, nodes.Chance) and not 0 < value < 1:
        return False
    declared = letter.assumptions0 if isinstance(letter, sp.Symbol) else {}
    return all(getattr(value, f"is_{name}") == fact for name, fact in declared.items())


def _exact_sign(number: Value) -> int | None:
    return sign(number) or (0 if number == 0 or sp.expand(exact(number)) == 0 else None)


def _differences(lhs: Any, rhs: Any) -> list[Value]:
    left, right = (side.flat if isinstance(side, np.ndarray) else [side] for side in (lhs, rhs))
    return [a - b for a, b in itertools.zip_longest(left, right, fillvalue=0)]
