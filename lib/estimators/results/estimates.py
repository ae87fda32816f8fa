"""Estimates with their uncertainty: what every fit, prediction and contrast returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError, require_room
from lib.estimators.numerics.arrays import Array
from lib.estimators.results import distributions
from lib.estimators.results.delta import linearize
from lib.estimators.results.restrictions import read_restrictions
from lib.estimators.results.table import Displayed, Table, estimates_table, format_df, shown_rows
from lib.estimators.results.uncertainty import Uncertainty, chain

Names = Sequence[Any] | pd.Index | None


@dataclass(eq=False, repr=False)
class Estimates(Displayed):
    """A vector of estimates, with the inference that follows from their covariance.

    Parameters
    ----------
    estimate
        The estimates, (p,), or (reps, p) for a stack of fits.
    uncertainty
        That of the fitted parameters.
    jacobian
        The derivative of these estimates with respect to those parameters, unless they are the
        parameters themselves.
    names
        The names of the estimates. Without them they are numbered from 0.
    tests_zero
        Whether the table tests each estimate against zero, which means nothing for a prediction.

    Examples
    --------
    >>> estimates = Estimates(np.array([3.0, 1]), Uncertainty(np.diag([1, 0.25])), names=["a", "b"])
    >>> round(estimates.wald("a = b").statistic, 2)
    3.2
    >>> estimates.delta("a / b").se.round(3).item()
    1.803
    """

    estimate: Array
    uncertainty: Uncertainty
    jacobian: Any = None
    _: KW_ONLY
    names: Names = None
    title: str = "Estimates"
    tests_zero: bool = True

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
        if self.jacobian is not None or not self.tests_zero:  # such as one for each of many rows
            m = self.estimate.shape[-1]
            require_room((*self.estimate.shape, m), f"The covariance of {m:,} estimates")
        V = self.uncertainty.covariance(self.jacobian)
        return V if self.stacked else pd.DataFrame(V, self.labels, self.labels, copy=True)

    @cached_property
    def standard_errors(self) -> Array:
        """The standard errors as a plain array."""
        return self.uncertainty.errors(self.jacobian)

    @cached_property
    def df(self) -> Any:
        """Degrees of freedom, as one number, one per estimate, or infinity for the normal."""
        return self.uncertainty.degrees(self.jacobian)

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

    def conf_int(self, level: float = 0.95) -> Any:
        """Confidence intervals, estimate ± critical value × standard error.

        Returns a DataFrame with the columns ``lower`` and ``upper``. A stack of fits returns an
        `Interval` of two (reps, p) arrays with the same names.
        """
        interval = distributions.Interval(*self.bounds(level))
        return interval if self.stacked else pd.DataFrame(interval._asdict(), self.labels)

    def bounds(self, level: float) -> tuple[Array, Array]:
        """The ends of the confidence intervals, as plain arrays."""
        margin = distributions.critical_value(level, self.df) * self.standard_errors
        return self.estimate - margin, self.estimate + margin

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """Estimates, standard errors, tests against zero and intervals, unrounded."""
        self.require_single("table")
        columns = {"coef": self.estimate, "se": self.standard_errors}
        if self.tests_zero:
            columns["z" if np.isinf(self.df).all() else "t"] = self._ratios()
            if np.ndim(self.df):
                columns["df"] = np.asarray(self.df)
            columns["p"] = self.pvalues.to_numpy()
        columns["lower"], columns["upper"] = self.bounds(level)
        return pd.DataFrame(columns, self.labels)

    def wald(self, restrictions: Any, values: Any = None) -> distributions.Test:
        r"""Test the linear restrictions :math:`R\beta = r` jointly.

        The statistic is :math:`W = (R\hat\beta - r)^\top (RVR^\top)^{-1} (R\hat\beta - r)`. It is
        referred to :math:`\chi^2_q` or, for least squares, :math:`W / q` to F.

        Parameters
        ----------
        restrictions
            Equations such as ``"a = b, 2*c = 1"``, a dict of values under the null such as
            ``{"a": 1}``, a list of names, or the matrix R. A factor or another term of the
            formula, such as ``"g"`` or ``"g:x"``, stands for all of its coefficients.
        values
            With names or R, the values r that they take under the null. Zero by default. A dict
            or Series is matched by name.
        """
        R, r, hypothesis = read_restrictions(restrictions, values, self.labels, self._groups())
        # A missing prediction must not spoil a test of the others.
        gap = np.nan_to_num(self.estimate) @ R.T - r
        G = chain(R, self.jacobian)
        statistic = self.uncertainty.wald_statistic(G, gap)
        scale, df = self.uncertainty.joint_degrees(G)
        return distributions.wald_test(scale * statistic, len(R), df, hypothesis)

    def delta(self, function: Callable[[pd.Series], Any] | str) -> "Estimates":
        r"""Estimate :math:`g(\beta)`, with the delta method's covariance :math:`GVG^\top`.

        `function` is g. It takes the Series `coef` and returns a number, or several as a list,
        dict or Series. It can also be written out, as in ``"a / b"``, which is run as Python
        code. Its Jacobian G is found by extrapolated differences.
        """
        self.require_single("delta")
        value, G, names = linearize(function, self.coef, self.standard_errors)
        return self.combine(G, value, names=names, title="Delta method")

    def combine(self, G: Any, estimate: Array | None = None, **labels: Any) -> "Estimates":
        r"""The combinations :math:`G\hat\beta`, or another `estimate` whose Jacobian is G."""
        estimate = self.estimate @ G.T if estimate is None else estimate
        return Estimates(estimate, self.uncertainty, chain(G, self.jacobian), **labels)

    def through(
        self, function: Callable[[Array], Array], slope: Array, *, title: str
    ) -> "Estimates":
        """Apply an increasing function to each estimate and to the ends of its interval.

        `slope` is the function's derivative at the estimates. Unlike `delta`, this keeps the
        interval for a probability between 0 and 1.
        """
        return _Transformed(self, function, slope, title)

    def notes(self) -> list[str]:
        """The lines under the table."""
        return [self.describe_df()]

    def describe_df(self) -> str:
        """The distribution behind the tests and intervals, as a sentence."""
        what = "Tests and intervals" if self.tests_zero else "Intervals"
        if not (known := np.extract(np.isfinite(self.df), self.df)).size:
            return f"{what} use the normal distribution."
        span = dict.fromkeys([format_df(known.min()), format_df(known.max())])
        return f"{what} use t with {' to '.join(span)} degrees of freedom."

    def display(self) -> Table:
        """The rounded table that is shown in a terminal, a notebook and a PDF."""
        if not self.stacked:
            shown = self._take(shown_rows(len(self.estimate)))
            notes = (self if self.tests_zero else shown).notes()
            return estimates_table(self.title, shown.table(), notes, len(self.estimate))
        columns = {
            "coef": self.estimate.mean(axis=0),
            "se": self.standard_errors.mean(axis=0),
            "sd of coef": self.estimate.std(axis=0),
        }
        title = f"{self.title}: means over {len(self.estimate):,} replications"
        return estimates_table(title, pd.DataFrame(columns, self.labels), self.notes())

    def require_single(self, method: str) -> None:
        """Refuse a method that a stack of fits does not have."""
        if self.stacked:
            raise InputError(
                f"{method}() is for one fit, and this is a stack of {len(self.estimate):,}. "
                "Use the arrays coef, se and vcov, or fit one replication alone."
            )

    def _groups(self) -> Mapping[str, list[int]]:
        """Names that stand for several estimates."""
        return {}

    def _take(self, rows: Array) -> "Estimates":
        """Some of many predictions, so that printing works out only those that it shows."""
        if self.jacobian is None or self.tests_zero:
            return self
        estimate, G, names = self.estimate[rows], self.jacobian[rows], self.labels[rows]
        return Estimates(estimate, self.uncertainty, G, names=names, tests_zero=False)

    def _ratios(self) -> Array:
        se = self.standard_errors
        return self.estimate / np.where(se > 0, se, np.nan)

    def _labelled(self, values: Array) -> Any:
        if self.stacked:
            return values.copy()
        return pd.Series(values.copy(), None if self.names is None else self.labels, copy=False)


class _Transformed(Estimates):
    """An increasing function of each of another set of estimates."""

    def __init__(
        self, source: Estimates, function: Callable[[Array], Array], slope: Array, title: str
    ) -> None:
        self.estimate, self.uncertainty = function(source.estimate), source.uncertainty
        self.names, self.title, self.tests_zero = source.names, title, False
        self._source, self._function, self._slope = source, function, slope

    @cached_property
    def jacobian(self) -> Any:
        from scipy.sparse import diags_array  # the source's Jacobian may be sparse

        G = self._source.jacobian
        return np.diag(self._slope) if G is None else diags_array(self._slope) @ G

    @cached_property
    def standard_errors(self) -> Array:
        return self._slope * self._source.standard_errors

    @cached_property
    def df(self) -> Any:
        return self._source.df

    def bounds(self, level: float) -> tuple[Array, Array]:
        lower, upper = self._source.bounds(level)
        return self._function(lower), self._function(upper)

    def _take(self, rows: Array) -> Estimates:
        return self
