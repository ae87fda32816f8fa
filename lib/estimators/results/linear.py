"""The results of least squares."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from lib.errors import EstimationError, InputError
from lib.estimators.data.design import Design
from lib.estimators.numerics.arrays import Array, length, quadratic_forms, row_dots
from lib.estimators.numerics.refinement import Solution
from lib.estimators.results.effects import LINE
from lib.estimators.results.estimates import Estimates
from lib.estimators.results.regression import RegressionFit
from lib.estimators.results.uncertainty import BasisUncertainty, NewOutcomes


class OLSFit(RegressionFit):
    """The result of `ols`. A stack of fits gives arrays, with one row a replication.

    With weights, every sum of squares is weighted, and `fitted` and `resid` are on the scale of y.
    """

    curve = LINE
    uncertainty: BasisUncertainty

    def __init__(
        self, design: Design, solution: Solution, uncertainty: BasisUncertainty, cov: str
    ) -> None:
        n, p = design.X.shape[-2:]
        super().__init__(
            solution.coef,
            uncertainty,
            nobs=n,
            dropped=design.dropped,
            cov=cov,
            names=design.names,
            title=f"{'OLS' if design.weights is None else 'WLS'}: {design.outcome}",
        )
        self.design, self.df_resid, self.n_parameters = design, n - p, p + 1
        _, self._resid, self._basis, self._gamma = solution
        self._mean_of = f"mean of {design.outcome}"
        if design.weights is not None:
            self._root_weights = np.sqrt(design.weights)

    @property
    def fitted(self) -> Any:
        r"""The fitted values :math:`X\hat\beta = PY`, as a Series by row or a (reps, n) array."""
        return self._by_row(self.design.y - self._resid / self._root_weights)

    @property
    def resid(self) -> Any:
        r"""The residuals :math:`\hat\epsilon = Y - X\hat\beta`, shaped like `fitted`."""
        return self._by_row(self._resid / self._root_weights)

    @property
    def leverage(self) -> Any:
        r"""The diagonal of P, :math:`h_i = x_i^\top (X^\top X)^{-1} x_i`, shaped like `fitted`."""
        h = quadratic_forms(self._basis.B, self._basis.bread)
        return self._by_row(np.minimum(np.broadcast_to(h, self._resid.shape), 1))

    @property
    def rss(self) -> Any:
        r"""The residual sum of squares, :math:`\hat\epsilon^\top \hat\epsilon`."""
        return row_dots(self._resid, self._resid)

    @property
    def s2(self) -> Any:
        r"""The unbiased estimate :math:`s^2 = \hat\epsilon^\top \hat\epsilon / (n - p)`."""
        return self.rss / self.df_resid

    @property
    def r_squared(self) -> Any:
        r""":math:`R^2 = 1 - \mathrm{RSS} / \mathrm{TSS}`, or NaN if TSS is zero.

        TSS is taken about the mean of y if X can fit a constant, and otherwise about zero.
        """
        return np.maximum(1 - (length(self._resid) / self._root_tss) ** 2, 0)

    @property
    def adj_r_squared(self) -> Any:
        r"""The adjusted :math:`R^2`, with RSS and TSS each divided by its degrees of freedom."""
        return 1 - (1 - self.r_squared) * (self.nobs - self._fits_constant) / self.df_resid

    @property
    def loglik(self) -> Any:
        r"""The normal log-likelihood, :math:`-\frac{n}{2} (\log(2\pi\,\mathrm{RSS}/n) + 1)`."""
        n, jacobian = self.nobs, np.log(self._root_weights).sum()
        with np.errstate(divide="ignore"):  # a perfect fit has an infinite likelihood
            return jacobian - n / 2 * (np.log(2 * np.pi / n) + 2 * np.log(length(self._resid)) + 1)

    def predict(self, new: Any = None, interval: str = "confidence") -> Estimates:
        r"""The predictions :math:`x^\top \hat\beta`, with ``.coef``, ``.se`` and ``.conf_int()``.

        Parameters
        ----------
        new
            The formula's variables, or rows of X. By default, the rows that were fitted. A row
            with a missing value gives NaN.
        interval
            ``"confidence"`` is for the mean outcome at :math:`x`, with variance
            :math:`x^\top V x`, where :math:`V` is `vcov`. ``"prediction"`` is for one new
            outcome. It adds :math:`s^2` to that variance, and assumes normal errors.

        Examples
        --------
        >>> import lib
        >>> fit = lib.ols("foodexp ~ income", lib.datasets.load("engel"))
        >>> new = {"income": [1000]}
        >>> fit.predict(new).conf_int().round().to_numpy()
        array([[618., 647.]])
        >>> fit.predict(new, "prediction").conf_int().round().to_numpy()
        array([[407., 858.]])
        """
        if interval not in ("confidence", "prediction"):
            raise InputError(f"interval must be 'confidence' or 'prediction', not {interval!r}.")
        mean = self._linear_predictor(new, f"Predicted {self._mean_of}")
        if interval == "confidence":
            return mean
        if self.cov != "classical":
            raise InputError(
                f"A prediction interval needs the new row's error variance, which {self.cov} "
                "leaves unknown. Fit with cov='classical' to assume that all rows share one."
            )
        if new is not None and self.design.weights is not None:
            raise InputError(
                "A prediction interval needs the new row's error variance, which depends on its "
                "weight. A weighted fit gives them only for its own rows."
            )
        noise = self.uncertainty.s / self._root_weights
        return Estimates(
            mean.estimate,
            NewOutcomes(self.uncertainty, mean.jacobian, noise),
            names=mean.names,
            title=f"Predicted new value of {self.design.outcome}",
            tests_zero=False,
        )

    def measures(self) -> dict[str, Any]:
        return {
            "R-squared": self.r_squared,
            "Adjusted R-squared": self.adj_r_squared,
            "Residual standard error": self.uncertainty.s[..., 0][()],
        } | super().measures()

    @cached_property
    def _root_tss(self) -> Array:
        y = self.design.y
        centred = y - y[..., :1]  # exact for a constant y, whose mean may round
        centred -= np.average(centred, axis=-1, weights=self.design.weights, keepdims=True)
        about_mean, about_zero = (length(v * self._root_weights) for v in (centred, y))
        total = np.where(self._fits_constant, about_mean, about_zero)
        return np.where(total > 0, total, np.nan)

    def _overall_test(self) -> dict[str, Any]:
        """The Wald test, with the fit's own covariance, that the mean is the same in every row."""
        X, R = self.design.X, np.eye(len(self.estimate))
        if self._fits_constant:  # the null is that β is a multiple of the c with Xc = 1
            c = 1.0 * (X[0] == X).all(axis=0)
            if not c.any():
                T, B = self.uncertainty.in_basis(None), self._basis.B
                c = T @ self._basis.bread @ (np.broadcast_to(self._root_weights, len(B)) @ B)
            j = np.argmax(np.abs(c * X[0]))
            R = np.delete(R - np.outer(c / c[j], R[j]), j, axis=0)
        with suppress(EstimationError):  # no regressors, a perfect fit, or too few clusters
            test = self.wald(R)
            return {
                "F": test.statistic,
                "F numerator df": test.df[0],
                "F denominator df": test.df[1],
                "F p-value": test.pvalue,
            }
        return {}

    def cautions(self) -> list[str]:
        if self.uncertainty.s.all():
            return super().cautions()
        return ["The fit is perfect, so there is no sampling error to test against."]

    def headline(self) -> list[str]:
        if self.stacked or np.isnan(self.r_squared):
            return []
        kind = "" if self._fits_constant else " (about zero, as there is no intercept)"
        return [f"R-squared{kind}: {self.r_squared:.3f}."]
