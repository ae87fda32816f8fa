"""What is written under and over a sum: which indices run, how far, and on what conditions."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text.grammar import Syntax, factors_of, is_bracket, kind, spelled, texts
from lib.symbolic.syntax.text.scope import script_kind, symbols
from lib.symbolic.syntax.text.sizes import as_size
from lib.symbolic.syntax.walk import free_indices, fresh_index

if TYPE_CHECKING:
    from lib.symbolic.syntax.text.formulas import Reader

_ADVICE = r"Write the limits as in `sum_i`, `sum_{i=1}^n`, `sum_{j<k}` or `sum_{k != j}`."


def summed_symbol(sign: Syntax) -> str:
    """The first index under a sign, or nothing."""
    below = _script(sign, "LOWERED")
    return next((x for x in texts(below) if x != "("), "") if below else ""


def _script(sign: Syntax, which: str) -> Syntax | None:
    scripts = [each.children[-1] for each in sign.children[1:] if script_kind(each) == which]
    factors = factors_of(scripts[0]) if scripts else []
    if len(factors) == 1 and is_bracket(factors[0]):
        return factors[0].children[0]
    return scripts[0] if scripts else None


def repeated(reader: Reader, sign: Syntax, read_body: Callable[[], t.Written]) -> t.Repeated:
    """A sum or product. Without limits, an index runs as far as the places that it stands in."""
    node = t.Product if sign.children[0].endswith("prod") else t.Sum
    below, above = _script(sign, "LOWERED"), _script(sign, "RAISED")
    if len(sign.children) - 1 != (below is not None) + (above is not None):
        raise NotationError(_ADVICE)
    if below is None or (above is not None and texts(below) == ["1"]):
        body, index = _implied(reader, read_body)
        if above is not None and as_size(reader.one(above)) != index.size:
            raise NotationError(_ADVICE)
        return node(body, (index,))
    limits = _Limits(reader, below, above)
    outer = reader.bound
    with reader.binding(limits.running):
        body = read_body()
        used = [symbol for symbol in limits.running if reader.bound[symbol]]
        if limits.partner and limits.partner not in used and used:
            del limits.running[limits.partner]
            reader.bound = outer | {symbol: reader.bound[symbol] for symbol in limits.running}
        elif limits.partner:
            reader.paired.add(limits.partner)
        conditions = tuple(condition(reader, *each) for each in limits.conditions)
        over = tuple(map(reader.index, limits.running))
        if limits.top is not None and any(index.size != limits.top for index in over):
            raise NotationError(f"The indices here do not all run to {t.written(limits.top)}.")
        reader.last_summed = over[0]
        return node(body, over, conditions)


def _implied(reader: Reader, read_body: Callable[[], t.Written]) -> tuple[t.Written, t.Index]:
    """The body of a sum that names no index, and the one index that it can mean."""
    free, reader.free = reader.free, {}
    try:
        body = read_body()
    finally:
        reader.free = free
    loose = [index for index in free_indices(body) if index.name not in reader.bound]
    if not loose and body.columns == 1 and not body.is_number:  # of a vector's entries
        index = fresh_index(body.rows, [body, *filter(None, reader.bound.values())], "i")
        return t.Entry(body, (index,)), index
    if loose and loose[0].name not in free and all(each.name in free for each in loose[1:]):
        loose = loose[:1]  # the others are in use outside the sum
    candidates = loose or ([reader.last_summed] if reader.last_summed else [])
    if len(candidates := candidates or list(reader.scope.indices.values())) != 1:
        raise NotationError(f"Say which index runs. {_ADVICE}")
    reader.last_summed = candidates[0]
    return body, candidates[0]


class _Limits:
    def __init__(self, reader: Reader, below: Syntax, above: Syntax | None) -> None:
        self.reader = reader
        self.running: dict[str, t.Index | None] = {}
        self.conditions: list[tuple[str, str, str]] = []
        self.partner = ""  # the j of i != j, which runs too unless it is in use outside
        self.top: t.Size | None = None
        listed: list[str] = []  # the i of i, j = 2, which starts where j does
        items = below.children[1].children[::2]
        if indices := re.fullmatch(r"1<=((?:[^<>=,]+,)+[^<>=,]+)<=[^<>=,]+", spelled(below)):
            self.running = dict.fromkeys(indices[1].split(","))  # 1 <= i, j <= n
            self.top, items = as_size(reader.one(items[-1].children[-1])), []
        for item in items:
            if kind(item) == "sum":
                listed += self._symbols(item)
                self.running |= dict.fromkeys(listed)
            elif kind(item) == "comparison":
                self._comparison(item.children, listed)
                listed = []
        if above is not None:
            self._up_to(list(self.running), above)
        if not self.running:
            first, _, second = (self.conditions or [("", "", "")])[0]
            self._run_pair(first, second)
        if self.top is not None:
            self.running = {symbol: t.Index(symbol, self.top) for symbol in self.running}
            if self.partner:
                self.running[self.partner] = None

    def _symbols(self, syntax: Syntax) -> list[str]:
        found = symbols(syntax)
        if not all(each.strip("\\'").isalpha() for each in found):
            raise NotationError(_ADVICE)
        return found

    def _run_pair(self, first: str, second: str) -> None:
        reader = self.reader
        if not first.strip("\\'").isalpha():
            raise NotationError(_ADVICE)
        if first in reader.bound and second not in reader.bound:
            self.running[second] = None
            return
        self.running[first] = None
        in_use = reader.bound.keys() | reader.free.keys() | reader.outside
        is_fixed = second in in_use and first not in in_use
        # By custom, i != j runs over pairs, and k != j over all k but a given j.
        if not (is_fixed or second < first or reader.is_declared(second)):
            self.partner, self.running[second] = second, None

    def _comparison(self, parts: list[Syntax], listed: list[str]) -> None:
        if parts[1] == ":":  # k : k != j
            self.running |= dict.fromkeys(self._symbols(parts[0]))
            parts = parts[2:]
        sides, signs = [spelled(x) for x in parts[::2]], list(map(str, parts[1::2]))
        if signs[:1] == ["="] and signs[1:] in ([], [".."], [":"]) and sides[0] not in self.running:
            together = [*listed, *self._symbols(parts[0])]
            self.running |= dict.fromkeys(together)
            for symbol in together:
                self._from(symbol, sides[1])
            if signs[1:]:
                self._up_to(together, parts[4])
            return
        if (sides[0], signs[:1]) == ("1", ["<="]) and signs[-1] == "<=" and signs[1:]:
            self.running |= dict.fromkeys(sides[1:-1])  # 1 <= j < k <= J
            self.top = as_size(self.reader.one(parts[-1]))
            sides, signs = sides[1:-1], signs[1:-1]
        is_shared = listed and not self.running.keys() & sides  # i, j != k
        if is_shared or not set(signs) <= {"=", "!=", "<", "<=", ">", ">="}:
            raise NotationError(_ADVICE)
        self.conditions += zip(sides, signs, sides[1:], strict=False)

    def _from(self, symbol: str, start: str) -> None:
        if start == "0":
            raise NotationError("Indices run from 1. Write the term for 0 by itself.")
        if start.endswith("+1"):
            self.conditions.append((symbol, ">", start[:-2]))
        elif start != "1":
            self.conditions.append((symbol, ">=", start))

    def _up_to(self, together: list[str], above: Syntax) -> None:
        end = spelled(above)
        if end == r"\infty":
            raise NotationError("An infinite sum cannot be checked. Use E[...] under a law.")
        last, reader = end.removesuffix("-1"), self.reader
        if together and reader.is_index(last) and not reader.is_declared(last):
            self.conditions += [(x, "<=" if last == end else "<", last) for x in together]
            return
        top = reader.one(above)
        if last != end and together and reader.is_declared(last):  # to n - 1
            self.conditions += [(x, "<", last) for x in together]
            top = top.children[0]
        self.top = as_size(top)


def condition(reader: Reader, left: str, sign: str, right: str) -> t.Relation:
    """A comparison of two places. One whose range is not known takes the other's."""
    known = [reader.bound.get(x, reader.free.get(x)) for x in (left, right)]
    known += [reader.scope.indices.get(x) for x in (left, right)]
    size = next((index.size for index in known if index is not None), None)
    return t.Relation(sign, reader.place(left, size), reader.place(right, size))
