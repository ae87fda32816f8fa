"""What every fitted model reports beside its estimates."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lib.estimators.inference import distributions
from lib.estimators.inference.estimates import Estimates, Names
from lib.estimators.numerics.blocks import Array

ZERO_ERROR = "A standard error of 0 means that this covariance cannot estimate it."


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

    def __init__(
        self,
        estimate: Array,
        covariance: Array | Callable[[], Array],
        *,
        nobs: int,
        dropped: int = 0,
        cov: str = "classical",
        event: str | None = None,
        n_clusters: int | None = None,
        names: Names = None,
        df: Any = np.inf,
        title: str = "Fit",
        notes: Sequence[str] = (),
    ) -> None:
        super().__init__(estimate, covariance, names=names, df=df, title=title, notes=notes)
        self.nobs = nobs
        self.dropped = dropped
        self.cov = cov
        self.event = event
        self.n_clusters = n_clusters

    def notes(self) -> list[str]:
        """The lines under the table."""
        clusters = f", {self.n_clusters:,} clusters" if self.n_clusters else ""
        return [
            *([f"Event modelled: {self.event}."] if self.event else []),
            f"Rows: {self.nobs:,} used, {self.dropped:,} dropped.",
            f"Covariance: {self.cov}{clusters}. {distributions.describe_df(self.df)}",
            *self._notes,
        ]
