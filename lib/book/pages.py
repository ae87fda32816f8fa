"""Turn an executed notebook into a page of the book.

The chapters are plain Markdown, so that they read well in JupyterLab. This gives them the site's
boxes, toggles, figures and links to the ledger.
"""

import copy
import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from lib.book.register import Claim, register

_BOX = re.compile(r"^> \*\*(?P<title>(?P<kind>\w+).*?)\.?\*\* ?(?P<body>.*(?:\n>.*)*)", re.M)
_TOGGLE = re.compile(r"<details>\s*<summary>(?P<title>\w+)</summary>(?P<body>.*?)</details>", re.S)


def as_myst(markdown: str) -> str:
    """Make a box of each quotation that opens in bold, and a toggle of each ``<details>``."""

    def box(match: re.Match[str]) -> str:
        body = re.sub(r"^> ?", "", match["body"], flags=re.M)
        classes = f"box box-{match['kind'].lower()}"
        return f"::::{{admonition}} {match['title']}\n:class: {classes}\n\n{body}\n::::"

    def toggle(match: re.Match[str]) -> str:
        option = f":class-container: reveal reveal-{match['title'].lower()}"
        return f"::::{{dropdown}} {match['title']}\n{option}\n\n{match['body'].strip()}\n::::"

    return _TOGGLE.sub(toggle, _BOX.sub(box, markdown))


def as_page(notebook: NotebookNode, chapter: int | None, *, printed: bool) -> NotebookNode:
    """A copy of the notebook, marked up for the site or for print."""
    page = copy.deepcopy(notebook)
    page.cells = list(_cells(page.cells, chapter, printed))
    return page


def _cells(cells: list[NotebookNode], chapter: int | None, printed: bool) -> Iterator[NotebookNode]:
    unanchored = {name for name, entry in register().items() if entry.chapter == chapter}
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = as_myst(cell.source)
            yield cell
            continue
        tags = cell.metadata.setdefault("tags", [])
        # A check's code repeats its output, so only JupyterLab shows it unasked.
        if {"check", "hide-input"} & set(tags):
            tags.append("remove-input" if printed else "hide-input")
        cell.outputs = [output for output in cell.outputs if not _asks_for_an_answer(output)]
        _attach_caption(cell, printed)
        for output in cell.outputs:
            if evidence := output.get("metadata", {}).get("evidence"):
                name = evidence["id"]
                output.data["text/markdown"] = _badge(output.data["text/markdown"], name)
                if name in unanchored:
                    unanchored.remove(name)
                    yield new_markdown_cell(f"(claim-{name})=")
        yield cell


def _asks_for_an_answer(output: NotebookNode) -> bool:
    """Whether this is the mark for a blank, which a reader of the site cannot fill in."""
    return output.get("metadata", {}).get("outcome") == "unanswered"


def _attach_caption(cell: NotebookNode, printed: bool) -> None:
    if cell.outputs and (caption := cell.outputs[-1].get("metadata", {}).get("caption")):
        cell.outputs.pop()
        picture = cell.outputs[-1].metadata["image/png"]
        if printed:
            picture["width"] = f"{min(100, picture['width'] // 7)}%"
        cell.metadata.mystnb = {"image": {"alt": picture["alt"]}, "figure": {"caption": caption}}


def _badge(label: str, name: str) -> str:
    if name in register():
        appendix = "ledger" if isinstance(register()[name], Claim) else f"note-{name}"
        label = label.replace(f"`{name}`", f"[`{name}`](#{appendix})")
    return f":::{{container}} evidence\n{label}\n:::"
