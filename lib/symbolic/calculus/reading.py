"""Reading a SymPy tree into normal form, and noting on the way what that takes for granted."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from lib.symbolic.calculus import functions, nodes, sums
from lib.symbolic.calculus.limits import Places, outermost
from lib.symbolic.calculus.polynomials import (
    BUDGET,
    ONE,
    ZERO,
    Atom,
    Kind,
    Place,
    Poly,
    Slot,
    add,
    constant,
    fresh,
    mentions,
    multiply,
    single,
    term,
)
from lib.symbolic.calculus.scope import Scope
from lib.symbolic.latex import sympy_tex
from lib.symbolic.protocol import Undecided
from lib.symbolic.trees import exact

LOG_OF_PRODUCT = "the logarithm of a product or power of positive numbers"
_HALF = Fraction(1, 2)


class AlgebraReader:
    """Turns formulas into normal form. `assumed` and `rules` collect what that rests on."""

    def __init__(self, scope: Scope, given: tuple[sp.Basic, ...] = ()) -> None:
        self.scope, self.given = scope, given
        self.assumed: list[sp.Basic] = []
        self.rules: list[str] = []
        self._divisors: list[Poly] = []
        strict = [each for each in given if isinstance(each, sp.Lt | sp.Gt)]
        self._bounds = {(self._every(each.lts), self._every(each.gts)) for each in strict}

    def read(self, expr: sp.Basic, at: Places) -> Poly:
        """A scalar."""
        BUDGET.get().tick()
        if expr in at:
            return sums.position(at[expr])
        if isinstance(expr, sp.Rational | sp.Float):
            return constant(exact(expr))
        if isinstance(expr, sp.Symbol | sp.Indexed):
            label, indices = nodes.letter_and_indices(expr)
            return self._letter(label, tuple(self._place(index, at) for index in indices))
        if isinstance(expr, nodes.Cell | MatrixElement):
            matrix, indices = nodes.letter_and_indices(expr)
            return self.entry(matrix, *(self._place(index, at) for index in indices), at=at)
        if isinstance(expr, sp.Add | sp.Mul):
            parts = [self.read(arg, at) for arg in expr.args]
            return add(parts) if expr.is_Add else multiply(parts)
        match expr:
            case sp.Pow():
                return self._power(expr.base, expr.exp, at)
            case sp.Trace():
                size = sp.sympify(expr.arg.rows)
                return self._sum(size, lambda k: self.entry(expr.arg, k, k, at=at), at)
            case sp.KroneckerDelta():
                return sums.same(*(self._place(index, at) for index in expr.args[:2]))
            case sp.Piecewise() if expr.args[-1].cond is sp.true:
                return self._cases(expr.args, at)
            case nodes.Defined():
                body, own, indices, _ = expr.args
                places = [self._place(index, at) for index in indices]
                return self.read(body, {**at, **dict(zip(own, places, strict=True))})
            case nodes.Repeated():
                body, index, conditions = expr.args
                is_product = isinstance(expr, nodes.Times)
                return self._repeat(is_product, body, index, index.size, conditions, at)
            case sp.Sum() | sp.Product():
                return self._repeat(isinstance(expr, sp.Product), *outermost(expr, at), at)
        return self._function(expr, at)

    def entry(self, matrix: sp.Basic, *cell: Place, at: Places) -> Poly:
        """One entry of a matrix, by its row and column. A scalar is the same at every entry."""
        if not matrix.is_Matrix:
            return self.read(matrix, at)
        row, column = cell
        for place, size in zip(cell, matrix.shape, strict=True):
            if isinstance(place, Slot) and place.size != size:
                raise Undecided(f"an index does not run over the shape of ${sympy_tex(matrix)}$")
        match matrix:
            case sp.MatrixSymbol():
                return self._letter(matrix, cell)
            case sp.MatrixBase():
                return self.read(matrix[row - 1, column - 1], at)  # type: ignore[operator]
            case nodes.Entrywise():
                named = zip(matrix.args[1:], cell, strict=True)
                return self.read(matrix.args[0], {**at, **{i: k for i, k in named if i != 1}})
            case sp.Identity():
                return sums.same(row, column)
            case sp.ZeroMatrix() | sp.OneMatrix():
                return ONE if isinstance(matrix, sp.OneMatrix) else ZERO
            case sp.Transpose():
                return self.entry(matrix.arg, column, row, at=at)
            case sp.MatAdd():
                return add([self.entry(arg, *cell, at=at) for arg in matrix.args])
            case sp.MatMul():
                scalars = [self.read(arg, at) for arg in matrix.args if not arg.is_Matrix]
                factors = [arg for arg in matrix.args if arg.is_Matrix]
                return multiply([*scalars, self._chain(factors, row, column, at)])
            case sp.MatPow(exp=-1):
                return self._inverse(matrix.base, cell, at)
            case sp.MatPow(exp=sp.Integer(p=times)) if 0 < times < 10:
                return self._chain([matrix.base] * times, row, column, at)
        raise Undecided(f"the entries of a {type(matrix).__name__} cannot be written as sums")

    def _place(self, index: sp.Basic, at: Places) -> Place:
        """An index."""
        if index in at:
            return at[index]
        value = index.xreplace({i: sp.Integer(k) for i, k in at.items() if isinstance(k, int)})
        if value.is_Integer:
            return int(value)
        raise Undecided(f"an index must be one letter, counted from 1, unlike ${sympy_tex(index)}$")

    def guard(self, condition: sp.Basic, at: Places) -> Poly:
        """One where a comparison of two indices holds, and zero elsewhere."""
        if isinstance(condition, sp.And):
            return multiply(self.guard(each, at) for each in condition.args)
        if isinstance(condition, sp.Or):
            return ONE - multiply(ONE - self.guard(each, at) for each in condition.args)
        if not isinstance(condition, sp.Rel):
            raise Undecided(f"${sympy_tex(condition)}$ is not a single comparison of indices")
        a, b = (self._place(index, at) for index in condition.args)
        cases = {"<": sums.before(a, b), "=": sums.same(a, b), ">": sums.before(b, a)}
        signs = "<>" if condition.rel_op == "!=" else set(condition.rel_op)
        return add(cases[sign] for sign in signs)

    def _letter(self, label: sp.Basic, places: tuple[Place, ...]) -> Poly:
        if self.scope.is_symmetric(label) and len(places) == 2:
            return sums.letter(self._kind(label), sums.Symmetric([label]), places)
        return sums.letter(self._kind(label), label, places)

    def _every(self, side: sp.Basic) -> sp.Basic:
        """The letter, if a hypothesis about this entry is about all of them."""
        label, places = nodes.letter_and_indices(side)
        is_general = len(set(places) & set(self.scope.universal)) == len(places)
        return label if isinstance(side, sp.Indexed) and is_general else side

    def _kind(self, label: sp.Basic) -> Kind:
        bounds = self._bounds
        if isinstance(label, nodes.Chance):
            return Kind.UNIT
        if label.is_positive or label in self.scope.sizes or (0, label) in bounds:
            below_one = (label, 1) in bounds
            return Kind.UNIT if below_one and label not in self.scope.sizes else Kind.POSITIVE
        return Kind.NONNEGATIVE if label.is_nonnegative else Kind.REAL

    def _chain(self, factors: list[sp.Basic], row: Place, column: Place, at: Places) -> Poly:
        first, *rest = factors
        if not rest:
            return self.entry(first, row, column, at=at)
        return self._sum(
            sp.sympify(first.shape[1]),
            lambda k: self.entry(first, row, k, at=at) * self._chain(rest, k, column, at),
            at,
        )

    def _inverse(self, matrix: sp.Basic, cell: tuple[Place, ...], at: Places) -> Poly:
        if matrix.shape == (1, 1):
            return self._power(sp.Trace(matrix), sp.S.NegativeOne, at)
        if not isinstance(matrix.rows, sp.Symbol):
            raise Undecided("an inverse among sums must have a single letter as its size")
        slots = fresh(matrix.rows), fresh(matrix.rows)
        inside = self.entry(matrix, *slots, at=at)
        self.assumed.append(matrix)
        self._divisors.append(inside)
        if not inside:
            raise Undecided("it inverts a matrix of zeros")
        # A scalar that multiplies every entry comes out, so that (A / n)^-1 is n A^-1.
        common = frozenset.intersection(*inside.terms)
        scalars = {atom: power for atom, power in common if mentions(atom).isdisjoint(slots)}
        least = min(abs(Fraction(value)) for _, value in inside)
        over = functions.power(term(scalars, least), -1)
        return over * sums.bind(Kind.INVERSE, slots, inside * over, cell)

    def _sum(self, size: sp.Expr, summand: Callable[[Place], Poly], at: Places) -> Poly:
        if size.is_Integer and size >= 0:
            return add(summand(k) for k in range(1, int(size) + 1))
        if not size.is_Symbol or size in at:
            raise Undecided(f"a sum must run to a single letter, unlike ${sympy_tex(size)}$")
        if not size.is_positive:
            self.rules.append(rf"the range ${sympy_tex(size)} \ge 1$")
        slot = fresh(size)
        return sums.total(slot, summand(slot))

    def _repeat(
        self, is_product: bool, body: Any, index: Any, size: Any, conditions: Any, at: Places
    ) -> Poly:
        def summand(place: Place) -> Poly:
            inside = {**at, index: place}
            guard = multiply(self.guard(condition, inside) for condition in conditions)
            if not guard:
                return ZERO
            value = self.read(body, inside)
            if is_product:
                self._require_positive(value, body, "a product over a symbolic range")
                value = functions.log(value)
            return guard * value

        if not is_product:
            return self._sum(size, summand, at)
        if size.is_Integer and not conditions:
            return multiply([self.read(body, {**at, index: k}) for k in range(1, int(size) + 1)])
        # A product of positive factors is the exponential of the sum of their logarithms.
        return functions.exp(self._sum(size, summand, at))

    def _cases(self, cases: Any, at: Places) -> Poly:
        (value, when), *others = cases
        if when is sp.true:
            return self.read(value, at)
        first = self.guard(when, at) * self.read(value, at)
        return first + self.guard(sp.Not(when).to_nnf(), at) * self._cases(others, at)

    def _require_positive(self, value: Poly, expr: sp.Basic, what: str) -> None:
        if not functions.has_positive_factors(value):
            raise Undecided(
                f"{what} needs ${sympy_tex(expr)}$ to be positive, which does not follow from how "
                "its letters were declared"
            )

    def _power(self, base: sp.Basic, exponent: sp.Basic, at: Places) -> Poly:
        value, times = self.read(base, at), self.read(exponent, at)
        if times.number is None:
            self._require_positive(value, base, "a symbolic power")
            return functions.exp(times * functions.log(value))
        if times.number != int(times.number):
            self._assume(value, _positive(base))
        elif times.number < 0:
            self._assume(value, base)
        return functions.power(value, times.number)

    def _assume(self, value: Poly, expr: sp.Basic) -> None:
        """Note that a value must not be zero or, if `expr` is an inequality, must be positive."""
        if value.number is None and not functions.has_positive_factors(value):
            self.assumed.append(expr)
            self._divisors.append(value)

    def _function(self, expr: sp.Basic, at: Places) -> Poly:
        if expr in (sp.pi, sp.E):
            return functions.PI if expr == sp.pi else functions.exp(ONE)
        if isinstance(expr, AppliedUndef) and expr.args:
            arguments = [self.read(arg, at) for arg in expr.args]
            return functions.call(expr.func, (0,) * len(arguments), *arguments)
        if expr.func not in nodes.FUNCTIONS or len(expr.args) != 1:
            return self.read(nodes.spelled_out(expr), at)
        x = self.read(expr.args[0], at)
        if expr.func == sp.exp:
            return functions.exp(x)
        if expr.func == sp.erf:
            z = functions.opened(x * functions.power(constant(2), _HALF))
            return functions.call(functions.NORMAL_CDF, (0,), z).scaled(2) - ONE
        if expr.func in (sp.gamma, sp.factorial, sp.loggamma):
            shift = int(expr.func == sp.factorial)
            x += constant(shift)
            self._assume(x, _positive(expr.args[0] + shift))
            x = functions.call(sp.gamma, (0,), x)
            return functions.log(x) if expr.func == sp.loggamma else x
        if expr.func == sp.Abs:
            self._assume(x, expr.args[0])
            return functions.power(x * x, _HALF)
        self._assume(x, _positive(expr.args[0]))
        if (result := functions.log(x)) != single(Atom(Kind.LOG, inner=(x,))):
            self.rules.append(LOG_OF_PRODUCT)
        return result


def _positive(expr: sp.Basic) -> sp.Basic:
    return sp.Gt(expr, 0, evaluate=False)
