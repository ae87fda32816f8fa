import pytest
import sympy as sp

from lib.symbolic import (
    Cov,
    E,
    NotationError,
    ShapeError,
    Var,
    blocks,
    check,
    define,
    dimensions,
    equal,
    explicit,
    gradient,
    group,
    identity,
    indexed,
    inv,
    matrix,
    ones,
    scalar,
    scalars,
    symmetric,
    tr,
    underbrace,
    vector,
)

n, p, q = dimensions("n p q")
X, Z, A = matrix("X", n, p), matrix("Z", n, q), matrix("A", n, n)
e, beta = vector("epsilon", n, kind="random"), vector("beta", p, kind="constant")
P = define("P", X * inv(X.T * X) * X.T)


@pytest.mark.parametrize(
    ("formula", "tex"),
    [
        (scalar("beta_1"), r"\beta_{1}"),
        (vector(r"\hat\beta", p).T, r"\hat\beta^{\top}"),
        (scalar("RSS"), r"\mathrm{RSS}"),
        (scalar("s^2") ** 2, "(s^{2})^{2}"),
        (P.definition, r"P = X (X^{\top} X)^{-1} X^{\top}"),
        (tr(identity(n) - P), r"\operatorname{tr}(I_{n} - P)"),
        (ones(n).T * e, r"\mathbf{1}_{n}^{\top} \epsilon"),
        (group(A * A) * A, "(A A) A"),
        (A * underbrace(P * X, X), r"A \underbrace{P X}_{X}"),
        (A * underbrace(P - P, "zero"), r"A (\underbrace{P - P}_{\text{zero}})"),
        (blocks([[X, Z]]), r"\begin{bmatrix} X & Z \end{bmatrix}"),
        (E(e, X), r"\mathbb{E}[\epsilon \mid X]"),
        (Var(e), r"\mathbb{V}[\epsilon]"),
        (Cov(e, P * e, X, Z), r"\operatorname{Cov}[\epsilon, P \epsilon \mid X, Z]"),
        (equal(E(e, X), 0), r"\mathbb{E}[\epsilon \mid X] = 0"),
        (symmetric(A), r"A \text{ symmetric}"),
    ],
)
def test_display(formula, tex):
    assert formula.tex == tex


@pytest.mark.parametrize(
    "clash",
    [
        lambda: X.T * matrix("X", n, q),
        lambda: P * matrix("P", n, n),
        lambda: P * define("P", A),
        lambda: P * matrix("X", n, q),
        lambda: define("X", 2 * X),
        lambda: beta + vector(r"\beta", p),
        lambda: e + vector("epsilon", n),
        lambda: identity(n) + define("I_n", A),
        lambda: scalar("X") * X.expr,
    ],
)
def test_one_letter_never_stands_for_two_things(clash):
    with pytest.raises(NotationError, match="two different things"):
        clash()


def test_a_definition_that_is_run_again_is_the_same_letter():
    assert check(P * define("P", X * inv(X.T * X) * X.T), P)


def test_blocks_multiply_like_entries():
    both = blocks([[X, Z]])
    assert check(both.T * both, blocks([[X.T * X, X.T * Z], [Z.T * X, Z.T * Z]]))
    assert check(both * blocks([[identity(p), 0], [0, identity(q)]]), both)


def test_explicit_matrices_are_checked_but_not_in_general():
    S, T = explicit("s", 2, 2), explicit("t", 2, 2)
    verdict = check((S * T).T, T.T * S.T)
    assert verdict
    assert not verdict.general
    assert check(S * T, T * S).status == "refuted"


def test_moments_and_gradients_reach_the_checker():
    assert check(E(X.T * e, X), 0, given=[equal(E(e, X), 0)])
    assert check(Var(X.T * e, X), X.T * Var(e, X) * X)
    assert check(gradient(beta.T * X.T * X * beta, beta), 2 * X.T * X * beta)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: blocks([[X], [Z]]), ShapeError, "X is n × p, Z is n × q"),
        (lambda: blocks([X, Z]), ShapeError, "rows"),
        (lambda: blocks([[X, 0]]), ShapeError, "no size"),
        (lambda: matrix("W", 2.5, p), ShapeError, "whole number"),
        (lambda: matrix("W", 0, p), ShapeError, "positive"),
        (lambda: explicit("w", n, 2), ShapeError, "numbers"),
        (lambda: symmetric(X), ShapeError, "not square"),
        (lambda: equal(X, Z), ShapeError, "same shape"),
        (lambda: Var(X), ShapeError, "column vector"),
        (lambda: gradient(X * beta, beta), ShapeError, "scalar"),
        (lambda: vector("\beta", p), NotationError, "an r before"),
        (lambda: scalars("\theta \nu"), NotationError, "an r before"),
        (lambda: matrix(X, n, p), NotationError, "in quotes"),
        (lambda: define(X.T * X, "S"), NotationError, "in quotes"),
        (lambda: dimensions(3), NotationError, "in quotes"),
        (lambda: scalar("s", postive=True), NotationError, "no assumption called postive"),
        (lambda: indexed("y", n, postive=True), NotationError, "no assumption called postive"),
        (lambda: gradient(tr(P), 2 * X), NotationError, "matrix letter"),
        (lambda: vector("w", p, kind="fixed"), NotationError, "constant"),
        (lambda: E(e, P), NotationError, "Condition on letters"),
    ],
)
def test_mistakes_are_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()


def test_scalars_are_real_and_take_assumptions():
    a, b = scalars("a, b", positive=True)
    assert (a.expr, b.expr) == sp.symbols("a b", positive=True)
    assert scalar("c").expr.is_real


def test_a_name_with_a_sign_in_it_is_bracketed():
    assert (scalar(r"n - \nu") * X).tex == r"(n - \nu) X"


def test_ones_are_labelled_like_an_identity():
    assert ones(p + q).tex == r"\mathbf{1}_{p + q}"


def test_an_underbrace_reads_as_text():
    assert repr(underbrace(X.T * X, "Gram")) == "{X' X: Gram}"
