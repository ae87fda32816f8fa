import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

import lib
from lib import logit, mle

y, x, a, b, c, s, k = sp.symbols("y x a b c s k")
rate = sp.Symbol("rate", positive=True)
ANES = lib.datasets.load("anes96")
RNG = np.random.default_rng(0)
SAMPLE = RNG.gamma(3.0, 2.0, 60)
COUNTS = np.array([0, 2, 3, 5, 1, 7])

NORMAL = sp.log(sp.exp(-((y - a) ** 2) / (2 * s**2)) / sp.sqrt(2 * sp.pi * s**2))
REGRESSION = -((y - a - b * x) ** 2) / (2 * s**2) - sp.log(s)
POISSON = sp.log(rate**y * sp.exp(-rate) / sp.factorial(y))
PI = 1 / (1 + sp.exp(-(a + b * x)))
LOGIT = y * sp.log(PI) + (1 - y) * sp.log(1 - PI)
LOGITS = [
    LOGIT,
    sp.log(PI**y * (1 - PI) ** (1 - y)),
    y * (a + b * x) - sp.log(1 + sp.exp(a + b * x)),
    sp.log(sp.Piecewise((PI, sp.Eq(y, 1)), (1 - PI, True))),
]


@pytest.mark.parametrize("start", [(0, 1), (-200, 0.05), (1e6, 1e-6), (5, 1e8)])
def test_normal_closed_form_from_any_start(start):
    fit = mle(NORMAL, dict(zip([a, s], start, strict=True)), {y: SAMPLE})
    mean, sd = SAMPLE.mean(), SAMPLE.std()
    assert_allclose(fit.coef[["a", "s"]], [mean, sd], rtol=1e-13)
    assert_allclose(fit.se, sd / np.sqrt([60, 120]), rtol=1e-12)
    assert fit.loglik == pytest.approx(stats.norm.logpdf(SAMPLE, mean, sd).sum(), rel=1e-13)
    assert fit.history.iloc[0].tolist()[:2] == list(start)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(-30, 30), st.sampled_from([0, 1e6]), st.integers(0, 100))
def test_units_offsets_and_row_order(exponent, offset, seed):
    values = (np.random.default_rng(seed).permutation(SAMPLE) + offset) * 10.0**exponent
    fit = mle(NORMAL, {a: 0, s: 1}, {y: values})
    assert_allclose(fit.coef, [values.mean(), values.std()], rtol=1e-9)


def test_poisson_with_large_counts_and_its_sandwich():
    counts = COUNTS * 1000
    fit = mle(POISSON, {rate: 1}, {y: counts}, cov="HC1")
    assert_allclose([fit.coef["rate"], fit.se["rate"]], [3000, stats.sem(counts)], rtol=1e-12)
    assert fit.loglik == pytest.approx(stats.poisson.logpmf(counts, 3000).sum())


def test_gamma_solves_its_likelihood_equations():
    density = sp.log(b**a * y ** (a - 1) * sp.exp(-b * y) / sp.gamma(a))
    shape, inverse_scale = mle(density, {a: 100, b: 0.01}, {y: SAMPLE}).coef
    assert shape / inverse_scale == pytest.approx(SAMPLE.mean(), rel=1e-13)
    assert special.digamma(shape) == pytest.approx(np.log(inverse_scale * SAMPLE).mean(), 1e-12)


def test_binomial_with_a_known_number_of_trials():
    density = sp.log(sp.binomial(k, y) * a**y * (1 - a) ** (k - y))
    fit = mle(density, {a: 0.99}, {y: COUNTS * 100, k: 2000})
    assert fit.coef["a"] == pytest.approx(0.15, rel=1e-13)
    assert fit.loglik == pytest.approx(stats.binom.logpmf(COUNTS * 100, 2000, 0.15).sum())


def test_probit_from_far_in_the_tail():
    Phi = (1 + sp.erf((a + b * x) / sp.sqrt(2))) / 2
    data = {x: [0, 0, 0, 0, 1, 1, 1, 1], y: [0, 0, 0, 1, 0, 1, 1, 1]}
    fit = mle(y * sp.log(Phi) + (1 - y) * sp.log(1 - Phi), {a: 30, b: 30}, data)
    assert_allclose(fit.coef, special.ndtri(0.75) * np.array([-1, 2]), rtol=1e-12)


@pytest.mark.parametrize("density", LOGITS)
def test_a_logit_typed_naively_survives_an_extreme_point(density):
    data = {"x": [0, 0, 0, 0, 1, 1, 1, 1, 5000], "y": [0, 0, 0, 1, 0, 1, 1, 1, 1]}
    assert_allclose(mle(density, {a: 3, b: -1}, data).coef, np.log([1 / 3, 9]), rtol=1e-12)


@pytest.mark.parametrize("options", [{}, {"cov": "HC0"}, {"cov": "CR1", "cluster": "income"}])
def test_agrees_with_logit_and_drops_the_same_rows(options):
    frame = ANES.assign(y=ANES.vote, x=ANES.PID.where(ANES.age < 80))
    fit, expected = mle(LOGIT, {"a": 0, "b": 0}, frame, **options), logit("y ~ x", frame, **options)
    assert_allclose(fit.table(), expected.table(), rtol=1e-7)
    assert fit.dropped == expected.dropped > 0


def test_quadratic_in_calendar_year_is_least_squares():
    year = np.arange(1960.0, 2020)
    fit = mle(REGRESSION.subs(a, a + c * x**2), {a: 0, b: 0, c: 0, s: 1}, {y: SAMPLE, x: year})
    expected = lib.ols(SAMPLE, year[:, None] ** np.arange(3))
    assert_allclose(fit.coef[:3], expected.coef, rtol=1e-10)
    assert_allclose(fit.se[:3], expected.se * np.sqrt(57 / 60), rtol=1e-10)


def test_columns_align_by_label():
    frame = pd.DataFrame({"y": SAMPLE, "x": np.arange(60)})
    start = {a: 0, b: 0, s: 1}
    shuffled = mle(REGRESSION, start, {y: frame.y, x: frame.x[::-1]})
    assert_allclose(shuffled.coef, mle(REGRESSION, start, frame).coef, rtol=1e-12)


def test_a_positive_parameter_stays_positive_without_sticking_to_zero():
    density = -sp.cosh(y - rate) - sp.cosh(x - rate - a)
    fit = mle(density, {rate: 1e-3, a: 20}, {y: [0.5, 1.5], x: [2, 4]})
    assert_allclose(fit.coef, [1, 2], rtol=1e-12)
    assert (fit.history["rate"] > 0).all()


def test_indexed_parameters_and_awkward_names():
    beta, odd = sp.IndexedBase("beta"), sp.Symbol(r"\lambda")
    fit = mle(-((odd - beta[0]) ** 2) / 2, {beta[0]: 0}, {odd: COUNTS})
    assert fit.coef.to_dict() == {"beta[0]": pytest.approx(3)}


SEPARATED = {x: [1, 2, 3, 4, 5, 6], y: [0, 0, 0, 1, 1, 1]}
QUASI = {x: [0, 0, 0, 0, 1, 1], y: [0, 1, 0, 0, 1, 1]}


@pytest.mark.parametrize(
    ("density", "start", "data", "message"),
    [
        (POISSON, {rate: 1}, {y: [0, 0, 0]}, "rising at rate ="),
        (y * a - sp.exp(a), {a: 0}, {y: [0, 0, 0]}, "rising at a ="),
        (y * sp.log(a) + (1 - y) * sp.log(1 - a), {a: 0.5}, {y: [1, 1]}, "rising at a = 1"),
        (
            -((y - rate) ** 2) - (x - a) ** 2,
            {rate: 1, a: 0},
            {y: [-1, -2], x: [1, 2]},
            "at rate = [^ ]* to",
        ),
        (NORMAL, {a: 0, s: 1}, {y: [0.1, 0.1, 0.1]}, "rising at .*s ="),
        (REGRESSION, {a: 0, b: 0, s: 1}, {x: SAMPLE, y: 0.1 + SAMPLE / 3}, "rising at .*s ="),
        *[(density, {a: 0, b: 0}, SEPARATED, "rising at a = .*, b =") for density in LOGITS],
        *[(density, {a: 0, b: 0}, QUASI, "rising at b =") for density in LOGITS],
        (LOGITS[2], {a: 0, b: 60}, QUASI, "b = "),
        ((y - a) ** 2, {a: 3}, {y: COUNTS}, "a = 3, but this is a saddle point or a minimum"),
        ((y - a) ** 2, {a: 0}, {y: COUNTS}, "rising at a ="),
        (-((y - a * b) ** 2), {a: 0, b: 0}, {y: COUNTS}, "saddle"),
    ],
)
def test_no_maximum_is_refused_by_name(density, start, data, message):
    with pytest.raises(lib.NoMaximumError, match=message):
        mle(density, start, data)


@pytest.mark.parametrize("seed", range(12))
def test_a_negative_binomial_is_fitted_exactly_when_the_counts_are_overdispersed(seed):
    # Otherwise the Poisson limit fits best, and rounding error halts k on its way to infinity.
    counts = np.random.default_rng(seed).poisson(4, 20)
    density = sp.log(sp.binomial(y + k - 1, y) * (k / (k + a)) ** k * (a / (k + a)) ** y)
    if counts.var() > counts.mean():
        assert mle(density, {a: 1, k: 1}, {y: counts}).coef["a"] == pytest.approx(counts.mean())
    else:
        with pytest.raises(lib.NoMaximumError, match=r"rising at .*k ="):
            mle(density, {a: 1, k: 1}, {y: counts})


@pytest.mark.parametrize("mean", [a + b, a * b, a / b, sp.exp(a) + b])
@pytest.mark.parametrize("start", [(1, 2), (-3, 0.1)])
def test_a_ridge_is_not_identified(mean, start):
    with pytest.raises(lib.IdentificationError, match=r"'a', 'b'|a = [^ ]* b = [^ ]* so"):
        mle(NORMAL.subs(a, mean), {a: start[0], b: start[1], s: 1}, {y: SAMPLE})


@pytest.mark.parametrize(
    ("density", "start", "data", "message"),
    [
        (NORMAL, {a: 0}, {y: COUNTS}, "no value for s"),
        (NORMAL, {a: 0, s: 1, b: 0}, {y: COUNTS}, "b is not in the log-density"),
        (NORMAL, {a: 0, s: 1}, {y: COUNTS, x: COUNTS}, "x is in data, but it is not in"),
        (NORMAL, {a: 0, s: 1}, {y: COUNTS, s: COUNTS}, "also in start"),
        (NORMAL, {a: 0, s: 0}, {y: COUNTS}, "at the start"),
        (NORMAL, {a: "zero", s: 1}, {y: COUNTS}, "start of a"),
        (NORMAL, {a: 0, s: 1}, {y: [1, np.inf]}, "y is infinite"),
        (NORMAL, [0, 1], {y: COUNTS}, "start must"),
        (POISSON, {rate: -1}, {y: COUNTS}, "declared positive"),
        (POISSON, {rate: 1}, {y: [1, -2]}, "first in row 1"),
        (POISSON + sp.Symbol("rate"), {rate: 1}, {y: COUNTS}, "two different symbols"),
        (-abs(y - a), {a: 0}, {y: COUNTS}, "kink or a jump in a"),
        (sp.Piecewise((-sp.log(a), y < a), (-sp.oo, True)), {a: 9}, {y: COUNTS}, "jump in a"),
        (sp.Function("f")(y - a), {a: 0}, {y: COUNTS}, "no formula"),
        (sp.zeta(y + a), {a: 2}, {y: COUNTS}, "cannot be differentiated"),
        (lambda a: a, {a: 0}, {y: COUNTS}, "SymPy expression"),
    ],
)
def test_bad_input_is_named(density, start, data, message):
    with pytest.raises(lib.InputError, match=message):
        mle(density, start, data)


def test_rank_is_judged_at_the_precision_that_a_column_came_in():
    share = SAMPLE / SAMPLE.max()
    data = pd.DataFrame({"y": SAMPLE[::-1], "x": share, "k": 1 - share}).astype("float32")
    with pytest.raises(lib.IdentificationError, match="float32"):
        mle(-((y - a - b * x - c * k) ** 2), {a: 0, b: 0, c: 0}, data)

    # Whole years are exact in float32, whatever the outcome beside them holds.
    data["x"] = np.arange(60, dtype="float32") % 20 + 2000
    fit = mle(
        -((y - a - b * x - c * x**2 - k * x**3) ** 2), {a: 0, b: 0, c: 0, k: 0}, data[["y", "x"]]
    )
    assert_allclose(fit.coef, lib.ols("y ~ x + I(x^2) + I(x^3)", data).coef, rtol=1e-6)
