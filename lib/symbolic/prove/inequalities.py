"""The standard inequalities that bear on some formulas, each as a gap that is not negative."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, product
from operator import mul

from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Written

Gaps = Iterator[tuple[Written, str]]

_CAUCHY_SCHWARZ = "the Cauchy-Schwarz inequality"
_CONCAVE, _CONVEX = ("log", "sqrt"), ("exp", "abs")


def standard_inequalities(parts: Sequence[Written]) -> Gaps:
    numbers = [part for part in parts if part.is_number]
    variances = [x for x in numbers if isinstance(x, t.Moment) and x.operator == "V"]
    for first, second in combinations(variances, 2):
        if (first.given, first.law) == (second.given, second.law):
            operands = (*first.operands, *second.operands)
            numbers.append(t.Moment("Cov", operands, first.given, first.law))
    sizes = [x for x in numbers if isinstance(x, t.Call) and x.function == "abs"]
    for (a, b), way in product(combinations(sizes, 2), (t.ONE, -t.ONE)):
        yield a * b + way * a.argument * b.argument, r"$|xy| \ge xy$"
    for number in numbers:
        yield from _about(number)


def tangents(parts: Sequence[Written]) -> Iterator[tuple[Written, Written, str]]:
    """Gaps, each with a formula that is zero wherever the gap is."""
    for x in parts:
        match x:
            case t.Call("log", a):
                yield a - 1 - x, a - 1, r"$\log x \le x - 1$"
            case t.Call("exp", a):
                yield x - 1 - a, a, r"$e^x \ge 1 + x$"


def _about(x: Written) -> Gaps:
    match x:
        case t.Moment("Cov", (a, b), given, law):
            first, second = (t.Moment("V", (each,), given, law) for each in (a, b))
            yield first * second - x**2, _CAUCHY_SCHWARZ
        case t.Moment("V", (body,), (_, *_) as given):
            spread = t.Moment("V", (t.Moment("E", (body,), given),))
            yield spread, f"${spread.tex}$ is a variance"
        case t.Moment("E", (body,), given, law):
            yield from _about_mean(body, given, law)
        case t.Sum(body, over, conditions):
            for a, b in [(t.ONE, body), *_splits(body)]:
                squares = [t.Sum(each**2, over, conditions) for each in (a, b)]
                yield squares[0] * squares[1] - x**2, _CAUCHY_SCHWARZ
        case t.Multiply(factors) if not any(factor.is_number for factor in factors):
            for row, column in _cuts(factors):
                if row.rows == 1 and row.columns == column.rows != 1:
                    yield row * row.T * (column.T * column) - x**2, _CAUCHY_SCHWARZ
        case t.Call("abs", a):
            yield from ((x + a, r"$|x| \ge -x$"), (x - a, r"$|x| \ge x$"))


def _about_mean(body: Written, given: tuple[Written, ...], law: t.Distributed | None) -> Gaps:
    def mean(formula: Written) -> Written:
        return t.Moment("E", (formula,), given, law)

    spread = t.Moment("V", (body,), given, law)
    yield spread, f"${spread.tex}$ is a variance"
    if given:
        yield t.Moment("E", (spread,)), f"${spread.tex}$ is a variance"
    for a, b in _splits(body):
        yield mean(a**2) * mean(b**2) - mean(body) ** 2, _CAUCHY_SCHWARZ
    if isinstance(body, t.Call) and body.function in _CONCAVE + _CONVEX:
        gap = t.Call(body.function, mean(body.argument)) - mean(body)
        yield gap if body.function in _CONCAVE else -gap, "Jensen's inequality"


def _splits(body: Written) -> list[tuple[Written, Written]]:
    """Each way to write a product of numbers as a product of two."""
    return _cuts(t.factors(body)) if all(x.is_number for x in t.factors(body)) else []


def _cuts(factors: Sequence[Written]) -> list[tuple[Written, Written]]:
    return [(reduce(mul, factors[:k]), reduce(mul, factors[k:])) for k in range(1, len(factors))]
