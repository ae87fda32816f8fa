"""A sum with dots, a_1 + ... + a_n, to one with a sum sign."""

from __future__ import annotations

from collections import deque

from lib.symbolic.syntax.text import vocabulary as v
from lib.symbolic.syntax.text.tokens import Token, argument, texts_of

_BETWEEN_TERMS = v.RELATIONS | {"+", "-", ",", ";", "~", "|", "given", "for", "so", "and"}


def without_dots(tokens: list[Token]) -> list[Token]:
    """Rewrite each sum whose terms differ only in subscripts that count from 1. Leave the rest."""
    for k in range(len(tokens))[::-1]:
        if texts_of(tokens[k : k + 3]) == ["+", "..", "+"]:
            tokens = _summed(tokens, k) or tokens
    return tokens


def _summed(tokens: list[Token], plus: int) -> list[Token] | None:
    end = _edge(tokens, plus + 3, 1)
    last = _spelled_out(tokens[plus + 3 : end])
    start, terms = plus, list[list[tuple[Token, int]]]()
    while start > 0 and tokens[start].text == "+":
        stop, start = start, _edge(tokens, start - 1, -1)
        terms.insert(0, _spelled_out(tokens[start + 1 : stop]))
        if len(terms[0]) != len(last):
            return None
        places = [k for k, (x, _) in enumerate(terms[0]) if x.text != last[k][0].text]
        if {terms[0][k][0].text for k in places} == {"1"}:
            break
    else:
        return None
    subscripts = {last[k][1] for k in places} - {0}
    tops = {last[k][0].text for k in places}
    if len(subscripts) < len(places) or len(tops) > 1 or not min(tops).isalpha():
        return None
    if start >= 0 and tokens[start].text == "-":
        return None

    def at(place: str) -> list[Token]:
        return [x.reading(place) if k in places else x for k, (x, _) in enumerate(last)]

    for count, term in enumerate(terms, 1):
        if [x.text for x, _ in term] != texts_of(at(str(count))):
            return None
    used = "".join(each.text for each in tokens if each.text[0] != "\\")
    if (index := next((x for x in "ijkl" if x not in used), None)) is None:
        return None
    sign = map(tokens[plus].reading, (r"\sum", *f"_{{{index}=1}}^{{", *tops, "}"))
    opening, closing = map(tokens[plus].reading, "{}")
    return [*tokens[: start + 1], *sign, opening, *at(index), closing, *tokens[end:]]


def _edge(tokens: list[Token], k: int, step: int) -> int:
    """The first place from k on, or from k back, that is outside the term."""
    depth = 0
    while 0 <= k < len(tokens):
        depth += step * ((tokens[k].text in v.OPENING) - (tokens[k].text in v.CLOSING))
        if depth < 0 or (not depth and tokens[k].text in _BETWEEN_TERMS):
            break
        k += step
    return k


def _spelled_out(term: list[Token]) -> list[tuple[Token, int]]:
    """A term with its subscripts in braces, a symbol to a token, and which subscript each is in."""
    stream, found = deque(term), list[tuple[Token, int]]()
    while stream:
        found.append((token := stream.popleft(), 0))
        if token.text == "_":
            inside = [
                each.reading(symbol)._replace(spaced=True) if symbol != each.text else each
                for each in argument(stream, token)
                for symbol in (each.text if each.text.isalnum() else [each.text])
            ]
            symbols = [(each, len(found)) for each in inside]
            found += [(token.reading("{"), 0), *symbols, (token.reading("}"), 0)]
    return found
