"""Looking through a tree, and putting one part in place of another."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from types import UnionType
from typing import Any, TypeVar, overload

from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Index, Size, Written

Node = TypeVar("Node", bound=Written)


def walk(*formulas: Written) -> Iterator[Written]:
    """Each node once, in reading order, the bodies of definitions included."""
    seen: set[Written] = set()
    stack = list(reversed(formulas))
    while stack:
        if (formula := stack.pop()) not in seen:
            seen.add(formula)
            yield formula
            stack += reversed(formula.children)


def has(kinds: type | UnionType, *formulas: Written) -> bool:
    """Whether there is a node of some classes."""
    return any(isinstance(each, kinds) for each in walk(*formulas))


def has_matrix(formula: Written) -> bool:
    """Whether any part of a formula is a vector or a matrix."""
    return any(each.shape for each in walk(formula))


def shown(formula: Written, stop: Any = ()) -> Iterator[Written]:
    """Each part that a reader sees, so nothing inside a defined letter or a node of type `stop`."""
    seen, stack = set(), [formula]
    while stack:
        if (part := stack.pop()) not in seen:
            seen.add(part)
            yield part
            if isinstance(part, t.Group):
                stack.append(part.body)
            elif not isinstance(part, t.Defined) and not isinstance(part, stop):
                stack += reversed(part.operands if isinstance(part, t.Moment) else part.children)


@overload
def find(kind: type[Node], *formulas: Written) -> list[Node]: ...
@overload
def find(kind: UnionType, *formulas: Written) -> list[Any]: ...
def find(kind: Any, *formulas: Written) -> list[Any]:
    """The nodes of some classes."""
    return [each for each in walk(*formulas) if isinstance(each, kind)]


@lru_cache(maxsize=20_000)
def letters(*formulas: Written) -> frozenset[t.Letter]:
    """The letters in some formulas."""
    found = (frozenset({x}) if isinstance(x, t.Letter) else letters(*x.children) for x in formulas)
    return frozenset().union(*found)


def varying(formula: Written, named: Collection[Written] = ()) -> frozenset[t.Letter]:
    """The letters that no ordinary moment averages out, but for those inside some named parts."""
    if formula in named:
        return frozenset()
    if isinstance(formula, t.Letter):
        return frozenset({formula})
    parts = formula.given if isinstance(formula, t.Moment) and not formula.law else formula.children
    return frozenset().union(*(varying(part, named) for part in parts))


def letter_of(formula: Written) -> t.Letter | None:
    """The letter of which this is the whole, a member, a row or an entry."""
    match formula:
        case t.Letter():
            return formula
        case t.Indexed(inner) | t.Entry(inner):
            return letter_of(inner)
    return None


def places_of(formula: Written) -> tuple[Written, ...]:
    """The places that pick a member, row or entry out of its letter."""
    match formula:
        case t.Indexed(inner, places) | t.Entry(inner, places):
            return (*places_of(inner), *places)
    return ()


def bound(formula: Written) -> tuple[Index, ...]:
    """The indices that this node runs over."""
    match formula:
        case t.Repeated(over=over) | t.Entrywise(over=over) | t.ForAll(over=over):
            return tuple(each for each in over if isinstance(each, Index))
        case t.Defined(own=own):
            return own
    return ()


@lru_cache(maxsize=20_000)
def free_indices(formula: Written) -> tuple[Index, ...]:
    """The indices that nothing runs over, in reading order."""
    match formula:
        case Index():
            return (formula,)
        case t.Moment(_, operands, given):  # the indices of a law are its own
            found = _free_in(*operands, *given)
        case t.At(body, letters, settings):
            own = _free_in(*letters)
            found = [*free_indices(body), *(x for x in _free_in(*settings) if x not in own)]
        case _:
            found = _free_in(*formula.children)
    return tuple(dict.fromkeys(x for x in found if x not in bound(formula)))


def _free_in(*formulas: Written) -> list[Index]:
    return [index for formula in formulas for index in free_indices(formula)]


def fresh_index(size: Size, beside: Iterable[Written], name: str = "a") -> Index:
    """An index that occurs in none of some formulas."""
    taken = {index.name for index in find(Index, *beside)}
    while name in taken:
        name += "'"
    return Index(name, size)


def substitute(formula: Written, values: Mapping[Any, Written]) -> Any:
    """Put formulas in place of free indices and of letters, renaming what would capture them.

    A key is an index, a letter, or a member or entry with free indices, which stands for them all.
    The formula must have no defined letters.
    """
    general = {letter_of(key): key for key in values if isinstance(key, t.Indexed | t.Entry)}
    incoming = {
        index
        for key, value in values.items()
        for index in free_indices(value)
        if index not in places_of(key)
    }

    @cache
    def visit(x: Written) -> Written:
        if isinstance(x, t.Letter) and x in general and not x.ranges:
            return _assembled(general[x], values[general[x]])
        if isinstance(x, t.Indexed) and x.family in general:
            key, places = general[x.family], tuple(map(visit, x.places))
            if isinstance(key, t.Indexed):
                return substitute(values[key], dict(zip(key.places, places, strict=True)))
        if isinstance(x, Index | t.Letter):
            value = values.get(x, x)
            return t.Filled("zeros", x.shape) if value is t.ZERO and x.shape else value
        own = bound(x) or (_free_in(*x.letters) if isinstance(x, t.At) else ())
        if clashes := [index for index in own if index in incoming or index in values]:
            beside = [x, *values, *values.values()]
            renamed = {i: fresh_index(i.size, beside, i.name) for i in clashes}
            if isinstance(x, t.At):
                inside = [substitute(part, renamed) for part in (*x.letters, *x.settings)]
                x = t.At(x.body, tuple(inside[: len(x.letters)]), tuple(inside[len(x.letters) :]))
            else:
                x = x.map(lambda child: substitute(child, renamed))
        if isinstance(x, t.Moment) and x.law is not None:
            return _with_law(
                x, visit, {k: v for k, v in values.items() if not isinstance(k, Index)}
            )
        return x.map(visit)

    return visit(formula) if values else formula


def _with_law(moment: t.Moment, visit: Any, values: Mapping[Any, Written]) -> Written:
    assert moment.law is not None
    operands = tuple(map(visit, moment.operands))
    return t.Moment(moment.operator, operands, (), substitute(moment.law, values))


def _assembled(entry: Written, value: Written) -> Written:
    """The vector or matrix each of whose entries, or rows, has the value."""
    over = tuple(place for place in places_of(entry) if isinstance(place, Index))
    if entry.is_number:
        return t.Entrywise(value, over)
    along = fresh_index(entry.rows, [entry, value])
    return t.Entrywise(t.Entry(value, (along,)), (*over, along))


def is_whole(formula: Written) -> bool:
    """Whether a plain formula is a whole number by the way that it is built."""
    if (letter := letter_of(formula)) is not None:
        return bool(letter.properties & {"integer", "binary"})
    match formula:
        case t.Number(value):
            return value.denominator == 1
        case t.Add() | t.Multiply() | t.Negative():
            return all(map(is_whole, formula.children))
        case t.Sum(body):
            return is_whole(body)
    return isinstance(formula, Index | t.Dimension | t.Delta)


def is_positive(formula: Written) -> bool:
    """Whether a number is positive by the way that it is built and its letters were declared."""
    match formula:
        case t.Letter(properties=words):
            return not words.isdisjoint({"positive", "probability"})
        case t.Multiply() | t.Divide():
            return all(map(is_positive, formula.children))
        case t.Power(inner) | t.Indexed(inner) | t.Entry(inner) | t.Call("sqrt", inner):
            return (inner.is_number or isinstance(inner, t.Letter)) and is_positive(inner)
        case t.Call("exp"):
            return True
    return isinstance(formula, t.Dimension | t.Number | t.Pi) and formula is not t.ZERO
