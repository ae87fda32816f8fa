"""A formula at given sizes, with every sum and matrix product written term by term."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import product
from numbers import Integral
from typing import Any

import sympy as sp

from lib.symbolic.errors import NotationError, Undecided
from lib.symbolic.instances.worked import is_operator, worked_out
from lib.symbolic.refute.evaluator import ORDER
from lib.symbolic.setting import opened
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import ONE, ZERO, Written, written
from lib.symbolic.syntax.walk import free_indices, is_positive, substitute, walk

Grid = list[list[Written]]
Places = Mapping[t.Index, Written]
_MOST_TERMS = 2000


def written_out(formula: Any, sizes: Mapping[Any, int]) -> Written:
    """The formula with its sums written term by term, at given dimensions and free indices.

    Examples
    --------
    >>> from lib.symbolic import dimensions, indexed, indices, total
    >>> n = dimensions("n")
    >>> i = indices("i", n)
    >>> written_out(total(indexed("y", n)[i], i), {n: 3})
    y_1 + y_2 + y_3
    """
    x, given = written(formula), {written(key): value for key, value in sizes.items()}
    if any(isinstance(part, t.Function | t.Integral) for part in walk(x)):
        raise NotationError("An integral or an unspecified function cannot be written out.")
    needed = dict.fromkeys([*free_indices(x), *given])
    if missing := [key for key in needed if not isinstance(given.get(key), Integral)]:
        raise NotationError(f"Give a whole number for {', '.join(map(repr, missing))}.")
    expansion = _Expansion({key: int(value) for key, value in given.items()})
    at = {key: written(int(k)) for key, k in given.items() if isinstance(key, t.Index)}
    for index in at:
        if not 1 <= given[index] <= expansion.length(index.size):
            raise NotationError(f"{given[index]} is outside the range of the index {index}.")
    try:
        grid = expansion.grid(worked_out(x) if any(map(is_operator, walk(x))) else x, at)
    except Undecided as obstacle:
        raise NotationError(f"The formula cannot be written out: {obstacle}.") from None
    return _joined(grid, x)


class _Expansion:
    def __init__(self, given: Mapping[Written, int]) -> None:
        self.sizes = {t.size_symbol(x): k for x, k in given.items() if isinstance(x, t.Dimension)}
        self.terms = 0

    def length(self, size: t.Size) -> int:
        value = sp.sympify(size.xreplace(self.sizes))
        if missing := sorted(value.free_symbols, key=str):
            raise NotationError(f"Give a whole number for {written(missing[0])}.")
        if value < 1:
            raise NotationError(f"The size {written(size)} must be at least 1.")
        return int(value)

    def places(self, *sizes: t.Size) -> Iterator[tuple[Written, ...]]:
        for values in product(*(range(1, self.length(size) + 1) for size in sizes)):
            if (terms := self.terms + 1) > _MOST_TERMS:
                raise Undecided("it has too many terms")
            self.terms = terms
            yield tuple(map(written, values))

    def filled(self, like: Written, entry: Any) -> Grid:
        return [
            [entry(r, c) for (c,) in self.places(like.columns)] for (r,) in self.places(like.rows)
        ]

    def whole(self, x: Written, at: Places) -> Written:
        return _joined(self.grid(x, at), x)

    def number(self, x: Written, at: Places) -> int:
        """The value of a place, or of one side of a condition on places."""
        return int(self.whole(x, at).expr.doit())

    def grid(self, x: Written, at: Places) -> Grid:
        match x:
            case t.Index():
                return [[at[x]]]
            case t.Dimension():
                return [[written(self.sizes.get(t.size_symbol(x), x))]]
            case t.Indexed(t.Defined(body=body)) | t.Defined(body=body) if self._keeps(x, body):
                return (
                    [[x.map(lambda c: c if isinstance(c, t.Defined) else self._place(c, at))]]
                    if isinstance(x, t.Indexed)
                    else [[x]]
                )
            case t.Indexed(t.Defined(body=body, own=own), places):
                values = [self._place(place, at) for place in places]
                return self.grid(body, {**at, **dict(zip(own, values, strict=True))})
            case t.Defined(body=body) | t.Group(body=body):
                return self.grid(body, at)
            case t.Indexed(family, places):
                x = t.Indexed(family, tuple(self._place(place, at) for place in places))
                self._require_inside(x.places, family.ranges)
                return self._entries(x)
            case t.Letter():
                return self._entries(x)
            case t.Entry(matrix, places):
                chosen = [self._place(place, at) for place in places]
                self._require_inside(chosen, matrix.shape)
                row, *column = (self.number(place, at) - 1 for place in chosen)
                entries = self.grid(matrix, at)[row]
                return [[entries[c]] for c in column or range(len(entries))]
            case t.Filled(pattern):
                is_one = {"ones": (True, False), "identity": (True,), "zeros": ()}[pattern]
                return self.filled(x, lambda r, c: ONE if (r is c) in is_one else ZERO)
            case t.Delta(first, second):
                return [[ONE if self.number(first, at) == self.number(second, at) else ZERO]]
            case t.Add(terms, signs):
                kept = [
                    (s, self.grid(y, at))
                    for s, y in zip(signs, terms, strict=True)
                    if y is not ZERO
                ]
                return _added(kept) if kept else [[ZERO]]
            case t.Negative(body):
                return _added([(-1, self.grid(body, at))])
            case t.Transpose(body):
                return [list(column) for column in zip(*self.grid(body, at), strict=True)]
            case t.Multiply(factors):
                return reduce(_multiplied, (self.grid(factor, at) for factor in factors))
            case t.Divide(top, bottom):
                below = self.whole(bottom, at)
                return [[y if y is ZERO else y / below for y in row] for row in self.grid(top, at)]
            case t.Repeated(body, over, conditions):
                every = self._running(over, conditions, at)
                parts = [self.grid(body, here) for here in every]
                if isinstance(x, t.Product):
                    return reduce(_multiplied, parts, [[ONE]])
                return _added([(1, y) for y in parts]) if parts else self.filled(x, lambda *_: ZERO)
            case t.Entrywise(body, over):
                return self.filled(
                    x, lambda *k: self.whole(body, {**at, **dict(zip(over, k, strict=False))})
                )
            case t.Blocks(grid):
                lines = [
                    [
                        self.grid(t.Filled("zeros", (height, width)) if y is ZERO else y, at)
                        for y, width in zip(line, x.widths, strict=True)
                    ]
                    for line, height in zip(grid, x.heights, strict=True)
                ]
                return [
                    [y for part in row for y in part]
                    for line in lines
                    for row in zip(*line, strict=True)
                ]
            case t.Call("log", argument):
                return [[_sum(_logarithms(self.whole(argument, at), 1))]]
            case t.Moment(operator, operands, given):
                inside = tuple(self.whole(operand, at) for operand in operands)
                return self._entries(
                    t.Moment(operator, inside, tuple(substitute(g, at) for g in given))
                )
        return self._entries(x.map(lambda child: self.whole(child, at)))

    def _keeps(self, x: Written, body: Written) -> bool:
        """Whether a defined letter can stay as it is, since it holds no size and no stray index."""
        parts = list(walk(opened(body)))
        head = x.family if isinstance(x, t.Indexed) else x
        is_sized = any(y.shape or isinstance(y, t.Repeated | t.Dimension) for y in parts)
        return not is_sized and not free_indices(head)

    def _place(self, place: Written, at: Places) -> Written:
        return (
            written(self.number(place, at))
            if not isinstance(place, t.Dimension)
            else written(self.length(t.size_symbol(place)))
        )

    def _require_inside(self, places: Iterable[Written], sizes: t.Shape) -> None:
        for place, size in zip(places, sizes, strict=False):
            if size.free_symbols <= self.sizes.keys() and self.number(place, {}) > self.length(
                size
            ):
                raise Undecided("it is not defined at these sizes")

    def _running(
        self, over: tuple[t.Index, ...], conditions: tuple[t.Relation, ...], at: Places
    ) -> Iterator[Places]:
        for values in self.places(*(index.size for index in over)):
            here = {**at, **dict(zip(over, values, strict=True))}
            gaps = ((self.number(x.lhs, here) - self.number(x.rhs, here), x) for x in conditions)
            if all((gap > 0) - (gap < 0) in ORDER[x.sign] for gap, x in gaps):
                yield here

    def _entries(self, x: Written) -> Grid:
        if x.is_number:
            return [[x]]
        return self.filled(x, lambda r, c: t.Entry(x, (r,) if x.columns == 1 else (r, c)))


def _joined(grid: Grid, like: Written) -> Written:
    return grid[0][0] if like.is_number else t.Blocks(tuple(map(tuple, grid)))


def _logarithms(x: Written, sign: int) -> list[tuple[int, Written]]:
    """The signed terms of a logarithm, which splits only over what is plainly positive."""
    match x:
        case t.ONE:
            return []
        case t.Call("exp", exponent):
            return [(sign, exponent)]
        case t.Multiply(factors) if is_positive(x):
            return [term for factor in factors for term in _logarithms(factor, sign)]
        case t.Divide(top, bottom) if is_positive(x):
            return _logarithms(top, sign) + _logarithms(bottom, -sign)
        case t.Power(base, exponent) if is_positive(base):
            return [(sign, _times(exponent, _sum(_logarithms(base, 1))))]
    return [(sign, t.Call("log", x))]


def _sum(signed: Iterable[tuple[int, Written]]) -> Written:
    total: Written = ZERO
    signed = list(signed)
    if all(term is ZERO or term is ONE for _, term in signed):  # as in 1 minus a delta
        return written(sum(sign for sign, term in signed if term is ONE))
    for sign, term in signed:
        if isinstance(term, t.Negative):
            sign, term = -sign, term.body
        if term is not ZERO and total is ZERO:
            total = term if sign > 0 else -term
        elif term is not ZERO:
            total = total + term if sign > 0 else total - term
    return total


def _added(signed: list[tuple[int, Grid]]) -> Grid:
    first = signed[0][1]
    return [
        [_sum((sign, grid[r][c]) for sign, grid in signed) for c in range(len(row))]
        for r, row in enumerate(first)
    ]


def _times(a: Written, b: Written) -> Written:
    if a is ZERO or b is ZERO:
        return ZERO
    return b if a is ONE else a if b is ONE else a * b


def _multiplied(first: Grid, second: Grid) -> Grid:
    if len(first) == len(first[0]) == 1:
        return [[_times(first[0][0], y) for y in row] for row in second]
    if len(second) == len(second[0]) == 1:
        return [[_times(y, second[0][0]) for y in row] for row in first]
    columns = list(zip(*second, strict=True))
    return [[_sum((1, y) for y in map(_times, row, column)) for column in columns] for row in first]
