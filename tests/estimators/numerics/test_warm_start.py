"""A large logit takes short cuts to its start, and must end where a small one would."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lib
from lib.estimators.logit import hessian, score

SHAPES = {"tall": (48_000, 12), "wide": (4000, 32)}


def draw(shape, kind):
    n, p = SHAPES[shape]
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    X[:, 0] = 1
    intercept, strength = {"rare events": (-6, 1), "strong": (0, 10)}.get(kind, (0, 1))
    y = intercept + strength * X[:, -1] > rng.logistic(size=n)
    if kind == "rare dummy":
        X[:, 1], y[1:4] = np.isin(np.arange(n), [1, 2, 3]), [0, 1, 1]
    elif kind == "rare dummy in the pilot":
        X[:, 1], y[:4] = np.arange(n) < 4, [1, 0, 0, 0]
    elif kind == "outlier":
        X[1, -1], y[1] = 1e8, False
    elif kind == "in step with the pilot":
        y &= np.arange(n) % 11 == 5
    elif kind == "year":
        X[:, 1] = 2000 + 5 * X[:, 1]
    elif kind.startswith("units"):  # at and beyond the ends of float32
        X[:, -1] *= float(kind.split()[1])
    return y, X


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "kind",
    [
        "plain",
        "rare events",
        "strong",
        "rare dummy",
        "rare dummy in the pilot",
        "outlier",
        "in step with the pilot",
        "year",
        *(f"units 1e{power}" for power in (-47, -41, -37, 34, 37, 40)),
    ],
)
def test_the_score_is_zero_and_the_information_is_that_at_the_estimate(shape, kind):
    y, X = draw(shape, kind)
    fit = lib.logit(y, X)
    V = np.linalg.inv(-hessian(fit.coef, y, X))
    assert np.abs(V @ score(fit.coef, y, X) / fit.se).max() < 1e-8
    assert_allclose(fit.se, np.sqrt(V.diagonal()), rtol=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rows", [[0], [1, 2], slice(None, None, 50)], ids=str)
def test_a_few_separated_rows_are_found_wherever_they_are(shape, rows):
    y, X = draw(shape, "plain")
    X[:, 1] = 0
    X[rows, 1] = y[rows] = 1
    with pytest.raises(lib.NoMaximumError, match="column 1 splits"):
        lib.logit(y, X)


@pytest.mark.parametrize("model", [lib.logit, lib.probit])
@pytest.mark.parametrize("size", [1e8, 1e10, 1e12])
def test_one_wild_value_is_not_mistaken_for_separation(model, size):
    y, X = draw("tall", "plain")
    X[1, -1], y[1] = size, False
    # That row allows no positive slope, so the others are fitted as if the column were absent.
    assert_allclose(model(y, X).coef[:-1], model(y[2:], X[2:, :-1]).coef, atol=1e-3)
