"""Maximum likelihood for any smooth log-density written in SymPy."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from lib.errors import IdentificationError, InputError
from lib.estimators.covariance import choose_covariance
from lib.estimators.guards.maximum import MAX_STEPS, require_interior_maximum
from lib.estimators.newton import NotConvergedError, Point, maximize, newton_direction
from lib.estimators.numerics.arrays import Array, row_dots
from lib.estimators.numerics.basis import find_basis
from lib.estimators.results.likelihood import LikelihoodFit

if TYPE_CHECKING:
    from lib.estimators.data.sample import Sample

_BLOCK = 8192  # rows, so that the parts of a derivative stay in the processor's cache


def mle(
    log_density: Any,
    start: Mapping[Any, Any],
    data: Any,
    *,
    cov: str | None = None,
    cluster: Any = None,
) -> LikelihoodFit:
    r"""Maximise :math:`\ell(\theta) = \sum_i \log f(y_i \mid x_i; \theta)` by Newton's method.

    SymPy supplies the exact score and Hessian. The result is a local maximum: if the
    likelihood may have several, as a mixture's does, compare ``loglik`` from several starts.

    Parameters
    ----------
    log_density
        The log-density of one row, in SymPy or `lib.symbolic`, twice differentiable in the
        parameters. It may be written naively, as in ``log(exp(a) / (1 + exp(a)))``. A parameter
        declared ``positive=True`` stays positive, and one whose sign makes no difference keeps
        the sign of its start. In the logarithm of a mixture, such as ``p * f + (1 - p) * g``,
        the weights stay between 0 and 1; written as ``g + p * (f - g)``, they are free.
    start
        A starting value for each parameter, by symbol or by name. A rough one usually does, but
        a mixture needs each component to start near some of the data.
    data
        A column, or one known number, for each other symbol. A data frame is matched by name.
        Rows with a missing value are dropped. Where a value of 0 or ``np.inf`` leaves the
        density defined only as a limit, as with a dose to a power or an open interval, that
        limit is used.
    cov
        ``"classical"`` (the default) is the inverse of the observed information :math:`-H`.
        ``"HC0"`` is the sandwich :math:`H^{-1} (\sum_i s_i s_i^\top) H^{-1}`, which holds even
        if the density is wrong, and ``"HC1"`` multiplies it by :math:`n / (n - p)`.
    cluster
        A label for each row, or the name of a column of `data`. The covariance is then
        ``"CR1"``, with the same convention as `logit`.

    Returns
    -------
    Fit
        The estimates, with the maximum in ``loglik`` and Newton's steps in ``history``.

    Raises
    ------
    NoMaximumError
        If the likelihood rises without end or up to a boundary, or the search ends at a saddle.
    IdentificationError
        If the likelihood is flat in some direction.

    Examples
    --------
    The Poisson mean is the sample mean, with variance :math:`\bar y / n`:

    >>> import sympy as sp
    >>> y, rate = sp.symbols("y rate")
    >>> poisson = y * sp.log(rate) - rate - sp.log(sp.factorial(y))
    >>> fit = mle(poisson, {rate: 1}, {y: [2, 3, 5, 6]})
    >>> fit.coef.round(6).to_dict(), fit.se.round(6).to_dict()
    ({'rate': 4.0}, {'rate': 1.0})
    """
    from lib.estimators.data.sample import read_sample  # SymPy is slow to import

    cov = choose_covariance(cov, cluster is not None, ("classical", "HC0", "HC1", "CR1"))
    sample = read_sample(log_density, start, data, cluster)
    likelihood = SampleLikelihood(sample)
    first = np.linalg.solve(likelihood.transform, list(sample.start.values()))
    try:
        path = maximize(likelihood.evaluate, first, max_steps=MAX_STEPS)
    except NotConvergedError as error:
        path = error.path  # the guard finds out what went wrong
    bread = require_interior_maximum(likelihood, path)
    labels: Any = {"names": likelihood.names, "title": "Maximum likelihood"}
    return LikelihoodFit(likelihood, path, bread, sample.design, cov, **labels)


class SampleLikelihood:
    r"""The sum over the rows of a log-density, with its score and Hessian.

    The density :math:`f` depends on the parameters through *indices* :math:`u_k = A_k \theta`,
    such as :math:`a + bx`. With subscripts for its derivatives in them, the chain rule gives

    .. math::

        S = \sum_k A_k^\top f_k, \qquad
        H = \sum_{k, l} A_k^\top \operatorname{diag}(f_{kl}) A_l.

    The methods take :math:`\gamma`, with :math:`\theta = T\gamma`. The ``transform`` :math:`T` is
    the identity unless some covariates nearly repeat others, as 1, year and year² do.
    """

    def __init__(self, sample: "Sample") -> None:
        from lib.estimators.numerics.density import differentiate
        from lib.estimators.numerics.edges import with_edges

        self.sample, self.names = sample, list(map(str, sample.start))
        f, data = with_edges(sample)
        self.density = differentiate(f, tuple(sample.start), tuple(data))
        self.columns = list(data.values())
        self.A, self.members, self.transform = self._indices()

        # The parameter space is where c + Gθ ≥ 0.
        declared = [1 if t.is_nonnegative else -1 if t.is_nonpositive else 0 for t in sample.start]
        signs = np.where(self.density.even, np.sign(list(sample.start.values())), declared)
        signed = np.column_stack([np.zeros(len(signs)), np.diag(signs)])[signs != 0]
        limits = np.unique(np.vstack([signed, *self.density.limits]), axis=0)
        self._c, self._G = limits[:, 0], limits[:, 1:]

    @np.errstate(all="ignore")  # a Piecewise evaluates the branches that it discards
    def derivatives(self, gamma: Array) -> tuple[float, Array, Array]:
        """The log-likelihood, score and Hessian. The first is NaN outside the parameter space."""
        p, members = len(gamma), self.members
        loglik, score, half = 0.0, np.zeros(p), np.zeros((p, p))
        if (self._room(gamma) < 0).any():
            return np.nan, score, half
        for _, A, f, first, second in self._blocks(gamma):
            loglik += f.sum()
            for k, f_k in enumerate(first):
                score[members[k]] += A[k].T @ f_k
            for (k, l), f_kl in zip(self.density.pairs, second, strict=True):  # for k ≤ l
                half[members[k][:, None], members[l]] += (A[k].T * f_kl) @ A[l] / (1 + (k == l))
        return loglik if np.isfinite(score.sum() + half.sum()) else np.nan, score, half + half.T

    def by_row(self, gamma: Array) -> tuple[Array, Array]:
        """Each row's log-density, and each row's score."""
        n = len(self.columns[0])
        log_densities, scores = np.empty(n), np.zeros((n, len(gamma)))
        for rows, A, f, first, _ in self._blocks(gamma):
            log_densities[rows] = f
            for k, f_k in enumerate(first):
                scores[rows, self.members[k]] += A[k] * f_k[:, None]
        return log_densities, scores

    @np.errstate(all="ignore")
    def as_least_squares(self, gamma: Array) -> tuple[Array, None]:
        """The rows' scores, which do not split into regressors and residuals."""
        return self.by_row(gamma)[1], None

    def evaluate(self, gamma: Array) -> Point:
        """What Newton's method needs, with steps that stay inside the parameter space."""
        loglik, score, hessian = self.derivatives(gamma)

        def solve(score: Array) -> Array:
            direction = newton_direction(hessian, score)
            crossing = self._room(gamma + direction) < 0
            if not crossing.any():
                return direction
            # Shortening the whole step would pin every parameter against the boundary. Extra
            # curvature slows the offenders to half the distance, and leaves the others free.
            T, G = self.transform, self._G[crossing]
            push = G @ np.linalg.solve(T.T, score) / row_dots(G, G)
            brake = 2 * np.abs(push / self._room(gamma)[crossing])
            return newton_direction(hessian - ((G @ T).T * brake) @ G @ T, score)

        return Point(loglik, score, solve)

    def __reduce__(self) -> tuple[Any, ...]:
        return SampleLikelihood, (self.sample,)  # compiled derivatives cannot be pickled

    def _room(self, gamma: Array) -> Array:
        """How far inside each limit of the parameter space this point is."""
        return self._c + self._G @ (self.transform @ gamma)

    def _blocks(self, gamma: Array) -> Iterator[tuple[Any, ...]]:
        """For each block of rows: the rows of each A, f, and its first and second derivatives."""
        for start in range(0, len(self.columns[0]), _BLOCK):
            rows = slice(start, start + _BLOCK)
            A = [matrix[rows] for matrix in self.A]
            u = [A_k @ gamma[members] for A_k, members in zip(A, self.members, strict=True)]
            values = self.density.derivatives(*u, *(column[rows] for column in self.columns))
            f, *slopes = (v if np.ndim(v) else np.full(len(u[0]), float(v)) for v in values)
            yield rows, A, f, slopes[: len(u)], slopes[len(u) :]

    @np.errstate(all="ignore")
    def _indices(self) -> tuple[list[Array], list[Array], Array]:
        """Each A, the parameters that it multiplies, and T. Collinear covariates are refused."""
        n, T = len(self.columns[0]), np.eye(len(self.names))
        members = [np.array(positions) for positions in self.density.members]
        multipliers = self.density.multipliers(*self.columns)
        A = [np.array([np.broadcast_to(m, n) for m in row], float).T for row in multipliers]
        for A_k, positions in zip(A, members, strict=True):
            for row, j in np.argwhere(~np.isfinite(A_k))[:1]:
                raise InputError(
                    f"What multiplies {self.names[positions[j]]} is {A_k[row, j]} in row {row} "
                    "(counting the rows used from 0). Look for the logarithm of a negative number."
                )
        rounding = self.sample.design.precision
        precision = np.array([rounding[used].max(initial=0) for used in self.density.sources])
        for group in self.density.groups:
            indices = [k for k, positions in enumerate(members) if positions[0] in group]
            stacked = np.zeros((len(indices) * n, len(group)), order="F")
            for part, k in zip(np.split(stacked, len(indices)), indices, strict=True):
                part[:, np.searchsorted(group, members[k])] = A[k]
            try:
                basis = find_basis(stacked, None, [self.names[j] for j in group], precision[group])
            except IdentificationError as error:
                raise IdentificationError(
                    f"The parameters are not identified. With X for what multiplies them: {error}"
                ) from None
            if basis.T is not None:
                T[np.ix_(group, group)] = basis.T
                for part, k in zip(np.split(basis.B, len(indices)), indices, strict=True):
                    members[k], A[k] = np.array(group), part
        return A, members, T
