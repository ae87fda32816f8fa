"""What a claim is about: its free indices with their ranges, and its dimensions."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.calculus import nodes
from lib.symbolic.latex import sympy_tex
from lib.symbolic.protocol import Claim, Undecided
from lib.symbolic.shapes import shape

_SIGNS = (sp.Sum, sp.Product)


@dataclass(frozen=True)
class Scope:
    """The indices of a claim, each with the upper end of its range.

    An index in `free` occurs in a side or in a comparison such as j < k, and has one value
    throughout. An index in `universal` occurs only in other hypotheses, which then hold at
    each of its values.
    """

    free: dict[sp.Basic, sp.Expr]
    universal: dict[sp.Basic, sp.Expr]
    sizes: tuple[sp.Symbol, ...]
    symmetric: frozenset[sp.Basic]

    def is_symmetric(self, letter: sp.Basic) -> bool:
        """Whether the two indices of a letter may be swapped."""
        return isinstance(letter, nodes.SymmetricLabel) or letter in self.symmetric


def scope_of(claim: Claim) -> Scope:
    """Find the range of each free index: as declared, or else that of the sums it is used with."""
    whole = sp.Tuple(claim.lhs, claim.rhs, *claim.given)
    if any(sign.function.is_Matrix for sign in whole.atoms(*_SIGNS)):
        raise Undecided("SymPy's Sum and Product must be of scalars; sum matrices with `total`")
    ranges = {index: _range(index, whole) for index in sp.ordered(free_indices(whole))}
    comparisons = [each for each in claim.given if compares(each, ranges)]
    in_sides = free_indices(sp.Tuple(claim.lhs, claim.rhs, *comparisons))
    in_sides |= {side for each in comparisons for side in each.args}
    lengths = [*ranges.values(), *(index.size for index in whole.atoms(nodes.Index))]
    lengths += [size for matrix in whole.atoms(sp.MatrixExpr) for size in matrix.shape]
    sizes = sp.Tuple(*lengths).free_symbols
    if clash := sizes & set(ranges):
        raise Undecided(f"${sympy_tex(clash.pop())}$ is used both as a dimension and as an index")
    limits = [limit for sign in whole.atoms(*_SIGNS) for limit in sign.limits]
    sizes |= {size for limit in limits for size in limit[1:].free_symbols}
    sizes -= {limit[0] for limit in limits} - whole.free_symbols
    declared = [each for each in claim.given if isinstance(each, sp.AppliedPredicate)]
    return Scope(
        {index: size for index, size in ranges.items() if index in in_sides},
        {index: size for index, size in ranges.items() if index not in in_sides},
        tuple(sp.ordered(sizes - set(ranges))),
        frozenset(each.arguments[0] for each in declared if each.function == sp.Q.symmetric),
    )


def common_shape(lhs: sp.Basic, rhs: sp.Basic) -> tuple[sp.Expr, ...]:
    """The shape of both sides. A scalar is 1 x 1, and the number 0 fits any shape."""
    square = (sp.S.One, sp.S.One)
    found = {shape(side) or square for side in (lhs, rhs) if side is not sp.S.Zero}
    if len(found) > 1:
        raise Undecided("the two sides have different shapes")
    return found.pop() if found else square


def compares(hypothesis: sp.Basic, letters: Container[sp.Basic]) -> bool:
    """Whether a hypothesis only compares these letters with each other or with whole numbers."""
    is_relation = isinstance(hypothesis, sp.Rel)
    return is_relation and all(side in letters or side.is_Integer for side in hypothesis.args)


def free_indices(expr: sp.Basic) -> set[sp.Basic]:
    """The indices that no sum, product or definition within the expression binds."""
    if isinstance(expr, nodes.Index | sp.Idx):
        return {expr}
    if isinstance(expr, _SIGNS):
        found = free_indices(expr.function)
        for index, *ends in expr.limits:
            found = found - {index} | free_indices(sp.Tuple(*ends))
        return found
    if isinstance(expr, nodes.Defined):
        return free_indices(expr.args[2])
    if isinstance(expr, nodes.At | nodes.Mean):
        body, letter, value = map(free_indices, expr.args)
        return body | (value - letter)
    found = set().union(*map(free_indices, expr.args))
    if isinstance(expr, nodes.Repeated):
        return found - {expr.args[1]}
    if isinstance(expr, nodes.Entrywise):
        return found - set(expr.args[1:])
    if isinstance(expr, sp.Indexed | MatrixElement | sp.KroneckerDelta):
        places = expr.args if isinstance(expr, sp.KroneckerDelta) else expr.args[1:]
        return found.union(*(place.free_symbols for place in places))
    return found


def _range(index: sp.Basic, whole: sp.Basic) -> sp.Expr:
    if isinstance(index, nodes.Index):
        return index.size
    if isinstance(index, sp.Idx) and index.upper is not None:
        if index.lower != 1:
            raise Undecided(f"the free index ${sympy_tex(index)}$ must be counted from 1")
        return index.upper
    everywhere = {limit[2] for sign in whole.atoms(*_SIGNS) for limit in sign.limits}
    indices = {limit[0] for sign in whole.atoms(*_SIGNS) for limit in sign.limits}
    for sizes in (set(_lengths(index, whole)), everywhere):
        sizes = {size for size in sizes if size.is_Atom and size not in indices}
        if len(sizes) == 1:
            return sizes.pop()
        if sizes:
            raise Undecided(
                f"the range of the index ${sympy_tex(index)}$ is unclear; declare it with `indices`"
            )
    return sp.Symbol("m_{\\max}", integer=True, positive=True)


def _lengths(index: sp.Basic, whole: sp.Basic) -> Iterator[sp.Expr]:
    """The lengths of the axes along which the index is used."""
    for entry in whole.atoms(sp.Indexed):
        for axis in (axis for axis, each in enumerate(entry.indices) if each == index):
            if entry.base.shape:
                yield entry.base.shape[axis]
                continue
            for sign in whole.atoms(*_SIGNS):
                same = [other for other in sign.atoms(sp.Indexed) if other.base == entry.base]
                used = {each for other in same for each in other.indices[axis : axis + 1]}
                yield from (limit[2] for limit in sign.limits if limit[0] in used)
