"""Looking through SymPy's expression trees, without changing them."""

from collections.abc import Iterator
from fractions import Fraction

import sympy as sp

from lib.symbolic.protocol import Undecided

_DOUBLE = sp.Float(1.0)._prec


def operands(expr: sp.Basic) -> list[sp.Basic]:
    """Return the arguments of a node, or the blocks of a block matrix."""
    return list(expr.blocks if isinstance(expr, sp.BlockMatrix) else expr.args)


def grid(matrix: sp.Basic) -> list[list[sp.Basic]]:
    """Return the blocks of a block matrix, or the entries of an explicit one, row by row."""
    return (matrix.blocks if isinstance(matrix, sp.BlockMatrix) else matrix).tolist()


def walk(expr: sp.Basic, skip: tuple[type, ...] = ()) -> Iterator[sp.Basic]:
    """Yield each distinct subexpression once, passing over nodes of the types in `skip`."""
    seen, stack = set(), [expr]
    while stack:
        node = stack.pop()
        if node not in seen and not isinstance(node, skip):
            seen.add(node)
            yield node
            stack.extend(reversed(operands(node)))


def exact(number: sp.Number) -> Fraction:
    """Return the fraction that was meant: 0.1 is one tenth, and Python's 1 / 3 is one third."""
    if not number.is_finite:
        raise Undecided(f"the claim contains {number}, which is not a finite number")
    if not number.is_Float:
        return Fraction(number.p, number.q)
    value = float(number)
    if number._prec != _DOUBLE or not 1e-300 < abs(value) < 1e9:
        return Fraction(repr(value) if sp.Float(value) == number else str(number))
    simple = Fraction(value).limit_denominator(10_000)
    return simple if float(simple) == value else Fraction(repr(value))
