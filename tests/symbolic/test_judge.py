"""What `check` reports, and how it refuses."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy as sp
from sympy import BlockMatrix, Identity, Inverse, MatMul, MatrixSymbol, Q, Trace, ZeroMatrix

from lib.symbolic import check
from lib.symbolic.nodes import Gradient, RandomMatrix, expectation

n, p = sp.symbols("n p", integer=True, positive=True)
s = sp.Symbol("s")
A, B, X = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n), MatrixSymbol("X", n, p)
u, a = MatrixSymbol("u", n, 1), MatrixSymbol("a", p, 1)
I, e, W = Identity(n), RandomMatrix("e", n, 1), MatrixSymbol("W", 30, 30)
M = I - X * Inverse(X.T * X) * X.T


def eq(lhs, rhs):
    return sp.Eq(lhs, rhs, evaluate=False)


def test_a_proof_lists_its_inverses_and_the_divisors_that_may_be_zero():
    assert set(check(Trace(M) / (n - p) / n, 1 / n).assumed) == {X.T * X, n - p}


def test_a_block_inverse_assumes_no_pivot():
    blocks = BlockMatrix([[A, B], [B, A]])
    assert check(MatMul(Inverse(blocks), blocks), Identity(2 * n)).assumed == (blocks,)


def test_an_explicit_size_is_not_general():
    S = MatrixSymbol("S", 2, 2)
    verdict = check(Trace(S), S[0, 0] + S[1, 1])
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
def test_sides_of_different_shapes_are_refuted(lhs, rhs):
    verdict = check(lhs, rhs)
    assert verdict.status == "refuted"
    assert "shape" in verdict.reason


@pytest.mark.parametrize(
    ("lhs", "rhs", "given", "reason"),
    [
        (MatMul(Inverse(M), M), I, [], "no values"),
        (A, A, [eq(A, I), eq(A, 2 * I)], "no values"),
        (X, X, [Q.invertible(X.T * X), Q.positive_definite(X * X.T), n > p], "no values"),
        (MatMul(sp.Pow(Trace(M * X * X.T), -1), A), A, [], "no values"),
        (Trace(A), Trace(MatrixSymbol("A", p, p)), [], "both named A"),
        (A, A, [eq(X, A)], "n x p"),
        (A, A, [sp.Eq(A, 0)], "into False"),
        (A, A, [Q.symmetric(X)], "square"),
        (A, A, [Q.upper_triangular(A)], "not of a supported kind"),
        (A, A, [sp.Or(s > 1, s < -1)], "not of a supported kind"),
        (A, A, [Q.fullrank(X)], "X.T * X is invertible"),
        (A, A, [eq(sp.Symbol("c", commutative=False), 1)], "no shape"),
        (MatrixSymbol("S", 0, 2), 0, [], "no rows"),
        (sp.Symbol("r", irrational=True) * A, A, [], "no values"),
        (W, 0, [eq(Trace(W), 1)], "too large to solve"),
        (sp.MatPow(A, sp.S.Half), A, [], "give it a name"),
        (s ** sp.Rational(1, 101) * A, s ** sp.Rational(1, 101) * A, [], "too large"),
        (u[1, 0] * A, u[1, 0] * A, [], "valid at every size"),
        (sp.Derivative(Trace(A), A, 2), 0, [], "first derivative"),
        (Gradient(expectation(e.T * u), u), expectation(e), [], "gradient of an expectation"),
        (Gradient(u.T * u, a), 0, [eq(u, X * a)], "whether u moves with a"),
        (Gradient(sp.Abs(Trace(A)), A), Gradient(sp.Abs(Trace(A)), A), [], "differentiate Abs"),
        (expectation(e, 2 * X), 0, [], "conditioned on"),
        (expectation(u, X), u, [], "declare the error random"),
        (sp.HadamardProduct(A, B), A, [], "HadamardProduct"),
        (A**n, A**n, [], "not a number"),
        (A**1000, A, [], "too large"),
        (MatrixSymbol("S", 10**6, 10**6), 0, [], "too large"),
        (sp.oo * A, A, [], "finite"),
        ((0.1 + 0.2) * A, 0.3 * A, [], "rounding"),
        (A, 0, [eq(Trace(A.T * A), 0)], "rank or sign"),
    ],
)
def test_what_cannot_be_judged_is_undecided_with_its_reason(lhs, rhs, given, reason):
    verdict = check(lhs, rhs, given)
    assert verdict.status == "undecided"
    assert reason in verdict.reason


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


def test_what_is_too_large_is_refused_before_it_is_built():
    i, x = sp.Symbol("i"), sp.IndexedBase("x")
    doubled, tower = s, A + 2 * I
    for _ in range(40):
        doubled = sp.Add(doubled, doubled, evaluate=False)
    for _ in range(6):
        tower = sp.MatPow(tower, 99)
    for lhs in (doubled, tower, sp.Sum(x[i], (i, 1, 10**12))):
        verdict = check(lhs, lhs)
        assert verdict.status == "undecided"
        assert "too" in verdict.reason


def test_a_formula_nested_too_deeply_is_undecided():
    nested = A
    for _ in range(2000):
        nested = sp.Transpose(nested)
    assert "nested too deeply" in check(nested, A).reason


@pytest.mark.parametrize(
    ("lhs", "rhs", "shown"),
    [(1, 2, "1 ≠ 2"), (1, Trace(Identity(2)), "tr(I_2) = 2 ≠ 1"), (Identity(1), 2, "I_1 = 1 ≠ 2")],
)
def test_a_side_that_is_a_number_is_not_worked_out(lhs, rhs, shown):
    assert repr(check(lhs, rhs)).endswith(f"The two sides differ:\n  {shown}")


def test_sides_of_different_shapes_are_shown_at_sizes_that_tell_them_apart():
    q = sp.Symbol("q", integer=True, positive=True)
    example = check(X, MatrixSymbol("Z", n, q)).counterexample
    assert example.lhs.shape != example.rhs.shape


def test_a_counterexample_keeps_to_what_is_declared_of_a_dimension():
    m = sp.Symbol("m", odd=True, positive=True)
    S = MatrixSymbol("S", m, m)
    assert check(S, S.T).counterexample.values[m] % 2 == 1


def test_an_undecided_verdict_shows_its_reason():
    assert "The checker says: a fractional power" in repr(check(sp.MatPow(A, sp.S.Half), A))
