"""The Sphinx side of references: link them, and give each chapter the number of its file."""

import re
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from lib.book.outline import Outline, box_label, chapter_number
from lib.book.references import references

_NOT_PROSE = (
    nodes.FixedTextElement,
    nodes.literal,
    nodes.math,
    nodes.reference,
    nodes.rubric,
    nodes.title,
    addnodes.pending_xref,
)
_PUBLIC_NAME = re.compile(r"lib(\.[A-Za-z]\w*)+")


def link_references(doctree: nodes.document, outline: Outline, docname: str) -> None:
    """Link each box and chapter that the prose names, and each public name of ``lib``."""
    for text in list(doctree.findall(nodes.Text)):
        if _is_prose(text):
            text.parent.replace(text, list(_linked(str(text), outline, docname)))
    for code in list(doctree.findall(nodes.literal)):
        if _PUBLIC_NAME.fullmatch(code.astext()) and _is_prose(code):
            code.parent.replace(code, _link(code.deepcopy(), "py", "obj", code.astext(), docname))


def _is_prose(node: nodes.Node) -> bool:
    parent = node.parent
    return parent is None or (not isinstance(parent, _NOT_PROSE) and _is_prose(parent))


def _linked(text: str, outline: Outline, docname: str) -> Iterator[nodes.Node]:
    done = 0
    for start, end, chapter, box in references(text):
        yield nodes.Text(text[done:start])
        words, done = text[start:end], end
        if chapter in outline.dropped:
            yield nodes.abbreviation(text=words, explanation="Left out of this edition")
        else:
            label = box_label(box or f"Chapter {chapter}")
            yield _link(nodes.inline(text=words), "std", "ref", label, docname)
    yield nodes.Text(text[done:])


def _link(words: nodes.Node, domain: str, role: str, target: str, docname: str) -> nodes.Node:
    options = {"refdomain": domain, "reftype": role, "reftarget": target, "refdoc": docname}
    return addnodes.pending_xref("", words, refexplicit=True, refwarn=domain == "std", **options)


def number_chapters(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Keep Theorem 7.3 in Chapter 7 when other chapters are dropped or moved."""
    for docname, numbers in env.toc_secnumbers.items():
        if number := chapter_number(Path(docname)):
            numbers[""] = (number,)
            env.titles[docname]["secnumber"] = [number]
            next(env.tocs[docname].findall(nodes.reference))["secnumber"] = [number]
    return []
