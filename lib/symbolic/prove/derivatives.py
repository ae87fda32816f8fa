"""Taking derivatives and making substitutions, on the tree and before any hypothesis is used.

A hypothesis may hold only at one point, as a first-order condition does, and so it must not
simplify what is about to be differentiated.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache, reduce
from operator import add, mul

from lib.symbolic.errors import Undecided
from lib.symbolic.prove.formulas import in_normal_form
from lib.symbolic.prove.functions import DIGAMMA
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Written
from lib.symbolic.syntax.walk import (
    bound,
    find,
    fresh_indices,
    letter_of,
    letters,
    places_of,
    renaming,
    substitute,
)


@lru_cache(maxsize=20_000)
def differentiated(formula: Written, is_regular: bool = False) -> Written:
    """The same plain formula with no `Derivative` and no `At` in it.

    `is_regular` allows a derivative to pass under an integral sign.
    """
    formula = formula.map(lambda child: differentiated(child, is_regular))
    match formula:
        case t.At(body, olds, news):
            moved = letters(*olds, *news)  # a variable of integration would capture a new one
            if any(x.variable in moved for x in find(t.Integral, body)):
                raise Undecided("the variable of an integral is used outside it too; rename it")
            body = _averaged_out(body, moved)
            return substitute(body, dict(zip(olds, news, strict=True)))
        case t.Derivative(body, (variable,)):
            return _in_every_entry(body, variable, is_regular)
    return formula


def _averaged_out(formula: Written, moved: frozenset[t.Letter]) -> Written:
    """Work out each law's own moment whose law has to do with some letters."""
    if isinstance(formula, t.Moment) and formula.law is not None and letters(formula.law) & moved:
        return in_normal_form(formula)
    has_law = any(x.law is not None for x in find(t.Moment, formula))
    return formula.map(lambda x: _averaged_out(x, moved)) if has_law else formula


def _in_every_entry(body: Written, variable: Written, is_regular: bool) -> Written:
    """Lay out the derivatives in the entries of a variable."""
    whole = t.Derivative(body, (variable,))
    is_turned = isinstance(variable, t.Transpose)
    own = variable.body if isinstance(variable, t.Transpose) else variable
    body = _averaged_out(body, letters(own))
    over = fresh_indices(own.shape, whole)
    if (slope := _Slope(own, over, is_regular)(body)) is None:
        return t.zeros(*whole.shape)
    units = iter(map(_unit, over))
    left, right = (next(units) if size != 1 else None for size in (own.rows, own.columns))
    left, right = (right, left) if is_turned else (left, right)
    result = t.multiplied([left, slope, None if right is None else right.T])
    return reduce(lambda inner, index: t.Sum(inner, (index,)), over, result)


class _Slope:
    """The derivative in one entry of a letter. None stands for zero."""

    def __init__(self, variable: Written, over: tuple[t.Index, ...], is_regular: bool) -> None:
        self.letter, self.is_regular = letter_of(variable), is_regular
        self.places = (*places_of(variable), *over)
        self._known = cache(self._of)

    def __call__(self, formula: Written) -> Written | None:
        return self._known(formula) if self.letter in letters(formula) else None

    def _of(self, x: Written) -> Written | None:
        if clashes := [index for index in bound(x) if index in self.places]:
            renamed = renaming(clashes, x, *self.places)
            return self(x.map(lambda child: substitute(child, renamed)))
        match x:
            case t.Letter() | t.Indexed():
                return self._of_letter(x)
            case t.Add(terms, signs):
                slopes = zip(map(self, terms), signs, strict=True)
                return _sum(d if sign > 0 else -d for d, sign in slopes if d is not None)
            case t.Multiply(factors):
                return _sum(
                    t.Multiply((*factors[:k], d, *factors[k + 1 :]))
                    for k, factor in enumerate(factors)
                    if (d := self(factor)) is not None
                )
            case t.Divide(top, bottom):
                above, below = self(top), self(bottom)
                lost = None if below is None else -(top * (below / bottom**2))
                return _sum([None if above is None else above / bottom, lost])
            case t.Power(base, exponent):
                return self._of_power(x, base, exponent)
            case t.Call("log", t.Product(body, over, conditions)):
                return self(t.Sum(t.Call("log", body), over, conditions))
            case t.Call(function, argument) if (d := self(argument)) is not None:
                return _chain_rule(x, function, argument, d)
            case t.Blocks(grid):
                return t.Blocks(tuple(tuple(self._or_zero(b) for b in row) for row in grid))
            case t.Product(body, over, conditions) if (d := self(body)) is not None:
                return x * t.Sum(d / body, over, conditions)
            case t.Function():
                return _sum(self._through(x, k) for k in range(len(x.arguments)))
            case t.Integral(body, variable):
                return self._of_integral(x, body, variable)
            case t.Moment(operator, operands, given, law):
                if law is not None and letter_of(law.outcome) is self.letter:
                    return None
                if operator == "E":
                    return t.Moment("E", (self._or_zero(operands[0]),), given, law)
                first, second = operands[0], operands[-1]
                pairs = (self._or_zero(first), second), (first, self._or_zero(second))
                return _sum(t.Moment("Cov", pair, given, law) for pair in pairs)
            case t.Negative() | t.Transpose() | t.Entry() | t.Sum() | t.Entrywise():  # all linear
                inner, *rest = x.values
                return None if (d := self(inner)) is None else type(x)(d, *rest)
        return None

    def _or_zero(self, formula: Written) -> Written:
        return t.zeros(*formula.shape) if (slope := self(formula)) is None else slope

    def _of_letter(self, x: Written) -> Written:
        assert self.letter is not None
        own = places_of(x)

        def direction(places: tuple[Written, ...]) -> Written:
            deltas = [t.Delta(a, b) for a, b in zip(own, places, strict=False)]
            rest = iter(places[len(own) :])
            left, right = (_unit(next(rest), s) if s != 1 else None for s in (x.rows, x.columns))
            return t.multiplied([*deltas, left, None if right is None else right.T])

        if "symmetric" not in self.letter.properties or not self.letter.ranges:
            return direction(self.places)
        # The two mirror entries of a symmetric table are one number.
        tie = t.Delta(*self.places)
        return direction(self.places) + (1 - tie) * direction(self.places[::-1])

    def _of_power(self, x: Written, base: Written, exponent: Written) -> Written | None:
        slope, rise, power = self(base), self(exponent), t.rational(exponent)
        if not x.is_number:
            if power is None or power.denominator != 1:
                raise Undecided("the derivative of a matrix's square root is not known")
            if power == -1 and slope is not None:
                return -(x * slope * x)
            factors = [base if power > 0 else base**-1] * abs(int(power))
            return self(reduce(mul, factors)) if factors else None
        lower = exponent - 1 if power is None else t.written(power - 1)
        inner = None if slope is None or power == 0 else exponent * base**lower * slope
        return _sum([inner, None if rise is None else x * t.Call("log", base) * rise])

    def _through(self, function: t.Function, position: int) -> Written | None:
        """The part of the chain rule that goes through one argument."""
        argument = function.arguments[position]
        if (slope := self(argument)) is None:
            return None
        if argument.columns != 1:
            raise Undecided("the arguments of a function must be numbers or columns")
        over = fresh_indices(argument.shape, function, slope)
        outer = replace(function, slopes=(*function.slopes, (position, over)))
        return t.Sum(outer * t.Entry(slope, over), over) if over else outer * slope

    def _of_integral(self, x: Written, body: Written, variable: t.Letter) -> Written | None:
        if variable is self.letter or (slope := self(body)) is None:
            return None
        if self.is_regular:
            return t.Integral(slope, variable)
        if not find(t.Integral, value := in_normal_form(x)):
            return self(value)
        raise Undecided("to differentiate under the integral sign, assume regularity")


def _chain_rule(x: Written, function: str, argument: Written, slope: Written) -> Written:
    match function:
        case "exp":
            return x * slope
        case "log":
            return slope / argument
        case "sqrt":
            return slope / (2 * x)
        case "abs":
            return argument / x * slope
        case "normal_cdf":
            return t.Call("normal_pdf", argument) * slope
        case "normal_pdf":
            return -argument * x * slope
        case "gamma" | "factorial":
            shifted = argument + 1 if function == "factorial" else argument
            return x * t.Function(DIGAMMA, (shifted,)) * slope
        case "tr" | "diag":
            return t.Call(function, slope)
        case "det":
            return x * t.Call("tr", argument**-1 * slope)
        case "norm":
            return argument.T * slope / x
    raise Undecided(f"the derivative of ${x.tex}$ is not known")


def _unit(place: Written, size: t.Size | None = None) -> Written:
    size = place.size if isinstance(place, t.Index) else size
    return t.Entry(t.identity(size), (place,))


def _sum(terms: Iterable[Written | None]) -> Written | None:
    kept = [term for term in terms if term is not None]
    return reduce(add, kept) if kept else None
