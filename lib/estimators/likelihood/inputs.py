"""From what a user passes to `mle` to checked starting values and columns."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

import numpy as np

from lib.errors import InputError
from lib.estimators.inputs.columns import align, is_table, numeric, row_labels
from lib.estimators.inputs.design import Design, build_design
from lib.estimators.inputs.lookup import column_names, pick_columns, suggestion

_PROMISES = {
    "positive": lambda values: values > 0,
    "negative": lambda values: values < 0,
    "nonnegative": lambda values: values >= 0,
    "nonpositive": lambda values: values <= 0,
    "integer": lambda values: values == np.round(values),
}


def read_start(start: Any, symbols: dict[str, Any]) -> dict[str, float]:
    """The starting value of each parameter, by name."""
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
            initial[name] = float(value)
        except (TypeError, ValueError):
            initial[name] = np.nan
        if not isfinite(initial[name]):
            raise InputError(f"The start of {name} must be one finite number, not {value!r:.60}.")
    return initial


def read_data(
    data: Any, needed: list[str], parameters: dict[str, float], cluster: Any
) -> tuple[Design, list[str]]:
    """The complete rows, with a column of X for each symbol that is not a parameter."""
    if not is_table(data):
        raise InputError("data must be a data frame or a dict of columns, as in {y: values}.")
    if isinstance(data, Mapping):
        data = _by_name(data, "data")
    available = [str(name).strip() for name in column_names(data)]
    if missing := [name for name in needed if name not in available]:
        raise InputError(
            f"The log-density has no value for {', '.join(missing)}. Put each parameter in "
            f"start, and everything else in data. {suggestion(missing[0], available)}"
        )
    grouping = cluster if isinstance(cluster, str) else None
    if grouping is not None:
        cluster = pick_columns(data, [grouping])[grouping]
    if not isinstance(data, Mapping):
        data = {name: data[key] for name, key in zip(available, column_names(data), strict=True)}
    elif unused := [name for name in available if name not in [*needed, grouping]]:
        role = "also in start" if unused[0] in parameters else "not in the log-density"
        raise InputError(f"{unused[0]} is in data, but it is {role}. Remove it or use it.")

    known = {name: data[name] for name in needed if not hasattr(data[name], "__len__")}
    columns = {name: data[name] for name in needed if name not in known}
    if not columns:
        raise InputError("The log-density must use at least one column of data.")
    *aligned, cluster = align({**columns, "the cluster labels": cluster}).values()
    X = {name: numeric(column, name) for name, column in zip(columns, aligned, strict=True)}
    n = len(aligned[0])
    X |= {name: np.full(n, numeric([value], name)[0]) for name, value in known.items()}
    # No column is singled out as the outcome, so the first stands in for it.
    first = next((c for c in aligned if row_labels(c) is not None), aligned[0])
    return build_design(first, np.array(list(X.values())).T, cluster=cluster), list(X)


def require_as_declared(symbol: Any, values: Any) -> None:
    """SymPy has already simplified on the strength of a symbol's assumptions, so they must hold."""
    for promise, holds in _PROMISES.items():
        if getattr(symbol, f"is_{promise}") and not np.all(kept := holds(values)):
            raise InputError(
                f"{symbol} is declared {promise}, but is given the value "
                f"{np.ravel(values)[np.argmin(kept)]:g}. Change the value or the declaration."
            )


def _by_name(values: Mapping[Any, Any], what: str) -> dict[str, Any]:
    named = {str(key).strip(): value for key, value in values.items()}
    if len(named) < len(values):
        raise InputError(f"Two entries of {what} have the same name. Keep one of them.")
    return named
