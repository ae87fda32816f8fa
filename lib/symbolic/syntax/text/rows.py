"""Tokens to rows: each line of working, with its reason, less LaTeX's layout."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import vocabulary as v
from lib.symbolic.syntax.text.tokens import (
    DEEPEST,
    TextError,
    Token,
    argument,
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
        elif text.startswith("#"):
            self._reason(token, [token, *self._rest(("\n",))], "#")
        elif text in v.IGNORED_WITH_ARGUMENT or text in (r"\tag", r"\textcolor", r"\intertext"):
            if peek(stream) == "*":
                stream.popleft()
            argument(stream, token)
        elif not self.open and self._begins_aside(token):
            self._reason(token, [token, *self._rest(_ROW_ENDS)], " ")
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
        words = []
        for token in self.stream:
            if token.text in ("}", "\n"):
                break
            words += [token.text] if token.text[0].isalpha() or token.text == "(" else []
        if not words or words[0] in ("for", "so", "is", "are", "and", *v.FUNCTIONS, *KEYWORDS):
            return after_gap and len(words) > 1 and words[0] in v.FUNCTIONS
        if words[0] in ADJECTIVES and not self._has_verb():
            return False
        ends_formula = bool(self.row.tokens) and self.row.tokens[-1].text not in _OPERATORS
        return len(words) > 1 or (after_gap and ends_formula and self._has_verb())

    def _remark(self, place: Token, taken: list[Token]) -> None:
        if not self.row.tokens and not self.row.indented:  # words that lead in to a formula
            while self.stream and (word := self.stream.popleft()).text != "}":
                if word.text in ("not", "false", "never"):
                    raise TextError("State what is true. A denial cannot be checked.", word)
            return
        ends = (*_ROW_ENDS, r"\label", r"\tag", r"\nonumber", "&")
        self._reason(place, taken + self._rest(ends, until_relation=True))

    def _rest(self, ends: tuple[str, ...], until_relation: bool = False) -> list[Token]:
        rest: list[Token] = []
        depth = 0
        while self.stream and (peek(self.stream) not in ends or (depth and len(ends) > 1)):
            resumes = peek(self.stream) in v.RELATIONS | {"so", "+"} and rest and not depth
            if until_relation and resumes and rest[-1].text in ("}", r"\quad"):
                break
            rest.append(self.stream.popleft())
            depth += (rest[-1].text == "{") - (rest[-1].text == "}")
        return rest

    def _reason(self, place: Token, some: list[Token], mark: str = "") -> None:
        if mark != "#":
            asides = {*v.TEXT, *v.IGNORED, *"{}()$", "for", "since"}
            if _compares_indices(limit := [each for each in some if each.text not in asides]):
                self.row.tokens += [place.reading("for"), *limit]
                return
            words = {each.text for each in some}
            is_assumed = texts_of(self.row.tokens[:1]) == ["assume"]
            if words & VERBS and (is_assumed or words & {"or", "unless"}):
                raise TextError(
                    "These words seem to limit the statement, but only `for i != j` and the like "
                    "can. Put # before a remark.",
                    place,
                )
        reason = as_typed(some).removeprefix(mark).strip() if mark else words_of(some)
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
        self.stream.extendleft(reversed(sign))


def _compares_indices(tokens: list[Token]) -> bool:
    return bool(re.fullmatch("[i-mst](!=|<|>)[i-mst]", "".join(each.text for each in tokens)))


def _is_aside(tokens: list[Token]) -> bool:
    """Whether brackets hold words or a statement, as a factor's never do."""
    return any(x in VERBS or (x[3:] and _WORD.fullmatch(x)) for x in texts_of(tokens))


def words_of(tokens: list[Token]) -> str:
    r"""LaTeX with \text in it, as words with ``$math$`` in them."""
    stream, parts, math = deque(tokens), [], list[Token]()
    while stream:
        token = stream.popleft()
        if token.text in v.TEXT:
            parts += [_math(math), as_typed(argument(stream, token))]
            math = []
        elif token.text not in v.IGNORED | {r"\quad"} and token.source != r"\because":
            math.append(token)
    words = " ".join(filter(None, [*parts, _math(math)]))
    return re.sub(r" (?=[,;.)])|(?<=\() ", "", words)


def _math(tokens: list[Token]) -> str:
    typed = as_typed(tokens)
    if typed.startswith("{") and typed.endswith("}") and "}" not in typed.split("{")[1][:-1]:
        typed = typed[1:-1]
    return f"${typed}$" if re.search(r"[\\^_=]|^\w$", typed) else typed
