"""The distributions under which expectations can be taken.

The moments in this table are all that the checker trusts about a distribution. The tests compare
each with a numerical sum or integral of SciPy's density.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy.functions.combinatorial.numbers import stirling

from lib.symbolic.calculus.nodes import Law
from lib.symbolic.protocol import Undecided


class Family(NamedTuple):
    """E[y^m] given m and the parameters, when parameters are allowed, and the least value of y."""

    moment: Callable[..., sp.Expr]
    allows: Callable[..., list[sp.Basic]]
    least: Callable[..., sp.Expr]
    is_continuous: bool = False


def _binomial(m: int, trials: sp.Expr, p: sp.Expr) -> sp.Expr:
    falling = [sp.Mul(*(trials - each for each in range(r))) for r in range(m + 1)]
    return sp.Add(*(stirling(m, r) * falling[r] * p**r for r in range(m + 1)))


def _normal(m: int, mean: sp.Expr, variance: sp.Expr) -> sp.Expr:
    central = {r: sp.factorial2(r - 1) * variance ** (r // 2) for r in range(0, m + 1, 2)}
    return sp.Add(*(sp.binomial(m, r) * mean ** (m - r) * central[r] for r in central))


def _only_the_mean(m: int, mean: sp.Expr) -> sp.Expr:
    if m > 1:
        raise Undecided("only the mean is given, and this needs a higher moment")
    return mean


FAMILIES = {
    "Bernoulli": Family(lambda m, p: p, lambda p: [p >= 0, p <= 1], lambda p: sp.S.Zero),
    "binomial": Family(
        _binomial,
        lambda trials, p: [trials >= 0, sp.Eq(trials, sp.floor(trials)), p >= 0, p <= 1],
        lambda trials, p: sp.S.Zero,
    ),
    "Poisson": Family(
        lambda m, mean: sp.Add(*(stirling(m, r) * mean**r for r in range(m + 1))),
        lambda mean: [mean >= 0],
        lambda mean: sp.S.Zero,
    ),
    "normal": Family(_normal, lambda mean, variance: [variance > 0], lambda *_: -sp.oo, True),
    "exponential": Family(
        lambda m, rate: sp.factorial(m) / rate**m,
        lambda rate: [rate > 0],
        lambda _: sp.S.Zero,
        True,
    ),
    "uniform": Family(
        lambda m, low, high: sp.Add(*(low**r * high ** (m - r) for r in range(m + 1))) / (m + 1),
        lambda low, high: [low < high],
        lambda low, high: low,
        True,
    ),
    # The parameters of a finite distribution are a value, its chance, the next value, and so on.
    "finite": Family(
        lambda m, *flat: sp.Add(*(y**m * p for y, p in zip(flat[::2], flat[1::2], strict=True))),
        lambda *flat: [sp.Eq(sp.Add(*flat[1::2]), 1), *(p >= 0 for p in flat[1::2])],
        lambda *flat: sp.Min(*flat[::2]) if all(y.is_Rational for y in flat[::2]) else -sp.oo,
    ),
    "mean": Family(_only_the_mean, lambda mean: [], lambda mean: -sp.oo),
}


def family_of(law: Law) -> Family:
    """The entry of the table for a distribution."""
    return FAMILIES[law.args[0].name]


@lru_cache(maxsize=256)
def moment(law: Law, m: int) -> sp.Expr:
    """E[y^m], as a formula in the parameters of the distribution."""
    return family_of(law).moment(m, *law.args[1:])
