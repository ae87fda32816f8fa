"""Standard errors, contrasts, win probabilities and the ranking, for small and huge leagues."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import lib
from lib.errors import InputError
from lib.estimators.bradley_terry import hessian, log_likelihood
from lib.estimators.results import strengths


def season(**options):
    data = lib.datasets.load("premier_league")
    outcome = (np.sign(data.home_goals - data.away_goals) + 1) / 2
    return lib.bradley_terry(data.home, data.away, outcome, **options)


@pytest.fixture(scope="module")
def fit():
    return season(home=True)


def test_strengths_sum_to_zero_and_covariance_is_the_pseudoinverse(fit):
    assert abs(fit.coef[fit.players].sum()) < 1e-13
    assert_allclose(fit.vcov, np.linalg.pinv(-hessian(fit.coef, fit.games), 1e-10), atol=1e-13)
    assert_allclose(fit.loglik, log_likelihood(fit.coef, fit.games))
    assert_allclose(fit.history.iloc[-1], [*fit.coef, fit.loglik], atol=1e-13)


def test_reference_is_exactly_zero_and_is_not_tested():
    fit = season(reference=" Chelsea")
    row = fit.table().loc["Chelsea"]
    assert row[["coef", "se", "lower", "upper"]].tolist() == [0, 0, 0, 0]
    assert row[["z", "p"]].isna().all()
    assert "relative to Chelsea" in repr(fit)
    assert "nan" not in repr(fit).lower()


def test_contrast_is_the_fit_with_that_reference(fit):
    relative = season(home=True, reference="Chelsea").table().loc[["Arsenal", "Everton"]]
    contrast = fit.contrast(["Arsenal", "Everton"], "Chelsea")
    assert contrast.coef.index.tolist() == ["Arsenal - Chelsea", "Everton - Chelsea"]
    assert_allclose(contrast.table(), relative)
    assert_allclose(fit.wald("Arsenal = Chelsea").statistic, relative.z["Arsenal"] ** 2)


@pytest.mark.parametrize("home", [False, True])
def test_win_probability_maps_the_interval_of_the_log_odds(fit, home):
    log_odds = fit.delta(lambda b: b["Watford"] - b["Arsenal"] + home * b["(home)"])
    chance = fit.win_probability("Watford", "Arsenal", home=home)
    p = expit(log_odds.coef.item())
    assert_allclose([chance.coef.item(), chance.se.item()], [p, p * (1 - p) * log_odds.se.item()])
    assert_allclose(chance.conf_int(0.9), expit(log_odds.conf_int(0.9)))


def test_predict_takes_fixtures_and_keeps_a_missing_row_missing(fit):
    hosts, visitors = ["Watford", None], ["Arsenal ", "Everton"]
    expected = [fit.win_probability("Watford", "Arsenal", home=True).table().iloc[0], [np.nan] * 4]
    frame = pd.DataFrame({"host": hosts, "visitor": visitors}, index=[7, 9])
    for new in [frame, frame.to_numpy().tolist(), pl.DataFrame({"h": hosts, "v": visitors})]:
        assert_allclose(fit.predict(new).table(), expected)
    assert fit.predict(frame).coef.index.tolist() == [7, 9]


def test_ranking(fit):
    ranking = fit.ranking(0.9)
    assert ranking.index[[0, -1]].tolist() == ["Leicester City", "Aston Villa"]
    assert ranking["rank"].tolist()[:6] == [1, 2, 2, 4, 4, 6]
    columns = ["coef", "se", "lower", "upper"]
    assert_allclose(ranking[columns], fit.table(0.9).loc[ranking.index, columns])
    assert fit.ranking(0.9, top=3).equals(ranking[:3])


@pytest.mark.parametrize("reference", [None, "Chelsea"])
def test_solving_row_by_row_equals_the_full_covariance(reference, monkeypatch):
    def answers(fit):
        pair = fit.contrast(["Arsenal", "Everton"], "Watford")
        chance = fit.win_probability(["Arsenal", None], "Watford", home=True)
        return [*pair.vcov.to_numpy().ravel(), *chance.se, *fit.ranking(top=2).se]

    expected = answers(season(home=True, reference=reference))
    monkeypatch.setattr(strengths, "_QUICK_INVERSE", 0)
    lazy = season(home=True, reference=reference)
    assert_allclose(answers(lazy), expected)
    assert not lazy.uncertainty.is_at_hand


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda fit: fit.contrast("Arsenl", "Chelsea"), "Did you mean 'Arsenal'"),
        (lambda fit: fit.contrast(["Arsenal"] * 2, ["Chelsea"] * 3), "same number"),
        (lambda fit: fit.win_probability("Arsenal", "Chelsea", home=True), "no home advantage"),
        (lambda fit: fit.predict([["Arsenal", "Chelsea", "Everton"]]), "two columns"),
        (lambda fit: fit.ranking(top=-1), "positive"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(InputError, match=message):
        ask(season())


HUGE_LEAGUE = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
import numpy as np, pytest, lib
from lib.errors import TooLargeError
from lib.estimators.bradley_terry import hessian

others = np.arange(1, 100_000)
fit = lib.bradley_terry(others, 0 * others, np.full(len(others), 0.5), reference=0)
for ask in (lambda: fit.se, lambda: fit.vcov, fit.ranking, lambda: hessian(fit.coef, fit.games)):
    with pytest.raises(TooLargeError, match="100,000 players"):
        ask()
assert "contrast" in repr(fit) and "99999" in fit._repr_html_()
assert fit.contrast(5, 6).se.item() == pytest.approx(8**0.5)
assert fit.win_probability(5, 0).se.item() == pytest.approx(0.5)
assert fit.ranking(top=2).se.tolist() == pytest.approx([0, 2])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_huge_league_under_a_memory_cap():
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", HUGE_LEAGUE], check=True, timeout=120, env=one_thread)


def test_fixtures_are_matched_to_the_fitted_columns_by_name():
    games = lib.datasets.load("premier_league")
    result = (np.sign(games.home_goals - games.away_goals) + 1) / 2
    fit = lib.bradley_terry(games.home, games.away, result, home=True)
    expected = fit.win_probability(games.home[0], games.away[0], home=True).coef.item()
    for new in [games[:1], games.loc[:0, ["away", "home"]], games.loc[0, ["away", "home"]]]:
        assert fit.predict(new).coef.item() == pytest.approx(expected)


def test_a_long_league_and_its_predictions_pickle():
    link = np.arange(1500)
    fit = lib.bradley_terry(link, link + 1, np.full(len(link), 0.5))
    chance = fit.win_probability(0, 1500)
    assert chance.se.item() == pytest.approx((4 * 1500) ** 0.5 / 4)
    assert_allclose(pickle.loads(pickle.dumps(chance)).table(), chance.table())
    assert pickle.loads(pickle.dumps(fit)).contrast(0, 1).se.item() == pytest.approx(2)


def test_aic_counts_the_differences_in_strength(fit):
    assert fit.aic == pytest.approx(2 * (19 + 1) - 2 * fit.loglik)


def test_a_player_named_na_can_be_looked_up():
    fit = lib.bradley_terry(["NA", "NA", "NA", "EU"], ["EU", "EU", "EU", "NA"], reference="NA")
    assert fit.win_probability("NA", "EU").coef.item() == pytest.approx(0.75)
