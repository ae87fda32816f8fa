"""Proving a matrix identity for every size: rewrite the difference of its sides to zero."""

import sympy as sp

from lib.symbolic.latex import sympy_tex
from lib.symbolic.matrices.gradients import Differentiator
from lib.symbolic.matrices.polynomials import Polynomial, monomial, multiply, subtract
from lib.symbolic.matrices.reading import Reading, common_shape
from lib.symbolic.matrices.translation import Translator
from lib.symbolic.protocol import Budget, Claim, Proof, Undecided

MAX_STEPS = 200  # the identities of regression take a few dozen at most


def prove(claim: Claim, budget: Budget) -> Proof:
    """Prove that the sides agree wherever the hypotheses hold and the inverses exist.

    Raises
    ------
    Undecided
        When no proof is found, which does not show that the claim is false.
    """
    reading = Reading(claim)
    shape = common_shape(claim.lhs, claim.rhs)
    translate = Differentiator(reading, budget)
    _assume_hypotheses(reading, translate)
    difference = subtract(translate(claim.lhs), translate(claim.rhs))
    rest = _rewrite(translate.blocks.pieces(difference, shape), translate)
    if rest and translate.algebra.traces:
        translate.algebra.trace_rules()
        rest = _rewrite(rest, translate)
    rules = list(translate.moments.rules)
    if rest and reading.equations and _is_real(reading):
        algebra = translate.algebra
        grams = [algebra.product(algebra.transpose(piece), piece) for piece in rest]
        rest = [gram for gram in grams if algebra.simplify(gram)]
        rules.append("a real matrix whose squares sum to zero is zero")
    if rest:
        raise Undecided(
            "the two sides could not be rewritten to the same form; try a smaller step, or see "
            "whether the claim needs another hypothesis or an argument about rank or sign"
        )
    if any(reading.design <= known for known in translate.moments.conditions):
        fixed = sorted(map(sympy_tex, reading.design))
        rules += [f"conditioning also fixes ${letter}$" for letter in fixed]
    return Proof(tuple(translate.assumed), tuple(rules))


def _assume_hypotheses(reading: Reading, translate: Translator) -> None:
    rewriter = translate.algebra.rewriter
    for lhs, rhs in reading.equations:
        # Stated as S L'L = I, the hypothesis L'L = S^-1 also shows that a square L is invertible.
        for side, other in ((lhs, rhs), (rhs, lhs)):
            if isinstance(side, sp.Inverse):
                rewriter.add(subtract(multiply(translate(side.arg), translate(other)), monomial()))
        difference = subtract(translate(lhs), translate(rhs))
        for piece in [*translate.blocks.pieces(difference, common_shape(lhs, rhs)), difference]:
            rewriter.add(piece)
    # A scalar may be cancelled only when it is certain not to be zero.
    non_zero = [x for x in reading.scalars if x.is_nonzero]
    non_zero += [
        x.lhs - x.rhs for x in reading.inequalities if isinstance(x, sp.Ne | sp.Lt | sp.Gt)
    ]
    if reading.equations:
        non_zero += reading.dimensions
    for expr in reading.invertible + non_zero:
        translate.inverse(expr)


def _rewrite(pieces: list[Polynomial], translate: Translator) -> list[Polynomial]:
    """Derive rules until every piece is zero or no more come. Return the pieces that are left."""
    algebra, moments = translate.algebra, translate.moments
    for _ in range(MAX_STEPS):
        pieces = [rest for piece in pieces if (rest := algebra.simplify(piece))]
        if not pieces:
            break
        if not (algebra.rotate_traces() | moments.rewrite_operands() | algebra.rewriter.derive()):
            break
    return pieces


def _is_real(reading: Reading) -> bool:
    """Say whether every scalar is certainly real. Matrix symbols always are."""
    roots = [x for x in reading.nodes if isinstance(x, sp.Pow | sp.MatPow) and not x.exp.is_Integer]
    logarithms = [x for x in reading.nodes if isinstance(x, sp.log)]
    return all(x.is_real for x in reading.scalars + roots + logarithms)
