"""Expectations of polynomials in independent random entries.

The mean of a product is a sum, over the ways to group its factors, of products of cumulants. A
joint cumulant of independent entries is zero unless they are all one entry, so ties between
indices become deltas, and the sums around them stay symbolic.
"""

from collections.abc import Callable
from functools import cache
from math import comb
from typing import Any

from sympy.utilities.iterables import multiset_partitions

from lib.symbolic.calculus import functions, sums
from lib.symbolic.calculus.polynomials import (
    LETTERS,
    ONE,
    Place,
    Poly,
    add,
    mentions,
    multiply,
    term,
)
from lib.symbolic.protocol import Undecided

Entry = tuple[Place, ...]
_HIGHEST_DEGREE = 8


def expectation(poly: Poly, label: Any, moment: Callable[[int, Entry], Poly]) -> Poly:
    """The mean of a polynomial in the letter `label`, given the moments of each of its entries."""

    @cache
    def cumulant(m: int, entry: Entry) -> Poly:
        lower = (
            (cumulant(r, entry) * moment(m - r, entry)).scaled(comb(m - 1, r - 1))
            for r in range(1, m)
        )
        return moment(m, entry) - add(lower)

    def joint_cumulant(group: list[Entry]) -> Poly:
        ties = (sums.same(a, b) for other in group for a, b in zip(group[0], other, strict=True))
        return multiply(ties) * cumulant(len(group), group[0])

    def mean_of_product(entries: list[Entry]) -> Poly:
        if len(set(entries)) <= 1:
            return moment(len(entries), entries[0]) if entries else ONE
        return add(
            multiply(joint_cumulant([entries[each] for each in group]) for group in grouping)
            for grouping in multiset_partitions(len(entries))
        )

    means = []
    for monomial, value in functions.opened(poly):
        for slots, summand in sums.unfold(monomial, lambda atom: label in mentions(atom)):
            fixed, entries = _separate(summand, label)
            mean = fixed * mean_of_product(entries)
            for slot in reversed(slots):
                mean = sums.total(slot, mean)
            means.append(mean.scaled(value))
    return add(means)


def _separate(summand: Poly, label: Any) -> tuple[Poly, list[Entry]]:
    """Split one term into its fixed part and its random entries, with repeats."""
    ((monomial, value),) = summand
    random = {atom: exponent for atom, exponent in monomial if label in mentions(atom)}
    if any(a.kind not in LETTERS or e < 0 or e != int(e) for a, e in random.items()):
        raise Undecided("an expectation can be taken only of a polynomial in the random letter")
    if sum(random.values()) > _HIGHEST_DEGREE:
        raise Undecided(f"an expectation can be taken only up to degree {_HIGHEST_DEGREE}")
    fixed = term({atom: exponent for atom, exponent in monomial if atom not in random}, value)
    return fixed, [atom.places for atom, times in random.items() for _ in range(int(times))]
