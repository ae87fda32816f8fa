"""The `let` lines: letters with their shapes and properties, definitions, and functions."""

from __future__ import annotations

import re
from typing import NamedTuple

import sympy as sp

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.names import spelling
from lib.symbolic.syntax.text import sizes
from lib.symbolic.syntax.text import vocabulary as v
from lib.symbolic.syntax.text.formulas import Reader
from lib.symbolic.syntax.text.grammar import Syntax, factors_of, fault, is_bracket, kind, parse
from lib.symbolic.syntax.text.letters import loose_indices
from lib.symbolic.syntax.text.lexer import terminals
from lib.symbolic.syntax.text.observations import defined_on_data
from lib.symbolic.syntax.text.predicates import require_one_reading
from lib.symbolic.syntax.text.scope import Meaning, Name, Scope, name_of, only_name
from lib.symbolic.syntax.text.statements import ranges
from lib.symbolic.syntax.text.tokens import (
    TextError,
    Token,
    as_typed,
    first_outside_brackets,
    texts_of,
)
from lib.symbolic.syntax.text.words import without_fonts
from lib.symbolic.syntax.walk import free_indices, letter_of

_KINDS = {"random": "random"} | dict.fromkeys(("constant", "fixed", "nonrandom"), "constant")
_KINDS["constants"] = "constant"
_PROPERTIES = {word: word for word in (*t.ENTRY_PROPERTIES, *t.MATRIX_PROPERTIES)} | {
    "probabilities": "probability",
    "integers": "integer",
    "whole": "integer",
}
_NUMBERS = {"number", "scalar", "variable", "constant", "probability", "probabilitie", "integer"}
_FILLERS = {"an", "the", "real", "matrix", "matrices", "vector", "vectors", "column", "of", "and"}
_FILLERS |= {"for", "size", "length", "square", ",", "each"}
_FUNCTION_WORDS = {"function", "functions", "density", "densities", "some"}
_FUNCTION_WORDS |= {"smooth", "twice", "differentiable", "continuous", "continuously", "valued"}
_ADVICE = "as in `let X be n x p`, `let a be a number` or `let P = X(X'X)^-1 X'`"


class Head(NamedTuple):
    """A name that is being declared, and the arguments after it."""

    name: Name
    arguments: list[Syntax]


def declare(tokens: list[Token], scope: Scope) -> list[t.Written]:
    """Add the letters of a `let` line to a scope, and return them."""
    let, *tokens = tokens
    at = first_outside_brackets(tokens, {"be", "=", r"\in", "are", "is"})
    if at is None and texts_of(tokens[-2:]) == [">", "0"]:
        return _described(_heads(tokens[:-2]), [let.reading("positive")], scope, False)
    if at is None or not at or not tokens[at + 1 :]:
        raise TextError(f"Say what the letter is, {_ADVICE}.", let)
    heads, rest = _heads(tokens[:at]), tokens[at + 1 :]
    rest = _without_ranges(rest, scope, heads)
    heads = [Head(_with_index_below(head.name, scope), head.arguments) for head in heads]
    if tokens[at].text != "=":
        return _described(heads, without_fonts(rest), scope, tokens[at].text == r"\in")
    if heads[1:]:
        raise TextError("Define one letter at a time.", let)
    cut = first_outside_brackets(rest, {",", "and", ";"})
    first = _defined(heads[0], rest[:cut], scope)
    more = [] if cut is None else declare([let, *rest[cut + 1 :]], scope)
    return [first, *more]


def _heads(tokens: list[Token]) -> list[Head]:
    heads = []
    for item in parse(terminals(tokens, None), "inside").children[::2]:
        factors = factors_of(item)
        name = name_of(factors[0]) if factors else None
        is_function = len(factors) == 2 and is_bracket(factors[1], "(")
        is_whole = name is not None and (not name.others[1:] or "'" in name.above)
        if name is None or not is_whole or factors[1 + is_function :]:
            raise fault(f"After `let` comes a name, {_ADVICE}. For a fact, use `assume`.", item)
        inside = factors[1].children[0].children[1].children[::2] if is_function else []
        heads.append(Head(name, inside))
    return heads


def _without_ranges(tokens: list[Token], scope: Scope, heads: list[Head]) -> list[Token]:
    """Declare the indices of ``i = 1..n``, and return what comes before them."""
    equals = first_outside_brackets(tokens, {"=", r"\in"})
    if equals is None or not {"..", ":"} & {token.text for token in tokens[equals:]}:
        return tokens
    start, below = equals - 1, {symbol for head in heads for symbol in head.name.below}
    while start > 1 and tokens[start - 1].text == "," and tokens[start - 2].text in below:
        start -= 2
    part = [token for token in tokens[start:] if token.text not in (r"\{", r"\}")]
    for clause in scope.parse(part, "line").children[::2]:
        if kind(clause) != "range":
            raise fault("Give the range of an index as in `i = 1..n`.", clause)
        _declare_dimensions(clause.children[-1], scope)
        scope.indices |= ranges(Reader(scope), clause)
    while start and tokens[start - 1].text in (",", "for", "where", ";"):
        start -= 1
    return tokens[:start]


def _with_index_below(name: Name, scope: Scope) -> Name:
    """A family that is declared as x^{(i)} is kept as x_i."""
    if (lowered := name.lowered()) and lowered.below[0] in scope.indices:
        scope.raised.add(name.stem)
        return lowered
    return name


def _declare_dimensions(size: Syntax, scope: Scope) -> None:
    """A new letter in a size is a dimension."""
    if (name := name_of(size)) is None:
        for child in getattr(size, "children", ()):
            _declare_dimensions(child, scope)
    elif not scope.lookup(name.stem, name.below):
        scope.learn(t.Dimension(spelling(name.tex(name.below))))


def _described(
    heads: list[Head], tokens: list[Token], scope: Scope, is_set: bool
) -> list[t.Written]:
    if not tokens:
        raise NotationError(f"Say what the letter is, {_ADVICE}.")
    words = texts_of(tokens)
    for noun in {"rows", "row", "entries", "entry", "elements"} & set(words):
        if "of" in words[words.index(noun) :][:2]:
            _require_only(tokens[: words.index(noun)], {"ith", "jth", "individual"})
            syntax = scope.parse(tokens[words.index(noun) + 2 :])
            matrix = sizes.finished(Reader(scope).one(syntax))
            return [_entries(head.name, matrix, scope) for head in heads]
    is_density = "density" in words or "densities" in words
    if is_density or "function" in words or "functions" in words:
        _require_only(
            tokens, _FUNCTION_WORDS | ({"probability", "positive"} if is_density else set())
        )
        return [_function(head, is_density, scope) for head in heads]
    if {"dimension", "dimensions"} & set(words[-1:]):
        return [_add(h.name, (), t.Dimension(_tex(h.name, h.name.below)), scope) for h in heads]
    if {"index", "indices"} & set(words):
        return []
    if any(head.arguments for head in heads):
        raise NotationError("A name with arguments is defined with `=`, or is `a function`.")
    if words[0] == "a" and words[1:2] not in (["x"], [r"\times"]):
        tokens = tokens[1:]
    kinds = {_KINDS[word] for word in words if word in _KINDS}
    if len(kinds) > 1:
        raise NotationError("A letter is random or constant, and not both.")
    properties = frozenset(_PROPERTIES[word] for word in words if word in _PROPERTIES)
    nouns = {word for word in words if word.removesuffix("s") in _NUMBERS}
    spent = {*_KINDS, *_PROPERTIES, *_FILLERS, *nouns}
    rest = [token for token in tokens if token.text not in spent]
    if is_set:
        if words[0] != "R":
            advice = rf"Write `\in \mathbb{{R}}^{{n \times p}}`, or use `be`, {_ADVICE}."
            raise NotationError(advice)
        rest = [token for token in rest[1:] if token.text != "^"]
        rest = rest[1:-1] if rest and rest[0].text in v.OPENING else rest
    is_vector = is_set or bool({"vector", "vectors"} & set(words))
    if not rest and {"vector", "vectors", "matrix", "matrices"} & set(words):
        raise NotationError(f"Give the shape, {_ADVICE}.")
    shape = _shape(rest, scope, is_vector) if rest else ()
    require_one_reading(shape, *properties)
    kind_ = kinds.pop() if kinds else None
    below = heads[0].name.below
    is_family = below and not heads[1:] and any(noun.endswith("s") for noun in nouns)
    if is_family and below[-1].isalpha() and not scope.indices.keys() & set(below):
        raise NotationError(f"Say how far the index runs: add `, {below[-1]} = 1..n`.")
    are_sizes = all(head.name.stem in set("nmpqkNJK") and not head.name.scripts for head in heads)
    if properties == {"positive", "integer"} and are_sizes and not shape and not kind_:
        return [_add(head.name, (), t.Dimension(head.name.stem), scope) for head in heads]
    return [_letter(head.name, shape, kind_, properties, scope) for head in heads]


def _require_only(tokens: list[Token], harmless: set[str]) -> None:
    """Refuse a word that would change what is declared, as "squared" does before "entries"."""
    for token in tokens:
        is_word = re.fullmatch("[A-Za-z ]{3,}", token.text) and token.text not in v.GREEK
        if is_word and token.text not in harmless | _FILLERS:
            message = f"This declaration cannot say `{token.source}`."
            raise TextError(f"{message} Use a definition with `=`, or an `assume` line.", token)


def _shape(tokens: list[Token], scope: Scope, is_vector: bool) -> t.Shape:
    pieces: list[Token] = []
    for token in tokens:
        if re.fullmatch(r"[A-Za-z]?x[A-Za-z]?", token.text):  # nxp
            pieces += [token._replace(text=each, spaced=True) for each in token.text]
        elif re.fullmatch("[A-Za-z]{3,}", token.text) or token.text in v.GREEK:
            known = ", ".join(["random", "constant", *t.ENTRY_PROPERTIES, *t.MATRIX_PROPERTIES])
            message = f"A declaration cannot say `{token.source}`. Its words are: {known}."
            raise TextError(f"{message} Anything else goes in an `assume` line.", token)
        else:
            pieces.append(token)
    at = first_outside_brackets(pieces, {"x", r"\times", "by", "*"})
    if at is None and not is_vector:
        raise TextError(f"`{as_typed(tokens)}` is no shape. Declare letters {_ADVICE}.", tokens[0])
    shape = []
    for part in (pieces,) if at is None else (pieces[:at], pieces[at + 1 :]):
        part = part[part[:1] != [] and part[0].text == "-" :]  # n-by-p
        part = part[:-1] if part and part[-1].text == "-" else part
        if not part:
            raise TextError("A shape has two sizes, as in `n x p`.", tokens[0])
        syntax = scope.parse([part[0]._replace(spaced=True), *part[1:]])
        _declare_dimensions(syntax, scope)
        shape.append(sizes.as_size(Reader(scope).one(syntax)))
    return (*shape, sp.S.One)[:2]


def _letter(
    name: Name, shape: t.Shape, kind_: str | None, properties: frozenset[str], scope: Scope
) -> t.Written:
    own = [scope.indices[x] for x in dict.fromkeys(name.below) if x in scope.indices]
    if len(set(name.below)) < len(name.below) and own:
        raise NotationError("Give each index of a family its own letter, as in `w_ij`.")
    labels = [symbol for symbol in name.below if symbol not in scope.indices]
    spans = tuple(index.size for index in own)
    letter = t.Letter(_tex(name, labels), shape, kind_, properties, spans)  # type: ignore[arg-type]
    for adjective in properties & set(t.MATRIX_PROPERTIES):
        is_table = adjective == "symmetric" and len(spans) == 2 and spans[0] == spans[1]
        if not shape and not is_table:
            raise NotationError(f"Only a matrix is {adjective}. Give its shape, as in `n x n`.")
        t.Property(letter, adjective)  # refuses a matrix that is not square
    return _add(name, tuple(index.name for index in own), letter, scope)


def _defined(head: Head, tokens: list[Token], scope: Scope) -> t.Written:
    name, local = head.name, scope.copy() if head.arguments else scope
    typed = _parameters(head, local)
    scope.dummies |= local.dummies
    reader = Reader(local)
    reader.outside = set(name.below)
    body = sizes.finished(reader.one(local.parse(tokens)))
    scope.supports = local.supports
    name, typed = defined_on_data(name, head.arguments, typed, body, scope)
    parameters = tuple(map(_unsquared, typed))
    free = {index.name: index for index in free_indices(body)}
    is_plain = all(symbol.strip("\\'").isalnum() for symbol in name.below)
    indices = scope.indices | free if is_plain else {}
    own = tuple(indices[symbol] for symbol in dict.fromkeys(name.below) if symbol in indices)
    for index in loose_indices(body):
        if index.name not in name.below:
            raise NotationError(
                f"The right side changes with {index}, so the name needs that subscript too."
            )
    labels = [symbol for symbol in name.below if symbol not in indices]
    defined = t.Defined(_tex(name, labels), body, own, parameters)
    scope.squared |= {(defined, each) for each in parameters if each not in typed}
    return _add(name, tuple(index.name for index in own), defined, scope)


def _parameters(head: Head, scope: Scope) -> tuple[t.Written, ...]:
    """A function's arguments. One that is new is a number."""
    for item in head.arguments:
        name = only_name(item)
        if name and not name.below and not Reader(scope).named(name):
            letter = t.Letter(_tex(name, ()))
            scope.replaceable.add(_add(name, (), letter, scope))
            scope.dummies[name.stem] = letter
    parameters = Reader(scope).whole_letters(head.arguments)
    for parameter in parameters:
        if letter_of(_unsquared(parameter)) is None:
            raise NotationError(f"An argument is a declared letter, unlike {parameter}.")
    return parameters


def _unsquared(parameter: t.Written) -> t.Written:
    """A function of the square of a positive letter is kept as a function of that letter."""
    match parameter:
        case t.Power(t.Letter(properties=words) as base, power) if "positive" in words:
            return base if t.rational(power) == 2 else parameter
    return parameter


def _function(head: Head, is_density: bool, scope: Scope) -> t.Written:
    if not head.arguments:
        raise NotationError("Give the arguments, as in `let f(y; theta) be a density`.")
    function = t.Function(_tex(head.name, head.name.below), _parameters(head, scope), is_density)
    return _add(head.name, (), function, scope)


def _entries(name: Name, matrix: t.Written, scope: Scope) -> t.Written:
    symbols = [symbol for symbol in name.below if not symbol.isdigit()]
    if not symbols or not matrix.shape:
        raise NotationError("Name the rows of a matrix as in `let x_i be the rows of X`.")
    labels = tuple(symbol for symbol in name.below if symbol.isdigit())
    reader, tex = Reader(scope), _tex(name, labels)
    entry = reader.entry(matrix, symbols, tex)
    scope.indices = reader.free | scope.indices
    scope.add(name, Meaning(labels, matrix, tex))
    return entry


def _add(name: Name, own: tuple[str, ...], node: t.Written, scope: Scope) -> t.Written:
    pattern = tuple(own.index(x) if x in own else x for x in name.below)
    others = scope.meanings.get((name.stem, name.above), ())
    for other in (each.node for each in others if each.pattern == pattern and not each.entry_name):
        if other is not node and other not in scope.replaceable:
            raise NotationError(
                f"{node} has been declared already. Choose another name, or state a fact about it "
                "with `assume`."
            )
    partner = scope.lookup(name.stem, name.below, "" if name.above == "2" else "2")
    clashes = partner and partner.pattern == pattern and partner.node not in scope.replaceable
    if name.above in ("", "2") and partner and clashes:
        raise NotationError(f"{node} and {partner.node} cannot both be letters. Keep one.")
    for old in [each for each in others if each.is_hidden_by(pattern) and each.node is not node]:
        scope.redefine(old.node, node, is_whole=old.pattern == pattern)
    scope.learn(node)
    scope.add(name, Meaning(pattern, node))
    return node


def _tex(name: Name, labels: list[str] | tuple[str, ...]) -> str:
    return spelling(name.tex(labels, name.above))
