import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import lib

AWKWARD = r"$\oops_<b>$"


@pytest.fixture
def ax():
    yield Figure().subplots()
    plt.close("all")


def test_the_added_variable_line_has_the_full_regressions_slope(ax):
    states = lib.datasets.load("statecrime").assign(one=1)
    named = states.rename(columns={"poverty": AWKWARD})
    lib.plots.added_variable(
        lib.fwl(states.murder, named[AWKWARD], states[["one", "urban"]]), ax=ax
    )
    ax.figure.draw_without_rendering()  # would raise if the name were read as mathematics
    slope = lib.ols("murder ~ poverty + urban", states).coef["poverty"]
    for line in ax.lines:
        assert np.polyfit(*line.get_data(), 1)[0] == pytest.approx(slope)


def test_the_added_variable_plot_needs_one_regressor(ax):
    states = lib.datasets.load("statecrime")
    fit = lib.fwl(states.murder, states[["poverty", "single"]], states[["urban"]])
    with pytest.raises(lib.InputError, match="one column"):
        lib.plots.added_variable(fit, ax=ax)


def test_the_iterations_climb_to_the_maximum(ax):
    fit = lib.logit("vote ~ PID", lib.datasets.load("anes96"))
    heights = lib.plots.iterations(fit, ax=ax).lines[0].get_ydata()
    assert heights[0] < heights[-1] == pytest.approx(fit.loglik)


def test_the_ranking_puts_the_strongest_first_and_keeps_names_as_text(ax):
    players = ["_weak", AWKWARD]
    fit = lib.bradley_terry(pd.DataFrame([[0, 1], [3, 0]], players, players))
    lib.plots.ranking(fit, ax=ax).figure.draw_without_rendering()
    assert [label.get_text() for label in ax.get_yticklabels()] == players[::-1]
    assert ax.yaxis_inverted()
    assert ax.lines[-1].get_xdata() == pytest.approx([np.log(3) / 2, -np.log(3) / 2])


def test_a_crowded_ranking_asks_for_the_top_few(ax):
    players = np.arange(201)
    fit = lib.bradley_terry(players, np.roll(players, 1))
    with pytest.raises(lib.InputError, match="top="):
        lib.plots.ranking(fit, ax=ax)
    assert len(lib.plots.ranking(fit, top=30, ax=ax).get_yticks()) == 30


@pytest.mark.parametrize("plot", ["added_variable", "iterations", "ranking"])
def test_the_wrong_kind_of_fit_is_told_which_kind_to_bring(plot):
    with pytest.raises(lib.InputError, match=r"lib\.(fwl|bradley_terry)"):
        getattr(lib.plots, plot)(lib.ols([1, 2, 4], [[1], [2], [3]]))


def test_the_band_is_the_interval_of_the_predictions(ax):
    anes = lib.datasets.load("anes96").rename(columns={"age": AWKWARD})
    fit = lib.logit(anes.vote, anes[[AWKWARD]].assign(one=1))
    lib.plots.predictions(fit, AWKWARD, level=0.9, label=AWKWARD, ax=ax)
    ax.figure.draw_without_rendering()
    x, heights = ax.lines[0].get_data()
    assert (x.min(), x.max()) == (19, 91)
    expected = fit.predict({AWKWARD: x, "one": 1})
    np.testing.assert_allclose(heights, expected.coef)
    band = ax.collections[0].get_paths()[0].vertices
    edge = np.unique(band[band[:, 0] == 19, 1])
    np.testing.assert_allclose(edge, expected.conf_int(0.9).iloc[0])


def test_a_category_gets_a_point_for_each_level(ax):
    data = {"g": ["b", "b", AWKWARD, AWKWARD], "y": [1, 3, 4, 8]}
    lib.plots.predictions(lib.poisson("y ~ g", data), "g", ax=ax).figure.draw_without_rendering()
    assert [label.get_text() for label in ax.get_xticklabels()] == [AWKWARD, "b"]
    np.testing.assert_allclose(ax.lines[0].get_ydata(), [6, 2])
