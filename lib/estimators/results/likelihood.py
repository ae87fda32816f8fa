"""What the results of `mle`, `logit`, `probit` and `poisson` have in common."""

from typing import Any, Protocol

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.covariance import robust
from lib.estimators.data.design import Design
from lib.estimators.newton import Maximum
from lib.estimators.numerics.arrays import Array, diagonal, quadratic_forms
from lib.estimators.numerics.basis import Basis
from lib.estimators.results.fit import Fit
from lib.estimators.results.uncertainty import BasisUncertainty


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

    uncertainty: BasisUncertainty

    def __init__(
        self,
        likelihood: Likelihood,
        path: Maximum,
        bread: Array,
        design: Design,
        cov: str,
        *,
        scores: Any = None,
        resid: Array | None = None,
        **labels: Any,
    ) -> None:
        # A robust covariance needs each row's score, which is its row of `scores` times `resid`.
        n, p = len(design.y), len(path.theta)
        if cov != "classical" and n <= p:
            raise InputError(f"cov={cov!r} needs more rows than parameters, not {n} for {p}.")
        T = None if np.array_equal(likelihood.transform, np.eye(p)) else likelihood.transform
        root = np.linalg.cholesky(bread[::-1, ::-1])[::-1, ::-1]
        if cov == "classical":
            uncertainty = BasisUncertainty(bread, root, T)
        else:
            s = 1.0
            if resid is None:  # the scores of a density without its variance can have any size
                s = np.sqrt(quadratic_forms(scores, bread).sum() / p) or 1.0
                resid = np.full(n, 1 / s)
            basis = Basis(scores, T, root, bread, diagonal(bread) ** -0.5)
            uncertainty = robust(basis, resid, cov, design.clusters, s=s)
            uncertainty.cr2 = None  # its degrees of freedom assume normal errors
        super().__init__(
            likelihood.transform @ path.theta,
            uncertainty,
            nobs=n,
            dropped=design.dropped,
            cov=cov,
            **labels,
        )
        self.likelihood, self.path, self.design = likelihood, path, design
        self.loglik = path.loglik

    @property
    def history(self) -> pd.DataFrame:
        """Newton's iterates, one row each from the start to the estimate, with their ``loglik``."""
        iterates = [self.likelihood.transform @ gamma for gamma in self.path.iterates]
        return Maximum(iterates, self.path.logliks).history(self.labels)

    def headline(self) -> list[str]:
        return [f"Log-likelihood: {self.loglik:.3f}."]
