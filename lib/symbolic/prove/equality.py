"""Proving an equation for every size: rewrite the difference of its sides to zero."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from lib.symbolic.prove.hypotheses import Hypotheses
from lib.symbolic.prove.polynomials import Polynomial
from lib.symbolic.syntax.tree import Shape, Size, Written

_MOST_RULES = 200  # derived in one proof; the identities of regression take a few dozen at most
_SQUARES = "a real matrix whose squares sum to zero is zero"

Piece = tuple[Polynomial, Size, Size]


class Equality(Hypotheses):
    """Deciding that a polynomial is zero."""

    def vanishes(self, value: Polynomial, shape: Shape = (), most: int = _MOST_RULES) -> bool:
        """Whether a value is shown to be zero, by deriving at most so many rules."""
        rows, columns = shape or (sp.S.One, sp.S.One)
        pieces = self._left(self.pieces(value, rows, columns))
        for _ in self._news(most) if pieces else ():
            if not (pieces := self._left(pieces)):
                break
        if pieces and most and self.has_equations:
            grams = [(self.product(self.transpose(x), x), size, size) for x, _, size in pieces]
            if not self._left(grams):
                self.rules[_SQUARES] = None
                return True
        return not pieces

    def is_zero(self, formula: Written, most: int = _MOST_RULES) -> bool:
        """The same of a plain formula."""
        return self.vanishes(self.value(formula), formula.shape, most)

    def _left(self, pieces: list[Piece]) -> list[Piece]:
        """The pieces that are not yet seen to be zero."""
        simplified = [(self.simplify(value), rows, columns) for value, rows, columns in pieces]
        return [piece for piece in simplified if not self._is_plainly_zero(*piece)]

    def _is_plainly_zero(self, value: Polynomial, rows: Size, columns: Size) -> bool:
        value = self.simplify(self.collapse(value))
        if not value or not self.simplify(self.cleared(value)[0]):
            return True
        if any(word for word, _ in value) and any(self.atoms[x].own for x in value.atoms):
            return self._is_plainly_zero(
                self.general_entry(value, rows, columns)[0], sp.S.One, sp.S.One
            )
        return False

    def _news(self, most: int) -> Iterator[None]:
        """Derive consequences, the cheapest first, and stop at each point worth another look."""
        if not most:
            return
        if self.rebuild():
            yield
        if self.has_equations:
            self.introduce_inverses()
            yield
        for _ in range(2):
            derived, batch = 0, 1
            while derived < most:
                found = sum(self.rewriter.derive() for _ in range(batch))
                if not self.rebuild() and not found:
                    break
                derived, batch = derived + batch, 1 + derived // 4
                yield
            if not any(atom.operation == "trace" for atom in self.atoms.values()):
                return
            self.trace_rules()
            most //= 4
            yield
