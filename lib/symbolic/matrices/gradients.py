"""Gradients with respect to a matrix, by differentials.

Move B by dB and keep the first-order change in f. Once that is written as tr(dB' W), the
gradient is W. The entries of B move freely, even when a hypothesis says that B is symmetric.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.matrices.polynomials import Polynomial, monomial, total
from lib.symbolic.matrices.reading import SCALAR, shape
from lib.symbolic.protocol import Undecided

if TYPE_CHECKING:
    from lib.symbolic.matrices.translation import Translator


def gradient(translate: "Translator", function: sp.Basic, variable: sp.Basic) -> Polynomial:
    """Return the gradient of a scalar function, in the shape of the variable."""
    algebra = translate.algebra
    translate(function)  # notes the inverses that the function needs
    step = algebra.matrix(("differential", variable), shape(variable))
    moved = step + algebra.flip(step)

    def differential(expr: sp.Basic) -> Polynomial:
        if not expr.has(variable):
            return {}
        match expr:
            case sp.MatrixSymbol():
                return monomial(step)
            case sp.Add():
                return total(map(differential, expr.args))
            case sp.Mul():
                return total(product_rule(expr.args))
            case sp.Transpose():
                return algebra.transpose(differential(expr.arg))
            case sp.Trace():
                return algebra.trace(differential(expr.arg), shape(expr.arg)[0])
            case MatrixElement():
                change = differential(expr.parent)
                return translate.entries.entry(change, expr.args[1:], shape(expr.parent))
            case sp.Sum():
                return translate.entries.sum(differential(expr.function), expr.variables)
            case sp.BlockMatrix():
                blocks = expr.blocks.tolist()
                return translate.assemble(blocks, [list(map(differential, row)) for row in blocks])
            case sp.MatPow() | sp.Pow() if expr.exp == -1:
                inverse = translate(expr)
                return algebra.product(
                    monomial(coefficient=-1), inverse, differential(expr.base), inverse
                )
            case sp.MatPow() | sp.Pow() if expr.exp.is_Integer:
                factor = expr.base if expr.exp >= 0 else expr.func(expr.base, -1, evaluate=False)
                return total(product_rule((factor,) * abs(int(expr.exp))))
            case sp.Pow() if shape(expr.base) == SCALAR and not expr.exp.has(variable):
                return algebra.product(translate(expr.exp), translate(expr), relative(expr.base))
            case sp.Determinant():
                return algebra.product(translate(expr), relative(expr.arg))
            case sp.log() if isinstance(expr.args[0], sp.Determinant):
                return relative(expr.args[0].arg)
            case sp.log():
                return relative(expr.args[0])
            case sp.exp():
                return algebra.product(translate(expr), differential(expr.args[0]))
        raise Undecided(f"the matrix prover cannot differentiate {type(expr).__name__}")

    def product_rule(factors: tuple[sp.Basic, ...]) -> Iterator[Polynomial]:
        values = list(map(translate, factors))
        for i, factor in enumerate(factors):
            yield algebra.product(*values[:i], differential(factor), *values[i + 1 :])

    def relative(expr: sp.Basic) -> Polynomial:
        """Return d log det A = tr(A^-1 dA), which for a scalar is ds/s."""
        translate.assumed[expr] = None
        change = algebra.product(translate.inverse(expr), differential(expr))
        return algebra.trace(change, shape(expr)[0])

    terms = []
    for (_, scalars), coefficient in algebra.trace(differential(function)).items():
        holders = [x for x in scalars if not set(moved).isdisjoint(algebra.traces.get(x, ""))]
        if len(holders) != 1:
            raise Undecided("the differential could not be written as a trace")
        word = algebra.traces[holders[0]]
        before, _, after = (algebra.flip(word) if step in word else word).partition(moved[1])
        terms.append(monomial(after + before, scalars.replace(holders[0], ""), coefficient))
    return algebra.simplify(total(terms))
