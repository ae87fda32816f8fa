"""Whatever the checker prints, it reads back as the same tree."""

import random
from fractions import Fraction

import pytest

from lib import symbolic as s
from lib.symbolic import NotationError
from lib.symbolic.render.latex import latex
from lib.symbolic.render.plain import plain
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import Scope, read_formula, read_statements
from lib.symbolic.syntax.walk import walk
from lib.symbolic.worksheet import as_worksheet, read_work

n, p, p1 = s.dimensions("n p p_1")
i, j = s.indices("i j", n)
k = s.indices("k", p)
X, A, B = s.matrix("X", n, p), s.matrix("A", n, n), s.matrix("A_{12}", n, n)
u, v, beta = s.vector("u", n), s.vector(r"\tilde v", n), s.vector("beta", p)
a, b, theta = s.scalars("a b theta")
sigma, s2, rss = s.scalar("sigma", positive=True), s.scalar("s^2"), s.scalar("RSS")
y, w, z1 = s.indexed("y", n), s.indexed("w", n, n), s.indexed("z_1", n)
x = s.entries(X, "x")
fit = s.define(r"\hat\beta_{\text{long}}", s.inv(X.T * X) * X.T * u)
chance = s.define_indexed("q", 1 / (1 + s.exp(-x[i].T * beta)), i)
loss = t.Defined(r"\ell", (a - b) ** 2, (), (a, b))
f, T = s.density("f", a, theta), s.function("T", a)

FORMULAS = [
    t.Number(Fraction(5, 4)),
    2 * t.Pi() * n,
    a - (b - theta),
    -a * b,
    -(a * b),
    a * -b,
    -(a / b),
    a / (b * theta),
    (a / b) * theta,
    a * (b * theta),
    t.Group(a * b) * theta,
    t.Group(a + b) + theta,
    a * 2 * 3,
    (a**b) ** theta,
    a ** (b**theta),
    a**-1 * b,
    s2**2 + rss * sigma**2,
    (A * B).T * s.inv(A).T * s.inv(A.T),
    A * (u.T * v),
    A ** Fraction(1, 2),
    fit,
    chance[i] * y[j] * w[i, j] * z1[i] * y[1] * y[n] * w[1, 12],
    x[i].T * beta + x[i, k] * t.Entry(beta, (k,)),
    t.Entry(A * B, (i, j)),
    t.Entry(B, (i, j)),
    t.Applied(loss, (theta, a + 1)),
    loss * (a + b),
    s.identity(n) - s.ones(n) * s.ones(n).T / n,
    s.zeros(n, p1),
    s.identity(p + p1),
    s.delta(i, j) * w[i, j],
    s.exp(a) * s.log(b) * s.sqrt(sigma) * abs(a) * s.factorial(y[i]),
    s.log(a) ** 2,
    s.log(a / b) * theta,
    s.exp(a / b) ** 2,
    t.Call("gamma", a) * s.normal_cdf(a) * s.normal_pdf(b),
    s.tr(A) * s.det(A) * s.rank(X) * s.norm(u) ** 2,
    s.diag(u),
    s.blocks([[A, u], [v.T, 0]]),
    s.total(y[i], i) * a,
    a * s.total(y[i] * s.total(w[i, j], j), i),
    s.total(y[i], i) * s.total(y[i], i),
    s.total(y[i], i) / n,
    t.Sum(w[i, j], (i, j), (i < j,)),
    t.Sum(w[i, j], (i, j), (i != j,)),
    t.Sum(w[i, j], (j,), (j != i,)) + y[i],
    t.Sum(w[i, j], (j,), (j < i,)),
    t.Sum(w[i, j], (i, j)),
    s.product(a ** y[i], i),
    t.Entrywise(y[i], (i,)),
    t.Entrywise(w[i, j] + 1, (i, j)),
    s.partial(chance[i], beta),
    s.partial(a * b, a, a),
    s.partial(a * b, a, b) * theta,
    s.partial(s.log(sigma), sigma**2, sigma**2),
    s.partial(beta.T * beta, beta, beta.T),
    t.At(s.partial(a * b, a), (a, b), (theta, t.ZERO)),
    t.Integral(T * f, a),
    s.E(u, X) + s.E(a * u),
    s.Var(a + b) * s.Cov(a, b, theta) * s.E(a + b) ** 2,
]
STATEMENTS = [
    *(t.Relation(sign, a, b) for sign in ("=", "!=", "<", "<=", ">", ">=", "->p", "->d")),
    t.Relation("->d", u, t.Distribution("normal", (t.ZERO, A))),
    *(t.Property(a, word) for word in t.ENTRY_PROPERTIES),
    *(t.Property(A, word) for word in t.MATRIX_PROPERTIES),
    *(
        t.Distributed(y[i], t.Distribution(family, (theta, b)[: len(names)]), (X,), True)
        for family, names in t.FAMILIES.items()
        if family not in ("finite", "mean", "density")
    ),
    t.Distributed(a, t.Distribution("finite", (t.ONE, b, t.ZERO, 1 - b))),
    t.Distributed(a, t.Distribution("density", (f,))),
    t.Draws((y[i],), True),
    t.Draws((x[i], y[i]), False, (a,)),
    t.Independent((a, u, y)),
    t.Regularity(),
    t.ForAll(t.Relation("=", X * beta, t.ZERO), (beta,)),
    t.ForAll(t.Relation("=", w[i, j], t.ZERO), (i, j), (i != j,)),
    t.Optimum(loss, a, b, False),
    t.Optimum(-loss, a, b, True),
]
printers = pytest.mark.parametrize("printed", [latex, plain])


@printers
@pytest.mark.parametrize("formula", FORMULAS, ids=plain)
def test_a_formula_reads_back(formula, printed):
    assert read_formula(printed(formula), Scope([formula])) is formula


@printers
@pytest.mark.parametrize("statement", STATEMENTS, ids=plain)
def test_a_statement_reads_back(statement, printed):
    assert read_statements(printed(statement), Scope([statement])) == [statement]


def test_the_examples_have_every_kind_of_node():
    kinds = {each for each in vars(t).values() if isinstance(each, type(t.Written))}
    shown = {type(each) for each in walk(*FORMULAS, *STATEMENTS)}
    assert kinds - shown == {t.Written, t.Unary, t.Repeated, t.Statement}


@pytest.mark.parametrize("tree", FORMULAS + STATEMENTS, ids=plain)
def test_a_printed_worksheet_declares_the_same_letters(tree):
    statement = tree if isinstance(tree, t.Statement) else t.Relation("=", tree, tree)
    setting, working = as_worksheet([], [(statement, "a reason")])
    report = read_work(working, setting)
    assert not report.error, setting
    assert [(line.tree, line.reason) for line in report.lines] == [(statement, "a reason")]


def random_formula(rng, depth):
    if not depth:
        return rng.choice([a, b, sigma, s2, y[i], w[i, j], t.written(2), u, v, A, B, x[i].T * beta])
    one, two = (random_formula(rng, rng.randrange(depth)) for _ in range(2))
    makers = [
        *(lambda: one + two, lambda: one - two, lambda: one / two, lambda: one**two),
        *[lambda: one * two] * 4,
        *(lambda: -one, lambda: one.T, lambda: one**-1, lambda: s.log(one), lambda: s.exp(one)),
        *(lambda: s.sqrt(one), lambda: abs(one), lambda: s.tr(one), lambda: s.factorial(one)),
        *(lambda: t.Sum(one, (i,)), lambda: t.Product(one, (j,)), lambda: s.E(one, X)),
        *(lambda: t.Derivative(one, (a,)), lambda: t.At(one, (a,), (two,))),
    ]
    try:
        return rng.choice(makers)()
    except NotationError:
        return one


@printers
def test_random_formulas_read_back(printed):
    rng = random.Random(12)
    for _ in range(400):
        formula = random_formula(rng, 5)
        assert read_formula(printed(formula), Scope([formula])) is formula, printed(formula)
