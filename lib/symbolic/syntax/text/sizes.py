"""How a bare I, 0 or vector of ones takes its size from its neighbours."""

from __future__ import annotations

import sympy as sp

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.walk import find

OPEN = t.size_symbol(t.Dimension(r"\mathrm{size}"))  # a size that is not known yet
IDENTITY, ONES = t.identity(OPEN), t.Filled("ones", (OPEN, sp.S.One))
_ADVICE = "The size of I, or of a vector of ones, is not clear here. Write `I_n` or `1_n`."


def sized(formula: t.Written, size: t.Size, inside_calls: bool = False) -> t.Written:
    """The formula with its open size filled in."""
    if isinstance(formula, t.Filled):
        return t.Filled(formula.pattern, tuple(x.subs(OPEN, size) for x in formula.shape))
    if isinstance(formula, t.Defined) or not (inside_calls or OPEN in formula.shape):
        return formula
    return formula.map(lambda child: sized(child, size, inside_calls))


def matched(first: t.Written, second: t.Written) -> tuple[t.Written, t.Written]:
    """Two formulas that are to have one shape."""
    return _like(first, second), _like(second, first)


def alike(formulas: list[t.Written]) -> list[t.Written]:
    """The terms of a sum."""
    model = next((x for x in formulas if OPEN not in x.shape and not _has_zero(x)), formulas[0])
    traces = {_traced(x) for x in formulas} - {OPEN, None}
    if len(traces) == 1:  # tr(I) - tr(P)
        (size,) = traces
        formulas = [sized(x, size, True) if _traced(x) == OPEN else x for x in formulas]
    return [_like(each, model) for each in formulas]


def _traced(term: t.Written) -> t.Size | None:
    last = t.factors(term)[-1]
    return last.argument.rows if isinstance(last, t.Call) and last.function == "tr" else None


def _has_zero(formula: t.Written) -> bool:
    return t.ZERO in t.factors(formula)


def _like(formula: t.Written, model: t.Written) -> t.Written:
    if OPEN in formula.shape and OPEN not in model.shape and model is not t.ZERO:
        if not model.shape:
            raise NotationError(f"I and a vector of ones are not scalars, unlike {model!r:.60}.")
        return sized(formula, model.shape[formula.shape.index(OPEN)])
    if isinstance(formula, t.Multiply) and _has_zero(formula) and not _has_zero(model):
        if formula.shape == model.shape or (formula.is_number and model.is_number):
            return formula
        at = formula.factors.index(t.ZERO)  # in A 0, the 0 is as wide as the result
        before, after = formula.factors[:at], formula.factors[at + 1 :]
        left, right = (t.Multiply((t.ONE, *part)).shape for part in (before, after))
        zeros = t.zeros(left[1] if left else model.rows, right[0] if right else model.columns)
        return t.Multiply((*before, zeros, *after))
    return formula


def product(factors: list[t.Written]) -> t.Written:
    """Factors side by side. A 1 x 1 run that does not fit from the left is taken first."""
    factors = list(factors)
    for order, near, far in ((1, 0, 1), (-1, 1, 0)):
        size = OPEN
        for k in range(len(factors))[::order]:
            if not factors[k].is_number:
                if factors[k].shape[near] == OPEN != size != 1:
                    factors[k] = sized(factors[k], size)
                size = factors[k].shape[far]
    taken: list[t.Written] = []
    start, columns = 0, None
    while start < len(factors):
        end, factor = start + 1, factors[start]
        if factor.rows == 1 and not factor.is_number and columns not in (None, 1):
            end = next((k + 1 for k in range(start, len(factors)) if _closes(factors[k])), end)
            factor = t.multiplied(factors[start:end])
        taken.append(factor)
        if not factor.is_number:
            columns = factor.columns
        start = end
    return t.multiplied(taken)


def _closes(factor: t.Written) -> bool:
    return factor.columns == 1 and not factor.is_number


def blocks(grid: list[list[t.Written]]) -> t.Blocks:
    """A matrix of blocks, in which an I is as large as its row or column."""

    def fitted(block: t.Written, row: list[t.Written], column: int) -> t.Written:
        beside = [x.rows for x in row if x is not t.ZERO]
        above = [x.columns for each in grid for x in each[column : column + 1] if x is not t.ZERO]
        size = next((x for x in beside + above * (block.columns == OPEN) if x != OPEN), None)
        if size is None and OPEN in block.shape:
            raise NotationError(_ADVICE)
        return block if size is None else sized(block, size)

    return t.Blocks(tuple(tuple(fitted(x, row, k) for k, x in enumerate(row)) for row in grid))


def finished(formula: t.Written) -> t.Written:
    """The formula, which must have no size left open."""
    if any(OPEN in each.shape for each in find(t.Filled, formula)):
        raise NotationError(_ADVICE)
    return formula


def as_size(formula: t.Written) -> t.Size:
    """A formula in dimensions and whole numbers, as a size."""
    match formula:
        case t.Dimension():
            return t.size_symbol(formula)
        case t.Number(value) if value.denominator == 1 and value > 0:
            return sp.Integer(value.numerator)
        case t.Group(body) | t.Defined(body=body):
            return as_size(body)
        case t.Multiply(factors):
            return sp.Mul(*map(as_size, factors))
        case t.Add(terms, signs):
            size = sp.Add(*(sign * as_size(x) for x, sign in zip(terms, signs, strict=True)))
            if not size.is_nonpositive:
                return size
    raise NotationError(
        f"A size is a dimension or a positive whole number, unlike {formula!r:.60}. A letter "
        "becomes a dimension by standing, undeclared, in a shape or a range."
    )
