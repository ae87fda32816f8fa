"""Rank, and whether a matrix has an inverse."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from lib.symbolic.prove.definite import FEW_RULES, Shown, halves
from lib.symbolic.prove.order import Order
from lib.symbolic.prove.polynomials import ONE, ZERO, Polynomial, monomial
from lib.symbolic.prove.signs import NONNEGATIVE, NONZERO, POSITIVE
from lib.symbolic.syntax.tree import Size

_IDEMPOTENT = "the rank of an idempotent matrix is its trace"


class Rank(Order):
    """The rank of products and of idempotents."""

    def matrix_rank(self, matrix: Polynomial, rows: Size, columns: Size) -> Polynomial:
        if not (matrix := self.simplify(matrix)):
            return ZERO
        if self.has_full_rank(matrix, rows, columns):
            return self.size(columns)
        if self.has_full_rank(turned := self.simplify(self.transpose(matrix)), columns, rows):
            return self.size(rows)
        if rows == columns and self.vanishes(matrix * matrix - matrix, (rows, rows), FEW_RULES):
            self.rules[_IDEMPOTENT] = None
            return self.trace(matrix, rows)
        (word, scalars), *others = matrix
        if not others and 0 not in self.sign(monomial("", scalars)):
            matrix = monomial(min(word, self.flip(word)))
            if shorter := next(self._same_rank(word), None):
                return self._rank_of_word(shorter)
            rows, columns = self.shape(min(word, self.flip(word)))
        elif self.known("rank", turned, columns, rows):
            matrix, rows, columns = turned, columns, rows
        is_new = not self.known("rank", matrix, rows, columns)
        found = super().matrix_rank(matrix, rows, columns)
        for limit in self._limits_on_rank(matrix, rows, columns) if is_new else ():
            self.assume_sign(limit - found, NONNEGATIVE, [])
        return found

    def _rank_of_word(self, word: str) -> Polynomial:
        return self.matrix_rank(monomial(word), *self.shape(word))

    def _same_rank(self, word: str) -> Iterator[str]:
        """Shorter words: B for B'WB with W definite, and for AB if A has independent columns."""
        weight, design = halves(word)
        if design and word == self.flip(word) and 0 not in self.gram_sign(weight):
            yield design
        for turned in (word, self.flip(word)):
            yield from (turned[k:] for k in range(1, len(word)) if self.is_injective(turned[:k]))

    def _limits_on_rank(
        self, matrix: Polynomial, rows: Size, columns: Size
    ) -> Iterator[Polynomial]:
        yield from map(self.size, (rows, columns))
        words = [word for word, _ in matrix]
        if len(words) == 1:
            for k in range(1, len(words[0])):
                yield from map(self._rank_of_word, (words[0][:k], words[0][k:]))
        else:
            yield sum((self._rank_of_word(x) if x else self.size(rows) for x in words), ZERO)

    def why_invertible(self, matrix: Polynomial, size: Size, search: bool = True) -> Shown | None:
        """The reasons why a square matrix has an inverse, if any are found."""
        if not (matrix := self.simplify(matrix)):
            return None
        scale, factors = self.square_factors(matrix, size)
        reasons: tuple[str, ...] = ()
        for factor, own in [(scale, 1), *((x, size) for x in factors)]:
            if own != 1 and self._is_known_invertible(factor):
                continue
            is_symmetric = self.is_own_transpose(factor)
            shown = self.definite(factor, own, depth=2 if search else 0) if is_symmetric else None
            if shown and 0 not in shown.sign:
                reasons += shown.reasons
            elif search and (inverse := self._exhibited(matrix, size)):
                shown_as = f"{self.tex(matrix, size)} has the inverse {self.tex(inverse, size)}"
                return Shown(NONZERO, (shown_as,))
            else:
                return None
        return Shown(NONZERO, reasons)

    def _exhibited(self, matrix: Polynomial, size: Size) -> Polynomial | None:
        """A matrix at hand whose product with this one is the identity."""
        self.introduce_inverses()
        square = [char for char, atom in self.atoms.items() if atom.shape == (size, size)]
        for char in [x for x in square if self.atoms[x].operation in ("inverse", "letter")]:
            if self.vanishes(matrix * monomial(char) - ONE, (size, size), 4 * FEW_RULES):
                return monomial(char)
        return None

    def why_singular(self, matrix: Polynomial, size: Size) -> Shown | None:
        """Something that is not zero and that a square matrix sends to zero, or too low a rank."""
        tall = [char for char, atom in self.atoms.items() if atom.shape[:1] == (size,)]
        fitting = [x for x in tall if self.atoms[x].operation == "letter" and self.is_injective(x)]
        sides = matrix, self.transpose(matrix)
        for most, word, side in product((0, FEW_RULES), (self.ones(size), *fitting), sides):
            if self.vanishes(side * monomial(word), shape := self.shape(word), most):
                shown = self.phrase(monomial(word), shape).tex
                return Shown(POSITIVE, (f"its product with ${shown}$ is zero",))
        if self.sign(self.size(size) - self.matrix_rank(matrix, size, size)) == POSITIVE:
            return Shown(POSITIVE, ("its rank is below its size",))
        return None
