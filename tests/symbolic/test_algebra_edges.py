"""The less common rules, and claims that come close to them."""

import copy

import pytest
import sympy as sp
from sympy import Derivative, Idx, Piecewise, Product, Sum, gamma

from lib.symbolic import (
    NotationError,
    at,
    check,
    delta,
    density,
    dimensions,
    distributed,
    entries,
    entrywise,
    equal,
    exp,
    indexed,
    indices,
    integral,
    inv,
    invertible,
    log,
    matrix,
    partial,
    probability,
    regularity,
    scalar,
    scalars,
    sqrt,
    symmetric,
    total,
    tr,
    vector,
)

n = dimensions("n")
i, j = indices("i j", n)
(a, c, y), s, q = scalars("a c y"), scalar("s", positive=True), probability("q")
x, W, N = indexed("x", n), indexed("W", n, n), indexed("N", n, n, symmetric=True)
A, v, w = matrix("A", n, n), vector("v", n), vector("w", n)
f, normal = density("f", y, a), distributed(y, "normal", a, s)
# The same kinds of letter in plain SymPy.
size, real, positive = n.expr, a.expr, s.expr
k, m, z = *sp.symbols("k m", integer=True), sp.IndexedBase("z")
ranged = Idx("r", (1, size))

# Each is a left side, the right side, a wrong right side and any hypotheses.
RULES = {
    "a vector set to a value": (
        at(total(entries(v)[i], i), v, 2 * w),
        *(r * total(entries(w)[i], i) for r in (2, 1)),
    ),
    "a 1 x 1 inverse": (inv(v.T * v) * total(entries(v)[i] ** 2, i), 1, n),
    "an invertible matrix": (
        entries(inv(2 * A))[i, j],
        *(entries(inv(A))[i, j] / r for r in (2, 1)),
        invertible(A),
    ),
    "a root of zero": (delta(i, j) * sqrt((x[i] - x[j]) ** 2), 0, 1),
    "the recurrence of gamma": (
        gamma(positive + 3),
        *((positive + 2) * (positive + r) * gamma(positive + 1) for r in (1, 0)),
    ),
    "gamma at one": (at(gamma(positive), s, 3), 2, 6),
    "a third derivative of gamma": (
        Derivative(sp.loggamma(positive + 1) - sp.loggamma(positive), (positive, 3)),
        2 / s**3,
        1 / s**3,
    ),
    "the median of a normal": (at(sp.erf(real), a, 0), 0, 1),
    "a moving law": (partial(normal.E(y**2), a), 2 * a, a),
    "a derivative of an integral": (
        partial(integral(y * f, y), a),
        integral(y * partial(f, a), y),
        0,
        regularity(),
    ),
    "a declared range": (Derivative(Sum(z[k], (k, 1, size)), z[ranged]), 1, n),
    "an explicit product": (Product(z[k], (k, 1, 2)), z[1] * z[2], z[1] ** 2),
    "an explicit triangle": (Sum(z[k], (k, m, 2), (m, 1, 2)), z[1] + 2 * z[2], z[1] + z[2]),
    "an explicit index as a number": (Sum(k * z[k], (k, 1, 2)), z[1] + 2 * z[2], z[1] + z[2]),
    "two conditions": (
        Sum(Piecewise((z[k], (k <= m) & (k >= m)), (0, True)), (k, 1, size)),
        z[m],
        0,
    ),
    "rows counted from 0": (Sum(v.expr[k, 0], (k, 0, size - 1)), total(entries(v)[i], i), 0),
    "a sum of squares under a root": (
        sqrt((1 + total(x[i] ** 2, i)) ** 2),
        1 + total(x[i] ** 2, i),
        1,
    ),
    "a negative divisor": (1 / (q - 1), -sqrt((1 - q) ** -2), 1 / (1 - q)),
    "a matrix in a counterexample": (total(entries(A)[i, i], i), tr(A), 0),
    "a symmetric matrix": (entries(A)[i, j], entries(A)[j, i], entries(A)[i, i], symmetric(A)),
    "an empty range": (total(x[i], i, where=i < i), 0, x[j]),
    "a derivative in a vector": (Derivative(v.expr.T * w.expr, v.expr), w, v),
    "chained equations": (a, 2 * y, y, equal(a, c + y), equal(c, y)),
    "an equation for another sum": (total(x[i], i), n * a, a, equal(x[j], a)),
}


@pytest.mark.parametrize("name", RULES)
def test_rules(name):
    lhs, right, wrong, *given = RULES[name]
    assert check(lhs, right, given).status == "proved"
    assert check(lhs, wrong, given).status == "refuted"


@pytest.mark.parametrize(
    ("lhs", "rhs", "given"),
    [
        (integral(f**2, y), 1, []),
        (integral(density("f", 2 * y, a), y), 1, []),
        (integral(density("f", y, y), y), 1, []),
        (integral(partial(f, y), y), 1, [regularity()]),
        (integral(exp(y) * f, y), 1, []),
        (integral(f + 1, y), 1, []),
        (x[j], a, [equal(x[j] * x[i], a * x[i])]),
        (x[j], a, [equal(a * c, x[j] * c)]),
        (integral(f * log(f), y), 1, []),
        (integral(exp(y), y), 1, []),
        (integral(sp.Function("g")(y.expr), y), 1, []),
        (total(x[i], i), 0, [equal(x[i], W[i, j])]),
        (total(W[i, j], i, j), 0, [equal(W[i, i], 0)]),
        (partial(x[i], scalar("x")), 1, []),
    ],
)
def test_a_near_miss_is_not_proved(lhs, rhs, given, prover_alone):
    assert not check(lhs, rhs, given)


@pytest.mark.parametrize(
    ("formula", "given"),
    [
        (total(x[i], i), [equal(a**2, -1)]),
        (distributed(y, "Bernoulli", 1 + s).E(y), []),
        (at(log(1 - q), q, 2), []),
        (1 / (a - a), []),
        (log(a - a), []),
        (entries(inv(A - A))[i, j], []),
    ],
)
def test_a_claim_about_nothing_is_not_proved(formula, given):
    assert check(formula, formula, given, seconds=2).status == "undecided"


def test_a_copied_index_keeps_its_range():
    assert check(total(copy.deepcopy(x[i]), i), total(x[j], j))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: check(distributed(s, "normal", 0, 1).E(s), 0), "declared positive"),
        (lambda: partial(a), "with respect to"),
        (lambda: integral(f, x[i]), "scalar letter"),
        (lambda: indexed("x"), "a size for each index"),
        (lambda: entries(a), "no entries"),
        (lambda: entrywise(a, i, j, indices("h", n)), "a matrix has two"),
        (lambda: normal.Var(A), "column vector"),
        (lambda: distributed(y, "finite", 1, 2), "in a dict"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(NotationError, match=message):
        mistake()
