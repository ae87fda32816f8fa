"""What the results of `mle`, `logit`, `probit` and `poisson` have in common."""

from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.covariance import robust
from lib.estimators.data.design import Design
from lib.estimators.newton import Maximum
from lib.estimators.numerics.arrays import Array, quadratic_forms
from lib.estimators.numerics.basis import Basis
from lib.estimators.results.fit import Fit, matching_rows
from lib.estimators.results.uncertainty import BasisUncertainty


class LikelihoodFit(Fit):
    """A fit by maximum likelihood.

    Tests and intervals use the normal distribution or, with G clusters, t with G - 1 degrees
    of freedom.

    Attributes
    ----------
    loglik
        The log-likelihood at the estimates.
    likelihood
        It has ``derivatives`` in γ, a well-conditioned stand-in for θ = ``transform`` @ γ. Its
        ``as_least_squares`` gives rows and residuals whose products are the rows' scores.
    """

    uncertainty: BasisUncertainty

    def __init__(
        self, likelihood: Any, path: Maximum, bread: Array, design: Design, cov: str, **labels: Any
    ) -> None:
        n, p = len(design.y), len(path.theta)
        if cov != "classical" and n <= p:
            raise InputError(f"cov={cov!r} needs more rows than parameters, not {n} for {p}.")
        T = None if np.array_equal(likelihood.transform, np.eye(p)) else likelihood.transform
        root = np.linalg.cholesky(bread[::-1, ::-1])[::-1, ::-1]
        if cov == "classical":
            uncertainty = BasisUncertainty(bread, root, T)
        else:
            rows, resid = likelihood.as_least_squares(path.theta)
            s = 1.0
            if resid is None:  # the scores of a density without its variance can have any size
                s = np.sqrt(quadratic_forms(rows, bread).sum() / p) or 1.0
                resid = np.full(n, 1 / s)
            uncertainty = robust(Basis(rows, T, root, bread), resid, cov, design.clusters, s=s)
            uncertainty.cr2 = None  # its degrees of freedom assume normal errors
        estimate = likelihood.transform @ path.theta
        super().__init__(estimate, uncertainty, nobs=n, dropped=design.dropped, cov=cov, **labels)
        self.likelihood, self.path, self.design = likelihood, path, design
        self.loglik = path.loglik

    @property
    def history(self) -> pd.DataFrame:
        """Newton's iterates, one row each from the start to the estimate, with their ``loglik``."""
        return self.path.history(self.labels, self.likelihood.transform.dot)

    def headline(self) -> list[str]:
        return [f"Log-likelihood: {self.loglik:.3f}."]

    def require_nested(self, small: Any) -> None:
        """Refuse a smaller fit that uses other data. The densities are taken on trust."""
        for column in small.design.X[matching_rows(small.design, self.design)].T:
            is_known_number = column.min() == column.max()
            if not (is_known_number or (column == self.design.X.T).all(axis=1).any()):
                raise InputError(
                    "The small fit uses data that the big one does not: different rows, a "
                    "different outcome, or a covariate of its own. They are not nested."
                )
