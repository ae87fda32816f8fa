"""What probit and Poisson do not share with logit. test_against_r.py has their estimates."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import lib
from lib.estimators import poisson, probit

RNG = np.random.default_rng(0)
X = np.column_stack([np.ones(60), RNG.normal(size=(60, 2))])
COUNTS = RNG.poisson(2, 60).astype(float)
MODELS = {
    probit: (1.0 * (COUNTS > 1), lambda y, eta: stats.bernoulli.logpmf(y, stats.norm.cdf(eta))),
    poisson: (COUNTS, lambda y, eta: stats.poisson.logpmf(y, np.exp(eta))),
}


@pytest.mark.parametrize("model", MODELS, ids=["probit", "poisson"])
def test_the_score_and_hessian_are_the_derivatives_of_the_log_likelihood(model):
    (y, log_density), beta = MODELS[model], np.array([0.3, -0.8, 0.5])
    assert model.log_likelihood(beta, y, X) == pytest.approx(log_density(y, X @ beta).sum())
    for f, derivative in [(model.log_likelihood, model.score), (model.score, model.hessian)]:
        differences = [(f(beta + h, y, X) - f(beta - h, y, X)) / 2e-5 for h in 1e-5 * np.eye(3)]
        assert_allclose(derivative(beta, y, X), differences, rtol=1e-7)


@pytest.mark.parametrize("far", [50, 1e7, 1e12])
def test_a_probit_ignores_an_extreme_point_on_the_right_side(far):
    fit = lib.probit("y ~ x", {"x": [0] * 4 + [1] * 4 + [far], "y": [0, 0, 0, 1, 0, 1, 1, 1, 1]})
    assert_allclose(fit.coef, stats.norm.ppf(0.75) * np.array([-1, 2]), rtol=1e-12)


def test_a_probit_has_a_score_however_far_a_row_is_on_the_wrong_side():
    for z in (-5.9, -6.1, -50, -1000):
        expected = np.exp(stats.norm.logpdf(z) - stats.norm.logcdf(z))
        assert probit.score(np.array([z]), np.ones(1), np.ones((1, 1))) == pytest.approx(expected)


def test_a_probit_refuses_separation():
    with pytest.raises(lib.NoMaximumError, match="'treated' splits"):
        lib.probit("y ~ treated", {"treated": [0] * 6 + [1] * 4, "y": [0, 1] * 3 + [1] * 4})


@pytest.mark.parametrize("mean", [0.05, 30, 1e6, 1e12])
@pytest.mark.parametrize("n", [200, 30_000])
def test_group_means_of_any_size(mean, n):
    group = np.arange(n) % 2
    y = np.random.default_rng(1).poisson(mean * (1 + group))
    fit, totals = lib.poisson("y ~ 0 + C(g)", {"y": y, "g": group}), np.bincount(group, y)
    assert_allclose(np.exp(fit.coef), totals / (n / 2), rtol=1e-10)
    assert_allclose(fit.se, totals**-0.5, rtol=1e-6)


@pytest.mark.parametrize("n", [30, 30_000])
@pytest.mark.parametrize(("empty", "named"), [("c", r"'g\[T.c\]' picks"), ("a", "a combination")])
def test_a_category_with_no_events_has_no_estimate(n, empty, named):
    rng = np.random.default_rng(2)
    frame = pd.DataFrame({"g": list("abc") * (n // 3), "x": rng.normal(size=n)})
    frame["y"] = rng.poisson(3, n) * (frame.g != empty)
    with pytest.raises(lib.NoMaximumError, match=named):
        lib.poisson("y ~ x + g", frame)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from([0, 0, 1, 7])), max_size=5))
def test_one_regressor_is_refused_exactly_when_the_events_are_all_at_one_end(rows):
    x, y = map(np.array, zip((0, 0), (4, 0), *rows, strict=True))
    X = np.column_stack([np.ones(len(x)), x])
    if set(x[y > 0]) in (set(), {0}, {4}):
        with pytest.raises(lib.NoMaximumError, match="No MLE exists"):
            lib.poisson(y, X)
    else:
        assert_allclose(X.T @ lib.poisson(y, X).resid, 0, atol=1e-11)


@pytest.mark.parametrize("value", [-1, 2.5])
def test_an_outcome_that_is_no_count_is_refused(value):
    with pytest.raises(lib.InputError, match=f"visits must be a count.* {value} in row 2"):
        lib.poisson("visits ~ 1", {"visits": [0, 3, value]})


def test_logit_and_probit_are_not_nested():
    anes = lib.datasets.load("anes96")
    with pytest.raises(lib.InputError, match="different estimators"):
        lib.lr_test(lib.logit("vote ~ 1", anes), lib.probit("vote ~ age", anes))
