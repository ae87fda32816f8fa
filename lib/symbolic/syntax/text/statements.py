"""Syntax to statements: chains, properties, laws, and what they are stated for."""

from __future__ import annotations

from typing import NamedTuple

import sympy as sp

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.names import spelling
from lib.symbolic.syntax.text import sizes
from lib.symbolic.syntax.text.formulas import Reader
from lib.symbolic.syntax.text.grammar import (
    Syntax,
    factors_of,
    fault,
    is_bracket,
    kind,
    leaves,
    parse,
    texts,
)
from lib.symbolic.syntax.text.lexer import terminals
from lib.symbolic.syntax.text.limits import condition
from lib.symbolic.syntax.text.scope import Scope, name_of
from lib.symbolic.syntax.text.tokens import Token
from lib.symbolic.syntax.text.vocabulary import LAWS
from lib.symbolic.syntax.walk import free_indices, letter_of

_SIGNS = {r"\succ": ">", r"\prec": "<"}
_FAMILIES = LAWS | {"N": "normal", "U": "uniform", r"\Gamma": "gamma", r"\chi": "chi-squared"}


class Link(NamedTuple):
    """A statement, and where it begins. One that `continues` is a later link of a chain."""

    statement: t.Statement
    line: int
    column: int
    continues: bool = False


class Statements:
    """Reads lines in turn, and keeps the end of the last chain for the next line to continue."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.reader = Reader(scope)
        self.end: t.Written | None = None
        self.limits: list[Syntax] = []  # a chain's `for`, which holds for its later lines
        self.is_linked = False  # whether the chain has a link yet, or only its first formula

    @property
    def is_waiting(self) -> bool:
        """Whether a formula stands alone, with no relation after it yet."""
        return self.end is not None and not self.is_linked

    def read(self, tokens: list[Token], as_assumption: bool = False) -> list[Link]:
        parts = parse(terminals(tokens, self.scope.known), "line").children
        groups: list[tuple[list[Syntax], list[Syntax]]] = [([], [])]  # clauses, and their limits
        is_limit = False
        for part in parts:
            if kind(part) == "FOR":
                is_limit = True
            elif kind(part) in ("SO", "SEMICOLON"):
                if as_assumption and kind(part) == "SO":
                    raise fault("Put what follows from an assumption on a line of its own.", part)
                groups.append(([], []))
                is_limit = False
            elif kind(part) not in ("COMMA", "AND"):
                groups[-1][is_limit or self._is_limit(part, groups[-1][0])].append(part)
        links = []
        for clauses, limits in groups:
            if limits and not clauses:
                raise fault("Put `for` after the statement: `a_i = 0 for all i`.", limits[0])
            finite = self._finite_law(clauses) if clauses else []
            for clause in [] if finite else clauses:
                links += self._limited(clause, limits, clause is clauses[-1])
            links += finite
        return links

    def _is_limit(self, clause: Syntax, before: list[Syntax]) -> bool:
        """A range or an i != j after a statement limits it, even without `for`."""
        written = texts(clause)
        is_comparison = len(written) == 3 and written[0] in self.scope.indices.keys() | set("ijk")
        is_comparison = is_comparison and not self.reader.is_declared(written[0])
        return bool(before) and (kind(clause) == "range" or is_comparison)

    def _limited(self, clause: Syntax, limits: list[Syntax], is_last: bool) -> list[Link]:
        if kind(clause) != "chain" or kind(clause.children[0]) == "subject":
            if self.is_waiting:
                raise fault(
                    "The formula above says nothing. Join this line to it with `=`.", clause
                )
            self.reader, self.end, self.is_linked = Reader(self.scope), None, False
            self.limits = []
        self.limits = limits = limits or self.limits
        reader, state = self.reader, (self.end, self.is_linked)
        with reader.at(clause):
            for limit in (each for each in limits if kind(each) == "range"):
                reader.free |= ranges(reader, limit)
            links = self._clause(clause)
            if later := reader.paired & reader.free.keys() - reader.outside:
                reader.outside |= later  # so the j of a sum over k != j does not run after all
                self.end, self.is_linked = state
                links = self._clause(clause)
            over, conditions = self._limits(limits)
        result = []
        for link in links:
            free = free_indices(link.statement)
            own = [x for x in conditions if is_last or set(free_indices(x)) <= set(free)]
            named = [*over, *(index for each in own for index in free_indices(each))]
            if named := [x for x in dict.fromkeys(named) if own or not isinstance(x, t.Index)]:
                link = link._replace(statement=t.ForAll(link.statement, tuple(named), tuple(own)))
            result.append(link)
        if result and not is_last and conditions and not own:
            return links
        return result

    def _limits(self, limits: list[Syntax]) -> tuple[list[t.Written], list[t.Relation]]:
        reader, over, conditions = self.reader, list[t.Written](), []
        for limit in limits:
            if (
                kind(limit) not in ("bare", "chain", "range")
                or kind(limit.children[0]) != "subject"
            ):
                raise fault("After `for` come letters or indices, as in `for i != j`.", limit)
            *items, last = _terms(limit.children[0].children[0])
            is_whole = kind(limit) == "bare" or texts(*limit.children[1:])[:2] == [r"\in", "R"]
            if kind(limit) == "chain" and not is_whole:
                sides = ["".join(texts(x)) for x in (last, *limit.children[2::2])]
                if reader.is_declared(sides[0]) or not sides[0].strip("'").isalpha():
                    raise fault("State a condition on letters in an `assume` line above.", limit)
                signs = map(str, limit.children[1::2])
                conditions += map(condition, [reader] * len(sides), sides, signs, sides[1:])
            for item in [*items, *[last] * is_whole]:
                symbol = "".join(texts(item))
                if (
                    symbol in "ijk"
                    and not reader.is_index(symbol)
                    and not reader.is_declared(symbol)
                ):
                    continue
                (letter,) = reader.whole_letters([item])
                if not isinstance(letter, t.Index | t.Dimension) and letter_of(letter) is None:
                    raise fault(f"`for all` takes declared letters, unlike {letter}.", item)
                over += [] if isinstance(letter, t.Dimension) else [letter]
        return over, conditions

    def _clause(self, clause: Syntax) -> list[Link]:
        parts, reader = clause.children, self.reader
        statements: list[t.Statement]
        match kind(clause):
            case "chain":
                return self._chain(parts)
            case "bare":
                self.end = self._single(parts[0])
                return []
            case "range":
                raise NotationError("A range goes after a statement or a declaration.")
            case "regularity":
                statements = [t.Regularity()]
            case "plim":
                if parts[-2] != "=" or len(parts[-3].children) > 1:
                    raise NotationError("Write a limit as `plim(a) = b`, or `a ->p b`.")
                statements = [_relation("->p", reader.one(parts[-3]), reader.one(parts[-1]))]
            case "optimum":
                statements = [self._optimum(parts)]
            case "law":
                statements = self._law(parts)
            case _:
                statements = self._described(parts)
        return [Link(sizes.finished(x), *_place(clause)) for x in statements]  # type: ignore[arg-type]

    def _single(self, subject: Syntax) -> t.Written:
        first, *others = _terms(subject.children[0])
        if others or subject.children[1:]:
            raise fault("One formula belongs here. A bar for 'given' goes in `E[y | X]`.", subject)
        return self.reader.one(first)

    def _chain(self, parts: list[Syntax]) -> list[Link]:
        reader, start = self.reader, parts[0]
        if kind(start) == "subject":
            subject, *parts = parts
            items = _terms(subject.children[0])
            if parts[0] == r"\perp" and len(parts) == 2:
                outcomes = reader.whole_letters([*items, parts[1]])
                return [Link(t.Independent(outcomes), *_place(start))]
            if items[1:] and len(parts) == 2 and not subject.children[1:]:  # a, b > 0
                sign, right = parts[0], reader.one(parts[1])
                return [Link(_relation(sign, reader.one(x), right), *_place(x)) for x in items]
            self.end = self._single(subject)
        elif self.end is None:
            raise fault(f"`{start}` continues a chain, but there is no formula above it.", start)
        links = []
        for sign, side in zip(parts[::2], parts[1::2], strict=True):
            with reader.at(side):
                law = self._distribution(side, is_limit=True) if sign == "->d" else None
                relation = _relation(sign, self.end, law or reader.one(side))
            *_, before = leaves(start if not links else parts[2 * len(links) - 1])
            place = start if not links and before.line == sign.line else sign
            links.append(Link(relation, *_place(place), self.is_linked))
            self.end, self.is_linked = relation.rhs, True
        return links

    def _optimum(self, parts: list[Syntax]) -> t.Statement:
        if kind(parts[2]) == "ARGUMENT":
            subject, sign, verb, script, objective = parts
            letter = script.children[-1]
            if sign != "=" or kind(letter) != "braces":
                raise NotationError("Write this as `b = argmax_c f`.")
        else:
            subject, verb, objective, _, letter = parts
        for within in letter.find_data("comparison"):
            if texts(*within.children[1:])[:2] == [r"\in", "R"]:
                letter = within.children[0]
        over = self.reader.one(letter)
        if not isinstance(over, t.Letter):
            raise fault(f"Optimise over a declared letter, unlike {over}.", letter)
        return t.Optimum(self.reader.one(objective), over, self._single(subject), "max" in verb)

    def _subject(self, subject: Syntax) -> tuple[list[Syntax], bool, tuple[t.Written, ...]]:
        """The things spoken of, whether they are in one bracket, and what is given."""
        items, factors = _terms(subject.children[0]), factors_of(subject.children[0])
        is_tuple = len(factors) == 1 and is_bracket(factors[0], r"(\{") and not items[1:]
        if is_tuple:
            items = self.reader.items(factors[0].children[0])[0][0]
        given = _terms(subject.children[2]) if subject.children[1:] else []
        return items, is_tuple, self.reader.whole_letters(given)

    def _described(self, parts: list[Syntax]) -> list[t.Statement]:
        reader, statements = self.reader, list[t.Statement]()
        items, is_tuple, given = self._subject(parts[0])
        others = reader.whole_letters(_terms(parts[-1])) if kind(parts[-1]) == "terms" else ()
        is_of = bool(others) and kind(parts[-2]) == "OF"
        given += () if is_of else others
        for adjective in (str(each) for each in parts if kind(each) == "ADJECTIVE"):
            if adjective not in ("iid", "independent"):
                if given or is_of:
                    raise NotationError(f"Nothing follows `{adjective}`. Start a new line.")
                statements += [t.Property(reader.one(item), adjective) for item in items]
                continue
            outcomes = reader.whole_letters(items)
            if adjective == "independent" and (is_of or (items[1:] and not is_tuple)):
                if given or (is_of and (items[1:] or others[1:])):
                    raise NotationError(
                        "State independence as `x, y independent`, with no condition."
                    )
                statements.append(t.Independent(outcomes + others))
            elif is_of or not all(free_indices(each) for each in outcomes):
                raise NotationError(
                    f"`{adjective}` is said of draws with an index: `y_i {adjective}`."
                )
            else:
                statements.append(t.Draws(outcomes, adjective == "iid", given))
        return statements

    def _law(self, parts: list[Syntax]) -> list[t.Statement]:
        items, is_tuple, given = self._subject(parts[0])
        words = {str(each) for each in parts if kind(each) == "ADJECTIVE"}
        side = next(each for each in parts if kind(each) == "sum")
        factors = factors_of(side)
        if "iid" in words and len(factors) == 1 and is_bracket(factors[0]) and not items[1:]:
            return self._two_moments(self.reader.one(items[0]), factors[0], given)
        law = self._distribution(side)
        if law is None or words - {"iid", "independent"} or (is_tuple and items[1:]):
            names = ", ".join(sorted({name.capitalize() for name in LAWS.values()}))
            raise NotationError(f"Write a law as in `y ~ N(mean, variance)`. The laws are {names}.")
        outcomes = tuple(map(self.reader.one, items))
        statements: list[t.Statement] = []
        for outcome in outcomes:
            is_drawn = bool(words and free_indices(outcome))
            parameters = law.parameters
            if law.family == "normal" and sizes.OPEN in parameters[1].shape:
                parameters = (parameters[0], sizes.sized(parameters[1], outcome.rows))
            fitted = t.Distribution(law.family, parameters)
            statements.append(t.Distributed(outcome, fitted, given, is_drawn))
            statements += [t.Draws((outcome,), True, given)] * (is_drawn and "iid" in words)
        return statements + [t.Independent(outcomes)] * bool(words and outcomes[1:])

    def _two_moments(
        self, outcome: t.Written, pair: Syntax, given: tuple[t.Written, ...]
    ) -> list[t.Statement]:
        """What y_i ~ iid(m, v) says."""
        values = self.reader.arguments(pair.children[0])
        if len(values) != 2 or not free_indices(outcome):
            raise NotationError("Write this as `y_i ~ iid(mean, variance)`.")
        moments = (t.Moment("E", (outcome,), given), t.Moment("V", (outcome,), given))
        return [t.Draws((outcome,), True, given), *map(_relation, "==", moments, values)]

    def _distribution(self, side: Syntax, is_limit: bool = False) -> t.Distribution | None:
        reader, factors = self.reader, factors_of(side)
        head = texts(*factors[:1])
        family = _FAMILIES.get(head[0]) if head else None
        if family == "chi-squared" and not factors[1:] and (name := name_of(factors[0])):
            lowered = [x.children[1] for x in name.scripts if x.children[0] == "_"]
            return t.Distribution(family, tuple(map(reader.one, lowered)))
        if family and len(factors) == 2 and is_bracket(factors[1]):
            parameters = reader.arguments(factors[1].children[0])
            if family == "normal" and len(parameters) == 2 and parameters[0].shape:
                parameters[1] = sizes.sized(parameters[1], parameters[0].rows)
            return t.Distribution(family, tuple(parameters))
        name = name_of(factors[0]) if factors and not is_limit else None
        meaning = name and self.scope.lookup(name.stem, name.below)
        if meaning and getattr(meaning.node, "is_density", False):
            return t.Distribution("density", (reader.one(side),))
        return None

    def _finite_law(self, clauses: list[Syntax]) -> list[Link]:
        """The law that Pr(y = a) = p, Pr(y = b) = q, ... spells out."""
        reader, events, parameters = Reader(self.scope), set(), []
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
        if len(events) > 1 or sp.cancel(sum(each.expr for each in parameters[1::2])) != 1:
            return []
        (outcome, condition), law = events.pop(), t.Distribution("finite", tuple(parameters))
        return [Link(t.Distributed(outcome, law, condition), *_place(clauses[0]))]


def ranges(reader: Reader, clause: Syntax) -> dict[str, t.Index]:
    """The indices of ``i, j = 1..n``."""
    subject, sign, start, _, end = clause.children
    if sign not in ("=", r"\in") or texts(start) != ["1"]:
        raise fault("An index runs from 1, as in `i = 1..n`.", clause)
    size = sizes.as_size(reader.one(end))
    names = ["".join(texts(item)) for item in _terms(subject.children[0])]
    if not all(name.strip("\\'").isalpha() for name in names):
        raise fault("An index is one letter, as in `i = 1..n`.", clause)
    return {name: t.Index(spelling(name), size) for name in names}


def _relation(sign: str, left: t.Written, right: t.Written) -> t.Relation:
    if sign in (r"\in", r"\perp"):
        raise NotationError(f"`{sign}` cannot be checked here. Use an equation or an inequality.")
    if isinstance(right, t.Distribution) and sizes.OPEN in right.shape:
        mean, variance = right.parameters
        right = t.Distribution(right.family, (mean, sizes.sized(variance, left.rows)))
    relation = t.Relation(_SIGNS.get(sign, str(sign)), *sizes.matched(left, right))  # type: ignore[arg-type]
    sizes.finished(relation)
    return relation


def _terms(terms: Syntax) -> list[Syntax]:
    return terms.children[::2]


def _place(syntax: Syntax) -> tuple[int, int]:
    first = next(leaves(syntax))
    return first.line or 1, first.column or 1
