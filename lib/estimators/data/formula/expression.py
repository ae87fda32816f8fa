"""Read one factor of a formula, such as ``log(x + 1)``, and find the columns that it uses."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from formulaic.parser.types import Factor

from lib.errors import InputError, suggestion

TEXT = r"""'[^']*'|"[^"]*\""""
_QUOTED = re.compile(rf"""Q\((['"])(.*?)\1\)|{TEXT}|`([^`]*)`|(\w+(?:\.\w+)+)""")
_SMOOTH = {"I", "bs", "center", "exp", "log", "np.exp", "np.log", "poly", "scale", "sqrt"}


class Column(NamedTuple):
    """One use of a column.

    Its role is "term" by itself, "category" in C(...), "text" beside other text, or "value".
    """

    name: str
    role: str


@dataclass(frozen=True)
class Expression:
    """The outcome or one factor of a term, as Python's tree, and the nodes that are columns."""

    text: str
    tree: ast.expr
    columns: dict[ast.AST, Column]

    @cached_property
    def uses(self) -> list[str]:
        """The names of its columns."""
        return list(dict.fromkeys(column.name for column in self.columns.values()))

    @property
    def is_column(self) -> bool:
        """Whether it is just a column."""
        return self.tree in self.columns

    @cached_property
    def has_steps(self) -> bool:
        """Whether it may compare, round or cut its columns."""
        return any(
            isinstance(node, ast.Compare | ast.FloorDiv | ast.Mod)
            or (isinstance(node, ast.Call) and ast.unparse(node.func) not in _SMOOTH)
            for node in ast.walk(self.tree)
        )


def read_expression(factor: Factor, columns: tuple[str, ...]) -> Expression:
    """One of formulaic's factors, for a table with these columns."""
    quoted: dict[str, str] = {}

    def unquote(match: re.Match[str]) -> str:
        name = match[2] or match[3] or match[4]
        if name is None or (match[4] and name not in columns):  # np.log, but not R's my.income
            return match[0]
        require_column(name, columns)
        quoted[alias := f"_quoted_{len(quoted)}"] = name.strip()
        return f"({alias})"

    code = factor.expr if factor.eval_method is Factor.EvalMethod.PYTHON else f"`{factor.expr}`"
    root = ast.parse(_QUOTED.sub(unquote, code).strip(), mode="eval")
    free, found = free_names(root), {}
    for parent in ast.walk(root):
        _refuse_if_unlike_r(parent, factor.expr)
        for node in (child for child in ast.iter_child_nodes(parent) if child in free):
            name = quoted.get(free[node], free[node])
            is_called = isinstance(parent, ast.Call) and parent.func is node
            is_module = isinstance(parent, ast.Attribute) and free[node] in ("np", "pd", "contr")
            if name in columns and not (is_called or is_module):
                found[node] = Column(name, _role(node, parent))
    return Expression(factor.expr, root.body, found)


def free_names(tree: ast.AST) -> dict[ast.AST, str]:
    """The names in some code, except those of its own lambdas and comprehensions."""
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    own |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name: name.id for name in names if name.id not in own}


def require_column(name: str, columns: tuple[str, ...]) -> None:
    """Refuse a name that is not one of the columns."""
    if name.strip() not in columns:
        advice = suggestion(name, columns)
        if any(not column.isidentifier() and name in column for column in columns):
            advice += " A name with spaces or symbols goes in backticks, as in `my income`."
        raise InputError(f"There is no column {name!r}. {advice}")


def _refuse_if_unlike_r(node: ast.AST, text: str) -> None:
    match node:
        case ast.Call(func=ast.Attribute(attr="treatment"), args=[ast.Constant(value=int())]):
            raise InputError(
                f"In {text}, R would take the number for a count of levels. To choose the base "
                "level, write Treatment(level)."
            )
        case ast.Subscript(value=ast.Call(func=ast.Name(id="c"))):
            raise InputError(f"In {text}, R counts from 1, and Python from 0. Use the value.")
        case ast.BoolOp() | ast.UnaryOp(op=ast.Not()) | ast.Compare(ops=[_, _, *_]):
            raise InputError(
                f"In {text}, join comparisons with & or |, and put each in brackets, as in "
                "I((1 < x) & (x < 5)). For 'not', write ~."
            )
        case (
            ast.Compare(left=ast.BinOp(op=ast.BitAnd() | ast.BitOr()))
            | ast.Compare(comparators=[ast.BinOp(op=ast.BitAnd() | ast.BitOr())])
        ):
            raise InputError(
                f"In {text}, Python applies & and | before it compares. Put each comparison "
                "in brackets, as in I((a > 1) & (b > 2)), and do not compare the result."
            )


def _role(node: ast.AST, parent: ast.AST) -> str:
    match parent:
        case ast.Expression():
            return "term"
        case ast.Call(func=ast.Name(id="C" | "factor" | "relevel"), args=[x, *_]) if x is node:
            return "category"
        case (
            ast.Attribute(attr="str" | "isin" | "map" | "replace")
            | ast.Compare(comparators=[ast.Constant(value=str())])
            | ast.Call(func=ast.Attribute(attr="to_datetime"))
        ):
            return "text"
    return "value"
