"""Sums over indices that run to any size.

An index that joins just two products is contracted, since the sum of the e_i e_i' is I. What is
left becomes an atom with its indices named in a standard way: a *sum* if it is a scalar, and a
*table* if it is a vector or matrix. A condition is a factor that is 0 or 1.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import islice, permutations
from typing import Any, TypeVar

import sympy as sp

from lib.symbolic.budget import Budget
from lib.symbolic.prove.atoms import FIXED, Place, dummies, in_order
from lib.symbolic.prove.blocks import Blocks
from lib.symbolic.prove.polynomials import (
    ONE,
    ZERO,
    Polynomial,
    constant,
    monomial,
    times,
    total,
    without,
)
from lib.symbolic.prove.rewriting import Rule
from lib.symbolic.prove.signs import NEGATIVE, POSITIVE
from lib.symbolic.syntax.tree import Size

Link = TypeVar("Link")

# These mark the two open sides of a matrix while its pieces are turned round and joined.
_LEFT, _RIGHT, _LEFT_TURNED, _RIGHT_TURNED = "<>()"
_MOST_RENAMINGS = 120
_MOST_PARTIAL_FRACTIONS = 30
_HIGHEST_SUMMED = 40  # power of an index that SymPy is asked to add up


class Sums(Blocks):
    """Sums, products over an index, and matrices given entry by entry."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.flips |= str.maketrans(dict(zip("<>()", "()<>", strict=True)))
        self._split_already: set[frozenset[str]] = set()
        self._summed: dict[tuple[str, str, frozenset[Place], bool], Polynomial] = {}
        self._related: set[tuple[object, ...]] = set()

    def before(self, first: Place, second: Place) -> Polynomial:
        """1 if the first place is the lower, and 0 if not."""
        if first == second:
            return ZERO
        if first.order > second.order:
            return ONE - self.before(second, first) - self.delta(first, second)
        if first.kind == FIXED and first.label == first.size:
            return ZERO
        if first.kind == FIXED and first.label.is_Integer and first.label < _MOST_RENAMINGS:
            lower = (Place(FIXED, sp.Integer(k + 1), first.size) for k in range(first.label))
            return ONE - total(self.delta(place, second) for place in lower)
        key = first, second
        return self.simplify(self.atom("before", key, self.before, equations=lambda x: [x * x - x]))

    def sum(self, body: Polynomial, over: Iterable[Place], averaged: bool = False) -> Polynomial:
        """The sum of a scalar or a matrix over dummies."""
        bound, results = frozenset(over), []
        if not bound:
            return self.simplify(body)
        for (word, scalars), coefficient in self._partial_fractions(body).items():
            inside = "".join(char for char in scalars if self.atoms[char].places & bound)
            if (key := (word, inside, bound, averaged)) not in self._summed:
                self.budget.tick()
                self._summed[key] = self._sum_term(*key)
            results.append(self._summed[key] * monomial("", without(scalars, inside), coefficient))
        return self.simplify(total(results))

    def _partial_fractions(self, value: Polynomial) -> Polynomial:
        """Simplify, with the rules that split a product of the reciprocals in a summand."""
        value = self.simplify(value)
        ours = self._reciprocals(value.atoms)
        if len(ours) > 1 and ours not in self._split_already:
            self._split_already.add(ours)
            self.rewriter.complete(
                lambda rule: frozenset() < self._reciprocals(rule.scalars) <= ours,
                _MOST_PARTIAL_FRACTIONS,
            )
            return self.simplify(value)
        return value

    def _reciprocals(self, chars: Iterable[str]) -> frozenset[str]:
        moving = (char for char in chars if self.atoms[char].places)
        return frozenset(char for char in moving if self.atoms[char].operation == "reciprocal")

    def _sum_term(
        self, word: str, scalars: str, bound: frozenset[Place], averaged: bool
    ) -> Polynomial:
        term = monomial(word, scalars)
        if idle := bound - self.places(term):
            count = [self.size(place.size) for place in idle]
            return self.product(*count, self.sum(term, bound - idle))
        for char in scalars:
            if tie := self.tie(char):
                old, new = tie[::-1] if tie[1] in bound else tie
                return self.sum(self.substitute(term, {old: new}), bound - {old})
        nested = [x for x in word + scalars if self.atoms[x].places & bound]
        if nested := [x for x in nested if self.atoms[x].operation in ("sum", "table")]:
            opened, inner = self.opened(word, scalars, nested[0], bound)
            return self.sum(opened, bound | inner)
        if (contracted := self._contracted(word, scalars, bound)) is not None:
            return contracted
        return self._separated(word, scalars, bound, averaged)

    def opened(
        self, word: str, scalars: str, char: str, taken: Iterable[Place] = ()
    ) -> tuple[Polynomial, set[Place]]:
        """A term with one sum or table in it replaced by its summand, and the dummies of that."""
        atom = self.atoms[char]
        beside = [*taken, *self.places(monomial(word, scalars))]
        fresh = dummies((place.size for place in atom.own), beside)
        values = dict(zip(atom.own, fresh, strict=True))
        body = self.substitute(atom.arguments[0], values)
        if not atom.shape:
            return body * monomial(word, without(scalars, char)), set(fresh)
        sides = self._sides([values[leg] for leg in atom.arguments[1]])
        spread = word.replace(char, self.flip(sides) if atom.is_transposed else sides, 1)
        return body * monomial(spread, scalars), set(fresh)

    def _sides(self, legs: list[Place]) -> str:
        return self.unit(legs[0]) + "".join(self.flip(self.unit(leg)) for leg in legs[1:])

    def _table_in(self, word: str) -> str:
        return next((char for char in word if self.atoms[char].operation == "table"), "")

    def _loop(self, word: str) -> Polynomial:
        if table := self._table_in(word):
            return self.sum(*self.opened(word, "", table))
        return super()._loop(word)

    def _named_trace(self, word: str) -> Polynomial:
        if table := self._table_in(word):
            opened, inner = self.opened(word, "", table)
            return self.sum(self.trace(opened, self.rows(word)), inner)
        return super()._named_trace(word)

    # Contraction.

    def _strands(self, word: str, scalars: str) -> tuple[list[str], str]:
        """The products in a term, the open sides marked, and the scalars that are not products."""
        column, _, row = self.split(word)
        strands = [_LEFT + column, row + _RIGHT] if word else []
        loops = "".join(char for char in scalars if self.word_in(char))
        return [*strands, *map(self.word_in, loops)], without(scalars, loops)

    def _contracted(self, word: str, scalars: str, bound: frozenset[Place]) -> Polynomial | None:
        strands, others = self._strands(word, scalars)
        for place in in_order(bound):
            if (joined := self._joined(strands, others, place, bound)) is not None:
                return self.sum(self._from_strands(*joined, others), bound - {place})
        return None

    def _joined(
        self, strands: list[str], others: str, place: Place, bound: frozenset[Place]
    ) -> tuple[list[str], Polynomial] | None:
        """The strands once an index is contracted, with a trace if one closes. None if it stays."""
        unit = self.unit(place)
        ends = unit + self.flip(unit)
        meeting = [strand for strand in strands if set(strand) & set(ends)]
        rest = [strand for strand in strands if strand not in meeting]
        inner = [x for x in "".join([*strands, others]) if x in self.atoms and x not in ends]
        uses = sum(char in ends for strand in meeting for char in strand)
        if not 0 < uses <= 2 or any(place in self.atoms[char].places for char in inner):
            return None
        first, *second = [x if x[-1] == unit else self.flip(x) for x in meeting]
        if uses == 1:
            return [*rest, first[:-1] + self.ones(place.size)], ONE
        if not second:
            return rest, self.trace(monomial(first[1:-1]), place.size)
        strand = first[:-1] + self.flip(second[0][:-1])
        # A matrix that moves with another index has to stay inside a scalar.
        moving = (x for x in strand if x in self.atoms and x not in self.unit_places)
        if set(strand) & set("<>()") and any(self.atoms[x].places & bound for x in moving):
            return None
        return [*rest, strand], ONE

    def _from_strands(self, strands: list[str], factor: Polynomial, scalars: str) -> Polynomial:
        turned = [self.flip(x) if set(x) & {_LEFT_TURNED, _RIGHT_TURNED} else x for x in strands]
        sides = sorted((x for x in turned if set(x) & {_LEFT, _RIGHT}), key=lambda x: x[0] != _LEFT)
        loops = [self.simplify(monomial(x)) for x in turned if x not in sides]
        word = "".join(side.strip(_LEFT + _RIGHT) for side in sides)
        return self.product(factor, *loops, monomial(word, scalars))

    # What is left.

    def _separated(
        self, word: str, scalars: str, bound: frozenset[Place], averaged: bool
    ) -> Polynomial:
        """Split a term into groups that share no index, and name the sum of each."""
        if any(self.atoms[x].places & bound for x in word if x not in self.unit_places):
            outer = dummies(self.shape(word), bound | self.places(monomial(word, scalars)))
            entry = self.sum(self.entry(monomial(word, scalars), *outer), bound)
            return self._tables(entry, outer)
        column, _, row = self.split(word)
        sides = [self.unit_places.get(x) for x in (column[-1:], row[:1])]
        first, last = (side if side in bound else None for side in sides)
        groups = connected(scalars, lambda char: self.atoms[char].places & bound)
        left, right = monomial(column[:-1] if first else column), monomial(row[bool(last) :])
        values, middle = [], {}
        for chars, places in groups:
            legs = [leg for leg in (first, last) if leg in places]
            if not legs:
                is_whole = averaged and places == bound
                values.append(self._named_sum(times(*chars), in_order(places), is_whole))
                continue
            table = self._tables(self.sum(monomial("", "".join(chars)), places - set(legs)), legs)
            is_row = first not in places
            middle[is_row] = self.transpose(table) if is_row else table
        return self.product(*values, left, *(middle[key] for key in sorted(middle)), right)

    def _named_sum(self, scalars: str, over: list[Place], averaged: bool) -> Polynomial:
        """Average a connected term over the ways to name its indices, so that none is favoured."""
        term = monomial(scalars=scalars)
        if {self.atoms[char].operation for char in scalars} == {"position"} and len(
            scalars
        ) <= _HIGHEST_SUMMED:
            k = sp.Dummy(integer=True)
            return self.size(sp.expand(sp.summation(k ** len(scalars), (k, 1, over[0].size))))
        sizes = [place.size for place in over]
        names = dummies(sizes, self.places(term) - set(over))
        renamings = (x for x in permutations(names) if [y.size for y in x] == sizes)
        images = [
            self.substitute(term, dict(zip(over, chosen, strict=True)))
            for chosen in islice(renamings, _MOST_RENAMINGS)
        ]
        if all(image.term and self.places(image) == self.places(images[0]) for image in images):
            best = min(images, key=list)
            if best == term or self._is_plain(best, names):
                return self.atom("sum", (best, own := tuple(in_order(names))), self.sum, own=own)
        if averaged:
            return self.atom("sum", (term, tuple(over)), self.sum, own=tuple(over))
        return self.sum(total(images) * Fraction(1, len(images)), names, averaged=True)

    def _is_plain(self, term: Polynomial, over: list[Place]) -> bool:
        """Whether a renamed term is still one that runs over all its indices, and nothing else."""
        is_moving = all(self.atoms[char].places & set(over) for char in term.atoms)
        return is_moving and self.places(term) >= set(over)

    def _tables(self, entry: Polynomial, legs: list[Place]) -> Polynomial:
        """The column, the matrix or, if the two legs are one, the diagonal with this entry."""
        if len(legs) == 2 and any(leg.size == 1 for leg in legs):
            column = self._tables(entry, [leg for leg in legs if leg.size != 1])
            return self.transpose(column) if legs[0].size == 1 else column
        own = list(dict.fromkeys(legs))
        names = dummies((leg.size for leg in own), self.places(entry) - set(own))
        values = dict(zip(own, names, strict=True))
        named, results = tuple(values[leg] for leg in legs), []
        for (_, scalars), coefficient in self.substitute(entry, values).items():
            inside = "".join(char for char in scalars if self.atoms[char].places & set(names))
            table = self._table(monomial("", inside), named, tuple(names))
            results.append(table * monomial("", without(scalars, inside), coefficient))
        return total(results)

    def _table(
        self, entry: Polynomial, legs: tuple[Place, ...], own: tuple[Place, ...]
    ) -> Polynomial:
        symmetric = len(legs) > len(own)
        if len(own) == 2 and not self.known("table", entry, legs, own):
            turned = tuple(dummies((x.size for x in own[::-1]), self.places(entry) - set(own)))
            swapped = self.substitute(entry, dict(zip(own[::-1], turned, strict=True)))
            if char := self.known("table", swapped, turned, turned):
                return monomial(self.flip(char))
            symmetric = swapped == entry and turned == own
        shape = (*(leg.size for leg in legs), sp.S.One)[:2]
        key = entry, legs, own
        return self.atom("table", key, self.tabulated, shape=shape, symmetric=symmetric, own=own)

    def tabulated(
        self, entry: Polynomial, legs: Iterable[Place], own: Iterable[Place] | None = None
    ) -> Polynomial:
        """The column or matrix with a general entry."""
        legs = list(legs)
        return self.sum(entry * monomial(self._sides(legs)), legs if own is None else own)

    def general_entry(
        self, matrix: Polynomial, rows: Size, columns: Size
    ) -> tuple[Polynomial, list[Place]]:
        """A matrix's entry at two new dummies, and those of them that run past 1."""
        places = dummies((rows, columns), self.places(matrix))
        return self.entry(matrix, *places), [place for place in places if place.size != 1]

    # Products.

    def repeated_product(
        self, body: Polynomial, included: Polynomial, over: tuple[Place, ...]
    ) -> Polynomial:
        """The product where `included` is 1: through logarithms for each positive factor."""
        if not over and included == ONE:
            return body
        number, factors = self.factored(self.simplify(body))
        values = []
        for factor in [x for x in factors if self.sign(x) == NEGATIVE]:
            factors[-factor] = power = factors.pop(factor)
            number *= (-1) ** (power % 2)
        for factor, power in ({constant(number): 1} | factors).items():
            if self.sign(factor) == POSITIVE:
                value = self.exp(self.sum(included * self.log(factor), over))
            else:
                loose = self.places(factor, included) - set(over)
                names = tuple(dummies((place.size for place in over), loose))
                renaming = dict(zip(over, names, strict=True))
                key = self.substitute(factor, renaming), self.substitute(included, renaming), names
                value = self.atom("product", key, self.repeated_product, own=names)
            values.append(self.whole_power(value, power))
        return self.product(*values)

    def _log(self, factor: Polynomial) -> Polynomial:
        if (atom := self.only_atom(factor)) and atom.operation == "product":
            body, included, over = atom.arguments
            return self.sum(included * self.log(body), over)
        return super()._log(factor)

    # Equations among sums.

    def rebuild(self) -> bool:
        is_news, rules = super().rebuild(), self.rewriter.rules
        fractions = [x for x in rules if not x.word and self._reciprocals(x.scalars)]
        tables = [self._table_in(x.word) for x in rules if not self.split(x.word)[1]]
        others: list[Rule | str] = [*fractions]
        others += dict.fromkeys(min(x, self.flip(x)) for x in tables if x)
        for char in [char for char, atom in self.atoms.items() if atom.operation == "sum"]:
            for other in [x for x in others if (char, x) not in self._related]:
                self.budget.tick()
                self._related.add((char, other))
                relate: Any = self._lifted if isinstance(other, Rule) else self._folded
                for equation in relate(char, other):
                    is_news |= self.rewriter.add(equation)
        return is_news

    def _lifted(self, char: str, rule: Rule) -> Iterator[Polynomial]:
        """Use a rule of which part stands inside a sum, and part is a factor outside it."""
        atom = self.atoms[char]
        ((_, scalars),) = atom.arguments[0]
        inside = "".join(x for x in rule.scalars if self.atoms[x].places & set(atom.own))
        outside = without(rule.scalars, inside)
        is_split = outside and self._reciprocals(inside) and not without(inside, scalars)
        if is_split and self.places(monomial("", outside)) <= atom.places:
            yield monomial("", char + outside) - self.sum(monomial("", scalars + outside), atom.own)

    def _folded(self, char: str, table: str) -> Iterator[Polynomial]:
        """Write a sum with a table in it, so that rules such as that of its inverse apply."""
        ((_, scalars),), bound = self.atoms[char].arguments[0], frozenset(self.atoms[char].own)
        for strands, others in self._with_table(scalars, table):
            left, factor = set(bound), ONE
            for place in in_order(bound):
                if joined := self._joined(strands, others, place, bound):
                    strands, factor = joined[0], factor * joined[1]
                    left.remove(place)
            yield monomial("", char) - self.sum(self._from_strands(strands, factor, others), left)

    def _with_table(self, scalars: str, char: str) -> Iterator[tuple[list[str], str]]:
        """Each way to write some of the scalars as an entry of a table."""
        table = self.atoms[char]
        char = table.transpose if table.is_transposed else char
        entry, legs, own = table.arguments
        for chosen in self.assignments(list(own), self.places(monomial("", scalars))):
            term = self.substitute(entry, dict(zip(own, chosen, strict=True))).term
            if term is None or without(term[1], scalars):
                continue
            strands, others = self._strands("", without(scalars, term[1]))
            unit = self.unit(chosen[0])
            if len(legs) == len(own):
                options = [[*strands, self.flip(unit) + char + "".join(map(self.unit, chosen[1:]))]]
            else:  # a diagonal goes beside any one use of its index
                options = [
                    [*strands[:k], turned[:-1] + char + unit, *strands[k + 1 :]]
                    for k, strand in enumerate(strands)
                    for turned in (strand, self.flip(strand))
                    if turned[-1] == unit
                ]
            yield from ((option, others) for option in options)


def connected(
    chars: Iterable[str], links: Callable[[str], Iterable[Link]]
) -> list[tuple[list[str], frozenset[Link]]]:
    """Group characters that share a link, directly or through others. Each group has its links."""
    groups: list[tuple[list[str], frozenset[Link]]] = []
    for char in chars:
        own = frozenset(links(char))
        met = [group for group in groups if group[1] & own]
        groups = [group for group in groups if group not in met]
        members = [each for group in met for each in group[0]]
        groups.append(([*members, char], own.union(*(group[1] for group in met))))
    return groups
