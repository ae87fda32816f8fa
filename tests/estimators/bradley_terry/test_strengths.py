"""The estimates: against R, SymPy, closed forms and the logit that the model is."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import lib
from lib.errors import InputError
from lib.estimators.bradley_terry import hessian, log_likelihood, score

# [estimate, standard error] from BTm, in R's BradleyTerry2.
R_VALUES = json.loads(Path(__file__).with_name("r_values.json").read_text())
quick = settings(max_examples=20, derandomize=True, deadline=None, database=None)


def assert_agrees_with_r(fit, case):
    expected = pd.DataFrame(R_VALUES[case], index=["coef", "se"]).T
    assert_allclose(fit.coef[expected.index], expected["coef"], rtol=1e-10, atol=1e-12)
    assert_allclose(fit.se[expected.index], expected["se"], rtol=1e-6)


def test_journal_citations_agree_with_r():
    data = lib.datasets.load("journal_citations")
    fit = lib.bradley_terry(data.cited, data.citing, counts=data["count"], reference="Biometrika")
    assert_agrees_with_r(fit, "journals")
    assert (fit.nobs, fit.dropped) == (data["count"][data.cited != data.citing].sum(), 4)


@pytest.mark.parametrize(("home", "case"), [(False, "league"), (True, "league with home")])
def test_premier_league_agrees_with_r(home, case):
    data = lib.datasets.load("premier_league")
    outcome = (np.sign(data.home_goals - data.away_goals) + 1) / 2
    fit = lib.bradley_terry(data.home, data.away, outcome, home=home, reference="Arsenal")
    assert_agrees_with_r(fit, case)


@st.composite
def leagues(draw):
    """Random games, after a ring of games that each side wins once so that the estimate exists."""
    size = draw(st.integers(2, 6))
    game = st.tuples(st.integers(0, size - 1), st.integers(1, size - 1), st.sampled_from([0, 1]))
    rows = [(j, 1, won) for j in range(size) for won in (0, 1)] + draw(st.lists(game, max_size=25))
    first, offset, outcome = np.array(rows).T
    return first, (first + offset) % size, outcome


@pytest.mark.parametrize("home", [False, True])
def test_likelihood_score_and_hessian_match_sympy_and_differences(home):
    rows = [(0, 1, 1, 3), (0, 1, 0, 1), (1, 2, 0.5, 2), (2, 0, 1, 4), (2, 0, 0, 2), (1, 0, 1, 1)]
    games = lib.bradley_terry(*zip(*rows, strict=True), home=home).games
    b = sp.symbols(f"b:{3 + home}")
    exact = 0
    for j, k, y, n in rows:
        host, visitor = sp.exp(b[j] + (b[3] if home else 0)), sp.exp(b[k])
        exact += n * (y * sp.log(host) + (1 - y) * sp.log(visitor) - sp.log(host + visitor))
    beta = np.array([0.3, -1.2, 2.0, 0.4])[: len(b)]
    value, gradient, curvature = sp.lambdify(
        b, [exact, [exact.diff(x) for x in b], sp.hessian(exact, b).tolist()], "math"
    )(*beta)
    assert_allclose(log_likelihood(beta, games), value, rtol=1e-13)
    assert_allclose(score(beta, games), gradient, rtol=1e-12)
    assert_allclose(hessian(beta, games), curvature, rtol=1e-11)

    for function, derivative in [(log_likelihood, score), (score, hessian)]:
        steps = 1e-5 * np.eye(len(beta))
        slopes = [(function(beta + h, games) - function(beta - h, games)) / 2e-5 for h in steps]
        assert_allclose(slopes, derivative(beta, games), rtol=1e-6)


def test_likelihood_is_finite_far_from_the_estimate():
    games = lib.bradley_terry([[0, 3], [1, 0]]).games
    assert log_likelihood([0, 2000], games) == -6000
    assert score([0, 2000], games).tolist() == [3, -3]
    with pytest.raises(InputError, match="2 entries"):
        score([0, 0, 0], games)


@quick
@given(leagues(), st.booleans())
def test_equals_logit_on_contrasts(league, home):
    first, second, outcome = league
    players = np.eye(first.max() + 1)
    X = (players[first] - players[second])[:, 1:]
    logit = lib.logit(outcome, np.column_stack([X, np.ones(len(X))]) if home else X)
    fit = lib.bradley_terry(first, second, outcome, home=home, reference=0)
    assert_allclose(fit.coef.iloc[1:], logit.coef, atol=1e-9)
    assert_allclose(fit.vcov.iloc[1:, 1:], logit.vcov, atol=1e-9)
    assert_allclose(fit.loglik, logit.loglik)


@quick
@given(leagues(), st.booleans(), st.integers(0, 1000))
def test_row_order_and_names_do_not_matter(league, home, seed):
    first, second, outcome = league
    rng = np.random.default_rng(seed)
    name = rng.permutation(list("abcdef"))[: first.max() + 1]
    order = rng.permutation(len(first))
    fit = lib.bradley_terry(first, second, outcome, home=home)
    other = lib.bradley_terry(name[first][order], name[second][order], outcome[order], home=home)
    assert_allclose(other.coef[[*name, *["(home)"] * home]], fit.coef, atol=1e-10)
    assert_allclose(other.se[name], fit.se.iloc[: len(name)])


@quick
@given(leagues())
def test_swapping_the_sides_reverses_only_the_home_advantage(league):
    first, second, outcome = league
    fit = lib.bradley_terry(first, second, outcome, home=True)
    swapped = lib.bradley_terry(second, first, 1 - outcome, home=True)
    assert_allclose(swapped.coef, [*fit.estimate[:-1], -fit.estimate[-1]], atol=1e-10)


def both_ways(first, second, wins, losses):
    counts = np.concatenate([np.broadcast_to(c, len(first)) for c in (wins, losses)])
    return np.append(first, second), np.append(second, first), None, counts


@pytest.mark.parametrize("size", [50, 5000])
@pytest.mark.parametrize("kind", ["3 to 1", "a million to 1", "mixed"])
def test_chain_has_its_closed_form(size, kind):
    wins, losses = {
        "3 to 1": np.tile([[3], [1]], size - 1),
        "a million to 1": np.tile([[1e6], [1]], size - 1),
        "mixed": 10 ** np.random.default_rng(0).integers(0, 7, (2, size - 1)),
    }[kind]
    link = np.arange(size - 1)
    fit = lib.bradley_terry(*both_ways(link, link + 1, wins, losses))
    assert_allclose(-np.diff(fit.coef), np.log(wins / losses), atol=1e-8)
    ends = fit.contrast(0, size - 1)
    assert_allclose(ends.se**2, np.sum(1 / wins + 1 / losses), rtol=1e-6)


def test_one_upset_against_odds_beyond_float64():
    link = np.arange(999)
    first, second, _, counts = both_ways(link, link + 1, 10, 1)
    fit = lib.bradley_terry([*first, 999], [*second, 0], counts=[*counts, 1])
    # The upset takes one expected win from every link: 9 of 11 are left.
    assert_allclose(-np.diff(fit.coef), np.log(9 / 2), rtol=1e-10)


def test_the_table_and_the_summary_give_the_log_likelihood_once():
    fit = lib.bradley_terry([[0, 3], [1, 0]])
    for shown in (fit, fit.summary()):
        assert str(shown).count("Log-likelihood: -2.2") == 1  # 3 log(3/4) + log(1/4)
