"""Whether a true proof shows its work. The model answer sets the standard."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from lib.practice import working
from lib.practice.moves import EXPANDING, Move, disguises, in_words, moves
from lib.practice.question import Question, question
from lib.practice.quoting import only_quotes
from lib.practice.reasons import cited_results
from lib.practice.statement import Problem
from lib.symbolic.chains import ends
from lib.symbolic.exercises.form import contains, outline
from lib.symbolic.exercises.form import working as unpadded
from lib.symbolic.judge import provable
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.walk import find, letters
from lib.symbolic.worksheet import Line, Report

_SMALL = 3  # moves
_MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Standard(NamedTuple):
    """How much a model proof shows. Moves are slow to count, so each is counted when asked for."""

    moves: Iterable[int]  # in each step
    lines: int  # of working
    crux: Iterable[int]  # the moves in each step that has every idea of a goal
    outright: Iterable[int]  # the goals that take one step

    def stored(self) -> tuple[int, ...]:
        """What a handout keeps of it."""
        return max(self.moves), self.lines, max(self.crux, default=0), *sorted({*self.outright})


def gist(formula: t.Written) -> Hashable:
    """A formula or a statement, less padding, with like terms collected, read either way round."""
    match formula:
        case t.Relation(sign, lhs, rhs):
            sides = gist(lhs), gist(rhs)
            return frozenset({(sign, *sides), (_MIRRORED.get(sign), *sides[::-1])})
        case t.ForAll(statement, over, conditions):
            return gist(statement), frozenset(over), frozenset(map(gist, conditions))
        case t.Property(subject, adjective):
            return gist(subject), adjective
        case t.Statement() | t.Distribution():
            return formula
    total: Counter[Hashable] = Counter()
    for term, times in outline(formula):
        total[term._replace(number=Fraction(1))] += term.number * times  # type: ignore[assignment]
    return frozenset(item for item in total.items() if item[1])


def conclusion(chain: list[Line]) -> t.Statement:
    """What a chain says of its two ends."""
    links = [step.tree for step in chain if isinstance(step.tree, t.Relation)]
    assert isinstance(chain[0].tree, t.Statement)
    return ends(links) if chain[1:] else chain[0].tree


@lru_cache(maxsize=200)
def model(problem: Problem) -> Report:
    """The model answer, as read."""
    return working.read(question(problem), problem.answer)


def standard(problem: Problem) -> Standard:
    """How much working a proof has to show."""
    asked, proof = question(problem), model(problem)
    if not proof.steps:
        most, lines, crux, *outright = problem.standard or (1, 1, 0)
        return Standard([most], lines, [crux], outright)
    return Standard(
        (_size(asked, *each) for each in with_lemmas(proof)),
        _lines_of_working(asked, proof),
        (_size(asked, *each) for each in with_lemmas(proof) if _is_crux(asked, *each)),
        (k for each in with_lemmas(proof) for k in _asserted(asked, *each)),
    )


def with_lemmas(proof: Report) -> Iterator[tuple[Line, tuple[t.Statement, ...]]]:
    """Each step, with what the chains above its own concluded."""
    known: tuple[t.Statement, ...] = ()
    for chain in working.chains(proof):
        yield from ((step, known) for step in chain)
        known += (conclusion(chain),)


def first_leap(asked: Question, proof: Report) -> Line | None:
    """The first step that skips the work, if there is one."""
    printed = {gist(step.tree) for step in model(asked.problem).steps}
    # The model may end by stating its goal, but only after the lines that lead to it.
    leading, above = printed - set(map(gist, asked.goals)), set[Hashable]()
    for step, known in with_lemmas(proof):
        allowed = {*(printed if leading <= above else leading), *map(gist, known)}
        if gist(step.tree) not in allowed and _is_leap(asked, step, known):
            return step
        above.add(gist(step.tree))
    return None


def is_thin(asked: Question, proof: Report) -> bool:
    """Whether a proof has under a third of the model's lines of working, and a large step."""
    if _lines_of_working(asked, proof) >= math.ceil(standard(asked.problem).lines / 3):
        return False
    # Where definitions are all that there is to a goal, to write them out is the proof.
    needed = [moves(goal, asked.setting.given) for goal in asked.goals]
    if any(not isinstance(x, t.Defined) and x != EXPANDING for each in needed for x in each):
        return True
    least = min(map(len, needed))
    return any(_size(asked, *each) >= min(least, _SMALL) for each in with_lemmas(proof))


def what_to_add(asked: Question, proof: Report, leap: Line | None = None) -> str:
    """Name what a step does at once: the `leap`, or else the proof's largest step."""
    steps = [each for each in with_lemmas(proof) if leap in (None, each[0])]
    step, known = max(steps, key=lambda each: _size(asked, *each))
    names = {x.tree: x.reason for x in asked.setting.lines if x.kind == "assume"}
    subject = "It" if leap else f"Line {step.number}"
    used = _moves(asked, step, known)
    advice = "Take one or two of those on each line." if used[2:] else "Give each use its own line."
    return f"{subject} needs: {in_words(used, names) or 'rearranging'}. {advice}"


def _is_leap(asked: Question, step: Line, known: tuple[t.Statement, ...]) -> bool:
    size, bar = _size(asked, step, known), standard(asked.problem)
    if known and _only_rearranges(step, known[-1]):
        return False
    if (asserted := _asserted(asked, step, known)) and asserted.difference(bar.outright):
        return True
    if size > 1 and _lines_skipped(asked, step) > max(1, bar.lines / 2):
        return True
    if size < _SMALL:
        return False
    # A fair route may take larger steps than the model's, so long as none does the whole job.
    does_all = all(size >= len(moves(x, step.given)) for x in asked.trees)
    is_large = does_all and all(size > x for x in bar.moves)
    if not is_large and not (_is_crux(asked, step, known) and all(size > x for x in bar.crux)):
        return False
    assert isinstance(step.tree, t.Statement)
    # A line with no mean or variance in it leaves all the work on those still to do.
    prepares = all(find(t.Moment, goal) for goal in asked.goals) and not find(t.Moment, step.tree)
    return not prepares and not only_quotes(asked, step.tree)


def _is_crux(asked: Question, step: Line, known: tuple[t.Statement, ...]) -> bool:
    """Whether a step shares a side with a goal, and uses all that it needs but definitions."""
    used, sides = set(_moves(asked, step, known)), set(map(gist, step.tree.children))
    for goal in (x for x in asked.goals if sides & set(map(gist, x.children))):
        ideas = {x for x in moves(goal, step.given) if not isinstance(x, t.Defined)}
        if ideas and ideas <= used:
            return True
    return False


def _only_rearranges(step: Line, above: t.Statement) -> bool:
    """Whether a statement needs an assumption, and the line above has already brought it in."""
    assert isinstance(step.tree, t.Statement)
    if step.continues or gist(above) in map(gist, step.given) or not step.given:
        return False
    return provable(step.tree, (above,), seconds=1) and not provable(step.tree, (), seconds=1)


def _asserted(asked: Question, step: Line, known: tuple[t.Statement, ...]) -> set[int]:
    """The goals that a step states, perhaps in disguise, with no help from the lines above."""
    stated = {k for k, goal in enumerate(asked.trees) if gist(step.tree) == gist(goal)}
    stated = stated or {k for k, goal in enumerate(asked.trees) if disguises(step.tree, goal)}
    return stated if stated and _size(asked, step, known) >= _size(asked, step, ()) else set()


def _size(asked: Question, step: Line, known: tuple[t.Statement, ...]) -> int:
    return len(_moves(asked, step, known))


def _moves(asked: Question, step: Line, known: tuple[t.Statement, ...]) -> tuple[Move, ...]:
    """The moves in a step. To quote a small result, such as MX = 0, is one."""
    cited = (x for x in cited_results(asked, step) if not _is_goal(asked, x))
    quoted = tuple(x for x in cited if len(moves(x, step.given)) <= _SMALL)
    return moves(step.tree, (*step.given, *quoted), known)


def _is_goal(asked: Question, statement: t.Written) -> bool:
    return gist(statement) in map(gist, asked.trees)


def _lines_skipped(asked: Question, step: Line) -> int:
    """How many of the model's lines lie between the two sides of a step, if both are there."""
    if isinstance(step.tree, t.Relation):
        for chain in working.chains(model(asked.problem)):
            lines, sides = list(map(gist, _formulas(chain))), map(gist, step.tree.children)
            if len(places := [lines.index(side) for side in sides if side in lines]) == 2:
                return abs(places[0] - places[1]) - 1
    return 0


def _formulas(chain: list[Line]) -> list[t.Written]:
    links = [step.tree for step in chain if isinstance(step.tree, t.Relation)]
    return [links[0].lhs, *(link.rhs for link in links)] if links else []


def _lines_of_working(asked: Question, proof: Report) -> int:
    """How many different lines bear on a goal and are more than a goal or a given, padded."""
    found: set[Hashable] = set()
    wanted = frozenset().union(*map(letters, asked.trees))
    for chain in working.chains(proof):
        formulas, said = _formulas(chain), conclusion(chain)
        outer = {gist(each) for each in formulas[:1] + formulas[-1:]}
        is_goal = _is_goal(asked, said)
        if len(outer) == 1 or not (is_goal or letters(said) & wanted):
            continue
        between = unpadded(formulas) if formulas else []
        if is_goal and formulas and isinstance(formulas[0], t.Multiply | t.Moment):
            between = [line for line in between if not contains(line, formulas[0])]
        found |= set(map(gist, between)) - outer
        if not is_goal and gist(said) not in map(gist, proof.given):
            found.add(gist(said))
    return len(found)
