"""The Bradley-Terry information matrix, and equations in it for a league of any size."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from lib.errors import EstimationError, require_room
from lib.estimators.data.games import Games
from lib.estimators.newton import newton_direction
from lib.estimators.numerics.arrays import Array

_DENSE_UP_TO = 120  # players; beyond this, conjugate gradients are as fast as Cholesky
_QUICK_STEPS = 40  # ample when any two players are a few games apart
_FACTOR_ENTRIES, _FACTOR_FLOPS = 1e7, 2e9  # the most to spend on an exact sparse factor


class Laplacian:
    r"""The matrix :math:`I = X^\top \operatorname{diag}(w) X` of some games, kept as its weights.

    Entry :math:`(j, k)` is minus the weight of the games between :math:`j` and :math:`k`, and
    each row sums to zero. The home advantage adds a last row and column.

    Shifting all strengths alike changes nothing, so :math:`I` is singular. Adding
    :math:`uu^\top`, for any :math:`u` whose entries for the players do not sum to zero, makes
    it invertible, and for contrasts the inverse does not depend on :math:`u`.
    """

    def __init__(self, games: Games, weights: Array) -> None:
        self.games, self.weights = games, weights

    def toarray(self) -> Array:
        """:math:`I` as a dense array."""
        games, size = self.games, self.games.parameters
        require_room((size, size), f"The information matrix of {len(games.players):,} players")
        between = np.bincount(games.winner * size + games.loser, self.weights, size * size)
        matrix = -between.reshape(size, size) - between.reshape(size, size).T
        np.fill_diagonal(matrix, -matrix.sum(axis=1))
        if games.venue is not None:
            matrix[-1] = matrix[:, -1] = games.wins_minus_losses(self.weights * games.venue)
        return matrix

    def invertible(self) -> Array:
        r""":math:`I + uu^\top` as a dense array, with a u for the best-known player alone."""
        matrix = self.toarray()
        j = matrix.diagonal()[: len(self.games.players)].argmax()
        matrix[j, j] *= 2
        return matrix

    def solve(self, target: Array, tolerance: float) -> Array:
        """An :math:`x` with :math:`Ix` = `target`, if the target's player entries sum to 0."""
        if len(self.games.players) <= _DENSE_UP_TO:
            return newton_direction(-self.invertible(), target)
        x, unfinished = self._iterate(target, lambda r: r / self._diagonal, tolerance, _QUICK_STEPS)
        if unfinished:
            # The league is long and thin, and there a small residual can hide a large error.
            x, unfinished = self._iterate(target, self._factor_solver, min(tolerance, 1e-8), 5000)
        if unfinished:
            raise EstimationError(
                "Parts of this league are so weakly linked that the equations for the strengths "
                "could not be solved. Fit the parts separately, or add games between them."
            )
        return x

    def __reduce__(self) -> tuple[Any, ...]:
        return Laplacian, (self.games, self.weights)  # SciPy's sparse factor cannot be pickled

    @cached_property
    def _diagonal(self) -> Array:
        degree = np.add(*self.games.by_player(self.weights))
        home = [] if self.games.venue is None else [self.weights.sum()]
        return np.maximum(np.append(degree, home), np.finfo(float).tiny)

    def _iterate(
        self, target: Array, roughly_solve: Callable, tolerance: float, iterations: int
    ) -> tuple[Array, int]:
        """Conjugate gradients, which need only products with the matrix and a rough solver."""
        games, size = self.games, len(self.games.players)
        beat = games.graph(self.weights)
        lost_to = beat.T
        # This u is on the scale of each row, so it swamps no player with few games.
        u = self._diagonal[:size] / np.sqrt(self._diagonal[:size].sum())
        if games.venue is not None:
            home = games.wins_minus_losses(self.weights * games.venue)[:size]

        def multiply(x: Array) -> Array:
            product, strengths = self._diagonal * x, x[:size]
            product[:size] += u * (u @ strengths) - beat @ strengths - lost_to @ strengths
            if games.venue is not None:
                product[:size] += home * x[-1]
                product[-1] += home @ strengths
            return product

        matrix, rough = (
            linalg.LinearOperator((len(target),) * 2, action, dtype=float)
            for action in (multiply, roughly_solve)
        )
        return linalg.cg(matrix, target, rtol=tolerance, maxiter=iterations, M=rough)

    def _factor_solver(self, residual: Array) -> Array:
        order, factor = self._factor
        x = residual / self._diagonal
        x[order] = factor.solve(residual[order])
        return x

    @cached_property
    def _factor(self) -> tuple[Array, Any]:
        """An order of the players, and a sparse factor of their block in that order.

        If the factor would be too large, it keeps only the heaviest links that still connect
        the players. They form a tree, whose factor is no larger than the tree itself.
        """
        beat = self.games.graph(self.weights)
        links = beat + beat.T
        order, widths = _narrow_order(links)
        if widths.sum() > _FACTOR_ENTRIES or widths @ widths > _FACTOR_FLOPS:
            tree = -csgraph.minimum_spanning_tree(-links)
            links = tree + tree.T
            order, _ = _narrow_order(links)
        diagonal = self._diagonal[: len(order)] * (1 + 1e-14)
        diagonal[diagonal.argmax()] *= 2  # stands in for uu', which is not sparse
        block = (sparse.diags_array(diagonal) - links).tocsc()
        return order, linalg.splu(block[order][:, order], "NATURAL", diag_pivot_thresh=0)


def _narrow_order(links: sparse.csr_array) -> tuple[Array, Array]:
    """An order that keeps opponents close, and how far back each player's opponents reach."""
    order = csgraph.reverse_cuthill_mckee(links, symmetric_mode=True)
    position = np.argsort(order)
    earliest = position.copy()
    player, opponent = links.nonzero()
    np.minimum.at(earliest, player, position[opponent])
    return order, (position - earliest).astype(float)
