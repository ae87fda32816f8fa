"""The prover. Each class adds one kind of formula to the one before it, in this order:

algebra, fractions, signs, functions, blocks, sums, inverses, integrals, moments, translation,
hypotheses, equality, definite, order, rank, prover.

Underneath are polynomials, rewriting and atoms. Beside them are derivatives (taken on the tree),
formulas (from the normal form back to a tree), and the arguments for optima, laws and limits.
"""

from lib.symbolic.prove.limits import require_lasting
from lib.symbolic.prove.prover import Prover

__all__ = ["Prover", "require_lasting"]
