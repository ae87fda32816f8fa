"""What each operator means: an unevaluated SymPy node, built only if the shapes allow it."""

from __future__ import annotations

from typing import Protocol

import sympy as sp

from lib.symbolic.prose import prose_text


class ShapeError(sp.ShapeError):
    """The shapes of two formulas do not allow the operation between them.

    Its ``sentence`` is the message with the formulas as ``$math$``.
    """

    def __init__(self, sentence: str) -> None:
        super().__init__(prose_text(sentence))
        self.sentence = sentence


class Operand(Protocol):
    """A formula that has a meaning, and prints as the student wrote it."""

    @property
    def expr(self) -> sp.Basic:
        """The meaning."""

    @property
    def tex(self) -> str:
        """The LaTeX."""


def shape(expr: sp.Basic) -> tuple[sp.Expr, ...]:
    """Rows and columns, or ``()`` for a scalar."""
    return tuple(map(sp.expand, expr.shape)) if getattr(expr, "is_Matrix", False) else ()


def describe(expr: sp.Basic) -> str:
    """The shape in words, such as ``n × p`` or ``a scalar``."""
    sizes = [f"({size})" if size.is_Add else str(size) for size in shape(expr)]
    return " × ".join(sizes) or "a scalar"


def is_number(expr: sp.Basic) -> bool:
    """Whether this is a scalar, or a 1 x 1 matrix that can serve as one."""
    return shape(expr) in ((), (1, 1))


def as_scalar(expr: sp.Basic) -> sp.Basic:
    """A 1 x 1 matrix as a scalar, which is its trace."""
    return sp.Trace(expr) if shape(expr) else expr


def as_matrix(expr: sp.Basic) -> sp.Basic:
    """A scalar as a 1 x 1 matrix."""
    return expr if shape(expr) else sp.MatMul(expr, sp.Identity(1))


def alike(left: Operand, right: Operand, action: str) -> tuple[sp.Basic, sp.Basic]:
    """Both meanings in one shape. A written 0 fits any shape, and a scalar fits 1 x 1."""
    a, b = left.expr, right.expr
    if shape(a) == shape(b):
        return a, b
    if a is sp.S.Zero:
        return sp.ZeroMatrix(*b.shape), b
    if b is sp.S.Zero:
        return a, sp.ZeroMatrix(*a.shape)
    if is_number(a) and is_number(b):
        return as_matrix(a), as_matrix(b)
    raise ShapeError(
        f"Cannot {action} {named(left)} and {named(right)}: "
        f"they must have the same shape.{_hint(a, b)}"
    )


def require_same(above: Operand, below: Operand, step: str) -> None:
    """Refuse a step that changes the shape of a formula."""
    a, b = above.expr, below.expr
    if shape(a) != shape(b) and sp.S.Zero not in (a, b) and not (is_number(a) and is_number(b)):
        raise ShapeError(
            f"{step} changes the shape: ${above.tex}$ is {describe(a)}, "
            f"but ${below.tex}$ is {describe(b)}.{_hint(a, b)}"
        )


def require_square(operand: Operand, action: str) -> None:
    """Refuse a matrix that is not square."""
    if len(set(shape(operand.expr))) > 1:
        raise ShapeError(f"Cannot {action} {named(operand)}: it is not square.")


def add(left: Operand, right: Operand) -> sp.Basic:
    """The sum."""
    return _sum(*alike(left, right, "add"))


def subtract(left: Operand, right: Operand) -> sp.Basic:
    """The difference."""
    a, b = alike(left, right, "take the difference of")
    return _sum(a, negate(b))


def negate(expr: sp.Basic) -> sp.Basic:
    """The negative."""
    return -expr if expr.is_Rational else _product(sp.S.NegativeOne, expr)


def multiply(left: Operand, right: Operand) -> sp.Basic:
    """The product, in which a 1 x 1 factor that does not conform acts as a scalar."""
    a, b = left.expr, right.expr
    if not (shape(a) and shape(b)) or shape(a)[1] == shape(b)[0]:
        return _product(a, b)
    if is_number(a):
        return _product(as_scalar(a), b)
    if is_number(b):
        return _product(a, as_scalar(b))
    raise ShapeError(
        f"Cannot multiply {named(left)} by {named(right)}: the columns of the first "
        f"({shape(a)[1]}) must match the rows of the second ({shape(b)[0]})."
    )


def divide(left: Operand, right: Operand) -> sp.Basic:
    """The quotient by a scalar or a 1 x 1 matrix."""
    if not is_number(right.expr):
        raise ShapeError(
            f"Cannot divide {named(left)} by {named(right)}. "
            "Multiply by an inverse, inv(...), on the side that you mean."
        )
    return _product(left.expr, sp.Pow(as_scalar(right.expr), -1, evaluate=False))


def power(base: Operand, exponent: Operand) -> sp.Basic:
    """A power of a scalar, or a whole power of a square matrix."""
    if not is_number(exponent.expr):
        raise ShapeError(f"An exponent must be a scalar, unlike {named(exponent)}.")
    a, k = base.expr, as_scalar(exponent.expr)
    if shape(a)[1:] == (1,) and not is_number(a):
        raise ShapeError(
            f"Cannot take a power of {named(base)}: it is not square. "
            "For the sum of the squares of a vector u, write u.T * u."
        )
    require_square(base, "take a power of")
    if shape(a) and k.is_Integer:
        return sp.Inverse(a) if k == -1 else sp.MatPow(a, k)
    if is_number(a):
        return sp.Pow(as_scalar(a), k, evaluate=False)
    raise ShapeError(f"A power of {named(base)} must be a whole number, such as 2 or -1.")


def _hint(a: sp.Basic, b: sp.Basic) -> str:
    if shape(a) and shape(b):
        return " Is a transpose missing?" if shape(a) == shape(b)[::-1] else ""
    is_square = len(set(shape(a) + shape(b))) == 1
    return " To put a scalar on a diagonal, multiply it by an identity matrix." * is_square


def _sum(a: sp.Basic, b: sp.Basic) -> sp.Basic:
    return sp.MatAdd(a, b) if shape(a) else sp.Add(a, b, evaluate=False)


def _product(a: sp.Basic, b: sp.Basic) -> sp.Basic:
    if not (shape(a) or shape(b)):
        return sp.Mul(a, b, evaluate=False)
    return sp.MatMul(a, b) if shape(b) else sp.MatMul(b, a)


def named(operand: Operand) -> str:
    """A formula with its shape, for an error message."""
    return f"${operand.tex}$ (which is {describe(operand.expr)})"
