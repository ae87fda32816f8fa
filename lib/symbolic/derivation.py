"""A chain of equalities in which every step is proved as it is written."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy as sp

from lib.symbolic import shapes
from lib.symbolic.conditions import conditions
from lib.symbolic.judge import SECONDS, check_next
from lib.symbolic.layout import Line
from lib.symbolic.report import Passage, Report, as_text, chain, paragraph, small_print
from lib.symbolic.verdict import Status, Verdict
from lib.symbolic.written import NotationError, Written, distinct_letters, hypotheses, written


class Step(NamedTuple):
    """A line of a derivation, its reason, and the proof that it equals the line above."""

    formula: Written
    reason: str
    verdict: Verdict


class StepError(AssertionError):
    """A step was not proved. Its ``number`` counts from 1, and its ``verdict`` says why."""

    def __init__(self, number: int, reason: str, verdict: Verdict) -> None:
        super().__init__(as_text(explain_step(number, reason, verdict)))
        self.number, self.verdict = number, verdict


class Derivation(Report):
    """A proof written one step at a time.

    The formulas are checked. The reasons are for the reader, and are not.

    Parameters
    ----------
    start : formula
        The first line.
    given : hypothesis or list of hypotheses
        What every step may use, such as ``symmetric(A)`` or ``equal(E(e, X), 0)``.

    Attributes
    ----------
    steps : tuple of Step

    Examples
    --------
    >>> from lib.symbolic import define, dimensions, identity, inv, matrix
    >>> n, p = dimensions("n p")
    >>> X = matrix("X", n, p)
    >>> P = define("P", X * inv(X.T * X) * X.T)
    >>> (
    ...     Derivation(P * X)
    ...     .step(X * inv(X.T * X) * X.T * X, "definition of $P$")
    ...     .step(X, "a matrix times its inverse")
    ... )
    P X
      = X (X' X)^-1 X' X    [definition of P]
      = X                   [a matrix times its inverse]
    Every step checked for all n and p, assuming X' X is invertible.
    """

    def __init__(self, start: Any, given: Any = ()) -> None:
        self.start = written(start)
        self.given = tuple(map(written, hypotheses(given)))
        self.steps: tuple[Step, ...] = ()
        distinct_letters([self.start, *self.given])

    def step(self, formula: Any, reason: str, seconds: float = SECONDS) -> Derivation:
        """Add a line, if it provably equals the last one, and return this derivation.

        Parameters
        ----------
        formula : formula
        reason : str
            Text, with any mathematics between dollar signs.
        seconds : float
            The most processor time to spend on the step.

        Raises
        ------
        StepError
            If the step is refuted or undecided. The derivation is then left as it was.
        """
        formula, number = written(formula), len(self.steps) + 1
        if not (isinstance(reason, str) and reason.strip() and reason.isprintable()):
            raise NotationError(
                f"The reason for step {number} must be one line of text, not {reason!r}. "
                r'If it holds LaTeX, put an r before the quotes, as in r"definition of $\beta$".'
            )
        distinct_letters([*self.given, *self.lines, formula])
        require_shape([*self.lines, formula], f"Step {number}")
        before = [step.verdict for step in self.steps]
        verdict = check_next(before, self.end, formula, self.given, seconds)
        if not verdict:
            raise StepError(number, reason, verdict)
        self.steps += (Step(formula, reason, verdict),)
        return self

    @property
    def lines(self) -> tuple[Written, ...]:
        """The start, and the formula of each step."""
        return (self.start, *(step.formula for step in self.steps))

    @property
    def end(self) -> Written:
        """The last line."""
        return self.lines[-1]

    @property
    def status(self) -> Status:
        """Whether anything is proved, which takes at least one step."""
        return "proved" if self.steps else "undecided"

    @property
    def general(self) -> bool:
        """Whether every step holds for all sizes, and not only for explicit ones."""
        return bool(self) and all(step.verdict.general for step in self.steps)

    @property
    def assumed(self) -> tuple[sp.Basic, ...]:
        """The matrices assumed invertible and the scalars assumed non-zero or positive."""
        return tuple(dict.fromkeys(each for step in self.steps for each in step.verdict.assumed))

    @property
    def rules(self) -> tuple[str, ...]:
        """The rules that some step took as given."""
        return tuple(dict.fromkeys(rule for step in self.steps for rule in step.verdict.rules))

    def __bool__(self) -> bool:
        return self.status == "proved"

    def passages(self) -> list[Passage]:
        """The lines with their reasons, and what the proof rests on."""
        board = chain(self.start.tex, [Line(step.formula.tex, step.reason) for step in self.steps])
        if not self:
            return [board, small_print("No steps yet, so nothing is proved.")]
        scope = conditions([step.verdict for step in self.steps])
        return [board, small_print(f"Every step checked{scope}")]


def require_shape(lines: Sequence[Written], step: str) -> None:
    """Refuse a last line whose shape is not that of the others, even across a plain 0."""
    for above in reversed(lines[:-1]):
        shapes.require_same(above, lines[-1], step)


def explain_step(number: int, reason: str, verdict: Verdict) -> list[Passage]:
    """What a step that was not proved claims, and the objection to it."""
    fault = "is wrong" if verdict.status == "refuted" else "was neither proved nor refuted"
    return [
        paragraph("It says that", f"Step {number} {fault}."),
        chain(written(verdict.lhs).tex, [Line(written(verdict.rhs).tex, reason)]),
        *verdict.objection(),
    ]
