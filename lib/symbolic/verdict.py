"""What the checker answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from lib.symbolic.refute import Counterexample
from lib.symbolic.render.counterexample import explained
from lib.symbolic.render.report import Chain, Paragraph, Passage, Report, Row
from lib.symbolic.render.small_print import small_print, stated
from lib.symbolic.syntax import tree as t

Status = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True, repr=False)
class Verdict(Report):
    """Whether a claim holds. It is true only when the claim was proved.

    Attributes
    ----------
    status : {"proved", "refuted", "undecided"}
    claim : Statement
        What was asked, as it was typed.
    hypotheses : tuple of Statement
        What was given, as it was typed.
    reason : str
        Why the question is undecided, to which sizes a proof is limited, or why a limit is wrong.
    needs : tuple of Statement
        What must hold for the claim to be defined, and does not follow from the hypotheses.
    fixed : tuple of Letter
        Undeclared letters that were read as constants, being parameters of a law or a moment.
    rules : tuple of str
        Rules that the proof takes as given, such as iterated expectations.
    because : tuple of str
        For an inequality, the reason that was exhibited; for a limit, the rule of each step.
    finite : tuple of str
        The moments and integrals taken to be finite.
    counterexample : Counterexample or None
    general : bool
        False when a dimension other than 1 is an explicit number, or when the claim makes sense
        only at special sizes, such as n = p.
    """

    status: Status
    claim: t.Statement
    hypotheses: tuple[t.Statement, ...] = ()
    reason: str = ""
    needs: tuple[t.Statement, ...] = ()
    fixed: tuple[t.Letter, ...] = ()
    rules: tuple[str, ...] = ()
    because: tuple[str, ...] = ()
    finite: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    general: bool = True

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def lhs(self) -> Any:
        """The left side of a relation, as it was typed."""
        return getattr(self.claim, "lhs", None)

    @property
    def rhs(self) -> Any:
        """The right side of a relation."""
        return getattr(self.claim, "rhs", None)

    @property
    def assumed(self) -> tuple[Any, ...]:
        """The `needs` in plain SymPy: what is inverted or divided by, and any inequality."""
        return tuple(dict.fromkeys(_subject(need).expr for need in self.needs))

    def passages(self) -> list[Passage]:
        """The answer, the claim, and what the answer rests on."""
        claim = Chain([Row(self.claim)])
        if self:
            given = f"Given {stated(self.hypotheses)}:" if self.hypotheses else ""
            answer = Paragraph(given, "Proved." if self.general else "True at this size.")
            return [answer, claim, small_print([self], "Checked", repeat_given=False)]
        if self.status == "refuted":
            heading = Paragraph("This does not always hold:", "Refuted.")
        else:
            heading = Paragraph("This was neither proved nor refuted:", "Undecided.")
        return [heading, claim, *self.objection()]

    def objection(self) -> list[Passage]:
        """Why there is no proof: the reason, the counterexample, or both."""
        said = [Paragraph(f"The checker says: {self.reason.rstrip('.')}.")] if self.reason else []
        return [*said, *self.refutation()]

    def refutation(self, rhs_name: str = "") -> list[Passage]:
        """The counterexample, if there is one."""
        example = self.counterexample
        return explained(example, self.claim, self.hypotheses, rhs_name) if example else []


def _subject(need: t.Statement) -> t.Written:
    match need:
        case t.Property(inverted, "invertible") | t.Relation("!=", inverted, t.ZERO):
            return inverted
    return need
