"""Sums, products, derivatives and functions, displayed as on a blackboard."""

from itertools import groupby
from typing import Any

import sympy as sp

from lib.symbolic import shapes
from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.letters import (
    Comparison,
    axes,
    bound_indices,
    each_entry,
    number,
    require_every_entry,
)
from lib.symbolic.latex import bracketed
from lib.symbolic.notation import scalar
from lib.symbolic.written import (
    NotationError,
    Precedence,
    Written,
    compose,
    hypotheses,
    quotable,
    written,
)


def total(formula: Any, *over: Any, where: Any = ()) -> Written:
    """A sum of scalars or of matrices.

    ============================  ======================================
    ``total(f, i)``               every i
    ``total(f, j, k)``            every j and k
    ``total(f, j < k)``           the pairs, so both j and k run
    ``total(f, j, k > j)``        the same pairs
    ``total(f, k != j)``          every k but j, with j left free
    ``total(f, k, where=k > j)``  every k above j, with j left free
    ============================  ======================================

    `where` takes one comparison or a list of them. A bare ``k > j`` or ``k < j`` is refused,
    since it could mean either the pairs or k alone.

    Examples
    --------
    >>> from lib.symbolic import check, dimensions, indices
    >>> J = dimensions("J")
    >>> j, k = indices("j k", J)
    >>> check(total(1, j < k), J * (J - 1) / 2).status
    'proved'
    >>> check(total(total(1, k, where=k > j), j), total(1, j < k)).status
    'proved'
    """
    return _repeated(nodes.Total, written(formula), over, where)


def product(formula: Any, *over: Any, where: Any = ()) -> Written:
    """A product of positive scalars, over the same ranges as `total`."""
    return _repeated(nodes.Times, number(formula), over, where)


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


def _repeated(node: type[nodes.Repeated], body: Written, over: Any, where: Any) -> Written:
    shown = [written(each) for each in over]
    ranges: list[tuple[sp.Basic, list[sp.Basic]]] = []
    for each in shown:
        ranges += _ranges(each, earlier=[index for index, _ in ranges])
    bound_indices([index for index, _ in ranges], body)
    limits = [_limits(each) for each in shown]
    if conditions := hypotheses(where):
        if not all(isinstance(each, Comparison) for each in conditions):
            raise NotationError("`where` takes comparisons of indices, such as k > j or k != j.")
        ranges[-1][1].extend(each.expr for each in conditions)
        limits[-1] = f"_{{{shown[-1].tex} : {', '.join(each.tex for each in conditions)}}}"

    def repeat(entry: sp.Basic) -> sp.Basic:
        for index, guards in reversed(ranges):
            entry = node(entry, index, sp.Tuple(*guards))
        return entry

    tex = " ".join([*(node.sign + each for each in limits), _operand(body)])
    expr = each_entry(body.expr, repeat)
    return compose(expr, tex, Precedence.OPERATOR, body, *shown, *conditions)


def _ranges(under: Written, earlier: list[sp.Basic]) -> list[tuple[sp.Basic, list[sp.Basic]]]:
    """The indices that run under one sign, each with its conditions."""
    expr = under.expr
    if not isinstance(expr, sp.Ne | sp.Lt | sp.Gt):
        return [(expr, [])]
    left, right = expr.args
    if isinstance(expr, sp.Ne) or right in earlier:
        return [(left, [expr])]
    # Only in alphabetical order, as in j < k, does a comparison usually stand for the pairs.
    if isinstance(expr, sp.Lt) and str(left) < str(right) and left not in earlier:
        return [(left, []), (right, [expr])]
    pairs = f", or total(f, {right}, {expr}) for both" if right.is_Symbol else ""
    raise NotationError(
        f"Say which indices run in {expr}: write total(f, {left}, where={expr}) for {left} "
        f"alone{pairs}. The same goes for `product`."
    )


def _limits(under: Written) -> str:
    if isinstance(under.expr, nodes.Index):
        return f"_{{{under.tex}=1}}^{{{written(under.expr.size).tex}}}"
    return f"_{{{under.tex}}}"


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
