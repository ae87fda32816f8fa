"""SymPy's limits of summation, restated as a range from 1 with conditions on the index."""

from collections.abc import Mapping
from typing import Any

import sympy as sp

from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.polynomials import Place, Slot
from lib.symbolic.latex import sympy_tex
from lib.symbolic.protocol import Undecided

Places = Mapping[sp.Basic, Place]  # what each index stands for


def recounted(
    expr: sp.Basic, names: Mapping[sp.Basic, sp.Basic], by: int, free: set[sp.Basic]
) -> sp.Basic:
    """The same formula with every index, and the entries of every table, counted `by` higher.

    `names` gives the new name of each index, and `free` says which of them are in force here.
    """

    def moved(part: sp.Basic, shift: int = 0) -> sp.Basic:
        new = recounted(part, names, by, free)
        return new + shift if shift else new

    if expr in free:
        return names[expr] - by
    if isinstance(expr, sp.Sum | sp.Product):
        *inner, (index, low, high) = expr.limits
        body = expr.func(expr.function, *inner) if inner else expr.function
        limit = names[index], moved(low, by), moved(high, by)
        return expr.func(recounted(body, names, by, free | {index}), limit)
    if isinstance(expr, sp.Indexed):
        return expr.func(expr.base, *(moved(place, by) for place in expr.indices))
    compares_indices = isinstance(expr, sp.Rel) and not free.isdisjoint(expr.args)
    if compares_indices or isinstance(expr, sp.KroneckerDelta):
        return expr.func(*(moved(side, by) for side in expr.args[:2]))
    if isinstance(expr, sp.Derivative | sp.Subs) and not free.isdisjoint(expr.variables):
        raise Undecided("an index is not a letter that can be varied freely")
    args = tuple(map(moved, expr.args))
    return expr if args == expr.args else expr.func(*args)


def outermost(sign: sp.Sum | sp.Product, at: Places) -> tuple[Any, Any, Any, list[Any]]:
    """The body, index, size and conditions that say the same as SymPy's outermost limits."""
    *inner, (index, low, high) = sign.limits
    body = sign.func(sign.function, *inner) if inner else sign.function
    if isinstance(index, nodes.Index) and (low, high) != (1, index.size):
        raise Undecided(f"${sympy_tex(index)}$ was declared with another range")
    # Where an inner sum or product is empty, a term may be added to the range at no cost.
    factors = sp.Mul.make_args(body) if isinstance(sign, sp.Sum) else [body]
    within = [x.limits[-1][1:] for x in factors if isinstance(x, sign.func)]
    if (index + 1, high + 1) in within:
        high += 1
    elif low == 2 and (1, index - 1) in within:
        low = sp.S.One
    if low.is_Integer and high.is_Integer and low != 1 and high >= low - 1:
        return body.subs(index, index + low - 1), index, high - low + 1, []
    for other, place in at.items():
        if isinstance(place, Slot) and other != index:
            if high == place.size and low - other in (0, 1):
                relation = sp.Ge if low == other else sp.Gt
            elif low == 1 and other - high in (0, 1):
                relation = sp.Le if high == other else sp.Lt
            else:
                continue
            return body, index, place.size, [relation(index, other, evaluate=False)]
    fixed = {other: place for other, place in at.items() if isinstance(place, int)}
    if sp.Tuple(low, high).has(*fixed):
        return outermost(sign.func(body, (index, low.subs(fixed), high.subs(fixed))), at)
    if low == 0 and (high + 1).is_Symbol:  # as SymPy counts the rows of a matrix
        return body.subs(index, index - 1), index, high + 1, []
    if low != 1:
        raise Undecided(f"the sum over ${sympy_tex(index)}$ must start at 1 or at another index")
    return body, index, high, []
