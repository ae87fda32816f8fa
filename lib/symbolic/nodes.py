"""The few expression types that SymPy lacks: declared randomness, moments and gradients.

A matrix symbol is one of three kinds. A `RandomMatrix`, such as the error, is random unless it is
conditioned on. A `ConstantMatrix`, such as beta, is never random. A plain symbol, such as X, is
part of the design: random, but known once we condition. Scalar symbols are constants.

None of these nodes simplifies itself. The rules for expectations belong to the prover.
"""

from typing import Any

from sympy import Basic, Expr, MatrixExpr, MatrixSymbol, Tuple


class RandomMatrix(MatrixSymbol):
    """A matrix or vector that stays random given the design, such as the error."""


class ConstantMatrix(MatrixSymbol):
    """A matrix or vector that is not random at all, such as the true coefficients."""


class ScalarExpectation(Expr):
    """E[operand | condition] of a scalar. The arguments are the operand and a tuple of symbols."""

    is_commutative = True

    def _latex(self, printer: Any) -> str:
        return _moment_latex(r"\mathbb{E}", self, printer)


class MatrixExpectation(MatrixExpr):
    """E[operand | condition] of a matrix. The arguments are the operand and a tuple of symbols."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[0].shape

    def _latex(self, printer: Any) -> str:
        return _moment_latex(r"\mathbb{E}", self, printer)


class Covariance(MatrixExpr):
    """E[(a - E a)(b - E b)' | condition]. The arguments are a, b and a tuple of symbols."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        a, b = (side.shape[0] if side.is_Matrix else 1 for side in self.args[:2])
        return Tuple(a, b).args

    def _latex(self, printer: Any) -> str:
        return _moment_latex(r"\operatorname{Cov}", self, printer)


class Gradient(MatrixExpr):
    """The derivative of a scalar or 1 x 1 with respect to a matrix symbol, in its shape."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[1].shape

    def _latex(self, printer: Any) -> str:
        operand, variable = map(printer._print, self.args)
        return rf"\frac{{\partial}}{{\partial {variable}}}\left({operand}\right)"


MOMENTS = (ScalarExpectation, MatrixExpectation, Covariance)


def expectation(operand: Expr, *condition: Expr) -> Expr:
    """Return the unevaluated E[operand | condition], with the shape of the operand."""
    node = MatrixExpectation if operand.is_Matrix else ScalarExpectation
    return node(operand, Tuple(*condition))


def covariance(a: Expr, b: Expr, *condition: Expr) -> Covariance:
    """Return the unevaluated Cov(a, b | condition). A variance is ``covariance(a, a)``."""
    return Covariance(a, b, Tuple(*condition))


def _moment_latex(name: str, node: Basic, printer: Any) -> str:
    operands, condition = (
        ", ".join(map(printer._print, x)) for x in (node.args[:-1], node.args[-1])
    )
    return rf"{name}\left[{operands}" + (rf" \mid {condition}" if condition else "") + r"\right]"
