"""A claim's statement in checkable form, and which parts of it a proof concludes."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, pairwise

from lib.book.register import Claim, register
from lib.symbolic import Derivation, NotationError, Verdict, check_work
from lib.symbolic.chains import ends
from lib.symbolic.judge import judge, needs, provable
from lib.symbolic.render.small_print import declarations, stated
from lib.symbolic.setting import opened
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.walk import find
from lib.symbolic.worksheet import Line, Report, read_work

Proof = Derivation | Report | Verdict

EXTENTS = (
    "proved",
    "proved in part",
    "special case proved",
    "steps checked",
)
WHOLE, PART, CASE, STEPS = EXTENTS

# The formula sheet's notation explains these, and the assumptions of the standard model.
PARAMETERS = (r"\beta", r"\gamma", r"\theta", r"\mu", r"\sigma")
_STANDARD_MODEL = """
use regression
let sigma be a constant positive number
assume Y = X beta + epsilon          # linear model
assume E[epsilon | X] = 0            # exogeneity
assume Var(epsilon | X) = sigma^2 I  # spherical errors
"""
_STANDARD_LETTERS = {
    "$X$ of full column rank": "full rank",
    "$X_{1}, X_{2}$ of full column rank": "full rank",
    "$X_{2}, X_{1}$ of full column rank": "full rank",
    r"$\sigma$ positive": "",
    r"$\sigma^{2}$ positive": "",
    "$W$ nonnegative": "",
}


@dataclass(frozen=True)
class Part:
    """Statements that are made in one setting."""

    setting: str
    goals: tuple[Line, ...]
    definitions: tuple[t.Defined, ...]  # those that it makes itself
    is_case: bool  # a special case, which is proved but left off the formula sheet
    shown: frozenset[t.Written] = frozenset()  # what the claim states from the same assumptions
    names: tuple[tuple[str, str], ...] = ()  # assumptions, each with what the sheet calls it

    @property
    def given(self) -> tuple[t.Statement, ...]:
        return self.goals[0].given

    def formulas(self) -> list[str]:
        """The statements in LaTeX. A chain is one."""
        texts: list[str] = []
        for goal in self.goals:
            if goal.continues and isinstance(goal.tree, t.Relation):
                texts[-1] += goal.tree.tex.removeprefix(goal.tree.lhs.tex)
            else:
                texts.append(goal.tree.tex)
        return texts

    def assumptions(self, short: bool = False) -> str:
        """Everything that the statements rest on. The short form leans on the sheet's notation."""
        trees = [goal.tree for goal in self.goals]
        needed: list[t.Statement] = []
        for need in dict.fromkeys(x for tree in trees for x in needs(tree, self.given)):
            is_shown = opened(need) in self.shown or _follows(need, (*self.given, *needed))
            needed += [] if is_shown else [need]
        declared = declarations([*trees, *self.given], True, PARAMETERS if short else ())
        phrases = [stated([x]) for x in (*self.given, *needed)]
        if short:
            names = _standard_names() | dict(self.names)
            short_forms = (names.get(x, x) for x in (*declared.split("; "), *phrases))
            return "; ".join(dict.fromkeys(filter(None, short_forms)))
        return "; ".join(filter(None, [declared, ", ".join(phrases)]))

    def letters(self) -> list[t.Relation]:
        """The definitions that a reader needs."""
        used = find(t.Defined, *(goal.tree for goal in self.goals), *self.given)
        return [letter.definition for letter in self.definitions if letter in used]


@cache
def _standard_names() -> dict[str, str]:
    return dict(_named(read_work(_STANDARD_MODEL))) | _STANDARD_LETTERS


def _named(sheet: Report) -> tuple[tuple[str, str], ...]:
    """Each assumption that has a comment, with that comment."""
    assumed = (line for line in sheet.lines if line.kind == "assume" and line.reason)
    return tuple((stated([line.tree]), line.reason) for line in assumed)


@cache
def parts(claim: Claim) -> tuple[Part, ...]:
    """The parts of a claim's theorem, and then its cases."""
    texts = [(x, False) for x in claim.theorem] + [(x, True) for x in claim.cases]
    found = [_part(claim, text, is_case) for text, is_case in texts]
    every = [goal for part in found for goal in part.goals]
    return tuple(
        replace(x, shown=frozenset(opened(goal.tree) for goal in every if goal.given == x.given))
        for x in found
    )


def _part(claim: Claim, text: str, is_case: bool) -> Part:
    sheet = read_work(text)
    if sheet.error or not sheet.steps or sheet.prose:
        raise ValueError(f"The theorem of {claim.id!r} cannot be read.\n{sheet!r}")
    if any(line.kind != "step" and line.number > sheet.steps[0].number for line in sheet.lines):
        raise ValueError(f"In the theorem of {claim.id!r}, put the setting above the statements.")
    setting = "\n".join(text.splitlines()[: sheet.steps[0].number - 1])
    made = [line.tree for line in sheet.lines if line.kind == "let"]
    definitions = tuple(x for x in made if isinstance(x, t.Defined))
    names = _named(sheet) if claim.names_assumptions else ()
    return Part(setting, tuple(sheet.steps), definitions, is_case, names=names)


def goals(claim: Claim) -> list[Line]:
    return [goal for part in parts(claim) for goal in part.goals]


def proof_of(claim: str, working: str, part: int = 1) -> Report:
    """Check some working in the setting of one part of a claim's theorem, counted from 1."""
    entry = register().get(claim)
    if not isinstance(entry, Claim) or not 1 <= part <= len(parts(entry)):
        raise ValueError(f"{claim!r} has no theorem with a part {part} in lib/book/claims.")
    return check_work(working, parts(entry)[part - 1].setting)


def concluded(claim: Claim, proof: Proof) -> list[int]:
    """Which of a claim's goals a proof concludes, at all sizes and from no more than is assumed."""
    found = [links for links in _stretches(proof) if all(link.general for link in links)]
    return [
        number
        for number, goal in enumerate(goals(claim))
        if any(_concludes(links, goal) for links in found)
    ]


def extent(claim: Claim, found: Collection[int]) -> str:
    """What to call algebra that concludes some of a claim's goals."""
    printed = sum(len(part.goals) for part in parts(claim) if not part.is_case)
    if printed and set(found) >= set(range(printed)) and not claim.in_words:
        return WHOLE
    if any(goal < printed for goal in found):
        return PART
    return CASE if found else STEPS


def _stretches(proof: Proof) -> Iterator[list[Verdict]]:
    """Each step of a proof, and each run of steps that is a chain."""
    if isinstance(proof, Derivation):
        steps = [step.verdict for step in proof.steps]
    else:
        steps = proof.verdicts if isinstance(proof, Report) else [proof]
    for start, stop in combinations(range(len(steps) + 1), 2):
        links = steps[start:stop]
        pairs = pairwise(links)
        if all(links) and all(a.rhs is not None and a.rhs is b.lhs for a, b in pairs):
            yield links


def _concludes(links: list[Verdict], goal: Line) -> bool:
    try:
        conclusion = ends(links) if links[1:] else links[0].claim
    except NotationError:
        return False
    if _meaning(conclusion) != _meaning(goal.tree):
        return False
    assert isinstance(goal.tree, t.Statement)
    allowed = (*goal.given, *needs(goal.tree, goal.given))
    used = dict.fromkeys(x for link in links for x in (*link.hypotheses, *link.needs))
    known = set(map(opened, allowed))
    return all(opened(x) in known or _follows(x, allowed) for x in used)


@cache
def _follows(statement: t.Statement, given: tuple[t.Statement, ...]) -> bool:
    if not provable(statement, given):  # spares the search for a counterexample, which is slow
        return False
    try:
        verdict = judge(statement, given)
    except NotationError:
        return False
    return bool(verdict) and verdict.general and all(_follows(x, given) for x in verdict.needs)


def _meaning(statement: t.Written) -> object:
    """What a statement says, whichever side of it is written first."""
    match opened(statement):
        case t.Relation("=" | "!=" as sign, lhs, rhs):
            return sign, {lhs, rhs}
        case t.Relation(">" | ">=" as sign, lhs, rhs):
            return t.Relation(sign.replace(">", "<"), rhs, lhs)
        case plain:
            return plain
