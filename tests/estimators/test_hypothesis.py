import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import stats

import lib
from lib import logit, lr_test, mle, score_test

ANES = lib.datasets.load("anes96")
y, rate, shape = sp.symbols("y rate shape")
WAITS = np.random.default_rng(0).gamma(1.3, 2.0, 80)
GAMMA = shape * sp.log(rate) + (shape - 1) * sp.log(y) - rate * y - sp.loggamma(shape)
HOSTS, GUESTS = list("AAABBBCCCABC"), list("BBCAACABBCCA")
RESULTS = [1, 1, 1, 1, 0, 1, 1, 0, 1, 0, 1, 1]


def test_a_contingency_table_gives_the_g_test_and_pearsons_test():
    small, big = logit("vote ~ 1", ANES), logit("vote ~ C(educ)", ANES)
    table = pd.crosstab(ANES.vote, ANES.educ)
    for test, kind in [(lr_test, "log-likelihood"), (score_test, "pearson")]:
        found, expected = test(small, big), stats.chi2_contingency(table, lambda_=kind)
        assert (found.statistic, found.df, found.pvalue) == pytest.approx(
            (expected.statistic, expected.dof, expected.pvalue), rel=1e-9
        )


@pytest.mark.parametrize("test", [lr_test, score_test])
def test_a_dict_matches_the_refitted_model_even_when_ill_conditioned(test):
    frame = ANES.assign(born=1996 - ANES.age)
    big = logit("vote ~ PID + born + I(born**2)", frame)
    expected = test(logit("vote ~ PID + age", frame), logit("vote ~ PID + age + I(age**2)", frame))
    assert test({"I(born ** 2)": 0}, big).statistic == pytest.approx(expected.statistic, rel=1e-7)


def test_least_squares_compares_sums_of_squares_in_any_row_order():
    small, big = lib.ols("income ~ I(age + educ)", ANES[::-1]), lib.ols("income ~ age + educ", ANES)
    assert lr_test(small, big).statistic == pytest.approx(944 * np.log(small.rss / big.rss))


def test_exponential_against_gamma():
    small = mle(GAMMA.subs(shape, 1), {rate: 1}, {y: WAITS})
    big = mle(GAMMA, {shape: 1, rate: 1}, {y: WAITS})
    assert lr_test({shape: 1}, big).statistic == pytest.approx(lr_test(small, big).statistic)
    with pytest.raises(lib.InputError, match="parameter space"):
        lr_test({shape: -1}, big)
    with pytest.raises(lib.InputError, match="different outcome"):
        lr_test(mle(GAMMA.subs(shape, 1), {rate: 1}, {y: 2 * WAITS}), big)
    with pytest.raises(lib.InputError, match="same constants"):
        lr_test(mle(GAMMA.subs(shape, 1) + 1, {rate: 1}, {y: WAITS}), big)


def test_a_simple_null_has_closed_forms():
    fit, ratio = mle(GAMMA.subs(shape, 1), {rate: 1}, {y: WAITS}), 0.5 * WAITS.mean()
    assert score_test({rate: 0.5}, fit).statistic == pytest.approx(80 * (1 - ratio) ** 2)
    assert lr_test({rate: 0.5}, fit).statistic == pytest.approx(160 * (ratio - 1 - np.log(ratio)))


def test_home_advantage():
    small, big = (lib.bradley_terry(HOSTS, GUESTS, RESULTS, home=home) for home in (False, True))
    test = lr_test(small, big)
    assert (test.statistic, test.df) == (pytest.approx(2 * (big.loglik - small.loglik)), 1)
    with pytest.raises(lib.InputError, match="different games"):
        lr_test(lib.bradley_terry(HOSTS, GUESTS, [0, *RESULTS[1:]]), big)


@pytest.mark.parametrize(
    ("small", "message"),
    [
        (lambda: logit("vote ~ age", ANES[1:]), "different rows"),
        (lambda: logit("vote ~ age", ANES.set_axis(ANES.index + 1)), "different rows"),
        (lambda: logit("I(PID > 3) ~ age", ANES), "different outcomes"),
        (lambda: logit("vote ~ income", ANES), "not nested: 'income'"),
        (lambda: logit("vote ~ age", ANES, cov="HC1"), "would ignore cov='HC1'"),
        (lambda: logit("vote ~ age + educ + PID", ANES), "with fewer"),
        (lambda: lib.ols("vote ~ age", ANES), "different estimators"),
        (lambda: {"aeg": 0}, "Did you mean 'age'"),
    ],
)
@pytest.mark.parametrize("test", [lr_test, score_test])
def test_refusals(test, small, message):
    with pytest.raises(lib.InputError, match=message):
        test(small(), logit("vote ~ age + educ", ANES))


def test_fwl_has_no_likelihood_to_compare():
    small, big = (lib.fwl(ANES.selfLR, ANES[x], ANES.educ) for x in (["age"], ["age", "PID"]))
    with pytest.raises(lib.InputError, match="wald"):
        lr_test(small, big)


p, a, b, x, t = sp.symbols("p a b x t")


@pytest.mark.parametrize("chance", [p, 1 / (1 + sp.exp(-p)), p**2])
@pytest.mark.parametrize("naive", [False, True])
def test_raos_statistic_is_the_same_on_every_scale(chance, naive):
    density = y * sp.log(chance) + (1 - y) * sp.log(1 - chance)
    if naive:
        density = sp.log(chance**y * (1 - chance) ** (1 - y))
    fit = mle(density, {p: 0.5}, {y: [1] * 28 + [0] * 72})
    test = score_test({p: float(sp.nsolve(chance - 0.2, 0.3))}, fit)
    assert test.statistic == pytest.approx(0.08**2 / (0.2 * 0.8 / 100))
    assert test.information == "expected"
    assert "expected information" in repr(test)


def test_raos_statistic_in_a_normal_regression_is_n_r_squared():
    density = -sp.log(shape) - (y - a - b * x) ** 2 / (2 * shape**2)
    fit = mle(density, {a: 0, b: 0, shape: 1}, {y: ANES.selfLR, x: ANES.age})
    r_squared = lib.ols("selfLR ~ age", ANES).r_squared
    assert score_test({b: 0}, fit).statistic == pytest.approx(944 * r_squared)


def test_the_count_is_told_from_its_exposure():
    density = y * sp.log(rate * t) - rate * t - sp.log(sp.factorial(y))
    test = score_test({rate: 2}, mle(density, {rate: 1}, {y: [3, 9, 8], t: [1, 2, 3]}))
    assert test.statistic == pytest.approx((20 - 12) ** 2 / 12)


def test_a_density_that_is_no_exponential_family_says_that_it_used_the_observed_information():
    test = score_test({a: 1.5}, mle(-sp.log(1 + (y - a) ** 2), {a: 2}, {y: WAITS}))
    u = WAITS - 1.5
    observed = (2 * u / (1 + u**2)).sum() ** 2 / (2 * (1 - u**2) / (1 + u**2) ** 2).sum()
    assert (test.statistic, test.information) == (pytest.approx(observed), "observed")


def test_a_count_of_rows_is_not_taken_for_the_outcome():
    density, counts = -sp.log(1 + (y - a) ** 2), 1 + np.arange(80) % 3
    table = mle(t * density, {a: 2}, {y: WAITS, t: counts})
    rows = mle(density, {a: 2}, {y: np.repeat(WAITS, counts)})
    found, expected = score_test({a: 1.5}, table), score_test({a: 1.5}, rows)
    assert (found.statistic, found.information) == (pytest.approx(expected.statistic), "observed")


@pytest.mark.parametrize("constant", [1, 2])
def test_a_mark_of_censoring_is_not_taken_for_the_outcome(constant):
    log_logistic = x * sp.log(constant * rate / (1 + rate * t)) - sp.log(1 + rate * t)
    ended, time = WAITS < 4, np.minimum(WAITS, 4)
    test = score_test({rate: 1}, mle(log_logistic, {rate: 1}, {x: ended, t: time}))
    share = time / (1 + time)
    observed = (ended - (1 + ended) * share).sum() ** 2 / (ended - (1 + ended) * share**2).sum()
    assert (test.statistic, test.information) == (pytest.approx(observed), "observed")
