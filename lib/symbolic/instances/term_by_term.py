"""A formula at given sizes, with every sum and matrix product written term by term."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import partial, reduce
from itertools import chain, product
from numbers import Integral
from typing import Any

import sympy as sp

from lib.symbolic.errors import NotationError, Undecided
from lib.symbolic.instances.worked import is_operator, worked_out
from lib.symbolic.setting import opened
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import ONE, ZERO, Written, written
from lib.symbolic.syntax.walk import free_indices, has, is_positive, substitute, walk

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
    if has(t.Function | t.Integral, x):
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
            self.terms += 1
            if self.terms > _MOST_TERMS:
                raise Undecided("it has too many terms")
            yield tuple(map(written, values))

    def filled(self, like: Written, entry: Any) -> Grid:
        rows = self.places(like.rows)
        return [[entry(r, c) for (c,) in self.places(like.columns)] for (r,) in rows]

    def whole(self, x: Written, at: Places) -> Written:
        return _joined(self.grid(x, at), x)

    def number(self, x: Written, at: Places) -> int:
        """The value of a place, or of one side of a condition on places."""
        if isinstance(x, t.Dimension):
            return self.length(t.size_symbol(x))
        return int(self.whole(x, at).expr.doit())

    def grid(self, x: Written, at: Places) -> Grid:
        match x:
            case t.Index():
                return [[at[x]]]
            case t.Dimension():
                return [[written(self.sizes.get(t.size_symbol(x), x))]]
            case t.Indexed(t.Defined(body=body, own=own) as family, places) if not _keeps(family):
                values = map(written, self._inside(places, family.ranges, at))
                return self.grid(body, {**at, **dict(zip(own, values, strict=True))})
            case t.Defined() if _keeps(x):
                return [[x]]
            case t.Defined(body=body) | t.Group(body=body):
                return self.grid(body, at)
            case t.Indexed(family, places):
                return self._entries(family[self._inside(places, family.ranges, at)])
            case t.Letter():
                return self._entries(x)
            case t.Entry(matrix, places):
                row, *column = (k - 1 for k in self._inside(places, matrix.shape, at))
                entries = self.grid(matrix, at)[row]
                return [[entries[c]] for c in column or range(len(entries))]
            case t.Filled(pattern):
                is_one = {"ones": (True, False), "identity": (True,), "zeros": ()}[pattern]
                return self.filled(x, lambda r, c: ONE if (r is c) in is_one else ZERO)
            case t.Delta(first, second):
                return [[ONE if self.number(first, at) == self.number(second, at) else ZERO]]
            case t.Add(terms, signs):
                signed = zip(signs, terms, strict=True)
                kept = [(sign, self.grid(y, at)) for sign, y in signed if y is not ZERO]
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
                flat = [self.whole(body, here) for here in self._running(over, (), at)]
                width = self.length(x.columns)
                return [flat[k : k + width] for k in range(0, len(flat), width)]
            case t.Blocks():
                lines = [[self.grid(block, at) for block in line] for line in x.sized]
                return [list(chain(*row)) for line in lines for row in zip(*line, strict=True)]
            case t.Call("log", argument):
                return [[_sum(_logarithms(self.whole(argument, at), 1))]]
            case t.Moment(operator, operands, given):
                inside = tuple(self.whole(operand, at) for operand in operands)
                known = tuple(substitute(each, at) for each in given)
                return self._entries(t.Moment(operator, inside, known))
        return self._entries(x.map(lambda child: self.whole(child, at)))

    def _inside(self, places: Iterable[Written], sizes: t.Shape, at: Places) -> tuple[int, ...]:
        """The values of some places, which must not pass any size that is given."""
        values = tuple(self.number(place, at) for place in places)
        for value, size in zip(values, sizes, strict=False):
            if size.free_symbols <= self.sizes.keys() and value > self.length(size):
                raise Undecided("it is not defined at these sizes")
        return values

    def _running(
        self, over: tuple[t.Index, ...], conditions: tuple[t.Relation, ...], at: Places
    ) -> Iterator[Places]:
        for values in self.places(*(index.size for index in over)):
            here = {**at, **dict(zip(over, values, strict=True))}
            number = partial(self.number, at=here)
            if all(t.COMPARISONS[x.sign](*map(number, x.children)) for x in conditions):
                yield here

    def _entries(self, x: Written) -> Grid:
        if x.is_number:
            return [[x]]
        return self.filled(x, lambda r, c: t.Entry(x, (r,) if x.columns == 1 else (r, c)))


def _keeps(letter: t.Defined) -> bool:
    """Whether a defined letter can stay as it is, since it holds no size and no stray index."""
    parts = walk(opened(letter.body))
    is_sized = any(x.shape or isinstance(x, t.Repeated | t.Dimension) for x in parts)
    return not is_sized and not free_indices(letter)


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
    signed = list(signed)
    if all(term is ZERO or term is ONE for _, term in signed):  # as in 1 minus a delta
        return written(sum(sign for sign, term in signed if term is ONE))
    return t.added(
        (x.body, -sign) if isinstance(x, t.Negative) else (x, sign) for sign, x in signed
    )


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
