"""A formula, kept as it was written. Its typesetting and its meaning are functions of this tree.

Nodes are immutable, and equal nodes are one object, so compare them with ``is``. A node checks its
shapes when it is made. A 1 x 1 matrix serves as a scalar, and the number 0 as a zero of any shape.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NoReturn, TypeAlias, TypeVar, dataclass_transform
from weakref import WeakValueDictionary

import sympy as sp

from lib.symbolic.errors import NotationError, ShapeError

Size: TypeAlias = sp.Expr  # a whole number, or an expression in the symbols of `size_symbol`
Shape = tuple[Size, ...]
Kind = Literal["random", "constant"] | None

_NODES: WeakValueDictionary[tuple[Any, ...], Written] = WeakValueDictionary()
_SINGLE = (sp.S.One, sp.S.One)
T = TypeVar("T")


class _Interned(type):
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        made = super().__call__(*args, **kwargs)
        kept = _NODES.get(key := (cls, *made.values))
        if kept is None:
            made.shape  # noqa: B018 - refuses shapes that do not fit
            kept = _NODES[key] = made
        return kept


@dataclass_transform(frozen_default=True)
def node(cls: type[T]) -> type[T]:
    """Make a class of nodes."""
    return dataclass(frozen=True, eq=False, repr=False)(cls)


@node
class Written(metaclass=_Interned):
    """A formula that is displayed as it was typed.

    Combine formulas with ``+``, ``-``, ``*`` (or ``@``), ``/``, ``**`` and ``.T``, and compare them
    with ``<``, ``<=``, ``>`` and ``>=``. Numbers and plain SymPy expressions may stand on either
    side. A 1 x 1 matrix also serves as a scalar.
    """

    # These two make SymPy and NumPy hand an operator over to us when they stand on its left.
    _op_priority = 100.0
    __array_priority__ = 100.0
    __iter__ = None  # or Python would iterate by asking for entry 0

    @cached_property
    def shape(self) -> Shape:
        """Rows and columns, or ``()`` for a scalar."""
        return self._shape()

    def _shape(self) -> Shape:
        return ()

    @property
    def rows(self) -> Size:
        return (self.shape or _SINGLE)[0]

    @property
    def columns(self) -> Size:
        return (self.shape or _SINGLE)[1]

    @property
    def is_number(self) -> bool:
        return self.shape in ((), _SINGLE)

    @cached_property
    def values(self) -> tuple[Any, ...]:
        """The node's fields, in order."""
        return tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def children(self) -> tuple[Written, ...]:
        """The formulas among the node's fields."""
        return tuple(_formulas(self.values))

    def map(self, change: Callable[[Written], Written]) -> Any:
        """The same node with each child changed."""
        values = _mapped(self.values, change)
        return self if values == self.values else type(self)(*values)

    # Each of the next three imports a module that imports this one.

    @property
    def tex(self) -> str:
        """The LaTeX, with terms and factors in the order written."""
        from lib.symbolic.render.latex import latex

        return latex(self)

    @property
    def expr(self) -> Any:
        """The formula in plain SymPy, with defined letters expanded and nothing cancelled."""
        from lib.symbolic.syntax.to_sympy import to_sympy

        return to_sympy(self)

    def __repr__(self) -> str:
        from lib.symbolic.render.plain import plain

        return plain(self)

    def _repr_markdown_(self) -> str:
        return f"$$\n{self.tex}\n$$"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.values

    @property
    def T(self) -> Written:
        """The transpose."""
        return Transpose(self)

    def __add__(self, other: Any) -> Written:
        return self._extended(1, written(other))

    def __sub__(self, other: Any) -> Written:
        return self._extended(-1, written(other))

    def _extended(self, sign: int, term: Written) -> Written:
        terms, signs = (self.terms, self.signs) if isinstance(self, Add) else ((self,), (1,))
        return Add((*terms, term), (*signs, sign))

    def __neg__(self) -> Written:
        return Negative(self)

    def __pos__(self) -> Written:
        return self

    def __mul__(self, other: Any) -> Written:
        return Multiply(
            (*(self.factors if isinstance(self, Multiply) else (self,)), written(other))
        )

    def __truediv__(self, other: Any) -> Written:
        return Divide(self, written(other))

    def __pow__(self, other: Any) -> Written:
        return Power(self, written(other))

    def __abs__(self) -> Written:
        return Call("abs", self)

    def __radd__(self, other: Any) -> Written:
        return written(other) + self

    def __rsub__(self, other: Any) -> Written:
        return written(other) - self

    def __rmul__(self, other: Any) -> Written:
        return written(other) * self

    def __rtruediv__(self, other: Any) -> Written:
        return written(other) / self

    def __rpow__(self, other: Any) -> Written:
        return written(other) ** self

    __matmul__ = __mul__
    __rmatmul__ = __rmul__

    def __lt__(self, other: Any) -> Relation:
        return Relation("<", self, written(other))

    def __le__(self, other: Any) -> Relation:
        return Relation("<=", self, written(other))

    def __gt__(self, other: Any) -> Relation:
        return Relation(">", self, written(other))

    def __ge__(self, other: Any) -> Relation:
        return Relation(">=", self, written(other))

    def __xor__(self, other: Any) -> NoReturn:
        raise NotationError("Python writes a power with **, as in sigma**2, and not with ^.")

    def __call__(self, *_: Any) -> NoReturn:
        raise NotationError("Put * between factors, as in a * (1 - a).")

    def __getitem__(self, key: Any) -> Written:
        raise NotationError(
            f"{self} takes no indices. For the entries of a matrix X, write "
            'x = entries(X, "x") and then x[i, k]. For numbers with an index, use indexed.'
        )

    def __float__(self, *_: Any, **__: Any) -> NoReturn:
        raise ConversionError(
            "The functions of NumPy, SymPy and math do not take the book's formulas. Import exp, "
            "log, sqrt, inv, tr, blocks, equal and the like from lib.symbolic or, to work in "
            "plain SymPy, use the formula's .expr."
        )

    __array__ = __float__


class ConversionError(NotationError, sp.SympifyError):
    """A formula was given to a function that wants a number or a plain SymPy expression.

    SymPy's operators catch this kind of error, and then leave the operation to the formula.
    """

    def __str__(self) -> str:
        return self.expr


def _formulas(value: Any) -> Iterator[Written]:
    if isinstance(value, Written):
        yield value
    elif isinstance(value, tuple):
        for each in value:
            yield from _formulas(each)


def _mapped(value: Any, change: Callable[[Written], Written]) -> Any:
    if isinstance(value, Written):
        return change(value)
    return tuple(_mapped(each, change) for each in value) if isinstance(value, tuple) else value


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

    def __ne__(self, other: Any) -> Relation:  # type: ignore[override]
        return Relation("!=", self, written(other))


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
    def definition(self) -> Relation:
        """The equation that defines the letter."""
        head = Indexed(self, self.own) if self.own else self
        return Relation("=", Applied(head, self.parameters) if self.parameters else head, self.body)

    def __getitem__(self, key: Any) -> Written:
        return Indexed(self, as_places(key)) if self.own else super().__getitem__(key)


@node
class Indexed(Written):
    """One member of a family. A place is an `Index`, a `Number`, or the last, a `Dimension`."""

    family: Letter | Defined
    places: tuple[Written, ...]

    def _shape(self) -> Shape:
        _require_places(self.family, self.places, self.family.ranges)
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
        for parameter, argument in zip(self.parameters, self.arguments, strict=True):
            common_shape(parameter, argument, "substitute between")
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
        _require_places(self.matrix, self.places, self.matrix.shape[: max(len(self.places), 1)])
        is_row = len(self.places) == 1 and self.matrix.columns != 1
        return (self.matrix.columns, sp.S.One) if is_row else ()


@node
class Filled(Written):
    """The identity, or a matrix of zeros or of ones."""

    pattern: Literal["identity", "zeros", "ones"]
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
class Negative(Written):
    body: Written

    def _shape(self) -> Shape:
        return self.body.shape


@node
class Multiply(Written):
    """Two or more factors, taken from the left. Whatever is 1 x 1 so far acts as a number."""

    factors: tuple[Written, ...]

    def _shape(self) -> Shape:
        shape: Shape = ()
        for count, factor in enumerate(self.factors):
            if shape in ((), _SINGLE):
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
class Transpose(Written):
    body: Written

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
class Group(Written):
    """Brackets that the order of operations does not need. With a label, a brace underneath.

    The label is a formula, or text with ``$math$``. It is a remark, and is not checked.
    """

    body: Written
    label: Written | str | None = None

    def _shape(self) -> Shape:
        return self.body.shape


# Operators that bind an index or a letter.


@node
class Repeated(Written):
    """One sign that runs `over` some indices, at the values that meet the conditions."""

    body: Written
    over: tuple[Index, ...]
    conditions: tuple[Relation, ...] = ()


@node
class Sum(Repeated):
    def _shape(self) -> Shape:
        return self.body.shape


@node
class Product(Repeated):
    def _shape(self) -> Shape:
        require_number(self.body, "A factor of a repeated product")
        return ()


@node
class Entrywise(Written):
    """The vector (one index) or matrix (two) whose entries are the body."""

    body: Written
    over: tuple[Index, ...]

    def _shape(self) -> Shape:
        require_number(self.body, "An entry")
        if not 1 <= len(self.over) <= 2:
            raise NotationError("A vector has one index and a matrix has two.")
        return (*(index.size for index in self.over), sp.S.One)[:2]


@node
class Derivative(Written):
    """The derivative in each variable in turn.

    A variable is a letter, its transpose, an entry or member, or the square of a positive letter.
    """

    body: Written
    variables: tuple[Written, ...]

    def _shape(self) -> Shape:
        shape = self.body.shape
        for variable in self.variables:
            if variable.is_number:
                continue
            if shape in ((), _SINGLE):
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
class At(Written):
    """The body with letters set to values, all at once, after its derivatives have been taken.

    An entry or member with free indices, such as beta_j, stands for them all.
    """

    body: Written
    letters: tuple[Written, ...]
    settings: tuple[Written, ...]

    def _shape(self) -> Shape:
        for letter, value in zip(self.letters, self.settings, strict=True):
            common_shape(letter, value, "substitute between")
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
class Integral(Written):
    """The integral over the real line."""

    body: Written
    variable: Letter

    def _shape(self) -> Shape:
        return self.body.shape


@node
class Moment(Written):
    """E of one operand, V of one, or Cov of two.

    It is conditional on what is `given`: letters, members or rows. With a `law`, it averages over
    that law's outcome alone, with independent entries, and holds every other letter fixed.
    """

    operator: Literal["E", "V", "Cov"]
    operands: tuple[Written, ...]
    given: tuple[Written, ...] = ()
    law: Distributed | None = None

    def _shape(self) -> Shape:
        first, last = self.operands[0], self.operands[-1]
        if self.operator == "E":
            return first.shape
        for operand in self.operands:
            require_column(operand, "The operand of a variance")
        return (first.rows, last.rows) if first.shape or last.shape else ()


# Statements serve both as hypotheses and as goals. One with a free index holds at each value of it.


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

    sign: Literal["=", "!=", "<", "<=", ">", ">=", "->p", "->d"]
    lhs: Written
    rhs: Written

    def _shape(self) -> Shape:
        common_shape(self.lhs, self.rhs, "equate" if self.sign == "=" else "compare")
        if self.sign in ("<", "<=", ">", ">="):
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
            return common_shape(Filled("zeros", (variance.rows, sp.S.One)), mean, "match")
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
        common_shape(self.letter, self.value, "substitute between")
        return ()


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


def described(formula: Written) -> str:
    """A formula with its shape, for a message."""
    shape = " × ".join(map(repr, map(written, formula.shape))) or "a scalar"
    return f"{formula!r:.80} ({shape})"


def common_shape(first: Written, second: Written, verb: str) -> Shape:
    """The shape of two formulas, which must agree."""
    if first is ZERO or second is ZERO or (first.is_number and second.is_number):
        return first.shape or second.shape
    if first.shape != second.shape:
        hint = ""
        if first.shape == second.shape[::-1]:
            hint = " Is a transpose missing?"
        elif first.rows == first.columns and second.rows == second.columns:
            hint = " Is an identity matrix missing?" * (first.is_number or second.is_number)
        raise ShapeError(f"Cannot {verb} {described(first)} and {described(second)}.{hint}")
    return first.shape


def require_number(formula: Written, role: str) -> None:
    if not formula.is_number:
        raise ShapeError(f"{role} must be a scalar, unlike {described(formula)}.")


def require_column(formula: Written, role: str) -> None:
    if formula.columns != 1:
        raise ShapeError(f"{role} must be a column vector, unlike {described(formula)}.")


def require_square(formula: Written, verb: str) -> None:
    if formula.rows != formula.columns:
        hint = " A vector's sum of squares is u'u, or u.T * u." * ("power" in verb)
        raise ShapeError(f"Cannot {verb} {described(formula)}, which is not square.{hint}")


def _require_places(owner: Written, places: tuple[Written, ...], sizes: Shape) -> None:
    if len(places) != len(sizes):
        raise NotationError(f"{owner} takes {len(sizes)} indices, not {len(places)}.")
    for place, size in zip(places, sizes, strict=True):
        match place:
            case Index(size=own) if own != size:
                raise ShapeError(f"{place} runs to {own}, but an index here must run to {size}.")
            case Index():
                pass
            case Dimension() if size_symbol(place) == size:
                pass
            case Number(k) if k.denominator == 1 and k >= 1 and not (size.is_Integer and k > size):
                pass
            case _:
                raise NotationError(f"{place} is no index of {owner}, which runs from 1 to {size}.")
