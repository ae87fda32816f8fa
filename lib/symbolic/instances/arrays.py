"""A plain formula in NumPy. A value has one axis for each running index, then rows and columns."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import mpmath
import numpy as np
import sympy as sp

from lib.symbolic.errors import NotationError, Undecided
from lib.symbolic.prove.functions import DIGAMMA
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.from_sympy import Subscriptable
from lib.symbolic.syntax.tree import Written
from lib.symbolic.syntax.walk import free_indices

Array = Any
Axes = tuple[t.Index, ...]  # the running indices, the innermost last. Its axis comes first.
_LARGEST_ARRAY = 50_000_000
_GAMMA = np.vectorize(lambda x: math.gamma(x) if 0 < x < 171 else math.nan, otypes=[float])
_LOG_GAMMA = np.vectorize(lambda x: math.lgamma(x) if x > 0 else math.nan, otypes=[float])
_POLYGAMMA = np.vectorize(lambda k, x: mpmath.psi(k, x) if x > 0 else math.nan, otypes=[float])
_ERFC = np.vectorize(math.erfc, otypes=[float])
_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "gamma": _GAMMA,
    "factorial": lambda x: _GAMMA(x + 1),
    "normal_cdf": lambda x: _ERFC(-x / math.sqrt(2)) / 2,
    "normal_pdf": lambda x: np.exp(-(x**2) / 2) / math.sqrt(2 * math.pi),
    "tr": lambda x: np.trace(x, axis1=-2, axis2=-1)[..., None, None],
    "det": lambda x: np.linalg.det(x)[..., None, None],
    "rank": lambda x: np.linalg.matrix_rank(x)[..., None, None] * 1.0,
    "norm": lambda x: np.linalg.norm(x, axis=-2, keepdims=True),
    "diag": lambda x: x * np.eye(x.shape[-2]),
}


class Arrays:
    """Numbers for the letters, and the dimensions that their shapes give."""

    def __init__(self, data: Mapping[Any, Any]) -> None:
        self.letters: dict[Written, Array] = {}
        self.sizes: dict[sp.Expr, int] = {}
        self.memo: dict[tuple[Any, ...], Array] = {}
        for key, numbers in data.items():
            self._take(key.matrix if isinstance(key, Subscriptable) else t.written(key), numbers)

    def _take(self, letter: Written, numbers: Any) -> None:
        array = np.asarray(numbers, dtype=float)
        if isinstance(letter, t.Dimension):
            if array.ndim or array < 1 or array % 1:
                raise ValueError(f"{letter} was declared whole and positive, unlike {numbers}.")
            self._size(letter, t.size_symbol(letter), int(array))
            return
        if not isinstance(letter, t.Letter):
            raise NotationError(
                f"{letter} is an entry, or is defined by a formula. "
                "Give numbers for whole letters, as in {y: [1, 2, 3]}."
            )
        sizes = letter.sizes
        if letter.shape and letter.columns == 1 and array.ndim == len(sizes) - 1:
            array = array[..., None]
        if array.ndim != len(sizes):
            raise ValueError(f"{letter} needs {len(sizes)} axes, but has the shape {array.shape}.")
        for size, length in zip(sizes, array.shape, strict=True):
            self._size(letter, size, length)
        _require_as_declared(letter, array)
        self.letters[letter] = array if letter.shape else array[..., None, None]

    def _size(self, owner: Written, size: t.Size, length: int) -> None:
        known = int(size) if size.is_Integer else self.sizes.setdefault(size, length)
        if known != length:
            raise ValueError(
                f"The data for {owner} make {t.written(size)} both {known} and {length}."
            )

    def length(self, size: t.Size) -> int:
        if not (value := sp.sympify(size.xreplace(self.sizes))).is_Integer:
            raise Undecided(f"the data give no value for {t.written(value)}")
        return int(value)

    def result(self, formula: Written) -> Array:
        with np.errstate(all="ignore"):
            try:
                value = self.value(formula, ())
            except np.linalg.LinAlgError:
                raise ValueError("On these data a matrix that is inverted is singular.") from None
        if not np.isfinite(value).all():
            raise ValueError("On these data the formula is undefined, or a part of it overflows.")
        return np.array(value.reshape(value.shape[-2:]), dtype=float)

    def value(self, x: Written, axes: Axes) -> Array:
        key = (x, *(_depth(index, axes) for index in free_indices(x)))
        if key not in self.memo:
            extents = [*(index.size for index in free_indices(x)), *x.shape]
            if math.prod(map(self.length, extents)) > _LARGEST_ARRAY:
                raise Undecided(f"its nested sums have more than {_LARGEST_ARRAY:,} terms")
            found = self._computed(x, axes)
            while found.ndim > 2 and found.shape[0] == 1:  # so that it serves outside a sum too
                found = found[0]
            self.memo[key] = found
        return self.memo[key]

    def _computed(self, x: Written, axes: Axes) -> Array:
        def value(part: Written) -> Array:
            return self.value(part, axes)

        match x:
            case t.Number(number):
                return np.full((1, 1), float(number))
            case t.Pi():
                return np.full((1, 1), math.pi)
            case t.Dimension():
                return np.full((1, 1), float(self.length(t.size_symbol(x))))
            case t.Index(size=size):
                places = np.arange(1.0, self.length(size) + 1)
                return places.reshape(-1, *[1] * (_depth(x, axes) + 2))
            case t.Letter():
                if x not in self.letters:
                    raise Undecided(f"the data give no value for {x}")
                return self.letters[x]
            case t.Indexed(family, places):
                table = self._computed(family, axes)
                chosen = map(partial(self._place, axes=axes), places, table.shape)
                return table[tuple(each[..., 0, 0] for each in chosen)]
            case t.Entry(matrix, places):
                found = value(matrix)
                for axis, place in zip((-2, -1), places, strict=False):
                    chosen = self._place(place, found.shape[axis], axes)
                    depth = max(found.ndim, chosen.ndim)
                    found = np.take_along_axis(_padded(found, depth), _padded(chosen, depth), axis)
                return found.swapaxes(-1, -2)
            case t.Filled("identity"):
                return np.eye(self.length(x.rows))
            case t.Filled(pattern):
                return np.full([*map(self.length, x.shape)], float(pattern == "ones"))
            case t.Delta(first, second):
                return 1.0 * (value(first) == value(second))
            case t.Add(terms, signs):
                return sum(sign * value(term) for sign, term in zip(signs, terms, strict=True))
            case t.Negative(body):
                return -value(body)
            case t.Multiply(factors):
                return _product([value(factor) for factor in factors])
            case t.Divide(top, bottom):
                return value(top) / value(bottom)
            case t.Power(base, exponent) if x.is_number:
                return value(base) ** value(exponent)
            case t.Power(base, exponent):
                return _matrix_power(value(base), t.rational(exponent))
            case t.Transpose(body):
                return value(body).swapaxes(-1, -2)
            case t.Call("log", argument):
                size, sign = self._logarithm(argument, axes)
                return np.where(sign > 0, size, np.nan)
            case t.Call(function, argument):
                return _FUNCTIONS[function](value(argument))
            case t.Function(name, (argument,), _, slopes) if name == DIGAMMA:
                return _POLYGAMMA(len(slopes), value(argument))
            case t.Blocks():
                parts = [list(map(value, row)) for row in x.sized]
                batch = np.broadcast_shapes(*(y.shape[:-2] for row in parts for y in row))
                spread = [[np.broadcast_to(y, batch + y.shape[-2:]) for y in row] for row in parts]
                return np.block(spread)
            case t.Repeated(body, over):
                join = np.add if isinstance(x, t.Sum) else np.multiply
                return self._reduced(join, self.value(body, axes + over), x, axes)
            case t.Entrywise(body, over):
                entries = self._spread(self.value(body, axes + over), over, axes)[..., 0, 0]
                entries = entries if over[1:] else entries[None]
                return np.moveaxis(entries, (0, 1), (-1, -2))
        raise Undecided("it holds an expectation, an integral or an unspecified function")

    def _place(self, place: Written, length: int, axes: Axes) -> Array:
        if (chosen := self.value(place, axes).astype(int)).max() > length:
            raise Undecided(f"an index is {chosen.max()}, but the data run from 1 to {length}")
        return chosen - 1

    def _spread(self, values: Array, over: Axes, axes: Axes) -> Array:
        """With the full length along the axes of some new indices."""
        lengths = [self.length(index.size) for index in reversed(over)]
        values = _padded(values, len(axes + over) + 2)
        return np.broadcast_to(values, (*lengths, *values.shape[len(over) :]))

    def _reduced(self, join: np.ufunc, terms: Array, x: t.Repeated, axes: Axes) -> Array:
        for condition in x.conditions:
            sides = (self.value(side, axes + x.over) for side in condition.children)
            # A term that a condition rules out need not be defined.
            terms = np.where(t.COMPARISONS[condition.sign](*sides), terms, join.identity)
        return join.reduce(self._spread(terms, x.over, axes), axis=tuple(range(len(x.over))))

    def _logarithm(self, x: Written, axes: Axes) -> tuple[Array, Array]:
        """The logarithm of the size, and the sign. A likelihood itself would underflow."""
        match x:
            case t.Product(body, over):
                size, sign = self._logarithm(body, axes + over)
                size = self._reduced(np.add, size, x, axes)
                return size, self._reduced(np.multiply, sign, x, axes)
            case t.Multiply(factors) if all(factor.is_number for factor in factors):
                sizes, signs = zip(*(self._logarithm(y, axes) for y in factors), strict=True)
                return sum(sizes), math.prod(signs)
            case t.Divide(top, bottom):
                (above, a), (below, b) = self._logarithm(top, axes), self._logarithm(bottom, axes)
                return above - below, a * b
            case t.Power(base, exponent) if (self.value(base, axes) > 0).all():
                return self.value(exponent, axes) * np.log(self.value(base, axes)), np.ones((1, 1))
            case t.Call("exp", argument):
                return self.value(argument, axes), np.ones((1, 1))
            case t.Call("gamma" | "factorial" as function, argument):
                shifted = self.value(argument, axes) + (function == "factorial")
                return _LOG_GAMMA(shifted), np.ones((1, 1))
        value = self.value(x, axes)
        return np.log(np.abs(value)), np.sign(value)


def _depth(index: t.Index, axes: Axes) -> int:
    return max(k for k, each in enumerate(axes) if each is index)


def _padded(array: Array, depth: int) -> Array:
    return array.reshape((1,) * (depth - array.ndim) + array.shape)


def _product(factors: list[Array]) -> Array:
    """From the right if that end is a column, so that X (X'X)^-1 X' y makes no n x n matrix."""

    def times(a: Array, b: Array) -> Array:
        return a * b if (1, 1) in (a.shape[-2:], b.shape[-2:]) else a @ b

    fits = all(a.shape[-1] == b.shape[-2] for a, b in pairwise(factors))
    if fits and factors[-1].shape[-1] < factors[0].shape[-2]:
        return reduce(lambda b, a: times(a, b), reversed(factors))
    return reduce(times, factors)


def _matrix_power(matrix: Array, power: Any) -> Array:
    if power < 0:
        # Rounding hides a singular matrix from the inverse. Units should not, so scale first.
        scaled = matrix / np.abs(matrix).max(axis=-1, keepdims=True)
        scaled = scaled / np.abs(scaled).max(axis=-2, keepdims=True)
        if not (np.linalg.cond(scaled) < 1e15).all():
            raise np.linalg.LinAlgError
    if power.denominator == 2:
        values, vectors = np.linalg.eigh(matrix)
        is_noise = np.abs(values) < 1e-14 * np.abs(values).max(axis=-1, keepdims=True)
        roots = np.sqrt(np.where(is_noise, 0, values))[..., None, :]
        is_symmetric = np.allclose(matrix, matrix.swapaxes(-1, -2))
        matrix = (vectors * roots) @ vectors.swapaxes(-1, -2) * (1 if is_symmetric else np.nan)
    return np.linalg.matrix_power(matrix, power.numerator)


def _require_as_declared(letter: t.Letter, array: Array) -> None:
    """Refuse numbers that belie a declaration, on which the normal form may rely.

    The ends of a range are let through, since a number close to one can round to it.
    """
    square = array.swapaxes(-1, -2) if array.ndim > 1 else array
    belied = {
        "symmetric": ("symmetric", array.shape != square.shape or not np.allclose(array, square)),
        "probability": ("between 0 and 1", abs(array - 0.5) > 0.5),
        "positive": ("positive", array < 0),
        "nonnegative": ("non-negative", array < 0),
        "negative": ("negative", array > 0),
        "nonpositive": ("non-positive", array > 0),
        "integer": ("whole", array > np.floor(array)),
        "binary": ("binary", (array != 0) & (array != 1)),
    }
    for adjective, (words, wrong) in belied.items():
        if adjective in letter.properties and np.any(wrong):
            raise ValueError(f"{letter} was declared {words}, but its numbers are not.")
