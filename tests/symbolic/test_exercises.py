import pytest
from IPython.core.formatters import DisplayFormatter

from lib.symbolic import (
    Derivation,
    E,
    Exercise,
    FindTheWrongStep,
    NotationError,
    Var,
    define,
    dimensions,
    group,
    identity,
    indexed,
    indices,
    inv,
    log,
    matrix,
    partial,
    scalar,
    scalars,
    sqrt,
    symmetric,
    total,
    tr,
    vector,
)

n, p = dimensions("n p")
X, A = matrix("X", n, p, "random"), matrix("A", n, n)
I = identity(n)
P = define("P", X * inv(X.T * X) * X.T)
M = define("M", I - P)
a, b = scalars("a b")
SQUARE = Exercise(M * M, using=[P])


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (I - P, "right"),
        (-P.T + I, "right"),
        ([(I - P) * M, (I - 2 * P + P * P, "multiply out"), I - P], "right"),
        (Derivation(M * M).step(I - P, "idempotent"), "right"),
        (I + P, "wrong"),
        (X, "wrong"),
        (M, "unfinished"),
        (M * M + P - P, "unfinished"),
        (I - P.body, "unfinished"),
        (M * M, "unfinished"),
        (..., "unanswered"),
        ([M, ...], "unanswered"),
        ([], "unanswered"),
        ("I - P", "right"),
        (r"\mathbf{I}_n - P^\top", "right"),
        ("= (I - P)(I - P)  # definition\n= I - P", "right"),
        ("MM = (I - P)M = I - P", "right"),
        (["M", ("I - P", "definition")], "right"),
        ("I + P", "wrong"),
        ("M", "unfinished"),
        ("I - Q", "unreadable"),
        ("assume P = 0\nMM = I", "unreadable"),
        (" ", "unanswered"),
        (None, "unreadable"),
        (I - matrix("P", n, n), "unreadable"),
    ],
)
def test_every_answer_gets_a_mark(answer, outcome):
    mark = SQUARE.mark(answer)
    assert mark.outcome == outcome
    assert bool(mark) == mark.correct == (outcome == "right")
    assert mark._repr_markdown_().startswith("**")


def test_a_wrong_answer_comes_with_a_counterexample():
    told = repr(SQUARE.mark(I + P))
    assert all(f"  {letter} = " in told for letter in ("n", "X", "P", "M", "your answer"))


def test_the_first_wrong_step_is_named():
    mark = SQUARE.mark([(I - P) * (I - P), I - P * P * 2, I + P])
    assert mark.step == 2
    assert "Step 2 is wrong" in repr(mark)


@pytest.mark.parametrize("answer", [tr(M), tr(M) + 0, 1 * tr(M)])
def test_retyping_the_question_does_not_count(answer):
    assert Exercise(tr(M)).mark(answer).outcome == "unfinished"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (M * M, M * M),
        (M * M, (I - P) * (I - P)),
        ((a + b) ** 2 - (a - b) ** 2, -((a - b) ** 2) + (b + a) ** 2),
        (a * (P * (X * b)), (b * a * P) * X),
    ],
)
def test_the_question_rearranged_is_told_that_it_only_restates(question, answer):
    mark = Exercise(question).mark(answer)
    assert mark.outcome == "unfinished"
    assert "only restates the question" in repr(mark)


@pytest.mark.parametrize(
    ("question", "answer"),
    [(M, I - P), (P.body, P), (M * X, 0), (a + a, 2 * a), (tr(A * P), tr(P * A))],
)
def test_a_definition_or_a_theorem_is_more_than_restating(question, answer):
    assert repr(Exercise(question).mark(answer)).startswith("Right.\n")


@pytest.mark.parametrize(
    ("question", "long", "short"),
    [
        (P * P * X, X * inv(X.T * X) * X.T * X, X),
        (M * M, I - P * P.T, I - P),
        (partial(a * b, b), a + b - b, a),
    ],
)
def test_an_unsimplified_answer_is_right_and_is_told_so(question, long, short):
    exercise = Exercise(question)
    assert exercise.mark(long).correct
    assert "can still be simplified" in repr(exercise.mark(long))
    assert repr(exercise.mark(short)).startswith("Right.\n")


def test_only_a_projection_is_told_that_its_square_simplifies():
    B = define("B", 2 * P)
    assert repr(Exercise(4 * P).mark(B * B)).startswith("Right.\n")


@pytest.mark.parametrize("size", [1, n + p])
def test_a_letter_defined_as_a_size_leaves_a_right_answer_right(size):
    k, u = define("k", size), vector("u", n + p)
    v = define("v", 2 * u)
    assert Exercise((2 + k) * u).mark(v + k * u).correct


def test_a_notebook_stores_the_outcome_beside_the_text():
    data, metadata = DisplayFormatter().format(SQUARE.mark(...))
    assert metadata == {"outcome": "unanswered"}
    assert set(data) == {"text/plain", "text/markdown", "text/latex"}


def test_an_exercise_states_its_task():
    assert repr(SQUARE).split() == ["Work", "out", "M", "M", "in", "terms", "of", "P", "only."]
    proof = Exercise((A * A).T, given=symmetric(A), goal=A * A)
    assert repr(proof).startswith("Given A symmetric, show step by step that")


def test_an_exercise_that_cannot_be_set_is_refused():
    with pytest.raises(NotationError, match="leave out"):
        Exercise(M * M, using=[P], goal=M)
    with pytest.raises(NotationError, match="at least one step"):
        FindTheWrongStep([P])


def test_an_expectation_must_be_worked_out():
    e = vector("e", n, kind="random")
    exercise = Exercise(Var(X.T * e, X), using=[X, Var(e, X)])
    assert exercise.mark(X.T * Var(e, X) * X).correct
    raw = X.T * (E(e * e.T, X) - E(e, X) * E(e, X).T) * X
    assert exercise.mark(raw).outcome == "unfinished"


def test_a_proof_must_reach_its_goal_by_steps():
    exercise = Exercise((A * A).T, given=symmetric(A), goal=A * A)
    assert exercise.mark([A.T * A.T, A * A]).correct
    for short in (A * A, [(A * A).T, A * A, A * A], [A.T * A.T]):
        assert exercise.mark(short).outcome == "unfinished"


def test_undecided_is_neither_right_nor_wrong():
    nowhere = 1 / (a - a)
    assert Exercise(nowhere).mark(b).outcome == "undecided"
    assert FindTheWrongStep([nowhere, b]).mark(1).outcome == "undecided"


@pytest.mark.parametrize(
    "padding",
    [
        1 * P,
        P + 0,
        P,
        P * P,
        group(P * P),
        group(P) * P,
        I * P,
        P.T.T,
        P + A - A,
        2 * P / 2,
        P.body,
    ],
    ids=repr,
)
def test_padding_is_no_proof(padding):
    exercise = Exercise(P * P, goal=P)
    assert exercise.mark([padding, P]).outcome == "unfinished"
    assert exercise.mark([padding, P.body * P.body, P]).correct


def test_find_the_wrong_step():
    puzzle = FindTheWrongStep([P * P, (P, "idempotent"), I, I * I, M])
    assert "step 1: idempotent" in repr(puzzle)
    assert [puzzle.mark(k).correct for k in (1, 2, 3, 4)] == [False, True, False, False]
    assert "counterexample" in repr(puzzle.mark(2))
    assert puzzle.mark(...).outcome == "unanswered"
    assert {puzzle.mark(junk).outcome for junk in (0, 5, "two", 1.5, True, None)} == {"unreadable"}


def test_a_step_of_the_wrong_shape_can_be_the_wrong_step():
    assert FindTheWrongStep([P * X, X, X.T]).mark(2).correct


def test_a_derivative_must_be_worked_out():
    i, mu, y = indices("i", n), scalar("mu"), indexed("y", n)
    exercise = Exercise(partial(total((y[i] - mu) ** 2, i), mu), using=[y[i], mu, n])
    mark = exercise.mark(2 * n * mu - 2 * total(y[i], i))
    assert mark.correct
    assert "for all n" in repr(mark)
    assert exercise.mark(total(partial((y[i] - mu) ** 2, mu), i)).outcome == "unfinished"


@pytest.mark.parametrize("answer", ["4 sqrt(a)^2 b", "4 exp(log(a)) b", "4ab a/a"])
def test_an_answer_must_be_defined_wherever_the_question_is(answer):
    a, b = scalars("a b")
    mark = Exercise((a + b) ** 2 - (a - b) ** 2, using=[a, b]).mark(answer)
    assert mark.outcome == "unfinished"
    assert "defined only" in repr(mark)


def test_what_is_given_excuses_only_the_conditions_that_it_implies():
    a, b = scalars("a b")
    assert Exercise(sqrt(a**2), given=b > 0).mark("exp(log(a))").outcome == "unfinished"
    assert Exercise(sqrt(a**2), given=a > b**2).mark("exp(log(a))").outcome == "right"


def test_a_logarithm_is_split_only_where_each_part_is_defined():
    exercise = Exercise(log(scalar("u") ** 2))
    assert exercise.mark("2 log(u)").outcome == "unfinished"
    assert exercise.mark("2 log(abs(u))").correct
