"""What the checker answers, and how the answer is shown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import sympy as sp

from lib.symbolic import shapes
from lib.symbolic.latex import sympy_tex
from lib.symbolic.prose import listed
from lib.symbolic.report import Passage, Report, chain, paragraph, side_by_side, small_print
from lib.symbolic.written import Written, written

Status = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Counterexample:
    """Exact values at which the two sides differ.

    Attributes
    ----------
    values : mapping
        The value of each dimension, scalar and matrix, keyed by its SymPy symbol.
    lhs, rhs : sympy.Basic
        What each side comes to there.
    """

    values: Mapping[Any, Any]
    lhs: Any
    rhs: Any


@dataclass(frozen=True, repr=False)
class Verdict(Report):
    """Whether two formulas are equal. It is true only when they were proved so.

    Attributes
    ----------
    status : {"proved", "refuted", "undecided"}
    lhs, rhs : Written or sympy.Basic
        The two sides, as they were given.
    reason : str
        Why the question is undecided.
    assumed : tuple of sympy.Basic
        Matrices assumed invertible (the matrix, not its inverse) and scalars assumed non-zero.
    hypotheses : tuple
        What was given, as it was given.
    rules : tuple of str
        Rules that the proof takes as given, such as iterated expectations.
    counterexample : Counterexample or None
    general : bool
        False when a dimension other than 1, or the limit of a sum, is an explicit number.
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
            return [paragraph("", "Proved."), equation, small_print(f"Checked{scope([self])}")]
        if self.status == "refuted":
            heading = paragraph("This does not always hold:", "Refuted.")
        else:
            heading = paragraph("This was neither proved nor refuted:", "Undecided.")
        return [heading, equation, *self.objection()]

    def objection(self) -> list[Passage]:
        """Why there is no proof: the counterexample, or else the reason."""
        if (example := self.counterexample) is None:
            return [paragraph(f"The checker says: {self.reason.rstrip('.')}.")]
        values = sorted(example.values.items(), key=lambda pair: _reading_order(*pair))
        sides = [(self.lhs, example.lhs), (self.rhs, example.rhs)]
        # A side that is already a number speaks for itself.
        telling = [side for side in sides if not written(side[0]).expr.is_Number]
        outcome = side_by_side([_has_value(*side) for side in telling or sides])
        if not values:
            return [paragraph("The two sides differ:"), outcome]
        given = f" with {_math(self.hypotheses)}" if self.hypotheses else ""
        return [
            paragraph(f"For a counterexample{given}, take"),
            side_by_side([_has_value(*pair) for pair in values]),
            paragraph("Then the two sides differ:"),
            outcome,
        ]


def scope(verdicts: Sequence[Verdict]) -> str:
    """Finish the sentence "Checked...": for which sizes, given what, and assuming what."""
    sides = [written(side) for verdict in verdicts for side in (verdict.lhs, verdict.rhs)]
    sizes = sorted({size for side in sides for size in _sizes(side.expr)}, key=str)
    clauses = [f" for all {_math(sizes)}" if sizes else ""]
    if not all(verdict.general for verdict in verdicts):
        clauses = [" at the fixed sizes shown" + (f" and{clauses[0]}" if sizes else " only")]
    hypotheses = [written(each) for verdict in verdicts for each in verdict.hypotheses]
    if hypotheses:
        clauses.append(f" given {_math(hypotheses)}")
    assumed = [each for verdict in verdicts for each in verdict.assumed]
    if assumed:
        clauses.append(f" assuming {_assumptions(assumed, sides + hypotheses)}")
    rules = list(dict.fromkeys(rule for verdict in verdicts for rule in verdict.rules))
    taken = f" Taken as given: {'; '.join(rules)}." if rules else ""
    return (",".join(filter(None, clauses)) or " exactly") + "." + taken


def _sizes(expr: sp.Basic) -> set[sp.Symbol]:
    """The symbols that count rows, columns or terms."""
    counts: list[sp.Basic] = []
    for node in sp.preorder_traversal(expr):
        counts += shapes.shape(node)
        if node.is_Symbol and hasattr(node, "size"):  # an index, which runs up to its size
            counts.append(node.size)
        if isinstance(node, (sp.Sum, sp.Product)):
            counts += [upper for _, _, upper in node.limits]
    indices = {index for node in expr.atoms(sp.Sum, sp.Product) for index in node.variables}
    return {symbol for count in counts for symbol in count.free_symbols} - indices


def _assumptions(assumed: Sequence[sp.Basic], formulas: Sequence[Written]) -> str:
    """Name what must have an inverse, using the letters that the formulas define."""
    letters = sorted((each for formula in formulas for each in formula.letters), key=str)
    short = {
        expr: sp.MatrixSymbol(tex, *expr.shape) if shapes.shape(expr) else sp.Symbol(tex)
        for tex, expr, _ in letters
        if r"\cdot" not in tex  # a letter with indices is no name for one entry
        and not (expr.is_Atom or expr.is_symbol or isinstance(expr, (sp.Identity, sp.OneMatrix)))
    }
    named = list(dict.fromkeys(each.xreplace(short) for each in assumed))
    matrices = [each for each in named if shapes.shape(each)]
    clauses = [rf"${sympy_tex(each)} \neq 0$" for each in named if not shapes.shape(each)]
    if matrices:
        clauses.insert(0, f"{_math(matrices)} {'are' if matrices[1:] else 'is'} invertible")
    return listed(clauses)


def _math(formulas: Iterable[Any]) -> str:
    return listed(list(dict.fromkeys(f"${written(each).tex}$" for each in formulas)))


def _has_value(formula: Any, value: Any) -> str:
    value = written(value)
    is_single = shapes.shape(value.expr) == (1, 1) and isinstance(value.expr, sp.MatrixBase)
    return f"{written(formula).tex} = {sympy_tex(value.expr[0, 0]) if is_single else value.tex}"


def _reading_order(symbol: sp.Basic, value: Any) -> tuple[bool, bool, bool, str]:
    """Dimensions first, then scalars, then matrices, then the table of a distribution."""
    is_matrix = bool(written(value).shape)
    return is_matrix, not shapes.shape(symbol), not symbol.is_integer, str(symbol)
