"""What only the site needs: KaTeX, the text that is searched, previews and the notebooks' zip."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import cast
from zipfile import ZIP_DEFLATED, ZipFile

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.writers.html5 import HTML5Translator

from lib.book.npm import packages
from lib.book.outline import page_paths

_FILES = {
    "katex/dist/katex.min.js": "katex/katex.min.js",
    "katex/dist/katex.min.css": "katex/katex.min.css",
    "katex/LICENSE": "katex/LICENSE",
    "minisearch/dist/umd/index.js": "minisearch/minisearch.js",
    "minisearch/LICENSE.txt": "minisearch/LICENSE",
}
# Searching these would give away a solution, or bury the lesson under its checks.
_UNSEARCHED = {"cell_input", "evidence", "sd-dropdown"}


class _Index:
    """The passages that a search can find, and the boxes that a link can preview."""

    def __init__(self) -> None:
        self.passages: list[dict[str, str]] = []
        self.previews: dict[str, str] = {}

    def add_page(self, app: Sphinx, doctree: nodes.document, docname: str) -> None:
        if app.builder.format != "html":
            return
        builder = cast(StandaloneHTMLBuilder, app.builder)
        page = app.env.titles[docname].astext()
        for part in doctree.findall(_is_passage):
            part = cast(nodes.Element, part)
            title, *body = part.children
            anchors = part["ids"] or cast(nodes.Element, title)["ids"]
            if not anchors:
                continue
            self.passages.append(
                {
                    "url": f"{builder.get_target_uri(docname)}#{anchors[0]}",
                    "page": page,
                    "title": " ".join("".join(_words(title)).split()),
                    "text": " ".join("".join(w for node in body for w in _words(node)).split()),
                }
            )
            if isinstance(part, nodes.admonition):
                box = builder.render_partial(_without_links(part))["fragment"]
                self.previews |= dict.fromkeys(anchors, box)

    def write(self, app: Sphinx, error: Exception | None) -> None:
        if error or app.builder.format != "html":
            return
        # These are scripts because a page that was opened from disk may not fetch data.
        for name, data in (("passages", self.passages), ("previews", self.previews)):
            script = f"window.{name} = {json.dumps(data, ensure_ascii=False)};"
            Path(app.outdir, "_static", f"{name}.js").write_text(script, encoding="utf-8")
        # The theme loads Sphinx's own index on every page, and our searchtools.js never reads it.
        Path(app.outdir, "searchindex.js").write_text("")


def _is_passage(node: nodes.Node) -> bool:
    is_named_box = isinstance(node, nodes.admonition) and bool(node["ids"])
    return is_named_box or isinstance(node, nodes.section | addnodes.desc)


def _words(node: nodes.Node) -> Iterator[str]:
    if isinstance(node, nodes.math | nodes.math_block):
        yield f"${node.astext()}$"
    elif isinstance(node, nodes.Text):
        yield str(node)
    elif isinstance(node, nodes.raw) and 'class="chain-reason"' in node.astext():
        yield ", "  # on the page, only the layout parts a step from its reason
    elif isinstance(node, nodes.Element):
        skipped = _is_passage(node) or isinstance(node, nodes.raw | nodes.comment)
        if not skipped and not _UNSEARCHED & {*node["classes"], *node.get("container_classes", [])}:
            for child in node.children:
                yield from _words(child)
    if not isinstance(node, nodes.Inline | nodes.Text):
        yield " "


def _without_links(box: nodes.Element) -> nodes.Element:
    """A copy that can be shown on any page."""
    preview = box.deepcopy()
    for link in list(preview.findall(nodes.reference)):
        link.parent.replace(link, link.children)
    for element in preview.findall(nodes.Element):
        element["ids"] = []
    return preview


def copy_scripts(site: Path) -> None:
    """Put KaTeX and the search library into a site."""
    fonts = packages().glob("katex/dist/fonts/*.woff2")
    copies = {packages() / source: target for source, target in _FILES.items()}
    for source, name in (copies | {font: f"katex/fonts/{font.name}" for font in fonts}).items():
        target = site / "_static" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def _copy_files(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    copy_scripts(Path(app.outdir))
    with ZipFile(
        Path(app.outdir, "notebooks.zip"), "w", ZIP_DEFLATED, strict_timestamps=False
    ) as z:
        for page in page_paths(Path(app.srcdir)):
            z.write(page, page.relative_to(app.srcdir))


def _write_math(writer: HTML5Translator, node: nodes.Element) -> None:
    """Leave the TeX in the page, for mathematics.js to typeset."""
    tag = "span" if isinstance(node, nodes.math) else "div"
    start = writer.starttag(node, tag, "", CLASS="math notranslate nohighlight")
    writer.body.append(f"{start}{writer.encode(node.astext())}</{tag}>")
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    """Connect the extension."""
    index = _Index()
    app.add_html_math_renderer("katex", (_write_math, None), (_write_math, None))
    app.add_css_file("katex/katex.min.css", priority=300)
    # Nothing is painted until the formulas have their size, so an anchor does not jump.
    for script in ("katex/katex.min.js", "mathematics.js"):
        app.add_js_file(script, loading_method="defer", priority=300, blocking="render")
    app.connect("doctree-resolved", index.add_page)
    app.connect("build-finished", index.write)
    app.connect("build-finished", _copy_files)
