"""Whether the columns of X are linearly independent, as far as their digits can tell."""

from typing import Any

import numpy as np

from lib.errors import IdentificationError, InputError
from lib.estimators.numerics.arrays import Array

#: Columns of unit length are collinear if a combination of them is shorter than this. Rounding
#: leaves an exact dependence at 1e-15 or less, and NIST's hardest legitimate design is at 6e-10.
NEGLIGIBLE = 1e-12


def require_enough_rows(X: Array) -> None:
    """Refuse an X that is wider than it is tall."""
    n, p = X.shape[-2:]
    if p == 0:
        raise InputError("X has no columns. Give it at least one, such as a column of ones.")
    if n < p:
        raise IdentificationError(
            f"There are {p} columns but only {n} rows, so many sets of coefficients fit equally "
            "well. Use fewer columns or more rows."
        )


def require_in_range(largest: Array, labels: list[str]) -> Array:
    """The largest entry of each column, unless it leaves no room to compute with."""
    extreme = (np.abs(np.frexp(largest)[1]) > 950).reshape(-1, len(labels)).any(axis=0)
    if extreme.any():
        raise InputError(
            f"The values of {listed(labels, extreme)} are too close to the limits of "
            "floating-point numbers, 1e-308 and 1e308. Measure them in less extreme units."
        )
    return largest


def require_full_rank(R: Array, labels: list[str], precision: Any) -> None:
    """Refuse the columns behind the R of X = QR if some combination of them is zero.

    Zero means no more than the rounding of the data. `precision` is the relative rounding of
    each column as it came in, which is 1e-7 for the float32 that Stata files hold.
    """
    stack = R.reshape(-1, *R.shape[-2:])
    lengths = np.linalg.norm(stack, axis=1, keepdims=True)
    unit = stack / np.where(lengths > 0, lengths, 1)
    rounding = np.maximum(2 * precision, np.full(len(labels), NEGLIGIBLE))
    _, singular, directions = np.linalg.svd(unit / rounding)
    failed = np.flatnonzero(singular[:, -1] <= 1)
    if not failed.size:
        return
    first, where = failed[0], ""
    if R.ndim > 2:
        where = f" in replication {first} ({failed.size} of the {len(stack)} are singular)"
    if (empty := lengths[first, 0] == 0).any():
        raise IdentificationError(
            f"Every value of {listed(labels, empty)} is zero{where}, so X does not have full "
            "rank. Drop the columns that are all zero."
        )
    null = np.linalg.qr((directions[first, singular[first] <= 1] / rounding).T).Q
    involved = np.linalg.norm(null, axis=1) > 1e-6
    coarse = (rounding[involved] > NEGLIGIBLE).any()
    digits = " to the seven digits that float32 holds" if coarse else ""
    raise IdentificationError(
        f"X does not have full rank{where}: {listed(labels, involved)} are collinear{digits}, so "
        f"their coefficients cannot be told apart. Drop {null.shape[1]} of them or, if they are "
        "powers of a variable that is far from zero, centre it first."
    )


def listed(labels: list[str], chosen: Any) -> str:
    """The chosen labels, without the middle of a long list."""
    named = [labels[j] for j in np.flatnonzero(chosen)]
    if len(named) > 12:
        named = [*named[:6], f"({len(named) - 12} more)", *named[-6:]]
    return ", ".join(named)
