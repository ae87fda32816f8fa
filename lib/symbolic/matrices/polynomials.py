"""Polynomials in matrices that do not commute and scalars that do.

Each matrix and each scalar is one character. A term is a pair of strings: the product of
matrices, in order (its *word*), and the product of scalars, sorted. The empty word is an
identity matrix. Coefficients are rational numbers, so dividing by one is always safe.
"""

from collections.abc import Iterable
from fractions import Fraction

Term = tuple[str, str]
Polynomial = dict[Term, Fraction]


def monomial(word: str = "", scalars: str = "", coefficient: Fraction | int = 1) -> Polynomial:
    """Return the polynomial of one term. With no arguments that is 1, or the identity."""
    return {(word, scalars): Fraction(coefficient)} if coefficient else {}


def collect(terms: Iterable[tuple[Term, Fraction]]) -> Polynomial:
    """Add up like terms, and drop those that cancel."""
    result: Polynomial = {}
    for term, coefficient in terms:
        result[term] = result[term] + coefficient if term in result else coefficient
    return {term: coefficient for term, coefficient in result.items() if coefficient}


def total(polynomials: Iterable[Polynomial]) -> Polynomial:
    """Return the sum."""
    return collect(item for polynomial in polynomials for item in polynomial.items())


def subtract(a: Polynomial, b: Polynomial) -> Polynomial:
    """Return a - b."""
    return total([a, {term: -coefficient for term, coefficient in b.items()}])


def multiply(a: Polynomial, b: Polynomial) -> Polynomial:
    """Return the product ab, in that order."""
    return collect(
        ((u + v, times(s, t)), x * y) for (u, s), x in a.items() for (v, t), y in b.items()
    )


def surround(left: str, polynomial: Polynomial, right: str, scalars: str = "") -> Polynomial:
    """Multiply by a word on each side, and by a product of scalars."""
    return {(left + w + right, times(s, scalars)): c for (w, s), c in polynomial.items()}


def times(a: str, b: str) -> str:
    """Multiply two products of scalars."""
    return "".join(sorted(a + b, reverse=True)) if a and b else a or b


def without(a: str, b: str) -> str:
    """Remove from one product of scalars the factors that it shares with another."""
    for scalar in b:
        a = a.replace(scalar, "", 1)
    return a


def rank(term: Term) -> tuple[int, str, str]:
    """Order terms so that longer words and newer letters are higher. Multiplying keeps it."""
    word, scalars = term
    return len(word), word, scalars
