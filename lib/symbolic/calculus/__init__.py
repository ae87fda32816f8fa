"""The branch of the checker for scalars, sums, products, derivatives and expectations.

`prove` and `search` share no algebra. The first works for every size at once, and the second
writes the claim out at a few small sizes. Within each group below, a module imports only those
above it, and the shared ones. The notation, the proof and the search do not import each other.

Shared
    nodes            the expression types
    families         the moments of each distribution
    scope            the free indices and the dimensions of a claim
Notation
    letters          indices, and the letters that carry them
    notation         sums, products, derivatives and functions
    distributions    expectations under a stated distribution
Proof
    polynomials      the normal form
    functions        powers, exponentials and logarithms of it
    sums             sums of it, and substitution into it
    derivatives      its derivative
    expectations     its mean
    orderings        whether it is zero, by cases on the order of the indices
    limits           SymPy's limits of summation, restated
    reading          from a formula to normal form
    operators        the same for derivatives, integrals and expectations
    prover           `prove`
Search
    arithmetic       exact values
    intervals        their signs, for certain
    averages         their means and integrals
    expansion        from a formula to its value at explicit sizes
    points           values for the letters that meet the hypotheses
    counterexamples  `search`

On top of these, `instances` shows a formula at one size or, with `arrays`, on one data set.
"""

import sympy as sp

from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.counterexamples import search
from lib.symbolic.calculus.prover import prove
from lib.symbolic.nodes import MOMENTS

__all__ = ["applies", "prove", "search"]


def applies(lhs: sp.Basic, rhs: sp.Basic, given: tuple[sp.Basic, ...] = ()) -> bool:
    """Whether the claim is about sums, entries or scalars, and not about matrices as wholes."""
    whole = sp.Tuple(lhs, rhs, *given)
    parts = list(sp.preorder_traversal(whole))
    variables = [
        x for part in parts if isinstance(part, sp.Derivative) for x, _ in part.variable_count
    ]
    if any(variable.is_Matrix for variable in variables):
        return False
    ours = (*nodes.NODES, sp.Sum, sp.Product, sp.Indexed, sp.Derivative, sp.Integral)
    if any(isinstance(part, ours) for part in parts):
        return True
    return not any(isinstance(part, (sp.MatrixExpr, sp.MatrixBase, *MOMENTS)) for part in parts)
