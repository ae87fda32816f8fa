"""Decide whether each column that a formula uses holds numbers or categories."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inputs import labels
from lib.estimators.inputs.columns import distinct, numeric, row_name
from lib.estimators.inputs.lookup import suggestion
from lib.estimators.inputs.text import looks_like_dates, looks_numeric

# Text with more distinct values than this is checked for being identifiers or measurements.
_MANY_LEVELS = 20


def read_variable(column: pd.Series, name: str, roles: Collection[str]) -> pd.Series:
    """The column as numbers or as a categorical, according to its values and its `roles`."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _as_column(_clean_categories(column, name), column)
    is_text = column.dtype.kind == "O"
    if set(roles) <= ({"category", "text"} if is_text else {"category"}):
        return _as_column(labels.categorical(column, name), column)
    if column.dtype.kind in "mM" and "term" not in roles:
        return column  # for terms such as I(date.dt.year)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biu":
        return column  # nothing to check, and converting it now would cost a copy
    if is_text:
        codes, cells = distinct(column, name)
        if not looks_numeric(cells[:1000].tolist()):
            merged, levels = labels.encode(cells, name)
            if "term" in roles:
                _require_few_levels(levels, len(column), name)
            codes = labels.renumber(codes, merged)
            return _as_column(pd.Categorical.from_codes(codes, levels), column)
    try:
        return _as_column(numeric(column, name), column)
    except InputError as error:
        if column.dtype.kind in "OM":
            raise InputError(f"{error} If the values are categories, write C({name}).") from None
        raise


def read_like(column: pd.Series, name: str, dtype: Any) -> pd.Series:
    """New values of a variable, read as the fitted ones were, whose dtype is given."""
    if isinstance(dtype, pd.CategoricalDtype):
        return with_levels(column, name, dtype)
    if dtype.kind in "mM":
        return column.astype(dtype)
    return _as_column(numeric(column, name), column)


def with_levels(column: pd.Series, name: str, dtype: pd.CategoricalDtype) -> pd.Series:
    """The column as a categorical with these levels. Any other label is refused."""
    is_level = "NA" in dtype.categories
    codes, seen = labels.encode(column.astype("category") if is_level else column, name)
    known = {level: code for code, level in enumerate(dtype.categories)}
    for code, label in enumerate(seen.tolist()):
        if label not in known:
            raise InputError(
                f"{name} is {label!r} in row {row_name(column.index, codes == code)}, which is not "
                f"one of the levels fitted. {suggestion(label, known)}"
            )
    codes = labels.renumber(codes, [known[label] for label in seen])
    return _as_column(pd.Categorical.from_codes(codes, dtype=dtype), column)


def _as_column(values: Any, like: pd.Series) -> pd.Series:
    return pd.Series(values, like.index, copy=False)


def _clean_categories(column: pd.Series, name: str) -> pd.Categorical:
    """Tidy the labels of a categorical, keeping their order and the unused ones."""
    categories = column.cat.categories
    merged, levels = labels.encode(pd.Categorical(categories, categories), name)
    codes = labels.renumber(column.cat.codes.to_numpy(), merged)
    return pd.Categorical.from_codes(codes, levels, column.cat.ordered)


def _require_few_levels(levels: pd.Index, n: int, name: str) -> None:
    """Refuse to make a dummy of each identifier, date or measurement."""
    sample = [str(level) for level in levels[:1000]]
    is_many = len(levels) > _MANY_LEVELS
    like_numbers = sum(text[0].isdigit() or text[0] in "$€£" for text in sample)
    if looks_like_dates(sample):
        kind, remedy = "dates", "convert them with pd.to_datetime and then to a number of days"
    elif len(levels) == n > 2 or (is_many and 2 * len(levels) > n):
        kind, remedy = "identifiers", "leave it out of the formula"
    elif is_many and 2 * like_numbers > len(sample):
        kind, remedy = "measurements", "convert them to numbers"
    else:
        return
    raise InputError(
        f"{name} is text with {len(levels):,} different values in {n:,} rows, such as "
        f"{sample[0]!r}. If they are {kind}, {remedy}. For a dummy for each, write C({name})."
    )
