"""The way into the prover: which argument suits which statement."""

from __future__ import annotations

from collections.abc import Sequence

from lib.symbolic.claim import Proof
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.consequences import SIGN_OF_NUMBER, equations_of, shown_by
from lib.symbolic.prove.definite import FEW_RULES, OF_MATRIX
from lib.symbolic.prove.limits import prove_limit
from lib.symbolic.prove.normal import prove_law
from lib.symbolic.prove.optima import tangent_bounds, why_optimal
from lib.symbolic.prove.rank import Rank
from lib.symbolic.prove.signs import OF_PROPERTY, OF_RELATION
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Statement, Written
from lib.symbolic.syntax.walk import (
    bound,
    find,
    general_entry,
    has,
    is_whole,
    letters,
    renaming,
    substitute,
)

Reasons = tuple[str, ...]

_UNDER_THE_MEAN = "differentiation inside an expectation"
_NOT_THE_SAME = (
    "the two sides could not be rewritten to the same form; try a smaller step, or see whether "
    "the claim needs another hypothesis"
)


class Prover(Rank):
    """Proves statements from the hypotheses of one claim."""

    def prove(self, goal: Statement, lemmas: Sequence[Statement] = ()) -> Proof:
        """Prove a plain statement wherever it is defined, or raise `Undecided`.

        The lemmas follow from the hypotheses, and may shorten the way.
        """
        if goal in self.claim.given:
            return Proof(because=("it is one of the hypotheses",))
        if t.is_limit(goal):
            return prove_limit(self, goal)
        if t.is_equation(goal):
            if lemmas and self.is_zero(goal.gap, FEW_RULES):
                return self._proof(goal, ())
        else:
            self.learn([goal, *lemmas, *self.remaining])
        for lemma in lemmas:
            for consequence in shown_by(lemma):
                self.assume(consequence)
        return self._proof(goal, self._why(goal))

    def _proof(self, goal: Statement, reasons: Reasons) -> Proof:
        for slope in find(t.Derivative, goal):
            moments = [x for x in find(t.Moment, slope.body) if x.law is None]
            if letters(*moments) & letters(*slope.variables):
                self.rules[_UNDER_THE_MEAN] = None
        return Proof(tuple(self.rules), tuple(dict.fromkeys(reasons)), self.taken_as_finite())

    def _why(self, goal: Written) -> Reasons:
        match goal:
            case t.Relation("=", lhs, rhs):
                is_trivial = lhs is rhs and not has(t.Moment | t.Integral, lhs)
                if is_trivial or self.is_zero(lhs - rhs):
                    return ()
                has_integral = any(atom.operation == "integral" for atom in self.atoms.values())
                hint = ", such as regularity" * (has_integral and not self.is_regular)
                raise Undecided(_NOT_THE_SAME + hint)
            case t.Relation("!=", lhs, rhs) if not (lhs - rhs).is_number:
                gap = lhs - rhs
                if self.has_full_rank(self.value(gap), gap.rows, gap.columns):
                    return ("it has full rank",)
                return self._why(t.Call("tr", gap.T * gap) > 0)
            case t.Relation("!=", t.Call("det", matrix), t.ZERO):
                return self._why(t.Property(matrix, "invertible"))
            case t.Relation(sign, lhs, rhs) if sign in OF_RELATION:
                if not (lhs - rhs).is_number and sign in ("<", ">"):
                    return self._why_definite(lhs, rhs, sign)
                return self._why_ordered(lhs, rhs, sign)
            case t.Property(subject, adjective):
                return self._why_property(subject, adjective)
            case t.ForAll(statement, over, conditions):
                if not all(self.is_unconstrained(x) for x in over if not isinstance(x, t.Index)):
                    raise Undecided("the hypotheses speak of a letter that here takes every value")
                renamed = renaming(bound(goal), goal, *self.claim.given)
                for condition in conditions:
                    self.assume(substitute(condition, renamed))
                return self._why(substitute(statement, renamed))
            case t.Optimum():
                return why_optimal(self, goal, self.is_evident)
            case t.Distributed():
                self.rules[prove_law(self, goal)] = None
                return ()
        raise Undecided("a statement of this kind can be assumed, but not proved")

    def _why_ordered(self, lhs: Written, rhs: Written, sign: str) -> Reasons:
        """One function at two points is compared with its tangent, if it bends one way."""
        self.bounds += tuple(tangent_bounds(self, lhs - rhs, self.is_evident))
        return self.compare(lhs, rhs, OF_RELATION[sign]).reasons

    def _why_definite(self, lhs: Written, rhs: Written, sign: str) -> Reasons:
        """A semidefinite matrix that has an inverse is definite."""
        try:
            return self.compare(lhs, rhs, OF_RELATION[sign]).reasons
        except Undecided:
            weak = self.compare(lhs, rhs, OF_RELATION[sign + "="])
            if not (shown := self.why_invertible(self.value(lhs - rhs), (lhs - rhs).rows)):
                raise
        return (*weak.reasons, *shown.reasons, "a semidefinite matrix with an inverse is definite")

    def _why_property(self, subject: Written, adjective: str) -> Reasons:
        if adjective in OF_MATRIX:
            sign = next(key for key in OF_RELATION if OF_RELATION[key] == OF_MATRIX[adjective])
            return self._why(t.Relation(sign, subject, t.ZERO))
        if subject.is_number:
            adjective = SIGN_OF_NUMBER.get(adjective, adjective)
        if equations := list(equations_of(subject, adjective)):
            return sum(map(self._why, equations), ())
        if adjective in OF_PROPERTY:
            entry = general_entry(subject)
            reasons = self.compare(entry, t.ZERO, OF_PROPERTY[adjective]).reasons
            return reasons + (self._why(entry < 1) if adjective == "probability" else ())
        value, (rows, columns) = self.value(subject), (subject.rows, subject.columns)
        if adjective == "full rank" and self.has_full_rank(value, rows, columns):
            is_product = isinstance(subject, t.Multiply)
            return ("each factor has full rank",) if is_product else ()
        if adjective in ("invertible", "full rank"):
            square = value if rows == columns else self.product(self.transpose(value), value)
            if shown := self.why_invertible(square, columns):
                return shown.reasons or ("its rank is full",)
        if adjective == "singular" and subject.is_number:
            return self._why(t.Relation("=", subject, t.ZERO))
        if adjective == "singular" and (shown := self.why_singular(value, rows)):
            return shown.reasons
        if adjective == "integer" and is_whole(subject):
            return ()
        if adjective in ("symmetric", "diagonal") and subject.is_number:
            return ()
        raise Undecided(f"no reason was found for it to be {adjective}")

    def is_evident(self, condition: Statement) -> bool:
        """Whether a condition for being defined follows, with little work, from what is assumed."""
        if condition in self.claim.given:
            return True
        match condition:
            case t.ForAll(statement):
                return self.is_evident(statement)
            case t.Relation(sign, lhs, rhs) if sign in OF_RELATION and (lhs - rhs).is_number:
                return self.sign(self.value(lhs - rhs)) <= OF_RELATION[sign]
            case t.Property(subject, "invertible"):
                return bool(self.why_invertible(self.value(subject), subject.rows, search=False))
            case t.Property(subject, adjective) if adjective in OF_PROPERTY and subject.is_number:
                is_capped = adjective != "probability" or self.is_evident(subject < 1)
                has_sign = self.sign(self.value(subject)) <= OF_PROPERTY[adjective]
                return adjective != "binary" and is_capped and has_sign
        return False
