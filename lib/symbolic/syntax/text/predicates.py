"""What a statement says of its subject: a relation, a property, a law or independence."""

from __future__ import annotations

import math
import re
from functools import lru_cache

import sympy as sp

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import sizes
from lib.symbolic.syntax.text.chances import unfixed
from lib.symbolic.syntax.text.formulas import Reader
from lib.symbolic.syntax.text.grammar import Syntax, factors_of, is_bracket, kind, terms_of, texts
from lib.symbolic.syntax.text.products import Products
from lib.symbolic.syntax.text.scope import name_of
from lib.symbolic.syntax.text.vocabulary import FAMILIES, LAWS
from lib.symbolic.syntax.walk import find, free_indices, has, letter_of, varying

_SIGNS = {r"\succ": ">", r"\prec": "<"}
_MOST_TERMS = 5_000  # that SymPy is asked to multiply out


def relation(sign: str, left: t.Written, right: t.Written) -> t.Relation:
    if sign in (r"\in", r"\perp"):
        raise NotationError(f"`{sign}` cannot be checked here. Use an equation or an inequality.")
    right = _fitted(right, left) if isinstance(right, t.Distribution) else right
    made = t.Relation(_SIGNS.get(sign, str(sign)), *sizes.matched(left, right))
    sizes.finished(made)
    return made


def _fitted(law: t.Distribution, outcome: t.Written) -> t.Distribution:
    """A law in whose variance a bare I is as large as the outcome."""
    if sizes.OPEN not in law.shape:
        return law
    mean, variance = law.parameters
    return t.Distribution(law.family, (mean, sizes.sized(variance, outcome.rows)))


def _subject(reader: Reader, subject: Syntax) -> tuple[list[Syntax], bool, tuple[t.Written, ...]]:
    """The things spoken of, whether they are in one bracket, and what is given."""
    items, factors = terms_of(subject.children[0]), factors_of(subject.children[0])
    is_tuple = len(factors) == 1 and is_bracket(factors[0], r"(\{") and not items[1:]
    if is_tuple:
        items = reader.items(factors[0].children[0])[0][0]
    given = terms_of(subject.children[2]) if subject.children[1:] else []
    return items, is_tuple, reader.whole_letters(given)


def described(reader: Reader, parts: list[Syntax]) -> list[t.Statement]:
    statements: list[t.Statement] = []
    items, is_tuple, given = _subject(reader, parts[0])
    others = reader.whole_letters(terms_of(parts[-1])) if kind(parts[-1]) == "terms" else ()
    is_of = bool(others) and kind(parts[-2]) == "OF"
    given += () if is_of else others
    for adjective in (str(each) for each in parts if kind(each) == "ADJECTIVE"):
        if adjective not in ("iid", "independent"):
            if given or is_of:
                raise NotationError(f"Nothing follows `{adjective}`. Start a new line.")
            if adjective == "orthogonal" and items[1:]:
                raise NotationError(
                    "This could mean orthogonal to each other. Type that as `A'B = 0` or "
                    "`E[xy] = 0`, or else say `A is orthogonal` of one matrix at a time."
                )
            for subject in map(reader.one, items):
                require_one_reading(subject.shape, adjective)
                statements.append(t.Property(subject, adjective))
            continue
        outcomes = reader.whole_letters(items)
        if adjective == "independent" and (is_of or (items[1:] and not is_tuple)):
            if given or (is_of and (items[1:] or others[1:])):
                raise NotationError("State independence as `x, y independent`, with no condition.")
            statements.append(t.Independent(outcomes + others))
        elif is_of or not all(free_indices(each) for each in outcomes):
            raise NotationError(f"`{adjective}` is said of draws with an index: `y_i {adjective}`.")
        else:
            statements.append(t.Draws(outcomes, adjective == "iid", given))
    return statements


def require_one_reading(shape: t.Shape, *adjectives: str) -> None:
    if "nonzero" in adjectives and shape not in ((), t.SINGLE):
        advice = "Type `v != 0`, or `v_i != 0` for every entry, after `assume` if it is given."
        raise NotationError(f"A nonzero vector or matrix has two readings. {advice}")


def distributed(reader: Reader, parts: list[Syntax]) -> list[t.Statement]:
    items, is_tuple, given = _subject(reader, parts[0])
    words = {str(each) for each in parts if kind(each) == "ADJECTIVE"}
    side = next(each for each in parts if kind(each) == "sum")
    factors = factors_of(side)
    if "iid" in words and len(factors) == 1 and is_bracket(factors[0]) and not items[1:]:
        return _two_moments(reader, reader.one(items[0]), factors[0], given)
    law = distribution(reader, side)
    if law is None or words - {"iid", "independent"} or (is_tuple and items[1:]):
        names = ", ".join(sorted({name.capitalize() for name in LAWS.values()}))
        raise NotationError(f"Write a law as in `y ~ N(mean, variance)`. The laws are {names}.")
    outcomes = tuple(map(reader.one, items))
    # A law is conditional on any random letter in its parameters, and so is its independence.
    shared = [x for x in find(t.Letter, law) if x in varying(law) and x.kind == "random"]
    if words and outcomes[1:] and (given or shared):
        raise NotationError("Independence of two letters is read only with no condition.")
    held = tuple(dict.fromkeys([*given, *shared]))
    # People say "iid" of N(x_i'b, 1) too. Taken literally, it would make all the x_i'b equal.
    is_identical = "iid" in words and not free_indices(law)
    statements: list[t.Statement] = []
    for outcome in outcomes:
        is_drawn = bool(words and free_indices(outcome))
        statements.append(t.Distributed(outcome, _fitted(law, outcome), given, is_drawn))
        statements += [t.Draws((outcome,), True, held)] * (is_drawn and is_identical)
    whole = tuple(letter_of(x) or x if free_indices(x) else x for x in outcomes)
    return statements + [t.Independent(whole)] * bool(words and outcomes[1:])


def _two_moments(
    reader: Reader, outcome: t.Written, pair: Syntax, given: tuple[t.Written, ...]
) -> list[t.Statement]:
    """What y_i ~ iid(m, v) says."""
    values = reader.arguments(pair.children[0])
    if len(values) != 2 or not free_indices(outcome):
        raise NotationError("Write this as `y_i ~ iid(mean, variance)`.")
    moments = (t.Moment("E", (outcome,), given), t.Moment("V", (outcome,), given))
    return [
        t.Draws((outcome,), not free_indices(*values), given),
        *map(relation, "==", moments, values),
    ]


def distribution(reader: Reader, side: Syntax, is_limit: bool = False) -> t.Distribution | None:
    factors = factors_of(side)
    head = texts(*factors[:1])
    family = FAMILIES.get(head[0]) if head else None
    # Any other script makes another law, as in the inverse gamma, and so do the braces of U{1, 6}.
    is_chi, scripts = head[:1] == [r"\chi"], "".join(head[1:])
    if family == "chi-squared" and not factors[1:] and (name := name_of(factors[0])):
        lowered = [x.children[1] for x in name.scripts if x.children[0] == "_"]
        is_usual = name.above == "2" * is_chi
        return t.Distribution(family, tuple(map(reader.one, lowered))) if is_usual else None
    usual = "[_^]2" if is_chi else "(_[^^]+)?" if family == "normal" else ""
    openings = "([" if family == "uniform" else r"([\{"
    is_named = len(factors) == 2 and re.fullmatch(usual, scripts)
    if family and is_named and is_bracket(factors[1], openings):
        parameters = reader.arguments(factors[1].children[0])
        if family == "normal" and len(parameters) == 2 and parameters[0].shape:
            parameters[1] = sizes.sized(parameters[1], parameters[0].rows)
        return t.Distribution(family, tuple(parameters))
    if is_limit and factors[2:] and texts(factors[-2]) == ["N"] and is_bracket(factors[-1]):
        return None if reader.is_declared("N") else _scaled_normal(reader, factors)
    name = name_of(factors[0]) if factors and not is_limit else None
    meaning = name and reader.scope.lookup(name.stem, name.below)
    if meaning and getattr(meaning.node, "is_density", False):
        return t.Distribution("density", (reader.one(side),))
    return None


def _scaled_normal(reader: Reader, factors: list[Syntax]) -> t.Distribution:
    """A N(m, V), which is N(Am, AVA')."""
    *before, _, brackets = factors
    before = before[: -1 if kind(before[-1]) == "TIMES" else None]
    parameters = reader.arguments(brackets.children[0])
    if kind(before[-1]) != "factor" or len(parameters) != 2:
        raise NotationError("Write a multiple of a normal limit as `A N(mean, variance)`.")
    scale, (mean, variance) = Products(reader, before).product(), parameters
    if unfixed(scale):
        raise NotationError("Only a factor that is declared constant can multiply a law.")
    spread = [scale**2, variance] if scale.is_number else [scale, variance, scale.T]
    centre = mean if mean is t.ZERO else scale * mean
    return t.Distribution("normal", (centre, sizes.product(spread)))


def finite_law(reader: Reader, clauses: list[Syntax]) -> list[t.Statement]:
    """The law that Pr(y = a) = p, Pr(y = b) = q, ... spells out."""
    events, parameters = set(), []
    for clause in clauses:
        parts = clause.children if kind(clause) == "chain" else []
        factors = factors_of(parts[0]) if len(parts) == 3 and parts[1] == "=" else []
        if len(factors) != 2 or texts(factors[0]) != ["Pr"] or not is_bracket(factors[1]):
            return []
        ((event, *_), *_), given = reader.items(factors[1].children[0])
        if kind(event) != "comparison" or event.children[1::2] != ["="]:
            return []
        events.add((reader.one(event.children[0]), reader.whole_letters(given)))
        parameters += [reader.one(event.children[2]), reader.one(parts[2])]
    chances = parameters[1::2]
    if sum(map(_terms_when_expanded, chances)) > _MOST_TERMS:
        raise NotationError("These chances are too long to add up. Give each a shorter formula.")
    if len(events) > 1 or has(t.Moment, *chances) or sp.cancel(sum(x.expr for x in chances)) != 1:
        return []
    (outcome, condition), law = events.pop(), t.Distribution("finite", tuple(parameters))
    return [t.Distributed(outcome, law, condition)]


@lru_cache(maxsize=1_000)
def _terms_when_expanded(formula: t.Written) -> int:
    """A rough count, in which a high power counts for much even if its base is one term."""
    counts = list(map(_terms_when_expanded, formula.children))
    if isinstance(formula, t.Power):
        numbers = [math.ceil(x.value) or 1 for x in find(t.Number, formula.exponent)]
        return max(counts[0], 2) ** min(counts[1] * math.prod(numbers), 13)
    return sum(counts) if isinstance(formula, t.Add) else math.prod(counts)
