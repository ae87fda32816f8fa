"""A point at which every hypothesis holds. Each letter in turn is drawn, solved for and checked."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

from lib.symbolic.refute import matrices, ranges, space, truth
from lib.symbolic.refute import polynomials as poly
from lib.symbolic.refute.choices import Choices
from lib.symbolic.refute.equations import Solver, Values, newton
from lib.symbolic.refute.evaluator import Cell, Places, Scope, Table, World, filled_in
from lib.symbolic.refute.matrices import Matrix
from lib.symbolic.refute.polynomials import Scalar, Variable
from lib.symbolic.refute.problem import Problem, coefficients_of, degree, is_averaged, is_equation
from lib.symbolic.refute.reals import Intractable, Undefined
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Letter, Statement
from lib.symbolic.syntax.walk import find, free_indices, letter_of

_ATTEMPTS = 6
_ORDERS = (0, 0, 0, 0, *range(1, 9))
# Matrices that meet the equations of textbooks, such as AA = A, which elimination seldom solves.
_SPECIAL = (
    ("idempotent", "symmetric"),
    ("idempotent",),
    ("orthogonal",),
    ("orthogonal", "symmetric"),
    ("singular",),
    ("symmetric",),
    ("diagonal",),
)
_LIKELY = {"likely chance": "probability", "likely positive definite": "positive semidefinite"}


class Unmet(Undefined):
    """The sampler could not meet the hypothesis that is the argument."""


class Sampler:
    def __init__(self, problem: Problem, world: World, choices: Choices) -> None:
        self.problem, self.world, self.choices = problem, world, choices
        self.layouts = space.laid_out(problem, world.sizes, choices) if problem.random else {}

    def point(self) -> Scope:
        scope = Scope(self.world, {})
        order = self.problem.order(self.choices.pick(("order",), _ORDERS))
        for letter, hypotheses in order:
            for left in reversed(range(1 if self.choices.is_replay or not letter else _ATTEMPTS)):
                try:
                    scope = self._settled(letter, hypotheses, scope)
                    break
                except (Undefined, Intractable) as obstacle:
                    if not left:
                        culprit = obstacle.args if isinstance(obstacle, Unmet) else hypotheses[:1]
                        raise Unmet(*culprit) from None
                    self.choices.forget(letter)
        return Scope(self.world, scope.tables)

    def _settled(self, letter: Letter | None, hypotheses: list[Statement], scope: Scope) -> Scope:
        broken = None
        for table in self._candidates(letter, hypotheses, scope) if letter else [{}]:
            child = scope.child({letter: table}) if letter else scope
            if (broken := next((x for x in hypotheses if not self._holds(x, child)), None)) is None:
                return child
        raise Unmet(*hypotheses[:1] if broken is None else [broken])

    def meets(self, hypotheses: Sequence[Statement], scope: Scope) -> bool:
        return all(self._holds(hypothesis, scope) for hypothesis in hypotheses)

    def _holds(self, hypothesis: Statement, scope: Scope) -> bool:
        try:
            return all(self._is_met(*each) for each in truth.instances(hypothesis, scope, {}))
        except (Undefined, Intractable):
            return False

    def _is_met(self, x: Statement, scope: Scope, at: Places, conditions: Any) -> bool:
        match x:
            case t.Relation() | t.Property():
                found, is_certain = truth.failure(x, scope, at, conditions)
                self.world.is_exact &= is_certain or found is not None
                return found is None
            case t.Distributed():
                gap, own = self._off_its_law(x, scope, at)
                is_drawn = matrices.is_zero(gap)
                return is_drawn and own.isdisjoint(poly.ancestry(truth.known(x, scope, at)))
            case t.Draws() | t.Independent():
                return not self.problem.random or truth.are_independent(x, scope)
            case t.Optimum():
                ranged = ranges.declared(find(Letter, x.letter)[0])
                is_allowed = partial(self.meets, ranged)
                return truth.better_point(x, scope, at, is_allowed) is None
        raise Intractable

    def _off_its_law(self, law: t.Distributed, scope: Scope, at: Places) -> tuple[Matrix, set[Any]]:
        """A law's outcome less what it is to equal, and the variables that are new in that."""
        source, place = self.world.source, tuple(at[i] for i in free_indices(law.outcome))
        # A law implies no independence, so some trials give all outcomes the same noise.
        sharing = self.choices.pick(("space", "sharing"), (0, 0, 1, 2))
        is_sample = any(isinstance(x, t.Draws) for x in self.problem.hypotheses)
        owner = letter_of(law.outcome) or law.outcome
        source.label = (sharing < 2 and owner, (is_sample or not sharing) and place)
        source.touched.clear()
        draw = scope.draw(law, at, source)
        own = list(source.touched)
        if not self.problem.random:
            key, number = ("outcome", law, place), self.choices.number
            pins = {v: number((*key, k), v.support[:-2]) for k, v in enumerate(own)}
            draw, own = matrices.substituted(draw, pins), []
        return matrices.subtract(scope.value(law.outcome, at), draw), set(own)

    def _candidates(
        self, letter: Letter, hypotheses: list[Statement], scope: Scope
    ) -> Iterator[Table]:
        drawn = self._drawn(letter)
        equations = [x for x in hypotheses if is_equation(x)]
        if not equations and not self._has_slack(letter, hypotheses):
            yield drawn
            return
        if letter in self.layouts:
            pointwise = [x for x in equations if not is_averaged(x, letter)]
            if equations and not pointwise:
                yield from self._with_moments(letter, equations, scope)
                return
            equations = pointwise
        if any(degree(x, letter) > 1 for x in equations):
            yield drawn
            special = letter.shape and self.choices.pick((letter, "shape"), ((), *_SPECIAL), 1)
            is_square = letter.rows == letter.columns
            if special and (is_square or special in (("orthogonal",), ("singular",))):
                yield self._drawn(letter, *special)
        preferred: dict[Variable, Scalar] = {}

        def unknown(cell: Cell) -> Scalar:
            preferred[v := poly.variable("unknown")] = drawn[cell]
            return v.scalar

        adjectives = self.problem.adjectives[letter]
        template = ranges.tied(unknown, list(drawn), adjectives)
        equations += [x for x in ranges.declared(letter) if x.adjective in ranges.EQUATIONS]
        slack = self._slack(letter, hypotheses, scope.child({letter: drawn}))
        residuals = partial(self._residuals, equations, slack)
        may_vary = letter in self.layouts
        yield from self._solved(letter, template, preferred, residuals, scope, may_vary)

    def _with_moments(
        self, letter: Letter, equations: list[Statement], scope: Scope
    ) -> Iterator[Table]:
        unknowns: dict[object, Variable] = {}
        preferred: dict[Variable, Scalar] = {}
        spread = self.choices.pick((letter, "spread"), (1, 1, Fraction(1, 4)))

        def unknown(cell: Cell, case: int, noise: int) -> Scalar:
            if (key := (letter, cell, case, noise)) not in unknowns:
                unknowns[key] = v = poly.variable("unknown")
                palette = ranges.palette(frozenset() if noise else letter.properties, ())
                preferred[v] = self.choices.number(key, palette) * (spread if noise else 1)
            return unknowns[key].scalar

        template = self.layouts[letter].template(ranges.cells(letter, self.world.sizes), unknown)
        residuals = partial(self._residuals, equations, {})
        if letter.properties:
            yield self._drawn(letter)
        yield from self._solved(letter, template, preferred, residuals, scope, False)

    def _solved(
        self,
        letter: Letter,
        template: Table,
        preferred: Values,
        residuals: Callable[[Scope], list[Scalar]],
        scope: Scope,
        may_vary: bool,
    ) -> Iterator[Table]:
        """Fill in the unknowns of a table. Unless they `may_vary`, they serve at every outcome."""

        def equations(values: Values) -> list[Scalar]:
            found = residuals(scope.child({letter: filled_in(template, values)}))
            return [y for x in found for y in _identically(x, may_vary)]

        is_rational = self.choices.pick((letter, "rational"), (True, False))
        branch = self.choices.pick((letter, "root"), (1, -1))
        solver = Solver(self.world.budget, is_rational, branch)
        try:
            solutions: Any = [solver.solve(equations({}), preferred)]
        except Intractable:
            solutions = newton(equations, preferred, self.world.budget)
        yield from (filled_in(template, values) for values in solutions)

    def _residuals(
        self, equations: list[Statement], slack: dict[Any, Matrix], scope: Scope
    ) -> list[Scalar]:
        found = []
        for hypothesis in equations:
            for x, within, at, _ in truth.instances(hypothesis, scope, {}):
                if isinstance(x, t.Distributed):
                    gap = self._off_its_law(x, within, at)[0]
                else:
                    assert isinstance(x, t.Relation | t.Property)
                    subject = truth.subject(truth.sides(x, within, at))
                    gap = ranges.EQUATIONS[truth.adjective(x)](subject)
                found += matrices.flat(gap)
        for (x, at), target in slack.items():
            subject = truth.subject(truth.sides(x, scope, dict(at)))
            found += matrices.flat(matrices.subtract(subject, target))
        return found

    def _has_slack(self, letter: Letter, hypotheses: list[Statement]) -> bool:
        is_bounded = any(map(_is_bound, hypotheses))
        return is_bounded and self.choices.pick((letter, "slack"), (False, True))

    def _slack(
        self, letter: Letter, hypotheses: list[Statement], drawn: Scope
    ) -> dict[Any, Matrix]:
        """For each inequality that the draw breaks, a value that its subject is to take."""
        targets = {}
        for bound in filter(_is_bound, hypotheses) if self._has_slack(letter, hypotheses) else ():
            for x, _, at, _ in truth.instances(bound, drawn, {}):
                assert isinstance(x, t.Relation | t.Property)
                with suppress(Undefined):
                    if found := truth.failure(x, drawn, at)[0]:
                        word, like = truth.adjective(x), found.sides[0]
                        key = (letter, x, *at.values())
                        target = self._matrix(key, frozenset({word}), len(like), len(like[0]))
                        scale = self.choices.pick((*key, "scale"), (1, Fraction(1, 1000)))
                        targets[x, tuple(at.items())] = matrices.scaled(scale, target)
        return targets

    def _drawn(self, letter: Letter, *special: str) -> Table:
        adjectives = self.problem.adjectives[letter]
        likely = {_LIKELY.get(x, x.removeprefix("likely ")) for x in adjectives}
        if likely != adjectives and self.choices.pick((letter, "likely"), (True,) * 5 + (False,)):
            adjectives = frozenset(likely)
        adjectives = frozenset(x for x in (*adjectives, *special) if not x.startswith("likely"))
        sizes = self.world.sizes
        shape = ranges.length(letter.rows, sizes), ranges.length(letter.columns, sizes)
        if letter.rows == letter.columns != 1 and not adjectives & set(t.MATRIX_PROPERTIES):
            adjectives |= {*self.choices.pick((letter, "special"), ((),) * 12 + _SPECIAL)}

        def case(k: int) -> Table:
            keys = [(letter, k, member, special) for member in ranges.members(letter, sizes)]
            entries = matrices.flat(*(self._matrix(key, adjectives, *shape) for key in keys))
            return dict(zip(ranges.cells(letter, sizes), entries, strict=True))

        if letter in map(coefficients_of, self.problem.functions):
            # An unbiased estimator is easiest to find where the functions are lines.
            terms = self.choices.pick((letter, "terms"), (2, 5), int(not self.problem.equations))
            return {cell: x * (cell[0] <= terms) for cell, x in case(0).items()}
        if letter not in self.layouts:
            return case(0)
        table = self.layouts[letter].table(ranges.cells(letter, sizes), case)
        if noises := [] if adjectives or self.layouts[letter].axes else self._noises(letter):
            cell = next(iter(table))
            table[cell] += self.choices.pick((letter, "noise"), (0, 0, 1)) * noises[0]
        return table

    def _noises(self, letter: Letter) -> list[Scalar]:
        """The draws of named laws so far, on which a letter may depend unless it is given."""
        made = () if letter in self.problem.conditioners else self.world.source.made.values()
        return [v.scalar for v in made]

    def _matrix(self, key: tuple[Any, ...], adjectives: frozenset[str], *shape: int) -> Matrix:
        palette = ranges.palette(adjectives, self.problem.landmarks)
        return ranges.made(
            adjectives,
            shape[0],
            shape[1],
            lambda name: self.choices.number((*key, name), palette),
            lambda name, options: self.choices.pick((*key, name), options),
        )


def _is_bound(x: Statement) -> bool:
    """Whether a hypothesis is an inequality that drawing a letter does not see to."""
    if isinstance(x, t.Property) and letter_of(x.subject) is not None:
        return False
    is_plain = isinstance(x, t.Relation | t.Property) and not is_equation(x)
    return is_plain and truth.adjective(x) not in ranges.GENERIC  # type: ignore[arg-type]


def _identically(x: Scalar, may_vary: bool) -> list[Scalar]:
    """The equations that make a scalar vanish at every value of what is not solved for."""
    if may_vary:
        return list(poly.coefficients(x, poly.variables([x], "arbitrary")).values())
    coins = poly.variables([x], "coin")[:3]  # a conditional moment falls apart by cases
    cases = [poly.substituted(x, case) for case in poly.cases(coins)]
    others = set(poly.variables(cases, "arbitrary", "draw", "coin"))
    return [y for each in cases for y in poly.coefficients(each, others).values()]
