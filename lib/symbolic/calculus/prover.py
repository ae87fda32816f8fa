"""The proof: read both sides, use the hypotheses, and show the difference zero in every case."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import sympy as sp

from lib.symbolic.calculus import functions, nodes, sums
from lib.symbolic.calculus.limits import Places, recounted
from lib.symbolic.calculus.operators import Reader
from lib.symbolic.calculus.orderings import orderings, vanishes
from lib.symbolic.calculus.polynomials import (
    BUDGET,
    LETTERS,
    Atom,
    Kind,
    Place,
    Poly,
    Slot,
    fresh,
    mentions,
    single,
    term,
)
from lib.symbolic.calculus.scope import Scope, common_shape, compares, scope_of
from lib.symbolic.latex import sympy_tex
from lib.symbolic.protocol import Budget, Claim, Proof, Undecided


def prove(claim: Claim, budget: Budget) -> Proof:
    """Prove the claim for every size and every value of its free indices, or raise `Undecided`."""
    BUDGET.set(budget)
    scope = scope_of(claim)
    first = scope.origin
    ranges = [
        rf"the range ${first} \le {sympy_tex(index)} \le {sympy_tex(first + size - 1)}$"
        for index, size in scope.free.items()
        if not isinstance(index, nodes.Index)
    ]
    proof = _prove(claim, scope) if scope.origin else _prove_from_zero(claim, scope)
    return Proof(proof.assumed, (*ranges, *proof.rules))


def _prove_from_zero(claim: Claim, scope: Scope) -> Proof:
    """Count every index from 1, prove that claim, and count the assumptions from 0 again."""
    free = {*scope.free, *scope.universal}
    bound = {index for sign in claim.whole.atoms(sp.Sum, sp.Product) for index in sign.variables}
    names = {index: sp.Dummy(index.name, integer=True) for index in sp.ordered(free | bound)}
    lhs, rhs, *given = recounted(claim.whole, names, 1, free)
    scope = replace(
        scope,
        free={names[index]: size for index, size in scope.free.items()},
        universal={names[index]: size for index, size in scope.universal.items()},
    )
    proof = _prove(Claim(lhs, rhs, tuple(given)), scope)
    old = {new: index for index, new in names.items()}
    return replace(proof, assumed=tuple(recounted(x, old, -1, set(old)) for x in proof.assumed))


def _prove(claim: Claim, scope: Scope) -> Proof:
    reader = Reader(scope, claim.given)
    for at, lhs, rhs in _cases(reader, (claim.lhs, claim.rhs), scope.free, {}):
        if not _holds(lhs - rhs, reader, at):
            raise Undecided(_no_proof(claim))
    return Proof(tuple(dict.fromkeys(reader.assumed)), tuple(dict.fromkeys(reader.rules)))


def _cases(
    reader: Reader, sides: Sequence[sp.Basic], indices: Mapping[sp.Basic, sp.Expr], at: Places
) -> Iterator[tuple[Places, Poly, Poly]]:
    """Values for some more indices and for a row and a column, with both sides read there.

    An index of symbolic range takes one general value, and one of explicit range takes each.
    """
    row, column = sp.Dummy(), sp.Dummy()
    sizes = {**indices, **dict(zip((row, column), common_shape(*sides), strict=True))}
    choices: list[Sequence[Place]] = [
        range(1, size + 1) if size.is_Integer else [fresh(size)] for size in sizes.values()
    ]
    for values in itertools.product(*choices):
        own = dict(zip(sizes, values, strict=True))
        lhs, rhs = (reader.entry(side, own[row], own[column], at={**at, **own}) for side in sides)
        yield own, lhs, rhs


def _holds(difference: Poly, reader: Reader, at: Places) -> bool:
    comparisons = [reader.guard(each, at) for each in reader.given if compares(each, at)]
    equations = [each for each in reader.given if isinstance(each, sp.Eq)]
    # An equation can undo a cancellation as well as bring one about, so try without them too.
    attempts = [difference]
    if equations:
        attempts.append(_substituted(difference, equations, reader, at))
    for ranks in orderings([place for place in at.values() if isinstance(place, Slot)]):
        if all(sums.rename(comparison, ranks) for comparison in comparisons):
            free = sorted(set(ranks.values()))
            if not any(vanishes(sums.rename(attempt, ranks), free) for attempt in attempts):
                return False
    return True


def _substituted(poly: Poly, equations: list[sp.Eq], reader: Reader, at: Places) -> Poly:
    """Solve each equation for one of its atoms, and put the solution in."""
    solved: list[tuple[Atom, Poly, set[Slot]]] = []
    for equation in equations:
        for own, lhs, rhs in _cases(reader, equation.args, reader.scope.universal, at):
            for solution in solved:
                lhs, rhs = _put(lhs, *solution), _put(rhs, *solution)
            if found := _solve(lhs, rhs):
                solved.append((*found, {each for each in own.values() if isinstance(each, Slot)}))
                poly = _put(poly, *solved[-1])
    return poly


def _solve(lhs: Poly, rhs: Poly) -> tuple[Atom, Poly] | None:
    """An atom that stands alone in one term of the equation, and its value."""
    difference = lhs - rhs
    for monomial, _ in [*lhs, *rhs]:
        for atom, exponent in monomial:
            terms = Poly(each for each in difference if atom in dict(each[0]))
            if exponent == 1 and len(terms) == 1 and atom.kind in (*LETTERS, Kind.SUM):
                factor = terms * term({atom: -1})
                if atom not in factor.atoms and functions.is_positive(factor * factor):
                    return atom, single(atom) - difference * functions.power(factor, -1)
    return None


def _put(poly: Poly, unknown: Atom, value: Poly, universal: set[Slot]) -> Poly:
    """Replace an atom, at any values of the indices for which its equation holds."""
    wild = sorted(mentions(unknown) & universal, key=lambda slot: slot.name)
    if any(mentions(atom) & (universal - set(wild)) for atom in value.atoms):
        return poly

    def value_of(atom: Atom) -> Poly | None:
        if atom.kind != unknown.kind:
            return None
        used = [each for each in mentions(atom) if isinstance(each, Slot)]
        options = ([each for each in used if each.size == slot.size] for slot in wild)
        for chosen in itertools.product(*options):
            places = dict(zip(wild, chosen, strict=True))
            if sums.rename(single(unknown), places) == single(atom):
                return sums.rename(value, places)
        return None

    return sums.replace(poly, value_of)


def _no_proof(claim: Claim) -> str:
    whole = sp.Tuple(claim.lhs, claim.rhs)
    reason = "the two sides do not reduce to the same form"
    if whole.has(nodes.Area, sp.Integral) and nodes.Exchange() not in claim.given:
        return reason + "; to exchange a derivative and an integral, give `regularity()`"
    if whole.has(sp.log) or any(not power.exp.is_Integer for power in whole.atoms(sp.Pow)):
        return reason + "; logarithms and roots are split only over factors known to be positive"
    return reason
