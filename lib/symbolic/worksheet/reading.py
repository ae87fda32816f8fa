"""A worksheet's text to its lines."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache

from lib.symbolic.render.prose import listed
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import Scope, TextError
from lib.symbolic.syntax.text import vocabulary as v
from lib.symbolic.syntax.text.declarations import declare
from lib.symbolic.syntax.text.macros import expanded
from lib.symbolic.syntax.text.rows import KEYWORDS, Row, rows
from lib.symbolic.syntax.text.statements import Link, Statements
from lib.symbolic.syntax.text.tokens import (
    Token,
    as_typed,
    first_outside_brackets,
    located,
    require_short,
    texts_of,
    tokens,
)
from lib.symbolic.worksheet.documents import without_prose
from lib.symbolic.worksheet.report import Line, Report
from lib.symbolic.worksheet.settings import SETTINGS

Setting = str | Iterable[t.Written]


def read_work(text: str, setting: Setting = "") -> Report:
    """Read a worksheet without judging it. The arguments are those of `check_work`."""
    if not isinstance(text, str):
        raise TypeError(f"A worksheet is text, in quotes, and not a {type(text).__name__}.")
    if not isinstance(setting, str):
        formulas = list(setting)
        given = tuple(each for each in formulas if isinstance(each, t.Statement))
        return _Sheet(Scope(formulas), given).read(text)
    above = _setting(setting)
    if above.error or above.steps:
        line = above.line or above.steps[0].number
        cause = above.error or "Only `let`, `assume` and `use` lines belong in a setting."
        error = TextError(f"Line {line} of the setting: {cause}")
        return Report((), above.scope, error=error)
    return replace(_Sheet(above.scope.copy(), above.given).read(text), source=f"{setting}\n{text}")


@lru_cache(maxsize=500)
def _setting(text: str) -> Report:
    return _Sheet(Scope(), ()).read(text)


@cache
def _key(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


class _Sheet:
    def __init__(self, scope: Scope, given: tuple[t.Statement, ...]) -> None:
        self.scope, self.given = scope, given
        self.lines: list[Line] = []
        self.working = Statements(scope)
        self.last: Row | None = None
        self.reason = ""  # that was given beside a chain's first formula

    def read(self, text: str) -> Report:
        error, prose = None, tuple[int, ...]()
        try:
            require_short(text)
            text, prose = without_prose(text)
            for row in rows(expanded(tokens(text), self.scope.macros)):
                with located(row.tokens[0]):
                    self._row(row)
                self.last = row
            self._end_chain()
        except TextError as refusal:
            error = refusal
        return Report(tuple(self.lines), self.scope, self.given, error, prose)

    def _end_chain(self) -> None:
        if self.working.is_waiting and self.last:
            message = "A formula by itself says nothing. State what it equals, as in `PX = X`."
            raise TextError(message, self.last.tokens[0])
        latest, self.working = self.working.latest, Statements(self.scope)
        self.working.latest = latest

    def _row(self, row: Row) -> None:
        row.tokens = _without_dots(row.tokens)
        first, *rest = row.tokens
        if any(x.text in ("->p", "->d", "plim") for x in rest) and not self.scope.lookup("n", ()):
            self.scope.learn(t.Dimension("n"))  # limits are taken as n grows
        if first.text in ("let", "assume", "use"):
            self._end_chain()
        if first.text == "use":
            self._use(rest, first)
        elif first.text == "let":
            self._let(row)
        elif first.text == "assume":
            self._assume(row, rest[rest[:1] != [] and rest[0].text == "that" :])
        else:
            self._steps(row, self.working.read(self._with_subject(row)))

    def _with_subject(self, row: Row) -> list[Token]:
        """A line that starts with ~ gives another form of the law above it."""
        first, above = row.tokens[0], self.last.tokens if self.last else []
        at = first_outside_brackets(above, {"~", ",", ";", "so", "and", *v.RELATIONS})
        is_law = at and above[at].text == "~" and above[0].text not in KEYWORDS
        if first.text == "~" and is_law and texts_of(above).count("~") == 1:
            subject = [x._replace(line=first.line, column=first.column) for x in above[:at]]
            row.tokens = subject + row.tokens
        return row.tokens

    def _use(self, words: list[Token], place: Token) -> None:
        texts = {_key(name): text for name, text in SETTINGS.items()}
        if (text := texts.get(_key(as_typed(words)))) is None:
            raise TextError(f"The settings to use are {listed(SETTINGS)}.", place)
        self.scope.include(_setting(text).scope)

    def _let(self, row: Row) -> None:
        """A definition may go on as a chain: let e = Y - Xb = MY."""
        some, chain = row.tokens, list[Token]()
        at = first_outside_brackets(some, {"=", "be", "~"})
        if at and some[at].text == "~":
            raise TextError("Declare the letter with `let`, and its law with `assume`.", some[at])
        if at and some[at].text == "=":
            end = first_outside_brackets(some[at + 1 :], {*v.RELATIONS, ",", "for", "and", ";"})
            if end and some[at + 1 + end].text in v.RELATIONS:
                some, chain = some[: at + 1 + end], some[1:at] + some[at + 1 + end :]
        for letter in declare(some, self.scope):
            self.lines.append(Line(some[0].line, "let", letter, _reasons(row)))
        if chain:
            self._steps(row, self.working.read(chain))

    def _assume(self, row: Row, some: list[Token]) -> None:
        reader = Statements(self.scope)
        links = reader.read(some, as_assumption=True) if some else []
        if not links or reader.is_waiting:
            raise TextError("Assume a statement, as in `assume E[y] = 0`.", row.tokens[0])
        for link in links:
            self.lines.append(Line(link.line, "assume", link.statement, _reasons(row)))
        self.working.latest = tuple(link.statement for link in links)
        self.given += self.working.latest
        self.scope.learn_laws(*(link.statement for link in links))

    def _steps(self, row: Row, links: list[Link]) -> None:
        """A reason belongs to the last step that begins before it."""
        known = dict.fromkeys(x.node for each in self.scope.meanings.values() for x in each)
        full = tuple(x for x in known if isinstance(x, t.Letter) and "full rank" in x.properties)
        steps = [
            Line(x.line, "step", x.statement, "", x.continues, self.given, None, x.back, full)
            for x in links
        ]
        if not steps:
            self.reason = _reasons(row)
            return
        steps[0], self.reason = replace(steps[0], reason=self.reason), ""
        for place, reason in row.reasons:
            k = max(sum((x.line, x.column) <= (place.line, place.column) for x in links) - 1, 0)
            steps[k] = replace(steps[k], reason="; ".join(filter(None, [steps[k].reason, reason])))
        self.lines += steps


def _without_dots(row: list[Token]) -> list[Token]:
    """In a `let` or `assume`, y_1, ..., y_n is y_i for i = 1..n."""
    texts = "".join(token.text + "\n" for token in row)
    sample = r"(?m)^(.+)\n_\n1\n,\n(?:\1\n_\n2\n,\n)?\.\.\n,\n\1\n_\n(\w)\n"
    if row[0].text not in ("let", "assume") or not (match := re.search(sample, texts)):
        return row
    start, end = (texts.count("\n", 0, at) for at in match.span())
    index, *span = map(row[start].reading, ("i", ",", "i", "=", "1", "..", match[2]))
    return [*row[: start + 2], index, *row[end:], *span]


def _reasons(row: Row) -> str:
    return "; ".join(reason for _, reason in row.reasons)
