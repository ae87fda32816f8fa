"""Python's notation for statements, each of which may be given or may be checked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lib.symbolic.errors import NotationError, ShapeError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.from_sympy import Subscriptable, lifted_together
from lib.symbolic.syntax.laws import parameter_ranges
from lib.symbolic.syntax.tree import Statement, Written, written
from lib.symbolic.syntax.walk import free_indices, is_general, letter_of


def equal(lhs: Any, rhs: Any) -> Statement:
    """An equation."""
    return t.Relation("=", *lifted_together(lhs, rhs))


def symmetric(formula: Any) -> Statement:
    """That a matrix equals its transpose."""
    return t.Property(written(formula), "symmetric")


def idempotent(formula: Any) -> Statement:
    """That a matrix equals its square."""
    return t.Property(written(formula), "idempotent")


def invertible(formula: Any) -> Statement:
    """That a matrix has an inverse."""
    return t.Property(written(formula), "invertible")


def singular(formula: Any) -> Statement:
    """That a square matrix has no inverse."""
    return t.Property(written(formula), "singular")


def full_rank(formula: Any) -> Statement:
    """That the columns of a matrix are linearly independent."""
    return t.Property(written(formula), "full rank")


def positive_definite(formula: Any) -> Statement:
    """That a matrix is symmetric and positive definite."""
    return t.Property(written(formula), "positive definite")


def positive_semidefinite(formula: Any) -> Statement:
    """That a matrix is symmetric and positive semidefinite."""
    return t.Property(written(formula), "positive semidefinite")


def negative_definite(formula: Any) -> Statement:
    """That a matrix is symmetric and negative definite."""
    return t.Property(written(formula), "negative definite")


def negative_semidefinite(formula: Any) -> Statement:
    """That a matrix is symmetric and negative semidefinite."""
    return t.Property(written(formula), "negative semidefinite")


def regularity() -> Statement:
    """The hypothesis that derivatives may be taken under the integral sign."""
    return t.Regularity()


def for_all(statement: Any, *over: Any, where: Any = ()) -> Statement:
    """That a statement holds at every value of some letters, or of indices that meet `where`.

    Examples
    --------
    >>> from lib.symbolic import dimensions, matrix, vector
    >>> p = dimensions("p")
    >>> D, beta = matrix("D", p, p), vector("beta", p)
    >>> for_all(equal(D * beta, 0), beta)
    D β = 0 for all β
    """
    if not over or not all(isinstance(each, t.Letter | t.Index) for each in over):
        raise NotationError(
            "Name the letters or indices that vary, as in for_all(statement, beta)."
        )
    return t.ForAll(as_statement(written(statement)), over, index_conditions(where))


def maximises(value: Any, objective: Any, letter: Any) -> Statement:
    """That a value of a letter makes the objective as large as any other does.

    Examples
    --------
    >>> from lib.symbolic import scalars
    >>> y, mu = scalars("y mu")
    >>> maximises(y, -((y - mu) ** 2), mu)
    y maximises -(y - μ)^2 over μ
    """
    return t.Optimum(written(objective), require_general(letter), written(value), True)


def minimises(value: Any, objective: Any, letter: Any) -> Statement:
    """That a value of a letter makes the objective as small as any other does."""
    return t.Optimum(written(objective), require_general(letter), written(value), False)


def normal(mean: Any, variance: Any) -> Written:
    """The normal distribution of a scalar or a vector, as a limit for `converges`."""
    return _distribution("normal", (mean, variance))


def chi_squared(degrees: Any) -> Written:
    """The chi-squared distribution, as a limit for `converges`."""
    return _distribution("chi-squared", (degrees,))


def converges(formula: Any, limit: Any) -> Statement:
    """A limit as n grows: in distribution to `normal` or `chi_squared`, and else in probability.

    Examples
    --------
    >>> from lib.symbolic import dimensions, indexed, indices, scalar, total
    >>> n = dimensions("n")
    >>> i, y = indices("i", n), indexed("y", n, kind="random")
    >>> converges(total(y[i], i) / n, scalar("mu"))
    (sum_{i=1}^n y_i)/n ->p μ
    """
    sign = "->d" if isinstance(limit, t.Distribution) else "->p"
    return t.Relation(sign, written(formula), written(limit))


def distributed(outcome: Any, family: str, *parameters: Any, given: Any = ()) -> t.Distributed:
    """The distribution of a letter, or of independent entries such as ``y[i]``.

    It is a statement like any other. It also has its own ``E`` and ``Var``, which average over the
    outcome and hold every other letter fixed.

    Parameters
    ----------
    outcome : formula
    family : str
        ``"Bernoulli"`` (p), ``"binomial"`` (trials, p), ``"Poisson"`` (mean), ``"normal"`` (mean,
        variance), ``"exponential"`` (rate), ``"gamma"`` (shape, rate), ``"chi-squared"`` (degrees
        of freedom), ``"uniform"`` (low, high) or ``"finite"`` (a dict of each value's chance).
        A normal outcome may be a vector. ``"mean"`` states the mean alone, and no independence.
    *parameters : formula
        They may carry the indices of the outcome.
    given : letter or list of letters
        What the distribution is conditional on.

    Examples
    --------
    >>> from lib.symbolic import check, scalar
    >>> y, mean = scalar("y"), scalar("lambda", positive=True)
    >>> model = distributed(y, "Poisson", mean)
    >>> check(model.Var(y / mean - 1), 1 / mean).status
    'proved'
    """
    y, distribution = written(outcome), _distribution(family, parameters)
    # An estimate or a statistic may have one of these three, as a claim to be checked.
    if letter_of(y) or family not in ("normal", "gamma", "chi-squared"):
        require_general(y)
    is_independent = bool(letter_of(y) and free_indices(y)) and distribution.family != "mean"
    return t.Distributed(y, distribution, conditioning(several(given)), is_independent)


def _distribution(family: str, parameters: tuple[Any, ...]) -> t.Distribution:
    known = {name.lower(): name for name in t.FAMILIES if name != "density"}
    if (name := known.get(str(family).lower())) is None:
        raise NotationError(
            f"The family must be one of {', '.join(known.values())}, not {family!r}."
        )
    if name == "finite":
        if len(parameters) != 1 or not (isinstance(parameters[0], Mapping) and parameters[0]):
            raise NotationError("Give each value's chance in a dict, such as {0: 1/2, 4: 1/2}.")
        parameters = tuple(each for pair in parameters[0].items() for each in pair)
    distribution = t.Distribution(name, tuple(map(written, parameters)))
    parameter_ranges(distribution)
    return distribution


def iid(*outcomes: Any, given: Any = ()) -> Statement:
    """That ``y[i]``, or the pair ``x[i], y[i]``, is independent and identically drawn across i."""
    return _draws(outcomes, True, given)


def independent(*outcomes: Any, given: Any = ()) -> Statement:
    """That some letters are independent of each other, or that one is independent across i.

    ==============================  ======================================
    ``independent(x, y)``           x is independent of y
    ``independent(y[i])``           y[1], ..., y[n] are independent
    ``independent((x[i], y[i]))``   the pairs are independent across i
    ==============================  ======================================
    """
    if len(outcomes) == 1:
        return _draws(several(outcomes[0]), False, given)
    if not outcomes or several(given):
        raise NotationError("Write independent(x, y), or independent(y[i]) with any `given`.")
    return t.Independent(conditioning(outcomes))


def _draws(outcomes: Iterable[Any], identical: bool, given: Any) -> Statement:
    drawn = tuple(require_general(each) for each in outcomes)
    if len({free_indices(each)[:1] for each in drawn}) != 1 or not free_indices(drawn[0]):
        raise NotationError("Give letters with one and the same index, as in iid(x[i], y[i]).")
    return t.Draws(drawn, identical, conditioning(several(given)))


def several(given: Any) -> tuple[Any, ...]:
    """One thing or a list of them, as a tuple."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def with_given(parts: Sequence[Any], given: Any) -> tuple[list[Any], tuple[Statement, ...]]:
    """The trees for the parts of a claim, and for its hypotheses."""
    trees = lifted_together(*parts, *several(given))
    return trees[: len(parts)], tuple(map(as_statement, trees[len(parts) :]))


def as_statement(formula: Written) -> Statement:
    if not isinstance(formula, Statement):
        raise NotationError(
            f"{formula!r:.80} is a formula, and states nothing. Write a statement, such as "
            "equal(a, b), a <= b or symmetric(A)."
        )
    return formula


def conditioning(given: Iterable[Any]) -> tuple[Written, ...]:
    """The letters, members or rows after a bar."""
    found = tuple(x.matrix if isinstance(x, Subscriptable) else written(x) for x in given)
    if strangers := [each for each in found if not letter_of(each)]:
        raise NotationError(f"Condition on letters, as in E(e, X), and not on {strangers[0]}.")
    return found


def index_conditions(where: Any) -> tuple[t.Relation, ...]:
    """Comparisons of an index with another of the same range, or with a whole number."""
    for each in (conditions := several(where)):
        sides = each.children if isinstance(each, t.Relation) else ()
        sizes = {side.size for side in sides if isinstance(side, t.Index)}
        if sizes and len(sizes) > 1:
            raise ShapeError(f"The indices in {each} do not run to the same size.")
        if not sizes or not all(isinstance(x, t.Index | t.Number | t.Dimension) for x in sides):
            raise NotationError("Expected comparisons of indices, such as k > j or k != j.")
    return conditions


def require_general(formula: Any) -> Written:
    """Refuse anything but a letter, or an entry whose indices let it stand for all the others."""
    if not is_general(found := written(formula), found):
        raise NotationError(f"Expected a letter, or an entry such as y[i], but got {found}.")
    return found
