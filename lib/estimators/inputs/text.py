"""Tell numbers that were read as text from labels."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

# What R, Stata, SAS, SQL and spreadsheets write for a missing number.
_NO_NUMBER = {"", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"}
_TRUTH = {"true": 1.0, "false": 0.0}
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
_DRESSED = re.compile(r"[-+(<>~'$€£¥\s]*[.,]?\d[\d.,'’_\s]*(e[+-]?\d+)?[-%$€£¥)*\s]*")
_WITH_UNIT = re.compile(r"[+-]?\d[\d.,]*\s*(\D*)")
_DATE = re.compile(r"\d{1,4}[-/]\w{1,3}[-/]\d{1,4}\b")
_ABBREVIATION = re.compile(r"[A-Z]{2,}")
_CODE = re.compile(r"0\d+")


def _tidy(cell: Any) -> str:
    return str(cell).strip().lower().replace("−", "-")


def is_no_number(cell: Any) -> bool:
    """Whether a cell is blank, or says that a number is missing."""
    return _tidy(cell) in _NO_NUMBER


def na_may_be_a_name(labels: Iterable[Any]) -> bool:
    """Whether "NA" stands among abbreviations, as North America does beside "EU"."""
    return any(label != "NA" and _ABBREVIATION.fullmatch(str(label)) for label in labels)


def read_number(cell: Any) -> float:
    """The number in a cell, or NaN if it is missing. A ValueError says how to mend the cell."""
    if isinstance(cell, Real | Decimal | np.bool_):
        return float(cell)
    text = _tidy(cell)
    if text in _NO_NUMBER:
        return math.nan
    if text in _TRUTH:
        return _TRUTH[text]
    if _CODE.fullmatch(text):
        raise ValueError("A leading zero suggests a code. If it is a number, use pd.to_numeric.")
    if _PLAIN.fullmatch(text):
        return float(text)
    if not _DRESSED.fullmatch(text):
        raise ValueError("Correct it, or mark it as missing with read_csv's na_values.")
    if "," in text:
        raise ValueError(
            "A comma can mark decimals or thousands: say which with read_csv's decimal=',' or "
            "thousands=','."
        )
    raise ValueError("Remove the symbols and spaces, as in column.str.replace('$', '').")


def looks_numeric(cells: Sequence[Any]) -> bool:
    """Whether these distinct values are numbers, however written, or numbers and stray words.

    Examples
    --------
    >>> looks_numeric(["1,5", "$12", "unknown"]), looks_numeric(["18-29", "30-44", "45+"])
    (True, False)
    """
    texts = [text for cell in cells if (text := _tidy(cell)) not in _NO_NUMBER]
    numbers = sum(text in _TRUTH or bool(_DRESSED.fullmatch(text)) for text in texts)
    units = {match[1] if (match := _WITH_UNIT.fullmatch(text)) else None for text in texts}
    one_unit = len(texts) > 2 and len(units) == 1 and None not in units  # "3 kg", "4 kg", "7 kg"
    return numbers >= 2 or 2 * numbers >= len(texts) or one_unit


def looks_like_dates(texts: Sequence[str]) -> bool:
    """Whether most of these texts begin like 2024-01-31 or 1/31/24."""
    return 2 * sum(bool(_DATE.match(text)) for text in texts) > len(texts)
