"""Names the classic slip in a refuted step, by undoing it and seeing the step proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise

from lib.symbolic.budget import Budget
from lib.symbolic.errors import NotationError, Undecided
from lib.symbolic.judge import proves
from lib.symbolic.setting import opened
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.walk import find, letters
from lib.symbolic.verdict import Verdict

Change = Iterator[tuple[t.Written, str]]  # a part in another form, and the slip that this shows
_SECONDS, _MOST_TRIES = 1.0, 40


def slip(verdict: Verdict) -> str:
    """What went wrong, or nothing if no slip accounts for the step."""
    claim = verdict.claim
    if not isinstance(claim, t.Relation) or claim.sign != "=":
        return ""
    budget = Budget(_SECONDS)
    with suppress(Undecided):
        for left, right, message in islice(_attempts(claim.lhs, claim.rhs), _MOST_TRIES):
            budget.tick()
            with suppress(NotationError):
                if proves(t.Relation("=", left, right), verdict.hypotheses, _SECONDS / 4):
                    return message
    return ""


def _attempts(left: t.Written, right: t.Written) -> Iterator[tuple[t.Written, t.Written, str]]:
    """The step with a false rule applied on the left, or with its right side repaired."""
    for changed, message in _each_change(left, _false_rules):
        yield changed, right, message
    for factor in dict.fromkeys(_inner_slopes(left)):
        message = f"The chain rule's factor ${factor.tex}$ is missing."
        for changed, _ in _each_change(right, partial(_times, factor=factor, whole=right)):
            yield left, changed, message
    yield left, t.Negative(right), "The right side has the wrong sign."
    for changed, message in _each_change(right, _repairs):
        yield left, changed, message


def _each_change(formula: t.Written, changes: Callable[[t.Written], Change]) -> Change:
    """The formula with one part changed, in each way that fits."""
    with suppress(NotationError):
        yield from changes(formula)
    if isinstance(formula, t.Defined | t.Indexed):
        return
    for position, child in enumerate(formula.children):
        for changed, message in _each_change(child, changes):
            with suppress(NotationError):
                yield _with_child(formula, position, changed), message


def _with_child(formula: t.Written, position: int, child: t.Written) -> t.Written:
    children = iter([*formula.children[:position], child, *formula.children[position + 1 :]])
    return formula.map(lambda _: next(children))


def _false_rules(part: t.Written) -> Change:
    inner = part.children[0] if part.children else None
    inner = inner.body if isinstance(inner, t.Group) else inner
    of = partial(_with_child, part, 0)
    is_inverse = t.inverted(part) is not None
    operator = part.operator if isinstance(part, t.Moment) else ""
    if isinstance(inner, t.Multiply):
        if isinstance(part, t.Transpose) or (is_inverse and not part.is_number):
            verb, mark = ("Inverting", "{-1}") if is_inverse else ("Transposing", r"\top")
            rule = f"$(AB)^{mark} = B^{mark} A^{mark}$"
            yield t.Multiply(tuple(map(of, inner.factors))), f"{verb} reverses the order: {rule}."
        elif operator == "E":
            rule = "The mean of a product is not the product of the means, unless the factors"
            yield t.Multiply(tuple(map(of, inner.factors))), f"{rule} are uncorrelated."
    if operator == "V" and isinstance(inner, t.Multiply | t.Divide | t.Add):
        rule = r"$\mathbb{V}[aY] = a^2 \mathbb{V}[Y]$"
        for term in t.terms(inner):
            for k, factor in enumerate(
                term.children if type(term) in (t.Multiply, t.Divide) else ()
            ):
                unsquared = _with_child(term, k, of(factor))
                yield unsquared, f"A constant comes out of a variance squared: {rule}."
    if isinstance(inner, t.Add) and (operator == "V" or isinstance(part, t.Power | t.Call)):
        yield t.Add(tuple(map(of, inner.terms)), inner.signs), _term_by_term(part, inner)
    if operator == "V" and isinstance(inner, t.Sum):
        yield t.Sum(of(inner.body), inner.over, inner.conditions), _term_by_term(part, inner)
    if operator == "E" and isinstance(inner, t.Power | t.Call | t.Divide):
        moved = inner.map(lambda child: of(child) if letters(child) else child)
        yield moved, "The mean of a function is not the function of the mean, unless it is linear."


def _term_by_term(part: t.Written, inner: t.Written) -> str:
    if not isinstance(part, t.Moment):
        return f"${part.tex}$ cannot be taken term by term."
    if -1 in getattr(inner, "signs", ()):
        return "Variances add even in a difference, and there is a covariance too."
    return "The variance of a sum also has the covariances of its terms."


def _inner_slopes(formula: t.Written) -> Iterator[t.Written]:
    """The derivative of each inner function, for the chain rule."""
    for derivative in find(t.Derivative, formula):
        variable = derivative.variables[-1]
        outer = find(t.Call | t.Power | t.Divide, opened(derivative.body), derivative.body)
        for part in reversed(outer):
            inner = part.denominator if isinstance(part, t.Divide) else part.children[0]
            if inner is not variable and letters(inner) & letters(variable):
                with suppress(NotationError):
                    yield t.Derivative(_unsigned(inner), (variable,))
                    yield t.Derivative(inner, (variable,))


def _unsigned(formula: t.Written) -> t.Written:
    if isinstance(formula, t.Multiply):
        return t.Multiply((_unsigned(formula.factors[0]), *formula.factors[1:]))
    return formula.body if isinstance(formula, t.Negative) else formula


def _times(part: t.Written, factor: t.Written, whole: t.Written) -> Change:
    bodies = [each.body for each in find(t.Sum, whole)]
    if part is whole or part in bodies or part in getattr(whole, "terms", ()):
        yield t.Multiply((part, factor)), ""


def _repairs(part: t.Written) -> Change:
    if isinstance(part, t.Add):
        for k, term in enumerate(part.terms):
            terms = (*part.terms[:k], t.Negative(term), *part.terms[k + 1 :])
            yield t.Add(terms, part.signs), f"The term ${term.tex}$ has the wrong sign."
    if isinstance(part, t.Multiply):
        factors = part.factors
        for k, (first, second) in enumerate(pairwise(factors)):
            if first is not second and not (first.is_number or second.is_number):
                pair = f"${second.tex}$ must come before ${first.tex}$"
                with suppress(NotationError):
                    swapped = t.Multiply((*factors[:k], second, first, *factors[k + 2 :]))
                    yield swapped, f"Matrices do not commute: {pair}."
