"""Every way of giving new rows, and what can be done with the predictions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lib

ANES = lib.datasets.load("anes96")
NEW = pd.DataFrame({"PID": [1.0, 5.0], "age": [30.0, 60.0]})


@pytest.mark.parametrize("estimator", [lib.ols, lib.logit])
def test_rows_may_be_a_series_or_a_list_of_dicts(estimator):
    fit = estimator("vote ~ PID + age", ANES)
    expected = fit.predict(NEW).coef
    assert_allclose(fit.predict(NEW.to_dict("records")).coef, expected)
    assert_allclose(fit.predict(NEW.iloc[1]).coef, expected[1])
    alone = estimator("vote ~ age", ANES)
    assert_allclose(alone.predict(NEW.age).coef, alone.predict(NEW).coef)


def test_a_mean_alone_is_predicted_for_every_row():
    predicted = lib.ols("age ~ 1", ANES).predict({"PID": [1, 2, 3]})
    assert_allclose(predicted.coef, [ANES.age.mean()] * 3)


def test_a_test_of_two_probabilities_is_that_of_their_difference():
    fit = lib.logit("vote ~ PID + age", ANES, cov="HC1")
    change = fit.first_difference(*NEW.to_dict("records"))
    test = fit.predict(NEW).wald([[-1, 1]])
    assert test.statistic == pytest.approx(change.statistics.item() ** 2)


def test_a_difference_of_predictions_has_the_degrees_of_freedom_of_its_slope():
    fit = lib.ols("age ~ PID", ANES, cluster="educ")
    change = fit.predict({"PID": [2, 3]}).delta(lambda mean: mean[1] - mean[0])
    assert_allclose([change.se.item(), change.df.item()], [fit.se["PID"], fit.df[1]], rtol=1e-6)


def test_a_formula_remembers_the_values_that_it_was_given():
    days = pd.date_range("2024-01-01", periods=12, freq="45D")
    data, summer = pd.DataFrame({"y": np.arange(12) % 5, "day": days}), [6, 7, 8]
    fit = lib.ols("y ~ I(day.dt.month.isin(summer))", data)
    summer.clear()
    assert_allclose(fit.predict({"day": days.astype(str)}).coef, fit.fitted)
