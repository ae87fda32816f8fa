"""What the PDF needs beyond the site: a preface, parts, and solutions kept apart."""

from docutils import nodes
from sphinx import addnodes


def arrange_front(doctree: nodes.document) -> None:
    """Make the first page a preface, since LaTeX would number its sections as chapters."""
    page = next(doctree.findall(nodes.section))
    page.insert(1, _latex(r"\chapter*{Preface}"))
    for section in list(page.findall(nodes.section, include_self=False)):
        title, *body = section.children
        section.replace_self([nodes.rubric(text=title.astext()), *body])
    for part in list(doctree.findall(addnodes.toctree)):
        start = r"\part*{%s}" if part["numbered"] else r"\appendix\part*{%s}"
        part.parent.insert(0, _latex(start % part["caption"]))


def move_solutions_to_end(doctree: nodes.document) -> None:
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
