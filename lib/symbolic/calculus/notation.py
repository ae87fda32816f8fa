"""Sums, products, derivatives and functions, displayed as on a blackboard."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import sympy as sp

from lib.symbolic import shapes
from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.letters import axes, distinct_indices, each_entry, number
from lib.symbolic.latex import bracketed
from lib.symbolic.notation import scalar
from lib.symbolic.written import NotationError, Precedence, Written, compose, quotable, written


def total(formula: Any, *over: Any) -> Written:
    """A sum of scalars or of matrices.

    ``total(f, i)`` runs over every i, ``total(f, j, k)`` over every j and k, ``total(f, j < k)``
    over the pairs with j < k, and ``total(f, k != j)`` over every k but j, with j left free.

    Examples
    --------
    >>> from lib.symbolic import check, dimensions, indices
    >>> J = dimensions("J")
    >>> j, k = indices("j k", J)
    >>> check(total(1, j < k), J * (J - 1) / 2).status
    'proved'
    """
    return _repeated(nodes.Total, written(formula), over)


def product(formula: Any, *over: Any) -> Written:
    """A product of positive scalars, over the same ranges as `total`."""
    return _repeated(nodes.Times, number(formula), over)


def partial(formula: Any, *variables: Any) -> Written:
    """The derivative with respect to each variable in turn.

    A variable is a scalar letter, an entry such as ``beta[k]``, the square of a positive letter,
    or a vector. So ``partial(f, beta)`` is the score and ``partial(f, beta, beta.T)`` the Hessian.

    Examples
    --------
    >>> from lib.symbolic import check
    >>> sigma = scalar("sigma", positive=True)
    >>> check(partial(log(sigma), sigma**2), 1 / (2 * sigma**2)).status
    'proved'
    """
    body, letters = written(formula), [written(variable) for variable in variables]
    if not letters:
        raise NotationError("Say what to differentiate with respect to, as in partial(f, beta).")
    expr, below = body.expr, []
    for letter, repeats in groupby(letters):
        times = len(list(repeats))
        for _ in range(times):
            expr = _derivative(expr, letter)
        below.append(rf"\partial {(letter**times if times > 1 else letter).tex}")
    above = r"\partial" + (f"^{{{len(letters)}}}" if len(letters) > 1 else "")
    under = r" \, ".join(below)
    if body.precedence == Precedence.ATOM:
        tex, precedence = rf"\frac{{{above} {body.tex}}}{{{under}}}", Precedence.FRACTION
    else:
        tex, precedence = rf"\frac{{{above}}}{{{under}}} {_operand(body)}", Precedence.OPERATOR
    return compose(expr, tex, precedence, body, *letters)


def at(formula: Any, letter: Any, value: Any) -> Written:
    """The formula with a letter set to a value, after any derivative in it has been taken.

    The letter may be a scalar, a vector, or an entry such as ``beta[j]`` that stands for them all.

    Examples
    --------
    >>> from lib.symbolic import check
    >>> x = scalar("x")
    >>> check(at(partial(x**3, x), x, 2), 12).status
    'proved'
    """
    body, letter, value = written(formula), written(letter), written(value)
    old, new = shapes.alike(letter, value, "substitute between")
    if letter.shape:
        place = axes(*letter.shape)
        old, new = nodes.Cell(old, *place), nodes.Cell(new, *place)
    else:
        old, new = letter.expr, number(value).expr
    require_every_entry(old, letter)
    tex = f"{bracketed(body.tex, '[]')}_{{{letter.tex} = {value.tex}}}"
    expr = each_entry(body.expr, lambda entry: nodes.At(entry, old, new))
    return compose(expr, tex, Precedence.POWER, body, letter, value)


def delta(j: Any, k: Any) -> Written:
    """Kronecker's delta: 1 if the two indices are equal, and 0 if not."""
    j, k = written(j), written(k)
    expr = sp.Function.__new__(sp.KroneckerDelta, j.expr, k.expr, evaluate=False)
    return compose(expr, rf"\delta_{{{j.tex} {k.tex}}}", Precedence.ATOM, j, k)


def exp(formula: Any) -> Written:
    """The exponential."""
    x = number(formula)
    is_tall = any(sign in x.tex for sign in (r"\frac", r"\sum", r"\prod"))
    tex = r"\exp" + bracketed(x.tex) if is_tall else f"e^{{{x.tex}}}"
    return compose(sp.exp(x.expr, evaluate=False), tex, Precedence.POWER, x)


def log(formula: Any) -> Written:
    """The natural logarithm. It is split over a product only if the factors are positive."""
    x = quotable(number(formula))
    expr = sp.log(x.expr, evaluate=False)
    # Without brackets, the logarithm of a log b would read as log a times log b.
    is_open = x.precedence == Precedence.OPERATOR and x.tex.startswith((r"\sum", r"\prod"))
    if is_open or x.precedence >= Precedence.FRACTION:
        return compose(expr, rf"\log {x.tex}", Precedence.OPERATOR, x)
    return compose(expr, r"\log" + bracketed(x.tex), Precedence.POWER, x)


def sqrt(formula: Any) -> Written:
    """The square root that is not negative."""
    x = quotable(number(formula))
    expr = sp.Pow(x.expr, sp.S.Half, evaluate=False)
    return compose(expr, rf"\sqrt{{{x.tex}}}", Precedence.POWER, x)


def factorial(formula: Any) -> Written:
    """The factorial, which is known to be positive for a letter declared non-negative."""
    x = number(formula)
    expr = sp.factorial(x.expr, evaluate=False)
    return compose(expr, x.at(Precedence.ATOM) + "!", Precedence.POWER, x)


def normal_cdf(formula: Any) -> Written:
    """The standard normal distribution function."""
    x = number(formula)
    expr = (1 + written(sp.erf(sp.Mul(x.expr, 1 / sp.sqrt(2), evaluate=False), evaluate=False))) / 2
    return compose(expr.expr, r"\Phi" + bracketed(x.tex), Precedence.POWER, x)


def normal_pdf(formula: Any) -> Written:
    """The standard normal density."""
    x = number(formula)
    expr = exp(-(x**2) / 2) / sqrt(2 * sp.pi)
    return compose(expr.expr, r"\phi" + bracketed(x.tex), Precedence.POWER, x)


def density(name: str, outcome: Any, *parameters: Any) -> Written:
    """An unspecified density: smooth, positive on the whole line, and with integral 1.

    Examples
    --------
    >>> from lib.symbolic import check, scalars
    >>> y, theta = scalars("y theta")
    >>> f = density("f", y, theta)
    >>> check(integral(partial(f, theta), y), 0).status
    'undecided'
    >>> check(integral(partial(f, theta), y), 0, given=[regularity()]).status
    'proved'
    """
    y, *rest = arguments = [number(each) for each in (outcome, *parameters)]
    function = sp.core.function.UndefinedFunction(name, bases=(nodes.Density,), positive=True)
    under = f"_{{{', '.join(each.tex for each in rest)}}}" if rest else ""
    tex = scalar(name).tex + under + bracketed(y.tex)
    return compose(function(*(x.expr for x in arguments)), tex, Precedence.ATOM, *arguments)


def integral(formula: Any, variable: Any) -> Written:
    """The integral over the real line of a formula that holds a `density`."""
    body, y = number(formula), written(variable)
    if type(y.expr) is not sp.Symbol:
        raise NotationError(f"The variable of an integral is a scalar letter, unlike {y}.")
    tex = rf"\int {_operand(body)} \, d{y.tex}"
    return compose(nodes.Area(body.expr, y.expr), tex, Precedence.OPERATOR, body, y)


def regularity() -> Written:
    """The hypothesis that derivatives may be taken under the integral sign."""
    return Written(nodes.Exchange(), sp.latex(nodes.Exchange()), Precedence.SUM)


def require_every_entry(expr: sp.Basic, shown: Written) -> None:
    """Refuse anything but a letter, or an entry whose indices let it stand for all the others."""
    letter, places = nodes.letter_and_indices(expr)
    sizes = letter.shape if letter.is_Matrix else [None] * len(places)
    own = [place for place, size in zip(places, sizes, strict=False) if size != 1]
    is_general = len({place for place in own if isinstance(place, nodes.Index)}) == len(own)
    if not (isinstance(letter, sp.Symbol | sp.MatrixSymbol) and is_general and not expr.is_Matrix):
        raise NotationError(f"Expected a letter, or an entry such as y[i], but got {shown}.")


def _repeated(node: Callable[..., sp.Basic], body: Written, over: tuple[Any, ...]) -> Written:
    ranges: list[tuple[Any, list[sp.Basic]]] = []
    signs = []
    shown = [written(each) for each in over]
    for each in shown:
        if isinstance(each.expr, sp.Ne):
            ranges.append((each.expr.lhs, [each.expr]))
        elif isinstance(each.expr, sp.Lt | sp.Gt):
            ranges += [(each.expr.lhs, []), (each.expr.rhs, [each.expr])]
        else:
            ranges.append((each.expr, []))
        is_plain = isinstance(each.expr, nodes.Index)
        limits = (
            f"_{{{each.tex}=1}}^{{{written(each.expr.size).tex}}}"
            if is_plain
            else f"_{{{each.tex}}}"
        )
        signs.append(node.sign + limits)  # type: ignore[attr-defined]
    distinct_indices(tuple(index for index, _ in ranges))

    def repeat(entry: sp.Basic) -> sp.Basic:
        for index, conditions in reversed(ranges):
            entry = node(entry, index, sp.Tuple(*conditions))
        return entry

    tex = " ".join([*signs, _operand(body)])
    return compose(each_entry(body.expr, repeat), tex, Precedence.OPERATOR, body, *shown)


def _operand(body: Written) -> str:
    if body.precedence >= Precedence.OPERATOR:
        return body.tex
    return bracketed(body.tex, "[]" if "(" in body.tex else "()")


def _derivative(expr: sp.Basic, variable: Written) -> sp.Basic:
    x = variable.expr
    if x.is_Pow and x.exp == 2 and x.base.is_Symbol and x.base.is_positive:
        return each_entry(expr, lambda entry: nodes.Partial(entry, x.base) / (2 * x.base))
    is_row = isinstance(x, sp.Transpose)
    letter = x.arg if is_row else nodes.letter_and_indices(x)[0]
    if not isinstance(letter, sp.Symbol | sp.MatrixSymbol) or isinstance(letter, nodes.Index):
        raise NotationError(f"Differentiate with respect to a letter or an entry, not {variable}.")
    if not variable.shape:
        return each_entry(expr, lambda entry: nodes.Partial(entry, x))
    matrix, one = shapes.as_matrix(expr), sp.S.One
    if letter.cols != 1 or matrix.shape[is_row] != 1:
        raise shapes.ShapeError(
            "Differentiate a scalar with respect to a vector, and a vector with respect to a "
            "transposed vector, as in partial(f, beta, beta.T)."
        )
    row, column = axes(*((matrix.rows, letter.rows) if is_row else (letter.rows, matrix.cols)))
    entry = nodes.Cell(matrix, *((row, one) if is_row else (one, column)))
    return nodes.Entrywise(
        nodes.Partial(entry, nodes.Cell(letter, column if is_row else row, one)), row, column
    )
