"""The letters that a text may use, and how a name in the text is matched to one."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from functools import cache
from itertools import product
from typing import NamedTuple

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text.grammar import Syntax, factors_of, kind, parse, spelled, texts
from lib.symbolic.syntax.text.lexer import terminals
from lib.symbolic.syntax.text.macros import Macro
from lib.symbolic.syntax.text.tokens import Token, tokens
from lib.symbolic.syntax.walk import find, letters, walk

# The arguments of a function: a letter and its number of indices for data, and None for the rest.
Form = tuple[tuple[str, int] | None, ...]
Support = tuple[t.Written, str]  # the outcome of a density, and what it must be


class Name(NamedTuple):
    """A letter with its accents, the symbols of its subscript, and the scripts that follow."""

    stem: str
    below: tuple[str, ...]
    scripts: tuple[Syntax, ...]  # subscripts included

    @property
    def others(self) -> list[Syntax]:
        return [script for script in self.scripts if script_kind(script) != "LOWERED"]

    @property
    def above(self) -> str:
        """The first superscript or prime, which may be part of the name."""
        primes = spelled(*self.others)
        if set(primes) <= {"'"}:
            return primes
        return re.sub(r"^\((\(.*\))\)$", r"\1", spelled(self.others[0]).lstrip("^"))

    def lowered(self) -> Name | None:
        """The name x_{ij}, if this one is x_j^{(i)}."""
        if not (index := re.fullmatch(r"\(([a-z]|\d+)\)", self.above)):
            return None
        scripts = tuple(each for each in self.scripts if each is not self.others[0])
        return Name(self.stem, (index[1], *self.below), scripts)

    def tex(self, below: Iterable[str], above: str = "") -> str:
        lowered = " ".join(below)
        if (word := lowered.replace(" ", "")).isalpha() and len(word) > 2:
            lowered = rf"\mathrm{{{word}}}"
        above = rf"\mathrm{{{above}}}" if above.isalpha() and above[1:] else above
        raised = above if set(above) <= {"'"} else f"^{{{above}}}"
        stem = rf"\mathrm{{{self.stem}}}" if self.stem.isalpha() and self.stem[1:] else self.stem
        return stem + (lowered and f"_{{{lowered}}}") + raised


class Meaning(NamedTuple):
    """What a name stands for. In the pattern of its subscript, a number marks a place."""

    pattern: tuple[str | int, ...]
    node: t.Written
    entry_name: str | None = None  # set if the name is for the rows or entries of the node
    outdated: t.Written | None = None  # a letter in the node that now means something else

    def is_hidden_by(self, pattern: tuple[str | int, ...]) -> bool:
        """Whether a new name takes the place of this one or, as Y_i does for Y, of its entries."""
        start, more = pattern[: len(self.pattern)], pattern[len(self.pattern) :]
        are_entries = bool(self.node.shape) and all(isinstance(each, int) for each in more)
        return not self.entry_name and start == self.pattern and (not more or are_entries)


def script_kind(script: Syntax) -> str:
    return kind(script.children[0])


def name_of(factor: Syntax) -> Name | None:
    """The name that a factor starts with, if it starts with one."""
    if kind(factor) != "factor":
        return None
    atom, *scripts = factor.children
    if kind(atom) == "LETTER":
        stem = str(atom)
    elif kind(atom) == "braces" or (kind(atom) == "command" and _is_accent(atom.children[0])):
        accent, braces = ("", atom) if kind(atom) == "braces" else atom.children
        inner = only_name(braces)
        if inner and (not inner.others or (accent == r"\hat" and inner.above == "2")):
            stem = f"{accent}{{{inner.stem}}}" if accent else inner.stem
            scripts = [*inner.scripts, *scripts]
        elif accent:
            stem = f"{accent}{{{' '.join(texts(braces))}}}"
        elif inner and scripts and script_kind(scripts[0]) == "LOWERED":
            stem, scripts = inner.stem, [*inner.scripts, *scripts]
        else:
            return None
    else:
        return None
    for suffix in (each for each in scripts if script_kind(each) == "SUFFIX"):
        stem = f"{suffix.children[0]}{{{stem}}}"
    scripts = [each for each in scripts if script_kind(each) != "SUFFIX"]
    lowered = [each.children[1] for each in scripts if script_kind(each) == "LOWERED"]
    return Name(stem, tuple(x for each in lowered for x in symbols(each)), tuple(scripts))


def only_name(syntax: Syntax) -> Name | None:
    """The name that is all that a sum, or some brackets, hold."""
    factors = factors_of(syntax)
    return name_of(factors[0]) if len(factors) == 1 else None


def _is_accent(command: str) -> bool:
    return command not in (r"\sqrt", r"\frac", r"\binom")


def symbols(subscript: Syntax) -> list[str]:
    """The symbols of a subscript. Without commas, 12 is two of them."""
    found: list[str] = []
    written = texts(subscript)
    for before, text in zip(["", *written], written, strict=False):
        if found and ("_" in (before, text) or text == "'"):
            found[-1] += text
        elif text != ",":
            is_whole = text[0] == "\\" or (text.isdigit() and "," in written)
            found += [text] if is_whole else text
    return found


class Scope:
    """The letters that are known, starting with all those in some formulas."""

    def __init__(self, formulas: Iterable[t.Written] = ()) -> None:
        self.meanings: dict[tuple[str, str], list[Meaning]] = defaultdict(list)
        self.indices: dict[str, t.Index] = {}
        self.known: set[str] = set()  # for the lexer: each letter, and each subscript after a _
        self.replaceable: set[t.Written] = set()  # letters that `let` may give a new meaning
        self.squared: set[tuple[t.Written, t.Written]] = set()  # (f, sigma) for an f(sigma^2)
        self.governs: set[tuple[t.Written, t.Written]] = set()  # (a parameter, its law's outcome)
        self.dummies: dict[str, t.Written] = {}  # the z of `let g(z)`, if it was not declared
        self.raised: set[str] = set()  # letters that were declared as x^{(i)}
        self.observed: dict[tuple[str, tuple[str, ...]], tuple[Form, ...]] = {}  # as in f(y_i; b)
        self.supports: dict[t.Written, Support] = {}  # for the formula of each named density
        self.macros: dict[str, Macro] = {}
        formulas = list(formulas)
        for node in walk(*formulas):
            self.learn(node)
        self.learn_laws(*formulas)
        laws = {moment.law for moment in find(t.Moment, *formulas)}
        self.law = laws.pop() if len(laws) == 1 else None  # that E and Var are taken under

    def copy(self) -> Scope:
        other = Scope()
        vars(other).update({key: copy(x) for key, x in vars(self).items() if key != "law"})
        other.meanings.update({key: list(each) for key, each in self.meanings.items()})
        other.law = self.law
        return other

    def parse(self, tokens: Iterable[Token], start: str = "inside") -> Syntax:
        """The syntax of some tokens, whose words are split into the letters that are known."""
        return parse(terminals(tokens, self.known), start)

    def learn_laws(self, *assumed: t.Written) -> None:
        """Take in the parameters and densities of any laws, which may then stand under an E."""
        for law in (each for each in assumed if isinstance(each, t.Distributed)):
            own = letters(law.distribution) - letters(law.outcome, *law.given)
            names = [each for each in own if each.kind != "random"]
            densities = [each for each in law.distribution.parameters if type(each) is t.Function]
            self.governs.update(product([*names, *densities], letters(law.outcome)))

    def include(self, other: Scope) -> None:
        """Add the letters of a `use` line, which a `let` may then declare afresh."""
        for key, meanings in other.meanings.items():
            for new in meanings:
                if (old := self.lookup(key[0], tuple(map(str, new.pattern)), key[1])) is None:
                    self.replaceable.add(new.node)
                elif old.pattern == new.pattern and old.node is not new.node:
                    raise NotationError(f"{old.node} has another meaning above. Put `use` first.")
            self.meanings[key] += meanings
        self.indices |= other.indices
        self.known |= other.known

    def redefine(self, old: t.Written, new: t.Written, is_whole: bool) -> None:
        """Make the letters of a `use` line follow a new meaning of one of them, where they can.

        Any other letter that rests on the old meaning is refused from now on.
        """

        @cache
        def following(x: t.Written) -> t.Written:
            return new if x is old else x.map(following)

        if old in self.dummies.values():
            return
        arguments = [getattr(each, "parameters", ()) for each in (old, new)]
        fits = is_whole and old.sizes == new.sizes and arguments[0] == arguments[1]
        fits &= not isinstance(old, t.Dimension)
        for meanings in self.meanings.values():
            for k, meaning in enumerate(meanings):
                if not _rests_on(node := meaning.node, old) or (
                    node is old and not meaning.entry_name
                ):
                    continue
                is_argument = old in getattr(node, "parameters", ()) and type(new) is not t.Letter
                is_circular = node is not old and node in {*walk(new)}
                if fits and node in self.replaceable and not is_argument and not is_circular:
                    meanings[k] = meaning._replace(node=following(node))
                else:
                    meanings[k] = meaning._replace(outdated=old)
                if meanings[k].node is not new:
                    self.replaceable.add(meanings[k].node)

    def learn(self, node: t.Written) -> None:
        """Take in the name of a node, and the dimensions of its shape."""
        for size in node.sizes:
            for symbol in size.free_symbols:
                self.learn(t.Dimension(symbol.name))
        name = name_in(getattr(node, "name", None) or "")
        if isinstance(node, t.Index) and name:
            self.indices.setdefault(name.stem + name.above, node)
        elif isinstance(node, t.Entry) and name:
            self.add(name, Meaning(name.below, node.matrix, node.name))
        elif name:
            places = range(len(node.ranges))
            self.add(name, Meaning((*name.below, *places), node))

    def add(self, name: Name, meaning: Meaning) -> None:
        """Give a name a meaning, in place of any that it had."""
        meanings = self.meanings[name.stem, name.above]
        meanings[:] = [meaning, *(each for each in meanings if not _replaces(meaning, each))]
        self.known.add(name.stem.rstrip("}").rpartition("{")[2])
        self.known.add("_" + "".join(each for each in meaning.pattern if isinstance(each, str)))

    def lookup(self, stem: str, below: tuple[str, ...], above: str = "") -> Meaning | None:
        """The meaning that accounts for most of a subscript. What is left picks an entry."""
        fitting = [
            meaning
            for meaning in self.meanings.get((stem, above), ())
            if _fits(meaning.pattern, below) and (below or not meaning.entry_name)
            if not below[len(meaning.pattern) :] or _takes_more(meaning, below)
        ]
        return max(fitting, key=_closeness, default=None)

    def letters(self) -> list[t.Written]:
        """Each known letter, for a message."""
        return [
            t.Letter(meaning.entry_name) if meaning.entry_name else meaning.node
            for meanings in self.meanings.values()
            for meaning in meanings
        ]


def _rests_on(node: t.Written, letter: t.Written) -> bool:
    if isinstance(letter, t.Dimension):
        return any(size.has(t.size_symbol(letter)) for x in walk(node) for size in x.sizes)
    return letter in {*walk(node)}


def _replaces(new: Meaning, old: Meaning) -> bool:
    """A matrix keeps its name when its rows are given the same one."""
    are_rows = new.node is old.node and new.entry_name != old.entry_name
    return new.pattern == old.pattern and not are_rows


def _fits(pattern: tuple[str | int, ...], below: tuple[str, ...]) -> bool:
    places: dict[int, str] = {}
    return len(pattern) <= len(below) and all(
        symbol == (each if isinstance(each, str) else places.setdefault(each, symbol))
        for each, symbol in zip(pattern, below, strict=False)
    )


def _takes_more(meaning: Meaning, below: tuple[str, ...]) -> bool:
    is_long_number = "".join(below).isdigit() and meaning.pattern == (0,)
    return bool(meaning.node.shape or is_long_number or isinstance(meaning.node, t.Function))


def _closeness(meaning: Meaning) -> tuple[int, int, bool]:
    literal = sum(isinstance(each, str) for each in meaning.pattern)
    return literal, len(meaning.pattern), bool(meaning.entry_name)


def name_in(tex: str) -> Name | None:
    """The name that some LaTeX spells, or None if it is more than a letter with scripts."""
    try:
        return only_name(parse(terminals(tokens(tex), None), "inside"))
    except NotationError:
        return None
