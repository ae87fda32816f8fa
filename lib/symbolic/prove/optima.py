"""Maxima and minima: by a direct comparison, or from a zero slope and the shape of the graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations, product

import sympy as sp

from lib.symbolic import domain
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.definite import Bound, Shown
from lib.symbolic.prove.rank import Rank
from lib.symbolic.prove.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.laws import parameter_ranges
from lib.symbolic.syntax.tree import Statement, Written
from lib.symbolic.syntax.walk import find, free_indices, fresh_index, has, letters, substitute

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
    if not algebra.vanishes(algebra.value(t.At(slope, (letter,), (best,))), slope.shape):
        with suppress(Undecided):  # on the edge of its range
            return directly()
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


def _require_in_range(algebra: Rank, letter: t.Letter, value: Written, is_evident: Evident) -> None:
    """The best value must itself lie in the range to which the hypotheses keep the letter."""
    laws = find(t.Distribution, *algebra.remaining)
    ranges = [x for x in algebra.constraints if not has(t.Distribution, x)]
    for statement in [*ranges, *(x for law in laws for x in parameter_ranges(law))]:
        if letter in letters(plain := algebra.prepared(statement)):
            others = {i: fresh_index(i.size, [plain, value], i.name) for i in free_indices(value)}
            there = substitute(substitute(plain, others), {letter: value})
            if isinstance(there, t.Relation) and there.sign == "=":
                is_met = algebra.vanishes(algebra.value(gap := there.lhs - there.rhs), gap.shape)
            else:
                is_met = is_evident(there)
            if not is_met:
                raise Undecided(f"${value.tex}$ was not shown to meet ${statement.tex}$")


def tangent_bounds(algebra: Rank, formula: Written, is_evident: Evident) -> Iterator[Bound]:
    """For each function that a formula takes at two points, the gap between it and its tangents."""
    parts = find(Written, formula)
    taken = [x for x in find(t.At, formula) if x.is_number and len(x.letters) == 1]
    for body, letter in dict.fromkeys((x.body, x.letters[0]) for x in taken):
        points = [x.settings[0] for x in taken if (x.body, x.letters[0]) == (body, letter)]
        points += [letter] * any(body in x.children for x in parts if not isinstance(x, t.At))
        if (
            len(points) < 2
            or not isinstance(letter, t.Letter)
            or letter.ranges
            or has(t.Moment, body)
        ):
            continue
        anywhere = t.Letter(f"{letter.name}^{{({len(algebra.facts)})}}", letter.shape)
        height = substitute(algebra.prepared(body), {letter: anywhere})
        slope = t.Derivative(height, (anywhere,))
        if domain.conditions(slope) != domain.conditions(height) or not _is_smooth(
            algebra, height, anywhere, is_evident
        ):
            continue
        bend = t.Derivative(slope, (anywhere if anywhere.is_number else anywhere.T,))
        for sign in (NEGATIVE, POSITIVE, NONPOSITIVE, NONNEGATIVE):
            try:
                reasons = algebra.compare(bend, t.ZERO, sign, is_thorough=False).reasons
            except Undecided:
                continue
            bends = "concave" if -1 in sign else "convex"
            reason = f"a {bends} function lies on one side of its tangents"
            for start, end in permutations(points, 2):
                step, move = end - start, partial(t.At, letters=(anywhere,))
                gap = (
                    move(height, settings=(end,))
                    - move(height, settings=(start,))
                    - step.T * move(slope, settings=(start,))
                )
                is_apart = algebra.has_full_rank(algebra.value(step), step.rows, step.columns)
                shown = Shown(
                    POSITIVE if is_apart and 0 not in sign else NONNEGATIVE, (reason, *reasons)
                )
                yield Bound(algebra.value(-gap if -1 in sign else gap), sp.S.One, shown)
            break


def _is_smooth(algebra: Rank, height: Written, letter: t.Letter, is_evident: Evident) -> bool:
    """Whether the letter ranges over a convex set, on all of which there is a derivative."""
    convex = {*t.SIGNS, "probability"} - {"nonzero"}
    if letter.columns != 1 or not letter.properties <= convex:
        return False
    for statement in map(algebra.prepared, algebra.constraints):
        is_law = isinstance(statement, t.Distributed) and not has(t.Moment, height)
        is_range = (
            is_law and letter.is_number and letter in statement.children[1].children
        ) or _is_half_line(statement, letter)
        if letter in letters(statement) and not is_range:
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
