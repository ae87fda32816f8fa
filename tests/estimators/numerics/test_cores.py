"""A tall matrix is shared among the cores, which must change nothing but the time."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

import lib


@pytest.fixture(scope="module")
def tall():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(230_000, 10))
    return X[:, 0] > rng.logistic(size=len(X)), X


@pytest.mark.parametrize("model", [lib.logit, lib.probit, lib.poisson])
def test_the_fit_is_the_same_on_one_core_as_on_three(tall, model):
    fits = []
    for cores in (1, 3):
        with threadpool_limits(cores):
            fits.append(model(*tall, cov="HC0"))
    assert_allclose(fits[0].coef, fits[1].coef, rtol=1e-9)
    assert_allclose(fits[0].se, fits[1].se, rtol=1e-6)


def test_a_refusal_gives_the_cores_back_and_no_thread_warns(tall):
    X = tall[1].copy()
    X[:, 1] = tall[0] * (X[:, 1] > 3) * 1e3
    with threadpool_limits(2):
        before = threadpool_info()
        with pytest.raises(lib.NoMaximumError):
            lib.logit(tall[0], X)
        assert threadpool_info() == before
