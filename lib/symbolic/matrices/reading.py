"""What a matrix claim says: its shapes, its hypotheses, and what in it is random.

The prover and the evaluator both start from this reading. It does no algebra.
"""

from functools import lru_cache
from itertools import pairwise

import sympy as sp
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.nodes import MOMENTS, ConstantMatrix, Gradient, RandomMatrix
from lib.symbolic.protocol import Claim, Undecided
from lib.symbolic.trees import operands, walk

Shape = tuple[sp.Expr, sp.Expr]
Symbols = frozenset[sp.Basic]
SCALAR: Shape = (sp.S.One, sp.S.One)
MAX_POWER = 100
_PREDICATES = (sp.Q.symmetric, sp.Q.invertible, sp.Q.positive_definite, sp.Q.orthogonal)


def is_matrix(expr: sp.Basic) -> bool:
    """Say whether the expression is a matrix, even a 1 x 1, and not a scalar."""
    if isinstance(expr, sp.MatrixExpr | sp.MatrixBase):
        return True
    return isinstance(expr, sp.Add | sp.Mul) and any(map(is_matrix, expr.args))


def is_zero(expr: sp.Basic) -> bool:
    """Say whether this is the plain number 0, which stands for a zero of any shape."""
    return isinstance(expr, sp.Number) and bool(expr.is_zero)


def as_gradient(derivative: Gradient | sp.Derivative) -> Gradient:
    """Read SymPy's unevaluated derivative with respect to a matrix as a gradient."""
    if isinstance(derivative, Gradient):
        return derivative
    (variable, order), *others = derivative.variable_count
    if others or order != 1 or not isinstance(variable, sp.MatrixSymbol):
        raise Undecided("only a first derivative with respect to one matrix symbol is supported")
    return Gradient(derivative.expr, variable)


@lru_cache(maxsize=4096)
def shape(expr: sp.Basic) -> Shape:
    """Return the rows and columns, 1 x 1 for a scalar, after checking that the parts fit."""
    if isinstance(expr, sp.Derivative):
        return shape(as_gradient(expr))
    parts = [shape(arg) for arg in operands(expr) if isinstance(arg, sp.Expr | sp.MatrixBase)]
    if isinstance(expr, sp.Add):
        shapes = {shape(term) for term in expr.args if not is_zero(term)} or {SCALAR}
        _require(len(shapes) == 1, "its terms have different shapes", expr)
        return shapes.pop()
    if isinstance(expr, sp.Mul):
        factors = [shape(factor) for factor in expr.args if is_matrix(factor)] or [SCALAR]
        fits = all(a[1] == b[0] for a, b in pairwise(factors))
        _require(fits, "its factors do not conform", expr)
        scalars = (shape(factor) for factor in expr.args if not is_matrix(factor))
        _require(set(scalars) <= {SCALAR}, "a factor is not a scalar; use a gradient", expr)
        return factors[0][0], factors[-1][1]
    if isinstance(expr, sp.MatPow | sp.Trace | sp.Determinant):
        _require(parts[0][0] == parts[0][1], "the matrix is not square", expr)
    elif isinstance(expr, Gradient):
        _require(parts[0] == SCALAR, "only a scalar or a 1 x 1 has a gradient", expr)
        _require(isinstance(expr.args[1], sp.MatrixSymbol), "the variable is not a symbol", expr)
    elif isinstance(expr, sp.BlockMatrix):
        grid = [[shape(block) for block in row] for row in expr.blocks.tolist()]
        fits = all(x == (row[0][0], grid[0][j][1]) for row in grid for j, x in enumerate(row))
        _require(fits, "its blocks do not line up", expr)
    elif isinstance(expr, sp.MatrixBase):
        _require(not any(map(is_matrix, expr)), "its entries are matrices; use BlockMatrix", expr)
    elif not is_matrix(expr) and not isinstance(expr, MatrixElement):
        _require(set(parts) <= {SCALAR}, "a matrix stands where a scalar belongs", expr)
    return (sp.expand(expr.shape[0]), sp.expand(expr.shape[1])) if is_matrix(expr) else SCALAR


def common_shape(lhs: sp.Basic, rhs: sp.Basic) -> Shape:
    """Return the shape of both sides of an equation."""
    shapes = [shape(side) for side in (lhs, rhs) if not is_zero(side)] or [SCALAR]
    if shapes[0] != shapes[-1]:
        left, right = (f"{rows} x {columns}" for rows, columns in shapes)
        raise Undecided(f"one side of an equation is {left} and the other is {right}")
    return shapes[0]


def _require(condition: bool, fault: str, expr: sp.Basic) -> None:
    if not condition:
        raise Undecided(f"{expr} has no meaning: {fault}")


def matrix_symbols(expr: sp.Basic, skip: tuple[type, ...] = ()) -> Symbols:
    """Return the matrix symbols in an expression."""
    return frozenset(node for node in walk(expr, skip) if isinstance(node, sp.MatrixSymbol))


class Reading:
    """A claim sorted into its parts.

    Attributes
    ----------
    matrices, scalars, dimensions
        The symbols, in order of name. A dimension is a symbol that occurs in a shape.
    indices
        The number of values that each index of summation takes, counting from 0.
    equations, invertible, positive_definite, inequalities
        The hypotheses, by kind.
    definitions
        The equations that give one symbol in terms of others, such as Y = X beta + epsilon.
    random
        The symbols declared random, and those defined in terms of them.
    design
        The plain symbols that are never conditioned on, and so count as functions of the design.
    """

    def __init__(self, claim: Claim) -> None:
        self.lhs, self.rhs = claim.lhs, claim.rhs
        self.nodes = list(walk(claim.whole))
        self._read_indices(claim)
        self._read_symbols()
        self.equations: list[tuple[sp.Basic, sp.Basic]] = []
        self.invertible: list[sp.Basic] = []
        self.positive_definite: list[sp.Basic] = []
        self.inequalities: list[Relational] = []
        self.definitions: dict[sp.Basic, sp.Basic] = {}
        for hypothesis in claim.given:
            self._read_hypothesis(hypothesis)
        for side in (self.lhs, self.rhs):
            shape(side)
        self._read_randomness()
        for node in self.nodes:
            if isinstance(node, Gradient | sp.Derivative):
                self._check_gradient(*as_gradient(node).args)

    def known(self, moment: sp.Basic) -> Symbols:
        """Return the symbols, constants aside, that are fixed under a moment's conditioning."""
        condition = self.condition(moment)
        return condition | self.design if condition - self.random else condition

    def condition(self, moment: sp.Basic) -> Symbols:
        """Return the symbols, constants aside, on which a moment conditions."""
        for item in moment.args[-1]:
            blocks = item.blocks if isinstance(item, sp.BlockMatrix) else [item]
            if not all(isinstance(x, sp.MatrixSymbol | sp.OneMatrix) for x in blocks):
                raise Undecided(f"only matrix symbols can be conditioned on, and {item} is not one")
        symbols = matrix_symbols(moment.args[-1])
        return frozenset(x for x in symbols if not isinstance(x, ConstantMatrix))

    def _read_indices(self, claim: Claim) -> None:
        self.indices: dict[sp.Basic, sp.Expr] = {}
        sums = [x for x in self.nodes if isinstance(x, sp.Sum)]
        free = claim.whole.free_symbols if sums else set()
        for node in sums:
            for index, start, stop in node.limits:
                length = self.indices.setdefault(index, sp.expand(stop + 1))
                is_plain = start == 0 and length == sp.expand(stop + 1) and index not in free
                if not is_plain or node.has(*MOMENTS) or length.has(*self.indices):
                    raise Undecided(f"{node} is not a plain sum over all the entries of a matrix")

    def _read_symbols(self) -> None:
        symbols = [x for x in self.nodes if isinstance(x, sp.Symbol | sp.MatrixSymbol)]
        symbols = sorted((x for x in symbols if x not in self.indices), key=lambda x: x.name)
        self.matrices = [x for x in symbols if isinstance(x, sp.MatrixSymbol)]
        sized = (sp.MatrixSymbol, sp.Identity, sp.ZeroMatrix, sp.OneMatrix, sp.MatrixBase)
        self.sizes = {size for x in self.nodes if isinstance(x, sized) for size in shape(x)}
        self.sizes |= set(self.indices.values())
        in_sizes = sp.Tuple(*self.sizes).free_symbols
        self.dimensions = [x for x in symbols if x in in_sizes]
        self.scalars = [x for x in symbols if isinstance(x, sp.Symbol) and x not in in_sizes]
        if any(size.is_number and size < 1 for size in self.sizes):
            raise Undecided("a matrix with no rows or no columns is not supported")
        if not all(x.is_commutative for x in self.scalars):
            raise Undecided("a non-commutative Symbol has no shape; use a MatrixSymbol")

    def _read_hypothesis(self, hypothesis: sp.Basic) -> None:
        if isinstance(hypothesis, sp.And):
            for part in hypothesis.args:
                self._read_hypothesis(part)
        elif isinstance(hypothesis, sp.Eq):
            self._read_equation(*hypothesis.args)
        elif isinstance(hypothesis, Relational) and not any(map(is_matrix, hypothesis.args)):
            self.inequalities.append(hypothesis)
        elif isinstance(hypothesis, sp.AppliedPredicate):
            self._read_predicate(hypothesis.function, hypothesis.arguments[0])
        elif hypothesis is sp.false:
            raise Undecided(
                "SymPy turned a hypothesis into False before the checker saw it, as it does "
                "with Eq(matrix, 0); write equal(lhs, rhs)"
            )
        elif hypothesis is not sp.true:
            raise Undecided(f"the hypothesis {hypothesis} is not of a supported kind")

    def _read_predicate(self, predicate: sp.Predicate, A: sp.Basic) -> None:
        if predicate == sp.Q.fullrank:
            raise Undecided("state full column rank by saying that X.T * X is invertible")
        if predicate not in _PREDICATES:
            raise Undecided(f"the hypothesis {predicate(A)} is not of a supported kind")
        _require(
            is_matrix(A) and shape(A)[0] == shape(A)[1], "it needs a square matrix", predicate(A)
        )
        if predicate == sp.Q.orthogonal:
            self.equations.append((sp.MatMul(sp.Transpose(A), A), sp.Identity(A.rows)))
        elif predicate != sp.Q.invertible:
            self.equations.append((sp.Transpose(A), A))
        if predicate != sp.Q.symmetric:
            self.invertible.append(A)
        if predicate == sp.Q.positive_definite:
            self.positive_definite.append(A)

    def _read_equation(self, lhs: sp.Basic, rhs: sp.Basic) -> None:
        common_shape(lhs, rhs)
        self.equations.append((lhs, rhs))
        for symbol, value in ((lhs, rhs), (rhs, lhs)):
            is_new = isinstance(symbol, sp.MatrixSymbol) and symbol not in self.definitions
            if is_new and not value.has(*MOMENTS) and symbol not in self._unfold(value):
                self.definitions[symbol] = value
                return

    def _unfold(self, expr: sp.Basic) -> Symbols:
        """Return the matrix symbols in an expression and in their definitions."""
        symbols = matrix_symbols(expr)
        return symbols.union(*(self._unfold(self.definitions.get(x, sp.S.Zero)) for x in symbols))

    def _check_gradient(self, function: sp.Basic, variable: sp.Basic) -> None:
        if function.has(Gradient, sp.Derivative, *MOMENTS):
            raise Undecided("the gradient of an expectation or of a derivative is not supported")
        for symbol in matrix_symbols(function) - {variable}:
            if variable in self._unfold(symbol):
                raise Undecided(
                    f"it is unclear whether {symbol} moves with {variable} in the gradient; "
                    "leave out the hypothesis that links them, or substitute it"
                )

    def _read_randomness(self) -> None:
        self.moments = [x for x in self.nodes if isinstance(x, MOMENTS)]
        declared = {x for x in self.matrices if isinstance(x, RandomMatrix)}
        self.random = frozenset(x for x in self.matrices if self._unfold(x) & declared)
        conditioned = frozenset().union(*map(self.condition, self.moments))
        plain = frozenset(x for x in self.matrices if not isinstance(x, ConstantMatrix))
        self.design = plain - self.random - conditioned
        if self.moments:
            self._check_randomness(declared)
        if conditioned and not declared:
            raise Undecided(
                "nothing in the claim is random given the design; declare the error random"
            )

    def _check_randomness(self, declared: set[sp.Basic]) -> None:
        """An undeclared error would count as known, so E[e | X] = 0 would say that e = 0."""
        for lhs, rhs in self.equations:
            for moment in (x for x in (lhs, rhs) if isinstance(x, MOMENTS)):
                if matrix_symbols(sp.Tuple(*moment.args[:-1])) <= self.known(moment):
                    raise Undecided(
                        "a hypothesis gives a moment of nothing random; declare the error random"
                    )
            outside = matrix_symbols(sp.Tuple(lhs, rhs), skip=MOMENTS)
            defines = any(
                self.definitions.get(x) == value and self._unfold(value) & declared
                for x, value in ((lhs, rhs), (rhs, lhs))
            )
            if outside & self.random and outside & self.design and not defines:
                names = ", ".join(sorted(x.name for x in outside & self.design))
                raise Undecided(
                    f"a hypothesis ties {names} to the error; say what is random or constant"
                )
