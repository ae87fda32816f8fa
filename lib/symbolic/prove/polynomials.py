"""The normal form: a sum of terms, each a number times scalars times a product of matrices.

Every scalar and matrix is one character. A term is a *word* of matrices, in order, and a string of
scalars, highest first. The empty word is the identity matrix, or 1.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from lib.symbolic.errors import Undecided

Term = tuple[str, str]
Coefficient = int | Fraction

MAX_TERMS = 20_000
TOO_LARGE = "the proof grew too large; try a smaller step"


class Polynomial(dict[Term, Coefficient]):
    """The coefficient of each term, none being zero. It is never changed once made."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __add__(self, other: Polynomial) -> Polynomial:
        return total((self, other))

    def __neg__(self) -> Polynomial:
        return self * -1

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial | Coefficient) -> Polynomial:
        if not isinstance(other, Polynomial):
            return Polynomial({term: c * other for term, c in self.items()} if other else {})
        if len(self) * len(other) > 10 * MAX_TERMS:
            raise Undecided(TOO_LARGE)
        return collect(
            ((word + other_word, times(scalars, other_scalars)), c * d)
            for (word, scalars), c in self.items()
            for (other_word, other_scalars), d in other.items()
        )

    @property
    def atoms(self) -> set[str]:
        """The characters in its terms."""
        return {char for word, scalars in self for char in word + scalars}

    @property
    def number(self) -> Fraction | None:
        """Its value, if it is a plain number."""
        return Fraction(self.get(("", ""), 0)) if self.keys() <= {("", "")} else None

    @property
    def term(self) -> Term | None:
        """Its one term, if that is all that it is."""
        return next(iter(self)) if list(self.values()) == [1] else None

    @property
    def scalar(self) -> str:
        """The one scalar that it is, or nothing."""
        return self.term[1] if self.term and not self.term[0] and len(self.term[1]) == 1 else ""


def monomial(word: str = "", scalars: str = "", coefficient: Coefficient = 1) -> Polynomial:
    return Polynomial({(word, times(scalars)): coefficient} if coefficient else {})


def constant(value: Coefficient) -> Polynomial:
    return monomial(coefficient=value.numerator if value.denominator == 1 else value)


def collect(terms: Iterable[tuple[Term, Coefficient]]) -> Polynomial:
    """Add up the coefficients of like terms."""
    found: dict[Term, Coefficient] = {}
    for term, coefficient in terms:
        found[term] = found.get(term, 0) + coefficient
    return Polynomial({term: c for term, c in found.items() if c})


def total(polynomials: Iterable[Polynomial]) -> Polynomial:
    return collect(item for polynomial in polynomials for item in polynomial.items())


@lru_cache(maxsize=50_000)
def times(*scalars: str) -> str:
    return "".join(sorted("".join(scalars), reverse=True))


def without(scalars: str, removed: str) -> str:
    """The scalars that are left once each of the others is taken out, where it is there."""
    for char in removed:
        scalars = scalars.replace(char, "", 1)
    return scalars


def common_scalars(polynomial: Polynomial) -> str:
    """The scalars that every term has."""
    first, *rest = (scalars for _, scalars in polynomial)
    for scalars in rest:
        first = without(first, without(first, scalars))
    return first


def divided(polynomial: Polynomial, scalars: str) -> Polynomial:
    """The quotient by scalars that every term has."""
    return Polynomial({(w, without(s, scalars)): c for (w, s), c in polynomial.items()})


def without_matrices(polynomial: Polynomial) -> Polynomial:
    """The scalar that multiplies a word, if every term has the same one."""
    return Polynomial({("", scalars): c for (_, scalars), c in polynomial.items()})


def rank(term: Term) -> tuple[int, str, str]:
    """The order of terms. Multiplying two terms by a third keeps it, so rewriting ends."""
    return len(term[0]), *term


def leading(polynomial: Polynomial) -> Fraction:
    """The coefficient of the highest term."""
    return Fraction(polynomial[max(polynomial, key=rank)])


ZERO, ONE = Polynomial(), monomial()
