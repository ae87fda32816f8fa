"""The prover's normal form: sums of rational multiples of products of atoms.

An atom is anything that the prover does not take apart, such as a letter, a logarithm or a sum.
Treating different atoms as unrelated can only miss a proof. It can never invent one.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from enum import StrEnum
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from lib.symbolic.protocol import Budget, Undecided

Number = int | Fraction
BUDGET: ContextVar[Budget] = ContextVar("budget")
_LARGEST_POWER = 200
_MOST_PRODUCTS = 100_000


class Kind(StrEnum):
    """What an atom is. The first four are letters, by what is known of their values."""

    REAL = "real"
    NONNEGATIVE = "non-negative"
    POSITIVE = "positive"
    UNIT = "between 0 and 1"
    POSITION = "position"  # an index used as a number
    SAME = "same"  # 1 if two indices are equal, else 0
    BEFORE = "before"  # 1 if the first index is the smaller, else 0
    GROUP = "group"  # a polynomial in brackets, to carry a negative or fractional power
    EXP = "exp"
    LOG = "log"
    CALL = "call"  # any other function; the label is the function and the derivatives taken
    SUM = "sum"  # for these three the label holds the bound indices
    INTEGRAL = "integral"
    INVERSE = "inverse"


LETTERS = (Kind.REAL, Kind.NONNEGATIVE, Kind.POSITIVE, Kind.UNIT)
GUARDS = (Kind.SAME, Kind.BEFORE)
BINDERS = (Kind.SUM, Kind.INTEGRAL, Kind.INVERSE)


class Slot(NamedTuple):
    """An index from 1 to `size`. Two of one size that both have a rank are ordered by it."""

    name: str
    size: Any
    rank: int | None = None


Place = Slot | int
_counter = itertools.count()


def fresh(size: Any) -> Slot:
    """An index that occurs nowhere else."""
    return Slot(f"fresh {next(_counter):012}", size)


class Atom(NamedTuple):
    """A kind, a label, the polynomials inside it and its indices."""

    kind: Kind
    label: Any = None
    inner: tuple[Poly, ...] = ()
    places: tuple[Place, ...] = ()


Monomial = frozenset[tuple[Atom, Number]]


class Poly:
    """An immutable polynomial in atoms, whose exponents may be negative or fractional."""

    def __init__(self, terms: Iterable[tuple[Monomial, Number]] = ()) -> None:
        collected: dict[Monomial, Number] = {}
        for monomial, coefficient in terms:
            collected[monomial] = collected.get(monomial, 0) + coefficient
        self.terms = {monomial: value for monomial, value in collected.items() if value}

    def __iter__(self) -> Iterator[tuple[Monomial, Number]]:
        return iter(self.terms.items())

    def __len__(self) -> int:
        return len(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(self._frozen)

    def __add__(self, other: Poly) -> Poly:
        return Poly([*self, *other])

    def __sub__(self, other: Poly) -> Poly:
        return self + other.scaled(-1)

    def __mul__(self, other: Poly) -> Poly:
        if len(self) * len(other) > _MOST_PRODUCTS:
            raise Undecided("the proof grew too large; try a smaller step")
        return Poly(self._products(other))

    def scaled(self, factor: Number) -> Poly:
        """The polynomial times a number."""
        return Poly((monomial, value * factor) for monomial, value in self)

    @property
    def number(self) -> Number | None:
        """The value, if the polynomial is a constant."""
        return None if self.atoms else self.terms.get(frozenset(), 0)

    @cached_property
    def atoms(self) -> frozenset[Atom]:
        """The atoms at the top level."""
        return frozenset(atom for monomial in self.terms for atom, _ in monomial)

    @cached_property
    def key(self) -> str:
        """A text by which to sort, the same in every run."""
        return str(sorted((monomial_key(monomial), str(value)) for monomial, value in self))

    @cached_property
    def _frozen(self) -> frozenset[tuple[Monomial, Number]]:
        return frozenset(self)

    def _products(self, other: Poly) -> Iterator[tuple[Monomial, Number]]:
        for left, a in self:
            BUDGET.get().tick()
            for right, b in other:
                powers = dict(left)
                for atom, exponent in right:
                    powers[atom] = powers.get(atom, 0) + exponent
                yield frozenset(item for item in powers.items() if item[1]), a * b


def term(powers: Mapping[Atom, Number], coefficient: Number = 1) -> Poly:
    """A single product of powers."""
    return Poly([(frozenset(item for item in powers.items() if item[1]), coefficient)])


def constant(value: Number) -> Poly:
    """A number as a polynomial."""
    return term({}, value)


def single(atom: Atom) -> Poly:
    """An atom as a polynomial."""
    return term({atom: 1})


ZERO, ONE = constant(0), constant(1)


def add(polys: Iterable[Poly]) -> Poly:
    """The sum of some polynomials."""
    return Poly(itertools.chain.from_iterable(polys))


def multiply(polys: Iterable[Poly]) -> Poly:
    """The product of some polynomials. Nothing after a zero is computed."""
    result = ONE
    for poly in polys:
        if not poly:
            return ZERO
        result = poly if result is ONE else result * poly
    return result


def repeated(poly: Poly, times: int) -> Poly:
    """A whole, non-negative power."""
    if times > _LARGEST_POWER:
        raise Undecided(f"a power above {_LARGEST_POWER} is too large to multiply out")
    return multiply([poly] * times)


@lru_cache(maxsize=8192)
def atom_key(atom: Atom) -> str:
    """A text by which to sort atoms."""
    label = () if atom.kind in BINDERS else getattr(atom.label, "name", atom.label)
    places = [getattr(place, "name", place) for place in atom.places]
    return f"{atom.kind} {label} {places} {' '.join(poly.key for poly in atom.inner)}"


def monomial_key(monomial: Monomial) -> str:
    """A text by which to sort monomials."""
    return " ".join(sorted(f"{atom_key(atom)}^{exponent}" for atom, exponent in monomial))


@lru_cache(maxsize=8192)
def mentions(atom: Atom) -> frozenset[Any]:
    """The free indices and the labels of the letters in an atom, at any depth."""
    found: set[Any] = {place for place in atom.places if isinstance(place, Slot)}
    found.update(*(mentions(each) for poly in atom.inner for each in poly.atoms))
    if atom.kind in LETTERS:
        found.add(atom.label)
    return frozenset(found.difference(atom.label) if atom.kind in BINDERS else found)


def depends(poly: Poly, on: Any) -> bool:
    """Whether an index, or the label of a letter, occurs in a polynomial."""
    return any(on in mentions(atom) for atom in poly.atoms)
