"""Quotients. A reciprocal is an atom t with tf = 1, for each irreducible factor f of a divisor."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from functools import cache, lru_cache
from math import prod
from typing import Any

import sympy as sp

from lib.symbolic.errors import Undecided
from lib.symbolic.prove.algebra import Algebra
from lib.symbolic.prove.polynomials import (
    ONE,
    TOO_LARGE,
    Coefficient,
    Polynomial,
    common_scalars,
    constant,
    divided,
    leading,
    monomial,
    total,
)

Exponents = tuple[tuple[tuple[int, ...], Coefficient], ...]
Factors = dict[Polynomial, int]

# SymPy cannot be stopped once begun. Its time grows with the bits that a polynomial would take if
# it had every term up to its degrees, so past these limits a polynomial is left whole.
_MOST_BITS_FOR_DIVISORS = 2_000_000
_MOST_BITS_FOR_FACTORS = 20_000
_MOST_TERMS = 150
_HIGHEST_DEGREE = 24
_MOST_VARIABLES = 4
_HIGHEST_POWER = 1000


class Fractions(Algebra):
    """Reciprocals, whole powers and factoring."""

    def reciprocal(self, value: Polynomial) -> Polynomial:
        """1 over a scalar. The caller vouches that it is not zero."""
        if not (value := self.simplify(value)):
            raise Undecided("a divisor is zero")
        number, factors = self.factored(value)
        powers = [
            self._over(factor) if power > 0 else factor
            for factor, power in factors.items()
            for _ in range(abs(power))
        ]
        return self.product(constant(1 / number), *powers)

    def _over(self, factor: Polynomial) -> Polynomial:
        return self.atom(
            "reciprocal", (factor,), self.reciprocal, equations=lambda t: [t * factor - ONE]
        )

    def whole_power(self, base: Polynomial, power: int) -> Polynomial:
        if abs(power) > _HIGHEST_POWER:
            raise Undecided(TOO_LARGE)
        return self.product(*[self.reciprocal(base) if power < 0 else base] * abs(power))

    def cleared(self, value: Polynomial) -> tuple[Polynomial, Factors]:
        """A numerator with no reciprocal in it, unreduced, and the factors of the denominator."""
        below: Factors = {}
        for char in sorted(value.atoms):
            if self.atoms[char].operation == "reciprocal":
                (factor,) = self.atoms[char].arguments
                below[factor] = most = max((scalars.count(char) for _, scalars in value), default=0)
                powers = [ONE]
                for _ in range(most):
                    self.budget.tick()
                    powers.append(powers[-1] * factor)
                value = total(
                    monomial(w, s.replace(char, ""), c) * powers[most - s.count(char)]
                    for (w, s), c in value.items()
                )
        return value, below

    def factored(self, value: Polynomial) -> tuple[Fraction, Factors]:
        """A scalar as a number times powers of factors, each with 1 for its leading number."""
        above, below = self.cleared(value)
        if not above:
            return Fraction(0), {}
        common = common_scalars(above)
        powers = Counter(monomial(scalars=char) for char in common)
        rest = divided(above, common)
        chars = sorted(rest.atoms)
        rows = tuple(sorted((tuple(map(s.count, chars)), c) for (_, s), c in rest.items()))
        for piece, power in _irreducible(rows) if chars else ():
            factor = total(monomial("", "".join(map(str.__mul__, chars, e)), c) for e, c in piece)
            powers[factor * (1 / leading(factor))] += power
        powers.subtract(below)
        return leading(above), {factor: power for factor, power in powers.items() if power}

    def only_atom(self, value: Polynomial) -> Any:
        """The atom that a scalar is, if it is just one."""
        return self.atoms.get(value.scalar)


@lru_cache(maxsize=2048)
def _irreducible(rows: Exponents) -> list[tuple[Exponents, int]]:
    """Factor a polynomial in which no variable divides every term."""
    if len(rows) > _MOST_TERMS or max(max(e) for e, _ in rows) > _HIGHEST_DEGREE:
        return [(rows, 1)]
    ring = _ring(len(rows[0][0]))
    polynomial = ring({e: sp.QQ(c.numerator, c.denominator) for e, c in rows})
    return [
        (tuple((e, Fraction(int(c.numerator), int(c.denominator))) for e, c in f.items()), power)
        for f, power in _factors(polynomial)
    ]


def _factors(f: Any) -> list[tuple[Any, int]]:
    """Factors and their powers, by common divisors as far as those go.

    SymPy's general method picks random points, and with many variables a bad pick can stall it.
    """
    degrees = {x: degree for x, degree in zip(f.ring.gens, f.degrees(), strict=True) if degree}
    if not degrees:
        return []
    longest = max(int(c.numerator * c.denominator).bit_length() for c in f.values())
    bits = longest * prod(degree + 1 for degree in degrees.values())
    if bits > _MOST_BITS_FOR_DIVISORS:
        return [(f, 1)]
    for x, degree in degrees.items():
        if degree == 1:  # ax + b is irreducible once what a and b share is taken out
            shared = f.diff(x).gcd(f.subs(x, 0))
            return [(f.exquo(shared), 1), *_factors(shared)]
    if len(degrees) <= _MOST_VARIABLES and bits <= _MOST_BITS_FOR_FACTORS:
        return list(f.factor_list()[1])
    for x in degrees:
        if not (shared := f.gcd(f.diff(x))).is_ground:
            return _factors(shared) + _factors(f.exquo(shared))
    return [(f, 1)]


@cache
def _ring(variables: int) -> Any:
    return sp.ring(sp.symbols(f"x:{variables}"), sp.QQ)[0]
