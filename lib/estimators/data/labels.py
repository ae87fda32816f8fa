"""Labels to integer codes: categories, clusters, players and the two values of an outcome."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, chain, count, pairwise
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.errors import InputError, listed, suggestion
from lib.estimators.data import frames
from lib.estimators.data.numbers import (
    NO_NUMBER,
    PLAIN_NUMBER,
    Array,
    as_typed,
    distinct,
    numeric,
    tidy,
)

Codes = NDArray[np.intp]

_NO_LABEL = {"nan", "NaN", "<NA>", ".", "#N/A"}  # from astype(str), Stata and spreadsheets
_INVISIBLE = dict.fromkeys([0, 0x200B, 0xFEFF])  # padding, zero-width space, byte-order mark
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_ANSWERS = {"yes": 1, "no": 0, "y": 1, "n": 0, "true": 1, "false": 0, "t": 1, "f": 0}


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
    (codes,), levels = encode_together([values], name)
    return codes, levels


def encode_together(columns: Sequence[Any], name: str) -> tuple[list[Codes], pd.Index]:
    """`encode` for several columns, on one shared list of levels."""
    columns = [_unwrapped(values, name) for values in columns]
    if all(isinstance(values, np.ndarray) and len(values) for values in columns):
        # Integers need no cleaning and, if they are small, no hashing.
        ids = np.concatenate(columns)
        if ids.min() >= 0 and (top := ids.max()) <= len(ids):
            ids, found = without_unused(ids, pd.RangeIndex(top + 1))
        else:
            ids, found = pd.factorize(pd.Index(ids), sort=True)
        return [ids[a:b] for a, b in pairwise(accumulate(map(len, columns), initial=0))], found

    codes, written, declared = zip(*(_as_written(values, name) for values in columns), strict=True)
    cleans = {label: clean(label, name) for label in dict.fromkeys(chain(*written))}
    cleaned = [[cleans[label] for label in labels] for labels in written]
    kept = [label for label in dict.fromkeys(cleans.values()) if label != ""]
    _refuse_twins(kept, name)
    if "NA" in kept and not (any(declared) or frames.has_abbreviations(kept)):
        kept.remove("NA")
    if not (any(declared) and all(labels == cleaned[0] for labels in cleaned)):
        kept.sort(key=sort_key)
    position = {label: code for code, label in enumerate(kept)}
    new = [[position.get(label, -1) for label in labels] for labels in cleaned]
    renumbered = [renumber(*pair) for pair in zip(codes, new, strict=True)]
    return renumbered, pd.Index(kept, tupleize_cols=False)


def _unwrapped(values: Any, name: str) -> Any:
    """Integers as an array, a list of strings as it is, and anything else as a Series."""
    if isinstance(values, list | tuple):
        if values and isinstance(values[0], str):
            return values
        values = frames.as_array(values, name)
    if not (type(values) is np.ndarray and values.ndim == 1 and values.dtype == np.intp):
        values = frames.as_series(values, name)
    is_integer = isinstance(values.dtype, np.dtype) and values.dtype.kind == "i"
    return np.asarray(values, np.intp) if is_integer else values


def _as_written(values: Any, name: str) -> tuple[Codes, list[Any], bool]:
    """Each row's position among the distinct labels, those labels, and if they were declared."""
    if isinstance(values, list | tuple):
        position: dict[Any, int] = defaultdict(count().__next__)  # strings remember their hashes
        with suppress(TypeError):  # `distinct` explains a row that is not one label
            codes = np.fromiter(map(position.__getitem__, values), np.intp, len(values))
            return codes, list(position), False
    codes, seen = distinct(frames.as_series(values, name), name)
    is_rounded = tidy(getattr(seen, "categories", seen).dtype) == "float32"
    return codes, (as_typed(seen) if is_rounded else seen).tolist(), seen.dtype == "category"


def clean(label: Any, name: str = "A label") -> Any:
    """A label without stray spaces, 3 for 3.0, and "" for a mark of a missing value."""
    if isinstance(label, str):
        text = " ".join((label if label.isprintable() else label.translate(_INVISIBLE)).split())
        return "" if text in _NO_LABEL else unicodedata.normalize("NFC", text)
    if pd.isna(label) is True:
        return ""
    if not isinstance(label, float):
        return label
    if abs(label) > 2**53:
        raise InputError(
            f"{name} has the value {label:g}, too large for a float to tell one label from the "
            "next. Read the column as text."
        )
    label = label if label.is_integer() else float(f"{label:.15g}")  # as in R, 0.1 + 0.2 is 0.3
    return int(label) if label.is_integer() else label


def renumber(codes: NDArray[np.integer], new: Any) -> Codes:
    """Replace each code k by ``new[k]``, and leave the missing code -1 as it is."""
    return np.concatenate([np.asarray(new, np.intp), [-1]]).take(codes)


def categorical(codes: NDArray[np.integer], levels: Any) -> pd.Categorical:
    """Codes and their levels, or their pandas dtype, as one column."""
    dtype = levels if isinstance(levels, pd.CategoricalDtype) else pd.CategoricalDtype(levels)
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def without_unused(codes: NDArray[np.integer], levels: pd.Index) -> tuple[Codes, pd.Index]:
    """The codes and levels, without the levels that no row has. No code may be missing."""
    occurs = np.bincount(codes, minlength=len(levels)) > 0
    if occurs.all():
        return codes.astype(np.intp, copy=False), levels
    return renumber(codes, occurs.cumsum() - 1), levels[occurs]


def encode_as(values: Any, name: str, levels: pd.Index, what: str = "one of its levels") -> Codes:
    """The codes of these labels among known levels. Any other label is refused."""
    known = dict(zip(levels.tolist(), count()))
    if "NA" in known:
        values = frames.as_series(values, name).astype("category")
    codes, seen = encode(values, name)
    for code, label in enumerate(seen.tolist()):
        if label not in known:
            advice = suggestion(label, known)
            frames.refuse_rows(values, codes == code, f"{name} must be {what}", advice)
    return renumber(codes, [known[label] for label in seen.tolist()])


def sort_key(label: Any) -> tuple[bool, Any]:
    is_number = not isinstance(label, str) and isinstance(label, Real)  # the second test is slow
    if is_number:
        return False, label
    letters = unicodedata.normalize("NFD", str(label)).casefold()  # É is sorted with E, as in R
    return True, (letters if letters.isascii() else letters.translate(_ACCENTS), letters)


def _refuse_twins(labels: list[Any], name: str) -> None:
    spellings: dict[str, Any] = {}
    for label in labels:
        plain = unicodedata.normalize("NFKC", str(label)).casefold().removesuffix(".")
        twin = spellings.setdefault(plain, label)
        if twin is not label:
            raise InputError(
                f"In {name}, the labels {twin!r} and {label!r} differ only by case, encoding, "
                "type or a full stop. Spell them alike if they are the same, or else rename one."
            )


def read_outcome(values: Any, name: str, binary: bool) -> tuple[Array, str | None]:
    """An outcome as numbers and, if it must be binary, the value that is coded 1."""
    return zeros_and_ones(values, name) if binary else (numeric(values, name), None)


def zeros_and_ones(values: Any, name: str) -> tuple[Array, str]:
    """Code the event as 1, its absence as 0 and a missing outcome as NaN, and name the event.

    Zeros and ones, booleans, and yes/no or true/false in any case say which is the event. So
    does a categorical column with two levels: the second, as in R. Other text is refused, since
    the alphabet would decide the sign of every coefficient.

    Examples
    --------
    >>> zeros_and_ones(["Yes", "no", None], "voted")
    (array([ 1.,  0., nan]), 'Yes')
    """
    column = frames.as_series(values, name)
    if column.dtype.kind == "O":
        codes, cells = distinct(column, name)
        words = {cell: tidy(cell) for cell in cells if tidy(cell) not in NO_NUMBER}
        if words and set(words.values()) <= _ANSWERS.keys():
            answers = [_ANSWERS.get(tidy(cell), np.nan) for cell in cells]
            event = next((cell for cell, word in words.items() if _ANSWERS[word]), "yes")
            return np.append(answers, np.nan)[codes], str(event).strip()
        if not set(words.values()) <= {"0", "1", "0.0", "1.0"}:
            codes, levels = encode(column, name)
            if len(levels) == 2 and column.dtype == "category":
                return np.where(codes < 0, np.nan, codes), str(levels[1])
            if not any(map(PLAIN_NUMBER.fullmatch, words.values())):
                raise _not_binary(name, levels.tolist())
    y = numeric(column, name)
    if not ((y == 0) | (y == 1) | np.isnan(y)).all():
        raise _not_binary(
            name, [int(v) if v % 1 == 0 else v for v in np.unique(y[~np.isnan(y)]).tolist()]
        )
    return y, "True" if column.dtype.kind == "b" else "1"


def _not_binary(name: str, found: list[Any]) -> InputError:
    return InputError(
        f"The outcome {name} must be 0 or 1, but it has the values {listed(map(repr, found))}. "
        f"Recode it so that 1 is the event, as in I({name} == {found[-1]!r}) in a formula."
    )
