"""Claims that a careless reading would get wrong, however sound the algebra after it."""

import pytest
import sympy as sp
from sympy import Derivative, Eq, Sum

from lib.symbolic import (
    Derivation,
    Exercise,
    NotationError,
    ShapeError,
    at,
    check,
    check_work,
    define,
    delta,
    dimensions,
    distributed,
    equal,
    exp,
    identity,
    indexed,
    indices,
    inv,
    log,
    matrix,
    scalar,
    scalars,
    sqrt,
    total,
    tr,
    vector,
    written_out,
)

n, p = dimensions("n p")
X, A, u = matrix("X", n, p), matrix("A", n, n), vector("u", n)
P = define("P", X * inv(X.T * X) * X.T)
a, b = scalars("a b")
row, Y = indices("i", n), indexed("Y", n)

N, U = n.expr, u.expr
i, j, k = sp.symbols("i j k", integer=True)
x, y = sp.IndexedBase("x"), sp.IndexedBase("y")
t, z = sp.Symbol("t"), sp.Symbol("z", complex=True)
positive = sp.IndexedBase(sp.Symbol("w"), positive=True)
negative = sp.Function("f", negative=True)(t)

FALSE = {
    "a complex letter": (sp.log(sp.exp(z)), z, []),
    "one entry substituted": (x[1] * sp.Subs(U[0, 0] + U[1, 0], U[0, 0], 0), 0, []),
    "a long float": (sp.Float("1.00000000000000000001") * A.expr, A.expr, []),
    "a bound on a namesake": (sp.sqrt((x[1] + 50) ** 2), x[1] + 50, [x.label > 0]),
    "an index that may be 0": (sp.KroneckerDelta(i, 0), 0, []),
}
TRUE = {
    "two letters with one name": (t, sp.Symbol("t", real=True), []),
    "one entry substituted": (sp.Subs(x[1] + x[2], x[1], 0), x[2], []),
    "a third as a float": (t * (1 / 3), t / 3, []),
    "rounding": (t * (0.1 + 0.2), 0.3 * t, []),
    "a positive table": (
        sp.Abs(positive[1] + positive[2], evaluate=False),
        positive[1] + positive[2],
        [],
    ),
    "a negative function": (sp.Abs(negative, evaluate=False), -negative, []),
    "an index from 0": (Derivative(Sum(x[i], (i, 0, N - 1)), x[k]), 1, []),
    "a hypothesis for every i": (y[i] * Sum(x[j], (j, 1, N)), y[i] * N, [Eq(x[i], 1)]),
    "an entry past the end": (total(delta(row, 2) * Y[row], row), Y[2], []),
}


def status(*claim):
    try:
        return check(*claim).status
    except NotationError:
        return "refused"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_not_proved(name):
    assert status(*FALSE[name]) != "proved"


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_not_refuted(name):
    assert status(*TRUE[name]) != "refuted"


@pytest.mark.parametrize(
    ("lhs", "rhs", "given", "told"),
    [
        (A.T.T, A, [equal(n, 3)], "fixed sizes"),
        (A.T.T, A, [N < 3], "fixed sizes"),
        (written_out(total(Y[row], row), {n: 2}), Y[1] + Y[2], [], "fixed sizes shown only"),
    ],
)
def test_a_proof_for_special_sizes_is_not_general(lhs, rhs, given, told):
    verdict = check(lhs, rhs, given)
    assert (verdict.status, verdict.general) == ("proved", False)
    assert told in repr(verdict)


@pytest.mark.parametrize("lhs", [P, total(Y[row], row)])
@pytest.mark.parametrize("given", [N > 8, p.expr < N])
def test_a_lower_bound_leaves_a_proof_general(lhs, given):
    verdict = check(lhs + lhs, 2 * lhs, [given])
    assert (verdict.status, verdict.general) == ("proved", True)


def test_a_bound_on_a_product_is_no_bound_on_its_factors():
    told = repr(check(sp.log(x[1] * x[2]), sp.log(x[1]) + sp.log(x[2]), [x[1] * x[2] > 0]))
    assert "assuming x_1 > 0" in " ".join(told.split())


def test_steps_that_together_force_a_square_matrix_are_not_general():
    proof = Derivation(P * X).step(X, "cancel").step(inv(X * X.T) * X * X.T * X, "insert")
    assert not proof.general


def test_a_plain_zero_does_not_join_two_shapes():
    with pytest.raises(ShapeError, match="Step 2"):
        Derivation(P * X - X).step(0, "cancel").step(A - A, "cancel")


@pytest.mark.parametrize(
    ("lhs", "rhs", "size"),
    [(P * inv(X * X.T) * X * X.T, identity(n), p), (inv(u * u.T) * u, u / (u.T * u), 1)],
)
def test_a_size_that_an_inverse_forces_must_be_assumed(lhs, rhs, size):
    verdict = check(lhs, rhs)
    assert verdict.status == "undecided"
    assert f"only where n = {size}" in " ".join(repr(verdict).split())
    assert check(lhs, rhs, equal(n, size)).status == "proved"


def test_an_answer_may_not_assume_its_way_to_the_end():
    square = X * X.T * inv(X * X.T)
    for answer in (square, [P * square, identity(n)]):
        mark = Exercise(P).mark(answer)
        assert mark.outcome == "undecided"
        assert "only where n = p" in " ".join(repr(mark).split())
    assert Exercise(a * A, given=equal(a * b * A, 0)).mark([a * b * A / b, 0]).outcome == "wrong"


def test_a_logarithm_or_a_root_assumes_a_sign():
    assert "assuming a > 0" in repr(check(exp(log(a)), a))
    assert "assuming a - b ≥ 0" in repr(check(sqrt(a - b) ** 2, a - b))
    assert "> 0" in repr(check(at(exp(log(a)), a, b), b))


def test_the_logarithm_of_a_product_keeps_its_brackets():
    assert repr(log(a * log(b))) == "log(a log(b))"


def test_formulas_may_be_independent_though_their_letters_are_shared():
    setting = "let x, y be random numbers\nassume x, y ~ N(0, 1) independent"
    assert check_work("x + y, x - y independent", setting).status == "undecided"
    assert check_work("x + y, x independent", setting).status == "refuted"


def test_a_law_with_a_random_parameter_is_proved_only_given_it():
    setting = "use regression\nassume Y = X beta + epsilon\nassume epsilon | X ~ N(0, I)"
    assert check_work("betahat | X ~ N(beta, (X'X)^-1)", setting).status == "proved"
    report = check_work("betahat ~ N(beta, (X'X)^-1)", setting)
    assert report.status == "unreadable"
    assert r"\mid X" in report.message


def test_a_letter_that_an_inequality_ties_to_the_outcome_is_not_held_fixed():
    x, y = scalar("x", kind="random"), scalar("y", kind="random")
    with pytest.raises(NotationError, match="ties other letters"):
        check(distributed(y, "normal", 0, 1).E(x) > y, given=x > y)


def test_lines_that_together_force_a_square_matrix_are_not_general():
    report = check_work("A (A'A)^-1 A'A = A\nA'(AA')^-1 AA' = A'", "let A be n x p")
    assert report
    assert not report.general
    assert "only where n = p" in str(report)


def test_a_number_named_as_a_size_refutes_nothing():
    with pytest.raises(NotationError, match="two different things"):
        check(tr(identity(dimensions("n"))), scalar("n"))
