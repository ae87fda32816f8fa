"""A log-density applied to a sample: the log-likelihood, its score and its Hessian."""

from collections.abc import Iterator
from copy import copy
from typing import TYPE_CHECKING, Any

import numpy as np

from lib.errors import IdentificationError, InputError
from lib.estimators.numerics.blocks import LONG_BLOCK, Array, row_dots
from lib.estimators.numerics.factor import factorize
from lib.estimators.numerics.newton import Point, dense_solver

if TYPE_CHECKING:
    from lib.estimators.likelihood.density import Density


class SampleLikelihood:
    r"""The sum over rows of a log-density :math:`f` with indices :math:`u_k = A_k \theta`.

    .. math::

        S = \sum_k A_k^\top f_k, \qquad
        H = \sum_{k, l} A_k^\top \operatorname{diag}(f_{kl}) A_l,

    where subscripts on :math:`f` are derivatives with respect to the indices. The methods take
    :math:`\gamma`, with :math:`\theta = T\gamma`. The ``transform`` :math:`T` is the identity
    unless some covariates nearly repeat others, as 1, year and year² do.
    """

    def __init__(self, density: "Density", data: Array, names: list[str], signs: Array) -> None:
        self.density, self.names = density, names
        # The parameter space is where c + Gθ ≥ 0.
        signed = np.column_stack([np.zeros(len(names)), np.diag(signs)])[signs != 0]
        limits = np.unique(np.vstack([signed, *density.limits]), axis=0)
        self._c, self._G = limits[:, 0], limits[:, 1:]
        self.columns = np.ascontiguousarray(data.T)
        self.n = len(data)
        self.transform = np.eye(len(names))
        self.members = [np.array(members) for members in density.members]
        with np.errstate(all="ignore"):
            multipliers = density.multipliers(*self.columns)
        self.A = [self._matrix(k, columns) for k, columns in enumerate(multipliers)]
        for group in _linked(density.members):
            self._condition(group)
        self._cells = [np.ix_(self.members[k], self.members[l]) for k, l in density.pairs]

    def _matrix(self, k: int, multipliers: list[Any]) -> Array:
        A = np.empty((self.n, len(multipliers)), order="F")
        for j, multiplier in enumerate(multipliers):
            A[:, j] = multiplier
        if not np.isfinite(A).all():
            row, j = np.argwhere(~np.isfinite(A))[0]
            raise InputError(
                f"What multiplies {self.names[self.members[k][j]]} is {A[row, j]} in row {row} "
                "(counting the rows used from 0). Look for a logarithm of zero or the like."
            )
        return A

    def _condition(self, group: list[int]) -> None:
        """Refuse collinear covariates, and pull nearly collinear ones apart."""
        indices = [k for k, members in enumerate(self.members) if members[0] in group]
        stacked = np.zeros((len(indices) * self.n, len(group)), order="F")
        parts = [slice(i * self.n, (i + 1) * self.n) for i in range(len(indices))]
        for k, part in zip(indices, parts, strict=True):
            stacked[part, np.searchsorted(group, self.members[k])] = self.A[k]
        try:
            factor = factorize(stacked, [self.names[j] for j in group])
        except IdentificationError as error:
            raise IdentificationError(
                f"The parameters are not identified. With X for what multiplies them: {error}"
            ) from None
        if factor.transform is not None:
            self.transform[np.ix_(group, group)] = factor.transform
            for k, part in zip(indices, parts, strict=True):
                self.members[k], self.A[k] = np.array(group), factor.basis[..., part, :]

    def every(self, stride: int) -> "SampleLikelihood":
        """The likelihood of one row in every `stride`."""
        few = copy(self)
        few.columns = self.columns[:, ::stride].copy()
        few.A = [A[::stride].copy(order="F") for A in self.A]
        few.n = few.columns.shape[1]
        return few

    def _blocks(self, gamma: Array) -> Iterator[tuple[slice, list[Array], list[Array]]]:
        """For each block of rows: the rows of each A, and f with its derivatives."""
        for first in range(0, self.n, LONG_BLOCK):
            rows = slice(first, first + LONG_BLOCK)
            A = [matrix[rows] for matrix in self.A]
            u = [A_k @ gamma[members] for A_k, members in zip(A, self.members, strict=True)]
            values = self.density.derivatives(*u, *self.columns[:, rows])
            yield rows, A, [v if np.ndim(v) else np.full(len(u[0]), float(v)) for v in values]

    def _room(self, gamma: Array) -> Array:
        """How far inside each limit of the parameter space this point is."""
        return self._c + self._G @ (self.transform @ gamma)

    def derivatives(self, gamma: Array) -> tuple[float, Array, Array]:
        """The log-likelihood, score and Hessian. The first is NaN outside the parameter space."""
        p, m = len(gamma), len(self.A)
        loglik, score, half = 0.0, np.zeros(p), np.zeros((p, p))
        if (self._room(gamma) < 0).any():
            return np.nan, score, half
        for _, A, (f, *slopes) in self._blocks(gamma):
            loglik += f.sum()
            for k, f_k in enumerate(slopes[:m]):
                score[self.members[k]] += f_k @ A[k]
            for (k, l), cells, f_kl in zip(
                self.density.pairs, self._cells, slopes[m:], strict=True
            ):
                half[cells] += (A[k].T * f_kl) @ A[l] / (1 + (k == l))
        return loglik if np.isfinite(score.sum() + half.sum()) else np.nan, score, half + half.T

    def by_row(self, gamma: Array) -> tuple[Array, Array]:
        """Each row's log-density, and each row's score."""
        log_densities, scores = np.empty(self.n), np.zeros((self.n, len(gamma)))
        for rows, A, (f, *slopes) in self._blocks(gamma):
            log_densities[rows] = f
            for k, A_k in enumerate(A):
                scores[rows, self.members[k]] += A_k * slopes[k][:, None]
        return log_densities, scores

    def evaluate(self, gamma: Array) -> Point:
        """What Newton's method needs, with steps that stay inside the parameter space."""
        loglik, score, hessian = self.derivatives(gamma)

        def solve(score: Array) -> Array:
            direction = dense_solver(hessian)(score)
            crossing = self._room(gamma + direction) < 0
            if not crossing.any():
                return direction
            # Shortening the whole step would pin every parameter against the boundary. Extra
            # curvature slows the offenders to half the distance, and leaves the others free.
            T, G = self.transform, self._G[crossing]
            push = G @ np.linalg.solve(T.T, score) / row_dots(G, G)
            brake = 2 * np.abs(push / self._room(gamma)[crossing])
            return dense_solver(hessian - ((G @ T).T * brake) @ G @ T)(score)

        return Point(loglik, score, solve)


def _linked(members: list[list[int]]) -> list[list[int]]:
    """The groups of two or more parameters that are joined by sharing an index."""
    groups: list[set[int]] = []
    for index in map(set, members):
        touching = [group for group in groups if group & index]
        groups = [group for group in groups if not group & index] + [index.union(*touching)]
    return [sorted(group) for group in groups if len(group) > 1]
