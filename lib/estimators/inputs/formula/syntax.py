"""Parse a formula, find the columns that it uses, and refuse what would be silently misread."""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from formulaic import Formula
from formulaic.errors import FormulaicError
from formulaic.parser.algos.tokenize import tokenize
from formulaic.parser.types import Factor, Token

from lib.errors import InputError
from lib.estimators.inputs.formula.operators import check_operators, check_removals
from lib.estimators.inputs.lookup import suggestion

# How a column is used: as a term by itself, in C(...), as text, under ~ & |, or in arithmetic.
Role = Literal["term", "category", "text", "logical", "number"]

_QUOTED = re.compile(r"""Q\((['"])(.*?)\1\)|'[^']*'|"[^"]*"|`([^`]*)`|(\w+(?:\.\w+)+)""")
_FROM_R = {
    "as.factor(": "C(x)",
    "as.numeric(": "I(x)",
    "relevel(": "C(x, Treatment('base'))",
}
_ABOUT_MISSING = {"fillna", "isna", "isnan", "isnull", "nan_to_num", "notna", "notnull"}


@dataclass(frozen=True)
class Expression:
    """One factor of a formula, such as ``x`` or ``log(x + 1)``.

    `code` is Python in which each use of a column is a key of `uses`, so that a column named
    ``log`` or ``my income`` is harmless. It is None for a column by itself. `outside` lists the
    other names in the code, such as functions.
    """

    text: str
    code: str | None
    uses: dict[str, tuple[str, Role]]
    outside: tuple[str, ...] = ()


@dataclass(frozen=True)
class Parsed:
    """The outcome, the terms on the right as formulaic has them, and those terms' factors."""

    outcome: Expression
    terms: Any
    factors: list[Expression]


@lru_cache(maxsize=128)
def parse(formula: str, columns: tuple[str, ...]) -> Parsed:
    """Parse a formula for a table with these columns.

    Examples
    --------
    >>> [factor.text for factor in parse("y ~ . + log(a)", ("y", "a", "b")).factors]
    ['a', 'b', 'log(a)']
    """
    try:
        tokens = list(tokenize(formula))
        _check_shape(formula, tokens)
        for token in tokens:
            if token.kind is Token.Kind.NAME and token.token != ".":
                _require_column(token.token, columns)
        check_operators(tokens)
        # A dot stands for the columns that the outcome does not use.
        outcome = _outcome_columns(tokens, columns)
        context = {"__formulaic_variables_available__": [c for c in columns if c not in outcome]}
        parsed: Any = Formula(formula, _context=context)
        if "-" in formula:
            check_removals(formula, context, outcome)
    except (FormulaicError, SyntaxError) as error:
        raise InputError(
            f"Cannot read the formula {formula!r}: {str(error).splitlines()[0]} A name with "
            "spaces or symbols goes in backticks, and arithmetic goes inside I(...)."
        ) from None
    left, right = _factors(parsed.lhs, columns), _factors(parsed.rhs, columns)
    if len(left) != 1:
        raise InputError(f"The formula {formula!r} needs one column to the left of ~.")
    if not len(parsed.rhs):
        raise InputError(f"The formula {formula!r} has no terms. For a mean alone, write y ~ 1.")
    if any(factor.text == left[0].text for factor in right):
        raise InputError(f"The outcome {left[0].text} is on both sides of the formula.")
    return Parsed(left[0], parsed.rhs, right)


def _check_shape(formula: str, tokens: list[Token]) -> None:
    operators = "".join(token.token for token in tokens if token.kind is Token.Kind.OPERATOR)
    if operators.count("~") != 1 or tokens[0].token.startswith("~"):
        raise InputError(f"A formula looks like 'y ~ x1 + x2', and {formula!r} does not.")
    if not operators.startswith("~"):
        raise InputError(
            f"The formula {formula!r} must have one outcome to the left of ~. Fit several "
            "outcomes one at a time, and put arithmetic inside I(...), as in I(a - b) ~ x."
        )
    for function, ours in _FROM_R.items():
        if any(token.token.startswith(function) for token in tokens):
            raise InputError(f"{function}x) is R's. In a formula here, write {ours}.")
    if "|" in operators:
        raise InputError(
            "A formula cannot have parts separated by |. For fixed effects add C(group) as a "
            "term, and for clustered errors pass cluster='group'."
        )


def _outcome_columns(tokens: list[Token], columns: tuple[str, ...]) -> list[str]:
    token = next(token for token in tokens if token.kind is not Token.Kind.CONTEXT)
    if token.kind is not Token.Kind.PYTHON:
        return [token.token]
    return [name for name, _ in _expression(token.token.strip(), columns).uses.values()]


def _require_column(name: str, columns: tuple[str, ...]) -> None:
    if name.strip() not in columns:
        advice = suggestion(name, columns)
        if any(not column.isidentifier() and name in column for column in columns):
            advice += " A name with spaces or symbols goes in backticks, as in `my income`."
        raise InputError(f"There is no column {name!r}. {advice}")


def _factors(terms: Any, columns: tuple[str, ...]) -> list[Expression]:
    factors = dict.fromkeys(factor for term in terms for factor in term.factors)
    return [
        _expression(factor.expr, columns)
        if factor.eval_method is Factor.EvalMethod.PYTHON
        else Expression(factor.expr, None, {"": (factor.expr.strip(), "term")})
        for factor in factors
        if factor.eval_method is not Factor.EvalMethod.LITERAL
    ]


def _expression(text: str, columns: tuple[str, ...]) -> Expression:
    quoted: dict[str, str] = {}

    def unquote(match: re.Match[str]) -> str:
        name = match[2] or match[3] or match[4]
        if name is None or (match[4] and name not in columns):  # np.log, but not R's my.income
            return match[0]
        _require_column(name, columns)
        quoted[alias := f"_quoted_{len(quoted)}"] = name.strip()
        return f"({alias})"

    tree = ast.parse(_QUOTED.sub(unquote, text), mode="eval")
    nodes = list(ast.walk(tree))
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    for node in nodes:
        _check_python(node, text)
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local |= {node.id for node in names if isinstance(node.ctx, ast.Store)}

    uses: dict[str, tuple[str, Role]] = {}
    outside = []
    for node in (node for node in names if node.id not in local):
        name, parent = quoted.get(node.id, node.id), parents[node]
        is_called = isinstance(parent, ast.Call) and parent.func is node
        is_module = isinstance(parent, ast.Attribute) and name in ("np", "pd", "contr")
        if name in columns and not (is_called or is_module):
            node.id = f"_column_{len(uses)}"
            uses[node.id] = (name, _role(node, parent))
        else:
            outside.append(name)
    for node in nodes:
        _count_truths(node)
    return Expression(text, ast.unparse(tree), uses, tuple(outside))


def _check_python(node: ast.AST, text: str) -> None:
    """Refuse code that would run, but not as it reads."""
    match node:
        case ast.Attribute(attr=method) if method in _ABOUT_MISSING:
            raise InputError(
                f"{text} uses {method}, but rows with missing values are dropped before the "
                "formula is evaluated. Make that column in the data frame first."
            )
        case ast.Compare() if any(map(_joins_values, [node.left, *node.comparators])):
            raise InputError(
                f"In {text}, Python applies & and | before it compares. Put each comparison "
                "in brackets, as in I((a > 1) & (b > 2))."
            )
        case ast.Call(func=function, args=args) if ast.unparse(function) != "log":
            # NumPy would take a spare argument as the place to write the result.
            ufunc = vars(np).get(ast.unparse(function).removeprefix("np."))
            if isinstance(ufunc, np.ufunc) and len(args) > ufunc.nin:
                raise InputError(
                    f"{text} gives {ufunc.__name__} {len(args)} arguments, and it takes "
                    f"{ufunc.nin}. For a logarithm to a base, write log(x, base)."
                )


def _joins_values(node: ast.expr) -> bool:
    """Whether this is an & or | of anything but two comparisons."""
    match node:
        case ast.BinOp(left=left, op=ast.BitAnd() | ast.BitOr(), right=right):
            return not (isinstance(left, ast.Compare) and isinstance(right, ast.Compare))
    return False


def _count_truths(node: ast.AST) -> None:
    """Make comparisons 0 or 1 under + and -, which pandas would read as "or" and "not"."""

    def counted(operand: ast.expr) -> ast.expr:
        return ast.Call(ast.Name("_counted"), [operand], [])

    match node:
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            node.left, node.right = counted(node.left), counted(node.right)
        case ast.UnaryOp(op=ast.USub()):
            node.operand = counted(node.operand)


def _role(node: ast.Name, parent: ast.AST) -> Role:
    match parent:
        case ast.Call(func=ast.Name(id="C" | "factor"), args=[first, *_]) if first is node:
            return "category"
        case ast.Attribute(attr="str" | "isin" | "map" | "replace"):
            return "text"
        case ast.Compare(comparators=[ast.Constant(value=str())]):
            return "text"
        case ast.UnaryOp(op=ast.Invert()) | ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            return "logical"
    return "number"
