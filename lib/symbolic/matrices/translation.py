"""From SymPy's expression trees to polynomials."""

from collections.abc import Callable

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.matrices.algebra import Algebra
from lib.symbolic.matrices.blocks import Blocks, spans
from lib.symbolic.matrices.entries import Entries
from lib.symbolic.matrices.moments import Moments
from lib.symbolic.matrices.polynomials import Polynomial, monomial, subtract, total
from lib.symbolic.matrices.reading import (
    MAX_POWER,
    SCALAR,
    Reading,
    is_matrix,
    matrix_symbols,
    shape,
)
from lib.symbolic.nodes import ConstantMatrix, Covariance, MatrixExpectation, ScalarExpectation
from lib.symbolic.protocol import Budget, Undecided
from lib.symbolic.trees import exact, grid


class Translator:
    """Turns expressions into polynomials, noting in `assumed` each inverse and divisor met."""

    def __init__(self, reading: Reading, budget: Budget) -> None:
        self.reading = reading
        self.algebra = Algebra(budget)
        self.blocks = Blocks(self.algebra)
        self.entries = Entries(self.algebra, self.blocks, reading.indices)
        self.moments = Moments(self.algebra, [reading.known(x) for x in reading.moments])
        self.assumed: dict[sp.Basic, None] = {}
        self._indexed = {x.parent for x in reading.nodes if isinstance(x, MatrixElement)}
        self._done: dict[sp.Basic, Polynomial] = {}
        self._inverses: dict[sp.Basic, Polynomial] = {}
        # Earlier letters rank lower, so rules rewrite towards constants and away from the error.
        for symbol in sorted(
            reading.matrices, key=lambda x: (x in reading.random, not isinstance(x, ConstantMatrix))
        ):
            self._letter(symbol)

    def __call__(self, expr: sp.Basic) -> Polynomial:
        """Return the polynomial that equals the expression."""
        if expr not in self._done:
            self._done[expr] = self._translate(expr)
        return self._done[expr]

    def inverse(self, expr: sp.Basic) -> Polynomial:
        """Return the inverse of a matrix or scalar. The caller vouches that it exists."""
        if expr not in self._inverses:
            self._inverses[expr] = self.blocks.inverse(self(expr), shape(expr)[0])
        return self._inverses[expr]

    def _translate(self, expr: sp.Basic) -> Polynomial:
        algebra = self.algebra
        match expr:
            case sp.Number():
                return monomial(coefficient=exact(expr))
            case sp.Symbol() | sp.NumberSymbol() if expr not in self.reading.indices:
                return monomial(scalars=algebra.scalar(expr))
            case sp.MatrixSymbol():
                return self._symbol(expr)
            case sp.Identity():
                return monomial()
            case sp.ZeroMatrix():
                return {}
            case sp.OneMatrix():
                column, row = map(self.blocks.ones, shape(expr))
                return monomial(column + algebra.flip(row))
            case sp.Add():
                return total(map(self, expr.args))
            case sp.Mul():
                return algebra.product(*map(self, expr.args))
            case sp.Transpose():
                return algebra.transpose(self(expr.arg))
            case sp.MatPow() | sp.Pow():
                return self._power(expr.base, expr.exp)
            case sp.Trace():
                return algebra.trace(self(expr.arg), shape(expr.arg)[0])
            case sp.Determinant():
                return self._determinant(expr.arg)
            case sp.BlockMatrix() | sp.MatrixBase():
                return self._assemble(expr, self)
            case MatrixElement():
                return self.entries.entry(self(expr.parent), expr.args[1:], shape(expr.parent))
            case sp.KroneckerDelta() if lengths := [
                self.reading.indices[i] for i in expr.args[:2] if i in self.reading.indices
            ]:
                return self.entries.entry(monomial(), expr.args[:2], (lengths[0], lengths[0]))
            case sp.Sum():
                return self.entries.sum(self(expr.function), expr.variables)
            case MatrixExpectation() | ScalarExpectation():
                return self.moments.expect(self(expr.args[0]), self.reading.known(expr))
            case Covariance():
                return self._covariance(expr)
            case sp.exp() | sp.log() | sp.Abs() if len(expr.args) == 1:
                return self._unknown_scalar(expr.func, self(expr.args[0]))
        raise Undecided(f"the matrix prover has no rules for {expr}")

    def _symbol(self, symbol: sp.MatrixSymbol) -> Polynomial:
        if symbol in self.reading.definitions:
            return self(self.reading.definitions[symbol])
        letter = monomial(self._letter(symbol))
        if symbol in self._indexed and all(size.is_Integer for size in symbol.shape):
            # The claim speaks of its entries, so it is laid out entry by entry.
            rows, columns = (spans([sp.S.One] * size) for size in symbol.shape)
            entries = [[self.blocks.block(letter, i, j) for j in columns] for i in rows]
            return self.blocks.assemble(entries, rows, columns)
        return self.algebra.simplify(letter)

    def _assemble(self, matrix: sp.Basic, convert: Callable[[sp.Basic], Polynomial]) -> Polynomial:
        """Convert each block of a matrix, and lay the results out as the blocks were."""
        blocks = grid(matrix)
        rows = spans([shape(row[0])[0] for row in blocks])
        columns = spans([shape(block)[1] for block in blocks[0]])
        return self.blocks.assemble([list(map(convert, row)) for row in blocks], rows, columns)

    def _letter(self, symbol: sp.MatrixSymbol) -> str:
        sources = frozenset([] if isinstance(symbol, ConstantMatrix) else [symbol])
        symmetric = (sp.Transpose(symbol), symbol) in self.reading.equations
        return self.algebra.matrix(symbol, shape(symbol), sources, symmetric)

    def _power(self, base: sp.Basic, exponent: sp.Basic) -> Polynomial:
        if not exponent.is_Number:
            exponent = exponent.doit()
        if not exponent.is_Number:
            varies = matrix_symbols(exponent) or exponent.has(*self.reading.indices)
            if not is_matrix(base) and base.is_positive and not varies:
                return self._unknown_scalar(("power", exponent), self(base))
            raise Undecided(f"the power {exponent} is not a number")
        power, value = exact(exponent), self(base)
        if max(abs(power.numerator), power.denominator) > MAX_POWER:
            raise Undecided(f"the power {exponent} is too large to multiply out")
        if power < 0:
            if is_matrix(base) or not base.is_nonzero:
                self.assumed[base] = None
            value = self.inverse(base)
        if power.denominator > 1:
            if shape(base) != SCALAR:
                raise Undecided("a fractional power of a matrix is not supported; give it a name")
            value = self._root(base, power.denominator)
            value = self.algebra.reciprocal(value) if power < 0 else value
        return self.algebra.product(*[value] * abs(power.numerator))

    def _determinant(self, matrix: sp.Basic) -> Polynomial:
        """Use det A' = det A, det A^-1 = 1 / det A and det AB = det A det B, for square A."""
        value, size = self(matrix), shape(matrix)[0]
        match matrix:
            case sp.Identity():
                return value
            case sp.Transpose():
                return self._determinant(matrix.arg)
            case sp.Inverse():
                return self.algebra.reciprocal(self._determinant(matrix.arg))
            case sp.MatMul() if all(
                shape(x) == (size, size) if is_matrix(x) else x.is_positive for x in matrix.args
            ):
                return self.algebra.product(
                    *(
                        self._determinant(x) if is_matrix(x) else self._power(x, size)
                        for x in matrix.args
                    )
                )
        return self.blocks.determinant(value, size)

    def _root(self, base: sp.Basic, degree: int) -> Polynomial:
        root = self._unknown_scalar(("root", degree), self(base))
        self.algebra.rewriter.add(subtract(self.algebra.product(*[root] * degree), self(base)))
        return root

    def _unknown_scalar(self, function: object, argument: Polynomial) -> Polynomial:
        argument = self.algebra.simplify(argument)
        key = function, frozenset(argument.items())
        return monomial(scalars=self.algebra.scalar(key, self.algebra.depends(argument)))

    def _covariance(self, expr: Covariance) -> Polynomial:
        """Use Cov(a, b) = E[ab'] - E[a] E[b]'."""
        if shape(expr.args[0])[1] != shape(expr.args[1])[1]:
            raise Undecided("a covariance needs two column vectors")
        algebra, known = self.algebra, self.reading.known(expr)
        a, b = self(expr.args[0]), algebra.transpose(self(expr.args[1]))
        means = algebra.product(self.moments.expect(a, known), self.moments.expect(b, known))
        return subtract(self.moments.expect(algebra.product(a, b), known), means)
