"""Rows at which the density is a limit, and probabilities that are differences."""

import pickle

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import lib
from lib import symbolic

x, y, a, b, k, s, low, high = sp.symbols("x y a b k s low high")
RNG = np.random.default_rng(0)
DOSE = np.repeat([0.0, 0.5, 1, 2, 4, 8], 15)


def Phi(z):
    return (1 + sp.erf(z / sp.sqrt(2))) / 2


def assert_is_the_maximum(fit, loglik):
    """The fit against a search without derivatives, on a likelihood written in SciPy."""
    options = {"xatol": 1e-9, "fatol": 1e-12}
    best = optimize.minimize(
        lambda theta: -loglik(*theta), fit.coef * 1.05, method="Nelder-Mead", options=options
    )
    assert_allclose(fit.coef, best.x, rtol=1e-5)
    assert fit.loglik == pytest.approx(-best.fun, rel=1e-11)


@pytest.mark.parametrize(
    "mean",
    [
        a * x**k,
        (a * x) ** k,
        a * sp.exp(k * sp.log(x)),
        5 * x**k / (x**k + a**k),
        5 / (1 + (a / x) ** k),
        5 * Phi(a + k * sp.log(x)),
        sp.Piecewise((a * x**k, x > 0), (0, True)),
    ],
)
def test_a_dose_of_zero_adds_a_constant(mean):
    response = 2 * np.sqrt(DOSE) + np.random.default_rng(1).normal(0, 0.2, len(DOSE))
    density, start, dosed = -((y - mean) ** 2) / 2, {a: 1.5, k: 0.6}, DOSE > 0
    fit = lib.mle(density, start, {x: DOSE, y: response})
    rest = lib.mle(density, start, {x: DOSE[dosed], y: response[dosed]})
    assert_allclose(fit.table(), rest.table(), rtol=1e-8)
    assert fit.loglik == pytest.approx(rest.loglik - (response[~dosed] ** 2).sum() / 2)
    assert fit.nobs == len(DOSE)


@pytest.mark.parametrize("background", [0, b])
def test_a_dose_of_zero_in_a_probability(background):
    p = 1 - sp.exp(-background - a * x**k)
    died = np.random.default_rng(2).random(len(DOSE)) < -np.expm1(
        -0.3 * bool(background) - DOSE / 3
    )
    start = {a: 1, k: 1, b: 0.5} if background else {a: 1, k: 1}
    fit = lib.mle(y * sp.log(p) + (1 - y) * sp.log(1 - p), start, {x: DOSE, y: died})

    def loglik(a, k, b=0):
        return stats.bernoulli.logpmf(died, -np.expm1(-b - a * DOSE**k)).sum()

    assert_is_the_maximum(fit, loglik)


def test_an_event_that_a_dose_of_zero_rules_out_is_refused():
    density = y * sp.log(a * x**k) - a * x**k
    for counts in ([0, 1, 2, 3], [1, 0, 2, 3]):
        with pytest.raises(lib.InputError, match=r"row [01]"):
            lib.mle(density, {a: 1, k: 1}, {x: [0, 0, 1, 2], y: counts})


def test_zero_log_zero_is_zero():
    counts = np.array([0, 0, 3, 5])
    fit = lib.mle(y * sp.log(a / y) - a + y, {a: 1}, {y: counts})
    assert fit.loglik == pytest.approx(special.xlogy(counts, 2 / counts.clip(1)).sum())


DISTRIBUTIONS = {
    "normal": (lambda t: Phi((t - a) / s), lambda t, a, s: stats.norm.cdf(t, a, s)),
    "by erfc": (
        lambda t: sp.erfc((a - t) / s / sp.sqrt(2)) / 2,
        lambda t, a, s: stats.norm.cdf(t, a, s),
    ),
    "logistic": (
        lambda t: 1 / (1 + sp.exp((a - t) / s)),
        lambda t, a, s: stats.logistic.cdf(t, a, s),
    ),
    "lognormal": (
        lambda t: Phi((sp.log(t) - a) / s),
        lambda t, a, s: stats.lognorm.cdf(t, s, scale=np.exp(a)),
    ),
    "Weibull": (
        lambda t: 1 - sp.exp(-((t / a) ** s)),
        lambda t, a, s: stats.weibull_min.cdf(t, s, scale=a),
    ),
}


@pytest.mark.parametrize("name", DISTRIBUTIONS)
@pytest.mark.parametrize("top", [200, 1e12, np.inf])
def test_incomes_in_brackets_from_a_poor_start(name, top):
    F, cdf = DISTRIBUTIONS[name]
    ends, counts = np.array([0, 20, 40, 60, 100, top]), [8, 25, 30, 14, 3]
    lows, highs = np.repeat(ends[:-1], counts), np.repeat(ends[1:], counts)
    fit = lib.mle(sp.log(F(high) - F(low)), {a: 1, s: 1}, {low: lows, high: highs})
    assert_is_the_maximum(fit, lambda *t: np.log(cdf(highs, *t) - cdf(lows, *t)).sum())


def test_an_interval_far_in_either_tail():
    lows = np.append(np.floor(RNG.normal(size=2000)), 25)
    density = sp.log(Phi((high - a) / s) - Phi((low - a) / s))
    right = lib.mle(density, {a: 0, s: 1}, {low: lows, high: lows + 1})
    left = lib.mle(density, {a: 0, s: 1}, {low: -lows - 1, high: -lows})
    assert_allclose([right.coef * [-1, 1], right.se], [left.coef, left.se], rtol=1e-9)

    def loglik(a, s):
        return np.log(stats.norm.sf(lows, a, s) - stats.norm.sf(lows + 1, a, s)).sum()

    assert_is_the_maximum(right, loglik)


def test_a_density_in_the_books_notation():
    y, x, a, b = symbolic.scalars("y x a b")
    p = symbolic.normal_cdf(a + b * x)
    density = y * symbolic.log(p) + (1 - y) * symbolic.log(1 - p)
    data = {x: [0, 0, 0, 0, 1, 1, 1, 1], y: [0, 0, 0, 1, 0, 1, 1, 1]}
    for given in (density, density.expr):
        fit = lib.mle(given, {a: 10, b: 10}, data)
        assert_allclose(fit.coef, special.ndtri(0.75) * np.array([-1, 2]), rtol=1e-12)


def test_a_fit_pickles_and_keeps_its_own_data():
    counts = np.array([2.0, 1, 3, 4, 9])
    fit = lib.mle(
        y * sp.log(a + b * x**k) - a - b * x**k, {a: 1, b: 1}, {x: range(5), y: counts, k: 2}
    )
    expected, counts[:] = lib.lr_test({b: 1}, fit).statistic, 0
    for same in (fit, pickle.loads(pickle.dumps(fit))):
        assert lib.lr_test({b: 1}, same).statistic == pytest.approx(expected)
