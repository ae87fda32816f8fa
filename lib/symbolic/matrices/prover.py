"""Proving a matrix identity for every size: rewrite the difference of its sides to zero."""

import sympy as sp

from lib.symbolic.matrices.polynomials import Polynomial, subtract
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
    translate = Translator(reading, budget)
    _assume_hypotheses(reading, translate)
    difference = subtract(translate(claim.lhs), translate(claim.rhs))
    _rewrite_to_zero(translate.blocks.pieces(difference, shape), translate)

    rules = list(translate.moments.rules)
    if names := ", ".join(sorted(x.name for x in reading.design)):
        conditional = any(reading.design <= known for known in translate.moments.conditions)
        rules += [f"conditioning on the design also fixes {names}"] * conditional
    return Proof(tuple(translate.assumed), tuple(rules))


def _assume_hypotheses(reading: Reading, translate: Translator) -> None:
    rewriter = translate.algebra.rewriter
    for lhs, rhs in reading.equations:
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


def _rewrite_to_zero(pieces: list[Polynomial], translate: Translator) -> None:
    algebra = translate.algebra
    for _ in range(MAX_STEPS):
        pieces = [rest for piece in pieces if (rest := algebra.simplify(piece))]
        if not pieces:
            return
        if not (
            algebra.rotate_traces()
            | translate.moments.rewrite_operands()
            | algebra.rewriter.derive()
        ):
            raise Undecided(
                "the two sides could not be rewritten to the same form; the claim may need "
                "another hypothesis, or an argument about rank or sign"
            )
    raise Undecided(f"no proof was found in {MAX_STEPS} steps; try a smaller step")
