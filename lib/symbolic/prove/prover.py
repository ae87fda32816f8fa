"""The way into the prover: which argument suits which statement."""

from __future__ import annotations

from collections.abc import Sequence

from lib.symbolic.claim import Proof
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.equality import Equality
from lib.symbolic.prove.polynomials import Polynomial
from lib.symbolic.prove.signs import OF_RELATION
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Statement

_FEW_RULES = 20
_NOT_THE_SAME = (
    "the two sides could not be rewritten to the same form; try a smaller step, or see whether "
    "the claim needs another hypothesis"
)


class Prover(Equality):
    """Proves statements from the hypotheses of one claim."""

    def prove(self, goal: Statement, lemmas: Sequence[Statement] = ()) -> Proof:
        """Prove a plain statement wherever it is defined, or raise `Undecided`.

        Lemmas follow from the hypotheses, and are brought in only if the goal is not plain to see.
        """
        match goal:
            case t.Relation("=", lhs, rhs):
                if lhs is not rhs:
                    self._equate(self.value(lhs - rhs), (lhs - rhs).shape, lemmas)
            case _:
                if not self.is_evident(goal):
                    raise Undecided("no reason was found")
        return Proof(tuple(self.rules))

    def _equate(self, difference: Polynomial, shape: t.Shape, lemmas: Sequence[Statement]) -> None:
        if lemmas and self.vanishes(difference, shape, _FEW_RULES):
            return
        for lemma in lemmas:
            self.assume(lemma)
        if not self.vanishes(difference, shape):
            raise Undecided(_NOT_THE_SAME)

    def is_evident(self, condition: Statement) -> bool:
        """Whether a condition for being defined follows, with little work, from what is assumed."""
        match condition:
            case t.ForAll(statement):
                return self.is_evident(statement)
            case t.Relation(sign, lhs, rhs) if sign in OF_RELATION and (lhs - rhs).is_number:
                return self.sign(self.value(lhs - rhs)) <= OF_RELATION[sign]
            case t.Property(subject, "invertible"):
                scale, factors = self.square_factors(self.value(subject), subject.rows)
                known = [
                    factor
                    for value, (rows, columns), adjective, _ in self.properties
                    if adjective in ("invertible", "full rank", "positive definite")
                    for square in [value if rows == columns else self.transpose(value) * value]
                    for factor in self.square_factors(self.simplify(square), columns)[1]
                ]
                known += [self.simplify(self.transpose(factor)) for factor in known]
                return 0 not in self.sign(scale) and all(
                    x in known or (x.term and self.atoms[x.term[0][0]].operation == "inverse" and len(x.term[0]) == 1)
                    for x in factors
                )
        return False
