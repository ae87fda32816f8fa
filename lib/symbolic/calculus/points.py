"""A point of the search: exact values for the letters, made to meet the hypotheses."""

import itertools
import random
from dataclasses import dataclass, field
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
from lib.symbolic.calculus.scope import Scope
from lib.symbolic.protocol import Budget, Claim, Undecided

_FRACTIONS = [Fraction(*pair) for pair in [(1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (1, 5)]]
_WHOLE = [Fraction(k) for k in (1, 2, 3, 4, 5)]
_SIGNED = [Fraction(k) for k in (1, 2, 3, -1, -2, -3)]
ANY = [*_SIGNED, Fraction(0), *_FRACTIONS, *(-each for each in _FRACTIONS)]
# A pool is tried only when those before it led outside the domain.
POOLS = [_SIGNED, _WHOLE, _FRACTIONS, ANY, _WHOLE + _FRACTIONS, ANY] * 3
_SIGNS = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}


@dataclass
class Point:
    """Values for the letters, each drawn when it is first needed."""

    scope: Scope
    whole: dict[sp.Basic, int]
    pool: list[Fraction]
    generator: random.Random
    budget: Budget
    values: dict[tuple[sp.Basic, tuple[int, ...]], Value] = field(default_factory=dict)

    def lookup(self, letter: sp.Basic, cell: tuple[int, ...]) -> Value:
        """The value of a letter, or of one of its entries."""
        key = letter, tuple(sorted(cell)) if self.scope.is_symmetric(letter) else cell
        if key not in self.values:
            options = ([x for x in pool if fits(letter, x)] for pool in (self.pool, ANY))
            if not (allowed := next(filter(None, options), None)):
                raise Undefined
            self.values[key] = self.generator.choice(allowed)
        return self.values[key]

    def value(self, expr: sp.Basic) -> Any:
        """The value of a formula, or `Undefined` if it has none here."""
        return self._value(expr, self.whole)

    def separates(self, claim: Claim) -> bool | None:
        """Whether the sides certainly differ here, or None if the claim says nothing here."""
        try:
            self._satisfy(claim.given)
            return any(map(sign, _differences(self.value(claim.lhs), self.value(claim.rhs))))
        except Undefined:
            return None

    def shrink(self, claim: Claim) -> None:
        """Turn values into 0 or 1 while the sides still differ, for checking by hand."""
        for key, simple in itertools.product(list(self.values)[:20], (0, 1)):
            before = dict(self.values)
            if before[key] not in (0, simple) and fits(key[0], simple):
                self.values[key] = simple
                if not self.separates(claim):
                    self.values = before

    def _satisfy(self, given: tuple[sp.Basic, ...]) -> None:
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
            if relation.rel_op == "==":
                for entry in range(len(self._gaps(relation, whole))):
                    self._solve(relation, whole, entry, solved)
        for relation, whole in relations:
            if not _SIGNS[relation.rel_op].issuperset(
                map(_exact_sign, self._gaps(relation, whole))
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
                entry = sp.IndexedBase(letter)[cell] if cell else letter
                shown[entry] = exact(self.values[letter, cell])
        for call in sp.ordered(sp.Tuple(claim.lhs, claim.rhs).atoms(AppliedUndef)):
            arguments = sp.symbols(f"u_1:{len(call.args) + 1}")
            formula = example(call.func, *(Term("leaf", x) for x in arguments))
            shown[call.func(*arguments)] = exact(formula)
        return shown

    def _is_built_in(self, hypothesis: sp.Basic) -> bool:
        if isinstance(hypothesis, sp.AppliedPredicate) and hypothesis.function == sp.Q.symmetric:
            return isinstance(hypothesis.arguments[0], sp.MatrixSymbol)
        return hypothesis in (nodes.Exchange(), sp.true)

    def _gaps(self, relation: sp.Basic, whole: dict[sp.Basic, int]) -> list[Value]:
        return _differences(*(self._value(side, whole) for side in relation.args))

    def _solve(
        self, equation: sp.Eq, whole: dict[sp.Basic, int], entry: int, solved: set[Any]
    ) -> None:
        """Move one value by a secant step, which is exact if the equation is linear in it."""

        def gap() -> Value:
            return self._gaps(equation, whole)[entry]

        if (before := gap()) == 0:
            return
        for key in [key for key in self.values if key not in solved]:
            old = self.values[key]
            self.values[key] = old + 1
            if sign(slope := gap() - before):
                self.values[key] = new = old - before * power(slope, -1)
                if fits(key[0], new) and _exact_sign(gap()) == 0:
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
def fits(letter: sp.Basic, number: Value) -> bool:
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
