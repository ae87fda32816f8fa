"""What a student is told about each kind of answer."""

import pytest

from lib.practice import Problem
from lib.practice.auditing import audit

G = "(X'X)^-1"
UNBIASED = f"""E[betahat | X] = {G} X' E[Y | X]
= {G} X' E[X beta + epsilon | X]   # {{}}
= {G} X' (X beta + E[epsilon | X])
= {G} X'X beta   # {{}}
= beta  # {{}}"""


def test_model_answers_are_right_and_typical_slips_wrong(problems):
    for each in problems.values():
        audit(each)


@pytest.mark.parametrize(
    ("name", "answer", "outcome", "told"),
    [
        ("rescaled", "c epsilonhat", "right", "Right"),
        ("rescaled", r"$\hat{\varepsilon} \cdot c$", "right", "Right"),
        ("rescaled", "M(cY + Xa) = cMY = c epsilonhat", "right", "Right"),
        ("rescaled", "cMY\nc epsilonhat", "right", "Right"),
        ("rescaled", "cMY = c epsilonhat", "right", "Right"),
        ("rescaled", "cMY", "unfinished", "without M and Y"),
        ("rescaled", "M(cY + Xa)", "unfinished", "restates"),
        ("rescaled", "let r = M(cY + Xa)\nM(cY + Xa) = r", "unfinished", "without r"),
        ("rescaled", "0", "wrong", "Not right"),
        ("rescaled", "assume Xa = 0\nM(cY + Xa) = c epsilonhat", "wrong", "assumes"),
        ("rescaled", "= cMY + MXa\n= cMY  # Theorem 2.2\n= c epsilonhat", "right", "Right"),
        ("rescaled", "= cMY + MXa\n= cMY  # Theorem 1.2\n= c epsilonhat", "unfinished", "cites"),
        ("orthogonal", "PM = P - PP = P - P # Lemma 99.1\n= 0", "right", "99.1 was not checked"),
        ("orthogonal", "PM = P(I - P) = P - PP = P - P = 0\nso PM = 0", "right", "Right"),
        ("rescaled", "cPY", "wrong", "Not right"),
        ("rescaled", "PX = X", "wrong", "shapes"),
        ("rescaled", "PY = PPY", "wrong", "Not right"),
        ("rescaled", "c q", "unreadable", "q"),
        ("rescaled", "= cMY\n= cY", "wrong", "Line 2"),
        ("rescaled", "  \n", "unanswered", "Type a formula"),
        ("orthogonal", "= P(I - P)\n= P - PP\n= P - P\n= 0", "right", "Right"),
        ("orthogonal", f"PM = X{G}X'M\n= X{G}(X' - X'P)\n= X{G}(X' - X')\n= 0", "right", "Right"),
        ("orthogonal", f"PP = X{G}X'X{G}X' = X{G}X' = P\nPM = P - PP = 0", "right", "Right"),
        ("orthogonal", "0 = P - PP = P(I - P) = PM", "right", "Right"),
        ("orthogonal", "PM = P(I - P) = P - PP", "unfinished", "Go on"),
        ("orthogonal", "PM = 0", "unfinished", "show more"),
        ("orthogonal", "0", "unfinished", "show more"),
        ("orthogonal", "PM = PM + 0 = I PM = 0", "unfinished", "show more"),
        ("orthogonal", "PM = 2PM - PM = 0", "unfinished", "show more"),
        ("orthogonal", "PM = PMM = PMMM = 0", "unfinished", "show more"),
        ("orthogonal", "PM = (1/2) PM = 0", "unfinished", "show more"),
        ("orthogonal", "M'P' = 0\nPM = 0", "unfinished", "show more"),
        ("orthogonal", "PM = P - PP = 0 # P is symmetric and idempotent", "right", "Right"),
        ("rescaled", "c epsilonhat + X a - X a", "unfinished", "simplified"),
        ("orthogonal", "PM = M - M = 0", "unfinished", "show more"),
        ("orthogonal", "PM = P(I - P) = PM = 0", "unfinished", "show more"),
        ("orthogonal", "X = X\nY'Y = Y'Y\nM = I - P\nPM = 0", "unfinished", "show more"),
        ("orthogonal", "MP = 0\nPM = (MP)' = 0", "unfinished", "show more"),
        ("orthogonal", "assume PM = 0\nPM = P - PP = 0", "wrong", "assumes"),
        (
            "orthogonal",
            "let P = 0 X X'\nPM = 0 X X' M = 0",
            "unreadable",
            "two different",
        ),
        ("orthogonal", "PM = P(I - P)\n= P - P'X'X", "unreadable", "Line 2"),
        ("orthogonal", "PM = P(I - P)\n= I - P", "wrong", "Line 2"),
        ("orthogonal", "PM = P - PP\n= P - P  # PP = I\n= 0", "unfinished", "does not always"),
        ("orthogonal", "PM = P - PP\n= P - P  # P is symmetric\n= 0", "unfinished", "reason cites"),
        ("orthogonal", "PM = P - PP\n= P - P  # P is idempotent\n= 0", "right", "Right"),
        ("unbiased", UNBIASED.format("linear model", "exogenous", "cancel"), "right", "Right"),
        ("orthogonal", "PM = P - PP = P - P # by exogeneity\n= 0", "unfinished", "not assumed"),
        ("unbiased", UNBIASED.format("", "", ""), "right", "Right"),
        ("unbiased", UNBIASED.format("exogeneity", "", ""), "unfinished", "needs the linear"),
        ("unbiased", UNBIASED.format("", "the linear model", ""), "unfinished", "needs exog"),
        ("unbiased", UNBIASED.format("", "", "exogeneity"), "unfinished", "reason cites"),
        ("unbiased", f"E[betahat | X] = E[{G} X'Y | X] = beta", "unfinished", "show more"),
        ("unbiased", f"E[betahat | X] = {G} X'X beta = beta", "unfinished", "show more"),
        ("unbiased", "E[betahat | X] = beta  # Theorem 4.2", "unfinished", "show more"),
        ("reflection", "Step 2.", "right", "Step 2 is wrong"),
        ("reflection", "1", "wrong", "follows"),
        ("reflection", "3", "wrong", "before"),
        ("reflection", "4", "unreadable", "1 to 3"),
        ("twice", "False, as X comes back", "right", "brings some"),
        ("twice", "“false”", "right", "Right"),
        ("twice", "F", "right", "Right"),
        ("twice", True, "wrong", "Not right"),
        ("twice", "true or false", "unreadable", "one of"),
        ("share", "6/7", "right", "Right"),
        ("share", "85.7 %", "right", "Right"),
        ("share", 0.8571, "right", "Right"),
        ("share", "0.86", "unfinished", "more decimal"),
        ("share", "−.857", "wrong", "sign"),
        ("share", "0,857", "unreadable", "point for decimals"),
        ("share", "9^(9^(9^9))", "unreadable", "one number"),
        ("share", "1/0", "unreadable", "one number"),
        ("share", "nan", "unreadable", "one number"),
        ("meaning", "It is zero.", "undecided", "gives zeros"),
    ],
)
def test_an_answer(problems, name, answer, outcome, told):
    mark = problems[name].mark(answer)
    said = " ".join(repr(mark).split())
    assert mark.outcome == outcome, said
    assert told in said, said


def test_a_blank_gives_nothing_away(problems):
    for name, secret in [("share", "0.857"), ("meaning", "zeros"), ("orthogonal", "I_n - P)")]:
        assert secret not in repr(problems[name].mark(""))


def test_a_proof_may_not_invert_what_need_not_be_invertible():
    problem = Problem("1", "1", "prove", "(AB)' = B'A'", "let A, B be n x n")
    mark = problem.mark("(AB)' = (A A^-1 A B)' = B'A'")
    assert (mark.outcome, "is not given" in repr(mark)) == ("wrong", True)


def test_an_equation_is_solved_line_by_line():
    setting = "use regression\nlet b be p x 1\nassume X'(Y - Xb) = 0"
    model = "X'Y - X'Xb = 0\nX'Xb = X'Y\nb = (X'X)^-1 X'Y"
    problem = Problem("1", "1", "prove", "b = (X'X)^-1 X'Y", setting, answer=model)
    assert problem.mark(model)
    assert problem.mark("X'Y = X'Xb\n(X'X)^-1 X'Y = b")
    assert problem.mark("b = (X'X)^-1 X'Y").outcome == "unfinished"
    assert problem.mark("X'(Y - Xb) = 0\nb = (X'X)^-1 X'Y").outcome == "unfinished"


def test_a_verdict_on_one_draft_is_not_carried_into_another_setting():
    given = "let A, B be n x n\n"
    commuting = Problem("1", "1", "work out", "AB", given + "assume AB = BA")
    assert commuting.mark("BA")
    assert Problem("1", "1", "work out", "AB", given).mark("BA").outcome == "wrong"


def test_an_expectation_that_is_left_in_is_unfinished():
    setting = "let y be a random number\nassume E[y] = 1"
    problem = Problem("1", "1", "work out", "E[2y + 1]", setting)
    assert [problem.mark(x).outcome for x in ("2 E[y] + 1", "3")] == ["unfinished", "right"]


def test_a_question_of_one_letter_shares_the_line_of_its_answer():
    problem = Problem("1", "1", "work out", "c", "let a be a number\nlet c = a + a")
    assert "c = 2 a" in repr(problem.mark("2a")).splitlines()


def test_a_law_in_a_counterexample_has_its_parameter_as_mathematics():
    setting = "let y be a random number\nassume y ~ Poisson(e)"
    assert "is Poisson(e)" in repr(Problem("1", "1", "work out", "E[y]", setting).mark("1"))
