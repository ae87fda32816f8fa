"""What is displayed means what is checked."""

import operator
import random
import re
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest
import sympy as sp

from lib.symbolic import (
    NotationError,
    ShapeError,
    dimensions,
    group,
    inv,
    matrix,
    scalars,
    tr,
    vector,
)

n, p = dimensions("n p")
a, b, c = scalars("a b c")
A, B, X, Y = matrix("A", 2, 2), matrix("B", 2, 2), matrix("X", n, p), vector("Y", n)
VALUES = {
    "a": sp.Rational(3, 7),
    "b": sp.Integer(-5),
    "c": sp.Rational(11, 2),
    "A": sp.ImmutableMatrix([[1, 2], [-3, 5]]),
    "B": sp.ImmutableMatrix([[2, 7], [1, -4]]),
}


def written(value):
    return group(value).body


class Reader:
    """Evaluate LaTeX by the conventions of a human reader."""

    def __init__(self, tex):
        tex = re.sub(r"\\(left|right|bigl|bigr)", "", tex).replace(r"\operatorname{tr}", r"\tr")
        tex = re.sub(r"(?<=\d) +(?=\d)", "", tex)  # TeX drops the space, so 2 3 reads as 23
        assert not re.search(r"\d *\\frac\{\d+\}\{\d+\}", tex), "reads as a mixed number"
        self.tokens = [*re.findall(r"\\[a-z]+|\d+|\S", tex), "end"]

    def take(self, *wanted):
        return self.tokens.pop(0) if self.tokens[0] in wanted else None

    def sum(self, closer="end"):
        total = -self.product() if self.take("-") else self.product()
        while sign := self.take("+", "-"):
            total = total + self.product() * (1 if sign == "+" else -1)
        assert self.take(closer)
        return total

    def product(self):
        total = self.power()
        while self.tokens[0] not in ("+", "-", ")", "}", "end"):
            self.take(r"\cdot")
            total = total * self.power()
        return total

    def power(self):
        base = self.atom()
        if not self.take("^"):
            return base
        assert self.take("{")
        if self.take(r"\top"):
            assert self.take("}")
            return base.T if base.is_Matrix else base
        return base ** self.sum("}")

    def atom(self):
        token = self.tokens.pop(0)
        if token in "({":
            return self.sum(")" if token == "(" else "}")
        if token == r"\frac":
            return self.atom() / self.atom()
        if token == r"\tr":
            return self.atom().trace()
        return sp.Integer(token) if token.isdigit() else VALUES[token]


def evaluate(expr):
    if isinstance(expr, sp.Symbol | sp.MatrixSymbol):
        return VALUES[expr.name]
    if expr.is_Rational:
        return expr
    first, *rest = map(evaluate, expr.args)
    if isinstance(expr, sp.Transpose | sp.Trace):
        return first.T if expr.is_Matrix else first.trace()
    if isinstance(expr, sp.Pow | sp.MatPow):
        return first ** rest[0]
    return reduce(operator.add if isinstance(expr, sp.Add) else operator.mul, rest, first)


def draw(rng, depth, is_matrix):
    """A random formula, and its value worked out directly."""
    if depth == 0 or rng.random() < 0.1:
        leaves = [A, B] if is_matrix else [a, b, c, 2, 3, -2, Fraction(1, 2), Fraction(-2, 3)]
        leaf = written(rng.choice(leaves))
        return leaf, evaluate(leaf.expr)
    x, u = draw(rng, depth - 1, is_matrix)
    move = rng.choice(["+", "-", "*", "*", "scale", "scaled", "/", "**", "neg", "T", "group"])
    if move in ("+", "-", "*"):
        y, v = draw(rng, depth - 1, is_matrix)
        apply = {"+": operator.add, "-": operator.sub, "*": operator.mul}[move]
        return apply(x, y), apply(u, v)
    if move in ("scale", "scaled", "/"):
        y, v = draw(rng, depth - 1, False)
        if move == "/" and v != 0:
            return x / y, u / v
        return (y * x if move == "scale" else x * y), u * v
    if move == "**":
        k = rng.choice([2, 3, -1]) if (u.det() if is_matrix else u) != 0 else 2
        return x**k, u**k
    if move == "T":
        y, v = (x, u) if is_matrix else draw(rng, depth - 1, True)
        return (y.T, v.T) if is_matrix else (tr(y), v.trace())
    return (-x, -u) if move == "neg" else (group(x), u)


@pytest.mark.parametrize("is_matrix", [False, True])
def test_display_and_meaning_both_equal_what_was_typed(is_matrix):
    rng = random.Random(1)
    for _ in range(250):
        formula, value = draw(rng, 3, is_matrix)
        assert Reader(formula.tex).sum() == value, formula.tex
        assert evaluate(formula.expr) == value, formula.tex


def test_plain_sympy_is_displayed_faithfully_inside_a_formula():
    rng = random.Random(2)
    for k in range(200):
        formula, value = draw(rng, 2, k % 2)
        for plain in (written(formula.expr), written(formula.expr.doit())):
            if "I_" in plain.tex or "0" in plain.tex:
                continue
            assert Reader(plain.tex).sum() == value, plain.tex
            assert Reader((3 * plain**2).tex).sum() == 3 * value**2, plain.tex
            assert Reader((plain - plain * 2).tex).sum() == -value, plain.tex


@pytest.mark.parametrize(
    ("formula", "tex"),
    [
        (a - (b + c), "a - (b + c)"),
        (-(a + b), "-(a + b)"),
        (+a, "a"),
        (a * -b, "a (-b)"),
        (a * (b * c), "a (b c)"),
        (c * b * a, "c b a"),
        (a / (b * c), r"\frac{a}{b c}"),
        (a**2**3, "a^{8}"),
        ((a**2) ** 3, "(a^{2})^{3}"),
        (written(2) * 3, r"2 \cdot 3"),
        ((A * B).T, r"(A B)^{\top}"),
        (A.T.T, r"(A^{\top})^{\top}"),
        (inv(A).T, r"(A^{-1})^{\top}"),
        (inv(A) @ A, "A^{-1} A"),
        (a + 0 - a, "a + 0 - a"),
    ],
)
def test_nothing_is_reordered_or_cancelled(formula, tex):
    assert formula.tex == tex


def test_an_inverse_survives_next_to_its_matrix():
    assert (inv(A) * A).expr.has(sp.Inverse)
    assert (a / a).expr.has(sp.Pow)


@pytest.mark.parametrize("apply", [operator.add, operator.sub, operator.mul, operator.matmul])
@pytest.mark.parametrize("plain", [B.expr, B.expr.T, sp.Matrix([[1, 2], [3, 4]]), sp.Identity(2)])
def test_plain_matrices_on_either_side(apply, plain):
    assert apply(plain, A).tex == apply(written(plain), A).tex
    assert apply(A, plain) == apply(A, written(plain))


@pytest.mark.parametrize(
    "apply", [operator.add, operator.sub, operator.mul, operator.truediv, operator.pow]
)
@pytest.mark.parametrize("plain", [b.expr, sp.Integer(2), sp.Rational(1, 2), np.int64(2), 0.5])
def test_plain_scalars_on_either_side(apply, plain):
    assert apply(plain, a).tex == apply(written(plain), a).tex
    assert apply(a, plain) == apply(a, written(plain))


@pytest.mark.parametrize(
    ("plain", "text"),
    [
        (sp.Sum(a.expr, (sp.Symbol("i"), 1, 3)), "(sum_{i=1}^3 a)^2"),
        (sp.sqrt(a.expr), "(sqrt(a))^2"),
    ],
)
def test_a_plain_operator_is_bracketed_under_a_power(plain, text):
    assert repr(written(plain) ** 2) == text


def test_decimals_are_exact():
    assert [written(x).expr for x in (0.1, 1 / 3, 1e-7)] == [
        sp.Rational(1, k) for k in (10, 3, 10**7)
    ]
    assert written(1.96).tex == "1.96"


def test_a_one_by_one_matrix_serves_as_a_scalar():
    assert (X * (Y.T * Y)).shape == X.shape
    assert (Y.T * Y * X).shape == (X / (Y.T * Y)).shape == X.shape
    assert (Y.T * Y + a).shape == (1, 1)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: X * Y, r"X \(n × p\) by Y \(n × 1\)"),
        (lambda: X + X.T, "transpose missing"),
        (lambda: 1 - A, "identity"),
        (lambda: Y / X, "inv"),
        (lambda: inv(X), "not square"),
        (lambda: tr(X), "not square"),
        (lambda: Y**2, "not square"),
        (lambda: A**0.25, "whole powers"),
        (lambda: a**A, "exponent"),
    ],
)
def test_shape_errors_come_as_the_formula_is_written(mistake, message):
    with pytest.raises(ShapeError, match=message):
        mistake()


@pytest.mark.parametrize("junk", ["a + b", None, [1], float("nan"), np.eye(2)])
def test_what_is_not_a_formula_is_refused(junk):
    with pytest.raises(NotationError, match="Expected a formula"):
        a * junk
