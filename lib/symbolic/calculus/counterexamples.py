"""Trying a claim at small sizes and exact values."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.arithmetic import exact
from lib.symbolic.calculus.points import ANY, POOLS, Point, fits
from lib.symbolic.calculus.scope import Scope, common_shape, compares, free_indices, scope_of
from lib.symbolic.protocol import Budget, Claim, Counterexample, Evidence

_SIZES = [(1,), (2,), (3, 2, 1), (2, 3)]  # of the first dimension, the second, and so on in turn
# These are tried only while every point so far has had a coincidence of sizes, such as n = p.
_MORE_SIZES = [(3,), *itertools.permutations((1, 2, 3)), (4, 2), (2, 4), (5, 3), (3, 5)]


def search(claim: Claim, budget: Budget) -> Evidence:
    """Look for a point at which the sides differ, and for one at which both are defined."""
    scope, generator = scope_of(claim), random.Random(0)
    common_shape(claim.lhs, claim.rhs)
    evidence, trials = Evidence(), itertools.count()
    for number, pattern in enumerate(_patterns(claim) if scope.sizes else _SIZES * 2):
        sizes: dict[sp.Basic, int] = dict(zip(scope.sizes, itertools.cycle(pattern)))
        if scope.sizes and number >= len(_SIZES) and evidence.including(sizes) == evidence:
            continue
        for whole in _indices(claim, scope, sizes, pattern == (2,), generator):
            # Every third trial starts among zeros and fractions, which whole numbers can miss.
            for pool in [ANY, *POOLS] if next(trials) % 3 == 2 else POOLS:
                point = Point(scope, whole, pool, generator, budget)
                if (differs := point.separates(claim)) is None:
                    continue
                point.scope = _at_every_index(claim, scope)
                if differs and point.separates(claim):
                    point.shrink(claim)
                    lhs, rhs = (exact(point.value(side)) for side in (claim.lhs, claim.rhs))
                    return Evidence(True, Counterexample(point.shown(claim), lhs, rhs))
                evidence = evidence.including(sizes)
                break
    return evidence


def _patterns(claim: Claim) -> list[tuple[int, ...]]:
    """The sizes to try, ending with those around each number in a hypothesis such as n > 10."""
    bounds = [x for each in claim.given if each.is_Relational for x in each.args if x.is_Integer]
    beyond = [(int(x) + k,) for x in bounds if 0 < x <= 30 for k in (0, 1, 2)]
    return [*_SIZES, *_MORE_SIZES, *beyond]


def _at_every_index(claim: Claim, scope: Scope) -> Scope:
    """Beside a sum, y_i = 1 may be meant for every i, so a counterexample must meet it for all."""
    if not claim.whole.has(nodes.Repeated, sp.Sum, sp.Product):
        return scope
    compared = [each for each in claim.given if compares(each, scope.free)]
    loose = free_indices(sp.Tuple(*claim.given)) - free_indices(sp.Tuple(*compared))
    loose -= {side for each in compared for side in each.args}
    ranges = {index: size for index, size in scope.free.items() if index in loose}
    return replace(scope, universal=scope.universal | ranges)


def _indices(
    claim: Claim,
    scope: Scope,
    sizes: dict[sp.Basic, int],
    is_thorough: bool,
    generator: random.Random,
) -> Iterator[dict[sp.Basic, int]]:
    """Every choice of the free indices at these sizes, or else one for each pattern of ties."""
    if not all(fits(size, value) for size, value in sizes.items()):
        return
    ranges = [scope.values(size, sizes)[:500] for size in scope.free.values()]
    choices = list(itertools.islice(itertools.product(*ranges), 500))
    if not is_thorough:
        generator.shuffle(choices)
    seen = set()
    for choice in choices:
        whole = sizes | dict(zip(scope.free, choice, strict=True))
        ties = choice if is_thorough else tuple(map(choice.index, choice))
        known = [each.xreplace(whole) for each in claim.given if compares(each, whole)]
        if ties not in seen and all(known):
            seen.add(ties)
            yield whole
