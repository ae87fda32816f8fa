"""`check`: the verdict on one claim, written in Python."""

from __future__ import annotations

from typing import Any

from lib.symbolic.budget import SECONDS
from lib.symbolic.errors import NotationError
from lib.symbolic.judge import judge
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.notation_statements import as_statement, with_given
from lib.symbolic.verdict import Verdict


def check(lhs: Any, rhs: Any = None, given: Any = (), seconds: float = SECONDS) -> Verdict:
    """Decide whether two formulas are equal, or a statement holds, for all sizes and all values.

    The claim is made wherever the hypotheses hold and every inverse and quotient in it exists. It
    is *refuted* by exact values at which it fails. It is *proved* when algebra shows that it holds
    and there is at least one such point. Otherwise it is *undecided*, and the verdict says why.

    Parameters
    ----------
    lhs, rhs : formula, SymPy expression or number
        The number 0 stands for a zero of any shape, and a 1 x 1 matrix equals its entry. In place
        of both, give one statement, such as ``a <= b`` or ``positive_definite(A)``.
    given : statement or list of statements
        The hypotheses. SymPy's ``Eq``, ``Q`` and inequalities serve too.
    seconds : float
        The most processor time to spend.

    Raises
    ------
    NotationError
        If the claim has two readings, as when it matters whether an undeclared letter is random.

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
    if isinstance(lhs, t.Statement) and rhs is not None:
        raise NotationError("After a statement, name the hypotheses: check(statement, given=...).")
    sides, hypotheses = with_given([lhs] if rhs is None else [lhs, rhs], given)
    claim = as_statement(*sides) if rhs is None else t.Relation("=", *sides)
    return judge(claim, hypotheses, seconds=seconds)
