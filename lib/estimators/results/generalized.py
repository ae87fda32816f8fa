"""The results of `logit`, `probit` and `poisson`."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from lib.estimators.data.design import Design
from lib.estimators.newton import Maximum
from lib.estimators.numerics.arrays import Array
from lib.estimators.numerics.basis import Basis, find_basis
from lib.estimators.results.estimates import Estimates
from lib.estimators.results.likelihood import LikelihoodFit
from lib.estimators.results.regression import RegressionFit

if TYPE_CHECKING:
    from lib.estimators.glm import GLMLikelihood


class GLMFit(RegressionFit, LikelihoodFit):
    """The result of `logit`, `probit` or `poisson`. Its coefficients are on the scale of x'β."""

    likelihood: "GLMLikelihood"

    def __init__(
        self, sample: "GLMLikelihood", path: Maximum, bread: Array, design: Design, cov: str
    ) -> None:
        model = sample.model
        event = None if design.event is None else f"{design.outcome} = {design.event}"
        labels = {"names": design.names, "event": event, "title": f"{model.name}: {design.outcome}"}
        super().__init__(sample, path, bread, design, cov, **labels)
        self.curve, self._gamma = model.curve, path.theta
        self._mean_of = f"probability that {event}" if event else f"mean of {design.outcome}"
        self.df_resid = self.nobs - len(path.theta)

    @property
    def fitted(self) -> pd.Series:
        """Each row's fitted mean, which for a binary outcome is its probability."""
        return self._by_row(self.curve.mean(self._eta))

    @property
    def resid(self) -> pd.Series:
        """The outcome minus `fitted`, which R calls ``type = "response"``."""
        return self.design.y - self.fitted

    @property
    def resid_pearson(self) -> pd.Series:
        """`resid` over the standard deviation that the model gives the outcome."""
        return self._by_row(self.likelihood.as_least_squares(self._gamma)[1])

    @property
    def resid_deviance(self) -> pd.Series:
        """The signed root of each row's part of the `deviance`, which R's ``resid`` gives."""
        return np.sign(self.resid) * np.sqrt(self._deviances(self._eta))

    @property
    def deviance(self) -> float:
        """Twice the log-likelihood by which the fit falls short of a perfect one."""
        return float(self._deviances(self._eta).sum())

    @property
    def null_deviance(self) -> float:
        """The `deviance` with an intercept alone or, if X cannot fit one, with β = 0."""
        eta = self.curve.link(self.design.y.mean()) if self._fits_constant else 0.0
        return float(self._deviances(np.full(self.nobs, eta)).sum())

    @property
    def pseudo_r_squared(self) -> float:
        r"""McFadden's :math:`1 - \ell / \ell_0`, where :math:`\ell_0` is the null model's."""
        return 1 - self.loglik / (self.loglik - (self.null_deviance - self.deviance) / 2)

    def predict(self, new: Any = None) -> Estimates:
        """The probabilities or expected counts for new rows, or else for the rows that were fitted.

        Each interval is that of the linear predictor, turned into means, so a probability's stays
        inside (0, 1). A row with a missing value gives NaN.

        Examples
        --------
        >>> from lib import logit
        >>> x, y = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]
        >>> fit = logit("y ~ x", {"x": x, "y": y})
        >>> fit.predict({"x": [1]}).table().round(3)
           coef     se  lower  upper
        0  0.75  0.217  0.238  0.966
        """
        title = f"Probability that {self.event}" if self.event else f"Predicted {self._mean_of}"
        eta = self._linear_predictor(new, title)
        return eta.through(self.curve.mean, self.curve.slope(eta.estimate), title=title)

    def measures(self) -> dict[str, Any]:
        return {
            "Pseudo R-squared": self.pseudo_r_squared,
            "Deviance": self.deviance,
            "Null deviance": self.null_deviance,
        } | super().measures()

    def _overall_test(self) -> dict[str, Any]:
        df = len(self.estimate) - int(self._fits_constant)
        if self.cov != "classical" or not df:
            return {}
        gain = max(self.null_deviance - self.deviance, 0)
        return {"LR chi-square": gain, "LR df": df, "LR p-value": special.chdtrc(df, gain)}

    @cached_property
    def _eta(self) -> Array:
        return self.likelihood.B @ self._gamma

    @cached_property
    def _basis(self) -> Basis:  # type: ignore[override]
        return find_basis(self.design.X)

    def _deviances(self, eta: Array) -> Array:
        y, density = self.design.y, self.likelihood.model.log_density
        with np.errstate(divide="ignore"):
            perfect = np.clip(self.curve.link(y), -700, 700)
        return 2 * np.maximum(density(y, perfect) - density(y, eta), 0)
