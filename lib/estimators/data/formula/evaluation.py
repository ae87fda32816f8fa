"""Work out an expression such as ``log(x - x.mean())``, on the data and later on new rows."""

import ast
import copy
import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
import pandas as pd

from lib.errors import EstimationError, InputError
from lib.estimators.data.formula import functions
from lib.estimators.data.formula.expression import Expression, free_names
from lib.estimators.data.formula.variables import Variable
from lib.estimators.data.frames import as_series
from lib.estimators.data.numbers import as_typed

_ARRAYS = (np.ndarray, pd.Series)
_SEQUENCES = (*_ARRAYS, list, pd.DataFrame, pd.Index, pd.api.extensions.ExtensionArray)


class Scope(NamedTuple):
    """The variables in n rows and, at the fit, the caller's names and those of all the columns."""

    data: Mapping[str, Variable]
    n: int
    caller: Mapping[str, Any] = {}
    columns: tuple[str, ...] = ()


class Evaluator:
    """An expression, with all that it must remember to mean the same in new data.

    That is the caller's constants and functions, summaries such as ``x.mean()``, and the state of
    transforms such as ``scale``.

    Attributes
    ----------
    is_by_row
        False once it has run code that may look at other rows, such as ``x.rank()``.
    """

    def __init__(self, expression: Expression) -> None:
        self.expression = expression
        self.is_by_row = True
        self._remembered: dict[Any, Any] = {}
        self._states: dict[ast.AST, dict] = {}

    def __getstate__(self) -> bytes:
        return cloudpickle.dumps(vars(self))  # pickle cannot store a notebook's functions

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(cloudpickle.loads(state))

    def __call__(self, scope: Scope) -> Any:
        """The value in every row: a Series, or a DataFrame of several columns."""
        text, self._scope = self.expression.text, scope
        try:
            with np.errstate(all="ignore"):
                value = self._value(self.expression.tree, [])
        except EstimationError as error:
            raise InputError(f"In {text}: {error}") from None
        except Exception as error:
            raise InputError(f"Cannot compute {text}: {type(error).__name__}: {error}") from error
        finally:
            del self._scope
        if not _has_rows(value, scope.n):
            raise InputError(f"{text} must give one value for each of the {scope.n:,} rows.")
        return value if isinstance(value, pd.DataFrame) else as_series(value, text)

    def _value(self, node: ast.expr, siblings: list[Any]) -> Any:
        """The value of a node. The columns that it passes on are added to `siblings`."""
        if node in self._remembered:
            return self._remembered[node]
        if not any(part in self.expression.columns for part in ast.walk(node)):
            return self._constant(node)
        inputs: list[Any] = []
        value = self._compute(node, inputs)
        if _has_rows(value, self._scope.n) and not isinstance(node, ast.List | ast.Tuple):
            siblings.append(value := _as_columns(value))
        elif inputs and (pd.api.types.is_scalar(value) or isinstance(value, _ARRAYS)):
            self._remembered[node] = value
        else:
            siblings += inputs  # as x.str and x.groupby(g) do
        return value

    def _compute(self, node: ast.expr, inputs: list[Any]) -> Any:
        match node:
            case ast.Name():
                name, role = self.expression.columns[node]
                return self._scope.data[name].as_series(role)
            case ast.UnaryOp(op=op, operand=operand):
                return functions.operate(op, self._value(operand, inputs))
            case ast.BinOp(a, op, b) | ast.Compare(a, [op], [b]) if type(op) in functions.OPERATORS:
                return functions.operate(op, self._value(a, inputs), self._value(b, inputs))
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return [self._value(item, inputs) for item in items]
            case ast.Attribute(value=owner, attr=name):
                whole = _plain(self._value(owner, inputs), name)
                return self._foreign(getattr(whole, name), inputs)
            case ast.Subscript(value=owner, slice=key):
                whole, part = self._value(owner, inputs), self._value(key, inputs)
                if isinstance(whole, pd.Series) and isinstance(part, int):
                    raise InputError("R counts rows from 1, and Python from 0. Use the value.")
                return self._foreign(whole[_plain(part)], inputs)
            case ast.Call():
                return self._call(node, inputs)
        # Anything else, such as a comprehension, is run as a function of its columns.
        used: Any = {n.id: n for n in ast.walk(node) if n in self.expression.columns}  # type: ignore[attr-defined]
        code = ast.parse(f"lambda {', '.join(used)}: ({ast.unparse(node)})", mode="eval").body
        if (node, "function") not in self._remembered:
            self._remembered[node, "function"] = self._constant(code)
        columns = [_plain(self._value(column, inputs)) for column in used.values()]
        return self._foreign(self._remembered[node, "function"](*columns), inputs)

    def _call(self, node: ast.Call, inputs: list[Any]) -> Any:
        if isinstance(node.func, ast.Name):
            function = self._constant(node.func, is_called=True)
        else:
            function = self._value(node.func, inputs)
        args: list[Any] = []
        for arg in node.args:
            if isinstance(arg, ast.Starred):
                args.extend(self._value(arg.value, inputs))
            else:
                args.append(self._value(arg, inputs))
        options: Any = {option.arg: self._value(option.value, inputs) for option in node.keywords}
        function = functions.ifelse if function is np.where else function
        if function in functions.WITH_GAPS.values():
            return function(*args, **options)
        if function in functions.SUMMARIES.values() and not options.pop("na_rm", True):
            raise InputError("A summary always skips missing values, so leave out na.rm.")
        if function in functions.LEARNING.values():
            return self._transform(node, function, args, options)
        if isinstance(function, np.ufunc) and len(args) > function.nin:
            # NumPy would take the spare one as the place to write the result.
            raise InputError(
                f"{function.__name__} has {len(args)} arguments, and takes {function.nin}. For a "
                "logarithm to a base, write log(x, base)."
            )
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        is_arithmetic = isinstance(function, np.ufunc) and "logical_" not in function.__name__
        if function in functions.BY_ROW.values() or is_arithmetic:
            return function(*map(functions.as_number, args), **options)
        args = [[*map(functions.as_label, arg)] if name == "isin" else arg for arg in args]
        value = function(*_plain(args, name), **{k: _plain(v) for k, v in options.items()})
        if not _has_rows(value, self._scope.n):
            _require_summary(value, node.func, inputs)
        return self._foreign(value, [] if name in functions.FILLING else inputs)

    def _transform(self, node: ast.Call, function: Any, args: list[Any], options: Any) -> Any:
        """Apply ``scale``, ``poly`` or a spline to the rows that have a value, as R does."""
        x = functions.as_number(args[0])
        if x.dtype != float:
            raise InputError(f"{function.__name__} needs numbers.")
        known = x[np.isfinite(x)]
        state = self._states.setdefault(node, {})
        rows = known.to_numpy() if len(known) else np.array([state["example"]])
        value = function(rows, *args[1:], **options, _state=state)
        state.setdefault("example", rows[0])
        value = dict(value.items()) if isinstance(value, dict) else np.asarray(value)
        return _as_columns(value).iloc[: len(known)].set_axis(known.index).reindex(x.index)

    def _foreign(self, value: Any, inputs: list[Any]) -> Any:
        """The result of code that knows nothing of R's rules, made missing where its input is."""
        if not _has_rows(value, self._scope.n):
            return value
        self.is_by_row = False
        value = _as_columns(value)
        gaps: Any = np.array([pd.DataFrame(column).isna().any(axis=1) for column in inputs], bool)
        if not gaps.any():
            return value
        has_value = pd.DataFrame(value).notna().any(axis=1)
        if (has_value & gaps.any(axis=0) & ~gaps.all(axis=0)).any():
            raise InputError(
                "It gives a value in rows where one of its columns is missing, which may or may "
                "not be meant. Use ifelse, drop those rows, or make the column beforehand."
            )
        return value.mask(pd.Series(gaps.any(axis=0)), axis=0)

    def _constant(self, node: ast.expr, is_called: bool = False) -> Any:
        """A part that uses no column. It is worked out once, so later edits cannot change it."""
        if node in self._remembered:
            return self._remembered[node]
        _, n, caller, columns = self._scope
        called = {part.func for part in ast.walk(node) if isinstance(part, ast.Call)}
        names = {
            name: functions.look_up(name, is_called or part in called, caller, columns)
            for part, name in free_names(node).items()
        }
        value = eval(compile(ast.Expression(node), "<formula>", "eval"), names)
        if isinstance(value, np.ndarray | pd.Series | pd.DataFrame) and _has_rows(value, n):
            raise InputError(
                f"{ast.unparse(node)} comes from outside the data, so its rows cannot be matched. "
                "Make it a column of the data frame."
            )
        if getattr(value, "dtype", None) == np.float32:
            value = as_typed(value)[()]
        if not (callable(value) or inspect.ismodule(value)):
            value = copy.deepcopy(value)
        self._remembered[node] = value
        return value


def _require_summary(value: Any, function: ast.expr, inputs: list[Any]) -> None:
    """Refuse a summary such as ``np.median(x)`` that the gaps in its column have made NaN."""
    if not isinstance(value, float | np.ndarray) or not np.any(lost := pd.isna(value)):
        return
    gaps = np.any([pd.DataFrame(column).isna().any(axis=1) for column in inputs], axis=0)
    if gaps.any() and (np.all(lost) or np.ndim(value) > 1):  # np.unique(x) merely lists its NaN
        name = getattr(function, "id", None) or getattr(function, "attr", "it")
        others = [name] if name in functions.SUMMARIES else []
        others += [f"np.nan{name}"] if hasattr(np, f"nan{name}") else []
        advice = "Drop those rows first, or work the number out beforehand."
        if others:
            advice = f"To skip those rows, write {' or '.join(others)} in its place."
        raise InputError(
            f"{ast.unparse(function)} gives NaN, because what it summarises is missing or "
            f"undefined in {gaps.sum():,} of {len(gaps):,} rows. {advice}"
        )


def _has_rows(value: Any, n: int) -> bool:
    return isinstance(value, _SEQUENCES) and getattr(value, "ndim", 1) > 0 and len(value) == n


def _as_columns(value: Any) -> Any:
    """A Series or a DataFrame on rows numbered from 0, with whole numbers as floats."""
    is_labelled = isinstance(value, pd.Series | pd.DataFrame)
    if is_labelled and not value.index.equals(pd.RangeIndex(len(value))):
        raise InputError("It reorders or relabels the rows. Make that column beforehand.")
    if isinstance(value, dict | pd.DataFrame):
        return pd.DataFrame(value, dtype=float)
    if np.ndim(value) == 2:
        return pd.DataFrame(value, columns=range(1, np.shape(value)[1] + 1), dtype=float)
    column = as_series(value, "The value")
    if column.dtype == object and pd.api.types.infer_dtype(column) == "boolean":
        return column.astype("boolean")
    kind = column.dtype.kind
    return column.astype("boolean" if kind == "b" else float) if kind in "biu" else column


def _plain(value: Any, function: str = "") -> Any:
    """A column as a foreign function or method of this name expects it, and its own to write to."""
    if isinstance(value, list):
        return [_plain(item, function) for item in value]
    if function.removeprefix("nan") in [*functions.SUMMARIES, "std"]:
        value = functions.as_number(value)
    elif functions.is_truth(value) and function not in functions.FILLING:
        return value.fillna(False).astype(bool)  # `_foreign` puts the gaps back
    return value.copy() if isinstance(value, pd.Series) else value
