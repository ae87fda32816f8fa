"""Inverses, determinants and square roots of matrices.

An inverse is a new letter G with SG = GS = I, and nothing else about it is assumed. Each block of
the inverse of a partitioned matrix is a new letter too, so no pivot block need be invertible.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import product

import sympy as sp

from lib.symbolic.errors import Undecided
from lib.symbolic.prove.blocks import Span
from lib.symbolic.prove.polynomials import (
    ONE,
    ZERO,
    Polynomial,
    common_scalars,
    divided,
    leading,
    monomial,
    total,
    without_matrices,
)
from lib.symbolic.prove.sums import Sums
from lib.symbolic.syntax.tree import Size

Grid = list[list[Polynomial]]


class Inverses(Sums):
    """Functions of a square matrix. Each caller vouches that the function is defined."""

    def inverse(self, matrix: Polynomial, size: Size) -> Polynomial:
        if not (matrix := self.simplify(matrix)):
            raise Undecided("a matrix that is inverted is zero")
        scale, factors = self.square_factors(matrix, size)
        inverses = [self._inverse(factor, size) for factor in reversed(factors)]
        return self.product(self.reciprocal(scale), *inverses)

    def square_factors(self, matrix: Polynomial, size: Size) -> tuple[Polynomial, list[Polynomial]]:
        """A matrix as a scalar times a product of square matrices, with no reciprocal in them."""
        words = {word for word, _ in matrix}
        if len(words) > 1:
            above, below = self.cleared(matrix)
            common, number = common_scalars(above), leading(above)
            divisors = [self.whole_power(factor, -power) for factor, power in below.items()]
            scale = self.product(monomial("", common, number), *divisors)
            return scale, [divided(above, common) * (1 / number)]
        factors, run = list[Polynomial](), ""
        for char in "".join(words):
            run += char
            if self.columns(char) == size:
                factors, run = [*factors, monomial(run)], ""
        return without_matrices(matrix), factors

    def _inverse(self, matrix: Polynomial, size: Size) -> Polynomial:
        if inverted := self._inverted_in(matrix):
            return inverted
        if all(self.is_diagonal(char) for word, _ in matrix for char in word):
            (place,) = self.general_entry(matrix, size, sp.S.One)[1]
            return self.tabulated(self.reciprocal(self.entry(matrix, place, place)), [place] * 2)
        cuts = self.partition(matrix, size)
        grid = [[self.block(matrix, row, column) for column in cuts] for row in cuts]
        if all(cut.size == 1 for cut in cuts):
            scale = self.reciprocal(self._expanded(grid))
            places = range(len(cuts))
            adjugate = [[self._cofactor(grid, j, i) for j in places] for i in places]
            return self.product(scale, self.assemble(adjugate, cuts, cuts))
        turned = self.simplify(self.transpose(matrix))
        if turned != matrix and self.known("inverse", turned, size, *cuts[0][1:], *cuts[0][1:]):
            return self.transpose(self._inverse(turned, size))
        return self._new_inverse(matrix, grid, cuts, symmetric=turned == matrix)

    def _inverted_in(self, matrix: Polynomial) -> Polynomial | None:
        """The matrix of which this is the inverse, if it is one."""
        word = matrix.term[0] if matrix.term else ""
        if len(word) != 1 or not (atom := self.atoms[word]).is_whole_inverse:
            return None
        return self.transpose(atom.arguments[0]) if atom.is_transposed else atom.arguments[0]

    def is_diagonal(self, char: str) -> bool:
        atom = self.atoms[char]
        return atom.operation == "table" and len(atom.arguments[1]) > len(atom.own)

    def _new_inverse(
        self, matrix: Polynomial, grid: Grid, cuts: list[Span], symmetric: bool
    ) -> Polynomial:
        size, places = cuts[0].length, range(len(cuts))
        is_new = not self.known("inverse", matrix, size, *cuts[0][1:], *cuts[0][1:])

        def letter(i: int, j: int) -> Polynomial:
            if symmetric and i > j:
                return self.transpose(letter(j, i))
            key = matrix, size, *cuts[i][1:], *cuts[j][1:]
            shape, is_symmetric = (cuts[i].size, cuts[j].size), symmetric and i == j
            return self.atom(
                "inverse", key, self._inverse_block, shape=shape, symmetric=is_symmetric
            )

        letters = [[letter(i, j) for j in places] for i in places]
        for (a, b), i, j in product([(grid, letters), (letters, grid)] * is_new, places, places):
            entry = total(a[i][k] * b[k][j] for k in places)
            self.rewriter.add(self.simplify(entry) - (ONE if i == j else ZERO))
        return self.assemble(letters, cuts, cuts)

    def _inverse_block(self, matrix: Polynomial, size: Size, *edges: Size) -> Polynomial:
        row, column = Span(size, *edges[:2]), Span(size, *edges[2:])
        return self.block(self.inverse(matrix, size), row, column)

    def _expanded(self, grid: Grid) -> Polynomial:
        """The determinant of a matrix of scalars."""
        terms = (self.product(x, self._cofactor(grid, 0, j)) for j, x in enumerate(grid[0]) if x)
        return total(terms)

    def _cofactor(self, grid: Grid, i: int, j: int) -> Polynomial:
        minor = [row[:j] + row[j + 1 :] for row in grid[:i] + grid[i + 1 :]]
        return (self._expanded(minor) if minor else ONE) * (-1) ** (i + j)

    def determinant(self, matrix: Polynomial, size: Size) -> Polynomial:
        if not (matrix := self.simplify(matrix)):
            return ZERO
        scale, factors = self.square_factors(matrix, size)
        scaled = self.symbolic_power(scale, self.size(size))
        return self.product(scaled, *(self._determinant(factor, size) for factor in factors))

    def _determinant(self, matrix: Polynomial, size: Size) -> Polynomial:
        if inverted := self._inverted_in(matrix):
            return self.reciprocal(self.determinant(inverted, size))
        cuts = self.partition(matrix, size)
        if all(cut.size == 1 for cut in cuts):
            return self._expanded([[self.block(matrix, a, b) for b in cuts] for a in cuts])
        turned = self.simplify(self.transpose(matrix))
        key = turned if self.known("det", turned, size) else matrix
        return self.atom("det", (key, size), self.determinant)

    def matrix_root(self, matrix: Polynomial, size: Size) -> Polynomial:
        """The semidefinite square root of a semidefinite matrix."""
        if not any(word for word, _ in matrix):
            return self.power(matrix, Fraction(1, 2))
        root = self.atom(
            "matrix root",
            (matrix, size),
            self.matrix_root,
            shape=(size, size),
            symmetric=True,
            equations=lambda root: [root * root - matrix],
        )
        return self.simplify(root)

    def matrix_rank(self, matrix: Polynomial, rows: Size, columns: Size) -> Polynomial:
        return self.atom("rank", (matrix, rows, columns), self.matrix_rank) if matrix else ZERO
