"""The Bradley-Terry information matrix, and equations in it."""

from functools import cached_property

import numpy as np

from lib.estimators.numerics.limits import require_room
from lib.estimators.numerics.newton import dense_solver
from lib.estimators.paired.games import Games
from lib.estimators.paired.iterative import SparseInformation

_DENSE_UP_TO = 120  # players; beyond this, conjugate gradients are as fast as Cholesky


class Information:
    r"""The matrix :math:`I_n = X^\top \operatorname{diag}(w) X`, kept as its weights :math:`w`.

    Its block for the strengths is a graph Laplacian: entry :math:`(j, k)` is minus the weight
    of the games between :math:`j` and :math:`k`, and each row sums to zero. The home advantage
    adds a last row and column.

    Shifting all strengths alike changes nothing, so :math:`I_n` is singular. Adding
    :math:`uu^\top`, for any :math:`u` whose entries for the players do not sum to zero, makes
    it invertible, and for contrasts the inverse does not depend on :math:`u`.
    """

    def __init__(self, games: Games, weights: np.ndarray) -> None:
        self.games = games
        self.weights = weights

    def toarray(self) -> np.ndarray:
        """:math:`I_n` as a dense array."""
        games, size = self.games, self.games.parameters
        require_room((size, size), f"The information matrix of {len(games.players):,} players")
        between = np.bincount(games.winner * size + games.loser, self.weights, size * size)
        between = between.reshape(size, size)
        matrix = -between.T - between
        matrix.flat[:: size + 1] = -matrix.sum(axis=1)
        if games.venue is not None:
            matrix[-1] = matrix[:, -1] = games.by_parameter(self.weights * games.venue)
        return matrix

    def invertible(self) -> np.ndarray:
        r""":math:`I_n + uu^\top` as a dense array, with a u for the best-known player alone."""
        matrix = self.toarray()
        j = matrix.diagonal()[: len(self.games.players)].argmax()
        matrix[j, j] *= 2
        return matrix

    def solve(self, target: np.ndarray, tolerance: float) -> np.ndarray:
        """An :math:`x` with :math:`I_n x` = `target`, if the target's player entries sum to 0."""
        if len(self.games.players) <= _DENSE_UP_TO:
            return dense_solver(-self.invertible())(target)
        return self._sparse.solve(target, tolerance)

    @cached_property
    def _sparse(self) -> SparseInformation:
        return SparseInformation(self.games, self.weights)
