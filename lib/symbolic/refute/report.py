"""A failure, as a counterexample in SymPy's numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import localcontext
from typing import Any

import sympy as sp

from lib.symbolic.budget import Budget
from lib.symbolic.errors import Undecided
from lib.symbolic.refute import laws, matrices, ranges, reals
from lib.symbolic.refute import polynomials as poly
from lib.symbolic.refute.evaluator import Scope
from lib.symbolic.refute.evidence import Counterexample, Evidence
from lib.symbolic.refute.matrices import Matrix
from lib.symbolic.refute.polynomials import Scalar
from lib.symbolic.refute.problem import Problem, coefficients_of, concrete
from lib.symbolic.refute.truth import Failure
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Written

_SECONDS = 0.2  # for one more value, which is only shown


def refutation(problem: Problem, failure: Failure) -> Evidence:
    scope = failure.scope
    hidden = {coefficients_of(function) for function in problem.functions}
    shown = dict(_members(scope, [x for x in problem.letters if x not in hidden]))
    random = {key: x for key, x in shown.items() if poly.variables(matrices.flat(x))}
    every = sorted(poly.ancestry(matrices.flat(*random.values())))
    coins = [v for v in every if v.role == "coin" and not poly.variables(v.parameters, "draw")]
    if len(coins) > 8:
        coins = []
    others = [v for v in every if v not in coins]
    symbols = {v: sp.Symbol(f"z_{k}") for k, v in enumerate(others, 1)}
    names = {v: sp.Symbol(f"c_{k}") for k, v in enumerate(coins, 1)} | symbols

    def scalar(x: Scalar) -> Any:
        terms = poly.terms(x)
        return sp.Add(*(reals.to_sympy(c) * sp.Mul(*(names[v] for v in m)) for m, c in terms))

    def value(x: Matrix, like: Written | None, pins: Any) -> Any:
        entries = matrices.mapped(scalar, matrices.substituted(x, pins))
        is_scalar = len(matrices.flat(x)) == 1 if like is None else not like.shape
        return entries[0][0] if is_scalar else sp.ImmutableMatrix(entries)

    counts = {t.Dimension(name): size for name, size in scope.world.sizes.items()}
    point: dict[Written, Any]
    point = {key: sp.Integer(k) for key, k in [*counts.items(), *failure.at.items()]}
    # The outcome at which a claim fails may leave open the variables that play no part in it.
    pins = {v: v.support[0] for v in every} | dict(failure.pins)
    point |= {k: value(x, k, pins) for k, x in shown.items() if failure.pins or k not in random}
    point |= {f: _expression(f, scope, scalar) for f in problem.functions}
    chances: dict[tuple[Any, ...], Any] = {}
    for case in poly.cases(coins) if random else ():
        row = tuple(value(x, key, case) for key, x in random.items())
        chances[row] = chances.get(row, 0) + poly.mean(laws.indicator(case))
    goal = problem.goal
    like = max(goal.children, key=lambda x: len(x.shape)) if not failure.compared else None
    like = goal.objective if isinstance(goal, t.Optimum) else like
    lhs, rhs = [*(value(side, like, {}) for side in failure.sides), None][:2]

    def value_of(formula: Written) -> Any:
        scope.world.budget = Budget(_SECONDS)
        failures = Undecided, reals.Undefined, ArithmeticError, KeyError
        with localcontext(reals.DIGITS), suppress(*failures):
            found = scope.value(formula, failure.at)
            if scope.world.is_exact and (failure.pins or not poly.variables(matrices.flat(found))):
                return value(found, formula, pins)
        return None

    example = Counterexample(
        point,
        lhs,
        rhs,
        tuple((scalar(p), dict(zip(random, row, strict=True))) for row, p in chances.items()),
        {z: _law(v, scalar) for v, z in symbols.items()},
        failure.compared,
    )
    return Evidence(True, example, value_of=value_of)


def _members(scope: Scope, letters: list[t.Letter]) -> Iterator[tuple[Written, Matrix]]:
    for letter in letters:
        for member in ranges.members(letter, scope.world.sizes):
            key = letter[member] if member else letter
            yield key, scope.value(key, {})


def _law(v: poly.Variable, scalar: Callable[[Scalar], Any]) -> str:
    if poly.variables(v.parameters):
        return f"{v.family or 'Bernoulli'}, with the parameters that the outcome gives"
    values = (sp.sympify(scalar(x)) for x in v.parameters)
    shown = (str(x) if x.is_Rational else f"${sp.latex(x)}$" for x in values)
    return f"{v.family or 'Bernoulli'}({', '.join(shown)})"


def _expression(function: t.Function, scope: Scope, scalar: Callable[[Scalar], Any]) -> Any:
    weights = _members(scope, [coefficients_of(function)])
    values = {key.expr: scalar(x[0][0]) for key, x in weights}
    return concrete(function).expr.xreplace(values).doit()
