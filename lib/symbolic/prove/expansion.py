"""Expanding a statistic in powers of 1/√n.

Each sum over the observations is expanded by the law of large numbers or the central limit
theorem, each product by Slutsky's lemma, and each function by continuous mapping or the delta
method. Those five are cited. Their conditions are checked here.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from operator import add

import sympy as sp

from lib.symbolic.claim import Proof
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.algebra import rotations
from lib.symbolic.prove.atoms import FIXED, Place, Source, dummies, in_order
from lib.symbolic.prove.blocks import Span
from lib.symbolic.prove.polynomials import ONE, Polynomial, monomial, without
from lib.symbolic.prove.rank import Rank
from lib.symbolic.prove.series import JUST_BELOW, Key, Series
from lib.symbolic.prove.signs import NEGATIVE, POSITIVE
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.names import atoms, symbols
from lib.symbolic.syntax.walk import free_indices

LARGE_NUMBERS = "the law of large numbers"
CENTRAL_LIMIT = "the central limit theorem"
CONTINUOUS = "the continuous mapping theorem"
SLUTSKY = "Slutsky's lemma"
DELTA = "the delta method"

_ZERO, _ONE = Fraction(0), Fraction(1)
Step = tuple[str, str]  # a function and a point, in words


class Expansion:
    """Series for values in the normal form. `is_fine` says for which summands to keep the noise."""

    def __init__(
        self,
        algebra: Rank,
        n: sp.Symbol,
        is_fine: Callable[[Polynomial], bool] = lambda _: False,
        ignored: t.Statement | None = None,
    ) -> None:
        self.algebra, self.n, self.is_fine = algebra, n, is_fine
        self.summands: dict[Polynomial, None] = {}  # each at the first row
        self.origins: set[object] = set()  # of noise
        self.steps: dict[str, str] = {}  # each use of a theorem, with the theorem
        self._log_n = algebra.log(algebra.size(n))
        self._assumed: dict[str, Series] = {}
        self._known: dict[str, Series] = {}
        for statement in algebra.remaining:
            if t.is_limit(statement) and statement is not ignored:
                self._assume(statement)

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
                step = f"the entries of ${t.Sum(term, over).tex}$ are jointly normal in the limit"
                steps[step] = CENTRAL_LIMIT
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

    def _slack(self, factor: Series) -> Fraction:
        """A remainder times log n is negligible only at a lower order."""
        return JUST_BELOW * any(map(self._has_log, factor.terms.values()))

    def is_constant(self, chars: set[str] | str) -> bool:
        """Whether some atoms are neither random nor tied to the number of observations."""
        algebra = self.algebra
        for char in chars:
            atom = algebra.atoms[char]
            if algebra.unknown(char, frozenset()) or char in self._assumed:
                return False
            inner = [algebra.atoms[each] for each in algebra.contents(char)]
            if any(x.operation == "letter" and is_sequence(x.arguments[0], self.n) for x in inner):
                return False
            if any(x.form == ("dimension", self.n) for x in inner):
                return False
            if any(place.size.has(self.n) for place in (*atom.places, *atom.own)):
                return False
            if atom.operation == "mean":  # one of the first row alone does not change with n
                if any(map(self._changes, algebra.sources(atom.arguments[0].atoms))):
                    return False
                if any(place.size.has(self.n) for x in inner for place in x.own):
                    return False
            elif any(size.has(self.n) for size in atom.shape) or not self.is_constant(atom.inner):
                return False
        return True

    def _changes(self, source: Source) -> bool:
        """Whether its law may change with n. That of a statistic may, unlike a sample's."""
        algebra, letter = self.algebra, source.letter
        rows = [x.label for x in source.places if x.kind == FIXED]
        if self._grows(letter) and (not source.places or any(row.has(self.n) for row in rows)):
            return True
        is_sampled = any(x.identical and letter in x.letters for x in algebra.draws)
        return letter in algebra.random and not is_sampled

    def _grows(self, letter: t.Letter) -> bool:
        return any(size.has(self.n) for size in letter.sizes)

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
        first, second = (
            x.up_to(x.precision - self._slack(other))
            for x, other in [(first, second), (second, first)]
        )
        if all(x.has_noise or x.precision < math.inf for x in (first, second)):
            rule = SLUTSKY if first.has_noise or second.has_noise else CONTINUOUS
            self.steps["the limit of a product is the product of the limits"] = rule
        return (first * second).map(self.algebra.simplify)

    def _of_word(self, word: str) -> Iterator[Series]:
        """Cut a word wherever the size is not n, and expand each stretch."""
        algebra = self.algebra
        while word:
            ends = [k for k, x in enumerate(word, 1) if not algebra.columns(x).has(self.n)]
            if not ends or algebra.rows(word).has(self.n):
                raise Undecided(f"the size of a matrix here grows with ${self.n}$")
            known = [k for k in ends if word[:k] in self._assumed]
            stop = known[-1] if known else ends[0]
            yield self._assumed[word[:stop]] if known else self._of_stretch(word[:stop])
            word = word[stop:]

    def _of_stretch(self, word: str) -> Series:
        algebra = self.algebra
        if not word[1:] or algebra.atoms[word[0]].operation == "inverse":
            return self._of_atom(word)
        if algebra.columns(word[0]) != self.n:
            raise Undecided(f"a block of the data here grows with ${self.n}$")
        row, *legs = dummies([self.n, *algebra.shape(word)], algebra.places(monomial(word)))
        summand = algebra.entry(monomial(algebra.split_at(word[0], row, word[1:])), *legs)
        over = [leg for leg in legs if leg.size != 1]
        return self._of_sum(summand, row).map(lambda x: algebra.tabulated(x, legs, over))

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
                if turns := [x for x in rotations(word) if not algebra.rows(x).has(self.n)]:
                    series = reduce(self._times, self._of_word(turns[0]))
                    return series.map(lambda x: algebra.trace(x, algebra.rows(turns[0])))
            case "sum", body, own:
                rows = [x for x in own if x.size == self.n]
                rest = [x for x in own if x not in rows]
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
            case (("exp" | "normal_cdf") as name, value):
                slope = algebra.exp if name == "exp" else algebra.normal_pdf
                return self._smooth(itself, [value], lambda x, *k: (slope if k else atom.build)(*x))
            case "function", name, arguments, is_density, slopes if all(
                x[1:] == (1, 1) for x in arguments
            ):

                def at(x: list[Polynomial], *positions: int) -> Polynomial:
                    shaped = tuple((each, *t.SINGLE) for each in x)
                    more = tuple((k, ()) for k in positions)
                    return algebra.function(name, shaped, is_density, slopes + more)

                return self._smooth(itself, [x[0] for x in arguments], at)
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
                is_row = word[:1] == algebra.flip(unit) and len(word) > 2
                if is_row and word[2] not in algebra.unit_places:
                    (place,) = dummies([algebra.columns(word[1])], taken)
                    if not place.size.has(self.n) and not self.is_constant(word[2:]):
                        cut = algebra.split_at(word[:2], place, word[2:])
                        return monomial(cut, without(scalars, char)), {place}
        return None

    def _average(self, scalars: str, row: Place) -> Series:
        """The sum over the rows of a product that has to be i.i.d."""
        algebra, term = self.algebra, monomial("", scalars)
        if not scalars:
            return Series.of(ONE, -2)
        sources = algebra.unknown(scalars, frozenset())
        contents = algebra.contents(scalars)
        has_n = any(algebra.known(name, self.n) in contents for name in ("dimension", "ones"))
        growing = [x for x in algebra.sources(scalars) if self._grows(x.letter)]
        samples = [
            draws
            for draws in algebra.draws
            if draws.identical and draws.depth == 1 and not draws.given and not has_n
            if all(x.letter in draws.letters and x.places[:1] == (row,) for x in sources)
            if all(x.places[:1] == (row,) for x in growing)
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
        if not series.settles or self._has_log(series.at(series.lead)):
            raise Undecided(
                f"{self.algebra.tex(value, size)}, suitably scaled, does not settle at a constant "
                "other than zero, so the map is not continuous at the limit"
            )
        order, limit = Fraction(series.lead), series.at(series.lead)
        return order, limit, series.shifted(-order) - Series.of(limit)

    def _first_order(self, value: Polynomial, change: Series, slope: Series, step: Step) -> Series:
        """A function's value at the limit, plus its derivative times the change."""
        if change.has_noise:
            self.steps[" is differentiable at ".join(step)] = DELTA
        elif change.precision <= 0:
            self.steps[" is continuous at ".join(step)] = CONTINUOUS
        series = (Series.of(value) + slope).map(self.algebra.simplify)
        return series.up_to(change.lead - self._slack(change))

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
        return self._first_order(inverse, change, slope, ("the inverse", shown)).shifted(-order)

    def _homogeneous(self, name: str, value: Polynomial, power: Fraction) -> Series:
        """A root, an absolute value or a logarithm, each of which lets a power of n out."""
        algebra, series = self.algebra, self.of(value)
        if name != "log" and not series.settles:
            return Series({}, (series.lead - JUST_BELOW * bool(series.terms)) * power)
        order, limit, change = self._split(value, sp.S.One)
        step = f"the {name}", algebra.tex(limit)
        sign = algebra.definite(limit, sp.S.One).sign
        if name == "log":
            if 0 in sign:
                raise Undecided(
                    "for the logarithm to be continuous at the limit, assume that "
                    f"{algebra.tex(limit)} is positive"
                )
            slope = change.map(lambda x: algebra.product(x, algebra.reciprocal(limit)))
            centre = algebra.log(limit) - self._log_n * (order / 2)
            return self._first_order(centre, change, slope, step)
        if name == "root" and -1 in sign:
            raise Undecided(
                f"the limit under a root, {algebra.tex(limit)}, is not known to be positive"
            )
        size = algebra.power(limit if sign == POSITIVE else algebra.abs(limit), power)
        if sign not in (POSITIVE, NEGATIVE):
            self.steps[" is continuous at ".join(step)] = CONTINUOUS
            return Series({Key(_ZERO): size}, _ZERO).shifted(order * power)
        slope = change.map(lambda x: algebra.product(size, x, algebra.reciprocal(limit)) * power)
        return self._first_order(size, change, slope, step).shifted(order * power)

    def _smooth(
        self, itself: Polynomial, arguments: list[Polynomial], function: Callable[..., Polynomial]
    ) -> Series:
        """A function of a list of arguments, which given a position is the derivative in that."""
        algebra, series = self.algebra, [self.of(each) for each in arguments]
        if any(x.lead < 0 or x.at(0, is_noise=True) or self._has_log(x.at(0)) for x in series):
            raise Undecided(f"the argument of {algebra.tex(itself)} does not settle at a constant")
        limits = [x.at(0) for x in series]
        changes = [x - Series.of(limit) for x, limit in zip(series, limits, strict=True)]
        slope = reduce(add, (x * Series.of(function(limits, k)) for k, x in enumerate(changes)))
        change = min(changes, key=lambda x: (x.lead, x.precision))
        step = algebra.tex(itself), "the limit"
        return self._first_order(function(limits), change, slope.up_to(change.precision), step)

    # Limits that are assumed.

    def _assume(self, statement: t.Relation) -> None:
        """Solve an assumed limit for the one statistic in it."""
        algebra, target = self.algebra, statement.rhs
        value, shape = algebra.value(statement.lhs), statement.lhs.shape
        is_law = isinstance(target, t.Distribution)
        if is_law and (target.values[0], statement.sign) != ("normal", "->d"):
            return
        claimed = target.children if is_law else (target,)
        if not all(self.is_constant(algebra.value(x).atoms) for x in claimed):
            return
        limit = Series({Key(_ZERO): algebra.value(claimed[0])}, _ZERO)
        if is_law:
            noise = algebra.normal_noise(statement, claimed[1], shape)
            limit += Series({Key(_ZERO, is_noise=True): noise})
        bases = {term: self._statistic(*term) for term in value}
        if len(found := set(bases.values()) - {""}) != 1:
            return
        (base,) = found
        is_word = bool(algebra.atoms[base[0]].shape)
        terms = {term: value[term] for term in value if bases[term]}
        if any(word != (base if is_word else "") for word, _ in terms):
            return
        scale = Polynomial({("", without(scalars, base)): c for (_, scalars), c in terms.items()})
        if algebra.unknown(scale.atoms, frozenset()):
            return
        rest = value - Polynomial(terms)
        series = self._times(limit - self.of(rest), self._inverted(scale, sp.S.One))
        has_law = any(base == algebra.known("letter", law.letter) for law in algebra.laws)
        if has_law or (series - self._assumed.get(base, series)).terms:
            raise Undecided(f"${statement.tex}$ was not shown to agree with the other hypotheses")
        if base not in self._assumed or series.precision > self._assumed[base].precision:
            self._assumed[base] = series
            self.origins |= {statement} if is_law else set()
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


def is_sequence(letter: t.Letter, n: sp.Symbol) -> bool:
    """Whether a letter is named as changing with n, as T_n is."""
    return any(n.name in symbols(f"{x.below} {x.above}") for x in atoms(letter.name))
