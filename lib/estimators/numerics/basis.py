"""A basis of the column space of X that is safe to compute with.

Forming X'X squares the condition number of X. That is harmless when the columns point in
clearly different directions, and ruinous when they do not (1, year, year²). So columns that
nearly repeat others are replaced by orthonormal combinations of themselves, much as one centres
a year by hand. This gives B = XT, which spans what X spans, and whose B'B is harmless.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lib.errors import out_of_range
from lib.estimators.guards.rank import require_enough_rows, require_full_rank
from lib.estimators.numerics.arrays import Array, diagonal, gram, inverse_root, row_blocks
from lib.estimators.numerics.extended import power_of_two, product

# Inverting B'B multiplies rounding error by about the largest variance inflation factor.
_MAX_INFLATION = 200.0


class Basis(NamedTuple):
    """B = XT. For most data B is X itself, and T is None.

    `root` is the triangular C for which Q = BC has orthonormal columns, `bread` is
    (B'B)⁻¹ = CC', and `lengths` are those of the columns of B.
    """

    B: Array
    T: Array | None
    root: Array
    bread: Array
    lengths: Any = None


@np.errstate(over="ignore", invalid="ignore")
def find_basis(
    X: Array,
    XtX: Array | None = None,
    names: Sequence[Any] | None = None,
    precision: Array | None = None,
) -> Basis:
    """Invert X'X, in a better basis if need be, or refuse X and name its collinear columns.

    Every judgement is made on columns scaled to unit length, so units play no part.
    """
    require_enough_rows(X)
    basis, unsafe = _invert(X, None, gram(X) if XtX is None else XtX)
    replaced = np.zeros(X.shape[-1], dtype=bool)
    # Pulling some columns apart can expose another that nearly repeats them, hence the loop.
    while np.count_nonzero(unsafe > replaced):
        replaced |= unsafe.reshape(-1, len(replaced)).any(axis=0)
        T = _orthonormalizer(X, np.flatnonzero(replaced), names, precision)
        B = transformed(X, T)
        basis, unsafe = _invert(B, T, gram(B))
    return basis


def transformed(X: Array, T: Array | None) -> Array:
    """XT, with none of the digits lost that cancel in it."""
    if T is None:
        return X
    p = T.shape[-1]
    differs = (np.eye(p) != T).reshape(-1, p, p).any(axis=0)
    columns = np.flatnonzero(differs.any(axis=0) | differs.any(axis=1))
    if not columns.size:
        return X
    part = T[..., columns[:, None], columns]
    units = power_of_two(np.abs(part).max(axis=-1, keepdims=True))
    B = np.broadcast_to(X, T.shape[:-2] + X.shape[-2:]).copy(order="K")
    for _, block in row_blocks(B):
        block[..., columns] = product(block[..., columns] * units.mT, part / units)[0]
    return B


def _invert(B: Array, T: Array | None, BtB: Array) -> tuple[Basis, Array]:
    """The basis, and which of its columns make the inverse inaccurate."""
    squares = diagonal(BtB)
    root: Any = BtB  # not used if a column is out of range, since it is then replaced
    bread, unsafe = root, (squares < 1e-100) | (squares > 1e100)
    if not np.count_nonzero(unsafe):
        if (root := inverse_root(BtB)) is None:
            # Singular to working precision. A small ridge still shows which columns are to blame.
            root = inverse_root(BtB * (1 + 1e-9 * np.eye(B.shape[-1])))
        bread = root @ root.mT
        unsafe = diagonal(bread) * squares > _MAX_INFLATION
    return Basis(B, T, root, bread, np.sqrt(squares)), unsafe


def _orthonormalizer(
    X: Array, columns: Array, names: Sequence[Any] | None, precision: Array | None
) -> Array:
    """The T that makes these columns orthonormal, by Householder's QR, and leaves the others."""
    labels = [f"column {j}" if names is None else repr(str(names[j])) for j in columns]
    part = X.mT[..., columns, :]
    largest = np.abs(part).max(axis=-1, keepdims=True)
    for *_, j, _ in np.argwhere(np.abs(np.frexp(largest)[1]) > 950):
        raise out_of_range(f"The size of {labels[j]}")
    units = power_of_two(largest)
    part /= units
    R: Any = np.empty((*X.shape[:-2], 0, len(columns)))
    for _, block in row_blocks(part.mT):
        R = np.linalg.qr(np.concatenate([R, block], axis=-2), mode="r")
    require_full_rank(R, labels, 0.0 if precision is None else precision[columns])
    T = np.zeros((*X.shape[:-2], 1, 1)) + np.eye(X.shape[-1])
    T[..., columns[:, None], columns] = np.linalg.inv(R) / units
    return T
