"""What `check` reports, and how it refuses."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy as sp
from sympy import BlockMatrix, Identity, Inverse, MatMul, MatrixSymbol, Q, Trace, ZeroMatrix

from lib.symbolic import (
    Derivation,
    E,
    NotationError,
    ShapeError,
    StepError,
    check,
    define,
    equal,
    matrix,
    positive_semidefinite,
    scalar,
)

n, p = sp.symbols("n p", integer=True, positive=True)
s = sp.Symbol("s")
A, B, X = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n), MatrixSymbol("X", n, p)
u, a = MatrixSymbol("u", n, 1), MatrixSymbol("a", p, 1)
I = Identity(n)
M = I - X * Inverse(X.T * X) * X.T


def eq(lhs, rhs):
    return sp.Eq(lhs, rhs, evaluate=False)


def test_a_proof_lists_its_inverses_and_the_divisors_that_may_be_zero():
    assert {x.doit() for x in check(Trace(M) / (n - p), 1).assumed} == {X.T * X, n - p}


def test_a_block_inverse_assumes_no_pivot():
    blocks = BlockMatrix([[A, B], [B, A]])
    assert check(MatMul(Inverse(blocks), blocks), Identity(2 * n)).assumed == (blocks,)


def test_an_explicit_size_is_not_general():
    S = MatrixSymbol("S", 2, 2)
    verdict = check(Trace(S + S.T), 2 * Trace(S))
    assert (verdict.status, verdict.general) == ("proved", False)
    assert check(
        BlockMatrix([[u.T * u, u.T], [u, A]]).T, BlockMatrix([[u.T * u, u.T], [u, A.T]])
    ).general


def test_a_counterexample_is_small_meets_the_hypotheses_and_holds_up_in_sympy():
    k = sp.Symbol("k", negative=True)
    example = check(k * A * B, k * B * A, [Q.symmetric(A), eq(B * B, B)]).counterexample
    a, b, k = (example.values[symbol] for symbol in (A, B, k))
    assert (a.T, b * b) == (a, b)
    assert k < 0
    assert example.lhs == k * a * b != k * b * a == example.rhs
    assert example.values[n] <= 3
    assert max(abs(a)) <= 4


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        (M * X, 0),
        (0.0, M * X),
        (u.T * u, Trace(u * u.T)),
        (0.1 * A + 0.25 * A, sp.Rational(7, 20) * A),
        (A / (s - 1) - A / (s + 1), 2 * A / (s**2 - 1)),
        (sp.Matrix([[s, 1]]) * sp.Matrix([1, s]), 2 * s),
    ],
)
def test_numbers_scalars_and_explicit_matrices_are_read_as_meant(lhs, rhs):
    assert check(lhs, rhs)


@pytest.mark.parametrize(("lhs", "rhs"), [(X, X.T), (a.T * X.T * M, ZeroMatrix(1, 1)), (I, 1)])
def test_sides_of_different_shapes_are_refused(lhs, rhs):
    with pytest.raises(ShapeError, match="Cannot equate"):
        check(lhs, rhs)


@pytest.mark.parametrize(
    ("lhs", "rhs", "given"),
    [
        (MatMul(Inverse(M), M), I, []),
        (A, A, [eq(A, I), eq(A, 2 * I)]),
        (X, X, [Q.invertible(X.T * X), Q.positive_definite(X * X.T), n > p]),
        (MatMul(sp.Pow(Trace(M * X * X.T), -1), A), A, []),
    ],
)
def test_a_claim_about_nothing_is_undecided_with_its_reason(lhs, rhs, given):
    verdict = check(lhs, rhs, given, seconds=2)
    assert verdict.status == "undecided"
    assert "The checker says" in repr(verdict)


@pytest.mark.parametrize(
    ("lhs", "rhs", "given", "reason"),
    [
        (Trace(A), Trace(MatrixSymbol("A", p, p)), [], "two different things"),
        (A, A, [eq(X, A)], "n × p"),
        (A, A, [sp.Eq(A, 0)], "already made this False"),
        (A, A, [Q.symmetric(X)], "square"),
        (A, A, [Q.upper_triangular(A)], "cannot read"),
        (A, A, [sp.Or(s > 1, s < -1)], "cannot read"),
        (A, A, [A], "states nothing"),
        (A, None, [], "states nothing"),
        (equal(A, B), [Q.symmetric(A)], [], "given="),
        (sp.Symbol("r", irrational=True) * A, A, [], "irrational"),
        (sp.HadamardProduct(A, B), A, [], "HadamardProduct"),
        (A**n, A**n, [], "whole powers"),
        (sp.oo * A, A, [], "cannot read"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(lhs, rhs, given, reason):
    with pytest.raises(NotationError, match=reason):
        check(lhs, rhs, given)


def test_one_statement_may_stand_for_both_sides():
    assert check(equal(A.T, A), given=Q.symmetric(A))
    assert check(positive_semidefinite(A)).status == "refuted"


def test_a_proof_past_its_budget_is_undecided_in_any_thread():
    S = A + B + A.T
    with ThreadPoolExecutor(1) as pool:
        verdict = pool.submit(check, S**40, MatMul(S**20, S**20), seconds=0.05).result()
    assert verdict.status == "undecided"
    assert "smaller step" in verdict.reason


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf")])
def test_the_budget_must_be_positive_and_finite(seconds):
    with pytest.raises(ValueError, match="seconds"):
        check(A, A, seconds=seconds)


def test_determinants_of_products_transposes_and_inverses():
    det, c = sp.Determinant, sp.Symbol("c", positive=True)
    assert check(det(c * A.T * Inverse(B)), c**n * det(A) / det(B))
    assert check(det(c * A), c * det(A)).status == "refuted"
    assert check(det(X.T * X), det(X * X.T)).status == "refuted"


def test_an_orthogonal_matrix():
    assert check(A * A.T, I, [Q.orthogonal(A)])
    assert check(A * A, I, [Q.orthogonal(A)]).status == "refuted"


def test_what_is_too_large_is_undecided_and_can_be_shown():
    doubled, tower = scalar("s"), matrix("A", n, n) + 2 * I
    for _ in range(40):
        doubled = doubled * 2 + doubled**2
    for _ in range(6):
        tower = tower**99
    for lhs in (doubled, tower):
        verdict = check(lhs, 2 * lhs, seconds=1)
        assert not verdict
        assert len(verdict._repr_markdown_()) < 200_000


def test_a_formula_nested_too_deeply_is_undecided():
    nested = matrix("A", n, n)
    for _ in range(2000):
        nested = nested.T
    verdict = check(nested, A)
    assert "nested too deeply" in repr(verdict)


@pytest.mark.parametrize(
    ("lhs", "rhs", "shown"),
    [(1, 2, "1 ≠ 2"), (Trace(Identity(2)), 1, "tr(I_2) = 2 ≠ 1"), (Identity(1), 2, "I_1 = 1 ≠ 2")],
)
def test_a_side_that_is_a_number_is_not_worked_out(lhs, rhs, shown):
    assert repr(check(lhs, rhs)).endswith(f"The two sides differ:\n  {shown}")


def test_a_refuted_verdict_can_be_pickled():
    doubled = define("D", 2 * matrix("A", n, n))
    verdict = check(doubled * doubled, 2 * doubled)
    assert "so that" in repr(verdict)
    assert repr(pickle.loads(pickle.dumps(verdict))) == repr(verdict)


@pytest.mark.parametrize(
    "fail",
    [
        lambda: Derivation(scalar("a")).step(1, "a guess"),
        lambda: check(E(scalar("a")), scalar("a")),
    ],
)
def test_an_error_can_be_pickled(fail):
    with pytest.raises((StepError, NotationError)) as raised:
        fail()
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy)) == (raised.type, str(raised.value))
