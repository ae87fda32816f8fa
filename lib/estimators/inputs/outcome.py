"""A binary outcome as zeros and ones."""

from typing import Any

import numpy as np

from lib.errors import InputError
from lib.estimators.inputs.columns import as_series, distinct, is_plain, numeric
from lib.estimators.inputs.labels import clean, encode
from lib.estimators.inputs.text import is_no_number, looks_numeric
from lib.estimators.numerics.blocks import Array

_ANSWERS = {"yes": 1, "no": 0, "y": 1, "n": 0, "true": 1, "false": 0, "t": 1, "f": 0}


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
    column = values if is_plain(values) else as_series(values, name)
    cells = [] if column.dtype.kind != "O" else distinct(column, name)[1].tolist()
    if not cells or (looks_numeric(cells) and not _is_two_level_factor(column, cells)):
        y = numeric(column, name)
        require_binary(y, name)
        is_truth = column.dtype.kind == "b" or "true" in (str(cell).lower() for cell in cells)
        return y, "True" if is_truth else "1"

    words = {cell: str(cell).strip().lower() for cell in cells if not is_no_number(cell)}
    if set(words.values()) <= _ANSWERS.keys():
        coded = column.astype(object).map({cell: _ANSWERS[word] for cell, word in words.items()})
        event = next((cell for cell, word in words.items() if _ANSWERS[word]), "yes")
        return coded.to_numpy(dtype=float), str(event).strip()

    codes, levels = encode(column, name)
    if len(levels) == 2 and column.dtype == "category":
        return np.where(codes < 0, np.nan, codes), str(levels[1])
    raise InputError(
        f"The outcome {name} has the values {_some(levels.tolist())}, which do not say what the "
        f"event is. Code it as 0 and 1, or write I({name} == {levels[-1]!r}) in a formula."
    )


def _is_two_level_factor(column: Any, cells: list[Any]) -> bool:
    """Whether these are a categorical's two levels, such as 1 and 2, and need their order."""
    words = {str(clean(cell)).lower() for cell in cells if not is_no_number(cell)}
    is_coded = words <= {"0", "1", "0.0", "1.0", "true", "false"}
    return column.dtype == "category" and len(words) == 2 and not is_coded


def require_binary(y: Array, name: str) -> None:
    """Refuse numbers other than 0, 1 and NaN."""
    if np.count_nonzero(y) == np.count_nonzero(y == 1):
        return
    found = np.unique(y[~np.isnan(y)])
    if not np.isin(found, (0, 1)).all():
        shown = _some([int(value) if value.is_integer() else value for value in found.tolist()])
        raise InputError(
            f"The outcome {name} must be 0 or 1, but it has the values {shown}. Recode it so "
            f"that 1 is the event, as in I({name} == {found[-1]:g}) in a formula."
        )


def _some(values: list[Any]) -> str:
    return ", ".join(map(repr, values[:5])) + (", ..." if len(values) > 5 else "")
