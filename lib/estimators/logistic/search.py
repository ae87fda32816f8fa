"""The search for a logit's maximum: in which basis to look, and whether it was reached."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from lib.errors import IdentificationError, NoMaximumError
from lib.estimators.inputs.design import Design
from lib.estimators.logistic.likelihood import LogitLikelihood
from lib.estimators.logistic.separation import require_overlap
from lib.estimators.logistic.start import is_large, least_squares_start, quasi_newton_start
from lib.estimators.numerics.blocks import LONG_BLOCK, Array, Rows, row_blocks
from lib.estimators.numerics.definite import inverse_root
from lib.estimators.numerics.factor import Factor, factorize
from lib.estimators.numerics.log_odds import slope
from lib.estimators.numerics.newton import Maximum, NotConvergedError, maximize

_SAMPLE_ROWS, _SAMPLE_ROWS_PER_COLUMN = 4000, 25
_MAX_INFLATION = 1e5  # inverting the information multiplies rounding error by about this
_RUNAWAY = 1e-4  # a relative change in log odds that only separation leaves in a last step
# The Hessian before the last step serves for the one after it if no log odds moved more than this.
# The standard errors then err by less, and a large fit is spared a second Hessian.
_UNMOVED, _UNMOVED_IF_LARGE = 1e-11, 1e-7


def find_maximum(design: Design) -> tuple[LogitLikelihood, Maximum, Array]:
    """The likelihood, Newton's path to its maximum, and the inverse information there."""
    n, p = design.X.shape
    large = is_large(n, p)
    factor = _factorize_sample(design) if large else factorize(design.X, design.names)
    likelihood = LogitLikelihood.of(design)
    if factor.transform is not None:
        likelihood = replace(likelihood, basis=factor.basis, transform=factor.transform)

    unmoved = _UNMOVED_IF_LARGE if large else _UNMOVED
    enough = n * unmoved**2 / 100  # the decrement Σ wᵢ (Δηᵢ)² of such a step, roughly
    if large:
        start = quasi_newton_start(likelihood, factor.bread * (factor.basis.shape[0] / n), enough)
    else:
        start = least_squares_start(likelihood, factor.bread)
    check_overlap = partial(require_overlap, design.y, design.X, design.names, design.outcome)

    for _ in range(2):
        try:
            path = maximize(likelihood.evaluate, start, floor=enough, if_slow=check_overlap)
            converged = True
        except NotConvergedError as error:
            path, converged = error.path, False
        beta, hessian = likelihood.latest  # Newton's method does not evaluate its last step
        step = path.theta - beta
        if not _largest_move(likelihood.basis, step) <= unmoved:
            hessian = likelihood.derivatives(path.theta)[2]
            converged = converged and _largest_move(likelihood.basis, step, beta) < _RUNAWAY
        if converged and (root := inverse_root(-hessian)) is not None:
            bread = root @ root.T
            if (bread.diagonal() * hessian.diagonal()).min() > -_MAX_INFLATION:
                return likelihood, path, bread
        check_overlap()
        likelihood, start = _reweighted(likelihood, path.theta)
    check_overlap(tie=1e-8)  # with no fit to lose, allow for the solver's own rounding
    raise NoMaximumError(
        f"The events and non-events of {design.outcome} are so close to separation that the MLE, "
        "if there is one, cannot be computed in float64. Drop columns or merge rare categories."
    )


def _factorize_sample(design: Design) -> Factor:
    """The factor of one row in every few if their columns are clearly independent, else of all."""
    n, p = design.X.shape
    # An odd stride does not fall in step with pairs of rows.
    stride = n // max(_SAMPLE_ROWS, _SAMPLE_ROWS_PER_COLUMN * p) | 1
    with suppress(IdentificationError):
        if stride > 1 and (factor := factorize(design.X[::stride])).transform is None:
            return factor
    return factorize(design.X, design.names)


def _largest_move(X: Rows, step: Array, beside: Array | None = None) -> float:
    """The largest change in a row's log odds, or that relative to 1 + their size at `beside`."""
    largest = 0.0
    for _, block in row_blocks(X, LONG_BLOCK):
        moves = block @ step if beside is None else block @ step / (1 + np.abs(block @ beside))
        largest = np.abs(moves).max(initial=largest)
    return largest


def _reweighted(likelihood: LogitLikelihood, beta: Array) -> tuple[LogitLikelihood, Array]:
    """The same likelihood and beta, in a basis that suits the rows that carry the information.

    Near separation those are a few rows by the boundary, whose columns can be nearly collinear
    even though the columns of X are not.
    """
    B = likelihood.basis[..., :, :]
    weighted = B * np.sqrt(slope(B @ beta))[:, None]
    with suppress(IdentificationError):
        if (T := factorize(weighted).transform) is not None:
            rebased = replace(likelihood, basis=B @ T, transform=likelihood.transform @ T)
            return rebased, np.linalg.solve(T, beta)
    return likelihood, beta
