"""Steps that only quote what an examiner lets a student take as known."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from lib.practice.moves import follows_blindly
from lib.practice.question import Question, question
from lib.practice.statement import Problem
from lib.symbolic.errors import NotationError
from lib.symbolic.judge import provable
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import read_statements

# In the book's order, since a proof of one of them may quote only those before it.
_KNOWN = (
    "PP = P",
    "P' = P",
    "X betahat = PY",
    "Yhat = PY",
    "X'(Y - X betahat) = 0",
    "MX = 0",
    "MY = epsilonhat",
    "M' = M",
    "MM = M",
    "epsilonhat = M epsilon",
    "Yhat'epsilonhat = 0",
    "X'epsilonhat = 0",
    "epsilonhat'epsilonhat = epsilon'M epsilon",
)


def only_quotes(asked: Question, step: t.Statement) -> bool:
    """Whether a step follows from known results alone, and from too few of them to give a goal."""
    used = _known(asked.problem)
    if not used or not follows_blindly(step, used):
        return False
    for result in reversed(used):
        if follows_blindly(step, fewer := tuple(x for x in used if x is not result)):
            used = fewer
    return not any(follows_blindly(goal, used) for goal in asked.goals)


@lru_cache(maxsize=200)
def _known(problem: Problem) -> tuple[t.Statement, ...]:
    """The known results that hold in a problem's letters, up to the first that it asks for."""
    asked, found = question(problem), []
    for text in _KNOWN:
        with suppress(NotationError):
            (result,) = read_statements(text, asked.setting.scope)
            if any(follows_blindly(result, (goal,)) for goal in asked.goals):
                break
            if provable(result, asked.setting.given, seconds=1):
                found.append(result)
    return tuple(found)
