"""Characters to tokens, each in one spelling and with its place in the text."""

from __future__ import annotations

import re
import unicodedata
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax.text import vocabulary as v

LONGEST = 100_000  # characters of text, and tokens that macros may add
DEEPEST = 100
GROWING = r"\growing"  # the token for "as n -> infinity"

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀᵗⁿⁱᵏˣʸᵖᵈ"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₗₘₙₚₛₜₓ"
_GROWS = r"n *(?:->|→|\\to|\\rightarrow) *(?:\\infty|∞|inf(?:inity|ty)?\b)"
_SKIPPED = [
    rf"_\{{ *{_GROWS} *\}}",
    r"(?:(?<! ) {2,}|\\q?quad *)\([1-9]\d*(?:\.\d+)?\)(?= *(?:$|\\\\|\$\$))",  # equation number
    r"^ *(?:\d+\.|\(\d+\)(?! *\()|Step \d+[:.]|•) +(?![-+*/=<>^])",  # an item's number
    r"(?<!\d)%(?![^\s%]{1,2}%).*|\{#[\w:-]+\}|\bQED\b",
    r"[^\S\n]+|\\[ \t]|\\(?=\n)|[`\ufeff\u200b-\u200f\u2060-\u2063\xad]",
]
_PATTERN = re.compile(
    "|".join(
        [
            f"(?P<space>{'|'.join(_SKIPPED)})",
            rf"(?P<growing>(?:\bas +|\\text\{{ *as *\}}(?: |\\[,; ])*)\$?{_GROWS}\$?)",
            *(rf"(?P<p{k}>(?i:{p})(?![A-Za-z]))" for k, p in enumerate(v.PHRASES.values())),
            rf"(?P<script>[{_RAISED}]+|[{_LOWERED}]+)",
            r"(?P<limit>(?:-->|->|[→⟶])(?:[pPdDᵖᵈₚ]| [pd](?= ))(?![a-z]))",
            r"\n|#\d|#.*|\\\\\*?(?:\[-?[\d.]+ ?[a-z]{2}\])?|\\operatorname\*|\\[A-Za-z]+|\\.",
            r"[A-Za-z]+|[0-9]+\.[0-9]+|[0-9]+|\.\.\.?|\.[0-9]+",
            r"(?<=\S)!(?== )|\$\$|%[^\s%]{1,2}%|<=>|\+/?-|==>|-->|\*\*|[<>!:=]=|=>|->|<-(?= )|.",
        ]
    ),
    re.MULTILINE,
)


class Token(NamedTuple):
    text: str
    line: int
    column: int
    spaced: bool = False  # whether a space comes before it
    source: str = ""  # as it was typed

    def reading(self, text: str) -> Token:
        """Another token at the same place."""
        return Token(text, self.line, self.column)


class TextError(NotationError):
    """Text that cannot be read. Its `line` and `column` count from 1."""

    def __init__(self, message: str, place: object = None) -> None:
        super().__init__(message)
        self.line: int = getattr(place, "line", 1)
        self.column: int = getattr(place, "column", 1)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Give a place in the text to any refusal that has none."""
    try:
        yield
    except TextError:
        raise
    except NotationError as error:
        raise TextError(str(error), place) from None
    except RecursionError:
        raise TextError("This is nested too deeply. Name a part with `let`.", place) from None


def require_short(text: str) -> None:
    if len(text) > LONGEST:
        raise TextError(f"The text is longer than {LONGEST:,} characters. Check it in parts.")


def tokens(text: str) -> Iterator[Token]:
    """The tokens of a text, less spaces and ``%`` comments."""
    require_short(text)
    text = "".join(map(_plain, re.sub(r"\r\n?|[\u2028\u2029]", "\n", text)))
    line, start, spaced = 1, 0, True
    for match in _PATTERN.finditer(text):
        if match.lastgroup == "space":
            spaced = True
            continue
        first, *others = _spellings(match)
        token = Token(first, line, match.start() - start + 1, spaced, match[0])
        yield token
        yield from map(token.reading, others)
        if spaced := first == "\n":
            line, start = line + 1, match.end()


@cache
def _plain(character: str) -> str:
    """An ordinary letter or space in place of a bold, italic or wide one."""
    if character in _RAISED + _LOWERED or character in v.SIGNS:
        return character
    usual = unicodedata.normalize("NFKC", character)
    return usual if len(usual) == 1 else character


def _spellings(match: re.Match[str]) -> list[str]:
    text, kind = match[0], match.lastgroup
    if kind == "growing":
        return [GROWING]
    if kind == "limit":
        return ["->" + unicodedata.normalize("NFKC", text[-1]).lower()]
    if kind == "script":
        inside = [each.text for each in tokens(unicodedata.normalize("NFKC", text))]
        return ["^" if text[0] in _RAISED else "_", "{", *inside, "}"]
    if kind:
        return [list(v.PHRASES)[int(kind[1:])]]
    if text.startswith((r"\\", r"\operatorname")):
        return [r"\\" if text[1] == "\\" else r"\operatorname"]
    if text in v.SIGNS or text.isascii() or text[0] in "#\\":
        return [v.SIGNS.get(text, text)]
    if "FRACTION" in unicodedata.name(text, ""):
        top, _, bottom = unicodedata.normalize("NFKC", text).partition("⁄")
        return [r"\frac", "{", top, "}", "{", bottom, "}"]
    return [_letter(each) for each in unicodedata.normalize("NFKD", text)]


def _letter(character: str) -> str:
    *kind, name = unicodedata.name(character, "?").replace("LAMDA", "LAMBDA").split()
    name = name.title() if "CAPITAL" in kind else name.lower()
    if "GREEK" in kind and name in v.GREEK:
        return "\\" + name
    return v.ACCENTS.get(character) or v.SIGNS.get(character, character)


def as_typed(some: Iterable[Token]) -> str:
    """The text that some tokens came from."""
    return "".join(" " * token.spaced + token.source for token in some).strip()


def texts_of(some: Iterable[Token]) -> list[str]:
    return [token.text for token in some]


def peek(stream: deque[Token], ahead: int = 0) -> str:
    return stream[ahead].text if len(stream) > ahead else ""


def argument(stream: deque[Token], command: Token, opening: str = "{") -> list[Token]:
    """Take a command's argument as TeX does: what is in braces, or else one character."""
    while peek(stream) == "\n":
        stream.popleft()
    if not stream or peek(stream) in v.CLOSING:
        raise TextError(f"Something is missing after `{command.source or command.text}`.", command)
    first = stream.popleft()
    if first.text != opening:
        if first.text.isalnum() and len(first.text) > 1 and first.text not in v.GREEK:
            rest = first.text[1:]
            stream.appendleft(Token(rest, first.line, first.column + 1, False, rest))
            return [first._replace(text=first.text[0], source=first.text[0])]
        return [first]
    inside, depth = list[Token](), 1
    while stream:
        token = stream.popleft()
        depth += (token.text == opening) - (token.text == v.OPENING[opening])
        if not depth:
            return inside
        inside.append(token)
    raise TextError(f"This `{opening}` is never closed. Add `{v.OPENING[opening]}`.", first)


def as_one(styled: list[Token], before: list[Token]) -> list[Token]:
    """What a font or a colour covers. It keeps its braces only if it is itself an argument."""
    if styled and before and before[-1].text in ("^", "_", r"\sqrt"):
        return [styled[0].reading("{"), *styled, styled[-1].reading("}")]
    return styled


def first_outside_brackets(tokens: Iterable[Token], wanted: Collection[str]) -> int | None:
    """Where one of some words first stands outside brackets."""
    depth = 0
    for k, token in enumerate(tokens):
        if token.text in wanted and not depth:
            return k
        depth += (token.text in v.OPENING) - (token.text in v.CLOSING)
    return None
