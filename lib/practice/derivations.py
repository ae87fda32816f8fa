"""A derivation that the book prints, as a problem for the reader to try."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from lib.practice import working
from lib.practice.leaps import conclusion
from lib.practice.problem_set import ProblemSetError
from lib.practice.statement import Problem
from lib.symbolic import Derivation
from lib.symbolic.syntax import tree as t
from lib.symbolic.worksheet import Report, as_worksheet, read_work

_SETTING_LINE = re.compile(r"(?m)^[ \t]*((?:let|assume|use) .*)")


def as_task(proof: Derivation | Report) -> dict[str, str] | None:
    """The setting, the goals and the lines of a proof in text, if those lines are marked right."""
    if isinstance(proof, Derivation):
        steps = [(step.verdict.claim, step.reason) for step in proof.steps]
    else:
        steps = [(step.tree, step.reason) for step in proof.steps]  # type: ignore[misc]
        working.keep_draft(proof)
    declared, lines = as_worksheet(proof.given, steps)
    for setting in (*_typed_setting(proof), declared):
        if not (sheet := read_work(lines, setting)).error and len(sheet.steps) == len(steps):
            goals = "\n".join(map(repr, _goals(sheet)))
            task = {"setting": setting, "task": goals, "answer": lines}
            with suppress(ProblemSetError):
                if as_problem(task).mark(lines):
                    return task
    return None


def as_problem(task: dict[str, str], name: str = "") -> Problem:
    """The problem that a task sets."""
    return Problem(name, "", "prove", task["task"], task["setting"], answer=task["answer"])


def _typed_setting(proof: Derivation | Report) -> Iterator[str]:
    """The author's own setting, which has the book's other letters and names the assumptions."""
    if isinstance(proof, Report) and proof.source:
        yield "\n".join(_SETTING_LINE.findall(proof.source))


def _goals(sheet: Report) -> list[t.Statement]:
    """Each chain's conclusion. Where an equation is solved line by line, only the last line."""
    *earlier, last = working.chains(sheet)
    return [conclusion(x) for x in earlier if x[1:] or not sheet.given] + [conclusion(last)]
