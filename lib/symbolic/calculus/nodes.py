"""The expression types for sums, entries, derivatives and expectations.

None of them simplifies itself, and none is ever rewritten by substitution: whoever reads a tree
carries a table of what each index stands for, so an index cannot be captured by a sum.
"""

from functools import reduce
from typing import Any

import sympy as sp

from lib.symbolic.latex import bracketed, sympy_tex
from lib.symbolic.protocol import Undecided


class Index(sp.Symbol):
    """A letter that runs from 1 to `size`, whether or not it is summed over."""

    __slots__ = ("size",)

    def __new__(cls, name: str, size: sp.Expr) -> "Index":
        index = sp.Symbol.__xnew__(cls, name, integer=True, positive=True)
        index.size = size
        return index

    def __getnewargs_ex__(self) -> tuple[tuple[str, sp.Expr], dict[str, Any]]:
        return (self.name, self.size), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), self.size)


class Chance(sp.Symbol):
    """A letter that lies strictly between 0 and 1."""


class SymmetricLabel(sp.Symbol):
    """The name of a table whose entries (j, k) and (k, j) are equal."""


class Density(sp.core.function.AppliedUndef):
    """An unspecified smooth, positive function whose integral in its first argument is 1."""

    is_positive = True


class Exchange(sp.Basic):
    """The hypothesis that derivatives may be taken under the integral sign."""

    def _latex(self, printer: Any) -> str:
        return r"\text{derivative and integral may be exchanged}"


class Law(sp.Basic):
    """A distribution. The arguments are the name of its family and then its parameters."""


class _Scalar(sp.Expr):
    is_commutative = True


class Cell(_Scalar):
    """An entry of a matrix. The arguments are the matrix, a row and a column, counted from 1."""

    def _latex(self, printer: Any) -> str:
        matrix, *place = self.args
        shown = [at for at, size in zip(place, matrix.shape, strict=True) if size != 1]
        name = printer._print(matrix)
        single = isinstance(matrix, sp.MatrixSymbol) and "_" not in name
        return f"{name if single else bracketed(name)}_{{{' '.join(map(printer._print, shown))}}}"


class Defined(_Scalar):
    """A defined letter: its definition, its own indices, their values here, and its LaTeX."""

    def _latex(self, printer: Any) -> str:
        return f"{self.args[3].name}_{{{' '.join(map(printer._print, self.args[2]))}}}"


class Repeated(_Scalar):
    """A sum or product. The arguments are a body, an `Index` and a tuple of conditions on it."""

    sign = r"\sum"

    def _latex(self, printer: Any) -> str:
        body, index, conditions = self.args
        under = printer._print(index)
        if conditions:
            under += " : " + ", ".join(map(printer._print, conditions))
        return f"{self.sign}_{{{under}}} {bracketed(printer._print(body))}"


class Total(Repeated):
    """A sum of scalars over the values of an index that meet the conditions."""


class Times(Repeated):
    """A product of scalars over the values of an index that meet the conditions."""

    sign = r"\prod"


class Area(_Scalar):
    """An integral over the real line. The arguments are the integrand and its variable."""

    def _latex(self, printer: Any) -> str:
        return r"\int {} \, d{}".format(*map(printer._print, self.args))


class Partial(_Scalar):
    """The derivative of a scalar with respect to a letter or to one entry."""

    def _latex(self, printer: Any) -> str:
        body, variable = map(printer._print, self.args)
        return rf"\frac{{\partial}}{{\partial {variable}}} {bracketed(body)}"


class At(_Scalar):
    """A body with a letter, or every entry of one, replaced: the body, the letter, the value."""

    def _latex(self, printer: Any) -> str:
        return r"\left[{}\right]_{{{} = {}}}".format(*map(printer._print, self.args))


class Mean(_Scalar):
    """An expectation: the body, the random letter (its entries are independent), its `Law`."""

    def _latex(self, printer: Any) -> str:
        return r"\mathbb{E}" + bracketed(printer._print(self.args[0]), "[]")


class Entrywise(sp.MatrixExpr):
    """The matrix whose entries are a scalar formula: the formula, its row, its column.

    Each of the last two is an `Index`, or 1 for a single row or column.
    """

    @property
    def shape(self) -> tuple[sp.Expr, sp.Expr]:
        row, column = (getattr(index, "size", sp.S.One) for index in self.args[1:])
        return row, column

    def _latex(self, printer: Any) -> str:
        return bracketed(printer._print(self.args[0]), "[]")


NODES = (Index, Chance, Density, Exchange, Entrywise, _Scalar)
FUNCTIONS = (sp.exp, sp.log, sp.Abs, sp.erf, sp.gamma, sp.factorial, sp.loggamma)


def spelled_out(expr: sp.Basic) -> sp.Basic:
    """Another spelling of a SymPy node that is not in `FUNCTIONS`, for which there are rules."""
    match expr:
        case sp.Derivative() if all(times.is_Integer for _, times in expr.variable_count):
            return reduce(Partial, expr.variables, expr.expr)
        case sp.Subs() if len(expr.point) == 1:
            return At(expr.expr, *expr.variables, *expr.point)
        case sp.Integral() if [each[1:] for each in expr.limits] == [(-sp.oo, sp.oo)]:
            return Area(expr.function, *expr.variables)
        case sp.erfc(args=(x,)):
            return 1 - sp.erf(x, evaluate=False)
        case sp.tanh(args=(x,)):
            return 1 - 2 / (1 + sp.exp(2 * x, evaluate=False))
        case sp.binomial(args=(n, k)):
            return sp.factorial(n) / (sp.factorial(k) * sp.factorial(n - k))
    raise Undecided(f"the checker has no rules for ${sympy_tex(expr)}$")


def letter_and_indices(entry: sp.Basic) -> tuple[sp.Basic, tuple[sp.Basic, ...]]:
    """Split x[i, k] into x and (i, k). A letter with no index has an empty tuple."""
    if isinstance(entry, sp.Indexed):
        return entry.base.label, entry.indices
    if isinstance(entry, Cell):
        return entry.args[0], entry.args[1:]
    if isinstance(entry, sp.matrices.expressions.matexpr.MatrixElement):
        return entry.parent, (entry.i + 1, entry.j + 1)
    return entry, ()
