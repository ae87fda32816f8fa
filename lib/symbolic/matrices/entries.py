"""Sums over the entries of matrices, which is how SymPy writes ``(u.T * A * v)[0, 0]``.

An index i stands for the unit vector e_i, so that A[i, j] = e_i' A e_j. Summing over i turns
e_i e_i' into the identity, and a lone e_i into a vector of ones.
"""

import sympy as sp

from lib.symbolic.matrices.algebra import ONE, Algebra
from lib.symbolic.matrices.blocks import Blocks, Span, at_most
from lib.symbolic.matrices.polynomials import Polynomial, monomial, surround, total, without
from lib.symbolic.protocol import Undecided


class Entries:
    """The unit vectors of one proof. `lengths` holds the range of each index of summation."""

    def __init__(self, algebra: Algebra, blocks: Blocks, lengths: dict[sp.Basic, sp.Expr]) -> None:
        self.algebra = algebra
        self.blocks = blocks
        self.lengths = lengths

    def entry(
        self, matrix: Polynomial, indices: tuple[sp.Expr, ...], shape: tuple[sp.Expr, ...]
    ) -> Polynomial:
        """Return the entry in the given row and column."""
        row, column = map(self._unit, indices, shape)
        return self.algebra.simplify(surround(self.algebra.flip(row), matrix, column))

    def sum(self, summand: Polynomial, indices: list[sp.Basic]) -> Polynomial:
        """Sum a scalar over the whole range of each index."""
        for index in indices:
            summand = total(
                self.algebra.product(monomial(coefficient=c), self._sum_product(scalars, index))
                for (_, scalars), c in self.algebra.trace(summand).items()
            )
        return summand

    def _unit(self, index: sp.Expr, length: sp.Expr) -> str:
        if self.lengths.get(index) == length:
            key = "unit", index
            return (
                "" if length is ONE else self.algebra.matrix(key, (length, ONE), frozenset([index]))
            )
        if index.is_Integer and index >= 0 and at_most(index + 1, length):
            return self.blocks.selector(Span(length, index, index + 1))
        raise Undecided(
            f"the index {index} is neither summed over all rows nor valid at every size"
        )

    def _sum_product(self, scalars: str, index: sp.Basic) -> Polynomial:
        algebra, length = self.algebra, self.lengths[index]
        unit = self._unit(index, length)
        varying = "".join(x for x in scalars if index in algebra.sources[x])
        loops = [algebra.traces.get(x, "") for x in varying]
        # Each loop is turned to end with the unit vector, which is then cut off.
        loops = [loop if loop.endswith(unit) else algebra.flip(loop) for loop in loops]
        rows = [loop[:-1] for loop in loops]
        both = [row.startswith(algebra.flip(unit)) for row in rows]
        inner = "".join(row[is_both:] for row, is_both in zip(rows, both, strict=True))
        is_plain = all(loop.endswith(unit) for loop in loops) and index not in algebra.depends(
            monomial(inner)
        )
        if not is_plain or len(rows) + sum(both) > 2:
            raise Undecided(f"the sum over {index} is not a product of matrices")
        if not rows:
            result = algebra.size(length)
        elif both[0]:
            result = algebra.trace(monomial(rows[0][1:]), length)
        else:
            column = algebra.flip(rows[1]) if rows[1:] else self.blocks.ones(length)
            result = monomial(rows[0] + column)
        return algebra.product(result, monomial(scalars=without(scalars, varying)))
