"""Trying a claim at small sizes and exact values."""

import itertools
import random
from collections.abc import Iterator
from functools import cache
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.expansion import Expansion, Undefined, example
from lib.symbolic.calculus.families import family_of
from lib.symbolic.calculus.intervals import sign
from lib.symbolic.calculus.scope import Scope, common_shape, compares, scope_of
from lib.symbolic.protocol import Budget, Claim, Evidence, Undecided
from lib.symbolic.verdict import Counterexample

_FRACTIONS = [sp.Rational(*pair) for pair in [(1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (1, 5)]]
_WHOLE = [sp.Integer(k) for k in (1, 2, 3, 4, 5)]
_SIGNED = [sp.Integer(k) for k in (1, 2, 3, -1, -2, -3)]
_ANY = [*_SIGNED, sp.S.Zero, *_FRACTIONS, *(-each for each in _FRACTIONS)]
# A pool is tried only when those before it led outside the domain.
_POOLS = [_SIGNED, _WHOLE, _FRACTIONS, _ANY, _WHOLE + _FRACTIONS, _ANY] * 3
_SIZES = [(2, 2), (3, 2), (1, 1), (2, 3)]  # of the first dimension, the second, and so on in turn
_SIGNS = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}


def search(claim: Claim, budget: Budget) -> Evidence:
    """Look for a point at which the sides differ, and for one at which both are defined."""
    scope, generator = scope_of(claim), random.Random(0)
    common_shape(claim.lhs, claim.rhs)
    witnessed = False
    for whole in _sizes_and_indices(claim, scope, budget, generator):
        for pool in _POOLS:
            point = _Point(scope, whole, pool, generator, budget)
            try:
                point.satisfy(claim.given)
                lhs, rhs = point.value(claim.lhs), point.value(claim.rhs)
                differs = any(map(sign, _differences(lhs, rhs)))
            except Undefined:
                continue
            if differs:
                return Evidence(True, Counterexample(point.shown(claim), _tidy(lhs), _tidy(rhs)))
            witnessed = True
            break
    return Evidence(witnessed)


def _sizes_and_indices(
    claim: Claim, scope: Scope, budget: Budget, generator: random.Random
) -> Iterator[dict[sp.Basic, int]]:
    """A few sizes and, for each, one choice of the free indices for every pattern of ties."""
    for number, pattern in enumerate(_SIZES if scope.sizes else _SIZES * 3):
        sizes: dict[sp.Basic, int] = dict(zip(scope.sizes, itertools.cycle(pattern)))
        if not all(_fits(size, sp.Integer(value)) for size, value in sizes.items()):
            continue
        ranges = [range(1, int(size.subs(sizes)) + 1) for size in scope.free.values()]
        choices = list(itertools.islice(itertools.product(*ranges), 500))
        if number:
            generator.shuffle(choices)
        seen = set()
        for choice in choices:
            whole = sizes | dict(zip(scope.free, choice, strict=True))
            ties = tuple(map(choice.index, choice)) if number else choice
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
        pool: list[sp.Expr],
        generator: random.Random,
        budget: Budget,
    ) -> None:
        self.scope, self.whole, self.pool = scope, whole, pool
        self.generator, self.budget = generator, budget
        self.values: dict[tuple[sp.Basic, tuple[int, ...]], sp.Expr] = {}

    def lookup(self, letter: sp.Basic, cell: tuple[int, ...]) -> sp.Expr:
        key = letter, tuple(sorted(cell)) if self.scope.is_symmetric(letter) else cell
        if key not in self.values:
            options = ([x for x in pool if _fits(letter, x)] for pool in (self.pool, _ANY))
            if not (allowed := next(filter(None, options), None)):
                raise Undefined
            self.values[key] = self.generator.choice(allowed)
        return self.values[key]

    def value(self, expr: sp.Basic) -> Any:
        return self._value(expr, self.whole)

    def satisfy(self, given: tuple[sp.Basic, ...]) -> None:
        """Make each equation true by solving for one value, then test every hypothesis."""
        ranges = (range(1, int(x.subs(self.whole)) + 1) for x in self.scope.universal.values())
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
                shown[letter] = self.value(letter)
            else:
                shown[sp.IndexedBase(letter)[cell] if cell else letter] = self.values[letter, cell]
        for call in sp.ordered(sp.Tuple(claim.lhs, claim.rhs).atoms(AppliedUndef)):
            arguments = sp.symbols(f"u_1:{len(call.args) + 1}")
            shown[call.func(*arguments)] = example(call.func, *arguments)
        return shown

    def _is_built_in(self, hypothesis: sp.Basic) -> bool:
        if isinstance(hypothesis, sp.AppliedPredicate) and hypothesis.function == sp.Q.symmetric:
            return isinstance(hypothesis.arguments[0], sp.MatrixSymbol)
        return hypothesis in (nodes.Exchange(), sp.true)

    def _gaps(self, relation: sp.Basic, whole: dict[sp.Basic, int]) -> list[sp.Expr]:
        return _differences(*(self._value(side, whole) for side in relation.args))

    def _solve(self, gap: Any, solved: set[Any]) -> None:
        """Move one value by a secant step, which is exact if the equation is linear in it."""
        if (before := gap()) == 0:
            return
        for key in [key for key in self.values if key not in solved]:
            old = self.values[key]
            self.values[key] = old + 1
            if sign(slope := gap() - before):
                self.values[key] = new = sp.expand(old - before / slope)
                if _fits(key[0], new) and _exact_sign(gap()) == 0:
                    solved.add(key)
                    return
            self.values[key] = old
        raise Undefined

    def _value(self, expr: sp.Basic, whole: dict[sp.Basic, int]) -> Any:
        expansion = Expansion(whole, self.lookup, self.budget)
        result = expansion.value(expr)
        for kind, needed in set(expansion.needs):
            needed = needed.xreplace(expansion.varied)
            if kind == "allowed":
                met = all(each is sp.true for each in family_of(needed).allows(*needed.args[1:]))
            else:
                met = sign(needed) in ((1,) if kind == "positive" else (1, -1))
            if not met:
                raise Undefined
        return result


@cache
def _fits(letter: sp.Basic, value: sp.Expr) -> bool:
    """Whether a value is one that the letter was declared to take."""
    if isinstance(letter, nodes.Chance) and not 0 < value < 1:
        return False
    declared = letter.assumptions0 if isinstance(letter, sp.Symbol) else {}
    return all(getattr(value, f"is_{name}") == fact for name, fact in declared.items())


def _exact_sign(number: sp.Expr) -> int | None:
    return sign(number) or (0 if sp.expand(number) == 0 else None)


def _differences(lhs: Any, rhs: Any) -> list[sp.Expr]:
    left, right = (list(side) if side.is_Matrix else [side] for side in (lhs, rhs))
    return [a - b for a, b in itertools.zip_longest(left, right, fillvalue=0)]


def _tidy(value: Any) -> Any:
    return sp.ImmutableMatrix(value) if value.is_Matrix else value
