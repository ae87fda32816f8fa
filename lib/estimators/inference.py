"""Reference distributions, the Wald statistic and the delta method's Jacobian."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from lib.errors import IdentificationError, InputError
from lib.estimators.columns import Floats
from lib.estimators.lookup import suggestion
from lib.estimators.table import Displayed, Table, format_df, format_pvalue, format_statistic

_EPS = np.finfo(float).eps


class Interval(NamedTuple):
    """The ends of confidence intervals for a stack of fits, each (reps, p)."""

    lower: Floats
    upper: Floats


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
    name, hypothesis
        The kind of test, and the null hypothesis in words.
    """

    __test__ = False  # not for pytest to collect

    statistic: Any
    df: Any
    pvalue: Any
    name: str = "Test"
    hypothesis: str = ""

    @classmethod
    def chi_square(cls, statistic: Any, df: int, name: str, hypothesis: str = "") -> "Test":
        """Refer a statistic to the chi-square distribution."""
        return cls(_plain(statistic), df, _plain(special.chdtrc(df, statistic)), name, hypothesis)

    def display(self) -> Table:
        """The rounded table that is shown in a terminal, a notebook and a PDF."""
        is_f = isinstance(self.df, tuple)
        df = ", ".join(format_df(np.mean(part)) for part in (self.df if is_f else [self.df]))
        notes = [f"Null hypothesis: {self.hypothesis}."] if self.hypothesis else []
        if np.ndim(self.statistic):
            notes.append(f"Means over {len(self.statistic):,} replications.")
        row = [format_statistic(np.mean(self.statistic)), df, format_pvalue(np.mean(self.pvalue))]
        rows = [["F" if is_f else "chi-square", *row]]
        return Table(self.name, ["distribution", "statistic", "df", "p"], rows, notes)


def _plain(value: Any) -> Any:
    return value if np.ndim(value) else float(value)


def two_sided_pvalue(ratio: Floats, df: Any) -> Floats:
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


def describe_df(df: Any) -> str:
    """The distribution behind the tests and intervals, as a sentence."""
    known = np.asarray(df, dtype=float)
    known = known[np.isfinite(known)]
    if not known.size:
        return "Normal distribution."
    span = dict.fromkeys([format_df(known.min()), format_df(known.max())])
    return f"t distribution, {' to '.join(span)} degrees of freedom."


def quadratic_form(gap: Floats, covariance: Floats) -> Floats:
    """gap' covariance⁻¹ gap, solved in standard units so that the data's units do not matter."""
    se = np.sqrt(np.maximum(np.diagonal(covariance, axis1=-2, axis2=-1), 0))
    if (se > 0).all():
        spread, axes = np.linalg.eigh(covariance / se[..., None] / se[..., None, :])
        if spread.min() > 1e3 * _EPS * se.shape[-1]:
            coordinates = np.einsum("...ij,...i->...j", axes, gap / se)
            return np.sum(coordinates**2 / spread, axis=-1)
    raise IdentificationError(
        "These restrictions cannot be tested together, because their covariance is singular. One "
        "may follow from the others or concern a fixed or missing value, or there may be fewer "
        "clusters than restrictions. Test fewer of them."
    )


def wald_test(statistic: Any, q: int, df: Any, hypothesis: str) -> Test:
    """Refer W to chi-square(q) if `df` is infinite, and otherwise W / q to F(q, df)."""
    if np.isinf(df).all():
        return Test.chi_square(statistic, q, "Wald test", hypothesis)
    F = statistic / q
    return Test(_plain(F), (q, df), _plain(special.fdtrc(q, df, F)), "Wald test", hypothesis)


def linearize(
    function: Callable[[pd.Series], Any], coef: pd.Series, se: Floats
) -> tuple[Floats, Floats, pd.Index]:
    """The value of a function of the estimates, its Jacobian, and the names of its entries."""

    def call(beta: Floats) -> Any:
        with np.errstate(all="ignore"):
            result = function(pd.Series(beta, coef.index, copy=True))
        return pd.Series(result) if isinstance(result, Mapping) else result

    def evaluate(beta: Floats) -> Floats:
        try:
            return np.asarray(call(beta), dtype=float).ravel()
        except (ValueError, ArithmeticError):  # math.log raises where np.log returns NaN
            return np.full(len(value), np.nan)

    beta = coef.to_numpy()
    try:
        result = call(beta)
    except KeyError as error:
        name = error.args[0]
        raise InputError(
            f"There is no estimate {name!r}. {suggestion(name, coef.index)}"
        ) from error
    value = np.asarray(result, dtype=float).ravel()
    if not np.isfinite(value).all():
        raise InputError(f"The function must be finite at the estimates, but it gave {result!r}.")

    G = np.zeros((len(value), len(beta)))
    error_in_se = np.zeros(len(value))
    for j in np.flatnonzero(se > 0):
        G[:, j], uncertainty = _partial(evaluate, beta, value, int(j), se[j])
        error_in_se += uncertainty * se[j]
    if not (error_in_se <= 1e-4 * (np.abs(G) @ np.nan_to_num(se)) + 1e-9 * np.abs(value)).all():
        raise InputError(
            "The function has no derivative at the estimates, so the delta method does not apply."
        )
    if isinstance(result, pd.Series):
        return value, G, result.index
    return value, G, pd.Index(["g"]) if np.ndim(result) == 0 else pd.RangeIndex(len(value))


def _partial(
    evaluate: Callable[[Floats], Floats], beta: Floats, value: Floats, j: int, se: float
) -> tuple[Floats, Floats]:
    """One column of the Jacobian and its estimated error.

    Central differences at shrinking steps are extrapolated to a step of zero (Richardson), and
    the step at which neighbours agree best is kept. The steps follow the estimate's own size and
    standard error, so units play no part.
    """
    size = abs(beta[j])
    largest = max(se, size) / 8
    smallest = max(min(se, size or se) / 2**14, size * 1e-10, largest * 1e-18)
    steps = largest / 4.0 ** np.arange(int(np.log(largest / smallest) / np.log(4)) + 1)
    slopes: list[Floats] = []
    bends = []
    for step in steps:
        above, below = beta.copy(), beta.copy()
        above[j] += step
        below[j] -= step
        high, low = evaluate(above), evaluate(below)
        if not slopes and (high == value).all() and (low == value).all():
            return np.zeros_like(value), np.zeros_like(value)  # g does not use this estimate
        with np.errstate(all="ignore"):
            slopes.append((high - low) / (above[j] - below[j]))
            bends.append((high - 2 * value + low) / step)

    with np.errstate(all="ignore"):
        central = np.array(slopes)
        refined = (16 * central[1:] - central[:-1]) / 15
        # The slopes from the left and from the right differ, in the limit, only at a corner.
        corners = np.abs(4 * np.array(bends[2:]) - np.array(bends[1:-1])) / 3
        rounding = _EPS * np.abs(value) / steps[2:, None]
        errors = np.nan_to_num(np.abs(np.diff(refined, axis=0)) + rounding, nan=np.inf)
        # Relative errors, since far from a pole or a peak the slopes agree by all being tiny.
        relative = np.nan_to_num(errors / np.abs(refined[1:]), nan=np.inf, posinf=np.inf)
    best = np.where(relative.min(axis=0) < 1e-3, relative.argmin(axis=0), errors.argmin(axis=0))
    entries = np.arange(len(value))
    return refined[1:][best, entries], (errors + corners)[best, entries]
