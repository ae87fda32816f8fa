"""What a student is told about an answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import sympy as sp

from lib.symbolic import nodes
from lib.symbolic.calculus.scope import lengths
from lib.symbolic.judge import check
from lib.symbolic.matrices.reading import Reading, matrix_symbols
from lib.symbolic.protocol import Claim
from lib.symbolic.report import Passage, Report, paragraph, side_by_side
from lib.symbolic.shapes import ShapeError
from lib.symbolic.verdict import Verdict, has_value, in_order
from lib.symbolic.written import Written, in_prose, meaning, written


@dataclass(frozen=True, repr=False)
class Mark(Report):
    """The response to an answer.

    Attributes
    ----------
    outcome : {"right", "wrong", "unfinished", "undecided", "unreadable", "unanswered"}
        An unfinished answer is true, but is not yet in the form that was asked for.
    feedback : sequence of Passage
        What the student is told.
    step : int or None
        The step, counted from 1, at which a list of steps stopped being provable.
    working : sequence of Passage
        The algebra behind a true answer. Without the feedback, it reads as a worked solution.
    """

    outcome: Literal["right", "wrong", "unfinished", "undecided", "unreadable", "unanswered"]
    feedback: Sequence[Passage]
    step: int | None = None
    working: Sequence[Passage] = ()

    @property
    def correct(self) -> bool:
        """Whether the answer was proved right."""
        return self.outcome == "right"

    def __bool__(self) -> bool:
        return self.correct

    def passages(self) -> list[Passage]:
        """The feedback, and then the working."""
        return [*self.feedback, *self.working]

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, str]]:
        """Put the outcome in the metadata of a notebook's output, where a program can read it."""
        return {}, {"outcome": self.outcome}


def misshapen(error: ShapeError, step: int) -> Mark:
    """The response to a clash of shapes."""
    return Mark("wrong", [paragraph(error.sentence, "The shapes do not fit.")], step)


def unreadable(advice: str) -> Mark:
    """The response to something that is no answer."""
    return Mark("unreadable", [paragraph(advice, "This answer cannot be read.")])


def unanswered(*reminders: Passage) -> Mark:
    """The response to three dots."""
    advice = "Put your answer in place of the three dots, and run the cell again."
    return Mark("unanswered", [paragraph(advice, "Not answered yet."), *reminders])


def explain_answer(verdict: Verdict) -> list[Passage]:
    """Why a single answer was not marked right."""
    if (example := verdict.counterexample) is None:
        advice = (
            "Your answer may be right, but was neither proved nor refuted. Try a list of steps."
        )
        return [paragraph(advice, "Undecided."), *verdict.objection()]
    if random := _still_random(verdict):
        told = f"Your answer still depends on {in_prose(random)}, which the question averages over."
        return [paragraph(told, "Not right.")]
    # Where hypotheses give the means and variances, a table of outcomes adds nothing.
    is_table = {key: bool(verdict.hypotheses) and r"\text{" in str(key) for key in example.values}
    values = in_order({key: x for key, x in example.values.items() if not is_table[key]})
    yours = Written(sp.S.Zero, r"\text{your answer}")
    return [
        paragraph(_slip(verdict) + "For a counterexample, take" * bool(values), "Not right."),
        *([side_by_side(values)] if values else []),
        paragraph("Then the two differ:" if values else "The two differ:"),
        side_by_side([has_value(verdict.lhs, example.lhs), has_value(yours, example.rhs)]),
    ]


def _slip(verdict: Verdict) -> str:
    """Name a wrong sign or a lost factor of n, if mending it gives a provably right answer."""
    answer = written(verdict.rhs)
    mended = [(-answer, "the wrong sign")]
    for size in sorted(sp.Tuple(*lengths(meaning(verdict.lhs))).free_symbols, key=str):
        factor = f"a factor of ${written(size).tex}$"
        mended += [(answer * size, f"lost {factor}"), (answer / size, f"{factor} too many")]
    for formula, fault in mended:
        if check(verdict.lhs, formula.expr, verdict.hypotheses, seconds=1):
            return f"Your answer has {fault}. "
    return ""


def _still_random(verdict: Verdict) -> list[sp.Basic]:
    """The random letters in an answer to a question that asks for a mean or a variance."""
    claim = Claim(
        meaning(verdict.lhs), meaning(verdict.rhs), tuple(map(meaning, verdict.hypotheses))
    )
    if not isinstance(claim.lhs, nodes.MOMENTS):
        return []
    reading = Reading(claim)
    random = reading.random - reading.known(claim.lhs)
    return sorted(matrix_symbols(claim.rhs, skip=nodes.MOMENTS) & random, key=str)
