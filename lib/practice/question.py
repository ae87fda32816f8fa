"""A problem's mathematics, read into trees and shown to the student."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from lib.practice.problem_set import ProblemSetError
from lib.practice.statement import Problem
from lib.symbolic.errors import NotationError
from lib.symbolic.exercises.form import shown
from lib.symbolic.render.report import Chain, Paragraph, Passage, Report, Row
from lib.symbolic.render.small_print import in_prose
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import read_formula
from lib.symbolic.worksheet import Line, read_work
from lib.symbolic.worksheet import Report as Sheet

_TOP_LEVEL_COMMA = re.compile(r",(?![^(\[{]*[)\]}])")


@dataclass(frozen=True, repr=False)
class Question(Report):
    """A problem as the checker reads it.

    Attributes
    ----------
    setting : Report
        The lines of the setting.
    trees : tuple of Written
        The formula to work out, the goals, or the steps among which one is wrong.
    """

    problem: Problem
    setting: Sheet
    trees: tuple[t.Written, ...] = ()
    using: tuple[t.Written, ...] | None = None
    steps: tuple[Line, ...] = ()

    @property
    def unseen(self) -> list[t.Written]:
        """The letters whose definitions are kept from the student."""
        try:
            return [read_formula(name, self.setting.scope) for name in self.problem.unseen_letters]
        except NotationError as error:
            raise _fault(self.problem, "unseen", str(error)) from None

    @property
    def goals(self) -> list[t.Statement]:
        """The statements to prove."""
        return [tree for tree in self.trees if isinstance(tree, t.Statement)]

    @property
    def start(self) -> t.Written | None:
        """The formula that an answer continues, if it opens with a sign such as ``=``."""
        if self.problem.kind == "work out":
            return self.trees[0]
        return getattr(self.trees[0], "lhs", None) if self.problem.kind == "prove" else None

    def passages(self) -> list[Passage]:
        """What is asked."""
        asked: list[Passage] = [Paragraph(self.problem.ask)] if self.problem.ask else []
        match self.problem.kind:
            case "work out":
                lead = f"In terms of {in_prose(self.using)}, work out" if self.using else "Work out"
                return [*asked, Paragraph(lead), Chain([Row(self.trees[0])])]
            case "prove":
                return [*asked, Paragraph("Show that"), Chain([Row(x) for x in self.trees])]
            case "find the wrong step":
                return [*asked, Paragraph("Which is the first wrong step?"), self._numbered()]
        return asked

    def _numbered(self) -> Chain:
        rows = []
        for number, step in enumerate(self.steps, 1):
            is_link = isinstance(step.tree, t.Relation)
            if isinstance(step.tree, t.Relation) and not step.continues:
                rows.append(Row(step.tree.lhs))
            remark = f"step {number}" + (step.reason and f": {step.reason}")
            rows.append(Row(step.tree, remark, continues=is_link))
        return Chain(rows)

    def givens(self) -> list[Passage]:
        """The assumptions, and the definitions of the letters that show in them or in the task."""
        assumed = [line for line in self.setting.lines if line.kind == "assume"]
        own = [line.tree for line in self.setting.lines if line.kind == "let"]
        formulas = [*own, *self.trees, *(self.using or ()), *(line.tree for line in assumed)]
        defined = dict.fromkeys(x for y in formulas for x in shown(y) if isinstance(x, t.Defined))
        rows = [Row(x.definition, "definition") for x in defined if x not in self.unseen]
        rows += [Row(line.tree, line.reason or "assumed") for line in assumed]
        return [Chain(rows)] if rows and self.trees else []


@lru_cache(maxsize=500)
def question(problem: Problem) -> Question:
    """Read a problem, or say which part of it cannot be read."""
    setting = _read(problem, "setting", problem.setting, "")
    if setting.steps:
        raise _fault(problem, "setting", "Only `let`, `assume` and `use` lines belong there.")
    if problem.kind in ("prove", "find the wrong step"):
        steps = tuple(_read(problem, problem.kind, problem.task, problem.setting).steps)
        if not steps:
            raise _fault(problem, problem.kind, "It states nothing.")
        return Question(problem, setting, tuple(step.tree for step in steps), steps=steps)
    if problem.kind != "work out":
        return Question(problem, setting)
    try:
        names = filter(str.strip, _TOP_LEVEL_COMMA.split(problem.using))
        formula, *using = (read_formula(text, setting.scope) for text in (problem.task, *names))
    except NotationError as error:
        raise _fault(problem, "work out` or `using", str(error)) from None
    return Question(problem, setting, (formula,), tuple(using) or None)


def _read(problem: Problem, field: str, text: str, setting: str) -> Sheet:
    sheet = read_work(text, setting)
    if sheet.error:
        raise _fault(problem, field, f"Its line {sheet.line}: {sheet.message}")
    return sheet


def _fault(problem: Problem, field: str, cause: str) -> ProblemSetError:
    return ProblemSetError(f"The `{field}` of problem {problem.label} cannot be read. {cause}")
