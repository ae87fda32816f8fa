import re
from functools import reduce
from operator import add, mul

import pytest
import sympy as sp

from lib.symbolic import (
    E,
    blocks,
    dimensions,
    indexed,
    indices,
    inv,
    matrix,
    partial,
    scalars,
    total,
    tr,
)
from lib.symbolic.breaking import PAGE, fitted
from lib.symbolic.layout import Line, chain_tex
from lib.symbolic.prose import prose_markdown, prose_tex, prose_text
from lib.symbolic.width import width
from lib.symbolic.written import written

n = dimensions("n")
(i, k), y = indices("i k", n), indexed("y", n)
letters = [matrix(f"A_{k}", n, n) for k in range(12)]
long_sum = reduce(add, [A.T * inv(A) for A in letters])
long_product = reduce(mul, [inv(A.T * A) for A in letters])
numbers = reduce(add, [x**2 for x in scalars("a b c d e f g h")])


def symbols(tex):
    """What is left of a formula without its layout."""
    layout = (
        r"\\(begin|end)\{aligned\}|\\(q?quad|times|left|right|[bB]ig[lr])|\\\\\[2pt\]|\\\\|[&{}\s]"
    )
    return re.sub(layout, "", tex)


@pytest.mark.parametrize(
    "formula",
    [
        long_sum,
        long_product,
        letters[0] - tr(long_sum) * letters[1],
        E(long_product, letters[0]),
        inv(long_sum),
        inv(blocks([[numbers] * 2]) * blocks([[numbers], [numbers]])),
        partial(total(y[i] * tr(long_sum), i), y[k]),
        tr(long_sum) / n,
        blocks([[numbers] * 3] * 2),
    ],
)
def test_a_long_formula_is_broken_and_loses_nothing(formula):
    assert width(fitted(formula.tex)) <= PAGE < width(formula.tex)
    assert symbols(fitted(formula.tex)) == symbols(formula.tex)


def test_a_reason_stays_beside_a_short_line_and_drops_beneath_a_long_one():
    lines = [Line("B", "short"), Line(long_sum.tex, "a very long reason " * 9), Line("C", "last")]
    tex = chain_tex(long_product.tex, lines)
    assert r"&= B && \text{short}" in tex
    assert r"&\qquad\qquad \text{a very long" in tex
    assert width(tex) <= PAGE


def test_steps_go_under_a_start_that_leaves_them_no_room():
    tex = chain_tex(numbers.tex * 2, [Line("B", "a reason that is rather long")])
    assert r"&\quad \begin{aligned}" + "\n&= B && " in tex


def test_a_reason_that_cannot_wrap_drops_beneath_its_line():
    tex = chain_tex("A", [Line("B", "m" * 40)])
    assert r"&\qquad\qquad \text{mmm" in tex


def test_a_long_substitution_keeps_its_bar_on_the_last_line():
    t = sp.Symbol("t")
    tex = fitted(written(sp.Subs(sum(sp.symbols("x:20")) * t, t, 0)).tex)
    assert width(tex) <= PAGE
    assert r"\Bigr|_" in tex.splitlines()[-2]


def test_what_has_no_joint_is_left_whole():
    name = r"\mathrm{" + "m" * 50 + "}"
    assert fitted(name) == name


def test_text_stays_text():
    sentence = "95% of a_b < $5 & $x_1$"
    assert prose_tex(sentence) == (
        r"\text{95}\%\text{ of a}\_\text{b }{<}\text{ }\$\text{5 }\&\text{ }{x_1}"
    )
    assert prose_markdown(sentence) == r"95% of a\_b \< \$5 \& $x_1$"
    assert prose_text(sentence) == sentence.replace("$x_1$", "x_1")


def test_a_matrix_with_many_columns_continues_below():
    entries = list(range(100, 124))
    tex = fitted(blocks([entries]).tex)
    assert width(tex) <= PAGE
    assert re.findall(r"\d{3}", tex) == list(map(str, entries))


def test_long_inline_math_can_wrap():
    pieces = re.findall(r"\$(.*?)\$", prose_markdown(f"given ${long_sum.tex}$"))
    assert len(pieces) == len(letters)
    assert symbols("".join(pieces)) == symbols(long_sum.tex)
