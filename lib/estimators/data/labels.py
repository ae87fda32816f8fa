"""Labels to integer codes: categories, clusters, players and the two values of an outcome."""

import unicodedata
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.errors import InputError
from lib.estimators.data.frames import as_series, has_abbreviations, row_name, suggestion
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
    codes, seen = zip(*(distinct(as_series(v, name), name) for v in columns), strict=True)
    if all(labels.dtype.kind == "i" for labels in seen):  # nothing to clean
        levels = np.unique(np.concatenate(seen))
        new: list[Any] = [levels.searchsorted(np.asarray(labels)) for labels in seen]
        return [renumber(*pair) for pair in zip(codes, new, strict=True)], pd.Index(levels)

    written = [as_typed(s).tolist() if tidy(s.dtype) == "float32" else s.tolist() for s in seen]
    cleaned = [[clean(label, name) for label in labels] for labels in written]
    kept = [label for label in dict.fromkeys(sum(cleaned, [])) if label != ""]  # noqa: RUF017
    _refuse_twins(kept, name)
    is_declared = any(isinstance(labels, pd.CategoricalIndex) for labels in seen)
    if "NA" in kept and not (is_declared or has_abbreviations(kept)):
        kept.remove("NA")
    if not (is_declared and all(labels == cleaned[0] for labels in cleaned)):
        kept.sort(key=lambda v: (0, v) if isinstance(v, Real) else (1, str(v).casefold()))
    position = {label: code for code, label in enumerate(kept)}
    new = [[position.get(label, -1) for label in labels] for labels in cleaned]
    renumbered = [renumber(*pair) for pair in zip(codes, new, strict=True)]
    return renumbered, pd.Index(kept, tupleize_cols=False)


def clean(label: Any, name: str = "A label") -> Any:
    """A label without stray spaces, 3 for 3.0, and "" for a mark of a missing value."""
    if isinstance(label, str):
        text = " ".join(label.translate(_INVISIBLE).split())
        return "" if text in _NO_LABEL else text
    if isinstance(label, float) and abs(label) > 2**53:
        raise InputError(
            f"{name} has the value {label:g}, too large for a float to tell one label from the "
            "next. Read the column as text."
        )
    return int(label) if isinstance(label, float) and label.is_integer() else label


def renumber(codes: NDArray[np.integer], new: Any) -> Codes:
    """Replace each code k by ``new[k]``, and leave the missing code -1 as it is."""
    return np.append(new, -1).astype(np.intp).take(codes)


def without_unused(codes: NDArray[np.integer], levels: pd.Index) -> tuple[Codes, pd.Index]:
    """The codes and levels, without the levels that no row has. No code may be missing."""
    occurs = np.bincount(codes, minlength=len(levels)) > 0
    if occurs.all():
        return codes.astype(np.intp, copy=False), levels
    return renumber(codes, occurs.cumsum() - 1), levels[occurs]


def encode_as(values: Any, name: str, levels: pd.Index) -> Codes:
    """The codes of these labels among known levels. Any other label is refused."""
    column = as_series(values, name)
    codes, seen = encode(column.astype("category") if "NA" in levels else column, name)
    known = {level: code for code, level in enumerate(levels.tolist())}
    for code, label in enumerate(seen.tolist()):
        if label not in known:
            raise InputError(
                f"{name} is {label!r} in row {row_name(column.index, codes == code)}, which is not "
                f"one of its levels. {suggestion(label, known)}"
            )
    return renumber(codes, [known[label] for label in seen])


def _refuse_twins(labels: list[Any], name: str) -> None:
    spellings: dict[str, Any] = {}
    for label in labels:
        twin = spellings.setdefault(unicodedata.normalize("NFKC", str(label)).casefold(), label)
        if twin is not label:
            raise InputError(
                f"In {name}, the labels {twin!r} and {label!r} differ only by case, "
                "encoding or type. Spell them alike if they are the same, or else rename one."
            )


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
    column = as_series(values, name)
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
    require_binary(y, name)
    return y, "True" if column.dtype.kind == "b" else "1"


def require_binary(y: Array, name: str) -> None:
    """Refuse numbers other than 0, 1 and NaN."""
    if not ((y == 0) | (y == 1) | np.isnan(y)).all():
        found = np.unique(y[~np.isnan(y)]).tolist()
        raise _not_binary(name, [int(v) if v.is_integer() else v for v in found])


def _not_binary(name: str, found: list[Any]) -> InputError:
    shown = ", ".join(map(repr, found[:5])) + (", ..." if len(found) > 5 else "")
    return InputError(
        f"The outcome {name} must be 0 or 1, but it has the values {shown}. Recode it so that 1 "
        f"is the event, as in I({name} == {found[-1]!r}) in a formula."
    )
