"""Equations in the information matrix of a large league, by conjugate gradients."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from lib.errors import EstimationError
from lib.estimators.paired.games import Games

_QUICK_ITERATIONS = 40  # ample when any two players are a few games apart
_FACTOR_ENTRIES, _FACTOR_FLOPS = 1e7, 2e9  # the most to spend on an exact sparse factor


class SparseInformation:
    r"""The :math:`I_n + uu^\top` of `Information`, with no J x J array."""

    def __init__(self, games: Games, weights: np.ndarray) -> None:
        self._beat = games.graph(weights)
        self._degree = self._diagonal = np.add(*games.by_player(weights))
        self._home_column = None
        if games.venue is not None:
            self._home_column = games.by_parameter(weights * games.venue)
            self._diagonal = np.append(self._degree, self._home_column[-1])
        # This u is on the scale of each row, so it swamps no player with few games.
        self._u = np.zeros(games.parameters)
        self._u[: len(self._degree)] = self._degree / (self._degree.sum() or 1.0) ** 0.5

    def solve(self, target: np.ndarray, tolerance: float) -> np.ndarray:
        """The solution, with a residual of at most `tolerance` times the target."""
        scale = np.maximum(self._diagonal, np.finfo(float).tiny)
        x, unfinished = self._iterate(target, lambda r: r / scale, tolerance, _QUICK_ITERATIONS)
        if unfinished:
            # The league is long and thin, and there a small residual can hide a large error.
            x, unfinished = self._iterate(target, self._factor, min(tolerance, 1e-8), 5000)
        if unfinished:
            raise EstimationError(
                "Parts of this league are so weakly linked that the equations for the strengths "
                "could not be solved. Fit the parts separately, or add games between them."
            )
        return x

    def _iterate(
        self, target: np.ndarray, roughly_solve: Callable, tolerance: float, iterations: int
    ) -> tuple[np.ndarray, int]:
        """Conjugate gradients, which need only products with the matrix and a rough solver."""
        size, home = len(self._degree), self._home_column
        beat, lost_to = self._beat, self._beat.T

        def multiply(x: np.ndarray) -> np.ndarray:
            product = self._diagonal * x + self._u * (self._u @ x)
            product[:size] -= beat @ x[:size] + lost_to @ x[:size]
            if home is not None:
                product[:size] += home[:size] * x[-1]
                product[-1] += home[:size] @ x[:size]
            return product

        matrix, rough = (
            linalg.LinearOperator((len(target),) * 2, action, dtype=float)
            for action in (multiply, roughly_solve)
        )
        return linalg.cg(matrix, target, rtol=tolerance, maxiter=iterations, M=rough)

    @cached_property
    def _factor(self) -> Callable[[np.ndarray], np.ndarray]:
        """A rough solver for chains and ladders, by a sparse factorisation of the Laplacian.

        If the factor would be too large, it keeps only the heaviest links that still connect
        the players. They form a tree, whose factor is no larger than the tree itself.
        """
        size = len(self._degree)
        links = self._beat + self._beat.T
        order, widths = _narrow_order(links)
        if widths.sum() > _FACTOR_ENTRIES or widths @ widths > _FACTOR_FLOPS:
            tree = -csgraph.minimum_spanning_tree(-links)
            links = tree + tree.T
            order, _ = _narrow_order(links)
        diagonal = np.maximum(self._diagonal * (1 + 1e-14), np.finfo(float).tiny)
        diagonal[self._degree.argmax()] *= 2  # stands in for uu', which is not sparse
        laplacian = (sparse.diags_array(diagonal[:size]) - links).tocsc()
        factor = linalg.splu(laplacian[order][:, order], "NATURAL", diag_pivot_thresh=0)

        def roughly_solve(residual: np.ndarray) -> np.ndarray:
            x = residual / diagonal
            x[order] = factor.solve(residual[order])
            return x

        return roughly_solve


def _narrow_order(links: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """An order that keeps opponents close, and how far back each player's opponents reach."""
    order = csgraph.reverse_cuthill_mckee(links, symmetric_mode=True)
    position = np.argsort(order)
    earliest = position.copy()
    player, opponent = links.nonzero()
    np.minimum.at(earliest, player, position[opponent])
    return order, (position - earliest).astype(float)
