"""What a student is told after a typical slip."""

import pytest

from lib.symbolic import (
    E,
    Exercise,
    NotationError,
    ShapeError,
    Var,
    check,
    dimensions,
    equal,
    identity,
    indexed,
    inv,
    matrix,
    scalar,
    tr,
    vector,
)

n, p = dimensions("n p")
X, Y, A = matrix("X", n, p, "random"), vector("Y", n, "random"), matrix("A", n, n)
beta, e, sigma = vector("beta", p, "constant"), vector("e", n, "random"), scalar("sigma")
P = X * inv(X.T * X) * X.T
model = [equal(Y, X * beta + e), equal(E(e, X), 0), equal(Var(e, X), sigma**2 * identity(n))]


def test_a_blank_answer_is_told_how_to_type_one():
    told = repr(Exercise(P * P).mark(...))
    assert told.startswith("Not answered yet")
    assert "in quotes" in " ".join(told.split())


def test_a_mean_cannot_be_random():
    assert "still depends on Y" in repr(Exercise(E(P * Y, X), given=model).mark(P * Y))


def test_a_wrong_variance_is_shown_beside_the_right_one():
    told = repr(Exercise(Var(P * Y, X), given=model).mark(sigma * P))
    assert "your answer =" in told


def test_a_side_that_is_a_number_is_still_shown():
    assert "your answer = 0" in repr(Exercise(Y.T * Y).mark(0))
    assert repr(check(Y.T * Y, 0)).endswith("≠ 0")


def test_habits_from_paper_and_from_r_get_advice():
    with pytest.raises(NotationError, match=r"Put \* between"):
        sigma(1 - sigma)
    with pytest.raises(ShapeError, match=r"u\.T \* u"):
        Y**2


def test_a_sign_or_a_factor_of_n_is_named():
    exercise = Exercise(tr(sigma * identity(n)))
    assert "wrong sign" in repr(exercise.mark(-n * sigma))
    assert "lost a factor of n" in repr(exercise.mark(sigma))
    assert "Your answer has" not in repr(exercise.mark(sigma + n))


def test_a_letter_from_elsewhere_is_named():
    told = repr(Exercise(sigma + sigma, using=[sigma]).mark(2 * scalar("lambda")))
    assert told.startswith("Not right.")
    assert told.endswith("uses λ. Use only σ.")


def test_a_table_needs_its_index():
    with pytest.raises(NotationError, match="needs an index"):
        check(sigma * indexed("y", n), 0)


def test_an_exercise_with_no_letters_allowed_asks_for_a_number():
    assert "Use only numbers." in repr(Exercise(sigma - sigma, using=[]).mark(0 * sigma))
