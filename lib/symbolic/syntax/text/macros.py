"""A writer's own LaTeX commands."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lib.symbolic.syntax.text.tokens import LONGEST, TextError, Token, argument, peek

DEFINERS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareMathOperator", r"\def")


class Macro(NamedTuple):
    body: list[Token]
    arguments: int
    default: list[Token] | None  # of the first argument, if that one is optional


def expanded(tokens: Iterable[Token], macros: dict[str, Macro]) -> Iterator[Token]:
    """The tokens with each macro written out. Definitions are moved into `macros`."""
    stream, added = deque(tokens), 0
    while stream:
        token = stream.popleft()
        if token.text in DEFINERS:
            _define(token, stream, macros)
        elif token.source in macros:
            body = _call(token, macros[token.source], stream)
            if (added := added + len(body) + 1) > LONGEST:
                raise TextError(f"The macro `{token.source}` never stops expanding.", token)
            stream.extendleft(reversed(body))
        else:
            yield token


def _define(command: Token, stream: deque[Token], macros: dict[str, Macro]) -> None:
    if peek(stream) == "*":
        stream.popleft()
    name = "".join(token.source for token in argument(stream, command))
    count, default = "0", None
    while peek(stream).startswith("#"):
        count = stream.popleft().text[1:]
    if peek(stream) == "[":
        count = "".join(token.text for token in argument(stream, command, "["))
    if peek(stream) == "[":
        default = argument(stream, command, "[")
    if not name.startswith("\\") or count not in list("0123456789"):
        raise TextError(r"Define a macro as in `\newcommand{\inv}[1]{#1^{-1}}`.", command)
    body = [token for token in argument(stream, command) if token.text != "\n"]
    if command.text == r"\DeclareMathOperator":
        body = [*map(command.reading, (r"\operatorname", "{")), *body, command.reading("}")]
    macros[name] = Macro(body, int(count), default)


def _call(call: Token, macro: Macro, stream: deque[Token]) -> list[Token]:
    values = []
    if macro.default is not None:
        values.append(argument(stream, call, "[") if peek(stream) == "[" else macro.default)
    values += [argument(stream, call) for _ in range(macro.arguments - len(values))]
    by_name = {f"#{k}": value for k, value in enumerate(values, 1)}
    body = [each for token in macro.body for each in by_name.get(token.text, [token])]
    # A token of its own, so that a letter at the start does not join the word before it.
    return [
        token._replace(line=call.line, column=call.column, spaced=token.spaced or not k)
        for k, token in enumerate(body)
    ]
