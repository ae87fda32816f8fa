"""The LaTeX that the PDF is made from. Writing it needs no TeX."""

import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from lib.book.notebooks import book_root
from lib.book.pages import as_page
from tests.stored import NOTEBOOKS, OUTLINE

FIGURE = """
import matplotlib.pyplot as plt
from lib.book import show
show(plt.subplots(figsize=(3.5, 2))[0], caption="Empty axes", alt="Nothing")
"""
LISTING = "from lib.book import say, show_source; show_source(say)"
SOLUTION = "<details><summary>Solution</summary>\n\nFirst answer.\n\n</details>"
CHECK = """
from lib.book import record
from lib.verify import assert_close
record("exercise-21.1", assert_close("A finding", 1, 1))
"""


@pytest.fixture
def build(write_book, build_book, tmp_path):
    def build(*cells):
        root = write_book({"21": ["# A chapter", *cells]}, front="# A book\n\n## Sources\n\nNone.")
        return build_book(root, tmp_path / "_build", "latex")

    return build


def test_print_has_a_preface_and_keeps_solutions_for_the_end(build, tmp_path):
    status = build(
        new_code_cell(CHECK, metadata={"tags": ["check"]}),
        new_code_cell(FIGURE, metadata={"tags": ["hide-input"]}),
        new_code_cell(FIGURE.replace("(3.5, 2)", "(7, 16)"), metadata={"tags": ["hide-input"]}),
        new_code_cell(LISTING, metadata={"tags": ["remove-input"]}),
        new_markdown_cell(f"(first)=\n\n> **Exercise 21.1.** First question.\n\n{SOLUTION}"),
        new_code_cell("print(111 * 111)", metadata={"tags": ["solution", "check"]}),
        new_markdown_cell("> **Exercise 21.2.** Second question, after Exercise 21.1."),
    )
    assert status == 0
    tex = (tmp_path / "_build" / "book.tex").read_text(encoding="utf-8")
    order = [r"\chapter*{Preface}", r"\part*{Lessons}", r"width=0.500\linewidth", "First question"]
    order += ["Second question", r"\section{Solutions}", "First answer", "12321"]
    assert sorted(order, key=tex.index) == order
    assert r"\chapter{Sources}" not in tex
    assert "subplots" not in tex
    assert r"\setcounter{chapter}{20}" in tex
    assert "computed" in tex
    assert "A finding" not in tex
    assert tex.count(r"width=0.500\linewidth") == 2  # the tall figure is halved to fit the page
    assert "Code of say in lib.book.figures" in tex
    labels = re.findall(r"\\label\{.*?\}", tex)
    assert len(labels) == len(set(labels))
    for place in ("chapters/21:exercise-21-1", "chapters/index:sources"):
        assert rf"\label{{\detokenize{{{place}}}}}" in tex


def test_print_shows_a_faulty_chain_but_does_not_ask_a_question_twice():
    def questions(name):
        path = book_root() / "chapters" / f"{name}.ipynb"
        page = as_page(NOTEBOOKS[path.stem], path, OUTLINE, printed=True)
        return str([cell.outputs for cell in page.cells if ".mark(r" in cell.source])

    assert "step 4" in questions("01_projection")
    assert "Show that" not in questions("01_projection")
    assert "reduced information" in questions("15_bradley_terry")
    assert "covariance" not in questions("appendix/midterm")


@pytest.mark.parametrize(
    ("source", "cause"), [("1", "follows no Solution toggle"), ("1 / 0", "ZeroDivisionError")]
)
def test_a_stray_or_failing_solution_stops_the_build(build, source, cause):
    assert cause in str(build(new_code_cell(source, metadata={"tags": ["solution"]})))
