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
    entrywise,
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
    total,
    vector,
    written_out,
)

n, p, J = dimensions("n p J")
i, (j, k, m) = indices("i", n), indices("j k m", J)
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
        (distributed(scalar("z"), "Poisson", 2), r"z \sim \mathrm{Poisson}(2)"),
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


def test_terms_that_cancel_in_pairs():
    assert check(total(1 / (b[j] - b[k]), j, k != j), 0)
    assert check(total(b[j] / (b[j] - b[k]), j, k != j), J * (J - 1) / 2)
    assert check(total(b[j] / (b[j] - b[k]), j, k != j), J * J / 2).status == "refuted"


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: y[j], NotationError, "must run to n"),
        (lambda: y[0], NotationError, "runs from 1"),
        (lambda: W[j], NotationError, "2 indices"),
        (lambda: indices("i", 3), NotationError, "written_out"),
        (lambda: total(y[i], n), NotationError, "indices"),
        (lambda: total(W[j, k], j, j), NotationError, "different"),
        (lambda: define_indexed("r", W[j, k], j), NotationError, "index k"),
        (lambda: partial(ell, theta[j]), NotationError, "a letter, an entry"),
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


def test_an_expectation_is_not_taken_where_it_is_undefined():
    z = scalar("z")
    coin = distributed(z, "Bernoulli", probability("q"))
    assert not check(coin.E(z / z), 1)
    assert not check(coin.E(exp(z)), 1)


def test_verdicts_are_displayed():
    wrong = check(partial(ell, b[j]), total(theta[j] / (theta[j] + theta[k]), k))
    assert "refuted" in repr(wrong).lower()
    steps = Derivation(total(y[i] / y[i], i)).step(n, "cancel")
    assert "y_i" in repr(steps)


def test_a_sum_over_one_index_of_a_comparison():
    above, below = (total(b[m], m, where=each) for each in (m > j, m < j))
    assert above.tex == r"\sum_{m : m > j} b_{m}"
    assert check(below + b[j] + above, total(b[m], m))
    assert check(below + above, total(b[m], m)).status == "refuted"
    assert check(total(b[j] * above, j), total(b[j] * b[k], j < k))
    assert check(total(W[j, k], j, k > j), total(W[j, k], j < k))
    assert check(total(W[j, k], j, k < j), total(W[k, j], j < k))
    assert check(total(1, m, where=[m != j, m != k]), J - 2, given=j != k)
    assert check(log(product(theta[m], m, where=m > j)), above)
    assert evaluate(entrywise(above, j), {b: [1, 2, 4]}) == pytest.approx([6, 4, 0])


@pytest.mark.parametrize(
    ("spelling", "message"),
    [
        (lambda: total(b[m], m > j), r"total\(f, m, where=m > j\) for m alone"),
        (lambda: total(b[m], m < j), r"total\(f, j, m < j\) for both"),
        (lambda: product(theta[m], m > 1), r"where=m > 1\) for m alone\."),
        (lambda: total(b[j], j, j < k), "which indices run"),
        (lambda: total(b[k] * total(b[j], j < k), k), "already runs over k"),
        (lambda: define_indexed("r", total(b[j], j < k), k), "already runs over k"),
        (lambda: entrywise(product(theta[k], j < k), j), "already runs over j"),
        (lambda: total(b[k], j < k < m), "only one comparison"),
        (lambda: total(b[k], k != j and k != m), "only one comparison"),
        (lambda: check(b[j], b[m], given=[j < k < m]), "only one comparison"),
        (lambda: total(b[k], k, where=j), "comparisons of indices"),
    ],
)
def test_a_range_that_could_be_misread_is_refused(spelling, message):
    with pytest.raises(NotationError, match=message):
        spelling()


def test_a_derivative_may_use_the_letters_of_a_pair_again():
    slope = define_indexed("S", partial(total(b[j] * b[k], j < k), b[j]), j)
    assert check(slope[m], total(b[k], k != m))
