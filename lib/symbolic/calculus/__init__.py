"""The branch of the checker for scalars, sums, products, derivatives and expectations.

`prove` and `search` share no algebra. The first works for every size at once, and the second
writes the claim out at a few small sizes.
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
