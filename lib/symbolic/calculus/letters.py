"""Indices, and the letters that carry them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from lib.symbolic import shapes
from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.scope import free_indices
from lib.symbolic.latex import bracketed
from lib.symbolic.notation import equal, scalar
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

_PAIR_SIGN = re.compile(r"\\(?:sum|prod)_\{(\S+) < (\S+)(?:\} | :)")


class Comparison(Written):
    """A condition on indices, for a sum or as a hypothesis."""

    def __bool__(self) -> bool:
        raise NotationError(
            "Python would keep only one comparison of j < k < m, or of two joined by `and` or "
            "`or`. List them, as in given=[j < k, k < m] or total(f, k, where=[j < k, k < m])."
        )


class IndexLetter(Written):
    """An index. ``j < k``, ``j > k`` and ``j != k`` are conditions."""

    def __lt__(self, other: Any) -> Written:
        return self._compared(sp.Lt, "<", other)

    def __gt__(self, other: Any) -> Written:
        return self._compared(sp.Gt, ">", other)

    def __ne__(self, other: Any) -> Written:  # type: ignore[override]
        return self._compared(sp.Ne, r"\ne", other)

    def _compared(self, relation: type[sp.Rel], sign: str, other: Any) -> Written:
        _require_range(other, self.expr.size)
        other = written(other)
        expr = relation(self.expr, other.expr, evaluate=False)
        tex = f"{self.tex} {sign} {other.tex}"
        return Comparison(expr, tex, Precedence.SUM, distinct_letters([self, other]))


@dataclass(frozen=True, repr=False)
class Table:
    """A letter that takes indices in square brackets, counted from 1."""

    tex: str
    sizes: tuple[sp.Expr, ...]
    letters: frozenset[Letter]
    label: sp.Basic
    build: Callable[..., sp.Basic]
    has_rows: bool = False
    definition: Written | None = None

    def __getitem__(self, key: Any) -> Written:
        places = key if isinstance(key, tuple) else (key,)
        is_row = self.has_rows and len(places) == 1
        if len(places) != len(self.sizes) and not is_row:
            raise NotationError(f"{self} takes {len(self.sizes)} indices, not {len(places)}.")
        for place, size in zip(places, self.sizes, strict=False):
            _require_range(place, size)
        shown = [written(place) for place in places]
        name = f"{{{self.tex}}}" if "_" in self.tex else self.tex
        # A space ends a command such as \ell, and a comma keeps 1, 12 apart from 11, 2.
        texts = [place.tex for place in shown]
        separator = "," if any(text[:2].isdigit() and text[1:] for text in texts) else ""
        below = separator.join(text + " " * text.startswith("\\") for text in texts)
        tex = f"{name}_{{{below}}}"
        precedence = Precedence.POWER if "^" in self.tex else Precedence.ATOM
        entry = Written(self.build(*map(meaning, shown)), tex, precedence, self.letters)
        return compose(entry.expr, tex, precedence, entry, *shown)

    __iter__ = None  # or Python would try x[0], x[1], ... without end

    def __repr__(self) -> str:
        return repr(Written(self.label, self.tex))


def indices(names: str, size: Any) -> Any:
    """Indices that run from 1 to a dimension. A claim is checked at every value of a free index.

    Examples
    --------
    >>> from lib.symbolic import dimensions
    >>> j, k = indices("j k", dimensions("J"))
    >>> j != k
    j ≠ k
    """
    length = _dimension(size)
    made = []
    for name in names.replace(",", " ").split():
        tex, index = scalar(name).tex, nodes.Index(name, length)
        made.append(IndexLetter(index, tex, Precedence.ATOM, frozenset({Letter(tex, index)})))
    return made[0] if len(made) == 1 else tuple(made)


def indexed(name: str, *sizes: Any, symmetric: bool = False, **assumptions: bool) -> Table:
    """Real numbers with one index for each size, and any of SymPy's assumptions.

    Examples
    --------
    >>> from lib.symbolic import dimensions
    >>> J = dimensions("J")
    >>> j, k = indices("j k", J)
    >>> N = indexed("N", J, J, symmetric=True, nonnegative=True)
    >>> N[j, k]
    N_jk
    """
    lengths = tuple(map(_dimension, sizes))
    if not lengths or (symmetric and lengths != (lengths[0],) * 2):
        raise NotationError("Give a size for each index, and two equal ones for a symmetric table.")
    kind = nodes.SymmetricLabel if symmetric else sp.Symbol
    tex = scalar(name, **assumptions).tex
    label = kind(name, **({"real": True} | assumptions))
    base = sp.IndexedBase(label, shape=lengths)
    return Table(tex, lengths, _subscripted(tex, base), label, lambda *at: sp.Indexed(base, *at))


def entries(matrix: Any, name: str | None = None) -> Table:
    r"""The entries of a vector or matrix, shown as `name` if one is given.

    For a matrix, ``x[i, k]`` is an entry and ``x[i]`` is row i stood up as a column.

    Examples
    --------
    >>> from lib.symbolic import dimensions, matrix, vector
    >>> n, p = dimensions("n p")
    >>> x, i = entries(matrix("X", n, p), "x"), indices("i", n)
    >>> x[i].T * vector("beta", p)
    x_i' β
    """
    whole = written(matrix)
    if not whole.shape:
        raise NotationError(f"{whole} is a scalar, so it has no entries.")
    rows, columns = whole.shape

    def build(row: sp.Basic, column: sp.Basic | None = None) -> sp.Basic:
        if column is not None or columns == 1:
            return nodes.Cell(whole.expr, row, sp.S.One if column is None else column)
        along = nodes.Index("(along)", columns)
        return nodes.Entrywise(nodes.Cell(whole.expr, row, along), along, sp.S.One)

    tex = whole.at(Precedence.ATOM) if name is None else scalar(name).tex
    sizes = (rows,) if columns == 1 else (rows, columns)
    letters = whole.letters | _subscripted(tex, whole.expr)
    return Table(tex, sizes, letters, whole.expr, build, has_rows=True)


def define_indexed(name: str, formula: Any, *own: Any) -> Table:
    """A letter with indices that is shown as itself and checked as the formula.

    Examples
    --------
    >>> from lib.symbolic import dimensions, exp
    >>> J = dimensions("J")
    >>> j, k = indices("j k", J)
    >>> theta = define_indexed("theta", exp(indexed("beta", J)[j]), j)
    >>> theta[k], theta.definition
    (θ_k, θ_j = e^β_j)
    """
    body, tex = written(formula), scalar(name).tex
    bound = bound_indices(own, body)
    if loose := free_indices(body.expr) - set(bound):
        raise NotationError(
            f"The formula also has the index {loose.pop()}; list it after the others."
        )

    def build(*at: sp.Basic) -> sp.Basic:
        return each_entry(
            body.expr, lambda x: nodes.Defined(x, sp.Tuple(*bound), sp.Tuple(*at), Str(tex))
        )

    inside = {each._replace(hidden=True) for each in body.letters if each.expr not in bound}
    parts = tex, tuple(index.size for index in bound), _subscripted(tex, body.expr) | inside
    definition = equal(Table(*parts, body.expr, build)[own], body)
    return Table(*parts, body.expr, build, definition=definition)


def entrywise(formula: Any, *over: Any) -> Written:
    """The vector (one index) or matrix (two) whose entries are the formula.

    Examples
    --------
    >>> from lib.symbolic import dimensions
    >>> n = dimensions("n")
    >>> i = indices("i", n)
    >>> entrywise(indexed("y", n)[i] ** 2, i).shape
    (n, 1)
    """
    body = number(formula)
    bound = bound_indices(over, body)
    if len(bound) > 2:
        raise NotationError("A vector has one index and a matrix has two.")
    expr = nodes.Entrywise(body.expr, *[*bound, sp.S.One][:2])
    tex = f"{bracketed(body.tex, '[]')}_{{{', '.join(index.tex for index in over)}}}"
    return compose(expr, tex, Precedence.ATOM, body, *over)


def probability(name: str) -> Written:
    """A number strictly between 0 and 1, so that both it and 1 minus it have logarithms."""
    letter, tex = nodes.Chance(name, positive=True), scalar(name).tex
    return Written(letter, tex, scalar(name).precedence, frozenset({Letter(tex, letter)}))


def number(formula: Any) -> Written:
    """A formula as a scalar, which it must be unless it is 1 x 1."""
    formula = written(formula)
    if not shapes.is_number(formula.expr):
        raise shapes.ShapeError(f"A scalar is needed here, unlike {shapes.named(formula)}.")
    return compose(shapes.as_scalar(formula.expr), formula.tex, formula.precedence, formula)


def each_entry(expr: sp.Basic, operation: Callable[[sp.Basic], sp.Basic]) -> sp.Basic:
    """Apply an operation on scalars to a scalar, or to each entry of a matrix."""
    if shapes.is_number(expr):
        return operation(shapes.as_scalar(expr))
    row, column = axes(*expr.shape)
    return nodes.Entrywise(operation(nodes.Cell(expr, row, column)), row, column)


def axes(rows: sp.Expr, columns: sp.Expr) -> list[sp.Expr]:
    """Indices for the rows and columns of a matrix, with names that nobody would choose."""
    named = zip(("(row)", "(column)"), map(sp.sympify, (rows, columns)), strict=True)
    return [size if size == 1 else nodes.Index(name, size) for name, size in named]


def bound_indices(given: Iterable[Any], body: Written) -> list[nodes.Index]:
    """The meanings of one or more different indices, which are about to run over a formula."""
    found = [meaning(each) for each in given]
    if not found or len({x for x in found if isinstance(x, nodes.Index)}) < len(found):
        raise NotationError("Name one or more different indices here, each made by `indices`.")
    # On the page, an inner sum over j < k seems to hold the outer index fixed. The exception is
    # a derivative of such a sum, for which the slides use the same letters again.
    paired = {tex for pair in _PAIR_SIGN.findall(body.tex) for tex in pair}
    for index in found:
        if written(index).tex in paired and r"\partial" not in body.tex:
            raise NotationError(
                f"The inner sum or product already runs over {index}, as one of a pair. To run "
                "over one index of j < k alone, name it, as in total(f, j, where=j < k)."
            )
    return found


def require_every_entry(expr: sp.Basic, shown: Written) -> None:
    """Refuse anything but a letter, or an entry whose indices let it stand for all the others."""
    letter, places = nodes.letter_and_indices(expr)
    sizes = letter.shape if letter.is_Matrix else [None] * len(places)
    own = [place for place, size in zip(places, sizes, strict=False) if size != 1]
    is_general = len({place for place in own if isinstance(place, nodes.Index)}) == len(own)
    if not (isinstance(letter, sp.Symbol | sp.MatrixSymbol) and is_general and not expr.is_Matrix):
        raise NotationError(f"Expected a letter, or an entry such as y[i], but got {shown}.")


def _require_range(place: Any, size: sp.Expr) -> None:
    """Refuse an index that does not run over this size."""
    index = meaning(place)
    if isinstance(index, nodes.Index) and index.size != size:
        raise NotationError(f"{index} runs to {index.size}, but an index here must run to {size}.")
    if not (isinstance(index, nodes.Index) or (index.is_Integer and index >= 1)):
        raise NotationError(f"An index is made by `indices` or is 1, 2, ..., unlike {place}.")


def _dimension(size: Any) -> sp.Symbol:
    length = meaning(size)
    if not (length.is_Symbol and length.is_integer and length.is_positive):
        raise NotationError(
            f"The size must be a letter made by `dimensions`, unlike {size}. "
            "To see a formula at an explicit size, use `written_out`."
        )
    return length


def _subscripted(tex: str, expr: sp.Basic) -> frozenset[Letter]:
    """The letter with its subscripts, which may stand beside the same letter without them."""
    return frozenset({Letter(rf"{{{tex}}}_{{\cdot}}", expr)})
