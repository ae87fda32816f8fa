"""Tokens to rows: each line of working, with its reason, less LaTeX's layout."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile

from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import remarks
from lib.symbolic.syntax.text import vocabulary as v
from lib.symbolic.syntax.text.tokens import (
    DEEPEST,
    GROWING,
    TextError,
    Token,
    argument,
    as_one,
    as_typed,
    first_outside_brackets,
    peek,
    texts_of,
)

ADJECTIVES = frozenset({*t.ENTRY_PROPERTIES, *t.MATRIX_PROPERTIES, "iid", "independent"})
VERBS = v.RELATIONS | ADJECTIVES | {"~", "->", r"\perp", r"\approx", "maximises", "minimises"}
KEYWORDS = ("let", "assume", "use")
_OPERATORS = v.RELATIONS | {"+", "-", "*", "/", r"\times"}
_WORD = re.compile(
    rf"(?!({'|'.join([*v.GREEK, *v.FUNCTIONS, 'sum', 'prod'])}))[A-Za-z][a-z]{{2,}}(?<!hat|bar)"
)
_LIMITS = {"->", "->p", "->d", "plim", r"\plim"}
_ROW_ENDS = ("\n", r"\\", r"\end", "$$", r"\]")
_STACKS = (r"\overset", r"\stackrel", r"\underset", r"\xrightarrow")


@dataclass
class Row:
    tokens: list[Token] = field(default_factory=list)
    reasons: list[tuple[Token, str]] = field(default_factory=list)  # each with where it begins
    indented: bool = False


def rows(tokens: Iterable[Token]) -> Iterator[Row]:
    """The rows of a worksheet. One that only carries on a long formula joins the row above."""
    last = Row()
    try:
        for row in _Splitter(tokens).rows():
            if last.tokens and _carries_on(last, row):
                if row.tokens and row.tokens[0].text == last.tokens[-1].text != "-":
                    last.tokens.pop()  # a sign that is repeated across the break
                last.tokens += row.tokens
                last.reasons += row.reasons
            elif row.tokens:
                yield from [last] if last.tokens else []
                last = row
    except TextError:
        yield from [last] if last.tokens else []  # the lines above a fault are still checked
        raise
    yield from [last] if last.tokens else []


def _carries_on(above: Row, row: Row) -> bool:
    if not row.tokens:
        return row.indented
    first, end = row.tokens[0].text, texts_of(above.tokens[-2:])
    if first in KEYWORDS or above.tokens[0].text == "use":
        return False
    if first == "-" and not row.indented and any(token.text in VERBS for token in row.tokens):
        return end[-1] in _OPERATORS
    return first in _OPERATORS - v.RELATIONS or (end[-1] in _OPERATORS and end[0] != "^")


class _Splitter:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self.stream = deque(tokens)
        self.row = Row()
        self.open: list[Token] = []  # brackets, and matrices
        self.displays = 0  # in a display, only \\ ends a row
        self.dollars = False
        self.growing: Token | None = None
        self.aligns_signs = False  # whether an & stands at the relations of this display

    def rows(self) -> Iterator[Row]:
        while self.stream:
            if self._ends_row(self.stream.popleft()):
                yield self._finished()
        yield self._finished()

    def _finished(self) -> Row:
        if self.open:
            last = self.open[-1]
            closing = v.OPENING.get(last.text, r"\end")
            raise TextError(f"This `{last.source}` is never closed. Add `{closing}`.", last)
        row, self.row = self.row, Row()
        growing, self.growing, typed = self.growing, None, texts_of(row.tokens)
        if growing and typed and typed[0] not in ("=", "let") and not _LIMITS & {*typed}:
            raise TextError("State a limit with `->p` or `->d`, or leave these words out.", growing)
        while row.tokens and row.tokens[-1].text in (".", ",", ";"):
            row.tokens.pop()
        return row

    def _ends_row(self, token: Token) -> bool:
        text, stream = token.text, self.stream
        in_matrix = any(each.text in (r"\begin", "{") for each in self.open)
        if text == "\n":
            is_setting = self.row.tokens and self.row.tokens[0].text in KEYWORDS
            if peek(stream) in KEYWORDS or (self.open and not self.displays and not peek(stream)):
                return True
            return not self.open and bool(is_setting or not self.displays)
        if text in ("$$", r"\[", r"\]"):
            self.dollars ^= text == "$$"
            self.displays = int(text == r"\[" or self.dollars)
            return True
        if text in (r"\begin", r"\end"):
            return self._environment(token)
        if text in (r"\\", "&") and in_matrix:
            self.row.tokens.append(token._replace(text=";" if text == r"\\" else ","))
        elif text == r"\\":
            return not self.open  # a bracket may run on over the break
        elif token.source == "~" and self._is_tie():
            pass
        elif text in ("&", r"\quad"):
            self._gap(token)
        elif text == "{" and peek(stream) == "}":
            stream.popleft()
        elif text == "{" and peek(stream) in v.SWITCHES and peek(stream, 2) == "}":
            self._switch(token)
        elif text in v.TEXT and (peek(stream, 1), peek(stream, 2)) in ((".", "}"), (",", "}")):
            stream.extendleft(argument(stream, token))
        elif text == r"\cancelto":
            argument(stream, token)
        elif text == r"\textcolor":
            argument(stream, token)
            stream.extendleft(reversed(as_one(argument(stream, token), self.row.tokens)))
        elif text == GROWING:
            self.growing = token
        elif text.startswith("#"):
            self._reason(token, [token, *self._rest(("\n",))], "#")
        elif text in v.IGNORED_WITH_ARGUMENT or text in (r"\tag", r"\intertext"):
            if peek(stream) == "*":
                stream.popleft()
            if v.RELATIONS & {*texts_of(inside := argument(stream, token))} and text == r"\tag":
                self._reason(token, inside)
        elif not self.open and self._begins_aside(token):
            rest = [token, *self._rest(_ROW_ENDS)]
            end = _end_of_aside(rest)
            stream.extendleft(reversed(rest[end:]))
            self._reason(token, rest[:end], " ")
        elif text in _STACKS:
            self._stacked(token)
        elif text in v.TEXT and not self.open and self._is_remark():
            self._remark(token, [token])
        elif text not in v.IGNORED and text not in ("$", r"\(", r"\)"):
            self._keep(token)
        elif stream and text in (r"\,", r"\;", r"\:"):
            stream[0] = stream[0]._replace(spaced=True)
        return False

    def _switch(self, brace: Token) -> None:
        r"""{\rm Var} is \mathrm{Var}."""
        font = self.stream.popleft()
        word = [brace._replace(text=v.SWITCHES[font.text]), brace, self.stream.popleft()]
        is_script = bool(self.row.tokens) and self.row.tokens[-1].text in ("_", "^")
        self.stream.extendleft(reversed([brace, *word, self.stream[0]] if is_script else word))

    def _is_tie(self) -> bool:
        """Whether a ~ is LaTeX's space, as it is where no law could stand."""
        signs = _OPERATORS | {*_ROW_ENDS, *_STACKS, "&", "~", ",", ".", "so", ""}
        before = self.row.tokens[-1].text if self.row.tokens else ""
        return bool(self.displays) and bool({before, peek(self.stream)} & signs)

    def _keep(self, token: Token) -> None:
        if token.text in v.OPENING:
            self.open.append(token)
            if len(self.open) > DEEPEST:
                raise TextError(f"Brackets are nested more than {DEEPEST} deep.", token)
        elif token.text in v.CLOSING:
            if not self.open:
                raise TextError(f"This `{token.text}` closes nothing. Add its partner.", token)
            if v.OPENING.get((first := self.open.pop()).text) != token.text:
                message = f"This `{first.source}` is still open at the next `{token.text}`."
                raise TextError(f"{message} Close it first.", first)
        self.row.tokens.append(token)

    def _environment(self, token: Token) -> bool:
        name = "".join(each.text for each in argument(self.stream, token)).rstrip("*")
        begins = token.text == r"\begin"
        if begins and name in ("array", "alignat", "alignedat"):
            argument(self.stream, token)
        if name == "cases":
            raise TextError("Cases are not read. Check each one under its own `assume`.", token)
        is_matrix = name in v.MATRICES and (name != "array" or bool(self.open))
        if not is_matrix:
            self.aligns_signs = False
            self.displays = max(0, self.displays + (1 if begins else -1))
            return not self.open and not begins
        if begins:
            self.open.append(token)
        elif not self.open or self.open.pop().text != r"\begin":
            raise TextError(f"A bracket in this {name} is not closed, or it never began.", token)
        elif self.row.tokens[-1].text == ";":
            self.row.tokens.pop()
        marks = ["[" if begins else "]", *(["|"] if name == "vmatrix" else [])]
        self.row.tokens += map(token.reading, marks[::-1] if begins else marks)
        return False

    def _gap(self, token: Token) -> None:
        """A wide space comes before a reason, between two statements, or means nothing."""
        gap = [token.text]
        while peek(self.stream) in v.IGNORED | {"&", r"\quad"}:
            gap.append(self.stream.popleft().text)
        if self.row.tokens or peek(self.stream) in v.RELATIONS:
            self.aligns_signs |= "&" in gap
        else:
            self.row.indented |= r"\quad" in gap or self.aligns_signs
        if self.open:
            return
        ahead = peek(self.stream, int(peek(self.stream) in ("(", "[")))
        if ahead in ("since", r"\eqref") or (ahead in v.TEXT and self._is_remark(True)):
            self._remark(token, [])
        elif self._has_verb():
            before, rest = self.row.tokens[-1].text, self._rest((*_ROW_ENDS, r"\quad"))
            is_joined = not rest or rest[0].text in _OPERATORS | {*_STACKS}
            if before in _OPERATORS | {",", "for", "so"} or is_joined:
                pass
            elif rest[0].text == "(" and rest[-1].text == ")" and _is_aside(rest):
                self._reason(token, rest)
                return
            elif any(each.text in VERBS for each in rest) and rest[0].text not in v.TEXT:
                self.row.tokens.append(token.reading(","))
            self.stream.extendleft(reversed(rest))

    def _begins_aside(self, token: Token) -> bool:
        """Whether a reason in plain words starts here: since ..., (by ...), or [...] set apart."""
        if token.text not in ("since", "by", "(", "[") or not self._has_verb():
            return False
        word, last = peek(self.stream), self.row.tokens[-1]
        if token.text in ("since", "by"):
            return token.text == "since" or bool(_WORD.fullmatch(word))
        if _compares_indices(list(islice(self.stream, 3))) and peek(self.stream, 3) == ")":
            return token.spaced and last.text not in ("_", "^")
        if word == "since" or (word == "by" and _WORD.fullmatch(peek(self.stream, 1))):
            return True
        is_apart = token.column > last.column + len(last.source) + 1 and token.line == last.line
        return is_apart and last.text not in _OPERATORS and bool(_WORD.fullmatch(word))

    def _has_verb(self) -> bool:
        """Whether the row states something yet. The = of a sum's limits does not count."""
        return first_outside_brackets(self.row.tokens, VERBS) is not None

    def _is_remark(self, after_gap: bool = False) -> bool:
        r"""Whether the \text ahead is a reason, and not a name or part of a statement."""
        inside = list(takewhile(lambda token: token.text not in ("}", "\n"), self.stream))
        words = [x for x in texts_of(inside) if x[0].isalpha() or x == "("]
        end = list(islice(self.stream, len(inside), len(inside) + 3))
        is_called = peek(self.stream, len(inside) + 1) in ("(", "[") and len(end) == 3
        if is_called and not (end[0].spaced or end[1].spaced or end[2].text[0].isdigit()):
            return False  # a function's name, as in \text{s.e.}(b)
        if not after_gap and words[:1] in (["plus"], ["minus"], ["times"], ["divided"]):
            return False
        if not words or words[0] in ("for", "so", "is", "are", "and", *v.FUNCTIONS, *KEYWORDS):
            return after_gap and len(words) > 1 and words[0] in v.FUNCTIONS
        if words[0] in ADJECTIVES and not self._has_verb():
            return False
        ends_formula = bool(self.row.tokens) and self.row.tokens[-1].text not in _OPERATORS
        return len(words) > 1 or (after_gap and ends_formula and self._has_verb())

    def _remark(self, place: Token, taken: list[Token]) -> None:
        if not self.row.tokens and not self.row.indented:
            self._lead_in(place)
            return
        ends = (*_ROW_ENDS, r"\label", r"\tag", r"\nonumber", "&")
        some = taken + self._rest(ends, until_relation=True)
        is_step = self._has_verb() and self.row.tokens[0].text not in KEYWORDS
        if is_step and (at := _second_statement(some)) is not None:
            self.stream.extendleft(reversed([place.reading(";"), *some[at:]]))
            some = some[:at]
        if some and not remarks.JOINS.fullmatch(remarks.plain_words(some)):
            self._reason(place, some)

    def _lead_in(self, place: Token) -> None:
        """Drop the words before a formula."""
        words = list(takewhile(lambda token: token.text != "}", self.stream))
        for _ in range(min(len(words) + 1, len(self.stream))):
            self.stream.popleft()
        if {"not", "false", "never"} & {*texts_of(words)}:
            raise TextError("State what is true. A denial cannot be checked.", place)
        typed = as_typed(words).partition("{")[2].strip(" (").lower()
        if not remarks.LEADS_IN.fullmatch(typed) and peek(self.stream) not in (*_ROW_ENDS, ""):
            raise TextError(
                "These words may be a name. Declare it as one word with `let` or, if they only "
                "lead in to the formula, end them with a colon.",
                place,
            )

    def _rest(self, ends: tuple[str, ...], until_relation: bool = False) -> list[Token]:
        rest: list[Token] = []
        depth, is_text, after_words = 0, False, False
        while self.stream and (peek(self.stream) not in ends or (depth and len(ends) > 1)):
            signs = {"so", "+", "-"} if texts_of(rest[-2:-1]) == [")"] else {"so", "+"}
            if until_relation and after_words and peek(self.stream) in v.RELATIONS | signs:
                break
            rest.append(token := self.stream.popleft())
            if not depth and token.text == "{":
                is_text = bool(v.TEXT & {*texts_of(rest[-2:-1])})
            depth += (token.text == "{") - (token.text == "}")
            after_words = not depth and (token.text == r"\quad" or (token.text == "}" and is_text))
        return rest

    def _reason(self, place: Token, some: list[Token], mark: str = "") -> None:
        if mark != "#":
            asides = {*v.TEXT, *v.IGNORED, *"{}()$", "for", "since"}
            if _compares_indices(limit := [each for each in some if each.text not in asides]):
                self.row.tokens += [place.reading("for"), *limit]
                return
            if _may_limit(self.row.tokens, some):
                raise TextError(
                    "These words may limit the statement, but only `for i != j`, a bar for "
                    "'given' or an `assume` line above can. Put # before a remark.",
                    place,
                )
        reason = as_typed(some).removeprefix(mark).strip() if mark else remarks.words_of(some)
        self.row.indented |= bool(mark) and not self.row.tokens and place.column > 1
        self.row.reasons.append((place, reason))

    def _stacked(self, command: Token) -> None:
        """A sign with something written over it, which matters only on an arrow or a ~."""
        if peek(self.stream) == "[":
            argument(self.stream, command, "[")
        label = argument(self.stream, command)
        is_arrow = command.text == r"\xrightarrow"
        sign = [command.reading("->")] if is_arrow else argument(self.stream, command)
        name = "".join(each.text for each in label if each.text.isalpha()).lower()
        if texts_of(sign) == ["->"] and name in ("p", "d"):
            sign = [command.reading("->" + name)]
        elif command.text == r"\underset" and not any(each.text in VERBS for each in sign):
            sign += [*map(command.reading, "_{"), *label, command.reading("}")]
        elif texts_of(sign) == ["~"]:
            sign += [command.reading({"ind": "independent"}.get(name, name or "?"))]
        elif texts_of(self.row.tokens[:1]) == ["assume"] or (
            texts_of(sign) == ["="] and _changes_equality(label)
        ):
            raise TextError(
                "This label may change what its sign means. State a law with `~`, a limit with "
                "`->p` or `->d`, and a condition with `for i != j`. Put # before a reason.",
                command,
            )
        self.stream.extendleft(reversed(sign))


def _compares_indices(tokens: list[Token]) -> bool:
    return bool(re.fullmatch("[i-mst](!=|<|>)[i-mst]", "".join(each.text for each in tokens)))


def _changes_equality(label: list[Token]) -> bool:
    name = "".join(x for x in texts_of(label) if x not in v.FONTS | {"{", "}"}).lower()
    return _compares_indices(label) or bool(remarks.NOT_EQUALITY.fullmatch(name.lstrip("\\")))


def _second_statement(remark: list[Token]) -> int | None:
    r"""Where the statement of ``\text{that is,} a = b`` or ``\text{...} \quad a = b`` begins."""
    if (verb := first_outside_brackets(remark, v.RELATIONS)) is None:
        return None
    typed = texts_of(remark[:verb])
    last_words = max((k for k, text in enumerate(typed) if text in v.TEXT), default=None)
    if last_words is None or "}" not in typed[last_words:]:
        return None
    at = typed.index("}", last_words) + 1
    words, is_set_off = remarks.plain_words(remark[:at]), r"\quad" in typed[at : at + 2]
    is_cited = remarks.CITES.match(words) and "," not in typed[at - 2 : at + 1]
    return at if remarks.JOINS.fullmatch(words) or (is_set_off and not is_cited) else None


def _end_of_aside(rest: list[Token]) -> int:
    """Where the working goes on, as after (by symmetry) = b, or since a > 0, so b = c."""
    at = first_outside_brackets(rest, {"so", *(_OPERATORS if rest[0].text in v.OPENING else ())})
    if at is None or (rest[at].text == "so" and not v.RELATIONS & {*texts_of(rest[at:])}):
        return len(rest)
    return at


def _may_limit(statement: list[Token], remark: list[Token]) -> bool:
    """Whether words may change a statement: most after an assumption, and some after a step."""
    typed, words = texts_of(statement), texts_of(remark)
    if typed[:1] == ["assume"]:
        label = re.sub(r"[-(),.\s]+", " ", remarks.words_of(remark).lower()).strip()
        return not remarks.NAMES.fullmatch(label)
    is_optimum = bool(re.search("arg(max|min)|imises", "".join(typed).replace("\\", "")))
    is_about_law = "~" in typed and re.match(
        r"given|conditional|i.?i.?d|independent", remarks.plain_words(remark)
    )
    is_condition = VERBS & {*words} and (is_optimum or {"or", "unless"} & {*words})
    return bool(is_about_law or is_condition)


def _is_aside(tokens: list[Token]) -> bool:
    """Whether brackets hold words or a statement, as a factor's never do."""
    return any(x in VERBS or (x[3:] and _WORD.fullmatch(x)) for x in texts_of(tokens))
