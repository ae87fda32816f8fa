"""The nodes that have a value."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy as sp

from lib.symbolic.errors import NotationError, ShapeError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree.base import SINGLE, Kind, Shape, Size, Written, node
from lib.symbolic.syntax.tree.shapes import (
    common_shape,
    described,
    require_column,
    require_number,
    require_places,
    require_square,
    require_substitutable,
)

# Numbers and letters. A name is LaTeX in the one spelling that `names.spelling` gives.


@node
class Number(Written):
    """A number that is not negative: a whole one, or a decimal that ends."""

    value: Fraction


@node
class Pi(Written):
    """The constant 3.14159..."""


@node
class Dimension(Written):
    """A positive whole number that may serve as a size."""

    name: str


@node
class Index(Written):
    """An index that runs from 1 to a size. ``j < k`` and ``j != k`` are conditions."""

    name: str
    size: Size

    @property
    def sizes(self) -> Shape:
        return (self.size,)

    def __ne__(self, other: Any) -> t.Relation:  # type: ignore[override]
        return t.Relation("!=", self, written(other))


SIGNS = ("positive", "nonnegative", "negative", "nonpositive", "nonzero")
ENTRY_PROPERTIES = (*SIGNS, "integer", "binary", "probability")  # a probability is in (0, 1)
MATRIX_PROPERTIES = (
    *("symmetric", "idempotent", "diagonal", "orthogonal", "invertible", "singular", "full rank"),
    *("positive definite", "positive semidefinite", "negative definite", "negative semidefinite"),
)


@node
class Letter(Written):
    """A real number, vector or matrix. With `ranges` it is a family, and stands in `Indexed`.

    A `kind` of None is undeclared. A family of numbers with two ranges may be "symmetric".
    """

    name: str
    dimensions: Shape = ()
    kind: Kind = None
    properties: frozenset[str] = frozenset()
    ranges: tuple[Size, ...] = ()

    def _shape(self) -> Shape:
        return self.dimensions

    def __getitem__(self, key: Any) -> Written:
        return Indexed(self, as_places(key)) if self.ranges else super().__getitem__(key)


@node
class Defined(Written):
    """A letter that is shown as itself and means its body.

    With `own` indices it is a family, and stands in `Indexed`. With `parameters` it may also stand
    in `Applied`. Any other index in the body is as free as if the body were written out.
    """

    name: str
    body: Written
    own: tuple[Index, ...] = ()
    parameters: tuple[Written, ...] = ()

    def _shape(self) -> Shape:
        return self.body.shape

    @property
    def ranges(self) -> tuple[Size, ...]:
        return tuple(index.size for index in self.own)

    @property
    def definition(self) -> t.Relation:
        """The equation that defines the letter."""
        head = Indexed(self, self.own) if self.own else self
        return t.Relation(
            "=", Applied(head, self.parameters) if self.parameters else head, self.body
        )

    def __getitem__(self, key: Any) -> Written:
        return Indexed(self, as_places(key)) if self.own else super().__getitem__(key)


@node
class Indexed(Written):
    """One member of a family. A place is an `Index`, a `Number`, or the last, a `Dimension`."""

    family: Letter | Defined
    places: tuple[Written, ...]

    def _shape(self) -> Shape:
        require_places(self.family, self.places, self.family.ranges)
        return self.family.shape


@node
class Applied(Written):
    """A defined function, or a member of a family of them, at some arguments."""

    function: Defined | Indexed
    arguments: tuple[Written, ...]

    @property
    def parameters(self) -> tuple[Written, ...]:
        head = self.function.family if isinstance(self.function, Indexed) else self.function
        return head.parameters if isinstance(head, Defined) else ()

    def _shape(self) -> Shape:
        if len(self.arguments) != len(self.parameters):
            raise NotationError(f"{self.function} takes {len(self.parameters)} argument(s).")
        require_substitutable(self.parameters, self.arguments)
        return self.function.shape


@node
class Entry(Written):
    """An entry of a vector or matrix or, with one place in a matrix, a row stood up as a column.

    It is shown under `name`, if there is one, as x is for the rows of X.
    """

    matrix: Written
    places: tuple[Written, ...]
    name: str | None = None

    def _shape(self) -> Shape:
        if not self.matrix.shape:
            raise ShapeError(f"{self.matrix} is a scalar, so it has no entries.")
        require_places(self.matrix, self.places, self.matrix.shape[: max(len(self.places), 1)])
        is_row = len(self.places) == 1 and self.matrix.columns != 1
        return (self.matrix.columns, sp.S.One) if is_row else ()


@node
class Filled(Written):
    """The identity, or a matrix of zeros or of ones."""

    pattern: str  # "identity", "zeros" or "ones"
    dimensions: Shape

    def _shape(self) -> Shape:
        return self.dimensions


@node
class Delta(Written):
    """Kronecker's delta: 1 if two places are equal, and 0 if not."""

    first: Written
    second: Written


# Arithmetic.


@node
class Add(Written):
    """Two or more terms, each added (1) or subtracted (-1). The first sign is always 1."""

    terms: tuple[Written, ...]
    signs: tuple[int, ...]

    def _shape(self) -> Shape:
        first = next((term for term in self.terms if term is not ZERO), ZERO)
        return max((common_shape(first, term, "add") for term in self.terms), key=len)


@node
class Unary(Written):
    """An operation on a body, whose shape it keeps unless it says otherwise."""

    body: Written

    def _shape(self) -> Shape:
        return self.body.shape


@node
class Negative(Unary):
    """A minus sign before a formula."""


@node
class Multiply(Written):
    """Two or more factors, taken from the left. Whatever is 1 x 1 so far acts as a number."""

    factors: tuple[Written, ...]

    def _shape(self) -> Shape:
        shape: Shape = ()
        for count, factor in enumerate(self.factors):
            if shape in ((), SINGLE):
                shape = factor.shape or shape
            elif shape[1] == factor.rows and factor.shape:
                shape = (shape[0], factor.columns)
            elif not factor.is_number:
                left = Multiply(self.factors[:count]) if count > 1 else self.factors[0]
                raise ShapeError(
                    f"Cannot multiply {described(left)} by {described(factor)}. The columns of "
                    "the first must match the rows of the second."
                )
        return shape


@node
class Divide(Written):
    numerator: Written
    denominator: Written

    def _shape(self) -> Shape:
        if not self.denominator.is_number:
            raise ShapeError(
                f"Cannot divide by {described(self.denominator)}. Multiply by an inverse, on the "
                "side that you mean."
            )
        return self.numerator.shape


@node
class Power(Written):
    """A power. A square matrix takes whole powers, -1 being its inverse, and halves of them.

    Where the exponent need not be a whole number, the base of a scalar power must be positive.
    """

    base: Written
    exponent: Written

    def _shape(self) -> Shape:
        require_number(self.exponent, "An exponent")
        if not self.base.is_number:
            power = rational(self.exponent)
            require_square(self.base, "invert" if power == -1 else "take a power of")
            if power is None or power.denominator > 2:
                raise ShapeError(f"A matrix takes whole powers and halves, unlike {self.exponent}.")
        return self.base.shape


@node
class Transpose(Unary):
    def _shape(self) -> Shape:
        return self.body.shape[::-1]


SCALAR_FUNCTIONS = ("exp", "log", "sqrt", "abs", "factorial", "gamma", "normal_cdf", "normal_pdf")
MATRIX_FUNCTIONS = ("tr", "det", "rank", "norm", "diag")


@node
class Call(Written):
    """One of the functions above. "diag" puts a column on a diagonal, and "norm" is its length."""

    function: str
    argument: Written

    def _shape(self) -> Shape:
        x = self.argument
        if self.function in SCALAR_FUNCTIONS:
            require_number(x, f"The argument of {self.function}")
        elif self.function in ("tr", "det"):
            require_square(x, f"take the {'trace' if self.function == 'tr' else 'determinant'} of")
        elif self.function in ("norm", "diag"):
            require_column(x, f"The argument of {self.function}")
        return (x.rows, x.rows) if self.function == "diag" else ()


@node
class Blocks(Written):
    """A matrix laid out in blocks, or entry by entry. A 0 takes the shape of its place."""

    grid: tuple[tuple[Written, ...], ...]

    @cached_property
    def heights(self) -> list[Size]:
        return [self._common(row, 0) for row in self.grid]

    @cached_property
    def widths(self) -> list[Size]:
        return [self._common(column, 1) for column in zip(*self.grid, strict=True)]

    def _shape(self) -> Shape:
        if len({len(row) for row in self.grid}) != 1 or not self.grid[0]:
            raise ShapeError("Every row of a matrix needs the same number of blocks.")
        return sp.Add(*self.heights), sp.Add(*self.widths)

    @cached_property
    def sized(self) -> list[list[Written]]:
        """The grid, with each 0 as a matrix of zeros."""
        return [
            [
                zeros(height, width) if x is ZERO else x
                for x, width in zip(row, self.widths, strict=True)
            ]
            for row, height in zip(self.grid, self.heights, strict=True)
        ]

    def _common(self, line: tuple[Written, ...], axis: int) -> Size:
        sized = [block for block in line if block is not ZERO]
        sizes = {(block.rows, block.columns)[axis] for block in sized}
        if len(sizes) > 1:
            rule = ("side by side need equally many rows", "in a stack need equally many columns")
            raise ShapeError(f"Blocks {rule[axis]}, unlike {' and '.join(map(described, sized))}.")
        if not sizes and not all(block.is_number for block in self.children):
            raise ShapeError("A whole row or column of 0s has no size. Give one of them a size.")
        return sizes.pop() if sizes else sp.S.One


@node
class Group(Unary):
    """Brackets that the order of operations does not need. With a label, a brace underneath.

    The label is a formula, or text with ``$math$``. It is a remark, and is not checked.
    """

    label: Written | str | None = None


# Operators that bind an index or a letter.


@node
class Repeated(Unary):
    """One sign that runs `over` some indices, at the values that meet the conditions."""

    over: tuple[Index, ...]
    conditions: tuple[t.Relation, ...] = ()


@node
class Sum(Repeated):
    """A sum of scalars or of matrices."""


@node
class Product(Repeated):
    def _shape(self) -> Shape:
        require_number(self.body, "A factor of a repeated product")
        return ()


@node
class Entrywise(Unary):
    """The vector (one index) or matrix (two) whose entries are the body."""

    over: tuple[Index, ...]

    def _shape(self) -> Shape:
        require_number(self.body, "An entry")
        if not 1 <= len(self.over) <= 2:
            raise NotationError("A vector has one index and a matrix has two.")
        return (*(index.size for index in self.over), sp.S.One)[:2]


@node
class Derivative(Unary):
    """The derivative in each variable in turn.

    A variable is a letter, its transpose, an entry or member, or the square of a positive letter.
    """

    variables: tuple[Written, ...]

    def _shape(self) -> Shape:
        shape = self.body.shape
        for variable in self.variables:
            if variable.is_number:
                continue
            if shape in ((), SINGLE):
                shape = variable.shape
            elif shape[1] == 1 and variable.rows == 1:
                shape = (shape[0], variable.columns)
            elif shape[0] == 1 and variable.columns == 1:
                shape = (variable.rows, shape[1])
            else:
                raise ShapeError(
                    "Differentiate a scalar with respect to a vector, and a vector with respect "
                    "to a transposed vector."
                )
        return shape


@node
class At(Unary):
    """The body with letters set to values, all at once, after its derivatives have been taken.

    An entry or member with free indices, such as beta_j, stands for them all.
    """

    letters: tuple[Written, ...]
    settings: tuple[Written, ...]

    def _shape(self) -> Shape:
        require_substitutable(self.letters, self.settings)
        return self.body.shape


@node
class Function(Written):
    """An unspecified smooth function with numbers for values.

    A density is positive, and integrates to 1 in its first argument. Only the prover fills in
    `slopes`, with the position of an argument and the places in it for each derivative taken.
    """

    name: str
    arguments: tuple[Written, ...]
    is_density: bool = False
    slopes: tuple[tuple[int, tuple[Written, ...]], ...] = ()


@node
class Integral(Unary):
    """The integral over the real line."""

    variable: Letter


@node
class Moment(Written):
    """E of one operand, V of one, or Cov of two.

    It is conditional on what is `given`: letters, members or rows. With a `law`, it averages over
    that law's outcome alone, with independent entries, and holds every other letter fixed.
    """

    operator: str
    operands: tuple[Written, ...]
    given: tuple[Written, ...] = ()
    law: t.Distributed | None = None

    def _shape(self) -> Shape:
        first, last = self.operands[0], self.operands[-1]
        if self.operator == "E":
            return first.shape
        for operand in self.operands:
            require_column(operand, "The operand of a variance")
        return (first.rows, last.rows) if first.shape or last.shape else ()


# Making formulas, and recognising them.

ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))


def written(value: Any) -> Written:
    """Lift a number or a plain SymPy expression to a formula."""
    if isinstance(value, Written):
        return value
    if type(value) in (int, Fraction):
        if value < 0:
            return Negative(written(-value))
        top, bottom = Number(Fraction(value.numerator)), Number(Fraction(value.denominator))
        return top if bottom is ONE else Divide(top, bottom)
    from lib.symbolic.syntax.from_sympy import lifted  # which imports this module

    return lifted(value)


def size_symbol(dimension: Dimension) -> sp.Symbol:
    """The symbol for a dimension in a shape. `written` gives the dimension back."""
    return sp.Symbol(dimension.name, integer=True, positive=True)


def rational(formula: Written) -> Fraction | None:
    """The value of a signed number or of a fraction of two, and None for anything else."""
    match formula:
        case Number(value):
            return value
        case Group(body):
            return rational(body)
        case Negative(body) if (inner := rational(body)) is not None:
            return -inner
        case Divide(top, bottom) if (a := rational(top)) is not None and (b := rational(bottom)):
            return a / b
    return None


def as_places(key: Any) -> tuple[Written, ...]:
    """What stands between Python's square brackets, as places."""
    return tuple(map(written, key if isinstance(key, tuple) else (key,)))


def identity(size: Size) -> Filled:
    return Filled("identity", (size, size))


def zeros(*shape: Size) -> Written:
    """A matrix of zeros or, with no shape, the number."""
    return Filled("zeros", shape) if shape else ZERO


def multiplied(factors: Iterable[Written | None]) -> Written:
    """The product of any number of factors, leaving out each None."""
    kept = tuple(factor for factor in factors if factor is not None)
    return Multiply(kept) if kept[1:] else kept[0] if kept else ONE


def added(signed: Iterable[tuple[Written | None, int]]) -> Written:
    """The sum of any number of terms with their signs, leaving out each None and each 0."""
    kept = [(term, sign) for term, sign in signed if term is not None and term is not ZERO]
    (total, sign), *rest = kept or [(ZERO, 1)]
    total = total if sign > 0 else -total
    for term, sign in rest:
        total = total + term if sign > 0 else total - term
    return total


def terms(formula: Written) -> tuple[Written, ...]:
    """The terms of a sum, or else the formula alone."""
    return formula.terms if isinstance(formula, Add) else (formula,)


def factors(formula: Written) -> tuple[Written, ...]:
    """The factors of a product, or else the formula alone."""
    return formula.factors if isinstance(formula, Multiply) else (formula,)


def inverted(formula: Written) -> Written | None:
    """What a formula is the inverse or the reciprocal of, if it is written as a power of -1."""
    return formula.base if isinstance(formula, Power) and rational(formula.exponent) == -1 else None
