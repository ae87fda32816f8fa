"""What a counterexample shows, and when the search allows no proof."""

import pytest
import sympy as sp

from lib.symbolic import (
    E,
    Var,
    blocks,
    check,
    density,
    dimensions,
    distributed,
    equal,
    exp,
    factorial,
    identity,
    indexed,
    indices,
    integral,
    inv,
    invertible,
    log,
    matrix,
    maximises,
    minimises,
    partial,
    probability,
    product,
    regularity,
    scalar,
    scalars,
    total,
    vector,
)

n, p, q = dimensions("n p q")
i = indices("i", n)
X, Z, A, B = matrix("X", n, p), matrix("Z", n, q), matrix("A", n, n), matrix("B", n, n)
P = X * inv(X.T * X) * X.T
a, b = scalars("a b")
lam, sigma = scalars("lambda sigma", positive=True)
y, u = indexed("y", n), scalar("u", kind="random")


def example(*claim, given=()):
    verdict = check(*claim, given=given)
    assert verdict.status == "refuted"
    return verdict.counterexample


def test_the_sizes_and_numbers_are_the_smallest():
    found = example(A * B, B * A)
    first, second = found.values[A.expr], found.values[B.expr]
    assert found.values[n.expr] == 2
    assert sorted([*first, *second]) == [0] * 6 + [1] * 2
    assert (found.lhs, found.rhs) == (first * second, second * first)


def test_values_stay_in_their_ranges():
    votes, chance = indexed("v", n, binary=True), probability("theta")
    found = example(total(votes[i] * log(chance), i), lam * total(votes[i], i)).values
    assert found[votes[1].expr] == 1
    assert 0 < found[chance.expr] < 1
    assert found[lam.expr] > 0


def test_an_irrational_side_is_exact_when_it_is_short():
    found = example(log(lam + sigma), log(lam) + log(sigma))
    assert (found.lhs, found.rhs) == (sp.log(2), 0)


def test_a_random_letter_comes_with_its_law():
    found = example(E(u**3), E(u) ** 3, given=equal(Var(u), 1))
    law = [(chance, values[u]) for chance, values in found.outcomes]
    first, second, third = (sum(chance * x**k for chance, x in law) for k in (1, 2, 3))
    assert (sum(chance for chance, _ in law), second - first**2) == (1, 1)
    assert (found.lhs, found.rhs) == (third, first**3)


def test_a_score_is_averaged_exactly_though_its_likelihood_is_no_polynomial():
    counts = distributed(y[i], "Poisson", lam)
    score = partial(log(product(lam ** y[i] * exp(-lam) / factorial(y[i]), i)), lam)
    found = example(counts.E(score**2), n * lam)
    assert found.lhs == found.values[n.expr] / found.values[lam.expr]


def test_no_moment_is_refuted_on_an_approximation():
    normal = distributed(a, "normal", 0, 1)
    assert check(normal.E(exp(a)), exp(sp.S.Half)).status != "refuted"
    assert check(normal.E(abs(a - 20)), 20 + exp(-200)).status == "undecided"


def test_a_lost_sign_in_the_information_equality():
    f = density("f", a, b)
    curvature, square = partial(log(f), b, b), partial(log(f), b) ** 2
    found = example(integral(curvature * f, a), integral(square * f, a), given=[regularity()])
    assert found.lhs == -found.rhs < 0


def test_an_optimum_is_refuted_by_a_better_point():
    squares = total((y[i] - a) ** 2, i)
    found = example(minimises(total(y[i], i) / (n + 1), squares, a))
    assert found.rhs < found.lhs
    assert check(maximises(total(y[i], i) / n, squares, a)).status == "refuted"


def test_a_better_point_meets_the_hypotheses():
    assert check(minimises(0, (a + 1) ** 2, a), given=[a >= 0]).status != "refuted"


def test_a_tie_that_rank_forces_is_named():
    both = blocks([[X, Z]])
    verdict = check(both * inv(both.T * both) * both.T * both, both, invertible(both * both.T))
    assert verdict.status == "undecided"
    assert "n = p + q" in verdict.reason


@pytest.mark.parametrize(
    ("lhs", "rhs", "given"),
    [
        (inv(identity(n) - P) * (identity(n) - P), identity(n), []),
        (a, b, [equal(a**2, -1), equal(a, b)]),
        (a, b, [a < b, b < a]),
        (a, b, [equal(exp(-lam), 0), equal(a, b)]),
        (distributed(a, "Poisson", lam).E(a / a), 1, []),
        (Var(u), -1, [equal(Var(u), -1)]),
        (vector("v", n), 0, [equal(A * B - B * A, identity(n)), equal(vector("v", n), 0)]),
    ],
)
def test_a_claim_about_nothing_is_neither_proved_nor_refuted(lhs, rhs, given):
    assert check(lhs, rhs, given=given, seconds=0.5).status == "undecided"
