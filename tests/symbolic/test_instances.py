"""A formula written out at one size, or evaluated on one data set."""

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from lib.symbolic import (
    NotationError,
    blocks,
    check,
    define,
    define_indexed,
    delta,
    density,
    det,
    dimensions,
    entries,
    entrywise,
    evaluate,
    exp,
    factorial,
    identity,
    indexed,
    indices,
    inv,
    log,
    matrix,
    normal_cdf,
    ones,
    partial,
    probability,
    product,
    scalar,
    sqrt,
    total,
    tr,
    vector,
    written_out,
)

n = dimensions("n")
i, j, k = indices("i j k", n)
a, s, q = scalar("a"), scalar("s", positive=True), probability("q")
y, u, A = indexed("y", n), indexed("u", n, nonnegative=True), matrix("A", n, n)
N = indexed("N", n, n, symmetric=True)
theta, c = define_indexed("theta", exp(y[i]), i), define_indexed("c", a, i)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (log(a**2), np.log(4)),
        (log(-a), np.log(2)),
        (log(a * (a - 1)), np.log(6)),
        (partial((a**2) ** s, s), 64 * np.log(4)),
    ],
)
def test_writing_out_keeps_the_sign_under_a_logarithm(formula, value):
    shown = written_out(formula, {}).expr.subs({a.expr: -2, s.expr: 3})
    assert complex(shown) == pytest.approx(value)


def test_what_is_written_out():
    assert repr(written_out(total(theta[i], i), {n: 2})) == "θ_1 + θ_2"
    assert repr(written_out(log(product(s * exp(y[i]), i)), {n: 1})) == "log(s) + y_1"
    likelihood = log(product(s ** y[i] / exp(s), i))
    assert repr(written_out(likelihood, {n: 2})) == "y_1 log(s) - s + y_2 log(s) - s"
    assert check(written_out(total(N[i, j], i, j != i), {n: 2}), 2 * N[1, 2])
    row = define_indexed("r", total(entries(A)[i, j], j), i)
    assert repr(written_out(row[i], {n: 2, i: 2})) == "A_21 + A_22"


@pytest.mark.parametrize(
    ("formula", "sizes", "message"),
    [
        (total(y[i], i), {n: 2.5}, "whole number for n"),
        (theta[i], {n: 2, i: 5}, "outside the range"),
        (y[i], {n: 2, i: 0}, "outside the range"),
        (y[3], {n: 2}, "not defined at these sizes"),
        (total(y[i], i), {n: 5000}, "too many"),
        (product(density("f", y[i], a), i), {n: 2}, "unspecified function"),
    ],
)
def test_what_cannot_be_written_out(formula, sizes, message):
    with pytest.raises(NotationError, match=message):
        written_out(formula, sizes)


def test_least_squares_on_many_rows():
    X, Y = matrix("X", n, dimensions("p")), vector("Y", n)
    design, outcome = np.split(np.random.default_rng(0).normal(size=(100_000, 4)), [3], axis=1)
    fitted = evaluate(X * inv(X.T * X) * X.T * Y, {X: design, Y: outcome})
    assert fitted == pytest.approx(design @ np.linalg.lstsq(design, outcome[:, 0])[0])


def test_a_likelihood_that_underflows_has_a_logarithm_and_a_score():
    ell, counts = log(product(s ** u[i] * exp(-s) / factorial(u[i]), i)), np.arange(5000) % 7
    assert evaluate(ell, {u: counts, s: 2}) == pytest.approx(stats.poisson(2).logpmf(counts).sum())
    assert evaluate(partial(ell, s), {u: counts, s: 2}) == pytest.approx((counts / 2 - 1).sum())


def test_special_functions_on_data():
    values = np.array([0.5, 2.0, 3.0])
    cases = [
        (normal_cdf(u[i]), stats.norm.cdf(values)),
        (factorial(u[i]), special.gamma(values + 1)),
        (partial(log(factorial(u[i])), u[i], u[i]), special.polygamma(1, values + 1)),
        (log(factorial(100 * u[i])), special.gammaln(100 * values + 1)),
        (i * u[i], [0.5, 4, 9]),
    ]
    for formula, expected in cases:
        assert evaluate(entrywise(formula, i), {u: values}) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "data", "message"),
    [
        (sqrt(s**2), {s: -2}, "declared positive"),
        (sqrt((1 - q) ** 2), {q: 3}, "declared between 0 and 1"),
        (total(u[i], i), {u: [-1, 2]}, "declared non-negative"),
        (total(i, i), {n: 2.5}, "declared whole"),
        (N[1, 2], {N: [[0, 1], [2, 0]]}, "declared symmetric"),
        (y[5], {y: [1, 2]}, "from 1 to 2"),
        (y[1], {y: np.eye(2)}, "needs 1 axes"),
        (y[1], {scalar("y"): 2}, "no value for y"),
        (y[1], {y[i]: [1, 2]}, "whole letters"),
        (c[1], {c: [1, 2]}, "defined by a formula"),
        (inv(A), {A: [[0.1, 0.3], [0.2, 0.6]]}, "singular"),
        (total(1 / (y[i] + y[j] + y[k]), i, j, k), {y: np.ones(400)}, "nested sums"),
        (sp.sin(a.expr), {a: 1}, "cannot read"),
    ],
)
def test_what_cannot_be_evaluated(formula, data, message):
    with pytest.raises(ValueError, match=message):
        evaluate(formula, data)


def test_a_plain_sympy_table_takes_data():
    table, (k, m) = sp.IndexedBase("x"), sp.symbols("k m", integer=True, positive=True)
    assert evaluate(sp.Sum(table[k] ** 2, (k, 1, m)), {table: [1, 2, 3]}) == 14


v, w, m = vector("v", n), vector("w", n), dimensions("m")
B, G = matrix("B", n, m), define("G", A.T * A + identity(n))
DATA = {A: [[2, 1], [-1, 3]], B: [[1, 2, 0], [4, -1, 5]], v: [1, -2], w: [3, 5], a: 0.5}
a_, b_, v_, w_ = (np.array(DATA[x], dtype=float) for x in (A, B, v, w))
g_ = a_.T @ a_ + np.eye(2)
FORMULAS = {
    "products": (B.T * (A - a * identity(n)) * v, b_.T @ (a_ - np.eye(2) / 2) @ v_),
    "a number on the right": (-B * (v.T * w) / 2, -b_ * (v_ @ w_) / 2),
    "blocks": (
        blocks([[A, 0], [ones(m, n), B.T * B]]),
        np.block([[a_, np.zeros((2, 3))], [np.ones((3, 2)), b_.T @ b_]]),
    ),
    "a defined matrix": (inv(G) * w, np.linalg.solve(g_, w_)),
    "trace and determinant": (tr(G) * det(A) + n, np.trace(g_) * 7 + 2),
    "a row": (entries(B)[2], b_[1]),
    "the last entry": (entries(v)[n] * entries(B)[1, m], 0),
    "pairs": (total(entries(A)[i, j] * (1 + delta(i, j)), i, j), 10),
    "ordered pairs": (total(entries(A)[i, j], i < j), 1),
    "entry by entry": (entrywise(entries(v)[i] * j, i, j), np.outer(v_, [1, 2])),
    "a gradient": (partial(v.T * A * v, v), (a_ + a_.T) @ v_),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_a_formula_has_one_value_on_data_and_written_out(name):
    formula, expected = FORMULAS[name]
    assert evaluate(formula, DATA) == pytest.approx(expected)
    assert evaluate(written_out(formula, {n: 2, m: 3}), DATA) == pytest.approx(expected)
