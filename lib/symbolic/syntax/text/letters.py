"""What a letter and its subscript stand for: a declared thing, a member or entry, or an index."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from itertools import takewhile

from lib.symbolic.errors import NotationError
from lib.symbolic.render.prose import listed, unicode_math
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.names import spelling
from lib.symbolic.syntax.text.grammar import Syntax, kind, leaves
from lib.symbolic.syntax.text.scope import Meaning, Name, Scope, name_of, script_kind
from lib.symbolic.syntax.walk import free_indices


class Letters:
    """Reads names. An index takes its range from the first place in which it is used."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.free: dict[str, t.Index] = {}
        self.bound: dict[str, t.Index | None] = {}
        self.families_allowed = False  # as after the bar of E[y_i | x]

    @contextmanager
    def binding(self, running: Mapping[str, t.Index | None]) -> Iterator[None]:
        """Let some indices run. An outer index keeps any range that it learns meanwhile."""
        outer, self.bound = self.bound, {**self.bound, **running}
        try:
            yield
        finally:
            outer |= {x: self.bound[x] for x in outer if x not in running}
            self.bound = outer

    def is_declared(self, stem: str) -> bool:
        return self.scope.lookup(stem, ()) is not None

    def is_index(self, symbol: str) -> bool:
        return symbol in self.bound or symbol in self.free or symbol in self.scope.indices

    def index(self, symbol: str, size: t.Size | None = None) -> t.Index:
        spelling(symbol)  # refuses what cannot be a name
        table = self.bound if symbol in self.bound else self.free
        if (index := table.get(symbol)) is None:
            index = self.scope.indices.get(symbol) if size is None else t.Index(symbol, size)
            if index is None:
                raise NotationError(
                    f"Say how far {symbol} runs, as in `sum_{{{symbol}=1}}^n` or `{symbol} = 1..n`."
                )
            table[symbol] = index
        return index

    def place(self, symbol: str, size: t.Size) -> t.Written:
        if symbol.isdigit():
            return t.Number(Fraction(int(symbol)))
        if not re.fullmatch(r"(\\[a-zA-Z]+|[a-zA-Z])('*|_.)", symbol):
            raise NotationError(
                f"A subscript holds indices and whole numbers, unlike `{symbol}`. If it is part "
                "of a name, declare that name with `let`."
            )
        stem, _, below = symbol.partition("_")
        meaning = self.scope.lookup(stem, tuple(below))
        if meaning and isinstance(meaning.node, t.Dimension) and symbol not in self.bound:
            return meaning.node
        return self.index(symbol, size)

    def entry(self, matrix: t.Written, symbols: list[str], name: str | None = None) -> t.Written:
        if matrix.columns == 1 and "".join(symbols).isdigit():
            symbols = ["".join(symbols)]
        if len(symbols) > 1 + (matrix.columns != 1):
            raise NotationError(
                f"{t.described(matrix)} has no entry `{''.join(symbols)}`. If the subscript is "
                "part of a name, declare that name with `let`."
            )
        return t.Entry(matrix, tuple(map(self.place, symbols, matrix.shape or (1,))), name)

    def named(self, name: Name) -> tuple[t.Written, list[Syntax]] | None:
        """What a declared name stands for, and the scripts that are left to apply."""
        if name.stem in self.scope.raised:
            if name.below and not name.lowered():
                example = unicode_math(name.stem)
                raise NotationError(f"Write the index as it was declared, as in `{example}^(i)`.")
            name = name.lowered() or name
        scope, others = self.scope, name.others
        if name.above and (meaning := scope.lookup(name.stem, name.below, name.above)):
            if name.above.strip("()") in self.bound:
                raise NotationError("An index goes in a subscript: declare and write it as `x_i`.")
            used = len(name.above) if "'" in name.above else 1
            return self._member(meaning, name), others[used:]
        if not name.below and name.stem in self.bound:
            return self.index(name.stem), others
        if meaning := scope.lookup(name.stem, name.below):
            return self._member(meaning, name), others
        if meaning := scope.lookup(name.stem, name.below, "2"):  # sigma^4, if sigma^2 is a letter
            square = self._member(meaning, name)
            if name.above.lstrip("-").isdigit() and int(name.above) % 2 == 0:
                return t.Power(square, t.written(int(name.above) // 2)), others[1:]
            return t.Call("sqrt", square), others
        if self.families_allowed and not name.below:
            for meaning in scope.meanings.get((name.stem, ""), ()):
                return meaning.node, others
        if not name.below and self.is_index(name.stem + name.above) and set(name.above) == {"'"}:
            return self.index(name.stem + name.above), []
        if not name.below and self.is_index(name.stem):
            return self.index(name.stem), others
        return None

    def _member(self, meaning: Meaning, name: Name) -> t.Written:
        node, pattern, below = meaning.node, meaning.pattern, list(name.below)
        if (old := meaning.outdated) is not None:
            raise NotationError(
                f"{unicode_math(name.tex(below))} rests on an earlier meaning of {old}, which a "
                f"`let` has replaced. Declare it again, or use `assume` to say what {old} equals."
            )
        if pattern == (0,) and not node.shape:
            below = ["".join(below)] if "".join(below).isdigit() else below
        labels = {each for each in pattern if isinstance(each, str) and each in self.bound}
        if labels - {index.name for index in free_indices(node)}:
            raise NotationError(
                f"{node} was declared as one letter, and cannot change with {labels.pop()}. Give "
                "its declaration a range, as in `let x_i be numbers, i = 1..n`."
            )
        if isinstance(node, t.Letter | t.Defined) and node.ranges and not meaning.entry_name:
            symbols = [below[pattern.index(k)] for k in range(len(node.ranges))]
            node = t.Indexed(node, tuple(map(self.place, symbols, node.ranges)))
        if isinstance(node, t.Function) or not (rest := below[len(pattern) :]):
            return node
        kinds = [script_kind(script) for script in name.scripts]
        is_turned = name.above in ("-1", "'", "T", r"\top") and kinds[0] != "LOWERED"
        if is_turned and node.columns != 1 and not meaning.entry_name:
            raise NotationError(
                "This could be an entry of the result or the result for one entry. Use brackets, "
                "as in `(A^-1)_ij` or `(A_ij)^-1`."
            )
        return self.entry(node, rest, meaning.entry_name)

    def undeclared(self, name: Name, following: Iterable[Syntax]) -> NotationError:
        """Why a name is not known, and what to type."""
        if name.stem == r"\infty":
            return NotationError("Leave this out: any moment that is named is taken to be finite.")
        typed = unicode_math(name.tex(name.below))
        for meaning in self.scope.meanings.get((name.stem, ""), ()):
            places = "".join("ijk"[x % 3] if isinstance(x, int) else x for x in meaning.pattern)
            if meaning.entry_name or any(isinstance(each, int) for each in meaning.pattern):
                example = unicode_math(name.tex([places or "i"]))
                return NotationError(f"{typed} needs its subscript, as in `{example}`.")
        advice = f"`let {typed} be a number`, `let {typed} be n x p` or `let {typed} = ...`"
        if name.stem.startswith(r"\bar{") and " " not in name.stem:
            advice = f"`let {typed} = (1/n) sum_i {unicode_math(name.stem[4:])}_i`"
        elif name.below and name.below[-1] in "ijk":
            advice = f"`let {typed} be numbers, {name.below[-1]} = 1..n`"
        elif len(word := typed + self._capitals(following)) > 2 and word.isupper():
            advice += f". If {word} is one name, define it with `let {word} = ...`"
        known = listed(map(repr, self.scope.letters()[:40]))
        return NotationError(
            f"{typed} has not been declared. Add a line above, such as {advice}."
            + (f" The letters so far are {known}." if known else "")
        )

    def _capitals(self, run: Iterable[Syntax]) -> str:
        """The undeclared capitals with which a run goes on, unspaced, as after the R of RSS."""
        touching = takewhile(lambda x: kind(x) == "factor" and not next(leaves(x)).start_pos, run)
        stems = (name.stem if (name := name_of(x)) else "" for x in touching)
        return "".join(takewhile(lambda x: x.isupper() and not self.is_declared(x), stems))


def loose_indices(formula: t.Written) -> list[t.Index]:
    """The free indices, but for those in a moment, which is the same for identical draws."""
    if (isinstance(formula, t.Moment) and not formula.given) or not free_indices(formula):
        return []
    if isinstance(formula, t.Index):
        return [formula]
    inner = {index for child in formula.children for index in loose_indices(child)}
    return [index for index in free_indices(formula) if index in inner]
