"""A finite distribution with the given moments, on which a claim about expectations can be tried.

The design takes one value or two. Given the design, the stacked errors have a mean m and a
variance sum w vv' that solve the hypotheses. They equal m + cv or m - cv, each with probability
w/(2c^2), and otherwise m. This is only a proposal: the search checks every hypothesis on it.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import ceil, isqrt, prod
from typing import Any

import numpy as np
import sympy as sp

from lib.symbolic.matrices.arithmetic import Undefined, outer_products, same
from lib.symbolic.matrices.evaluation import Outcomes, Point, symbols_in
from lib.symbolic.matrices.reading import Reading, shape
from lib.symbolic.matrices.sampling import Equation, Sampler
from lib.symbolic.nodes import MOMENTS, ConstantMatrix, Covariance
from lib.symbolic.protocol import Budget

Covariances = dict[tuple[sp.Basic, sp.Basic], sp.MatrixSymbol]


def draw_outcomes(reading: Reading, sampler: Sampler) -> Outcomes:
    """Return points and their probabilities: a single point if the claim has no expectation."""
    if not reading.moments:
        return [(1, sampler.solve(reading.scalars + reading.matrices, reading.equations, {}))]
    derived = [x for x in reading.matrices if x in reading.random and x in reading.definitions]
    errors = [x for x in reading.matrices if x in reading.random and x not in derived]
    # An error's own symbol stands for its mean until the outcomes are laid out.
    covariances = {
        (x, y): sp.MatrixSymbol(f"Cov({x.name}, {y.name})", prod(shape(x)), prod(shape(y)))
        for x, y in combinations_with_replacement(errors, 2)
    }
    sampler.definite |= {covariances[x, x] for x in errors}
    equations = _equations_for_moments(reading, covariances)
    # Drawn at random, a mean seldom fits a given E[ee'], nor a covariance the variances.
    for symbol in errors + [value for (x, y), value in covariances.items() if x != y]:
        if sampler.random.random() < 0.5:
            equations.append((symbol, sp.S.Zero))
    unknowns = [*reading.scalars, *reading.matrices, *covariances.values()]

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
        for probability, shifts in _deviations(design, errors, covariances, sampler.budget):
            point = design | {x: design[x] + shift for x, shift in shifts.items()}
            for _, symbol in product(derived, derived):  # one may be defined by another
                point[symbol] = sampler.evaluate(reading.definitions[symbol], point)
            outcomes.append((probability * Fraction(1, len(designs)), point))
    _check_design_is_known(reading, outcomes)
    return outcomes


def _equations_for_moments(reading: Reading, covariances: Covariances) -> list[Equation]:
    """Restate the hypotheses as equations for the errors' means and covariances, where possible."""
    vectors = {(x, y): C for (x, y), C in covariances.items() if shape(x)[1] == shape(y)[1] == 1}
    vectors = {(y, x): C.T for (x, y), C in vectors.items()} | vectors
    products = {x * y.T: x * y.T + C for (x, y), C in vectors.items()}
    restated = {}
    for moment in reading.moments:
        if isinstance(moment, Covariance):
            restated[moment] = vectors.get(moment.args[:2], moment)
        else:
            restated[moment] = products.get(moment.args[0], moment.args[0])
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


def _deviations(
    design: Point, errors: list[sp.Basic], covariances: Covariances, budget: Budget
) -> Iterator[tuple[Any, Point]]:
    """Yield each probability, with how far every error then lies from its mean."""
    blocks = {pair: design[symbol] for pair, symbol in covariances.items()}
    grid = [[blocks[x, y] if (x, y) in blocks else blocks[y, x].T for y in errors] for x in errors]
    terms = outer_products(np.block(grid), budget) if errors else []
    weight = sum(w for w, _ in terms)
    c = isqrt(max(ceil(weight), 1) - 1) + 1  # the least c that leaves the mean a probability >= 0
    edges = np.cumsum([design[x].size for x in errors])[:-1]
    for (w, v), sign in product(terms, (1, -1)):
        parts = zip(errors, np.split(sign * c * v, edges), strict=True)
        yield w * Fraction(1, 2 * c * c), {x: part.reshape(design[x].shape) for x, part in parts}
    if weight < c * c:
        yield 1 - weight * Fraction(1, c * c), {}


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
