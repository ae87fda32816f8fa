"""One formula, or one line of statements, in a scope."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import sizes
from lib.symbolic.syntax.text.formulas import Reader
from lib.symbolic.syntax.text.grammar import parse
from lib.symbolic.syntax.text.lexer import terminals
from lib.symbolic.syntax.text.macros import expanded
from lib.symbolic.syntax.text.rows import rows
from lib.symbolic.syntax.text.scope import Scope
from lib.symbolic.syntax.text.statements import Statements
from lib.symbolic.syntax.text.tokens import TextError, Token, tokens
from lib.symbolic.syntax.walk import free_indices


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


def read_formula(text: str, scope: Scope, like: t.Written | None = None) -> t.Written:
    """Read one formula. A bare ``I`` takes its size from `like`."""
    with located(None):
        reader = Reader(scope)
        reader.outside = {index.name for index in (free_indices(like) if like else ())}
        formula = reader.one(parse(terminals(_tokens(text, scope), scope.known), "inside"))
        return sizes.finished(formula if like is None else sizes.matched(like, formula)[1])


def read_statements(text: str, scope: Scope) -> list[t.Statement]:
    """Read a statement, or a chain, which gives a statement for each link."""
    with located(None):
        return [link.statement for link in Statements(scope).read(_tokens(text, scope))]


def _tokens(text: str, scope: Scope) -> list[Token]:
    if not (found := list(rows(expanded(tokens(text), dict(scope.macros))))):
        raise TextError("There is nothing to read. Type a formula.", None)
    first, *others = found
    if others:
        raise TextError("Type one formula, on one line.", others[0].tokens[0])
    return first.tokens
