"""CR2 against its definition, written with n x n matrices."""

import tracemalloc

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import lib
from lib import ols
from lib.errors import EstimationError


def dense_cr2(y, X, clusters):
    """The covariance, and a function from contrasts to their degrees of freedom η."""
    pull = np.linalg.pinv(X)
    M = np.eye(len(y)) - X @ pull
    maps = []  # each takes y to one cluster's contribution to the coefficients
    for g in np.unique(clusters):
        rows = clusters == g
        values, vectors = np.linalg.eigh(M[np.ix_(rows, rows)])
        kept = vectors[:, values > 1e-11]
        maps.append(pull[:, rows] @ (kept / np.sqrt(values[values > 1e-11])) @ kept.T @ M[rows])
    maps = np.array(maps)

    def eta(R):
        t = R @ maps
        t = np.linalg.inv(np.linalg.cholesky(np.einsum("gsi,gti->st", t, t))) @ t
        omega = np.einsum("gsi,hti->ghst", t, t, optimize=True)
        total = np.einsum("ghst,ghts->", omega, omega) + np.einsum("ghss,ghtt->", omega, omega)
        return len(R) * (len(R) + 1) / total

    return (maps @ y).T @ (maps @ y), eta


def sample(kind):
    rng = np.random.default_rng(0)
    sizes = [2] * 250 if kind == "many tiny" else [1, 2, 2, 3, 5, 9, 9, 14, 20, 25]
    clusters = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = rng.normal(size=(len(clusters), 3))
    if kind == "fixed effects":
        X = np.column_stack([X, np.eye(len(sizes))[clusters]])
    if kind == "some own dummies":
        X = np.column_stack([X, clusters == 1, clusters == 8])
    if kind == "dominant cluster":
        X[clusters == 6, 0] *= 1e4
    return rng.normal(size=len(X)) + rng.normal(size=len(sizes))[clusters], X, clusters


@pytest.mark.parametrize(
    "kind", ["unequal", "many tiny", "fixed effects", "some own dummies", "dominant cluster"]
)
def test_cr2_and_its_degrees_of_freedom_match_the_definition(kind):
    y, X, clusters = sample(kind)
    V, eta = dense_cr2(y, X, clusters)
    fit, identity = ols(y, X, cluster=clusters), np.eye(X.shape[1])
    close = {"rel": 1e-6 if kind == "dominant cluster" else 1e-10}
    assert fit.vcov.to_numpy() == pytest.approx(V, **close)
    assert fit.df == pytest.approx([eta(row[None]) for row in identity], **close)
    assert fit.predict(X[:2]).df == pytest.approx([eta(X[:1]), eta(X[1:2])], **close)

    R = identity[1:3] + identity[0]
    gap, df = R @ fit.coef, eta(R) - 1
    F = gap @ np.linalg.solve(R @ V @ R.T, gap) / 2 * df / eta(R)
    test = fit.wald(R)
    assert (test.statistic, test.df[1]) == pytest.approx((F, df), **close)
    assert test.pvalue == pytest.approx(stats.f.sf(F, 2, df), **close)
    assert fit.wald(identity[:1]).pvalue == pytest.approx(fit.pvalues[0])


def test_clusters_of_one_row_give_hc2():
    y, X, _ = sample("unequal")
    np.testing.assert_allclose(ols(y, X, cluster=range(len(y))).vcov, ols(y, X, cov="HC2").vcov)


def test_huge_clusters_need_no_square_matrix():
    rng = np.random.default_rng(0)
    n = 300_000
    y, clusters = rng.normal(size=n), np.arange(n) % 3
    X = np.column_stack([np.ones(n), rng.normal(size=(n, 9))])
    fit = ols(y, X, cluster=clusters)
    tracemalloc.start()
    se, df = fit.se, fit.df
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * X.nbytes
    np.testing.assert_allclose(df, 2, rtol=1e-3)
    np.testing.assert_allclose(se, ols(y, X, cov="CR1", cluster=clusters).se, rtol=0.02)


@pytest.mark.parametrize("cov", ["CR1", "CR2"])
def test_what_the_clusters_absorb_is_never_called_significant(cov):
    clusters = np.repeat(np.arange(4), 4)
    y, dummies = np.random.default_rng(0).normal(size=16), np.eye(4)[clusters]
    with pytest.raises(EstimationError, match="would be zero"):
        ols(y, dummies, cov=cov, cluster=clusters).se  # noqa: B018
    X = np.column_stack([np.tile([-3, -1, 1, 3], 4), dummies])
    fit = ols(y, X, cov=cov, cluster=clusters)
    assert fit.pvalues.isna().tolist() == [False, True, True, True, True]
    assert "cannot estimate" in str(fit)


TWO_STATES = {"x": [0, 0, 0, 0, 1, 1, 1, 1], "y": [0, 0, 0, 1, 0, 1, 1, 1]}


@pytest.mark.parametrize("estimator", [lib.ols, lib.logit])
@pytest.mark.parametrize("cov", ["CR1", "CR2"])
def test_scores_that_cancel_in_every_cluster_are_refused(estimator, cov):
    with pytest.raises(lib.EstimationError, match="every cluster's total"):
        estimator("y ~ x", TWO_STATES, cluster="x", cov=cov).table()


def test_mle_refuses_them_too():
    y, x, a, b = sp.symbols("y x a b")
    poisson = y * (a + b * x) - sp.exp(a + b * x)
    with pytest.raises(lib.EstimationError, match="every cluster's total"):
        lib.mle(poisson, {a: 0, b: 0}, TWO_STATES, cluster="x").table()


@pytest.mark.parametrize("estimator", [lib.ols, lib.logit])
def test_an_estimate_that_one_cluster_determines_is_not_tested(estimator):
    fit = estimator("y ~ x", TWO_STATES, cluster=[0, 0, 0, 0, 1, 1, 2, 2], cov="CR1")
    assert fit.se["x"] > 0.1
    assert np.isnan(fit.pvalues["Intercept"])
    assert "cannot estimate" in repr(fit)


@pytest.mark.parametrize("kind", ["unequal", "many tiny", "dominant cluster"])
@pytest.mark.parametrize("weighted", [False, True])
def test_many_predictions_have_the_degrees_of_freedom_that_each_has_alone(kind, weighted):
    y, X, clusters = sample(kind)
    fit = ols(y, X, cluster=clusters, weights=1 + np.arange(len(y)) % 3 if weighted else None)
    np.testing.assert_allclose(fit.predict().df[:4], fit.predict(X[:4]).df, rtol=1e-6)


def test_clusters_are_condensed_without_changing_the_answer():
    rng = np.random.default_rng(0)
    y, X = rng.normal(size=900), np.column_stack([np.ones(900), rng.exponential(size=900)])
    clusters = rng.integers(500, size=900)
    _, eta = dense_cr2(y, X, clusters)
    fit = ols(y, X, cluster=clusters)
    assert fit.df == pytest.approx([eta(row[None]) for row in np.eye(2)], rel=1e-10)
    assert fit.wald(np.eye(2)).df[1] == pytest.approx(eta(np.eye(2)) - 1, rel=1e-10)


@pytest.mark.parametrize("q", [2, 12])
def test_many_restrictions_on_small_clusters(q):
    rng = np.random.default_rng(0)
    y, X, clusters = rng.normal(size=90), rng.exponential(size=(90, 14)), rng.integers(40, size=90)
    R, (_, eta) = np.eye(14)[:q], dense_cr2(y, X, clusters)
    assert ols(y, X, cluster=clusters).wald(R).df[1] == pytest.approx(eta(R) - q + 1, rel=1e-10)


def test_a_joint_test_of_many_dummies_takes_little_memory():
    rng = np.random.default_rng(0)
    data = {"job": np.arange(1500) % 60, "g": rng.integers(300, size=1500), "y": rng.random(1500)}
    fit = ols("y ~ C(job)", data, cluster="g")
    tracemalloc.start()
    test = fit.wald("job")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**8
    assert test.df[0] == 59


@pytest.mark.parametrize("code", [9999999, 999999999])
@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x + C(g)"])
@pytest.mark.parametrize("weights", [None, "w"])
def test_a_wild_value_is_not_taken_for_its_clusters_dummy(code, formula, weights):
    rng = np.random.default_rng(0)
    x, y, g = rng.normal(size=200), rng.normal(size=200), np.arange(200) % 20
    x[0] = code
    with pytest.raises(EstimationError, match="extreme value"):
        ols(
            formula,
            {"x": x, "y": y, "g": g, "w": 1 + rng.random(200)},
            cluster="g",
            weights=weights,
        )
