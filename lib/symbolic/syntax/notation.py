"""The letters from which formulas are written in Python, and the operations on matrices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import sympy as sp

from lib.symbolic.errors import NotationError, ShapeError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.distinct import require_distinct
from lib.symbolic.syntax.from_sympy import Subscriptable, properties_of
from lib.symbolic.syntax.names import spelling
from lib.symbolic.syntax.to_sympy import to_sympy
from lib.symbolic.syntax.tree import Written, written
from lib.symbolic.syntax.walk import free_indices, walk

Kind = Literal["random", "constant", "design"] | None


def dimensions(names: str) -> Any:
    """Positive whole numbers, such as the counts of rows and columns.

    One name gives one formula, and several give a tuple.

    Examples
    --------
    >>> n, p = dimensions("n p")
    >>> n - p
    n - p
    """
    return _one_or_several([t.Dimension(spelling(name)) for name in _split(names)])


def scalar(name: str, *, kind: Kind = None, **properties: bool) -> Written:
    r"""A real number.

    Parameters
    ----------
    name : str
        A letter, a Greek name (``"beta_1"``) or LaTeX (``r"\hat\beta"``).
    kind : {"random", "constant"}, optional
        Matters only to moments and limits. The checker asks for it rather than guess.
    properties : keywords set to True
        Any of positive, nonnegative, negative, nonpositive, nonzero, integer and binary.

    Examples
    --------
    >>> scalar("sigma", positive=True) ** 2
    σ^2
    """
    found = _properties(properties)
    if found == {"integer", "positive"} and kind is None:
        return t.Dimension(spelling(name))
    return t.Letter(spelling(name), (), _kind(kind), found)


def scalars(names: str, *, kind: Kind = None, **properties: bool) -> Any:
    """Several real numbers, whose names are separated by spaces or commas."""
    return _one_or_several([scalar(name, kind=kind, **properties) for name in _split(names)])


def probability(name: str, *, kind: Kind = None) -> Written:
    """A number strictly between 0 and 1, so that both it and 1 minus it have logarithms."""
    return scalar(name, kind=kind, probability=True)


def matrix(name: str, rows: Any, columns: Any, kind: Kind = None, **properties: bool) -> Written:
    """A matrix of any size.

    Parameters
    ----------
    name : str
    rows, columns : dimension or int
    kind : {"random", "constant"}, optional
        As for `scalar`. "design" means "random": a design is known only once we condition on it.
    properties : keywords set to True
        Any of symmetric, idempotent, diagonal, orthogonal, invertible, full_rank (of the columns),
        positive_definite, positive_semidefinite and the like. One of `scalar` holds of each entry.

    Examples
    --------
    >>> X = matrix("X", *dimensions("n p"), full_rank=True)
    >>> (X.T * X).shape
    (p, p)
    """
    found = _properties(properties, t.MATRIX_PROPERTIES)
    letter = t.Letter(spelling(name), (_size(rows), _size(columns)), _kind(kind), found)
    for adjective in found:
        t.Property(letter, adjective)  # refuses a shape that cannot have it
    return letter


def vector(name: str, rows: Any, kind: Kind = None, **properties: bool) -> Written:
    """A column vector. See `matrix` for the parameters."""
    return matrix(name, rows, 1, kind, **properties)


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

    def entry(i: int, j: int) -> Written:
        place = i if columns == 1 else f"{i}{comma}{j}"
        return scalar(f"{spelling(name)}_{{{place}}}")

    return blocks([[entry(i + 1, j + 1) for j in range(columns)] for i in range(rows)])


def indices(names: str, size: Any) -> Any:
    """Indices that run from 1 to a dimension. A claim is checked at every value of a free index.

    Examples
    --------
    >>> j, k = indices("j k", dimensions("J"))
    >>> j != k
    j ≠ k
    """
    return _one_or_several([t.Index(spelling(name), _range(size)) for name in _split(names)])


def indexed(name: str, *sizes: Any, kind: Kind = None, **properties: bool) -> Written:
    """Real numbers with one index for each size. A table may be symmetric; see also `scalar`.

    Examples
    --------
    >>> J = dimensions("J")
    >>> j, k = indices("j k", J)
    >>> N = indexed("N", J, J, symmetric=True, nonnegative=True)
    >>> N[j, k]
    N_jk
    """
    ranges, found = tuple(map(_range, sizes)), _properties(properties, ("symmetric",))
    if not ranges or ("symmetric" in found and ranges != (ranges[0],) * 2):
        raise NotationError("Give a size for each index, and two equal ones for a symmetric table.")
    return t.Letter(spelling(name), (), _kind(kind), found, ranges)


@dataclass(frozen=True, repr=False)
class Entries(Subscriptable):
    """A vector or matrix that takes indices in square brackets, counted from 1."""

    matrix: Written
    name: str | None

    __iter__ = None  # or Python would try x[0], x[1], ... without end

    def __getitem__(self, key: Any) -> Written:
        return t.Entry(self.matrix, t.as_places(key), self.name)

    def __repr__(self) -> str:
        return repr(t.Letter(self.name) if self.name else self.matrix)


def entries(matrix: Any, name: str | None = None) -> Entries:
    """The entries of a vector or matrix, shown as `name` if one is given.

    For a matrix, ``x[i, k]`` is an entry and ``x[i]`` is row i stood up as a column.

    Examples
    --------
    >>> n, p = dimensions("n p")
    >>> x, i = entries(matrix("X", n, p), "x"), indices("i", n)
    >>> x[i].T * vector("beta", p)
    x_i' β
    """
    whole = written(matrix)
    if not whole.shape:
        raise NotationError(f"{whole} is a scalar, so it has no entries.")
    is_own = name is None or spelling(name) == getattr(whole, "name", None)
    return Entries(whole, None if is_own else spelling(name or ""))


def define(name: str, formula: Any) -> t.Defined:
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
    letter = t.Defined(spelling(name), written(formula))
    require_distinct([letter])
    return letter


def define_indexed(name: str, formula: Any, *own: Any) -> t.Defined:
    """A letter with indices that is shown as itself and checked as the formula.

    Examples
    --------
    >>> J = dimensions("J")
    >>> j, k = indices("j k", J)
    >>> theta = define_indexed("theta", indexed("beta", J)[j] ** 2, j)
    >>> theta[k], theta.definition
    (θ_k, θ_j = β_j^2)
    """
    body = written(formula)
    family = t.Defined(spelling(name), body, running(own, body))
    if loose := free_indices(family):
        raise NotationError(f"The formula also has the index {loose[0]}; list it after the others.")
    require_distinct([family])
    return family


def entrywise(formula: Any, *over: Any) -> Written:
    """The vector (one index) or matrix (two) whose entries are the formula.

    Examples
    --------
    >>> n = dimensions("n")
    >>> i = indices("i", n)
    >>> entrywise(indexed("y", n)[i] ** 2, i).shape
    (n, 1)
    """
    body = written(formula)
    return t.Entrywise(body, running(over, body))


def identity(size: Any) -> Written:
    """The identity matrix."""
    return t.identity(_size(size))


def zeros(rows: Any, columns: Any = 1) -> Written:
    """A vector or matrix of zeros."""
    return t.zeros(_size(rows), _size(columns))


def ones(rows: Any, columns: Any = 1) -> Written:
    """A vector or matrix of ones."""
    return t.Filled("ones", (_size(rows), _size(columns)))


def inv(formula: Any) -> Written:
    """The inverse. A proof lists every inverse that it assumed to exist."""
    return written(formula) ** -1


def tr(formula: Any) -> Written:
    """The trace, which is a scalar."""
    return t.Call("tr", written(formula))


def det(formula: Any) -> Written:
    """The determinant."""
    return t.Call("det", written(formula))


def rank(formula: Any) -> Written:
    """The number of linearly independent columns."""
    return t.Call("rank", written(formula))


def diag(formula: Any) -> Written:
    """The diagonal matrix with a column vector on its diagonal."""
    return t.Call("diag", written(formula))


def norm(formula: Any) -> Written:
    """The length of a column vector."""
    return t.Call("norm", written(formula))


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
    return t.Blocks(tuple(tuple(map(written, row)) for row in rows))


def group(formula: Any) -> Written:
    """Show brackets that Python would drop, as in ``group(A * B) * C``."""
    return t.Group(written(formula))


def underbrace(formula: Any, label: Any) -> Written:
    """Put a label under part of a formula.

    The label is a formula or text with ``$math$``. Like a step's reason, it is a remark to the
    reader and is not checked.
    """
    return t.Group(written(formula), label if isinstance(label, str) else written(label))


def running(given: Sequence[Any], body: Written) -> tuple[t.Index, ...]:
    """One or more different indices, which are about to run over a formula."""
    found = tuple(dict.fromkeys(each for each in given if isinstance(each, t.Index)))
    if not found or len(found) < len(given):
        raise NotationError("Name one or more different indices here, each made by `indices`.")
    # On the page, an inner sum over j < k seems to hold the outer index fixed. The exception is
    # a derivative of such a sum, for which the slides use the same letters again.
    plain = t.Add | t.Multiply | t.Negative | t.Divide | t.Group | t.Repeated
    for part in walk(body, into=lambda x: x.children if isinstance(x, plain) else ()):
        if isinstance(part, t.Repeated) and part.over[1:] and (both := set(found) & {*part.over}):
            raise NotationError(
                f"The inner sum or product already runs over {both.pop()}, as one of a pair. To "
                "run over one index of j < k alone, name it, as in total(f, j, where=j < k)."
            )
    return found


def _split(names: str) -> list[str]:
    is_text = isinstance(names, str) and names.isprintable()
    separate = names.replace(",", " ").split() if is_text else []
    return separate or [names]  # which `spelling` then refuses


def _one_or_several(made: Sequence[Written]) -> Any:
    return made[0] if len(made) == 1 else tuple(made)


def _kind(kind: Kind) -> t.Kind:
    if kind not in (None, "random", "constant", "design"):
        raise NotationError(f'kind must be "random" or "constant", not {kind!r}.')
    return "random" if kind == "design" else kind


def _properties(given: dict[str, bool], of_matrices: Sequence[str] = ()) -> frozenset[str]:
    """The adjectives that some keywords declare. Signs follow SymPy, as in ``negative=False``."""
    words = {word.replace("_", " "): value for word, value in given.items()}
    allowed = (*t.ENTRY_PROPERTIES, *of_matrices)
    if unknown := [word for word in words if word not in (*allowed, "real", "finite")]:
        raise NotationError(
            f"There is no property called {unknown[0]} here. There are "
            f"{', '.join(word.replace(' ', '_') for word in allowed)}."
        )
    signs = {word: words.pop(word) for word in (*t.SIGNS, "real", "finite") if word in words}
    try:
        symbol = sp.Symbol("x", **({"real": True} | signs))
    except ValueError:
        raise NotationError(f"No real number has all of {signs}.") from None
    return properties_of(symbol) | {word for word, value in words.items() if value}


def _size(value: Any) -> t.Size:
    parts = list(walk(written(value)))
    kinds = t.Dimension | t.Number | t.Add | t.Multiply | t.Negative | t.Power | t.Defined | t.Group
    if all(isinstance(part, kinds) for part in parts):
        size = sp.expand(to_sympy(parts[0]).doit())
        if size.is_integer and size.is_positive is not False:
            return size
    raise ShapeError(f"A size is a positive whole number or a dimension, unlike {value}.")


def _range(size: Any) -> t.Size:
    if not isinstance(dimension := written(size), t.Dimension):
        raise NotationError(
            f"The size must be a letter made by `dimensions`, unlike {size}. "
            "To see a formula at an explicit size, use `written_out`."
        )
    return t.size_symbol(dimension)
