"""Finding one solution, near some preferred values, of polynomial equations in unknowns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from lib.symbolic.budget import Budget
from lib.symbolic.refute import functions, reals
from lib.symbolic.refute import polynomials as poly
from lib.symbolic.refute.polynomials import Polynomial, Scalar, Variable
from lib.symbolic.refute.reals import Intractable, Number, Real, Undefined

Values = Mapping[Variable, Scalar]
_MOST_GUESSES = 60
_MOST_ITERATIONS = 24


class Solver:
    """Eliminates where an equation is linear, and otherwise guesses until one is quadratic."""

    def __init__(self, budget: Budget, is_rational: bool = False, branch: int = 1) -> None:
        self.budget, self.is_rational, self.branch = budget, is_rational, branch
        self.guesses = 0

    def solve(self, equations: list[Scalar], preferred: Values) -> Values:
        """Values for the unknowns at which each scalar vanishes. They may hold coins and draws."""
        self.budget.tick()
        equations = [x for x in map(poly.cleaned, equations) if x]
        if not equations:
            return preferred
        unknowns = [[v for v in poly.variables([x]) if v in preferred] for x in equations]
        if not all(unknowns):
            raise Undefined
        ranked = sorted(zip(equations, unknowns, strict=True), key=lambda each: len(each[1]))
        for x, among in ranked:
            parts = poly.coefficients(x, among)
            pivots = [m for m, c in parts.items() if m and type(c) is not Polynomial]
            if pivots and max(map(len, parts)) == 1:
                (v,) = max(pivots, key=lambda m: (parts[m] in (1, -1), m))  # keeps numbers whole
                value = poly.substituted(x, {v: 0}) * -functions.reciprocal(parts[v,])
                return self._given(v, value, [y for y in equations if y is not x], preferred)
        if coins := poly.variables(equations, "coin")[:1]:
            halves = [
                self.solve(
                    [poly.substituted(x, case) for x in equations],
                    {v: poly.substituted(x, case) for v, x in preferred.items()},
                )
                for case in poly.cases(coins)
            ]
            return {v: poly.tabulated(coins, [half[v] for half in halves]) for v in preferred}
        for v, value in self._guesses(*ranked[0], preferred):
            if self.guesses >= _MOST_GUESSES + len(preferred):
                break
            self.guesses += 1
            with suppress(Undefined):
                return self._given(v, value, equations, preferred)
        raise Undefined

    def _given(self, v: Variable, value: Scalar, rest: list[Scalar], preferred: Values) -> Values:
        rest = [poly.substituted(x, {v: value}) for x in rest]
        found = self.solve(rest, {u: x for u, x in preferred.items() if u != v})
        return {**found, v: poly.substituted(value, found)}

    def _guesses(
        self, x: Scalar, among: list[Variable], preferred: Values
    ) -> Iterator[tuple[Variable, Scalar]]:
        if len(among) > 1:
            v = next(v for v in among if any(v in m and len(m) > 1 for m in x.terms))
            yield from ((v, value) for value in (preferred[v], 0, functions.HALF))
            return
        parts = {len(m): poly.number(c) for m, c in poly.coefficients(x, among).items()}
        low, high = min(parts), max(parts)
        roots: list[Number] = []
        if high - low == 1:
            roots = [-parts[low] * functions.reciprocal(parts[high])]
        elif high - low == 2:
            c, b, a = (parts.get(low + k, 0) for k in range(3))
            spread = functions.sqrt(b * b - 4 * a * c) * reals.sign(a) * self.branch
            roots = [(side * spread - b) * functions.reciprocal(2 * a) for side in (1, -1)]
        elif high > low:
            raise Intractable(among[0])
        for root in roots + [0] * (low > 0):
            if not (self.is_rational and type(root) is Real):
                yield among[0], root


def newton(
    residuals: Callable[[Values], list[Scalar]], start: Values, budget: Budget
) -> Iterator[Values]:
    """A root of any smooth equations: first as fractions, in case it is rational, then in digits.

    So few iterations reach 60 digits only at a simple root, and never along an asymptote.
    """
    point = before = {v: reals.ball(poly.number(x))[0] for v, x in start.items()}
    for _ in range(_MOST_ITERATIONS):
        group = object()
        steps = {v: poly.variable("step", group=group) for v in point}
        try:
            linear = residuals({v: Fraction(point[v]) + step.scalar for v, step in steps.items()})
        except Undefined:  # the last move left the domain
            if point is before:
                raise
            point = {v: (x + 3 * before[v]) / 4 for v, x in point.items()}
            continue
        solved = Solver(budget).solve(linear, dict.fromkeys(steps.values(), 0))
        moves = {v: reals.ball(poly.number(solved[step]))[0] for v, step in steps.items()}
        if (longest := max(map(abs, moves.values()))) < Decimal("1e-54"):
            yield {v: Fraction(x).limit_denominator(10**4) for v, x in point.items()}
            yield {v: Real(x, Decimal("1e-52")) for v, x in point.items()}
            return
        if longest > 10**4:
            return
        before, point = point, {v: x + moves[v] for v, x in point.items()}
