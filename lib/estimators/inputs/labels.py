"""Labels to integer codes, for categories, clusters and players."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from itertools import count
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.errors import InputError
from lib.estimators.inputs.columns import as_array, as_series, distinct
from lib.estimators.inputs.text import na_may_be_a_name

# What astype(str), Stata and spreadsheets make of a missing value.
_NO_LABEL = {"nan", "NaN", "<NA>", ".", "#N/A"}
_INVISIBLE = re.compile("[\\0\\u200b\\ufeff]")  # padding, zero-width space, byte-order mark

Codes = NDArray[np.intp]


def encode(values: Any, name: str) -> tuple[Codes, pd.Index]:
    """Number the labels that occur, so that ``levels[codes]`` gives them back.

    The levels are sorted, except that a categorical column keeps its own order. A missing or
    blank label has the code -1. So has R's "NA", unless it is a declared level or stands among
    abbreviations. Stray spaces are ignored, and labels that differ only by case are refused.

    Examples
    --------
    >>> codes, levels = encode(["Bob", "Ann ", "", "Ann"], "players")
    >>> codes.tolist(), levels.tolist()
    ([1, 0, -1, 0], ['Ann', 'Bob'])
    """
    (codes,), levels = encode_together({name: values})
    return codes, levels


def encode_together(columns: dict[str, Any]) -> tuple[list[Codes], pd.Index]:
    """`encode` for several named columns, on one shared list of levels."""
    columns = {name: _unwrap_integers(values, name) for name, values in columns.items()}
    if all(map(_are_small_integers, columns.values())):
        return _encode_small_integers(list(columns.values()))

    codes, seen = zip(*(_distinct(values, name) for name, values in columns.items()), strict=True)
    merged, levels = _merge(seen, " and ".join(columns))
    renumbered, start = [], 0
    for old, labels in zip(codes, seen, strict=True):
        renumbered.append(renumber(old, merged[start : start + len(labels)]))
        start += len(labels)
    return renumbered, levels


def clean(label: Any) -> Any:
    """A label without stray spaces, 3 for 3.0, and "" for a missing value or a mark of one."""
    if isinstance(label, str):
        text = " ".join(_INVISIBLE.sub("", label).split())
        return "" if text in _NO_LABEL else text
    if pd.isna(label) is True:
        return ""
    return int(label) if isinstance(label, float) and label.is_integer() else label


def categorical(values: Any, name: str) -> pd.Categorical:
    """The labels as a pandas Categorical with the levels of `encode`."""
    codes, levels = encode(values, name)
    return pd.Categorical.from_codes(codes, levels, validate=False)


def renumber(codes: NDArray[np.integer], new: Any) -> Codes:
    """Replace each code k by ``new[k]``, and leave the missing code -1 as it is."""
    lookup = np.full(len(new) + 1, -1, dtype=np.intp)
    lookup[:-1] = new
    return lookup[codes]


def _unwrap_integers(values: Any, name: str) -> Any:
    if isinstance(values, list) and values and type(values[0]) is int:
        return as_array(values, name)
    return values.to_numpy() if isinstance(values, pd.Series) and values.dtype == int else values


def _are_small_integers(values: Any) -> bool:
    is_whole = type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind == "i"
    return is_whole and len(values) > 0 and values.min() >= 0 and values.max() <= len(values)


def _encode_small_integers(columns: list[Codes]) -> tuple[list[Codes], pd.Index]:
    """They need no hashing and no sorting."""
    occurs = np.zeros(max(map(len, columns)) + 1, dtype=bool)
    for values in columns:
        occurs[values] = True
    levels = occurs.nonzero()[0]
    if levels[-1] == len(levels) - 1:  # they are their own codes
        return [values.astype(np.intp) for values in columns], pd.RangeIndex(len(levels))
    position = occurs.cumsum() - 1
    return [position[values] for values in columns], pd.Index(levels, copy=False)


def _distinct(values: Any, name: str) -> tuple[Codes, Any]:
    """Each row's position among the distinct labels, and those labels as they were written."""
    if isinstance(values, list | tuple) and values and isinstance(values[0], str):
        position: dict[Any, int] = defaultdict(count().__next__)  # strings remember their hashes
        with suppress(TypeError):  # `distinct` explains a row that is not one label
            codes = np.fromiter(map(position.__getitem__, values), np.intp, len(values))
            return codes, list(position)
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind == "U":
        codes, examples = _group_strings(values)
        if np.array_equal(examples[codes], values):
            return codes, examples.tolist()
    codes, seen = distinct(as_series(values, name), name)
    if isinstance(seen, pd.CategoricalIndex) or seen.dtype.kind in "biufmM":
        return codes, _whole_numbers(seen, name)
    return codes, seen.tolist()


def _merge(seen: tuple[Any, ...], name: str) -> tuple[Any, pd.Index]:
    """The level of each distinct label of each column in turn, and the levels."""
    first, *others = seen
    declared = [labels for labels in seen if isinstance(labels, pd.CategoricalIndex)]
    if not declared and all(isinstance(s, pd.Index) and s.dtype == first.dtype for s in seen):
        return first.append(others).factorize(sort=True)

    written = [label for labels in seen for label in labels]
    cleaned = {label: clean(label) for label in dict.fromkeys(written)}
    kept = [label for label in dict.fromkeys(cleaned.values()) if label != ""]
    _refuse_twins(kept, name)
    if "NA" in kept and not (declared or na_may_be_a_name(kept)):
        kept.remove("NA")
    if not (declared and all(list(labels) == list(first) for labels in others)):
        kept.sort(key=_numbers_then_alphabet)
    position = {label: code for code, label in enumerate(kept)}
    merged = [position.get(cleaned[label], -1) for label in written]
    return merged, pd.Index(kept, tupleize_cols=False)


def _group_strings(strings: NDArray[np.str_]) -> tuple[Codes, NDArray[np.str_]]:
    """Group NumPy strings by a hash of their characters, without making a Python object of each."""
    characters = np.ascontiguousarray(strings)[:, None].view(np.uint32)
    weights = np.random.default_rng(0).integers(2**64, size=characters.shape[1], dtype=np.uint64)
    codes, hashes = pd.factorize(np.einsum("ij,j->i", characters, weights), size_hint=1024)
    rows = np.empty(len(hashes), dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return codes, strings[rows]


def _whole_numbers(levels: pd.Index, name: str) -> pd.Index:
    """Undo pandas' turning integer labels into floats when some are missing."""
    if levels.dtype.kind != "f":
        return levels
    numbers = levels.to_numpy(dtype=float)
    if (np.abs(numbers) > 2**53).any():
        raise InputError(
            f"{name} has the value {np.abs(numbers).max():g}, too large for a float to tell one "
            "label from the next. Read the column as text."
        )
    return pd.Index(numbers.astype(np.int64) if (numbers % 1 == 0).all() else numbers)


def _numbers_then_alphabet(label: Any) -> tuple[bool, Any]:
    is_number = not isinstance(label, str) and isinstance(label, Real)  # the second test is slow
    return (False, label) if is_number else (True, str(label).casefold())


def _refuse_twins(labels: list[Any], name: str) -> None:
    spellings: dict[str, Any] = {}
    for label in labels:
        plain = unicodedata.normalize("NFKC", str(label)).casefold()
        twin = spellings.setdefault(plain, label)
        if twin is not label:
            raise InputError(
                f"In {name}, the labels {twin!r} and {label!r} differ only by case, "
                "encoding or type. Spell them alike if they are the same, or else rename one."
            )
