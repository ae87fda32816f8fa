"""The parser, and ways to look at what it gives."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from lib.symbolic.syntax.text.tokens import TextError, located

Syntax = Any  # a Tree or a Token of Lark's


class _Ready(Lexer):
    """The terminals are made in lexer.py, which knows the declared letters."""

    def __init__(self, _: Any) -> None:
        pass

    def lex(self, terminals: Any) -> Iterator[Token]:  # type: ignore[override]
        return iter(terminals)


@cache
def _parser() -> Lark:
    starts = ["line", "inside"]
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", lexer=_Ready, start=starts)


def parse(terminals: list[Token], start: str) -> Syntax:
    """The syntax of a "line", or of what stands "inside" brackets."""
    if not terminals:
        raise TextError("There is nothing to read. Type a formula.")
    try:
        return _parser().parse(terminals, start)
    except UnexpectedToken as error:
        found = error.token
        if found.type == "$END":
            message = f"The line stops after `{terminals[-1]}`. Finish the formula."
            raise TextError(message, terminals[-1]) from None
        position = next(k for k, each in enumerate(terminals) if each is found)
        if not position:
            raise TextError(f"A formula cannot begin with `{found}`.", found) from None
        advice = "Type a formula between them, or put # before a remark."
        message = f"`{found}` cannot follow `{terminals[position - 1]}`. {advice}"
        raise TextError(message, found) from None


def kind(syntax: Syntax) -> str:
    """The name of a rule or a terminal."""
    return syntax.data if isinstance(syntax, Tree) else syntax.type


def leaves(*syntax: Syntax) -> Iterator[Token]:
    stack = list(reversed(syntax))
    while stack:
        if isinstance(top := stack.pop(), Tree):
            stack += reversed(top.children)
        else:
            yield top


def texts(*syntax: Syntax) -> list[str]:
    """What is written, less braces."""
    return [str(leaf) for leaf in leaves(*syntax) if leaf.type not in ("LEFT", "RIGHT")]


def spelled(*syntax: Syntax) -> str:
    """What is written, less braces and spaces."""
    return "".join(texts(*syntax))


def factors_of(syntax: Syntax) -> list[Syntax]:
    """The run of factors, if that is all that a sum, or some brackets, hold."""
    while kind(syntax) != "product":
        parts = syntax.children if isinstance(syntax, Tree) else []
        parts = parts[1:-1] if kind(syntax) in ("braces", "bracket") else parts
        if len(parts) != 1:
            return []
        syntax = parts[0]
    return syntax.children


def terms_of(terms: Syntax) -> list[Syntax]:
    """The formulas of a list, less its commas."""
    return terms.children[::2]


def is_bracket(factor: Syntax, openings: str = r"([\{", scripted: bool = False) -> bool:
    if kind(factor) != "factor" or (factor.children[1:] and not scripted):
        return False
    return kind(factor.children[0]) == "bracket" and factor.children[0].children[0] in openings


def at(syntax: Syntax) -> AbstractContextManager[None]:
    """Put any refusal that has no place at the start of some syntax."""
    return located(next(leaves(syntax)))


def fault(message: str, syntax: Syntax) -> TextError:
    """An error at the start of some syntax."""
    return TextError(message, next(leaves(syntax)))
