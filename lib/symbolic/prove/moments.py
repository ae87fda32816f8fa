"""Expectations.

An expectation is linear and lets out what is known, which leaves a product of random entries. That
is split by independence, looked up in a law, or else named by an atom, a *mean*, about which the
hypotheses may have something to say.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import sympy as sp

from lib.symbolic.budget import Budget
from lib.symbolic.errors import Undecided
from lib.symbolic.prove import laws
from lib.symbolic.prove.atoms import DUMMY, FIXED, Place, Source, in_order, parts, with_parts
from lib.symbolic.prove.integrals import Integrals
from lib.symbolic.prove.polynomials import ONE, Polynomial, monomial, total, without
from lib.symbolic.prove.signs import NONZERO
from lib.symbolic.prove.sums import connected
from lib.symbolic.syntax.tree import Letter

ITERATED = "iterated expectations"
OUTCOME = Letter("(outcome)")  # the variable of integration under a density
_GAMMAS = {"exponential", "gamma", "chi-squared"}
_CONTINUOUS = {"normal", "uniform", "density", *_GAMMAS}
_UNBOUNDED = {"normal", "Poisson", *_GAMMAS}
_NO_MEAN = "a mean here need not exist, since "

Given = frozenset[Source]
Row = tuple[Place, ...]


@dataclass(frozen=True, eq=False)
class Law:
    """The law of each member, row or entry of a letter. `depth` places pick one out."""

    letter: Letter
    depth: int
    family: str
    parameters: Callable[[Row], list[Polynomial]]
    given: Callable[[Row], Given]
    independent: bool
    is_common: bool  # one whole law for every member, with nothing random in it
    sources: Given  # what its parameters depend on


class Draws(NamedTuple):
    """Letters whose rows, picked out by `depth` places, are independent given some others."""

    letters: frozenset[Letter]
    depth: int
    identical: bool = False
    given: Given = frozenset()


class Moments(Integrals):
    """Expectations, conditional on some sources or else over the outcome of one law alone."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.random: frozenset[Letter] = frozenset()
        self.laws: list[Law] = []
        self.draws: list[Draws] = []
        self.independent: list[list[Letter]] = []
        self.conditions: list[Given] = []  # all that is conditioned on anywhere
        self._means: dict[tuple[object, ...], Polynomial] = {}

    def unknown(self, chars: str | set[str], given: Given, law: Law | None = None) -> set[Source]:
        """The sources of some atoms over which an expectation averages."""
        if law:
            return {source for source in self.sources(chars) if source.letter is law.letter}
        random = (source for source in self.sources(chars) if source.letter in self.random)
        return {source for source in random if not any(x.covers(source) for x in given)}

    def expectation(
        self, value: Polynomial, given: Given = frozenset(), law: Law | None = None
    ) -> Polynomial:
        return self.linear(
            value,
            lambda char: bool(self.unknown(char, given, law)),
            lambda scalars: self._mean(scalars, given, law),
            frozenset(place for source in given for place in source.places),
        )

    def covariance(
        self, first: Polynomial, second: Polynomial, given: Given, law: Law | None = None
    ) -> Polynomial:
        first, second = (self._varying(x, given, law) for x in (first, second))
        means = [self.expectation(x, given, law) for x in (first, second)]
        joint = self.expectation(first * self.transpose(second), given, law)
        return joint - self.product(means[0], self.transpose(means[1]))

    def _varying(self, value: Polynomial, given: Given, law: Law | None) -> Polynomial:
        return Polynomial({x: c for x, c in value.items() if self.unknown("".join(x), given, law)})

    def _mean(self, scalars: str, given: Given, law: Law | None) -> Polynomial:
        if not scalars:
            return ONE
        if (key := (scalars, given, law)) not in self._means:
            found = next(self._worked_out(scalars, given, law), None)
            self._means[key] = self._named_mean(scalars, given, law) if found is None else found
        return self._means[key]

    def _worked_out(self, scalars: str, given: Given, law: Law | None) -> Iterator[Polynomial]:
        for group in [] if law else self.independent:
            yield from self._by_letters(scalars, given, group)
        own = [Draws(frozenset({law.letter}), law.depth)] if law and law.independent else []
        for draws in own if law else self.draws:
            yield from self._by_rows(scalars, given, law, draws)
        for each in [law] if law else self.laws:
            yield from self._by_law(scalars, given, each, is_own=bool(law))

    # Independence.

    def _by_letters(self, scalars: str, given: Given, group: list[Letter]) -> Iterator[Polynomial]:
        def letters(chars: str) -> set[Letter]:
            return {x.letter for x in self.sources(chars) if x.letter in self.random}

        if letters(scalars) | {source.letter for source in given} <= set(group):
            factors = [
                ("".join(chars), frozenset(x for x in given if x.letter in used))
                for chars, used in connected(scalars, letters)
            ]
            if len(factors) > 1 or factors[0][1] != given:
                yield self.product(*(self.expectation(monomial("", x), c) for x, c in factors))

    def _by_rows(
        self, scalars: str, given: Given, law: Law | None, draws: Draws
    ) -> Iterator[Polynomial]:
        def rows(chars: str) -> set[Row]:
            return {x.places[:depth] for x in self.unknown(chars, draws.given, law)}

        inner, depth = given - draws.given, draws.depth
        used = self.unknown(scalars, draws.given, law) | inner
        if not draws.given <= given or any(x.letter not in draws.letters for x in used):
            return
        if any(len(row) < draws.depth for row in rows(scalars)):
            return
        groups = connected(scalars, rows)
        every = rows(scalars) | {x.places[:depth] for x in inner if len(x.places) >= depth}
        ordered = sorted(every, key=lambda row: [place.order for place in row])
        if len(groups) > 1 or len(every) > len(groups[0][1]):
            factors = [
                self.expectation(monomial("", "".join(chars)), self._within(given, own, draws), law)
                for chars, own in groups
            ]
            yield self._by_cases(scalars, given, law, self.product(*factors), ordered)
        elif (within := self._within(given, every, draws)) != given:
            yield self.expectation(monomial("", scalars), within, law)
        elif draws.identical and not inner and len(every) == 1:
            moved = [x for x in ordered[0] if x.kind != FIXED or x.label != 1]
            is_plain = all(self.only_as_row(char, moved, draws) for char in scalars)
            if moved and is_plain and len(set(moved)) == draws.depth:
                yield self._in_first_row(scalars, moved, given)

    def _in_first_row(self, scalars: str, places: list[Place], given: Given) -> Polynomial:
        first = {place: Place(FIXED, sp.S.One, place.size) for place in places}
        return self.expectation(self.substitute(monomial("", scalars), first), given)

    def _within(self, given: Given, rows: frozenset[Row] | set[Row], draws: Draws) -> Given:
        """The part of a condition that bears on some rows, the others being different rows."""
        inner = [x for x in given - draws.given if x.letter in draws.letters]
        whole = [Source(x.letter, row) for x in inner if not x.places for row in rows]
        kept = [x for x in inner if x.places and x.places[: draws.depth] in rows]
        partial = [x for x in inner if 0 < len(x.places) < draws.depth]
        return (given - set(inner)) | {*whole, *kept, *partial}

    def _by_cases(
        self, scalars: str, given: Given, law: Law | None, apart: Polynomial, rows: list[Row]
    ) -> Polynomial:
        """A mean, from its value where all rows differ and its value where some two are one."""
        result, differ = [], ONE
        for first, second in combinations(rows, 2):
            same = self.product(*map(self.delta, first, second))
            if chance := self.product(differ, same):
                merged = _merging(first, second)
                body = self.substitute(monomial("", scalars), merged)
                known = _moved(given, merged)
                result.append(chance * self.expectation(body, known, law))
                differ = self.collapse(self.product(differ, ONE - same))
        return self.collapse(self.simplify(total([*result, differ * apart])))

    def only_as_row(self, char: str, places: list[Place], draws: Draws) -> bool:
        """Whether some places occur in an atom only to pick out a row of the drawn letters."""
        atom = self.atoms[char]
        if not self.mentioned(atom) & set(places):
            return True
        if word := self.word_in(char):
            picked = [x for x in atom.sources if x.letter in draws.letters]
            ends = [self.unit_places[x] for x in word if x in self.unit_places]
            as_rows = [
                place
                for at in range(len(word))
                if self.atoms[word[at]].operation == "letter"
                for source in self._sources_at(word, at)
                if source in picked
                for place in source.places[: draws.depth]
            ]
            is_picking = all(ends.count(x) == as_rows.count(x) for x in places)
            inside = set(word) - self.unit_places.keys()
        elif atom.operation == "mean" and atom.arguments[2] is None:
            inside = atom.inner
            used = atom.arguments[1] | atom.sources | self.unknown(inside, frozenset())
            is_picking = all(x.letter in draws.letters for x in used)
        else:
            inside = atom.inner
            is_picking = not any(
                isinstance(x, Place) and x in places for x in parts(atom.arguments)
            )
        return is_picking and all(self.only_as_row(x, places, draws) for x in inside)

    # Laws.

    def _by_law(self, scalars: str, given: Given, law: Law, is_own: bool) -> Iterator[Polynomial]:
        own = law if is_own else None
        sources = self.unknown(scalars, given, own)
        rows = {source.places[: law.depth] for source in sources}
        if {x.letter for x in sources} != {law.letter} or len(rows) != 1:
            return
        (row,) = rows
        if len(row) < law.depth or not (is_own or self._is_stated_for(given, law, row)):
            return
        parameters, term = law.parameters(row), monomial("", scalars)
        draw = self._draw(law.letter, row)
        if law.family == "density" and draw.term and len(word := draw.term[0]) == 1:
            variable = replace(OUTCOME, dimensions=law.letter.shape)
            value = self.letter(variable)
            values = {word: value, self.flip(word): self.transpose(value)}
            if not any(self.atoms[char].degree for char in scalars):
                yield self.integral(self.substitute(term * parameters[0], values), variable)
        elif any(word for word, _ in draw):
            yield from self._of_normal_vector(scalars, draw, law, parameters)
        elif char := draw.scalar:
            is_alone = not self.unknown(self._innermost(scalars, char), given, own)
            if is_alone and (cases := laws.outcomes(law.family, parameters)):
                yield total(self.substitute(term, {char: x}) * chance for x, chance in cases)
            elif is_alone and law.family == "density":
                inside = self.substitute(term * parameters[0], {char: self.letter(OUTCOME)})
                yield self.integral(inside, OUTCOME)
            elif set(scalars) == {char} and self.atoms[char].sources:
                moment = laws.raw_moment(self, law.family, parameters, len(scalars))
                yield from [] if moment is None else [moment]

    def _draw(self, letter: Letter, row: Row) -> Polynomial:
        """A letter's member, row or entry."""
        if letter.ranges or not row:
            return self.letter(letter, *row)
        return self.entry(self.letter(letter), *row)

    def _innermost(self, chars: Iterable[str], but: str) -> set[str]:
        """The innermost of some atoms, but for one. A loop or a mean counts as innermost."""
        found = set()
        for char in set(chars) - {but}:
            atom = self.atoms[char]
            is_whole = atom.operation in ("letter", "loop", "trace", "mean") or not atom.contents
            found |= {char} if is_whole else self._innermost(atom.inner, but)
        return found

    def _is_stated_for(self, given: Given, law: Law, row: Row) -> bool:
        """Whether conditioning on this comes to the same as conditioning as the law does."""
        stated = law.given(row)
        for draws in self.draws:
            is_drawn = {law.letter, *(x.letter for x in stated - draws.given)} <= draws.letters
            if is_drawn and draws.depth == len(row) and draws.given <= stated:
                stated = self._within(stated, {row}, draws)
        return given == stated

    def _of_normal_vector(
        self, scalars: str, draw: Polynomial, law: Law, parameters: Sequence[Polynomial]
    ) -> Iterator[Polynomial]:
        size, places = self.rows(next(iter(draw))[0]), []
        for char in scalars:
            options = [x for x in in_order(self.mentioned(self.atoms[char])) if x.size == size]
            places += [x for x in options if self.entry(draw, x) == monomial("", char)][:1]
        if law.family == "normal" and len(places) == len(scalars):
            mean, variance = parameters
            means = [self.entry(mean, place) for place in places]
            covariances = [[self.entry(variance, a, b) for b in places] for a in places]
            yield self.simplify(laws.normal_product(means, covariances, self.budget))

    # What is left.

    def _named_mean(self, scalars: str, given: Given, law: Law | None) -> Polynomial:
        self._require_finite(scalars, given, law)
        term = monomial("", scalars)
        held = {x for x in self.sources(scalars) if x.letter not in self.random} | given
        if law:
            held = {x for x in self.sources(scalars) if x.letter is not law.letter} | law.sources
        return self.atom(
            "mean",
            (term, given, law),
            self.expectation,
            sources=held,
            degree=len(scalars),
            equations=lambda mean: () if law else self._iterated(mean, scalars, given),
        )

    def _require_finite(self, scalars: str, given: Given, law: Law | None) -> None:
        """Refuse a mean that a named law may make infinite, such as a Cauchy one."""
        families = {x.letter: x.family for x in ([law] if law else self.laws)}

        def varying(chars: str) -> str:
            return "".join(char for char in chars if self.unknown(char, given, law))

        for atom in [self.atoms[char] for char in scalars]:
            sources = self.unknown(atom.inner, given, law)
            drawn, way = {families.get(source.letter) for source in sources}, 1
            if atom.operation == "reciprocal":
                inner = self.only_atom(atom.arguments[0])
                atom, way = (inner, -1) if inner and inner.operation == "exp" else (atom, 1)
            match atom.form:
                case "reciprocal", divisor if drawn & _CONTINUOUS:
                    is_of_one = len(sources) == 1 and self._draw(*sources.pop()).scalar
                    has_floor = not all(varying(term) for _, term in divisor)
                    if (is_of_one and not has_floor) or self.sign(divisor) >= NONZERO:
                        raise Undecided(_NO_MEAN + "its divisor may come near 0")
                case (("exp" | "gamma") as name, argument) if drawn & _UNBOUNDED:
                    chars = varying("".join(term for _, term in argument))
                    is_linear = len(chars) == 1 and self._innermost(chars, "") == {chars}
                    is_tame = name == "exp" and is_linear and not drawn & _GAMMAS
                    if not is_tame and way in self.sign(argument):
                        raise Undecided(_NO_MEAN + "a factor may outgrow the law's tail")

    def _iterated(self, mean: Polynomial, scalars: str, given: Given) -> Iterator[Polynomial]:
        """The equations that iterated expectations give for a new mean."""
        term = monomial("", scalars)
        inside = [self.atoms[char] for char in self.contents(scalars)]
        earlier = [atom.arguments[1] for atom in inside if atom.operation == "mean"]
        for finer in self._finer(scalars, given):
            # Conditions that are not nested could be taken in turn without end.
            if self.unknown(scalars, finer) and all(_refines(finer, x) for x in earlier):
                inner = self.expectation(term, finer)
                if (atom := self.only_atom(inner)) is None or atom.operation != "mean":
                    self.rules[ITERATED] = None
                yield mean - self.expectation(inner, given)
        for char in scalars:
            atom, rest = self.atoms[char], without(scalars, char)
            if atom.operation == "mean" and atom.arguments[2] is None:
                body, finer, _ = atom.arguments
                if _refines(finer, given) and not self.unknown(rest, finer):
                    self.rules[ITERATED] = None
                    yield mean - self.expectation(body * monomial("", rest), given)

    def _finer(self, scalars: str, given: Given) -> list[Given]:
        """The conditions in the claim that say more than this one, at the rows of a product."""
        rows = {x.places[0] for x in self.unknown(scalars, frozenset()) if x.places}
        found = []
        for condition in self.conditions:
            over = in_order({p for x in condition for p in x.places if p.kind == DUMMY})
            for chosen in self.assignments(over, rows):
                if set(chosen) <= rows:
                    found.append(_moved(condition, dict(zip(over, chosen, strict=True))))
        return [x for x in dict.fromkeys(found) if _refines(x, given) and not _refines(given, x)]


def _moved(given: Given, places: dict[Place, Place]) -> Given:
    return with_parts(given, lambda place: places.get(place, place))


def _refines(finer: Given, coarser: Given) -> bool:
    return all(any(x.covers(source) for x in finer) for source in coarser)


def _merging(first: Row, second: Row) -> dict[Place, Place]:
    """The substitution that makes two rows one, keeping the lowest of the places that meet."""
    pairs = list(zip(first, second, strict=True))
    groups = connected(map(chr, range(len(pairs))), lambda char: pairs[ord(char)])
    return {place: in_order(met)[0] for _, met in groups for place in met}
