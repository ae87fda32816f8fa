"""The verdict on where Newton's method stopped: a proper maximum, or why there is none.

A zero score is not enough. It is also found at a saddle, along a ridge, and far out on a slope
that levels off without ever turning down. At a proper maximum the information is positive
definite, and it is much the same a sliver of a standard error away.
"""

from collections.abc import Callable

import numpy as np

from lib.errors import IdentificationError, InputError, NoMaximumError
from lib.estimators.blocks import Array
from lib.estimators.newton import Maximum, NotConvergedError, maximize
from lib.estimators.sample import SampleLikelihood

_FLAT = 1e-11  # an eigenvalue of the information, scaled to a unit diagonal, that is zero
_SLIVER = 1e-5  # in standard errors
_DRIFT_STEPS = 8
_MAX_STEPS = 1000  # from far out, exp(a) lets a move by only 1 a step


def interior_maximum(likelihood: SampleLikelihood, start: Array) -> tuple[Maximum, Array]:
    """Maximise, and return the path and the inverse of the observed information at its end."""
    _require_finite(likelihood, start)
    try:
        path, converged = maximize(likelihood.evaluate, start, max_steps=_MAX_STEPS), True
    except NotConvergedError as error:
        path, converged = error.path, False
    with np.errstate(all="ignore"):
        loglik, score, hessian = likelihood.derivatives(path.theta)
        scale = np.sqrt(np.abs(hessian.diagonal()))
        scale[scale == 0] = 1.0
        if not np.isfinite(loglik):
            raise _no_maximum(likelihood, path, lambda: np.ones(len(start), dtype=bool))
        curvatures, axes = np.linalg.eigh(-hessian / scale / scale[:, None])
        axes /= scale[:, None]

        def involved(directions: Array) -> np.ndarray:
            """The parameters that move along these directions, whatever their units."""
            units = np.linalg.norm(scale[:, None] * np.linalg.inv(likelihood.transform), axis=0)
            moves = np.linalg.norm(likelihood.transform @ directions, axis=1) * units
            return ~(moves <= 1e-4 * moves.max())

        if curvatures[0] > _FLAT:
            root = axes / np.sqrt(curvatures)  # each column is a move of one standard error
            if converged and _keeps_its_curvature(likelihood, path.theta, score, root):
                return path, root @ root.T
            raise _no_maximum(likelihood, path, lambda: involved(root @ root.T @ score[:, None]))

        weak = involved(axes[:, curvatures <= _FLAT])
        stationary = np.abs(score @ axes).max() < 1e-3
        if _drifting(likelihood, path).any() or not stationary:
            raise _no_maximum(likelihood, path, lambda: weak)
    if curvatures[0] < -1e-6:
        raise NoMaximumError(
            f"The score is zero at {_values(likelihood, path, weak)}, but this is a saddle point "
            "or a minimum, not a maximum. Check the sign of the log-density, and try another "
            "start, with unequal values for parameters that play the same role."
        )
    raise IdentificationError(
        f"The likelihood is flat around {_values(likelihood, path, weak)}, so this is not "
        "identified: other values fit equally well. Fix or remove a redundant parameter or, if "
        "the start was far from any plausible value, try a closer one."
    )


def _require_finite(likelihood: SampleLikelihood, start: Array) -> None:
    with np.errstate(all="ignore"):
        if np.isfinite(likelihood.derivatives(start)[0]):
            return
        broken = ~np.isfinite(likelihood.by_row(start)[0])
    where = "its derivatives are not finite"
    if broken.any():
        where = (
            f"it is not finite in {broken.sum():,} of the {len(broken):,} rows (first in row "
            f"{broken.argmax()}, counting the rows used from 0)"
        )
    raise InputError(
        f"The log-density cannot be used at the start: {where}. Start inside the parameter space "
        "and nearer to the data, and check that every value of the data is possible."
    )


def _keeps_its_curvature(
    likelihood: SampleLikelihood, gamma: Array, score: Array, root: Array
) -> bool:
    """Whether the score vanishes, and the information is steady, on the scale of the errors."""
    if (np.linalg.norm(root, axis=1) < 8 * np.spacing(np.abs(gamma))).any():
        return False  # a perfect fit, which only rounding error keeps from being unbounded
    if np.abs(score @ root).max() > 0.1:
        return False
    # Irrational weights, so that the moves along different axes cannot cancel.
    move = _SLIVER * root @ np.sqrt(np.arange(2.0, len(gamma) + 2))
    loglik, _, hessian = likelihood.derivatives(gamma + move)
    change = root.T @ -hessian @ root - np.eye(len(gamma))
    return bool(np.isfinite(loglik) and np.abs(change).max() < 0.25)


def _drifting(likelihood: SampleLikelihood, path: Maximum) -> np.ndarray:
    """The parameters that were still moving steadily one way during the last steps."""
    tail = np.array(path.iterates[-_DRIFT_STEPS - 2 : -1] or path.iterates) @ likelihood.transform.T
    steady = np.abs(np.sign(np.diff(tail, axis=0)).sum(axis=0)) == _DRIFT_STEPS
    return steady & (np.abs(tail[-1] - tail[0]) > 1e-3 * np.abs(tail[0]))


def _no_maximum(
    likelihood: SampleLikelihood, path: Maximum, suspects: Callable[[], np.ndarray]
) -> NoMaximumError:
    drifting = _drifting(likelihood, path)
    where = _values(likelihood, path, drifting if drifting.any() else suspects())
    return NoMaximumError(
        f"No interior maximum was found: the likelihood was still rising at {where}, towards "
        "infinity or the boundary of the parameter space. This happens when the outcome never "
        "varies, is fitted perfectly, or is separated by a covariate. Check the sign of the "
        "log-density, fix or remove what runs away, or try a start nearer to the data."
    )


def _values(likelihood: SampleLikelihood, path: Maximum, chosen: np.ndarray) -> str:
    theta = likelihood.transform @ path.theta
    return ", ".join(f"{likelihood.names[j]} = {theta[j]:.4g}" for j in np.flatnonzero(chosen))
