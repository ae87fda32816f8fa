"""The letters of one proof, their products, and everything known about them.

Entries and rows are products too: with e_i a column of the identity, X_ik is e_i'X e_k and x_i is
X'e_i. So one set of rules serves matrices and sums. A 1 x 1 product, or *loop*, is named by a
scalar, and from then on commutes with everything.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, count, pairwise, product
from math import prod
from typing import Any, TypeVar

import sympy as sp

from lib.symbolic.budget import Budget
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.atoms import (
    DUMMY,
    FIXED,
    Atom,
    Place,
    Source,
    dummies,
    in_order,
    parts,
    with_parts,
)
from lib.symbolic.prove.polynomials import (
    ONE,
    TOO_LARGE,
    ZERO,
    Polynomial,
    collect,
    constant,
    monomial,
    total,
)
from lib.symbolic.prove.rewriting import Rewriter, Rule
from lib.symbolic.syntax.tree import Letter, Shape, Size, rational, written

Result = TypeVar("Result")

_BAND = 2**16  # characters for each class of atoms; a higher class is rewritten into lower ones
_FIRST = 256
_LARGEST_WRITTEN_OUT = 4  # of a trace at an explicit size


@dataclass
class Schema:
    """An equation that holds at every value of some dummies."""

    equation: Polynomial
    over: list[Place]
    used: set[tuple[Place, ...]] = field(default_factory=set)


class Algebra:
    """Products, transposes and traces."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.rewriter = Rewriter(budget, self._consequences)
        self.atoms: dict[str, Atom] = {}
        self.unit_places: dict[str, Place] = {}
        self.flips: dict[int, str] = {}
        self.determined: dict[Letter, frozenset[Source]] = {}
        self._named: dict[Hashable, str] = {}
        self._serial = count(_FIRST)
        self._schemas: defaultdict[int, list[Schema]] = defaultdict(list)
        self._results: dict[Hashable, Any] = {}

    def remembered(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """The result of some work, which is done again only if there is a newer rule."""
        if (key := (key, *self.rewriter.rules[-1:])) not in self._results:
            self._results[key] = work()
        return self._results[key]

    # Making atoms.

    def known(self, operation: str, *arguments: Any) -> str | None:
        """The character of an atom, if it has been made."""
        return self._named.get((operation, arguments))

    def atom(
        self,
        operation: str,
        arguments: tuple[Any, ...],
        build: Callable[..., Polynomial],
        *,
        shape: tuple[Size, ...] = (),
        symmetric: bool = False,
        own: tuple[Place, ...] = (),
        sources: Iterable[Source] | None = None,
        degree: int = 0,
        equations: Callable[[Polynomial], Iterable[Polynomial]] = lambda _: (),
    ) -> Polynomial:
        """An atom as a polynomial, unreduced. A new one has its `equations` recorded."""
        shape = () if shape == (1, 1) else shape
        if char := self._named.get((operation, arguments)):
            return self.alone(char)
        pieces = list(parts(arguments))
        chars = [c for x in pieces if isinstance(x, Polynomial) for w, s in x for c in w + s]
        inner = [self.atoms[char] for char in chars]
        places = {x for x in pieces if isinstance(x, Place)}.union(*(x.places for x in inner))
        if sources is None:
            sources = frozenset().union(*(x.sources for x in inner))
        labels = [x for x in pieces if not isinstance(x, Polynomial | Place)]
        made = Atom(
            operation,
            arguments,
            build,
            own,
            frozenset(x for x in places if x.kind != FIXED and x not in own),
            frozenset(_beyond(source, own) for source in sources),
            frozenset(chars).union(*(x.contents for x in inner)),
            hash((operation, frozenset(labels), *sorted(x.outline for x in inner))),
            max([degree, *(x.degree for x in inner)]),
            shape,
        )
        char = self._named[operation, arguments] = self._character(made)
        if shape:
            flipped = replace(made, shape=shape[::-1], transpose=char, is_transposed=True)
            made.transpose = char if symmetric else self._character(flipped)
            self.flips |= {ord(char): made.transpose, ord(made.transpose): char}
        value = self.alone(char)
        for equation in equations(value):
            self.rewriter.add(equation)
        for schema in list(self._schemas.get(made.outline, ())):
            self._instantiate(schema, made)
        return value

    def alone(self, char: str) -> Polynomial:
        """An atom as a polynomial."""
        return monomial(char) if self.atoms[char].shape else monomial(scalars=char)

    def _character(self, atom: Atom) -> str:
        if (serial := next(self._serial)) >= _BAND:
            raise Undecided(TOO_LARGE)
        has_dummy = any(place.kind == DUMMY for place in atom.places)
        band = 4 * min(atom.degree, 3) + 2 * (len(atom.places) > 1) + has_dummy
        self.atoms[char := chr(band * _BAND + serial)] = atom
        return char

    def letter(self, letter: Letter, *places: Place) -> Polynomial:
        """A letter, or a member of a family. Families of numbers and of columns are matrices."""
        sizes = table_sizes(letter)
        is_table = bool(letter.ranges) and len(sizes) <= 2 and letter.columns == 1
        value = self.atom(
            "letter",
            (letter,) if is_table else (letter, *places),
            self.letter,
            shape=(*sizes, sp.S.One)[:2] if is_table else letter.shape,
            symmetric="symmetric" in letter.properties,
            sources=self.determined.get(letter, [Source(letter, () if is_table else places)]),
        )
        return self.entry(value, *places) if is_table and places else self.simplify(value)

    def unit(self, place: Place) -> str:
        """The column of the identity at a place."""
        if place.size == 1:
            return ""
        word = self.pattern("unit", (place,), self.unit, (place.size, sp.S.One))
        if word not in self.unit_places:
            self.unit_places[word] = self.unit_places[self.flip(word)] = place
            self.rewriter.add(monomial(self.flip(word) + word) - ONE)
        return word

    def pattern(
        self, operation: str, arguments: tuple[Any, ...], build: Callable[..., str], shape: Shape
    ) -> str:
        """An atom that holds only 0s and 1s, as a word."""
        ((word, _),) = self.atom(operation, arguments, lambda *x: monomial(build(*x)), shape=shape)
        return word

    def split_at(self, left: str, place: Place, right: str = "") -> str:
        """Two words with e_i e_i' between them, so that the sum over the place is their product."""
        return left + self.unit(place) + self.flip(self.unit(place)) + right

    def size(self, size: Size) -> Polynomial:
        """A size, such as p + q, as a polynomial."""
        if size.is_Add:
            return total(map(self.size, size.args))
        if size.is_Mul or (size.is_Pow and size.exp.is_Integer and size.exp > 0):
            factors = size.args if size.is_Mul else [size.base] * size.exp
            return self.product(*map(self.size, factors))
        if size.is_Symbol:
            return self.simplify(self.atom("dimension", (size,), self.size))
        if (value := rational(written(size))) is None:
            raise Undecided(f"the size {size} is not a polynomial")
        return constant(value)

    # Products.

    def product(self, *factors: Polynomial) -> Polynomial:
        """Multiply in order, simplifying along the way."""
        result = ONE
        for factor in factors:
            self.budget.tick()
            result = self.simplify(result * factor)
        return result

    def simplify(self, polynomial: Polynomial) -> Polynomial:
        """Apply the known rules, after which each loop inside a word becomes a scalar."""
        while True:
            polynomial = self.rewriter.reduce(polynomial)
            loops = [loop for word, _ in polynomial if word[1:] for loop in self.split(word)[1]]
            if not loops:
                return polynomial
            for loop in dict.fromkeys(loops):
                self.rewriter.add(monomial(loop) - self._loop(min(loop, self.flip(loop))))

    def _loop(self, word: str) -> Polynomial:
        sources = [x for at in range(len(word)) for x in self._sources_at(word, at)]
        return self.atom("loop", (monomial(word),), self.simplify, sources=sources)

    def _sources_at(self, word: str, at: int) -> Iterable[Source]:
        """What one letter of a loop brings, which is one row or entry if a unit picks it out."""
        atom = self.atoms[word[at]]
        if atom.operation != "letter" or atom.transpose == word[at] or atom.arguments[1:]:
            return atom.sources
        if (letter := atom.arguments[0]) in self.determined:
            return atom.sources
        row, column = (self.unit_places.get(word[k : k + 1]) for k in (at - 1, at + 1))
        row, column = (column, row) if atom.is_transposed else (row, column)
        return [Source(letter, () if row is None else (row,) if column is None else (row, column))]

    def rows(self, word: str) -> Size:
        return self.atoms[word[0]].shape[0]

    def columns(self, word: str) -> Size:
        return self.atoms[word[-1]].shape[1]

    def shape(self, word: str) -> tuple[Size, Size]:
        return self.rows(word), self.columns(word)

    def flip(self, word: str) -> str:
        """Transpose a word: (AB)' = B'A'."""
        return word[::-1].translate(self.flips)

    def transpose(self, polynomial: Polynomial) -> Polynomial:
        return collect(((self.flip(w), s), c) for (w, s), c in polynomial.items())

    def is_own_transpose(self, polynomial: Polynomial) -> bool:
        return not self.simplify(polynomial - self.transpose(polynomial))

    def split(self, word: str) -> tuple[str, list[str], str]:
        """Cut a word wherever the dimension is 1: into a column, loops, and a row."""
        cuts = [k for k, char in enumerate(word, 1) if self.columns(char) is sp.S.One]
        if word and self.rows(word) is sp.S.One:
            cuts.insert(0, 0)
        if not cuts:
            return word, [], ""
        return word[: cuts[0]], [word[a:b] for a, b in pairwise(cuts)], word[cuts[-1] :]

    def entry(self, matrix: Polynomial, row: Place, column: Place | None = None) -> Polynomial:
        """An entry or, with no column, a row stood up."""
        picked = monomial(self.flip(self.unit(row))) * matrix
        if column is None:
            return self.simplify(self.transpose(picked))
        return self.simplify(picked * monomial(self.unit(column)))

    def delta(self, first: Place, second: Place) -> Polynomial:
        return self.entry(ONE, first, second)

    def tie(self, char: str) -> list[Place]:
        """The two places of an atom that is Kronecker's delta, the lower first, or nothing."""
        word = self.word_in(char)
        is_delta = len(word) == 2 and all(each in self.unit_places for each in word)
        return in_order(self.unit_places[each] for each in word) if is_delta else []

    def word_in(self, char: str, operation: str = "loop") -> str:
        """The word inside a loop or a trace, and nothing for any other atom."""
        atom = self.atoms.get(char)
        return next(iter(atom.arguments[0]))[0] if atom and atom.operation == operation else ""

    def trace(self, matrix: Polynomial, size: Size) -> Polynomial:
        terms = self.simplify(matrix).items()
        traces = (self._trace(word, size) * monomial("", s, c) for (word, s), c in terms)
        return self.simplify(total(traces))

    def _trace(self, word: str, size: Size) -> Polynomial:
        if not word:
            return self.size(size)
        for turned in rotations(word):
            rows = self.rows(turned)
            if rows is sp.S.One:
                return self.simplify(monomial(turned))
            shorter = self.rewriter.reduce(monomial(turned))
            if all(len(each) < len(word) for each, _ in shorter):
                return self.trace(shorter, rows)
        return self._named_trace(min(self._turns(word)))

    def _turns(self, word: str) -> list[str]:
        """The words that plainly have the same trace."""
        return [*rotations(word), *rotations(self.flip(word))]

    def _named_trace(self, word: str) -> Polynomial:
        if (size := self.rows(word)).is_Integer and size <= _LARGEST_WRITTEN_OUT:
            places = [Place(FIXED, sp.Integer(k + 1), size) for k in range(size)]
            return total(self.entry(monomial(word), place, place) for place in places)
        return self.atom("trace", (monomial(word), self.rows(word)), self.trace)

    def _consequences(self, rule: Rule) -> list[Polynomial]:
        """The transposed equation and, as AB = I implies BA = I for a square A, those too."""
        equations = [self.transpose(rule.equation)] if rule.word else []
        kept = self.flip(rule.word)
        if len(kept) == 1 and rule.equation == monomial(rule.word) - monomial(kept):
            self.flips[ord(kept)] = kept  # a letter that turns out to be symmetric
        if rule.word and not rule.scalars and rule.replacement.number:
            rows = self.rows(rule.word)
            turns = [x for x in rotations(rule.word) if self.rows(x) == rows]
            equations += [monomial(turned) - rule.replacement for turned in turns]
        return equations

    # Indices.

    def places(self, *polynomials: Polynomial) -> frozenset[Place]:
        """The indices that some polynomials depend on."""
        return frozenset().union(*(self.atoms[c].places for x in polynomials for c in x.atoms))

    def contents(self, chars: Iterable[str]) -> set[str]:
        """Some atoms, with all those inside them."""
        return {each for char in chars for each in (char, *self.atoms[char].contents)}

    def sources(self, chars: Iterable[str]) -> frozenset[Source]:
        return frozenset().union(*(self.atoms[char].sources for char in chars))

    def substitute(self, polynomial: Polynomial, values: Mapping[Any, Any]) -> Polynomial:
        """Put places in place of indices, and scalars in place of atoms, all at once."""
        values = {old: new for old, new in values.items() if old != new}
        images = {char: self._image(char, values) for char in sorted(polynomial.atoms)}
        terms = polynomial.items()
        results = (prod(map(images.__getitem__, w + s), start=constant(c)) for (w, s), c in terms)
        return self.simplify(total(results))

    def _image(self, char: str, values: Mapping[Any, Any]) -> Polynomial:
        atom = self.atoms[char]
        if char in values:
            return values[char]
        is_fixed = any(isinstance(old, Place) and old.kind == FIXED for old in values)
        used = (self.mentioned(atom) if is_fixed else atom.places) | atom.contents
        inside = {old: new for old, new in values.items() if old in used}
        if not inside:
            return self.alone(char)
        return self.remembered((char, *inside.items()), lambda: self._rebuilt(atom, inside))

    def _rebuilt(self, atom: Atom, inside: dict[Any, Any]) -> Polynomial:
        self.budget.tick()
        if atom.own:
            arriving = [x for x in inside.values() if isinstance(x, Place)]
            arriving += self.places(*(x for x in inside.values() if isinstance(x, Polynomial)))
            renamed = dummies((x.size for x in atom.own), [*arriving, *atom.places])
            inside |= dict(zip(atom.own, renamed, strict=True))

        def change(part: Any) -> Any:
            if isinstance(part, Polynomial):
                return self.substitute(part, inside)
            return inside.get(part, part) if isinstance(part, Place) else part

        value = atom.build(*with_parts(atom.arguments, change))
        return self.transpose(value) if atom.is_transposed else value

    def collapse(self, polynomial: Polynomial) -> Polynomial:
        """Use δ_jk f(k) = δ_jk f(j), so that like terms meet."""
        results = []
        for (word, scalars), coefficient in polynomial.items():
            term = monomial(word, scalars, coefficient)
            ties = [set(tie) for tie in map(self.tie, set(scalars)) if tie]
            if any(a & b and not self.delta(*a ^ b) for a, b in combinations(ties, 2)):
                continue  # two indices that differ cannot both equal a third
            for char in dict.fromkeys(scalars):
                rest = monomial(word, scalars.replace(char, ""), coefficient)
                if (tie := self.tie(char)) and (tie[1] in self.places(rest) or 2 * char in scalars):
                    merged = self.collapse(self.substitute(rest, {tie[1]: tie[0]}))
                    term = merged * monomial(scalars=char)
                    term = self.collapse(term) if tie[1] not in self.places(merged) else term
                    break
            results.append(term)
        return total(results)

    # Equations.

    def assume_everywhere(self, equation: Polynomial, over: list[Place]) -> None:
        """Record an equation at every value of some dummies, as the atoms in it come up."""
        schema = Schema(equation, over)
        shared = {char: len(self.atoms[char].places & set(over)) for char in equation.atoms}
        most = max(shared.values(), default=0)
        outlines = {self.atoms[char].outline for char in shared if shared[char] == most > 0}
        self.rewriter.add(equation)
        for outline in outlines:
            self._schemas[outline].append(schema)
        for atom in [atom for atom in self.atoms.values() if atom.outline in outlines]:
            self._instantiate(schema, atom)

    def _instantiate(self, schema: Schema, atom: Atom) -> None:
        for places in self.assignments(schema.over, self.mentioned(atom)):
            if places not in schema.used:
                schema.used.add(places)
                values = dict(zip(schema.over, places, strict=True))
                self.rewriter.add(self.substitute(schema.equation, values))

    def mentioned(self, atom: Atom) -> set[Place]:
        """An atom's indices, and the fixed places in it."""
        inner = [atom, *(self.atoms[char] for char in atom.contents)]
        found = (x for each in inner for x in parts(each.arguments) if isinstance(x, Place))
        return {x for x in found if x.kind == FIXED} | atom.places

    @staticmethod
    def assignments(over: list[Place], places: Iterable[Place]) -> Iterable[tuple[Place, ...]]:
        """Each way to give dummies some places of their own sizes."""
        ordered = in_order(places)
        return product(*([x for x in ordered if x.size == own.size] or [own] for own in over))

    def rebuild(self) -> bool:
        """Equate atoms with what they come to under the newer rules. Report any news."""
        is_news = False
        for char, atom in list(self.atoms.items()):
            if atom.operation == "trace":
                is_news |= self._rotate(char)
            elif atom.operation not in ("loop", "reciprocal", "inverse") and not atom.is_transposed:
                arguments = with_parts(atom.arguments, self._simplified)
                if arguments != atom.arguments:
                    is_news |= self.rewriter.add(self.alone(char) - atom.build(*arguments))
        return is_news

    def _simplified(self, part: Any) -> Any:
        return self.simplify(part) if isinstance(part, Polynomial) else part

    def _rotate(self, char: str) -> bool:
        """Rewrite a trace from every starting point, as tr(AB) = tr(BA)."""
        word, is_news = self.word_in(char, "trace"), False
        for turned in self._turns(word):
            for rule in [x for x in self.rewriter.rules if x.word and x.word in turned]:
                rewritten = rule.rewrite(turned, rule.scalars, turned.find(rule.word))
                value = self.trace(rewritten, self.rows(turned))
                is_news |= self.rewriter.add(monomial("", char + rule.scalars) - value)
        return is_news

    def trace_rules(self) -> None:
        """Take the trace of each square rule, which links traces that no rewriting reaches."""
        for rule in [rule for rule in self.rewriter.rules if rule.word]:
            rows = self.rows(rule.word)
            if rows is not sp.S.One and rows == self.columns(rule.word):
                word = min(self._turns(rule.word))
                whole = self._named_trace(word) if len(self.split(word)[0]) == len(word) else ZERO
                if whole and self.columns(word) is not sp.S.One:
                    rest = self.trace(rule.replacement, rows)
                    self.rewriter.add(whole * monomial("", rule.scalars) - rest)


def table_sizes(letter: Letter) -> tuple[Size, ...]:
    """The ranges of a letter, and then those of its sides that are longer than 1."""
    return *letter.ranges, *(size for size in letter.shape if size != 1)


def rotations(word: str) -> list[str]:
    return [word[k:] + word[:k] for k in range(len(word))]


def _beyond(source: Source, own: tuple[Place, ...]) -> Source:
    """What a source becomes once some indices have run over all their values."""
    first = next((k for k, place in enumerate(source.places) if place in own), None)
    return source if first is None else Source(source.letter, source.places[:first])
