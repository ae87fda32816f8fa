"""The Sphinx extension that puts answer boxes, the worksheet and the progress list in the site."""

import json
import re
import shutil
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.docutils import SphinxDirective

from lib.book.npm import runtime
from lib.book.outline import chapter_number, page_paths
from lib.practice import Problem, ProblemSetError, boxes
from lib.practice.catalogue import problems_of
from lib.practice.derivations import as_problem
from lib.practice.question import question


def answer_cell(cell: NotebookNode, page: Path, *, printed: bool) -> NotebookNode:
    """What takes the place of JupyterLab's cell for an answer: a box, or in print the question."""
    problem = next(each for each in problems_of(page.stem) if f'"{each.name}"' in cell.source)
    if not printed:
        return new_markdown_cell(_directive("answer", problem))
    # The exercise has asked the question. Print adds only a faulty chain, or a proof's own letters.
    has_letters = problem.kind in ("prove", "work out") and "$" in problem.ask
    adds = problem.kind == "find the wrong step" or (has_letters and chapter_number(page))
    shown = {"text/latex": question(problem)._repr_latex_()}
    cell.outputs = [new_output("display_data", shown)] if adds else []
    cell.metadata.tags = ["remove-input"]
    return cell


def offer_to_try(output: NotebookNode) -> None:
    """Put "Try it yourself" above the lines of a derivation."""
    if task := output.get("metadata", {}).get("derivation"):
        problem = as_problem(task, f"try-{task['claim']}")
        both = f"{_directive('derivation', problem)}\n\n{output.data['text/markdown']}"
        output.data["text/markdown"] = f":::::{{container}} derivation\n{both}\n:::::"


def _directive(name: str, problem: Problem) -> str:
    # In hexadecimal, so that nothing that rewrites Markdown finds a link or a fence in it.
    return f"```{{practice}} {name}\n{json.dumps(asdict(problem)).encode().hex()}\n```"


class practice_node(nodes.General, nodes.Element):
    """Stands for a piece of the interface until every page has been read."""


class _Practice(SphinxDirective):
    """``{practice} worksheet``, with examples under ``## titles``, or ``{practice} progress``."""

    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        return [practice_node(piece=self.arguments[0], content="\n".join(self.content))]


class _Boxes:
    """The problems on each page."""

    def __init__(self) -> None:
        self.pages: dict[str, list[Problem]] = {}

    def collect(self, app: Sphinx, doctree: nodes.document) -> None:
        found = self.pages[app.env.docname] = []
        seen = Counter[str]()
        for node in doctree.findall(practice_node):
            if node["piece"] in ("answer", "derivation"):
                fields = json.loads(bytes.fromhex(node["content"])) | {"standard": ()}
                seen[fields["name"]] += 1
                if (count := seen[fields["name"]]) > 1:  # a claim may have several derivations
                    fields["name"] += f"-{count}"
                found.append(Problem(**fields))
                node["place"] = len(found) - 1

    def write(self, app: Sphinx, doctree: nodes.document, docname: str) -> None:
        for node in list(doctree.findall(practice_node)):
            try:
                html = self._html(app, node, docname) if app.builder.format == "html" else ""
            except ProblemSetError as error:
                raise SphinxError(f"{docname}: {error}") from None
            node.parent.replace(node, nodes.raw(text=html, format="html"))

    def _html(self, app: Sphinx, node: practice_node, docname: str) -> str:
        match node["piece"]:
            case "answer":
                return boxes.problem_box(self.pages[docname][node["place"]])
            case "derivation":
                return boxes.derivation_box(self.pages[docname][node["place"]])
            case "worksheet":
                examples = re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", node["content"])
                return boxes.worksheet_box({title: text.strip() for title, text in examples})
        names = [app.env.path2doc(str(path)) or "" for path in page_paths(Path(app.srcdir))]
        listed = [self._listed(app, docname, name) for name in names if self.pages[name]]
        return boxes.contents(listed) + boxes.transfer()

    def _listed(self, app: Sphinx, docname: str, page: str) -> tuple[str, Any]:
        address = app.builder.get_relative_uri(docname, page)
        items = [(_title(x), f"{address}#answer-{x.name}", x) for x in self.pages[page]]
        number = re.match(r"0*(\d*)", Path(page).name)[1]  # type: ignore[index]
        return (number and f"{number}. ") + app.env.titles[page].astext(), items


def _title(problem: Problem) -> str:
    if not problem.label:
        return f"Derive ${question(problem).trees[-1].tex}$"
    kind = "true or false" if problem.choices == ["true", "false"] else problem.kind
    return f"{'Exercise' if '.' in problem.label else 'Problem'} {problem.label}: {kind}"


def copy_files(site: Path) -> None:
    """Put the boxes' scripts, and the runtime that they load on first use, into a site."""
    sources = {path.name: path for path in boxes.STATIC.iterdir()}
    sources |= {f"runtime/{name}": path for name, path in runtime().items()}
    (site / "_static" / "practice" / "runtime").mkdir(parents=True, exist_ok=True)
    for name, source in sources.items():
        shutil.copyfile(source, site / "_static" / "practice" / name)


def setup(app: Sphinx) -> None:
    """Connect the extension."""
    found = _Boxes()

    def finish(app: Sphinx, error: Exception | None) -> None:
        if not error and app.builder.format == "html":
            copy_files(Path(app.outdir))

    app.add_directive("practice", _Practice)
    app.add_css_file("practice/practice.css", priority=900)
    for script in boxes.SCRIPTS:
        app.add_js_file(f"practice/{script}", loading_method="defer")
    app.connect("doctree-read", found.collect)
    app.connect("doctree-resolved", found.write)
    app.connect("build-finished", finish)
