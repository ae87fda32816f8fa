"""How a statistic behaves as n grows: a sum of powers of 1/√n, and a remainder."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from lib.symbolic.prove.polynomials import ZERO, Polynomial

Order = Fraction | float

JUST_BELOW = Fraction(1, 1000)  # what is bounded at one order is negligible at any lower one


class Key(NamedTuple):
    """The power of 1/√n in a term, and whether the term is noise.

    The coefficient of noise is a function ψ of the first row, with mean zero. It stands for
    Σ ψ_i / √n, which the central limit theorem makes normal with the variance of ψ.
    """

    order: Fraction
    is_noise: bool = False


@dataclass(frozen=True)
class Series:
    """Terms, and a remainder that still tends to 0 in probability when times √n ** precision."""

    terms: dict[Key, Polynomial] = field(default_factory=dict)
    precision: Order = math.inf

    def __post_init__(self) -> None:
        kept = {key: x for key, x in self.terms.items() if x and key.order <= self.precision}
        object.__setattr__(self, "terms", kept)

    @staticmethod
    def of(value: Polynomial, order: Fraction | int = 0) -> Series:
        return Series({Key(Fraction(order)): value})

    @property
    def lead(self) -> Order:
        """The order of the largest term, or of the remainder if there is no term."""
        return min((key.order for key in self.terms), default=self.precision)

    @property
    def has_noise(self) -> bool:
        return any(key.is_noise for key in self.terms)

    @property
    def settles(self) -> bool:
        """Whether, suitably scaled, it tends to a constant other than zero."""
        return bool(self.terms) and not self.at(self.lead, is_noise=True)

    def at(self, order: Order, is_noise: bool = False) -> Polynomial:
        return self.terms.get(Key(order, is_noise), ZERO)  # type: ignore[arg-type]

    def map(self, change: Callable[[Polynomial], Polynomial]) -> Series:
        """The image under a linear map that does not involve n."""
        return Series({key: change(x) for key, x in self.terms.items()}, self.precision)

    def shifted(self, order: Fraction) -> Series:
        terms = {Key(key.order + order, key.is_noise): x for key, x in self.terms.items()}
        return Series(terms, self.precision + order)

    def up_to(self, precision: Order) -> Series:
        return Series(self.terms, min(self.precision, precision))

    def __add__(self, other: Series) -> Series:
        keys = dict.fromkeys([*self.terms, *other.terms])
        terms = {key: self.at(*key) + other.at(*key) for key in keys}
        return Series(terms, min(self.precision, other.precision))

    def __neg__(self) -> Series:
        return self.map(Polynomial.__neg__)

    def __sub__(self, other: Series) -> Series:
        return self + -other

    def __mul__(self, other: Series) -> Series:
        precision = min(self.precision + other.lead, other.precision + self.lead)
        terms: dict[Key, Polynomial] = {}
        for (a, x), (b, y) in product(self.terms.items(), other.terms.items()):
            key = Key(a.order + b.order, a.is_noise or b.is_noise)
            if a.is_noise and b.is_noise:  # bounded in probability, but not normal
                precision = min(precision, key.order - JUST_BELOW)
            else:
                terms[key] = terms.get(key, ZERO) + x * y
        return Series(terms, precision)
