"""The sparse solver gives the dense solver's answer, whatever the shape of the league."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lib
from lib.estimators.bradley_terry import hessian, information, score
from lib.estimators.numerics import laplacian

SIZE = 400


def fixtures(shape, rng):
    j = np.arange(1, SIZE)
    crowd = rng.integers(0, SIZE // 2, (2, 2000))
    return {
        "random": np.hstack([[j - 1, j], rng.integers(0, SIZE, (2, 4000))]),
        "ladder": np.hstack([[j - 1, j], [j[1:] - 2, j[1:]]]),
        "star": np.array([0 * j, j]),
        "crowd with a tail": np.hstack([[j - 1, j], crowd]),
    }[shape]


@pytest.mark.parametrize("shape", ["random", "ladder", "star", "crowd with a tail"])
@pytest.mark.parametrize("home", [False, True])
@pytest.mark.parametrize("factor_entries", [1e7, 0], ids=["full factor", "spanning tree"])
def test_sparse_solution_is_the_dense_one(shape, home, factor_entries, monkeypatch):
    monkeypatch.setattr(laplacian, "_FACTOR_ENTRIES", factor_entries)
    rng = np.random.default_rng(1)
    a, b = fixtures(shape, rng)
    first, second = np.r_[a, a, b, b], np.r_[b, b, a, a]
    outcome = np.repeat([1, 0, 1, 0], len(a))
    fit = lib.bradley_terry(first, second, outcome, rng.integers(1, 9, len(first)), home)

    target = np.zeros(len(fit.estimate))
    target[[3, SIZE - 1]] = 1, -1
    targets = np.column_stack([score(fit.coef, fit.games), target])[1:]
    remaining_step, expected = np.linalg.solve(-hessian(fit.coef, fit.games)[1:, 1:], targets).T
    assert np.abs(remaining_step).max() < 1e-9
    solution = information(fit.coef, fit.games).solve(target, 1e-11)
    assert_allclose(target @ solution, target[1:] @ expected, rtol=1e-9)
