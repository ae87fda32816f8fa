"""Any container to columns: lists, NumPy, pandas, Polars and dicts, with rows matched by label."""

import struct
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.errors import InputError
from lib.estimators.inputs.text import na_may_be_a_name, read_number
from lib.estimators.numerics.blocks import Array, all_finite


def is_polars(values: Any) -> bool:
    """Whether this is a Polars frame or series, without importing Polars."""
    return type(values).__module__.startswith("polars")


def is_plain(values: Any) -> bool:
    """Whether this is a NumPy array of real numbers, which needs no conversion by pandas."""
    return type(values) is np.ndarray and values.dtype.kind in "biuf" and values.ndim > 0


def is_table(values: Any) -> bool:
    """Whether the container has named columns."""
    if isinstance(values, np.ndarray):
        return values.dtype.names is not None
    return isinstance(values, pd.DataFrame | Mapping) or (
        is_polars(values) and hasattr(values, "get_column")
    )


def as_array(values: Any, name: str) -> NDArray[Any]:
    """A list or array as an array, with NaN or None where a masked array is masked."""
    if isinstance(values, np.ma.MaskedArray):
        holder = float if values.dtype.kind in "biuf" else object
        return np.asarray(np.ma.filled(values.astype(holder), np.nan))
    first = values[0] if isinstance(values, list | tuple) and values else None
    if isinstance(first, str):
        return np.fromiter(values, object, len(values))
    if type(first) is int:
        with suppress(struct.error):  # twice as fast as NumPy, if they are all integers
            return np.frombuffer(struct.pack(f"{len(values)}q", *values), np.int64)
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"The rows of {name} differ in length.") from error
    if array.ndim == 0:
        raise InputError(
            f"{name} must be a list, an array or a column of a data frame, not {values!r:.60}."
        )
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        return np.asarray(values, dtype=object)  # or NumPy would turn NaN into the text "nan"
    return array


def as_series(values: Any, name: str) -> pd.Series:
    """One column as a pandas Series. Rows without labels are numbered from 0."""
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(values)
    if is_table(values):
        columns = list(table_columns(values).values())
        if len(columns) != 1:
            raise InputError(f"{name} must be one column, but it has {len(columns)}.")
        return as_series(columns[0], name)
    if is_polars(values):
        return _from_polars(values)
    array = as_array(values, name)
    if array.shape[1:] not in [(), (1,)]:
        raise InputError(f"{name} must be one column, but its shape is {array.shape}.")
    if array.dtype.kind == "S":
        array = np.char.decode(array)
    if array.dtype.kind == "f":
        array = array.astype(float, copy=False)  # pandas cannot index float16
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    holder = object if array.dtype.kind in "OUT" else None
    return pd.Series(array.reshape(-1), dtype=holder, copy=False)


def _from_polars(values: Any) -> pd.Series:
    """Convert through NumPy, since Polars' own ``to_pandas`` needs pyarrow."""
    kind = type(values.dtype).__name__
    if kind == "String" and (values == "NA").any() and na_may_be_a_name(values.unique()):
        raise InputError(
            f"{values.name or 'A column'} has the label 'NA', which is also R's mark of a missing "
            "value. If it is missing, use read_csv's null_values='NA'. If it is a name, use "
            ".cast(pl.Categorical)."
        )
    if kind == "Categorical":
        labels = sorted(values.drop_nulls().unique(), key=str.casefold)
        return pd.Series(pd.Categorical(values.to_numpy(), labels), name=values.name)
    if kind == "Enum":
        levels = pd.Index(values.dtype.categories.to_list())
        codes = values.to_physical().cast(int).fill_null(-1).to_numpy()
        return pd.Series(pd.Categorical.from_codes(codes, levels), name=values.name)
    is_wide = str(values.dtype).endswith("Int128")  # NumPy has no such type
    array = np.array(values.to_list(), dtype=object) if is_wide else values.to_numpy()
    holder = object if array.dtype == object else None
    return pd.Series(array, name=values.name, dtype=holder, copy=False)


def table_columns(table: Any) -> dict[Any, Any]:
    """The columns of a table by name, with spaces around the names removed."""
    if isinstance(table, Mapping):
        pairs = list(align(table).items())
    elif isinstance(table, pd.DataFrame):
        pairs = list(table.items())
    else:
        names = table.dtype.names if isinstance(table, np.ndarray) else table.columns
        pairs = [(name, table[name]) for name in names]
    columns: dict[Any, Any] = {}
    for name, column in pairs:
        key = name.strip() if isinstance(name, str) else name
        if key in columns:
            raise InputError(f"Two columns are named {key!r}. Rename or drop one of them.")
        columns[key] = column
    return columns


def row_labels(values: Any) -> pd.Index | None:
    """The labels of the rows, if the container has any."""
    if values is None or isinstance(values, np.ndarray):
        return None
    if isinstance(values, pd.Series | pd.DataFrame):
        return values.index
    if isinstance(values, Mapping):
        return next((v.index for v in values.values() if isinstance(v, pd.Series)), None)
    return None


def count_rows(values: Any, name: str) -> int:
    """The number of rows of a column or a table."""
    if isinstance(values, np.ndarray) and values.ndim:
        return len(values)
    if isinstance(values, Mapping):
        return max((count_rows(column, str(key)) for key, column in values.items()), default=0)
    if hasattr(values, "toarray"):
        raise InputError(f"{name} is sparse. Convert it with .toarray().")
    if isinstance(values, str | set | np.ndarray) or not hasattr(values, "__len__"):
        raise InputError(
            f"{name} must be a list, an array or a column of a data frame, not {values!r:.60}."
        )
    return len(values)


def align(inputs: Mapping[Any, Any]) -> dict[Any, Any]:
    """Put every input's rows in the order of the first one that has row labels.

    pandas objects are matched by label and all others by position. The result has the same keys
    and the same kinds of container, and None passes through.

    Examples
    --------
    >>> y, x = pd.Series({"a": 1, "b": 2}), pd.Series({"b": 20, "a": 10})
    >>> align({"y": y, "x": x})["x"].tolist()
    [10, 20]
    """
    lengths, labelled = {}, {}
    for name, values in inputs.items():
        if values is not None:
            lengths[name] = count_rows(values, str(name))
            if (rows := row_labels(values)) is not None:
                labelled[name] = rows
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The inputs must have the same number of rows, but {counts}.")

    aligned = dict(inputs)
    first = next(iter(labelled), None)
    for name, rows in labelled.items():
        if rows.equals(labelled[first]):
            continue
        order = _match(rows, labelled[first], f"{first} and {name}")
        if unlabelled := [key for key in lengths if key not in labelled]:
            raise InputError(
                f"{first} and {name} have their rows in different orders, and {unlabelled[0]} has "
                "no row labels to say which order it follows. Take them all from one data frame."
            )
        values = inputs[name]
        values = pd.DataFrame(align(values)) if isinstance(values, Mapping) else values
        aligned[name] = values.iloc[order]
    return aligned


def _match(rows: pd.Index, target: pd.Index, both: str) -> NDArray[np.intp]:
    """Where each label of `target` is in `rows`."""
    advice = "Take them from one data frame, or use .to_numpy() to pair the rows by position."
    if not (rows.is_unique and target.is_unique):
        raise InputError(
            f"The row labels (index) of {both} differ and some are repeated, so the rows "
            f"cannot be matched. {advice}"
        )
    order = rows.get_indexer(target)
    if (order < 0).any():
        raise InputError(
            f"The row labels (index) of {both} differ: only the first has a row "
            f"{row_name(target, order < 0)}. {advice}"
        )
    return order


def row_name(index: pd.Index, where: NDArray[np.bool_]) -> str:
    """The label of the first row where a condition holds, for an error message."""
    return repr(index[[int(np.argmax(where))]].tolist()[0])


def numeric(values: Any, name: str) -> Array:
    """One column as float64, with NaN where it is missing. It may share the caller's memory.

    Text is converted when it can be read in only one way. Other text, infinities, dates and
    complex numbers are refused.

    Examples
    --------
    >>> numeric([1, " 2.5 ", "", None], "dose")
    array([1. , 2.5, nan, nan])
    """
    if is_plain(values) and values.ndim == 1 and all_finite(values):
        return values.astype(float, copy=False)
    column = as_series(values, name)
    kind = column.dtype.kind
    if kind in "mM":
        raise InputError(
            f"{name} holds dates or durations, which have no single numeric value. Convert it in "
            "the unit you mean, as in (date - date.min()).dt.days."
        )
    if kind == "c":
        raise InputError(f"{name} holds complex numbers. The estimators need real ones.")
    if kind not in "biuf":
        numbers = _read_cells(column, name)
    elif isinstance(column.dtype, np.dtype):
        numbers = column.to_numpy().astype(float, copy=False)
    else:
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
    if (infinite := np.isinf(numbers)).any():
        raise InputError(
            f"{name} is infinite in row {row_name(column.index, infinite)}. "
            "Correct the value, or set it to NaN to drop the row."
        )
    return numbers


def distinct(column: pd.Series, name: str) -> tuple[NDArray[np.intp], pd.Index]:
    """Each row's position among the distinct values (-1 if missing), and those values."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pd.factorize(column, sort=True)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        codes, values = pd.factorize(column.to_numpy(), size_hint=1024)  # or it makes room for n
        return codes, pd.Index(values)
    try:
        return pd.factorize(column)
    except TypeError as error:
        raise InputError(f"{name} must hold one number or label in each row.") from error


def _read_cells(column: pd.Series, name: str) -> Array:
    codes, cells = distinct(column, name)
    numbers = np.full(len(cells) + 1, np.nan)  # the extra entry serves the code -1
    for code, cell in enumerate(cells.tolist()):
        try:
            numbers[code] = read_number(cell)
        except ValueError as advice:
            row = row_name(column.index, codes == code)
            raise InputError(
                f"{name} must hold numbers, but row {row} has {cell!r}. {advice}"
            ) from None
    return numbers[codes]
