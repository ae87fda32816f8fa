"""Decide whether each column that a formula uses holds numbers, truths or categories."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.data import labels, numbers
from lib.estimators.data.formula.expression import Expression
from lib.estimators.data.formula.functions import as_factor

_MANY_LEVELS = 20  # text with more is checked for being identifiers or measurements
_WITHOUT_LETTERS = re.compile(r"[\W\d]*\d[\W\d]*")
_RANGE = re.compile(r"[^-–]*\d\s*[-–][^-–]+")  # such as 18-29


@dataclass(frozen=True)
class Variable:
    """A column's values, and its kind: "numbers", "truths", "text", "categories" or "dates".

    Numbers and truths are floats. Text and categories are a pandas Categorical. `has_steps`
    says that a term compares or cuts it, so that 3.3 in float32 must count as 3.3.
    """

    values: Any
    kind: str
    precision: float = numbers.EPSILON
    has_steps: bool = False

    def as_series(self, role: str) -> pd.Series:
        """The column as an expression sees it."""
        column = pd.Series(self.values, copy=False)
        if self.kind == "truths":
            return column.astype("boolean")
        if self.kind == "text" and role != "category":
            return column.astype(self.values.categories.dtype)
        return as_factor(column) if role == "category" and column.dtype == "category" else column


def read_all(table: Mapping[str, pd.Series], uses: Iterable[Expression]) -> dict[str, Variable]:
    """The columns of these expressions, each read to suit all its uses."""
    roles: dict[str, set[str]] = {}
    stepped = set()
    for expression in uses:
        for name, role in expression.columns.values():
            roles.setdefault(name, set()).add(role)
        stepped.update(expression.uses if expression.has_steps else [])
    return {name: read(table[name], name, roles[name], name in stepped) for name in roles}


def read(column: pd.Series, name: str, roles: set[str], has_steps: bool) -> Variable:
    """Read a column according to its values and its roles."""
    holds_objects = column.dtype == object and not roles & {"category", "term"}
    if holds_objects and pd.api.types.infer_dtype(column) == "date":  # as read_parquet leaves them
        column = pd.to_datetime(column)
    kind = column.dtype.kind
    if isinstance(column.dtype, pd.CategoricalDtype):
        declared = column.array.categories
        merged, levels = labels.encode(pd.Categorical(declared, declared), name)
        dtype = pd.CategoricalDtype(levels, column.dtype.ordered)
        codes = labels.renumber(column.array.codes, merged)
        return Variable(labels.categorical(codes, dtype), "categories")
    if roles == {"category"} and kind in "iufmM":
        return Variable(labels.categorical(*labels.encode(column, name)), "categories")
    if kind in "mM" and "term" not in roles:
        return Variable(column.array, "dates")  # for terms such as I(date.dt.year)
    if kind == "O":
        codes, cells = numbers.distinct(column, name)
        words = {numbers.tidy(cell) for cell in cells[:1000].tolist()} - numbers.NO_NUMBER
        if words and words <= numbers.TRUTH.keys() and "text" not in roles:
            kind = "b"
        elif roles <= {"category", "text"} or not _are_figures(words):
            merged, levels = labels.encode(cells, name)
            if "term" in roles:
                require_few_levels(levels, len(column), name)
            return Variable(labels.categorical(labels.renumber(codes, merged), levels), "text")
    try:
        values = numbers.numeric(column, name)
    except InputError as error:
        advice = f" If the values are categories, write C({name})." if kind in "OM" else ""
        raise InputError(f"{error}{advice}") from None
    values, precision = numbers.as_stored(values, column.dtype, has_steps)
    return Variable(values, "truths" if kind == "b" else "numbers", precision, has_steps)


def read_like(column: pd.Series, name: str, fitted: Variable) -> Variable:
    """New values of a variable, read as the fitted ones were."""
    dtype = fitted.values.dtype
    if fitted.kind == "dates":
        try:
            dates = column.astype(dtype) if dtype.kind == "m" else pd.to_datetime(column)
            if column.dtype.kind in "biuf":
                raise TypeError("it holds numbers")
            return replace(fitted, values=dates.astype(dtype).array)
        except (TypeError, ValueError) as error:
            raise InputError(f"{name} was fitted as {dtype}, and must be so: {error}") from None
    if isinstance(dtype, pd.CategoricalDtype):
        codes = labels.encode_as(column, name, dtype.categories)
        return replace(fitted, values=labels.categorical(codes, dtype))
    values = numbers.numeric(column, name)
    if fitted.kind == "truths" and not np.isin(values[~np.isnan(values)], (0, 1)).all():
        raise InputError(f"{name} was fitted as True or False, and must be one of them.")
    return replace(fitted, values=numbers.as_stored(values, column.dtype, fitted.has_steps)[0])


def _are_figures(words: set[str]) -> bool:
    """Whether these are numbers with a stray word among them, or mostly digits and symbols."""
    plain = sum(bool(numbers.PLAIN_NUMBER.fullmatch(word)) for word in words)
    figures = sum(bool(_WITHOUT_LETTERS.fullmatch(w) and not _RANGE.fullmatch(w)) for w in words)
    return plain >= 2 or 2 * plain >= len(words) or 2 * figures > len(words)


def require_few_levels(levels: pd.Index, n: int, name: str) -> None:
    """Refuse to make a dummy of each identifier or measurement."""
    k = len(levels)
    like_numbers = k > _MANY_LEVELS and 2 * sum(str(v)[0].isdigit() for v in levels.tolist()) > k
    if k == n > 2 or (k > _MANY_LEVELS and 2 * k > n) or like_numbers:
        raise InputError(
            f"{name} is text with {k:,} different values in {n:,} rows, such as {levels[0]!r}. "
            "Leave identifiers out, and convert measurements to numbers. For a dummy for each, "
            f"write C({name})."
        )
