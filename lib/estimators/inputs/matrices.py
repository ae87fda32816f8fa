"""Any container to a float64 matrix, and the rows in which it has gaps."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.errors import InputError
from lib.estimators.inputs.columns import (
    as_array,
    is_plain,
    is_polars,
    is_table,
    numeric,
    table_columns,
)
from lib.estimators.numerics.blocks import Array


def matrix(values: Any, name: str) -> tuple[Array, list[Any] | None]:
    """A table, array or single column as float64 with NaN for missing, and its column names.

    The result may share the caller's memory. Use `incomplete` to find what is not finite.
    """
    if is_plain(values) and values.ndim > 1:
        return values.astype(float, copy=False), None
    if is_table(values):
        columns = table_columns(values)
        if not columns:
            raise InputError(f"{name} has no columns.")
        if isinstance(values, pd.DataFrame) and all(dtype == "float64" for dtype in values.dtypes):
            return values.to_numpy(), list(columns)
        return _stack_columns(columns, name), list(columns)
    if isinstance(values, pd.Series) or is_polars(values):
        names = None if values.name in (None, "") else [values.name]
        return _regressor(values, name)[:, None], names

    array = as_array(values, name)
    if array.ndim == 1:
        array = array[:, None]
    if is_plain(array):
        return matrix(array, name)
    flat = array.reshape(-1, array.shape[-1])
    return _stack_columns(dict(enumerate(flat.T)), name).reshape(array.shape), None


def _stack_columns(columns: dict[Any, Any], name: str) -> Array:
    X = np.empty((len(next(iter(columns.values()))), len(columns)), order="F")
    for j, (key, column) in enumerate(columns.items()):
        X[:, j] = _regressor(column, f"Column {key!r} of {name}")
    return X


def _regressor(column: Any, name: str) -> Array:
    if type(getattr(column, "dtype", None)).__name__ in ("CategoricalDtype", "Categorical", "Enum"):
        raise InputError(
            f"{name} is categorical. For dummies use a formula, and for its values as numbers use "
            ".astype(float)."
        )
    return numeric(column, name)


def incomplete(
    X: Array, name: str, names: list[Any] | None = None, rows: pd.Index | None = None
) -> NDArray[np.bool_]:
    """Which rows of a matrix have a missing value. An infinite value is refused."""
    with np.errstate(invalid="ignore"):  # an average cannot overflow, so only a gap spoils it
        gaps = ~np.isfinite(X @ np.full(X.shape[1], 0.5 / max(X.shape[1], 1)))
    if np.count_nonzero(gaps) and len(infinite := np.argwhere(np.isinf(X[gaps]))):
        j = int(infinite[0, 1])
        numeric(pd.Series(X[:, j], rows), f"Column {names[j] if names else j!r} of {name}")
    return gaps
