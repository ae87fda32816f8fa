"""A chapter's exercises in a notebook: the cells for answers, and solutions that stay folded."""

import re
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from lib.book.solutions import SOLUTION
from lib.practice.catalogue import problems_of
from lib.practice.question import question
from lib.practice.setting import folded_setting
from lib.practice.statement import Problem
from lib.symbolic.render.report import MARKDOWN

HEADING = re.compile(r"\A# (Solution|Check|Figure|Set-up|Text)\n")

_BOX = re.compile(r"^> \*\*(?:Exercise|Problem) (?P<number>\d+(?:\.\d+)?)\b.*(?:\n>.*)*", re.M)
_ANSWER = '''from lib.practice import problem

problem("{name}").mark(r"""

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
        if heading := _heading(cell):
            cell.source = heading + HEADING.sub("", cell.source)
    return notebook


def write_questions(notebook: NotebookNode, page: Path) -> None:
    """Fill the cell above each answer, so that the question stays when the answer is marked."""
    problems = {_question_id(each): each for each in problems_of(page.stem)}
    for cell in notebook.cells:
        if problem := problems.get(cell.id):
            asked, part = question(problem), problem.label.removeprefix(problem.number)
            setting = folded_setting(problem, asked.givens(), MARKDOWN)
            texts = [part and f"**Part ({part})**", asked._repr_markdown_(), setting]
            cell.source = "\n\n".join(filter(None, texts))


def _question_id(problem: Problem) -> str:
    return f"question-{problem.name}"[:64]


def _heading(cell: NotebookNode) -> str:
    """The first line of a folded cell, which is all that JupyterLab shows of it."""
    tags = set(cell.metadata.get("tags", []))
    if "solution" in tags:
        return SOLUTION
    if not tags & {"check", "hide-input", "remove-input"}:
        return ""
    if re.search(r"\b(show|slider)\(", cell.source):
        return "# Figure\n"
    if "check" in tags:
        return "# Check\n"
    return "# Set-up\n" if "hide-input" in tags else "# Text\n"


def _with_answers(cell: NotebookNode, problems: tuple[Problem, ...]) -> Iterator[NotebookNode]:
    box = _BOX.search(cell.source) if cell.cell_type == "markdown" else None
    own = [each for each in problems if box and each.number == box["number"]]
    if not (box and own):
        yield cell
        return
    cell.source, rest = cell.source[: box.end()], cell.source[box.end() :].strip()
    yield cell
    for each in own:
        if each.ask or each.label != each.number or (each.task and not each.choices):
            yield new_markdown_cell(id=_question_id(each), metadata={"tags": ["answer"]})
        source = _ANSWER.format(name=each.name)
        yield new_code_cell(source, id=each.name[:64], metadata={"tags": ["answer"]})
    if rest:
        yield from _with_answers(new_markdown_cell(rest, id=f"after-{own[0].name}"[:64]), problems)
