"""Trying a matrix claim at exact points, the smallest first."""

from collections import Counter
from contextlib import suppress
from random import Random

import sympy as sp

from lib.symbolic.matrices.arithmetic import Array, Undefined, inverse, outer_products, same
from lib.symbolic.matrices.distributions import draw_outcomes
from lib.symbolic.matrices.evaluation import MAX_SIZE, Evaluator, Point
from lib.symbolic.matrices.reading import Reading, is_matrix, is_zero, matrix_symbols, shape
from lib.symbolic.matrices.sampling import Sampler, allows
from lib.symbolic.nodes import MOMENTS
from lib.symbolic.protocol import Budget, Claim, Counterexample, Evidence, Undecided

ATTEMPTS = 300
SHRINKS = 24


def search(claim: Claim, budget: Budget, points: int = 4) -> Evidence:
    """Look for a counterexample among `points` points at which the hypotheses hold.

    The search goes on while those points share a coincidence of sizes, such as n = p or p = 1.
    The draws are seeded, so a claim always gets the same counterexample.
    """
    reading = Reading(claim)
    if any(size.is_number and size > MAX_SIZE for size in reading.sizes):
        raise Undecided(f"a size above {MAX_SIZE} is too large to try; use a symbolic dimension")
    is_misshapen = len({shape(x) for x in (claim.lhs, claim.rhs) if not is_zero(x)}) > 1
    random, found, evidence = Random(0), 0, Evidence()
    for attempt in range(ATTEMPTS):
        level = 1 + found // 2 + attempt // 6
        with suppress(Undefined):
            sizes = _draw_dimensions(reading, random, level, attempt)
            if found >= points and evidence.including(sizes) == evidence:
                continue
            sampler = Sampler(Evaluator(reading, sizes, budget), random, min(level + 1, 4), False)
            # Sides of different shapes are best shown at sizes that tell the shapes apart.
            look_alike = len(set(map(sampler.evaluate.shape, (claim.lhs, claim.rhs)))) == 1
            if is_misshapen and look_alike and attempt < ATTEMPTS // 10:
                continue
            if example := _try(reading, sampler):
                is_long = reading.moments and not is_misshapen
                return Evidence(True, _shrunk(reading, example, budget) if is_long else example)
            found, evidence = found + 1, evidence.including(sizes)
        if found >= points and not evidence.forced:
            break
    return evidence


def _try(reading: Reading, sampler: Sampler) -> Counterexample | None:
    """Draw a point and compare the sides there, or raise `Undefined`."""
    evaluate = sampler.evaluate
    evaluate.outcomes = draw_outcomes(reading, sampler)
    for _, point in evaluate.outcomes:
        _check_hypotheses(reading, evaluate, point)
    sides = [evaluate.sides(reading.lhs, reading.rhs, point) for _, point in evaluate.outcomes]
    for (_, point), (lhs, rhs) in zip(evaluate.outcomes, sides, strict=True):
        if not same(lhs, rhs):
            return _describe(reading, evaluate, point, lhs, rhs)
    return None


def _shrunk(reading: Reading, example: Counterexample, budget: Budget) -> Counterexample:
    """Look for a distribution with fewer outcomes and plainer numbers, to check by hand."""

    def length(example: Counterexample) -> tuple[bool, int]:
        sizes = [example.values[x] for x in reading.dimensions]
        is_square = len(sizes) > 1 and len(set(sizes)) == 1  # which hides what regression is about
        values = [*example.values.values(), example.lhs, example.rhs]
        parts = [part for x in values for part in getattr(x, "blocks", [x])]
        return is_square, sum(2 + len(str(entry)) for x in parts for entry in sp.Matrix([x]))

    examples, random = [example], Random(0)
    for attempt in range(SHRINKS):
        with suppress(Undefined, Undecided):
            evaluate = Evaluator(reading, _draw_dimensions(reading, random, 1, attempt), budget)
            examples += filter(
                None, [_try(reading, Sampler(evaluate, random, 1 + attempt % 2, True))]
            )
    return min(examples, key=length)


def _draw_dimensions(
    reading: Reading, random: Random, level: int, attempt: int
) -> dict[sp.Basic, int]:
    """Draw sizes, mostly with more rows than columns, as otherwise X'X has no inverse."""
    tallness: Counter[sp.Basic] = Counter()
    for rows, columns in map(shape, reading.matrices):
        if not (rows.is_number or columns.is_number):
            tallness.update(rows.free_symbols)
            tallness.subtract(columns.free_symbols)
    sizes = {x: random.randint(1, min(level, 3)) for x in reading.dimensions}
    if attempt % 4 == 3:
        sizes = {x: random.randint(1, min(level + 1, 5)) for x in sizes}
    elif sizes:
        tallest = max(sizes, key=lambda x: (tallness[x], x.name == "n"))
        others = sum(sizes.values()) - sizes[tallest]
        sizes[tallest] = min(max(others, min(level, 3)) + random.randint(1, min(level, 2)), 7)
    for bound in reading.inequalities:
        if not isinstance(bound, sp.Ne) and bound.gts in sizes and bound.lts.is_Integer:
            sizes[bound.gts] += int(bound.lts) * (attempt % 2)
    for lhs, rhs in reading.equations:
        if lhs in sizes and (value := rhs.xreplace(sizes)) in range(MAX_SIZE):
            sizes[lhs] = int(value)
    values = [sp.sympify(size.xreplace(sizes)) for size in reading.sizes]
    if all(x.is_Integer and 1 <= x <= MAX_SIZE for x in values) and all(
        map(allows, sizes, sizes.values())
    ):
        return sizes
    raise Undefined


def _check_hypotheses(reading: Reading, evaluate: Evaluator, point: Point) -> None:
    for matrix in reading.invertible:
        inverse(evaluate(matrix, point), evaluate.budget)
    for matrix in reading.positive_definite:
        outer_products(evaluate(matrix, point), evaluate.budget)
    for inequality in reading.inequalities:
        if not inequality.func(*(evaluate(side, point)[0, 0] for side in inequality.args)):
            raise Undefined
    if not all(same(*evaluate.sides(*equation, point)) for equation in reading.equations):
        raise Undefined


def _describe(
    reading: Reading, evaluate: Evaluator, point: Point, lhs: Array, rhs: Array
) -> Counterexample:
    values = {x: sp.Integer(size) for x, size in evaluate.dimensions.items()}
    values |= {x: _to_sympy(point[x], x) for x in reading.scalars + reading.matrices}
    if len(evaluate.outcomes) > 1:
        # The distribution is a table with a column for each outcome.
        sides = sp.Tuple(reading.lhs, reading.rhs)
        shown = matrix_symbols(sides, skip=MOMENTS).union(*map(reading.condition, reading.moments))
        probabilities, points = zip(*evaluate.outcomes, strict=True)
        values[sp.Symbol(r"\text{probabilities}")] = sp.ImmutableMatrix([probabilities])
        for x in reading.matrices:
            if not all(same(point[x], other[x]) for other in points):
                row = [_to_sympy(other[x], x) for other in points]
                values[sp.Symbol(rf"\text{{outcomes of }}{sp.latex(x)}")] = sp.BlockMatrix([row])
                if x not in shown:
                    del values[x]
    return Counterexample(values, _to_sympy(lhs, reading.lhs), _to_sympy(rhs, reading.rhs))


def _to_sympy(value: Array, expr: sp.Basic) -> sp.Basic:
    matrix = sp.ImmutableMatrix(value.tolist())
    return matrix if is_matrix(expr) or value.size > 1 else matrix[0, 0]
