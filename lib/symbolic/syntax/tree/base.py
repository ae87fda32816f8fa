"""What all nodes share, and the Python operators that join them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, NoReturn, TypeAlias, TypeVar, dataclass_transform
from weakref import WeakValueDictionary

import sympy as sp

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t

Size: TypeAlias = sp.Expr  # a whole number, or an expression in the symbols of `size_symbol`
Shape = tuple[Size, ...]
Kind = Literal["random", "constant"] | None

_NODES: WeakValueDictionary[tuple[Any, ...], Written] = WeakValueDictionary()
SINGLE = (sp.S.One, sp.S.One)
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
        return (self.shape or SINGLE)[0]

    @property
    def columns(self) -> Size:
        return (self.shape or SINGLE)[1]

    @property
    def is_number(self) -> bool:
        return self.shape in ((), SINGLE)

    @property
    def ranges(self) -> Shape:
        """For a family, how far each of its indices runs."""
        return ()

    @property
    def sizes(self) -> Shape:
        """The ranges, and then the shape."""
        return *self.ranges, *self.shape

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
        return t.Transpose(self)

    def __add__(self, other: Any) -> Written:
        return self._extended(1, t.written(other))

    def __sub__(self, other: Any) -> Written:
        return self._extended(-1, t.written(other))

    def _extended(self, sign: int, term: Written) -> Written:
        terms, signs = (self.terms, self.signs) if isinstance(self, t.Add) else ((self,), (1,))
        return t.Add((*terms, term), (*signs, sign))

    def __neg__(self) -> Written:
        return t.Negative(self)

    def __pos__(self) -> Written:
        return self

    def __mul__(self, other: Any) -> Written:
        return t.Multiply((*t.factors(self), t.written(other)))

    def __truediv__(self, other: Any) -> Written:
        return t.Divide(self, t.written(other))

    def __pow__(self, other: Any) -> Written:
        return t.Power(self, t.written(other))

    def __abs__(self) -> Written:
        return t.Call("abs", self)

    def __radd__(self, other: Any) -> Written:
        return t.written(other) + self

    def __rsub__(self, other: Any) -> Written:
        return t.written(other) - self

    def __rmul__(self, other: Any) -> Written:
        return t.written(other) * self

    def __rtruediv__(self, other: Any) -> Written:
        return t.written(other) / self

    def __rpow__(self, other: Any) -> Written:
        return t.written(other) ** self

    __matmul__ = __mul__
    __rmatmul__ = __rmul__

    def __lt__(self, other: Any) -> t.Relation:
        return t.Relation("<", self, t.written(other))

    def __le__(self, other: Any) -> t.Relation:
        return t.Relation("<=", self, t.written(other))

    def __gt__(self, other: Any) -> t.Relation:
        return t.Relation(">", self, t.written(other))

    def __ge__(self, other: Any) -> t.Relation:
        return t.Relation(">=", self, t.written(other))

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
