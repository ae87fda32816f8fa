"""`check`: a prover and an independent search for counterexamples, combined into one verdict."""

import math
from collections.abc import Iterable
from dataclasses import replace
from types import ModuleType
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic import calculus, matrices
from lib.symbolic.matrices.reading import walk
from lib.symbolic.protocol import Budget, Claim, Undecided
from lib.symbolic.verdict import Verdict
from lib.symbolic.written import Written, distinct_letters, meaning

NO_WITNESS = (
    "no values were found at which the hypotheses hold and every inverse and quotient exists. "
    "If there are none, the claim is about nothing, and anything could be derived from it"
)


def check(lhs: Any, rhs: Any, given: Iterable[Any] = (), seconds: float = 10.0) -> Verdict:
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
    hypotheses = (given,) if isinstance(given, Written | sp.Basic) else tuple(given)
    distinct_letters(x for x in (lhs, rhs, *hypotheses) if isinstance(x, Written))
    claim = Claim(meaning(lhs), meaning(rhs), tuple(map(meaning, hypotheses)))
    verdict = Verdict("undecided", lhs, rhs, hypotheses=hypotheses)
    try:
        verdict = replace(verdict, general=_is_general(claim))
        return replace(verdict, **_decide(_branch(claim), claim, seconds))
    except Undecided as obstacle:
        return replace(verdict, reason=str(obstacle))
    except RecursionError:
        return replace(verdict, reason="the formula is nested too deeply")


def _branch(claim: Claim) -> ModuleType:
    """Choose who judges. SymPy writes ``(u.T * v)[0, 0]`` as a sum, yet it is matrix algebra."""
    nodes = list(walk(sp.Tuple(claim.lhs, claim.rhs, *claim.given)))
    sums = [node for node in nodes if isinstance(node, sp.Sum)]
    if sums and all(x.has(MatrixElement) and x.limits[0][1] == 0 for x in sums):
        return matrices
    return calculus if calculus.applies(claim.lhs, claim.rhs, claim.given) else matrices


def _decide(branch: ModuleType, claim: Claim, seconds: float) -> dict[str, Any]:
    """Return the fields of a verdict that is proved or refuted, or raise `Undecided`."""
    budget = Budget(seconds)
    evidence = branch.search(claim, budget)
    if evidence.counterexample is None:
        if not evidence.witnessed:
            raise Undecided(NO_WITNESS)
        try:
            proof = branch.prove(claim, budget.share(0.5 if branch is matrices else 1))
        except Undecided:
            # Most steps are true, so the long search waits until the proof has failed.
            if branch is not matrices:
                raise
            evidence = matrices.search(claim, budget, points=60)
            if evidence.counterexample is None:
                raise
        else:
            return {"status": "proved", "assumed": proof.assumed, "rules": proof.rules}
    example = evidence.counterexample
    shapes = {getattr(side, "shape", (1, 1)) for side in (example.lhs, example.rhs)}
    reason = "the two sides have different shapes" if len(shapes) > 1 else ""
    return {"status": "refuted", "counterexample": example, "reason": reason}


def _is_general(claim: Claim) -> bool:
    """Say whether every size but 1, and the length of every sum, is left symbolic."""
    nodes = list(walk(sp.Tuple(claim.lhs, claim.rhs, *claim.given)))
    sized = sp.MatrixSymbol | sp.Identity | sp.OneMatrix | sp.ImmutableMatrix
    sizes = [sp.sympify(size) for x in nodes if isinstance(x, sized) for size in x.shape]
    limits = [y[-1] for x in nodes if isinstance(x, sp.Sum | sp.Product) for y in x.limits]
    return not any(x.is_number for x in limits + [size for size in sizes if size != 1])
