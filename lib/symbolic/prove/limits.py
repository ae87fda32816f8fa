"""Limits in probability and in distribution, as the number of observations grows."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp

from lib.symbolic import domain
from lib.symbolic.claim import Proof
from lib.symbolic.errors import Undecided, WrongLimit
from lib.symbolic.prove.expansion import Expansion, is_sequence
from lib.symbolic.prove.polynomials import Polynomial
from lib.symbolic.prove.rank import Rank
from lib.symbolic.prove.series import Series
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.solving import compares_indices
from lib.symbolic.syntax.tree import Written
from lib.symbolic.syntax.walk import bound, find, free_indices, has, letters, places_of, walk

CHEBYSHEV = "Chebyshev's inequality"


def prove_limit(algebra: Rank, goal: t.Relation) -> Proof:
    """Prove a limit, or raise `Undecided` with the condition that is missing or the right limit."""
    n = _sample_size(algebra)
    statistic, target = algebra.value(goal.lhs), goal.rhs
    is_law = isinstance(target, t.Distribution)
    if isinstance(target, t.Distribution) and (target.family != "normal" or goal.sign != "->d"):
        raise Undecided("the only limits that are known here are constants and normal laws")
    claimed = target.children if is_law else (target,)
    rough = Expansion(algebra, n)
    _require_agreement(algebra, n)
    for each in claimed:
        if not rough.is_constant(algebra.value(each).atoms):
            raise Undecided(f"a limit cannot be random or depend on ${n}$, as ${each.tex}$ does")
    _require_logarithms(algebra, n, goal.lhs)
    try:
        expansion, series = _expanded(rough, statistic, goal.lhs.shape)
    except Undecided:
        if is_law or not _in_mean_square(rough, statistic - algebra.value(target)):
            raise
        finite = (f"${t.Moment('V', (goal.lhs,)).tex}$",)
        return Proof((*algebra.rules, CHEBYSHEV), ("the mean squared error tends to 0",), finite)
    shape = goal.lhs.shape
    mean, noise = series.at(0), series.at(0, is_noise=True)
    if noise and goal.lhs.columns != 1:
        raise Undecided("a limit in distribution is known only for a number or a column")
    if noise and len(expansion.origins) > 1:
        raise Undecided("each part has a normal limit, but nothing says that they have one jointly")
    variance = algebra.covariance(noise, noise, frozenset())
    square = (goal.lhs.rows,) * 2 if shape else ()
    pairs = [(mean, claimed[0], shape), (variance, claimed[1] if is_law else t.ZERO, square)]
    for found, stated, own in pairs:
        if not algebra.vanishes(found - algebra.value(stated), own):
            right = [algebra.phrase(algebra.simplify(x), s) for x, _, s in pairs]
            limit = t.Distribution("normal", tuple(right)) if variance else right[0]
            way = "in distribution" if variance else "in probability"
            raise WrongLimit(
                f"the limit {way} is ${limit.tex}$",
                t.Relation("=", right[found is variance], stated),
                f"{'the variances of ' * (found is variance)}that limit and yours",
            )
    return expansion.proof(noise)


def require_lasting(algebra: Rank, goal: t.Relation, condition: t.Statement) -> None:
    """A statistic under a root or a logarithm must have a limit that keeps it there.

    Otherwise the root of a negative mean, squared, would cancel and tend to that mean.
    """
    subject = condition.children[0]
    series = Expansion(algebra, _sample_size(algebra)).of(algebra.value(subject))
    limit = series.at(series.lead)
    sign = algebra.definite(limit, subject.rows).sign
    if -1 in sign or (0 in sign and goal.sign == "->d"):
        raise Undecided(
            f"${condition.tex}$ must hold as the sample grows, but the limit of ${subject.tex}$, "
            f"suitably scaled, is {algebra.tex(limit, subject.rows)}, which is not known to be "
            "positive"
        )


def _require_agreement(algebra: Rank, n: sp.Symbol) -> None:
    """Refuse an assumed limit of a number to which the other hypotheses give another limit."""
    for assumed in filter(t.is_limit, algebra.remaining):
        try:
            gap = Expansion(algebra, n, ignored=assumed).settled(algebra.value(assumed.gap), ())
        except Undecided:
            continue
        if gap and assumed.gap.is_number and 0 not in algebra.sign(gap.at(0)):
            raise Undecided(f"${assumed.tex}$ contradicts the other hypotheses")


def _require_logarithms(algebra: Rank, n: sp.Symbol, statistic: Written) -> None:
    """The normal form has logarithms of sizes, so it would not notice a negative limit."""
    for call in find(t.Call, statistic):
        if call.function == "log" and not free_indices(call):
            try:
                series = Expansion(algebra, n).of(algebra.value(call.argument))
            except Undecided:
                continue
            if -1 in algebra.definite(limit := series.at(series.lead), sp.S.One).sign:
                raise Undecided(
                    "for the logarithm to be continuous at the limit, assume that "
                    f"{algebra.tex(limit)} is positive"
                )


def _expanded(rough: Expansion, statistic: Polynomial, shape: t.Shape) -> tuple[Expansion, Series]:
    """Expand as far as the constant term, with a variance for as few sums as will do."""
    algebra = rough.algebra
    if any(size.has(rough.n) for size in shape):
        raise Undecided(f"the size of this formula grows with ${rough.n}$, so it has no limit")
    with suppress(Undecided):  # a finer expansion may get further, or else names the same obstacle
        if (series := rough.settled(statistic, shape)) is not None:
            return rough, series
    full = Expansion(algebra, rough.n, lambda _: True)
    if (series := full.settled(statistic, shape)) is None:
        raise Undecided(
            "the first-order terms cancel, or two random terms are multiplied, so the five limit "
            "theorems do not give this limit"
        )
    needed = list(full.summands)
    for left_out in sorted(needed, key=lambda x: -max(len(scalars) for _, scalars in x)):
        fewer = [x for x in needed if x != left_out]
        trial = Expansion(algebra, rough.n, fewer.__contains__)
        with suppress(Undecided):
            if (found := trial.settled(statistic, shape)) is not None:
                full, series, needed = trial, found, fewer
    return full, series


def _in_mean_square(expansion: Expansion, error: Polynomial) -> bool:
    algebra = expansion.algebra
    if any(word for word, _ in error):
        return False
    try:
        series = expansion.settled(algebra.expectation(algebra.product(error, error)), ())
    except Undecided:
        return False
    return series is not None and algebra.vanishes(series.at(0))


def _sample_size(algebra: Rank) -> sp.Symbol:
    """The size that grows. No equation may tie it to the letters that stay as they are."""
    drawn = [next(iter(draws.letters)) for draws in algebra.draws]
    sizes = {letter.sizes[0] for letter in drawn}
    n = t.size_symbol(t.Dimension("n"))
    if sizes and n not in sizes:
        is_clear = len(sizes) == 1 and t.written(n) not in find(t.Dimension, algebra.claim.goal)
        n = sizes.pop() if is_clear else sp.S.One
    if not n.is_Symbol:
        raise Undecided("it is not clear which size grows; call it $n$")
    for statement in algebra.constraints:
        plain = algebra.prepared(statement)
        laws = find(t.Distribution, plain) if not t.is_limit(plain) else []
        is_moving = _counts(plain, n) or any(is_sequence(x, n) for x in letters(*laws))
        if is_moving and not _may_hold_for_all_n(plain, n, algebra.random):
            raise Undecided(f"the hypothesis ${statement.tex}$ changes as ${n}$ grows")
    every = find(t.Letter, algebra.claim.goal, *algebra.claim.given)
    ranks = [t.Property(x, "full rank") for x in every if "full rank" in x.properties]
    for statement in (*algebra.constraints, *domain.conditions(algebra.claim.goal), *ranks):
        if _may_cap(statement, n):
            raise Undecided(f"${statement.tex}$ may keep ${n}$ below another size")
    return n


def _may_cap(statement: Written, n: sp.Symbol) -> bool:
    """Whether it could ask for n independent columns of a matrix that has a fixed side."""
    sides = statement.children if isinstance(statement, t.Property | t.Relation) else ()
    is_wide = any(side.columns.has(n) for side in sides)
    shapes = [x.shape for x in find(t.Letter, statement)]
    is_thin = any(len({size.has(n) for size in shape}) > 1 for shape in shapes)
    return is_wide and is_thin and not has(t.Moment, statement)


def _may_hold_for_all_n(statement: Written, n: sp.Symbol, random: frozenset[t.Letter]) -> bool:
    """A limit, a floor under n, or a sign or rank of the sample, none of which moves a constant."""
    used = letters(statement)
    data = {x for x in used if any(size.has(n) for size in x.sizes)}
    match statement:
        case t.Relation("->p" | "->d", statistic):
            return bool(letters(statistic) & (data | random))
        case t.Relation("!=") | t.Property(_, "full rank" | "invertible" | "nonzero"):
            return True
        case t.Relation(">" | ">=", high, low) | t.Relation("<" | "<=", low, high) if (
            high is t.written(n)
        ):
            return not (has(t.Moment, low) or data or _counts(low, n))
        case t.Relation(">" | ">=" | "<" | "<=") | t.Property(_, "positive" | "positive definite"):
            is_plain = not (has(t.Moment | t.Dimension, statement) or free_indices(statement))
            has_row = any(
                type(x) is not t.Index for part in walk(statement) for x in places_of(part)
            )
            return is_plain and used == data and not has_row
    return False


def _counts(statement: Written, n: sp.Symbol) -> bool:
    """Whether a statement has n or an index as a number, or adds up over the observations."""
    for x in find(Written, statement):
        match x:
            case t.Dimension() if t.size_symbol(x) == n:
                return True
            case t.Indexed() | t.Entry() | t.Delta() | t.ForAll():
                pass
            case _ if not compares_indices(x) and any(
                isinstance(each, t.Index) and each.size.has(n) and each not in bound(x)
                for each in x.children
            ):
                return True
            case t.Repeated(over=over) if any(index.size.has(n) for index in over):
                return True
            case t.Multiply(factors):
                matrices = [factor for factor in factors if not factor.is_number]
                if any(factor.rows.has(n) for factor in matrices[1:]):
                    return True
            case t.Call("tr" | "det" | "norm", argument) if argument.rows.has(n):
                return True
    return False
