"""A general formula at one size or on one data set."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from lib.symbolic.calculus import arithmetic, nodes
from lib.symbolic.calculus.arithmetic import Term, Undefined, Value, exact
from lib.symbolic.calculus.arrays import Arrays
from lib.symbolic.calculus.expansion import Expansion
from lib.symbolic.calculus.operators import Reader
from lib.symbolic.calculus.polynomials import (
    BUDGET,
    Slot,
    fresh,
)
from lib.symbolic.calculus.scope import Scope, common_shape, scope_of
from lib.symbolic.protocol import Budget, Claim, Undecided
from lib.symbolic.written import NotationError, Written, meaning, written

_SECONDS = 10.0


def written_out(formula: Any, sizes: Mapping[Any, int]) -> Written:
    """The formula with its sums written term by term, at given dimensions and free indices.

    Examples
    --------
    >>> from lib.symbolic import dimensions, indexed, indices, total
    >>> n = dimensions("n")
    >>> i = indices("i", n)
    >>> written_out(total(indexed("y", n)[i], i), {n: 3})
    y_1 + y_2 + y_3
    """
    expr, whole = meaning(formula), {meaning(key): value for key, value in sizes.items()}
    if expr.has(AppliedUndef, nodes.Area, sp.Integral):
        raise NotationError("An integral or an unspecified function cannot be written out.")
    bases = {entry.base.label: entry.base for entry in expr.atoms(sp.Indexed)}

    def lookup(letter: sp.Basic, cell: tuple[int, ...]) -> Value:
        place = map(sp.Integer, sorted(cell) if scope.is_symmetric(letter) else cell)
        if letter.is_Matrix:
            return Term("leaf", nodes.Cell(letter.subs(whole), *place))
        return Term("leaf", sp.Indexed(bases[letter], *place) if cell else letter)

    # A defined letter must be opened if something is to be done to what it stands for.
    opens = expr.has(nodes.Partial, nodes.At, nodes.Mean, sp.Derivative, sp.Subs)
    expansion = _InLetters if opens else _KeepingDefinitions
    try:
        scope = scope_of(Claim(expr, sp.S.Zero))
        _require_sizes(scope, whole)
        value = expansion(whole, lookup, Budget(_SECONDS)).value(expr)
    except (Undecided, Undefined) as obstacle:
        reason = str(obstacle) or "it is not defined at these sizes"
        raise NotationError(f"The formula cannot be written out: {reason}.") from None
    return written(exact(value))


def _require_sizes(scope: Scope, whole: dict[sp.Basic, int]) -> None:
    needed = dict.fromkeys([*scope.sizes, *scope.free, *whole])
    if missing := [key for key in needed if not isinstance(whole.get(key), Integral)]:
        raise NotationError(f"Give a whole number for {', '.join(map(str, missing))}.")
    for index, size in scope.free.items():
        if whole[index] not in scope.values(size, whole):
            raise NotationError(f"{whole[index]} is outside the range of the index {index}.")


class _InLetters(Expansion):
    """An expansion whose values are letters, which may be of either sign."""

    def logarithm(self, x: Value) -> Value:
        spread = arithmetic.log(x)
        is_valid = all(each.args[0].is_positive for each in exact(spread).atoms(sp.log))
        return spread if is_valid else Term(sp.log, x)


class _KeepingDefinitions(_InLetters):
    """An expansion that leaves a defined letter as it is, unless its formula holds a size."""

    def defined(self, expr: nodes.Defined) -> Value:
        body, own, places, name = expr.args
        if self._needs_sizes(body):
            return super().defined(expr)
        return Term("leaf", nodes.Defined(body, own, sp.Tuple(*map(self.value, places)), name))

    def _needs_sizes(self, expr: sp.Basic) -> bool:
        if isinstance(expr, nodes.Index | sp.Indexed):
            return False
        if expr in self.whole or expr.is_Matrix or isinstance(expr, nodes.Repeated):
            return True
        return any(map(self._needs_sizes, expr.args))


def evaluate(formula: Any, data: Mapping[Any, Any]) -> Any:
    """The value of a formula on data, in floating point, with its derivatives taken symbolically.

    Parameters
    ----------
    formula : formula
        A scalar, vector or matrix. Use `entrywise` to make one from a formula with free indices.
    data : mapping
        The numbers for each letter. Dimensions are read from their shapes.

    Returns
    -------
    float or ndarray
        A vector comes back with one axis.

    Examples
    --------
    >>> from lib.symbolic import dimensions, partial, vector
    >>> beta = vector("beta", dimensions("p"))
    >>> evaluate(partial(beta.T * beta, beta), {beta: [1, 2, 3]})
    array([2., 4., 6.])
    """
    expr, arrays = meaning(formula), Arrays(data)
    BUDGET.set(Budget(_SECONDS))
    try:
        scope = scope_of(Claim(expr, sp.S.Zero))
        if scope.free:
            raise Undecided(f"it has the free index {next(iter(scope.free))}; use `entrywise`")
        cell = [1 if size == 1 else fresh(size) for size in common_shape(expr, sp.S.Zero)]
        slots = [slot for slot in cell if isinstance(slot, Slot)]
        value = arrays.value(Reader(scope).entry(expr, *cell, at={}), slots)
    except Undecided as obstacle:
        raise NotationError(f"The formula cannot be evaluated: {obstacle}.") from None
    if not np.isfinite(value).all():
        raise ValueError("On these data the formula is undefined, or a part of it overflows.")
    return value if slots else float(value)
