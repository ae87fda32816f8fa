"""A proof in which every step is checked as it is written."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from lib.symbolic.budget import SECONDS
from lib.symbolic.chains import ends, judge_step
from lib.symbolic.errors import NotationError, ShapeError
from lib.symbolic.judge import judge
from lib.symbolic.render.report import Chain, Paragraph, Passage, Report, Row, as_text
from lib.symbolic.render.small_print import small_print
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.distinct import require_distinct
from lib.symbolic.syntax.from_sympy import lifted_after, lifted_together
from lib.symbolic.syntax.notation_statements import as_statement, several
from lib.symbolic.verdict import Status, Verdict

_RELATIONS = ("=", *t.ORDERS, *t.LIMITS)


class Step(NamedTuple):
    """A line of a derivation, its reason, and the proof that it follows."""

    formula: t.Written
    reason: str
    verdict: Verdict


class StepError(AssertionError):
    """A step was not proved. Its ``number`` counts from 1, and its ``verdict`` says why."""

    def __init__(self, number: int, reason: str, verdict: Verdict) -> None:
        super().__init__(as_text(explain_step(number, reason, verdict)))
        self.number, self.reason, self.verdict = number, reason, verdict

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.number, self.reason, self.verdict)


class Derivation(Report):
    """A proof written one step at a time.

    Started from a formula, it is a chain: each line equals the one above, or stands in some other
    relation to it. Started from a statement, it solves: each line is a statement that follows from
    the start, the hypotheses and the lines above. The reasons are for the reader, and not checked.

    Parameters
    ----------
    start : formula or statement
        The first line.
    given : statement or list of statements
        What every step may use, such as ``symmetric(A)`` or ``equal(E(e, X), 0)``.

    Attributes
    ----------
    given : tuple of Statement
        All that is taken as given, including a start that is a statement.
    steps : tuple of Step

    Examples
    --------
    >>> from lib.symbolic import define, dimensions, equal, inv, matrix, vector
    >>> n, p = dimensions("n p")
    >>> X, Y, b = matrix("X", n, p), vector("Y", n), vector("b", p)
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
    >>> normal_equations = Derivation(equal(X.T * (Y - X * b), 0))
    >>> normal_equations.step(equal(b, inv(X.T * X) * X.T * Y), "solve").conclusion
    b = (X' X)^-1 X' Y
    """

    def __init__(self, start: Any, given: Any = ()) -> None:
        self._typed = (start, *several(given))
        self.start, *hypotheses = lifted_together(*self._typed)
        self._solves = isinstance(self.start, t.Statement)
        self.given = tuple(map(as_statement, hypotheses + [self.start] * self._solves))
        self.steps: tuple[Step, ...] = ()
        require_distinct([self.start, *self.given])

    def step(
        self, formula: Any, reason: str, seconds: float = SECONDS, *, relation: str = "="
    ) -> Derivation:
        """Add a line, if it provably follows, and return this derivation.

        Parameters
        ----------
        formula : formula or statement
            Whichever the start was.
        reason : str
            Text, with any mathematics between dollar signs.
        seconds : float
            The most processor time to spend on the step.
        relation : {"=", "<", "<=", ">", ">=", "->p", "->d"}
            How the line above stands to this formula. The last two are limits in probability and
            in distribution.

        Raises
        ------
        StepError
            If the step is refuted or undecided. The derivation is then left as it was.
        """
        line, number = lifted_after(self._typed, formula), len(self.steps) + 1
        if not (isinstance(reason, str) and reason.strip() and reason.isprintable()):
            raise NotationError(
                f"The reason for step {number} must be one line of text, not {reason!r}. "
                r'If it holds LaTeX, put an r before the quotes, as in r"definition of $\beta$".'
            )
        if relation not in _RELATIONS or (self._solves and relation != "="):
            raise NotationError(f"`relation` is one of {', '.join(_RELATIONS)}, between formulas.")
        require_distinct([*self.given, *self.lines, line])
        before = [step.verdict for step in self.steps]
        if self._solves:
            verdict = judge(as_statement(line), self.given, before, seconds)
        else:
            claim = link([*self.lines, line], f"Step {number}", relation)
            verdict = judge_step(before, claim, self.given, seconds=seconds)
        if not verdict:
            raise StepError(number, reason, verdict)
        self._typed += (formula,)
        self.steps += (Step(line, reason, verdict),)
        return self

    @property
    def lines(self) -> tuple[t.Written, ...]:
        """The start, and the formula of each step."""
        return (self.start, *(step.formula for step in self.steps))

    @property
    def end(self) -> t.Written:
        """The last line."""
        return self.lines[-1]

    @property
    def conclusion(self) -> t.Statement:
        """What has been shown to follow from `given`: the chain's two ends, or the last line."""
        if self._solves:
            return as_statement(self.end)
        if not self.steps:
            return t.Relation("=", self.start, self.start)
        return ends([step.verdict for step in self.steps])

    @property
    def status(self) -> Status:
        """Whether anything is proved, which takes at least one step."""
        return "proved" if self.steps else "undecided"

    @property
    def general(self) -> bool:
        """Whether every step holds for all sizes, and not only for explicit ones."""
        return bool(self) and all(step.verdict.general for step in self.steps)

    @property
    def needs(self) -> tuple[t.Statement, ...]:
        """What must hold, beyond what is given, for every line to be defined."""
        return self._gathered("needs")

    @property
    def assumed(self) -> tuple[Any, ...]:
        """The `needs` in plain SymPy, as for a `Verdict`."""
        return self._gathered("assumed")

    @property
    def rules(self) -> tuple[str, ...]:
        """The rules that some step took as given."""
        return self._gathered("rules")

    def _gathered(self, field: str) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(x for step in self.steps for x in getattr(step.verdict, field)))

    def __bool__(self) -> bool:
        return self.status == "proved"

    def passages(self) -> list[Passage]:
        """The lines with their reasons, and what the proof rests on."""
        rows = [Row(x.verdict.claim, x.reason, continues=not self._solves) for x in self.steps]
        board = Chain([Row(self.start), *rows])
        if not self:
            return [board, Paragraph("No steps yet, so nothing is proved.", quiet=True)]
        return [board, small_print([step.verdict for step in self.steps])]


def link(lines: Sequence[t.Written], step: str, relation: str = "=") -> t.Relation:
    """The claim that joins the last two lines. All have one shape, even across a plain 0."""
    last = lines[-1]
    if isinstance(last, t.Statement):
        raise NotationError(
            f"{step} is a statement, but the line above is a formula. Give the next formula, with "
            'any relation as in relation="<=", or start from a statement to solve it.'
        )
    for above in reversed(lines[:-1]):
        try:
            t.common_shape(above, last, "equate")
        except ShapeError:
            found = f"from {t.described(above)} to {t.described(last)}"
            raise ShapeError(f"{step} changes the shape, {found}.") from None
    return t.Relation(relation, lines[-2], last)


def explain_step(number: int, reason: str, verdict: Verdict) -> list[Passage]:
    """What a step that was not proved claims, and the objection to it."""
    fault = "is wrong" if verdict.status == "refuted" else "was neither proved nor refuted"
    is_link = verdict.lhs is not None
    rows = [Row(verdict.lhs)] * is_link + [Row(verdict.claim, reason, continues=is_link)]
    return [Paragraph("It says that", f"Step {number} {fault}."), Chain(rows), *verdict.objection()]
