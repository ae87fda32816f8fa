"""Evaluate one Python expression of a formula, such as ``log(x)`` or ``C(group)``."""

import builtins
import inspect
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from formulaic.materializers.types import FactorValues
from formulaic.transforms import TRANSFORMS, C
from formulaic.utils.cast import as_columns
from formulaic.utils.stateful_transforms import stateful_eval

from lib.errors import EstimationError, InputError
from lib.estimators.inputs.columns import as_series, numeric, row_name
from lib.estimators.inputs.formula.syntax import Expression
from lib.estimators.inputs.formula.variables import with_levels
from lib.estimators.inputs.lookup import suggestion


def _categories(values: Any, *args: Any, levels: Any = None, **kwargs: Any) -> Any:
    """formulaic's C, which by itself would count a value outside `levels` as the base level."""
    if levels is not None:
        column = as_series(values, "The value")
        with_levels(column, "The value", pd.CategoricalDtype(levels))
    return C(values, *args, levels=levels, **kwargs)


def _log(values: Any, base: Any = np.e) -> Any:
    return np.log(values) / np.log(base)


def _counted(values: Any) -> Any:
    is_truth = getattr(getattr(values, "dtype", None), "kind", None) == "b"
    return values.astype(float) if is_truth else values


_FUNCTIONS = {
    **TRANSFORMS,
    "C": _categories,
    "exp10": lambda x: 10.0**x,  # formulaic's is x**10
    "log": _log,
    "log1p": np.log1p,
    "pd": pd,
    "sqrt": np.sqrt,
    # As R spells them.
    "factor": _categories,
    "ifelse": np.where,
    "TRUE": True,
    "FALSE": False,
}


def find_names(expression: Expression, columns: tuple[str, ...], n: int) -> dict[str, Any]:
    """The functions and constants that an expression names, from where `lib` was called.

    The caller's own functions come first. Their other objects come after the built-in transforms,
    since a notebook may well have a matrix I or SymPy's log.
    """
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("lib.estimators."):
        frame = frame.f_back
    found: dict[str, Any] = {"_counted": _counted}
    for name in expression.outside:
        scopes: list[Mapping[str, Any]] = [frame.f_locals, frame.f_globals, vars(builtins)]
        values = [scope[name] for scope in scopes if name in scope]
        if name in _FUNCTIONS and not (values and inspect.isfunction(values[0])):
            values = [_FUNCTIONS[name]]
        if not values:
            raise InputError(
                f"There is no column or function {name!r}, as {expression.text} needs. "
                f"{suggestion(name, [*columns, *_FUNCTIONS])}"
            )
        found[name] = value = values[0]
        if isinstance(value, np.ndarray | pd.Series | pd.DataFrame) and value.shape[:1] == (n,):
            raise InputError(
                f"{expression.text} takes {name} from outside the data, so its rows cannot be "
                "matched. Make it a column of the data frame."
            )
        if isinstance(value, np.ndarray | list | dict):
            found[name] = value.copy()  # predictions must not follow later edits
    return found


def evaluate(expression: Expression, names: dict[str, Any], state: dict, index: pd.Index) -> Any:
    """The expression's value: a Series, or for several columns formulaic's dict of them.

    `state` holds what transforms such as ``center`` learned from the fitted rows.
    """
    text = expression.text
    try:
        with np.errstate(all="ignore"):
            value = stateful_eval(str(expression.code), names, None, state, None)
    except EstimationError as error:
        raise InputError(f"In {text}: {error}") from None
    except Exception as error:
        hint = " For a power, write ** and not ^." if "^" in text else ""
        if "truth value" in str(error):
            hint = " Join comparisons with & or |, as in I((1 < x) & (x < 5))."
        raise InputError(
            f"Cannot compute {text}: {type(error).__name__}: {error}.{hint}"
        ) from error

    metadata = getattr(value, "__formulaic_metadata__", None)
    parts = as_columns(value)
    if isinstance(parts, dict):
        checked: Any = {
            key: numeric(_column(part, text, index), text)
            for key, part in parts.items()
            if not str(key).startswith("__")
        }
    else:
        checked = _column(parts, text, index)
    return checked if metadata is None else FactorValues(checked, metadata=metadata)


def _column(value: Any, text: str, index: pd.Index) -> pd.Series:
    value = getattr(value, "__wrapped__", value)
    if np.ndim(value) == 0 or len(value) != len(index):
        raise InputError(f"{text} must give one value for each of the {len(index):,} rows.")
    if isinstance(value, pd.Series) and not value.index.equals(pd.RangeIndex(len(index))):
        raise InputError(f"{text} reorders or relabels the rows. Make that column beforehand.")
    column = as_series(value, text).set_axis(index)
    invalid = column.isna().to_numpy()
    if column.dtype.kind == "f":
        invalid = invalid | np.isinf(column.to_numpy(dtype=float, na_value=np.nan))
    if invalid.any():
        raise InputError(
            f"{text} is infinite or undefined in {invalid.sum():,} of {len(index):,} rows, first "
            f"in row {row_name(index, invalid)}, although nothing there is missing. Change the "
            "term, or remove those rows yourself."
        )
    return column
