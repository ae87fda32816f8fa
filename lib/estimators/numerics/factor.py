"""The verdict on the rank of X, and a basis of its column space that is safe to compute with.

Forming X'X squares the condition number of X. That is harmless when the columns point in
clearly different directions, and ruinous when they do not (1, year, year²). So the columns that
nearly repeat others are first replaced by orthonormal combinations of themselves, much as one
centres a year by hand. This gives a basis B = XT with the same span as X, whose B'B is harmless.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lib.errors import IdentificationError, InputError
from lib.estimators.numerics.blocks import Array, Rows, gram, length, row_blocks, row_dots
from lib.estimators.numerics.definite import inverse_root
from lib.estimators.numerics.extended import power_of_two, product

#: Columns of unit length with a condition number above this are collinear. Rounding leaves an
#: exact dependence at 1e15 or more, and NIST's hardest legitimate design is at 5e9.
MAX_CONDITION = 1e12

# Inverting B'B multiplies rounding error by about the largest variance inflation factor.
_MAX_INFLATION = 200.0
_SAFE_SQUARES = 1e-100, 1e100
_LARGEST_EXPONENT = 950
_MOST_NAMED = 12


@dataclass(frozen=True)
class Basis:
    """X with some columns replaced, assembled a block of rows at a time to avoid a copy of X."""

    X: Array
    replaced: NDArray[np.intp]
    scale: Array
    rotation: Array
    columns: Array

    @classmethod
    def of(cls, X: Array, replaced: NDArray[np.intp], scale: Array, rotation: Array) -> "Basis":
        """Replace the columns by ``(X[:, replaced] / scale) @ rotation``, losing no digits."""
        columns = np.empty((*X.shape[:-1], len(replaced)))
        for rows, block in row_blocks(X, at_least=_rows_for(replaced)):
            columns[..., rows, :] = product(block[..., replaced] / scale, rotation)[0]
        return cls(X, replaced, scale, rotation, columns)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.X.shape

    def __getitem__(self, key: Any) -> Array:
        block = self.X[key].copy(order="K")
        block[..., self.replaced] = self.columns[key]
        return block


class Factor(NamedTuple):
    """A full-rank X, held as a well-conditioned basis B = XT of its column space.

    Attributes
    ----------
    basis
        B. It is X itself when X is well conditioned.
    transform
        T, which turns coefficients on B into coefficients on X. None when B is X.
    lengths
        The lengths of the columns of B.
    root
        The upper triangular C for which Q = BC has orthonormal columns.
    bread
        (B'B)⁻¹ = CC'.
    """

    basis: Rows
    transform: Array | None
    lengths: Array
    root: Array
    bread: Array

    @property
    def inverse_root(self) -> Array:
        """The upper triangular R⁻¹ = TC of X = QR, so that (X'X)⁻¹ = R⁻¹R⁻ᵀ."""
        return self.root if self.transform is None else self.transform @ self.root

    @property
    def sensitivity(self) -> Array:
        """√(X'X)⁻¹ⱼⱼ: how far each coefficient can move when y moves by a length of one."""
        if self.transform is None:
            return np.sqrt(self.bread.diagonal(0, -2, -1))
        return length(self.inverse_root)

    @property
    def units(self) -> Array:
        """A power of two near the length of each column of X."""
        sizes = self.lengths.copy()
        if isinstance(self.basis, Basis):
            R = np.linalg.inv(self.basis.rotation)
            sizes[..., self.basis.replaced] = length(R.mT) * self.basis.scale[..., 0, :]
        return power_of_two(sizes)

    def orthonormal(self) -> Array:
        """The n x p matrix Q of X = QR, as a new array."""
        Q = np.empty(self.basis.shape)
        for rows, block in row_blocks(self.basis):
            np.matmul(block, self.root, out=Q[..., rows, :])
        return Q

    def leverages(self) -> Array:
        """The diagonal of P = QQ'."""
        Q_blocks = (block @ self.root for _, block in row_blocks(self.basis))
        return np.concatenate([row_dots(Q, Q) for Q in Q_blocks], axis=-1)

    def in_basis(self, new: Array) -> Array:
        """New rows of X as rows of B."""
        if not isinstance(self.basis, Basis):
            return new
        new = np.broadcast_to(new, self.basis.shape[:-2] + new.shape[-2:])
        return Basis.of(new, self.basis.replaced, self.basis.scale, self.basis.rotation)[..., :, :]


def factorize(X: Array, names: Sequence[Any] | None = None) -> Factor:
    """Factor a finite X, (n, p) or (reps, n, p), or refuse it and name its collinear columns.

    Every judgement is made on columns scaled to unit length, so units play no part.
    """
    n, p = X.shape[-2:]
    if p == 0:
        raise InputError("X has no columns. Give it at least one, such as a column of ones.")
    if n < p:
        raise IdentificationError(
            f"There are {p} columns but only {n} rows, so many sets of coefficients fit equally "
            "well. Use fewer columns or more rows."
        )
    factor, unsafe = _cholesky(X, None)
    replaced = np.zeros(p, dtype=bool)
    # Pulling some columns apart can expose another that nearly repeats them, hence the loop.
    while unsafe is not None and (unsafe & ~replaced).any():
        replaced |= unsafe
        factor, unsafe = _cholesky(*_replace(X, np.flatnonzero(replaced), names))
    return factor


def _cholesky(B: Rows, T: Array | None) -> tuple[Factor, Any]:
    """Factor B'B, and say which columns of B (if any) make the result inaccurate."""
    with np.errstate(over="ignore", invalid="ignore"):
        cross = gram(B)
    p = cross.shape[-1]
    squares = cross.diagonal(0, -2, -1)
    lengths = np.sqrt(squares)
    unsafe = (squares < _SAFE_SQUARES[0]) | (squares > _SAFE_SQUARES[1])
    if np.count_nonzero(unsafe):
        root: Any = cross * np.nan  # never used: those columns are about to be replaced
        bread = root
    else:
        if (root := inverse_root(cross)) is None:
            # Singular to working precision. A small ridge still shows which columns are to blame.
            root = inverse_root(cross * (1 + 1e-9 * np.eye(p)))
        bread = root @ root.mT
        unsafe = bread.diagonal(0, -2, -1) * squares > _MAX_INFLATION
    factor = Factor(B, T, lengths, root, bread)
    return factor, unsafe.reshape(-1, p).any(axis=0) if np.count_nonzero(unsafe) else None


def _replace(
    X: Array, columns: NDArray[np.intp], names: Sequence[Any] | None
) -> tuple[Basis, Array]:
    """B and T, with the chosen columns made orthonormal by Householder's QR."""
    labels = [f"column {j}" if names is None else repr(str(names[j])) for j in columns]
    largest = np.stack([np.abs(X[..., j]).max(axis=-1) for j in columns], axis=-1)
    extreme = (np.abs(np.frexp(largest)[1]) > _LARGEST_EXPONENT).reshape(-1, len(columns))
    if extreme.any():
        raise InputError(
            f"The values of {_listed(labels, extreme.any(axis=0))} are too close to the limits "
            "of floating-point numbers, 1e-308 and 1e308. Measure them in less extreme units."
        )
    scale = power_of_two(largest)[..., None, :]
    R: Any = np.empty((*X.shape[:-2], 0, len(columns)))
    for _, block in row_blocks(X, at_least=_rows_for(columns)):
        R = np.linalg.qr(np.concatenate([R, block[..., columns] / scale], axis=-2), mode="r")
    _require_full_rank(R, labels)
    rotation = np.linalg.inv(R)
    transform = np.tile(np.eye(X.shape[-1]), (*X.shape[:-2], 1, 1))
    transform[..., columns[:, None], columns] = rotation / scale.mT
    return Basis.of(X, columns, scale, rotation), transform


def _rows_for(columns: NDArray[np.intp]) -> int:
    """A longer block of rows, since only these columns of it are read."""
    return 2**14 // len(columns)


def _require_full_rank(R: Array, labels: list[str]) -> None:
    """Refuse the columns behind the triangular factor R if some combination of them is zero."""
    stack = R.reshape(-1, *R.shape[-2:])
    lengths = np.linalg.norm(stack, axis=1, keepdims=True)
    _, singular, directions = np.linalg.svd(stack / np.where(lengths > 0, lengths, 1))
    null = singular <= singular[:, :1] / MAX_CONDITION
    failed = np.flatnonzero(null.any(axis=1))
    if not failed.size:
        return
    first = failed[0]
    where = ""
    if R.ndim > 2:
        where = f" in replication {first} ({failed.size} of the {len(stack)} are singular)"
    empty = lengths[first, 0] == 0
    if empty.any():
        raise IdentificationError(
            f"Every value of {_listed(labels, empty)} is zero{where}, so X does not have full "
            "rank. Drop the columns that are all zero."
        )
    involved = np.linalg.norm(directions[first, null[first]], axis=0) > 1e-6
    raise IdentificationError(
        f"X does not have full rank{where}: {_listed(labels, involved)} are collinear, so their "
        f"coefficients cannot be told apart. Drop {null[first].sum()} of them or, if they are "
        "powers of a variable that is far from zero, centre it first."
    )


def _listed(labels: list[str], chosen: Any) -> str:
    named = [labels[j] for j in np.flatnonzero(chosen)]
    if len(named) > _MOST_NAMED:
        half = _MOST_NAMED // 2
        named = [*named[:half], f"({len(named) - _MOST_NAMED} more)", *named[-half:]]
    return ", ".join(named)
