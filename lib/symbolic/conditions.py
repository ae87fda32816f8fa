"""The small print under a proof: for which sizes it holds, given what, and assuming what."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import sympy as sp

from lib.symbolic import shapes
from lib.symbolic.calculus.nodes import Exchange
from lib.symbolic.calculus.reading import LOG_OF_PRODUCT
from lib.symbolic.calculus.scope import lengths
from lib.symbolic.latex import sympy_tex
from lib.symbolic.matrices.inverses import independent
from lib.symbolic.prose import listed
from lib.symbolic.trees import walk
from lib.symbolic.width import width
from lib.symbolic.written import Written, in_prose, written

_WIDEST = 40  # ems of assumptions, past which nobody reads them


@dataclass(frozen=True, match_args=False)  # read-only, as the fields of a verdict are
class Proved(Protocol):
    """What the small print reads of a `Verdict`."""

    lhs: Any
    rhs: Any
    reason: str
    assumed: tuple[Any, ...]
    hypotheses: tuple[Any, ...]
    rules: tuple[str, ...]
    general: bool


def conditions(verdicts: Sequence[Proved], repeat_given: bool = True) -> str:
    """Finish the sentence "Checked..." for some proved steps."""
    sides = [written(side) for verdict in verdicts for side in (verdict.lhs, verdict.rhs)]
    given = [written(each) for verdict in verdicts for each in verdict.hypotheses]
    assumed = dict.fromkeys(each for verdict in verdicts for each in verdict.assumed)
    needs = _assumptions(list(assumed), sides, given)
    stated = stated_hypotheses(given) if repeat_given else ""
    clauses = [
        _sizes(verdicts, sides),
        stated and f" given {stated}",
        needs and f" assuming {needs}",
    ]
    # The laws of logarithms, like the chain rule, go without saying.
    rules = _merged([x for verdict in verdicts for x in verdict.rules if x != LOG_OF_PRODUCT])
    taken = rules and f" Taken as given: {rules}."
    return (",".join(filter(None, clauses)) or " exactly") + "." + taken


def stated_hypotheses(given: Sequence[Any]) -> str:
    """The hypotheses in words, less regularity, which is named among the rules if it was used."""
    return in_prose(each for each in given if written(each).expr != Exchange())


def _sizes(verdicts: Sequence[Proved], sides: Sequence[Written]) -> str:
    if special := [verdict.reason for verdict in verdicts if verdict.reason]:
        return f" {special[-1]}"
    whole = sp.Tuple(*(side.expr for side in sides))
    signs = [node for node in walk(whole) if isinstance(node, sp.Sum | sp.Product)]
    indices = {index for sign in signs for index in sign.variables}
    symbols = sorted(sp.Tuple(*lengths(whole)).free_symbols - indices, key=str)
    every = f" for all {in_prose(symbols)}" if symbols else ""
    if all(verdict.general for verdict in verdicts):
        return every
    return " at the fixed sizes shown" + (f" and{every}" if every else " only")


def _merged(rules: Sequence[str]) -> str:
    """List each rule once, and join those that differ only in a closing formula."""
    endings: dict[str, list[str]] = {}
    for rule in dict.fromkeys(rules):
        cut = rule.index("$") if rule.count("$") == 2 and rule.endswith("$") else len(rule)
        endings.setdefault(rule[:cut], []).append(rule[cut:])
    return "; ".join(opening + listed(formulas) for opening, formulas in endings.items())


def _assumptions(assumed: list[sp.Basic], sides: list[Written], given: list[Written]) -> str:
    """Name what must have an inverse or be positive, as briefly as it was ever typed."""
    typed = _phrases(sides + given)
    tex = {each: sympy_tex(each, typed) for each in assumed}

    signs = [each for each in assumed if isinstance(each, sp.Gt)]
    stated = [each.expr for each in given if isinstance(each.expr, sp.AppliedPredicate)]
    known = [each.arguments[0] for each in stated if each.function != sp.Q.symmetric]
    known += [each.lhs for each in signs]
    inverted = sorted((each for each in assumed if each not in signs), key=lambda x: width(tex[x]))
    needed = {*signs, *independent(inverted, known)}

    shown: list[sp.Basic] = []
    for each in (each for each in assumed if each in needed):
        fits = sum(width(tex[x]) + 2 for x in [*shown, each]) <= _WIDEST
        if fits and "bmatrix" not in tex[each]:
            shown.append(each)
    matrices = [f"${tex[each]}$" for each in shown if not shapes.is_number(each)]
    clauses = [f"{listed(matrices)} {'are' if matrices[1:] else 'is'} invertible"] * bool(matrices)
    for each in filter(shapes.is_number, shown):
        clauses.append(f"${tex[each]}$" if each in signs else rf"${tex[each]} \neq 0$")
    if unnamed := needed.difference(shown):
        other = "other " * bool(shown)
        are_inverses = all(map(shapes.shape, unnamed))
        clauses.append(f"the {other}{'inverses exist' if are_inverses else 'formulas are defined'}")
    return listed(list(dict.fromkeys(clauses)))


def _phrases(formulas: list[Written]) -> dict[sp.Basic, str]:
    """The shortest way in which each divisor and each base of a power was typed."""
    phrases = {each for formula in formulas for each in formula.letters if each.is_phrase}
    typed = {}
    for phrase in sorted(phrases, key=lambda each: (-width(each.tex), each.tex)):
        typed[phrase.expr] = phrase.tex
        if shapes.is_number(phrase.expr):
            typed[shapes.as_scalar(phrase.expr)] = phrase.tex
    return typed
