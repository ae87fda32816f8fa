"""A fit keeps one copy of X, and works in at most one more, beside a few columns."""

import tracemalloc

import numpy as np
import pytest

import lib

N, P = 60_000, 40


@pytest.mark.parametrize("estimator", [lib.ols, lib.logit])
@pytest.mark.parametrize("cov", ["classical", "HC3", "CR1", "CR2"])
def test_a_fit_takes_two_copies_of_x_at_most(estimator, cov):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, P))
    y, cluster = X[:, 0] > rng.logistic(size=N), np.arange(N) % 50 if "CR" in cov else None
    estimator(y[:500], X[:500, :2], cov="CR1", cluster=np.arange(500) % 9)  # it may import
    tracemalloc.start()
    estimator(y, X, cov=cov, cluster=cluster).table()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * X.nbytes + 12 * 8 * N
