"""The Sphinx extension that executes the chapters and makes pages of them."""

import re
from pathlib import Path
from typing import cast

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from lib.book.appendices import generated_text
from lib.book.ledger import count_simulations, ledger
from lib.book.notebooks import execute_all, failure_report, notebook_paths
from lib.book.pages import as_myst, as_page
from lib.book.printing import arrange_front, move_solutions_to_end


class _Book:
    """The notebooks as they ran in this build, and the appendix text that follows from them."""

    def execute(self, app: Sphinx, env: BuildEnvironment, *_: object) -> set[str]:
        """Run every notebook, and have every page read again: no cache can hide an edit to lib."""
        paths = notebook_paths(Path(app.srcdir))
        if app.config.use_stored_outputs:
            notebooks = [nbformat.read(path, as_version=4) for path in paths]
        else:
            runs = execute_all(paths)
            if failures := failure_report(runs):
                raise SphinxError(failures)
            notebooks = [run.notebook for run in runs]
        self.notebooks = dict(zip((env.path2doc(str(p)) for p in paths), notebooks, strict=True))
        self.generated = generated_text(ledger(notebooks), count_simulations(notebooks))
        return env.found_docs

    def rewrite(self, app: Sphinx, docname: str, source: list[str]) -> None:
        if docname in self.notebooks:
            number = re.match(r"\d+", Path(docname).name)
            chapter = int(number[0]) if number else None
            printed = app.builder.format == "latex"
            source[0] = nbformat.writes(as_page(self.notebooks[docname], chapter, printed=printed))
        else:
            filled = re.sub(r"<!-- (.+) -->", lambda match: self.generated[match[1]], source[0])
            source[0] = as_myst(filled)


def _fold_solutions(app: Sphinx, doctree: nodes.document) -> None:
    """Move each code cell tagged ``solution`` into the toggle just before it."""
    for cell in list(doctree.findall(nodes.container)):
        if "tag_solution" in cell["classes"]:
            section = cell.parent
            toggle = cast(nodes.Element, section[section.index(cell) - 1])
            if "reveal-solution" not in toggle.get("container_classes", []):
                raise SphinxError(f"{app.env.docname}: a solution cell follows no Solution toggle.")
            section.remove(cell)
            toggle.append(cell)


def _arrange_for_print(app: Sphinx, doctree: nodes.document) -> None:
    if app.builder.format == "latex":
        is_front = app.env.docname == app.config.root_doc
        (arrange_front if is_front else move_solutions_to_end)(doctree)


def setup(app: Sphinx) -> None:
    """Connect the extension, and make any warning fail the build."""
    book = _Book()
    app.warningiserror = True
    # For the browser tests, which run beside nbval's check that the stored outputs are current.
    app.add_config_value("use_stored_outputs", False, "env")
    app.connect("env-get-outdated", book.execute)
    app.connect("source-read", book.rewrite)
    app.connect("doctree-read", _fold_solutions)
    app.connect("doctree-read", _arrange_for_print)
