"""A large X is never copied, except the once that a formula needs to build it."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import lib

N, P = 100_000, 20


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, P))
    return (X[:, 0] > rng.logistic(size=N)).astype(float), X, rng.integers(200, size=N)


def peak(work):
    work()  # the first call may import
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


@pytest.mark.parametrize("estimator", [lib.ols, lib.logit])
@pytest.mark.parametrize("cov", ["classical", "HC3", "CR1", "CR2"])
def test_arrays_take_less_than_a_copy(data, estimator, cov):
    y, X, firm = data
    cluster = firm if "CR" in cov else None
    assert peak(lambda: estimator(y, X, cov=cov, cluster=cluster).pvalues) < X.nbytes


@pytest.mark.parametrize("estimator", [lib.ols, lib.logit])
def test_a_formula_takes_x_and_a_few_columns(data, estimator):
    y, X, firm = data
    frame = pd.DataFrame({"y": y, "x": X[:, 0], "g": firm % (P - 1)})
    assert peak(lambda: estimator("y ~ x + C(g)", frame).se) < X.nbytes + 6 * y.nbytes


@pytest.mark.parametrize("estimator", [lib.ols, lib.logit])
def test_robust_errors_outlive_an_edit_to_a_borrowed_x(data, estimator):
    y, X, _ = data
    borrowed = X.copy()
    fit = estimator(y, borrowed, cov="HC3")
    borrowed[:] = 0
    np.testing.assert_allclose(fit.se, estimator(y, X, cov="HC3").se, rtol=1e-12)
    with pytest.raises(lib.InputError, match="changed after the fit"):
        fit.predict()


@pytest.mark.parametrize("estimator", [lib.ols, lib.logit])
def test_predictions_outlive_an_edit_to_their_rows(data, estimator):
    y, X, _ = data
    borrowed = X.copy()
    fit = estimator(y, borrowed)
    predictions, expected = [fit.predict(), fit.predict(borrowed)], fit.predict(X).se
    borrowed[:] = 0
    for predicted in predictions:
        np.testing.assert_allclose(predicted.se, expected, rtol=1e-12)
