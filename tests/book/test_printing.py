"""The LaTeX that the PDF is made from. Writing it needs no TeX."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

FIGURE = """
import matplotlib.pyplot as plt
from lib.book import show
show(plt.subplots(figsize=(3.5, 2))[0], caption="Empty axes", alt="Nothing")
"""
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
        new_markdown_cell(f"> **Exercise 21.1.** First question.\n\n{SOLUTION}"),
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
    for place in ("chapters/21:exercise-21-1", "chapters/index:sources"):
        assert rf"\label{{\detokenize{{{place}}}}}" in tex


@pytest.mark.parametrize(
    ("source", "cause"), [("1", "follows no Solution toggle"), ("1 / 0", "ZeroDivisionError")]
)
def test_a_stray_or_failing_solution_stops_the_build(build, source, cause):
    assert cause in str(build(new_code_cell(source, metadata={"tags": ["solution"]})))
