"""Inequalities: the reason is read off the formula as it was written, or else searched for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, count
from operator import mul

import sympy as sp

from lib.symbolic.errors import Undecided
from lib.symbolic.prove.algebra import table_sizes
from lib.symbolic.prove.atoms import Place
from lib.symbolic.prove.definite import FEW_RULES, Bound, Definite, Shown
from lib.symbolic.prove.hypotheses import LONGEST_QUOTED
from lib.symbolic.prove.inequalities import standard_inequalities, tangents
from lib.symbolic.prove.polynomials import (
    ONE,
    ZERO,
    Polynomial,
    monomial,
    total,
    without,
    without_matrices,
)
from lib.symbolic.prove.signs import (
    ANY,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    Sign,
    averaged,
    plus,
    raised,
    scaled,
    times,
)
from lib.symbolic.prove.translation import Scope
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Written
from lib.symbolic.syntax.walk import find, free_indices

_INCREASING = ("exp", "log", "sqrt", "normal_cdf")
_UNKNOWN = Shown(ANY)


class Order(Definite):
    """The signs of formulas."""

    def learn(self, formulas: Sequence[Written]) -> None:
        """Keep, for the search to use, each part of some formulas whose sign can be read off."""
        prepared = [self.prepared(each) for each in formulas]
        loose = set(free_indices(prepared[0]))
        hidden = {x for outer in find(t.Integral, *prepared) for x in find(Written, outer.body)}
        parts = [
            x
            for x in find(Written, *prepared)
            if not isinstance(x, t.Statement | t.Distribution | t.Index | t.Number)
            and not x.ranges
            and x not in hidden
            and loose.issuperset(free_indices(x))
        ]
        bounds = list(self.bounds)
        for part in [x for x in parts if x.rows == x.columns and x.children]:
            sign, reasons = self._as_written(part, {})
            if reasons and not sign >= NONZERO:
                bounds.append(Bound.of(self.translate(part), part.rows, *reasons, sign=sign))
        for gap, reason in standard_inequalities(parts):
            bounds.append(Bound.of(self.translate(gap), sp.S.One, reason))
        for gap, distance, reason in tangents(parts):
            sign = NONNEGATIVE if 0 in self.sign(self.translate(distance)) else POSITIVE
            reason += f", and {_quoted(distance)} is not zero" * (sign == POSITIVE)
            bounds.append(Bound.of(self.translate(gap), sp.S.One, reason, sign=sign))
        self.bounds = tuple(bound for bound in dict.fromkeys(bounds) if bound.value)

    def compare(self, high: Written, low: Written, wanted: Sign, is_thorough: bool = True) -> Shown:
        """Show that a difference has a sign, or raise `Undecided`."""
        high, low = self.prepared(high), self.prepared(low)
        gap = high if low is t.ZERO else high - low
        value = self.translate(gap)
        if not gap.is_number:
            for side in (high, low):
                if not self.is_symmetric(self.translate(side), side.rows):
                    raise Undecided(
                        f"{_quoted(side)} was not shown to be symmetric, as the semidefinite "
                        "order requires"
                    )
        found = _UNKNOWN
        for shown in self._attempts(high, low, gap, value, is_thorough):
            if not found.sign <= shown.sign:
                earlier = () if shown.sign <= found.sign else found.reasons
                found = Shown(found.sign & shown.sign, earlier + shown.reasons)
            if found.sign <= wanted:
                return found
        if not found.sign >= NONZERO and found.sign <= wanted | {0}:
            raise Undecided(
                "the weak inequality holds, but nothing was found to make it strict, such as full "
                "rank or a term that is positive"
            )
        raise Undecided(
            "no reason was found for this sign; first write the difference as a square, as "
            "$B^\\top W B$, as a variance, or as a sum or product of terms whose signs are known"
        )

    def is_symmetric(self, value: Polynomial, size: t.Size) -> bool:
        return self.vanishes(value - self.transpose(value), (size, size), FEW_RULES)

    def _attempts(
        self, high: Written, low: Written, gap: Written, value: Polynomial, is_thorough: bool
    ) -> Iterator[Shown]:
        yield self._as_written(gap, {})
        yield self.definite(value, gap.rows, depth=1)
        if is_thorough and self.vanishes(value, gap.shape, FEW_RULES):
            yield Shown(frozenset({0}), ("the two sides are equal",))
        for bound in [x for x in self.bounds if x.size == gap.rows]:
            for way in (1, -1):
                if self.vanishes(value - bound.value * way, gap.shape, most=0):
                    yield Shown(scaled(bound.shown.sign, way), bound.shown.reasons)
        if gap.is_number:
            yield self._term_by_term(value)
            yield from self._through_functions(high, low)
        else:
            yield from self._in_every_direction(value, gap.rows)
            yield self._as_laplacian(value, gap.rows)
            yield self._as_form(value, gap.rows)
        if is_thorough:
            yield self.definite(value, gap.rows)

    def _through_functions(self, high: Written, low: Written) -> Iterator[Shown]:
        match high, low:
            case t.Call(f, a), t.Call(g, b) if f == g and f in _INCREASING:
                shown = self._sign_of(a - b, {})
                yield Shown(shown.sign, (*shown.reasons, f"{f.replace('_', ' ')} is increasing"))
        for way, (large, small) in ((1, (high, low)), (-1, (low, high))):
            roots = [x for x in find(t.Call, high, low) if x.function in ("sqrt", "abs", "norm")]
            if roots and self._sign_of(large, {}).sign <= NONNEGATIVE:
                sign, reasons = self._sign_of(large**2 - small**2, {}, depth=3)
                if sign <= NONNEGATIVE:
                    weak = sign if sign == POSITIVE else NONNEGATIVE
                    yield Shown(scaled(weak, way), ("compare the squares", *reasons))

    def _in_every_direction(self, value: Polynomial, size: t.Size) -> Iterator[Shown]:
        """A matrix is semidefinite if its form is known not to be negative in a free vector."""
        for bound in [x for x in self.bounds if x.size == 1]:
            free = {x.letter for x in self.sources(bound.value.atoms)}
            free -= {x.letter for x in self.sources(value.atoms)}
            for letter in [x for x in free if not x.properties and self.is_unconstrained(x)]:
                if table_sizes(letter) == (size,):
                    direction = self.letter(letter)
                    form = self.product(self.transpose(direction), value, direction)
                    for way in (1, -1):
                        if self.vanishes(form - bound.value * way, most=0):
                            reason = f"${letter.tex}$ may be any vector"
                            yield Shown(scaled(NONNEGATIVE, way), (*bound.shown.reasons, reason))

    def _as_laplacian(self, value: Polynomial, size: t.Size) -> Shown:
        """With rows that add to zero, v'Av is the sum over pairs of -a_jk (v_j - v_k)^2."""
        if not self.vanishes(value * monomial(self.ones(size)), (size, sp.S.One), most=0):
            return _UNKNOWN
        entry, (row, column) = self.general_entry(value, size, size)
        (tie,), (earlier,) = self.delta(row, column).atoms, self.before(row, column).atoms
        sign = self.sign(self.substitute(entry, {tie: ZERO, earlier: ONE})) | {0}
        reason = (
            "its rows add to zero, so its form is a weighted sum of the squares $(v_j - v_k)^2$"
        )
        return Shown(scaled(averaged(sign), -1), (reason,))

    # Reading a formula.

    def _sign_of(self, formula: Written, scope: Scope, depth: int = 1) -> Shown:
        """The sign of a number. For a matrix it is that of every quadratic form in it."""
        known = len(self.facts), len(self.properties), len(self.bounds)
        key = formula, depth, *scope.items(), *known
        return self.remembered(key, lambda: self._found_sign(formula, scope, depth))

    def _found_sign(self, formula: Written, scope: Scope, depth: int) -> Shown:
        shown = self._as_written(formula, scope)
        if len(shown.sign) > 1:
            value = self.translate(formula, scope)
            if formula.is_number or self.is_own_transpose(value):
                other = self.definite(value, formula.rows, depth)
                if not shown.sign <= other.sign:
                    return Shown(shown.sign & other.sign, other.reasons or shown.reasons)
        return shown

    def _as_written(self, x: Written, scope: Scope) -> Shown:
        def inner(part: Written, within: Scope = scope) -> Shown:
            return self._sign_of(part, within)

        match x:
            case t.Add(terms, signs):
                parts = [inner(term) for term in terms]
                found = [scaled(part.sign, sign) for part, sign in zip(parts, signs, strict=True)]
                return Shown(reduce(plus, found), sum((part.reasons for part in parts), ()))
            case t.Negative(body):
                return _turned(inner(body), scaled(POSITIVE, -1))
            case t.Divide(top, bottom):
                below = inner(bottom)
                return _turned(inner(top), below.sign & NONZERO, below.reasons)
            case t.Multiply(factors):
                return self._of_product(x, factors, scope)
            case t.Power(base, exponent) if (power := t.rational(exponent)) is not None:
                if power.denominator == 1 and x.is_number:
                    sign, reasons = inner(base)
                    reasons = reasons if power % 2 else (f"{_quoted(x)} is a square",)
                    return Shown(raised(sign, int(power)), reasons)
                if power == -1 and not (shown := inner(base)).sign >= NONZERO:
                    return Shown(shown.sign & NONZERO, shown.reasons)
            case t.Transpose(body) | t.Call("tr", body) | t.Moment("E", (body,)):
                if body.rows == body.columns:
                    sign, reasons = inner(body)
                    return Shown(averaged(sign), reasons)
            case t.Moment(_, operands) if operands[0] is operands[-1]:
                return Shown(NONNEGATIVE, (f"{_quoted(x)} is a variance",))
            case t.Entry(matrix, (row, column)) if row is column and matrix.rows == matrix.columns:
                return inner(matrix)
            case t.Call("norm", column):
                is_strict = self.has_full_rank(self.translate(column, scope), column.rows, sp.S.One)
                reason = f"{_quoted(x)} is the length of a vector" + " that is not zero" * is_strict
                return Shown(POSITIVE if is_strict else NONNEGATIVE, (reason,))
            case t.Call("det", matrix) if (shown := inner(matrix)).sign <= NONNEGATIVE:
                return shown
            case t.Sum(body, over, conditions):
                within = self.bind(over, scope)
                sign, reasons = inner(body, within)
                sign = averaged(sign) | ({0} if conditions else set())
                if len(sign) == 2 and not conditions and self._spans(x, scope, within):
                    return Shown(sign - {0}, (*reasons, "the terms cannot all be zero"))
                return Shown(sign, reasons)
        return _UNKNOWN

    def _of_product(self, x: Written, factors: Sequence[Written], scope: Scope) -> Shown:
        numbers, matrices = _apart(factors)
        shown = Shown(POSITIVE)
        if numbers and not matrices:
            value = self.product(*(self.translate(each, scope) for each in numbers))
            if (sign := self.sign(value)) < ANY and not sign >= NONZERO:
                shown = Shown(sign, (f"{_quoted(x)} has its sign from its factors",))
                if len(sign) == 1 or not any(map(_has_reason, numbers)):
                    return shown
                shown = Shown(POSITIVE)
        for number in numbers:
            shown = _turned(shown, *self._sign_of(number, scope))
        if not matrices:
            return shown
        if len(matrices) == 1:
            return _turned(shown, *self._sign_of(matrices[0], scope))
        values = [self.translate(matrix, scope) for matrix in matrices]
        whole, best = reduce(mul, matrices), _UNKNOWN
        for a, b in combinations(range(1, len(values) + 1), 2):
            left, right = self.product(*values[:a]), self.product(*values[b - 1 :])
            fits = matrices[a - 1].columns == matrices[b - 1].rows and whole.rows == whole.columns
            if fits and left == self.simplify(self.transpose(right)):
                middle = matrices[a : b - 1]
                inner = self._sign_of(reduce(mul, middle), scope) if middle else Shown(POSITIVE)
                sign, reasons = inner
                if not sign >= NONZERO:
                    is_strict = self.has_full_rank(right, matrices[b - 1].rows, whole.columns)
                    form = "$B^\\top W B$" if middle else "$B^\\top B$"
                    rank = " with $B$ of full rank" if is_strict else ""
                    reason = f"{_quoted(whole)} has the form {form}{rank}"
                    best = Shown(sign if is_strict else sign | {0}, (reason, *reasons))
                    if len(best.sign) == 1:
                        break
        return _turned(shown, *best)

    def _spans(self, x: t.Sum, scope: Scope, within: Scope) -> bool:
        """Whether a sum of terms of one sign is not zero, as it is not without its weights."""
        body = x.body.body if isinstance(x.body, t.Negative) else x.body
        numbers, matrices = _apart(t.factors(body))
        if not matrices or x.is_number:
            numbers += [reduce(mul, matrices)] if matrices else []
            weak = [f for f in numbers if 0 in self._sign_of(f, within).sign]
            # A power is zero just where its base is.
            weak = [
                f.base if isinstance(f, t.Power) and t.rational(f.exponent) else f for f in weak
            ]
            squares = t.Sum(reduce(mul, weak, t.ONE) ** 2, x.over)
            value = self.translate(squares, scope)
            return self.definite(value, sp.S.One, 1).sign == POSITIVE
        weight = self.product(*(self.translate(number, within) for number in numbers))
        plain = reduce(mul, matrices)
        return (
            len(sign := self.sign(weight)) == 1
            and 0 not in sign
            and self._sign_of(plain, within).sign <= NONNEGATIVE
            and self.definite(self.translate(t.Sum(plain, x.over), scope), x.rows, 0).sign
            == POSITIVE
        )

    def has_full_rank(self, value: Polynomial, rows: t.Size, columns: t.Size) -> bool:
        """Whether it is plain that a matrix has independent columns."""
        if len({word for word, _ in value}) == 1:
            word = next(iter(value))[0]
            if self.is_injective(word) and 0 not in self.sign(without_matrices(value)):
                return True
        for known in self._full_rank() if value else ():
            heads = dict.fromkeys(word[:k] for word, _ in value for k in range(len(word)))
            for head in [x for x in heads if self.is_injective(x)]:
                fits = {self.rows(word) for word, _ in known if word}
                is_fit = not head or fits == {self.columns(head)}
                if is_fit and self.simplify(monomial(head) * known) in (value, -value):
                    return True
        return False

    # Sums in the normal form.

    def _term_by_term(self, value: Polynomial) -> Shown:
        """Gather sums over the same indices under one sign, and look at the summand."""
        summand, over = self._one_sum(value)
        if not over:
            return _UNKNOWN
        sign = self.sign(summand)
        return Shown(averaged(sign), (f"each term, {self.tex(summand)}, has this sign",))

    def _one_sum(self, value: Polynomial) -> tuple[Polynomial, tuple[Place, ...]]:
        sums = [self.atoms[x] for x in sorted(value.atoms) if self.atoms[x].operation == "sum"]
        if not sums or len(over := sums[0].own) != 1 or set(over) & self.places(value):
            return value, ()
        (place,), terms = over, []
        for (_, scalars), coefficient in value.items():
            term = self.product(monomial("", scalars), self.reciprocal(self.size(place.size)))
            for char in scalars:
                word, atom = self.word_in(char), self.atoms[char]
                cuts = [k for k in range(1, len(word)) if self.rows(word[k]) == place.size]
                if atom.operation == "sum" and atom.own == over:
                    inside = atom.arguments[0]
                elif cuts:
                    k = min(cuts, key=lambda cut: abs(2 * cut - len(word)))
                    inside = monomial(self.split_at(word[:k], place, word[k:]))
                else:
                    continue
                term = inside * monomial("", without(scalars, char))
                break
            terms.append(term * coefficient)
        return self.simplify(total(terms)), over

    def _as_form(self, value: Polynomial, size: t.Size) -> Shown:
        """The sign of a matrix that holds sums, from its form in a vector that is not 0."""
        taken = {letter.name for letter in find(t.Letter, self.claim.goal, *self.claim.given)}
        name = next(x for x in ("v" + "'" * k for k in count()) if x not in taken)
        direction = self.letter(t.Letter(name, (size, sp.S.One)))
        summand, over = self._one_sum(self.product(self.transpose(direction), value, direction))
        if not over or (sign := self.sign(summand)) >= NONZERO:
            return _UNKNOWN
        reason = f"its quadratic form is a sum of the terms {self.tex(summand)}"
        number, factors = self.factored(summand)
        for factor, power in factors.items():
            word = self.word_in(factor.scalar) if power == 2 else ""
            for turned in (word, self.flip(word)) if word else ():
                row, design, last = turned[0], turned[1:-1], turned[-1]
                is_row = row == self.flip(self.unit(over[0])) and monomial(last) == direction
                if is_row and not self.places(monomial(design)) and self.is_injective(design):
                    signs = [raised(self.sign(x), k) for x, k in factors.items() if x != factor]
                    if 0 not in reduce(times, signs, scaled(POSITIVE, number)):
                        return Shown(sign - {0}, (reason, "the rank is full"))
        return Shown(sign | {0}, (reason,))


def _turned(shown: Shown, sign: Sign, reasons: tuple[str, ...] = ()) -> Shown:
    return Shown(times(shown.sign, sign), shown.reasons + reasons)


def _quoted(formula: Written) -> str:
    return f"${formula.tex}$" if len(formula.tex) < LONGEST_QUOTED else "one term"


def _has_reason(formula: Written) -> bool:
    return isinstance(formula, t.Power | t.Moment | t.Sum)


def _apart(factors: Sequence[Written]) -> tuple[list[Written], list[Written]]:
    """The numbers in a product and its matrices. A 1 x 1 run before more is a number."""
    numbers: list[Written] = []
    matrices: list[Written] = []
    for factor in factors:
        if matrices and not factor.is_number and matrices[0].rows == matrices[-1].columns == 1:
            numbers, matrices = [*numbers, reduce(mul, matrices)], []
        if isinstance(factor, t.Negative):
            numbers, factor = [*numbers, -t.ONE], factor.body
        (numbers if factor.is_number else matrices).append(factor)
    return numbers, matrices
