"""What a student is told after a typical slip."""

import pytest

from lib.symbolic import (
    E,
    Exercise,
    NotationError,
    ShapeError,
    Var,
    blocks,
    check,
    dimensions,
    equal,
    identity,
    indexed,
    inv,
    matrix,
    scalar,
    symmetric,
    tr,
    vector,
)

n, p = dimensions("n p")
X, Y, A = matrix("X", n, p), vector("Y", n), matrix("A", n, n)
beta, e, sigma = vector("beta", p, "constant"), vector("e", n, "random"), scalar("sigma")
P = X * inv(X.T * X) * X.T
model = [equal(Y, X * beta + e), equal(E(e, X), 0), equal(Var(e, X), sigma**2 * identity(n))]


def test_a_blank_answer_is_told_how_to_type_one():
    told = repr(Exercise(P * P).mark(...))
    assert told.startswith("Not answered yet")
    assert "inv(A)" in told


def test_a_mean_cannot_be_random():
    assert "still depends on Y" in repr(Exercise(E(P * Y, X), given=model).mark(P * Y))


def test_a_wrong_variance_is_shown_beside_the_right_one_without_a_table():
    told = repr(Exercise(Var(P * Y, X), given=model).mark(sigma * P))
    assert "your answer =" in told
    assert "outcomes" not in told


def test_a_side_that_is_a_number_is_still_shown():
    assert "your answer = 0" in repr(Exercise(Y.T * Y).mark(0))
    assert repr(check(Y.T * Y, 0)).endswith("≠ 0")


def test_habits_from_paper_and_from_r_get_advice():
    with pytest.raises(NotationError, match=r"Put \* between"):
        sigma(1 - sigma)
    with pytest.raises(ShapeError, match=r"u\.T \* u"):
        Y**2


def test_a_clash_of_shapes_is_typeset():
    assert r"$X^{\top}$" in Exercise(X).mark(X.T)._repr_markdown_()


def test_a_proof_opens_with_its_hypotheses():
    assert repr(check(A.T, A, symmetric(A))).startswith("Proved. Given A symmetric:")


def test_a_block_matrix_stays_out_of_the_small_print():
    whole = blocks([[A, A.T], [0, A]])
    assert repr(check(inv(whole) * whole, identity(2 * n))).endswith("assuming the inverses exist.")


def test_a_sign_or_a_factor_of_n_is_named():
    exercise = Exercise(tr(sigma * identity(n)))
    assert "wrong sign" in repr(exercise.mark(-n * sigma))
    assert "lost a factor of n" in repr(exercise.mark(sigma))
    assert "Your answer has" not in repr(exercise.mark(sigma + n))


def test_a_letter_from_elsewhere_is_named():
    told = repr(Exercise(sigma + sigma, using=[sigma]).mark(2 * scalar("lambda")))
    assert "uses λ. Use only σ." in told


def test_a_table_needs_its_index():
    with pytest.raises(NotationError, match="needs an index"):
        sigma * indexed("y", n)


def test_an_exercise_with_no_letters_allowed_asks_for_a_number():
    assert "Use only numbers." in repr(Exercise(sigma - sigma, using=[]).mark(0 * sigma))
