"""Columns and tables of any library as pandas columns, with their rows matched by label."""

from collections.abc import Iterable, Mapping
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.errors import InputError, suggestion

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp] | slice


def is_table(values: Any) -> bool:
    """Whether the container has named columns."""
    if isinstance(values, np.ndarray):
        return values.dtype.names is not None
    return isinstance(values, pd.DataFrame | Mapping) or nw.dependencies.is_into_dataframe(values)


def column_names(table: Any) -> list[Any]:
    """The names of a table's columns, as the table spells them."""
    if isinstance(table, np.ndarray):
        return list(table.dtype.names or ())
    if isinstance(table, pd.DataFrame):
        return table.columns.tolist()
    return list(table) if isinstance(table, Mapping) else nw.from_native(table).columns


def pick_columns(table: Any, names: Iterable[Any]) -> dict[Any, pd.Series]:
    """The named columns, with one index. Spaces around a name are ignored.

    No other column is read. In a dict, a single value stands for a column of that value.
    """
    spellings: dict[str, list[Any]] = {}
    for key in column_names(table):
        spellings.setdefault(str(key).strip(), []).append(key)
    picked = {}
    for name in names:
        keys = spellings.get(str(name).strip(), [])
        if not keys:
            raise InputError(f"There is no column {name!r}. {suggestion(name, spellings)}")
        if len(keys) > 1:
            raise InputError(f"Two columns are named {name!r}. Rename or drop one of them.")
        picked[name] = table[keys[0]]
    if not isinstance(table, Mapping):
        return {name: as_series(values, str(name)) for name, values in picked.items()}

    columns = align({k: v for k, v in picked.items() if not pd.api.types.is_scalar(v)})
    index = row_labels(columns)
    if index is None:
        index = pd.RangeIndex(max(map(len, columns.values()), default=1))
    columns = {k: columns[k] if k in columns else [v] * len(index) for k, v in picked.items()}
    return {name: as_series(v, str(name)).set_axis(index) for name, v in columns.items()}


def as_array(values: Any, name: str) -> NDArray[Any]:
    """A list or array as an array, with NaN where a masked array is masked."""
    count_rows(values, name)
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.filled(
            values.astype(values.dtype if values.dtype.kind == "f" else object), np.nan
        )
    if isinstance(values, list | tuple) and values and isinstance(values[0], str):
        return np.fromiter(values, object, len(values))
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"The rows of {name} differ in length.") from error
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        return np.asarray(values, dtype=object)  # or NumPy would turn NaN into the text "nan"
    return array


def as_series(values: Any, name: str) -> pd.Series:
    """One column as a pandas Series. Rows without labels are numbered from 0."""
    if isinstance(values, pd.Index | pd.api.extensions.ExtensionArray):
        values = pd.Series(values)
    if isinstance(values, pd.Series):
        is_arrow = isinstance(values.dtype, pd.ArrowDtype)
        return _from_narwhals(values, name).set_axis(values.index) if is_arrow else values
    if is_table(values):
        if len(names := column_names(values)) != 1:
            raise InputError(f"{name} must be one column, but it has {len(names)}.")
        return pick_columns(values, names)[names[0]]
    if not isinstance(values, np.ndarray) and nw.dependencies.is_into_series(values):
        return _from_narwhals(values, name)
    array = as_array(values, name)
    if array.shape[1:] not in [(), (1,)]:
        raise InputError(f"{name} must be one column, but its shape is {array.shape}.")
    if array.dtype.kind == "S":
        array = np.char.decode(array)
    array = array.astype(array.dtype.newbyteorder("="), copy=False).reshape(-1)
    return pd.Series(array, dtype=object if array.dtype.kind in "OU" else None, copy=False)


def _from_narwhals(values: Any, name: str) -> pd.Series:
    column = nw.from_native(values, series_only=True)
    dtype = column.dtype
    if not column.implementation.is_polars():
        return column.to_arrow().to_pandas(date_as_object=False).rename(column.name or None)
    # Polars' own to_pandas needs pyarrow, which a student may not have.
    if dtype == nw.String and (column == "NA").any() and has_abbreviations(column.unique()):
        raise InputError(
            f"{name} has the label 'NA', which is also R's mark of a missing value. If it is "
            "missing, use read_csv's null_values='NA'. If it is a name, use .cast(pl.Categorical)."
        )
    cells: Any = np.array(column.to_list()) if dtype == nw.Int128 else values.to_numpy()
    if isinstance(dtype, nw.Enum):
        cells = pd.Categorical(cells, list(dtype.categories), ordered=True)
    elif dtype == nw.Categorical:
        cells = pd.Categorical(cells, sorted(column.drop_nulls().unique(), key=str.casefold))
    elif isinstance(dtype, nw.Datetime) and dtype.time_zone:
        cells = pd.to_datetime(cells, utc=True).tz_convert(dtype.time_zone)
    return as_series(cells, name).rename(column.name or None)


def has_abbreviations(labels: Iterable[Any]) -> bool:
    """Whether "NA" could be a name among these, as North America is beside "EU"."""
    texts = (str(label) for label in labels if label != "NA")
    return any(len(text) > 1 and text.isalpha() and text.isupper() for text in texts)


def row_labels(values: Any) -> pd.Index | None:
    """The labels of the rows, if the container or one of its entries has any."""
    if isinstance(values, pd.Series | pd.DataFrame):
        return values.index
    if isinstance(values, Mapping):
        return next((rows for v in values.values() if (rows := row_labels(v)) is not None), None)
    return None


def row_name(index: pd.Index, where: Mask) -> str:
    """The label of the first row where a condition holds, for an error message."""
    return repr(index[[int(np.argmax(where))]].tolist()[0])


def refuse_rows(values: Any, is_wrong: Mask, rule: str, advice: str = "") -> None:
    """Refuse a column that breaks a rule in any row, and quote the first such cell."""
    if np.count_nonzero(is_wrong):
        column = as_series(values, "The column")
        row, cell = row_name(column.index, is_wrong), column[is_wrong].tolist()[0]
        raise InputError(f"{rule}, but row {row} has {cell!r}. {advice}".rstrip())


def count_rows(values: Any, name: str) -> int:
    """The number of rows of a column or a table."""
    if isinstance(values, np.ndarray) and values.ndim:
        return len(values)
    if isinstance(values, Mapping):
        return max((len(v) for v in values.values() if not pd.api.types.is_scalar(v)), default=1)
    if hasattr(values, "toarray"):
        raise InputError(f"{name} is sparse. Convert it with .toarray().")
    if not hasattr(values, "__len__") or isinstance(values, str | set | np.ndarray):
        raise InputError(
            f"{name} must be a list, an array or a column of a data frame, not {values!r:.60}."
        )
    return len(values)


def align(inputs: Mapping[Any, Any]) -> dict[Any, Any]:
    """Put every input's rows in the order of the first one that has row labels.

    pandas objects are matched by label and all others by position. None passes through.

    Examples
    --------
    >>> y, x = pd.Series({"a": 1, "b": 2}), pd.Series({"b": 20, "a": 10})
    >>> align({"y": y, "x": x})["x"].tolist()
    [10, 20]
    """
    lengths = {k: count_rows(v, str(k)) for k, v in inputs.items() if v is not None}
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The inputs must have the same number of rows, but {counts}.")

    labelled = {k: rows for k in lengths if (rows := row_labels(inputs[k])) is not None}
    aligned, first = dict(inputs), next(iter(labelled), None)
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
