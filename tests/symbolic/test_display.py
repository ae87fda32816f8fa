"""A result reads the same in a notebook, a page and the PDF, and users' text stays text."""

import re
from functools import reduce
from html.parser import HTMLParser
from operator import add

import pytest
from markdown_it import MarkdownIt

from lib.symbolic import Derivation, check, dimensions, exp, inv, matrix, scalars, underbrace

n = dimensions("n")
a, b = scalars("a b")
terms = [A.T * inv(A) for A in (matrix(f"A_{k}", n, n) for k in range(12))]
long_sum = reduce(add, terms)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.classes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.classes.append(dict(attrs).get("class"))

    def handle_data(self, data):
        self.text += data


def pages(result):
    return Page(MarkdownIt().render(result._repr_markdown_())), Page(result.html())


def test_each_line_and_each_reason_is_an_element_of_its_own():
    proof = Derivation(a + a).step(2 * a, "collect").step(a * 2, "commute")
    for page in pages(proof):
        assert [page.classes.count(f"chain-{x}") for x in ("line", "math", "reason")] == [3, 3, 2]
    assert proof._repr_markdown_().split("\n\n")[-1].startswith("<small>")
    assert r"\(\displaystyle {}= 2 a\)" in proof.html()


def test_a_long_line_breaks_at_its_terms_and_loses_nothing():
    proof = Derivation(long_sum)
    parts = re.findall(r"\$\\displaystyle (?:\{\}\+ )?(.*?)\$", proof._repr_markdown_())
    assert parts == [term.tex for term in terms]
    lines = [line for line in proof._repr_latex_().splitlines() if "A_" in line]
    assert len(lines) > 1
    assert all(term.tex in "".join(lines) for term in terms)


@pytest.mark.parametrize(
    "text",
    [
        "<b>bold</b> and <img src=x>",
        "[a link](page.html) and **stars**",
        r"$\href{page.html}{x}$ or $\def\x{1}$",
        r"\(x\) costs $5 & 95% of a_b",
    ],
)
def test_a_reason_or_a_label_stays_text(text):
    proof = Derivation(a + a).step(2 * a, text)
    for page in pages(proof):
        assert page.tags <= {"div", "span", "wbr", "p", "small"}
        assert text in page.text
    assert text in repr(proof)
    for tex in (proof._repr_latex_(), underbrace(a, text).tex):
        assert not re.search(r"\\(href|def|\()|(?<!\\)%", tex)


def test_mathematics_in_a_reason_opens_no_tag():
    for page in pages(Derivation(a + a).step(2 * a, "since $a<b$ and $b>a$")):
        assert "b" not in page.tags


def test_a_counterexample_has_decimals_beside_exact_values():
    assert "1/3 ≈ 0.3333" in repr(check(a / 3 / a, 1))


def test_an_exponential_is_not_shown_as_a_power_of_a_letter_e():
    assert exp(a).tex == "e^{a}"
    assert (exp(a) * scalars("e")).tex == r"\exp(a) e"


def test_a_huge_formula_is_cut_short():
    huge = a + b
    for _ in range(60):
        huge = huge * b + huge / a
    assert "…" in repr(huge)
    assert len(huge.tex) < 20_000
