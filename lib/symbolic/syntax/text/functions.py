"""The functions that a worksheet knows. Most are shorthand for a formula."""

from __future__ import annotations

from collections.abc import Callable
from inspect import signature

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import sizes

# Letters that name a function unless the setting declares them.
USUAL = {
    "E": "E",
    "V": "Var",
    r"\Phi": "pnorm",
    r"\phi": "dnorm",
    r"\Gamma": "gamma",
    "t": "transpose",
}
_CALLS = {name: name for name in (*t.SCALAR_FUNCTIONS, *t.MATRIX_FUNCTIONS)} | {
    "pnorm": "normal_cdf",
    "dnorm": "normal_pdf",
}


def choose(n: t.Written, k: t.Written) -> t.Written:
    top, first, second = (t.Call("factorial", each) for each in (n, k, t.Add((n, k), (1, -1))))
    return top / (first * second)


_SHORTHAND: dict[str, Callable[..., t.Written]] = {
    "inv": lambda a, b=None: a**-1 if b is None else a**-1 * b,
    "transpose": lambda a: a.T,
    "crossprod": lambda a, b=None: a.T * (a if b is None else b),
    "tcrossprod": lambda a, b=None: a * (a if b is None else b).T,
    "cbind": lambda *blocks: sizes.blocks([list(blocks)]),
    "rbind": lambda *blocks: sizes.blocks([[block] for block in blocks]),
    "choose": choose,
    "logit": lambda p: t.Call("log", p / (1 - p)),
    "expit": lambda x: 1 / (1 + t.Call("exp", -x)),
}


def called(
    name: str,
    arguments: list[t.Written],
    given: tuple[t.Written, ...] = (),
    law: t.Distributed | None = None,
) -> t.Written:
    """A function at some arguments."""

    def moment(operator: str, *operands: t.Written) -> t.Written:
        return t.Moment(operator, operands, given, None if given else law)

    moments: dict[str, Callable[..., t.Written]] = {
        "E": lambda x: moment("E", x),
        "Var": lambda x: moment("V", x),
        "Cov": lambda x, y=None: moment("V", x) if y is None else moment("Cov", x, y),
        "sd": lambda x: t.Call("sqrt", moment("V", x)),
        "Corr": lambda x, y: moment("Cov", x, y) / t.Call("sqrt", moment("V", x) * moment("V", y)),
        "Bias": lambda estimate, target: moment("E", estimate) - target,
        "MSE": lambda estimate, target: moment("E", (estimate - target) ** 2),
    }
    if given and name not in moments:
        raise NotationError(f"Only E, Var and Cov take a condition, and {name} does not.")
    if name == "diag" and len(arguments) == 1 and isinstance(arguments[0], t.Dimension):
        return t.identity(t.size_symbol(arguments[0]))  # as in R
    function = moments.get(name) or _SHORTHAND.get(name) or (lambda x: t.Call(_CALLS[name], x))
    try:
        signature(function).bind(*arguments)
    except TypeError:
        wanted = [x.name for x in signature(function).parameters.values() if x.default is x.empty]
        raise NotationError(f"Write this as `{name}({', '.join(wanted)})`.") from None
    return function(*arguments)
