"""Parse a formula, find the columns that it uses, and refuse what would be silently misread."""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from formulaic import Formula
from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode, Factor, Token

from lib.errors import InputError
from lib.estimators.data.frames import suggestion

_TEXT = r"""'[^']*'|"[^"]*\""""
_R_SPELLINGS = {"^": "**", "as.factor(": "factor(", "is.na(": "isna(", "na.rm": "na_rm"}
_FROM_R = re.compile(rf"{_TEXT}|`[^`]*`|\^|\b(?:as\.factor|is\.na)\(|\bna\.rm(?=\s*=)")
_QUOTED = re.compile(rf"""Q\((['"])(.*?)\1\)|{_TEXT}|`([^`]*)`|(\w+(?:\.\w+)+)""")


class Column(NamedTuple):
    """One use of a column.

    Its role is "term" by itself, "category" in C(...), "text" beside other text, or "value".
    """

    name: str
    role: str


@dataclass(frozen=True)
class Expression:
    """The outcome or one factor of a term, such as ``x`` or ``log(x + 1)``, as Python's tree."""

    text: str
    tree: ast.expr
    columns: dict[ast.AST, Column]


@dataclass(frozen=True)
class Parsed:
    """The outcome, the factors by their text, and each term's factors. The intercept has none."""

    outcome: Expression
    factors: dict[str, Expression]
    terms: list[tuple[str, ...]]
    removed: list[str]  # the columns that are named only to be taken out again


@lru_cache(maxsize=128)
def parse(formula: str, columns: tuple[str, ...]) -> Parsed:
    """Parse a formula for a table with these columns.

    Examples
    --------
    >>> parse("y ~ . + a:I(b^2)", ("y", "a", "b")).terms
    [(), ('a',), ('b',), ('a', 'I(b ** 2)')]
    """
    # Python's ^ is not a power, and binds less tightly than +, so it must go before any parsing.
    source = _FROM_R.sub(lambda match: _R_SPELLINGS.get(match[0], match[0]), formula)
    try:
        tokens = list(DefaultFormulaParser(include_intercept=False).get_tokens(source))
        outcome = _outcome(formula, tokens, columns)
        _check_tokens(tokens, columns)
        # A dot stands for the columns that the outcome does not use.
        used = [column.name for column in outcome.columns.values()]
        context = {"__formulaic_variables_available__": [c for c in columns if c not in used]}
        parsed: Any = Formula(source, _context=context)
        if "-" in source:
            _check_removals(source, context, used)
        terms = [[factor for factor in term.factors if factor.expr != "1"] for term in parsed.rhs]
        factors = {f.expr: _expression(f, columns) for term in terms for f in term}
    except (FormulaicError, SyntaxError) as error:
        raise InputError(
            f"Cannot read the formula {formula!r}: {str(error).splitlines()[0].rstrip('.')}. A "
            "name with spaces or symbols goes in backticks. Arithmetic goes inside I(...), and "
            "there it is Python: ~ for R's !, % for %%, x.isin([1, 2]) for %in%, and I(1 * x) for "
            "as.numeric(x)."
        ) from None
    outcome = _expression(parsed.lhs[0].factors[0], columns)
    if not terms:
        raise InputError(f"The formula {formula!r} has no terms. For a mean alone, write y ~ 1.")
    if outcome.text in factors:
        raise InputError(f"The outcome {outcome.text} is on both sides of the formula.")
    used += [column.name for factor in factors.values() for column in factor.columns.values()]
    named = [token.token for token in tokens if token.kind is Token.Kind.NAME]
    removed = [name for name in named if name in columns and name not in used]
    return Parsed(outcome, factors, [tuple(f.expr for f in term) for term in terms], removed)


def _outcome(formula: str, tokens: list[Token], columns: tuple[str, ...]) -> Expression:
    left, *right = [token for token in tokens if token.kind is not Token.Kind.CONTEXT] or [Token()]
    operators = "".join(token.token for token in right if token.kind is Token.Kind.OPERATOR)
    if operators.count("~") != 1:
        raise InputError(f"A formula looks like 'y ~ x1 + x2', and {formula!r} does not.")
    if left.kind not in (Token.Kind.NAME, Token.Kind.PYTHON) or not right[0].token.startswith("~"):
        raise InputError(
            f"The formula {formula!r} needs one column to the left of ~, as its one outcome. A "
            "name with spaces goes in backticks, and arithmetic inside I(...), as in I(a - b) ~ x."
        )
    if "|" in operators:
        raise InputError(
            "A formula cannot have parts separated by |. For fixed effects add C(group) as a "
            "term, and for clustered errors pass cluster='group'."
        )
    outcome = _expression(left.to_factor(), columns)
    if not outcome.columns:
        raise InputError(f"The outcome {outcome.text} uses no column of the data.")
    return outcome


def _check_tokens(tokens: list[Token], columns: tuple[str, ...]) -> None:
    """Formula algebra reads x**2 and x*x as x, and 2:x as a column that is named x."""
    words = [token.token for token in tokens] + [""]
    for i, token in enumerate(tokens[1:], 1):
        before, word, after = words[i - 1 : i + 2]
        if token.kind is Token.Kind.NAME and word != ".":
            _require_column(word, columns)
        is_term = word == "." or (word in ("0", "1") and not {before, after} & {"*", ":", "/"})
        if token.kind is Token.Kind.VALUE and not (is_term or before == "**"):
            raise InputError(
                f"In a formula, {word} is not a term. Arithmetic goes inside I(...), as in "
                "I(2 * x), and a name with spaces or symbols goes in backticks."
            )
        if word in ("0", "1") and before != "**" and words[:i].count("(") > words[:i].count(")"):
            raise InputError("Add or remove the intercept outside brackets, as in y ~ 0 + (a + b).")
        base = words[i - 2] if words[max(i - 3, 0) : i : 2] == ["(", ")"] else before
        is_power = word == "**" and base not in (")", ".")
        if after and (is_power or (word in ("*", ":") and before == after != ".")):
            raise InputError(
                f"In a formula, {base}{word}{after} is just {base}. For the power, write "
                f"I({base}**{after if is_power else 2})."
            )


def _check_removals(formula: str, context: dict[str, Any], outcome: list[str]) -> None:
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


def _require_column(name: str, columns: tuple[str, ...]) -> None:
    if name.strip() not in columns:
        advice = suggestion(name, columns)
        if any(not column.isidentifier() and name in column for column in columns):
            advice += " A name with spaces or symbols goes in backticks, as in `my income`."
        raise InputError(f"There is no column {name!r}. {advice}")


def _expression(factor: Factor, columns: tuple[str, ...]) -> Expression:
    text = factor.expr
    quoted: dict[str, str] = {}

    def unquote(match: re.Match[str]) -> str:
        name = match[2] or match[3] or match[4]
        if name is None or (match[4] and name not in columns):  # np.log, but not R's my.income
            return match[0]
        _require_column(name, columns)
        quoted[alias := f"_quoted_{len(quoted)}"] = name.strip()
        return f"({alias})"

    code = text if factor.eval_method is Factor.EvalMethod.PYTHON else f"`{text}`"
    root = ast.parse(_QUOTED.sub(unquote, code).strip(), mode="eval")
    nodes = list(ast.walk(root))
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    found: dict[ast.AST, Column] = {}
    for parent in nodes:
        _check_python(parent, text)
        for node in ast.iter_child_nodes(parent):
            if not isinstance(node, ast.Name) or node.id in local:
                continue
            is_called = isinstance(parent, ast.Call) and parent.func is node
            is_module = isinstance(parent, ast.Attribute) and node.id in ("np", "pd", "contr")
            if quoted.get(node.id, node.id) in columns and not (is_called or is_module):
                found[node] = Column(quoted.get(node.id, node.id), _role(node, parent))
    return Expression(text, root.body, found)


def _check_python(node: ast.AST, text: str) -> None:
    """Refuse what Python would not read as R does."""
    match node:
        case ast.Call(func=ast.Attribute(attr="treatment"), args=[ast.Constant(value=int())]):
            raise InputError(
                f"In {text}, R would take the number for a count of levels. To choose the base "
                "level, write Treatment(level)."
            )
        case ast.BoolOp() | ast.UnaryOp(op=ast.Not()) | ast.Compare(ops=[_, _, *_]):
            raise InputError(
                f"In {text}, join comparisons with & or |, and put each in brackets, as in "
                "I((1 < x) & (x < 5)). For 'not', write ~."
            )
        case ast.Compare(left=left, comparators=[right]) if _joins(left) or _joins(right):
            raise InputError(
                f"In {text}, Python applies & and | before it compares. Put each comparison "
                "in brackets, as in I((a > 1) & (b > 2))."
            )


def _joins(node: ast.expr) -> bool:
    """Whether this is an & or | of anything but two comparisons."""
    match node:
        case ast.BinOp(left=left, op=ast.BitAnd() | ast.BitOr(), right=right):
            return not (isinstance(left, ast.Compare) and isinstance(right, ast.Compare))
    return False


def _role(node: ast.Name, parent: ast.AST) -> str:
    match parent:
        case ast.Expression():
            return "term"
        case ast.Call(func=ast.Name(id="C" | "factor" | "relevel"), args=[x, *_]) if x is node:
            return "category"
        case ast.Attribute(attr="str" | "isin" | "map" | "replace"):
            return "text"
        case ast.Compare(comparators=[ast.Constant(value=str())]):
            return "text"
        case ast.Call(func=ast.Attribute(attr="to_datetime")):
            return "text"
    return "value"
