"""Deciding that a normal form is zero, by cases on the order of its indices.

A multiple sum is cut into regions, one for each way to order its indices among themselves and
among the free ones, ties included. Within a region every delta and every j < k is 0 or 1. If the
summands of each region cancel as rational functions, the whole is zero at every size.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from lib.symbolic.calculus import functions, sums
from lib.symbolic.calculus.polynomials import BUDGET, Kind, Poly, Slot, add, fresh, term

Ordering = list[list[Slot]]  # groups of tied indices, from the smallest to the largest


def orderings(slots: Sequence[Slot], fixed: Sequence[Slot] = ()) -> Iterator[dict[Slot, Slot]]:
    """Each way to rank some indices, ties included, among others that are already ranked."""
    if not (slots or fixed):
        yield {}
        return
    # Indices are compared only with those of the same size, so take one size at a time.
    size = [*fixed, *slots][0].size
    start = [[slot] for slot in sorted(each for each in fixed if each.size == size)]
    others = [[slot for slot in group if slot.size != size] for group in (slots, fixed)]
    for ordering in _insertions(start, [slot for slot in slots if slot.size == size]):
        BUDGET.get().tick()
        ranks = {
            slot: Slot(f"rank {rank:03} of {size}", size, rank)
            for rank, group in enumerate(ordering)
            for slot in group
        }
        yield from (ranks | rest for rest in orderings(*others))


def vanishes(poly: Poly, free: Sequence[Slot]) -> bool:
    """Whether the polynomial is certainly zero. Its free indices must be ranked and distinct."""
    poly = functions.numerator(poly)
    return _cancels(poly, free, counted=set()) or _cancels(poly, free, counted=_sizes(poly, free))


def _cancels(poly: Poly, free: Sequence[Slot], counted: set[Any]) -> bool:
    """Compare region by region, reading each size in `counted` as a sum of ones."""
    regions: defaultdict[Any, list[Poly]] = defaultdict(list)
    for monomial, value in poly:
        counts = {a: int(e) for a, e in monomial if a.kind == Kind.POSITIVE and a.label in counted}
        ones = [fresh(atom.label) for atom, times in counts.items() for _ in range(times)]
        ((rest, _),) = term({atom: exponent - counts.get(atom, 0) for atom, exponent in monomial})
        for slots, summand in sums.unfold(rest, lambda atom: True):
            for ranks in orderings([*slots, *ones], free):
                region = frozenset(ranks.values()), tuple(ranks[slot] for slot in free)
                regions[region].append(sums.rename(summand, ranks).scaled(value))
    return not any(functions.numerator(add(summands)) for summands in regions.values())


def _sizes(poly: Poly, free: Sequence[Slot]) -> set[Any]:
    unfolded = (sums.unfold(monomial, lambda atom: True) for monomial, _ in poly)
    bound = [slot for slots, _ in itertools.chain.from_iterable(unfolded) for slot in slots]
    return {slot.size for slot in [*bound, *free]}


def _insertions(ordering: Ordering, slots: list[Slot]) -> Iterator[Ordering]:
    if not slots:
        yield ordering
        return
    slot, *rest = slots
    for at, group in enumerate(ordering):
        yield from _insertions([*ordering[:at], [*group, slot], *ordering[at + 1 :]], rest)
    for at in range(len(ordering) + 1):
        yield from _insertions([*ordering[:at], [slot], *ordering[at:]], rest)
