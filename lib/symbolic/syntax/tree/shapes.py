"""The checks that a node makes of the shapes of its parts."""

from __future__ import annotations

from lib.symbolic.errors import NotationError, ShapeError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree.base import Shape, Written


def described(formula: Written) -> str:
    """A formula with its shape, for a message."""
    shape = " × ".join(map(repr, map(t.written, formula.shape))) or "a scalar"
    return f"{formula!r:.80} ({shape})"


def common_shape(first: Written, second: Written, verb: str) -> Shape:
    """The shape of two formulas, which must agree."""
    if first is t.ZERO or second is t.ZERO or (first.is_number and second.is_number):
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


def require_substitutable(olds: tuple[Written, ...], news: tuple[Written, ...]) -> None:
    for old, new in zip(olds, news, strict=True):
        common_shape(old, new, "substitute between")


def require_places(owner: Written, places: tuple[Written, ...], sizes: Shape) -> None:
    if len(places) != len(sizes):
        raise NotationError(f"{owner} takes {len(sizes)} indices, not {len(places)}.")
    for place, size in zip(places, sizes, strict=True):
        match place:
            case t.Index(size=own) if own != size:
                raise ShapeError(f"{place} runs to {own}, but an index here must run to {size}.")
            case t.Index():
                pass
            case t.Dimension() if t.size_symbol(place) == size:
                pass
            case t.Number(k) if (
                k.denominator == 1 and k >= 1 and not (size.is_Integer and k > size)
            ):
                pass
            case _:
                raise NotationError(f"{place} is no index of {owner}, which runs from 1 to {size}.")
