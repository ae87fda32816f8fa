"""A chapter's exercises in a notebook: the cells for answers, and solutions that stay folded."""

import re
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from lib.book.solutions import SOLUTION
from lib.practice.catalogue import problems_of
from lib.practice.statement import Problem

CHECK = "# Check\n"  # like SOLUTION, what JupyterLab shows of the folded cell

_BOX = re.compile(r"^> \*\*(?:Exercise|Problem) (?P<number>\d+(?:\.\d+)?)\b.*(?:\n>.*)*", re.M)
_ANSWER = '''from lib.practice import problem

{remark}problem("{name}").mark(r"""

""")'''


def exercises_in(notebook: NotebookNode) -> list[str]:
    """The number of each exercise, or of each problem of an exam."""
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return [box["number"] for text in texts for box in _BOX.finditer(text)]


def lay_out(notebook: NotebookNode, page: Path) -> NotebookNode:
    """Put a blank cell for each answer after its exercise, and head the folded cells."""
    problems = problems_of(page.stem)
    written = [cell for cell in notebook.cells if "answer" not in cell.metadata.get("tags", [])]
    notebook.cells = [new for cell in written for new in _with_answers(cell, problems)]
    for cell in notebook.cells:
        if tags := {"solution", "check"} & set(cell.metadata.get("tags", [])):
            head = SOLUTION if "solution" in tags else CHECK
            cell.source = head + cell.source.removeprefix(head)
    return notebook


def _with_answers(cell: NotebookNode, problems: tuple[Problem, ...]) -> Iterator[NotebookNode]:
    box = _BOX.search(cell.source) if cell.cell_type == "markdown" else None
    own = [each for each in problems if box and each.number == box["number"]]
    if not (box and own):
        yield cell
        return
    cell.source, rest = cell.source[: box.end()], cell.source[box.end() :].strip()
    yield cell
    for each in own:
        part = each.label.removeprefix(box["number"])
        source = _ANSWER.format(name=each.name, remark=part and f"# Part ({part})\n")
        yield new_code_cell(source, id=each.name[:64], metadata={"tags": ["answer"]})
    if rest:
        yield from _with_answers(new_markdown_cell(rest, id=f"after-{own[0].name}"[:64]), problems)
