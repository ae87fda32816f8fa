"""The ways in which an estimator refuses to answer."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

#: The largest dense array that is made on request: 1 GiB, or a square of side 11,585.
MAX_BYTES = 2**30


class EstimationError(ValueError):
    """Base of every refusal. The message names the cause and what to do about it."""


class InputError(EstimationError):
    """The data or an option cannot be used as given."""


class IdentificationError(EstimationError):
    """The data fit many parameter values equally well, as with collinear columns."""


class NoMaximumError(EstimationError):
    """The likelihood has no maximum to report, as with separation or an unbeaten player."""


class TooLargeError(EstimationError):
    """The result asked for would not fit in memory."""


def require_room(shape: tuple[int, ...], what: str, advice: str = "") -> None:
    """Refuse a float64 array of this shape, before it is made, if it is over `MAX_BYTES`.

    `what` names the array in the message, and `advice` says what to do instead.
    """
    needed = 8 * math.prod(map(int, shape))
    if needed > MAX_BYTES:
        size = " x ".join(f"{length:,}" for length in shape)
        raise TooLargeError(
            f"{what[0].upper()}{what[1:]} would be {size} and take {needed / 2**30:,.1f} GiB; "
            f"the limit is {MAX_BYTES / 2**30:g} GiB. {advice}".rstrip()
        )


def out_of_range(what: str) -> InputError:
    """The refusal of a number that float64 cannot hold, or leaves no room to compute with."""
    return InputError(
        f"{what} is too close to the limits of floating-point numbers, 1e-308 and 1e308. Measure "
        "y or the columns of X in less extreme units."
    )


def listed(items: Iterable[Any]) -> str:
    """The items for a message, without the middle of a long list."""
    texts = list(map(str, items))
    if len(texts) > 12:
        texts[6:-6] = [f"({len(texts) - 12:,} more)"]
    return ", ".join(texts)


def suggestion(name: Any, known: Iterable[Any]) -> str:
    """The nearest known name, or else the first few."""
    spelling = {str(other).strip().casefold(): other for other in known}
    if len(spelling) == 1 and (marks := {";", "\t", "|"} & set("".join(spelling))):
        return f"All the names are in one column. Read the file with sep={min(marks)!r}."
    if close := get_close_matches(str(name).casefold(), spelling, n=1):
        return f"Did you mean {spelling[close[0]]!r}?"
    return f"The names are {listed(map(repr, spelling.values()))}."
