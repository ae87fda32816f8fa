"""What is typed out of habit is refused with advice, and the advice works."""

import math

import numpy as np
import pytest
import sympy as sp

from lib.symbolic import NotationError, check, dimensions, entries, indices, matrix, scalars

n, p = dimensions("n p")
i, k = indices("i", n), indices("k", p)
a, b = scalars("a b")
X = matrix("X", n, p)


@pytest.mark.parametrize(
    "function", [np.exp, np.log, np.transpose, np.trace, sp.exp, sp.sqrt, sp.simplify, math.exp]
)
def test_a_function_of_another_library_points_to_ours(function):
    with pytest.raises(NotationError, match=r"^The functions of NumPy.*from lib\.symbolic"):
        function(a)


@pytest.mark.parametrize("plain", [sp.Symbol("a"), sp.Integer(2), sp.Float(2), np.float64(2)])
def test_asking_whether_something_is_a_formula_is_no_error(plain):
    assert (plain == a, a == plain, plain != a) == (False, False, True)


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: a ^ 2, r"\*\*"),
        (lambda: a(1 - a), r"Put \* between"),
        (lambda: X[i, k], r'entries\(X, "x"\)'),
        (lambda: a[i], "use indexed"),
        (lambda: a * entries(X), "needs an index"),
        (lambda: 0 < a < b, "only one comparison"),
        (lambda: check(a, b, given=[a == b]), "equal"),
    ],
)
def test_an_operator_that_is_not_the_notation_says_what_to_write(mistake, advice):
    with pytest.raises(NotationError, match=advice):
        mistake()


def test_a_comparison_in_plain_sympy_is_a_hypothesis():
    example = check(X * X.T * X, X, given=n.expr < p.expr).counterexample
    assert example.values[n.expr] < example.values[p.expr]


def test_a_formula_is_not_a_sequence():
    with pytest.raises(TypeError, match="not iterable"):
        list(X)
