"""From the normal form back to a tree, to show to a reader or to work on further."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import reduce
from itertools import chain, count
from operator import mul

import sympy as sp

from lib.symbolic.budget import SECONDS, Budget
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.algebra import table_sizes
from lib.symbolic.prove.atoms import FIXED, FREE, Atom, Place, Source, dummies
from lib.symbolic.prove.polynomials import Polynomial, monomial, rank
from lib.symbolic.prove.translation import Translator
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Written, written


class Writer:
    """Writes values as trees.

    With `phrases`, the formulas that the reader has for some values, the trees are for display:
    they use those, and show the first of the i.i.d. rows as row i. Without, they are plain.
    """

    def __init__(
        self, algebra: Translator, phrases: Mapping[Polynomial, Written] | None = None
    ) -> None:
        self.algebra, self.phrases = algebra, phrases
        self._indices: dict[Place, t.Index] = {}
        self._free: set[str] = set()
        entries = (x for x in (phrases or {}).values() if isinstance(x, t.Entry) and x.name)
        self._row_names = {entry.matrix: entry.name for entry in entries}

    def formula(self, value: Polynomial, shape: t.Shape = ()) -> Written:
        """A tree with this value. The shape sizes an identity or a zero."""
        is_number = shape in ((), (1, 1))
        self._free |= {x.label for x in self.algebra.places(value) if x.kind == FREE}
        if not value:
            return t.ZERO if is_number else t.zeros(*shape)
        phrase = (self.phrases or {}).get(value)
        if phrase is not None and phrase.is_number == is_number and value.number is None:
            return phrase
        if is_number and value.term is None and self.algebra.cleared(value)[1]:
            number, factors = self.algebra.factored(value)
            powers = [(self.formula(factor), power) for factor, power in factors.items()]
            return _product(number, powers, [])
        ordered = sorted(value, key=lambda term: (value[term] > 0, rank(term)), reverse=True)
        terms = [self._term(*term, abs(Fraction(value[term])), shape) for term in ordered]
        return t.added(zip(terms, (1 if value[x] > 0 else -1 for x in ordered), strict=True))

    def index(self, place: Place) -> Written:
        if place.kind == FIXED:
            return written(place.label)
        if place.kind == FREE:
            return t.Index(place.label, place.size)
        if place not in self._indices:
            taken = {*self._free, *(index.name for index in self._indices.values())}
            is_row = place.size == t.size_symbol(t.Dimension("n"))
            names = chain("ij" if is_row else "", "klmab", (f"k_{{{k}}}" for k in count(1)))
            self._indices[place] = t.Index(next(x for x in names if x not in taken), place.size)
        return self._indices[place]

    def _over(self, places: Iterable[Place]) -> tuple[t.Index, ...]:
        return tuple(x for x in map(self.index, places) if isinstance(x, t.Index))

    def _term(self, word: str, scalars: str, number: Fraction, shape: t.Shape) -> Written:
        powers = []
        for char in sorted(set(scalars)):
            atom, power = self.algebra.atoms[char], scalars.count(char)
            is_below = atom.operation == "reciprocal"
            base = self.formula(atom.arguments[0]) if is_below else self._atom(char)
            powers.append((base, -power if is_below else power))
        identity: list[Written] = [] if shape in ((), (1, 1)) else [t.Filled("identity", shape)]
        return _product(number, powers, self._factors(word) if word else identity)

    # Products of matrices.

    def _factors(self, word: str) -> list[Written]:
        """A product, in which a letter beside a column of the identity is a row or an entry."""
        algebra, factors, at = self.algebra, list[Written](), 0
        if (as_sum := self._as_sum(word)) is not None:
            return [as_sum]
        while at < len(word):
            here, after, third = (algebra.unit_places.get(x) for x in word[at : at + 3].ljust(3))
            if here and algebra.atoms[word[at]].is_transposed and word[at + 1 :] and not after:
                matrix = self._atom(word[at + 1])
                places = (here, third) if third and matrix.columns != 1 else (here,)
                picked = self._picked(matrix, *places)
                factors.append(picked if picked.is_number else picked.T)
                at += 1 + len(places)
            elif after and not here and not algebra.atoms[word[at + 1]].is_transposed:
                factors.append(self._picked(self._atom(algebra.flip(word[at])), after))
                at += 2
            else:
                factors.append(self._atom(word[at]))
                at += 1
        return factors

    def _as_sum(self, word: str) -> Written | None:
        """A product of two families, which has no other name than its sum."""
        algebra = self.algebra
        atoms = [algebra.atoms[char] for char in word]
        is_family = [x.operation == "letter" and bool(x.arguments[0].ranges) for x in atoms]
        if len(word) != 2 or not any(is_family) or set(word) & set(algebra.unit_places):
            return None
        if (size := atoms[0].shape[1]) == 1:
            return None
        (place,) = dummies([size], algebra.places(monomial(word)))
        body = algebra.simplify(monomial(algebra.split_at(word[0], place, word[1])))
        if any(algebra.word_in(char) in (word, algebra.flip(word)) for char in body.atoms):
            return None
        return t.Sum(self.formula(body, algebra.shape(word)), self._over([place]))

    def _picked(self, matrix: Written, *places: Place) -> Written:
        """An entry or a row, as a member of its family if it is one."""
        at = tuple(map(self.index, places))
        match matrix:
            case t.Entrywise(t.Indexed(family), over) if len(at) == len(over):
                return t.Indexed(family, at)
            case t.Entrywise(t.Entry(t.Indexed(family))):
                member = t.Indexed(family, at[:1])
                return t.Entry(member, at[1:]) if at[1:] else member
            case t.Transpose(body) if len(at) == 2:
                return self._picked(body, *places[::-1])
        return t.Entry(matrix, at, self._row_names.get(matrix))

    def _source(self, found: Source) -> Written:
        letter, places = found.letter, tuple(map(self.index, found.places))
        own, rest = places[: len(letter.ranges)], places[len(letter.ranges) :]
        member = t.Indexed(letter, own) if own else letter
        return t.Entry(member, rest, self._row_names.get(member)) if rest else member

    # Atoms.

    def _atom(self, char: str) -> Written:
        atom, itself = self.algebra.atoms[char], self.algebra.alone(char)
        if self.phrases and itself in self.phrases and atom.operation != "letter":
            return self.phrases[itself]
        if atom.is_transposed:
            return self._atom(atom.transpose).T
        return self._of_matrices(char, atom) or self._of_numbers(atom) or self._of_operator(atom)

    def _of_matrices(self, char: str, atom: Atom) -> Written | None:
        match atom.form:
            case "letter", letter:
                return _whole(letter) if letter.ranges else letter
            case "letter", letter, *places:
                return t.Indexed(letter, tuple(map(self.index, places)))
            case "unit", place if place.kind == FIXED:
                return _selector(place.size, place.label - 1, place.label)
            case "unit", place:
                return t.Entry(t.identity(place.size), (self.index(place),))
            case "selector", length, start, stop:
                return _selector(length, start, stop)
            case "ones", size:
                return t.Filled("ones", (size, sp.S.One))
            case "loop", _ if tie := self.algebra.tie(char):
                return t.Delta(*map(self.index, tie))
            case "loop", _:
                return reduce(mul, self._factors(self.algebra.word_in(char)))
            case (("trace" | "det") as name, matrix, size):
                return t.Call(name.replace("trace", "tr"), self.formula(matrix, (size, size)))
            case "rank", matrix, rows, columns:
                return t.Call("rank", self.formula(matrix, (rows, columns)))
            case "matrix root", matrix, size:
                return self.formula(matrix, (size, size)) ** Fraction(1, 2)
            case "inverse", matrix, size, top, bottom, left, right:
                whole = self.formula(matrix, (size, size)) ** -1
                picked = _selector(size, top, bottom).T * whole * _selector(size, left, right)
                return whole if atom.shape == (size, size) else picked
        return None

    def _of_numbers(self, atom: Atom) -> Written | None:
        inner = self.formula
        match atom.form:
            case "dimension", symbol:
                return written(symbol)
            case ("pi",):
                return t.Pi()
            case "position", place:
                return self.index(place)
            case "before", first, second:
                (over,) = self._over(dummies([first.size], [first, second]))
                is_lower = over < self.index(second)
                return t.Sum(t.Delta(over, self.index(first)), (over,), (is_lower,))
            case "log", value:
                is_positive = -1 not in self.algebra.sign(value)
                return t.Call("log", inner(value) if is_positive else abs(inner(value)))
            case (("exp" | "abs" | "gamma" | "normal_cdf") as name, value):
                return t.Call(name, inner(value))
            case "root", value, 2:
                return t.Call("sqrt", inner(value))
            case "root", value, order:
                return inner(value) ** Fraction(1, order)
            case "power", base, exponent:
                return inner(base) ** inner(exponent)
            case "function", name, arguments, is_density, slopes:
                placed = tuple((k, tuple(map(self.index, places))) for k, places in slopes)
                values = tuple(inner(value, tuple(shape)) for value, *shape in arguments)
                return t.Function(name, values, is_density, placed)
        return None

    def _of_operator(self, atom: Atom) -> Written:
        match atom.form:
            case "sum", body, own:
                over = self._over(own)
                return reduce(lambda x, i: t.Sum(x, (i,)), reversed(over), self.formula(body))
            case "product", body, included, own if included.number == 1:
                return t.Product(self.formula(body), self._over(own))
            case "table", entry, legs, own if len(legs) > len(own):
                return t.Call("diag", t.Entrywise(self.formula(entry), self._over(own)))
            case "table", entry, legs, _:
                mean = self.algebra.only_atom(entry)
                if mean and mean.operation == "mean" and mean.arguments[2] is None:
                    body, given, _ = mean.arguments
                    return self._mean(body, given, legs, atom.shape)
                return t.Entrywise(self.formula(entry), self._over(legs))
            case "integral", body, variable:
                return t.Integral(self.formula(body), variable)
            case "mean", body, given, None:
                return self._mean(body, given, (), ())
        raise Undecided("an expectation or a product could not be worked out")

    def _mean(
        self, body: Polynomial, given: frozenset[Source], legs: tuple[Place, ...], shape: t.Shape
    ) -> Written:
        algebra = self.algebra
        if self.phrases is not None and algebra.draws and not given:
            rows = {x.places[0] for x in algebra.unknown(body.atoms, given) if x.places}
            for first in [x for x in rows if x.kind == FIXED and len(rows) == 1]:
                (general,) = dummies([first.size], algebra.places(body))
                body = algebra.substitute(body, {first: general})
        body = algebra.tabulated(body, legs) if legs else body
        ordered = sorted(given, key=lambda x: (x.letter.name, [p.order for p in x.places]))
        return t.Moment("E", (self.formula(body, shape),), tuple(map(self._source, ordered)))


def in_normal_form(formula: Written) -> Written:
    """A plain formula with no derivative in it, multiplied out under no hypotheses."""
    algebra = Translator(Budget(SECONDS))
    return Writer(algebra).formula(algebra.translate(formula), formula.shape)


def _product(
    number: Fraction, powers: list[tuple[Written, int]], matrices: list[Written]
) -> Written:
    above, below = (
        [written(whole)] * (whole != 1)
        + [base if abs(k) == 1 else base ** abs(k) for base, k in powers if k * way > 0]
        for whole, way in ((abs(number.numerator), 1), (number.denominator, -1))
    )
    if below:
        above = [t.Divide(t.multiplied(above), t.multiplied(below))]
    product = t.multiplied([*above, *matrices])
    return -product if number < 0 else product


def _whole(letter: t.Letter) -> Written:
    """The matrix that holds a family of numbers or of columns."""
    over = tuple(map(t.Index, "ik", table_sizes(letter)))
    member = t.Indexed(letter, over[: len(letter.ranges)])
    return t.Entrywise(member if member.is_number else t.Entry(member, over[1:]), over)


def _selector(length: t.Size, start: t.Size, stop: t.Size) -> Written:
    size = stop - start
    above, below = ([t.zeros(x, size)] * (x != 0) for x in (start, length - stop))
    return t.Blocks(tuple((x,) for x in [*above, t.identity(size), *below]))
