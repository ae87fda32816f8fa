"""What the PDF needs beyond the site: a preface, parts, and solutions kept apart."""

from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from lib.book.outline import chapter_number


def arrange_for_print(app: Sphinx, doctree: nodes.document) -> None:
    """Rearrange a page, if it is being built for the PDF."""
    if app.builder.format != "latex":
        return
    if app.env.docname == app.config.root_doc:
        _arrange_front(doctree)
    else:
        _move_solutions_to_end(doctree)
    if number := chapter_number(Path(app.env.docname)):
        doctree.insert(0, _latex(rf"\setcounter{{chapter}}{{{number - 1}}}"))
    for box in list(doctree.findall(nodes.admonition)):
        # LaTeX gives a box no label, and would leave its title alone at the foot of a page.
        lead = [_latex(r"\par\needspace{6\baselineskip}"), nodes.target(ids=box["ids"])]
        for target in box.parent.children[:]:
            if isinstance(target, nodes.target) and target.get("refid") in box["ids"]:
                box.parent.remove(target)  # or the label would be written twice
        box.parent.insert(box.parent.index(box), lead)
    for mark in doctree.findall(nodes.container):
        if "evidence" in mark["classes"]:
            mark[:] = [_latex(r"\par{\raggedleft\footnotesize"), *mark, _latex(r"\par}")]


def _arrange_front(doctree: nodes.document) -> None:
    """Make the first page a preface, since LaTeX would number its sections as chapters."""
    page = next(doctree.findall(nodes.section))
    page.insert(1, _latex(r"\chapter*{Preface}"))
    for section in list(page.findall(nodes.section, include_self=False)):
        title, *body = section.children
        section.replace_self([nodes.target(), nodes.rubric(text=title.astext()), *body])
    for part in list(doctree.findall(addnodes.toctree)):
        if part["caption"] == "Practise":  # pages that are all boxes to type in
            part.parent.remove(part)
            continue
        start = r"\part*{%s}" if part["numbered"] else r"\appendix\part*{%s}"
        part.parent.insert(0, _latex(start % part["caption"]))


def _move_solutions_to_end(doctree: nodes.document) -> None:
    """Paper has no toggles, so gather the solutions after the last exercise."""
    solutions = nodes.section("", nodes.title(text="Solutions"))
    exercise = ""
    for node in list(doctree.findall(nodes.Element)):
        if {"box-exercise", "box-problem"} & set(node["classes"]):
            exercise = node[0].astext()
        elif "reveal-solution" in node.get("container_classes", []):
            node.parent.remove(node)
            solutions += [nodes.rubric(text=exercise), *node.children[1:]]
    if len(solutions) > 1:
        doctree.set_id(solutions)
        next(doctree.findall(nodes.section)).append(solutions)


def _latex(text: str) -> nodes.raw:
    return nodes.raw(text=text, format="latex")
