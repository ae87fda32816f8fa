"""Exact laws: a linear function of a normal vector is normal, and some of its forms chi-squared."""

from __future__ import annotations

from lib.symbolic import domain
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.equality import Equality
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Written
from lib.symbolic.syntax.walk import (
    find,
    free_indices,
    general_entry,
    general_member,
    letter_of,
    letters,
    varying,
)

LINEAR = "a linear function of a normal vector is normal"
QUADRATIC = "a projection of a standard normal vector has a chi-squared sum of squares"


def prove_law(algebra: Equality, goal: t.Distributed) -> str:
    """The theorem that gives a formula its law, or `Undecided`."""
    family, parameters = goal.distribution.values
    outcome = algebra.prepared(goal.outcome)
    for law in [x for x in algebra.remaining if isinstance(x, t.Distributed)]:
        letter = letter_of(law.outcome)
        if letter is None or goal.independent or not _is_jointly_normal(algebra, law, letter):
            continue
        given = (*law.given, *varying(algebra.prepared(law.distribution)) & algebra.random)
        stated = {*goal.given, *varying(goal.distribution) & algebra.random}
        known = algebra.condition(given, {})
        others = algebra.unknown(algebra.value(outcome).atoms, known)
        # A law that is the same whatever is given also holds when less is given.
        if not stated <= set(given) or any(source.letter is not letter for source in others):
            continue
        calls = [x for x in find(t.Call, outcome) if x.function != "tr"]
        conditioned = [x for moment in find(t.Moment, outcome) for x in moment.given]
        if letter in letters(*calls, *conditioned, *domain.conditions(outcome)):
            continue  # a zero derivative shows a formula to be linear only if it is smooth
        slopes = _slopes(outcome, letter, 3)
        if family == "normal" and algebra.is_zero(slopes[1]):
            moments = [t.Moment("E", (outcome,), given), t.Moment("V", (outcome,), given)]
            if all(algebra.is_zero(x - y) for x, y in zip(moments, parameters, strict=True)):
                return LINEAR
        is_quadratic = family == "chi-squared" and algebra.is_zero(slopes[2])
        if is_quadratic and _is_projection(algebra, outcome, letter, given, parameters[0]):
            return QUADRATIC
    raise Undecided(
        "an exact law is known only for a linear or quadratic function of a normal vector, with "
        "the right mean and variance, and given the same letters"
    )


def _is_jointly_normal(algebra: Equality, law: t.Distributed, letter: t.Letter) -> bool:
    if law.distribution.family != "normal" or any(map(free_indices, law.given)):
        return False
    if law.outcome is letter:
        return True
    is_member = law.outcome.is_number and len(letter.ranges) + bool(letter.shape) == 1
    given = algebra.condition((*law.given, *varying(law.distribution)), {})
    draws = [x for x in algebra.draws if letter in x.letters and x.given == given]
    return is_member and letter.columns == 1 and bool(free_indices(law.outcome)) and bool(draws)


def _member(letter: t.Letter, beside: list[Written]) -> Written:
    return general_member(letter, *beside) if letter.ranges else general_entry(letter, *beside)


def _slopes(formula: Written, letter: t.Letter, count: int) -> list[Written]:
    """The first few derivatives, each in a general entry of the letter."""
    found = [formula]
    for _ in range(count):
        found.append(t.Derivative(found[-1], (_member(letter, found),)))
    return found[1:]


def _is_projection(
    algebra: Equality,
    form: Written,
    letter: t.Letter,
    given: tuple[Written, ...],
    degrees: Written,
) -> bool:
    """Whether a quadratic is (z - m)'A(z - m), with AV idempotent and of the right trace."""
    first = _member(letter, [form])
    second = _member(letter, [form, first])
    over = free_indices(first, second)
    entry = t.Derivative(t.Derivative(form, (first,)), (second,)) / 2
    weights = t.Entrywise(entry, over) if over else entry
    draw = t.Entrywise(first, over[:1]) if over else letter
    centred, product = draw - t.Moment("E", (draw,), given), weights * t.Moment("V", (draw,), given)
    gaps = [form - centred.T * weights * centred, product * product - product]
    return all(algebra.is_zero(x) for x in [*gaps, t.Call("tr", product) - degrees])
