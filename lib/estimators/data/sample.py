"""What a user passes to `mle`, as a checked log-density, start and sample."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from lib.errors import InputError, suggestion
from lib.estimators.data import frames
from lib.estimators.data.design import Design, read_table, select_rows
from lib.estimators.data.numbers import EPSILON, Array, as_stored, numeric

#: Stands for infinity, such as the open end of an interval, in a design that must be finite.
INFINITY = sys.float_info.max

_KINKS = (sp.Abs, sp.Max, sp.Min)
_JUMPS = (Relational, sp.sign, sp.floor, sp.ceiling, sp.Heaviside, sp.Mod, sp.KroneckerDelta)
_PROMISES = {
    "positive": lambda values: values > 0,
    "negative": lambda values: values < 0,
    "nonnegative": lambda values: values >= 0,
    "nonpositive": lambda values: values <= 0,
    "integer": lambda values: values == np.round(values),
}


@dataclass(frozen=True)
class Sample:
    """A log-density, the start of each parameter, and the complete rows of each other symbol."""

    log_density: sp.Expr
    start: dict[sp.Expr, float]
    data: dict[sp.Expr, Array]
    design: Design


def read_sample(log_density: Any, start: Any, data: Any, cluster: Any) -> Sample:
    """Check that the three fit together, and drop the rows in which anything is missing."""
    log_density = _as_sympy(log_density)
    if not isinstance(log_density, sp.Expr) or log_density.is_Matrix:
        raise InputError(
            "The log-density must be one SymPy expression, such as y * sp.log(rate) - rate, "
            f"not a {type(log_density).__name__}."
        )
    symbols = _symbols(log_density)
    initial = _read_start(start, symbols)
    _require_smooth(log_density, tuple(initial))
    needed = [name for name, symbol in symbols.items() if symbol not in initial]
    design = _read_data(data, needed, symbols, cluster, log_density.has(*_JUMPS))
    columns = dict(zip((symbols[name] for name in needed), design.X.T, strict=True))
    for symbol, values in (initial | columns).items():
        _require_as_declared(symbol, values)
    return Sample(log_density, initial, columns, design)


def _as_sympy(value: Any) -> Any:
    """The formulas of `lib.symbolic` hold their SymPy expression as ``.expr``."""
    return value if isinstance(value, sp.Basic) else getattr(value, "expr", value)


def _by_name(values: Mapping[Any, Any], what: str) -> dict[str, Any]:
    named = {str(_as_sympy(key)).strip(): value for key, value in values.items()}
    if len(named) < len(values):
        raise InputError(f"Two entries of {what} have the same name. Keep one of them.")
    return named


@lru_cache(maxsize=64)
def _symbols(log_density: sp.Expr) -> dict[str, sp.Expr]:
    """The symbols of a density by name. An entry such as ``beta[0]`` counts as one symbol."""
    found: dict[str, sp.Expr] = {}
    walk = sp.preorder_traversal(log_density)
    for part in walk:
        if isinstance(part, sp.Sum | sp.Product | sp.Integral | sp.Derivative):
            raise InputError(
                f"The log-density contains {part}. Give the log-density of one row, written "
                "out (.doit() may help): mle adds up the rows itself."
            )
        if part in (sp.I, sp.zoo):
            raise InputError("The log-density is not real. Look for the log of a negative number.")
        if isinstance(part, AppliedUndef):
            raise InputError(f"The log-density contains {part}, whose function has no formula.")
        if part.is_symbol:
            walk.skip()
            if found.setdefault(str(part), part) != part:
                raise InputError(
                    f"The log-density has two different symbols named {part}, made with "
                    "different assumptions (such as positive=True). Use one of them throughout."
                )
    return found


@lru_cache(maxsize=64)
def _require_smooth(log_density: sp.Expr, parameters: tuple[sp.Expr, ...]) -> None:
    for part in log_density.atoms(*_KINKS, *_JUMPS):
        inside = [str(parameter) for parameter in parameters if part.has(parameter)]
        # SymPy writes sqrt(sigma**2) as Abs(sigma), whose kink no row of data can land on.
        if inside and not (isinstance(part, sp.Abs) and part.args[0] in parameters):
            raise InputError(
                f"The log-density has a kink or a jump in {', '.join(inside)}, at {part}. "
                "Newton's method and standard errors from the Hessian need two derivatives, so "
                "use a smooth density. Conditions on the data alone are fine."
            )


def _read_start(start: Any, symbols: dict[str, sp.Expr]) -> dict[sp.Expr, float]:
    if not hasattr(start, "items") or not len(start):
        raise InputError("start must give each parameter a value, as in {mu: 0, sigma: 1}.")
    initial = {}
    for name, value in _by_name(start, "start").items():
        if name not in symbols:
            raise InputError(
                f"The parameter {name} is not in the log-density, so it is not identified. "
                + suggestion(name, symbols)
            )
        if symbols[name].is_integer:
            raise InputError(f"The parameter {name} is declared an integer. It must be continuous.")
        try:
            initial[symbols[name]] = number = float(value)
        except (TypeError, ValueError):
            number = np.nan
        if not np.isfinite(number):
            raise InputError(f"The start of {name} must be one finite number, not {value!r:.60}.")
    return initial


def _read_data(
    data: Any, needed: list[str], symbols: dict[str, sp.Expr], cluster: Any, has_steps: bool
) -> Design:
    """The complete rows, with a column of X for each needed symbol."""
    if not frames.is_table(data):
        raise InputError("data must be a data frame or a dict of columns, as in {y: values}.")
    data = _by_name(data, "data") if isinstance(data, Mapping) else data
    available = [str(name).strip() for name in frames.column_names(data)]
    if absent := [name for name in needed if name not in available]:
        raise InputError(
            f"The log-density has no value for {', '.join(absent)}. Put each parameter in "
            f"start, and everything else in data. {suggestion(absent[0], available)}"
        )
    grouping = [cluster] if isinstance(cluster, str) else []
    if isinstance(data, Mapping):
        if unused := [name for name in available if name not in needed + grouping]:
            role = "also in start" if unused[0] in symbols else "not in the log-density"
            raise InputError(f"{unused[0]} is in data, but it is {role}. Remove it or use it.")
        data = {k: float(v) if isinstance(v, sp.Expr) else v for k, v in data.items()}
    if all(isinstance(data, Mapping) and np.isscalar(data[name]) for name in needed):
        raise InputError("The log-density must use at least one column of data.")

    table, cluster, _ = read_table(data, needed, cluster)
    columns, precisions = zip(*(_read_column(table[k], k, has_steps) for k in needed), strict=True)
    missing = dict(zip(needed, np.isnan(columns), strict=True))
    keep, kept = select_rows(missing, frames.row_labels(table), cluster)
    X = np.array(columns).T[keep]
    # No column is singled out as the outcome, so zeros stand in for it.
    return Design(np.zeros(len(X)), X, None, np.array(precisions), **kept)


def _read_column(column: Any, name: str, has_steps: bool) -> tuple[Array, float]:
    """A column's values, and the relative rounding that they came with."""
    if column.dtype.kind != "f":
        return numeric(column, name), EPSILON
    values, rounding = as_stored(np.asarray(column.array, float), column.dtype, has_steps)
    return values.clip(-INFINITY, INFINITY), rounding


def _require_as_declared(symbol: Any, values: Any) -> None:
    """SymPy has already simplified on the strength of a symbol's assumptions, so they must hold."""
    for promise, holds in _PROMISES.items():
        if getattr(symbol, f"is_{promise}") and not np.all(kept := holds(values)):
            raise InputError(
                f"{symbol} is declared {promise}, but is given the value "
                f"{np.ravel(values)[np.argmin(kept)]:g}. Change the value or the declaration."
            )
