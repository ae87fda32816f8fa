"""How a true answer is written. Nothing here decides whether it is true."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from lib.symbolic.judge import proves
from lib.symbolic.setting import opened
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.walk import letter_of, shown, unlabelled

_UNWORKED = t.Moment | t.Derivative | t.Integral | t.At


class Term(NamedTuple):
    """A product: its number, each scalar with its power, and the matrices in order."""

    number: Fraction = Fraction(1)
    scalars: frozenset[tuple[Any, int]] = frozenset()
    matrices: tuple[Any, ...] = ()


Outline = frozenset[tuple[Term, int]]  # a sum: each term, and how often it is written


@lru_cache(maxsize=5_000)
def outline(formula: t.Written) -> Outline:
    """A formula without its padding, its spare brackets, and the order of whatever commutes.

    Nothing is multiplied out or collected, since that is work.
    """
    match formula:
        case t.Group(body) | t.Transpose(t.Transpose(body)) | t.Power(body, t.ONE):
            return outline(body)
        case t.Transpose(body) if not body.shape:
            return outline(body)
        case t.Power(t.Power(body, inner), outer) if t.rational(inner) == t.rational(outer) == -1:
            return outline(body)
        case t.Power(base, t.Number(power)) if base.shape and power in (2, 3):  # P^2 is PP
            return _product([(base, 1)] * int(power))
        case t.Filled("zeros") | t.ZERO:
            return frozenset()
        case t.Add(terms, signs):
            counts: Counter[Term] = Counter()
            for part, sign in zip(terms, signs, strict=True):
                for term, times in outline(part):
                    size = term._replace(number=abs(term.number))
                    counts[size] += times * sign * (1 if term.number > 0 else -1)
            return frozenset(
                (term._replace(number=term.number if times > 0 else -term.number), abs(times))
                for term, times in counts.items()
                if times
            )
        case t.Negative(body):
            return _product([(body, 1)], Fraction(-1))
        case t.Multiply(factors):
            return _product([(factor, 1) for factor in factors])
        case t.Divide(top, bottom):
            return _product([(top, 1), (bottom, -1)])
        case t.Number(value):
            return frozenset({(Term(value), 1)})
        case t.Filled("identity"):
            return frozenset({(Term(), 1)})
    symbol = formula if _is_symbol(formula) else (type(formula), *map(_outlined, formula.values))
    return frozenset({(_factor(symbol, formula), 1)})


def _outlined(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_outlined, value))
    return outline(value) if isinstance(value, t.Written) else value


def _factor(symbol: Any, formula: t.Written) -> Term:
    return Term(matrices=(symbol,)) if formula.shape else Term(scalars=frozenset({(symbol, 1)}))


def _product(factors: Iterable[tuple[t.Written, int]], number: Fraction = Fraction(1)) -> Outline:
    powers: Counter[Any] = Counter()
    matrices: tuple[Any, ...] = ()
    for factor, power in factors:
        if not (inner := outline(factor)):
            return frozenset()
        (term, times), *others = inner
        if others or times > 1:
            term = _factor(inner, factor)
        if power < 0 and term.matrices:
            term = Term(scalars=frozenset({(inner, 1)}))
        number *= term.number**power
        powers.update({symbol: own * power for symbol, own in term.scalars})
        matrices += term.matrices
    scalars = frozenset((symbol, power) for symbol, power in powers.items() if power)
    match [*scalars, *((symbol, 1) for symbol in matrices)]:
        case [(frozenset() as only, 1)] if number == 1:  # a sum, times 1
            return only
    return frozenset({(Term(number, scalars, matrices), 1)})


def working(lines: Sequence[t.Written]) -> list[t.Written]:
    """The lines between the first and the last that are more than one of those two, padded."""
    first, *between, last = lines
    # To write out the last line's definitions is no way of reaching it, unless that is the task.
    arrival = {outline(opened(last))} - {outline(opened(first))}
    return [
        line
        for line in between
        if outline(line) not in (outline(first), outline(last))
        and outline(opened(line)) not in arrival
    ]


def restates(answer: t.Written, question: t.Written) -> bool:
    """Whether an answer is the question again, at most padded or reordered.

    Writing out a definition counts too, if it leaves something to cancel.
    """
    if outline(answer) == outline(question):
        return _length(answer) >= _length(question)
    return outline(opened(answer)) == outline(opened(question)) and simplifies(answer)


def contains(answer: t.Written, question: t.Written) -> bool:
    """Whether the question shows inside an answer."""
    run = t.factors(question)
    products = [t.factors(part) for part in shown(answer)]
    return any(each[k : k + len(run)] == run for each in products for k in range(len(each)))


def not_allowed(answer: t.Written, using: Iterable[t.Written]) -> list[t.Written]:
    """Each letter, expectation or derivative in an answer that `using` lacks."""
    allowed = {part for each in using for part in shown(each)}
    kinds = t.Letter | t.Defined | t.Dimension | t.Function | _UNWORKED
    return [part for part in shown(answer) if isinstance(part, kinds) and part not in allowed]


def simplifies(answer: t.Written) -> bool:
    """Whether two letters plainly cancel, or a projection is repeated. It misses subtler cases."""
    if _length(answer) - _letters_in(outline(answer)) >= 2 + _count(answer, t.Number | t.Filled):
        return True
    for part in shown(answer):
        if isinstance(part, t.Power) and part.exponent is t.written(2) and _projects(part.base):
            return True
        factors = _flat(part) if isinstance(part, t.Multiply) else ()
        for at, factor in enumerate(factors):
            if (base := t.inverted(factor)) is not None:
                run = _flat(base)
                if run in (factors[at + 1 : at + 1 + len(run)], factors[:at][-len(run) :]):
                    return True
            plain = [x.body if isinstance(x, t.Transpose) else x for x in factors[at : at + 2]]
            if plain[1:] == plain[:1] and _projects(plain[0]):
                return True
    return False


def _flat(formula: t.Written) -> tuple[t.Written, ...]:
    if isinstance(formula, t.Multiply):
        return tuple(each for factor in formula.factors for each in _flat(factor))
    return _flat(formula.body) if isinstance(formula, t.Group) else (formula,)


def _projects(formula: t.Written) -> bool:
    if formula.is_number or formula.rows != formula.columns or letter_of(formula):
        return False
    return proves(t.Relation("=", formula.T * formula, formula), (), seconds=1)


@lru_cache(maxsize=5_000)
def _count(formula: t.Written, kinds: Any) -> int:
    """How many times symbols of some kinds are written."""
    if _is_symbol(formula):
        return isinstance(formula, kinds)
    return sum(_count(part, kinds) for part in unlabelled(formula))


def _is_symbol(formula: t.Written) -> bool:
    return isinstance(formula, t.Defined | t.Indexed | t.Entry) or not formula.children


def _length(formula: t.Written) -> int:
    return _count(formula, t.Written)


@lru_cache(maxsize=5_000)
def _letters_in(value: Any) -> int:
    """How many letters it takes to write an outline, or a part of one."""
    match value:
        case t.Written():
            return 1
        case Term(_, scalars, matrices):
            return sum(_letters_in(x) * abs(k) for x, k in scalars) + _letters_in(matrices)
        case frozenset():
            return sum(_letters_in(term) * times for term, times in value)
        case tuple():
            return sum(map(_letters_in, value))
    return 0
