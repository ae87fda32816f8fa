"""Parse a formula into its terms, and refuse what the algebra of formulas would misread."""

import re
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import chain
from operator import mul
from typing import Any

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import Factor, OrderedSet, Term, Token

from lib.errors import InputError
from lib.estimators.data.formula.expression import TEXT, Expression, read_expression, require_column

_R_SPELLINGS = {"^": "**", "as.factor(": "factor(", "is.na(": "isna(", "na.rm": "na_rm"}
_FROM_R = re.compile(rf"{TEXT}|`[^`]*`|\^|\b(?:as\.factor|is\.na)\(|\bna\.rm(?=\s*=)")
_PARSER = DefaultFormulaParser()


@dataclass(frozen=True)
class Formula:
    """A formula, as it is read for the columns of one table."""

    outcome: Expression
    factors: dict[str, Expression]
    terms: list[tuple[str, ...]]  # each term's factors, of which the intercept has none
    uses: list[str]  # every column that it names
    removed: list[str]  # the columns that are named only to be taken out again


@lru_cache(maxsize=128)
def parse(text: str, columns: tuple[str, ...]) -> Formula:
    """Parse a formula for a table with these columns.

    Examples
    --------
    >>> parse("y ~ . + a:I(b^2)", ("y", "a", "b")).terms
    [(), ('a',), ('b',), ('a', 'I(b ** 2)')]
    """
    # Python's ^ is not a power, and binds less tightly than +, so it must go before any parsing.
    source = _FROM_R.sub(lambda match: _R_SPELLINGS.get(match[0], match[0]), text)
    try:
        tokens = list(_PARSER.get_tokens(source))
        left, right = _sides(text, tokens)
        outcome = read_expression(left.to_factor(), columns)
        if not outcome.uses:
            raise InputError(f"The outcome {outcome.text} uses no column of the data.")
        _check_tokens(tokens, columns)
        expanded = sorted(_expand(right, columns, outcome.uses), key=lambda term: term.degree)
        terms = [[factor for factor in term.factors if factor.expr != "1"] for term in expanded]
        factors = {f.expr: read_expression(f, columns) for term in terms for f in term}
    except (FormulaicError, SyntaxError) as error:
        raise InputError(
            f"Cannot read the formula {text!r}: {str(error).splitlines()[0].rstrip('.')}. A "
            "name with spaces or symbols goes in backticks. Arithmetic goes inside I(...), and "
            "there it is Python: ~ for R's !, % for %%, x.isin([1, 2]) for %in%, and I(1 * x) for "
            "as.numeric(x)."
        ) from None
    if not terms:
        raise InputError(f"The formula {text!r} has no terms. For a mean alone, write y ~ 1.")
    if outcome.text in factors:
        raise InputError(f"The outcome {outcome.text} is on both sides of the formula.")
    used = [name for part in [outcome, *factors.values()] for name in part.uses]
    removed = [t.token for t in tokens if t.kind is Token.Kind.NAME and t.token not in used]
    products = [tuple(factor.expr for factor in term) for term in terms]
    return Formula(outcome, factors, products, used + removed, removed)


def _sides(text: str, tokens: list[Token]) -> Any:
    """The outcome's token, and the tree of the right side."""
    operators = "".join(token.token for token in tokens if token.kind is Token.Kind.OPERATOR)
    if operators.count("~") != 1 or tokens[0].token == "~":
        raise InputError(f"A formula looks like 'y ~ x1 + x2', and {text!r} does not.")
    if "|" in operators:
        raise InputError(
            "A formula cannot have parts separated by |. For fixed effects add C(group) as a "
            "term, and for clustered errors pass cluster='group'."
        )
    tree: Any = _PARSER.get_ast_from_tokens(tokens, context={})
    if getattr(tree.args[0], "kind", None) not in (Token.Kind.NAME, Token.Kind.PYTHON):
        raise InputError(
            f"The formula {text!r} needs one column to the left of ~, as its one outcome. A "
            "name with spaces goes in backticks, and arithmetic inside I(...), as in I(a - b) ~ x."
        )
    return tree.args


def _check_tokens(tokens: list[Token], columns: tuple[str, ...]) -> None:
    """Formula algebra reads x**2 and x*x as x, and 2:x as a column that is named x."""
    words = [token.token for token in tokens] + [""]
    for i, token in enumerate(tokens[1:], 1):
        before, word, after = words[i - 1 : i + 2]
        if token.kind is Token.Kind.NAME:
            require_column(word, columns)
        is_term = word == "1" and not {before, after} & {"*", ":", "/"}
        if token.kind is Token.Kind.VALUE and not (is_term or before == "**"):
            raise InputError(
                f"In a formula, {word} is not a term. Arithmetic goes inside I(...), as in "
                "I(2 * x), and a name with spaces or symbols goes in backticks."
            )
        if word == "1" and before != "**" and words[:i].count("(") > words[:i].count(")"):
            raise InputError("Add or remove the intercept outside brackets, as in y ~ 0 + (a + b).")
        base = words[i - 2] if words[max(i - 3, 0) : i : 2] == ["(", ")"] else before
        is_power = word == "**" and base not in (")", ".")
        if after and (is_power or (word in ("*", ":") and before == after != ".")):
            raise InputError(
                f"In a formula, {base}{word}{after} is just {base}. For the power, write "
                f"I({base}**{after if is_power else 2})."
            )


def _expand(node: Any, columns: tuple[str, ...], outcome: list[str]) -> Any:
    """The terms that part of the right side stands for."""
    if isinstance(node, Token):
        return node.to_terms()
    sides = [_expand(side, columns, outcome) for side in node.args]
    match node.operator.symbol, sides:
        case ".", _:
            factors = (Factor(name, eval_method="lookup") for name in columns)
            return OrderedSet(Term([factor]) for factor in factors if factor.expr not in outcome)
        case "in", [inner, outer]:  # to R, x %in% g is x:g, to which formulaic would add g
            if len(inner) > 1:
                raise InputError(
                    "Put one term before %in%, or nest them with /, as in g / (a + b)."
                )
            return OrderedSet([reduce(mul, [*inner, *outer])])
        case "-", [*left, removed]:  # formulaic ignores the removal of a term that is not there
            present = [term for term in chain(*left) if term.degree]
            for term in removed:
                if term not in present and str(term) not in ["1", *outcome]:
                    raise InputError(
                        f"In a formula, - removes a term, and {term} is not one. For a difference, "
                        f"write I({present[-1] if present else 0} - {term})."
                    )
    return node.operator.to_terms(*sides)
