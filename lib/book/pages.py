"""Turn an executed notebook into a page of the book.

The chapters are plain Markdown, so that they read well in JupyterLab. This gives them the site's
boxes, toggles, anchors and marks, as MyST.
"""

import copy
import re
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from lib.book.exercises import HEADING
from lib.book.frames import RUN_FOR_SLIDER, size_in_pixels
from lib.book.marks import EvidenceMark
from lib.book.outline import BOX_TITLE, Outline, box_label, chapter_number
from lib.book.practice import answer_cell, offer_to_try
from lib.book.references import PAGE_LINK, is_dropped, linked_page, references
from lib.book.register import Claim, Note, register

_BOX = re.compile(r"^> \*\*(?P<title>(?P<kind>\w+).*?)\.?\*\* ?(?P<body>.*(?:\n>.*)*)", re.M)
_TOGGLE = re.compile(r"<details>\s*<summary>(?P<title>\w+)</summary>(?P<body>.*?)</details>", re.S)
_LISTING = re.compile(r"^<details><summary>(Code of .*?)</summary>")


def as_myst(markdown: str, page: Path, outline: Outline) -> str:
    """Make a box of each quotation that opens in bold, and a toggle of each ``<details>``."""

    def box(match: re.Match[str]) -> str:
        body = re.sub(r"^> ?", "", match["body"], flags=re.M)
        options = f":class: box box-{match['kind'].lower()}"
        if chapter_number(page) and (title := re.match(BOX_TITLE, match["title"])):
            options += f"\n:name: {box_label(title['kind'] + ' ' + title['number'])}"
        return f"::::{{admonition}} {match['title']}\n{options}\n\n{body}\n::::"

    def toggle(match: re.Match[str]) -> str:
        option = f":class-container: reveal reveal-{match['title'].lower()}"
        return f"::::{{dropdown}} {match['title']}\n{option}\n\n{match['body'].strip()}\n::::"

    return _TOGGLE.sub(toggle, _BOX.sub(box, _relink(markdown, page, outline)))


def as_page(notebook: NotebookNode, page: Path, outline: Outline, *, printed: bool) -> NotebookNode:
    """A copy of the notebook, marked up for the site or for print."""
    marked_up = copy.deepcopy(notebook)
    _anchor_claims(marked_up.cells, page, outline)
    marked_up.cells = list(_cells(marked_up.cells, page, outline, printed))
    return marked_up


def _relink(markdown: str, page: Path, outline: Outline) -> str:
    """Unlink a page that was dropped, and a box, which is later linked to the box itself."""

    def relink(link: re.Match[str]) -> str:
        names_a_box = any(reference.box for reference in references(link["text"]))
        unlink = names_a_box or is_dropped(linked_page(link, page), outline)
        return link["text"] if unlink else link[0]

    return PAGE_LINK.sub(relink, markdown)


def _anchor_claims(cells: list[NotebookNode], page: Path, outline: Outline) -> None:
    claims = [entry for entry in register().values() if isinstance(entry, Claim)]
    chapter = chapter_number(page)
    labels = [(outline.place_of(c), f"claim-{c.id}") for c in claims if c.chapter == chapter]
    if chapter and outline.places[page]:
        labels.append((outline.places[page][0], f"chapter-{chapter}"))
    found = [(place.cell, place.line, label) for place, label in labels if place]
    for cell, line, label in sorted(found, reverse=True):
        lines = cells[cell].source.split("\n")
        cells[cell].source = "\n".join([*lines[:line], f"\n({label})=", *lines[line:]])


def _cells(
    cells: list[NotebookNode], page: Path, outline: Outline, printed: bool
) -> Iterator[NotebookNode]:
    notes = [entry for entry in register().values() if isinstance(entry, Note)]
    unanchored = {note.id for note in notes if note.chapter == chapter_number(page)}
    for cell in cells:
        if cell.cell_type == "markdown":
            if "answer" in cell.metadata.get("tags", []):
                continue  # the box has its own copy of the question
            cell.source = as_myst(cell.source, page, outline)
        elif cell.cell_type == "code":
            tags = cell.metadata.setdefault("tags", [])
            if "answer" in tags:
                yield answer_cell(cell, page, printed=printed)
                continue
            cell.source = HEADING.sub("", cell.source)
            folded = "remove-input" if printed else "hide-input"
            if {"check", "hide-input"} & set(tags) and folded not in tags:
                tags.append(folded)
            for name in sorted(unanchored & {x for out in cell.outputs for x in _claims_of(out)}):
                unanchored.remove(name)
                yield new_markdown_cell(f"(claim-{name})=")
            cell.outputs = [x for x in cell.outputs if "cover" not in x.get("metadata", {})]
            for data in (output.get("data", {}) for output in cell.outputs):
                if "text/markdown" in data:
                    text = _relink(data["text/markdown"], page, outline)
                    data["text/markdown"] = _LISTING.sub(r"*\1:*", text) if printed else text
            for output in [] if printed else cell.outputs:
                offer_to_try(output)
            _attach_caption(cell, printed)
            for output in filter(_claims_of, cell.outputs):
                output.data = {"text/markdown": _mark(output, outline, printed)}
        yield cell


def _attach_caption(cell: NotebookNode, printed: bool) -> None:
    if cell.outputs and "caption" in cell.outputs[-1].get("metadata", {}):
        caption = cell.outputs.pop().data["text/markdown"].removeprefix("**Figure.** ")
        caption = caption.removesuffix(RUN_FOR_SLIDER)
        picture = cell.outputs[-1].metadata["image/png"]
        if printed:
            # A page has room for 700 by 800 pixels and a caption.
            width, height = size_in_pixels(cell.outputs[-1].data["image/png"])
            picture["width"] = f"{int(100 * width / 700 / max(1, width / 700, height / 800))}%"
        cell.metadata.mystnb = {
            "image": {"alt": picture["alt"]},
            "figure": {"caption": caption},
            "code_prompt_show": "Show code for the figure",
        }


def _claims_of(output: NotebookNode) -> list[str]:
    return [each["id"] for each in output.get("metadata", {}).get("evidence", ())]


def _mark(output: NotebookNode, outline: Outline, printed: bool) -> str:
    """A mark in which each finding leads to its line of the ledger. Print has the labels alone."""
    mark = EvidenceMark.read(output.data["text/markdown"])
    links = (_appendix_link(name, outline) for name in _claims_of(output))
    findings = map("\n\n".join, zip(mark.findings, links, strict=True))
    linked = EvidenceMark(mark.labels, ["\n\n".join(findings)])
    shown = f"*{linked!r}*" if printed else linked._repr_markdown_()
    return f":::::{{container}} evidence\n{shown}\n:::::"


def _appendix_link(name: str, outline: Outline) -> str:
    entry = register().get(name)
    pages = {page.stem for page in outline.cells}
    if entry is None or entry.chapter not in outline.chapters:
        return ""
    if isinstance(entry, Note):
        return f"[See the note on the slides](#note-{name})" if "slide_notes" in pages else ""
    return f"[See the claim in the ledger](#ledger-{name})" if "ledger" in pages else ""
