"""The nodes that state something, and distributions.

A statement serves both as a hypothesis and as a goal. One with a free index holds at each value.
"""

from __future__ import annotations

import operator
from typing import Any, TypeGuard

import sympy as sp

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax.tree.base import Shape, Written, node
from lib.symbolic.syntax.tree.formulas import MATRIX_PROPERTIES, Function, Moment, written, zeros
from lib.symbolic.syntax.tree.shapes import (
    common_shape,
    require_number,
    require_square,
    require_substitutable,
)

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS: dict[str, Any] = {"=": operator.eq, "!=": operator.ne, **ORDERS}
LIMITS = ("->p", "->d")


@node
class Statement(Written):
    def __bool__(self) -> bool:
        raise NotationError(
            "A statement is neither true nor false until it is checked. Python would keep only "
            "one comparison of a < b < c, or of two joined by `and`: list them, as [a < b, b < c]."
        )


@node
class Relation(Statement):
    """A comparison. Between symmetric matrices, an inequality is the semidefinite order.

    "->p" and "->d" are limits as n grows, and the second may have a `Distribution` on its right.
    """

    sign: str  # one of COMPARISONS or LIMITS
    lhs: Written
    rhs: Written

    @property
    def gap(self) -> Written:
        """The left side less the right."""
        return self.lhs - self.rhs

    def _shape(self) -> Shape:
        common_shape(self.lhs, self.rhs, "equate" if self.sign == "=" else "compare")
        if self.sign in ORDERS:
            for side in (self.lhs, self.rhs):
                require_square(side, "put in the semidefinite order")
        return ()


@node
class Property(Statement):
    """That a formula has one of `ENTRY_PROPERTIES` or `MATRIX_PROPERTIES`.

    Definite and semidefinite matrices are symmetric, and "full rank" is of the columns.
    """

    subject: Written
    adjective: str

    def _shape(self) -> Shape:
        if self.adjective in MATRIX_PROPERTIES and self.adjective != "full rank":
            require_square(self.subject, f"call {self.adjective}")
        return ()


# The names of each family's parameters. "finite" takes each value followed by its chance, "mean"
# states nothing else, "normal" may be of a vector, and "density" takes a `Function`.
FAMILIES = {
    "Bernoulli": ("p",),
    "binomial": ("trials", "p"),
    "Poisson": ("mean",),
    "normal": ("mean", "variance"),
    "exponential": ("rate",),
    "gamma": ("shape", "rate"),
    "chi-squared": ("degrees of freedom",),
    "uniform": ("low", "high"),
    "finite": ("value", "chance"),
    "mean": ("mean",),
    "density": ("density",),
}


@node
class Distribution(Written):
    """A family with its parameters. It has the shape of a draw."""

    family: str
    parameters: tuple[Written, ...]

    def _shape(self) -> Shape:
        names = FAMILIES[self.family]
        if len(self.parameters) != len(names) and self.family != "finite":
            raise NotationError(f"The {self.family} family takes ({', '.join(names)}).")
        if self.family == "normal" and not self.parameters[1].is_number:
            mean, variance = self.parameters
            require_square(variance, "use as a variance")
            return common_shape(zeros(variance.rows, sp.S.One), mean, "match")
        if self.family == "density" and isinstance(density := self.parameters[0], Function):
            return density.arguments[0].shape
        for parameter in self.parameters:
            require_number(parameter, "A parameter")
        return ()


@node
class Distributed(Statement):
    """A law, conditional on `given` and on any random letter in its parameters.

    It says that the members or entries are independent only if `independent` is set.
    """

    outcome: Written
    distribution: Distribution
    given: tuple[Written, ...] = ()
    independent: bool = False

    def _shape(self) -> Shape:
        common_shape(self.outcome, self.distribution, "match")
        return ()

    def E(self, formula: Any) -> Written:
        """The expectation over the outcome, with every other letter held fixed."""
        return Moment("E", (written(formula),), (), self)

    def Var(self, formula: Any) -> Written:
        """The variance of a scalar, or the variance matrix of a vector, in the same sense."""
        return Moment("V", (written(formula),), (), self)


@node
class Draws(Statement):
    """That (x_i, y_i, ...) are independent across their index, and perhaps identically drawn."""

    outcomes: tuple[Written, ...]
    identical: bool
    given: tuple[Written, ...] = ()


@node
class Independent(Statement):
    """That some letters are independent of each other, or the parts of each independent row."""

    outcomes: tuple[Written, ...]


@node
class Regularity(Statement):
    """That derivatives may be taken under the integral sign."""


@node
class ForAll(Statement):
    """A statement that holds at every value of some letters, or of indices that meet conditions."""

    statement: Statement
    over: tuple[Written, ...]
    conditions: tuple[Relation, ...] = ()


@node
class Optimum(Statement):
    """That the objective is largest, or least, over a letter's range at one value of it."""

    objective: Written
    letter: Written
    value: Written
    is_maximum: bool

    def _shape(self) -> Shape:
        require_number(self.objective, "An objective")
        require_substitutable((self.letter,), (self.value,))
        return ()


def is_limit(formula: Written) -> TypeGuard[Relation]:
    return isinstance(formula, Relation) and formula.sign in LIMITS


def is_equation(formula: Written) -> TypeGuard[Relation]:
    return isinstance(formula, Relation) and formula.sign == "="
