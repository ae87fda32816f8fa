"""Partitioned matrices.

Let E_i be the columns of the identity that belong to block i, so that E_i'E_i = I, E_i'E_j = 0
and the sum of the E_i E_i' is I. A partitioned matrix is then the ordinary polynomial
sum E_i A_ij E_j', whatever the nesting, and E_i' A E_j reads a block back.
"""

from __future__ import annotations

from functools import cmp_to_key, lru_cache
from itertools import accumulate, combinations, pairwise, product
from typing import NamedTuple

import sympy as sp

from lib.symbolic.budget import Budget
from lib.symbolic.prove.atoms import FIXED, Place
from lib.symbolic.prove.functions import Functions
from lib.symbolic.prove.polynomials import ONE, ZERO, Polynomial, monomial, total
from lib.symbolic.prove.signs import NONNEGATIVE, POSITIVE
from lib.symbolic.syntax.tree import Size


class Span(NamedTuple):
    """The positions after `start` and up to `stop`, out of `length`."""

    length: Size
    start: Size
    stop: Size

    @property
    def size(self) -> Size:
        return self.stop - self.start


def spans(sizes: list[Size]) -> list[Span]:
    """The spans of consecutive blocks."""
    edges = list(accumulate(sizes, initial=sp.S.Zero))
    return [Span(edges[-1], start, stop) for start, stop in pairwise(edges)]


@lru_cache(maxsize=4096)
def at_most(a: Size, b: Size) -> bool:
    """Whether a <= b is certain, given only that each dimension is at least 1."""
    gap = b - a
    slopes = {term: c for term, c in gap.as_coefficients_dict().items() if term != 1}
    is_increasing = all(term.is_Symbol and c > 0 for term, c in slopes.items())
    return is_increasing and bool(gap.xreplace(dict.fromkeys(slopes, sp.S.One)) >= 0)


class Blocks(Functions):
    """The selectors E_i, and columns of ones."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.selectors: dict[Span, str] = {}
        self._ones: dict[Size, str] = {}

    def unit(self, place: Place) -> str:
        is_new = self.known("unit", place) is None
        word = super().unit(place)
        if word and is_new:
            if place.kind == FIXED:
                self._register(Span(place.size, place.label - 1, place.label), word)
            if ones := self._ones.get(place.size):
                self.rewriter.add(monomial(self.flip(word) + ones) - ONE)
        return word

    def ones(self, size: Size) -> str:
        """A column of ones."""
        if size != 1 and size not in self._ones:
            word = self._ones[size] = self.pattern("ones", (size,), self.ones, (size, sp.S.One))
            self.entry_signs[word] = self.entry_signs[self.flip(word)] = POSITIVE
            self.rewriter.add(monomial(self.flip(word) + word) - self.size(size))
            for char, place in list(self.unit_places.items()):
                if place.size == size and self.atoms[char].is_transposed:
                    self.rewriter.add(monomial(char + word) - ONE)
            for span in [span for span in self.selectors if span.length == size]:
                self._select_ones(span)
        return self._ones.get(size, "")

    def _select_ones(self, span: Span) -> None:
        picked = self.flip(self.selectors[span]) + self._ones[span.length]
        self.rewriter.add(monomial(picked) - monomial(self.ones(span.size)))

    def selector(self, span: Span) -> str:
        if span.size == span.length:
            return ""
        if span.size == 1:
            return self.unit(Place(FIXED, span.stop, span.length))
        if span not in self.selectors:
            shape = span.length, span.size
            word = self.pattern("selector", tuple(span), lambda *x: self.selector(Span(*x)), shape)
            self.entry_signs[word] = self.entry_signs[self.flip(word)] = NONNEGATIVE
            self._register(span, word)
        return self.selectors[span]

    def _register(self, span: Span, word: str) -> None:
        """Record how a new selector meets the others."""
        others = dict(self.selectors)
        self.selectors[span] = word
        self.rewriter.add(monomial(self.flip(word) + word) - ONE)
        if span.length in self._ones:
            self._select_ones(span)
        for other, char in others.items():
            is_apart = at_most(span.stop, other.start) or at_most(other.stop, span.start)
            if other.length == span.length and is_apart:
                self.rewriter.add(monomial(self.flip(word) + char))
            self._nest(span, other)
            self._nest(other, span)
        if span.length.is_Integer:
            singles = spans([sp.S.One] * min(span.length, len(self.selectors) + 1))
            if all(each in self.selectors for each in singles) and len(singles) == span.length:
                self._complete(singles)

    def _nest(self, outer: Span, inner: Span) -> None:
        """A block of a block is a block."""
        if outer.length == inner.length:
            if not (at_most(outer.start, inner.start) and at_most(inner.stop, outer.stop)):
                return
            whole = inner
            part = Span(outer.size, inner.start - outer.start, inner.stop - outer.start)
        elif outer.size == inner.length:
            whole = Span(outer.length, outer.start + inner.start, outer.start + inner.stop)
            part = inner
        else:
            return
        joined = self.selector(outer) + self.selector(part)
        self.rewriter.add(monomial(joined) - monomial(self.selector(whole)))
        picked = self.flip(self.selector(outer)) + self.selector(whole)
        self.rewriter.add(monomial(picked) - monomial(self.selector(part)))

    def _complete(self, partition: list[Span]) -> None:
        words = [self.selector(span) for span in partition]
        self.rewriter.add(total(monomial(word + self.flip(word)) for word in words) - ONE)

    def assemble(
        self, grid: list[list[Polynomial]], rows: list[Span], columns: list[Span]
    ) -> Polynomial:
        """The matrix that has these blocks."""
        self._complete(rows)
        self._complete(columns)
        blocks = (
            monomial(self.selector(row)) * grid[i][j] * monomial(self.flip(self.selector(column)))
            for (i, row), (j, column) in product(enumerate(rows), enumerate(columns))
        )
        return self.simplify(total(blocks))

    def block(self, matrix: Polynomial, row: Span, column: Span) -> Polynomial:
        left, right = self.flip(self.selector(row)), self.selector(column)
        return self.simplify(monomial(left) * matrix * monomial(right)) if matrix else ZERO

    def partition(self, matrix: Polynomial, length: Size) -> list[Span]:
        """The blocks into which the selectors in a matrix cut one of its sides."""
        used = {char for word, _ in matrix for char in word + self.flip(word)}
        edges = {sp.S.Zero, length}
        for span, char in self.selectors.items():
            if char in used and span.length == length:
                edges |= {span.start, span.stop}
        # An edge such as the 1 in e_1 may be the length itself, which would leave an empty block.
        if not all(at_most(a + 1, b) or at_most(b + 1, a) for a, b in combinations(edges, 2)):
            return spans([length])
        ordered = sorted(edges, key=cmp_to_key(lambda a, b: -1 if at_most(a, b) else 1))
        found = [Span(length, start, stop) for start, stop in pairwise(ordered)]
        self._complete(found)
        return found

    def pieces(
        self, matrix: Polynomial, rows: Size, columns: Size
    ) -> list[tuple[Polynomial, Size, Size]]:
        """The blocks of a matrix, each with its shape. It is zero exactly when they all are."""
        cuts = product(self.partition(matrix, rows), self.partition(matrix, columns))
        return [(self.block(matrix, row, column), row.size, column.size) for row, column in cuts]
