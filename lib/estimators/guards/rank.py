"""Whether the columns of X are linearly independent, as far as their digits can tell."""

from itertools import compress
from typing import Any

import numpy as np

from lib.errors import IdentificationError, InputError, listed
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
            f"Every value of {listed(compress(labels, empty))} is zero{where}, so X does not have "
            "full rank. Drop the columns that are all zero."
        )
    null = np.linalg.qr((directions[first, singular[first] <= 1] / rounding).T).Q
    involved = np.linalg.norm(null, axis=1) > 1e-6
    coarse = (rounding[involved] > NEGLIGIBLE).any()
    digits = " to the seven digits that float32 holds" if coarse else ""
    raise IdentificationError(
        f"X does not have full rank{where}: {listed(compress(labels, involved))} are collinear"
        f"{digits}, so their coefficients cannot be told apart. Drop {null.shape[1]} of them or, "
        "if they are powers of a variable that is far from zero, centre it first."
    )
