"""Tests and intervals from the normal, t, chi-square and F distributions."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from lib.errors import InputError
from lib.estimators.numerics.arrays import Array
from lib.estimators.results.table import (
    Displayed,
    Table,
    format_df,
    format_pvalue,
    format_statistic,
)


class Interval(NamedTuple):
    """The ends of confidence intervals for a stack of fits, each (reps, p)."""

    lower: Array
    upper: Array


@dataclass(frozen=True, repr=False)
class Test(Displayed):
    """The result of a hypothesis test. For a stack of fits its numbers are arrays.

    Attributes
    ----------
    statistic
        The F or chi-square statistic.
    df
        The number of restrictions for chi-square, and the pair (numerator, denominator) for F.
    pvalue
        The probability, under the null hypothesis, of a statistic at least as large.
    name
        The kind of test.
    hypothesis
        The null hypothesis in words.
    information
        For a score test, which information it used: ``"expected"`` or ``"observed"``.
    """

    __test__ = False  # not for pytest to collect

    statistic: Any
    df: Any
    pvalue: Any
    name: str = "Test"
    hypothesis: str = ""
    information: str | None = None

    @classmethod
    def chi_square(cls, statistic: Any, df: int, name: str, hypothesis: str = "") -> "Test":
        """Refer a statistic to the chi-square distribution."""
        return cls(_plain(statistic), df, _plain(special.chdtrc(df, statistic)), name, hypothesis)

    def display(self) -> Table:
        """The rounded table that is shown in a terminal, a notebook and a PDF."""
        is_f = isinstance(self.df, tuple)
        df = " and ".join(format_df(np.mean(part)) for part in (self.df if is_f else [self.df]))
        notes = [f"Null hypothesis: {self.hypothesis}."] if self.hypothesis else []
        if self.information:
            notes.append(f"It uses the {self.information} information under the null.")
        if np.ndim(self.statistic):
            notes.append(f"Means over {len(self.statistic):,} replications.")
        row = [format_statistic(np.mean(self.statistic)), df, format_pvalue(np.mean(self.pvalue))]
        rows = [["F" if is_f else "chi-square", *row]]
        return Table(self.name, ["distribution", "statistic", "df", "p"], rows, notes)


def _plain(value: Any) -> Any:
    return value if np.ndim(value) else float(value)


def two_sided_pvalue(ratio: Array, df: Any) -> Array:
    """2 P(T > |ratio|), for T with `df` degrees of freedom."""
    if np.isinf(df).all():
        return 2 * special.ndtr(-np.abs(ratio))
    return 2 * special.stdtr(np.asarray(df, dtype=float), -np.abs(ratio))


def critical_value(level: float, df: Any) -> Any:
    """The c with P(-c < T < c) = level."""
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise InputError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    tail = (1 - level) / 2
    if np.isinf(df).all():
        return -special.ndtri(tail)
    return -special.stdtrit(np.asarray(df, dtype=float), tail)


def wald_test(statistic: Any, q: int, df: Any, hypothesis: str) -> Test:
    """Refer W to chi-square(q) if `df` is infinite, and otherwise W / q to F(q, df)."""
    if np.isinf(df).all():
        return Test.chi_square(statistic, q, "Wald test", hypothesis)
    F = statistic / q
    return Test(_plain(F), (q, df), _plain(special.fdtrc(q, df, F)), "Wald test", hypothesis)
