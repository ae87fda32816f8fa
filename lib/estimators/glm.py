"""What `logit`, `probit` and `poisson` share: Newton's method on a model's score and Hessian."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lib.errors import IdentificationError, InputError, NoMaximumError
from lib.estimators.covariance import choose_covariance
from lib.estimators.data.design import Design, build_design
from lib.estimators.guards.separation import require_counts, require_overlap
from lib.estimators.newton import Maximum, NotConvergedError, Point, dense_solver, maximize
from lib.estimators.numerics.arrays import Array, inverse_root, weighted_gram
from lib.estimators.numerics.basis import find_basis, transformed
from lib.estimators.numerics.cores import cores_for, each_block, product
from lib.estimators.numerics.warm_start import stride_for, warm_start
from lib.estimators.results.effects import Curve
from lib.estimators.results.generalized import GLMFit

# The Hessian before Newton's last step serves for the one after it if no xᵢ'β moved more than
# this. The standard errors then err by less, and a large fit is spared a second Hessian.
_UNMOVED, _UNMOVED_IF_LARGE = 1e-11, 5e-6


class Model(NamedTuple):
    """A regression in which each row's density depends on β through η = x'β alone.

    A row's score is x ``residual(y, η)``, and its expected information is xx' ``weight(η)``.
    The link is `canonical` if that information is minus the Hessian, whatever y is.
    """

    name: str
    binary: bool
    canonical: bool
    curve: Curve
    log_density: Callable[[Array, Array], Array]
    residual: Callable[[Array, Array], Array]
    weight: Callable[[Array], Array]
    log_likelihood: Callable[[Array, Array, Array], float]
    score: Callable[[Array, Array, Array], Array]
    hessian: Callable[[Array, Array, Array], Array]


@dataclass(frozen=True, eq=False)
class GLMLikelihood:
    """A model and its data. B is X, or X times `transform` if its columns nearly repeat."""

    model: Model
    y: Array
    B: Array
    transform: Array

    def derivatives(self, beta: Array) -> Any:
        """The log-likelihood, the score and the Hessian."""
        return self._totals(beta, self.model.log_likelihood, self.model.score, self.model.hessian)

    def score(self, beta: Array) -> Array:
        """The score alone."""
        return self._totals(beta, self.model.score)[0]

    def information(self, beta: Array) -> Array:
        """The expected information X'WX."""
        return weighted_gram(self.B, self.model.weight(product(self.B, beta)))

    def as_least_squares(self, beta: Array) -> tuple[Array, Array]:
        """The rows √w x and the Pearson residuals, whose products are the rows' scores."""
        eta = self.B @ beta
        residual = self.model.residual(self.y, eta)
        # A weight can round to zero while its row's score does not.
        roots = np.sqrt(np.maximum(self.model.weight(eta), 1e-16 * residual**2 + 1e-300))
        return self.B * roots[:, None], residual / roots

    def _totals(self, beta: Array, *sums: Callable[[Array, Array, Array], Any]) -> list[Any]:
        """Each is a sum over rows, so it is taken a block at a time while that is in the cache."""
        parts = each_block(lambda rows: [f(beta, self.y[rows], self.B[rows]) for f in sums], self.B)
        return [sum(terms, np.float64(0)) for terms in zip(*parts, strict=True)]


def fit_glm(model: Model, y: Any, X: Any, cov: str | None, cluster: Any) -> GLMFit:
    """Read the data, find the maximum, and report it."""
    cov = choose_covariance(cov, cluster is not None)
    design = build_design(y, X, cluster=cluster, binary=model.binary, stacklevel=3)
    if design.y.ndim > 1:
        raise InputError(
            f"{model.name} fits one outcome at a time, but y has the shape {design.y.shape}."
        )
    if not model.binary:
        require_counts(design)
    with cores_for(design.X):
        return GLMFit(*_find_maximum(model, design), design, cov)


@np.errstate(all="ignore")
def _find_maximum(model: Model, design: Design) -> tuple[GLMLikelihood, Maximum, Array]:
    """The sample, Newton's path to its maximum, and the inverse information there."""
    sample, beta = _start(model, design)
    noise = 1e-13 * design.y.sum()  # large counts cancel in the log-likelihood
    check_overlap = partial(require_overlap, design)
    latest = beta, np.empty(0)

    def evaluate(beta: Array) -> Point:
        nonlocal latest
        loglik, score, hessian = sample.derivatives(beta)
        latest = beta, hessian
        return Point(loglik, score, dense_solver(hessian))

    # The second try is strict at any size: a far outlier's η moves on after the rest have settled.
    for unmoved in (_UNMOVED_IF_LARGE if design.X.size > 2**19 else _UNMOVED, _UNMOVED):
        # The decrement is Σ wᵢ (Δηᵢ)², so this is roughly that of a step that moves nothing.
        enough = min(len(design.y) * unmoved**2 / 100, 1e-6)
        try:
            path = maximize(evaluate, beta, floor=enough, noise=noise, if_slow=check_overlap)
            converged = True
        except NotConvergedError as error:
            path, converged = error.path, False
        beta, information = latest[0], -latest[1]  # Newton's method does not evaluate its last step
        moves = np.abs(product(sample.B, path.theta - beta))
        if not (moves.max() <= unmoved and model.canonical):
            information = sample.information(path.theta)
            # Under separation the decrement dies away too, but the steps do not.
            converged &= (moves < 1e-4 * (1 + np.abs(product(sample.B, beta)))).all()
        if converged and (root := inverse_root(information)) is not None:
            bread = root @ root.T
            if (bread.diagonal() * information.diagonal()).max() < 1e5:
                return sample, path, bread
        check_overlap()
        sample, beta = _reweighted(sample, design.X, path.theta)
    check_overlap(tie=1e-8)  # with no fit to lose, allow for the solver's own rounding
    raise NoMaximumError(
        f"The data on {design.outcome} are so close to separation that the MLE, if there is one, "
        "cannot be computed in float64. Drop columns or merge rare categories."
    )


def _start(model: Model, design: Design) -> tuple[GLMLikelihood, Array]:
    """The sample in a safe basis, and where Newton's method is to start."""
    y, X = design.y, design.X
    stride, basis = stride_for(*X.shape), None
    if stride > 1:  # if the columns are independent in some of the rows, they are in all
        with suppress(IdentificationError):
            basis = find_basis(X[::stride].copy(order="K"), precision=design.precision)
    if basis is None:
        stride, basis = 1, find_basis(X, None, design.names, design.precision)
    T = np.eye(X.shape[1]) if basis.T is None else basis.T
    sample = GLMLikelihood(model, y, basis.B if stride == 1 else transformed(X, basis.T), T)
    pilot = replace(sample, y=y[::stride].copy(), B=basis.B)

    # Regress on X the η at which each row's mean would be near its y.
    z = model.curve.link(0.75 * pilot.y + 0.25 * (y.sum() + 0.5) / (len(y) + 1))
    rough = basis.bread @ (z @ pilot.B)
    if X.size > 2**15:
        beta = warm_start(sample, pilot, rough, basis.bread, _UNMOVED_IF_LARGE)
        if beta is not None:
            return sample, beta
    largest, limit = np.abs(sample.B @ rough).max(), 2 * np.abs(z).max()
    return sample, rough if largest <= limit else rough * (limit / largest)  # for a far outlier


def _reweighted(sample: GLMLikelihood, X: Array, beta: Array) -> tuple[GLMLikelihood, Array]:
    """The same sample and β, in a basis that suits the rows that carry the information.

    Near separation those are a few rows by the boundary, whose columns can be nearly collinear
    even though the columns of X are not.
    """
    with suppress(IdentificationError, InputError):
        if (T := find_basis(sample.as_least_squares(beta)[0]).T) is not None:
            both = sample.transform @ T
            return replace(sample, B=transformed(X, both), transform=both), np.linalg.solve(T, beta)
    return sample, beta
