"""The less common rules, and the guards that keep each of the two branches honest alone."""

import copy

import pytest
import sympy as sp
from sympy import Derivative, Eq, Idx, Integral, Piecewise, Product, Subs, Sum, gamma, oo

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
    positive_definite,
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
from lib.symbolic.calculus import prove
from lib.symbolic.latex import sympy_tex
from lib.symbolic.protocol import Budget, Claim, Undecided
from lib.symbolic.written import meaning

n = dimensions("n")
i, j = indices("i j", n)
(a, c, y), s, q = scalars("a c y"), scalar("s", positive=True), probability("q")
x, W, N = indexed("x", n), indexed("W", n, n), indexed("N", n, n, symmetric=True)
A, v, w = matrix("A", n, n), vector("v", n), vector("w", n)
f, normal = density("f", y, a), distributed(y, "normal", a, s)
# The same kinds of letter in plain SymPy.
size, t, real, positive = n.expr, sp.Symbol("t"), a.expr, s.expr
k, m, z = *sp.symbols("k m", integer=True), sp.IndexedBase("z")
ranged, even = Idx("r", (1, size)), sp.Symbol("e", even=True, positive=True)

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
    "SymPy's integral": (Integral(f.expr, (y.expr, -oo, oo)), 1, 0),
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
    "a length that may be zero": (Sum(real, (k, 1, t)), real * t, real),
    "a range read from a shape": (
        Derivative(Sum(x[i].expr.base[k], (k, 1, size)), x[i].expr.base[m]),
        1,
        n,
    ),
    "a size that must be even": (Sum(real, (k, 1, even)), real * even, real),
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

# Each is a formula that the prover must refuse to read, and a part of its reason.
UNREADABLE = [
    (sp.sin(real), "no rules"),
    (Subs(real * t, (real, t), (1, 2)), "no rules"),
    (Piecewise((1, real > 0), (0, True)), "must be one letter"),
    (Piecewise((1, sp.Xor(k > m, k > 1)), (0, True)) * z[k] * z[m], "single comparison"),
    (1 / (a - a), "divides by zero"),
    (1 / ((a + 1) * sqrt(a + 1) ** 2 - (a + 1) ** 2), "divides by zero"),
    (Sum(entries(v)[i].expr.subs(i.expr, k), (k, 1, t)), "over the shape"),
    (a**c, "symbolic power needs"),
    (v.expr[k, 0] * z[k] * Sum(z[k], (k, 1, t)) * x[i].expr, "one letter"),
    (Subs(W[i, i].expr, W[i, i].expr, 1), "whole letter"),
    (log(a - a), "logarithm of zero"),
    (entries(inv(A - A))[i, j], "matrix of zeros"),
    (entries(inv(matrix("B", 2, 2)))[1, 1], "single letter as its size"),
    (entries(sp.HadamardProduct(A.expr, A.expr))[i, j], "cannot be written as sums"),
    (partial(entries(inv(A))[i, j], entries(A)[i, j]), "cannot be differentiated"),
    (partial(N[i, j], N[i, j]), "varied freely"),
    (partial(total(x[i], i), n), "varied freely"),
    (Derivative(Sum(z[k], (k, 0, size - 1)) * z[m], m), "varied freely"),
    (partial(integral(y * f, y), a), "regularity"),
    (integral(a, y), "of a constant"),
    (integral(density("f", s), s), "any real value"),
    (at(log(s), s, -1), "must be positive"),
    (normal.E(exp(y)), "only of a polynomial"),
    (normal.E(y**9), "up to degree 8"),
    (normal.E(y / y), "in a divisor"),
    (distributed(s, "normal", 0, 1).E(s), "unlike its law"),
    ((a + 1) ** 201, "too large"),
    (Sum(z[k], (k, 3, size)), "must start at 1"),
    (Sum(z[k], (k, 1, 2 * size)), "run to a single letter"),
    (Sum(x[i].expr, (i.expr, 1, 2)), "another range"),
    (z[size] * Sum(z[k], (k, 1, size)) * x[i].expr, "both as a dimension and as an index"),
    (z[Idx("r", (3, 5))], "counted from 1"),
    (z[m] * Sum(z[k], (k, 1, size)) * Sum(z[k], (k, 1, t)), "unclear"),
]


def prover_accepts(lhs, rhs, given=()):
    return prove(Claim(meaning(lhs), meaning(rhs), tuple(map(meaning, given))), Budget(5))


@pytest.mark.parametrize("name", RULES)
def test_rules(name):
    lhs, right, wrong, *given = RULES[name]
    assert check(lhs, right, given).status == "proved"
    assert check(lhs, wrong, given).status == "refuted"
    with pytest.raises(Undecided):
        prover_accepts(lhs, wrong, given)


@pytest.mark.parametrize(("formula", "reason"), UNREADABLE, ids=[x for _, x in UNREADABLE])
def test_what_the_prover_cannot_read(formula, reason):
    with pytest.raises(Undecided, match=reason):
        prover_accepts(formula, formula)
    assert check(formula, formula).status == "undecided"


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
        (entrywise(x[i], i), entrywise(x[i], i).T, []),
        (total(x[i], i), 0, [equal(x[i], W[i, j])]),
        (total(W[i, j], i, j), 0, [equal(W[i, i], 0)]),
        (partial(x[i], scalar("x")), 1, []),
    ],
)
def test_the_prover_alone_accepts_no_near_miss(lhs, rhs, given):
    with pytest.raises(Undecided):
        prover_accepts(lhs, rhs, given)
    assert not check(lhs, rhs, given)


@pytest.mark.parametrize(
    ("lhs", "given", "reason"),
    [
        (total(entries(A)[i, i], i), [positive_definite(A)], "equation or an inequality"),
        (total(x[i], i), [Eq(real**2, -1, evaluate=False)], "no values"),
        (distributed(y, "Bernoulli", 1 + s).E(y), [], "no values"),
        (at(log(1 - q), q, 2), [], "no values"),
        (scalar("r", irrational=True), [], "no values"),
        (gamma(positive + 2000), [], "no values"),
        (entries(A)[4, 4] * entries(matrix("B", 2, 2))[3, 3], [], "no values"),
        (exp(exp(exp(s + 20))), [], "no values"),
    ],
)
def test_what_the_search_cannot_witness(lhs, given, reason):
    assert reason in check(lhs, lhs, given).reason


def test_a_counterexample_names_the_function_that_it_used():
    g = sp.Function("g")
    example = check(g(2 * real), 2 * g(real)).counterexample
    (call,) = (key for key in example.values if key.func == g)
    chosen = sp.Lambda(call.args, example.values[call])
    assert example.lhs == chosen(2 * example.values[real])


def test_the_small_print_can_show_every_operator():
    formula = integral(partial(f, a), y) + normal.E(y) + total(x[j], j, where=j > i)
    tex = sympy_tex(formula.expr)
    for part in (r"\int \frac{\partial}{\partial a}", r"\mathbb{E}[y]", r"\sum_{j : j > i}"):
        assert part in tex


def test_a_copied_index_keeps_its_range():
    assert check(total(copy.deepcopy(x[i]), i), total(x[j], j))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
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
