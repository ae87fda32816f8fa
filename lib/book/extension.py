"""The Sphinx extension that executes the chapters and makes pages of them."""

import copy
from pathlib import Path
from typing import cast

import nbformat
from docutils import nodes
from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from lib.book.appendices import Appendices
from lib.book.chains import parse_chains
from lib.book.frames import publish_figures
from lib.book.linking import link_references, number_chapters
from lib.book.notebooks import execute_all, failure_report, notebook_paths
from lib.book.outline import Outline
from lib.book.pages import as_myst, as_page
from lib.book.printing import arrange_for_print
from lib.book.references import broken_references


class _Book:
    """The notebooks as they ran in this build, and the appendix text that follows from them."""

    def execute(self, app: Sphinx, env: BuildEnvironment, *_: object) -> set[str]:
        """Run every notebook, and have every page read again: no cache can hide an edit to lib."""
        self.outline = Outline(Path(app.srcdir))
        if faults := broken_references(self.outline):
            raise SphinxError("\n".join(["Broken references:", *faults]))
        paths = notebook_paths(Path(app.srcdir))
        if app.config.use_stored_outputs:
            notebooks = [nbformat.read(path, as_version=4) for path in paths]
        else:
            runs = execute_all(paths, figures="site" if app.builder.format == "html" else "still")
            if failures := failure_report(runs):
                raise SphinxError(failures)
            notebooks = [run.notebook for run in runs]
        self.notebooks = dict(zip(paths, notebooks, strict=True))
        self.appendices = Appendices(self.outline, notebooks, myst=True)
        return env.found_docs

    def rewrite(self, app: Sphinx, docname: str, source: list[str]) -> None:
        path = Path(app.env.doc2path(docname))
        if path not in self.notebooks:
            source[0] = as_myst(self.appendices.fill_page(source[0]), path, self.outline)
            return
        notebook, printed = copy.deepcopy(self.notebooks[path]), app.builder.format == "latex"
        self.appendices.fill_cells(notebook)
        page = as_page(notebook, path, self.outline, printed=printed)
        if not printed:
            publish_figures(page, Path(app.outdir), docname)
        source[0] = nbformat.writes(page)

    def link(self, app: Sphinx, doctree: nodes.document) -> None:
        link_references(doctree, self.outline, app.env.docname)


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


def _mark_optional(app: Sphinx, doctree: nodes.document) -> None:
    """Give a class to each section and box whose title ends in "optional)"."""
    for title in doctree.findall(nodes.title):
        if title.astext().endswith("optional)"):
            title.parent["classes"].append("may-skip")


def setup(app: Sphinx) -> None:
    """Connect the extension, and make any warning fail the build."""
    book = _Book()
    app.warningiserror = True
    # For the browser tests, which run beside nbval's check that the stored outputs are current.
    app.add_config_value("use_stored_outputs", False, "env")
    app.setup_extension("lib.book.website")
    app.add_lexer("work", TextLexer)  # a worksheet in a code block
    app.setup_extension("lib.book.practice")
    app.connect("env-get-outdated", book.execute)
    app.connect("source-read", book.rewrite)
    for transform in (parse_chains, book.link, _fold_solutions, _mark_optional, arrange_for_print):
        app.connect("doctree-read", transform)
    app.connect("env-get-updated", number_chapters, priority=900)
