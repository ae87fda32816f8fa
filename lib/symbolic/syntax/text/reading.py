"""One formula, or one line of statements, in a scope."""

from __future__ import annotations

from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import sizes
from lib.symbolic.syntax.text.formulas import Reader
from lib.symbolic.syntax.text.macros import expanded
from lib.symbolic.syntax.text.rows import rows
from lib.symbolic.syntax.text.scope import Scope
from lib.symbolic.syntax.text.statements import Statements
from lib.symbolic.syntax.text.tokens import TextError, Token, located, tokens
from lib.symbolic.syntax.walk import free_indices


def read_formula(text: str, scope: Scope, like: t.Written | None = None) -> t.Written:
    """Read one formula. A bare ``I`` takes its size from `like`."""
    with located(None):
        reader = Reader(scope)
        reader.outside = {index.name for index in (free_indices(like) if like else ())}
        formula = reader.one(scope.parse(_tokens(text, scope)))
        return sizes.finished(formula if like is None else sizes.matched(like, formula)[1])


def read_statements(text: str, scope: Scope) -> list[t.Statement]:
    """Read a statement, or a chain, which gives a statement for each link."""
    with located(None):
        return [link.statement for link in Statements(scope).read(_tokens(text, scope))]


def _tokens(text: str, scope: Scope) -> list[Token]:
    if not (found := list(rows(expanded(tokens(text), dict(scope.macros))))):
        raise TextError("There is nothing to read. Type a formula.")
    first, *others = found
    if others:
        raise TextError("Type one formula, on one line.", others[0].tokens[0])
    return first.tokens
