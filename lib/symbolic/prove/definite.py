"""Showing that a number is not negative, or a matrix semidefinite, by exhibiting a reason.

A sign here is also that of a symmetric matrix: positive means positive definite, and so on.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import sympy as sp

from lib.symbolic.prove.algebra import rotations
from lib.symbolic.prove.equality import Equality
from lib.symbolic.prove.polynomials import (
    ONE,
    ZERO,
    Polynomial,
    divided,
    monomial,
    rank,
    without,
)
from lib.symbolic.prove.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    Sign,
    plus,
    raised,
    scaled,
    times,
)
from lib.symbolic.syntax.tree import Size

OF_MATRIX = {
    "positive definite": POSITIVE,
    "positive semidefinite": NONNEGATIVE,
    "negative definite": NEGATIVE,
    "negative semidefinite": NONPOSITIVE,
}
FEW_RULES = 25
_ZERO_SIGN = frozenset({0})


class Shown(NamedTuple):
    """A sign, and the reasons for it."""

    sign: Sign
    reasons: tuple[str, ...] = ()


class Bound(NamedTuple):
    """A value that is known not to be negative, or to be semidefinite."""

    value: Polynomial
    size: Size
    shown: Shown

    @staticmethod
    def of(value: Polynomial, size: Size, *reasons: str, sign: Sign = NONNEGATIVE) -> Bound:
        """The bound that a value of one sign gives: itself, or its negative."""
        way = 1 if sign <= NONNEGATIVE else -1
        return Bound(value * way, size, Shown(scaled(sign, way), reasons))


class Definite(Equality):
    """Signs in the normal form: take away what is known to be positive until nothing is left."""

    bounds: tuple[Bound, ...] = ()

    def definite(self, value: Polynomial, size: Size, depth: int = 3) -> Shown:
        """The sign of a number or of a symmetric matrix."""
        value = self.simplify(self.collapse(value))
        if not value:
            return Shown(_ZERO_SIGN)
        if any(word for word, _ in value):
            scale, factors = self.square_factors(value, size)
            parts = [(scale, sp.S.One, 1), (self.product(*factors), size, 1)]
        else:
            number, powers = self.factored(value)
            parts = [(ONE * number, sp.S.One, 1), *((x, sp.S.One, k) for x, k in powers.items())]
        sign, reasons = POSITIVE, list[str]()
        for part, own, power in parts:
            if power % 2:
                is_scale = part is parts[0][0] and len(part) > 1
                shown = (self.definite if is_scale else self._either)(part, own, depth)
            else:
                shown = Shown(own_sign := self.sign(part))
                if own_sign >= NONZERO and power > 0:
                    shown = Shown(own_sign, (f"{self.tex(part)} is squared",))
            sign, reasons = times(sign, raised(shown.sign, power)), [*reasons, *shown.reasons]
        if sign >= NONZERO and len(parts) > 2 and size == 1:
            return self._either(value, size, depth)
        return Shown(sign & self.sign(value) if size == 1 else sign, tuple(reasons))

    def _either(self, value: Polynomial, size: Size, depth: int) -> Shown:
        value = self.simplify(value)
        for way in range(depth + 1):
            for direction in (1, -1):
                if shown := self._not_negative(value * direction, size, way):
                    if shown.sign == NONNEGATIVE and way < depth:  # perhaps it is even positive
                        shown = self._not_negative(value * direction, size, 1, POSITIVE) or shown
                    return Shown(scaled(shown.sign, direction), shown.reasons)
        return Shown(ANY)

    def _not_negative(
        self, value: Polynomial, size: Size, depth: int, wanted: Sign = NONNEGATIVE
    ) -> Shown | None:
        self.budget.tick()
        signs = {term: self._term_sign(*term, value[term]) for term in value}
        sign = reduce(plus, signs.values(), _ZERO_SIGN)
        if sign <= wanted:
            return Shown(sign, tuple(self._term_reasons(value)))
        if size == 1 and (known := self.sign(value)) <= wanted:
            return Shown(known, (f"{self.tex(value)} has its sign from the hypotheses",))
        if size != 1 and wanted != POSITIVE and self._is_projection(value):
            return Shown(NONNEGATIVE, (f"{self.tex(value, size)} is symmetric and idempotent",))
        doubtful = [term for term in value if -1 in signs[term]] or list(value)
        if not depth or not doubtful:
            return None
        target, tried = max(doubtful, key=rank), set()
        for bound in self._bounds_for(value, size):
            for scale in self._scales(value, target, bound.value):
                rest = self.simplify(self.collapse(value - scale * bound.value))
                strength = times(bound.shown.sign, self.sign(scale, depth=0))
                need = NONNEGATIVE if strength == POSITIVE else wanted
                if (rest, need) not in tried and len(rest) <= len(value) + 1:
                    tried.add((rest, need))
                    if shown := self._not_negative(rest, size, depth - 1, need):
                        reasons = bound.shown.reasons + shown.reasons
                        return Shown(plus(strength, shown.sign), reasons)
        return None

    def _scales(
        self, value: Polynomial, target: tuple[str, str], bound: Polynomial
    ) -> Iterator[Polynomial]:
        """The multiples of a bound, none negative, that cancel a term."""
        for (word, scalars), coefficient in bound.items():
            if word == target[0] and not without(scalars, target[1]):
                ratio = Fraction(value[target]) / coefficient
                scale = monomial("", without(target[1], scalars), ratio)
                if self.sign(scale, depth=0) <= NONNEGATIVE:
                    yield scale

    def _is_projection(self, value: Polynomial) -> bool:
        return len(value) < 20 and not self.simplify(value * self.transpose(value) - value)

    # One term.

    def _term_sign(self, word: str, scalars: str, coefficient: Fraction | int) -> Sign:
        return times(self._term(scalars, coefficient), self.gram_sign(word))

    def _term_reasons(self, value: Polynomial) -> Iterator[str]:
        for word, scalars in value:
            for each in (word, *map(self.word_in, scalars)):
                if each and each == self.flip(each):
                    size = self.rows(each)
                    form = "$B^\\top B$" if len(each) % 2 == 0 else "$B^\\top W B$"
                    shown = self.tex(self.simplify(monomial(each)), size)
                    yield f"{shown} has the form {form}" if each[1:] else f"{shown} is semidefinite"

    def _word_sign(self, word: str) -> Sign:
        turns = [word] if self.rows(word) == 1 else rotations(word)
        return reduce(frozenset.__and__, map(self.gram_sign, turns), super()._word_sign(word))

    def gram_sign(self, word: str) -> Sign:
        """The sign of a word of the form B'WB."""
        if word != self.flip(word):
            return ANY
        weight, design = halves(word)
        sign = self.atom_sign(weight) if weight else POSITIVE
        if sign >= NONZERO:
            return ANY
        if self.is_injective(design):
            return sign
        is_strict = 0 not in sign and self._is_known_invertible(monomial(word))
        return sign if is_strict else sign | {0}

    def _natural_sign(self, char: str) -> Sign:
        if not self.atoms[char].shape:
            return super()._natural_sign(char)
        atom, sign = self.atoms[char], ANY
        for value, _, adjective, over in self.properties:
            if not over and self.simplify(value) == monomial(char):
                sign &= OF_MATRIX.get(adjective, NONNEGATIVE if adjective == "idempotent" else ANY)
        if atom.operation == "inverse" and atom.arguments[2:4] == atom.arguments[4:]:
            inner = self.definite(atom.arguments[0], atom.arguments[1], depth=1).sign
            return sign & (ANY if inner >= NONZERO else inner & NONZERO)
        if self.is_diagonal(char):
            return sign & self.sign(atom.arguments[0])
        return sign & NONNEGATIVE if atom.operation == "matrix root" else sign

    # Rank.

    def _full_rank(self) -> Iterator[Polynomial]:
        """The matrices that are assumed to have independent columns, and their column blocks."""
        for value, (_, columns), adjective, over in self.properties:
            if adjective in ("full rank", "invertible", "orthogonal") or " definite" in adjective:
                whole = self.simplify(value)
                yield whole
                if adjective != "full rank":
                    yield self.simplify(self.transpose(whole))
                for cut in [] if over else self.partition(whole, columns):
                    yield self.simplify(whole * monomial(self.selector(cut)))

    def is_injective(self, word: str) -> bool:
        """Whether a word has independent columns, as each of its stretches then may."""
        if not word:
            return True
        known = {next(iter(value))[0] for value in self._full_rank() if value.term}
        known |= {x.word for x in self.rewriter.rules if not x.scalars and x.replacement.number}
        tails = {each[k:] for each in known for k in range(len(each))}  # if AB is, then B is
        last = self.atoms[word[-1]]
        is_picker = last.operation in ("unit", "selector", "ones") and not last.is_transposed
        is_inverse = last.is_whole_inverse
        is_weights = self.is_diagonal(word[-1]) and 0 not in self.sign(last.arguments[0])
        tails |= {word[-1]} if is_picker or is_inverse or is_weights else set()
        return any(word.endswith(tail) and self.is_injective(word[: -len(tail)]) for tail in tails)

    def _is_known_invertible(self, square: Polynomial) -> bool:
        if square.term and self.is_injective(square.term[0]):
            return True
        for value, (rows, columns), adjective, _ in self.properties:
            if adjective in ("invertible", "full rank") or " definite" in adjective:
                gram = value if rows == columns else self.transpose(value) * value
                factors = self.square_factors(self.simplify(gram), columns)[1]
                if square in factors or self.simplify(self.transpose(square)) in factors:
                    return True
        return False

    # What may be taken away.

    def _bounds_for(self, value: Polynomial, size: Size) -> Iterator[Bound]:
        pool = [Bound(self.simplify(x.value), *x[1:]) for x in [*self.bounds, *self._standing()]]
        yield from (bound for bound in pool if bound.size == size)
        if size == 1:
            for fact, sign in self._facts_about(value):
                if sign <= NONNEGATIVE or sign <= NONPOSITIVE:
                    way = 1 if sign <= NONNEGATIVE else -1
                    reason = f"{self.tex(fact * way)} is not negative by hypothesis"
                    yield Bound.of(fact, size, reason, sign=sign)
            yield from self._squares_of_scalars(value)
        words = [x for word, scalars in value for x in (word, *map(self.word_in, scalars))]
        grams = [word for word in words if word == self.flip(word)]
        tails = [x[k:] for x in grams for k in range((len(x) + 1) // 2, len(x))]
        for tail in dict.fromkeys(tails):
            if self.columns(tail) != size:
                continue
            for inner, rows, shown in pool:
                if rows == self.rows(tail):
                    around = self.simplify(monomial(self.flip(tail)) * inner * monomial(tail))
                    sign = shown.sign if self.is_injective(tail) else shown.sign | {0}
                    yield Bound(around, size, Shown(sign, shown.reasons))
            yield from self._square_around(value, size, tail)

    def _standing(self) -> Iterator[Bound]:
        """What is assumed to be semidefinite, and each annihilator whose inverse is at hand."""
        for value, (rows, _), adjective, over in list(self.properties):
            if adjective in OF_MATRIX and not over:
                reason = f"{self.tex(value, rows)} is {adjective}"
                yield Bound.of(value, rows, reason, sign=OF_MATRIX[adjective])
            elif adjective == "idempotent" and self.is_own_transpose(value):
                reason = f"{self.tex(ONE - value, rows)} is symmetric and idempotent"
                yield Bound.of(ONE - value, rows, reason)
        for char, atom in list(self.atoms.items()):
            if atom.is_whole_inverse and atom.arguments[0].term and atom.transpose == char:
                yield from self._annihilator(atom.arguments[0].term[0], char)

    def _annihilator(self, gram: str, inverse: str) -> Iterator[Bound]:
        """From (X'WX)^-1, the matrix W^-1 - X(X'WX)^-1 X', which is the annihilator if W is I."""
        weight, design = halves(gram)
        if gram == self.flip(gram) and design and self.gram_sign(weight) == POSITIVE:
            rows, hat = self.rows(design), monomial(design + inverse + self.flip(design))
            value = self.inverse(monomial(weight), rows) - hat
            form = "has the form $B^\\top W B$" if weight else "is symmetric and idempotent"
            yield Bound.of(value, rows, f"{self.tex(value, rows)} {form}")

    def _squares_of_scalars(self, value: Polynomial) -> Iterator[Bound]:
        """Complete the square in each scalar in which a value is quadratic."""
        for char in sorted(value.atoms, reverse=True):
            if max(scalars.count(char) for _, scalars in value) == 2:
                linear, square = _coefficient(value, char, 1), _coefficient(value, char, 2)
                if linear and self.sign(square) == POSITIVE:
                    root = monomial("", char) + self.product(linear, self.reciprocal(square * 2))
                    reason = f"{self.tex(self.simplify(root))} is squared"
                    yield Bound.of(self.product(square, root, root), sp.S.One, reason)

    def _square_around(self, value: Polynomial, size: Size, tail: str) -> Iterator[Bound]:
        """Complete the square in a word B: B'WB + B'h + h'B is (B + W^-1 h)'W(B + W^-1 h) - ..."""
        head, weight, cross = self.flip(tail), ZERO, ZERO
        for (word, scalars), coefficient in value.items():
            forms = [(word, scalars)] if word else []
            for char in scalars if size == 1 else "":
                loop = self.word_in(char)
                forms += [(x, without(scalars, char)) for x in (loop, self.flip(loop))]
            for whole, rest in [form for form in forms if form[0].startswith(head)][:1]:
                inside = whole[len(head) :]
                if inside.endswith(tail):
                    weight += monomial(inside[: -len(tail)], rest, coefficient)
                else:
                    cross += monomial(inside, rest, Fraction(coefficient, 2 if size == 1 else 1))
        rows = self.rows(tail)
        weight = self.simplify((weight + self.transpose(weight)) * Fraction(1, 2))
        if cross and weight and self.definite(weight, rows, depth=0).sign == POSITIVE:
            root = self.simplify(monomial(tail) + self.inverse(weight, rows) * cross)
            shown = self.phrase(root, (rows, size)).tex
            reason = f"completing the square leaves $B^\\top W B$ with $B = {shown}$"
            yield Bound.of(self.product(self.transpose(root), weight, root), size, reason)


def halves(word: str) -> tuple[str, str]:
    """The W and the B of a word B'WB, in which W is one matrix or none."""
    half, odd = divmod(len(word), 2)
    return word[half : half + odd], word[half + odd :]


def _coefficient(value: Polynomial, char: str, power: int) -> Polynomial:
    """What multiplies one power of a scalar."""
    kept = {term: c for term, c in value.items() if term[1].count(char) == power}
    return divided(Polynomial(kept), char * power)
