"""Syntax to statements: chains, properties, laws, and what they are stated for."""

from __future__ import annotations

from typing import NamedTuple

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.names import spelling
from lib.symbolic.syntax.text import sizes
from lib.symbolic.syntax.text.formulas import Reader
from lib.symbolic.syntax.text.grammar import (
    Syntax,
    at,
    fault,
    kind,
    leaves,
    spelled,
    terms_of,
    texts,
)
from lib.symbolic.syntax.text.limits import condition
from lib.symbolic.syntax.text.predicates import (
    described,
    distributed,
    distribution,
    finite_law,
    relation,
)
from lib.symbolic.syntax.text.scope import Scope
from lib.symbolic.syntax.text.tokens import Token
from lib.symbolic.syntax.walk import free_indices, letter_of


class Link(NamedTuple):
    """A statement, and where it begins. One that `continues` is a later link of a chain.

    After "if and only if", `back` has the statements on the right of it and those on the left.
    """

    statement: t.Statement
    line: int
    column: int
    continues: bool = False
    back: tuple[tuple[t.Statement, ...], ...] = ()


class Statements:
    """Reads lines in turn, and keeps the end of the last chain for the next line to continue."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.reader = Reader(scope)
        self.end: t.Written | None = None
        self.converging: t.Written | None = None  # what tends to the end, if that is a law
        self.limits: list[Syntax] = []  # a chain's `for`, which holds for its later lines
        self.is_linked = False  # whether the chain has a link yet, or only its first formula
        self.latest: tuple[t.Statement, ...] = ()  # what an "if and only if" would refer back to
        self.is_both_ways = False

    @property
    def is_waiting(self) -> bool:
        """Whether a formula stands alone, with no relation after it yet."""
        return self.end is not None and not self.is_linked

    def read(self, tokens: list[Token], as_assumption: bool = False) -> list[Link]:
        parts = self.scope.parse(tokens, "line").children
        groups: list[tuple[list[Syntax], list[Syntax]]] = [([], [])]  # clauses, and their limits
        joints, is_limit = [""], False
        for part in parts:
            if kind(part) == "FOR":
                is_limit = True
            elif kind(part) in ("SO", "SEMICOLON"):
                if as_assumption and kind(part) == "SO":
                    raise fault("Put what follows from an assumption on a line of its own.", part)
                groups.append(([], []))
                joints.append(part)
                is_limit = False
            elif kind(part) not in ("COMMA", "AND"):
                groups[-1][is_limit or self._is_limit(part, groups[-1][0])].append(part)
        links = []
        for joint, (clauses, limits) in zip(joints, groups, strict=True):
            self.is_both_ways |= joint == "iff"
            if found := self._group(clauses, limits):
                stated = tuple(link.statement for link in found)
                found[-1] = found[-1]._replace(back=(stated, self.latest) * self.is_both_ways)
                self.latest, self.is_both_ways = stated, False
            links += found
        return links

    def _group(self, clauses: list[Syntax], limits: list[Syntax]) -> list[Link]:
        if limits and not clauses:
            raise fault("Put `for` after the statement: `a_i = 0 for all i`.", limits[0])
        if clauses and (finite := finite_law(Reader(self.scope), clauses)):
            return [Link(law, *_place(clauses[0])) for law in finite]
        return [x for each in clauses for x in self._limited(each, limits, each is clauses[-1])]

    def _is_limit(self, clause: Syntax, before: list[Syntax]) -> bool:
        """A range or an i != j after a statement limits it, even without `for`."""
        written = texts(clause)
        is_comparison = len(written) == 3 and written[0] in self.scope.indices.keys() | set("ijk")
        is_comparison = is_comparison and not self.reader.is_declared(written[0])
        return bool(before) and (kind(clause) == "range" or is_comparison)

    def _limited(self, clause: Syntax, limits: list[Syntax], is_last: bool) -> list[Link]:
        if kind(clause) != "chain" or kind(clause.children[0]) == "subject":
            if self.is_waiting:
                message = "The formula above says nothing. Join this line to it with `=`."
                raise fault(message, clause)
            self.reader, self.end, self.is_linked = Reader(self.scope), None, False
            self.limits = []
        self.limits = limits = limits or self.limits
        reader, state = self.reader, (self.end, self.is_linked)
        with at(clause):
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
            named = [*over, *free_indices(*own)]
            if named := [x for x in dict.fromkeys(named) if own or not isinstance(x, t.Index)]:
                link = link._replace(statement=t.ForAll(link.statement, tuple(named), tuple(own)))
            result.append(link)
        if result and not is_last and conditions and not own:
            return links
        return result

    def _limits(self, limits: list[Syntax]) -> tuple[list[t.Written], list[t.Relation]]:
        reader, over, conditions = self.reader, list[t.Written](), list[t.Relation]()
        for limit in limits:
            is_plain = kind(limit) in ("bare", "chain", "range")
            if not is_plain or kind(limit.children[0]) != "subject":
                raise fault("After `for` come letters or indices, as in `for i != j`.", limit)
            *items, last = terms_of(limit.children[0].children[0])
            is_real = _is_any_real(limit)
            is_whole = kind(limit) == "bare" or is_real
            if kind(limit) == "chain" and not is_whole:
                sides = [spelled(x) for x in (last, *limit.children[2::2])]
                if reader.is_declared(sides[0]) or not sides[0].strip("'").isalpha():
                    raise fault("State a condition on letters in an `assume` line above.", limit)
                signs = map(str, limit.children[1::2])
                conditions += map(condition, [reader] * len(sides), sides, signs, sides[1:])
            for item in [*items, *[last] * is_whole]:
                symbol = spelled(item)
                is_known = reader.is_index(symbol) or reader.is_declared(symbol)
                if symbol in "ijk" and not is_known:
                    continue
                (letter,) = reader.whole_letters([item])
                if not isinstance(letter, t.Index | t.Dimension) and letter_of(letter) is None:
                    raise fault(f"`for all` takes declared letters, unlike {letter}.", item)
                if is_real:
                    _require_any_real(letter, item)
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
                statements = [relation("->p", reader.one(parts[-3]), reader.one(parts[-1]))]
            case "optimum":
                statements = [self._optimum(parts)]
            case "law":
                statements = distributed(reader, parts)
            case _:
                statements = described(reader, parts)
        return [Link(sizes.finished(x), *_place(clause)) for x in statements]  # type: ignore[arg-type]

    def _single(self, subject: Syntax) -> t.Written:
        first, *others = terms_of(subject.children[0])
        if others or subject.children[1:]:
            raise fault("One formula belongs here. A bar for 'given' goes in `E[y | X]`.", subject)
        return self.reader.one(first)

    def _chain(self, parts: list[Syntax]) -> list[Link]:
        reader, start = self.reader, parts[0]
        if kind(start) == "subject":
            subject, *parts = parts
            items = terms_of(subject.children[0])
            if parts[0] == r"\perp" and len(parts) == 2:
                if items[1:]:
                    raise fault("State independence as `x, y independent`, or of one pair.", start)
                outcomes = reader.whole_letters([*items, parts[1]])
                if outcomes[0].rows == outcomes[1].rows != 1:
                    advice = "Type `a, b independent` or, for orthogonal columns, `a'b = 0`."
                    raise fault(f"Between vectors, this sign has two readings. {advice}", parts[0])
                return [Link(t.Independent(outcomes), *_place(start))]
            if items[1:] and len(parts) == 2 and not subject.children[1:]:  # a, b > 0
                sign, right = parts[0], reader.one(parts[1])
                return [Link(relation(sign, reader.one(x), right), *_place(x)) for x in items]
            self.end = self._single(subject)
        elif self.end is None:
            raise fault(f"`{start}` continues a chain, but there is no formula above it.", start)
        links: list[Link] = []
        for sign, side in zip(parts[::2], parts[1::2], strict=True):
            with at(side):
                # A law that equals a limit is a limit too, and that is how it is checked.
                is_again = sign == "=" and isinstance(self.end, t.Distribution)
                is_law = is_again or sign == "->d"
                law = distribution(reader, side, is_limit=True) if is_law else None
                if is_again and law and self.converging is not None:
                    claim, self.is_linked = relation("->d", self.converging, law), False
                else:
                    claim = relation(sign, self.end, law or reader.one(side))
                self.converging = claim.lhs if law else None
            *_, before = leaves(start if not links else parts[2 * len(links) - 1])
            place = start if not links and before.line == sign.line else sign
            links.append(Link(claim, *_place(place), self.is_linked))
            self.end, self.is_linked = claim.rhs, True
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
            if _is_any_real(within):
                letter = within.children[0]
                _require_any_real(self.reader.one(letter), letter)
        over = self.reader.one(letter)
        if not isinstance(over, t.Letter):
            raise fault(f"Optimise over a declared letter, unlike {over}.", letter)
        return t.Optimum(self.reader.one(objective), over, self._single(subject), "max" in verb)


def ranges(reader: Reader, clause: Syntax) -> dict[str, t.Index]:
    """The indices of ``i, j = 1..n``."""
    subject, sign, start, _, end = clause.children
    if sign not in ("=", r"\in") or texts(start) != ["1"]:
        raise fault("An index runs from 1, as in `i = 1..n`.", clause)
    size = sizes.as_size(reader.one(end))
    names = [spelled(item) for item in terms_of(subject.children[0])]
    if not all(name.strip("\\'").isalpha() for name in names):
        raise fault("An index is one letter, as in `i = 1..n`.", clause)
    return {name: t.Index(spelling(name), size) for name in names}


def _is_any_real(comparison: Syntax) -> bool:
    r"""Whether it ends in \in R or \in R^p, and not in a part of that, such as R_+."""
    typed = texts(*comparison.children[1:])
    return typed[:2] == [r"\in", "R"] and typed[2:3] in ([], ["^"]) and not {*"+-_*"} & {*typed}


def _require_any_real(letter: t.Written, place: Syntax) -> None:
    if properties := sorted(getattr(letter, "properties", ())):
        message = f"{letter} was declared {properties[0]}, so it cannot take every real value."
        raise fault(f"{message} Leave out the set, or use another letter.", place)


def _place(syntax: Syntax) -> tuple[int, int]:
    first = next(leaves(syntax))
    return first.line or 1, first.column or 1
