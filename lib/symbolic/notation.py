"""The letters and matrix operations from which formulas are written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import sympy as sp

from lib.symbolic import shapes
from lib.symbolic.latex import bmatrix, bracketed, letter_tex, outermost
from lib.symbolic.nodes import ConstantMatrix, RandomMatrix
from lib.symbolic.prose import prose_tex
from lib.symbolic.shapes import ShapeError
from lib.symbolic.written import (
    Letter,
    NotationError,
    Precedence,
    Written,
    compose,
    distinct_letters,
    meaning,
    written,
)

Kind = Literal["design", "random", "constant"]
_KINDS = {"design": sp.MatrixSymbol, "random": RandomMatrix, "constant": ConstantMatrix}


def dimensions(names: str) -> Any:
    """Positive whole numbers, such as the counts of rows and columns.

    One name gives one formula, and several give a tuple.

    Examples
    --------
    >>> n, p = dimensions("n p")
    >>> n - p
    n - p
    """
    return scalars(names, integer=True, positive=True)


def scalar(name: str, **assumptions: bool) -> Written:
    """A real number, with any of SymPy's assumptions, such as ``positive=True``.

    Examples
    --------
    >>> scalar("sigma", positive=True) ** 2
    σ^2
    """
    # SymPy accepts any keyword, so a misspelt assumption would silently be lost.
    if unknown := [word for word in assumptions if not hasattr(sp.Symbol, f"is_{word}")]:
        raise NotationError(
            f"SymPy has no assumption called {unknown[0]}. "
            "It has positive, nonnegative, nonzero and integer, among others."
        )
    return _letter(name, sp.Symbol(_name(name), **({"real": True} | assumptions)))


def scalars(names: str, **assumptions: bool) -> Any:
    """Several real numbers, whose names are separated by spaces or commas."""
    separate = _name(names).replace(",", " ").split()
    letters = tuple(scalar(name, **assumptions) for name in separate)
    return letters[0] if len(letters) == 1 else letters


def matrix(name: str, rows: Any, columns: Any, kind: Kind = "design") -> Written:
    r"""A matrix of any size.

    Parameters
    ----------
    name : str
        A letter, a Greek name (``"beta_1"``) or LaTeX (``r"\hat\beta"``).
    rows, columns : dimension or int
    kind : {"design", "random", "constant"}
        Matters only inside an expectation. A design matrix, like X, is known once we condition
        on it. A random one, like the error, is not. A constant, like beta, is never random.

    Examples
    --------
    >>> X = matrix("X", *dimensions("n p"))
    >>> (X.T * X).shape
    (p, p)
    """
    if kind not in _KINDS:
        raise NotationError(f'kind must be "design", "random" or "constant", not {kind!r}.')
    return _letter(name, _KINDS[kind](_name(name), _size(rows), _size(columns)))


def vector(name: str, rows: Any, kind: Kind = "design") -> Written:
    """A column vector. See `matrix` for the parameters."""
    return matrix(name, rows, 1, kind)


@dataclass(frozen=True, repr=False)
class Defined(Written):
    """A letter that stands for a formula. Its ``definition`` displays as an equation."""

    body: Written = field(kw_only=True)

    @property
    def definition(self) -> Written:
        """The equation that defines the letter."""
        return equal(self, self.body)


def define(name: str, formula: Any) -> Defined:
    """A letter that is shown as itself and checked as the formula.

    Examples
    --------
    >>> X = matrix("X", *dimensions("n p"))
    >>> P = define("P", X * inv(X.T * X) * X.T)
    >>> P * X
    P X
    >>> P.definition
    P = X (X' X)^-1 X'
    """
    name, body = _name(name), written(formula)
    letter = _letter(name, body.expr)
    inside = {each._replace(hidden=True) for each in body.letters}
    letters = distinct_letters([letter, body]) - body.letters | letter.letters | inside
    return Defined(body.expr, letter.tex, letter.precedence, letters, body=body)


def identity(size: Any) -> Written:
    """The identity matrix."""
    return _constant(sp.Identity(_size(size)))


def zeros(rows: Any, columns: Any = 1) -> Written:
    """A vector or matrix of zeros."""
    return written(sp.ZeroMatrix(_size(rows), _size(columns)))


def ones(rows: Any, columns: Any = 1) -> Written:
    """A vector or matrix of ones."""
    return _constant(sp.OneMatrix(_size(rows), _size(columns)))


def inv(formula: Any) -> Written:
    """The inverse. A proof lists every inverse that it assumed to exist."""
    formula = written(formula)
    shapes.require_square(formula, "invert")
    return formula**-1


def tr(formula: Any) -> Written:
    """The trace, which is a scalar."""
    formula = written(formula)
    shapes.require_square(formula, "take the trace of")
    tex = r"\operatorname{tr}" + bracketed(formula.tex)
    return compose(shapes.as_scalar(formula.expr), tex, Precedence.ATOM, formula)


def blocks(rows: Sequence[Sequence[Any]]) -> Written:
    """A matrix laid out in blocks, or entry by entry. A 0 takes the shape of its place.

    Examples
    --------
    >>> n, p, q = dimensions("n p q")
    >>> blocks([[matrix("X_1", n, p), matrix("X_2", n, q)]]).shape
    (n, p + q)
    >>> a, b = scalars("a b")
    >>> blocks([[a, b], [0, a]])
    [a, b; 0, a]
    """
    lengths = {len(row) if isinstance(row, list | tuple) else 0 for row in rows}
    if len(lengths) != 1 or 0 in lengths:
        raise ShapeError("Give blocks a list of equally long rows, as in [[A, B], [C, D]].")
    grid = [[written(block) for block in row] for row in rows]
    parts = [block for row in grid for block in row]
    if any(block.shape for block in parts):
        heights = [_common_size(row, 0) for row in grid]
        widths = [_common_size(column, 1) for column in zip(*grid, strict=True)]
        expr = sp.BlockMatrix(
            [
                [
                    _block(block.expr, height, width)
                    for block, width in zip(row, widths, strict=True)
                ]
                for row, height in zip(grid, heights, strict=True)
            ]
        )
    else:
        expr = sp.ImmutableMatrix([[entry.expr for entry in row] for row in grid])
    tex = bmatrix([block.tex for block in row] for row in grid)
    return compose(expr, tex, Precedence.ATOM, *parts)


def explicit(name: str, rows: int, columns: int = 1) -> Written:
    """A matrix of a fixed size, with a letter for each entry.

    Examples
    --------
    >>> explicit("a", 2, 2)
    [a_11, a_12; a_21, a_22]
    """
    if not (_size(rows).is_Integer and _size(columns).is_Integer):
        raise ShapeError("An explicit matrix needs numbers for its size. For any size, use matrix.")
    comma = "," if max(rows, columns) > 9 else ""
    stem = letter_tex(_name(name))
    stem = f"{{{stem}}}" if "_" in stem else stem

    def entry(i: int, j: int) -> Written:
        return scalar(f"{stem}_{{{i}}}" if columns == 1 else f"{stem}_{{{i}{comma}{j}}}")

    return blocks([[entry(i + 1, j + 1) for j in range(columns)] for i in range(rows)])


def group(formula: Any) -> Written:
    """Show brackets that Python would drop, as in ``group(A * B) * C``."""
    formula = written(formula)
    return compose(formula.expr, bracketed(formula.tex), Precedence.ATOM, formula)


def underbrace(formula: Any, label: Any) -> Written:
    """Put a label under part of a formula.

    The label is a formula or text with ``$math$``. Like a step's reason, it is a remark to the
    reader and is not checked.
    """
    formula = written(formula)
    below = prose_tex(label) if isinstance(label, str) else written(label).tex
    tex = rf"\underbrace{{{formula.tex}}}_{{{below}}}"
    # The brace groups a product by itself, but a sum still needs its brackets.
    is_product = formula.precedence >= Precedence.PRODUCT
    return compose(formula.expr, tex, Precedence.POWER if is_product else Precedence.SUM, formula)


def equal(lhs: Any, rhs: Any) -> Written:
    """An equation, to display or to give as a hypothesis."""
    lhs, rhs = written(lhs), written(rhs)
    equation = sp.Eq(*shapes.alike(lhs, rhs, "equate"), evaluate=False)
    return compose(equation, f"{lhs.tex} = {rhs.tex}", Precedence.SUM, lhs, rhs)


def symmetric(formula: Any) -> Written:
    """The hypothesis that a matrix equals its transpose."""
    return _hypothesis(sp.Q.symmetric, formula, "symmetric")


def invertible(formula: Any) -> Written:
    """The hypothesis that a matrix has an inverse."""
    return _hypothesis(sp.Q.invertible, formula, "invertible")


def positive_definite(formula: Any) -> Written:
    """The hypothesis that a matrix is symmetric and positive definite."""
    return _hypothesis(sp.Q.positive_definite, formula, "positive definite")


def _hypothesis(predicate: sp.Predicate, formula: Any, adjective: str) -> Written:
    formula = written(formula)
    shapes.require_square(formula, f"call {adjective}")
    tex = rf"{formula.tex} \text{{ {adjective}}}"
    return compose(predicate(shapes.as_matrix(formula.expr)), tex, Precedence.SUM, formula)


def _name(name: Any) -> str:
    if not isinstance(name, str):
        raise NotationError(f'A name comes first, in quotes, as in "X". {name!r} is not one.')
    if not (name.strip() and name.isprintable()) or "$" in name:
        raise NotationError(
            f"{name!r} cannot be a name. Write LaTeX without dollar signs and with an r before "
            r'the quotes, as in r"\hat\beta".'
        )
    return name


def _letter(name: str, expr: sp.Basic) -> Written:
    tex = letter_tex(name)
    tokens = {token[0] for token in outermost(tex)}
    if tokens & {"+", "-", "/"}:
        precedence = Precedence.SUM
    else:
        precedence = Precedence.POWER if tokens & {"^", "'"} else Precedence.ATOM
    return Written(expr, tex, precedence, frozenset({Letter(tex, expr)}))


def _constant(expr: sp.Basic) -> Written:
    tex = written(expr).tex
    return Written(expr, tex, Precedence.ATOM, frozenset({Letter(tex, expr)}))


def _size(value: Any) -> sp.Expr:
    size = meaning(value).doit()
    if shapes.shape(size) or size.is_integer is False or size.is_positive is False:
        raise ShapeError(f"A size is a positive whole number or a dimension, unlike {value}.")
    return sp.expand(size)


def _common_size(line: Sequence[Written], axis: int) -> sp.Expr:
    """The height of a row of blocks (axis 0), or the width of a column (axis 1)."""
    sized = [block for block in line if block.expr is not sp.S.Zero]
    sizes = {(block.shape or (sp.S.One, sp.S.One))[axis] for block in sized}
    if not sizes:
        raise ShapeError("A whole row or column of 0s has no size. Write one with zeros(n, p).")
    if len(sizes) > 1:
        rule = ("side by side need equally many rows", "in a stack need equally many columns")
        found = ", ".join(f"{block} is {shapes.describe(block.expr)}" for block in sized)
        raise ShapeError(f"Blocks {rule[axis]}, but {found}.")
    return sizes.pop()


def _block(expr: sp.Basic, height: sp.Expr, width: sp.Expr) -> sp.Basic:
    return sp.ZeroMatrix(height, width) if expr is sp.S.Zero else shapes.as_matrix(expr)
