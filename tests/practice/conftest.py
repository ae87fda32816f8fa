import pytest

from lib.practice import read_problem_set

PROBLEM_SET = r"""
[problem set]
format: 1
title: Week 3
setting: use regression

[1 rescaled]
setting:
    let a be p x 1
    let c be a number
work out: M(cY + Xa)
using: epsilonhat, c, X, a
answer:
    = cMY + MXa      # multiply out
    = cMY            # $MX = 0$
    = c epsilonhat   # definition of $\hat\epsilon$
wrong: c epsilonhat + Xa
points: 2

[2]
ask: Residuals have no fitted part.

[2a orthogonal]
prove: PM = 0
answer:
    PM = P(I - P)    # definition of $M$
       = P - PP      # multiply out
       = 0           # $P$ is idempotent
wrong: PM = P(I - P) = I - P = 0
points: 3

[2b meaning]
ask: What does it mean?
explain:
    Regressing the residuals on $X$ gives zeros.

[3 unbiased]
setting:
    assume Y = X beta + epsilon    # the linear model
    assume E[epsilon | X] = 0      # exogeneity
prove: E[betahat | X] = beta
answer:
    E[betahat | X] = E[(X'X)^-1 X'Y | X]
    = E[(X'X)^-1 X'(X beta + epsilon) | X]     # the linear model
    = E[beta + (X'X)^-1 X' epsilon | X]
    = beta + (X'X)^-1 X' E[epsilon | X]
    = beta                                     # exogeneity

[4 reflection]
find the wrong step:
    (P - M)(P - M) = PP - PM - MP + MM
                   = PP - MM
                   = P - M
answer: 2

[5 twice]
true or false: false
why: The second step brings some of $X$ back.

[6 share]
number: 0.857
wrong: 0.5
"""


@pytest.fixture(scope="session")
def problem_set():
    return PROBLEM_SET


@pytest.fixture(scope="session")
def problems():
    return {each.name: each for each in read_problem_set(PROBLEM_SET).problems}


@pytest.fixture(scope="session")
def wrong_answer():
    """A problem's typical slip, or else a choice or a step that is not the answer."""

    def wrong(asked):
        others = asked.choices or ["1", "2"]
        return asked.wrong or next(each for each in others if each != asked.answer)

    return wrong
