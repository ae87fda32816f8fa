"""Derivatives of a user's own function, which the delta method and marginal effects need."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lib.estimators.numerics.arrays import Array


@np.errstate(all="ignore")
def derivative(
    f: Callable[[Array], Array],
    x: Array,
    step: Array | float,
    lowest: float = -np.inf,
    highest: float = np.inf,
) -> tuple[Array, Array]:
    """The slope of f at each x, and a bound on its error. f maps m points to m rows of values.

    Differences are extrapolated to a step of zero (Richardson). They are central, except beside
    the limits. Each step shrinks until doubling it hardly matters, so units play no part.
    """
    spacing = np.spacing(np.abs(x))
    step = np.maximum(step, 16 * spacing)
    slope: Any = np.nan
    error: Any = np.nan
    settled: Any = False
    for _ in range(10):
        up, down = step * (x + 2 * step <= highest), step * (x - 2 * step >= lowest)
        (near, rounding), (far, _) = (_difference(f, x + k * up, x - k * down) for k in (1, 2))
        gap, size = np.abs(near - far), np.abs(near)
        slope = np.where(settled, slope, near + (near - far) / np.where(up == down, 3, 1)[:, None])
        error = np.where(settled, error, gap)
        settled = settled | (gap <= 1e-5 * (size + size.mean(axis=0)) + rounding)
        rough = ~settled.all(axis=1) & (step > 1e6 * spacing)
        if not rough.any():
            break
        step = np.where(rough, step / 16, step)
    return slope, error


def _difference(f: Callable[[Array], Array], above: Array, below: Array) -> tuple[Array, Array]:
    """Rise over run, and how much of it rounding could explain."""
    high, run = f(above), (above - below)[:, None]
    return (high - f(below)) / run, 1e-15 * np.abs(high) / run
