import shutil

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from lib.book.notebooks import book_root

KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for all the tests in a file, as a new one takes longer to open than a chapter."""
    with browser.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("requestfailed", lambda r: "ABORTED" in r.failure or faults.append(r.url))
        yield page, faults


@pytest.fixture
def page(tab):
    """A laptop's window. A script error, a missing file or an outside request fails the test."""
    page, faults = tab
    faults.clear()
    page.set_viewport_size({"width": 1200, "height": 800})
    page.emulate_media(media="null", color_scheme="light")
    yield page
    page.evaluate("location.protocol === 'file:' && localStorage.clear()")
    page.goto("about:blank")
    assert faults == []


@pytest.fixture
def visit(page, site):
    """Opens a page of the site from disk, and waits for its mathematics."""

    def open_page(name):
        page.goto((site / f"{name}.html").as_uri())
        page.evaluate("document.fonts.ready.then(() => typeset(document))")
        return page

    return open_page


@pytest.fixture
def write_book(tmp_path):
    """Writes a book from the cells of each chapter, and lists those in `contents`, or all.

    The register has nothing for chapters from 21 on.
    """

    def write(chapters, contents=None, front="# A book\n\n<!-- a remark -->\n"):
        root = tmp_path / "book"
        static = "chapters/_static"
        shutil.copytree(book_root() / static, root / static, dirs_exist_ok=True)
        shutil.copy(book_root() / "_config.yml", root)
        (root / "chapters" / "index.md").write_text(front)
        for name, cells in chapters.items():
            cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
            notebook = new_notebook(cells=cells, metadata=KERNEL)
            nbformat.write(notebook, root / "chapters" / f"{name}.ipynb")
        files = ", ".join(f"file: chapters/{name}" for name in contents or chapters)
        parts = f"parts: [{{caption: Lessons, numbered: 1, chapters: [{files}]}}]" if files else ""
        (root / "_toc.yml").write_text(f"format: jb-book\nroot: chapters/index\n{parts}")
        return root

    return write
