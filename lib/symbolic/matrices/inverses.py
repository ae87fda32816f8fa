"""Which of the inverses that a proof assumed are worth naming.

If X'X and C have inverses, then so do X'X / n and C'X'XC. This only shortens the small print:
no verdict depends on it, and `Verdict.assumed` keeps the whole list.
"""

from collections.abc import Hashable, Iterator
from contextlib import suppress

import sympy as sp

from lib.symbolic import shapes
from lib.symbolic.matrices.gradients import Differentiator
from lib.symbolic.matrices.polynomials import rank
from lib.symbolic.matrices.reading import Reading
from lib.symbolic.protocol import Budget, Claim, Undecided


def independent(inverted: list[sp.Basic], known: list[sp.Basic]) -> Iterator[sp.Basic]:
    """Yield those whose inverses do not follow from the known ones, or from the ones before."""
    parts = {each: list(_square_factors(each)) for each in [*known, *inverted]}
    keys = _fingerprints([part for each in parts for part in parts[each]])
    covered: set[Hashable] = {None, *(keys[part] for each in known for part in parts[each])}
    for each in sorted(inverted, key=lambda each: len(parts[each])):
        if news := {keys[part] for part in parts[each]} - covered:
            covered |= news
            yield each


def _square_factors(expr: sp.Basic) -> Iterator[sp.Basic]:
    """Cut a product into square parts. It has an inverse exactly when each of them does."""
    run: list[sp.Basic] = []
    for factor in _factors(expr):
        if not shapes.shape(factor):
            yield from [] if factor.is_nonzero else [factor]
            continue
        run.append(factor)
        if shapes.shape(run[0])[0] == shapes.shape(factor)[1]:
            if run[1:] or not isinstance(factor, sp.Inverse):
                yield sp.MatMul(*run) if run[1:] else factor
            run = []


def _factors(expr: sp.Basic) -> list[sp.Basic]:
    if isinstance(expr, sp.Transpose):
        return [sp.Transpose(x) if shapes.shape(x) else x for x in reversed(_factors(expr.arg))]
    if isinstance(expr, sp.Mul):
        return [factor for arg in expr.args for factor in _factors(arg)]
    return [expr]


def _fingerprints(formulas: list[sp.Basic]) -> dict[sp.Basic, Hashable]:
    """Give one key to formulas that are plainly equal, up to a transpose and a number.

    The key is None for one that is certain to have an inverse, as 1'1 = n is.
    """
    keys: dict[sp.Basic, Hashable] = {formula: formula for formula in formulas}
    readable = list(filter(_is_readable, formulas))
    with suppress(Undecided):
        translate = _translator(readable)
        algebra = translate.algebra
        sizes = {algebra.scalar(size) for size in translate.reading.dimensions}
        values = {formula: translate(formula) for formula in readable}
        for formula, value in values.items():
            forms = [algebra.simplify(x) for x in (value, algebra.transpose(value))]
            if all(not word and c > 0 and set(s) <= sizes for (word, s), c in forms[0].items()):
                keys[formula] = None
            else:
                keys[formula] = frozenset(
                    frozenset((term, c / x[max(x, key=rank)]) for term, c in x.items())
                    for x in forms
                )
    return keys


def _is_readable(formula: sp.Basic) -> bool:
    try:
        _translator([formula])(formula)
    except Undecided:
        return False
    return True


def _translator(formulas: list[sp.Basic]) -> Differentiator:
    """Return a translator that knows the letters of these formulas, and no hypothesis."""
    mentions = tuple(sp.Eq(formula, formula, evaluate=False) for formula in formulas)
    return Differentiator(Reading(Claim(sp.S.Zero, sp.S.Zero, mentions)), Budget(1))
