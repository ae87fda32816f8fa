"""Partitioned matrices, and inverses.

Let E_i be the columns of the identity that belong to block i, so that E_i'E_i = I, E_i'E_j = 0
and the sum of the E_i E_i' is I. A partitioned matrix is then the ordinary polynomial
sum E_i A_ij E_j', whatever the nesting, and E_i' A E_j reads a block back. An explicit matrix is
partitioned into single entries.

Each block of an inverse is a new letter, so no pivot block is ever assumed to be invertible.
"""

from functools import lru_cache
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import sympy as sp

from lib.symbolic.matrices.algebra import ONE, Algebra
from lib.symbolic.matrices.polynomials import (
    Polynomial,
    monomial,
    multiply,
    subtract,
    surround,
    total,
)
from lib.symbolic.matrices.reading import Shape

Grid = list[list[Polynomial]]


class Span(NamedTuple):
    """The positions from `start` up to `stop`, out of `length`."""

    length: sp.Expr
    start: sp.Expr
    stop: sp.Expr

    @property
    def size(self) -> sp.Expr:
        """The number of positions."""
        return self.stop - self.start


def spans(sizes: list[sp.Expr]) -> list[Span]:
    """Return the spans of consecutive blocks of the given sizes."""
    edges = list(accumulate(sizes, initial=sp.S.Zero))
    return [Span(edges[-1], start, stop) for start, stop in pairwise(edges)]


@lru_cache(maxsize=4096)
def at_most(a: sp.Expr, b: sp.Expr) -> bool:
    """Say whether a <= b is certain, given only that each symbol is at least 1."""
    gap = b - a
    slopes = {term: c for term, c in gap.as_coefficients_dict().items() if term != 1}
    is_increasing = all(term.is_Symbol and c > 0 for term, c in slopes.items())
    return is_increasing and bool(gap.xreplace(dict.fromkeys(slopes, ONE)) >= 0)


class Blocks:
    """The selectors E_i and the vectors of ones in one proof."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self._selectors: dict[Span, str] = {}
        self._ones: dict[sp.Expr, str] = {}

    def assemble(self, grid: Grid, rows: list[Span], columns: list[Span]) -> Polynomial:
        """Return the matrix that has these blocks."""
        self._complete(rows)
        self._complete(columns)
        return total(
            surround(self.selector(row), grid[i][j], self.algebra.flip(self.selector(column)))
            for (i, row), (j, column) in product(enumerate(rows), enumerate(columns))
        )

    def block(self, matrix: Polynomial, row: Span, column: Span) -> Polynomial:
        """Return one block of a matrix."""
        left, right = self.algebra.flip(self.selector(row)), self.selector(column)
        return self.algebra.simplify(surround(left, matrix, right))

    def pieces(self, matrix: Polynomial, shape: Shape) -> list[Polynomial]:
        """Return the blocks of a matrix, which is zero exactly when they all are."""
        rows, columns = (self._partition(matrix, length) for length in shape)
        return [self.block(matrix, row, column) for row, column in product(rows, columns)]

    def inverse(self, matrix: Polynomial, length: sp.Expr) -> Polynomial:
        """Return the inverse of a matrix that is assumed to have one."""
        algebra, parts = self.algebra, self._partition(matrix, length)
        grid = [[self.block(matrix, row, column) for column in parts] for row in parts]
        if all(part.size is ONE for part in parts):
            return self.assemble(self._inverse_by_cofactors(grid), parts, parts)
        matrix = algebra.simplify(matrix)
        key, sources = frozenset(matrix.items()), algebra.depends(matrix)
        symmetric = algebra.simplify(algebra.transpose(matrix)) == matrix

        def letter(row: Span, column: Span) -> str:
            if symmetric and parts.index(row) > parts.index(column):
                return algebra.flip(letter(column, row))
            shape = row.size, column.size
            return algebra.matrix((key, row, column), shape, sources, symmetric and row == column)

        blocks = [[monomial(letter(row, column)) for column in parts] for row in parts]
        indices = range(len(parts))
        for (a, b), i, j in product([(grid, blocks), (blocks, grid)], indices, indices):
            entry = total(multiply(a[i][k], b[k][j]) for k in indices)
            algebra.rewriter.add(algebra.simplify(subtract(entry, monomial(coefficient=i == j))))
        return self.assemble(blocks, parts, parts)

    def determinant(self, matrix: Polynomial, length: sp.Expr) -> Polynomial:
        """Return the determinant of an explicit matrix. Any other is a scalar of unknown value."""
        parts = self._partition(matrix, length)
        if all(part.size is ONE for part in parts):
            return self._determinant([[self.block(matrix, i, j) for j in parts] for i in parts])
        key = "determinant", length, frozenset(self.algebra.simplify(matrix).items())
        return monomial(scalars=self.algebra.scalar(key, self.algebra.depends(matrix)))

    def ones(self, length: sp.Expr) -> str:
        """Return the word for a column of ones, which has 1'1 = n and E_i'1 = 1."""
        if length is ONE:
            return ""
        if length not in self._ones:
            algebra = self.algebra
            ones = self._ones[length] = algebra.matrix(("ones", length), (length, ONE))
            algebra.rewriter.add(
                subtract(monomial(algebra.flip(ones) + ones), algebra.size(length))
            )
            for span in [span for span in self._selectors if span.length == length]:
                self._select_ones(span)
        return self._ones[length]

    def selector(self, span: Span) -> str:
        """Return the word for the columns of the identity in a span."""
        if span.size == span.length:
            return ""
        if span not in self._selectors:
            self._selectors[span] = self.algebra.matrix(span, (span.length, span.size))
            for other in list(self._selectors):
                self._relate(span, other)
                self._relate(other, span)
            if span.length in self._ones:
                self._select_ones(span)
        return self._selectors[span]

    def _relate(self, a: Span, b: Span) -> None:
        """Record what is certain about E_a E_b and E_a'E_b."""
        first, second = self.selector(a), self.selector(b)
        if a.size == b.length:
            self._equate(first + second, Span(a.length, a.start + b.start, a.start + b.stop))
        if a.length != b.length:
            return
        if at_most(a.stop, b.start):
            self.algebra.rewriter.add(monomial(self.algebra.flip(first) + second))
        elif at_most(a.start, b.start) and at_most(b.stop, a.stop):
            inner = Span(a.size, b.start - a.start, b.stop - a.start)
            self._equate(self.algebra.flip(first) + second, inner)

    def _equate(self, word: str, span: Span) -> None:
        self.algebra.rewriter.add(subtract(monomial(word), monomial(self.selector(span))))

    def _select_ones(self, span: Span) -> None:
        selected = self.algebra.flip(self.selector(span)) + self.ones(span.length)
        self.algebra.rewriter.add(subtract(monomial(selected), monomial(self.ones(span.size))))

    def _complete(self, parts: list[Span]) -> None:
        """Record that the parts cover every position once."""
        words = map(self.selector, parts)
        covered = total(monomial(word + self.algebra.flip(word)) for word in words)
        self.algebra.rewriter.add(subtract(covered, monomial()))

    def _partition(self, matrix: Polynomial, length: sp.Expr) -> list[Span]:
        """Cut a dimension at each known edge that can be put in order, if the matrix is cut."""
        known = {span: x for span, x in self._selectors.items() if span.length == length}
        ends = {x for word, _ in matrix if word for x in word[0] + self.algebra.flip(word[-1])}
        # An edge must have a position on each side of it, since no block may be empty.
        starts = [span.start for span in known]
        edges = [
            span.stop for span in known if span.stop in starts or at_most(span.stop + 1, length)
        ]
        cuts: list[sp.Expr] = []
        for edge in [] if ends.isdisjoint(known.values()) else edges:
            below = [cut for cut in cuts if at_most(cut + 1, edge)]
            above = [cut for cut in cuts if at_most(edge + 1, cut)]
            if len(below) + len(above) == len(cuts):
                cuts = [*below, edge, *above]
        return [Span(length, *pair) for pair in pairwise([sp.S.Zero, *cuts, length])]

    def _inverse_by_cofactors(self, grid: Grid) -> Grid:
        scale, indices = self.algebra.reciprocal(self._determinant(grid)), range(len(grid))
        return [
            [self.algebra.product(scale, self._cofactor(grid, j, i)) for j in indices]
            for i in indices
        ]

    def _determinant(self, grid: Grid) -> Polynomial:
        if not grid:
            return monomial()
        return total(
            self.algebra.product(entry, self._cofactor(grid, 0, j))
            for j, entry in enumerate(grid[0])
            if entry
        )

    def _cofactor(self, grid: Grid, i: int, j: int) -> Polynomial:
        minor = [row[:j] + row[j + 1 :] for row in grid[:i] + grid[i + 1 :]]
        return multiply(monomial(coefficient=(-1) ** (i + j)), self._determinant(minor))
