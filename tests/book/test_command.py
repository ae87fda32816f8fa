from dataclasses import replace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lib.book import command
from lib.book.register import register

PROOF = """
from lib.book import prove
prove("p-idempotent", "PP = X(X'X)^-1 X'X(X'X)^-1 X' = P")
"""


def write_notebook(path, *sources):
    nbformat.write(new_notebook(cells=[new_code_cell(source) for source in sources]), path)


@pytest.fixture
def tiny_book(write_book, monkeypatch):
    """A book of one chapter, whose register has one claim."""
    claims = {"p-idempotent": replace(register()["p-idempotent"], chapter=21, stated_in="")}
    monkeypatch.setattr("lib.book.ledger.register", lambda: claims)
    root = write_book({"21": ["# A chapter"]})
    monkeypatch.setattr(command, "book_root", lambda: root)
    return root


def test_notebooks_are_copied_without_touching_a_students_work(tmp_path, capsys):
    mine = tmp_path / "01_projection.ipynb"
    mine.write_text("my answers")
    command.main(["notebooks", str(tmp_path)])
    assert mine.read_text() == "my answers"
    assert len(list(tmp_path.glob("*.ipynb"))) == 15
    assert f"Kept your {mine}" in capsys.readouterr().out


def test_build_refuses_a_folder_that_holds_something(tmp_path):
    (tmp_path / "index.html").write_text("my page")
    with pytest.raises(SystemExit, match="already holds"):
        command.main(["build", str(tmp_path)])
    assert (tmp_path / "index.html").read_text() == "my page"


def test_build_runs_only_the_book_and_writes_nothing_into_the_source(tiny_book, tmp_path):
    write_notebook(tiny_book / "chapters" / "Untitled.ipynb", "1 / 0")
    before = set(tiny_book.rglob("*"))
    command.main(["build", str(tmp_path / "site")])
    assert "chapters/index.html" in (tmp_path / "site" / "index.html").read_text()
    assert set(tiny_book.rglob("*")) == before


@pytest.mark.parametrize("fault", ["warning in a cell", "dead link"])
def test_a_warning_fails_the_build(tiny_book, tmp_path, capfd, fault):
    if fault == "dead link":
        (tiny_book / "chapters" / "index.md").write_text("# A book\n\n[Gone](trouble.md)\n")
    else:
        write_notebook(
            tiny_book / "chapters" / "21.ipynb", "import warnings as w; w.warn('trouble')"
        )
    with pytest.raises(SystemExit, match="did not build"):
        command.main(["build", str(tmp_path / "site")])
    assert "trouble" in capfd.readouterr().err


def test_check_reports_what_runs_now_and_not_what_was_stored(tiny_book, capsys):
    path = tiny_book / "chapters" / "21.ipynb"
    write_notebook(path, "pass", PROOF)
    command.main(["refresh", str(path)])
    stored = nbformat.read(path, as_version=4)
    assert stored.cells[1].outputs[-1].metadata.evidence[0].kinds == ["proved"]

    stored.cells[0].source = "1 / 0"
    nbformat.write(stored, path)
    with pytest.raises(SystemExit, match="ZeroDivisionError"):
        command.main(["check"])
    assert "nothing ran" in capsys.readouterr().out.splitlines()[0]


def test_check_fails_when_evidence_is_missing(tiny_book, capsys):
    write_notebook(tiny_book / "chapters" / "21.ipynb", PROOF)
    with pytest.raises(SystemExit, match="missing for: p-idempotent"):
        command.main(["check"])
    assert "proved; MISSING computed" in capsys.readouterr().out


def test_refresh_names_a_file_that_it_cannot_use(tiny_book):
    for name in ("index.md", "missing.ipynb"):
        with pytest.raises(SystemExit, match=name):
            command.main(["refresh", str(tiny_book / "chapters" / name)])


def test_refresh_leaves_a_failing_notebook_as_it_was(tmp_path):
    path = tmp_path / "broken.ipynb"
    write_notebook(path, "1 / 0")
    before = path.read_text()
    with pytest.raises(SystemExit, match="ZeroDivisionError"):
        command.main(["refresh", str(path)])
    assert path.read_text() == before


def test_refresh_folds_a_solution_in_jupyterlab(tmp_path):
    path = tmp_path / "exercise.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("1", metadata={"tags": ["solution"]})]), path)
    command.main(["refresh", str(path)])
    folded = nbformat.read(path, as_version=4).cells[0].metadata.jupyter
    assert folded == {"source_hidden": True, "outputs_hidden": True}


def test_refresh_puts_a_formula_in_a_box_on_one_line_for_jupyterlab(tmp_path):
    path, box = tmp_path / "box.ipynb", "> **Lemma.**\n>\n> $$\n> a\n> > b\n> $$\n\n$$\nc\n$$"
    nbformat.write(new_notebook(cells=[new_markdown_cell(box)]), path)
    command.main(["refresh", str(path)])
    stored = nbformat.read(path, as_version=4).cells[0].source
    assert stored == "> **Lemma.**\n>\n> $$ a > b $$\n\n$$\nc\n$$"
