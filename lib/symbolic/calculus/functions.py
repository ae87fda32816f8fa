"""Powers, exponentials, logarithms and a few special functions, in normal form.

Every letter is real. A logarithm or a fractional power is spread over a product only across the
factors that are known to be positive; the others stay together inside one atom.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy as sp

from lib.symbolic.calculus.polynomials import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Number,
    Poly,
    add,
    atom_key,
    constant,
    monomial_key,
    multiply,
    repeated,
    single,
    term,
)
from lib.symbolic.protocol import Undecided

NORMAL_CDF = "Phi"
PI = single(Atom(Kind.POSITIVE, sp.pi))
Powers = dict[Atom, Number]


def is_positive(poly: Poly) -> bool:
    """Whether the polynomial is certainly above zero."""
    whole = poly.terms.get(frozenset(), 0)
    if len(poly) == 2 and whole > 0:  # such as 1 - p, for a probability p
        ((monomial, value),) = poly - constant(whole)
        if value >= -whole and all(_is_unit(atom) and power > 0 for atom, power in monomial):
            return True
    strict = any(all(_is_positive(atom) for atom, _ in monomial) for monomial, _ in poly)
    return strict and is_nonnegative(poly)


def is_nonnegative(poly: Poly) -> bool:
    """Whether every term of the polynomial is certainly zero or above."""
    return all(
        value > 0 and all(_is_nonnegative(atom) or power % 2 == 0 for atom, power in monomial)
        for monomial, value in poly
    )


def has_positive_factors(poly: Poly) -> bool:
    """Whether the polynomial is certainly above zero, once it is factored."""
    return bool(poly) and _split(poly)[1] == ONE


def power(base: Poly, exponent: Number) -> Poly:
    """A rational power."""
    if exponent >= 0 and exponent == int(exponent):
        return repeated(base, int(exponent))
    if not base:
        if exponent < 0:
            raise Undecided("it divides by zero")
        return ZERO
    if exponent == int(exponent):
        value, powers = factored(base)
        scale = repeated(constant(_over(value)), -int(exponent))
        return scale * opened(term({atom: each * exponent for atom, each in powers.items()}))
    positive, rest = _split(base)
    if rest != ONE:
        positive[Atom(Kind.GROUP, inner=(rest,))] = 1
    return opened(term({atom: each * exponent for atom, each in positive.items()}))


def exp(poly: Poly) -> Poly:
    """The exponential, as a product with one factor for each term."""
    factors = []
    for monomial, value in opened(poly):
        atom, exponent = next(iter(monomial), (Atom(Kind.REAL), 0))
        is_log = len(monomial) == 1 and atom.kind == Kind.LOG and exponent == 1
        if is_log and (value == int(value) or is_positive(atom.inner[0])):
            factors.append(power(atom.inner[0], value))
        else:
            factors.append(term({Atom(Kind.EXP, inner=(term(dict(monomial)),)): value}))
    return multiply(factors)


def log(poly: Poly) -> Poly:
    """The logarithm, as a sum with one term for each positive factor."""
    if not poly:
        raise Undecided("it takes the logarithm of zero")
    positive, rest = _split(poly)
    terms = [] if rest == ONE else [single(Atom(Kind.LOG, inner=(rest,)))]
    for atom, exponent in positive.items():
        inside = atom.inner[0] if atom.kind in (Kind.EXP, Kind.GROUP) else single(atom)
        logarithm = inside if atom.kind == Kind.EXP else single(Atom(Kind.LOG, inner=(inside,)))
        terms.append(logarithm.scaled(exponent))
    return add(terms)


def call(function: Any, orders: tuple[int, ...], *arguments: Poly) -> Poly:
    """A function, differentiated `orders` times in each argument."""
    x = arguments[0]
    if function == NORMAL_CDF:
        if not x:
            return constant(Fraction(1, 2))
        if _leading(x) < 0:
            return ONE - call(function, orders, x.scaled(-1))
    if function == sp.gamma:
        shift = x.terms.get(frozenset(), 0)
        if x == ONE:
            return ONE
        if 2 <= shift <= 50 and is_positive(x - ONE):
            return (x - ONE) * call(function, orders, x - ONE)
        if shift < 1 and is_positive(x):
            return call(function, orders, x + ONE) * power(x, -1)
    return single(Atom(Kind.CALL, (function, orders), arguments))


def opened(poly: Poly) -> Poly:
    """Multiply out the whole, positive powers of bracketed groups."""
    if not any(atom.kind == Kind.GROUP for atom in poly.atoms):
        return poly
    terms = []
    for monomial, value in poly:
        whole = {a: math.floor(e) for a, e in monomial if a.kind == Kind.GROUP and e >= 1}
        rest = term({atom: exponent - whole.get(atom, 0) for atom, exponent in monomial}, value)
        groups = (repeated(atom.inner[0], times) for atom, times in whole.items())
        terms.append(opened(rest * multiply(groups)) if whole else rest)
    return add(terms)


def numerator(poly: Poly) -> Poly:
    """Multiply through by every divisor, so that the result is zero only if the input is."""
    poly = opened(poly)
    while divisors := {atom: -least for atom, least in _content(poly).items() if least < 0}:
        poly = opened(poly * term(divisors))
    return poly


@lru_cache(maxsize=4096)
def factored(poly: Poly) -> tuple[Number, Powers]:
    """Write a polynomial as a number times powers of atoms and of bracketed groups."""
    powers: Counter[Atom] = Counter()
    while content := _content(poly := opened(poly)):
        powers.update(content)
        poly *= term({atom: -exponent for atom, exponent in content.items()})
    if not poly:
        raise Undecided("it divides by zero, or takes the logarithm of zero")
    value, factors = _irreducible(poly)
    for factor, times in factors:
        scale = _leading(factor)
        value *= scale**times
        powers[Atom(Kind.GROUP, inner=(factor.scaled(_over(scale)),))] += times
    return value, {atom: exponent for atom, exponent in powers.items() if exponent}


def _split(poly: Poly) -> tuple[Powers, Poly]:
    """Separate the positive factors, prime numbers included, from the rest."""
    value, powers = factored(poly)
    positive = {atom: exponent for atom, exponent in powers.items() if _is_positive(atom)}
    rest = {atom: exponent for atom, exponent in powers.items() if atom not in positive}
    size = sp.Rational(abs(value.numerator), value.denominator)
    for prime, times in sp.factorrat(size, limit=1000).items():
        group = Atom(Kind.GROUP, inner=(constant(int(prime)),))
        positive[group] = positive.get(group, 0) + int(times)
    return positive, opened(term(rest, 1 if value > 0 else -1))


def _irreducible(poly: Poly) -> tuple[Number, list[tuple[Poly, int]]]:
    if poly.number is not None:
        return poly.number, []
    atoms = sorted(poly.atoms, key=atom_key)
    rows = [([dict(monomial).get(atom, 0) for atom in atoms], value) for monomial, value in poly]
    # Each atom has its own root, since a letter that may be negative must not be given one.
    units = [math.lcm(*(row[k].denominator for row, _ in rows)) for k in range(len(atoms))]
    rows = [([int(e * unit) for e, unit in zip(row, units, strict=True)], v) for row, v in rows]
    degree = max(max(row) for row, _ in rows)
    # Factoring cannot be interrupted, and leaving a polynomial whole is always safe.
    if len(atoms) > 8 or len(poly) > 30 or degree > 8 or (len(poly) < 4 and degree == 1):
        return 1, [(poly, 1)]
    ring = sp.ring([f"a{number}" for number in range(len(atoms))], sp.QQ)[0]
    whole = {tuple(row): sp.QQ(*v.as_integer_ratio()) for row, v in rows}
    value, factors = ring(whole).factor_list()

    def restored(row: tuple[int, ...], number: Any) -> Poly:
        powers = {atom: Fraction(e, unit) for atom, e, unit in zip(atoms, row, units, strict=True)}
        return term(powers, Fraction(int(number.numerator), int(number.denominator)))

    return Fraction(int(value.numerator), int(value.denominator)), [
        (add(restored(*each) for each in factor.terms()), times) for factor, times in factors
    ]


def _content(poly: Poly) -> Powers:
    """The least power of each atom over the terms, where that is not zero."""
    rows = [dict(monomial) for monomial, _ in poly]
    least = {atom: min(row.get(atom, 0) for row in rows) for atom in poly.atoms}
    return {atom: exponent for atom, exponent in least.items() if exponent}


def _leading(poly: Poly) -> Number:
    """The first coefficient. The constant term is first, so 1 - p is never turned into p - 1."""
    return poly.terms[min(poly.terms, key=monomial_key)]


def _over(value: Number) -> Fraction:
    return 1 / Fraction(value)


def _is_unit(atom: Atom) -> bool:
    return atom.kind == Kind.UNIT or (atom.kind == Kind.CALL and atom.label[0] == NORMAL_CDF)


def _is_nonnegative(atom: Atom) -> bool:
    if atom.kind == Kind.SUM:
        return is_nonnegative(atom.inner[0])
    return atom.kind in (Kind.NONNEGATIVE, Kind.SAME, Kind.BEFORE) or _is_positive(atom)


def _is_positive(atom: Atom) -> bool:
    if atom.kind in (Kind.GROUP, Kind.SUM):
        return is_positive(atom.inner[0])
    if atom.kind == Kind.CALL and not _is_unit(atom):
        function, orders = atom.label
        if function == sp.gamma:
            return is_positive(atom.inner[0])
        return getattr(function, "is_positive", None) is True and not any(orders)
    return atom.kind in (Kind.POSITIVE, Kind.EXP) or _is_unit(atom)
