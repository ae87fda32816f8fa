"""The traps of sums and derivatives."""

from fractions import Fraction

import pytest
import sympy as sp
from scipy import stats
from sympy import Derivative, Eq, KroneckerDelta, Ne, Product, Sum, exp, log, sqrt

from lib.symbolic import NotationError, check, distributed, scalar

n, J = sp.symbols("n J", integer=True, positive=True)
i, j, k, m = sp.symbols("i j k m", integer=True)
a, c = sp.symbols("a c", real=True)
s, t = sp.symbols("s t", positive=True)
x, y, b, W = map(sp.IndexedBase, "xybW")
u = sp.IndexedBase("u", positive=True)


def S(body, index=i, size=n):
    return Sum(body, (index, 1, size))


def pairs(body):
    return Sum(body, (k, j + 1, J), (j, 1, J))


def opponents(body):
    return Sum(body, (k, 1, m - 1)) + Sum(body, (k, m + 1, J))


def all_but_m(body):
    return sp.Piecewise((body, Ne(k, m)), (0, True))


f = sp.Function("f")
chance = exp(b[m]) / (exp(b[m]) + exp(b[k]))
TRUE = {
    "the slides' own index": (Derivative(S(b[j], j, J), b[j]), 1),
    "a sum of constants": (S(a + 1), n * a + n),
    "renamed index": (S(x[i] * y[i]), S(x[j] * y[j], j)),
    "order of summation": (S(S(W[i, j] * b[j], j, J)), S(b[j] * S(W[i, j]), j, J)),
    "a square": (S(x[j], j, J) ** 2, S(x[j] ** 2, j, J) + 2 * pairs(x[j] * x[k])),
    "pairs from either end": (pairs(W[j, k]), Sum(W[j, k], (j, 1, k - 1), (k, 2, J))),
    "last pair": (pairs(W[j, k]), Sum(W[j, k], (k, j + 1, J), (j, 1, J - 1))),
    "delta": (S(KroneckerDelta(i, k) * x[i]), x[k]),
    "shadowed index": (S(x[i] * S(y[i])), S(x[i]) * S(y[i])),
    "complementary chances": (S(1 / (1 + exp(x[i]))) + S(1 / (1 + exp(-x[i]))), n),
    "softmax": (Derivative(log(S(exp(b[j]), j, J)), b[k]), exp(b[k]) / S(exp(b[j]), j, J)),
    "log of a product": (log(Product(s * u[i], (i, 1, n))), n * log(s) + S(log(u[i]))),
    "root of a square": (sqrt(s**2 + 2 * s * t + t**2), s + t),
    "log gamma": (Derivative(log(sp.gamma(s + 1)) - sp.loggamma(s), s), 1 / s),
    "logit": (
        Derivative(S(y[i] * a * x[i] - log(1 + exp(a * x[i]))), a),
        S(x[i] * (y[i] - 1 / (1 + exp(-a * x[i])))),
    ),
    "paired score": (
        Derivative(pairs(log(exp(b[j]) + exp(b[k]))), b[m]),
        opponents(chance),
    ),
    "chain rule": (Derivative(f(a**2), a), f(a**2).diff(a)),
    "cases": (Derivative(pairs(b[j] * b[k]), b[m]), S(all_but_m(b[k]), k, J)),
    "explicit limits": (Sum(x[i], (i, 0, 2)), x[0] + x[1] + x[2]),
}
FALSE = {
    "SymPy's answer": (Derivative(S(b[j], j, J), b[j]), J),
    "captured index": (S(x[i] * y[k]), S(x[k] * y[k], k)),
    "a constant summed once": (S(a), a),
    "product of sums": (S(x[i] * y[i]), S(x[i]) * S(y[i])),
    "ties forgotten": (S(x[j], j, J) ** 2, 2 * pairs(x[j] * x[k])),
    "free indices may tie": (Derivative(b[j], b[k]), 0),
    "a sum inside a function": (exp(S(x[i])), S(exp(x[i]))),
    "root of a square": (sqrt(a**2), a),
    "root of a square of any sign": (sqrt(x[1] ** 2), x[1]),
    "log of a sum": (log(s + t), log(s) + log(t)),
    "an empty sum": (S(Sum(u[k] / Sum(u[m], (m, 1, j - 1)), (k, 1, j - 1)), j, J), J),
    "a tiny difference": (exp(a) + sp.Rational(1, 10**30), exp(a)),
}
UNDECIDED = {
    "true at every small size": (S(x[i]) * (n - 1) * (n - 2) * (n - 3), 0),
    "defined nowhere": (log(-s), log(-s)),
    "a huge power": ((a + c) ** 100_000, (c + a) ** 100_000 + 1),
}
UNREADABLE = {
    "a symbolic order": Derivative(a**3, (a, n)),
    "two ranges for one table": S(x[i]) - S(x[j], j, J),
    "trigonometry": sp.sin(a),
    "an infinite sum": Sum(s**i / sp.factorial(i), (i, 0, sp.oo)),
    "an entry out of range": Derivative(S(b[j], j, J), b[0]),
}


@pytest.mark.parametrize("name", TRUE)
def test_true(name):
    assert check(*TRUE[name]).status == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_false(name):
    assert check(*FALSE[name]).status == "refuted"


@pytest.mark.parametrize("name", UNDECIDED)
def test_what_is_false_but_hard_to_refute_is_not_proved(name):
    assert not check(*UNDECIDED[name], seconds=2)


@pytest.mark.parametrize("name", UNREADABLE)
def test_what_has_no_tree_is_refused(name):
    with pytest.raises(NotationError):
        check(UNREADABLE[name], 0)


def test_what_a_proof_rests_on_is_reported():
    assert check((a**2 - c**2) / (a - c), a + c).assumed[0].doit() == a - c
    assert not check(Sum(x[i], (i, 1, 2)), x[1] + x[2]).general


def test_hypotheses():
    assert check(Derivative(b[j], b[k]), 0, given=[Ne(j, k)])
    assert check(log(t - t**2), log(t) + log(1 - t), given=[t < 1])
    assert check(S((x[i] + a) * y[i]), S(x[i] * y[i]), given=[Eq(S(y[i]), 0)])
    assert check(S(x[i] * y[i]), a * S(y[i]), given=[Eq(x[k], a)])
    assert check(x[j], x[k], given=[Eq(x[k], a)])
    assert check(a, c, given=[Eq(a, 1), Eq(a, 2)]).status == "undecided"
    assert check(x[j], x[k], given=[j < k, k < j]).status == "undecided"


def test_time_is_bounded():
    crowd = sp.Add(*(x[each] for each in range(30)))
    assert check(crowd**40, (crowd + a - a) ** 39 * crowd + 1, seconds=0.005).status != "proved"


@pytest.mark.parametrize(
    ("family", "parameters", "distribution"),
    [
        ("Bernoulli", [0.3], stats.bernoulli(0.3)),
        ("binomial", [5, 0.3], stats.binom(5, 0.3)),
        ("Poisson", [1.7], stats.poisson(1.7)),
        ("normal", [0.6, 2.25], stats.norm(0.6, 1.5)),
        ("exponential", [2.5], stats.expon(scale=0.4)),
        ("gamma", [3, 2], stats.gamma(3, scale=0.5)),
        ("chi-squared", [3], stats.chi2(3)),
        ("uniform", [0.5, 3], stats.uniform(0.5, 2.5)),
        ("finite", [{1: 0.25, 4: 0.75}], stats.rv_discrete(values=([1, 4], [0.25, 0.75]))),
    ],
)
def test_moments_agree_with_scipy(family, parameters, distribution):
    outcome = scalar("y")
    law = distributed(outcome, family, *parameters)
    for power in (1, 2, 3, 4):
        moment = Fraction(distribution.moment(power)).limit_denominator(100_000)
        assert check(law.E(outcome**power), moment)
        assert not check(law.E(outcome**power), moment + 1)
