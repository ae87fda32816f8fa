"""SymPy's limits of summation, restated as a range from 1 with conditions on the index."""

from collections.abc import Mapping
from typing import Any

import sympy as sp

from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.polynomials import Place, Slot
from lib.symbolic.latex import sympy_tex
from lib.symbolic.protocol import Undecided

Places = Mapping[sp.Basic, Place]  # what each index stands for


def outermost(sign: sp.Sum | sp.Product, at: Places) -> tuple[Any, Any, Any, list[Any]]:
    """The body, index, size and conditions that say the same as SymPy's outermost limits."""
    *inner, (index, low, high) = sign.limits
    body = sign.func(sign.function, *inner) if inner else sign.function
    if isinstance(index, nodes.Index) and (low, high) != (1, index.size):
        raise Undecided(f"${sympy_tex(index)}$ was declared with another range")
    if inner and inner[-1][1:] == (index + 1, high + 1):
        high += 1  # the inner sum is empty at the added value
    elif inner and low == 2 and inner[-1][1:] == (1, index - 1):
        low = sp.S.One
    if low.is_Integer and high.is_Integer and low != 1 and high >= low - 1:
        return body.subs(index, index + low - 1), index, high - low + 1, []
    for other, place in at.items():
        if isinstance(place, Slot) and other != index:
            if high == place.size and low - other in (0, 1):
                return (
                    body,
                    index,
                    high,
                    [sp.Rel(index, other, ">=" if low == other else ">", evaluate=False)],
                )
            if low == 1 and other - high in (0, 1):
                return (
                    body,
                    index,
                    place.size,
                    [sp.Rel(index, other, "<=" if high == other else "<", evaluate=False)],
                )
    fixed = {other: place for other, place in at.items() if isinstance(place, int)}
    if sp.Tuple(low, high).has(*fixed):
        return outermost(sign.func(body, (index, low.subs(fixed), high.subs(fixed))), at)
    if low == 0 and (high + 1).is_Symbol:  # as SymPy counts the rows of a matrix
        return body.subs(index, index - 1), index, high + 1, []
    if low != 1:
        raise Undecided(f"the sum over ${sympy_tex(index)}$ must start at 1 or at another index")
    return body, index, high, []
