"""What a claim is about: its free indices with their ranges, and its dimensions."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.calculus import nodes
from lib.symbolic.latex import sympy_tex
from lib.symbolic.protocol import Claim, Undecided
from lib.symbolic.shapes import shape
from lib.symbolic.trees import walk

_SIGNS = (sp.Sum, sp.Product)


@dataclass(frozen=True)
class Scope:
    """The indices of a claim, each with the number of values that it takes from `origin` on.

    An index in `free` occurs in a side or in a comparison such as j < k, and has one value
    throughout. An index in `universal` occurs only in other hypotheses, which then hold at
    each of its values.
    """

    free: dict[sp.Basic, sp.Expr]
    universal: dict[sp.Basic, sp.Expr]
    sizes: tuple[sp.Symbol, ...]
    symmetric: frozenset[sp.Basic]
    origin: int = 1

    def values(self, size: sp.Expr, whole: dict[sp.Basic, int]) -> range:
        """The values of an index at explicit dimensions."""
        return range(self.origin, self.origin + int(size.subs(whole)))

    def is_symmetric(self, letter: sp.Basic) -> bool:
        """Whether the two indices of a letter may be swapped."""
        return isinstance(letter, nodes.SymmetricLabel) or letter in self.symmetric


def scope_of(claim: Claim) -> Scope:
    """Find the range of each free index: as declared, or else that of the sums it is used with."""
    whole = claim.whole
    if any(sign.function.is_Matrix for sign in whole.atoms(*_SIGNS)):
        raise Undecided("SymPy's Sum and Product must be of scalars; sum matrices with `total`")
    origin = _origin(whole)
    ranges = {index: _range(index, whole, origin) for index in sp.ordered(free_indices(whole))}
    comparisons = [each for each in claim.given if compares(each, ranges)]
    in_sides = free_indices(sp.Tuple(claim.lhs, claim.rhs, *comparisons))
    in_sides |= {side for each in comparisons for side in each.args}
    counts = [*ranges.values(), *(index.size for index in whole.atoms(nodes.Index))]
    counts += [size for matrix in whole.atoms(sp.MatrixExpr) for size in matrix.shape]
    sizes = sp.Tuple(*counts).free_symbols
    if clash := sizes & set(ranges):
        raise Undecided(f"${sympy_tex(clash.pop())}$ is used both as a dimension and as an index")
    limits = _limits(whole)
    sizes |= {size for limit in limits for size in limit[1:].free_symbols}
    sizes -= {limit[0] for limit in limits} - whole.free_symbols
    _require_plain_letters(claim, sizes)
    declared = [each for each in claim.given if isinstance(each, sp.AppliedPredicate)]
    return Scope(
        {index: size for index, size in ranges.items() if index in in_sides},
        {index: size for index, size in ranges.items() if index not in in_sides},
        tuple(sp.ordered(sizes - set(ranges))),
        frozenset(each.arguments[0] for each in declared if each.function == sp.Q.symmetric),
        origin,
    )


def lengths(expr: sp.Basic) -> set[sp.Expr]:
    """What counts the rows and columns of the matrices, the terms of sums, and free indices."""
    indices = free_indices(expr)
    found: set[sp.Expr] = set()
    for node in walk(expr):
        found.update(shape(node))
        if isinstance(node, nodes.Repeated):
            indices.add(node.args[1])
        if isinstance(node, _SIGNS):
            found.update(limit[-1] for limit in node.limits)
    return found | {index.size for index in indices if isinstance(index, nodes.Index)}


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


def _require_plain_letters(claim: Claim, sizes: set[sp.Basic]) -> None:
    """Refuse the letters that the prover and the search would both misread."""
    bare = set(walk(claim.whole, skip=(sp.IndexedBase,)))
    special = sizes | set(walk(sp.Tuple(*claim.given), skip=(sp.IndexedBase,)))
    for node in bare:
        if isinstance(node, nodes.At | nodes.Mean | nodes.Area):
            special.add(nodes.letter_and_indices(node.args[1])[0])
        if isinstance(node, sp.Subs | sp.Integral):
            special.update(node.variables)
            if not all(isinstance(x, sp.Symbol) for x in node.variables):
                raise Undecided("only a whole letter can be substituted or integrated over")
        if isinstance(node, AppliedUndef) and not _allows(node, sp.Dummy(positive=True)):
            raise Undecided(f"${sympy_tex(node)}$ may be declared real or positive, and no more")
    for base in claim.whole.atoms(sp.IndexedBase):
        name = f"${sympy_tex(base.label)}$"
        if base.label in bare & special:
            raise Undecided(f"{name} is used both with and without indices, so rename one")
        if not _allows(base, base.label):
            raise Undecided(f"give the assumptions of {name} to its label as well")
    for letter in claim.whole.atoms(sp.Symbol):
        is_complex = letter.is_complex and not letter.is_real
        if is_complex or letter.is_real is False or not letter.is_commutative:
            raise Undecided(f"every letter must be a real number, unlike ${sympy_tex(letter)}$")


def _allows(declared: sp.Basic, example: sp.Basic) -> bool:
    facts = ("positive", "negative", "nonnegative", "nonpositive", "integer", "rational")
    return all(
        getattr(declared, f"is_{fact}") in (None, getattr(example, f"is_{fact}")) for fact in facts
    )


def _limits(whole: sp.Basic) -> list[sp.Tuple]:
    """The index, first value and last value of each of SymPy's sums and products."""
    return [limit for sign in whole.atoms(*_SIGNS) for limit in sign.limits]


def _origin(whole: sp.Basic) -> int:
    """Where indices start: at 1 as in the book, unless plain SymPy counts from 0 throughout."""
    limits = _limits(whole)
    indices = {limit[0] for limit in limits}
    from_one = any(low == 1 and high.is_Atom and high not in indices for _, low, high in limits)
    if from_one or whole.has(*nodes.NODES):
        return 1
    entries = whole.atoms(sp.Indexed) or whole.atoms(MatrixElement)
    places = {place for entry in entries for place in entry.args[1:]}
    places |= {place for delta in whole.atoms(sp.KroneckerDelta) for place in delta.args[:2]}
    starts = {index.lower for index in whole.atoms(sp.Idx)}
    starts |= {low for index, low, _ in limits if index in places} if limits else places
    return 0 if 0 in starts else 1


def _range(index: sp.Basic, whole: sp.Basic, origin: int) -> sp.Expr:
    if isinstance(index, nodes.Index):
        return index.size
    if isinstance(index, sp.Idx) and index.upper is not None:
        if index.lower != origin:
            raise Undecided(f"the free index ${sympy_tex(index)}$ must be counted from {origin}")
        return index.upper + 1 - origin
    limits = _limits(whole)
    everywhere = {limit[2] + 1 - origin for limit in limits}
    indices = {*free_indices(whole), *(limit[0] for limit in limits)}
    for sizes in (set(_lengths(index, whole, origin)), everywhere):
        sizes = {size for size in sizes if not size.has(*indices)}
        # The sum over j < k stops one short of the end.
        sizes -= {size - 1 for size in sizes if size.is_Symbol}
        if len(sizes) > 1 or not all(size.is_Atom for size in sizes):
            raise Undecided(
                f"the range of the index ${sympy_tex(index)}$ is unclear; declare it with `indices`"
            )
        if sizes:
            return sizes.pop()
    return sp.Symbol("m_{\\max}", integer=True, positive=True)


def _lengths(index: sp.Basic, whole: sp.Basic, origin: int) -> Iterator[sp.Expr]:
    """The lengths of the axes along which the index is used."""
    for entry in whole.atoms(sp.Indexed):
        for axis in (axis for axis, each in enumerate(entry.indices) if each == index):
            if entry.base.shape:
                yield entry.base.shape[axis]
                continue
            for sign in whole.atoms(*_SIGNS):
                same = [other for other in sign.atoms(sp.Indexed) if other.base == entry.base]
                used = {each for other in same for each in other.indices[axis : axis + 1]}
                yield from (high + 1 - origin for i, _, high in sign.limits if i in used)
