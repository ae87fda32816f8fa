import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import lib
from lib import logit

ANES = lib.datasets.load("anes96")
DATA = ANES.assign(
    college=ANES.educ > 4, place=np.array(["town", "city", "farm"])[ANES.popul % 3], tv=ANES.TVnews
)
MODEL = "vote ~ age + I(age**2) + log(income) * college + place * PID + tv"


def log_odds(b, frame):
    farm, town = frame.place == "farm", frame.place == "town"
    return (
        b["Intercept"]
        + b["age"] * frame.age
        + b["I(age ** 2)"] * frame.age**2
        + (b["log(income)"] + b["log(income):college"] * frame.college) * np.log(frame.income)
        + b["college"] * frame.college
        + b["place[T.farm]"] * farm
        + b["place[T.town]"] * town
        + (b["PID"] + b["place[T.farm]:PID"] * farm + b["place[T.town]:PID"] * town) * frame.PID
        + b["tv"] * frame.tv
    )


def by_hand(b):
    def mean(**values):
        return expit(log_odds(b, DATA.assign(**values))).mean()

    pi = expit(log_odds(b, DATA))
    w = pi * (1 - pi)
    return {
        "age": np.mean(w * (b["age"] + 2 * b["I(age ** 2)"] * DATA.age)),
        "income": np.mean(
            w * (b["log(income)"] + b["log(income):college"] * DATA.college) / DATA.income
        ),
        "tv": np.mean(w * b["tv"]),
        "college": mean(college=1) - mean(college=0),
        "place[T.farm]": mean(place="farm") - mean(place="city"),
    }


def test_effects_through_squares_logs_interactions_and_categories():
    fit = logit(MODEL, DATA, cov="HC1")
    expected = by_hand(fit.coef)
    G = np.array(
        [
            np.subtract(list(by_hand(fit.coef + h).values()), list(by_hand(fit.coef - h).values()))
            / (2 * h.sum())
            for h in np.diag(1e-4 * fit.se)
        ]
    ).T
    found = fit.marginal_effects()
    assert set(found.labels) == {*expected, "PID", "place[T.town]"}
    assert_allclose(found.coef[list(expected)], list(expected.values()), rtol=1e-8)
    assert_allclose(
        found.se[list(expected)], np.sqrt(np.diag(G @ fit.vcov.to_numpy() @ G.T)), rtol=1e-6
    )


def test_arrays_give_the_same_effects_as_a_formula():
    formula = logit("vote ~ age + college", DATA)
    arrays = logit(DATA.vote.to_numpy(), formula.design.X)
    assert arrays.marginal_effects().labels.tolist() == [1, 2]
    assert_allclose(arrays.marginal_effects().table(), formula.marginal_effects().table())
    assert_allclose(
        arrays.first_difference({1: 30}, {1: 60}).table(),
        formula.first_difference({"age": 30}, {"age": 60}).table(),
    )


def test_a_saturated_model_gives_the_difference_in_proportions():
    groups = DATA.groupby("college").vote
    share, count = groups.mean(), groups.size()
    effect = logit("vote ~ college", DATA).marginal_effects()
    assert effect.coef.item() == pytest.approx(share[True] - share[False])
    assert effect.se.item() == pytest.approx(np.sqrt((share * (1 - share) / count).sum()))


def test_effects_do_not_depend_on_how_the_same_model_is_written():
    plain = logit("vote ~ age + I(age**2) + C(educ)", DATA).marginal_effects("age")
    shifted = logit("vote ~ poly(age, 2) + C(educ)", DATA.assign(age=1e6 * (DATA.age + 2000)))
    assert_allclose(shifted.marginal_effects("age").se * 1e6, plain.se, rtol=1e-7)
    assert_allclose(shifted.marginal_effects("age").coef * 1e6, plain.coef, rtol=1e-7)


def test_the_base_level_follows_the_formula():
    fit = logit("vote ~ C(place, contr.treatment('town'))", DATA)
    assert fit.marginal_effects().labels.tolist() == ["place[T.city]", "place[T.farm]"]


def test_first_difference_of_a_full_profile_is_a_difference_of_predictions():
    fit = logit("vote ~ log(age) * place", DATA)
    change = fit.first_difference({"age": 30, "place": "farm"}, {"age": 60, "place": "farm"})
    both = fit.predict({"age": [30, 60], "place": ["farm", "farm"]})
    assert_allclose(change.table(), both.combine(np.array([[-1.0, 1.0]])).table())


@pytest.mark.parametrize("step", ["I(age > 50)", "I(age > 50.5)"])
def test_a_jump_has_no_marginal_effect(step):
    fit = logit(f"vote ~ PID + age + {step}", DATA)
    with pytest.raises(lib.InputError, match="jump in age"):
        fit.marginal_effects()
    assert fit.marginal_effects(["PID"]).coef["PID"] > 0


def test_unknown_or_unmatched_variables_are_refused():
    fit = logit("vote ~ age + place", DATA)
    with pytest.raises(lib.InputError, match="Did you mean 'age'"):
        fit.marginal_effects("Age")
    with pytest.raises(lib.InputError, match="same variables"):
        fit.first_difference({"age": 1}, {"place": "farm"})
    with pytest.raises(lib.InputError, match="moon"):
        fit.first_difference({"place": "moon"}, {"place": "farm"})


@pytest.mark.parametrize("unit", [1e-3, 1, 1e3])
def test_the_effect_through_log_of_x_plus_one_exists_in_any_units(unit):
    data = ANES.assign(popul=ANES.popul * unit)
    fit = logit("vote ~ log(popul + 1)", data)
    pi = fit.predict().coef
    expected = (pi * (1 - pi) * fit.coef.iloc[1] / (data.popul + 1)).mean()
    assert_allclose(fit.marginal_effects().coef, expected, rtol=1e-7)


def test_a_spline_has_the_effect_of_the_cubic_that_it_spans():
    spline, cubic = (logit(f"vote ~ {f}", ANES) for f in ["bs(age, df=3)", "poly(age, 3)"])
    assert_allclose(spline.marginal_effects().table(), cubic.marginal_effects().table(), rtol=1e-6)


@pytest.mark.parametrize(
    ("term", "variables", "cause"),
    [
        ("sqrt(popul)", None, "no derivative"),
        ("log(popul + 1) + I(popul > 0)", None, "jump"),
        ("age", {"age": 30}, "first_difference"),
    ],
)
def test_an_effect_that_cannot_be_given_is_refused_with_its_cause(term, variables, cause):
    with pytest.raises(lib.InputError, match=cause):
        logit(f"vote ~ {term}", ANES).marginal_effects(variables)


def test_a_term_that_learns_from_the_data_keeps_what_it_learnt():
    centred, plain = (logit(f"vote ~ {f}", ANES) for f in ["I(age - age.mean())", "age"])
    assert_allclose(centred.marginal_effects().table(), plain.marginal_effects().table(), rtol=1e-7)


def test_a_first_difference_between_two_rows():
    fit = logit("vote ~ PID + age", ANES)
    rows = ANES.loc[:1, ["age", "PID"]]
    change = fit.first_difference(rows.loc[0], rows.loc[1])
    assert_allclose(change.coef, np.diff(fit.predict(rows).coef))


@pytest.mark.parametrize("scale", [1.2e4, 4e4, 1e6])
@pytest.mark.parametrize("term", ["round(x)", "floor(x)", "round(whole)", "round(x / 1000, 2)"])
def test_a_fine_staircase_has_no_marginal_effect(scale, term):
    x, noise = np.random.default_rng(0).normal(size=(2, 500))
    data = {"x": scale * x, "whole": np.round(scale * x), "y": x + noise}
    with pytest.raises(lib.InputError, match="has a jump"):
        lib.ols(f"y ~ {term}", data).marginal_effects()
