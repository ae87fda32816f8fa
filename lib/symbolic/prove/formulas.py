"""From the normal form back to a plain tree, to show to a reader or to work on further."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from operator import mul

import sympy as sp

from lib.symbolic.errors import Undecided
from lib.symbolic.prove.atoms import FIXED, FREE, Place, Source, dummies
from lib.symbolic.prove.polynomials import Polynomial, rank
from lib.symbolic.prove.translation import Translator
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Written, written

_DUMMY_NAMES = "abcdgh"


def formula(algebra: Translator, value: Polynomial, shape: t.Shape = ()) -> Written:
    """A tree with this value. The shape sizes an identity or a zero."""
    result = None
    for (word, scalars), coefficient in sorted(value.items(), key=lambda x: rank(x[0]))[::-1]:
        term = _term(algebra, word, scalars, abs(Fraction(coefficient)), shape)
        if result is None:
            result = term if coefficient > 0 else -term
        else:
            result = result + term if coefficient > 0 else result - term
    if result is None:
        return t.ZERO if shape in ((), (1, 1)) else t.Filled("zeros", shape)
    return result


def index(place: Place) -> Written:
    if place.kind == FIXED:
        return written(place.label)
    if place.kind == FREE:
        return t.Index(place.label, place.size)
    primes, letter = divmod(place.label, len(_DUMMY_NAMES))
    return t.Index(_DUMMY_NAMES[letter] + "'" * (primes + 1), place.size)


def _term(
    algebra: Translator, word: str, scalars: str, number: Fraction, shape: t.Shape
) -> Written:
    above = [written(number.numerator)] if number.numerator != 1 else []
    below = [written(number.denominator)] if number.denominator != 1 else []
    for char in sorted(set(scalars)):
        atom, power = algebra.atoms[char], scalars.count(char)
        is_below = atom.operation == "reciprocal"
        base = formula(algebra, atom.arguments[0]) if is_below else _atom(algebra, char)
        (below if is_below else above).append(base**power if power > 1 else base)
    factors = above
    if below:
        factors = [t.Divide(reduce(mul, above or [t.ONE]), reduce(mul, below))]
    if word:
        factors.append(_word(algebra, word))
    elif shape not in ((), (1, 1)):
        factors.append(t.Filled("identity", shape))
    return reduce(mul, [x for each in factors for x in _factors(each)] or [t.ONE])


def _factors(product: Written) -> tuple[Written, ...]:
    is_flat = isinstance(product, t.Multiply) and not product.is_number
    return product.factors if is_flat and isinstance(product, t.Multiply) else (product,)


def _word(algebra: Translator, word: str) -> Written:
    """A product, in which a letter beside a column of the identity is shown as a row or entry."""
    factors, at = [], 0
    while at < len(word):
        here, after, third = (algebra.unit_places.get(word[k : k + 1]) for k in range(at, at + 3))
        is_row = bool(here) and algebra.atoms[word[at]].is_transposed and at + 1 < len(word)
        if here and is_row and not after:
            matrix = _atom(algebra, word[at + 1])
            if third and matrix.columns != 1:
                factors.append(_picked(matrix, here, third))
            else:
                row = _picked(matrix, here)
                factors.append(row if row.is_number else row.T)
            at += 3 if third and matrix.columns != 1 else 2
        elif after and not here and not algebra.atoms[word[at + 1]].is_transposed:
            factors.append(_picked(_atom(algebra, algebra.flip(word[at])), after))
            at += 2
        else:
            factors.append(_atom(algebra, word[at]))
            at += 1
    return reduce(mul, factors)


def _picked(matrix: Written, *places: Place) -> Written:
    """An entry or a row, as a member of its family if it is one."""
    at = tuple(map(index, places))
    match matrix:
        case t.Entrywise(t.Indexed(family), over) if len(at) == len(over):
            return t.Indexed(family, at)
        case t.Entrywise(t.Entry(t.Indexed(family))):
            member = t.Indexed(family, at[:1])
            return t.Entry(member, at[1:]) if at[1:] else member
        case t.Transpose(body) if len(at) == 2:
            return _picked(body, *places[::-1])
    return t.Entry(matrix, at)


def _whole(letter: t.Letter) -> Written:
    """The matrix that holds a family of numbers or of columns."""
    sizes = (*letter.ranges, *(size for size in letter.shape if size != 1))
    over = tuple(t.Index(name, size) for name, size in zip("ik", sizes, strict=False))
    member = t.Indexed(letter, over[: len(letter.ranges)])
    return t.Entrywise(member if member.is_number else t.Entry(member, over[1:]), over)


def source(found: Source) -> Written:
    """The letter, member, row or entry that a source is."""
    letter, places = found.letter, tuple(map(index, found.places))
    count = len(letter.ranges)
    member = t.Indexed(letter, places[:count]) if places and 0 < count <= len(places) else letter
    return t.Entry(member, places[count:]) if places[count:] else member


def _atom(algebra: Translator, char: str) -> Written:
    atom = algebra.atoms[char]
    if atom.is_transposed:
        return _atom(algebra, atom.transpose).T

    def inner(value: Polynomial, *shape: t.Size) -> Written:
        return formula(algebra, value, shape)

    def indices(places: tuple[Place, ...]) -> tuple[t.Index, ...]:
        return tuple(x for x in map(index, places) if isinstance(x, t.Index))

    match atom.operation, *atom.arguments:
        case "letter", letter:
            return _whole(letter) if letter.ranges else letter
        case "letter", letter, *places:
            return t.Indexed(letter, tuple(map(index, places)))
        case "dimension", symbol:
            return written(symbol)
        case ("pi",):
            return t.Pi()
        case "position", place:
            return index(place)
        case "unit", place:
            return (
                _selector(place.size, place.label - 1, place.label)
                if place.kind == FIXED
                else t.Entry(t.Filled("identity", (place.size,) * 2), (index(place),))
            )
        case "selector", length, start, stop:
            return _selector(length, start, stop)
        case "ones", size:
            return t.Filled("ones", (size, sp.S.One))
        case "loop", _:
            tie = algebra.tie(char)
            return t.Delta(*map(index, tie)) if tie else _word(algebra, algebra.word_in(char))
        case ("trace" | "det") as name, matrix, size:
            return t.Call(name[:2] if name == "trace" else name, inner(matrix, size, size))
        case "rank", matrix, rows, columns:
            return t.Call("rank", inner(matrix, rows, columns))
        case "log", value:
            is_positive = -1 not in algebra.sign(value)
            return t.Call("log", inner(value) if is_positive else abs(inner(value)))
        case ("exp" | "abs" | "gamma" | "normal_cdf") as name, value:
            return t.Call(name, inner(value))
        case "root", value, order:
            return (
                t.Call("sqrt", inner(value)) if order == 2 else inner(value) ** Fraction(1, order)
            )
        case "power", base, exponent:
            return inner(base) ** inner(exponent)
        case "matrix root", matrix, size:
            return inner(matrix, size, size) ** Fraction(1, 2)
        case "inverse", matrix, size, top, bottom, left, right:
            whole = inner(matrix, size, size) ** -1
            if atom.shape == (size, size):
                return whole
            return _selector(size, top, bottom).T * whole * _selector(size, left, right)
        case "sum", body, own:
            return reduce(lambda x, i: t.Sum(x, (i,)), reversed(indices(own)), inner(body))
        case "before", first, second:
            over = index(dummies([first.size], [first, second])[0])
            assert isinstance(over, t.Index)
            return t.Sum(t.Delta(over, index(first)), (over,), (over < index(second),))
        case "product", body, included, own if included.number == 1:
            return t.Product(inner(body), indices(own))
        case "table", entry, legs, own:
            table = t.Entrywise(inner(entry), indices(own if len(legs) > len(own) else legs))
            return t.Call("diag", table) if len(legs) > len(own) else table
        case "function", name, arguments, is_density, slopes:
            placed = tuple((k, tuple(map(index, places))) for k, places in slopes)
            return t.Function(name, tuple(inner(*x) for x in arguments), is_density, placed)
        case "integral", body, variable:
            return t.Integral(inner(body), variable)
        case "mean", body, given, None:
            ordered = sorted(given, key=lambda x: (x.letter.name, [p.order for p in x.places]))
            return t.Moment("E", (inner(body),), tuple(map(source, ordered)))
    raise Undecided("an expectation or a condition on indices could not be worked out")


def _selector(length: t.Size, start: t.Size, stop: t.Size) -> Written:
    size = stop - start
    above, below = (
        [t.Filled("zeros", (x, size))] if x != 0 else [] for x in (start, length - stop)
    )
    return t.Blocks(tuple((x,) for x in [*above, t.Filled("identity", (size, size)), *below]))
