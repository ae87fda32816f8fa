"""What the results of `logit` and `mle` have in common."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inference.covariance import VANISHING, count_clusters
from lib.estimators.inference.fit import ZERO_ERROR, Fit
from lib.estimators.inputs.design import Design
from lib.estimators.numerics.blocks import LONG_BLOCK, Array, row_blocks, row_dots
from lib.estimators.numerics.newton import Maximum


class Likelihood(Protocol):
    r"""A log-likelihood of :math:`\gamma`, a well-conditioned stand-in for :math:`\theta`."""

    @property
    def transform(self) -> Array:
        r"""The :math:`T` of :math:`\theta = T\gamma`."""

    def derivatives(self, gamma: Array) -> tuple[float, Array, Array]:
        """The log-likelihood, the score and the Hessian."""


class LikelihoodFit(Fit):
    """A fit by maximum likelihood.

    Tests and intervals use the normal distribution or, with G clusters, t with G - 1 degrees
    of freedom.

    Attributes
    ----------
    loglik
        The log-likelihood at the estimates.
    """

    def __init__(
        self,
        likelihood: Likelihood,
        path: Maximum,
        bread: Array,
        sandwich: Callable[[], Array],
        design: Design,
        cov: str,
        **labels: Any,
    ) -> None:
        n, p = len(design.y), len(path.theta)
        if cov != "classical" and n <= p:
            raise InputError(f"cov={cov!r} needs more rows than parameters, not {n} for {p}.")
        G = None if design.clusters is None else count_clusters(design.clusters)
        T = likelihood.transform
        self._bread = bread
        self.gamma_covariance = bread if cov == "classical" else sandwich()
        super().__init__(
            T @ path.theta,
            T @ self.gamma_covariance @ T.T,
            nobs=n,
            dropped=design.dropped,
            cov=cov,
            n_clusters=G,
            df=np.inf if G is None else G - 1,
            **labels,
        )
        self.likelihood, self.path, self.design = likelihood, path, design
        self.loglik = path.loglik

    @cached_property
    def history(self) -> pd.DataFrame:
        """Newton's iterates, one row each from the start to the estimate, with their ``loglik``."""
        iterates = [self.likelihood.transform @ gamma for gamma in self.path.iterates]
        return Maximum(iterates, self.path.logliks).history(self.labels)

    @cached_property
    def variances(self) -> Array:
        """The diagonal of the covariance, with 0 for an estimate that one cluster determines."""
        variances, T = self.covariance.diagonal(), self.likelihood.transform
        if self.n_clusters is None:
            return variances
        ratios = variances / row_dots(T @ self._bread, T)
        return np.where(ratios < VANISHING * ratios.max(), 0, variances)

    def variances_of(self, G: Array) -> Array:
        """The diagonal of G V G'."""
        T, variances = self.likelihood.transform, np.empty(len(G))
        is_identity = np.array_equal(T, np.eye(len(T)))
        for rows, block in row_blocks(G, LONG_BLOCK):
            H = block if is_identity else block @ T
            variances[rows] = row_dots(H @ self.gamma_covariance, H)
        return np.maximum(variances, 0, out=variances)

    def covariance_of(self, G: Array) -> Array:
        """G V G', by way of the coordinates in which it does not cancel."""
        H = G @ self.likelihood.transform
        return H @ self.gamma_covariance @ H.T

    def notes(self) -> list[str]:
        """The lines under the table."""
        zero = [] if self.standard_errors.all() else [ZERO_ERROR]
        return [*super().notes(), *zero, f"Log-likelihood: {self.loglik:.3f}."]
