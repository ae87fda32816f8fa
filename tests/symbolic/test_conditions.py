"""The small print names each assumption once, as it was typed."""

import pytest

from lib.symbolic import (
    Derivation,
    E,
    check,
    define,
    dimensions,
    entries,
    equal,
    identity,
    indices,
    inv,
    invertible,
    matrix,
    ones,
    positive_definite,
    scalars,
    total,
    underbrace,
    vector,
)

n, p, q = dimensions("n p q")
X, Z, C = matrix("X", n, p), matrix("Z", n, q), matrix("C", p, p)
u, e = vector("u", n), vector("e", n, "random")
M = define("M", identity(n) - X * inv(X.T * X) * X.T)
h = define("h", u.T * M * u)
x, i = entries(X, "x"), indices("i", n)
a = scalars("a")


def assuming(*formulas, given=()):
    verdict = check(sum(formulas), sum(reversed(formulas)), given)
    assert verdict
    return " ".join(repr(verdict).split()).partition("assuming ")[2]


@pytest.mark.parametrize(
    ("formulas", "expected"),
    [
        ([inv(X.T * X), inv((X.T * X).T), inv(1 / n * X.T * X)], "X' X is invertible."),
        ([inv((X * C).T * X * C), inv(C.T), inv(C), inv(X.T * X)], "C and X' X are invertible."),
        ([inv((M * Z).T * M * Z), inv(Z.T * M * Z)], "X' X and Z' M Z are invertible."),
        ([inv(inv(C))], "C is invertible."),
        ([inv(ones(n).T * ones(n)) / n], ""),
        ([u / (1 - h)], "X' X is invertible and 1 - h ≠ 0."),
        ([inv(a * C), inv(C)], "a C and C are invertible."),
        ([inv(C + C.T), inv(C - C.T)], "C + C' and C - C' are invertible."),
        (
            [inv(X.T * X), X.T * inv(X * C * X.T + identity(n)) * X],
            "X' X and X C X' + I_n are invertible.",
        ),
    ],
)
def test_each_inverse_is_listed_once(formulas, expected):
    assert assuming(*formulas) == expected


def test_what_is_given_is_not_assumed_again():
    assert assuming(inv(C.T), given=invertible(C)) == ""


def test_a_sum_is_quoted_as_it_was_typed():
    Q = total(x[i] * x[i].T, i)
    assert assuming(inv(Q)) == f"{Q!r} is invertible."


def test_a_long_list_is_cut_short_and_says_so():
    told = assuming(*(1 / (a + k) for k in range(1, 13)))
    assert told.count("≠") < 12
    assert told.endswith("the other formulas are defined.")


def test_rules_about_several_letters_are_joined():
    W = matrix("Omega", n, n)
    proof = Derivation(E(W * e + u, X)).step(W * E(e, X) + u, "linearity")
    assert "also fixes Ω and u." in " ".join(repr(proof).split())


def test_a_counterexample_about_expectations_has_few_outcomes():
    example = check(E(X.T * e), 0, given=equal(E(e), 0)).counterexample
    chances = next(value for key, value in example.values.items() if "probab" in key.name)
    assert (example.values[n.expr], example.values[p.expr]) == (2, 1)
    assert len(chances) <= 4


def test_a_positive_definite_matrix_is_known_to_have_an_inverse():
    assert assuming(inv(C), given=positive_definite(C)) == ""


def test_an_assumption_is_quoted_without_its_underbrace():
    assert assuming(inv(underbrace(X.T * X, "Gram"))) == "X' X is invertible."
