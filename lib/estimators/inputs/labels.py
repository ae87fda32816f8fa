"""Labels to integer codes, for categories, clusters and players."""

import re
import unicodedata
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.errors import InputError
from lib.estimators.inputs.columns import as_series, distinct
from lib.estimators.inputs.text import na_may_be_a_name

# What astype(str), Stata and spreadsheets make of a missing value.
_NO_LABEL = {"nan", "NaN", "<NA>", ".", "#N/A"}
_INVISIBLE = re.compile("[\\0\\u200b\\ufeff]")  # padding, zero-width space, byte-order mark


def encode(values: Any, name: str) -> tuple[NDArray[np.intp], pd.Index]:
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
    kind = values.dtype.kind if type(values) is np.ndarray and values.ndim == 1 else None
    if kind == "i" and len(values) and values.min() >= 0 and values.max() < len(values):
        occurs = np.bincount(values) > 0  # small whole numbers need no hashing and no sorting
        return (occurs.cumsum() - 1)[values], pd.Index(occurs.nonzero()[0])
    if kind == "U":
        codes, examples = _group_strings(values)
        if np.array_equal(examples[codes], values):
            merged, levels = encode(examples.astype(object), name)
            return merged[codes], levels
    column = as_series(values, name)
    codes, seen = distinct(column, name)
    if seen.dtype.kind in "biufmM":
        levels = _whole_numbers(seen, name)
        order = levels.argsort()
        return renumber(codes, np.argsort(order)), levels[order]

    cleaned = [clean(label) for label in seen.tolist()]
    kept = [label for label in dict.fromkeys(cleaned) if label != ""]
    _refuse_twins(kept, name)
    if not isinstance(column.dtype, pd.CategoricalDtype):
        if "NA" in kept and not na_may_be_a_name(kept):
            kept.remove("NA")
        kept.sort(key=_numbers_then_alphabet)
    position = {label: code for code, label in enumerate(kept)}
    renumbered = renumber(codes, [position.get(label, -1) for label in cleaned])
    return renumbered, pd.Index(kept, tupleize_cols=False)


def clean(label: Any) -> Any:
    """A label without stray spaces, 3 for 3.0, and "" for a mark of a missing value."""
    if isinstance(label, str):
        text = " ".join(_INVISIBLE.sub("", label).split())
        return "" if text in _NO_LABEL else text
    return int(label) if isinstance(label, float) and label.is_integer() else label


def categorical(values: Any, name: str) -> pd.Categorical:
    """The labels as a pandas Categorical with the levels of `encode`."""
    codes, levels = encode(values, name)
    return pd.Categorical.from_codes(codes, levels, validate=False)


def _group_strings(strings: NDArray[np.str_]) -> tuple[NDArray[np.intp], NDArray[np.str_]]:
    """Group NumPy strings by a hash of their characters, without making a Python object of each."""
    characters = np.ascontiguousarray(strings)[:, None].view(np.uint32)
    weights = np.random.default_rng(0).integers(2**64, size=characters.shape[1], dtype=np.uint64)
    codes, hashes = pd.factorize(np.einsum("ij,j->i", characters, weights), size_hint=1024)
    rows = np.empty(len(hashes), dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return codes, strings[rows]


def renumber(codes: NDArray[np.integer], new: Any) -> NDArray[np.intp]:
    """Replace each code k by ``new[k]``, and leave the missing code -1 as it is."""
    return np.append(new, -1).astype(np.intp)[codes]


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
                f"{name} has the labels {twin!r} and {label!r}, which differ only by case, "
                "encoding or type. Spell them alike if they are the same, or else rename one."
            )
