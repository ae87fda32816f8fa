"""Formulas from the Python notation, as the text of a worksheet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from lib.symbolic.render.prose import unicode_math
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text.letters import loose_indices
from lib.symbolic.syntax.text.scope import name_in
from lib.symbolic.syntax.walk import dimensions, find, free_indices, letter_of

Step = t.Statement | tuple[t.Statement, str]
_AS_EQUATIONS = ("mean", "finite")


def as_worksheet(given: Iterable[t.Written], lines: Iterable[Step]) -> tuple[str, str]:
    """The setting and the working of a worksheet that says what some statements say.

    Each of the `lines` is a statement, or a statement and its reason. The statements among `given`
    are assumed, and the letters of any other formula there are declared.
    """
    given, steps = list(given), [(x, "") if isinstance(x, t.Written) else x for x in lines]
    moments = find(t.Moment, *given, *(statement for statement, _ in steps))
    laws = list(dict.fromkeys(x.law for x in moments if x.law is not None))
    outcomes = {letter_of(law.outcome) for law in laws}

    @cache
    def worded(x: t.Written) -> t.Written:
        """A formula with only what a worksheet can say."""
        if isinstance(x, t.Letter) and laws:  # a law's own moments hold the other letters fixed
            kind: t.Kind = "random" if x in outcomes else "constant"
            return t.Letter(x.name, x.dimensions, kind, x.properties, x.ranges)
        if isinstance(x, t.Defined) and not (x.own or x.parameters) and not _can_be_named(x):
            return worded(x.body)
        return x.map(worded)

    given += [t.Distributed(law.outcome, law.distribution, law.given, True) for law in laws]
    given = [part for each in given for part in _apart(worded(each))]
    steps = [(worded(statement), reason) for statement, reason in steps]  # type: ignore[misc]
    setting = list(_declarations([*given, *(statement for statement, _ in steps)]))
    setting += [f"assume {each}" for each in given if isinstance(each, t.Statement)]
    working, end = [], None
    for statement, reason in steps:
        text = repr(statement)
        if isinstance(statement, t.Relation) and statement.lhs is end:
            text = "  " + text.removeprefix(repr(end)).lstrip()
        working.append(f"{text}   # {' '.join(reason.split())}" if reason else text)
        end = statement.rhs if isinstance(statement, t.Relation) else None
    return "\n".join(dict.fromkeys(setting)), "\n".join(working)


def _can_be_named(letter: t.Defined) -> bool:
    name = name_in(letter.name)
    return name is not None and all(x.name in name.below for x in loose_indices(letter.body))


def _apart(formula: t.Written) -> list[t.Written]:
    """A law that is printed as equations leaves its independence to a line of its own."""
    if not (isinstance(formula, t.Distributed) and formula.distribution.family in _AS_EQUATIONS):
        return [formula]
    law = t.Distributed(formula.outcome, formula.distribution, formula.given)
    is_drawn = formula.independent and free_indices(law.outcome)
    return [law, t.Draws((law.outcome,), False, law.given)] if is_drawn else [law]


def _declarations(formulas: list[t.Written]) -> Iterator[str]:
    """A `let` line for each name, after those for the names that it uses."""
    seen: set[t.Written] = set()
    named: set[object] = set()

    def visit(node: t.Written) -> Iterator[str]:
        if node in seen:
            return
        seen.add(node)
        for child in node.children:
            yield from visit(child)
        if isinstance(node, t.Entry | t.Function) and (node.name, type(node)) in named:
            return
        named.add((getattr(node, "name", None), type(node)))
        yield from filter(None, [declaration(node)])

    declared = sorted(find(t.Letter, *formulas), key=lambda each: bool(each.ranges))
    for letter in declared:
        yield from visit(letter)
    sized = dimensions(*declared)
    yield from (f"let {x} be a dimension" for x in dimensions(*formulas) if x not in sized)
    for index in find(t.Index, *formulas):
        yield f"let {index} be an index, {index} = 1..{t.written(index.size)}"
    for formula in formulas:
        yield from visit(formula)


def declaration(node: t.Written) -> str:
    """The `let` line for a node, or nothing if it needs none."""
    match node:
        case t.Letter(_, shape, kind, properties, spans):
            own = tuple(map(t.Index, "ijkl", spans))
            size = " x ".join(repr(t.written(each)) for each in shape)
            noun = size or ("numbers" if own else "number")
            words = " ".join(["a" * (not node.sizes), kind or "", *sorted(properties)])
            head = t.Indexed(node, own) if own else node
            return " ".join(f"let {head} be {words} {noun}{_ranges(own)}".split())
        case t.Defined(own=own):
            return f"let {node.definition}{_ranges(own)}"
        case t.Entry(matrix, places, name) if name:
            own = tuple(map(t.Index, "ij", matrix.shape))
            entry = t.Entry(matrix, own[: len(places)], name)
            return f"let {entry} be the {'rows' if entry.shape else 'entries'} of {matrix}"
        case t.Function(name, arguments, is_density):
            spare = (t.Letter(f"z_{{{k}}}") for k in range(len(arguments)))
            plain = [x if letter_of(x) else z for x, z in zip(arguments, spare, strict=True)]
            call = f"{unicode_math(name)}({', '.join(map(repr, plain))})"
            return f"let {call} be a {'density' if is_density else 'function'}"
    return ""


def _ranges(indices: tuple[t.Index, ...]) -> str:
    return "".join(f", {index} = 1..{t.written(index.size)}" for index in indices)
