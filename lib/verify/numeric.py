"""Checks on numbers that involve no chance."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lib.errors import EstimationError

_MOST_SHOWN = 4


@dataclass(frozen=True, repr=False)
class Comparison:
    """A check that passed: what was compared (Markdown) and what was found (plain text)."""

    what: str
    finding: str

    def __repr__(self) -> str:
        return f"{self.what}: {self.finding}"

    def _repr_markdown_(self) -> str:
        # Findings quote users' column names, which must not turn into markup.
        finding = re.sub(r"([\\`*_<>\[\]|])", r"\\\1", self.finding).replace("$", "&#36;")
        finding = re.sub(r"(?<=\de)-", "−", finding)  # a hyphen would let 1e-10 break in two
        return f"{self.what}: {finding}"


def assert_close(
    what: str,
    computed: ArrayLike,
    expected: ArrayLike,
    *,
    tolerance: float = 1e-10,
    scale: float | None = None,
) -> Comparison:
    """Check that ``max |computed - expected| <= tolerance * scale``, entry by entry.

    Parameters
    ----------
    what
        What was computed, and perhaps what it is compared with, in words.
    computed, expected
        Arrays of one shape, compared by position. A scalar ``expected`` stands for every entry.
    tolerance
        The largest gap allowed, as a fraction of ``scale``.
    scale
        The size of the numbers involved. By default the largest ``|expected|``, or 1 if that is 0.

    Examples
    --------
    >>> assert_close("A tenth, three times", 0.1 + 0.1 + 0.1, 0.3)
    A tenth, three times: 0.3, as expected, to within 1e-10 (relative).
    """
    ours, theirs = _finite(what, computed), _finite(what, expected)
    if theirs.ndim and ours.shape != theirs.shape:
        raise AssertionError(f"{what}: the shapes differ, {ours.shape} against {theirs.shape}.")
    size = float(np.abs(_finite(what, scale) if scale else theirs).max())
    allowed = f"{tolerance:g} (relative)" if size else f"{tolerance:g}"
    gap = float(np.abs(ours - theirs).max()) / (size or 1)
    if not gap <= tolerance:
        raise AssertionError(f"{what}: the largest gap is {gap:.3g}, but only {allowed} may be.")
    # The gap itself is rounding noise that differs between machines, so it is not shown.
    if ours.squeeze().ndim <= 1 and ours.size <= _MOST_SHOWN:
        shown = np.where(np.abs(theirs) > tolerance * size, theirs, 0)
        values = ", ".join(_rounded(value) for value in np.broadcast_to(shown, ours.shape).flat)
        agreement = f"({values}), as expected" if ours.size > 1 else f"{values}, as expected"
    else:
        agreement = f"all {ours.size:,} entries {'agree' if theirs.any() else 'are 0'}"
    return Comparison(what, f"{agreement}, to within {allowed}.")


def assert_less(what: str, smaller: float, larger: float) -> Comparison:
    """Check that one number is below another by more than rounding error.

    Examples
    --------
    >>> assert_less("The median against the mean", 2, 3.5)
    The median against the mean: 2 is less than 3.5.
    """
    low, high = _finite(what, smaller).item(), _finite(what, larger).item()
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        raise AssertionError(f"{what}: {low:.10g} is not less than {high:.10g}.")
    return Comparison(what, f"{_rounded(low)} is less than {_rounded(high)}.")


def assert_refuses(
    what: str,
    compute: Callable[[], object],
    *,
    naming: str,
    error: type[Exception] = EstimationError,
) -> Comparison:
    """Check that ``compute()`` raises ``error``, with ``naming`` in its message.

    Examples
    --------
    >>> assert_refuses(
    ...     "Dividing", lambda: 1 / 0, naming="zero", error=ArithmeticError
    ... )
    Dividing: refused. “division by zero”
    """
    try:
        compute()
    except error as refusal:
        if naming not in str(refusal):
            raise AssertionError(f"{what}: the refusal does not name {naming!r}.") from refusal
        return Comparison(what, f"refused. “{refusal}”")
    raise AssertionError(f"{what}: expected a refusal, but got an answer.")


def _rounded(value: float) -> str:
    # Rounding twice keeps noise from tipping an exact tie, such as 1/256, one way or the other.
    return f"{float(f'{value:.10g}'):.5g}"


def _finite(what: str, values: ArrayLike) -> np.ndarray:
    array = np.asarray(values, dtype=float)
    if array.size == 0 or not np.isfinite(array).all():
        raise AssertionError(f"{what}: the values are empty, missing or infinite.")
    return array
