"""What a property or a law says, as other statements."""

from __future__ import annotations

from collections.abc import Iterator

from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.laws import DRAWS, held_by, parameter_ranges
from lib.symbolic.syntax.tree import Statement, Written
from lib.symbolic.syntax.walk import (
    fresh_indices,
    general_entry,
    is_general,
)

_SYMMETRIC = [x for x in t.MATRIX_PROPERTIES if x in ("symmetric", "diagonal") or "definite" in x]
SIGN_OF_NUMBER = {  # what a property of a matrix says if the matrix is 1 x 1
    "invertible": "nonzero",
    "full rank": "nonzero",
    "positive definite": "positive",
    "positive semidefinite": "nonnegative",
    "negative definite": "negative",
    "negative semidefinite": "nonpositive",
}


def equations_of(subject: Written, adjective: str) -> Iterator[Statement]:
    """The equations that a property amounts to or includes."""
    if adjective in _SYMMETRIC and not subject.is_number:
        yield t.Relation("=", subject.T, subject)
    if adjective == "idempotent" or (adjective == "binary" and subject.is_number):
        yield t.Relation("=", subject * subject, subject)
    elif adjective == "orthogonal":
        yield t.Relation("=", subject.T * subject, t.identity(subject.rows))
    elif adjective == "binary":
        yield from equations_of(general_entry(subject), adjective)
    elif adjective == "diagonal" and not subject.is_number:
        j, k = fresh_indices(subject.shape, subject)
        yield t.Relation("=", t.Entry(subject, (j, k)), t.Delta(j, k) * t.Entry(subject, (j, j)))


def implied_by(law: t.Distributed, has_law: bool) -> Iterator[Statement]:
    """The range of a draw and, where the law cannot be looked up, its mean and variance."""
    adjective, *_ = DRAWS.get(law.distribution.family, ["nonzero"])
    if adjective != "nonzero":  # which a normal draw is only with chance 1
        yield t.Property(law.outcome, adjective)
    yield from parameter_ranges(law.distribution)
    if not (has_law and is_general(law.outcome, law)):
        yield from _moments_of(law)


def _moments_of(law: t.Distributed) -> Iterator[Statement]:
    if law.distribution.family in ("normal", "mean"):
        for operator, parameter in zip(("E", "V"), law.distribution.parameters, strict=False):
            moment = t.Moment(operator, (law.outcome,), held_by(law))
            yield t.Relation("=", moment, parameter)


def shown_by(lemma: Statement) -> Iterator[Statement]:
    """What may be assumed of a lemma. A law that was proved may have no spread at all."""
    match lemma:
        case t.ForAll(inner, over, conditions):
            yield from (t.ForAll(x, over, conditions) for x in shown_by(inner))
        case t.Distributed():
            yield from _moments_of(lemma)
        case t.Relation("=", t.Multiply(factors), t.Filled("identity", shape)) if all(
            x.shape == shape for x in factors
        ):
            yield from (lemma, *(t.Property(x, "invertible") for x in factors))
        case _:
            yield lemma
