"""The small print under a proof: every condition that it may have used."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from lib.symbolic.render.prose import listed
from lib.symbolic.render.report import Paragraph
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.laws import parameter_ranges, properties
from lib.symbolic.syntax.walk import dimensions, find, free_indices, is_positive, walk

if TYPE_CHECKING:
    from lib.symbolic.verdict import Verdict

_LONGEST_NEED = 120  # characters, past which nobody reads a formula in the small print
_ADJECTIVES = {"full rank": "of full column rank", "probability": "strictly between 0 and 1"}
_ABOUT_CHANCE = t.Moment | t.Distribution | t.Draws | t.Independent


def small_print(
    verdicts: Sequence[Verdict], opening: str = "Every step checked", repeat_given: bool = True
) -> Paragraph:
    """For which sizes some proved claims hold, given what, and assuming what."""

    def gathered(field: str) -> list[Any]:
        return _unique(x for verdict in verdicts for x in getattr(verdict, field))

    claims, given = [verdict.claim for verdict in verdicts], gathered("hypotheses")
    laws = _unique(x.law for x in find(t.Moment, *claims, *given) if x.law is not None)
    declared = declarations([*claims, *given])
    ranges = [x for law in find(t.Distribution, *given, *laws) for x in parameter_ranges(law)]
    needs = [*map(_unlabelled, gathered("needs")), *ranges, *_least_sizes(claims)]
    needs = [x for x in _unique(needs) if x not in given and not _is_declared(x)]
    clauses: list[Any] = [
        _sizes(verdicts),
        repeat_given and given and f"given {stated(given)}",
        needs and f"assuming {_assumptions(needs)}",
    ]
    fixed = gathered("fixed")
    notes: list[Any] = [
        declared and f"Declared: {declared}",
        laws and f"Moments are over {stated(laws)}, with other letters held fixed",
        fixed and f"{in_prose(fixed)} {'are' if fixed[1:] else 'is'} read as constant",
        any(map(_is_semidefinite_order, walk(*claims, *given)))
        and "An inequality between matrices is the semidefinite order",
        _note("Because", gathered("because")),
        _note("Taken as given", gathered("rules")),
        _note("Taken to be finite", gathered("finite")),
    ]
    first = f"{opening} {', '.join(filter(None, clauses)) or 'exactly'}"
    return Paragraph(". ".join(filter(None, [first, *notes])) + ".", quiet=True)


def in_prose(formulas: Iterable[t.Written]) -> str:
    """Formulas as part of a sentence, each once: "$a$, $b$ and $c$"."""
    return listed(f"${each.tex}$" for each in formulas)


def stated(statements: Iterable[t.Written]) -> str:
    """Statements as part of a sentence, with their words outside the mathematics."""
    return listed(map(_stated, statements))


def _stated(statement: t.Written) -> str:
    match statement:
        case t.Property(subject, adjective):
            return f"${subject.tex}$ {_ADJECTIVES.get(adjective, adjective)}"
        case t.Distributed(outcome, distribution, given, True):
            return f"${t.Distributed(outcome, distribution, given).tex}$ independently"
        case t.Regularity():
            return "regularity"
    return f"${statement.tex}$"


@lru_cache(maxsize=1_000)
def _unlabelled(formula: t.Written) -> Any:
    if isinstance(formula, t.Group):
        return _unlabelled(formula.body)
    return formula if isinstance(formula, t.Defined) else formula.map(_unlabelled)


def _unique(items: Iterable[t.T]) -> list[t.T]:
    return list(dict.fromkeys(items))


def _sizes(verdicts: Sequence[Verdict]) -> str:
    if special := [verdict.reason for verdict in verdicts if verdict.reason]:
        return special[-1]
    if not all(verdict.general for verdict in verdicts):
        return "at the fixed sizes shown only"
    claims = [verdict.claim for verdict in verdicts]
    # The range of a subscript is plain from its letter.
    subscripts = {place for x in find(t.Indexed | t.Entry, *claims) for place in x.places}
    loose = [x for x in free_indices(*claims) if x not in subscripts]
    sizes = [f"${x.tex}$" for x in sorted(dimensions(*claims), key=lambda x: x.name)]
    sizes += [rf"${x.tex} = 1, \dots, {t.written(x.size).tex}$" for x in loose]
    return f"for all {listed(sizes)}" if sizes else ""


def _least_sizes(claims: Sequence[t.Statement]) -> list[t.Statement]:
    """That n ≥ 2 wherever there is a y_2, and n - p ≥ 1 wherever that is a size."""
    shapes = [x.shape for x in find(t.Letter | t.Filled, *claims)]
    least = {size: 1 for shape in shapes for size in shape if not size.is_positive}
    places: list[tuple[t.Written, t.Size]] = []
    for x in find(t.Indexed | t.Entry, *claims):
        places += zip(x.places, x.children[0].sizes, strict=False)
    for x in find(t.Relation, *claims):
        if isinstance(x.lhs, t.Index) and isinstance(x.rhs, t.Number):  # a sum from i = 3 skips two
            places.append((t.written(x.rhs.value - (x.sign in (">=", "<"))), x.lhs.size))
    for place, size in places:
        if isinstance(place, t.Number) and place.value > least.get(size, 1) and size.is_Symbol:
            least[size] = int(place.value)
    return [t.written(size) >= k for size, k in least.items()]


def declarations(
    statements: Sequence[t.Written], brief: bool = False, known: Collection[str] = ()
) -> str:
    """What the letters were declared to be. Their kinds matter only if chance is mentioned.

    A brief list leaves out "random", which assumes nothing. The letters whose names are
    `known` are understood to be constants.
    """
    parts = list(walk(*statements))
    has_chance = any(isinstance(x, _ABOUT_CHANCE) or t.is_limit(x) for x in parts)
    groups: dict[str, list[str]] = {}
    for part in parts:
        if isinstance(part, t.Letter):
            is_said = (
                has_chance and part.name not in known and not (brief and part.kind == "random")
            )
            words = [part.kind] * is_said + sorted(part.properties)
            entrywise = bool(part.shape) and not part.properties.isdisjoint(t.ENTRY_PROPERTIES)
            if phrase := listed(_ADJECTIVES.get(word, word) for word in words if word):
                groups.setdefault(phrase + " (entry by entry)" * entrywise, []).append(part.tex)
        elif isinstance(part, t.Function):
            phrase = "a smooth, positive density" if part.is_density else "smooth"
            groups.setdefault(phrase, []).append(part.name)
    return "; ".join(f"${', '.join(_unique(names))}$ {phrase}" for phrase, names in groups.items())


def _is_declared(statement: t.Statement) -> bool:
    """Whether a parameter's range is plain from the way in which its letters were declared."""
    match statement:
        case t.Relation(">" | ">=", side, t.ZERO):
            return is_positive(side)
        case t.Relation("<=", side, t.ONE):
            return "probability" in properties(side)
        case t.Property(t.Dimension(), "integer"):
            return True
        case t.Property(variance, "positive semidefinite"):
            *scale, last = t.factors(variance)
            return last is t.identity(last.rows) and all(map(is_positive, scale))
    return False


def _assumptions(needs: Sequence[t.Statement]) -> str:
    short = [x for x in needs if len(repr(x)) <= _LONGEST_NEED]
    inverted = [x for x in short if isinstance(x, t.Property) and x.adjective == "invertible"]
    verb = "are" if inverted[1:] else "is"
    clauses = [f"{in_prose(x.subject for x in inverted)} {verb} invertible"] * bool(inverted)
    clauses += [_stated(x) for x in short if x not in inverted]
    if len(short) < len(needs):
        clauses.append(
            f"every {'other ' * bool(short)}inverse, quotient, root and logarithm exists"
        )
    return listed(clauses)


def _is_semidefinite_order(part: t.Written) -> bool:
    return isinstance(part, t.Relation) and part.sign in t.ORDERS and not part.gap.is_number


def _note(heading: str, phrases: Iterable[str]) -> str:
    """List each phrase once, and join those that differ only in a closing formula."""
    endings: dict[str, list[str]] = {}
    for phrase in phrases:
        cut = phrase.index("$") if phrase.count("$") == 2 and phrase.endswith("$") else len(phrase)
        endings.setdefault(phrase[:cut], []).append(phrase[cut:])
    merged = "; ".join(opening + listed(formulas) for opening, formulas in endings.items())
    return merged and f"{heading}: {merged}"
