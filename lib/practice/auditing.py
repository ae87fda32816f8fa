"""Checks on a problem itself, before any student sees it."""

from __future__ import annotations

from lib.practice import numbers
from lib.practice.problem_set import ProblemSetError
from lib.practice.question import question
from lib.practice.statement import Problem
from lib.symbolic.errors import NotationError
from lib.symbolic.judge import judge
from lib.symbolic.syntax import tree as t


def audit(problem: Problem, marked_as: Problem | None = None) -> None:
    """Refuse a problem that cannot be read, has a false goal, or marks its own answers amiss."""
    asked = question(problem)
    try:
        if problem.kind == "number":
            numbers.tolerance(problem)
        if problem.kind == "prove" and not problem.answer:
            for goal in asked.trees:
                assert isinstance(goal, t.Statement)
                if (verdict := judge(goal, asked.setting.given)).status == "refuted":
                    raise NotationError(repr(verdict))
    except NotationError as error:
        raise ProblemSetError(f"Problem {problem.label}: {error}") from None
    if problem.kind == "find the wrong step" and not problem.answer:
        raise ProblemSetError(f"Problem {problem.label} needs an `answer:`, the step's number.")
    expected = [("answer", problem.answer, "right"), ("wrong", problem.wrong, "wrong")]
    for field, text, outcome in expected if problem.kind != "explain" else ():
        if text and (mark := (marked_as or problem).mark(text)).outcome != outcome:
            raise ProblemSetError(
                f"The `{field}` of problem {problem.label} is marked {mark.outcome}:\n{mark!r}"
            )
