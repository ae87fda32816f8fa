"""Columns and matrices as float64, with NaN for what is missing."""

import re
from decimal import Decimal
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.errors import InputError
from lib.estimators.data import frames
from lib.estimators.numerics.arrays import Array
from lib.estimators.numerics.cores import copied, product

EPSILON = float(np.finfo(float).eps)
#: What R, Stata, SAS, SQL and spreadsheets write for a missing number, in lower case.
NO_NUMBER = {"", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"}
TRUTH = {"true": 1.0, "false": 0.0}
PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
_CONVERT = (
    "Convert the column, or tell read_csv how to read it with decimal=, thousands= or na_values=."
)


def tidy(cell: Any) -> str:
    """A cell as lower-case text."""
    return str(cell).strip().lower().replace("−", "-")


def distinct(column: pd.Series, name: str) -> tuple[NDArray[np.intp], pd.Index]:
    """Each row's position among the distinct values (-1 if missing), and those values."""
    try:
        return pd.factorize(column, sort=isinstance(column.dtype, pd.CategoricalDtype))
    except TypeError as error:
        raise InputError(f"{name} must hold one number or label in each row.") from error


def numeric(values: Any, name: str) -> Array:
    """One column as float64. It may share the caller's memory.

    Text is converted when it can be read in only one way. Other text, infinities, dates and
    complex numbers are refused.

    Examples
    --------
    >>> numeric([1, " 2.5 ", "", None], "dose")
    array([1. , 2.5, nan, nan])
    """
    if _is_real_array(values) and values.ndim == 1 and not np.count_nonzero(np.isinf(values)):
        return values.astype(float, copy=False)
    column = frames.as_series(values, name)
    kind = column.dtype.kind
    if kind in "mM":
        raise InputError(
            f"{name} holds dates or durations, which have no single numeric value. Convert it in "
            "the unit you mean, as in (date - date.min()).dt.days."
        )
    if kind == "c":
        raise InputError(f"{name} holds complex numbers. The estimators need real ones.")
    numbers = np.asarray(column.array, float) if kind in "iuf" else _read_cells(column, name)
    if (infinite := np.isinf(numbers)).any():
        raise InputError(
            f"{name} is infinite in row {frames.row_name(column.index, infinite)}. "
            "Correct the value, or set it to NaN to drop the row."
        )
    return numbers


def nonnegative(values: Any, name: str) -> Array:
    """Weights or counts, with NaN where one is missing."""
    numbers = numeric(values, name)
    frames.refuse_rows(values, numbers < 0, f"{name} must not be negative")
    return numbers


def _is_real_array(values: Any) -> bool:
    return type(values) is np.ndarray and values.dtype.kind in "biuf"


def _read_cells(column: pd.Series, name: str) -> Array:
    codes, cells = distinct(column, name)
    numbers = np.full(len(cells) + 1, np.nan)  # the last entry serves the code -1
    for code, cell in enumerate(cells.tolist()):
        text = tidy(cell)
        if isinstance(cell, Real | Decimal):
            numbers[code] = float(cell)
        elif text in TRUTH:
            numbers[code] = TRUTH[text]
        elif PLAIN_NUMBER.fullmatch(text) and not re.fullmatch(r"0\d+", text):  # 007 is a code
            numbers[code] = float(text)
        elif text not in NO_NUMBER:
            frames.refuse_rows(column, codes == code, f"{name} must hold numbers", _CONVERT)
    return numbers[codes]


@np.errstate(invalid="ignore")
def precision(dtype: Any, numbers: Array) -> Any:
    """The relative rounding error of each column of numbers that were stored as `dtype`.

    Stata keeps most columns in float32. Those that hold only small whole numbers are exact.
    """
    dtype = getattr(dtype, "numpy_dtype", dtype)
    if dtype.kind != "f" or dtype.itemsize >= 8:
        return EPSILON
    epsilon = float(np.finfo(dtype).eps)
    is_rounded = (np.abs(numbers - np.rint(numbers)) > 0) | (np.abs(numbers) > 2 / epsilon)
    return np.where(is_rounded.any(axis=tuple(range(max(numbers.ndim - 1, 1)))), epsilon, EPSILON)


@np.errstate(all="ignore")
def as_typed(numbers: Any) -> Array:
    """float32 numbers as the decimals that they stand for, so that a stored 3.3 is not below 3.3.

    Examples
    --------
    >>> float(np.float32(3.3)), float(as_typed(np.float32(3.3)))
    (3.299999952316284, 3.3)
    """
    typed = numbers = np.asarray(numbers, float)
    for digits in (7, 6):  # the shorter decimal wins
        unit = 10 ** np.maximum(digits - 1 - np.floor(np.log10(np.abs(numbers))), 0)
        decimal = np.rint(numbers * unit) / unit
        typed = np.where(decimal.astype(np.float32) == numbers, decimal, typed)
    return typed


def as_stored(numbers: Array, dtype: Any, has_steps: bool) -> tuple[Array, float]:
    """One column and its `precision`. It is taken `as_typed` if it will be compared or cut."""
    rounding = float(precision(dtype, numbers))
    return as_typed(numbers) if has_steps and rounding > EPSILON else numbers, rounding


def matrix(values: Any, name: str) -> tuple[Array, list[Any] | None, Array]:
    """A float64 copy of a table, an array or one column, its column names, and their `precision`.

    Use `incomplete` to find the rows that are not finite.
    """
    if _is_real_array(values) and values.ndim > 1:
        X = copied(values)
        return X, None, np.full(X.shape[-1], precision(values.dtype, X))
    names: list[Any] | None = None
    if frames.is_table(values):
        names = [k.strip() if isinstance(k, str) else k for k in frames.column_names(values)]
        if not names:
            raise InputError(f"{name} has no columns.")
        columns = frames.pick_columns(values, names)
        shape = (len(columns[names[0]]), len(names))
    elif nw.dependencies.is_into_series(values):
        column = frames.as_series(values, name)
        names = None if column.name is None else [column.name]
        columns, shape = {column.name or 0: column}, (len(column), 1)
    else:
        array = frames.as_array(values, name)
        array = array[:, None] if array.ndim == 1 else array
        if _is_real_array(array):
            return matrix(array, name)
        shape, flat = array.shape, array.reshape(-1, array.shape[-1])
        columns = {j: frames.as_series(cells, name) for j, cells in enumerate(flat.T)}

    X, rounding = np.empty((np.prod(shape[:-1]), shape[-1]), order="F"), np.empty(shape[-1])
    for j, (key, column) in enumerate(columns.items()):
        if isinstance(column.dtype, pd.CategoricalDtype):
            raise InputError(
                f"Column {key!r} of {name} is categorical. For dummies use a formula, and for its "
                "values as numbers use .astype(float)."
            )
        X[:, j] = numeric(column, f"Column {key!r} of {name}")
        rounding[j] = precision(column.dtype, X[:, j])
    return X.reshape(shape), names, rounding


@np.errstate(invalid="ignore")
def incomplete(X: Array, name: str) -> frames.Mask:
    """Which rows of a matrix have a missing value. An infinite value is refused."""
    # An average cannot overflow, so only a gap spoils it.
    gaps = ~np.isfinite(product(X, np.full(X.shape[1], 0.5 / max(X.shape[1], 1))))
    if np.count_nonzero(gaps):
        for j in np.flatnonzero(np.isinf(X[gaps]).any(axis=0)):
            numeric(X[:, j], f"Column {j} of {name}")
    return gaps
