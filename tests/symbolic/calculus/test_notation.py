"""How the notation is displayed, what it refuses, and that no index is captured."""

import numpy as np
import pytest

from lib.symbolic import (
    Derivation,
    NotationError,
    ShapeError,
    at,
    check,
    define,
    define_indexed,
    dimensions,
    distributed,
    entries,
    evaluate,
    exp,
    indexed,
    indices,
    log,
    matrix,
    partial,
    probability,
    product,
    scalar,
    sqrt,
    total,
    vector,
    written_out,
)

n, p, J = dimensions("n p J")
i, (j, k) = indices("i", n), indices("j k", J)
X, beta = matrix("X", n, p), vector("beta", p)
x, y, b, W = entries(X, "x"), indexed("y", n), indexed("b", J), indexed("W", J, J)
theta = define_indexed("theta", exp(b[j]), j)
ell = define(r"\ell", total(log(theta[j] + theta[k]), j < k))


@pytest.mark.parametrize(
    ("formula", "tex"),
    [
        (total(y[i] - 1, i), r"\sum_{i=1}^{n} (y_{i} - 1)"),
        (total(y[i], i) * n, r"\left(\sum_{i=1}^{n} y_{i}\right) n"),
        (total(W[j, k], j < k), r"\sum_{j < k} W_{jk}"),
        (product(theta[k], k != j), r"\prod_{k \ne j} \theta_{k}"),
        (partial(ell, b[j]), r"\frac{\partial \ell}{\partial b_{j}}"),
        (partial(ell, b[j], b[j]), r"\frac{\partial^{2} \ell}{\partial b_{j}^{2}}"),
        (exp(x[i].T * beta), r"e^{x_{i}^{\top} \beta}"),
        (log(y[i]) * n, r"(\log y_{i}) n"),
        (distributed(y[i], "Poisson", 2), r"y_{i} \sim \mathrm{Poisson}(2)"),
    ],
)
def test_display(formula, tex):
    assert formula.tex == tex


def test_a_definition_captures_no_index():
    row_sum = define_indexed("r", total(W[j, k], k), j)
    assert check(row_sum[k], total(W[k, j], j))
    assert check(row_sum[k], total(W[k, k], k)).status == "refuted"
    swapped = define_indexed("V", W[k, j], j, k)
    assert check(swapped[k, j], W[j, k])


def test_empty_sums_and_counts():
    assert check(total(1, k != j), J - 1)
    assert check(total(theta[k], k != j) / total(theta[k], k != j), 1).assumed
    assert check(total(1 / (b[j] - b[k]), j, k != j), 0)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: y[j], NotationError, "must run to n"),
        (lambda: y[0], NotationError, "1, 2"),
        (lambda: W[j], NotationError, "2 indices"),
        (lambda: indices("i", 3), NotationError, "written_out"),
        (lambda: total(y[i], n), NotationError, "indices"),
        (lambda: total(W[j, k], j, j), NotationError, "different"),
        (lambda: define_indexed("r", W[j, k], j), NotationError, "index k"),
        (lambda: partial(ell, theta[j]), NotationError, "a letter or an entry"),
        (lambda: partial(x[i], beta), ShapeError, "transposed"),
        (lambda: exp(X), ShapeError, "scalar"),
        (lambda: at(ell, b[1], 0), NotationError, "a letter"),
        (lambda: distributed(y[i], "Cauchy"), NotationError, "Bernoulli"),
        (lambda: distributed(y[i], "normal", 0), NotationError, "mean, variance"),
        (lambda: distributed(y[i], "finite", {0: 0.5}), NotationError, "No finite"),
        (lambda: written_out(ell, {}), NotationError, "for J"),
        (lambda: evaluate(y[i], {y: [1]}), NotationError, "entrywise"),
        (lambda: evaluate(ell, {}), NotationError, "no value"),
        (lambda: evaluate(ell, {b: [1, 2], W: np.eye(3)}), ValueError, "both 2 and 3"),
        (lambda: evaluate(ell, {b: [1000, 2]}), ValueError, "overflows"),
    ],
)
def test_mistakes_are_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()


def test_expectations_that_cannot_be_taken():
    z = scalar("z")
    coin = distributed(z, "Bernoulli", probability("q"))
    assert check(coin.E(z / z), 1).status == "undecided"
    assert check(coin.E(exp(z)), 1).status == "undecided"
    size = scalar("s", positive=True)
    assert check(distributed(size, "normal", 0, 1).E(sqrt(size**2)), 0).status == "undecided"


def test_verdicts_are_displayed():
    wrong = check(partial(ell, b[j]), total(theta[j] / (theta[j] + theta[k]), k))
    assert "refuted" in repr(wrong).lower()
    steps = Derivation(total(y[i] / y[i], i)).step(n, "cancel")
    assert "y_i" in repr(steps)
