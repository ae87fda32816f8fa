"""What ols, logit, probit and poisson all offer."""

import pickle
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lib

ANES = lib.datasets.load("anes96")
ANES["place"] = np.array(["town", "city", "farm"])[ANES.popul % 3]
each_regression = pytest.mark.parametrize("model", [lib.ols, lib.logit, lib.probit, lib.poisson])


@each_regression
@pytest.mark.parametrize("cluster", [None, "income"])
def test_fits_and_all_that_they_give_survive_pickling(model, cluster):
    fit = model("vote ~ log(age) + place + scale(PID)", ANES, cluster=cluster)
    results = [fit, fit.predict(ANES[:3]), fit.marginal_effects(), fit.delta("Intercept / 2")]
    results += [fit.wald("place"), fit.summary(), lib.compare(fit)]
    for copy, result in zip(pickle.loads(pickle.dumps(results)), results, strict=True):
        assert repr(copy) == repr(result)
    assert repr(pickle.loads(pickle.dumps(fit)).predict(ANES[:3])) == repr(results[1])


@each_regression
def test_nothing_that_the_caller_does_later_changes_a_fit(model):
    y, X = ANES.vote.to_numpy(float, copy=True), ANES[["age", "PID"]].to_numpy(float, copy=True)
    fit, twin = model(y, X, cov="HC3"), model(y.copy(), X.copy(), cov="HC3")
    predicted = fit.predict(X)
    y[:], X[:] = 0, 0
    for given_out in (fit.resid, fit.fitted, fit.coef, fit.se):
        given_out[:] = 0
    assert_allclose(predicted.table(), twin.predict().table())
    assert_allclose(fit.resid, twin.resid)
    assert_allclose(fit.marginal_effects().table(), twin.marginal_effects().table())


@each_regression
@pytest.mark.parametrize("cov", ["classical", "HC1"])
def test_a_joint_test_does_not_depend_on_the_origin_of_the_year(model, cov):
    tests = [
        model("vote ~ t + I(t**2) + I(t**3)", ANES.assign(t=ANES.TVnews + origin), cov=cov).wald(
            "t, I(t^2), I(t**3)"
        )
        for origin in (2010, -3)
    ]
    assert tests[0].statistic == pytest.approx(tests[1].statistic, rel=1e-6)


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("place", "place["),
        ("place = 0", "place["),
        ("educ", "C(educ)["),
        ("C(educ)", "C(educ)["),
        ("poly(age,2)", "poly("),
        ("PID:place", "PID:"),
        ("place:PID", "PID:"),
    ],
)
def test_a_term_stands_for_all_of_its_coefficients(name, columns):
    fit = lib.ols("selfLR ~ PID * place + C(educ) + poly(age, 2)", ANES)
    expected = fit.wald([label for label in fit.labels if label.startswith(columns)])
    assert repr(fit.wald(name)) == repr(expected)
    assert fit.wald([name, "PID"]).df[0] == expected.df[0] + 1


def test_a_dict_may_fix_a_whole_factor():
    fit = lib.ols("selfLR ~ place + age", ANES)
    assert repr(fit.wald({"place": 0, "age": 1})) == repr(fit.wald("place, age = 1"))


def test_a_factor_cannot_stand_in_an_equation():
    with pytest.raises(lib.InputError, match=r"place stands for .*place\[T.farm\]"):
        lib.ols("selfLR ~ place + age", ANES).wald("place = age")


def test_a_linear_marginal_effect_is_the_mean_slope():
    fit = lib.ols("selfLR ~ age + I(age**2) + place", ANES, cluster="income")
    effects = fit.marginal_effects().table()
    by_hand = fit.delta(f"age + {2 * ANES.age.mean()} * I(age**2)").table()
    assert_allclose(effects.loc["age"], by_hand.iloc[0], rtol=1e-6)
    assert_allclose(effects.loc["place[T.farm]"], fit.table().loc["place[T.farm]"])


@each_regression
def test_with_one_variable_the_average_prediction_is_the_prediction(model):
    fit = model("vote ~ log(age)", ANES)
    average, plain = fit.average_predictions("age", [20, 70]), fit.predict({"age": [20, 70]})
    assert_allclose(average.table(), plain.table())


def test_the_f_test_does_not_depend_on_how_the_constant_is_written():
    one, other = (lib.ols(f"PID ~ {f} + age", ANES, cov="HC2") for f in ("place", "0 + place"))
    assert_allclose(one.summary().statistics, other.summary().statistics)
    assert one.summary().statistics["F"] == pytest.approx(one.wald("place, age").statistic)
    assert "F" not in lib.ols("PID ~ 1", ANES).summary().statistics
    assert f"Adjusted R-squared: {one.adj_r_squared:.4f}" in repr(one.summary())


@each_regression
def test_nearly_collinear_columns_are_named_under_the_table(model):
    shares = np.random.default_rng(0).dirichlet([2, 2, 2], len(ANES)).round(4)
    frame = ANES.join(pd.DataFrame(shares, columns=list("abc"))).assign(born=1996 - ANES.age)
    assert "10,000): a, b, c." in repr(model("vote ~ a + b + c + born", frame))
    assert "collinear" not in repr(model("vote ~ a + b + born", frame))


def test_fits_side_by_side():
    name = "<b>$1_0$ & 5%"
    short, long = lib.ols("vote ~ age", ANES), lib.logit("vote ~ PID + age", ANES, cluster="educ")
    table = lib.compare({name: short, "long": long})
    cells = {row[0]: row[1:] for row in table.rows}
    assert cells["PID"][0] == cells["R-squared"][1] == cells["Clusters"][0] == ""
    k = [row[0] for row in table.rows].index("age")
    for fit, coef, se in zip((short, long), table.rows[k][1:], table.rows[k + 1][1:], strict=True):
        printed = [float(coef), float(se.strip("()"))]
        assert printed == pytest.approx([fit.coef["age"], fit.se["age"]], rel=5e-3)
    root = ElementTree.fromstring(table.html())
    assert [cell.text for cell in root.iterfind(".//th[@scope='col']")] == ["term", name, "long"]
    assert r"\textless{}b\textgreater{}\$1\_0\$ \& 5\% & long" in table.latex()
    assert lib.compare([short, long]).text() == repr(lib.compare(short, long))
    with pytest.raises(lib.InputError, match="fitted models"):
        lib.compare(short.coef)


def test_a_summary_can_be_had_as_a_string():
    summary = lib.ols("y ~ x", {"y": [1, 3, 2, 6], "x": [0, 0, 1, 1]}).summary()
    for written in (summary.text(), summary.html(), summary.latex()):
        assert "squared: 0.2857" in written  # 4/14
