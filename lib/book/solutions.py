"""What a solution cell uses: the model answer, and a fold that Run All does not open."""

import html
import os
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from IPython import get_ipython
from IPython.display import Markdown, display
from IPython.utils.capture import CapturedIO, capture_output

from lib.book.frames import FIGURES
from lib.practice import numbers, problem
from lib.symbolic.exercises import Mark
from lib.symbolic.render.report import Paragraph

SOLUTION = "# Solution\n"  # JupyterLab shows the first line of a folded cell


def model_answer(name: str, computed: float | None = None, *, working: bool = True) -> Mark:
    """Mark the book's own answer to a problem. A number must agree with the one ``computed``.

    Leave out the ``working`` where the prose has a counterexample of its own.
    """
    asked = problem(name)
    if (asked.kind == "number") == (computed is None):
        raise TypeError("Give the computed value for a problem whose answer is a number, only.")
    if computed is None:
        mark = asked.mark(asked.answer)
        return mark if working else replace(mark, working=())
    if not numbers.is_near(asked, float(computed)):
        raise AssertionError(f"The answer to {name} is {asked.answer}, but came out as {computed}.")
    told = Paragraph(f"The code confirms the answer, {asked.answer}.", quiet=True)
    return replace(asked.mark(asked.answer), working=[told])


class _Fold:
    """Gathers what a solution cell shows into one closed toggle, as JupyterLab unfolds outputs."""

    def __init__(self, shell: Any) -> None:
        self.shell, self.capturing = shell, ExitStack()
        self.shown: CapturedIO | None = None

    def before(self, cell: Any) -> None:
        if not cell.raw_cell.startswith(SOLUTION):
            return
        if FIGURES in os.environ:
            # The book is being built. A folded output shows its first line, so that says nothing.
            display(Markdown("Solution"), metadata={"cover": True})
        else:
            # Set the shell's hook first, or it would take the value of the cell's last line.
            self.capturing.enter_context(self.shell.display_trap)
            self.shown = self.capturing.enter_context(capture_output(stderr=False))

    def after(self, result: Any) -> None:
        self.capturing.close()
        shown, self.shown = self.shown, None
        if body := shown and _as_markdown(shown):
            title = "Worked solution" if _has_working(shown) else "Check of the solution"
            display(Markdown(f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"))


def _has_working(shown: CapturedIO) -> bool:
    """Whether a cell showed more than the mark of its evidence."""
    return bool(shown.stdout) or any("evidence" not in x.metadata for x in shown.outputs)


def _as_markdown(shown: CapturedIO) -> str:
    forms = {
        "text/markdown": str,
        "image/png": "![A figure](data:image/png;base64,{})".format,
        "text/html": str,
        "text/plain": lambda text: f"<pre>{html.escape(text)}</pre>",
    }
    bundles = [{"text/plain": shown.stdout}] * bool(shown.stdout) + [x.data for x in shown.outputs]
    return "\n\n".join(
        next((form(data[kind]) for kind, form in forms.items() if kind in data), "")  # type: ignore[operator]
        for data in bundles
    )


if shell := get_ipython():
    _fold = _Fold(shell)
    shell.events.register("pre_run_cell", _fold.before)
    shell.events.register("post_run_cell", _fold.after)
