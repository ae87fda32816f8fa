"""A quick refusal of dense arrays that are too large to hold."""

import math

from lib.errors import TooLargeError

#: The largest dense array that is made on request: 1 GiB, or a square of side 11,585.
MAX_BYTES = 2**30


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
