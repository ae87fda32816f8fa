"""The last digits of a least-squares solution, for when rounding would show in them."""

from typing import Any, NamedTuple

import numpy as np

from lib.errors import out_of_range
from lib.estimators.numerics.arrays import Array, diagonal, length, row_blocks, times
from lib.estimators.numerics.basis import Basis
from lib.estimators.numerics.extended import Pair, add, power_of_two, product

_EPSILON = np.finfo(float).eps
# Anything this small beside y is below what twice the precision can tell from zero.
_NEGLIGIBLE = 1e-26


class Solution(NamedTuple):
    """The coefficients b on X, the residuals, the basis B = XT and the coefficients γ on it."""

    coef: Array
    resid: Array
    basis: Basis
    gamma: Array


def corrected(coef: Array, resid: Array, X: Array, XtX_inverse: Array) -> Array:
    """Regressing the residuals on X should give zero. What it does give is the error in `coef`."""
    Xte = times(X.mT, resid)  # X'e, which is zero but for rounding
    return coef + times(XtX_inverse, Xte)


def refined(y: Array, X: Array, basis: Basis, gamma: Array, resid: Array) -> Solution:
    """Turn γ into b = Tγ, and correct both it and the residuals for rounding."""
    gamma = corrected(gamma, resid, basis.B, basis.bread)
    coef = gamma if basis.T is None else times(basis.T, gamma)
    if not np.abs(coef).max() < 1e307 or (basis.T is not None and _underflows(basis.T, gamma)):
        raise out_of_range("The fit")
    rough = _rounding_shows(coef, resid, basis, gamma)
    if np.count_nonzero(rough):
        # In a stack only the rough replications are refined.
        chosen: Any = ... if rough.all() else rough
        own: Any = chosen if X.ndim == 3 else ...
        root = basis.root if basis.T is None else basis.T @ basis.root
        coef[chosen], resid[chosen] = refine(y[chosen], X[own], coef[chosen], root[own])
    return Solution(coef, resid, basis, gamma)


def _underflows(T: Array, gamma: Array) -> bool:
    exponent = np.frexp(np.abs(T).max(axis=-1))[1] + np.frexp(length(gamma))[1][..., None]
    return exponent.min() <= -1020


def _rounding_shows(coef: Array, resid: Array, basis: Basis, gamma: Array) -> Array:
    """Whether a result is far smaller than the numbers that were rounded to get it.

    Each row's y − Bγ is rounded in proportion to its terms. That noise matters beside the
    residuals if the fit is nearly perfect, and beside a coefficient that is nearly zero.
    """
    n, p = basis.B.shape[-2:]
    terms, spread = np.vecdot(np.abs(gamma), basis.lengths), length(resid)
    noise = ((terms + spread) / n**0.5)[..., None]
    if basis.T is None:
        noise, limit = noise * np.sqrt(diagonal(basis.bread)), 2e3
    else:
        noise = noise * length(basis.T @ basis.root) + times(np.abs(basis.T), np.abs(gamma))
        limit = 1e2
    if n * p > 2**17:
        # Refining takes several times as long as the fit, and among many coefficients one is
        # often near zero by chance. So a large X may leave such a one about eight digits.
        limit = 1e5
    return (noise / limit > np.abs(coef)).any(axis=-1) | (terms / limit > spread)


def refine(y: Array, X: Array, coef: Array, root: Array) -> Pair:
    """Repeat b ← b + (X'X)⁻¹X'(y − Xb), with b, y − Xb and X'(y − Xb) in twice the precision.

    In exact arithmetic the first step would land on the solution from anywhere. With a rounded
    (X'X)⁻¹ = root root', each step multiplies the error by about ε times the condition number.
    The result is exact but for rounding, or for under 1e-16 of a standard error if that is more.
    """
    y_unit, units = power_of_two(length(y))[..., None], power_of_two(length(X.mT))
    root = root * units[..., None]
    sensitivity = length(root)
    contraction = _EPSILON * sensitivity.sum(axis=-1, keepdims=True)

    step = coef / y_unit * units
    b = step, np.zeros(step.shape)
    resid = y / y_unit, np.zeros(y.shape)
    floor = _NEGLIGIBLE * length(step)[..., None]
    for _ in range(6):
        unexplained = times(root.mT, _take_step(X, units, step, resid))
        step = times(root, unexplained)
        b = add(b, (step, np.zeros(step.shape)))
        error = contraction * length(unexplained)[..., None]
        smallest = np.minimum(np.abs(b[0]) / sensitivity, length(resid[0])[..., None])
        if (error <= _EPSILON * np.maximum(smallest, floor)).all():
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
