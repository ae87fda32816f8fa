"""The traps of sums and derivatives, and mutated identities put to the prover alone."""

import random

import pytest
import sympy as sp
from scipy import stats
from sympy import Derivative, Eq, KroneckerDelta, Ne, Product, Sum, exp, log, sqrt

from lib.symbolic import check
from lib.symbolic.calculus import prove, search
from lib.symbolic.calculus.families import FAMILIES
from lib.symbolic.protocol import Budget, Claim, Undecided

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
    "another range": (S(x[i]), S(x[i], i, J)),
    "a sum inside a function": (exp(S(x[i])), S(exp(x[i]))),
    "root of a square": (sqrt(a**2), a),
    "root of a square of any sign": (sqrt(x[1] ** 2), x[1]),
    "log of a sum": (log(s + t), log(s) + log(t)),
    "an empty sum": (S(Sum(u[k] / Sum(u[m], (m, 1, j - 1)), (k, 1, j - 1)), j, J), J),
    "an entry out of range": (Derivative(S(b[j], j, J), b[0]), 1),
    "an entry beyond a short sum": (Derivative(S(b[j], j, J), b[2]), 1),
    "a tiny difference": (exp(a) + sp.Rational(1, 10**30), exp(a)),
}
UNDECIDED = {
    "log of a product of any signs": (log(a * c), log(a) + log(c)),
    "log of a square": (log(a**2), 2 * log(a)),
    "true at every small size": (S(x[i]) * (n - 1) * (n - 2) * (n - 3), 0),
    "a closed form": (S(i), n * (n + 1) / 2),
    "a symbolic order": (Derivative(a**3, (a, n)), 0),
    "trigonometry": (sp.sin(a) ** 2 + sp.cos(a) ** 2, 1),
    "an infinite sum": (Sum(s**i / sp.factorial(i), (i, 0, sp.oo)), exp(s)),
    "defined nowhere": (log(-s), log(-s)),
    "a huge power": ((a + c) ** 100_000, (c + a) ** 100_000 + 1),
}


def is_proved(lhs, rhs, given=()):
    try:
        return bool(prove(Claim(sp.sympify(lhs), sp.sympify(rhs), given), Budget(2)))
    except Undecided:
        return False


@pytest.mark.parametrize("name", TRUE)
def test_true(name):
    assert check(*TRUE[name]).status == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_false(name):
    assert check(*FALSE[name]).status == "refuted"
    assert not is_proved(*FALSE[name])


@pytest.mark.parametrize("name", UNDECIDED)
def test_undecided_says_why(name):
    verdict = check(*UNDECIDED[name])
    assert verdict.status == "undecided"
    assert verdict.reason


def test_what_a_proof_rests_on_is_reported():
    assert r"1 \le j \le J" in check(*TRUE["the slides' own index"]).rules[0]
    assert check((a**2 - c**2) / (a - c), a + c).assumed == (a - c,)
    assert not check(Sum(x[i], (i, 1, 2)), x[1] + x[2]).general


def test_hypotheses():
    assert check(Derivative(b[j], b[k]), 0, given=[Ne(j, k)])
    assert check(log(t - t**2), log(t) + log(1 - t), given=[t < 1])
    assert check(S((x[i] + a) * y[i]), S(x[i] * y[i]), given=[Eq(S(y[i]), 0)])
    assert check(S(x[i] * y[i]), a * S(y[i]), given=[Eq(x[k], a)])
    assert check(x[j], x[k], given=[Eq(x[k], a)]).status == "refuted"
    assert check(a, c, given=[Eq(a, 1), Eq(a, 2)]).status == "undecided"
    assert check(x[j], x[k], given=[j < k, k < j]).status == "undecided"


def test_time_is_bounded():
    crowd = sp.Add(*(x[each] for each in range(30)))
    assert "time" in check(crowd**40, crowd**40, seconds=0.005).reason
    assert "too large" in check(crowd**40, crowd**40).reason


def mutate(expr, rng):
    """Change one occurrence of a letter, an index, a number or a function."""
    if expr.args and not isinstance(expr, sp.IndexedBase) and rng.random() < 0.9:
        at = 0 if isinstance(expr, Sum | Product | Derivative) else rng.randrange(len(expr.args))
        if isinstance(expr, sp.Indexed):
            return expr.base[tuple(rng.choice([each, i, j, k, m]) for each in expr.indices)]
        if not isinstance(expr, KroneckerDelta | sp.Piecewise | sp.Subs):
            return expr.func(*expr.args[:at], mutate(expr.args[at], rng), *expr.args[at + 1 :])
    return rng.choice([-expr, expr + 1, expr**2, 2 * expr, sqrt(expr**2), expr * (n + 1) / 2])


@pytest.mark.parametrize("name", TRUE)
def test_the_prover_alone_accepts_no_false_mutant(name):
    rng, refuted = random.Random(name), 0
    for _ in range(8):
        lhs, rhs = rng.sample([sp.sympify(side) for side in TRUE[name]], 2)
        lhs = mutate(lhs, rng)
        try:
            counterexample = search(Claim(lhs, rhs), Budget(2)).counterexample
        except Undecided:
            continue
        refuted += counterexample is not None
        assert counterexample is None or not is_proved(lhs, rhs), (lhs, rhs)
    assert refuted >= 2


@pytest.mark.parametrize(
    ("family", "parameters", "distribution"),
    [
        ("Bernoulli", [0.3], stats.bernoulli(0.3)),
        ("binomial", [5, 0.3], stats.binom(5, 0.3)),
        ("Poisson", [1.7], stats.poisson(1.7)),
        ("normal", [0.6, 2.25], stats.norm(0.6, 1.5)),
        ("exponential", [2.5], stats.expon(scale=0.4)),
        ("uniform", [0.5, 3], stats.uniform(0.5, 2.5)),
        ("finite", [1, 0.25, 4, 0.75], stats.rv_discrete(values=([1, 4], [0.25, 0.75]))),
    ],
)
def test_moments_agree_with_quadrature(family, parameters, distribution):
    for power in (1, 2, 3, 4, 8):
        moment = FAMILIES[family].moment(power, *map(sp.sympify, parameters))
        assert float(moment) == pytest.approx(
            distribution.expect(lambda v, p=power: (1.0 * v) ** p), rel=1e-6
        )
