"""`check`: a prover and an independent search for counterexamples, combined into one verdict."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from types import ModuleType
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic import calculus, matrices, shapes
from lib.symbolic.calculus.nodes import NODES, Cell, Index
from lib.symbolic.calculus.scope import lengths
from lib.symbolic.prose import listed
from lib.symbolic.protocol import Budget, Claim, Counterexample, Evidence, Undecided
from lib.symbolic.trees import walk
from lib.symbolic.verdict import Verdict
from lib.symbolic.written import Written, distinct_letters, hypotheses, meaning, written

SECONDS = 10.0
_MOST_NODES = 200_000
_NO_WITNESS = (
    "no values were found at which the hypotheses hold and every inverse and quotient exists. "
    "If there are none, the claim is about nothing, and anything could be derived from it"
)


def check(lhs: Any, rhs: Any, given: Iterable[Any] = (), seconds: float = SECONDS) -> Verdict:
    """Decide whether two formulas are equal for all sizes and all values.

    The claim is that the sides agree wherever the hypotheses hold and every inverse and quotient
    in them exists. It is *refuted* by exact values at which they differ. It is *proved* when
    algebra shows that they agree and there is at least one such point. Otherwise it is
    *undecided*, and the verdict says why.

    Parameters
    ----------
    lhs, rhs : formula, SymPy expression or number
        The number 0 stands for a zero of any shape, and a 1 x 1 matrix equals its entry.
    given : iterable of hypotheses
        Made by `equal`, `symmetric`, `invertible` and `positive_definite`, or SymPy's ``Eq`` and
        ``Q``.
    seconds : float
        The most processor time to spend.

    Examples
    --------
    >>> from lib.symbolic import dimensions, identity, inv, matrix
    >>> n, p = dimensions("n p")
    >>> X = matrix("X", n, p)
    >>> P = X * inv(X.T * X) * X.T
    >>> check(P * P, P).status
    'proved'
    >>> check(P, identity(n)).status
    'refuted'
    """
    if not 0 < seconds < math.inf:
        raise ValueError(f"seconds must be a positive, finite number, not {seconds!r}.")
    given = hypotheses(given)
    distinct_letters(x for x in (lhs, rhs, *given) if isinstance(x, Written))
    claim = Claim(meaning(lhs), meaning(rhs), tuple(map(meaning, given)))
    verdict, budget, reasons = Verdict("undecided", lhs, rhs, hypotheses=given), Budget(seconds), []
    try:
        _require_readable(claim)
        verdict = replace(verdict, general=_is_general(claim))
        for branch in _branches(claim):
            try:
                return _decide(verdict, branch, claim, budget)
            except Undecided as obstacle:
                reasons.append(str(obstacle))
    except Undecided as obstacle:
        reasons.append(str(obstacle))
    except RecursionError:
        reasons.append("the formula is nested too deeply")
    return replace(verdict, reason=reasons[0])


def check_next(
    before: Sequence[Verdict], lhs: Any, rhs: Any, given: Any, seconds: float
) -> Verdict:
    """Check one more step of a chain, whose lines must all be defined at one point.

    Given ab = 0, one step may divide by a and another by b. Each is sound, and the chain is not.
    """
    verdict = check(lhs, rhs, given, seconds)
    earlier, own = {each for step in before for each in step.assumed}, set(verdict.assumed)
    if not (verdict and earlier - own and own - earlier):
        return verdict
    lines = [*(step.lhs for step in before if step.assumed), lhs, rhs]
    together = reduce(Written.__add__, map(written, lines)).expr
    claim = Claim(together, together, tuple(map(meaning, verdict.hypotheses)))
    try:
        evidence = _branches(claim)[0].search(claim, Budget(seconds))
    except Undecided as obstacle:
        reason = (
            "this step holds alone, but its assumptions could not be tried together with those "
            f"of the steps before it ({obstacle}); start a new derivation from the line above"
        )
        return replace(verdict, status="undecided", reason=reason)
    if not evidence.witnessed:
        reason = f"taking this step together with those before it, {_NO_WITNESS}"
        return replace(verdict, status="undecided", reason=reason)
    return _limited(verdict, evidence)


def _require_readable(claim: Claim) -> None:
    """Refuse a tree too large to look through, or one in which a name means two things."""
    counts: dict[int, int] = {}

    def count(node: sp.Basic) -> int:
        if id(node) not in counts:
            counts[id(node)] = 1 + sum(map(count, node.args))
        return counts[id(node)]

    if sum(map(count, (claim.lhs, claim.rhs, *claim.given))) > _MOST_NODES:
        raise Undecided("written out in full, the formula is too long; try a smaller step")
    named: dict[tuple[str, bool], sp.Basic] = {}
    letters = [(x, False) for x in walk(claim.whole, skip=(sp.IndexedBase, Index, sp.Dummy))]
    letters += [(x.label, True) for x in walk(claim.whole) if isinstance(x, sp.IndexedBase)]
    for letter, has_indices in letters:
        is_letter = isinstance(letter, sp.Symbol | sp.MatrixSymbol)
        if is_letter and named.setdefault((letter.name, has_indices), letter) != letter:
            raise Undecided(
                f"two different symbols are both named {letter.name}; they differ in shape, "
                "assumptions or randomness, so rename one"
            )


def _branches(claim: Claim) -> list[ModuleType]:
    """Choose who judges. SymPy writes ``(u.T * v)[0, 0]`` as a sum, yet it is matrix algebra."""
    sums = [node for node in walk(claim.whole) if isinstance(node, sp.Sum)]
    over_entries = all(x.has(MatrixElement) and x.limits[0][1] == 0 for x in sums)
    if sums and over_entries and not claim.whole.has(sp.Indexed, *NODES):
        return [matrices, calculus]
    return [calculus if calculus.applies(claim.lhs, claim.rhs, claim.given) else matrices]


def _decide(verdict: Verdict, branch: ModuleType, claim: Claim, budget: Budget) -> Verdict:
    """Settle an open verdict as proved or refuted, or raise `Undecided`."""
    evidence = branch.search(claim, budget)
    if evidence.counterexample:
        return _refuted(verdict, claim, evidence.counterexample)
    if not evidence.witnessed:
        raise Undecided(_NO_WITNESS)
    # Most steps are true, so the long search for matrices waits until the proof has failed.
    searches_again = branch is matrices
    try:
        proof = branch.prove(claim, budget.share(0.5) if searches_again else budget)
    except Undecided:
        if searches_again and (example := branch.search(claim, budget, points=60).counterexample):
            return _refuted(verdict, claim, example)
        raise
    proved = replace(verdict, status="proved", assumed=proof.assumed, rules=proof.rules)
    return _limited(proved, evidence)


def _refuted(verdict: Verdict, claim: Claim, example: Counterexample) -> Verdict:
    refuted = replace(verdict, status="refuted", counterexample=example)
    if len({shapes.shape(side) or (1, 1) for side in (example.lhs, example.rhs)}) > 1:
        return replace(refuted, reason="the two sides have different shapes")
    if claim.whole.has(sp.Float) and _is_rounding(example):
        raise Undecided("the sides differ only by the rounding of a float; use fractions")
    return refuted


def _limited(verdict: Verdict, evidence: Evidence) -> Verdict:
    """Say that a proof is about special sizes only, if it is."""
    if not evidence.forced:
        return verdict
    ties = sorted(f"${written(a).tex} = {written(b).tex}$" for a, b in evidence.forced)
    return replace(verdict, general=False, reason=f"only where {listed(ties)}")


def _is_rounding(example: Counterexample) -> bool:
    lhs, rhs = (sp.Matrix([side]).evalf(30) for side in (example.lhs, example.rhs))
    return bool(max(abs(lhs - rhs)) * 10**12 <= max(1, *abs(lhs)))


def _is_general(claim: Claim) -> bool:
    """Say whether every size but 1, and the length of every sum, is left symbolic."""
    nodes, sizes = list(walk(claim.whole)), lengths(claim.whole)
    symbolic = {size for size in sizes if not size.is_number}
    is_written_out = not symbolic and any(
        isinstance(x, sp.Indexed | Cell) and all(k.is_number for k in x.args[1:]) for x in nodes
    )
    bounds = [x for x in claim.given if isinstance(x, sp.Lt | sp.Le | sp.Gt | sp.Ge)]
    is_bounded = any(x.lts in symbolic and x.gts.is_number for x in bounds)
    limits = [y[-1] for x in nodes if isinstance(x, sp.Sum | sp.Product) for y in x.limits]
    is_explicit = bool(sizes - symbolic - {1}) or any(limit.is_number for limit in limits)
    return not (is_written_out or is_bounded or is_explicit)
