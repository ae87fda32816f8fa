"""The hypotheses, other than plain equations, that may keep a letter from being held fixed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Letter, Statement, Written
from lib.symbolic.syntax.walk import find, has, letters, varying

Letters = frozenset[Letter]
Ties = Iterator[tuple[Statement, Letters]]


def ties(given: Sequence[Statement], moving: Letters) -> Ties:
    """Each such hypothesis, with the letters that may have to move when some others do."""
    for optimum in [x for x in given if isinstance(x, t.Optimum)]:
        inside = letters(optimum.objective)
        if moving & inside - letters(optimum.letter):
            yield optimum, letters(optimum.value) - inside
    relations = [x for x in find(t.Relation, *given) if letters(x)]
    yield from _pinched([x for x in relations if not has(t.Moment, x)], moving)
    yield from _through_laws([*relations, *(x for x in given if _is_law(x))], moving)


def _pinched(relations: list[t.Relation], moving: Letters) -> Ties:
    """A strict inequality, or one linear one, leaves room. Others may amount to an equation."""
    weak = [x for x in relations if x.sign in ("<=", ">=") and len(letters(x)) > 1]
    reached = _reached(weak, moving, letters)
    if reached[1:] or has(t.Power | t.Call, *reached):
        yield from ((x, letters(x)) for x in reached)


def _through_laws(statements: list[Statement], moving: Letters) -> Ties:
    """Two statements about the same random letters tie their parameters, as a rule."""
    random = letters(*(x for each in statements for x in _subjects(each)))
    random = frozenset(x for x in random if x.kind != "constant")
    for x in statements:
        if _subjects(x) and letters(*_subjects(x)) & moving - random:  # as in v = E[(y - m)^2]
            yield x, varying(x) - random
    for first, second in permutations(filter(_subjects, statements), 2):
        if letters(first) & moving - random and not _are_free(first, second):
            near = _reached(statements, letters(first) & random, lambda x: letters(x) & random)
            yield from [(second, letters(second) - random)] if second in {*near} else []


def _is_law(statement: Written) -> bool:
    return isinstance(getattr(statement, "statement", statement), t.Distributed)


def _subjects(statement: Statement) -> list[Written]:
    """What a statement gives a moment, a limit or a law of."""
    if t.is_limit(statement):
        return [statement.children[0]]
    if _is_law(statement):
        return [x.outcome for x in find(t.Distributed, statement)[:1]]
    return [x for moment in find(t.Moment, statement) for x in moment.operands]


def _are_free(first: Statement, second: Statement) -> bool:
    """Whether they are the laws of different letters, or a mean and a variance."""
    if _is_law(first) and _is_law(second):
        return not letters(*_subjects(first)) & letters(*_subjects(second))
    moments = find(t.Moment, first, second)
    is_binary = any("binary" in x.properties for x in letters(*moments))
    kinds = [{x.operator == "E" for x in find(t.Moment, each)} for each in (first, second)]
    is_mean_and_variance = kinds in ([{True}, {False}], [{False}, {True}])
    return is_mean_and_variance and not is_binary and not has(t.Power, *moments)


def _reached(
    statements: Sequence[Statement], start: Letters, links: Callable[[Statement], Letters]
) -> list[Statement]:
    """The statements that some letters lead to, directly or through others."""
    for _ in statements:
        start = start.union(*(links(x) for x in statements if links(x) & start))
    return [x for x in statements if links(x) & start]
