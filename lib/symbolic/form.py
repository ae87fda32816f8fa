"""How a true answer is written. Nothing here decides whether it is true."""

from __future__ import annotations

import re
from collections.abc import Iterable

import sympy as sp

from lib.symbolic import nodes
from lib.symbolic.calculus.nodes import Area, Cell, Defined, Index, Mean, Partial
from lib.symbolic.judge import check
from lib.symbolic.latex import spelling
from lib.symbolic.written import Written, written

_UNWORKED = (*nodes.MOMENTS, nodes.Gradient, Partial, Mean, Area, sp.Derivative, sp.Integral)
_LETTERS = (sp.Symbol, sp.MatrixSymbol, sp.Identity, sp.ZeroMatrix, sp.OneMatrix)
_ENTRIES = (sp.Indexed, Cell, Defined)
_SLOW = (sp.Sum, sp.Product, sp.MatrixBase, sp.BlockMatrix)  # SymPy has no time limit on these


def restates(answer: Written, question: Written) -> bool:
    """Whether an answer is the question again, at most with its terms and scalars reordered.

    Writing out a definition counts too, if it leaves something to cancel.
    """
    if _unordered(answer.expr) != _unordered(question.expr):
        return False
    return _ingredients(answer) == _ingredients(question) or simplifies(answer)


def contains(answer: Written, question: Written) -> bool:
    """Whether the question appears inside an answer, and not only inside a defined letter."""
    return spelling(question.tex) in spelling(answer.tex) and answer.expr.has(question.expr)


def not_allowed(answer: Written, using: Iterable[Written]) -> list[str]:
    """The LaTeX of each letter, expectation or derivative in an answer that ``using`` lacks."""
    extra = _ingredients(answer).difference(*map(_ingredients, using))
    return [re.sub(r"^\{(.*)\}_\{\\cdot\}$", r"\1", tex) for tex in sorted(extra)]


def simplifies(answer: Written) -> bool:
    """Whether two letters plainly cancel, or a projection is repeated. It misses subtler cases."""
    defined = {x.expr for x in answer.letters if not x.hidden and not isinstance(x.expr, _LETTERS)}
    whole = defined | answer.expr.atoms(*_ENTRIES, *_UNWORKED, *_SLOW)
    # A symbol stands in for each, or SymPy would work inside what was typed as one letter.
    symbols = {part: _stand_in(part) for part in whole}
    projections = [symbols[part] for part in defined if _is_projection(part)]
    shorter = answer.expr.xreplace(symbols).doit().xreplace({P.T: P for P in projections}).doit()
    if any(power.base in projections for power in shorter.atoms(sp.MatPow)):
        return True
    forms = [shorter] if shorter.has(sp.MatrixExpr) else [shorter, sp.together(shorter, deep=True)]
    return min(_length(form, whole) for form in forms) <= _length(answer.expr, whole) - 2


def _stand_in(part: sp.Basic) -> sp.Basic:
    symbol = sp.Dummy()
    return sp.MatrixSymbol(symbol.name, *part.shape) if part.is_Matrix else symbol


def _is_projection(expr: sp.Basic) -> bool:
    is_square = expr.is_Matrix and expr.is_square
    return bool(is_square and check(sp.MatMul(sp.Transpose(expr), expr), expr, seconds=1))


def _length(expr: sp.Basic, whole: set[sp.Basic]) -> int:
    """How many letters it takes to write a formula, if each part in ``whole`` takes one."""
    if expr in whole or isinstance(expr, _LETTERS):
        return int(expr != sp.Identity(1))  # never typed: it only turns a scalar into a matrix
    return sum(_length(arg, whole) for arg in expr.args)


def _unordered(expr: sp.Basic) -> str:
    """A formula spelt without its grouping, and with whatever commutes put in one order."""
    if not expr.args:
        return sp.srepr(expr)
    if isinstance(expr, sp.Add):
        parts = sorted(map(_unordered, _ungrouped(expr, sp.Add)))
    elif isinstance(expr, sp.Mul):
        matrices, scalars = sp.sift(_ungrouped(expr, sp.Mul), lambda x: x.is_Matrix, binary=True)
        parts = [*sorted(map(_unordered, scalars)), *map(_unordered, matrices)]
    else:
        parts = list(map(_unordered, expr.args))
    return f"{type(expr).__name__}({', '.join(parts)})"


def _ungrouped(expr: sp.Basic, kind: type[sp.Basic]) -> list[sp.Basic]:
    if not isinstance(expr, kind):
        return [expr]
    return [part for arg in expr.args for part in _ungrouped(arg, kind)]


def _ingredients(formula: Written) -> set[str]:
    """The visible letters, less summation indices, and anything still to be worked out."""
    visible = [letter for letter in formula.letters if not letter.hidden]
    indices = {index for node in formula.expr.atoms(sp.Sum, sp.Product) for index in node.variables}
    letters = [
        x for x in visible if x.expr not in indices and not isinstance(x.expr, (sp.Identity, Index))
    ]
    inside_letters = set().union(*(letter.expr.atoms(*_UNWORKED) for letter in letters))
    unworked = formula.expr.atoms(*_UNWORKED) - inside_letters
    return {letter.tex for letter in letters} | {written(node).tex for node in unworked}
