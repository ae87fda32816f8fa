"""A chain of steps: what it concludes, and whether its ends hold without its middle."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from lib.symbolic import domain
from lib.symbolic.budget import SECONDS
from lib.symbolic.errors import NotationError
from lib.symbolic.judge import NO_WITNESS, judge
from lib.symbolic.render.small_print import in_prose
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text.chances import unfixed
from lib.symbolic.syntax.tree import Relation, Statement
from lib.symbolic.verdict import Verdict


def ends(steps: Sequence[Verdict | Relation]) -> Relation:
    """What a chain concludes: its first formula against its last."""
    links: list[Any] = [step if isinstance(step, Relation) else step.claim for step in steps]
    return Relation(reduce(_joined, (link.sign for link in links)), links[0].lhs, links[-1].rhs)


def _joined(first: str, second: str) -> str:
    signs = {first, second} - {"="}
    if len(signs) <= 1 and (first, second) not in (("!=", "!="), ("->d", "->d"), ("->p", "->p")):
        return signs.pop() if signs else "="
    if signs in ({"<", "<="}, {">", ">="}):
        return min(signs)
    raise NotationError(
        f"A chain with both {first} and {second} says nothing about its two ends. Start a new one."
    )


def judge_step(
    before: Sequence[Verdict],
    goal: Relation,
    given: Sequence[Statement] = (),
    lemmas: Sequence[Verdict] = (),
    seconds: float = SECONDS,
) -> Verdict:
    """Judge one more link of a chain, whose ends must hold without what its middle assumes.

    Given ab = 0, one step may divide by a and another by b. Each is sound, and the chain is not.
    """
    verdict = judge(goal, given, [*lemmas, *before], seconds)
    if verdict.status == "refuted" and before:
        verdict = _where_the_start_is_defined(before[0], verdict, [*lemmas, *before], seconds)
    if not (verdict and before):
        return verdict
    whole = ends([*before, verdict])
    own = domain.conditions(whole, *given)
    used = tuple(dict.fromkeys(x for step in (*before, verdict) for x in step.needs))
    lapsing = [x for x in used if t.is_limit(whole) and domain.may_lapse(x) and unfixed(x)]
    if not (extra := [x for x in used if x not in own or x in lapsing]):
        return verdict
    overall = judge(whole, given, lemmas, seconds)
    if overall:
        return verdict
    assumed = in_prose(extra)
    if overall.status == "refuted":
        return replace(
            overall, reason=f"the lines on the way assume {assumed}, which need not hold"
        )
    if lapsing:
        reason = f"the lines on the way assume {in_prose(lapsing)}, which may fail as n grows"
        return replace(verdict, status="undecided", reason=reason)
    if not judge(Relation("=", whole.lhs, whole.lhs), [*given, *used], seconds=seconds):
        reason = f"taking this step together with those before it, {NO_WITNESS}"
        return replace(verdict, status="undecided", reason=reason)
    return verdict


def _where_the_start_is_defined(
    first: Verdict, step: Verdict, lemmas: Sequence[Verdict], seconds: float
) -> Verdict:
    """A counterexample counts only where the chain's first formula exists.

    In tr(M) = n - p >= 0, the inverse in M rules out n < p.
    """
    own = domain.conditions(step.claim, *step.hypotheses)
    extra = [x for x in domain.conditions(first.lhs) if x in first.needs and x not in own]
    if not extra:
        return step
    narrow = judge(step.claim, [*step.hypotheses, *extra], lemmas, seconds)
    if narrow.status == "refuted":
        return narrow
    return replace(narrow, hypotheses=step.hypotheses, needs=(*narrow.needs, *extra))
