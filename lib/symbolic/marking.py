"""Exercises that mark themselves by running the checker, with no stored answer."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import sympy as sp

from lib.symbolic.conditions import conditions
from lib.symbolic.derivation import Derivation, explain_step, require_shape
from lib.symbolic.feedback import Mark, explain_answer, misshapen, unanswered, unreadable
from lib.symbolic.form import contains, not_allowed, restates, simplifies
from lib.symbolic.judge import SECONDS, check, check_next
from lib.symbolic.latex import spelling
from lib.symbolic.layout import Line
from lib.symbolic.prose import listed
from lib.symbolic.report import Passage, Report, chain, paragraph, small_print
from lib.symbolic.shapes import ShapeError
from lib.symbolic.verdict import Verdict
from lib.symbolic.written import (
    NotationError,
    Written,
    distinct_letters,
    hypotheses,
    in_prose,
    written,
)

_HOW_TO_TYPE = (
    "Type `*` to multiply, `**` for a power, and for matrices `A.T`, `inv(A)` and `tr(A)`."
)
_SYNTAX = Passage(_HOW_TO_TYPE, _HOW_TO_TYPE.replace("`", ""))


class Exercise(Report):
    """Ask for a formula to be worked out. Any equivalent answer is right, except the question.

    A right answer in which letters plainly cancel is told that it can be simplified.

    Parameters
    ----------
    question : formula
        What the student starts from.
    given : hypothesis or list of hypotheses
    using : list of formulas, optional
        The answer may contain only the letters, expectations and derivatives found in these.
        Numbers, indices and identity matrices are always allowed.
    goal : formula, optional
        Ask for a proof: a list of steps that ends at this formula, with a line on the way.

    Examples
    --------
    >>> from lib.symbolic import scalars
    >>> a, b = scalars("a b")
    >>> exercise = Exercise((a + b) ** 2 - (a - b) ** 2, using=[a, b])
    >>> exercise.mark(4 * b * a).correct
    True
    >>> exercise.mark([2 * a * b + 2 * a * b, 2 * a * b]).step
    2
    """

    def __init__(
        self, question: Any, given: Any = (), using: Iterable[Any] | None = None, goal: Any = None
    ) -> None:
        if using is not None and goal is not None:
            raise NotationError("A goal already fixes the answer's letters, so leave out `using`.")
        self.question, self.given = written(question), tuple(map(written, hypotheses(given)))
        self.using = None if using is None else tuple(map(written, using))
        self.goal = None if goal is None else written(goal)

    def passages(self) -> list[Passage]:
        """The task."""
        given = f"Given {in_prose(self.given)}, " if self.given else ""
        if self.goal is not None:
            task, formula = "show step by step that", f"{self.question.tex} = {self.goal.tex}"
        else:
            task, formula = "work out", self.question.tex
        closing = [paragraph(f"in terms of {in_prose(self.using)} only.")] if self.using else []
        return [paragraph(given + task if given else task.capitalize()), chain(formula), *closing]

    def mark(self, answer: Any) -> Mark:
        """Mark an answer. A mistake in it gives feedback, and never an exception.

        Parameters
        ----------
        answer : formula, list, Derivation or ``...``
            A list holds the lines after the question, each a formula or (formula, reason).
        """
        try:
            steps = _steps(answer)
            return unanswered(_SYNTAX) if steps is None else self._mark(steps)
        except (TypeError, ValueError) as error:
            return unreadable(str(error))

    def _mark(self, steps: list[tuple[Written, str]]) -> Mark:
        lines = [self.question, *(formula for formula, _ in steps)]
        distinct_letters([*lines, *self.given])
        verdicts: list[Verdict] = []
        for number, (last, (formula, reason)) in enumerate(zip(lines, steps, strict=False), 1):
            try:
                require_shape(lines[: number + 1], f"Step {number}" if steps[1:] else "The answer")
            except ShapeError as error:
                return misshapen(error, number)
            verdict = check_next(verdicts, last, formula, self.given, SECONDS)
            if verdict.status == "refuted" and (strangers := self._strangers(formula)):
                stray = f"Your answer uses {strangers}. {self._allowed()}"
                return Mark("wrong", [paragraph(stray, "Not in the letters asked for.")], number)
            if not verdict:
                told = (
                    explain_step(number, reason, verdict) if steps[1:] else explain_answer(verdict)
                )
                return _not_proved(verdict, told, number)
            verdicts.append(verdict)
        if objection := self._extra_assumption(verdicts):
            return Mark("wrong", objection)
        board = chain(self.question.tex, [Line(formula.tex, reason) for formula, reason in steps])
        if missing := self._missing(lines):
            told = [paragraph(missing, "True, but not finished.")]
            return Mark("unfinished", told, working=[board])
        is_long = self.goal is None and simplifies(lines[-1])
        told = [paragraph("It can still be simplified." if is_long else "", "Right.")]
        return Mark("right", told, working=[board, small_print(f"Checked{conditions(verdicts)}")])

    def _extra_assumption(self, verdicts: list[Verdict]) -> list[Passage]:
        """The objection to steps that hold only because they assume more than the question."""
        heading = "Not right."
        if verdicts[1:] and any(verdict.assumed for verdict in verdicts):
            whole = check(self.question, verdicts[-1].rhs, self.given)
            if whole.status == "refuted":
                told = "A step assumes an inverse, a quotient or a logarithm that need not exist."
                return [paragraph(told, heading), *whole.objection()]
        special = [verdict.reason for verdict in verdicts if verdict.reason]
        if special and not check(self.question, self.question, self.given).reason:
            return [paragraph(f"What you wrote is defined {special[-1]}.", heading)]
        return []

    def _strangers(self, answer: Written) -> str:
        """The letters of an answer that the exercise never mentions, even in a definition."""
        if self.using is None:
            return ""
        ours = distinct_letters([self.question, *self.given, *self.using])
        theirs = {x.tex for x in answer.letters if not x.hidden and type(x.expr) is sp.Symbol}
        return listed([f"${tex}$" for tex in sorted(theirs - {x.tex for x in ours})])

    def _allowed(self) -> str:
        return f"Use only {in_prose(self.using or ()) or 'numbers'}."

    def _missing(self, lines: list[Written]) -> str:
        """What a true answer still lacks, if anything."""
        answer, question = lines[-1], self.question
        if self.goal is not None:
            if spelling(answer.tex) != spelling(self.goal.tex):
                return f"The last line should be ${self.goal.tex}$."
            if len({spelling(line.tex) for line in lines}) < 3:
                return "Show how you get there: give a list of lines, with at least one on the way."
            return ""
        if restates(answer, question):
            return "This only restates the question. Now work it out."
        if contains(answer, question):
            return "The answer still contains the question itself."
        if self.using is not None and (extra := not_allowed(answer, self.using)):
            return f"Write it without {listed([f'${tex}$' for tex in extra])}. {self._allowed()}"
        return ""


class FindTheWrongStep(Report):
    """Show a faulty derivation with its steps numbered, and ask which goes wrong first.

    Parameters
    ----------
    lines : list
        The start, and then each step as a formula or (formula, reason).
    given : hypothesis or list of hypotheses

    Examples
    --------
    >>> from lib.symbolic import scalars
    >>> a, b = scalars("a b")
    >>> lines = [(a + b) ** 2, (a + b) * (a + b), a**2 + b**2]
    >>> puzzle = FindTheWrongStep(lines)
    >>> puzzle.mark(1).correct, puzzle.mark(2).correct
    (False, True)
    """

    def __init__(self, lines: Sequence[Any], given: Any = ()) -> None:
        steps = _steps(list(lines))
        if steps is None or len(steps) < 2:
            raise NotationError("Give a list of the first line and at least one step.")
        self.lines = [formula for formula, _ in steps]
        self.reasons = [reason for _, reason in steps[1:]]
        self.given = tuple(map(written, hypotheses(given)))
        distinct_letters([*self.lines, *self.given])

    def passages(self) -> list[Passage]:
        """The question and the numbered steps."""
        steps = [
            Line(formula.tex, f"step {number}" + (reason and f": {reason}"))
            for number, (formula, reason) in enumerate(
                zip(self.lines[1:], self.reasons, strict=True), 1
            )
        ]
        given = f"You are given {in_prose(self.given)}. " if self.given else ""
        return [
            paragraph(f"{given}Which is the first wrong step?"),
            chain(self.lines[0].tex, steps),
        ]

    def mark(self, step: Any) -> Mark:
        """Say whether the step with this number is the first wrong one."""
        if step is Ellipsis:
            return unanswered()
        count = len(self.reasons)
        is_whole = isinstance(step, numbers.Integral) and not isinstance(step, bool)
        if not (is_whole and 1 <= step <= count):
            return unreadable(f"Give the number of a step, from 1 to {count}, without quotes.")
        *earlier, chosen = map(self._mark_step, range(1, step + 1))
        if chosen.correct:
            return Mark("wrong", [paragraph(f"Step {step} follows from the line above.", "No.")])
        if any(mark.outcome == "wrong" for mark in earlier):
            return Mark("wrong", [paragraph("Something has gone wrong before that step.", "No.")])
        if doubts := [mark for mark in [*earlier, chosen] if mark.outcome == "undecided"]:
            return doubts[0]
        return Mark("right", [paragraph("", "Right.")], chosen.step, working=chosen.feedback)

    def _mark_step(self, number: int) -> Mark:
        """Mark one step of the derivation, as if it were a student's."""
        above, below = self.lines[number - 1 : number + 1]
        try:
            require_shape([above, below], f"Step {number}")
        except ShapeError as error:
            return misshapen(error, number)
        if verdict := check(above, below, self.given):
            return Mark("right", [])
        return _not_proved(verdict, explain_step(number, self.reasons[number - 1], verdict), number)


def _not_proved(verdict: Verdict, feedback: list[Passage], step: int) -> Mark:
    return Mark("wrong" if verdict.status == "refuted" else "undecided", feedback, step)


def _steps(answer: Any) -> list[tuple[Written, str]] | None:
    """An answer as formulas with reasons, or None while it has a blank in it."""
    if isinstance(answer, Derivation):
        answer = [(step.formula, step.reason) for step in answer.steps]
    is_single = not isinstance(answer, list | tuple) or _has_reason(answer)
    pairs = [
        line if _has_reason(line) else (line, "") for line in ([answer] if is_single else answer)
    ]
    if not pairs or any(formula is Ellipsis for formula, _ in pairs):
        return None
    return [(written(formula), " ".join(reason.split())) for formula, reason in pairs]


def _has_reason(line: Any) -> bool:
    return isinstance(line, list | tuple) and len(line) == 2 and isinstance(line[1], str)
