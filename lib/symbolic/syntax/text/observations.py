"""Functions of the data: f(y_i; b) is kept as f_i(b), and f(y; b), of a whole sample, as f(b)."""

from __future__ import annotations

from collections import deque

from lark import Tree

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text.grammar import Syntax, is_bracket
from lib.symbolic.syntax.text.scope import Name, Scope, only_name
from lib.symbolic.syntax.walk import free_indices, letters


def defined_on_data(
    name: Name, items: list[Syntax], typed: tuple[t.Written, ...], body: t.Written, scope: Scope
) -> tuple[Name, tuple[t.Written, ...]]:
    """The name and the parameters that a function is kept under."""
    places = {index.name for index in free_indices(*typed)}
    data = [
        _datum(item, scope) if free_indices(each) or _is_sample(each, body) else None
        for each, item in zip(typed, items, strict=True)
    ]
    if not any(data) or len(places) > 1 or places & set(name.below):
        return name, typed
    rest = tuple(each for each, datum in zip(typed, data, strict=True) if datum is None)
    form = tuple(each and (each.stem, len(each.below)) for each in data)
    scope.observed[name.stem, name.below] = (*scope.observed.get((name.stem, name.below), ()), form)
    return name._replace(below=(*name.below, *places)), rest


def called_on_data(name: Name, following: deque[Syntax], scope: Scope) -> Name:
    """The name that such a call is kept under. The data are taken out of the brackets ahead."""
    forms = scope.observed.get((name.stem, name.below))
    if not (forms and following and is_bracket(following[0], "(", scripted=True)):
        return name
    brackets, *scripts = following[0].children
    opening, inside, closing = brackets.children
    items = inside.children[::2]
    for form in (each for each in forms if len(each) == len(items)):
        data = [wanted and _datum(item, scope) for item, wanted in zip(items, form, strict=True)]
        places = {place for each in data if each for place in each.below}
        if len(places) > 1 or form != tuple(x and (x.stem, len(x.below)) for x in data):
            continue
        following.popleft()
        if rest := [item for item, wanted in zip(items, form, strict=True) if not wanted]:
            shorter = Tree("bracket", [opening, Tree("inside", rest), closing])
            following.appendleft(Tree("factor", [shorter, *scripts]))
            scripts = []
        return Name(name.stem, (*name.below, *places), (*name.scripts, *scripts))
    plain = scope.lookup(name.stem, name.below)
    has_sample = any(all(not each or not each[1] for each in form) for form in forms)
    if plain and isinstance(plain.node, t.Defined) and plain.node.parameters and not has_sample:
        return name  # another function of the same name, which takes its arguments as typed
    raise NotationError(
        "This function was defined on the data, and takes only the same data. For other values, "
        "define it with a plain letter, as in `let f(u; b) = ...`."
    )


def _is_sample(parameter: t.Written, body: t.Written) -> bool:
    """Whether an argument y stands for all the y_i, since the formula has those and no y."""
    used = letters(body)
    families = {each.name for each in used if each.ranges}
    return isinstance(parameter, t.Letter) and parameter not in used and parameter.name in families


def _datum(item: Syntax, scope: Scope) -> Name | None:
    name = only_name(item)
    name = name and ((name.stem in scope.raised and name.lowered()) or name)
    return name if name and not name.others and len(name.below) < 2 else None
