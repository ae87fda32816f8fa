"""What can be seen in a plain statement without any algebra."""

from __future__ import annotations

from collections.abc import Iterator

from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Written
from lib.symbolic.syntax.walk import is_general, letter_of, letters


def compares_indices(statement: Written) -> bool:
    """Whether this is a condition on indices, such as j != k or j > 1."""
    sides = statement.children if isinstance(statement, t.Relation) else ()
    is_plain = all(isinstance(side, t.Index | t.Number | t.Dimension) for side in sides)
    return is_plain and any(isinstance(side, t.Index) for side in sides)


def solutions(equation: Written) -> Iterator[tuple[Written, Written]]:
    """Each letter that is a whole term of an equation and occurs just there, with its value.

    A member or entry counts if it has all the indices of the equation. A whole side comes first.
    """
    assert isinstance(equation, t.Relation)
    lhs, rhs = equation.lhs, equation.rhs
    terms = [*_terms(lhs, 1), *_terms(rhs, -1)]
    for k in sorted(range(len(terms)), key=lambda k: all(terms[k][0] is not x for x in (lhs, rhs))):
        (lone, sign), others = terms[k], terms[:k] + terms[k + 1 :]
        is_nested = isinstance(lone, t.Entry) and not isinstance(lone.matrix, t.Letter)
        if (letter := letter_of(lone)) is None or is_nested or not is_general(lone, equation):
            continue
        is_mirrored = lone is not letter and "symmetric" in letter.properties
        if is_mirrored or letter in letters(*(term for term, _ in others)):
            continue
        value = t.added((term, -sign * own) for term, own in others)
        if lone.shape and not value.shape and value is not t.ZERO:
            value = t.Blocks(((value,),))
        yield lone, value


def _terms(formula: Written, sign: int) -> Iterator[tuple[Written, int]]:
    match formula:
        case t.Add(terms, signs):
            for term, own in zip(terms, signs, strict=True):
                yield from _terms(term, sign * own)
        case t.Negative(body):
            yield from _terms(body, -sign)
        case _ if formula is not t.ZERO:
            yield formula, sign
