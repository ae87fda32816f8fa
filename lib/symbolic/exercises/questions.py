"""The two kinds of exercise, and the forms in which an answer may be handed to them."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

from lib.symbolic.derivation import Derivation, explain_step, link
from lib.symbolic.errors import NotationError, ShapeError
from lib.symbolic.exercises.marking import Mark, Task, misshapen, not_proved, unreadable
from lib.symbolic.judge import judge
from lib.symbolic.render.report import Chain, Paragraph, Passage, Report, Row
from lib.symbolic.render.small_print import in_prose, stated
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.distinct import require_distinct
from lib.symbolic.syntax.from_sympy import lifted_after, lifted_together
from lib.symbolic.syntax.notation_statements import as_statement, several, with_given
from lib.symbolic.syntax.text import Scope, TextError, read_formula
from lib.symbolic.syntax.walk import walk
from lib.symbolic.worksheet import read_work

_BLANK = "Put your answer in place of the three dots, and run the cell again."
_HOW_TO_TYPE = """Type it in quotes as you would write it, as in "(X'X)^-1 X'Y", or in Python."""


class Exercise(Report):
    """Ask for a formula to be worked out. Any equivalent answer is right, except the question.

    A right answer in which letters plainly cancel is told that it can be simplified.

    Parameters
    ----------
    question : formula
        What the student starts from.
    given : statement or list of statements
    using : list of formulas, optional
        The answer may contain only the letters, expectations and derivatives found in these.
        Numbers, indices and identity matrices are always allowed.
    goal : formula, optional
        Ask for a proof: steps that end at this formula, with some working on the way.

    Examples
    --------
    >>> from lib.symbolic import scalars
    >>> a, b = scalars("a b")
    >>> exercise = Exercise((a + b) ** 2 - (a - b) ** 2, using=[a, b])
    >>> exercise.mark("4ba").correct
    True
    >>> exercise.mark([2 * a * b + 2 * a * b, 2 * a * b]).step
    2
    """

    def __init__(
        self, question: Any, given: Any = (), using: Iterable[Any] | None = None, goal: Any = None
    ) -> None:
        if using is not None and goal is not None:
            raise NotationError("A goal already fixes the answer's letters, so leave out `using`.")
        self._typed = (question, *several(given))
        self.question, *hypotheses = lifted_together(*self._typed)
        self.given = tuple(map(as_statement, hypotheses))
        self.using = None if using is None else tuple(map(self._lifted, using))
        self.goal = None if goal is None else self._lifted(goal)

    def _lifted(self, value: Any) -> t.Written:
        return lifted_after(self._typed, value)

    @property
    def letters(self) -> tuple[t.Written, ...]:
        """The formulas in whose letters an answer in text is read."""
        parts = (self.question, *(self.using or ()), self.goal, *self.given)
        found = walk(*(part for part in parts if part is not None))
        return tuple(x for x in found if not isinstance(x, t.Statement))

    @property
    def task(self) -> Task:
        """What is asked, as trees."""
        return Task(self.question, self.given, self.using, self.goal)

    def passages(self) -> list[Passage]:
        """The task."""
        if self.goal is None:
            verb, formula = "work out", self.question
        else:
            verb, formula = "show step by step that", t.Relation("=", self.question, self.goal)
        opening = f"Given {stated(self.given)}, {verb}" if self.given else verb.capitalize()
        closing = [Paragraph(f"in terms of {in_prose(self.using)} only.")] if self.using else []
        return [Paragraph(opening), Chain([Row(formula)]), *closing]

    def mark(self, answer: Any) -> Mark:
        """Mark an answer. A mistake in it gives feedback, and never an exception.

        Parameters
        ----------
        answer : str, formula, list, Derivation or ``...``
            Text is read as in a worksheet, in the exercise's own letters: one formula, or a chain
            of them. A list holds the lines after the question, each alone or as (line, reason).
        """
        try:
            read = [pair for line, why in _steps(answer) for pair in self._read(line, why)]
            if not read:
                return _unanswered(f"{_BLANK} {_HOW_TO_TYPE}")
            return self.task.mark_lines([line for line, _ in read], [why for _, why in read])
        except ShapeError as error:
            return misshapen(error, None)
        except (TypeError, ValueError, RecursionError) as error:
            return unreadable(str(error))

    def _read(self, line: Any, reason: str) -> list[tuple[t.Written, str]]:
        if not isinstance(line, str):
            return [(self._lifted(line), reason)]
        scope = Scope(self.letters)
        try:
            rows = [row.strip().removeprefix("=").partition("#") for row in line.splitlines()]
            return [
                (read_formula(text, scope, like=self.question), why.strip() or reason)
                for text, _, why in rows
                if text.strip()
            ]
        except TextError:
            if "=" not in line:
                raise
        return self._read_chain(line)

    def _read_chain(self, text: str) -> list[tuple[t.Written, str]]:
        """The lines of a worksheet that is one chain of equations."""
        start = f"{self.question.tex}\n" * text.lstrip().startswith("=")
        report = read_work(start + text, self.letters)
        if report.status == "unreadable":
            raise NotationError(report.message)
        if report.assumed:
            raise NotationError("An answer may use only what is given, so leave out `assume`.")
        steps = [line for line in report.lines if line.kind == "step"]
        read: list[tuple[t.Written, str]] = []
        for count, step in enumerate(steps):
            match step.tree:
                case t.Relation("=", lhs, rhs) if step.continues or not count:
                    read += [(lhs, "")] * (not count and lhs is not self.question)
                    read.append((rhs, step.reason))
                case _:
                    raise NotationError("Write one chain, in which each line equals the one above.")
        return read


class FindTheWrongStep(Report):
    """Show a faulty derivation with its steps numbered, and ask which goes wrong first.

    Parameters
    ----------
    lines : list
        The start, and then each step as a formula or (formula, reason).
    given : statement or list of statements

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
        if len(steps) < 2:
            raise NotationError("Give a list of the first line and at least one step.")
        self.lines, self.given = with_given([formula for formula, _ in steps], given)
        self.reasons = [reason for _, reason in steps[1:]]
        require_distinct([*self.lines, *self.given])

    def passages(self) -> list[Passage]:
        """The question and the numbered steps."""
        labels = [f"step {k}" + (why and f": {why}") for k, why in enumerate(self.reasons, 1)]
        rows = [Row(*each, continues=True) for each in zip(self.lines[1:], labels, strict=True)]
        given = f"You are given {stated(self.given)}. " if self.given else ""
        question = Paragraph(f"{given}Which is the first wrong step?")
        return [question, Chain([Row(self.lines[0]), *rows])]

    def mark(self, step: Any) -> Mark:
        """Say whether the step with this number is the first wrong one."""
        if step is Ellipsis:
            return _unanswered(_BLANK)
        count = len(self.reasons)
        is_whole = isinstance(step, numbers.Integral | str) and not isinstance(step, bool)
        if not (is_whole and str(step).strip() in map(str, range(1, count + 1))):
            return unreadable(f"Give the number of a step, from 1 to {count}.")
        *earlier, chosen = map(self._mark_step, range(1, int(step) + 1))
        if chosen.correct:
            return Mark("wrong", [Paragraph(f"Step {step} follows from the line above.", "No.")])
        if any(mark.outcome == "wrong" for mark in earlier):
            return Mark("wrong", [Paragraph("Something has gone wrong before that step.", "No.")])
        if doubts := [mark for mark in [*earlier, chosen] if mark.outcome == "undecided"]:
            return doubts[0]
        return Mark("right", [Paragraph("", "Right.")], chosen.step, working=chosen.feedback)

    def _mark_step(self, number: int) -> Mark:
        """Mark one step of the derivation, as if it were a student's."""
        try:
            claim = link(self.lines[number - 1 : number + 1], f"Step {number}")
        except ShapeError as error:
            return misshapen(error, number)
        if verdict := judge(claim, self.given):
            return Mark("right", [])
        return not_proved(verdict, explain_step(number, self.reasons[number - 1], verdict), number)


def _unanswered(advice: str) -> Mark:
    return Mark("unanswered", [Paragraph(advice, "Not answered yet.")])


def _steps(answer: Any) -> list[tuple[Any, str]]:
    """An answer as lines with reasons, or nothing while it has a blank in it."""
    if isinstance(answer, Derivation):
        if any(step.verdict.claim.values[0] != "=" for step in answer.steps):
            raise NotationError("Each line of the answer must equal the one above.")
        answer = [(step.formula, step.reason) for step in answer.steps]
    is_single = not isinstance(answer, list | tuple) or _has_reason(answer)
    pairs = [x if _has_reason(x) else (x, "") for x in ([answer] if is_single else answer)]
    if any(x is Ellipsis or (isinstance(x, str) and x.strip() in ("", "...")) for x, _ in pairs):
        return []
    return [(line, " ".join(reason.split())) for line, reason in pairs]


def _has_reason(line: Any) -> bool:
    """Whether this is a pair. A list of two strings is two lines."""
    if not (isinstance(line, list | tuple) and len(line) == 2 and isinstance(line[1], str)):
        return False
    return isinstance(line, tuple) or not isinstance(line[0], str)
