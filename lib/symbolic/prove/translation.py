"""From a plain tree with no derivative in it to the normal form."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache

import sympy as sp

from lib.symbolic.budget import Budget
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.atoms import FIXED, FREE, Place, Source, dummies
from lib.symbolic.prove.blocks import spans
from lib.symbolic.prove.moments import OUTCOME, Given, Law, Moments, Row
from lib.symbolic.prove.polynomials import ONE, ZERO, Polynomial, constant, monomial, total
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.laws import held_by
from lib.symbolic.syntax.tree import Written
from lib.symbolic.syntax.walk import (
    free_indices,
    is_general,
    is_whole,
    letter_of,
    letters,
    places_of,
    substitute,
)

Scope = Mapping[Written, Place]

_LONGEST_WRITTEN_OUT = 50  # terms of a sum whose limit is a number


class Translator(Moments):
    """The meaning of each node."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self._values: dict[tuple[object, ...], Polynomial] = {}
        self._laws: dict[t.Distributed, Law] = {}

    def translate(self, formula: Written, scope: Scope | None = None) -> Polynomial:
        """The value of a formula. An index that is not in the scope is a free index of the goal."""
        scope = {x: self.place(x, x.size, scope or {}) for x in free_indices(formula)}
        if (key := (formula, *scope.values())) not in self._values:
            self.budget.tick()
            self._values[key] = self._translate(formula, scope)
        return self.simplify(self._values[key])

    def _translate(self, formula: Written, scope: Scope) -> Polynomial:
        def value(part: Written) -> Polynomial:
            return self.translate(part, scope)

        match formula:
            case t.Number(number):
                return constant(number)
            case t.Pi():
                return self.pi()
            case t.Dimension():
                return self.size(t.size_symbol(formula))
            case t.Index():
                return self.position(scope[formula])
            case t.Letter():
                return self.letter(formula)
            case t.Indexed(t.Letter() as family, places):
                return self.letter(family, *self._places(places, family.ranges, scope))
            case t.Entry(matrix, places):
                return self.entry(value(matrix), *self._places(places, matrix.shape, scope))
            case t.Filled("ones", (rows, columns)):
                return monomial(self.ones(rows) + self.flip(self.ones(columns)))
            case t.Filled(pattern):
                return ONE if pattern == "identity" else ZERO
            case t.Delta(first, second):
                return self.indicator(t.Relation("=", first, second), scope)
            case t.Add(terms, signs):
                return total(value(term) * sign for term, sign in zip(terms, signs, strict=True))
            case t.Negative(body):
                return -value(body)
            case t.Multiply(factors):
                return self.product(*map(value, factors))
            case t.Divide(top, bottom):
                return self.product(value(top), self._over_all(bottom, scope))
            case t.Power():
                return self._power(formula, scope)
            case t.Transpose(body):
                return self.transpose(value(body))
            case t.Call(function, argument):
                return self._call(function, argument, value(argument))
            case t.Blocks(grid):
                values = [[value(block) for block in row] for row in grid]
                return self.assemble(values, spans(formula.heights), spans(formula.widths))
            case t.Sum(t.Sum(body, (k,), (only,)), (j,), ()) | t.Sum(body, (j, k), (only,)) if (
                only.sign == "!=" and {*only.children} == {j, k}
            ):
                try:
                    return self._repeated(formula, scope, formula.over)
                except Undecided:  # a pole at j = k may cancel with that of the mirror term
                    both = (body + substitute(body, {j: k, k: j})) / 2
                    return self._repeated(t.Sum(both, (j, k), (only,)), scope, (j, k))
            case t.Repeated(over=over):
                return self._repeated(formula, scope, over)
            case t.Entrywise(body, over):
                inner = self.bind(over, scope)
                return self.tabulated(self.translate(body, inner), [inner[x] for x in over])
            case t.Function(name, arguments, is_density, slopes):
                shaped = tuple((value(x), x.rows, x.columns) for x in arguments)
                placed = [(k, self._places(at, arguments[k].shape, scope)) for k, at in slopes]
                return self.function(name, shaped, is_density, tuple(placed))
            case t.Integral(body, variable):
                # Under its own name, the variable would obey what is assumed of the letter.
                dummy = t.Letter(OUTCOME.name + "'" * _depth(body), variable.shape)
                return self.integral(value(substitute(body, {variable: dummy})), dummy)
            case t.Moment(operator, operands, given, law):
                known = self.condition(given, scope)
                own = None if law is None else self.law(law)
                if operator == "E":
                    return self.expectation(value(operands[0]), known, own)
                return self.covariance(value(operands[0]), value(operands[-1]), known, own)
        raise Undecided(f"${formula.tex}$ has no value")

    def _over_all(self, divisor: Written, scope: Scope) -> Polynomial:
        """The reciprocal, factor by factor, which spares multiplying out and factoring again."""
        match divisor:
            case t.Multiply(factors) if all(factor.is_number for factor in factors):
                return self.product(*(self._over_all(factor, scope) for factor in factors))
            case t.Power(base, t.Number(power)) if power.denominator == 1 and power:
                return self.whole_power(self._over_all(base, scope), int(power))
        return self.reciprocal(self.translate(divisor, scope))

    def _power(self, formula: t.Power, scope: Scope) -> Polynomial:
        base, exponent = (self.translate(x, scope) for x in formula.children)
        power = exponent.number
        if not formula.is_number and power is not None:
            base = self.inverse(base, formula.rows) if power < 0 else base
            base = self.matrix_root(base, formula.rows) if power.denominator == 2 else base
            return self.whole_power(base, abs(power.numerator))
        if power is not None:
            return self.power(base, power)
        if is_whole(formula.exponent):
            return self.symbolic_power(base, exponent)
        return self.exp(exponent * self.log(base))

    def _call(self, function: str, argument: Written, x: Polynomial) -> Polynomial:
        half = Fraction(1, 2)
        match function:
            case "sqrt":
                return self.power(x, half)
            case "factorial":
                return self.gamma(x + ONE)
            case "tr":
                return self.trace(x, argument.rows)
            case "det":
                return self.determinant(x, argument.rows)
            case "rank":
                return self.matrix_rank(x, argument.rows, argument.columns)
            case "norm":
                return self.power(self.product(self.transpose(x), x), half)
            case "diag":
                entry, over = self.general_entry(x, argument.rows, sp.S.One)
                return self.tabulated(entry, over * 2) if over else x
        return getattr(self, function)(x)

    # Indices.

    def place(self, index: Written, size: t.Size, scope: Scope) -> Place:
        match index:
            case t.Index(name, own):
                return scope.get(index) or Place(FREE, name, own)
            case t.Number(value) if value.denominator == 1 and value > 0:
                return Place(FIXED, sp.Integer(value), size)
            case t.Dimension() if t.size_symbol(index) == size:
                return Place(FIXED, size, size)
        raise Undecided(
            f"${index.tex}$ is not an index or a position, so cannot be compared to one"
        )

    def _places(self, places: Iterable[Written], sizes: t.Shape, scope: Scope) -> Row:
        return tuple(self.place(x, size, scope) for x, size in zip(places, sizes, strict=False))

    def bind(self, over: Iterable[t.Index], scope: Scope) -> dict[Written, Place]:
        """The scope with a new dummy for each of some indices."""
        over = list(over)
        fresh = dummies((index.size for index in over), scope.values())
        return {**scope, **dict(zip(over, fresh, strict=True))}

    def indicator(self, condition: t.Relation, scope: Scope) -> Polynomial:
        """1 where a comparison of indices holds, and 0 where it does not."""
        sides = condition.lhs, condition.rhs
        sizes = {side.size for side in sides if isinstance(side, t.Index)}
        if not sizes and all(isinstance(side, t.Number) for side in sides):
            return ONE if t.COMPARISONS[condition.sign](*map(t.rational, sides)) else ZERO
        if len(sizes) != 1:
            raise Undecided(f"the indices in ${condition.tex}$ do not run to one size")
        first, second = self._places(sides, (*sizes, *sizes), scope)
        match condition.sign:
            case "=" | "!=":
                found = self.delta(first, second)
            case "<" | ">=":
                found = self.before(first, second)
            case _:
                found = self.before(second, first)
        return found if condition.sign in ("=", "<", ">") else ONE - found

    def _repeated(self, formula: t.Repeated, scope: Scope, over: tuple[t.Index, ...]) -> Polynomial:
        """The sum or product over those of its indices that have no value yet."""
        is_sum = isinstance(formula, t.Sum)
        if over and (size := over[0].size).is_Integer and size <= _LONGEST_WRITTEN_OUT:
            places = (Place(FIXED, sp.Integer(k + 1), size) for k in range(size))
            values = [self._repeated(formula, {**scope, over[0]: x}, over[1:]) for x in places]
            return total(values) if is_sum else self.product(*values)
        inner = self.bind(over, scope)
        included = self.product(*(self.indicator(x, inner) for x in formula.conditions))
        if not included:
            return ZERO if is_sum else ONE
        body, bound = self.translate(formula.body, inner), tuple(inner[index] for index in over)
        if is_sum:
            return self.sum(included * body, bound)
        return self.repeated_product(body, included, bound)

    # Randomness.

    def source(self, formula: Written, scope: Scope) -> Source:
        """The letter, member or row that a formula is."""
        if (letter := letter_of(formula)) is None:
            raise Undecided(f"${formula.tex}$ is not a letter, or a row or an entry of one")
        return Source(letter, self._places(places_of(formula), letter.sizes, scope))

    def condition(self, given: Iterable[Written], scope: Scope) -> Given:
        sources = {self.source(each, scope) for each in given}
        random = {source for source in sources if source.letter in self.random}
        return frozenset(x for x in random if not any(y != x and y.covers(x) for y in random))

    def law(self, stated: t.Distributed) -> Law:
        if stated not in self._laws:
            letter, over = letter_of(stated.outcome), places_of(stated.outcome)
            family, parameters = stated.distribution.values
            if letter is None or not is_general(stated.outcome, stated):
                raise Undecided(f"${stated.tex}$ is not the law of a letter or of all its entries")
            used = letters(stated.distribution) - {letter}
            is_varied = free_indices(stated.distribution) or stated.given or used & self.random

            def at(row: Row) -> Scope:
                return dict(zip(over, row, strict=True))

            self._laws[stated] = Law(
                letter,
                len(over),
                family,
                lambda row: [self.translate(x, at(row)) for x in parameters],
                lambda row: self.condition(held_by(stated), at(row)),
                stated.independent,
                family != "mean" and not is_varied,
                frozenset(map(Source, used)),
            )
        return self._laws[stated]


@lru_cache(maxsize=1024)
def _depth(formula: Written) -> int:
    """How deeply integrals, and moments that may become integrals, are nested in a formula."""
    is_one = isinstance(formula, t.Integral | t.Moment)
    return max(map(_depth, formula.children), default=0) + is_one
