"""Python's notation for sums, products, derivatives, functions and moments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lib.symbolic.errors import NotationError, ShapeError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.names import spelling
from lib.symbolic.syntax.notation import running
from lib.symbolic.syntax.notation_statements import conditioning, index_conditions, require_general
from lib.symbolic.syntax.tree import Written, written
from lib.symbolic.syntax.walk import letter_of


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
    """
    return _repeated(t.Sum, written(formula), over, where)


def product(formula: Any, *over: Any, where: Any = ()) -> Written:
    """A product of positive scalars, over the same ranges as `total`."""
    return _repeated(t.Product, written(formula), over, where)


def _repeated(sign: type[t.Repeated], body: Written, over: Sequence[Any], where: Any) -> Written:
    signs: list[tuple[tuple[Any, ...], tuple[t.Relation, ...]]] = []
    for under in over:
        earlier = [index for own, _ in signs for index in own]
        conditions = index_conditions(under) if isinstance(under, t.Relation) else ()
        signs.append((_runners(under, earlier) if conditions else (under,), conditions))
    running([index for own, _ in signs for index in own], body)
    signs[-1] = signs[-1][0], signs[-1][1] + index_conditions(where)
    for own, conditions in reversed(signs):
        body = sign(body, own, conditions)
    return body


def _runners(under: t.Relation, earlier: list[Any]) -> tuple[Written, ...]:
    """The indices that run when a comparison stands under a sign."""
    left, right = under.lhs, under.rhs
    if under.sign == "!=" or right in earlier:
        return (left,)
    # Only in alphabetical order, as in j < k, does a comparison usually stand for the pairs.
    is_ordered = isinstance(right, t.Index) and repr(left) < repr(right)
    if under.sign in ("<", "<=") and is_ordered and left not in earlier:
        return left, right
    pairs = f", or total(f, {right}, {under}) for both" if isinstance(right, t.Index) else ""
    raise NotationError(
        f"Say which indices run in {under}: write total(f, {left}, where={under}) for {left} "
        f"alone{pairs}. The same goes for `product`."
    )


def partial(formula: Any, *variables: Any) -> Written:
    """The derivative with respect to each variable in turn.

    A variable is a scalar letter, an entry such as ``beta[k]``, the square of a positive letter,
    or a vector. So ``partial(f, beta)`` is the score and ``partial(f, beta, beta.T)`` the Hessian.

    Examples
    --------
    >>> from lib.symbolic import check, scalar
    >>> sigma = scalar("sigma", positive=True)
    >>> check(partial(log(sigma), sigma**2), 1 / (2 * sigma**2)).status
    'proved'
    """
    if not variables:
        raise NotationError("Say what to differentiate with respect to, as in partial(f, beta).")
    return t.Derivative(written(formula), tuple(_variable(written(each)) for each in variables))


def gradient(formula: Any, variable: Any) -> Written:
    """The derivative of a scalar or 1 x 1 formula with respect to a vector or matrix.

    Examples
    --------
    >>> from lib.symbolic import dimensions, vector
    >>> b = vector("b", dimensions("p"))
    >>> gradient(b.T * b, b).shape
    (p, 1)
    """
    if not (body := written(formula)).is_number:
        raise ShapeError(f"A gradient is taken of a scalar, unlike {t.described(body)}.")
    return partial(body, variable)


def _variable(variable: Written) -> Written:
    match variable:
        case t.Power(t.Letter(properties=signs) as base, t.Number(power)) if power == 2:
            if "positive" in signs and not base.shape:
                return variable
        case t.Transpose(inner) | inner if letter_of(inner):
            return variable
    raise NotationError(
        "Differentiate with respect to a letter, an entry or the square of a positive letter, "
        f"not {variable}."
    )


def at(formula: Any, letter: Any, value: Any) -> Written:
    """The formula with a letter set to a value, after any derivative in it has been taken.

    The letter may be a scalar, a vector, or an entry such as ``beta[j]`` that stands for them all.

    Examples
    --------
    >>> from lib.symbolic import check, scalar
    >>> x = scalar("x")
    >>> check(at(partial(x**3, x), x, 2), 12).status
    'proved'
    """
    return t.At(written(formula), (require_general(letter),), (written(value),))


def delta(j: Any, k: Any) -> Written:
    """Kronecker's delta: 1 if the two indices are equal, and 0 if not."""
    pair = written(j), written(k)
    index_conditions(t.Relation("=", *pair))
    return t.Delta(*pair)


def exp(formula: Any) -> Written:
    """The exponential."""
    return t.Call("exp", written(formula))


def log(formula: Any) -> Written:
    """The natural logarithm. It is split over a product only if the factors are positive."""
    return t.Call("log", written(formula))


def sqrt(formula: Any) -> Written:
    """The square root that is not negative."""
    return t.Call("sqrt", written(formula))


def factorial(formula: Any) -> Written:
    """The factorial, which is known to be positive for a letter declared non-negative."""
    return t.Call("factorial", written(formula))


def normal_cdf(formula: Any) -> Written:
    """The standard normal distribution function."""
    return t.Call("normal_cdf", written(formula))


def normal_pdf(formula: Any) -> Written:
    """The standard normal density."""
    return t.Call("normal_pdf", written(formula))


def function(name: str, *arguments: Any) -> Written:
    """The value of an unspecified smooth function.

    Examples
    --------
    >>> from lib.symbolic import scalar
    >>> function("g", scalar("theta")) ** 2
    g(θ)^2
    """
    if not arguments:
        raise NotationError('Give the arguments after the name, as in function("g", theta).')
    return t.Function(spelling(name), tuple(map(written, arguments)))


def density(name: str, outcome: Any, *parameters: Any) -> Written:
    """An unspecified density: smooth, positive on the whole line, and with integral 1.

    Examples
    --------
    >>> from lib.symbolic import check, regularity, scalars
    >>> y, theta = scalars("y theta")
    >>> f = density("f", y, theta)
    >>> check(integral(partial(f, theta), y), 0).status
    'undecided'
    >>> check(integral(partial(f, theta), y), 0, given=[regularity()]).status
    'proved'
    """
    t.require_number(written(outcome), "The outcome of a density")
    return t.Function(spelling(name), tuple(map(written, (outcome, *parameters))), is_density=True)


def integral(formula: Any, variable: Any) -> Written:
    """The integral over the real line of a formula that holds a `density`."""
    y = written(variable)
    if not isinstance(y, t.Letter) or y.shape or y.ranges:
        raise NotationError(f"The variable of an integral is a scalar letter, unlike {y}.")
    return t.Integral(written(formula), y)


def E(formula: Any, *given: Any) -> Written:
    """The expectation, conditional on any further arguments.

    What is random is declared by the ``kind`` of each letter.

    Examples
    --------
    >>> from lib.symbolic import dimensions, matrix, vector
    >>> n, p = dimensions("n p")
    >>> X, e = matrix("X", n, p), vector("e", n, kind="random")
    >>> E(X.T * e, X)
    E[X' e | X]
    """
    return t.Moment("E", (written(formula),), conditioning(given))


def Var(formula: Any, *given: Any) -> Written:
    """The variance of a scalar or column vector, conditional on any further arguments."""
    return t.Moment("V", (written(formula),), conditioning(given))


def Cov(first: Any, second: Any, *given: Any) -> Written:
    """The covariance of two scalars or column vectors, conditional on any further arguments."""
    return t.Moment("Cov", (written(first), written(second)), conditioning(given))
