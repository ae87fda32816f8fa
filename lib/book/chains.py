"""Read the mathematics and the words in a derivation's HTML, which MyST leaves as it is."""

import html
import re

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

_TAG_OR_FORMULA = re.compile(r"(<[^>]*>|\$[^$]+\$)")


def parse_chains(app: Sphinx, doctree: nodes.document) -> None:
    """Make nodes of each chain, so that it is typeset, linked and searched as prose is."""
    for raw in list(doctree.findall(nodes.raw)):
        if 'class="chain"' in raw.astext():
            pieces = filter(None, _TAG_OR_FORMULA.split(raw.astext()))
            raw.parent.replace(raw, addnodes.compact_paragraph("", "", *map(_node, pieces)))


def _node(piece: str) -> nodes.Node:
    if piece.startswith("<"):
        return nodes.raw(text=piece, format="html")
    if piece.startswith("$"):
        return nodes.math(text=html.unescape(piece[1:-1]))
    return nodes.Text(html.unescape(piece))
