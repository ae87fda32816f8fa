"""Formulas and statements from plain text or LaTeX. The text is never run as code.

It passes through `tokens`, `macros`, `rows`, `lexer` and `grammar`. Then `formulas`, `statements`
and `declarations` build trees from the syntax, in a `Scope`.
"""

from lib.symbolic.syntax.text.reading import read_formula, read_statements
from lib.symbolic.syntax.text.scope import Scope
from lib.symbolic.syntax.text.tokens import TextError

__all__ = ["Scope", "TextError", "read_formula", "read_statements"]
