"""Refuse arithmetic outside I(...), which formula algebra would read as something else."""

from typing import Any

from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode, Token

from lib.errors import InputError


def check_operators(tokens: list[Token]) -> None:
    """Formula algebra reads x^2 and x*x as x, and 2:x as a column that is named x."""
    words = [token.token for token in tokens] + [""]
    for i, token in enumerate(tokens[1:], 1):
        before, word, after = words[i - 1 : i + 2]
        is_term = word == "." or (word in ("0", "1") and not {before, after} & {"*", ":", "/"})
        if token.kind is Token.Kind.VALUE and not (is_term or before in ("^", "**")):
            raise InputError(
                f"In a formula, {word} is not a term. Arithmetic goes inside I(...), as in "
                "I(2 * x), and a name with spaces or symbols goes in backticks."
            )
        if token.kind is not Token.Kind.OPERATOR or not after:
            continue
        if word in ("^", "**") and before != ".":
            base = words[i - 2] if words[max(i - 3, 0) : i : 2] == ["(", ")"] else before
            if base != ")":
                raise InputError(
                    f"In a formula, {base}{word}{after} is just {base}. For the power, write "
                    f"I({base}**{after})."
                )
        if word in ("*", ":") and before == after:
            raise InputError(
                f"In a formula, {before}{word}{after} is just {before}. For the square, write "
                f"I({before}**2)."
            )


def check_removals(formula: str, context: dict[str, Any], outcome: list[str]) -> None:
    """Formula algebra ignores the removal of a term that is not there."""
    waiting: list[Any] = [DefaultFormulaParser().get_ast(formula, context=context)]
    context = {**context, "__formulaic_variables_used_lhs__": outcome}
    while waiting:
        if not isinstance(node := waiting.pop(), ASTNode):
            continue
        waiting += node.args
        if node.operator.symbol != "-":
            continue
        *left, removed = (list(side.to_terms(context=context)) for side in node.args)
        present = left[0] if left else []
        for term in removed:
            if term not in present and str(term) not in ["1", *outcome]:
                before = next((t for t in reversed(present) if str(t) != "1"), "0")
                raise InputError(
                    f"In a formula, - removes a term, and {term} is not one. For a difference, "
                    f"write I({before} - {term})."
                )
