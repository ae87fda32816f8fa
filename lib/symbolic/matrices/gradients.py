"""Gradients with respect to a matrix, by differentials.

Move B by dB and keep the first-order change in f. Once that is written as tr(dB' W), the
gradient is W. The entries of B move freely, even when a hypothesis says that B is symmetric.
"""

from collections.abc import Sequence

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.matrices.polynomials import Polynomial, monomial, total
from lib.symbolic.matrices.reading import as_gradient, shape
from lib.symbolic.matrices.translation import Translator
from lib.symbolic.nodes import Gradient
from lib.symbolic.protocol import Undecided


class Differentiator(Translator):
    """A translator that also works out gradients."""

    def _translate(self, expr: sp.Basic) -> Polynomial:
        if isinstance(expr, Gradient | sp.Derivative):
            return self._gradient(*as_gradient(expr).args)
        return super()._translate(expr)

    def _gradient(self, function: sp.Basic, B: sp.Basic) -> Polynomial:
        """Return the gradient of a scalar function, in the shape of B."""
        algebra = self.algebra
        self(function)  # notes the inverses that the function needs
        step = self._step(B)
        flipped = algebra.flip(step)
        terms = []
        for (_, scalars), coefficient in algebra.trace(self._differential(function, B)).items():
            holders = [x for x in scalars if {step, flipped} & set(algebra.traces.get(x, ""))]
            if len(holders) != 1:
                raise Undecided("the differential could not be written as a trace")
            word = algebra.traces[holders[0]]
            before, _, after = (algebra.flip(word) if step in word else word).partition(flipped)
            terms.append(monomial(after + before, scalars.replace(holders[0], ""), coefficient))
        return algebra.simplify(total(terms))

    def _step(self, B: sp.Basic) -> str:
        """Return the letter dB."""
        return self.algebra.matrix(("differential", B), shape(B))

    def _differential(self, expr: sp.Basic, B: sp.Basic) -> Polynomial:
        """Return the first-order change in an expression when B moves by dB."""
        algebra = self.algebra

        def d(part: sp.Basic) -> Polynomial:
            return self._differential(part, B)

        if not expr.has(B):
            return {}
        match expr:
            case sp.MatrixSymbol():
                return monomial(self._step(B))
            case sp.Add():
                return total(map(d, expr.args))
            case sp.Mul():
                return self._product_rule(expr.args, B)
            case sp.Transpose():
                return algebra.transpose(d(expr.arg))
            case sp.Trace():
                return algebra.trace(d(expr.arg), shape(expr.arg)[0])
            case MatrixElement():
                return self.entries.entry(d(expr.parent), expr.args[1:], shape(expr.parent))
            case sp.Sum():
                return self.entries.sum(d(expr.function), expr.variables)
            case sp.BlockMatrix() | sp.MatrixBase():
                return self._assemble(expr, d)
            case sp.MatPow() | sp.Pow() if expr.exp == -1:
                inverse = self(expr)
                return algebra.product(monomial(coefficient=-1), inverse, d(expr.base), inverse)
            case sp.MatPow() | sp.Pow() if expr.exp.is_Integer:
                factor = expr.base if expr.exp >= 0 else expr.func(expr.base, -1, evaluate=False)
                return self._product_rule([factor] * abs(int(expr.exp)), B)
            case sp.Pow() if not expr.exp.has(B):
                return algebra.product(self(expr.exp), self(expr), self._relative(expr.base, B))
            case sp.Determinant():
                return algebra.product(self(expr), self._relative(expr.arg, B))
            case sp.log() if isinstance(expr.args[0], sp.Determinant):
                return self._relative(expr.args[0].arg, B)
            case sp.log():
                return self._relative(expr.args[0], B)
            case sp.exp():
                return algebra.product(self(expr), d(expr.args[0]))
        raise Undecided(f"the matrix prover cannot differentiate {type(expr).__name__}")

    def _product_rule(self, factors: Sequence[sp.Basic], B: sp.Basic) -> Polynomial:
        values = list(map(self, factors))
        return total(
            self.algebra.product(*values[:i], self._differential(factor, B), *values[i + 1 :])
            for i, factor in enumerate(factors)
        )

    def _relative(self, A: sp.Basic, B: sp.Basic) -> Polynomial:
        """Return d log det A = tr(A^-1 dA), which for a scalar is ds/s."""
        self.assumed[A] = None
        change = self.algebra.product(self.inverse(A), self._differential(A, B))
        return self.algebra.trace(change, shape(A)[0])
