import pytest
import sympy as sp

from lib.symbolic import (
    Cov,
    E,
    NotationError,
    ShapeError,
    Var,
    blocks,
    check,
    converges,
    define,
    define_indexed,
    det,
    diag,
    dimensions,
    distributed,
    entries,
    entrywise,
    equal,
    explicit,
    for_all,
    function,
    gradient,
    group,
    identity,
    iid,
    independent,
    indexed,
    indices,
    inv,
    matrix,
    minimises,
    norm,
    normal,
    ones,
    partial,
    rank,
    scalar,
    scalars,
    symmetric,
    total,
    tr,
    underbrace,
    vector,
)

n, p, q = dimensions("n p q")
X, Z, A = matrix("X", n, p, "random"), matrix("Z", n, q), matrix("A", n, n)
e, beta = vector("epsilon", n, kind="random"), vector("beta", p, kind="constant")
i = indices("i", n)
P = define("P", X * inv(X.T * X) * X.T)


@pytest.mark.parametrize(
    ("formula", "tex"),
    [
        (scalar("beta_1"), r"\beta_{1}"),
        (vector(r"\hat\beta", p).T, r"\hat{\beta}^{\top}"),
        (scalar("RSS"), r"\mathrm{RSS}"),
        (scalar("s^2") ** 2, "(s^{2})^{2}"),
        (P.definition, r"P = X (X^{\top} X)^{-1} X^{\top}"),
        (tr(identity(n) - P), r"\operatorname{tr}(I_{n} - P)"),
        (ones(n).T * e, r"\mathbf{1}_{n}^{\top} \epsilon"),
        (group(A * A) * A, "(A A) A"),
        (A * underbrace(P * X, X), r"A \underbrace{P X}_{X}"),
        (A * underbrace(P - P, "zero"), r"A (\underbrace{P - P}_{\text{zero}})"),
        (blocks([[X, Z]]), r"\begin{bmatrix} X & Z \end{bmatrix}"),
        (E(e, X), r"\mathbb{E}[\epsilon \mid X]"),
        (Var(e), r"\mathbb{V}[\epsilon]"),
        (Cov(e, P * e, X, Z), r"\operatorname{Cov}[\epsilon, P \epsilon \mid X, Z]"),
        (equal(E(e, X), 0), r"\mathbb{E}[\epsilon \mid X] = 0"),
        (symmetric(A), r"A\text{ is symmetric}"),
    ],
)
def test_display(formula, tex):
    assert formula.tex == tex


@pytest.mark.parametrize(
    "clash",
    [
        lambda: X.T * matrix("X", n, q),
        lambda: P * matrix("P", n, n),
        lambda: P * define("P", A),
        lambda: P * matrix("X", n, q),
        lambda: define("X", 2 * X),
        lambda: e + vector("epsilon", n),
        lambda: identity(n) + define("I_n", A),
        lambda: scalar("X") * X,
        lambda: e.T * e * indexed("epsilon", n)[i],
        lambda: entries(X, "x")[i] * vector("x", n).T,
        lambda: entries(X, "x")[i] + vector("x_i", p),
        lambda: scalar("pi") * sp.pi,
        lambda: total(total(indexed("W", n, p)[i, indices("i", p)], i), indices("i", p)),
    ],
)
def test_one_letter_never_stands_for_two_things(clash):
    with pytest.raises(NotationError, match="two different things"):
        check(clash(), 0)


def test_a_definition_that_is_run_again_is_the_same_letter():
    assert check(P * define("P", X * inv(X.T * X) * X.T), P)


def test_blocks_multiply_like_entries():
    both = blocks([[X, Z]])
    assert check(both.T * both, blocks([[X.T * X, X.T * Z], [Z.T * X, Z.T * Z]]))
    assert check(both * blocks([[identity(p), 0], [0, identity(q)]]), both)


def test_explicit_matrices_are_checked_but_not_in_general():
    S, T = explicit("s", 2, 2), explicit("t", 2, 2)
    verdict = check((S * T).T, T.T * S.T)
    assert verdict
    assert not verdict.general
    assert check(S * T, T * S).status == "refuted"


def test_moments_and_gradients_reach_the_checker():
    assert check(E(X.T * e, X), 0, given=[equal(E(e, X), 0)])
    assert check(Var(X.T * e, X), X.T * Var(e, X) * X)
    assert check(gradient(beta.T * X.T * X * beta, beta), 2 * X.T * X * beta)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: blocks([[X], [Z]]), ShapeError, r"X \(n × p\) and Z \(n × q\)"),
        (lambda: blocks([X, Z]), ShapeError, "rows"),
        (lambda: blocks([[X, 0]]), ShapeError, "no size"),
        (lambda: matrix("W", 2.5, p), ShapeError, "whole number"),
        (lambda: matrix("W", 0, p), ShapeError, "positive"),
        (lambda: explicit("w", n, 2), ShapeError, "numbers"),
        (lambda: symmetric(X), ShapeError, "not square"),
        (lambda: equal(X, Z), ShapeError, "Cannot equate"),
        (lambda: Var(X), ShapeError, "column vector"),
        (lambda: gradient(X * beta, beta), ShapeError, "scalar"),
        (lambda: vector("\beta", p), NotationError, "an r before"),
        (lambda: scalars("\theta \nu"), NotationError, "an r before"),
        (lambda: matrix(X, n, p), NotationError, "in quotes"),
        (lambda: define(X.T * X, "S"), NotationError, "in quotes"),
        (lambda: dimensions(3), NotationError, "in quotes"),
        (lambda: scalar("s", postive=True), NotationError, "no property called postive"),
        (lambda: indexed("y", n, postive=True), NotationError, "no property called postive"),
        (lambda: gradient(tr(P), 2 * X), NotationError, "a letter"),
        (lambda: vector("w", p, kind="fixed"), NotationError, "constant"),
        (lambda: E(e, P), NotationError, "Condition on letters"),
    ],
)
def test_mistakes_are_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()


def test_scalars_are_real_and_take_assumptions():
    a, b = scalars("a, b", positive=True)
    assert (a.expr, b.expr) == sp.symbols("a b", positive=True)
    assert scalar("c").expr.is_real


def test_a_name_with_a_sign_in_it_is_bracketed():
    assert (scalar(r"n - \nu") * X).tex == r"(n-\nu) X"


def test_ones_are_labelled_like_an_identity():
    assert ones(p + q).tex == r"\mathbf{1}_{p + q}"


@pytest.mark.parametrize(
    "names",
    [
        ["beta_1", r"\beta_1", r"\beta_{1}", "β_1", "β₁", r"\boldsymbol{\beta}_1"],
        ["epsilon", r"\varepsilon", "ε", "ϵ"],
        [r"\hat\beta", r"\widehat{\beta}", "β̂", "betahat"],
        [r"\bar Y", r"\overline{Y}", "Ȳ"],
        ["RSS", r"\operatorname{RSS}", r"\text{RSS}"],
    ],
)
def test_a_name_is_the_same_however_it_is_spelt(names):
    assert len({scalar(name) for name in names}) == 1


def test_a_mean_of_squares_is_not_a_squared_mean():
    assert scalar(r"\overline{x^2}") is not scalar(r"\bar x^2")


@pytest.mark.parametrize("name", [r"\href{a}{b}", "$x$", "<b>", "", "2", "x_", "{x", "x}", "a%"])
def test_a_name_holds_no_markup(name):
    with pytest.raises(NotationError, match="cannot be a name"):
        scalar(name)


@pytest.mark.parametrize(
    "formula",
    [
        total(vector("x_i", p), i),
        scalar("sigma^2") * scalar("sigma"),
        partial(beta.T * beta, scalar("beta_1")),
        scalar("a + b") - scalar("a"),
        matrix("A'", n, n) - A,
    ],
    ids=repr,
)
def test_a_name_that_reads_as_a_formula_in_other_letters_is_refused(formula):
    with pytest.raises(NotationError, match="reads as"):
        check(formula, 0)


def test_names_that_only_resemble_each_other_are_kept():
    y, s = indexed("Y", n), scalar("s")
    w = define_indexed("w", 2 * y[i], i)
    X1, X2 = matrix("X_1", n, p), matrix("X_2", n, q)
    for formula in [
        define("s^2", e.T * e / n),
        define("s^2", s**2) * s,
        define("X", blocks([[X1, X2]])).T * X1,
        define("w", entrywise(w[i], i)) * w[i],
        define("h_i", y[i] ** 2) * y[i],
        scalar("Y") * y[i],
    ]:
        assert check(formula + formula, 2 * formula)


def test_a_defined_product_keeps_its_brackets():
    total_of_y = define(r"n\bar Y", n * scalar("y"))
    assert (total_of_y**2).tex == r"(n\bar{Y})^{2}"


@pytest.mark.parametrize("names", ["b0 b_0 b_{0}", "b_{1} b_1 b1"])
def test_a_symbol_has_one_name_whichever_spelling_came_first(names):
    assert {str(x.expr) for x in scalars(names)} in ({"b_0"}, {"b_1"})


@pytest.mark.parametrize("name", ["gamma", "log_rate", r"\hat\beta_1", "x'", "a_{10}", "RSS"])
def test_a_symbol_reads_back_as_its_letter(name):
    assert check(scalar(name).expr, scalar(name))


def test_a_counterexample_knows_a_symbol_by_any_spelling():
    b0 = sp.Symbol("b0")
    example = check(b0, b0**2).counterexample
    assert example.values[b0] == example.values[scalar("b_0").expr] == example.lhs


def test_kinds_and_properties_are_declared():
    assert matrix("W", n, p, "design") is matrix("W", n, p, "random") is not matrix("W", n, p)
    y, S = scalar("y", binary=True), matrix("S", n, n, symmetric=True)
    assert check(y**2, y)
    assert check(S.T, S)
    with pytest.raises(ShapeError, match="not square"):
        matrix("W", n, p, symmetric=True)
    with pytest.raises(NotationError, match="No real number"):
        scalar("y", positive=True, negative=True)


@pytest.mark.parametrize(
    ("statement", "text"),
    [
        (iid(entries(X, "x")[i], entries(e)[i]), "(x_i, ε_i) iid"),
        (independent(entries(e)[i]), "ε_i independent"),
        (distributed(e, "normal", 0, A, given=X), "ε | X ~ N(0, A)"),
        (converges(X.T * e / n, 0), "(X' ε)/n ->p 0"),
        (converges(beta, normal(0, X.T * X)), "β ->d N(0, X' X)"),
        (for_all(equal(X * beta, 0), beta), "X β = 0 for all β"),
        (minimises(0, norm(X * beta), beta), "0 minimises norm(X β) over β"),
        (rank(X) <= det(diag(e)) * function("g", n), "rank(X) ≤ det(diag(ε)) g(n)"),
    ],
)
def test_statements_read_as_typed(statement, text):
    assert repr(statement) == text


def test_only_the_members_of_a_family_are_taken_to_be_independent():
    y = indexed("y", n)
    assert distributed(y[i], "gamma", 2, 3).independent
    assert not distributed(y[i], "mean", 2).independent
    assert not distributed(e, "normal", 0, A).independent
