"""Several fits side by side in one table."""

from collections.abc import Mapping
from typing import Any

from lib.errors import InputError
from lib.estimators.results.fit import Fit
from lib.estimators.results.table import Table, format_fit_statistic, format_row

_MEASURES = ("R-squared", "Adjusted R-squared", "Pseudo R-squared", "Log-likelihood", "AIC")


def compare(*fits: Any) -> Table:
    """One column for each fit: its estimates, their standard errors, and measures of fit.

    Give the fits one after another, as a list, or as a dict from headings to fits. The table
    shows itself in a notebook, and its ``text()``, ``html()`` and ``latex()`` give it as a string.

    Examples
    --------
    >>> import lib
    >>> states = lib.datasets.load("statecrime")
    >>> short = lib.ols("murder ~ poverty", states)
    >>> long = lib.ols("murder ~ poverty + urban", states)
    >>> print(lib.compare({"Short": short, "Long": long}))
    Estimates, with standard errors in parentheses
    term                      Short         Long
    --------------------------------------------
    Intercept                -3.899       -9.689
                            (1.998)      (2.305)
    poverty...
    """
    given = fits[0] if len(fits) == 1 and isinstance(fits[0], Mapping | list | tuple) else fits
    if not isinstance(given, Mapping):
        given = {f"({k})": fit for k, fit in enumerate(given, 1)}
    if not given or not all(isinstance(fit, Fit) for fit in given.values()):
        raise InputError("compare needs fitted models, as in compare(short, long).")

    estimates, facts = zip(*map(_column, given.values()), strict=True)
    rows = []
    for term in dict.fromkeys(term for column in estimates for term in column):
        cells = [column.get(term, ("", "")) for column in estimates]
        rows += [[term, *(coef for coef, _ in cells)], ["", *(se for _, se in cells)]]
    foot = len(rows)
    for name in ("Model", "Rows", "Clusters", "Covariance", *_MEASURES):
        if any(name in column for column in facts):
            rows.append([name, *(column.get(name, "") for column in facts)])
    notes = [f"{name}: {note}" for name, fit in given.items() for note in fit.cautions()]
    title = "Estimates, with standard errors in parentheses"
    return Table(title, ["term", *map(str, given)], rows, notes, foot)


def _column(fit: Fit) -> tuple[dict[str, tuple[str, str]], dict[str, str]]:
    fit.require_single("compare")
    estimates = {}
    for term, coef, se in zip(fit.labels, fit.estimate, fit.standard_errors, strict=True):
        cells = format_row({"coef": coef, "se": se})
        estimates[str(term)] = cells[0], f"({cells[1]})"
    facts = {"Model": fit.title, "Rows": f"{fit.nobs:,}", "Covariance": fit.cov}
    if fit.n_clusters:
        facts["Clusters"] = f"{fit.n_clusters:,}"
    return estimates, facts | {k: format_fit_statistic(k, v) for k, v in fit.measures().items()}
