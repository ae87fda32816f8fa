"""Proofs that an examiner would pass are passed, though their steps are not the book's."""

import nbformat
import pytest

from lib.book.notebooks import book_root, notebook_paths
from lib.practice import problem
from lib.practice.statement import Problem

DERIVATIONS = {
    task["claim"]: Problem("", "", "prove", task["task"], task["setting"], answer=task["answer"])
    for path in reversed(notebook_paths(book_root()))
    for cell in reversed(nbformat.read(path, as_version=4).cells)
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
