"""Expanding a statistic in powers of 1/√n.

Each sum over the observations is expanded by the law of large numbers or the central limit
theorem, each product by Slutsky's lemma, and each function by continuous mapping or the delta
method. Those five are cited. Their conditions are checked here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from operator import add

import sympy as sp

from lib.symbolic.claim import Proof
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.atoms import FIXED, Place, Source, dummies, in_order, parts
from lib.symbolic.prove.blocks import Span
from lib.symbolic.prove.polynomials import ONE, Polynomial, monomial, without
from lib.symbolic.prove.rank import Rank
from lib.symbolic.prove.series import JUST_BELOW, Key, Series
from lib.symbolic.prove.signs import NEGATIVE, POSITIVE
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Written
from lib.symbolic.syntax.walk import free_indices

LARGE_NUMBERS = "the law of large numbers"
CENTRAL_LIMIT = "the central limit theorem"
CONTINUOUS = "the continuous mapping theorem"
SLUTSKY = "Slutsky's lemma"
DELTA = "the delta method"

_ZERO, _ONE = Fraction(0), Fraction(1)


class Expansion:
    """Series for values in the normal form. `is_fine` says for which summands to keep the noise."""

    def __init__(self, algebra: Rank, n: sp.Symbol, is_fine: Callable[[Polynomial], bool]) -> None:
        self.algebra, self.n, self.is_fine = algebra, n, is_fine
        self.summands: dict[Polynomial, None] = {}  # each at the first row
        self.origins: set[object] = set()  # of noise
        self.steps: dict[str, str] = {}  # each use of a theorem, with the theorem
        self._log_n = algebra.log(algebra.size(n))
        self._assumed: dict[str, Series] = {}
        self._known: dict[str, Series] = {}
        for statement in filter(is_limit, algebra.remaining):
            self._assume(statement)  # type: ignore[arg-type]

    def proof(self, noise: Polynomial) -> Proof:
        algebra, steps, finite = self.algebra, {}, []
        (row,), n = dummies([self.n], ()), t.written(self.n)
        for summand in self.summands:
            legs = in_order(algebra.places(summand) - {row})
            is_whole = 0 < len(legs) <= 2
            shape = (*(leg.size for leg in legs), sp.S.One)[:2] if is_whole else ()
            term = algebra.phrase(algebra.tabulated(summand, legs) if is_whole else summand, shape)
            over = tuple(index for index in free_indices(term) if index.size == self.n)[:1]
            mean = t.Moment("E", (term,))
            if self.is_fine(summand) and term.columns == 1:
                spread = t.Moment("V", (term,))
                scaled = 1 / t.Call("sqrt", n) * t.Sum(term - mean, over)
                limit = t.Relation("->d", scaled, t.Distribution("normal", (t.ZERO, spread)))
                steps[f"${limit.tex}$"] = CENTRAL_LIMIT
                finite.append(f"${spread.tex}$")
            elif self.is_fine(summand):
                steps[
                    f"the entries of ${t.Sum(term, over).tex}$ are jointly normal in the limit"
                ] = CENTRAL_LIMIT
                finite.append(f"the variances of the entries of ${term.tex}$")
            else:
                steps[f"${t.Relation('->p', 1 / n * t.Sum(term, over), mean).tex}$"] = LARGE_NUMBERS
                finite.append(f"${mean.tex}$")
        for step, rule in self.steps.items():  # with no noise left, derivatives played no part
            steps[step] = CONTINUOUS if rule == DELTA and not noise else rule
        return Proof(
            tuple(dict.fromkeys([*algebra.rules, *steps.values()])),
            tuple(f"{step}, by {rule}" for step, rule in steps.items()),
            tuple(finite),
        )

    def settled(self, statistic: Polynomial, shape: t.Shape) -> Series | None:
        """The series, if it is precise enough to show the constant term."""
        series = self.of(statistic)
        for key, value in sorted(series.terms.items()):
            grows = key.order < 0 or (key.order == 0 and self._has_log(value))
            if grows and not self.algebra.vanishes(value, shape):
                if key.is_noise:
                    raise Undecided(f"the rate is wrong: this spreads out as ${self.n}$ grows")
                raise Undecided(
                    f"this is not centred, or the rate is wrong: it grows with ${self.n}$ unless "
                    f"${self.algebra.phrase(value, shape).tex} = 0$"
                )
        return series if series.precision >= 0 else None

    def _has_log(self, value: Polynomial) -> bool:
        return bool(value.atoms & self._log_n.atoms)

    def is_constant(self, chars: set[str] | str) -> bool:
        """Whether some atoms are neither random nor tied to the number of observations."""
        algebra = self.algebra
        for char in chars:
            atom = algebra.atoms[char]
            if algebra.unknown(char, frozenset()) or char in self._assumed:
                return False
            inner = [atom, *map(algebra.atoms.__getitem__, atom.contents)]
            if any(x.operation == "dimension" and x.arguments == (self.n,) for x in inner):
                return False
            if any(place.size.has(self.n) for place in (*atom.places, *atom.own)):
                return False
            if atom.operation == "mean":  # one of the first row alone does not change with n
                if any(map(self._changes, algebra.sources(atom.arguments[0].atoms))):
                    return False
                if any(place.size.has(self.n) for x in inner for place in x.own):
                    return False
            elif any(size.has(self.n) for size in atom.shape) or not all(
                self.is_constant(x.atoms)
                for x in parts(atom.arguments)
                if isinstance(x, Polynomial)
            ):
                return False
        return True

    def _changes(self, source: Source) -> bool:
        """Whether its law may change with n. Beside an assumed limit, all but a sample's may."""
        algebra, letter = self.algebra, source.letter
        rows = [x.label for x in source.places if x.kind == FIXED]
        if self._grows(letter) and (not source.places or any(row.has(self.n) for row in rows)):
            return True
        is_sampled = any(x.identical and letter in x.letters for x in algebra.draws)
        return letter in algebra.random and not is_sampled and any(map(is_limit, algebra.remaining))

    def _grows(self, letter: t.Letter) -> bool:
        return any(size.has(self.n) for size in (*letter.ranges, *letter.shape))

    # Products.

    def of(self, value: Polynomial) -> Series:
        """The series of a value: factor by factor, so that remainders cancel where terms do."""
        if len(value) > 1 and not any(word for word, _ in value):
            number, powers = self.algebra.factored(value)
            if list(powers.values()) != [1]:
                factors = [
                    self._of_terms(x) if power > 0 else self._inverted(x, sp.S.One)
                    for x, power in powers.items()
                    for _ in range(abs(power))
                ]
                return reduce(self._times, factors, Series.of(ONE * number))
        return self._of_terms(value)

    def _of_terms(self, value: Polynomial) -> Series:
        terms = []
        for (word, scalars), coefficient in value.items():
            factors = [*map(self._of_scalar, scalars), *self._of_word(word)]
            terms.append(reduce(self._times, factors, Series.of(ONE * coefficient)))
        return reduce(add, terms, Series()).map(self.algebra.simplify)

    def _times(self, first: Series, second: Series) -> Series:
        self.algebra.budget.tick()
        # A remainder times log n is negligible only at a lower order.
        first, second = (
            x.up_to(x.precision - JUST_BELOW * any(map(self._has_log, other.terms.values())))
            for x, other in ((first, second), (second, first))
        )
        is_random = [
            x.precision < float("inf") or any(k.is_noise for k in x.terms) for x in (first, second)
        ]
        if all(is_random):
            has_noise = any(key.is_noise for x in (first, second) for key in x.terms)
            self.steps["the limit of a product is the product of the limits"] = (
                SLUTSKY if has_noise else CONTINUOUS
            )
        return (first * second).map(self.algebra.simplify)

    def _of_word(self, word: str) -> Iterator[Series]:
        """Cut a word wherever the size is not n, and expand each stretch."""
        algebra = self.algebra
        while word:
            ends = [k for k, x in enumerate(word, 1) if not algebra.atoms[x].shape[1].has(self.n)]
            if not ends or algebra.atoms[word[0]].shape[0].has(self.n):
                raise Undecided(f"the size of a matrix here grows with ${self.n}$")
            known = [k for k in ends if word[:k] in self._assumed]
            stop = known[-1] if known else ends[0]
            yield self._assumed[word[:stop]] if known else self._of_stretch(word[:stop])
            word = word[stop:]

    def _of_stretch(self, word: str) -> Series:
        algebra, atom = self.algebra, self.algebra.atoms[word[0]]
        shape = atom.shape[0], algebra.atoms[word[-1]].shape[1]
        if word[1:] and atom.operation != "inverse":
            taken = algebra.places(monomial(word))
            row, *legs = dummies([self.n, *shape], taken)
            if atom.shape[1] != self.n:
                raise Undecided(f"a block of the data here grows with ${self.n}$")
            unit = algebra.unit(row)
            summand = algebra.entry(monomial(word[0] + unit + algebra.flip(unit) + word[1:]), *legs)
            series = self._of_sum(summand, row)
            sides = monomial(algebra.unit(legs[0]) + algebra.flip(algebra.unit(legs[1])))
            return series.map(
                lambda x: algebra.sum(x * sides, [leg for leg in legs if leg.size != 1])
            )
        return self._of_atom(word)

    def _of_scalar(self, char: str) -> Series:
        if char not in self._known:
            self._known[char] = self._assumed.get(char) or self._of_atom(char)
        return self._known[char]

    def _of_atom(self, char: str) -> Series:
        algebra, atom = self.algebra, self.algebra.atoms[char[0]]
        itself = monomial(char) if atom.shape else monomial("", char)
        if self.is_constant(char):
            return Series.of(itself)
        if atom.is_transposed:
            return self._of_atom(atom.transpose).map(algebra.transpose)
        match atom.form:
            case "dimension", _:
                return Series.of(ONE, -2)
            case "loop", _:
                return reduce(self._times, self._of_word(algebra.word_in(char)))
            case "trace", _, _:
                word = algebra.word_in(char, "trace")
                starts = [
                    k for k, x in enumerate(word) if not algebra.atoms[x].shape[0].has(self.n)
                ]
                for k in starts[:1]:
                    series = reduce(self._times, self._of_word(word[k:] + word[:k]))
                    return series.map(lambda x: algebra.trace(x, algebra.atoms[word[k]].shape[0]))  # noqa: B023
            case "sum", body, own:
                rows, rest = (
                    [x for x in own if x.size == self.n],
                    [x for x in own if x.size != self.n],
                )
                if len(rows) <= 1 and not any(x.size.has(self.n) for x in rest):
                    series = self._of_sum(body, rows[0]) if rows else self.of(body)
                    return series.map(lambda x: algebra.sum(x, rest))
            case "table", entry, legs, own if not any(x.size.has(self.n) for x in own):
                return self.of(entry).map(lambda x: algebra.tabulated(x, legs, own))
            case "reciprocal", value:
                return self._inverted(value, sp.S.One)
            case "inverse", value, size, *edges if not size.has(self.n):
                cuts = Span(size, *edges[:2]), Span(size, *edges[2:])
                return self._inverted(value, size).map(lambda x: algebra.block(x, *cuts))
            case (("root" | "abs" | "log"), value, *order):
                return self._homogeneous(atom.operation, value, Fraction(1, *order or [1]))
            case (("exp" | "normal_cdf"), value):
                return self._smooth(
                    itself,
                    [value],
                    lambda x: atom.build(x[0]),
                    lambda x, _: (
                        algebra.exp(x[0])
                        if atom.operation == "exp"
                        else algebra._call("normal_pdf", t.ONE, x[0])
                    ),
                )
            case "function", name, arguments, is_density, slopes if all(
                x[1:] == (1, 1) for x in arguments
            ):

                def at(x: list[Polynomial], *position: int) -> Polynomial:
                    shaped = tuple((each, sp.S.One, sp.S.One) for each in x)
                    return algebra.function(
                        name, shaped, is_density, (*slopes, *((k, ()) for k in position))
                    )

                return self._smooth(itself, [x[0] for x in arguments], at, at)
        shown = algebra.phrase(itself, atom.shape).tex
        raise Undecided(f"nothing is known about ${shown}$ as ${self.n}$ grows")

    # Sums over the observations.

    def _of_sum(self, summand: Polynomial, row: Place) -> Series:
        algebra, terms = self.algebra, []
        for (_, scalars), coefficient in algebra.simplify(summand).items():
            if opened := self._with_rows_apart(scalars, row):
                series = self._of_sum(opened[0], row)
                terms.append(series.map(lambda x: algebra.sum(x, opened[1]) * coefficient))  # noqa: B023
                continue
            inside = "".join(char for char in scalars if row in algebra.atoms[char].places)
            outside = self.of(monomial("", without(scalars, inside), coefficient))
            terms.append(self._times(self._average(inside, row), outside))
        return reduce(add, terms, Series())

    def _with_rows_apart(self, scalars: str, row: Place) -> tuple[Polynomial, set[Place]] | None:
        """Write x_i'b as a sum over its entries, if b is a statistic of the whole sample."""
        algebra = self.algebra
        taken = algebra.places(monomial("", scalars))
        for char in [x for x in scalars if row in algebra.atoms[x].places]:
            atom, unit = algebra.atoms[char], algebra.unit(row)
            if atom.operation == "sum" and not any(x.size.has(self.n) for x in atom.own):
                return algebra.opened("", scalars, char)
            for word in (algebra.word_in(char), algebra.flip(algebra.word_in(char))):
                if (
                    word[:1] == algebra.flip(unit)
                    and word[2:]
                    and word[2] not in algebra.unit_places
                ):
                    (place,) = dummies([algebra.atoms[word[1]].shape[1]], taken)
                    if not place.size.has(self.n) and not self.is_constant(word[2:]):
                        cut = (
                            word[:2]
                            + algebra.unit(place)
                            + algebra.flip(algebra.unit(place))
                            + word[2:]
                        )
                        return monomial(cut, without(scalars, char)), {place}
        return None

    def _average(self, scalars: str, row: Place) -> Series:
        """The sum over the rows of a product that has to be i.i.d."""
        algebra, term = self.algebra, monomial("", scalars)
        if not scalars:
            return Series.of(ONE, -2)
        sources = algebra.unknown(scalars, frozenset())
        contents = set(scalars).union(*(algebra.atoms[x].contents for x in scalars))
        has_n = any(
            algebra.atoms[x].arguments == (self.n,)
            and algebra.atoms[x].operation in ("dimension", "ones")
            for x in contents
        )
        samples = [
            draws
            for draws in algebra.draws
            if draws.identical and draws.depth == 1 and not draws.given and not has_n
            if all(x.letter in draws.letters and x.places[:1] == (row,) for x in sources)
            if all(
                x.places[:1] == (row,) or not self._grows(x.letter)
                for x in algebra.sources(scalars)
            )
            if all(algebra.only_as_row(char, [row], draws) for char in scalars)
        ]
        if not samples or contents & set(self._assumed):
            raise Undecided(
                f"the terms {algebra.tex(term)} are not known to be independent and identically "
                "distributed, as the law of large numbers and the central limit theorem require"
            )
        first = algebra.substitute(term, {row: Place(FIXED, sp.S.One, self.n)})
        mean = algebra.expectation(first)
        if not self.is_constant(mean.atoms):
            raise Undecided(f"the mean of {algebra.tex(term)} is not a constant")
        legs = in_order(algebra.places(first))
        names = dummies([self.n, *(leg.size for leg in legs)], ())
        key = algebra.substitute(term, dict(zip([row, *legs], names, strict=True)))
        self.summands[key] = None
        if not self.is_fine(key):
            return Series({Key(Fraction(-2)): mean}, Fraction(-2))
        self.origins.add(samples[0])
        return Series({Key(Fraction(-2)): mean, Key(-_ONE, is_noise=True): first - mean})

    # Functions.

    def _split(self, value: Polynomial, size: t.Size) -> tuple[Fraction, Polynomial, Series]:
        """A value as (limit + what tends to 0) times a power of 1/√n."""
        series = self.of(value)
        if (
            not series.terms
            or series.at(series.lead, is_noise=True)
            or self._has_log(series.at(series.lead))
        ):
            raise Undecided(
                f"{self.algebra.tex(value, size)}, suitably scaled, does not settle at a constant "
                "other than zero, so the map is not continuous at the limit"
            )
        order, limit = Fraction(series.lead), series.at(series.lead)
        return order, limit, series.shifted(-order) - Series.of(limit)

    def _first_order(self, value: Polynomial, change: Series, slope: Series, step: str) -> Series:
        """A function's value at the limit, plus its derivative times the change."""
        if any(key.is_noise for key in change.terms):
            self.steps[step.format("differentiable")] = DELTA
        elif change.precision <= 0:
            self.steps[step.format("continuous")] = CONTINUOUS
        lead = (
            change.lead - JUST_BELOW
            if any(map(self._has_log, change.terms.values()))
            else change.lead
        )
        return (Series.of(value) + slope).map(self.algebra.simplify).up_to(lead)

    def _inverted(self, value: Polynomial, size: t.Size) -> Series:
        algebra = self.algebra
        order, limit, change = self._split(value, size)
        shown = algebra.tex(limit, size)
        if not algebra.why_invertible(limit, size):
            needed = "is not zero" if size == 1 else "is invertible"
            raise Undecided(
                f"for the map to be continuous at the limit, assume that {shown} {needed}"
            )
        inverse = algebra.inverse(limit, size)
        slope = change.map(lambda x: -algebra.product(inverse, x, inverse))
        step = "the inverse is {} at " + shown.replace("{", "{{").replace("}", "}}")
        return self._first_order(inverse, change, slope, step).shifted(-order)

    def _homogeneous(self, name: str, value: Polynomial, power: Fraction) -> Series:
        """A root, an absolute value or a logarithm, each of which lets a power of n out."""
        algebra, series = self.algebra, self.of(value)
        if name != "log" and (not series.terms or series.at(series.lead, is_noise=True)):
            return Series({}, (series.lead - JUST_BELOW * bool(series.terms)) * power)
        order, limit, change = self._split(value, sp.S.One)
        step = f"the {name} is {{}} at " + algebra.tex(limit).replace("{", "{{").replace("}", "}}")
        sign = algebra.definite(limit, sp.S.One).sign
        is_signed = sign in (POSITIVE, NEGATIVE)
        if name == "log":
            if 0 in sign:
                raise Undecided(
                    "for the logarithm to be continuous at the limit, assume that "
                    f"{algebra.tex(limit)} is positive"
                )
            slope = change.map(lambda x: algebra.product(x, algebra.reciprocal(limit)))
            return self._first_order(
                algebra.log(limit) - self._log_n * (order / 2), change, slope, step
            )
        if name == "root" and -1 in sign:
            raise Undecided(
                f"the limit under a root, {algebra.tex(limit)}, is not known to be positive"
            )
        size = algebra.power(limit if sign == POSITIVE else algebra.abs(limit), power)
        if not is_signed:
            self.steps[step.format("continuous")] = CONTINUOUS
            return Series({Key(_ZERO): size}, _ZERO).shifted(order * power)
        slope = change.map(lambda x: algebra.product(size, x, algebra.reciprocal(limit)) * power)
        return self._first_order(size, change, slope, step).shifted(order * power)

    def _smooth(
        self,
        itself: Polynomial,
        arguments: list[Polynomial],
        function: Callable[[list[Polynomial]], Polynomial],
        derivative: Callable[[list[Polynomial], int], Polynomial],
    ) -> Series:
        algebra, series = self.algebra, [self.of(each) for each in arguments]
        if any(x.lead < 0 or x.at(0, is_noise=True) or self._has_log(x.at(0)) for x in series):
            raise Undecided(f"the argument of {algebra.tex(itself)} does not settle at a constant")
        limits = [x.at(0) for x in series]
        changes = [x - Series.of(limit) for x, limit in zip(series, limits, strict=True)]
        slope = reduce(add, (x * Series.of(derivative(limits, k)) for k, x in enumerate(changes)))
        change = min(changes, key=lambda x: (x.lead, x.precision))
        step = algebra.tex(itself).replace("{", "{{").replace("}", "}}") + " is {} at the limit"
        return self._first_order(function(limits), change, slope.up_to(change.precision), step)

    # Limits that are assumed.

    def _assume(self, statement: t.Relation) -> None:
        """Solve an assumed limit for the one statistic in it."""
        algebra, target = self.algebra, statement.rhs
        value, shape = algebra.value(statement.lhs), statement.lhs.shape
        claimed = target.children if isinstance(target, t.Distribution) else (target,)
        is_known = getattr(target, "family", "normal") == "normal" and (
            claimed[0] is target or statement.sign == "->d"
        )
        if not is_known or not all(self.is_constant(algebra.value(x).atoms) for x in claimed):
            return
        limit = Series({Key(_ZERO): algebra.value(claimed[0])}, _ZERO)
        if isinstance(target, t.Distribution):
            limit += Series(
                {Key(_ZERO, is_noise=True): algebra.normal_noise(statement, claimed[1], shape)}
            )
        bases = {term: self._statistic(*term) for term in value}
        if len(found := set(bases.values()) - {""}) != 1:
            return
        (base,) = found
        is_word = bool(algebra.atoms[base[0]].shape)
        if is_word and any(word != base for (word, _), own in bases.items() if own):
            return
        scale = Polynomial(
            {("", without(s, base)): value[w, s] for (w, s), own in bases.items() if own}
        )
        rest = Polynomial({term: value[term] for term, own in bases.items() if not own})
        if any(word for (word, _), own in bases.items() if own and not is_word) or algebra.unknown(
            scale.atoms, frozenset()
        ):
            return
        series = self._times(limit - self.of(rest), self._inverted(scale, sp.S.One))
        if base not in self._assumed or series.precision > self._assumed[base].precision:
            self._assumed[base] = series
            self.origins |= {statement} if isinstance(target, t.Distribution) else set()
            if is_word and algebra.flip(base) != base:
                self._assumed[algebra.flip(base)] = series.map(algebra.transpose)
            elif word := algebra.word_in(base) if not is_word else "":
                self._assumed[word] = self._assumed[algebra.flip(word)] = series

    def _statistic(self, word: str, scalars: str) -> str:
        """The word or scalar of a term that is not just a function of n and of constants."""
        algebra = self.algebra
        if word and not self.is_constant(word):
            return word
        is_data = (x for x in scalars if algebra.atoms[x].sources and not self.is_constant(x))
        return next(is_data, "")


def is_limit(statement: Written) -> bool:
    return isinstance(statement, t.Relation) and statement.sign.startswith("->")
