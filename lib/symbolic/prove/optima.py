"""Maxima and minima: by a direct comparison, or from a zero slope and the shape of the graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import permutations, product

import sympy as sp

from lib.symbolic import domain
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.definite import Bound
from lib.symbolic.prove.rank import Rank
from lib.symbolic.prove.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.laws import parameter_ranges
from lib.symbolic.syntax.tree import Statement, Written
from lib.symbolic.syntax.walk import (
    find,
    free_indices,
    has,
    letters,
    renaming,
    substitute,
)

Evident = Callable[[Statement], bool]


def why_optimal(algebra: Rank, goal: t.Optimum, is_evident: Evident) -> tuple[str, ...]:
    """The reasons why no value of the letter does better, or `Undecided`."""
    letter, best = goal.letter, goal.value
    if not isinstance(letter, t.Letter) or letter in letters(algebra.prepared(best)):
        raise Undecided("an optimum is over one letter, at a value that does not contain it")
    height = goal.objective if goal.is_maximum else -goal.objective
    _require_in_range(algebra, letter, best, is_evident)

    def directly() -> tuple[str, ...]:
        gap = t.At(height, (letter,), (best,)) - height
        algebra.learn([gap])
        return algebra.compare(gap, t.ZERO, NONNEGATIVE).reasons

    if not _is_smooth(algebra, height, letter, is_evident):
        return directly()
    slope = t.Derivative(height, (letter,))
    if not algebra.is_zero(t.At(slope, (letter,), (best,))):
        with suppress(Undecided):  # on the edge of its range
            return directly()
        raise Undecided(f"the derivative was not shown to be zero at ${best.tex}$")
    shape = "concave" if goal.is_maximum else "convex"
    arguments = [
        (-_hessian(height, letter), f"the function is {shape}"),
        ((best - letter).T * slope, "the function improves on the way there from every side"),
    ]
    for is_thorough, (formula, argument) in product((False, True), arguments):
        if is_thorough:
            algebra.learn([formula])
        with suppress(Undecided):
            reasons = algebra.compare(formula, t.ZERO, NONNEGATIVE, is_thorough).reasons
            return (f"the derivative is zero at ${best.tex}$", argument, *reasons)
    algebra.budget.tick()
    raise Undecided(
        f"the derivative is zero at ${best.tex}$, but the function was not shown to be {shape}"
    )


def _hessian(height: Written, letter: t.Letter) -> Written:
    return t.Derivative(
        t.Derivative(height, (letter,)), (letter if letter.is_number else letter.T,)
    )


def _require_in_range(algebra: Rank, letter: t.Letter, value: Written, is_evident: Evident) -> None:
    """The best value must itself lie in the range to which the hypotheses keep the letter."""
    laws = find(t.Distribution, *algebra.remaining)
    ranges = [x for x in algebra.constraints if not has(t.Distribution, x)]
    for statement in [*ranges, *(x for law in laws for x in parameter_ranges(law))]:
        if letter in letters(plain := algebra.prepared(statement)):
            apart = substitute(plain, renaming(free_indices(value), plain, value))
            there = substitute(apart, {letter: value})
            if not (algebra.is_zero(there.gap) if t.is_equation(there) else is_evident(there)):
                raise Undecided(f"${value.tex}$ was not shown to meet ${statement.tex}$")


def tangent_bounds(algebra: Rank, formula: Written, is_evident: Evident) -> Iterator[Bound]:
    """For each function that a formula takes at two points, the gap between it and its tangents."""
    parts = find(Written, formula)
    taken = [x for x in find(t.At, formula) if x.is_number and len(x.letters) == 1]
    for body, letter in dict.fromkeys((x.body, x.letters[0]) for x in taken):
        points = [x.settings[0] for x in taken if (x.body, x.letters[0]) == (body, letter)]
        points += [letter] * any(body in x.children for x in parts if not isinstance(x, t.At))
        if (
            not isinstance(letter, t.Letter)
            or letter.ranges
            or has(t.Moment, body)
            or not points[1:]
        ):
            continue
        anywhere = t.Letter(f"{letter.name}^{{({len(algebra.facts)})}}", letter.shape)
        height = substitute(algebra.prepared(body), {letter: anywhere})
        slope = t.Derivative(height, (anywhere,))
        has_kinks = domain.conditions(slope) != domain.conditions(height)
        if has_kinks or not _is_smooth(algebra, height, anywhere, is_evident):
            continue
        bend = _hessian(height, anywhere)
        for sign in (NEGATIVE, POSITIVE, NONPOSITIVE, NONNEGATIVE):
            try:
                reasons = algebra.compare(bend, t.ZERO, sign, is_thorough=False).reasons
            except Undecided:
                continue
            bends = "concave" if -1 in sign else "convex"
            reason = f"a {bends} function lies on one side of its tangents"
            for start, end in permutations(points, 2):
                step, tangent = end - start, height + (end - start).T * slope
                gap = t.At(height, (anywhere,), (end,)) - t.At(tangent, (anywhere,), (start,))
                is_apart = algebra.has_full_rank(algebra.value(step), step.rows, step.columns)
                own = sign if is_apart else sign | {0}
                yield Bound.of(algebra.value(gap), sp.S.One, reason, *reasons, sign=own)
            break


def _is_smooth(algebra: Rank, height: Written, letter: t.Letter, is_evident: Evident) -> bool:
    """Whether the letter ranges over a convex set, on all of which there is a derivative."""
    convex = {*t.SIGNS, "probability"} - {"nonzero"}
    if letter.columns != 1 or not letter.properties <= convex:
        return False
    for statement in map(algebra.prepared, algebra.constraints):
        is_law = isinstance(statement, t.Distributed) and not has(t.Moment, height)
        is_parameter = is_law and letter.is_number and letter in statement.children[1].children
        if letter in letters(statement) and not (is_parameter or _is_half_line(statement, letter)):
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
    terms = [*t.terms(statement.lhs), *t.terms(statement.rhs)]
    return all(term is letter or letter not in letters(term) for term in terms)
