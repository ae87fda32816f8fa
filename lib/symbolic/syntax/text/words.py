"""Which names a run of letters holds, and what a font does to them."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable

from lib.symbolic.syntax.text import vocabulary as v
from lib.symbolic.syntax.text.rows import VERBS
from lib.symbolic.syntax.text.tokens import TextError, Token, argument, as_one

SUFFIXES = ("hat", "bar", "tilde", "dot", "star")
OPERATORS = ("sum", "prod", "int", "partial")
_NAMES = frozenset({*v.GREEK, *v.FUNCTIONS, *SUFFIXES, *OPERATORS})
_GRAMMAR = VERBS | {"is", "are", "and", "so", "for", "given", "of", "over", "or", "regularity"}
_LONGEST_NAME = 30


def without_fonts(tokens: Iterable[Token]) -> list[Token]:
    r"""Fonts mean nothing, but for \mathrm{RSS}, \mathbf{1}, \mathbb{E} and \mathcal{L}."""
    stream, kept = deque(tokens), []
    while stream:
        font = stream.popleft()
        if font.text not in v.FONTS:
            kept.append(font)
            continue
        inside = argument(stream, font)
        text = inside[0].text if len(inside) == 1 else ""
        if font.text.endswith("cancel") and VERBS & {each.text for each in inside}:
            raise TextError("State what is true. A denial cannot be checked.", font)
        if text == "1" and font.text in v.BOLD:
            kept.append(font._replace(text=r"\ones"))
        elif text in ("E", "V") and font.text in v.UPRIGHT | {r"\mathbb", r"\mathsf"}:
            kept.append(font._replace(text={"E": r"\expectation", "V": r"\Var"}[text]))
        elif text.isalpha() and font.text in (r"\mathcal", r"\mathscr") and text != "N":
            kept.append(font._replace(text=rf"\mathcal{{{text}}}"))
        elif text.isalpha() and font.text in v.UPRIGHT and text not in _GRAMMAR:
            kept.append(font._replace(text=rf"\mathrm{{{text}}}" if text[1:] else text))
        else:
            stream.extendleft(reversed(as_one(inside, kept)))
    return kept


def split(token: Token, known: Collection[str], is_called: bool) -> list[Token]:
    """A run of letters as the names in it, longest first: Xbetahat is X, beta, hat."""
    word, pieces, start = token.text, [], 0
    if word in v.LAWS:
        return [token]
    while start < len(word):
        rest = word[start : start + _LONGEST_NAME]
        prefixes = (rest[:k] for k in range(len(rest), 1, -1))
        piece = next((x for x in prefixes if x in _NAMES or x in known), rest[0])
        is_differential = rest[0] == "d" and rest[1:] in v.GREEK  # deta is not det(a)
        if is_differential or _is_product(piece, known, is_called, token):
            piece = rest[0]
        spaced = token.spaced and not start
        pieces.append(Token(piece, token.line, token.column + start, spaced, piece))
        start += len(piece)
    return pieces


def _is_product(name: str, known: Collection[str], is_called: bool, place: Token) -> bool:
    """Whether "mu" is m times u."""
    if len(name) < 2 or not all(letter in known for letter in name):
        return False
    if "\\" + name in known or name in known:
        whole = rf"\mathrm{{{name}}}" if name in known else "\\" + name
        message = f"`{name}` has two readings. Type `{whole}` or `{' '.join(name)}`."
        raise TextError(message, place)
    return not is_called and name not in SUFFIXES


def refuse_prose(word: Token, pieces: list[Token], known: Collection[str]) -> None:
    """An ordinary word gets a message of its own, and not one about its first letter."""
    strange = [x for x in pieces if len(x.text) == 1 and x.text not in known]
    if strange[1:] and word.text[3:] and word.text[1:].islower() and "_" + word.text not in known:
        advice = "Put # before a remark, or declare it with `let`."
        raise TextError(f"The word `{word.text}` is not known. {advice}", word)
