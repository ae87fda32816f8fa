"""What each adjective means, and how to make a matrix that has it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from fractions import Fraction as F
from functools import lru_cache
from itertools import product

from lib.symbolic.refute import laws, matrices
from lib.symbolic.refute import polynomials as poly
from lib.symbolic.refute.evaluator import Cell, Sizes, Table, kept, length
from lib.symbolic.refute.matrices import Matrix, gram, identity, multiply, subtract, transpose
from lib.symbolic.refute.polynomials import Scalar
from lib.symbolic.refute.reals import RANGES, Number, sign
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.walk import general_member

# These adjectives say that something vanishes.
EQUATIONS: dict[str, Callable[[Matrix], Matrix]] = {
    "zero": lambda a: a,
    "symmetric": lambda a: subtract(a, transpose(a)),
    "idempotent": lambda a: subtract(multiply(a, a), a),
    "diagonal": lambda a: matrices.filled(len(a), len(a), lambda r, c: a[r][c] * int(r != c)),
    "orthogonal": lambda a: subtract(gram(a), identity(len(a))),
    "singular": lambda a: [[matrices.determinant(a)]],
}
# A polynomial that has one of these at one point has it almost everywhere.
GENERIC = ("not zero", "nonzero", "invertible", "full rank")
WEAKER = {
    "positive": "nonnegative",
    "negative": "nonpositive",
    "probability": "from 0 to 1",
    "positive definite": "positive semidefinite",
    "negative definite": "negative semidefinite",
}
SYMMETRIC = frozenset(x for x in t.MATRIX_PROPERTIES if "definite" in x) | {"symmetric", "diagonal"}
_PLAIN = (0, 1, -1, 2, -2, 3, -3, 4, F(1, 2), 5, -4, F(-1, 2), F(1, 3), F(2, 3), F(3, 2), F(1, 4))
_RARE = (F(3, 4), F(1, 5), F(4, 5), 7, -5, 10, -10, F(1, 10), F(9, 10), F(-1, 10), F(1, 100), 50)


def has(adjective: str, matrix: Matrix) -> bool:
    """Whether a matrix of numbers has a property."""
    if adjective in RANGES:
        return all(RANGES[adjective](poly.number(x)) for x in matrices.flat(matrix))
    if adjective in EQUATIONS:
        return matrices.is_zero(EQUATIONS[adjective](matrix))
    if adjective == "from 0 to 1":
        return all(sign(x * (1 - x)) >= 0 for x in matrices.flat(matrix))
    if adjective == "not zero":
        return not matrices.is_zero(matrix)
    if adjective in GENERIC:
        return matrices.rank(matrix) == len(matrix[0])
    signed = matrices.scaled(-1, matrix) if "negative" in adjective else matrix
    return matrices.least_sign(signed) >= (0 if "semi" in adjective else 1)


@lru_cache(maxsize=1000)
def declared(letter: t.Letter) -> list[t.Property]:
    """A letter's properties, as statements. A family's symmetry is in how it is kept."""
    return [t.Property(general_member(letter), word) for word in sorted(letter.properties)]


def members(letter: t.Letter, sizes: Sizes) -> list[Cell]:
    matrices.require_small(*(length(size, sizes) for size in letter.sizes))
    every = product(*(range(1, length(size, sizes) + 1) for size in letter.ranges))
    return [member for member in every if kept(letter, member) == member]


def cells(letter: t.Letter, sizes: Sizes) -> list[Cell]:
    rows, columns = (range(1, length(size, sizes) + 1) for size in (letter.rows, letter.columns))
    return [(*member, r, c) for member in members(letter, sizes) for r in rows for c in columns]


def tied(make: Callable[[Cell], Scalar], every: list[Cell], adjectives: Collection[str]) -> Table:
    """A table with a new scalar for each entry that symmetry does not settle."""
    table: Table = {}
    for cell in every:
        *member, r, c = cell
        if r != c and "diagonal" in adjectives:
            table[cell] = 0
        elif r > c and not SYMMETRIC.isdisjoint(adjectives):
            table[cell] = table[(*member, c, r)]
        else:
            table[cell] = make(cell)
    return table


def arbitrary(letter: t.Letter, sizes: Sizes) -> Table:
    """A table that stands for every value of a letter."""
    support = palette(letter.properties, ())
    if not letter.properties & set(t.ENTRY_PROPERTIES):
        support = (0, *laws.LINE)

    def make(_: Cell) -> Scalar:
        return poly.variable("arbitrary", support=(*support, min(support), max(support))).scalar

    return tied(make, cells(letter, sizes), letter.properties)


@lru_cache(maxsize=1000)
def palette(adjectives: frozenset[str], landmarks: tuple[Number, ...]) -> Sequence[Number]:
    """The numbers to draw an entry from, the simplest first."""
    tests = [RANGES[each] for each in adjectives if each in RANGES]
    every = dict.fromkeys((*_PLAIN, *_RARE, *landmarks))
    return [x for x in every if all(test(x) for test in tests)] or [0]


def made(
    adjectives: Collection[str],
    rows: int,
    columns: int,
    entry: Callable[[object], Number],
    pick: Callable[[str, Sequence[int]], int],
) -> Matrix:
    """A matrix that is likely to have some properties, from a supply of numbers and of choices."""

    def free(name: str, height: int, width: int) -> Matrix:
        return matrices.filled(height, width, lambda r, c: entry((name, r, c)))

    definite = next((each for each in sorted(adjectives) if "definite" in each), "")
    is_symmetric = not SYMMETRIC.isdisjoint(adjectives)
    if "orthogonal" in adjectives:
        result = identity(size := max(rows, columns))
        for k in range(1 if is_symmetric else pick("reflections", (1, 0, 2, 3))):
            mirror = matrices.scaled(2, _projection(*[free(f"mirror {k}", size, 1)] * 2))
            result = multiply(result, subtract(identity(size), mirror))
        return [row[:columns] for row in result[:rows]]
    if "idempotent" in adjectives:
        is_full = any(x in adjectives for x in ("invertible", "full rank", "positive definite"))
        rank = rows if is_full else pick("rank", (*range(1, rows), 0, rows))
        if rank in (0, rows) or "diagonal" in adjectives:
            return matrices.diagonal([int(k < rank) for k in range(rows)])
        onto = free("onto", rows, rank)
        return _projection(onto, onto if is_symmetric else free("along", rows, rank))
    if "singular" in adjectives and not definite:
        if not (rank := pick("rank", range(min(rows, columns))[::-1])):
            return matrices.filled(rows, columns, lambda r, c: 0)
        left = free("left", rows, rank)
        return multiply(left, transpose(left) if is_symmetric else free("right", rank, columns))
    if definite:
        factor = free("factor", rows, rows)
        nullity = pick("nullity", range(rows + 1)) if "semi" in definite else 0
        for r, c in product(range(rows), repeat=2):
            if r > c or r < nullity or (r != c and "diagonal" in adjectives):
                factor[r][c] = 0
            elif r == c:
                factor[r][c] = factor[r][c] or 1
        return matrices.scaled(-1 if "negative" in definite else 1, gram(factor))
    every: list[Cell] = list(product(range(rows), range(columns)))
    return matrices.folded(list(tied(entry, every, adjectives).values()), columns)


def _projection(onto: Matrix, along: Matrix) -> Matrix:
    across = transpose(along)
    return multiply(multiply(onto, matrices.inverse(multiply(across, onto))), across)
