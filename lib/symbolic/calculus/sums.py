"""Sums over a symbolic range, and substitution that never captures an index.

A sum is split term by term, factors that lack its index are taken outside, and its index gets a
name that depends only on how many sums lie within it. So equal sums are usually the same atom.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from lib.symbolic.calculus import functions
from lib.symbolic.calculus.polynomials import (
    BINDERS,
    GUARDS,
    LETTERS,
    ONE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Place,
    Poly,
    Slot,
    add,
    constant,
    fresh,
    mentions,
    multiply,
    single,
    term,
)
from lib.symbolic.protocol import Undecided

REAL_LINE = "the real line"  # the size of a variable of integration


class Symmetric(tuple[Any]):
    """Wraps the label of a letter whose two indices may be swapped."""


def letter(kind: Kind, label: Any, places: tuple[Place, ...] = ()) -> Poly:
    """A letter, or one entry of it."""
    if isinstance(label, Symmetric):
        places = _in_order(places)
    return single(Atom(kind, label, places=places))


def position(place: Place) -> Poly:
    """An index as a number."""
    if isinstance(place, int):
        return constant(place)
    return single(Atom(Kind.POSITION, places=(place,)))


def same(a: Place, b: Place) -> Poly:
    """The Kronecker delta."""
    if (gap := _gap(a, b)) is not None:
        return ZERO if gap else ONE
    return single(Atom(Kind.SAME, places=_in_order((a, b))))


def before(a: Place, b: Place) -> Poly:
    """One if a < b, and zero otherwise."""
    if (gap := _gap(a, b)) is not None:
        return ONE if gap > 0 else ZERO
    return single(Atom(Kind.BEFORE, places=(a, b)))


def total(slot: Slot, body: Poly) -> Poly:
    """The sum of the body as the index runs from 1 to its size, or its integral over the line."""
    return add(_total(slot, monomial).scaled(value) for monomial, value in functions.opened(body))


def bind(kind: Kind, slots: tuple[Slot, ...], body: Poly, places: tuple[Place, ...] = ()) -> Poly:
    """Make the atom that binds some indices, and give them their standard names."""
    depth = 1 + max(map(_depth, body.atoms), default=0)
    bound = tuple(Slot(f"bound {depth} {axis}", slot.size) for axis, slot in enumerate(slots))
    return single(Atom(kind, bound, (rename(body, dict(zip(slots, bound, strict=True))),), places))


def unbind(atom: Atom) -> tuple[tuple[Slot, ...], Poly]:
    """Fresh indices for a binding atom, and its body in terms of them."""
    slots = tuple(fresh(bound.size) for bound in atom.label)
    return slots, rename(atom.inner[0], dict(zip(atom.label, slots, strict=True)))


def unfold(monomial: Monomial, wanted: Callable[[Atom], bool]) -> list[tuple[list[Slot], Poly]]:
    """Write a product of sums as multiple sums, each a list of indices and a single term."""
    for atom, exponent in monomial:
        if atom.kind == Kind.SUM and exponent >= 1 and wanted(atom):
            slots, body = unbind(atom)
            rest = term({**dict(monomial), atom: exponent - 1})
            return [
                ([*slots, *inner], summand.scaled(value))
                for product, value in rest * body
                for inner, summand in unfold(product, wanted)
            ]
    return [([], term(dict(monomial)))]


def rename(poly: Poly, places: Mapping[Slot, Place]) -> Poly:
    """Replace free indices, all at once."""

    def change(atom: Atom) -> Poly | None:
        used = frozenset((slot, places[slot]) for slot in mentions(atom) if slot in places)
        return _renamed(atom, used) if used else None

    return _map_atoms(poly, change)


def replace(poly: Poly, value_of: Callable[[Atom], Poly | None]) -> Poly:
    """Replace, at any depth, each atom for which the function has a value."""

    def change(atom: Atom) -> Poly | None:
        value = value_of(atom)
        if value is not None or not atom.inner:
            return value
        return _rebuilt(atom, lambda inner: replace(inner, value_of), atom.places)

    return _map_atoms(poly, change)


def _total(slot: Slot, monomial: Monomial) -> Poly:
    inside = {atom: exponent for atom, exponent in monomial if slot in mentions(atom)}
    for atom, exponent in inside.items():
        if atom.kind == Kind.SAME and exponent > 0:
            (other,) = set(atom.places) - {slot}
            # The delta picks out a term only if that term is sure to be in the range.
            if other == 1 or (isinstance(other, Slot) and other.size == slot.size):
                return rename(term(dict(monomial)), {slot: other})
    if any(atom.kind in GUARDS for atom in inside):
        # This sum may be empty, and then what it divides by is free to be zero.
        inside |= {atom: exponent for atom, exponent in monomial if exponent < 0}
    outside = term({atom: exponent for atom, exponent in monomial if atom not in inside})
    if slot.size != REAL_LINE:
        count = letter(Kind.POSITIVE, slot.size)
        return outside * (bind(Kind.SUM, (slot,), term(inside)) if inside else count)
    if not inside:
        raise Undecided("the integral of a constant over the real line does not exist")
    return outside * bind(Kind.INTEGRAL, (slot,), term(inside))


def _map_atoms(poly: Poly, change: Callable[[Atom], Poly | None]) -> Poly:
    def factors(monomial: Monomial) -> Iterator[Poly]:
        # Guards go first: a term that they rule out need not be defined.
        for atom, exponent in sorted(monomial, key=lambda each: each[0].kind not in GUARDS):
            new = change(atom)
            yield term({atom: exponent}) if new is None else functions.power(new, exponent)

    return add(multiply(factors(monomial)).scaled(value) for monomial, value in poly)


@lru_cache(maxsize=8192)
def _renamed(atom: Atom, pairs: frozenset[tuple[Slot, Place]]) -> Poly:
    new: dict[Any, Place] = dict(pairs)
    places = tuple(new.get(place, place) for place in atom.places)
    return _rebuilt(atom, lambda inner: rename(inner, new), places)


def _rebuilt(atom: Atom, change: Callable[[Poly], Poly], places: tuple[Place, ...]) -> Poly:
    if atom.kind in LETTERS:
        return letter(atom.kind, atom.label, places)
    if atom.kind in BINDERS:
        slots, body = unbind(atom)
        if atom.kind == Kind.INVERSE:
            return bind(atom.kind, slots, change(body), places)
        return total(slots[0], change(body))
    inner = [change(poly) for poly in atom.inner]
    if atom.kind == Kind.CALL:
        return functions.call(*atom.label, *inner)
    return _BUILDERS[atom.kind](*inner, *places)


_BUILDERS: dict[Kind, Callable[..., Poly]] = {
    Kind.POSITION: position,
    Kind.SAME: same,
    Kind.BEFORE: before,
    Kind.GROUP: lambda inner: inner,
    Kind.EXP: functions.exp,
    Kind.LOG: functions.log,
}


@lru_cache(maxsize=8192)
def _depth(atom: Atom) -> int:
    within = max((_depth(each) for poly in atom.inner for each in poly.atoms), default=0)
    return within + (atom.kind in BINDERS)


def _gap(a: Place, b: Place) -> int | None:
    """A number with the sign of b - a, if that is known."""
    if a == b:
        return 0
    if isinstance(a, int):
        return b - a if isinstance(b, int) else (1 if a < 1 else None)
    if isinstance(b, int):
        return -1 if b < 1 else None
    if a.size == b.size and a.rank is not None and b.rank is not None:
        return b.rank - a.rank
    return None


def _in_order(places: tuple[Place, ...]) -> tuple[Place, ...]:
    return tuple(sorted(places, key=lambda place: str(getattr(place, "name", place))))
