"""Matrices as letters: products, transposes, traces and inverses, and the equations they obey.

A trace, a 1 x 1 product or a reciprocal is a scalar letter, so it commutes with everything.
An inverse is a new letter G with SG = GS = I. Nothing else about it is assumed.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import count, pairwise

import sympy as sp

from lib.symbolic.matrices.polynomials import (
    Polynomial,
    collect,
    monomial,
    multiply,
    subtract,
    total,
)
from lib.symbolic.matrices.reading import Shape, Symbols
from lib.symbolic.matrices.rewriting import MAX_TERMS, TOO_LARGE, Rewriter, Rule
from lib.symbolic.protocol import Budget, Undecided
from lib.symbolic.trees import exact

ONE = sp.S.One


@dataclass(frozen=True)
class Letter:
    """A matrix: its shape, and the letter of its transpose."""

    rows: sp.Expr
    columns: sp.Expr
    transpose: str


class Algebra:
    """The letters of one proof and everything known about them.

    Attributes
    ----------
    letters
        The matrix letters.
    traces
        For each scalar letter that is a trace or a 1 x 1 product, the word inside it.
    sources
        For every letter, the symbols that it depends on. Expectations need this.
    """

    def __init__(self, budget: Budget) -> None:
        self.rewriter = Rewriter(budget, self._consequences)
        self.letters: dict[str, Letter] = {}
        self.traces: dict[str, str] = {}
        self.sources: dict[str, Symbols] = {}
        self._named: dict[Hashable, str] = {}
        self._codes = map(chr, count(ord("A")))

    def matrix(
        self, key: Hashable, shape: Shape, sources: Symbols = frozenset(), symmetric: bool = False
    ) -> str:
        """Return the matrix letter for `key`, making it and its transpose on first use."""
        if key not in self._named:
            letter = self._named[key] = next(self._codes)
            flipped = letter if symmetric else next(self._codes)
            self.letters[letter] = Letter(shape[0], shape[1], flipped)
            self.letters[flipped] = Letter(shape[1], shape[0], letter)
            self.sources[letter] = self.sources[flipped] = sources
        return self._named[key]

    def scalar(self, key: Hashable, sources: Symbols = frozenset()) -> str:
        """Return the scalar letter for `key`, making it on first use."""
        if key not in self._named:
            self._named[key] = next(self._codes)
            self.sources[self._named[key]] = sources
        return self._named[key]

    def size(self, dimension: sp.Expr) -> Polynomial:
        """Return a dimension, such as p + q, as a polynomial."""
        if dimension.is_Number:
            return monomial(coefficient=exact(dimension))
        if dimension.is_Add:
            return total(map(self.size, dimension.args))
        if dimension.is_Mul:
            return self.product(*map(self.size, dimension.args))
        return monomial(scalars=self.scalar(dimension))

    def depends(self, polynomial: Polynomial) -> Symbols:
        """Return the symbols that a polynomial depends on."""
        return frozenset().union(*(self.sources[x] for w, s in polynomial for x in w + s))

    def product(self, *factors: Polynomial) -> Polynomial:
        """Multiply in order, simplifying along the way."""
        result = monomial()
        for factor in factors:
            if len(result) * len(factor) > MAX_TERMS:
                raise Undecided(TOO_LARGE)
            result = self.simplify(multiply(result, factor))
        return result

    def simplify(self, polynomial: Polynomial) -> Polynomial:
        """Apply the known rules, after which each 1 x 1 product inside a word becomes a scalar."""
        while True:
            polynomial = self.rewriter.reduce(polynomial)
            loops = [loop for word, _ in polynomial for loop in self.split(word)[1]]
            if not loops:
                return polynomial
            for loop in loops:
                self._name_loop(loop)

    def flip(self, word: str) -> str:
        """Transpose a word: (AB)' = B'A'."""
        return "".join(self.letters[letter].transpose for letter in reversed(word))

    def transpose(self, polynomial: Polynomial) -> Polynomial:
        """Transpose each term."""
        return collect(((self.flip(w), s), c) for (w, s), c in polynomial.items())

    def split(self, word: str) -> tuple[str, list[str], str]:
        """Cut a word wherever the dimension is 1: into a column, 1 x 1 *loops*, and a row."""
        cuts = [i + 1 for i, letter in enumerate(word) if self.letters[letter].columns is ONE]
        if word and self.letters[word[0]].rows is ONE:
            cuts.insert(0, 0)
        if not cuts:
            return word, [], ""
        return word[: cuts[0]], [word[i:j] for i, j in pairwise(cuts)], word[cuts[-1] :]

    def trace(self, polynomial: Polynomial, dimension: sp.Expr = ONE) -> Polynomial:
        """Return the trace of a square polynomial. The trace of a 1 x 1 is its one entry."""
        return self.rewriter.reduce(self._trace_terms(self.simplify(polynomial), dimension))

    def reciprocal(self, scalar: Polynomial) -> Polynomial:
        """Return 1/s as a letter t with st = 1. The caller vouches that s is not zero."""
        if set(scalar) == {("", "")}:
            return monomial(coefficient=1 / scalar["", ""])
        letter = self.scalar(("reciprocal", frozenset(scalar.items())), self.depends(scalar))
        self.rewriter.add(subtract(multiply(scalar, monomial(scalars=letter)), monomial()))
        return monomial(scalars=letter)

    def rotate_traces(self) -> bool:
        """Rewrite each trace from every starting point, as tr(AB) = tr(BA). Report any news."""
        is_news = False
        for letter, word in list(self.traces.items()):
            if self.letters[word[0]].rows is ONE:
                continue
            for rotation in [*_rotations(word), *_rotations(self.flip(word))]:
                for rule in [rule for rule in self.rewriter.rules if rule.word]:
                    if rotation.startswith(rule.word):
                        # A short word is rewritten one rule at a time, so no rotation is missed.
                        take_trace = self._trace_terms if len(word) <= 4 else self.trace
                        rewritten = rule.rewrite(rotation, rule.scalars, 0)
                        trace = take_trace(rewritten, self.letters[rotation[0]].rows)
                        same = multiply(monomial("", letter), monomial("", rule.scalars))
                        is_news |= self.rewriter.add(subtract(same, trace))
        return is_news

    def trace_rules(self) -> None:
        """Take the trace of each square rule, which links traces that no rewriting reaches."""
        for rule in [rule for rule in self.rewriter.rules if rule.word]:
            rows = self.letters[rule.word[0]].rows
            if rows is not ONE and rows == self.letters[rule.word[-1]].columns:
                self.rewriter.add(self._trace_terms(rule.equation(), rows))

    def _trace_terms(self, polynomial: Polynomial, dimension: sp.Expr) -> Polynomial:
        return total(
            multiply(monomial("", scalars, coefficient), self._trace(word, dimension))
            for (word, scalars), coefficient in polynomial.items()
        )

    def _trace(self, word: str, dimension: sp.Expr) -> Polynomial:
        if not word:
            return self.size(dimension)
        for rotation in _rotations(word):
            if self.letters[rotation[0]].rows is ONE:
                return self.simplify(monomial(rotation))
        word = min(*_rotations(word), *_rotations(self.flip(word)))
        return monomial(scalars=self._trace_letter(word))

    def _name_loop(self, loop: str) -> None:
        letter = self._trace_letter(min(loop, self.flip(loop)))
        self.rewriter.add(subtract(monomial(loop), monomial(scalars=letter)))

    def _trace_letter(self, word: str) -> str:
        letter = self.scalar(("trace", word), self.depends(monomial(word)))
        self.traces[letter] = word
        return letter

    def _consequences(self, rule: Rule) -> list[Polynomial]:
        """Return the transposed equation and, as AB = I implies BA = I for square A, those too."""
        equations = [self.transpose(rule.equation())]
        if rule.word and not rule.scalars and set(rule.replacement) == {("", "")}:
            equations += [
                subtract(monomial(rotation), rule.replacement)
                for rotation in _rotations(rule.word)
                if self.letters[rotation[0]].rows == self.letters[rule.word[0]].rows
            ]
        return equations


def _rotations(word: str) -> Iterable[str]:
    return (word[i:] + word[:i] for i in range(len(word)))
