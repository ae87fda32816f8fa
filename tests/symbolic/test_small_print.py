"""The small print gives every condition that a proof may have used, once and as it was typed."""

import pytest

from lib.symbolic import (
    Derivation,
    E,
    check,
    check_work,
    define,
    dimensions,
    distributed,
    entries,
    identity,
    indexed,
    indices,
    inv,
    invertible,
    matrix,
    ones,
    positive_definite,
    scalar,
    scalars,
    sqrt,
    symmetric,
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
        ([inv((X * C).T * X * C), inv(C.T), inv(C), inv(X.T * X)], "(X C)' X C is invertible."),
        ([inv((M * Z).T * M * Z), inv(Z.T * M * Z)], "X' X and (M Z)' M Z are invertible."),
        ([inv(inv(C))], "C is invertible."),
        ([inv(ones(n).T * ones(n)) / n], ""),
        ([u / (1 - h)], "X' X is invertible and 1 - h ≠ 0."),
        ([inv(a * C), inv(C)], "a C is invertible."),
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
    assert assuming(inv(Q)) == "Σ_{i=1}^n x_i x_i' is invertible."


def test_a_positive_definite_matrix_is_known_to_have_an_inverse():
    assert assuming(inv(C), given=positive_definite(C)) == ""


def test_an_assumption_is_quoted_without_its_underbrace():
    assert assuming(inv(underbrace(X.T * X, "Gram"))) == "X' X is invertible."


def small_print(*claim, **given):
    verdict = check(*claim, **given)
    assert verdict
    return " ".join(repr(verdict).split()).partition("Checked ")[2]


def test_sizes_and_hypotheses_are_given():
    assert repr(check(C.T, C, symmetric(C))).startswith("Proved. Given C symmetric:")
    proof = Derivation(C.T, symmetric(C)).step(C, "symmetry")
    assert repr(proof).endswith("Every step checked for all p, given C symmetric.")


def test_declared_properties_are_given():
    s, N = scalar("s", positive=True), indexed("N", n, n, symmetric=True)
    assert "Declared: s positive." in small_print(sqrt(s**2), s)
    assert "Declared: N symmetric." in small_print(N[i, 1], N[1, i])


def test_kinds_are_given_only_where_chance_is_mentioned():
    c = scalar("c", kind="constant")
    assert "Declared: c constant; e random." in small_print(E(c * e), c * E(e))
    assert "Declared" not in small_print(c * e, e * c)


def test_a_law_is_given_with_the_range_of_its_parameters():
    y, rate = scalars("y lambda")
    told = small_print(distributed(y, "Poisson", rate).E(y), rate)
    assert "y ~ Poisson(λ)" in told
    assert "λ ≥ 0" in told


def test_an_inequality_between_matrices_is_explained():
    assert "semidefinite order" in small_print(X.T * X >= 0)
    assert "semidefinite order" not in small_print(u.T * u >= 0)


RANDOM = "let x, y be random numbers\nlet b be a constant number\n"
NORMAL = RANDOM + "assume x ~ N(0, 1)\nassume y ~ N(0, 1)\nassume x, y independent\n"
DENSITY = "let u, b be numbers\nlet f(u; b) be a density\n"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (RANDOM + "Var(y) = E[y^2] - E[y]^2", "finite: the moments"),
        (RANDOM + "E[y] = E[y]", "finite: the moments"),
        (RANDOM + "Var(y) >= 0", "finite: the moments"),
        (RANDOM + "assume E[y | x] = 0\nE[y/x] = 0", "finite: the moments"),
        (RANDOM + "assume E[x + y] = 0\nE[x] = -E[y]", "finite: the moments"),
        (NORMAL + "E[x log(1 + y^2)] = 0", "finite: the moments"),
        (DENSITY + "int 2 u f(u; b) du = 2 int u f(u; b) du", "finite: the integrals"),
        (RANDOM + "d/db E[exp(b y)] = E[y exp(b y)]", "differentiation inside an expectation"),
        ("use logit\nassume Y_i ~ Bernoulli(pi_i)\nE[Y_i | X] = pi_i", "holds given all of X"),
        ("let y_i be numbers, i = 1..n\nsum_{i=3}^n 1 + 2 + y_2 = n + y_2", "assuming n ≥ 2"),
        ("let A be (n - p) x (n - p)\ntr(A^0) > 0", "assuming n - p ≥ 1"),
    ],
)
def test_what_is_taken_to_exist_is_stated(text, told):
    report = check_work(text)
    assert report.status == "proved", report
    assert told in " ".join(repr(report).split())


@pytest.mark.parametrize(
    "text",
    [
        NORMAL + "E[x y^2] = 0",
        RANDOM + "assume E[y] = b\nE[2y + 1] = 2b + 1",
        DENSITY + "int 2 f(u; b) du = 2",
    ],
)
def test_what_a_law_or_a_hypothesis_makes_finite_is_not_assumed(text):
    report = check_work(text)
    assert report.status == "proved", report
    assert "finite" not in repr(report)


@pytest.mark.parametrize(
    "text",
    [
        NORMAL + "E[x/y] = 0",
        "use likelihood\nassume Y_i ~ Exponential(lambda)\nE[2/Y_i] = 2 E[1/Y_i]",
        NORMAL + "E[1/y] - E[1/y] = 0",
        NORMAL + "E[x/(y - b)] = 0",
        DENSITY + "int 2 u du = 2 int u du",
        DENSITY + "int u^2 du >= 0",
        DENSITY + "int (f(u; b) + u) du - int u du = 1",
    ],
)
def test_a_cauchy_mean_or_a_divergent_integral_proves_nothing(text):
    assert check_work(text).status == "undecided"


def test_a_sum_that_skips_terms_assumes_that_they_exist():
    report = check_work("sum_{i=3}^n y_i^2 >= 0", "let y_i be numbers, i = 1..n")
    assert "assuming n ≥ 2" in str(report)
