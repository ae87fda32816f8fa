"""A catalogue of matrix identities and fallacies, mostly in plain SymPy."""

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

from lib.symbolic import Cov, E, Var, check, equal, exp, gradient, matrix, scalar, vector

n, p, q = sp.symbols("n p q", integer=True, positive=True)
s, k, i = sp.Symbol("s"), sp.Symbol("k", positive=True), sp.Symbol("i", integer=True)
A, B, L = (MatrixSymbol(name, n, n) for name in "ABL")
X, W, Z = MatrixSymbol("X", n, p), MatrixSymbol("W", n, p), MatrixSymbol("Z", n, q)
y, u, v = (MatrixSymbol(name, n, 1) for name in "yuv")
x, c, R = MatrixSymbol("x", p, 1), MatrixSymbol("c", q, 1), MatrixSymbol("R", q, p)
# Plain SymPy cannot say what is random.
D, e, beta = matrix("D", n, p, "random"), vector("e", n, "random"), vector("beta", p, "constant")
r, k0 = vector("r", n, "random"), scalar("k", positive=True, kind="constant")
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
C = matrix("C", n, n, "constant")
MD, RIDGE = I - D * (D.T * D) ** -1 * D.T, (D.T * D + k0 * Identity(p)) ** -1
SPHERICAL = equal(E(e, D), 0), equal(Var(e, D), k0 * I)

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
        gradient(-n * sp.log(k) / 2 - Trace(rss) / (2 * k), x),
        X.T * (y - X * x) / k,
    ),
    "derivative of an entry": (sp.Derivative(rss[0, 0], x), -2 * X.T * (y - X * x)),
    "log determinant": (gradient(sp.log(det(A)), A), inv(A).T),
    "gradient through an inverse": (gradient(Trace(inv(A) * B), A), -(inv(A) * B * inv(A)).T),
    "gradient of a determinant": (gradient(det(A), A), det(A) * inv(A).T),
    "gradient of a power": (gradient(Trace(MatPow(A, -2)), A), -2 * MatPow(A.T, -3)),
    "gradient of a length": (gradient(sp.sqrt(Trace(u.T * u)), u), u / sp.sqrt(Trace(u.T * u))),
    "gradient of a logarithm": (gradient(sp.log(Trace(u.T * u)), u), 2 * u / Trace(u.T * u)),
    "gradient of an exponential": (gradient(sp.exp(Trace(u.T * v)), u), sp.exp(Trace(u.T * v)) * v),
    "gradient through blocks": (gradient(Trace(BlockMatrix([[A, L], [L, B * A]])), A), I + B.T),
    "gradient through entries": (
        gradient(Trace(sp.ImmutableMatrix([[Trace(A), 1], [0, Trace(B * A)]])), A),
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
    "a product of symmetric matrices": (A * B, (B * A).T, Q.symmetric(A), Q.symmetric(B)),
    "mean of a function": (E(exp(e.T * r) * r, r), E(exp(e.T * r), r) * r),
    "mean of a quadratic form": (E(e.T * MD * e, D), k0 * (n - p), *SPHERICAL),
    "a quadratic form with a mean": (
        E(e.T * MD * e, D),
        k0 * (n - p),
        equal(E(e, D), D * beta),
        SPHERICAL[1],
    ),
    "iterated mean": (E((D.T * D) ** -1 * D.T * (D * beta + e)), beta, *SPHERICAL),
    "variance of ridge": (Var(RIDGE * D.T * e, D), k0 * RIDGE * D.T * D * RIDGE, *SPHERICAL),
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
    "errors are uncorrelated": (Cov(e, r, D), 0),
    "outer products commute": (u * v.T, v * u.T),
    "wrong Cholesky factor": (inv(A), inv(L) * inv(L.T), eq(A, L * L.T)),
    "SymPy's derivative of a trace": (gradient(Trace(rss) / k, x), 0),
    "SymPy's derivative of an entry": (sp.Derivative(rss[0, 0], x), 0),
    "SymPy's derivative of a log determinant": (gradient(sp.log(det(A)), A), 0),
    "SymPy's variance of a sum": (
        Var((MD + C) * e, D),
        k0 * (MD**2 + 2 * MD * C.T + C * C.T),
        *SPHERICAL,
    ),
}


@pytest.mark.parametrize("name", IDENTITIES)
def test_identities_are_proved(name):
    lhs, rhs, *given = IDENTITIES[name]
    assert check(lhs, rhs, given).status == "proved"


@pytest.mark.parametrize("name", FALLACIES)
def test_fallacies_are_refuted(name):
    lhs, rhs, *given = FALLACIES[name]
    assert check(lhs, rhs, given).status == "refuted"
