"""The sizes to try, and the ties among them that the ranks of the matrices force."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, islice, product

from lib.symbolic.budget import Budget
from lib.symbolic.refute.evaluator import Scope, Sizes, World, length
from lib.symbolic.refute.problem import Problem, is_inverse
from lib.symbolic.refute.reals import Intractable, Undefined
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Written
from lib.symbolic.syntax.walk import dimensions, find, letters, places_of

Tie = tuple[int, ...]  # the first dimension is the sum of the others or, if alone, is 1
Need = tuple[tuple[Written, ...], t.Size]  # the ranks of these terms must add up to the size
_FULL = ("invertible", "full rank", "orthogonal", "positive definite", "negative definite")


class Grid:
    """The values of the dimensions, less those that break a hypothesis or a need for rank."""

    def __init__(
        self,
        names: tuple[str, ...],
        extents: tuple[t.Size, ...],
        stated: tuple[t.Relation, ...],
        needs: tuple[Need, ...],
        extra: tuple[int, ...],
    ) -> None:
        self.names, self.extents, self.stated, self.needs = names, extents, stated, needs
        self.points = _points(len(names), extra)
        self.allows = cache(self._allows)

    def sizes(self, point: Sequence[int]) -> Sizes:
        return dict(zip(self.names, point, strict=True))

    def _is_stated(self, point: tuple[int, ...]) -> bool:
        scope = Scope(World(self.sizes(point), Budget(math.inf)), {})
        try:
            lengths = all(map(scope.length, self.extents))
            return lengths and all(scope.compares(each, {}) for each in self.stated)
        except (Undefined, Intractable):
            return False

    def _allows(self, point: tuple[int, ...]) -> bool:
        sizes = self.sizes(point)
        return self._is_stated(point) and all(
            sum(_most_rank(term, sizes) for term in terms) >= length(size, sizes)
            for terms, size in self.needs
        )

    def best(self, count: int) -> list[tuple[int, ...]]:
        """The first few, which are small and have the fewest ties."""
        return list(islice(filter(self.allows, self.points), count))

    def smallest(self, count: int) -> list[tuple[int, ...]]:
        return list(islice(filter(self.allows, sorted(self.points, key=sum)), count))

    def forced(self, witness: tuple[int, ...]) -> Iterator[t.Relation]:
        """The ties off which rank fails, though the hypotheses on the sizes hold."""
        points = [tuple(2 * k for k in witness), *self.points]
        for tie in [x for x in _possible_ties(len(witness)) if _is_tied(x, witness)]:
            off = [point for point in points if not _is_tied(tie, point)]
            if not any(map(self.allows, off)) and any(map(self._is_stated, off)):
                first, *rest = (t.Dimension(self.names[k]) for k in tie)
                yield t.Relation("=", first, sum(rest[1:], rest[0]) if rest else t.ONE)


def _is_tied(tie: Tie, point: Sequence[int]) -> bool:
    return point[tie[0]] == (sum(point[k] for k in tie[1:]) or 1)


@cache
def _possible_ties(count: int) -> list[Tie]:
    sums = [
        (k, *rest)
        for terms in (2, 3)
        for k in range(count)
        for rest in combinations(range(count), terms)
        if k not in rest
    ]
    return [*((k,) for k in range(count)), *combinations(range(count), 2), *sums]


@lru_cache(maxsize=100)
def _points(count: int, extra: tuple[int, ...]) -> list[tuple[int, ...]]:
    pool = sorted({*range(1, (7, 7, 7, 7, 6, 5, 4)[count] if count < 7 else 3), *extra})

    def awkwardness(point: tuple[int, ...]) -> tuple[float, list[int]]:
        repeats = len(point) - len(set(point))
        sums = any(a + b in point for a, b in combinations(point, 2))
        is_cramped = count == 3 and point[0] <= sum(point[1:])  # as a rule the first is n
        flaws = 2.5 * point.count(1) + 3 * repeats + 2 * sums + 3 * is_cramped
        return sum(point) + flaws, [-k for k in point]

    return sorted(islice(product(pool, repeat=count), 5000), key=awkwardness)


def grid_of(problem: Problem) -> Grid:
    extents = dict.fromkeys(size for x in problem.nodes if not x.children for size in x.sizes)
    stated = [x for x in problem.hypotheses if isinstance(x, t.Relation) and not letters(x)]
    stated = [x for x in stated if x.gap.is_number]
    needs: list[Need] = [((x.children[0],), x.rows) for x in problem.nodes if is_inverse(x)]
    for x in problem.hypotheses:
        needs += _needs(x)
    places = [place for x in problem.nodes for place in places_of(x)]
    marks = {int(x.value) for x in find(t.Number, *stated, *places)}
    extra = sorted({k for mark in marks if mark > 3 for k in (mark - 1, mark, mark + 1)})
    compound = tuple(size for size in extents if not size.is_Atom)
    names = tuple(x.name for x in dimensions(*problem.formulas))
    return _grid(names, compound, tuple(stated), tuple(needs), tuple(extra))


_grid = lru_cache(maxsize=500)(Grid)


def _needs(x: Written) -> list[Need]:
    match x:
        case t.Property(subject, word) if word in _FULL:
            return [((subject,), subject.columns)]
        case t.Relation("=", lhs, rhs):
            terms = [*t.terms(lhs), *t.terms(rhs)]
            return [
                ((*terms[:k], *terms[k + 1 :]), term.rows)
                for k, term in enumerate(terms)
                if is_inverse(term) or getattr(term, "pattern", "") == "identity"
            ]
    return []


def _most_rank(x: Written, sizes: Sizes) -> int:
    """A rank that the formula cannot exceed, whatever its letters are."""
    room = min(length(x.rows, sizes), length(x.columns, sizes))
    match x:
        case t.Filled("zeros") | t.ZERO:
            return 0
        case t.Filled("ones"):
            return 1
        case t.Transpose(body) | t.Negative(body) | t.Divide(body):
            return _most_rank(body, sizes)
        case t.Multiply(factors) if not x.is_number:
            last = len(factors)
            # Factors whose product so far is 1 x 1 only scale the rest.
            first = max((k for k in range(2, last) if t.Multiply(factors[:k]).is_number), default=0)
            return min(room, *(_most_rank(y, sizes) for y in factors[first:] if not y.is_number))
        case t.Add() | t.Blocks():
            return min(room, sum(_most_rank(y, sizes) for y in x.children))
        case t.Sum(body, over):
            count = math.prod(length(index.size, sizes) for index in over)
            return min(room, count * _most_rank(body, sizes))
    return room
