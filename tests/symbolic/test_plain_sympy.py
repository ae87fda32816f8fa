"""Sums as students type them in plain SymPy, counted from 1 to n or from 0 to n - 1."""

import pytest
import sympy as sp
from sympy import Derivative, Eq, KroneckerDelta, Ne, Piecewise, Product, Sum, exp, log

from lib.symbolic import Derivation, Exercise, NotationError, check, equal

n, p = sp.symbols("n p", integer=True, positive=True)
i, j, k, m = sp.symbols("i j k m", integer=True)
x, y, beta, W, X = map(sp.IndexedBase, ["x", "y", "beta", "W", "X"])
a, b = sp.symbols("a b")


def claims(first):
    """Each true claim, with a right side that is subtly wrong and any hypotheses."""
    last = n - 1 + first

    def S(body, index=i, size=n):
        return Sum(body, (index, first, size - 1 + first))

    def chance(j, k):
        return exp(beta[j]) / (exp(beta[j]) + exp(beta[k]))

    mean, eta, linear = S(x[j], j) / n, a + b * x[i], S(X[i, j] * beta[j], j, p)
    Phi, phi = (1 + sp.erf(eta / sp.sqrt(2))) / 2, exp(-(eta**2) / 2) / sp.sqrt(2 * sp.pi)
    games = W[j, k] * log(chance(j, k)) + W[k, j] * log(chance(k, j))
    paired = Sum(games, (k, j + 1, last), (j, first, last - 1))
    surprise = W[i, k] - (W[i, k] + W[k, i]) * chance(i, k)
    weight = (W[i, m] + W[m, i]) * chance(i, m) * chance(m, i)
    return {
        "squares": (S((x[i] - mean) ** 2), S(x[i] ** 2) - n * mean**2, S(x[i] ** 2) - mean**2),
        "the index as a number": (S(i * x[i] + x[i]), S((i + 1) * x[i]), S(i * x[i])),
        "Poisson score": (
            Derivative(S(y[i] * eta - exp(eta)), b),
            S((y[i] - exp(eta)) * x[i]),
            S(y[i] - exp(eta)),
        ),
        "probit score": (
            Derivative(S(y[i] * log(Phi) + (1 - y[i]) * log(1 - Phi)), b),
            S((y[i] - Phi) * phi * x[i] / (Phi * (1 - Phi))),
            S((y[i] - Phi) * x[i]),
        ),
        "logit score": (
            Derivative(S(y[i] * linear - log(1 + exp(linear))), beta[k]),
            S((y[i] - 1 / (1 + exp(-linear))) * X[i, k]),
            S((y[i] - 1 / (1 + exp(linear))) * X[i, k]),
        ),
        "paired score": (
            Derivative(paired, beta[i]),
            S(Piecewise((surprise, Ne(k, i)), (0, True)), k),
            S(W[i, k] - W[k, i], k),
        ),
        "paired Hessian": (Derivative(paired, beta[i], beta[m]), weight, -weight, Ne(i, m)),
        "a factor outside": (
            Sum(x[j] * Sum(x[k], (k, j + 1, last)), (j, first, last - 1)),
            (S(x[i]) ** 2 - S(x[i] ** 2)) / 2,
            S(x[i]) ** 2 / 2,
        ),
        "positive entries": (
            log(Product(x[j], (j, first, last))),
            S(log(x[j]), j),
            log(S(x[j], j)),
            x[i] > 0,
        ),
        "the first entry": (S(KroneckerDelta(i, first) * x[i]), x[first], x[first + 1]),
        "a given sum": (S((x[i] + a) * y[i]), S(x[i] * y[i]), a, Eq(S(y[i]), 0)),
    }


CLAIMS = {f"{name}, from {first}": x for first in (0, 1) for name, x in claims(first).items()}


@pytest.mark.parametrize("name", CLAIMS)
def test_the_true_side_is_proved_and_the_wrong_one_is_not(name):
    lhs, right, wrong, *given = CLAIMS[name]
    verdict = check(lhs, right, given)
    assert (verdict.status, verdict.general) == ("proved", True)
    assert check(lhs, wrong, given).status == "refuted"


def test_a_table_is_shown_as_counted_from_one():
    verdict = check(Sum(x[i] * KroneckerDelta(i, 0), (i, 0, n - 1)), x[0])
    assert verdict
    assert repr(verdict.rhs) == "x_1"


def test_one_table_is_never_counted_in_two_ways():
    from_zero, from_one = Sum(x[i], (i, 0, n - 1)), Sum(x[j], (j, 1, n))
    with pytest.raises(NotationError, match="two ranges"):
        check(from_zero, from_one)
    with pytest.raises(NotationError, match="two ranges"):
        Derivation(from_zero).step(from_one, "shift")


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        (1 - 0.95, "0.05"),
        (0.1 + 0.2, "0.3"),
        (1 / 3, "1/3"),
        (-2 / 7, "-(2/7)"),
        (1e-7, "0.0000001"),
    ],
)
def test_a_float_is_the_number_that_was_meant(number, shown):
    assert repr(equal(a, number).rhs) == shown


@pytest.mark.parametrize("number", [2**0.5, 0.1234567891234, 1.00000000001])
def test_a_long_float_is_refused_with_advice(number):
    with pytest.raises(NotationError, match="Fraction"):
        equal(a, number)


def test_sums_over_the_entries_of_a_vector():
    u = sp.MatrixSymbol("u", n, 1)
    cubes = Sum(u[j, 0] ** 3, (j, 0, n - 1))
    assert check(Sum(u[i, 0] ** 3 + 1, (i, 0, n - 1)), cubes + n)


def test_functions_that_are_spelled_out():
    chance = sp.Symbol("pi", positive=True)
    assert check(1 / (1 + exp(-a)), (1 + sp.tanh(a / 2)) / 2)
    assert check(sp.erfc(a), 1 - sp.erf(a))
    assert check(Derivative(log(sp.binomial(n, p) * chance**p), chance), p / chance)


def test_a_logarithm_keeps_its_base():
    assert check(log(8, 2, evaluate=False), 3)
    assert check(log(a, 2, evaluate=False), log(a)).status == "refuted"


def test_two_dummies_are_not_taken_for_one_letter():
    with pytest.raises(NotationError, match="Dummy"):
        check(sp.Dummy("x"), sp.Dummy("x"))


def test_a_symbol_that_is_read_as_an_index_is_said_to_be_one():
    assert "for all n and m = 1, …, n" in repr(check(Sum(KroneckerDelta(i, m), (i, 1, n)), 1))


def test_a_plain_symbol_that_is_a_size_is_that_size_throughout():
    size, place, term = sp.symbols("N k a")
    square = sp.MatrixSymbol("A", size, size)
    assert check(sp.Sum(term, (place, 1, size)), size * term)
    assert check(sp.Determinant(2 * square), 2**size * sp.Determinant(square))


@pytest.mark.parametrize("word", ["even", "odd", "prime", "composite"])
def test_what_is_assumed_of_a_size_is_not_lost(word):
    size = sp.Symbol("N", **{word: True})
    with pytest.raises(NotationError, match=word):
        check(sp.Trace(sp.Identity(size)), 1)


def test_a_later_line_does_not_renumber_a_table():
    table = sp.IndexedBase("x")
    with pytest.raises(NotationError, match="another way"):
        Derivation(2 * table[1]).step(2 * table[0], "one entry is not another")
    assert Exercise(table[1]).mark(table[0]).outcome == "unreadable"
