"""Plots of fitted models. Each draws on the axes given, or on new ones, and returns them."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lib.errors import InputError
from lib.estimators.fwl import FWLFit
from lib.estimators.inference.likelihood_fit import LikelihoodFit
from lib.estimators.paired.fit import BradleyTerryFit

_MOST_PLAYERS = 200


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


def iterations(fit: LikelihoodFit | BradleyTerryFit, *, ax: Axes | None = None) -> Axes:
    """Plot the log-likelihood after each of Newton's steps. ``fit.history`` has the iterates.

    Examples
    --------
    >>> import lib
    >>> fit = lib.logit("vote ~ PID", lib.datasets.load("anes96"))
    >>> lib.plots.iterations(fit).get_ylabel()
    'Log-likelihood'
    """
    if not isinstance(fit, LikelihoodFit | BradleyTerryFit):
        raise InputError("Only lib.mle, lib.logit and lib.bradley_terry have iterations to plot.")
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
