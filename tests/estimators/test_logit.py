import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import fractional_matrix_power
from scipy.special import expit

import lib
from lib.estimators.logit import hessian, log_likelihood, logit, score

ANES = lib.datasets.load("anes96")
MODEL = "vote ~ PID + selfLR + age + educ + income"
VOTES = pd.DataFrame({"x": [0, 0, 0, 0, 1, 1, 1, 1], "y": [0, 0, 0, 1, 0, 1, 1, 1]})


def draw(seed, n=120, p=3):
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.ones(n), rng.normal(size=(n, p - 1))])
    return 1.0 * (rng.random(n) < expit(X @ np.linspace(-0.5, 0.7, p))), X


def test_two_by_two_table_to_machine_precision():
    fit = logit("y ~ x", VOTES)
    assert_allclose(fit.coef, [-np.log(3), 2 * np.log(3)], rtol=1e-14)
    assert_allclose(fit.se**2, [4 / 3, 8 / 3], rtol=1e-10)
    assert fit.loglik == pytest.approx(6 * np.log(0.75) + 2 * np.log(0.25), rel=1e-14)
    assert fit.history.iloc[-1].tolist() == [*fit.coef, fit.loglik]
    assert "y = 1" in str(fit)


def test_derivatives_agree_with_sympy_and_finite_differences():
    y, X = draw(0, n=5)
    beta, b = np.array([0.3, -1.2, 0.8]), sp.Matrix(sp.symbols("b:3"))
    pi = [1 / (1 + sp.exp(-eta)) for eta in sp.Matrix(X) * b]
    exact = sum(sp.log(p if event else 1 - p) for event, p in zip(y, pi, strict=True))
    gradient = sp.Matrix([exact]).jacobian(b)
    loglik, S, H = sp.lambdify(list(b), [exact, gradient, gradient.jacobian(b)])(*beta)
    assert log_likelihood(beta, y, X) == pytest.approx(loglik, rel=1e-13)
    assert_allclose(score(beta, y, X), np.array(S, float)[0], rtol=1e-12)
    assert_allclose(hessian(beta, y, X), np.array(H, float), rtol=1e-12)
    for f, derivative in [(log_likelihood, score), (score, hessian)]:
        differences = [(f(beta + h, y, X) - f(beta - h, y, X)) / 2e-5 for h in 1e-5 * np.eye(3)]
        assert_allclose(derivative(beta, y, X), differences, rtol=1e-7)


def test_likelihood_is_finite_at_any_beta():
    assert log_likelihood(np.array([1e4]), np.array([0, 1]), np.ones((2, 1))) == -1e4


@pytest.mark.parametrize("cov", ["CR1", "CR2"])
def test_clustered_errors_follow_their_definition(cov):
    y, X = draw(1)
    cluster = np.arange(120) ** 2 % 23
    fit = logit(y, X, cov=cov, cluster=cluster)
    pi, G = expit(X @ fit.estimate), len(set(cluster))
    root = np.sqrt(pi * (1 - pi))
    Z, pearson = X * root[:, None], (y - pi) / root
    bread, meat = np.linalg.inv(Z.T @ Z), 0
    for g in set(cluster):
        Zg, power = Z[cluster == g], -0.5 if cov == "CR2" else 0
        A = fractional_matrix_power(np.eye(len(Zg)) - Zg @ bread @ Zg.T, power).real
        total = Zg.T @ A @ pearson[cluster == g]
        meat += np.outer(total, total)
    factor = G / (G - 1) * 119 / 117 if cov == "CR1" else 1
    assert_allclose(fit.vcov, factor * bread @ meat @ bread, rtol=1e-8)
    assert fit.df == G - 1


def test_cr2_with_one_row_a_cluster_is_hc2():
    y, X = draw(2)
    assert_allclose(logit(y, X, cluster=np.arange(120)).se, logit(y, X, cov="HC2").se, rtol=1e-9)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(-100, 100), st.sampled_from(["classical", "HC3"]))
def test_row_order_units_and_relabelling(seed, exponent, cov):
    y, X = draw(seed)
    order, units = np.random.default_rng(seed).permutation(120), [1, 10.0**exponent, 1]
    fit, other = logit(y, X, cov=cov), logit(1 - y[order], X[order] * units, cov=cov)
    assert_allclose(-other.coef * units, fit.coef, rtol=1e-10)
    assert_allclose(other.se * units, fit.se, rtol=1e-9)


@pytest.mark.parametrize("cov", ["classical", "HC3"])
def test_cubic_in_calendar_year_matches_the_centred_fit(cov):
    rng = np.random.default_rng(3)
    t = rng.integers(-15, 16, 400).astype(float)
    y = rng.random(400) < expit(t / 10 - t**3 / 2000)
    centred = logit(y, t[:, None] ** np.arange(4), cov=cov)
    raw = logit(y, (t[:, None] + 2005) ** np.arange(4), cov=cov)
    assert_allclose([raw.coef[3], raw.se[3]], [centred.coef[3], centred.se[3]], rtol=1e-9)
    assert_allclose(raw.predict().se, centred.predict().se, rtol=1e-6)


def test_predictions_stay_inside_the_unit_interval():
    fit = logit(MODEL, ANES)
    table = fit.predict().table()
    assert table["coef"].mean() == pytest.approx(ANES["vote"].mean(), rel=1e-12)
    assert ((table["lower"] > 0) & (table["lower"] < table["coef"]) & (table["upper"] < 1)).all()
    new = logit("y ~ x", VOTES).predict(pd.DataFrame({"x": [1, np.nan]}, ["treated", "unknown"]))
    assert new.se["treated"] == pytest.approx(np.sqrt(0.75 * 0.25 / 4))
    assert np.isnan(new.coef["unknown"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: logit("y ~ x + z", VOTES.assign(z=3 * VOTES.x)), "'x', 'z' are collinear"),
        (lambda: logit("y ~ x", VOTES, cov="HC1", cluster="x"), "ignore cluster"),
        (lambda: logit("y ~ x", VOTES, cluster=[1] * 8), "one cluster"),
        (lambda: logit(np.eye(4), np.ones((4, 1))), "one outcome at a time"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(lib.EstimationError, match=message):
        call()


def test_the_hessian_of_a_wide_design_is_the_formula():
    rng = np.random.default_rng(0)
    X, y, beta = rng.normal(size=(300, 40)), rng.integers(2, size=300), rng.normal(size=40) / 6
    pi = 1 / (1 + np.exp(-X @ beta))
    np.testing.assert_allclose(hessian(beta, y, X), -(X.T * pi * (1 - pi)) @ X, atol=1e-12)


def test_many_columns_give_a_zero_score_and_the_exact_information():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(900), 2000 + rng.normal(size=900), rng.normal(size=(900, 68))])
    y = X[:, 2] > rng.logistic(size=900)
    fit = logit(y, X)
    assert np.abs(score(fit.coef, y, X) / np.abs(X).sum(axis=0)).max() < 1e-12
    information = -hessian(fit.coef, y, X)
    assert_allclose(fit.se, np.sqrt(np.linalg.inv(information).diagonal()), rtol=1e-7)
    X[:, -1] = y * (X[:, -1] > 1)
    with pytest.raises(lib.NoMaximumError, match="column 69 splits"):
        logit(y, X)
