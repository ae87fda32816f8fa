"""Proofs that an examiner would pass are passed, though their steps are not the book's."""

import pytest

from lib.practice import problem
from lib.practice.derivations import as_problem
from tests.stored import NOTEBOOKS

DERIVATIONS = {
    task["claim"]: as_problem(task)
    for notebook in reversed(NOTEBOOKS.values())
    for cell in reversed(notebook.cells)
    for output in reversed(cell.get("outputs", []))
    if (task := output.get("metadata", {}).get("derivation"))
}
FAIR = {
    "p-idempotent": "P^2 = X(X'X)^{-1}X'X(X'X)^{-1}X' = X(X'X)^{-1}X' = P",
    "m-idempotent": "M^2 = (I - P)^2 = I - 2P + P^2 = I - 2P + P = I - P = M",
    "ols-unbiased": """
        betahat = (X'X)^-1 X'(X beta + epsilon) = beta + (X'X)^-1 X'epsilon
        E[betahat | X] = beta + (X'X)^-1 X' E[epsilon | X] = beta
    """,
    "changing-units": """
        XC((XC)'XC)^-1 (XC)' = XC(C'X'XC)^-1 C'X' = XC C^-1 (X'X)^-1 C'^-1 C'X' = P
    """,
    "old-coefficients": """
        X'Y - X'X bhat - X'z gammahat = 0
        X'X bhat = X'Y - X'z gammahat
        bhat = betahat - (X'X)^-1 X'z gammahat
    """,
    "exam-error-variance": """
        E[epsilonhat'epsilonhat | X] = E[epsilon'M epsilon | X] = E[tr(M epsilon epsilon') | X]
          = sigma^2 tr(M) = sigma^2 (n - p)
        E[s^2 | X] = sigma^2
    """,
}


@pytest.mark.parametrize("name", FAIR)
def test_a_fair_proof_is_right(name):
    mark = (DERIVATIONS.get(name) or problem(name)).mark(FAIR[name])
    assert mark, mark


G = "(X'X)^-1"
QUOTING = [
    ("m-symmetric", "M' = (I - P)' = I - P = M"),
    ("m-projects-on-complement", "X'MY = (MX)'Y = 0"),
    ("fit-resid-orthogonal", "Yhat'epsilonhat = Y'PMY = 0  # PM = 0"),
    ("projection-of-residuals", "PM = (I - M)M = M - MM = M - M = 0"),
    ("squares-from-errors", "epsilonhat'epsilonhat = (M epsilon)'(M epsilon) = epsilon'M epsilon"),
    ("exam-logit-mean-score", "S_n = sum_i x_i (Y_i - pi_i)\nE[S_n] = sum_i x_i (pi_i - pi_i) = 0"),
    ("my-is-residual", f"MY = Y - X{G}X'Y = Y - X betahat = epsilonhat"),
]
LEAPS = [
    ("changing-units", f"XC((XC)'(XC))^-1 (XC)' = X{G}X' = P"),
    ("p-idempotent", "PP = (I - M)(I - M) = I - 2M + MM = I - 2M + M = P"),  # quotes what follows
    ("m-projects-on-complement", "X'MY = X'MMY = 0"),
    ("variance-spherical", f"Var(betahat | X) = Var({G}X'Y | X) = sigma^2 {G}"),
    ("mean-rss-in-general", "E[epsilonhat'epsilonhat | X] = E[(MY)'epsilonhat | X] = tr(M Omega)"),
    ("exam-error-variance", "PP = P\nMM = M\nE[s^2 | X] = sigma^2"),
]


@pytest.mark.parametrize(("name", "proof"), QUOTING)
def test_a_step_may_quote_an_earlier_result(name, proof):
    mark = (DERIVATIONS.get(name) or problem(name)).mark(proof)
    assert mark, mark


@pytest.mark.parametrize(("name", "proof"), LEAPS)
def test_a_leap_is_not_hidden_by_an_easy_line_before_it(name, proof):
    assert "show more" in repr((DERIVATIONS.get(name) or problem(name)).mark(proof))


def test_a_leap_is_told_what_it_skips():
    told = " ".join(repr(DERIVATIONS["ols-unbiased"].mark("E[betahat | X] = beta")).split())
    for skipped in ("definition of β̂", "the linear model", "exogeneity", "rules for expectations"):
        assert skipped in told


def test_an_exam_answer_may_use_every_assumption_that_its_problem_makes():
    error = f"{G}X'epsilon"
    lines = f"= c^2 E[{error} ({error})' | X]\n= c^2 sigma^2 {G}"
    assert (mark := problem("shrunken-variance").mark(lines)), mark
