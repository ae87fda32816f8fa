"""The value of every kind of formula, at given sizes and values of the letters."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache, partial, reduce
from itertools import product
from operator import gt
from typing import Any

from lib.symbolic.budget import Budget
from lib.symbolic.refute import functions, laws, matrices, reals
from lib.symbolic.refute import polynomials as poly
from lib.symbolic.refute.matrices import Matrix
from lib.symbolic.refute.polynomials import Scalar, Variable
from lib.symbolic.refute.reals import Intractable, Undefined
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Letter, Written
from lib.symbolic.syntax.walk import find, free_indices, is_whole, letter_of, letters, walk

Cell = tuple[int, ...]  # a member's places and then a row and column, each counted from 1
Table = dict[Cell, Scalar]
Places = Mapping[t.Index, int]
Sizes = Mapping[str, int]

# Beyond these arguments a value is so near its limit that 60 digits could take it for a tie.
_EXTREME = {"exp": 60, "normal_cdf": 10, "normal_pdf": 10}
_NODES = [Fraction(k, 101) for k in (37, 211, 139, 347, 83, 461, 281, 571)]


@lru_cache(maxsize=1000)
def _compiled(size: t.Size) -> Callable[[Sizes], Any]:
    if size.is_Symbol:
        return lambda sizes: sizes[size.name]
    if size.is_Rational:
        value = reals.ratio(size.p, size.q)
        return lambda _: value
    parts = [_compiled(part) for part in size.args]
    join: Any = sum if size.is_Add else math.prod if size.is_Mul else lambda xs: reals.power(*xs)
    return lambda sizes: join([part(sizes) for part in parts])


def length(size: t.Size, sizes: Sizes) -> int:
    value = _compiled(size)(sizes)
    if not reals.is_whole(value) or value < 1:
        raise Undefined
    return int(value)


@dataclass
class World:
    """What all the scopes of one trial share.

    `is_exact` turns false once anything rests on an approximation or on a few tries. The trial may
    then still be a witness, but never a counterexample.
    """

    sizes: Sizes
    budget: Budget
    source: laws.Source = field(default_factory=laws.Source)
    is_exact: bool = True


class Scope:
    """Values for the letters. A child scope differs from its parent in a few of them.

    `pins` holds the variables that have been set to numbers in making it.
    """

    def __init__(self, world: World, tables: dict[Letter, Table]) -> None:
        self.world, self.tables = world, tables
        self.parent: Scope | None = None
        self.changed: frozenset[Letter] = frozenset()
        self.pins: Mapping[Variable, Scalar] = {}
        self.is_pinned = False
        self.memo: dict[tuple[Any, ...], Matrix] = {}

    def child(self, tables: Mapping[Letter, Table]) -> Scope:
        child = Scope(self.world, {**self.tables, **tables})
        child.parent, child.changed, child.is_pinned = self, frozenset(tables), self.is_pinned
        return child

    def pinned(self, pins: Mapping[Variable, Scalar]) -> Scope:
        moved = {x: y for x, y in self.tables.items() if pins.keys() & poly.variables(y.values())}
        child = self.child({letter: filled_in(table, pins) for letter, table in moved.items()})
        child.pins, child.is_pinned = pins, True
        return child

    def length(self, size: t.Size) -> int:
        return length(size, self.world.sizes)

    def zeros(self, like: Written) -> Matrix:
        return matrices.filled(self.length(like.rows), self.length(like.columns), lambda r, c: 0)

    def places(
        self, over: Sequence[t.Index], at: Places, conditions: Sequence[t.Relation] = ()
    ) -> Iterator[Places]:
        """Each value of some indices that meets the conditions."""
        lengths = [self.length(index.size) for index in over]
        matrices.require_small(*lengths)
        for values in product(*(range(1, k + 1) for k in lengths)):
            self.world.budget.tick()
            here = {**at, **dict(zip(over, values, strict=True))}
            if all(self.compares(condition, here) for condition in conditions):
                yield here

    def compares(self, condition: t.Relation, at: Places) -> bool:
        gap = self.scalar(condition.lhs, at) - self.scalar(condition.rhs, at)
        return t.COMPARISONS[condition.sign](reals.sign(poly.number(gap)), 0)

    def cells(self, part: Written, at: Places) -> list[list[Cell]]:
        """Where each entry of a letter, or of a part of one, is kept in the letter's table."""
        match part:
            case t.Transpose(body):
                return matrices.transpose(self.cells(body, at))
            case t.Entry(matrix, places):
                return self._entry(self.cells(matrix, at), places, at)
            case t.Indexed(Letter() as letter, places):
                member = [self.scalar(place, at) for place in places]
                if any(map(gt, member, map(self.length, letter.ranges))):
                    raise Undefined
            case Letter(ranges=()) as letter:
                member = []
            case _:
                raise Intractable
        shape = self.length(letter.rows), self.length(letter.columns)
        return matrices.filled(*shape, lambda r, c: kept(letter, (*member, r + 1, c + 1)))

    def scalar(self, formula: Written, at: Places) -> Scalar:
        return at[formula] if type(formula) is t.Index else self.value(formula, at)[0][0]

    def shaped(self, formula: Written, like: Written, at: Places) -> Matrix:
        """The value of a formula, where the number 0 takes the shape of another."""
        return self.zeros(like) if formula is t.ZERO else self.value(formula, at)

    def value(self, formula: Written, at: Places) -> Matrix:
        scope, used = self, letters(formula)
        while scope.parent is not None and scope.changed.isdisjoint(used):
            scope = scope.parent
        key = (formula, *[at[index] for index in free_indices(formula)])
        if (found := scope.memo.get(key)) is None:
            if len(scope.memo) % 16 == 0:
                self.world.budget.tick()
            found = scope._computed(formula, at)
            if isinstance(formula, t.Multiply | t.Divide | t.Product):
                poly.require_modest(matrices.flat(found))
            scope.memo[key] = found
        return found

    def _computed(self, x: Written, at: Places) -> Matrix:
        match x:
            case t.Multiply(factors):
                return reduce(matrices.multiply, [self.value(each, at) for each in factors])
            case t.Add(terms, signs):
                parts = [self.shaped(term, x, at) for term in terms]
                signed = zip(signs, parts, strict=True)
                return matrices.add(*(a if s > 0 else matrices.scaled(-1, a) for s, a in signed))
            case Letter() | t.Indexed():
                return matrices.mapped(self.tables[letter_of(x)].get, self.cells(x, at))  # type: ignore[index]
            case t.Number(value):
                return [[reals.ratio(value, 1)]]
            case t.Transpose(body):
                return matrices.transpose(self.value(body, at))
            case t.Entry(matrix, places):
                return self._entry(self.value(matrix, at), places, at)
            case t.Negative(body):
                return matrices.scaled(-1, self.value(body, at))
            case t.Divide(top, bottom):
                divisor = functions.reciprocal(self.scalar(bottom, at))
                return matrices.scaled(divisor, self.value(top, at))
            case t.Power(base, exponent) if not base.is_number:
                return matrices.power(self.value(base, at), t.rational(exponent) or Fraction(0))
            case t.Power(base, exponent):
                return [[self._power(self.scalar(base, at), exponent, at)]]
            case t.Call(function, argument):
                return self._call(function, self.value(argument, at))
            case t.Sum(body, over, conditions):
                parts = [self.value(body, here) for here in self.places(over, at, conditions)]
                return matrices.add(*parts) if parts else self.zeros(x)
            case t.Product(body, over, conditions):
                every = self.places(over, at, conditions)
                return [[math.prod(self.scalar(body, here) for here in every)]]
            case t.Entrywise(body, over):
                entries = [self.scalar(body, here) for here in self.places(over, at)]
                return matrices.folded(entries, self.length(x.columns))
            case t.Dimension(name):
                return [[self.world.sizes[name]]]
            case t.Index():
                return [[at[x]]]
            case t.Pi():
                return [[reals.PI]]
            case t.Delta(first, second):
                return [[int(self.scalar(first, at) == self.scalar(second, at))]]
            case t.Filled("identity"):
                return matrices.identity(self.length(x.rows))
            case t.Filled(pattern):
                return matrices.mapped(lambda _: int(pattern == "ones"), self.zeros(x))
            case t.Blocks():
                grid = [[self.value(block, at) for block in line] for line in x.sized]
                return [
                    matrices.flat(list(row)) for line in grid for row in zip(*line, strict=True)
                ]
            case t.Derivative():
                return self.fitted(lambda scope: scope._derivative(x, at), x)
            case t.At(body, parts, settings):
                return self.setting(parts, settings, at).value(body, at)
            case t.Moment():
                return self._moment(x, at)
            case t.Integral():
                return self.fitted(lambda scope: scope._integral(x, at), x)
        raise Intractable

    def _entry(self, matrix: Matrix, places: Sequence[Written], at: Places) -> Matrix:
        row, *column = (self.scalar(place, at) - 1 for place in places)
        if row >= len(matrix) or any(c >= len(matrix[0]) for c in column):
            raise Undefined
        return [[matrix[row][c]] for c in column or range(len(matrix[0]))]

    def _power(self, base: Scalar, exponent: Written, at: Places) -> Scalar:
        value = self.scalar(exponent, at)
        if not is_whole(exponent):
            return functions.power(functions.positive(base), value)
        if type(value) is int:
            return functions.whole_power(base, value)
        return functions.power(base, value)

    def _call(self, function: str, argument: Matrix) -> Matrix:
        entries = matrices.flat(argument)
        match function:
            case "tr":
                return [[matrices.summed(row[k] for k, row in enumerate(argument))]]
            case "det":
                return [[matrices.determinant(argument)]]
            case "diag":
                return matrices.diagonal(entries)
            case "norm":
                return [[functions.sqrt(matrices.gram(argument)[0][0])]]
            case "rank":
                width = len(argument[0])
                return [poly.by_cases(lambda xs: [self.rank(matrices.folded(xs, width))], entries)]
        if limit := _EXTREME.get(function):
            reach = sum(abs(reals.ball(c)[0]) for _, c in poly.terms(entries[0]))
            self.world.is_exact &= reach < limit
        return [[functions.BY_NAME[function](entries[0])]]

    def rank(self, matrix: Matrix) -> int:
        rank = matrices.rank(matrix)
        if rank < min(len(matrix), len(matrix[0])):
            self.world.is_exact &= reals.Real not in map(type, matrices.flat(matrix))
        return rank

    def _derivative(self, x: t.Derivative, at: Places) -> Matrix:
        (part,) = x.variables
        letter = find(Letter, part)[0]
        if letter.shape and letter.properties & set(t.MATRIX_PROPERTIES):
            self.world.is_exact = False  # whether tied entries move together is a convention
        group = object()
        cells = self.cells(part, at)
        steps = {cell: poly.variable("step", group=group) for cell in matrices.flat(cells)}
        table = self.tables[letter]
        moved = table | {cell: table[cell] + step.scalar for cell, step in steps.items()}
        among = set(steps.values())
        body = self.child({letter: moved}).value(x.body, at)
        slopes = matrices.mapped(lambda entry: poly.coefficients(entry, among), body)

        def slope(r: int, c: int) -> Scalar:
            cell = cells[r % len(cells)][c % len(cells[0])]
            return slopes[r % len(body)][c % len(body[0])].get((steps[cell],), 0)

        shape = max(len(body), len(cells)), max(len(body[0]), len(cells[0]))
        return matrices.filled(*shape, slope)

    def setting(self, parts: Sequence[Written], values: Sequence[Written], at: Places) -> Scope:
        """The scope in which some letters, or parts of letters, have other values."""
        tables: dict[Letter, Table] = {}
        for part, value in zip(parts, values, strict=True):
            letter = find(Letter, part)[0]
            table = tables.setdefault(letter, dict(self.tables.get(letter, {})))
            for here in self.places(free_indices(part), at):
                cells, entries = self.cells(part, here), self.shaped(value, part, here)
                table.update(zip(matrices.flat(cells), matrices.flat(entries), strict=True))
        return self.child(tables)

    def _moment(self, x: t.Moment, at: Places) -> Matrix:
        if x.law is None and self.pins and self.parent is not None:
            return matrices.substituted(self.parent.value(x, at), self.pins)
        if x.law is None:
            self.world.is_exact &= not self.is_pinned
            scope = self
            mean = self._conditioning([y for g in x.given for y in self.revealed(g, at)])
        else:
            scope, own = self._drawn(x.law)
            mean = partial(poly.mean, averaged=own.__contains__)
        operands = [
            scope.fitted(partial(Scope.value, formula=each, at=at), each, roughly=True)
            for each in x.operands
        ]
        means = [matrices.mapped(mean, operand) for operand in operands]
        if x.operator == "E":
            return means[0]
        centred = matrices.subtract(operands[0], means[0])
        other = centred if x.operator == "V" else operands[1]
        return matrices.mapped(mean, matrices.multiply(centred, matrices.transpose(other)))

    def revealed(self, given: Written, at: Places) -> list[Scalar]:
        """All that a condition reveals. A family without its subscript is the whole sample."""
        if isinstance(given, Letter) and given.ranges:
            return list(self.tables[given].values())
        return matrices.flat(self.value(given, at))

    def _conditioning(self, given: list[Scalar]) -> Callable[[Scalar], Scalar]:
        try:
            return laws.conditioning(given)
        except Intractable:
            if poly.variables(given, "unknown"):
                raise
        self.world.is_exact = False  # it would take Bayes' rule on a named law
        return poly.mean

    def _drawn(self, law: t.Distributed) -> tuple[Scope, set[Variable]]:
        """The scope in which a law's outcome is drawn afresh, and the variables that took."""
        letter, over = find(Letter, law.outcome)[0], free_indices(law.outcome)
        if not set(free_indices(law)) <= set(over):
            raise Intractable
        source, table = laws.Source(), dict(self.tables.get(letter, {}))
        for here in self.places(over, {}):
            cells = matrices.flat(self.cells(law.outcome, here))
            source.label = cells[0]
            table.update(zip(cells, matrices.flat(self.draw(law, here, source)), strict=True))
            for adjective in letter.properties & reals.RANGES.keys():
                if not all(laws.stays(reals.RANGES[adjective], table[cell]) for cell in cells):
                    raise Undefined  # the law belies the letter's declaration
        return self.child({letter: table}), set(source.made.values())

    def draw(self, law: t.Distributed, at: Places, source: laws.Source) -> Matrix:
        family, (first, *rest) = law.distribution.family, law.distribution.parameters
        parameters = [self.shaped(first, law.outcome, at), *(self.value(x, at) for x in rest)]
        if family != "mean":
            return source.draw(family, parameters)
        # Only the mean is stated, so the entries share their noise, which is skewed.
        mean, declared = parameters[0][0][0], find(Letter, law.outcome)[0].properties
        if "binary" in declared:
            return source.draw("Bernoulli", parameters)
        source.label = None
        noise = source.toss(0, Fraction(1, 3)) * 3 - 1
        if not declared:
            return [[mean + noise]]
        if declared <= {"positive", "nonnegative"}:
            return [[functions.positive(mean) * (1 + functions.HALF * noise)]]
        self.world.is_exact = False
        return [[mean]]

    def _integral(self, x: t.Integral, at: Places) -> Matrix:
        """Write the integrand as a normal density times a polynomial, and take that one's mean."""
        source, cells = laws.Source(), matrices.flat(self.cells(x.variable, at))
        bells = [each for each in find(t.Call, x.body) if each.function == "normal_pdf"]
        centre = 0
        for bell in [each for each in bells if x.variable in letters(each)][:1]:
            bound = [each.variable for each in find(t.Integral, x)]
            origin = self.child(
                {y: dict.fromkeys(matrices.flat(self.cells(y, at)), 0) for y in bound}
            )
            first = {**dict.fromkeys(free_indices(bell), 1), **at}
            centre = -poly.standard_part(origin.scalar(bell.argument, first))

        def weighted(scope: Scope) -> Matrix:
            gaps = (y - centre for y in scope.tables[x.variable].values())
            weight = math.prod(map(functions.normal_pdf, gaps))
            return matrices.scaled(functions.reciprocal(weight), scope.value(x.body, at))

        self.world.is_exact &= not x.variable.properties
        table = {cell: centre + source.variable(k, "normal", 0, 1) for k, cell in enumerate(cells)}
        fit = self.child({x.variable: table}).fitted(weighted, x.body, roughly=True)
        own = set(source.made.values())
        return matrices.mapped(lambda entry: poly.mean(entry, own.__contains__), fit)

    def fitted(
        self, compute: Callable[[Scope], Matrix], formula: Written, roughly: bool = False
    ) -> Matrix:
        """A value that is a polynomial in the draws, though some of its parts are not.

        A Poisson score is one: it passes through the logarithm of a power. Interpolate until the
        next point is met to the last digit. If it never is, `roughly` settles for a line.
        """
        try:
            return compute(self)
        except Intractable as obstacle:
            roles = ("draw", "arbitrary") if isinstance(formula, t.Integral) else ("draw",)
            if not obstacle.args or (v := obstacle.args[0]).role not in roles:
                raise
        if not any(v in poly.variables(table.values()) for table in self.tables.values()):
            raise Intractable(v)
        moving = self.pinned({v: 0}).changed
        if not moving & letters(*_kinks(formula)):
            with suppress(Intractable, Undefined):
                return self._interpolated(compute, formula, v)
        if not roughly:
            raise Intractable(v)
        self.world.is_exact = False
        a, b = (self.pinned({v: x}).fitted(compute, formula, True) for x in v.support[:2])
        along = (v.scalar - v.support[0]) * reals.ratio(1, v.support[1] - v.support[0])
        return matrices.add(a, matrices.scaled(along, matrices.subtract(b, a)))

    def _interpolated(self, compute: Callable[[Scope], Matrix], x: Written, v: Variable) -> Matrix:
        fit: Matrix = []
        vanishing: Scalar = 1
        for k, node in enumerate(_NODES):
            node = node * bool(k) if v.support[0] == 0 else node  # a count may be 0
            node = node / 6 if v.family == "uniform" else node
            node = -node if v.family == "normal" and k % 2 else node
            value = self.pinned({v: node}).fitted(compute, x)
            if fit:
                guess = matrices.substituted(fit, {v: node})
                if matrices.is_zero(miss := matrices.subtract(value, guess)):
                    return fit
                scale = functions.reciprocal(poly.substituted(vanishing, {v: node}))
                value = matrices.add(fit, matrices.scaled(scale * vanishing, miss))
            fit, vanishing = value, vanishing * (v.scalar - node)
        raise Intractable(v)


def filled_in(table: Table, values: Mapping[Variable, Scalar]) -> Table:
    return {cell: poly.substituted(x, values) for cell, x in table.items()}


def kept(letter: Letter, cell: Cell) -> Cell:
    """The cell that holds an entry. A symmetric family keeps each pair once."""
    if "symmetric" in letter.properties and len(letter.ranges) == 2 and letter.is_number:
        return (*sorted(cell[:2]), *cell[2:])
    return cell


@lru_cache(maxsize=1000)
def _kinks(formula: Written) -> list[Written]:
    """The parts that may follow one polynomial on a stretch and another elsewhere."""
    return [
        x.children[0]
        for x in walk(formula)
        if (isinstance(x, t.Call) and x.function in ("abs", "sqrt", "norm", "rank"))
        or (isinstance(x, t.Power) and not is_whole(x.exponent))
    ]
