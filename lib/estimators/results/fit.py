"""What every fitted model reports beside its estimates."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.data.design import Design
from lib.estimators.data.frames import align
from lib.estimators.results.estimates import Estimates
from lib.estimators.results.table import Table, format_fit_statistic


@dataclass(eq=False, repr=False, kw_only=True)
class Fit(Estimates):
    """The estimates of a fitted model.

    Attributes
    ----------
    nobs
        The number of rows used.
    dropped
        The number of rows left out.
    cov
        The name of the covariance estimator, such as ``"HC2"``.
    event
        For a binary outcome, what the probability is of, such as ``"vote = 1"``.
    n_clusters
        The number of clusters, or None.
    """

    nobs: int
    dropped: int = 0
    cov: str = "classical"
    event: str | None = None
    loglik: Any = field(init=False)

    def __post_init__(self) -> None:
        self.n_parameters = self.estimate.shape[-1]
        self.n_clusters = self.uncertainty.df + 1 if self.cov.startswith("CR") else None

    @property
    def aic(self) -> Any:
        r"""Akaike's :math:`2k - 2\ell`. As in R, k counts the error variance of `ols`."""
        return 2 * self.n_parameters - 2 * self.loglik

    @property
    def bic(self) -> Any:
        r"""Schwarz's :math:`k \log n - 2\ell`."""
        return np.log(self.nobs) * self.n_parameters - 2 * self.loglik

    def summary(self) -> "Summary":
        """The table with the usual measures of fit under it, which ``.statistics`` holds.

        Its ``text()``, ``html()`` and ``latex()`` give it as a string.
        """
        self.require_single("summary")
        table, found = self.display(), self.measures() | self._overall_test()
        notes = [note for note in table.notes if note not in self.headline()]
        notes += [f"{name}: {format_fit_statistic(name, value)}" for name, value in found.items()]
        statistics = pd.Series(found, dtype=float)
        return Summary(table.title, table.header, table.rows, notes, statistics=statistics)

    def measures(self) -> dict[str, Any]:
        """The measures of fit, by name."""
        return {"Log-likelihood": self.loglik, "AIC": self.aic, "BIC": self.bic}

    def notes(self) -> list[str]:
        """The lines under the table."""
        clusters = f", {self.n_clusters:,} clusters" if self.n_clusters else ""
        return [
            *([f"Event modelled: {self.event}."] if self.event else []),
            f"Rows: {self.nobs:,} used, {self.dropped:,} dropped.",
            f"Covariance: {self.cov}{clusters}. {self.describe_df()}",
            *self.cautions(),
            *self.headline(),
        ]

    def require_nested(self, small: Any) -> None:
        """Refuse a smaller fit of the same kind unless it is a restriction of this one."""
        raise InputError("This fit cannot be compared with another by its likelihood. Use wald().")

    def cautions(self) -> list[str]:
        """What a reader of the table must be told, if anything."""
        if self.standard_errors.all():
            return []
        return ["A standard error of 0 means that this covariance cannot estimate it."]

    def headline(self) -> list[str]:
        """The one measure of fit that is always printed."""
        return []

    def _overall_test(self) -> dict[str, Any]:
        """The test that no regressor matters."""
        return {}


@dataclass(frozen=True, repr=False, kw_only=True)
class Summary(Table):
    """A fit's table, and its measures of fit as the Series `statistics`."""

    statistics: pd.Series


def matching_rows(small: Design, big: Design) -> Any:
    """The small fit's row for each row of the big one."""
    positions = pd.Series(np.arange(len(small.index)), small.index)
    try:
        return align({"big": big.index.to_series(), "small": positions})["small"].to_numpy()
    except InputError:
        # Bare arrays have no labels to match, so their rows are paired by position.
        if small.dropped == big.dropped == 0 and (small.names is None or big.names is None):
            return slice(None)
        raise InputError("The fits use different rows. Fit both to the same ones.") from None
