"""How much a true step does at once.

A move is one thing that a step cannot do without: a definition, an assumption, what an inverse
does, the rules of an operator, or multiplying out. To find them, each in turn is withheld, a
formula by putting a meaningless letter in its place, and the prover is asked again. No verdict on
truth rests on this.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache

from lib.symbolic.errors import NotationError
from lib.symbolic.judge import provable
from lib.symbolic.render.prose import listed
from lib.symbolic.render.small_print import in_prose, stated
from lib.symbolic.setting import opened
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.walk import find, free_indices, letters, walk

Move = Hashable  # a defined letter, an assumption, or the name of a kind of formula

# Seconds. Most of these questions are false, and the prover may spend all that it is given on one.
_LOOK = 1.2
EXPANDING = "multiplying out"
_PLURALS = {"log": "logarithms", "exp": "exponentials", "tr": "traces", "sqrt": "square roots"}
_OPERATORS = {
    t.Moment: "expectations",
    t.Derivative: "derivatives",
    t.Repeated: "sums",
    t.Integral: "integrals",
    t.Blocks: "blocks",
}


@lru_cache(maxsize=5_000)
def moves(
    step: t.Statement, given: tuple[t.Statement, ...], known: tuple[t.Statement, ...] = ()
) -> tuple[Move, ...]:
    """Moves that are enough for a step, none of them spare. What is `known` is no move.

    Where there is a choice, an assumption is kept over a definition, and a later one over an
    earlier.
    """
    step = _narrowed(step, (*given, *known))
    candidates = [*_moves_in(step), *given]
    withheld: set[Move] = set()
    for candidate in candidates:
        if _holds_without({*withheld, candidate}, step, (*given, *known)):
            withheld.add(candidate)
    return tuple(each for each in candidates if each not in withheld)


@lru_cache(maxsize=5_000)
def disguises(step: t.Statement, goal: t.Statement) -> bool:
    """Whether a step is a goal, rearranged: the goal follows from it by school algebra alone."""
    return follows_blindly(goal, (step,)) and not follows_blindly(goal, ())


@lru_cache(maxsize=5_000)
def follows_blindly(statement: t.Statement, given: tuple[t.Statement, ...]) -> bool:
    """Whether a statement follows by school algebra, with no look inside a letter or operator."""
    withheld = set(_moves_in(statement, *given)) - {EXPANDING}
    return _holds_without(withheld, statement, given)


def in_words(used: Sequence[Move], names: Mapping[t.Written, str]) -> str:
    """Some moves, as a teacher would list them. An assumption goes by its name, if it has one."""
    defined = [x.definition.lhs for x in used if isinstance(x, t.Defined)]
    rules = [_PLURALS.get(x, x) for x in used if isinstance(x, str) and x != EXPANDING]
    phrases = [f"the definition{'s' * (len(defined) > 1)} of {in_prose(defined)}"] * bool(defined)
    phrases += [names.get(x) or stated([x]) for x in used if isinstance(x, t.Statement)]
    phrases += [f"the rules for {listed(rules)}"] * bool(rules)
    return "; ".join(phrases + [EXPANDING] * (EXPANDING in used))


def _moves_in(*statements: t.Statement) -> list[Move]:
    found = (_move(part, whole) for whole in walk(*statements) for part in whole.children)
    return [each for each in dict.fromkeys(found) if each is not None]


def _narrowed(step: t.Statement, given: tuple[t.Statement, ...]) -> t.Statement:
    """An equation between the parts that a step changes, if that is what makes it true."""
    if isinstance(step, t.Relation) and step.sign == "=":
        with suppress(NotationError):
            parts = _changed(step.lhs, step.rhs)
            if parts and provable(inner := t.Relation("=", *parts), given):
                return _narrowed(inner, given)
    return step


def _changed(old: t.Written, new: t.Written) -> tuple[t.Written, ...]:
    """The one part of each formula outside which they are the same, or nothing."""
    if isinstance(old, t.Multiply) and isinstance(new, t.Multiply):
        runs = old.factors, new.factors
        for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
            if runs[0][end] is runs[1][end]:
                return tuple(t.Multiply(x[rest]) if x[2:] else x[rest][0] for x in runs)
    if type(old) is not type(new) or len(old.children) != len(new.children):
        return ()
    pairs = [x for x in zip(old.children, new.children, strict=True) if x[0] is not x[1]]
    return pairs[0] if len(pairs) == 1 and not isinstance(old, t.Defined | t.Indexed) else ()


def _move(part: t.Written, whole: t.Written) -> Move:
    """The move that it takes to look inside a part of a formula, or None."""
    match part:
        case t.Applied(function):
            return _move(function, part)
        case t.Indexed(t.Defined() as letter) | (t.Defined() as letter):
            return letter
        case t.Power(base, exponent) if not base.is_number and t.rational(exponent) == -1:
            return "inverses"
        case t.Call(function):
            return function
        case t.Add() if isinstance(whole, t.Multiply | t.Power | t.Transpose):
            return EXPANDING
    return next((name for kind, name in _OPERATORS.items() if isinstance(part, kind)), None)


def _holds_without(withheld: set[Move], step: t.Statement, given: tuple[t.Statement, ...]) -> bool:
    masks: dict[t.Written, t.Written] = {}
    # A mask must still come out of an expectation that is conditional on what it hides.
    fixed = {y for x in find(t.Moment, step) for each in x.given for y in letters(each)}

    @cache
    def masked(whole: t.Written) -> t.Written:
        return whole.map(lambda x: mask(x) if _move(x, whole) in withheld else masked(x))

    def mask(part: t.Written) -> t.Written:
        is_member = isinstance(part, t.Indexed)
        own = free_indices(opened(part))
        key, places = (part.family, part.places) if isinstance(part, t.Indexed) else (part, own)
        if key not in masks:
            ranges = key.ranges if is_member else tuple(index.size for index in own)
            is_random = any(letter.kind == "random" for letter in letters(part) - fixed)
            name = rf"\mathrm{{mask}}_{{{len(masks)}}}"
            kind: t.Kind = "random" if is_random else "constant"
            masks[key] = t.Letter(name, part.shape, kind, ranges=ranges)
        return t.Indexed(masks[key], places) if places else masks[key]  # type: ignore[arg-type]

    try:
        goal, *rest = (masked(each) for each in (step, *(x for x in given if x not in withheld)))
    except NotationError:
        return False
    return provable(goal, tuple(rest), _LOOK)  # type: ignore[arg-type]
