"""A catalogue of identities in plain SymPy, and the soundness of the prover without the search."""

from random import Random

import pytest
import sympy as sp
from sympy import (
    BlockMatrix,
    Identity,
    MatMul,
    MatPow,
    MatrixSymbol,
    OneMatrix,
    Q,
    Trace,
    ZeroMatrix,
)
from sympy import Determinant as det
from sympy import Inverse as inv

from lib.symbolic import check
from lib.symbolic.matrices import prove, rewriting, search
from lib.symbolic.nodes import ConstantMatrix, Gradient, RandomMatrix, covariance, expectation
from lib.symbolic.protocol import Budget, Claim, Undecided

MUTANTS, RANDOM_CLAIMS = 10, 80

n, p, q = sp.symbols("n p q", integer=True, positive=True)
s, k, i = sp.Symbol("s"), sp.Symbol("k", positive=True), sp.Symbol("i", integer=True)
A, B, L = (MatrixSymbol(name, n, n) for name in "ABL")
X, W, Z = MatrixSymbol("X", n, p), MatrixSymbol("W", n, p), MatrixSymbol("Z", n, q)
y, u, v = (MatrixSymbol(name, n, 1) for name in "yuv")
x, c, R = MatrixSymbol("x", p, 1), MatrixSymbol("c", q, 1), MatrixSymbol("R", q, p)
e, beta = RandomMatrix("e", n, 1), ConstantMatrix("beta", p, 1)
I, O, one = Identity(n), ZeroMatrix(n, n), OneMatrix(n, 1)
K = sp.ImmutableMatrix(2, 2, sp.symbols("k1:5"))


def eq(lhs, rhs):
    return sp.Eq(lhs, rhs, evaluate=False)


def fit(regressors, outcome=y):
    return inv(regressors.T * regressors) * regressors.T * outcome


def hat(*columns):
    regressors = BlockMatrix([columns]) if columns[1:] else columns[0]
    return regressors * inv(regressors.T * regressors) * regressors.T


G, M, ridge = inv(X.T * X), I - hat(X), inv(X.T * X + k * Identity(p))
restricted = fit(X) - G * R.T * inv(R * G * R.T) * (R * fit(X) - c)
rss = (y - X * x).T * (y - X * x)
SPHERICAL = eq(expectation(e, X), 0), eq(covariance(e, e, X), k * I)

IDENTITIES = {
    "GLS whitens": (
        fit(inv(L) * X, inv(L) * y),
        inv(X.T * inv(A) * X) * X.T * inv(A) * y,
        eq(A, L * L.T),
    ),
    "push-through": (inv(X.T * X + s * Identity(p)) * X.T, X.T * inv(X * X.T + s * I)),
    "ridge shrinks OLS": (ridge * X.T * y, inv(Identity(p) + k * G) * fit(X)),
    "ridge degrees of freedom": (Trace(X * ridge * X.T), p - k * Trace(ridge)),
    "2SLS just identified": (fit(hat(W) * X), inv(W.T * X) * W.T * y),
    "Sherman-Morrison": (
        inv(A + u * v.T),
        inv(A) - inv(A) * u * v.T * inv(A) / (1 + Trace(v.T * inv(A) * u)),
    ),
    "leave one out": (
        inv(X.T * X - x * x.T) * (X.T * y - s * x),
        fit(X) - G * x * inv(Identity(1) - x.T * G * x) * (s * Identity(1) - x.T * fit(X)),
    ),
    "restrictions hold": (R * restricted, c),
    "restricted least squares needs no pivot": (
        BlockMatrix([[Identity(p), ZeroMatrix(p, q)]])
        * inv(BlockMatrix([[X.T * X, R.T], [R, ZeroMatrix(q, q)]]))
        * BlockMatrix([[X.T * y], [c]]),
        restricted,
    ),
    "Hua": (A - inv(inv(A) + inv(inv(B) - A)), A * B * A),
    "negative powers": (MatMul(MatPow(A, -2), MatPow(A, 3)), A),
    "inverse of a square product": (inv(A * B), inv(B) * inv(A)),
    "equicorrelation": (
        inv((1 - s) * I + s * OneMatrix(n, n)),
        (I - s / (1 - s + n * s) * one * one.T) / (1 - s),
    ),
    "root n": (sp.sqrt(n) * fit(X, u), inv(X.T * X / n) * X.T * u / sp.sqrt(n)),
    "intercept": (hat(one, X), hat(one) + hat((I - one * one.T / n) * X)),
    "rank of two blocks": (Trace(hat(X, Z)), p + q),
    "orthogonal blocks": (hat(X, Z), hat(X) + hat(Z), eq(X.T * Z, 0)),
    "nested blocks": (hat(X, Z, u), hat(BlockMatrix([[X, Z]]), u)),
    "zero pivots": (inv(BlockMatrix([[O, A], [B, O]])), BlockMatrix([[O, inv(B)], [inv(A), O]])),
    "three by three": (
        inv(BlockMatrix([[I, A, B], [O, I, L], [O, O, I]])),
        BlockMatrix([[I, -A, A * L - B], [O, I, -L], [O, O, I]]),
    ),
    "explicit inverse": (inv(K), K.adjugate() / K.det()),
    "entry of a 1 x 1": ((u.T * A * v)[0, 0], Trace(A * v * u.T)),
    "1 x 1 factors": (u * (v.T * A * y) * u.T, Trace(y.T * A.T * v) * u * u.T),
    "idempotent": ((I - A) * (I - A), I - A, eq(A * A, A)),
    "square and orthogonal": (A * A.T, I, eq(A.T * A, I)),
    "left inverse": ((W - X * G).T * (W - X * G), W.T * W - G, eq(W.T * X, Identity(p))),
    "a zero Gram matrix": (X * x, ZeroMatrix(n, 1), eq(X.T * X * x, 0)),
    "GLS from a factor of the precision": (L * A * L.T, I, eq(L.T * L, inv(A))),
    "symmetric times skew": (Trace(A * B), sp.S.Zero, Q.symmetric(A), eq(B.T, -B)),
    "ridge traces": (k * Trace(inv(X * X.T + k * I)), n - p + k * Trace(ridge)),
    "cancelling a positive scalar": (A, B, eq(k * A, k * B)),
    "Gaussian score": (
        Gradient(-n * sp.log(k) / 2 - Trace(rss) / (2 * k), x),
        X.T * (y - X * x) / k,
    ),
    "derivative of an entry": (sp.Derivative(rss[0, 0], x), -2 * X.T * (y - X * x)),
    "log determinant": (Gradient(sp.log(det(A)), A), inv(A).T),
    "gradient through an inverse": (Gradient(Trace(inv(A) * B), A), -(inv(A) * B * inv(A)).T),
    "gradient of a determinant": (Gradient(det(A), A), det(A) * inv(A).T),
    "gradient of a power": (Gradient(Trace(MatPow(A, -2)), A), -2 * MatPow(A.T, -3)),
    "gradient of a length": (Gradient(sp.sqrt(Trace(u.T * u)), u), u / sp.sqrt(Trace(u.T * u))),
    "gradient of a logarithm": (Gradient(sp.log(Trace(u.T * u)), u), 2 * u / Trace(u.T * u)),
    "gradient of an exponential": (Gradient(sp.exp(Trace(u.T * v)), u), sp.exp(Trace(u.T * v)) * v),
    "gradient through blocks": (Gradient(Trace(BlockMatrix([[A, L], [L, B * A]])), A), I + B.T),
    "gradient through entries": (
        Gradient(Trace(sp.ImmutableMatrix([[Trace(A), 1], [0, Trace(B * A)]])), A),
        I + B.T,
    ),
    "explicit determinant": (MatMul(det(K), A), K.det() * A),
    "rank of two copies": (Trace(Identity(2 * n)) * A, 2 * n * A),
    "row sums by blocks": (
        BlockMatrix([[X, Z]]) * OneMatrix(p + q, 1),
        X * OneMatrix(p, 1) + Z * OneMatrix(q, 1),
    ),
    "column sums by blocks": (
        OneMatrix(1, p + q) * BlockMatrix([[X.T], [Z.T]]),
        OneMatrix(1, p) * X.T + OneMatrix(1, q) * Z.T,
    ),
    "sum of a diagonal": (sp.pi * sp.Sum(A[i, i], (i, 0, n - 1)) * B, sp.pi * Trace(A) * B),
    "entry with an identity": ((u.T * (A + I) * v)[0, 0], Trace(u.T * A * v + u.T * v)),
    "determinant of an identity": (MatMul(det(I), A), A),
    "equal dimensions": (Trace(I) * A, Trace(Identity(p)) * A, eq(n, p)),
    "sum with a constant": (sp.Sum(A[i, i] + 1, (i, 0, n - 1)) * B, (Trace(A) + n) * B),
    "two hypotheses in one": (A * B, (B * A).T, Q.symmetric(A) & Q.symmetric(B)),
    "mean of a function": (
        expectation(sp.exp(Trace(e.T * u)) * u, u),
        expectation(sp.exp(Trace(e.T * u)), u) * u,
    ),
    "mean of a quadratic form": (expectation(e.T * M * e, X), k * (n - p), *SPHERICAL),
    "a quadratic form with a mean": (
        expectation(e.T * M * e, X),
        k * (n - p),
        eq(expectation(e, X), X * beta),
        SPHERICAL[1],
    ),
    "iterated mean": (expectation(fit(X, X * beta + e)), beta, *SPHERICAL),
    "variance of ridge": (
        covariance(ridge * X.T * e, ridge * X.T * e, X),
        k * ridge * X.T * X * ridge,
        *SPHERICAL,
    ),
}

FALLACIES = {
    "a scalar that may be zero": (A, B, eq(s * A, s * B)),
    "a trace that may be zero": (Trace(A) * B, Trace(A) * L, eq(A * B, A * L)),
    "inverse of a rectangular product": (X * inv(W.T * X) * W.T, I),
    "tall and orthonormal": (X * X.T, I, eq(X.T * X, Identity(p))),
    "idempotent but oblique": (A.T, A, eq(A * A, A)),
    "projections commute": (
        A * B,
        B * A,
        *(h for S in (A, B) for h in (eq(S * S, S), Q.symmetric(S))),
    ),
    "product of symmetric matrices": ((A * B).T, A * B, Q.symmetric(A), Q.symmetric(B)),
    "nilpotent": (A, O, eq(A * A, O)),
    "true up to size 2": ((A * B - B * A) ** 2 * L, L * (A * B - B * A) ** 2),
    "errors are uncorrelated": (covariance(e, RandomMatrix("w", n, 1), X), 0),
    "outer products commute": (u * v.T, v * u.T),
    "wrong Cholesky factor": (inv(A), inv(L) * inv(L.T), eq(A, L * L.T)),
    "SymPy's derivative of a trace": (Gradient(Trace(rss) / k, x), 0),
    "SymPy's derivative of an entry": (sp.Derivative(rss[0, 0], x), 0),
    "SymPy's derivative of a log determinant": (Gradient(sp.log(det(A)), A), 0),
    "SymPy's variance of a sum": (
        covariance((A + B) * e, (A + B) * e, X),
        k * (A * A.T + 2 * A * B.T + B * B.T),
        *SPHERICAL,
    ),
}


def is_proved_alone(lhs, rhs, *given):
    try:
        prove(Claim(sp.sympify(lhs), sp.sympify(rhs), given), Budget(0.03))
    except Undecided:
        return False
    return True


def is_false(lhs, rhs, *given):
    try:
        return search(Claim(lhs, rhs, given), Budget(0.1), points=8).counterexample is not None
    except Undecided:
        return False


@pytest.mark.parametrize("name", IDENTITIES)
def test_identities_are_proved(name):
    lhs, rhs, *given = IDENTITIES[name]
    assert check(lhs, rhs, given).status == "proved"


@pytest.mark.parametrize("name", FALLACIES)
def test_fallacies_are_refuted_and_the_prover_alone_rejects_them(name):
    lhs, rhs, *given = FALLACIES[name]
    assert check(lhs, rhs, given).status == "refuted"
    assert not is_proved_alone(lhs, rhs, *given)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        (sp.HadamardProduct(A, B), "no rules"),
        (MatPow(A, sp.S.Half), "fractional power"),
        (covariance(X, e), "two column vectors"),
        (sp.Sum(u[i, 0] ** 3, (i, 0, n - 1)), "not a product of matrices"),
        (sp.Sum(u[i, 0], (i, 1, n - 1)), "not a plain sum"),
        (MatMul(*[MatPow(A + B, 8)] * 2), "too large"),
    ],
)
def test_the_prover_alone_refuses_what_it_has_no_rule_for(formula, reason):
    with pytest.raises(Undecided, match=reason):
        prove(Claim(formula, formula), Budget(10))


@pytest.mark.parametrize("limit", ["MAX_TERMS", "MAX_OVERLAPS"])
def test_rewriting_stops_at_its_limits(limit, monkeypatch):
    monkeypatch.setattr(rewriting, limit, 1)
    with pytest.raises(Undecided, match="too large"):
        prove(Claim(*IDENTITIES["Hua"]), Budget(10))


@pytest.mark.parametrize(
    "claim",
    [
        (expectation(beta * u.T), beta * expectation(u.T), eq(beta, X.T * u)),
        (expectation(beta * e.T), beta * expectation(e.T), eq(beta, X.T * e)),
        (expectation(X.T * expectation(e, X)), expectation(X.T * e), eq(W, X + u * x.T)),
        (expectation(W, X), W, eq(expectation(e), 0), eq(expectation(e, Z), Z * c), eq(W, Z * R)),
    ],
)
def test_the_search_never_varies_what_the_prover_holds_fixed(claim):
    lhs, rhs, *given = claim
    assert search(Claim(lhs, rhs, tuple(given)), Budget(10)).counterexample is None


def slips(expr):
    """Yield what a hurried student might write in place of this node."""
    if isinstance(expr, sp.MatrixExpr):
        yield from (-expr, s * expr)
        yield from (other for other in (A, B, X, W, u, v) if other.shape == expr.shape)
        if expr.is_square:
            yield from (sp.Transpose(expr), inv(expr), Identity(expr.rows), MatMul(expr, expr))
        if isinstance(expr, MatMul):
            yield from (MatMul(*expr.args[:i], *expr.args[i + 1 :]) for i in range(len(expr.args)))
        if isinstance(expr, MatMul | sp.MatAdd):
            yield from (expr.args[0], expr.func(*expr.args[::-1]))
    else:
        yield from (expr + 1, -expr, n, p)


def mutate(expr, random):
    """Make one slip at a random place, or raise ValueError or TypeError if it does not fit."""
    if isinstance(expr, BlockMatrix):
        grid = expr.blocks.tolist()
        row = random.choice(grid)
        j = random.randrange(len(row))
        row[j] = mutate(row[j], random)
        return BlockMatrix(grid)
    branches = sp.Add | sp.Mul | sp.Transpose | Trace | inv | Gradient
    is_moment = isinstance(expr.args[-1:] and expr.args[-1], sp.Tuple) and not expr.has(K)
    if (isinstance(expr, branches) or is_moment) and random.random() < 0.75:
        args = list(expr.args)
        i = random.randrange(len(args)) if isinstance(expr, sp.Add | sp.Mul) else 0
        args[i] = mutate(args[i], random)
        return expr.func(*args)
    slip = random.choice(list(slips(expr)))
    if getattr(slip, "shape", ()) != getattr(expr, "shape", ()):
        raise ValueError
    return slip


@pytest.mark.parametrize("name", IDENTITIES)
def test_the_prover_alone_accepts_no_false_mutant(name):
    random, refuted = Random(name), 0
    lhs, rhs, *given = IDENTITIES[name]
    for _ in range(MUTANTS):
        sides = [lhs, rhs]
        side = random.randrange(2)
        try:
            sides[side] = mutate(sides[side], random)
        except (ValueError, TypeError):
            continue
        if is_false(*sides, *given):
            refuted += 1
            assert not is_proved_alone(*sides, *given), sides
    assert refuted


def random_matrix(random, rows, columns, depth):
    """Build any expression of the given shape."""
    if depth == 0:
        symbols = [
            S for T in (A, B, X, u, v, x, one) for S in (T, T.T) if S.shape == (rows, columns)
        ]
        return random.choice(symbols + [Identity(rows)] * (rows == columns))
    inner = random.choice([n, p, 1])
    left = random_matrix(random, rows, inner, depth - 1)
    product = MatMul(left, random_matrix(random, inner, columns, random.randrange(depth)))
    other = random_matrix(random, rows, columns, depth - 1)
    trace = Trace(random_matrix(random, inner, inner, depth - 1))
    choices = [product, product, sp.MatAdd(product, other), MatMul(trace, other)]
    return random.choice(choices + [inv(sp.MatAdd(product, other))] * (rows == columns))


def test_whatever_the_prover_accepts_under_a_random_hypothesis_is_true():
    random, accepted = Random(0), 0
    for _ in range(RANDOM_CLAIMS):
        shape = random.choice([(n, n), (n, 1), (1, 1), (n, p)])
        a, b, other = (random_matrix(random, *shape, random.randint(0, 2)) for _ in range(3))
        left = random_matrix(random, shape[1], shape[0], 1)
        lhs, rhs = (
            MatMul(left, a),
            random.choice([MatMul(left, b), MatMul(left, other), MatMul(b.T, left.T)]),
        )
        if is_proved_alone(lhs, rhs, eq(a, b)):
            accepted += 1
            assert not is_false(lhs, rhs, eq(a, b)), (lhs, rhs, a, b)
    assert accepted > RANDOM_CLAIMS / 4
