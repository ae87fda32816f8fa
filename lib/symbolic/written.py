"""A formula as it was written, kept beside what it means.

SymPy reorders and cancels as it builds, which erases the very step being taught. Every operator
here therefore builds two things at once: LaTeX in the order typed, and an unevaluated SymPy tree.
"""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from typing import Any, NamedTuple

import sympy as sp

from lib.symbolic import shapes
from lib.symbolic.breaking import fitted
from lib.symbolic.habits import Habits, NotationError
from lib.symbolic.latex import bracketed, letter_tex, spelling, sympy_tex, terms
from lib.symbolic.plain import plain_text
from lib.symbolic.prose import listed
from lib.symbolic.trees import exact


class Precedence(IntEnum):
    """How tightly a formula holds together, which decides where it needs brackets."""

    SUM = 1
    NEGATIVE = 2
    OPERATOR = 3  # a big sum, product or derivative, which takes in the factors to its right
    PRODUCT = 4
    FRACTION = 5
    POWER = 6
    ATOM = 7


class Letter(NamedTuple):
    """A letter and what it stands for. A hidden one occurs only inside a definition.

    A *phrase* is no letter but a whole divisor or base, kept so that an assumption about it can
    be quoted as it was typed.
    """

    tex: str
    expr: sp.Basic
    hidden: bool = False
    is_phrase: bool = False


@dataclass(frozen=True, repr=False)
class Written(Habits):
    """A formula that is displayed as it was typed.

    Combine formulas with ``+``, ``-``, ``*`` (or ``@``), ``/``, ``**`` and ``.T``. Numbers and
    plain SymPy expressions may stand on either side. A 1 x 1 matrix also serves as a scalar.

    Attributes
    ----------
    expr : sympy.Basic
        The meaning: defined letters are expanded, and nothing is cancelled.
    tex : str
        The LaTeX, with terms and factors in the order written.
    precedence : Precedence
        Decides whether a larger formula puts this one in brackets.
    letters : frozenset of Letter
        The letters in use. One letter never stands for two things.

    Examples
    --------
    >>> a, b = map(written, sp.symbols("a b"))
    >>> b - (a + b)
    b - (a + b)
    """

    expr: sp.Basic
    tex: str
    precedence: Precedence = Precedence.ATOM
    letters: frozenset[Letter] = frozenset()

    # These two make SymPy and NumPy hand an operator over to us when they stand on its left.
    _op_priority = 100.0
    __array_priority__ = 100.0

    @property
    def shape(self) -> tuple[sp.Expr, ...]:
        """Rows and columns, or ``()`` for a scalar."""
        return shapes.shape(self.expr)

    @property
    def T(self) -> Written:
        """The transpose."""
        expr = sp.Transpose(self.expr) if self.shape else self.expr
        return compose(expr, self.at(Precedence.ATOM) + r"^{\top}", Precedence.POWER, self)

    def at(self, precedence: Precedence) -> str:
        """The LaTeX, in brackets if the formula holds together less tightly than asked."""
        return self.tex if self.precedence >= precedence else bracketed(self.tex)

    def __add__(self, other: Any) -> Written:
        other = written(other)
        tex = f"{self.tex} + {other.at(Precedence.OPERATOR)}"
        return compose(shapes.add(self, other), tex, Precedence.SUM, self, other)

    def __sub__(self, other: Any) -> Written:
        other = written(other)
        tex = f"{self.tex} - {other.at(Precedence.OPERATOR)}"
        return compose(shapes.subtract(self, other), tex, Precedence.SUM, self, other)

    def __neg__(self) -> Written:
        tex = "-" + self.at(Precedence.OPERATOR)
        # A leading minus must not hide that a big operator is still open on the right.
        is_open = self.precedence == Precedence.OPERATOR
        precedence = Precedence.SUM if is_open else Precedence.NEGATIVE
        return compose(shapes.negate(self.expr), tex, precedence, self)

    def __pos__(self) -> Written:
        return self

    def __mul__(self, other: Any) -> Written:
        other = written(other)
        negative = self.precedence == Precedence.NEGATIVE
        left = self.tex if negative else self.at(Precedence.PRODUCT)
        if other.precedence == Precedence.OPERATOR:
            right, precedence = other.tex, Precedence.SUM if negative else Precedence.OPERATOR
        else:
            right = other.at(Precedence.FRACTION)
            precedence = Precedence.NEGATIVE if negative else Precedence.PRODUCT
        # Side by side, 2 and 3 would read as 23, and 2 and a half as a mixed number.
        needs_dot = re.match(r"(\\underbrace\{)*(\d|\\frac\{\d+\})", right)
        tex = left + (r" \cdot " if needs_dot else " ") + right
        return compose(shapes.multiply(self, other), tex, precedence, self, other)

    def __truediv__(self, other: Any) -> Written:
        other = written(other)
        tex = rf"\frac{{{self.tex}}}{{{other.tex}}}"
        return compose(shapes.divide(self, other), tex, Precedence.FRACTION, self, quotable(other))

    def __pow__(self, other: Any) -> Written:
        other = written(other)
        tex = f"{self.at(Precedence.ATOM)}^{{{other.tex}}}"
        return compose(shapes.power(self, other), tex, Precedence.POWER, quotable(self), other)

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

    def __repr__(self) -> str:
        return plain_text(self.tex)

    def _repr_markdown_(self) -> str:
        return f"$$\n{fitted(self.tex)}\n$$"


def compose(expr: sp.Basic, tex: str, precedence: Precedence, *parts: Written) -> Written:
    """Build a formula that uses the letters of its parts."""
    return Written(expr, tex, precedence, distinct_letters(parts))


def quotable(formula: Written) -> Written:
    """The same formula, remembering how it was typed."""
    if r"\underbrace" in formula.tex:
        return formula
    phrase = Letter(formula.tex, formula.expr, hidden=True, is_phrase=True)
    return Written(formula.expr, formula.tex, formula.precedence, formula.letters | {phrase})


def distinct_letters(formulas: Iterable[Written]) -> frozenset[Letter]:
    """Collect the letters of some formulas, and refuse one that stands for two things."""
    letters = frozenset().union(*(formula.letters for formula in formulas))
    seen: dict[str, Letter] = {}
    for letter in (letter for letter in letters if not letter.is_phrase):
        first = seen.setdefault(spelling(letter.tex), letter)
        if first.expr != letter.expr:
            kinds = sorted(shapes.describe(each.expr) for each in (first, letter))
            raise NotationError(
                f"The letter {plain_text(letter.tex)} stands for two different things here "
                f"({kinds[0]} and {kinds[1]}). Give one of them another name or, if you have "
                "redefined it, run again the cells that use it."
            )
    return letters


def written(value: Any) -> Written:
    """Lift a number or a plain SymPy expression to a formula."""
    if isinstance(value, Written):
        return value
    if isinstance(value, sp.MatrixBase):
        value = sp.ImmutableMatrix(value)
    if isinstance(value, sp.Basic):
        symbols = value.atoms(sp.MatrixSymbol) | value.free_symbols
        named = [each for each in symbols if isinstance(each, sp.Symbol | sp.MatrixSymbol)]
        letters = frozenset(Letter(letter_tex(each.name), each) for each in named)
        tex = sympy_tex(value)
        return Written(value, tex, _precedence(value, tex), letters)
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return written(sp.Rational(int(value.numerator), int(value.denominator)))
    if isinstance(value, float) and math.isfinite(value):
        return _decimal(float(value))
    if hasattr(value, "sizes") and hasattr(value, "tex"):  # made by indexed or entries
        raise NotationError(f"{value} needs an index in square brackets, such as [i].")
    raise NotationError(
        f"Expected a formula or a number, but got the {type(value).__name__} {value!r:.60}. "
        "Build formulas, without quotes, from letters made by scalar, vector and matrix."
    )


def meaning(value: Any) -> sp.Basic:
    """The SymPy expression that a formula, a number or a SymPy expression stands for."""
    return value if isinstance(value, sp.Basic) else written(value).expr


def hypotheses(given: Any) -> tuple[Any, ...]:
    """One hypothesis or several, as a tuple."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    items = tuple(given) if several else (given,)
    if any(isinstance(item, bool) for item in items):
        raise NotationError("Write a given equation as equal(lhs, rhs). Python's == is not one.")
    return items


def in_prose(formulas: Iterable[Any]) -> str:
    """Formulas as part of a sentence, each once: "$a$, $b$ and $c$"."""
    return listed(list(dict.fromkeys(f"${written(each).tex}$" for each in formulas)))


def _decimal(value: float) -> Written:
    """Read 0.1 as one tenth, and Python's 1 / 3 as one third."""
    meant = exact(sp.Float(value))
    if meant != Fraction(repr(value)) or "e" in repr(value):
        return written(meant)
    precedence = Precedence.NEGATIVE if repr(value).startswith("-") else Precedence.ATOM
    return Written(sp.Rational(meant), repr(value), precedence)


def _precedence(expr: sp.Basic, tex: str) -> Precedence:
    """The precedence of a plain SymPy expression as it is printed, erring towards brackets."""
    is_open = expr.has(sp.Sum, sp.Product, sp.Integral, sp.Derivative)
    if len(terms(tex)) > 1 or (is_open and tex.startswith("-")):
        return Precedence.SUM
    if tex.startswith("-"):
        return Precedence.NEGATIVE
    if is_open:
        return Precedence.OPERATOR
    single = (sp.Atom, sp.MatrixSymbol, sp.Indexed, sp.Identity, sp.ZeroMatrix, sp.Trace)
    if isinstance(expr, sp.Rational) and not expr.is_Integer:
        return Precedence.FRACTION
    if isinstance(expr, (sp.MatrixBase, sp.BlockMatrix)):
        return Precedence.ATOM
    if isinstance(expr, single):
        return Precedence.POWER if re.search(r"[\^']", tex) else Precedence.ATOM
    if isinstance(expr, (sp.Pow, sp.MatPow, sp.Transpose, sp.Function)):
        return Precedence.FRACTION
    return Precedence.PRODUCT
