import numpy as np
import pytest

from lib import ols
from lib.errors import EstimationError, InputError
from lib.estimators.covariance import choose_covariance


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("cov", ["HC0", "HC1", "HC2", "HC3", "CR1"])
def test_the_sandwich_matches_the_textbook_formula(cov, order):
    rng = np.random.default_rng(0)
    n, p, G = 2500, 32, 40
    X, y, w = rng.normal(size=(n, p)), rng.normal(size=n), rng.uniform(0.1, 1, n)
    X[2000, 0] = 1e4  # a leverage close to one, past the first block of rows
    clusters = rng.integers(G, size=n) if cov == "CR1" else None
    bread = np.linalg.inv(X.T @ (w[:, None] * X))
    e = w * (y - X @ bread @ X.T @ (w * y))
    h = w * np.einsum("ij,jk,ik->i", X, bread, X)
    scores = X * (e / (1 - h) ** {"HC2": 0.5, "HC3": 1}.get(cov, 0))[:, None]
    if cov == "CR1":
        scores = np.array([scores[clusters == g].sum(axis=0) for g in range(G)])
    factor = {"HC1": n / (n - p), "CR1": G / (G - 1) * (n - 1) / (n - p)}.get(cov, 1)
    np.testing.assert_allclose(
        ols(y, np.asarray(X, order=order), cov=cov, cluster=clusters, weights=w).vcov,
        factor * bread @ scores.T @ scores @ bread,
        rtol=1e-6,
    )


@pytest.mark.parametrize("cov", ["HC2", "HC3"])
@pytest.mark.parametrize("origin", [0, 2000])
def test_leverage_one_is_refused_by_row(cov, origin):
    X = np.column_stack([np.ones(7), origin + np.arange(7), np.arange(7) == 4])
    with pytest.raises(EstimationError, match=r"Row 4 .* leverage 1"):
        ols([1, 3, 2, 5, 4, 7, 9], X, cov=cov).se  # noqa: B018


def test_the_default_follows_the_clusters():
    assert choose_covariance(None, clustered=False) == "classical"
    assert choose_covariance(None, clustered=True) == "CR2"
    assert choose_covariance("hc3", clustered=False) == "HC3"


@pytest.mark.parametrize(
    ("cov", "cluster", "message"),
    [
        ("robust", None, "Choose from.*HC3"),
        ("CR1", None, "needs cluster"),
        ("HC2", [1, 1, 2, 2], "ignore cluster"),
        ("classical", [1, 1, 2, 2], "ignore cluster"),
        ("CR1", [1, 1, 1, 1], "one cluster"),
    ],
)
def test_conflicting_requests_are_refused(cov, cluster, message):
    with pytest.raises(InputError, match=message):
        ols([1, 3, 2, 5], [0, 1, 2, 3], cov=cov, cluster=cluster)


@pytest.mark.parametrize("far", [1e4, 1e8])
def test_a_far_outlier_leaves_the_other_standard_errors_their_digits(far):
    x, y = np.append(np.arange(9.0) - 4, far), np.array([1.0, 3, 2, 5, 4, 7, 9, 2, 6, 3])
    X = np.column_stack([np.ones(10), x])
    fit = ols(y, X, cov="HC3")
    # HC3 is the sum of the squared changes from leaving each row out.
    changes = [ols(np.delete(y, i), np.delete(X, i, axis=0)).coef - fit.coef for i in range(10)]
    np.testing.assert_allclose(fit.se, np.sqrt(np.square(changes).sum(axis=0)), rtol=1e-6)
