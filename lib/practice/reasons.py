"""Whether the reason beside a true step is enough for it.

A reason is checked when it names an assumption of the setting, cites one of the book's results
in the same letters, or is itself a statement. Other words are the student's own business.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lib.practice.moves import moves
from lib.practice.question import Question
from lib.symbolic.errors import NotationError
from lib.symbolic.judge import judge, provable
from lib.symbolic.render.prose import listed
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.solving import compares_indices
from lib.symbolic.syntax.text import read_statements
from lib.symbolic.syntax.walk import find
from lib.symbolic.worksheet import Line, read_work

RESULTS = Path(__file__).with_name("results.json")  # written by `ols-mle refresh`

_CITATION = re.compile(r"(?i)\b(?:theorem|lemma|corollary) \d+\.\d+")
_USUAL = ("the linear model", "exogeneity", "homoskedasticity", "spherical errors")
_FILLER = {"the", "a", "an", "of", "is", "are", "by", "error", "errors", "assump"}


def objection(asked: Question, step: Line, known: tuple[t.Statement, ...]) -> str:
    """What is amiss with a step's reason, or nothing."""
    assert isinstance(step.tree, t.Statement)
    clauses = _clauses(step.reason, asked.problem.setting)
    for statement in (x for stated in clauses.values() for x in stated):
        if _status(statement, step.given) == "refuted":
            return f"Its reason, ${statement.tex}$, does not always hold."
    if not step.given and (absent := [x for x in _USUAL if _stems(x) <= _stems(step.reason)]):
        return f"Its reason cites {absent[0]}, which is not assumed here."
    named = [x for x in asked.setting.lines if x.kind == "assume" and _stems(x.reason)]
    invoked = [x.tree for x in named if _stems(x.reason) <= _stems(step.reason)]
    cited = tuple(
        dict.fromkeys([*(x for x in step.given if x in invoked), *cited_results(asked, step)])
    )
    # Words that were not understood may supply what a stated fact lacks.
    is_vague = not (invoked or _CITATION.search(step.reason) or all(clauses.values()))
    if not cited or is_vague or unchecked(asked, [step]):
        return ""
    others: dict[object, str] = {x.tree: x.reason for x in named if x.tree not in cited}
    free = (*(x for x in step.given if x not in others and x not in cited), *known)
    if not provable(step.tree, (*free, *cited)):
        used = moves(step.tree, tuple(x for x in step.given if x in others), (*free, *cited))
        needed = listed(others[x] for x in used if x in others)
        is_sure = needed and provable(step.tree, (*step.given, *known))
        return f"Its reason is not enough: it also needs {needed}." if is_sure else ""
    used = moves(step.tree, cited, free)
    # The prover has general facts, such as that X'X is symmetric, without being told them.
    is_particular = invoked or (
        find(t.Defined, *cited) and any(isinstance(x, t.Defined) for x in used)
    )
    if used and is_particular and not set(cited) & set(used):
        return "It does not follow from what its reason cites. Say what the step really uses."
    return ""


def cited_results(asked: Question, step: Line) -> tuple[t.Statement, ...]:
    """The statements that a step's reason makes or cites, and that hold in its setting."""
    setting = asked.problem.setting
    quoted = (x for box in _CITATION.findall(step.reason) for x in _result(box.title(), setting))
    found = (*(x for stated in _clauses(step.reason, setting).values() for x in stated), *quoted)
    return tuple(x for x in found if _status(x, step.given) == "proved")


def unchecked(asked: Question, steps: Iterable[Line]) -> list[str]:
    """The results that some steps cite, and that could not be held against them."""
    named = [line.reason.title() for line in asked.setting.lines]
    boxes = (box.title() for step in steps for box in _CITATION.findall(step.reason))
    return [x for x in boxes if x not in named and not _result(x, asked.problem.setting)]


@lru_cache(maxsize=1_000)
def _result(box: str, setting: str) -> tuple[t.Statement, ...]:
    """What one of the book's results states, if a setting has the very same letters."""
    scope, found = read_work("", setting).scope, list[t.Statement]()
    for theorem in json.loads(RESULTS.read_text(encoding="utf-8")).get(box, []):
        for step in read_work(theorem).steps:
            with suppress(NotationError):
                if read_statements(repr(step.tree), scope)[0] is step.tree:
                    found.append(step.tree)
                    continue
            return ()
    return tuple(found)


@lru_cache(maxsize=1_000)
def _clauses(reason: str, setting: str) -> dict[str, list[t.Statement]]:
    """Each clause of a reason, with what it states if it can be read."""
    scope, found = read_work("", setting).scope, dict[str, list[t.Statement]]()
    for clause in re.split(r";|,? \band\b ", reason.replace("$", "")):
        found[clause] = []
        with suppress(NotationError):
            text = re.sub(r"(?i)^\s*(since|because|as|by|using|use)\b", "", clause)
            found[clause] = [x for x in read_statements(text, scope) if not compares_indices(x)]
    return found


@lru_cache(maxsize=1_000)
def _status(statement: t.Statement, given: tuple[t.Statement, ...]) -> str:
    try:
        return judge(statement, given).status
    except NotationError:
        return "undecided"


def _stems(words: str) -> set[str]:
    """Enough of each word that "exogenous" matches "exogeneity", and each number whole."""
    found = re.findall(r"\d+(?:\.\d+)*|[a-z]+", re.sub(r"\$.*?\$", " ", words.lower()))
    return {word if word[0].isdigit() else word[:6] for word in found} - _FILLER
