"""Estimates with their uncertainty: what every fit, prediction and contrast returns."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inference import distributions
from lib.estimators.inference.delta import linearize
from lib.estimators.inference.distributions import Test
from lib.estimators.inference.restrictions import read_restrictions
from lib.estimators.inference.table import Displayed, Table, estimates_table
from lib.estimators.numerics.blocks import Array
from lib.estimators.numerics.limits import require_room

Names = Sequence[Any] | pd.Index | None

_ENDS = pd.Index(["lower", "upper"])


class Estimates(Displayed):
    """A vector of estimates and its covariance, with the inference that follows from them.

    Parameters
    ----------
    estimate
        The estimates, (p,), or (reps, p) for a stack of fits.
    covariance
        Their covariance, (p, p) or (reps, p, p), or a function that computes it when first needed.
    names
        The names of the estimates. Without them they are numbered from 0.
    df
        Degrees of freedom of the t distribution: one number, one per estimate, or a function
        that computes them. Infinity stands for the normal distribution.
    title, notes
        What to print above and below the table.

    Examples
    --------
    >>> estimates = Estimates(np.array([3.0, 1.0]), np.diag([1.0, 0.25]), names=["a", "b"])
    >>> estimates.se.tolist()
    [1.0, 0.5]
    >>> round(estimates.wald("a = b").statistic, 2)
    3.2
    >>> estimates.delta(lambda b: b["a"] / b["b"]).se.round(3).item()
    1.803
    """

    # Whether the table tests each estimate against zero, which means nothing for a prediction.
    tests_zero = True

    def __init__(
        self,
        estimate: Array,
        covariance: Array | Callable[[], Array],
        *,
        names: Names = None,
        df: Any = np.inf,
        title: str = "Estimates",
        notes: Sequence[str] = (),
    ) -> None:
        self.estimate = estimate
        self.names = names
        self.title = title
        self._covariance = covariance
        self._df = df
        self._notes = notes

    @cached_property
    def covariance(self) -> Array:
        """The covariance as a plain array."""
        return self._covariance() if callable(self._covariance) else self._covariance

    @cached_property
    def variances(self) -> Array:
        """The diagonal of the covariance, as a plain array."""
        return self.covariance.diagonal(0, -2, -1)

    @cached_property
    def standard_errors(self) -> Array:
        """The standard errors, as a plain array."""
        return np.sqrt(self.variances)

    @cached_property
    def df(self) -> Any:
        """Degrees of freedom, as one number, one per estimate, or infinity for the normal."""
        return self._df() if callable(self._df) else self._df

    @cached_property
    def labels(self) -> pd.Index:
        """The names of the estimates, or their positions."""
        if self.names is None:
            return pd.RangeIndex(self.estimate.shape[-1])
        return self.names if isinstance(self.names, pd.Index) else pd.Index(self.names)

    @property
    def stacked(self) -> bool:
        """Whether this holds many replications, in which case results are plain arrays."""
        return self.estimate.ndim > 1

    @property
    def coef(self) -> Any:
        """The estimates, as a Series by name or a (reps, p) array."""
        return self._labelled(self.estimate)

    @property
    def se(self) -> Any:
        """The standard errors, shaped like `coef`."""
        return self._labelled(self.standard_errors)

    @property
    def statistics(self) -> Any:
        """Each estimate over its standard error (t or z), and NaN where that is zero."""
        return self._labelled(self._ratios())

    @property
    def pvalues(self) -> Any:
        """Two-sided p-values for the hypothesis that each true value is zero."""
        return self._labelled(distributions.two_sided_pvalue(self._ratios(), self.df))

    @property
    def vcov(self) -> Any:
        """The covariance, as a DataFrame by name or a (reps, p, p) array."""
        if self.stacked:
            return self.covariance.copy()
        return pd.DataFrame(self.covariance, self.labels, self.labels, copy=True)

    def conf_int(self, level: float = 0.95) -> Any:
        """Confidence intervals, estimate ± critical value × standard error.

        Returns a DataFrame with the columns ``lower`` and ``upper``. A stack of fits returns an
        `Interval` of two (reps, p) arrays with the same names.
        """
        lower, upper = self.bounds(level)
        if self.stacked:
            return distributions.Interval(lower, upper)
        return pd.DataFrame(np.array([lower, upper]).T, self.labels, _ENDS.copy(), copy=False)

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """Estimates, standard errors, tests against zero and intervals, unrounded."""
        self._require_single("table")
        columns = {"coef": self.estimate, "se": self.standard_errors}
        if self.tests_zero:
            columns["z" if np.isinf(self.df).all() else "t"] = self._ratios()
            if np.ndim(self.df):
                columns["df"] = np.asarray(self.df)
            columns["p"] = self.pvalues.to_numpy()
        columns["lower"], columns["upper"] = self.bounds(level)
        return pd.DataFrame(columns, self.labels)

    def wald(self, restrictions: Any, values: Any = None) -> Test:
        r"""Test the linear restrictions :math:`R\beta = r` jointly.

        The statistic is :math:`W = (R\hat\beta - r)^\top (RVR^\top)^{-1} (R\hat\beta - r)`. It is
        referred to :math:`\chi^2_q` or, for least squares, :math:`W / q` to F.

        Parameters
        ----------
        restrictions
            Equations such as ``"a = b, 2*c = 1"``, a dict of values under the null such as
            ``{"a": 1}``, a list of names, or the matrix R.
        values
            With names or R, the values r that they take under the null. Zero by default. A dict
            or Series is matched by name.
        """
        R, r, hypothesis = read_restrictions(restrictions, values, self.labels)
        # A missing prediction must not spoil a test of the others. Its own covariance is NaN.
        gap = np.nan_to_num(self.estimate) @ R.T - r
        statistic = distributions.quadratic_form(gap, self.combine(R).covariance)
        scale, df = self.joint_df(R)
        return distributions.wald_test(scale * statistic, len(R), df, hypothesis)

    def delta(self, function: Callable[[pd.Series], Any] | str) -> "Estimates":
        r"""Estimate :math:`g(\beta)`, with the delta method's covariance :math:`GVG^\top`.

        `function` is g. It takes the Series `coef` and returns a number, or several as a list,
        dict or Series. It can also be written out, as in ``"a / b"``, which is run as Python
        code. Its Jacobian G is found by extrapolated differences.
        """
        self._require_single("delta")
        value, G, names = linearize(function, self.coef, self.standard_errors)
        return self.combine(G, value, names=names, title="Delta method")

    def combine(
        self,
        G: Array,
        estimate: Array | None = None,
        *,
        names: Names = None,
        title: str = "Linear combinations",
        tests_zero: bool = True,
    ) -> "Estimates":
        r"""The combinations :math:`G\hat\beta`, or another `estimate` whose Jacobian is G.

        Their m x m covariance is formed only if it is asked for.
        """
        estimate = self.estimate @ G.T if estimate is None else estimate
        combined = _Combination(self, G, estimate, names, title)
        combined.tests_zero = tests_zero
        return combined

    def through(
        self, function: Callable[[Array], Array], slope: Array, *, title: str
    ) -> "Estimates":
        """Apply an increasing function to each estimate and to the ends of its interval.

        `slope` is the function's derivative at the estimates. Unlike `delta`, this keeps the
        interval for a probability between 0 and 1.
        """
        return _Transformed(self, function, slope, title)

    def bounds(self, level: float) -> tuple[Array, Array]:
        """The ends of the confidence intervals, as plain arrays."""
        margin = distributions.critical_value(level, self.df) * self.standard_errors
        return self.estimate - margin, self.estimate + margin

    def variances_of(self, G: Array) -> Array:
        """The diagonal of G V G'."""
        return np.maximum(np.einsum("...ij,ij->...i", G @ self.covariance, G), 0)

    def covariance_of(self, G: Array) -> Array:
        """G V G'."""
        return G @ self.covariance @ G.T

    def contrast_df(self, G: Array) -> Any:
        """Degrees of freedom for each row of G times the estimates."""
        return self.df if np.ndim(self.df) == 0 else np.min(self.df)

    def joint_df(self, R: Array) -> tuple[Any, Any]:
        """(c, d) such that c W / q is referred to F(q, d). An infinite d means chi-square."""
        return 1.0, self.contrast_df(R)

    def notes(self) -> list[str]:
        """The lines under the table."""
        return [*self._notes, distributions.describe_df(self.df)]

    def display(self) -> Table:
        """The rounded table that is shown in a terminal, a notebook and a PDF."""
        if not self.stacked:
            return estimates_table(self.title, self.table(), self.notes())
        columns = {
            "coef": self.estimate.mean(axis=0),
            "se": self.standard_errors.mean(axis=0),
            "sd of coef": self.estimate.std(axis=0),
        }
        title = f"{self.title}: means over {len(self.estimate):,} replications"
        return estimates_table(title, pd.DataFrame(columns, self.labels), self.notes())

    def _ratios(self) -> Array:
        se = self.standard_errors
        return self.estimate / np.where(se > 0, se, np.nan)

    def _labelled(self, values: Array) -> Any:
        if self.stacked:
            return values.copy()
        return pd.Series(values.copy(), None if self.names is None else self.labels, copy=False)

    def _require_single(self, method: str) -> None:
        if self.stacked:
            raise InputError(
                f"{method}() is for one fit, and this is a stack of {len(self.estimate):,}. "
                "Use the arrays coef, se and vcov, or fit one replication alone."
            )


class _Combination(Estimates):
    """G times another set of estimates, which is asked for every variance and degree of freedom."""

    def __init__(
        self, source: Estimates, G: Array, estimate: Array, names: Names, title: str
    ) -> None:
        def covariance() -> Array:
            require_room(
                (*estimate.shape, G.shape[0]), f"The covariance of {G.shape[0]:,} estimates"
            )
            return source.covariance_of(G)

        super().__init__(
            estimate, covariance, names=names, df=lambda: source.contrast_df(G), title=title
        )
        self._source = source
        self._G = G

    @cached_property
    def variances(self) -> Array:
        return self._source.variances_of(self._G)

    def variances_of(self, G: Array) -> Array:
        return self._source.variances_of(_chain(G, self._G))

    def covariance_of(self, G: Array) -> Array:
        return self._source.covariance_of(_chain(G, self._G))

    def contrast_df(self, G: Array) -> Any:
        return self._source.contrast_df(_chain(G, self._G))

    def joint_df(self, R: Array) -> tuple[Any, Any]:
        return self._source.joint_df(_chain(R, self._G))


def _chain(outer: Array, inner: Array) -> Array:
    """The product of two Jacobians, in which a missing prediction that is not used stays out."""
    used = (outer != 0).any(axis=0)
    return outer[:, used] @ inner[used]


class _Transformed(Estimates):
    """An increasing function of each of another set of estimates."""

    tests_zero = False

    def __init__(
        self, source: Estimates, function: Callable[[Array], Array], slope: Array, title: str
    ) -> None:
        super().__init__(
            function(source.estimate),
            lambda: source.covariance * slope[..., None] * slope[..., None, :],
            names=source.names,
            df=lambda: source.df,
            title=title,
        )
        self._source = source
        self._function = function
        self._slope = slope

    @cached_property
    def variances(self) -> Array:
        return self._slope**2 * self._source.variances

    def variances_of(self, G: Array) -> Array:
        return self._source.variances_of(np.where(G == 0, 0, G * self._slope))

    def covariance_of(self, G: Array) -> Array:
        return self._source.covariance_of(np.where(G == 0, 0, G * self._slope))

    def bounds(self, level: float) -> tuple[Array, Array]:
        lower, upper = self._source.bounds(level)
        return self._function(lower), self._function(upper)
