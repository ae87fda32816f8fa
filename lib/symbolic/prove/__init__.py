"""The prover. Its files build on each other in this order, each adding one kind of formula:

polynomials, rewriting, atoms, algebra, fractions, signs, functions, blocks, sums, inverses,
integrals, moments (with laws), translation (and back, formulas), derivatives, hypotheses,
equality, prover.
"""

from lib.symbolic.prove.prover import Prover

__all__ = ["Prover"]
