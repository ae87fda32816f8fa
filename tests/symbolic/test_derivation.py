import pytest
import sympy as sp

from lib.symbolic import (
    Derivation,
    E,
    NotationError,
    ShapeError,
    StepError,
    check,
    converges,
    define,
    dimensions,
    equal,
    explicit,
    identity,
    iid,
    indexed,
    indices,
    inv,
    matrix,
    scalar,
    scalars,
    symmetric,
    total,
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
    assert proof.conclusion is equal(M * X, 0)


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


def test_an_undecided_step_raises_too():
    with pytest.raises(StepError, match=r"(?s)Step 1 was neither proved nor refuted.*time"):
        Derivation(P * P).step(P, "idempotent", seconds=1e-9)


def test_hypotheses_are_used_and_shown():
    assert "given A symmetric" in repr(Derivation(A.T, given=symmetric(A)).step(A, "symmetry"))
    plain = Derivation(A.expr.T, given=[sp.Q.symmetric(A.expr)]).step(A.expr, "symmetry")
    assert "given A symmetric" in repr(plain)
    with pytest.raises(StepError):
        Derivation(A.T).step(A, "symmetry")


def test_rules_taken_as_given_are_shown():
    W, e = matrix("W", n, p, "random"), vector("e", n, "random")
    proof = Derivation(E(W.T * e), given=[equal(E(e, W), 0)]).step(0, "condition on $W$")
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
    with pytest.raises(ShapeError, match=r"Step 1 changes the shape, from P \(n × n\) to X"):
        Derivation(P).step(X, "a slip")
    with pytest.raises(NotationError, match="an r before"):
        Derivation(P).step(P, "about $\beta$")
    with pytest.raises(NotationError, match="equal"):
        Derivation(P, given=[A == A.T])


def test_a_refutation_shows_the_values_and_both_sides():
    shown = check(A.T, A)._repr_markdown_()
    assert shown.startswith("**Refuted.**")
    assert shown.count(r"\begin{bmatrix}") == 3


def test_a_step_on_the_way_may_not_assume_the_result():
    """Given ab = 0, this would turn b into 0."""
    a, b = scalars("a b")
    chain = Derivation(b, given=equal(a * b, 0))
    with pytest.raises(StepError, match="need not hold"):
        chain.step(a * b / a, "divide by $a$").step(0, "given")


def test_a_derivation_that_starts_from_a_statement_solves():
    b, Y = vector("b", p), vector("Y", n)
    start, answer = equal(X.T * (Y - X * b), 0), equal(b, inv(X.T * X) * X.T * Y)
    proof = Derivation(start).step(equal(X.T * X * b, X.T * Y), "expand").step(answer, "solve")
    assert (proof.conclusion, proof.given) == (answer, (start,))
    assert "assuming X' X is invertible" in " ".join(repr(proof).split())
    with pytest.raises(StepError, match="Step 3 is wrong"):
        proof.step(equal(X * b, Y), "cancel $X'$")
    with pytest.raises(NotationError, match="states nothing"):
        proof.step(b, "a formula")


def test_a_chain_may_mix_equations_and_inequalities():
    a, b = scalars("a b")
    proof = Derivation(a**2 + b**2).step((a - b) ** 2 + 2 * a * b, "complete the square")
    with pytest.raises(StepError, match="Step 2 is wrong"):
        proof.step(2 * a * b, "drop it", relation="<=")
    proof.step(2 * a * b, "a square is not negative", relation=">=")
    assert proof.conclusion is (a**2 + b**2 >= 2 * a * b)
    assert "≥ 2 a b" in repr(proof)
    with pytest.raises(NotationError, match="relation"):
        proof.step(0, "a slip", relation="=>")
    with pytest.raises(NotationError, match="is a statement"):
        proof.step(a <= b, "a slip")


def test_a_chain_may_end_in_a_limit():
    i, y, mu = indices("i", n), indexed("y", n, kind="random"), scalar("mu", kind="constant")
    mean = total(y[i], i) / n
    proof = Derivation(mean, [iid(y[i]), equal(E(y[i]), mu)])
    assert proof.step(mu, "large numbers", relation="->p").conclusion is converges(mean, mu)
