"""The ways in which an estimator refuses to answer."""

import math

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
