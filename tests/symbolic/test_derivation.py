import pytest
import sympy as sp

from lib.symbolic import (
    Derivation,
    E,
    NotationError,
    ShapeError,
    StepError,
    Verdict,
    check,
    define,
    dimensions,
    entries,
    entrywise,
    equal,
    explicit,
    gradient,
    identity,
    indices,
    inv,
    judge,
    matrix,
    scalars,
    symmetric,
    vector,
)

n, p = dimensions("n p")
X, Z, A = matrix("X", n, p), matrix("Z", n, 1), matrix("A", n, n)
P = define("P", X * inv(X.T * X) * X.T)
M = define("M", identity(n) - P)


def test_a_proof_shows_its_steps_and_what_it_rests_on():
    proof = Derivation(M * X).step(X - P * X, "definition of $M$").step(0, "$PX = X$")
    assert (proof.status, proof.general, len(proof.steps)) == ("proved", True, 2)
    assert [each.doit() for each in proof.assumed] == [(X.T * X).expr.doit()]
    assert repr(proof) == (
        "M X\n"
        "  = X - P X    [definition of M]\n"
        "  = 0          [PX = X]\n"
        "Every step checked for all n and p, assuming X' X is invertible."
    )
    assert r"M X &= X - P X && \text{definition of }{M}" in proof._repr_markdown_()


def test_no_steps_prove_nothing():
    empty = Derivation(P)
    assert not empty
    assert not empty.general
    assert "nothing is proved" in repr(empty)


def test_the_first_wrong_step_raises_with_a_counterexample():
    proof = Derivation(P * P).step(P, "idempotent")
    with pytest.raises(
        StepError, match=r"(?s)Step 2 is wrong.*wishful.*counterexample.*X = \["
    ) as caught:
        proof.step(identity(n), "wishful thinking")
    assert (caught.value.number, caught.value.verdict.status) == (2, "refuted")
    assert len(proof.steps) == 1


def test_an_undecided_step_raises_too(monkeypatch):
    def give_up(lhs, rhs, *_):
        return Verdict("undecided", lhs, rhs, reason="out of time")

    monkeypatch.setattr(judge, "check", give_up)
    with pytest.raises(StepError, match=r"(?s)Step 1 was neither proved nor refuted.*out of time"):
        Derivation(P * P).step(P, "idempotent")


def test_hypotheses_are_used_and_shown():
    assert "given A symmetric" in repr(Derivation(A.T, given=symmetric(A)).step(A, "symmetry"))
    plain = Derivation(A.expr.T, given=[sp.Q.symmetric(A.expr)]).step(A.expr, "symmetry")
    assert "given A symmetric" in repr(plain)
    with pytest.raises(StepError):
        Derivation(A.T).step(A, "symmetry")


def test_rules_taken_as_given_are_shown():
    e = vector("e", n, kind="random")
    proof = Derivation(E(X.T * e), given=[equal(E(e, X), 0)]).step(0, "condition on $X$")
    assert any("iterated expectations" in rule for rule in proof.rules)
    assert "Taken as given" in repr(proof)


def test_assumed_inverses_are_named_with_the_defined_letters():
    S = Z.T * M * Z
    assert "Z' M Z" in " ".join(repr(check(inv(S) * S, 1)).split("assuming")[1].split())


def test_explicit_sizes_are_not_called_general():
    S = explicit("s", 2, 2)
    proof = Derivation(S.T.T).step(S, "transpose twice")
    assert not proof.general
    assert "fixed sizes" in repr(proof)


def test_a_letter_keeps_its_meaning_from_line_to_line():
    with pytest.raises(NotationError, match="two different things"):
        Derivation(P).step(P.body, "definition").step(define("P", P.body.T), "symmetric")


def test_mistyped_steps_are_named():
    with pytest.raises(ShapeError, match="Step 1 changes the shape: P is n × n, but X is n × p"):
        Derivation(P).step(X, "a slip")
    with pytest.raises(NotationError, match="an r before"):
        Derivation(P).step(P, "about $\beta$")
    with pytest.raises(NotationError, match="equal"):
        Derivation(P, given=[A == A.T])


def test_a_refutation_shows_the_values_and_both_sides():
    shown = check(A.T, A)._repr_markdown_()
    assert shown.startswith("**Refuted.**")
    assert shown.count(r"\begin{bmatrix}") == 3


def test_assumptions_that_cannot_be_tried_together_are_not_taken_to_agree():
    """Given ab = 0, this would turn b into a. No one search reads both a gradient and entries."""
    a, b = scalars("a b")
    u, v, i = vector("u", n), vector("v", n), indices("i", n)
    by_entries = entrywise(entries(u)[i], i)
    chain = (
        Derivation(b * by_entries, given=equal(a * b, 0))
        .step(a * b / a * by_entries, "divide by $a$")
        .step(a * b / a * u, "as a vector")
        .step(0 * gradient(u.T * v, v), "zero")
    )
    with pytest.raises(StepError, match="could not be tried together"):
        chain.step(a * b / b * u, "divide by $b$")
