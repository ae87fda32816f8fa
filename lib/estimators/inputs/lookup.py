"""Find columns in a table by name, and suggest the right name when one is misspelt."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inputs.columns import align, as_series, row_labels


def column_names(table: Any) -> list[Any]:
    """The names of a table's columns, as the table spells them."""
    if isinstance(table, np.ndarray):
        return list(table.dtype.names or ())
    return list(table if isinstance(table, Mapping) else table.columns)


def as_name(key: Any) -> Any:
    """The name of a SymPy symbol. Any other key is its own name."""
    return str(key) if getattr(key, "is_symbol", False) else key


def suggestion(name: Any, known: Iterable[Any]) -> str:
    """The nearest known name, or else the first few."""
    spelling = {str(other).strip().casefold(): other for other in known}
    if len(spelling) == 1 and (marks := {";", "\t"} & set("".join(spelling))):
        return f"All the names are in one column. Read the file with sep={min(marks)!r}."
    if close := get_close_matches(str(name).casefold(), spelling, n=1):
        return f"Did you mean {spelling[close[0]]!r}?"
    shown = ", ".join(repr(other) for other in list(spelling.values())[:12])
    return f"The names are {shown}{', ...' if len(spelling) > 12 else '.'}"


def pick_columns(table: Any, names: Iterable[Any]) -> dict[Any, pd.Series]:
    """The named columns, as Series with one index. Spaces around a name are ignored.

    The other columns are never read, so nothing in them matters. In a dict, a single value
    stands for a column of that value.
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
    if isinstance(table, pd.DataFrame):
        return picked

    columns = align({k: v for k, v in picked.items() if not pd.api.types.is_scalar(v)})
    index = row_labels(columns)
    if index is None:
        index = pd.RangeIndex(max(map(len, columns.values()), default=1))
    columns = {k: columns[k] if k in columns else [v] * len(index) for k, v in picked.items()}
    return {name: as_series(v, str(name)).set_axis(index) for name, v in columns.items()}
