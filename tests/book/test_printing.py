"""The LaTeX that the PDF is made from. Writing it needs no TeX."""

import shutil

import nbformat
import pytest
from jupyter_book.sphinx import build_sphinx
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lib.book.notebooks import book_root

CONTENTS = """
format: jb-book
root: chapters/index
parts:
  - {caption: Lessons, numbered: true, chapters: [file: chapters/01]}
"""
FIGURE = """
import matplotlib.pyplot as plt
from lib.book import show
show(plt.subplots(figsize=(3.5, 2))[0], caption="Empty axes", alt="Nothing")
"""
SOLUTION = "<details><summary>Solution</summary>\n\nFirst answer.\n\n</details>"


def build(root, *cells):
    shutil.copy(book_root() / "_config.yml", root)
    (root / "_toc.yml").write_text(CONTENTS)
    (root / "chapters" / "_static").mkdir(parents=True)
    (root / "chapters" / "index.md").write_text("# A book\n\n## Sources\n\nNone.\n")
    kernel = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
    notebook = new_notebook(cells=[new_markdown_cell("# A chapter"), *cells], metadata=kernel)
    nbformat.write(notebook, root / "chapters" / "01.ipynb")
    options = {"external_toc_path": str(root / "_toc.yml"), "latex_individualpages": False}
    return build_sphinx(
        root,
        root / "_build",
        builder="latex",
        noconfig=True,
        path_config=root / "_config.yml",
        confoverrides=options,
        quiet=True,
    )


def test_print_has_a_preface_and_keeps_solutions_for_the_end(tmp_path):
    status = build(
        tmp_path,
        new_code_cell(FIGURE, metadata={"tags": ["hide-input"]}),
        new_markdown_cell(f"> **Exercise 1.1.** First question.\n\n{SOLUTION}"),
        new_code_cell("print(111 * 111)", metadata={"tags": ["solution", "check"]}),
        new_markdown_cell("> **Exercise 1.2.** Second question."),
    )
    assert status == 0
    tex = (tmp_path / "_build" / "book.tex").read_text(encoding="utf-8")
    order = [r"\chapter*{Preface}", r"\part*{Lessons}", r"width=0.500\linewidth", "First question"]
    order += ["Second question", r"\section{Solutions}", "First answer", "12321"]
    assert sorted(order, key=tex.index) == order
    assert r"\chapter{Sources}" not in tex
    assert "subplots" not in tex


@pytest.mark.parametrize(
    ("source", "cause"), [("1", "follows no Solution toggle"), ("1 / 0", "ZeroDivisionError")]
)
def test_a_stray_or_failing_solution_stops_the_build(tmp_path, source, cause):
    assert cause in str(build(tmp_path, new_code_cell(source, metadata={"tags": ["solution"]})))
