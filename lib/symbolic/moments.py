"""Notation for expectations, variances and gradients of matrix formulas."""

from __future__ import annotations

from typing import Any

import sympy as sp

from lib.symbolic import nodes, shapes
from lib.symbolic.latex import bracketed
from lib.symbolic.shapes import ShapeError
from lib.symbolic.written import NotationError, Precedence, Written, compose, written


def E(formula: Any, *given: Any) -> Written:
    """The expectation, conditional on any further arguments.

    What is random is declared by the ``kind`` of each `matrix` and `vector`.

    Examples
    --------
    >>> from lib.symbolic import dimensions, matrix, vector
    >>> n, p = dimensions("n p")
    >>> X, e = matrix("X", n, p), vector("e", n, kind="random")
    >>> E(X.T * e, X)
    E[X' e | X]
    """
    formula, condition = written(formula), _condition(given)
    expr = nodes.expectation(formula.expr, *(each.expr for each in condition))
    return _moment(expr, r"\mathbb{E}", [formula], condition)


def Var(formula: Any, *given: Any) -> Written:
    """The variance matrix of a column vector, conditional on any further arguments."""
    formula, condition = _column(formula), _condition(given)
    expr = nodes.covariance(formula.expr, formula.expr, *(each.expr for each in condition))
    return _moment(expr, r"\mathbb{V}", [formula], condition)


def Cov(first: Any, second: Any, *given: Any) -> Written:
    """The covariance matrix of two column vectors, conditional on any further arguments."""
    first, second, condition = _column(first), _column(second), _condition(given)
    expr = nodes.covariance(first.expr, second.expr, *(each.expr for each in condition))
    return _moment(expr, r"\operatorname{Cov}", [first, second], condition)


def gradient(formula: Any, variable: Any) -> Written:
    """The derivative of a scalar or 1 x 1 formula with respect to a vector or matrix.

    Examples
    --------
    >>> from lib.symbolic import dimensions, vector
    >>> b = vector("b", dimensions("p"))
    >>> gradient(b.T * b, b).shape
    (p, 1)
    """
    formula, variable = written(formula), written(variable)
    if not shapes.is_number(formula.expr):
        raise ShapeError(f"A gradient is taken of a scalar, unlike {shapes.named(formula)}.")
    if not isinstance(variable.expr, sp.MatrixSymbol):
        raise NotationError(f"A gradient is taken in a vector or matrix letter, unlike {variable}.")
    tex = rf"\frac{{\partial}}{{\partial {variable.tex}}} {formula.at(Precedence.FRACTION)}"
    expr = nodes.Gradient(formula.expr, variable.expr)
    return compose(expr, tex, Precedence.OPERATOR, formula, variable)


def _moment(
    expr: sp.Basic, name: str, operands: list[Written], condition: list[Written]
) -> Written:
    lists = [", ".join(each.tex for each in part) for part in (operands, condition) if part]
    tex = name + bracketed(r" \mid ".join(lists), "[]")
    return compose(expr, tex, Precedence.ATOM, *operands, *condition)


def _column(formula: Any) -> Written:
    formula = written(formula)
    if formula.shape and formula.shape[1] != 1:
        raise ShapeError(f"A variance is taken of a column vector, unlike {shapes.named(formula)}.")
    return formula


def _condition(given: tuple[Any, ...]) -> list[Written]:
    condition = [written(each) for each in given]
    for each in condition:
        if not isinstance(each.expr, sp.MatrixSymbol):
            raise NotationError(
                f"Condition on letters made by matrix or vector, as in E(e, X), and not on {each}."
            )
    return condition
