"""The moments of the named distributions."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from math import comb, prod
from typing import Any

from sympy.functions.combinatorial.numbers import stirling

from lib.symbolic.budget import Budget
from lib.symbolic.prove.fractions import Fractions
from lib.symbolic.prove.polynomials import ONE, Polynomial, constant, total


def raw_moment(
    algebra: Fractions, family: str, parameters: Sequence[Polynomial], order: int
) -> Polynomial | None:
    """The mean of a power of a draw, or None if the family does not give it."""
    power, steps = algebra.whole_power, range(order + 1)
    law: Any = family, *parameters
    match law:
        case "mean", mean if order == 1:
            return mean
        case "Poisson", mean:
            return total(power(mean, k) * int(stirling(order, k)) for k in steps)
        case "binomial", trials, chance:
            falling = [algebra.product(*(trials - constant(j) for j in range(k))) for k in steps]
            return total(falling[k] * power(chance, k) * int(stirling(order, k)) for k in steps)
        case "normal", mean, variance:
            return total(
                power(mean, order - k)
                * power(variance, k // 2)
                * (comb(order, k) * prod(range(k - 1, 0, -2)))
                for k in steps[::2]
            )
        case "gamma", shape, rate:
            rising = [shape + constant(k) for k in range(order)]
            return algebra.product(*rising, power(rate, -order))
        case "exponential", rate:
            return raw_moment(algebra, "gamma", [ONE, rate], order)
        case "chi-squared", degrees:
            half = Fraction(1, 2)
            return raw_moment(algebra, "gamma", [degrees * half, constant(half)], order)
        case "uniform", low, high:
            terms = (power(low, k) * power(high, order - k) for k in steps)
            return total(terms) * Fraction(1, order + 1)
    return None


def outcomes(family: str, parameters: Sequence[Polynomial]) -> list[tuple[Polynomial, Polynomial]]:
    """Each value with its chance, for a family that has only a few."""
    if family == "Bernoulli":
        return [(constant(0), ONE - parameters[0]), (ONE, parameters[0])]
    return list(zip(parameters[::2], parameters[1::2], strict=True)) if family == "finite" else []


def normal_product(
    means: Sequence[Polynomial], covariances: Sequence[Sequence[Polynomial]], budget: Budget
) -> Polynomial:
    """The mean of a product of jointly normal variables, by pairing them off (Isserlis)."""

    @cache
    def of(*left: int) -> Polynomial:
        budget.tick()
        if not left:
            return ONE
        first, *rest = left
        paired = (covariances[first][k] * of(*(x for x in rest if x != k)) for k in rest)
        return means[first] * of(*rest) + total(paired)

    return of(*range(len(means)))
