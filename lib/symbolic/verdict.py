"""What the checker answers, and how the answer is shown."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import sympy as sp

from lib.symbolic import shapes
from lib.symbolic.conditions import conditions, stated_hypotheses
from lib.symbolic.latex import sympy_tex
from lib.symbolic.protocol import Counterexample
from lib.symbolic.report import Passage, Report, chain, paragraph, side_by_side, small_print
from lib.symbolic.written import in_prose, written

Status = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True, repr=False)
class Verdict(Report):
    """Whether two formulas are equal. It is true only when they were proved so.

    Attributes
    ----------
    status : {"proved", "refuted", "undecided"}
    lhs : Written or sympy.Basic
        The left side, as it was given; ``rhs`` is the right.
    reason : str
        Why the question is undecided, or to which sizes a proof is limited.
    assumed : tuple of sympy.Basic
        Matrices assumed invertible (the matrix, not its inverse), scalars assumed non-zero, and
        inequalities such as x > 0 that a logarithm or a root needs.
    hypotheses : tuple
        What was given, as it was given.
    rules : tuple of str
        Rules that the proof takes as given, such as iterated expectations.
    counterexample : Counterexample or None
    general : bool
        False when a dimension other than 1, or the limit of a sum, is an explicit number, or when
        the claim makes sense only at special sizes, such as n = p.
    """

    status: Status
    lhs: Any
    rhs: Any
    reason: str = ""
    assumed: tuple[Any, ...] = ()
    hypotheses: tuple[Any, ...] = ()
    rules: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    general: bool = True

    def __bool__(self) -> bool:
        return self.status == "proved"

    def passages(self) -> list[Passage]:
        """The answer, the equation, and what the answer rests on."""
        lhs, rhs = written(self.lhs).tex, written(self.rhs).tex
        equation = chain(f"{lhs} = {rhs}")
        if self:
            stated = stated_hypotheses(self.hypotheses)
            scope = small_print(f"Checked{conditions([self], repeat_given=False)}")
            answer = "Proved." if self.general else "True at this size."
            return [paragraph(stated and f"Given {stated}:", answer), equation, scope]
        if self.status == "refuted":
            heading = paragraph("This does not always hold:", "Refuted.")
        else:
            heading = paragraph("This was neither proved nor refuted:", "Undecided.")
        return [heading, equation, *self.objection()]

    def objection(self) -> list[Passage]:
        """Why there is no proof: the counterexample, or else the reason."""
        if (example := self.counterexample) is None:
            return [paragraph(f"The checker says: {self.reason.rstrip('.')}.")]
        values = in_order(example.values)
        worked = [has_value(self.lhs, example.lhs), has_value(self.rhs, example.rhs)]
        # A side that is already a number needs no line of its own.
        lhs, rhs = written(self.lhs), written(self.rhs)
        if rhs.expr.is_Number:
            worked = [rf"{lhs.tex if lhs.expr.is_Number else worked[0]} \neq {rhs.tex}"]
        elif lhs.expr.is_Number:
            worked = [rf"{worked[1]} \neq {lhs.tex}"]
        if not values:
            return [paragraph("The two sides differ:"), side_by_side(worked)]
        given = f" with {in_prose(self.hypotheses)}" if self.hypotheses else ""
        return [
            paragraph(f"For a counterexample{given}, take"),
            side_by_side(values),
            paragraph("Then the two sides differ:"),
            side_by_side(worked),
        ]


def in_order(values: Mapping[Any, Any]) -> list[str]:
    """The values of a counterexample as equations, the simplest first."""
    return [has_value(*pair) for pair in sorted(values.items(), key=lambda x: _reading_order(*x))]


def has_value(formula: Any, value: Any) -> str:
    """The equation that gives a formula its value, a 1 x 1 being shown as a number."""
    value = written(value)
    is_single = shapes.shape(value.expr) == (1, 1) and isinstance(value.expr, sp.MatrixBase)
    return f"{written(formula).tex} = {sympy_tex(value.expr[0, 0]) if is_single else value.tex}"


def _reading_order(symbol: sp.Basic, value: Any) -> tuple[bool, bool, bool, str]:
    """Dimensions first, then scalars, then matrices, then the table of a distribution."""
    is_matrix = bool(written(value).shape)
    return is_matrix, not shapes.shape(symbol), not symbol.is_integer, str(symbol)
