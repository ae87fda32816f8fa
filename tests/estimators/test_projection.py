import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from lib.errors import IdentificationError, InputError
from lib.estimators.projection import annihilator, projector

RNG = np.random.default_rng(0)
X, V = RNG.normal(size=(8, 3)), RNG.normal(size=(8, 2))
P = X @ np.linalg.inv(X.T @ X) @ X.T
M = np.eye(8) - P
FRAME = pd.DataFrame(X, list("abcdefgh"))
SERIES = pd.Series(V[:, 0], FRAME.index, name="v")


def close(actual, expected):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(np.asarray(actual), expected, atol=1e-13)


@pytest.mark.parametrize(("make", "dense"), [(projector, P), (annihilator, M)])
def test_an_operator_acts_as_its_matrix(make, dense):
    A, v = make(X), V[:, 0]
    close(A, dense)
    close(A.diagonal(), dense.diagonal())
    close(A.trace(), dense.trace())
    for operand in (v, v.tolist(), V, V[:, :1], pl.Series(v), pl.DataFrame(V, orient="row")):
        close(A @ operand, dense @ np.asarray(operand))
    close(V.T @ A, V.T @ dense)
    close(v.tolist() @ A @ v, v @ dense @ v)


def test_operators_combine():
    A, B, P_of_V = annihilator(X), projector(V), V @ np.linalg.pinv(V)
    close(A @ B, M @ P_of_V)
    close((B @ A).T, M @ P_of_V)
    close(V.T @ (A @ B), V.T @ M @ P_of_V)
    close(A @ A - B, M - P_of_V)
    close((A + A) @ V, 2 * M @ V)
    close(np.float64(3) * A, 3 * M)
    close(np.eye(8) - A, P)
    close(A - np.eye(8), -P)


def test_rows_are_matched_by_label():
    A = annihilator(FRAME)
    expected = pd.Series(M @ V[:, 0], FRAME.index, name="v")
    pd.testing.assert_series_equal(A @ SERIES[::-1], expected)
    pd.testing.assert_frame_equal(A @ SERIES[::-1].to_frame(), expected.to_frame())
    close(A @ annihilator(FRAME[::-1]), M)
    close(SERIES @ A, expected)
    close(SERIES.to_frame().T @ A, expected.to_frame().T)


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        (lambda A: A @ SERIES.reset_index(drop=True), "labels"),
        (lambda A: SERIES[::-1] @ A, "labels"),
        (lambda A: SERIES[::-1].to_frame().T @ A, "labels"),
        (lambda A: A * V[:, 0], "product is @"),
        (lambda A: A @ V[:5], "same number of rows"),
        (lambda A: A @ SERIES.mask(SERIES > 0), "missing"),
        (lambda A: projector(FRAME.mask(FRAME > 1)), "missing"),
    ],
)
def test_rows_that_cannot_be_matched_are_refused(compute, message):
    with pytest.raises(InputError, match=message):
        compute(annihilator(FRAME))


def test_square_x_projects_on_everything_and_collinear_x_is_refused():
    close(projector(X[:3]), np.eye(3))
    with pytest.raises(IdentificationError, match="collinear"):
        projector(X[:, [0, 1, 0]])


def test_ill_conditioning_does_not_move_the_column_space():
    t = np.arange(-10.0, 10)[:, None]
    close(projector((2000 + t) ** np.arange(4)), np.asarray(projector(t ** np.arange(4))))


CAPPED = """
import resource
import numpy as np
from lib.errors import TooLargeError
from lib import ols
from lib.estimators.projection import annihilator

X = np.random.default_rng(0).normal(size=(1_000_000, 2))
fit = ols(X[:50, 0] ** 2, X[:50])
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**29, in_use + 2**29))
M = annihilator(X)
assert abs(M.trace() - 999_998) < 1e-6 and np.abs(M @ M @ X).max() < 1e-10
for request in (M.dense, lambda: np.asarray(M), lambda: fit.predict(X).vcov):
    try:
        request()
    except TooLargeError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory the Linux way")
def test_a_million_rows_work_and_dense_requests_are_refused_under_a_memory_cap():
    run = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True, check=True)
    assert run.stdout.count("1,000,000 x 1,000,000") == 3
