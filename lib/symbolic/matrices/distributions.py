"""A finite distribution with the given moments, on which a claim about expectations can be tried.

The design takes one value or two. Given the design, each error has a mean m and a variance
sum w vv' that solve the hypotheses. It equals m + cv or m - cv, each with probability w/(2c^2),
and otherwise m. The search checks every hypothesis on the result, so this is only a proposal.
"""

from fractions import Fraction
from itertools import count, product
from math import prod
from typing import Any

import sympy as sp

from lib.symbolic.matrices.arithmetic import Array, Undefined, outer_products, same
from lib.symbolic.matrices.evaluation import Outcomes, Point, symbols_in
from lib.symbolic.matrices.reading import Reading, shape
from lib.symbolic.matrices.sampling import Equation, Sampler
from lib.symbolic.nodes import MOMENTS, ConstantMatrix, Covariance


def draw_outcomes(reading: Reading, sampler: Sampler) -> Outcomes:
    """Return points and their probabilities: a single point if the claim has no expectation."""
    if not reading.moments:
        return [(1, sampler.solve(reading.scalars + reading.matrices, reading.equations, {}))]
    derived = [x for x in reading.matrices if x in reading.random and x in reading.definitions]
    errors = [x for x in reading.matrices if x in reading.random and x not in derived]
    # An error's own symbol stands for its mean until the outcomes are laid out.
    variances = {x: sp.MatrixSymbol(f"variance of {x.name}", *[prod(shape(x))] * 2) for x in errors}
    sampler.definite |= set(variances.values())
    equations = _equations_for_moments(reading, variances)
    if sampler.random.random() < 0.5:  # a mean drawn at random seldom fits a given E[ee']
        equations += [(x, sp.S.Zero) for x in errors]
    unknowns = [*reading.scalars, *reading.matrices, *variances.values()]

    designs = [sampler.solve(unknowns, equations, {})]
    conditions = list(dict.fromkeys(map(reading.known, reading.moments)))
    varying = {x for x in reading.matrices if not isinstance(x, ConstantMatrix)} - reading.random
    if coarse := [known for known in conditions if not varying <= known]:
        shared = sampler.random.choice(coarse) - reading.random
        kept = [x for x in unknowns if x in shared or isinstance(x, sp.Symbol | ConstantMatrix)]
        rest = [x for x in unknowns if x not in kept]
        designs.append(sampler.solve(rest, equations, {x: designs[0][x] for x in kept}))
        _spread_means(reading, errors, designs, sampler)

    outcomes = []
    for design in designs:
        supports = [_support(design[x], design[variances[x]]) for x in errors]
        for draws in product(*supports):
            sampler.evaluate.budget.tick()
            point = design | {x: value for x, (_, value) in zip(errors, draws, strict=True)}
            for _, symbol in product(derived, derived):  # one may be defined by another
                point[symbol] = sampler.evaluate(reading.definitions[symbol], point)
            outcomes.append((prod(w for w, _ in draws) * Fraction(1, len(designs)), point))
    _check_design_is_known(reading, outcomes)
    return outcomes


def _equations_for_moments(reading: Reading, variances: dict[sp.Basic, sp.Basic]) -> list[Equation]:
    """Restate the hypotheses as equations for each error's mean and variance, where possible."""
    restated = {}
    for moment in reading.moments:
        operand, other = moment.args[0], moment.args[-2]
        if isinstance(moment, Covariance):
            if operand == other and operand in variances and shape(operand)[1] == 1:
                restated[moment] = variances[operand]
        elif not operand.has(*MOMENTS):
            squares = {x * x.T: v for x, v in variances.items() if shape(x)[1] == 1}
            restated[moment] = (
                sp.MatAdd(operand, squares[operand]) if operand in squares else operand
            )
    equations = [(lhs.xreplace(restated), rhs.xreplace(restated)) for lhs, rhs in reading.equations]
    return [equation for equation in equations if not sp.Tuple(*equation).has(*MOMENTS)]


def _spread_means(
    reading: Reading, errors: list[sp.Basic], designs: list[Point], sampler: Sampler
) -> None:
    """Let an error's mean depend on the design, if the hypotheses fix only its average."""
    for error in errors:
        about = [x for x in reading.equations if error in symbols_in(sp.Tuple(*x))]
        means = [x for equation in about for x in equation if x in reading.moments]
        if means and all(x.args == (error, ()) for x in means):
            shift = sampler.solve([error], [], {})[error]
            designs[0][error], designs[1][error] = (
                designs[0][error] + shift,
                designs[1][error] - shift,
            )


def _support(mean: Array, variance: Array) -> list[tuple[Any, Array]]:
    terms = outer_products(variance)
    weight = sum(w for w, _ in terms)
    c = next(c for c in count(int(weight**0.5) or 1) if c * c >= weight)
    support = [
        (w * Fraction(1, 2 * c * c), mean + sign * c * v.reshape(mean.shape))
        for w, v in terms
        for sign in (1, -1)
    ]
    return support + [(1 - weight * Fraction(1, c * c), mean)] * bool(weight < c * c)


def _check_design_is_known(reading: Reading, outcomes: Outcomes) -> None:
    """Require that whatever counts as fixed under a conditioning really is fixed by it."""
    first = outcomes[0][1]
    for moment, (_, point) in product(reading.moments, outcomes):
        differing = {x for x in reading.known(moment) if not same(first[x], point[x])}
        if differing and differing.isdisjoint(reading.condition(moment)):
            raise Undefined
    constants = [x for x in reading.matrices if isinstance(x, ConstantMatrix)]
    if not all(same(first[x], point[x]) for x in constants for _, point in outcomes):
        raise Undefined
