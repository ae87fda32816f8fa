"""The value of a normal form on data, in floating point."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp
from scipy import special

from lib.symbolic.calculus import functions, nodes, sums
from lib.symbolic.calculus.letters import Table
from lib.symbolic.calculus.polynomials import (
    GUARDS,
    LETTERS,
    Atom,
    Kind,
    Poly,
    Slot,
    mentions,
)
from lib.symbolic.protocol import Undecided
from lib.symbolic.written import NotationError, meaning

_LARGEST_ARRAY = 50_000_000
_FUNCTIONS = {functions.NORMAL_CDF: special.ndtr, sp.gamma: special.gamma}
_SIMPLE: dict[Kind, Any] = {
    Kind.POSITION: lambda place: place + 1,
    Kind.SAME: np.equal,
    Kind.BEFORE: np.less,
    Kind.GROUP: np.asarray,
    Kind.EXP: np.exp,
    Kind.LOG: np.log,
}


class Arrays:
    """Evaluates a normal form, with one array axis for each index in use."""

    def __init__(self, data: Mapping[Any, Any]) -> None:
        self.values: dict[Any, Any] = {sp.pi: np.array(np.pi)}
        for key, numbers in data.items():
            letter, sizes = _letter_and_sizes(key)
            array = np.asarray(numbers, dtype=float)
            if array.ndim == 1 and letter.is_Matrix and sizes[1] == 1:
                array = array[:, None]
            if array.ndim != len(sizes):
                raise ValueError(f"{key} needs {len(sizes)} axes, but has the shape {array.shape}.")
            _require_as_declared(key, letter, array)
            for name, value in [(letter, array), *zip(sizes, array.shape, strict=True)]:
                known = int(name) if name.is_Integer else self.values.setdefault(name, value)
                if not np.array_equal(known, value, equal_nan=True):
                    raise ValueError(f"The data for {key} make {name} both {known} and {value}.")

    def value(self, poly: Poly, slots: list[Slot]) -> np.ndarray:
        """The values of a polynomial, with one axis for each of its free indices."""
        lengths = [int(self._numbers(slot.size)) for slot in slots]
        at = dict(zip(slots, np.indices(lengths, sparse=True), strict=True))
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._poly(poly, at), lengths).astype(float)

    def _poly(self, poly: Poly, at: dict[Slot, Any]) -> Any:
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
            numbers = np.asarray(self._numbers(atom.label))
            if numbers.ndim != len(places):
                raise Undecided(f"the data for {atom.label} do not have {len(places)} axes")
            for place, length in zip(atom.places, numbers.shape, strict=True):
                if isinstance(place, int) and not 1 <= place <= length:
                    raise Undecided(f"an index is {place}, but the data run from 1 to {length}")
            return numbers[tuple(places)]
        if atom.kind == Kind.SUM:
            (slot,) = atom.label
            used = {each: at[each][..., None] for each in at if each in mentions(atom)}
            length = int(self._numbers(slot.size))
            terms = self._poly(atom.inner[0], used | {slot: np.arange(length)})
            return terms.sum(axis=-1)
        if atom.kind in _SIMPLE:
            return _SIMPLE[atom.kind](*places, *(self._poly(inner, at) for inner in atom.inner))
        if atom.kind == Kind.CALL and atom.label[0] in _FUNCTIONS:
            return _FUNCTIONS[atom.label[0]](self._poly(atom.inner[0], at))
        if atom.kind == Kind.CALL and atom.label[0] == sp.polygamma:
            return special.polygamma(atom.label[1][0], self._poly(atom.inner[0], at))
        raise Undecided("it holds an inverse, an integral or an unspecified function")


def _letter_and_sizes(key: Any) -> tuple[sp.Basic, tuple[sp.Expr, ...]]:
    is_table = isinstance(key, Table)
    letter = key.label if is_table else meaning(key)
    if not isinstance(letter, sp.Symbol | sp.MatrixSymbol) or (is_table and key.definition):
        raise NotationError(
            f"{key} is an entry, or is defined by a formula. "
            "Give numbers for whole letters, as in {y: [1, 2, 3]}."
        )
    return letter, letter.shape if letter.is_Matrix else key.sizes if is_table else ()


def _require_as_declared(key: Any, letter: sp.Basic, array: np.ndarray) -> None:
    """Refuse numbers that belie a declaration, on which the normal form relies.

    The ends of a range are let through, since a number close to one can round to it.
    """
    belied = {
        "symmetric": isinstance(letter, nodes.SymmetricLabel)
        and not np.array_equal(array, array.T),
        "between 0 and 1": isinstance(letter, nodes.Chance) and abs(array - 0.5) > 0.5,
        "positive": letter.is_positive and array < 0,
        "non-negative": letter.is_nonnegative and array < 0,
        "whole": letter.is_integer and array > np.floor(array),
    }
    for declared, wrong in belied.items():
        if np.any(wrong):
            raise ValueError(f"{key} was declared {declared}, but its numbers are not.")
