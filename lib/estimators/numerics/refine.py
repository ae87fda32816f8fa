"""The least-squares coefficients and residuals, refined when rounding would show in them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lib.errors import InputError
from lib.estimators.numerics.blocks import Array, length, row_blocks, times, transpose_times
from lib.estimators.numerics.extended import Pair, add, power_of_two, product
from lib.estimators.numerics.factor import Factor

_EPSILON = np.finfo(float).eps
# Refine when a result is this many times smaller than the numbers that were rounded to get it.
_MAX_CANCELLATION = 2e3
_MAX_CANCELLATION_IF_ILL_CONDITIONED = 1e2
# Refining takes several times as long as the fit, and among many coefficients one is often near
# zero by chance. So an X with more entries than this may leave such a one eight or nine digits.
_MANY_ENTRIES, _MAX_CANCELLATION_IF_LARGE = 2**17, 4e5
# Anything this small beside y is below what twice the precision can tell from zero.
_NEGLIGIBLE = 1e-26
_MAX_STEPS = 6
_LARGE = 1e200  # no product of a smaller y with the basis comes near to overflowing
_LARGEST_EXPONENT = 1020


class Solution(NamedTuple):
    """The coefficients b on X, the residuals, and the coefficients γ on the basis B."""

    coef: Array
    resid: Array
    gamma: Array


def solve(X: Array, y: Array, factor: Factor) -> Solution:
    """The b that minimises ‖y − Xb‖, and the residuals y − Xb.

    The normal equations are solved in the well-conditioned basis B = XT: γ = (B'B)⁻¹B'y and
    b = Tγ. Regressing the residuals on B, which should give zero, then corrects γ.
    """
    B, T = factor.basis, factor.transform
    _require_in_range(y, factor)
    gamma = times(factor.bread, transpose_times(B, y))
    resid = np.empty(y.shape)
    leftover: Any = 0.0
    for rows, block in row_blocks(B):
        np.subtract(y[..., rows], times(block, gamma), out=resid[..., rows])
        leftover += times(block.mT, resid[..., rows])
    gamma += times(factor.bread, leftover)
    solution = Solution(gamma if T is None else _on_x(T, gamma), resid, gamma)

    doubtful = rounding_shows(solution, factor)
    if np.count_nonzero(doubtful):
        coef, rough = solution.coef, doubtful.any(axis=-1)
        # In a stack only the rough replications are refined.
        chosen: Any = ... if rough.all() else rough
        own: Any = chosen if X.ndim == 3 else ...
        coef[chosen], resid[chosen] = refine(
            X[own], y[chosen], coef[chosen], factor.inverse_root[own], factor.units[own]
        )
    return solution


def rounding_shows(solution: Solution, factor: Factor) -> NDArray[np.bool_]:
    """For each coefficient, whether ordinary precision may have cost it or its error digits.

    Each row's y − Bγ is rounded in proportion to its terms. That noise matters beside the
    residuals if the fit is nearly perfect, and beside a coefficient that is nearly zero.
    """
    coef, resid, gamma = solution
    terms, spread = np.vecdot(np.abs(gamma), factor.lengths), length(resid)
    noise = ((terms + spread) / resid.shape[-1] ** 0.5)[..., None] * factor.sensitivity
    limit = _MAX_CANCELLATION
    if factor.transform is not None:
        noise += times(np.abs(factor.transform), np.abs(gamma))
        limit = _MAX_CANCELLATION_IF_ILL_CONDITIONED
    if resid.shape[-1] * coef.shape[-1] > _MANY_ENTRIES:
        limit = _MAX_CANCELLATION_IF_LARGE
    return (noise / limit > np.abs(coef)) | (terms / limit > spread)[..., None]


def _require_in_range(y: Array, factor: Factor) -> None:
    """Refuse a y so large that its length, B'y or γ could overflow."""
    size = length(y)
    if not np.count_nonzero(size > _LARGE):
        return
    growth = max(1.0, factor.lengths.max(), np.sqrt(factor.bread.max()))
    if size.max() > 2.0**_LARGEST_EXPONENT / growth:
        raise InputError(
            "The values of y are too close to the largest floating-point number, 1e308, to be "
            "summed over the rows. Measure y in less extreme units."
        )


def _on_x(T: Array, gamma: Array) -> Array:
    """b = Tγ, unless the units of X and y put it beyond the range of float64."""
    exponent = np.frexp(np.abs(T).max(axis=-1))[1] + np.frexp(length(gamma))[1][..., None]
    if np.abs(exponent).max() > _LARGEST_EXPONENT:
        raise InputError(
            "A coefficient is beyond the range of floating-point numbers, 1e-308 to 1e308. "
            "Measure y or the columns of X in less extreme units."
        )
    return times(T, gamma)


def refine(X: Array, y: Array, coef: Array, inverse_root: Array, units: Array) -> Pair:
    """Repeat b ← b + (X'X)⁻¹X'(y − Xb), with b, y − Xb and X'(y − Xb) in twice the precision.

    In exact arithmetic the first step would land on the solution from anywhere. With a rounded
    (X'X)⁻¹ = R⁻¹R⁻ᵀ, each step multiplies the error by about ε times the condition number.
    The result is exact but for rounding, or for under 1e-16 of a standard error if that is more.
    `units` are powers of two near the lengths of the columns of X.
    """
    y_unit = power_of_two(length(y))[..., None]
    root = inverse_root * units[..., None]
    sensitivity = length(root)
    contraction = _EPSILON * sensitivity.sum(axis=-1, keepdims=True)

    step = coef / y_unit * units
    b = step, np.zeros(step.shape)
    resid = y / y_unit, np.zeros(y.shape)
    floor = _NEGLIGIBLE * length(step)[..., None]
    for _ in range(_MAX_STEPS):
        unexplained = times(root.mT, _take_step(X, units, step, resid))
        step = times(root, unexplained)
        b = add(b, (step, np.zeros(step.shape)))
        error = contraction * length(unexplained)[..., None]
        smallest = np.minimum(np.abs(b[0]) / sensitivity, length(resid[0])[..., None])
        if (error <= np.maximum(_EPSILON * smallest, _EPSILON * floor)).all():
            break

    # The last step is so small that ordinary precision serves.
    e, low = resid
    e -= times(X, step / units)
    e += low
    perfect = length(e)[..., None] <= floor
    e *= np.where(perfect, 0.0, y_unit)
    return np.where(np.abs(b[0]) <= floor * sensitivity, 0.0, b[0]) * y_unit / units, e


def _take_step(X: Array, units: Array, step: Array, resid: Pair) -> Array:
    """Subtract X @ step from the residuals in place, and return X' times the new residuals."""
    high, low = resid[0][..., None], resid[1][..., None]
    total = np.zeros((*step.shape, 1)), np.zeros((*step.shape, 1))
    for rows, block in row_blocks(X):
        block = block / units[..., None, :]
        e = add((high[..., rows, :], low[..., rows, :]), product(block, -step[..., None]))
        high[..., rows, :], low[..., rows, :] = e
        cross = product(block.mT, e[0])
        total = add(total, (cross[0], cross[1] + block.mT @ e[1]))
    return total[0][..., 0]
