"""Marking an answer, given as trees or as the verdicts on its steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lib.symbolic.chains import judge_step
from lib.symbolic.derivation import explain_step, link
from lib.symbolic.errors import ShapeError
from lib.symbolic.exercises.form import (
    contains,
    not_allowed,
    outline,
    restates,
    simplifies,
    working,
)
from lib.symbolic.judge import judge, needs, provable, proves
from lib.symbolic.render.report import Chain, Paragraph, Passage, Report, Row
from lib.symbolic.render.small_print import in_prose, small_print, stated
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.distinct import require_distinct
from lib.symbolic.syntax.walk import dimensions, find, has, letters, shown
from lib.symbolic.verdict import Verdict
from lib.symbolic.worksheet.slips import slip

_SHORT_QUESTION = 6  # characters, up to which a question shares a line with its first step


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


@dataclass(frozen=True)
class Task:
    """A formula to work out `using` some letters only, or to bring to a `goal` step by step."""

    question: t.Written
    given: tuple[t.Statement, ...] = ()
    using: tuple[t.Written, ...] | None = None
    goal: t.Written | None = None

    def mark_lines(self, lines: Sequence[t.Written], reasons: Sequence[str]) -> Mark:
        """Mark the lines after the question, each of which is said to equal the one above."""
        lines = [self.question, *lines]
        require_distinct([*lines, *self.given])
        verdicts: list[Verdict] = []
        for number in range(1, len(lines)):
            try:
                claim = link(lines[: number + 1], f"Step {number}" if lines[2:] else "The answer")
            except ShapeError as error:
                return misshapen(error, number)
            verdicts.append(judge_step(verdicts, claim, self.given))
            if not verdicts[-1]:
                break
        return self.mark_verdicts(verdicts, reasons)

    def mark_verdicts(self, verdicts: Sequence[Verdict], reasons: Sequence[str]) -> Mark:
        """Mark a chain of equations from the question, judged up to the first that fails."""
        for number, (verdict, reason) in enumerate(zip(verdicts, reasons, strict=False), 1):
            if not verdict:
                told = _explain_step(number, reason, verdict) if reasons[1:] else _explain(verdict)
                return not_proved(verdict, [*told, *self._strangers(verdict.rhs)], number)
        if objection := self._extra_assumption(verdicts):
            return Mark("wrong", objection)
        rows = [Row(x.claim, why, continues=True) for x, why in zip(verdicts, reasons, strict=True)]
        if len(repr(self.question)) <= _SHORT_QUESTION:
            rows[0] = rows[0]._replace(continues=False)
        else:
            rows.insert(0, Row(self.question))
        board, answer = Chain(rows), verdicts[-1].rhs
        if missing := self._missing([self.question, *(verdict.rhs for verdict in verdicts)]):
            advice = Paragraph(missing, "True, but not finished.")
            return Mark("unfinished", [advice], None, [board])
        is_long = self.goal is None and simplifies(answer)
        praise = Paragraph("It can still be simplified." * is_long, "Right.")
        return Mark("right", [praise], None, [board, small_print(verdicts, "Checked")])

    def _extra_assumption(self, verdicts: Sequence[Verdict]) -> list[Passage]:
        """The objection to steps that hold only because they assume more than the question."""
        special = [verdict.reason for verdict in verdicts if verdict.reason]
        if special and not judge(t.Relation("=", self.question, self.question), self.given).reason:
            return [Paragraph(f"What you wrote is defined {special[-1]}.", "Not right.")]
        return []

    def _strangers(self, answer: t.Written) -> list[Passage]:
        """A remark on letters that the exercise never mentions, even in a definition."""
        if self.using is None:
            return []
        ours = find(t.Letter, self.question, *self.given, *self.using)
        theirs = in_prose(x for x in shown(answer) if isinstance(x, t.Letter) and x not in ours)
        return [Paragraph(f"Your answer uses {theirs}. {self._allowed()}")] if theirs else []

    def _allowed(self) -> str:
        return f"Use only {in_prose(self.using or ()) or 'numbers'}."

    def _missing(self, lines: Sequence[t.Written]) -> str:
        """What a true answer still lacks, if anything."""
        answer = lines[-1]
        if self.goal is not None:
            if outline(answer) != outline(self.goal):
                return f"The last line should be ${self.goal.tex}$."
            if not working(lines):
                return "Show how you get there, with at least one line of working on the way."
            return ""
        if restates(answer, self.question):
            allowed = "" if self.using is None else self._allowed()
            return f"This only restates the question. Now work it out. {allowed}"
        if contains(answer, self.question):
            return "The answer still contains the question itself."
        if self.using is not None and (extra := not_allowed(answer, self.using)):
            return f"Write it without {in_prose(extra)}. {self._allowed()}"
        if unmet := self._narrower(answer):
            return f"Unlike the question, this is defined only with {stated(unmet)}. Simplify it."
        asked = {type(x) for x in shown(self.question)} & {t.Derivative, t.At}
        if self.using is None and (left := [x for x in shown(answer) if type(x) in asked]):
            return f"Now work out {in_prose(left)}."
        return ""

    def _narrower(self, answer: t.Written) -> tuple[t.Statement, ...]:
        """What an answer needs beyond the question and what is given."""
        question = self.question
        if has(t.Moment, question):
            return ()
        own, asked = (needs(t.Relation("=", question, x), self.given) for x in (question, answer))
        if not (own := (*self.given, *own)):
            return tuple(x for x in asked if not provable(x, (), 1))
        # One domain is often hard to derive from another, so ask for a value that tells them apart.
        signs = [x for x in asked if x not in own and isinstance(x, t.Relation) and x.sign != "!="]
        return tuple(x for x in signs if judge(x, own, seconds=1).status == "refuted")


def not_proved(verdict: Verdict, feedback: Sequence[Passage], step: int) -> Mark:
    return Mark("wrong" if verdict.status == "refuted" else "undecided", feedback, step)


def misshapen(error: ShapeError, step: int | None) -> Mark:
    return Mark("wrong", [Paragraph(str(error), "The shapes do not fit.")], step)


def unreadable(advice: str) -> Mark:
    return Mark("unreadable", [Paragraph(advice, "This answer cannot be read.")])


def _explain_step(number: int, reason: str, verdict: Verdict) -> list[Passage]:
    named = _slip(verdict) if verdict.status == "refuted" else ""
    return explain_step(number, reason, verdict) + [Paragraph(named)] * bool(named)


def _explain(verdict: Verdict) -> list[Passage]:
    """Why a single answer was not marked right."""
    if verdict.status == "undecided":
        advice = "Your answer may be right, but was neither proved nor refuted. Try smaller steps."
        return [Paragraph(advice, "Undecided."), *verdict.objection()]
    if random := _still_random(verdict.lhs, verdict.rhs):
        told = f"Your answer still depends on {in_prose(random)}, which the question averages over."
        return [Paragraph(told, "Not right.")]
    values = verdict.refutation("your answer")
    return [Paragraph(_slip(verdict), "Not right."), *(values or verdict.objection())]


def _slip(verdict: Verdict) -> str:
    """Name a classic slip or a lost factor of n, if mending it gives a provably right answer."""
    if told := slip(verdict):
        return told.replace("The right side", "Your answer")
    question, answer = verdict.lhs, verdict.rhs
    for size in [] if answer is t.ZERO else dimensions(question):
        factor = f"a factor of ${size.tex}$"
        repairs = {f"lost {factor}": answer * size, f"{factor} too many": answer / size}
        for fault, mended in repairs.items():
            if proves(t.Relation("=", question, mended), verdict.hypotheses, 0.25):
                return f"Your answer has {fault}."
    return ""


def _still_random(question: t.Written, answer: t.Written) -> list[t.Written]:
    """The random letters in an answer to a question that asks for a mean or a variance."""
    if not isinstance(question, t.Moment):
        return []
    visible = (x for x in shown(answer, stop=t.Moment) if isinstance(x, t.Letter))
    if question.law is not None:
        return [x for x in visible if x in letters(question.law.outcome)]
    return [x for x in visible if x.kind == "random" and x not in find(t.Letter, *question.given)]
