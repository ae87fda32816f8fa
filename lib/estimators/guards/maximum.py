"""The verdict on where Newton's method stopped: a proper maximum, or why there is none.

A zero score is not enough. It is also found at a saddle, along a ridge, and far out on a slope
that levels off without ever turning down. At a proper maximum the information is positive
definite, and it is much the same a sliver of a standard error away.
"""

from typing import TYPE_CHECKING

import numpy as np

from lib.errors import EstimationError, IdentificationError, InputError, NoMaximumError
from lib.estimators.newton import Maximum, balance
from lib.estimators.numerics.arrays import Array, length

if TYPE_CHECKING:
    from lib.estimators.mle import SampleLikelihood

_FLAT = 1e-11  # an eigenvalue of a balanced matrix that is zero but for rounding
_SLIVER = 1e-5  # in standard errors
_DRIFT_STEPS = 8
_LONG_PATH = 30  # steps. After so many, a level patch is the end of a run to infinity
MAX_STEPS = 1000  # from far out, exp(a) lets a move by only 1 a step


@np.errstate(all="ignore")
def require_interior_maximum(likelihood: "SampleLikelihood", path: Maximum) -> Array:
    """The inverse of the observed information at the end of the path, if that is a maximum."""
    start = path.iterates[0]
    if not np.isfinite(path.logliks[0]):
        raise _bad_start(likelihood, start)
    loglik, score, hessian = likelihood.derivatives(path.theta)
    if not np.isfinite(loglik):  # the last, tiny step crossed the boundary
        path = Maximum(path.iterates[:-1], path.logliks[:-1])
        raise _refusal(likelihood, path, np.ones(len(start), dtype=bool), "rising")

    scale = balance(hessian)
    curvatures, axes = np.linalg.eigh(-hessian / scale / scale[:, None])
    axes /= scale[:, None]
    if curvatures[0] > _FLAT:
        root = axes / np.sqrt(curvatures)  # each column is a move of one standard error
        suspects = _unsteady_directions(likelihood, path.theta, loglik, score, root)
        if not suspects.size:
            return root @ root.T
        shape = "rising"
    else:
        suspects = axes[:, curvatures <= _FLAT]
        is_level = np.abs(score @ axes).max() < 1e-3 and len(path.iterates) < _LONG_PATH
        shape = "rising" if not is_level else "saddle" if curvatures[0] < -1e-6 else "flat"

    # Name the parameters that move along the suspect directions, whatever their units.
    T = likelihood.transform
    moves = length(T @ suspects) * length(np.linalg.inv(T).T * scale)
    raise _refusal(likelihood, path, ~(moves <= 1e-4 * moves.max()), shape)


def _unsteady_directions(
    likelihood: "SampleLikelihood", gamma: Array, loglik: float, score: Array, root: Array
) -> Array:
    """The directions, as columns, in which this is not the top of a parabola.

    Distances are in standard errors. The parabola is tried a short way off, where a run to
    infinity has lost its curvature, and one that rounding error halted gives mere noise.
    """
    resolution = (np.spacing(np.abs(gamma)) / length(root)).max()
    if resolution > 0.1:
        return root  # a perfect fit, which only rounding error keeps from being unbounded
    remaining = np.abs(score @ root).max()
    if remaining > 0.01 + resolution:
        return root @ root.T @ score[:, None]

    reach = min(max(_SLIVER, 30 * remaining, 30 * resolution), 0.1)
    # Irrational weights, so that the moves along different axes cannot cancel.
    offset = reach * root @ np.sqrt(np.linspace(0.3, 1.1, len(gamma)))
    for probe in (gamma + offset, gamma - 2 * offset):
        move = np.linalg.solve(root, probe - gamma)
        new_loglik, new_score, new_hessian = likelihood.derivatives(probe)
        expected = loglik + score @ root @ move - move @ move / 2
        if not abs(new_loglik - expected) < 0.01 + 1e-13 * abs(loglik):
            return root
        ratios, directions = np.linalg.eigh(root.T @ -new_hessian @ root)
        surprise = ((new_score - score) @ root + move) @ directions / reach
        unsteady = (np.abs(ratios - 1) > 0.25) | (np.abs(surprise) > 0.25)
        if unsteady.any():
            break
    return root @ directions[:, unsteady]


def _refusal(
    likelihood: "SampleLikelihood", path: Maximum, suspects: Array, shape: str
) -> EstimationError:
    redundant = _redundant(likelihood, path.iterates[0]) & _redundant(likelihood, path.theta)
    if redundant.any():
        shape, suspects = "flat", redundant
    elif (drifting := _drifting(likelihood, path)).any():
        shape, suspects = "rising", drifting
    theta = likelihood.transform @ path.theta
    values = ", ".join(f"{likelihood.names[j]} = {theta[j]:.4g}" for j in np.flatnonzero(suspects))

    if shape == "rising" and len(path.iterates) > MAX_STEPS:
        return NoMaximumError(
            f"After {MAX_STEPS:,} steps the likelihood was still rising at {values}. "
            "Either the start is too far from the maximum, or there is none. Start in the units "
            "of the data: a location at their mean, say, and a scale at their standard deviation."
        )
    if shape == "rising":
        return NoMaximumError(
            "No interior maximum was found: the likelihood was still rising at "
            f"{values}, towards infinity or the boundary of the parameter space. This "
            "happens when the outcome never varies, is fitted perfectly or is separated by a "
            "covariate, and when a limiting case of the model fits best. Check the sign of the "
            "log-density, fix or remove what runs away, or start nearer to the data."
        )
    if shape == "saddle":
        return NoMaximumError(
            f"The score is zero at {values}, but this is a saddle point or a minimum, "
            "not a maximum. Check the sign of the log-density, and try another start, with "
            "unequal values for parameters that play the same role."
        )
    return IdentificationError(
        f"The likelihood is flat around {values}, so this is not identified: other "
        "values fit equally well. Fix or remove a redundant parameter or, if the start was far "
        "from any plausible value, try a closer one."
    )


def _redundant(likelihood: "SampleLikelihood", gamma: Array) -> Array:
    """The parameters whose scores are collinear over the rows, as those of a and b in a*b are."""
    scores = likelihood.by_row(gamma)[1] @ np.linalg.inv(likelihood.transform)
    sizes = length(scores.T)
    p = len(gamma)
    if not (np.isfinite(sizes).all() and sizes.all()) or len(np.unique(scores[:5000], axis=0)) < p:
        return np.zeros(p, dtype=bool)  # too few different rows to tell
    _, spread, directions = np.linalg.svd(scores / sizes, full_matrices=False)
    return np.linalg.norm(directions[spread < _FLAT], axis=0) > 1e-4


def _drifting(likelihood: "SampleLikelihood", path: Maximum) -> Array:
    """The parameters that were still moving steadily one way during the last steps."""
    tail = np.array(path.iterates[-_DRIFT_STEPS - 2 : -1] or path.iterates) @ likelihood.transform.T
    steady = np.abs(np.sign(np.diff(tail, axis=0)).sum(axis=0)) == _DRIFT_STEPS
    return steady & (np.abs(tail[-1] - tail[-2:][0]) > 1e-5 * np.abs(tail[-1]))


def _bad_start(likelihood: "SampleLikelihood", start: Array) -> InputError:
    faults: set[str] = set()
    with np.errstate(over="call", call=lambda fault, _: faults.add(fault)):
        broken = ~np.isfinite(likelihood.by_row(start)[0])
    if faults:
        return InputError(
            "The start is so far from the data that the log-density or its derivatives overflow. "
            "Start nearer, in the units of the data: a location at their mean, say, and a scale "
            "at their standard deviation."
        )
    where = "its derivatives are not finite"
    if broken.any():
        where = (
            f"it is not finite in {broken.sum():,} of the {len(broken):,} rows (first in row "
            f"{broken.argmax()}, counting the rows used from 0)"
        )
    return InputError(
        f"The log-density cannot be used at the start: {where}. Start inside the parameter space "
        "and nearer to the data, and check that every value of the data is possible."
    )
