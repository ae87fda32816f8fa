r"""Whether the data are separated, in which case a logit, probit or Poisson MLE does not exist.

Let :math:`s_i = 2y_i - 1`. Binary data are separated if some direction :math:`b` has margins
:math:`s_i x_i^\top b` that are never negative and not all zero. Moving :math:`\beta` along it
improves the fit of some rows and harms none, for ever. For counts, a zero acts as a non-event,
and every other row must have a margin of zero. Finding :math:`b` is a linear program.
"""

from bisect import bisect_left

import numpy as np

from lib.errors import InputError, NoMaximumError, listed
from lib.estimators.data.design import Design
from lib.estimators.numerics.arrays import Array, row_blocks

_ROUNDING = 1e-13
_NEW_ROWS = 200


def require_counts(design: Design) -> None:
    """Refuse an outcome that is not a count."""
    y = design.y
    if (wrong := (y < 0) | (y != np.floor(y))).any():
        row = int(wrong.argmax())
        raise InputError(
            f"{design.outcome} must be a count, a whole number from 0 up, but it is "
            f"{y[row]:.10g} in row {design.index[row]}."
        )


def require_overlap(design: Design, tie: float = _ROUNDING) -> None:
    """Refuse separated data, naming the columns that separate them.

    A margin counts as zero if it is less than `tie` times the terms that make it up.
    """
    y, outcome, binary = design.y, design.outcome, design.event is not None
    program = _Program(design.X, np.where(y > 0, 1.0, -1.0), (y > 0) & (not binary), tie)
    b = program.solve(np.arange(design.X.shape[1]))
    if b is None:
        return
    if y.min() == y.max():
        raise NoMaximumError(
            f"No MLE exists: {outcome} is constant, {y[0]:g} in every row used, which is complete "
            f"separation. The data need {'both events and non-events' if binary else 'an event'}."
        )
    ranked = [j for j in np.argsort(-np.abs(b)) if b[j] and j not in program.constant]

    def separate(count: int) -> bool:
        return program.solve(np.array(program.constant + ranked[:count])) is not None

    # Small entries may only be along for the ride, so look for the fewest columns that will do.
    ranked = ranked[: 1 + bisect_left(range(1, len(ranked)), True, key=separate)]
    names = design.names
    columns = listed(repr(str(names[j])) if names else f"column {j}" for j in sorted(ranked))
    culprit = columns if len(ranked) == 1 else f"a combination of {columns}"
    split = f"picks out rows in which {outcome} is always 0"
    if binary:
        split = f"splits the rows with {outcome} = 1 from those with 0 (apart from any ties)"
    raise NoMaximumError(
        f"No MLE exists, because of separation: {culprit} {split}, so the likelihood keeps rising "
        "as coefficients go to infinity. The usual remedy is a penalised likelihood (Firth's) or "
        "a prior, which lib does not offer. Merging categories, or dropping the column or the "
        "rows that it predicts perfectly, gives a fit but changes the question."
    )


class _Program:
    """Minimise the sum of the absolute entries of b, with margins ≥ 0 that average 1.

    The `pinned` rows must have margins of 0. The program is given a few of the rows, and then any
    others that its answer violates, so it stays small however many rows there are.
    """

    def __init__(self, X: Array, signs: Array, pinned: Array, tie: float) -> None:
        self.X, self.signs, self.pinned, self.tie = X, signs, pinned, tie
        n = len(X)
        self.rows = np.arange(0, n, max(n // _NEW_ROWS, 1))
        sample = X[:: max(n // 1000, 1)]
        steady = np.flatnonzero((sample == X[0]).all(axis=0) & (X[0] != 0))
        self.constant = [j for j in steady if (X[:, j] == X[0, j]).all()]

        # The solver's tolerances are absolute, so it sees centred and scaled columns. Medians
        # keep one extreme row from squeezing the others into a tie.
        self.centre = np.median(sample, axis=0) * bool(self.constant)
        self.centre[self.constant] = 0
        self.scale = np.empty(X.shape[1])
        for j, centre in enumerate(self.centre):
            gaps = np.abs(sample[:, j] - centre)
            gaps = gaps if gaps.any() else np.abs(X[:, j] - centre)
            self.scale[j] = np.median(gaps[gaps > 0])
        total, counted = np.zeros(X.shape[1]), np.where(pinned, 0, signs)
        for rows, block in row_blocks(X):
            centred = block - self.centre
            total += (counted[rows] * self._weights(centred)) @ centred
        self.average = total / self.scale / n

    def _weights(self, centred: Array) -> Array:
        """One over the size of each row, so that no row outweighs the others."""
        sizes = np.abs(centred) @ (1 / self.scale)
        return 1 / np.where(sizes > 0, sizes, 1)

    def solve(self, columns: np.ndarray) -> Array | None:
        """A separating direction that uses only these columns, or None."""
        from scipy.optimize import linprog  # slow to import

        while True:
            centred = self.X[self.rows] - self.centre
            weights = self._weights(centred) * self.signs[self.rows]
            A = (centred / self.scale * weights[:, None])[:, columns]
            A = np.vstack([A, -A[self.pinned[self.rows]]])
            average = self.average[columns]
            if not average.any():
                return None
            average = average / np.abs(average).max()
            # b is the difference of two vectors that are both at least zero.
            result = linprog(
                np.ones(2 * len(columns)),
                A_ub=1e3 * np.hstack([-A, A]),
                b_ub=np.zeros(len(A)),
                A_eq=[np.hstack([average, -average])],
                b_eq=[1.0],
                options={"presolve": False, "primal_feasibility_tolerance": 1e-9},
            )
            # Infeasible means overlap. A solver that gives up proves nothing, and that is safe
            # too: a fit is reported only if Newton's steps die away, which separation forbids.
            if result.status != 0:
                return None
            b = np.zeros(self.X.shape[1])
            b[columns] = np.subtract(*result.x.reshape(2, -1))
            b[np.abs(b) < _ROUNDING * np.abs(b).max()] = 0
            violated = self._violated(b)
            if not len(violated):
                return b
            new = violated[~np.isin(violated, self.rows)][:_NEW_ROWS]
            if not len(new):
                return None  # an overlap too slight for the solver to see is still an overlap
            self.rows = np.concatenate([self.rows, new])

    def _violated(self, b: Array) -> np.ndarray:
        """The rows on the wrong side by more than rounding error, the worst first."""
        beta = b / self.scale
        margins = self.signs * (self.X @ beta - self.centre @ beta)
        margins[self.pinned] = -np.abs(margins[self.pinned])
        wrong = np.flatnonzero(margins < 0)
        sizes = sum(np.abs(self.X[wrong, j] * beta[j]) for j in np.flatnonzero(b))
        depth = margins[wrong] / (sizes + np.abs(self.centre) @ np.abs(beta))
        wrong = wrong[depth < -self.tie]
        return wrong[np.argsort(margins[wrong])]
