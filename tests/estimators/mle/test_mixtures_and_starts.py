import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy import stats

import lib

y, x, a, b, s, t, p, q = sp.symbols("y x a b s t p q")


def phi(z):
    return sp.exp(-(z**2) / 2) / sp.sqrt(2 * sp.pi)


def Phi(z):
    return (1 + sp.erf(z / sp.sqrt(2))) / 2


POISSON = sp.exp(-a) * a**y / sp.factorial(y)
INFLATED = [
    p * sp.KroneckerDelta(y, 0) + (1 - p) * POISSON,
    sp.Piecewise((p + (1 - p) * sp.exp(-a), sp.Eq(y, 0)), ((1 - p) * POISSON, True)),
]
TWO_NORMALS = sp.log(p * phi((y - a) / s) / s + (1 - p) * phi((y - b) / t) / t)
TOBIT = sp.log(
    sp.Piecewise((phi((y - a - b * x) / s) / s, y > 0), (1 - Phi((a + b * x) / s), True))
)
Z = (y - a) / s
X, NOISE = np.random.default_rng(0).normal(size=(2, 200))


@pytest.mark.parametrize(
    ("density", "start", "edge"),
    [
        (p * phi(y) + (1 - p) * phi(y - 1), {p: 0.5}, "p = 1,"),
        (p * phi(y - 1) + (1 - p) * phi(y), {p: 0.5}, r"p = \S*e-"),
        (p * phi(y) + (1 - p) / 10, {p: 0.5}, "p = 1,"),
        (p * phi(y + 1) + q * phi(y - 0.5) + (1 - p - q) * phi(y - 3), {p: 0.3, q: 0.3}, "p = 0"),
    ],
)
def test_a_mixture_that_is_best_without_a_component_is_refused(density, start, edge):
    with pytest.raises(lib.NoMaximumError, match=f"rising at {edge}"):
        lib.mle(sp.log(density), start, {y: np.linspace(-1.5, 1, 40)})


@pytest.mark.parametrize("density", INFLATED)
def test_zeros_can_be_inflated_but_not_deflated(density):
    fit = lib.mle(sp.log(density), {p: 0.3, a: 2}, {y: [0, 0, 0, 900, 950]})
    assert_allclose(fit.coef, [0.6, 925], rtol=1e-12)
    with pytest.raises(lib.NoMaximumError, match="rising at p ="):
        lib.mle(sp.log(density), {p: 0.3, a: 2}, {y: [0, 1, 1, 2, 2, 2, 3, 1, 2, 1]})


@pytest.mark.parametrize("start", [(60, 20, 80, 20), (65, 13, 75, 13), (50, 0.1, 90, 0.1)])
def test_two_normals_reach_a_fixed_point_of_em(start):
    values = 6 * NOISE + np.repeat([55, 80], [80, 120])
    fit = lib.mle(TWO_NORMALS, {p: 0.5, **dict(zip([a, s, b, t], start, strict=True))}, {y: values})
    weight, *normals = fit.coef
    first = weight * stats.norm.pdf(values, *normals[:2])
    total = first + (1 - weight) * stats.norm.pdf(values, *normals[2:])
    assert weight == pytest.approx(0.4, abs=0.03)
    assert weight == pytest.approx(np.mean(first / total), rel=1e-12)
    assert normals[0] == pytest.approx(np.average(values, weights=first / total), rel=1e-12)
    assert fit.loglik == pytest.approx(np.log(total).sum(), rel=1e-13)


def test_a_weighted_mean_is_not_taken_for_a_mixture():
    density = -sp.log(1 + (y - p * x - (1 - p) * a) ** 2)
    fit = lib.mle(density, {p: 0.5, a: 0}, {x: X, y: -2 * X + NOISE / 10})
    assert fit.coef["p"] == pytest.approx(-2, abs=0.05)


@pytest.mark.parametrize("unit", [1e-9, 1e6, 1e12])
def test_a_tobit_in_any_units_from_one_start(unit):
    values, start = np.maximum(0, 0.5 + X + NOISE), {a: 0, b: 0, s: 1}
    fit, plain = (lib.mle(TOBIT, start, {y: values * u, x: X}) for u in (unit, 1))
    assert_allclose([fit.coef / unit, fit.se / unit], [plain.coef, plain.se], rtol=1e-10)


@pytest.mark.parametrize(
    "density", [sp.exp(-Z) / (s * (1 + sp.exp(-Z)) ** 2), sp.sech(Z / 2) ** 2 / (4 * s)]
)
def test_a_logistic_density_typed_naively(density):
    values = [-9000, 1000, 3000]
    fit = lib.mle(sp.log(density), {a: 0, s: 1}, {y: values})
    assert_allclose(fit.coef, stats.logistic.fit(values), rtol=1e-6)


def test_an_overflow_is_blamed_on_the_start():
    with pytest.raises(lib.InputError, match="start is so far from the data"):
        lib.mle(-Z - sp.exp(-Z) - sp.log(s), {a: 0, s: 1}, {y: [-9000, 1000, 3000]})


@pytest.mark.parametrize("rare", [False, True])
def test_many_rows_give_the_closed_form_even_if_a_few_of_them_mislead(rare):
    rng = np.random.default_rng(1)
    group = np.isin(np.arange(30_000), [1, 2, 3]) if rare else rng.random(30_000) < 0.5
    counts = rng.poisson(3 + 4 * group)
    fit = lib.mle(y * (a + b * x) - sp.exp(a + b * x), {a: 0, b: 0}, {y: counts, x: group})
    base, other = counts[~group].mean(), counts[group].mean()
    assert_allclose(fit.coef, np.log([base, other / base]), rtol=1e-12)
    assert fit.history.iloc[0].tolist() == [0, 0, -30_000]
