"""A general formula at one size or on one data set."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp
from scipy import special

from lib.symbolic.calculus import functions, nodes, sums
from lib.symbolic.calculus.arithmetic import Term, Undefined, Value, exact
from lib.symbolic.calculus.expansion import Expansion
from lib.symbolic.calculus.letters import Table
from lib.symbolic.calculus.operators import Reader
from lib.symbolic.calculus.polynomials import (
    BUDGET,
    GUARDS,
    LETTERS,
    Atom,
    Kind,
    Poly,
    Slot,
    fresh,
    mentions,
)
from lib.symbolic.calculus.scope import common_shape, scope_of
from lib.symbolic.protocol import Budget, Claim, Undecided
from lib.symbolic.written import NotationError, Written, meaning, written

_SECONDS = 10.0
_LARGEST_ARRAY = 50_000_000
_FUNCTIONS = {functions.NORMAL_CDF: special.ndtr, sp.gamma: special.gamma}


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
    scope = scope_of(Claim(expr, sp.S.Zero))
    if missing := [key for key in (*scope.sizes, *scope.free) if key not in whole]:
        raise NotationError(f"Give a whole number for {', '.join(map(str, missing))}.")
    bases = {entry.base.label: entry.base for entry in expr.atoms(sp.Indexed)}

    def lookup(letter: sp.Basic, cell: tuple[int, ...]) -> Value:
        place = map(sp.Integer, sorted(cell) if scope.is_symmetric(letter) else cell)
        if letter.is_Matrix:
            return Term("leaf", nodes.Cell(letter.subs(whole), *place))
        return Term("leaf", sp.Indexed(bases[letter], *place) if cell else letter)

    # A defined letter must be opened if something is to be done to what it stands for.
    opens = expr.has(nodes.Partial, nodes.At, nodes.Mean, sp.Derivative, sp.Subs)
    try:
        value = (Expansion if opens else _KeepingLetters)(whole, lookup, Budget(_SECONDS)).value(
            expr
        )
    except (Undecided, Undefined) as obstacle:
        reason = str(obstacle) or "it is not defined at these sizes"
        raise NotationError(f"The formula cannot be written out: {reason}.") from None
    return written(exact(value))


class _KeepingLetters(Expansion):
    def _defined(self, expr: nodes.Defined) -> Value:
        body, own, places, name = expr.args
        if self._needs_sizes(body):
            return super()._defined(expr)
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
    expr, arrays = meaning(formula), _Arrays(data)
    BUDGET.set(Budget(_SECONDS))
    try:
        scope = scope_of(Claim(expr, sp.S.Zero))
        if scope.free:
            raise Undecided(f"it has the free index {next(iter(scope.free))}; use `entrywise`")
        shape = common_shape(expr, sp.S.Zero)
        cell = [1 if size == 1 else fresh(size) for size in shape]
        reader = Reader(scope)
        poly = reader.entry(expr, *cell, at={}) if expr.is_Matrix else reader.read(expr, {})
        slots = [slot for slot in cell if isinstance(slot, Slot)]
        lengths = [arrays.length(slot.size) for slot in slots]
        with np.errstate(all="ignore"):
            value = arrays.poly(
                poly, dict(zip(slots, np.indices(lengths, sparse=True), strict=True))
            )
    except Undecided as obstacle:
        raise NotationError(f"The formula cannot be evaluated: {obstacle}.") from None
    if not np.isfinite(value).all():
        raise ValueError("On these data the formula is undefined, or a part of it overflows.")
    return np.broadcast_to(value, lengths).astype(float) if slots else float(value)


class _Arrays:
    """Evaluates a normal form, with one array axis for each index in use."""

    def __init__(self, data: Mapping[Any, Any]) -> None:
        self.values: dict[Any, Any] = {sp.pi: np.array(np.pi)}
        for key, numbers in data.items():
            letter = key.label if isinstance(key, Table) else meaning(key)
            sizes: Any = letter.shape if letter.is_Matrix else getattr(key, "sizes", ())
            if not isinstance(letter, sp.Symbol | sp.MatrixSymbol):
                raise NotationError(f"{key} is defined by a formula. Give numbers for its letters.")
            array = np.asarray(numbers, dtype=float)
            array = (
                array[:, None] if array.ndim == 1 and letter.is_Matrix and sizes[1] == 1 else array
            )
            if array.ndim != len(sizes):
                raise ValueError(f"{key} needs {len(sizes)} axes, but has the shape {array.shape}.")
            if isinstance(letter, nodes.SymmetricLabel) and not np.array_equal(array, array.T):
                raise ValueError(f"{key} was declared symmetric, but its numbers are not.")
            for name, value in [(letter, array), *zip(sizes, array.shape, strict=True)]:
                known = self.values.setdefault(
                    name, int(name) if name.is_Integer else np.array(value)
                )
                if not np.array_equal(known, value, equal_nan=True):
                    raise ValueError(f"The data for {key} make {name} both {known} and {value}.")

    def length(self, size: sp.Expr) -> int:
        return int(self._numbers(size))

    def poly(self, poly: Poly, at: dict[Slot, Any]) -> Any:
        if np.prod([float(place.size) for place in at.values()]) > _LARGEST_ARRAY:
            raise Undecided(f"its nested sums have more than {_LARGEST_ARRAY:,} terms")
        values = {atom: self._atom(atom, at) for atom in poly.atoms}
        result = 0.0
        for monomial, coefficient in poly:
            value: Any = float(coefficient)
            for atom, exponent in sorted(monomial, key=lambda each: each[0].kind in GUARDS):
                factor = values[atom] ** float(exponent)
                # A term that a guard rules out need not be defined.
                value = np.where(factor, value, 0.0) if atom.kind in GUARDS else value * factor
            result = result + value
        return np.asarray(result)

    def _numbers(self, letter: Any) -> Any:
        letter = letter[0] if isinstance(letter, sums.Symmetric) else letter
        if letter not in self.values:
            raise Undecided(f"the data give no value for {letter}")
        return self.values[letter]

    def _atom(self, atom: Atom, at: dict[Slot, Any]) -> Any:
        places = [at[place] if isinstance(place, Slot) else place - 1 for place in atom.places]
        if atom.kind in LETTERS:
            return self._numbers(atom.label)[tuple(places)]
        if atom.kind == Kind.SUM:
            (slot,) = atom.label
            used = {each: at[each][..., None] for each in at if each in mentions(atom)}
            length = self.length(slot.size)
            terms = self.poly(atom.inner[0], used | {slot: np.arange(length)})
            return terms.sum(axis=-1)
        if atom.kind in _SIMPLE:
            return _SIMPLE[atom.kind](*places, *(self.poly(inner, at) for inner in atom.inner))
        if atom.kind == Kind.CALL and atom.label[0] in _FUNCTIONS:
            return _FUNCTIONS[atom.label[0]](self.poly(atom.inner[0], at))
        if atom.kind == Kind.CALL and atom.label[0] == sp.polygamma:
            return special.polygamma(atom.label[1][0], self.poly(atom.inner[0], at))
        raise Undecided("it holds an inverse, an integral or an unspecified function")


_SIMPLE: dict[Kind, Any] = {
    Kind.POSITION: lambda place: place + 1,
    Kind.SAME: np.equal,
    Kind.BEFORE: np.less,
    Kind.GROUP: np.asarray,
    Kind.EXP: np.exp,
    Kind.LOG: np.log,
}
