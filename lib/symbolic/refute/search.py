"""Trying one point after another, and making a counterexample as small as it will go."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from decimal import localcontext
from functools import partial
from itertools import islice
from random import Random

from lib.symbolic.budget import Budget, OutOfTime
from lib.symbolic.claim import Claim
from lib.symbolic.refute import polynomials as poly
from lib.symbolic.refute import reals, report, sizes, truth
from lib.symbolic.refute.choices import Choices
from lib.symbolic.refute.evaluator import Places, Scope, World
from lib.symbolic.refute.evidence import Evidence
from lib.symbolic.refute.problem import Problem
from lib.symbolic.refute.reals import Intractable, Undefined
from lib.symbolic.refute.sampler import Sampler, Unmet
from lib.symbolic.refute.truth import Failure
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.walk import free_indices

Point = tuple[int, ...]
# The fewest and the most points, and the seconds, that a search spends once it has a witness. The
# quick one tries the first of the thorough one's points, so both find the same counterexample.
_QUICK, _THOROUGH = (0, 3, 0.002), (4, 300, 0.5)
_WITNESS = (400, 2.0)
_SHRINKING = (150, 2.0)


@dataclass(frozen=True)
class Trial:
    """A point at which the hypotheses hold and the goal is defined."""

    point: Point
    choices: Choices
    failure: Failure | None


def search(claim: Claim, budget: Budget, thorough: bool = False) -> Evidence:
    """Look for values at which a claim's hypotheses hold, and among them for a counterexample."""
    with localcontext(reals.DIGITS):
        trials = _Search(Problem(claim), budget)
        found = trials.run(*(_THOROUGH if thorough else _QUICK))
        if isinstance(found, Evidence):
            return found
        return report.refutation(trials.problem, trials.shrunk(found))


def fails_at_once(claim: Claim, budget: Budget) -> bool:
    """Whether the quick search finds a counterexample, which is then not made small."""
    with localcontext(reals.DIGITS):
        return isinstance(_Search(Problem(claim), budget).run(*_QUICK), Trial)


def forced_ties(claim: Claim) -> tuple[t.Relation, ...]:
    """The ties among the sizes, such as n = p, without which some matrix lacks its rank."""
    grid = sizes.grid_of(Problem(claim))
    return tuple(tie for point in grid.best(1) for tie in grid.forced(point))


class _Search:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget, self.grid = problem, budget, sizes.grid_of(problem)

    def run(self, fewest: int, enough: int, seconds: float) -> Evidence | Trial:
        """The first trial that fails, or else what the others showed."""
        if not self.grid.best(1):
            return Evidence(obstacle="at no sizes do the matrices have the ranks that they need")
        witnesses: list[Point] = []
        misses: Counter[object] = Counter()
        patience, leisure = self.budget.within(_WITNESS[1]), self.budget.within(seconds)
        for seed in range(_WITNESS[0]):
            point = self._point(seed)
            try:
                (leisure if witnesses and seed >= fewest else patience).tick()
            except OutOfTime:
                break
            try:
                # One costly point must not use up the time of all the others.
                trial = self.trial(
                    point, Choices(seed), self.budget.within(0.25 if witnesses else 0.7)
                )
            except (Undefined, ArithmeticError, OutOfTime) as obstacle:
                culprits = obstacle.args if isinstance(obstacle, Unmet) else ()
                misses[(*culprits, type(obstacle))[0]] += 1
                continue
            if trial.failure is not None:
                return trial
            witnesses.append(point)
            if len(witnesses) >= enough or not self.problem.can_refute:
                break
        if not witnesses:
            return Evidence(obstacle=_obstacle(misses, self.problem))
        return Evidence(True, forced=tuple(self.grid.forced(witnesses[0])))

    def _point(self, seed: int) -> Point:
        """Sizes without ties first, and then in turn small ones and any."""
        if seed < 2:
            return self.grid.best(seed + 1)[-1]
        points = self.grid.best(3 + seed // 3) if seed % 2 else self.grid.smallest(seed // 2)[:12]
        return Random(seed).choice(points)

    def trial(self, point: Point, choices: Choices, budget: Budget) -> Trial:
        world = World(self.grid.sizes(point), budget)
        sampler = Sampler(self.problem, world, choices)
        scope = sampler.point()
        goal, conditions = self.problem.goal, self.problem.conditions
        if t.is_limit(goal):
            return Trial(point, choices, None)
        own = () if isinstance(goal, t.Draws | t.Independent) else (goal,)
        over = free_indices(*own, *conditions)
        obstacle: Exception | None = Undefined()
        for at in scope.places(over, {}, conditions):
            try:
                failure = _failure(goal, scope, at, sampler)
            except (Undefined, Intractable) as error:
                obstacle = obstacle and error
                continue
            if failure is not None and world.is_exact and self.problem.can_refute:
                return Trial(point, choices, failure)
            obstacle = None
        if obstacle is not None:
            raise obstacle
        return Trial(point, choices, None)

    def shrunk(self, best: Trial) -> Failure:
        """The failure at the smallest sizes, and then with the simplest choices, that keep it."""
        budget = self.budget.within(_SHRINKING[1])

        def failing(point: Point, choices: Choices) -> Trial | None:
            with suppress(Undefined, ArithmeticError):
                if (trial := self.trial(point, choices, budget)).failure is not None:
                    return trial
            return None

        with suppress(OutOfTime):
            smaller = [x for x in self.grid.smallest(10) if sum(x) < sum(best.point)]
            tries = (
                failing(point, choices)
                for point in smaller
                for choices in (Choices(0, best.choices.used), *map(Choices, range(8)))
            )
            best = next(filter(None, tries), best)
            keys = [key for key, rank in best.choices.used.items() if rank] * 2
            simpler = ((k, r) for k in keys for r in range(4) if r < best.choices.used.get(k, 0))
            for key, rank in islice(simpler, _SHRINKING[0]):
                trial = failing(best.point, Choices(0, best.choices.used | {key: rank}))
                if trial is not None and _weight(trial) <= _weight(best):
                    best = trial
        assert best.failure is not None
        best.failure.scope.world.budget = Budget(_SHRINKING[1])  # for reading the values out
        return best.failure


def _failure(goal: t.Statement, scope: Scope, at: Places, sampler: Sampler) -> Failure | None:
    match goal:
        case t.Relation() | t.Property():
            found, is_certain = truth.failure(goal, scope, at)
            return found if is_certain else None
        case t.Optimum():
            is_allowed = partial(sampler.meets, sampler.problem.hypotheses)
            return truth.better_point(goal, scope, at, is_allowed)
        case t.Distributed():
            return truth.unlike_moments(goal, scope, at)
        case t.Draws() | t.Independent():
            return truth.dependence(goal, scope)
    return None


def _weight(trial: Trial) -> int:
    """About how long a counterexample is to read."""
    assert trial.failure is not None
    scalars = [x for table in trial.failure.scope.tables.values() for x in table.values()]
    return 20 * len(poly.variables(scalars)) + sum(
        50 if type(c) is reals.Real else c.numerator.bit_length() + 2 * c.denominator.bit_length()
        for x in scalars
        for _, c in poly.terms(x)
    )


def _obstacle(causes: Counter[object], problem: Problem) -> str:
    cause = causes.most_common(1)[0][0] if causes else OutOfTime
    if Undefined in causes:
        return "no values were found at which the hypotheses hold and everything is defined"
    if isinstance(cause, t.Statement) and any(cause is x for x in problem.stated):
        return f"no values were found at which ${cause.tex}$ holds along with the other hypotheses"
    if cause is OutOfTime:
        return "the time allowed ran out; try a smaller step"
    if cause is not Unmet and isinstance(cause, type):
        return "the formulas are too large, or too hard, to be tried on numbers"
    return "no values were found at which all the hypotheses hold"
