"""Every single step of the derivations of least squares is proved, for all sizes."""

from itertools import pairwise

import pytest

from lib.symbolic import (
    Cov,
    E,
    Var,
    blocks,
    check,
    dimensions,
    equal,
    gradient,
    identity,
    inv,
    matrix,
    ones,
    scalar,
    symmetric,
    tr,
    vector,
    zeros,
)

n, p, q = dimensions("n p q")
X, Z, Y = matrix("X", n, p, "random"), matrix("Z", n, q, "random"), vector("Y", n, "random")
a, b, D, W = vector("a", p), vector("b", p), matrix("D", p, n, "constant"), matrix("W", n, n)
e, beta, gamma = vector("e", n, "random"), vector("beta", p, "constant"), vector("g", q, "constant")
sigma = scalar("sigma", positive=True, kind="constant")
I, one = identity(n), ones(n)
G = inv(X.T * X)
P = X * G * X.T
M, MZ, C = I - P, I - Z * inv(Z.T * Z) * Z.T, I - one * one.T / n
bhat = G * X.T * Y
ehat = Y - X * bhat

LINEAR = [equal(Y, X * beta + e)]
EXOGENOUS = [*LINEAR, equal(E(e, X), 0)]
SPHERICAL = [*EXOGENOUS, equal(Var(e, X), sigma**2 * I)]
LONG = [equal(Y, X * beta + Z * gamma + e), equal(E(e, X, Z), 0)]

A11, A12, A21, A22 = (
    matrix(f"A_{i}{j}", rows, columns)
    for i, rows in enumerate((p, q), 1)
    for j, columns in enumerate((p, q), 1)
)
A = blocks([[A11, A12], [A21, A22]])
B12, B21, B22 = inv(A11) * A12, A21 * inv(A11), A22 - A21 * inv(A11) * A12
TOP = inv(A11) + B12 * inv(B22) * B21
B = blocks([[TOP, -B12 * inv(B22)], [-inv(B22) * B21, inv(B22)]])

XZ, S = blocks([[X, Z]]), inv(Z.T * M * Z)
GRAM_INVERSE = blocks(
    [[G + G * X.T * Z * S * Z.T * X * G, -G * X.T * Z * S], [-S * Z.T * X * G, S]]
)


def square(v):
    return v.T * v


DERIVATIONS = {
    "gradient of the sum of squares": (
        [],
        [
            gradient(square(Y - X * b), b),
            gradient(Y.T * Y - 2 * b.T * X.T * Y + b.T * X.T * X * b, b),
            -2 * X.T * Y + 2 * X.T * X * b,
        ],
    ),
    "solving the normal equations": ([equal(X.T * (Y - X * b), 0)], [b, G * X.T * X * b, bhat]),
    "completing the square": (
        [],
        [
            square(Y - X * b),
            square(ehat + X * (bhat - b)),
            square(ehat) + 2 * (bhat - b).T * X.T * ehat + square(X * (bhat - b)),
            square(ehat) + (bhat - b).T * X.T * X * (bhat - b),
        ],
    ),
    "the projection is unique": (
        [symmetric(W), equal(W * X, X), equal(P * W, W)],
        [W, P * W, (W * P).T, (W * X * G * X.T).T, P.T, P],
    ),
    "Pythagoras": (
        [],
        [
            square(Y),
            square(P * Y + M * Y),
            square(P * Y) + square(M * Y),
            Y.T * P * Y + Y.T * M * Y,
        ],
    ),
    "residuals sum to zero": (
        [equal(X * a, one)],
        [
            one.T * ehat,
            (X * a).T * M * Y,
            a.T * (M * X).T * Y,
            0,
        ],
    ),
    "centring": (
        [],
        [
            C * C,
            I - 2 * one * one.T / n + one * (one.T * one) * one.T / n**2,
            C,
            I - one * inv(one.T * one) * one.T,
        ],
    ),
    "total sum of squares": (
        [equal(X * a, one)],
        [square(C * Y), square(C * P * Y) + square(ehat)],
    ),
    "unbiasedness": (
        EXOGENOUS,
        [
            E(bhat),
            E(E(bhat, X)),
            E(E(G * X.T * (X * beta + e), X)),
            E(beta + G * X.T * E(e, X)),
            E(beta),
            beta,
        ],
    ),
    "the sandwich": (
        EXOGENOUS,
        [
            Var(bhat, X),
            E((bhat - beta) * (bhat - beta).T, X),
            E(G * X.T * e * e.T * X * G, X),
            G * X.T * E(e * e.T, X) * X * G,
            G * X.T * Var(e, X) * X * G,
        ],
    ),
    "its collapse": (
        SPHERICAL,
        [
            G * X.T * Var(e, X) * X * G,
            G * X.T * (sigma**2 * I) * X * G,
            sigma**2 * G * X.T * X * G,
            sigma**2 * G,
        ],
    ),
    "total variance": (EXOGENOUS, [Var(bhat), E(Var(bhat, X)) + Var(E(bhat, X)), E(Var(bhat, X))]),
    "the trace trick": (
        LINEAR,
        [
            square(ehat),
            square(M * e),
            e.T * M * e,
            tr(e.T * M * e),
            tr(M * e * e.T),
        ],
    ),
    "the trace of M": (
        [],
        [
            tr(M),
            tr(I) - tr(P),
            n - tr(G * X.T * X),
            n - tr(identity(p)),
            n - p,
        ],
    ),
    "the bias of the mean square": (
        SPHERICAL,
        [
            E(square(ehat) / n, X),
            E(tr(M * e * e.T), X) / n,
            tr(E(M * e * e.T, X)) / n,
            tr(M * E(e * e.T, X)) / n,
            sigma**2 * tr(M) / n,
            sigma**2 * (n - p) / n,
        ],
    ),
    "s squared is unbiased": (
        SPHERICAL,
        [
            E(square(ehat) / (n - p)),
            E(E(square(ehat), X)) / (n - p),
            sigma**2,
        ],
    ),
    "Gauss-Markov": (
        [*SPHERICAL, equal(D * X, 0)],
        [
            Var((G * X.T + D) * Y, X),
            sigma**2 * (G * X.T + D) * (G * X.T + D).T,
            sigma**2 * (G + G * (D * X).T + D * X * G + D * D.T),
            Var(bhat, X) + sigma**2 * D * D.T,
        ],
    ),
    "estimate and residual are uncorrelated": (
        SPHERICAL,
        [
            Cov(bhat, ehat, X),
            Cov(G * X.T * e, M * e, X),
            G * X.T * Var(e, X) * M,
            sigma**2 * G * X.T * M,
            0,
        ],
    ),
    "omitted variable": (
        LONG,
        [
            E(bhat, X, Z),
            E(beta + G * X.T * Z * gamma + G * X.T * e, X, Z),
            beta + G * X.T * Z * gamma,
        ],
    ),
    "partitioned inverse on the right": (
        [],
        [
            A * B,
            blocks(
                [
                    [A11 * TOP - A12 * inv(B22) * B21, (A12 - A11 * B12) * inv(B22)],
                    [A21 * TOP - A22 * inv(B22) * B21, (A22 - A21 * B12) * inv(B22)],
                ]
            ),
            blocks([[identity(p), zeros(p, q)], [zeros(q, p), identity(q)]]),
            identity(p + q),
        ],
    ),
    "partitioned inverse on the left": ([], [B * A, identity(p + q), inv(A) * A]),
    "Frisch-Waugh-Lovell": (
        [],
        [
            inv(XZ.T * XZ) * XZ.T * Y,
            inv(blocks([[X.T * X, X.T * Z], [Z.T * X, Z.T * Z]])) * blocks([[X.T * Y], [Z.T * Y]]),
            GRAM_INVERSE * blocks([[X.T * Y], [Z.T * Y]]),
            blocks([[G * X.T * (Y - Z * S * Z.T * M * Y)], [S * Z.T * M * Y]]),
            blocks([[inv(X.T * MZ * X) * X.T * MZ * Y], [S * Z.T * M * Y]]),
        ],
    ),
    "the scaled sampling error": (
        LINEAR,
        [bhat - beta, G * X.T * e, inv(X.T * X / n) * (X.T * e / n)],
    ),
}


@pytest.mark.parametrize("name", DERIVATIONS)
def test_each_step_and_the_whole_are_proved(name):
    given, lines = DERIVATIONS[name]
    for number, sides in enumerate([*pairwise(lines), (lines[0], lines[-1])], 1):
        verdict = check(*sides, given)
        assert (verdict.status, verdict.general) == ("proved", True), (number, verdict.reason)


@pytest.mark.parametrize(
    ("lhs", "rhs", "given"),
    [
        (one.T * ehat, 0, []),
        (E(bhat, X), beta, LINEAR),
        (E(bhat), beta, [*LINEAR, equal(E(e), 0)]),
        (E(G * X.T * e), G * X.T * E(e), []),
        (E(X), X, EXOGENOUS),
        (E(e, X), e, []),
        (Var(bhat), sigma**2 * G, SPHERICAL),
        (Var(bhat, X), E((bhat - beta) * (bhat - beta).T, X), LINEAR),
        (Var(bhat, X), sigma**2 * G, [*EXOGENOUS, equal(Var(e, X), W)]),
        (Cov(bhat, ehat, X), 0, EXOGENOUS),
        (E(square(ehat) / n, X), sigma**2, SPHERICAL),
        (E(square(e) / (n - p), X), sigma**2, SPHERICAL),
        (E(square(e) ** 2, X), E(square(e), X) ** 2, SPHERICAL),
        (Var((G * X.T + D) * Y, X), sigma**2 * (G + D * D.T), SPHERICAL),
        (E(bhat, X, Z), beta, LONG),
        (E(bhat, X), beta + G * X.T * Z * gamma, LONG),
    ],
)
def test_a_step_that_lacks_its_assumption_is_refuted(lhs, rhs, given):
    assert check(lhs, rhs, given).status == "refuted"


def test_iterated_expectations_are_reported_only_when_used():
    assert "iterated expectations" in check(E(bhat), beta, EXOGENOUS).rules
    assert "iterated expectations" not in check(E(bhat, X), beta, EXOGENOUS).rules


def test_an_outcome_tied_to_the_error_does_not_count_as_fixed():
    assert not check(E(Y, X), Y, [equal(Y - X * beta, e)])
    assert not check(E(Y, X), Y, [equal(e, Y - X * beta)])
    assert not check(E(Y, X), Y, LINEAR)
