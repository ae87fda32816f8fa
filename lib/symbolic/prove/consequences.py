"""What a property or a law says, as other statements."""

from __future__ import annotations

from collections.abc import Iterator

from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.laws import parameter_ranges
from lib.symbolic.syntax.tree import Statement, Written
from lib.symbolic.syntax.walk import free_indices, fresh_index, letter_of, places_of

_SYMMETRIC = [x for x in t.MATRIX_PROPERTIES if x in ("symmetric", "diagonal") or "definite" in x]
SIGN_OF_NUMBER = {  # what a property of a matrix says if the matrix is 1 x 1
    "invertible": "nonzero",
    "full rank": "nonzero",
    "positive definite": "positive",
    "positive semidefinite": "nonnegative",
    "negative definite": "negative",
    "negative semidefinite": "nonpositive",
}


def is_of_a_letter(law: t.Distributed) -> bool:
    over = places_of(law.outcome)
    is_general = len(set(over)) == len(over) and set(over) == set(free_indices(law))
    return is_general and letter_of(law.outcome) is not None


def held_by(law: t.Distributed) -> tuple[Written, ...]:
    """What a law is conditional on: what it names, and the other letters of its parameters.

    To be given x_i is not to be given all of x, unless the draws are independent.
    """
    named = () if law.independent else law.given

    def unnamed(x: Written) -> frozenset[Written]:
        if isinstance(x, t.Letter):
            return frozenset({x})
        return frozenset().union(*(unnamed(each) for each in x.children if each not in named))

    return (*law.given, *unnamed(law.distribution) - {letter_of(law.outcome)})


def equations_of(subject: Written, adjective: str) -> Iterator[Statement]:
    """The equations that a property amounts to or includes."""
    identity = t.Filled("identity", (subject.rows,) * 2)
    if adjective in _SYMMETRIC and not subject.is_number:
        yield t.Relation("=", subject.T, subject)
    if adjective == "idempotent" or (adjective == "binary" and subject.is_number):
        yield t.Relation("=", subject * subject, subject)
    elif adjective == "orthogonal":
        yield t.Relation("=", subject.T * subject, identity)
    elif adjective == "binary":
        over = [fresh_index(subject.rows, [subject])]
        over += [fresh_index(subject.columns, [subject, *over])] if subject.columns != 1 else []
        yield from equations_of(t.Entry(subject, tuple(over)), adjective)
    elif adjective == "diagonal" and not subject.is_number:
        j = fresh_index(subject.rows, [subject])
        k = fresh_index(subject.rows, [subject, j])
        yield t.Relation("=", t.Entry(subject, (j, k)), t.Delta(j, k) * t.Entry(subject, (j, j)))


def implied_by(law: t.Distributed, has_law: bool) -> Iterator[Statement]:
    """The range of a draw and, where the law cannot be looked up, its mean and variance."""
    outcome, (family, parameters) = law.outcome, law.distribution.values
    ranges = {"Bernoulli": "binary", "Poisson": "nonnegative", "binomial": "nonnegative"}
    ranges |= dict.fromkeys(["exponential", "gamma", "chi-squared"], "positive")
    if family in ranges:
        yield t.Property(outcome, ranges[family])
    yield from parameter_ranges(law.distribution)
    if family in ("normal", "mean") and not (has_law and is_of_a_letter(law)):
        given = held_by(law)
        for operator, parameter in zip(("E", "V"), parameters, strict=False):
            yield t.Relation("=", t.Moment(operator, (outcome,), given), parameter)  # type: ignore[arg-type]
