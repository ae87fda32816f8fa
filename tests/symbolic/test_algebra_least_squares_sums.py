"""Derivations that move between matrices and sums, for symbolic n and p."""

from lib.symbolic import (
    Derivation,
    check,
    define,
    define_indexed,
    dimensions,
    entries,
    equal,
    identity,
    indexed,
    indices,
    inv,
    matrix,
    ones,
    partial,
    total,
    tr,
    vector,
)

n, p = dimensions("n p")
i, k = indices("i", n), indices("k", p)
X, Y, beta, eps = matrix("X", n, p), vector("Y", n), vector("beta", p), vector("epsilon", n)
x, y, b, e = entries(X, "x"), entries(Y), entries(beta), entries(eps)


def test_gram_matrix_is_a_sum_of_outer_products():
    l = indices("l", p)
    entry = Derivation(entries(X.T * X)[k, l]).step(total(x[i, k] * x[i, l], i), "row times column")
    assert entry.step(entries(total(x[i] * x[i].T, i))[k, l], "an outer product").general
    assert check(X.T * X, total(x[i] * x[i].T, i))
    assert check(X.T * eps, total(x[i] * e[i], i))
    assert check(X.T * X, total(x[i].T * x[i], i) * identity(p)).status == "refuted"


def test_scaled_sampling_error_as_averages():
    averages = inv(total(x[i] * x[i].T, i) / n) * (total(x[i] * e[i], i) / n)
    assert check(inv(X.T * X / n) * (X.T * eps / n), averages)
    meat, bread = total(e[i] ** 2 * x[i] * x[i].T, i), inv(X.T * X)
    assert check(bread * meat * bread, inv(X.T * X / n) * (meat / n) * inv(X.T * X / n) / n)
    assert check(bread * meat, inv(X.T * X / n) * meat).status == "refuted"


def test_residuals_sum_to_zero_with_an_intercept():
    a = vector("a", p)
    residual = define(r"\hat\epsilon", Y - X * inv(X.T * X) * X.T * Y)
    derivation = (
        Derivation(total(entries(residual)[i], i), given=[equal(ones(n), X * a)])
        .step(ones(n).T * residual, "a sum is a product with ones")
        .step((X * a).T * residual, "the intercept")
        .step(0, "residuals are orthogonal to the columns")
    )
    assert derivation.status == "proved"


def test_leverages_sum_to_p():
    P = define("P", X * inv(X.T * X) * X.T)
    h = define_indexed("h", x[i].T * inv(X.T * X) * x[i], i)
    derivation = (
        Derivation(total(h[i], i))
        .step(total(entries(P)[i, i], i), "a leverage is a diagonal entry")
        .step(tr(P), "definition of the trace")
        .step(p, "cycle the trace")
    )
    assert derivation.assumed


def test_simple_regression():
    u, v = indexed("x", n), indexed("y", n)
    ubar, vbar = define(r"\bar x", total(u[i], i) / n), define(r"\bar y", total(v[i], i) / n)
    centred = Derivation(total(u[i] - ubar, i)).step(total(u[i], i) - n * ubar, "n equal terms")
    assert centred.step(0, "definition of the mean").general
    assert check(total((u[i] - ubar) ** 2, i), total(u[i] ** 2, i) - n * ubar**2)
    slope = total((u[i] - ubar) * (v[i] - vbar), i) / total((u[i] - ubar) ** 2, i)
    normal_equation = check(total(u[i] * (v[i] - vbar - slope * (u[i] - ubar)), i), 0)
    assert normal_equation
    assert normal_equation.assumed


def test_gradient_of_the_sum_of_squares():
    squares = define("S", total((y[i] - x[i].T * beta) ** 2, i))
    assert check(squares, (Y - X * beta).T * (Y - X * beta))
    assert check(partial(squares, b[k]), -2 * total(x[i, k] * (y[i] - x[i].T * beta), i))
    gradient = (
        Derivation(partial(squares, beta))
        .step(-2 * total(x[i] * (y[i] - x[i].T * beta), i), "the chain rule")
        .step(-2 * X.T * (Y - X * beta), "stack the rows")
    )
    assert gradient.general
    assert check(partial(squares, beta, beta.T), 2 * X.T * X)
