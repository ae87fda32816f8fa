"""Plots of fitted models. Each draws on the axes given, or on new ones, and returns them."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lib.errors import InputError
from lib.estimators.fwl import FWLFit
from lib.estimators.results.regression import RegressionFit
from lib.estimators.results.strengths import BradleyTerryFit

_MOST_PLAYERS = 200


def predictions(
    fit: RegressionFit,
    variable: Any,
    values: Any = None,
    *,
    level: float = 0.95,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a regression's predictions against one variable, with their confidence band.

    The other variables keep their observed values, and each prediction is averaged over the rows,
    as in ``fit.average_predictions``. The `values` are by default the variable's range, or its
    levels if it is a category, which get points and bars. A `label` goes in the legend.

    Examples
    --------
    >>> import lib
    >>> fit = lib.logit("vote ~ PID + age", lib.datasets.load("anes96"))
    >>> lib.plots.predictions(fit, "PID").get_ylabel()
    'Predicted probability that vote = 1'
    """
    if not isinstance(fit, RegressionFit):
        raise InputError("A plot of predictions needs the result of ols, logit, probit or poisson.")
    fit.require_single("plots.predictions")
    levels, observed = fit.design.levels(variable), fit.design.variables[variable]
    if values is None and levels:
        values = observed.categories if hasattr(observed, "categories") else sorted(levels)
        values = [value for value in values if value in levels]
    elif values is None:
        if observed.dtype.kind != "f":
            raise InputError(f"{variable} is not a number or a category, so give its values.")
        values = np.linspace(np.nanmin(observed), np.nanmax(observed), 60)
    predicted = fit.average_predictions(variable, values if levels else np.sort(values, axis=None))
    x, (lower, upper) = predicted.labels, predicted.bounds(level)
    ax = ax or plt.subplots()[1]
    if levels:
        (points,) = ax.plot(predicted.estimate, "o", label=label)
        ax.vlines(range(len(x)), lower, upper, color=points.get_color())
        ax.set_xticks(range(len(x)), [str(value) for value in x], parse_math=False)
        ax.set_xlim(-0.5, len(x) - 0.5)
    else:
        (line,) = ax.plot(x, predicted.estimate, label=label)
        ax.fill_between(x, lower, upper, color=line.get_color(), alpha=0.2, lw=0)
    if label is not None:
        for text in ax.legend().get_texts():
            text.set_parse_math(False)
    ax.set_xlabel(str(variable), parse_math=False)
    ax.set_ylabel(predicted.title, parse_math=False)
    return ax


def added_variable(fit: FWLFit, *, ax: Axes | None = None) -> Axes:
    """Plot M₂y against M₂x for a `lib.fwl` fit of one regressor. The line's slope is its estimate.

    Examples
    --------
    >>> import lib
    >>> states = lib.datasets.load("statecrime").assign(one=1)
    >>> fit = lib.fwl(states.murder, states.poverty, states[["one", "urban"]])
    >>> lib.plots.added_variable(fit).get_xlabel()
    'poverty, net of the controls'
    """
    if not isinstance(fit, FWLFit):
        raise InputError("An added-variable plot needs the result of lib.fwl(y, x, controls).")
    if fit.x_resid.shape[1] != 1:
        raise InputError("An added-variable plot shows one column of X1. Move the others to X2.")
    ax = ax or plt.subplots()[1]
    x = fit.x_resid.iloc[:, 0]
    ends = np.array([x.min(), x.max()])
    ax.plot(x, fit.y_resid, ".", color="0.35")
    ax.plot(ends, fit.coef.iloc[0] * ends)
    name = x.name if isinstance(x.name, str) else "x"
    ax.set_xlabel(f"{name}, net of the controls", parse_math=False)
    ax.set_ylabel(f"{fit.y_resid.name}, net of the controls", parse_math=False)
    return ax


def iterations(fit: Any, *, ax: Axes | None = None) -> Axes:
    """Plot the log-likelihood after each of Newton's steps. ``fit.history`` has the iterates.

    Examples
    --------
    >>> import lib
    >>> fit = lib.logit("vote ~ PID", lib.datasets.load("anes96"))
    >>> lib.plots.iterations(fit).get_ylabel()
    'Log-likelihood'
    """
    if not hasattr(fit, "history"):
        raise InputError("Only lib.mle, lib.bradley_terry, logit, probit and poisson iterate.")
    ax = ax or plt.subplots()[1]
    ax.plot(fit.history.iloc[:, -1], "o-")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Newton step", ylabel="Log-likelihood")
    return ax


def ranking(
    fit: BradleyTerryFit, level: float = 0.95, *, top: int | None = None, ax: Axes | None = None
) -> Axes:
    """Plot the strengths of all players or the ``top`` few, with their confidence intervals.

    Examples
    --------
    >>> import lib
    >>> fit = lib.bradley_terry(["Ann", "Bob", "Bob"], ["Bob", "Ann", "Ann"])
    >>> [label.get_text() for label in lib.plots.ranking(fit).get_yticklabels()]
    ['Bob', 'Ann']
    """
    if not isinstance(fit, BradleyTerryFit):
        raise InputError("A ranking plot needs the result of lib.bradley_terry.")
    if min(top or len(fit.players), len(fit.players)) > _MOST_PLAYERS:
        raise InputError(f"A ranking plot holds {_MOST_PLAYERS} players at most. Pass top=30, say.")
    table = fit.ranking(level, top=top)
    ax = ax or plt.subplots(figsize=(6.4, 1 + 0.22 * len(table)), layout="constrained")[1]
    rows = np.arange(len(table))
    ax.axvline(0, color="0.6", lw=0.8)
    ax.hlines(rows, table["lower"], table["upper"])
    ax.plot(table["coef"], rows, "o")
    ax.set_yticks(rows, [str(player) for player in table.index], parse_math=False)
    ax.set(ylim=(len(table) - 0.4, -0.6), xlabel=f"Strength, with its {100 * level:g}% interval")
    return ax
