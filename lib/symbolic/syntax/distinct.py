"""The rule that two things which print alike are one thing."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NoReturn

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.names import atoms, joined, spelling, symbols
from lib.symbolic.syntax.walk import bound, free_indices, walk


def require_distinct(formulas: Iterable[t.Written]) -> None:
    """Refuse formulas in which a reader could take two different things for one."""
    marks = frozenset().union(*map(_marks, formulas))
    _require_distinct(marks)


_FUNCTION_NAMES = {"normal_cdf": r"\Phi", "normal_pdf": r"\phi", "gamma": r"\Gamma"}


@lru_cache(maxsize=20_000)
def _marks(formula: t.Written) -> frozenset[t.Written]:
    """The nodes that show a name. Indices that meet under one sign must have different names."""
    if own := bound(formula):
        _require_distinct_indices((*own, *free_indices(formula)))
    if not isinstance(formula, t.Indexed | t.Independent | t.ForAll):
        for child in set(formula.children) - {*getattr(formula, "given", ())}:
            if child.ranges:
                raise NotationError(f"{child} needs an index in square brackets, such as [i].")
    marks = frozenset().union(*map(_marks, formula.children))
    if isinstance(formula, t.Entry | t.Indexed | t.Delta | t.Moment) or _name(formula):
        return marks | {formula}
    if isinstance(formula, t.Statement):
        _require_distinct_indices(free_indices(formula))
    return marks


def _require_distinct_indices(indices: Iterable[t.Index]) -> None:
    seen: dict[str, t.Index] = {}
    for index in indices:
        if seen.setdefault(index.name, index) is not index:
            _refuse(seen[index.name], index)


def _name(formula: t.Written) -> str | None:
    """The name under which a node is shown whole."""
    match formula:
        case t.Letter() | t.Defined() | t.Dimension() | t.Index() | t.Function():
            return formula.name
        case t.Pi():
            return r"\pi"
        case t.Call(function):
            return _FUNCTION_NAMES.get(function)
        case t.Filled("identity", (size, _)) if size.is_Atom:
            return f"I_{{{size}}}"
    return None


def _meaning(formula: t.Written) -> object:
    """What a name stands for: a function is the same at all arguments, and an index may recur."""
    match formula:
        case t.Function():
            return "function", formula.is_density, len(formula.arguments)
        case t.Call() | t.Index():
            return type(formula)
        case t.Defined(body=t.Filled() | t.Function() as body):
            return _meaning(body)
    return formula


@lru_cache(maxsize=1_000)
def _require_distinct(marks: frozenset[t.Written]) -> None:
    whole: dict[str, t.Written] = {}
    owners: dict[tuple[str, int], t.Written] = {}  # by name and number of subscripts
    members: dict[str, t.Written] = {}
    laws: dict[object, t.Moment] = {}

    def own(name: str, count: int, owner: t.Written) -> None:
        other = owners.setdefault((name, count), owner)
        if other is not owner and not (_gathers(other, owner) or _gathers(owner, other)):
            _refuse(other, owner, name + "_" + "ij"[:count] * (count < 3))

    for mark in sorted(marks, key=lambda each: (type(each).__name__, _name(each) or "")):
        match mark:
            case t.Moment(operator, operands, _, law):
                if law is not None and laws.setdefault((operator, operands), mark) is not mark:
                    raise NotationError(f"{mark} is taken here under two different laws.")
            case t.Delta():
                own(r"\delta", 2, t.Delta(t.ONE, t.ONE))
            case t.Entry(inner, places) | t.Indexed(inner, places):
                if name := getattr(mark, "name", None) or _name(inner):
                    own(name, len(places), inner)
                    below = joined(_name(x) or str(t.rational(x)) for x in places)
                    members[str(atoms(name)[0]._replace(below=below))] = mark
            case t.Letter(name) | t.Defined(name) if mark.ranges:
                own(name, len(mark.ranges), mark)
            case _:
                name = _name(mark) or ""
                if _meaning(other := whole.setdefault(name, mark)) != _meaning(mark):
                    _refuse(other, mark, name)
                for count in range(1, 2 + (mark.columns != 1)) if mark.shape else ():
                    own(name, count, mark)

    for name, mark in whole.items():
        if name in members and getattr(mark, "body", None) is not members[name]:
            _refuse(members[name], mark, name)
        if isinstance(mark, t.Letter | t.Defined) and (likeness := _likeness(mark, whole, owners)):
            raise NotationError(
                f"{mark} is declared as a letter of its own, but it reads as {likeness}. "
                "Give it another name, or build it from the letters in it."
            )


def _likeness(
    letter: t.Letter | t.Defined,
    whole: dict[str, t.Written],
    owners: dict[tuple[str, int], t.Written],
) -> str:
    """What a letter's name would be taken for, among the other names in use."""
    body = letter.body if isinstance(letter, t.Defined) else None
    atom, *others = atoms(letter.name)
    if others:
        parts = [whole[x.stem] for x in (atom, *others) if x.stem in whole]
        return f"a formula in {parts[0]}" if parts and body is None else ""
    places = symbols(atom.below)
    moving = {index.name for index in free_indices(letter)}
    for place in places:
        if isinstance(whole.get(place), t.Index) and place not in moving:
            return f"something that changes with the index {whole[place]}"
    owner = owners.get((str(atom._replace(below="")), len(places)))
    if body is None and owner is not None and _could_be_member(letter, owner, places):
        return f"a part of {owner}"
    base = whole.get(str(atom._replace(above=""))) if atom.above else None
    if base is None or (isinstance(body, t.Power | t.Transpose) and body.children[0] is base):
        return ""
    power = r"-?\d+|\\top|'" if base.shape else r"-?\d+"
    return f"a formula in {base}" if re.fullmatch(power, atom.above) else ""


def _gathers(whole: t.Written, family: t.Written) -> bool:
    """Whether one is defined as the vector or matrix of the other's members, or the reverse."""
    match whole, family:
        case t.Defined(body=t.Entrywise(t.Indexed(inner, places), over)), _:
            return inner is family and places == over
        case _, t.Defined(body=t.Entry(inner, places), own=own):
            return inner is whole and places == own
    return False


def _could_be_member(letter: t.Written, owner: t.Written, places: list[str]) -> bool:
    if not all(re.fullmatch("[a-z1-9]", place) for place in places) or letter in walk(owner):
        return False
    if owner.ranges:
        return letter.shape == owner.shape
    is_row = len(places) == 1 and owner.columns != 1
    return letter.shape == (owner.columns, 1) if is_row else not letter.shape


def _refuse(first: t.Written, second: t.Written, name: str | None = None) -> NoReturn:
    shown = first if name is None else t.Letter(spelling(name))
    raise NotationError(
        f"The letter {shown} stands for two different things here ({_kind(first)} and "
        f"{_kind(second)}). Give one of them another name or, if you have redefined it, run again "
        "the cells that use it."
    )


def _kind(thing: t.Written) -> str:
    shape = " × ".join(map(repr, map(t.written, thing.shape)))
    match thing:
        case t.Index(_, size):
            return f"an index that runs to {t.written(size)}"
        case t.Letter() | t.Defined():
            words = [getattr(thing, "kind", "defined"), *sorted(getattr(thing, "properties", ()))]
            noun = "family" if thing.ranges else "matrix" if shape else "scalar"
            return " ".join(filter(None, ["one", *words, shape, noun]))
        case t.Entry(inner) | t.Indexed(inner):
            return f"a part of {inner}"
        case t.Call() | t.Function():
            return "a function"
    return "a dimension" if isinstance(thing, t.Dimension) else f"the usual {thing}"
