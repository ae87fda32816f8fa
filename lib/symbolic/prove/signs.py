"""The signs that a scalar can have, as a subset of {-1, 0, 1}."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from lib.symbolic.budget import Budget
from lib.symbolic.prove.atoms import Place
from lib.symbolic.prove.fractions import Fractions
from lib.symbolic.prove.polynomials import ONE, Coefficient, Polynomial, monomial

Sign = frozenset[int]

ANY, NONZERO = frozenset({-1, 0, 1}), frozenset({-1, 1})
POSITIVE, NONNEGATIVE = frozenset({1}), frozenset({0, 1})
NEGATIVE, NONPOSITIVE = frozenset({-1}), frozenset({-1, 0})
OF_RELATION = {">": POSITIVE, ">=": NONNEGATIVE, "<": NEGATIVE, "<=": NONPOSITIVE, "!=": NONZERO}
OF_PROPERTY = {
    "positive": POSITIVE,
    "nonnegative": NONNEGATIVE,
    "negative": NEGATIVE,
    "nonpositive": NONPOSITIVE,
    "nonzero": NONZERO,
    "probability": POSITIVE,
    "binary": NONNEGATIVE,
}

_ALWAYS_POSITIVE = ("dimension", "position", "pi", "exp", "gamma", "normal_cdf")
_NEVER_NEGATIVE = ("abs", "before", "rank")


class Fact(NamedTuple):
    """That a scalar has a sign, at every value of some dummies."""

    value: Polynomial
    sign: Sign
    over: list[Place]


class Signs(Fractions):
    """Signs from declarations, from hypotheses, and from the signs of terms and of factors."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.facts: list[Fact] = []
        self.entry_signs: dict[str, Sign] = {}  # for a matrix, the signs of all its entries
        self._atom_signs: dict[str, Sign] = {}

    def assume_sign(self, value: Polynomial, sign: Sign, over: list[Place]) -> None:
        """Record a sign, and what it shows about the factors."""
        self.facts.append(Fact(value, sign, over))
        number, factors = self.factored(value)
        signs = {factor: self.sign(factor, depth=1) for factor in factors}
        unknown = [factor for factor in factors if signs[factor] not in (POSITIVE, NEGATIVE)]
        if len(unknown) == 1 and factors[unknown[0]] % 2:
            others = [raised(signs[x], factors[x]) for x in factors if x not in unknown]
            self.facts.append(Fact(unknown[0], reduce(times, others, scaled(sign, number)), over))
        elif 0 not in sign:
            self.facts += [Fact(factor, NONZERO, over) for factor in unknown]
        self._atom_signs.clear()

    def sign(self, value: Polynomial, depth: int = 2) -> Sign:
        """The signs that a scalar can have. Depth is the most facts to add up."""
        found = self._bounded(value, depth)
        if len(found) > 1 and len(value) > 1:
            number, factors = self.factored(value)
            signs = [raised(self._bounded(x, depth), power) for x, power in factors.items()]
            found &= reduce(times, signs, scaled(POSITIVE, number))
        return found

    def _bounded(self, value: Polynomial, depth: int) -> Sign:
        """Take away a multiple of a fact, and see whether what is left has the same sign."""
        found = reduce(plus, (self._term(s, c) for (_, s), c in value.items()), frozenset({0}))
        if len(found) == 1 or not depth:
            return found
        for fact, sign in self._facts_about(value):
            self.budget.tick()
            shared = [term for term in fact if term in value and term[1]]
            for ratio in dict.fromkeys(Fraction(value[term]) / fact[term] for term in shared):
                found &= plus(scaled(sign, ratio), self._bounded(value - fact * ratio, depth - 1))
                if len(found) <= 1:
                    return found
        return found

    def _facts_about(self, value: Polynomial) -> list[tuple[Polynomial, Sign]]:
        chars = "".join(sorted(value.atoms))
        return self.remembered(("facts", chars, len(self.facts)), lambda: [*self._facts(chars)])

    def _facts(self, chars: str) -> Iterator[tuple[Polynomial, Sign]]:
        atoms = [self.atoms[char] for char in chars]
        for char, atom in zip(chars, atoms, strict=True):
            if atom.operation in ("dimension", "position"):
                yield monomial(scalars=char) - ONE, NONNEGATIVE
            elif atom.operation in ("normal_cdf", "before") or self.tie(char):
                is_strict = atom.operation == "normal_cdf"
                yield ONE - monomial(scalars=char), POSITIVE if is_strict else NONNEGATIVE
        outlines = {atom.outline for atom in atoms}
        for fact in list(self.facts):
            general = self.simplify(fact.value)
            if not any(self.atoms[char].outline in outlines for char in general.atoms):
                continue
            places = set().union(*map(self.mentioned, atoms)) if fact.over else set()
            for chosen in self.assignments(fact.over, places):
                yield self.substitute(general, dict(zip(fact.over, chosen, strict=True))), fact.sign

    def _term(self, scalars: str, coefficient: Coefficient) -> Sign:
        signs = (raised(self.atom_sign(char), scalars.count(char)) for char in set(scalars))
        return reduce(times, signs, scaled(POSITIVE, coefficient))

    def atom_sign(self, char: str) -> Sign:
        if char not in self._atom_signs:
            self._atom_signs[char] = ANY  # in case a fact leads back to this atom
            self._atom_signs[char] = self._natural_sign(char)
            if not self.atoms[char].shape:
                self._atom_signs[char] = self._bounded(monomial(scalars=char), 1)
        return self._atom_signs.get(char, ANY)

    def _natural_sign(self, char: str) -> Sign:
        atom = self.atoms[char]
        if atom.operation in _ALWAYS_POSITIVE:
            return POSITIVE
        match atom.operation, atom.arguments:
            case "function", (_, _, True, ()):  # a density
                return POSITIVE
            case "reciprocal", (factor,):
                return self.sign(factor, depth=1) & NONZERO
            case (("root" | "abs"), (inside, *_)):
                return NONNEGATIVE if 0 in self.sign(inside, depth=1) else POSITIVE
            case "log", (inside,):  # of the absolute value
                is_positive = self.sign(inside, depth=1) <= NONNEGATIVE
                return self.sign(inside - ONE, depth=1) if is_positive else ANY
            case (("sum" | "mean" | "integral"), (body, *_)):
                return averaged(self.sign(body, depth=1))
            case "product", (body, included, _):
                inside = self.sign(body, depth=1) | (POSITIVE if included != ONE else frozenset())
                return inside | {1} if -1 in inside else inside
            case (("loop" | "trace"), _):
                return self._word_sign(self.word_in(char, atom.operation))
        return NONNEGATIVE if atom.operation in _NEVER_NEGATIVE else ANY

    def _word_sign(self, word: str) -> Sign:
        """The sign of a loop or trace, from those of the entries or because it is B'B."""
        signs = [self.entry_signs.get(char, ANY) for char in word if char not in self.unit_places]
        found = reduce(times, map(averaged, signs)) if signs else NONNEGATIVE
        if len(word) <= 3 and len(signs) == 1 and self.rows(word) == 1:
            found = signs[0]  # it is one entry
        return found & NONNEGATIVE if word == self.flip(word) and not len(word) % 2 else found


def plus(first: Sign, second: Sign) -> Sign:
    sums = [(a, b) for a in first for b in second]
    return ANY if any(a * b < 0 for a, b in sums) else frozenset(a or b for a, b in sums)


def times(first: Sign, second: Sign) -> Sign:
    return frozenset(a * b for a in first for b in second)


def scaled(sign: Sign, number: Coefficient) -> Sign:
    return times(sign, frozenset({(number > 0) - (number < 0)}))


def raised(sign: Sign, power: int) -> Sign:
    """The signs of a whole power. What is divided by is not zero."""
    return frozenset(a ** abs(power) for a in sign if a or power > 0)


def averaged(sign: Sign) -> Sign:
    """The signs of a sum, or a mean, of terms that have these."""
    return plus(sign, sign)
