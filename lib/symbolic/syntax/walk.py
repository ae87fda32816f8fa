"""Looking through a tree, and putting one part in place of another."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from types import UnionType
from typing import Any, TypeVar, overload

from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Index, Size, Written

Node = TypeVar("Node", bound=Written)
Parts = Callable[[Written], Sequence[Written]]


def walk(*formulas: Written, into: Parts = attrgetter("children")) -> Iterator[Written]:
    """Each node once, in reading order, the bodies of definitions included."""
    seen: set[Written] = set()
    stack = list(reversed(formulas))
    while stack:
        if (formula := stack.pop()) not in seen:
            seen.add(formula)
            yield formula
            stack += reversed(into(formula))


def has(kinds: type | UnionType, *formulas: Written) -> bool:
    """Whether there is a node of some classes."""
    return any(isinstance(each, kinds) for each in walk(*formulas))


def has_matrix(formula: Written) -> bool:
    """Whether any part of a formula is a vector or a matrix."""
    return any(each.shape for each in walk(formula))


def shown(formula: Written, stop: Any = ()) -> Iterator[Written]:
    """Each part that a reader sees, so nothing inside a defined letter or a node of type `stop`."""

    def into(part: Written) -> Sequence[Written]:
        if isinstance(part, (t.Defined, stop)):
            return ()
        return part.operands if isinstance(part, t.Moment) else unlabelled(part)

    return walk(formula, into=into)


def unlabelled(formula: Written) -> Sequence[Written]:
    """The children, less the label of a brace."""
    return (formula.body,) if isinstance(formula, t.Group) else formula.children


def unaveraged(formula: Written) -> Sequence[Written]:
    """The children, less those that an ordinary moment averages out."""
    return formula.given if isinstance(formula, t.Moment) and not formula.law else formula.children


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
    found = walk(formula, into=lambda x: () if x in named else unaveraged(x))
    return frozenset(x for x in found if isinstance(x, t.Letter) and x not in named)


def letter_of(formula: Written) -> t.Letter | None:
    """The letter of which this is the whole, a member, a row or an entry."""
    match formula:
        case t.Letter():
            return formula
        case t.Indexed(inner) | t.Entry(inner):
            return letter_of(inner)
    return None


def letters_of(formulas: Iterable[Written]) -> list[t.Letter]:
    """The `letter_of` each formula that has one."""
    return list(filter(None, map(letter_of, formulas)))


def places_of(formula: Written) -> tuple[Written, ...]:
    """The places that pick a member, row or entry out of its letter."""
    match formula:
        case t.Indexed(inner, places) | t.Entry(inner, places):
            return (*places_of(inner), *places)
    return ()


def is_general(part: Written, statement: Written) -> bool:
    """Whether a part is a letter, or stands for all its entries by all a statement's indices."""
    places = places_of(part)
    is_each_once = len(set(places)) == len(places) and {*places} == {*free_indices(statement)}
    return is_each_once and letter_of(part) is not None


def bound(formula: Written) -> tuple[Index, ...]:
    """The indices that this node runs over."""
    match formula:
        case t.Repeated(over=over) | t.Entrywise(over=over) | t.ForAll(over=over):
            return tuple(each for each in over if isinstance(each, Index))
        case t.Defined(own=own):
            return own
    return ()


@lru_cache(maxsize=20_000)
def free_indices(*formulas: Written) -> tuple[Index, ...]:
    """The indices that nothing runs over, in reading order."""
    found: Iterable[Index]
    match formulas:
        case [Index() as index]:
            return (index,)
        case [t.Moment(_, operands, given)]:  # the indices of a law are its own
            return free_indices(*operands, *given)
        case [t.At(body, olds, news)]:
            own = free_indices(*olds)
            found = [*free_indices(body), *(x for x in free_indices(*news) if x not in own)]
        case [formula]:
            found = (x for x in free_indices(*formula.children) if x not in bound(formula))
        case _:
            found = (x for formula in formulas for x in free_indices(formula))
    return tuple(dict.fromkeys(found))


def dimensions(*formulas: Written) -> list[t.Dimension]:
    """The dimensions in some formulas' letters and indices, and then any others, each once."""
    parts = list(walk(*formulas))
    sizes = [size for x in parts if isinstance(x, t.Letter | Index | t.Filled) for size in x.sizes]
    names = [name for size in sizes for name in sorted(x.name for x in size.free_symbols)]
    names += [x.name for x in parts if isinstance(x, t.Dimension)]
    return list(map(t.Dimension, dict.fromkeys(names)))


def fresh_index(size: Size, beside: Iterable[Written], name: str = "a") -> Index:
    """An index that occurs in none of some formulas."""
    taken = {index.name for index in find(Index, *beside)}
    while name in taken:
        name += "'"
    return Index(name, size)


def fresh_indices(sizes: Iterable[Size], *beside: Written) -> tuple[Index, ...]:
    """A different new index for each size but 1."""
    made: list[Index] = []
    for size in sizes:
        made += [fresh_index(size, [*beside, *made])] if size != 1 else []
    return tuple(made)


def renaming(indices: Iterable[Index], *beside: Written) -> dict[Index, Index]:
    """A different new index in place of each of some others."""
    made: dict[Index, Index] = {}
    for index in indices:
        made[index] = fresh_index(index.size, [*beside, *made.values()], index.name)
    return made


def general_entry(formula: Written, *beside: Written) -> Written:
    """A matrix's entry at new indices. A number is its own entry."""
    if formula.is_number:
        return formula
    over = fresh_indices(formula.shape, formula, *beside)
    return t.Entry(formula, (t.ONE, *over) if formula.rows == 1 else over)


def general_member(letter: t.Letter, *beside: Written) -> Written:
    """A family's member at new indices. Any other letter is its own member."""
    return letter[fresh_indices(letter.ranges, *beside)] if letter.ranges else letter


def substitute(formula: Written, values: Mapping[Any, Written]) -> Any:
    """Put formulas in place of free indices and of letters, renaming what would capture them.

    A key is an index, a letter, or a member or entry with free indices, which stands for them all.
    The formula must have no defined letters.
    """
    general = {letter_of(key): key for key in values if isinstance(key, t.Indexed | t.Entry)}
    incoming = {i for key, x in values.items() for i in {*free_indices(x)} - {*places_of(key)}}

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
            return t.zeros(*x.shape) if value is t.ZERO else value
        own = bound(x) or (free_indices(*x.letters) if isinstance(x, t.At) else ())
        if clashes := [index for index in own if index in incoming or index in values]:
            renamed = renaming(clashes, x, *values, *values.values())
            if isinstance(x, t.At):
                inside = [substitute(part, renamed) for part in (*x.letters, *x.settings)]
                x = t.At(x.body, tuple(inside[: len(x.letters)]), tuple(inside[len(x.letters) :]))
            else:
                x = x.map(lambda child: substitute(child, renamed))
        if isinstance(x, t.Moment) and x.law is not None:
            law = substitute(x.law, {k: v for k, v in values.items() if not isinstance(k, Index)})
            return t.Moment(x.operator, tuple(map(visit, x.operands)), (), law)
        return x.map(visit)

    return visit(formula) if values else formula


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
