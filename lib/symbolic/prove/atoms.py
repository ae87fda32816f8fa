"""What the characters of a polynomial stand for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from lib.symbolic.prove.polynomials import Polynomial
from lib.symbolic.syntax.tree import Letter, Size

FIXED, FREE, DUMMY = range(3)


class Place(NamedTuple):
    """A position from 1 to a size: a fixed one, a free index of the goal, or a dummy index.

    Only a free index can have facts of its own, so a rule about a dummy holds at every position.
    """

    kind: int
    label: Any
    size: Size

    @property
    def order(self) -> tuple[int, str, str]:
        return self.kind, str(self.label), str(self.size)


class Source(NamedTuple):
    """The part of a letter that something depends on: the whole, a row or an entry."""

    letter: Letter
    places: tuple[Place, ...] = ()

    def covers(self, other: Source) -> bool:
        return self.letter is other.letter and other.places[: len(self.places)] == self.places


@dataclass(eq=False)
class Atom:
    """A scalar or a matrix that the normal form does not take apart.

    Attributes
    ----------
    operation, arguments
        What it is. ``build(*arguments)`` gives its value, which may be more than one atom once the
        arguments have changed.
    own
        The dummies that it runs over. They are its last argument too.
    places
        The indices that it depends on.
    contents
        The atoms inside it, at any depth.
    outline
        A number shared by atoms that differ only in their indices.
    degree
        The order of the highest moment in it.
    transpose
        For a matrix, the character of its transpose, which `is_transposed` tells from it.
    """

    operation: str
    arguments: tuple[Any, ...]
    build: Callable[..., Polynomial]
    own: tuple[Place, ...]
    places: frozenset[Place]
    sources: frozenset[Source]
    contents: frozenset[str]
    outline: int
    degree: int
    shape: tuple[Size, ...] = ()
    transpose: str = ""
    is_transposed: bool = False

    @property
    def form(self) -> Any:
        """The operation followed by its arguments, to match against."""
        return self.operation, *self.arguments

    @property
    def inner(self) -> set[str]:
        """The atoms that stand in its arguments themselves."""
        values = [x for x in parts(self.arguments) if isinstance(x, Polynomial)]
        return {char for value in values for char in value.atoms}

    @property
    def is_whole_inverse(self) -> bool:
        """Whether it is an inverse, and not one block of one."""
        return self.operation == "inverse" and self.shape == (self.arguments[1],) * 2


def dummies(sizes: Iterable[Size], taken: Iterable[Place]) -> list[Place]:
    """The first dummies of these sizes that are not taken."""
    used, made = set(taken), []
    for size in sizes:
        made.append(next(x for k in count() if (x := Place(DUMMY, k, size)) not in used))
        used.add(made[-1])
    return made


def parts(argument: Any) -> Iterator[Any]:
    """The polynomials, places and other things in the arguments of an atom."""
    if isinstance(argument, tuple | frozenset) and not isinstance(argument, Place):
        for each in argument:
            yield from parts(each)
    else:
        yield argument


def with_parts(argument: Any, change: Callable[[Any], Any]) -> Any:
    """The arguments of an atom with each of their `parts` changed."""
    if isinstance(argument, Source):
        return Source(argument.letter, with_parts(argument.places, change))
    if type(argument) in (tuple, frozenset):
        return type(argument)(with_parts(each, change) for each in argument)
    return change(argument)


def in_order(places: Iterable[Place]) -> list[Place]:
    return sorted(places, key=lambda place: place.order)
