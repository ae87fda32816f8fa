"""Maxima and minima: by a direct comparison, or from a zero slope and the shape of the graph."""

from __future__ import annotations

from collections.abc import Callable

from lib.symbolic import domain
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.rank import Rank
from lib.symbolic.prove.signs import NONNEGATIVE
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Statement, Written
from lib.symbolic.syntax.walk import has, letters


def why_optimal(
    algebra: Rank, goal: t.Optimum, is_evident: Callable[[Statement], bool]
) -> tuple[str, ...]:
    """The reasons why no value of the letter does better, or `Undecided`."""
    letter, best = goal.letter, goal.value
    if not isinstance(letter, t.Letter) or letter in letters(best):
        raise Undecided("an optimum is over one letter, at a value that does not contain it")
    height = goal.objective if goal.is_maximum else -goal.objective
    if not _is_smooth(algebra, height, letter, is_evident):
        gap = t.At(height, (letter,), (best,)) - height
        algebra.learn([gap])
        return algebra.compare(gap, t.ZERO, NONNEGATIVE).reasons
    slope = t.Derivative(height, (letter,))
    if not algebra.vanishes(algebra.value(t.At(slope, (letter,), (best,))), slope.shape):
        raise Undecided(f"the derivative was not shown to be zero at ${best.tex}$")
    shape = "concave" if goal.is_maximum else "convex"
    arguments = [
        (
            -t.Derivative(slope, (letter if letter.is_number else letter.T,)),
            f"the function is {shape}",
        )
    ]
    arguments.append(
        ((best - letter).T * slope, "the function improves on the way there from every side")
    )
    for formula, argument in arguments:
        try:
            algebra.learn([formula])
            reasons = algebra.compare(formula, t.ZERO, NONNEGATIVE).reasons
        except Undecided:
            continue
        return (f"the derivative is zero at ${best.tex}$", argument, *reasons)
    raise Undecided(
        f"the derivative is zero at ${best.tex}$, but the function was not shown to be {shape}"
    )


def _is_smooth(
    algebra: Rank, height: Written, letter: t.Letter, is_evident: Callable[[Statement], bool]
) -> bool:
    """Whether the letter ranges over a convex set, on all of which there is a derivative."""
    convex = {*t.SIGNS, "probability"} - {"nonzero"}
    if letter.columns != 1 or not letter.properties <= convex:
        return False
    for statement in algebra.remaining:
        is_parameter = isinstance(statement, t.Distributed) and not has(t.Moment, height)
        is_parameter = (
            is_parameter and letter.is_number and letter in statement.children[1].children
        )
        if letter in letters(algebra.prepared(statement)) and not (
            is_parameter or _is_half_line(statement, letter)
        ):
            return False
    if algebra.prepared(letter) is not letter:
        return False
    for condition in domain.conditions(t.Derivative(height, (letter,))):
        if letter in letters(condition) and not is_evident(condition):
            if not _is_half_line(condition, letter):
                return False
            algebra.assume(condition)
    return True


def _is_half_line(statement: Written, letter: t.Letter) -> bool:
    """Whether this says that the letter, or a number less the letter, is above or below another."""
    if not (isinstance(statement, t.Relation) and statement.sign[0] in "<>" and letter.is_number):
        return False
    terms = [
        x
        for side in statement.children
        for x in (side.terms if isinstance(side, t.Add) else [side])
    ]
    return all(term is letter or letter not in letters(term) for term in terms)
