"""Densities by name, as in N(y; m, v), the chance of a binary outcome, and subscripts on E."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from inspect import signature
from itertools import product
from typing import TYPE_CHECKING

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.laws import properties
from lib.symbolic.syntax.text import sizes
from lib.symbolic.syntax.text.functions import called, choose
from lib.symbolic.syntax.text.grammar import Syntax, kind, texts
from lib.symbolic.syntax.text.scope import Support
from lib.symbolic.syntax.walk import find, letters, substitute, varying

if TYPE_CHECKING:
    from lib.symbolic.syntax.text.formulas import Reader

_OPAQUE = t.Defined | t.Derivative | t.At | t.Integral | t.Repeated  # unsafe to substitute into


def _normal(y: t.Written, mean: t.Written, variance: t.Written) -> t.Written:
    if y.is_number:
        kernel = t.Call("exp", -((y - mean) ** 2) / (2 * variance))
        return kernel / t.Call("sqrt", 2 * t.Pi() * variance)
    variance, gap = sizes.sized(variance, y.rows), y if mean is t.ZERO else y - mean
    kernel = t.Call("exp", -(gap.T * variance**-1 * gap) / 2)
    return kernel / t.Call("sqrt", (2 * t.Pi()) ** t.written(y.rows) * t.Call("det", variance))


def _gamma(y: t.Written, shape: t.Written, rate: t.Written) -> t.Written:
    return rate**shape / t.Call("gamma", shape) * y ** (shape - 1) * t.Call("exp", -(rate * y))


# Each formula, and what the outcome must be for it to hold.
_DENSITIES: dict[str, tuple[Callable[..., t.Written], str]] = {
    "normal": (_normal, ""),
    "Bernoulli": (lambda y, p: p**y * (1 - p) ** (1 - y), "binary"),
    "binomial": (lambda y, n, p: choose(n, y) * p**y * (1 - p) ** (n - y), "nonnegative integer"),
    "Poisson": (
        lambda y, mean: mean**y * t.Call("exp", -mean) / t.Call("factorial", y),
        "nonnegative integer",
    ),
    "exponential": (lambda y, rate: rate * t.Call("exp", -(rate * y)), "nonnegative"),
    "gamma": (_gamma, "positive"),
}


def is_density(family: str | None, brackets: Syntax) -> bool:
    """Whether brackets after the name of a law set an outcome apart from the parameters."""
    marks = [kind(each) for each in brackets.children[1].children[1:2]]
    return family in _DENSITIES and marks in (["SEMICOLON"], ["GIVEN"])


def density(reader: Reader, family: str, brackets: Syntax) -> t.Written:
    """The formula that N(y; m, v) and the like stand for."""
    formula, support = _DENSITIES[family]
    outcome, *parameters = map(reader.one, brackets.children[1].children[::2])
    _, *wanted = signature(formula).parameters
    if len(parameters) != len(wanted):
        raise NotationError(f"After the outcome, a {family} density takes: {', '.join(wanted)}.")
    made = formula(outcome, *parameters)
    if support:
        reader.scope.supports[made] = outcome, support
    return made


def require_supports(formula: t.Written, supports: Mapping[t.Written, Support]) -> None:
    """Refuse a density's formula wherever its outcome may be outside the law's range."""

    @cache
    def outcomes(x: t.Written) -> frozenset[Support]:
        found = frozenset({supports[x]} if x in supports else ()).union(*map(outcomes, x.children))
        if isinstance(x, t.Integral) and any(x.variable in letters(y) for y, _ in found):
            raise NotationError(
                "An integral is over the whole line, and the formula of this density holds only "
                "on a part of it. Use E[...] under the law."
            )
        if isinstance(x, t.At | t.Applied):
            pairs = (x.parameters, x.arguments) if isinstance(x, t.Applied) else x.values[1:]
            values = dict(zip(*pairs, strict=True))
            found = frozenset((substitute(y, values), support) for y, support in found)
        for outcome, support in found:
            if not set(support.split()) <= properties(outcome):
                raise NotationError(
                    f"The formula of this density holds only if {outcome} is declared {support}."
                )
        return found

    outcomes(formula)


def is_event(brackets: Syntax) -> bool:
    return kind(brackets.children[1].children[0]) == "comparison"


def chance(reader: Reader, brackets: Syntax) -> t.Written:
    """Pr(y = 1 | x), which is the mean of a binary y."""
    grid, given = reader.items(brackets)
    event = grid[0][0].children if is_event(brackets) and not (grid[1:] or grid[0][1:]) else []
    if texts(*event[1:]) in (["=", "0"], ["=", "1"]):
        outcome = reader.one(event[0])
        if outcome.is_number and "binary" in properties(outcome):
            mean = called("E", [outcome], reader.whole_letters(given), reader.scope.law)
            return mean if texts(event[2]) == ["1"] else 1 - mean
    raise NotationError("Only `Pr(y = 1)` and `Pr(y = 0)` are read, for a y declared binary.")


def subscript_condition(
    reader: Reader, subscript: Syntax, operands: list[t.Written]
) -> tuple[t.Written, ...]:
    """What E_{y | x} is given. A subscript that could mean anything more than that is refused.

    It must name all that is random in the operands, or parameters of their assumed laws.
    """
    grid, after_bar = reader.items(subscript)
    named, given = reader.whole_letters(grid[0]), reader.whole_letters(after_bar)
    if not grid[1:] and all(isinstance(x, t.Letter | t.Function) for x in (*named, *given)):
        moving = unfixed(*operands)
        is_parameter = not given and set() < set(product(named, moving)) <= reader.scope.governs
        is_random = all(getattr(each, "kind", None) == "random" for each in named)
        if is_parameter or (is_random and moving <= {*named, *given}):
            return given
    raise NotationError(
        "This subscript has more than one reading. Leave it out, or condition with a bar, as in "
        "`E[y | X]`."
    )


def unfixed(*formulas: t.Written) -> frozenset[t.Written]:
    """The letters through which some formulas may be random."""
    return frozenset(x for formula in formulas for x in varying(formula) if x.kind != "constant")


def moment_of(function: t.Written, arguments: list[t.Written]) -> t.Written | None:
    """The formula of a function such as S(y) = Var(y), at other arguments.

    Such a function is of the whole law of y, so there is no value of y to move.
    """
    if not isinstance(function, t.Defined) or len(arguments) != len(function.parameters):
        return None
    moved = {x: y for x, y in zip(function.parameters, arguments, strict=True) if x is not y}
    body = function.body
    if not moved or not moved.keys() <= {x for x in letters(body) if x.kind == "random"}:
        return None
    hidden = find(_OPAQUE, body) + [x for moment in find(t.Moment, body) for x in moment.given]
    if moved.keys() & (varying(body) | letters(*hidden)):
        return None

    def replaced(part: t.Written) -> t.Written:
        return moved[part] if part in moved else part.map(replaced)

    return replaced(body)
