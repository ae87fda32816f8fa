"""Every regression against R's lm, glm, sandwich, estimatr and clubSandwich: see r/."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lib

R = json.loads((Path(__file__).parent / "r" / "regressions.json").read_text(encoding="utf-8"))


def fit_to(case, formula="formula"):
    options = {key: case[key] for key in ("cov", "cluster", "weights") if key in case}
    data = lib.datasets.load(case["data"])
    return getattr(lib, case["model"])(case[formula].replace("^", "**"), data, **options)


def label(case):
    return " ".join(case[key] for key in ("model", "data", "cov", "weights") if key in case)


@pytest.mark.parametrize("case", R["covariances"], ids=label)
def test_estimates_errors_and_p_values(case):
    fit = fit_to(case)
    terms = ["Intercept" if term == "(Intercept)" else term for term in case["terms"]]
    for field, expected in case["expected"].items():
        ours = getattr(fit, field).rename(lambda name: name.replace("[T.", "").rstrip("]"))
        tolerance = {"coef": 1e-10, "se": 1e-9, "pvalues": 1e-7}[field]
        assert_allclose(ours[terms], expected, rtol=tolerance, err_msg=field)
    if "joint" in case:
        test = fit.wald(case["joint"])
        assert_allclose([test.statistic, test.df[1], test.pvalue], case["joint_test"], rtol=1e-8)


@pytest.mark.parametrize("case", R["reports"], ids=label)
def test_everything_that_a_fit_reports(case):
    fit, small = fit_to(case), fit_to(case, "small")
    effect = fit.marginal_effects(case["slope"])
    ours = {
        "predicted_se": lambda: fit.predict(lib.datasets.load(case["data"])[:4]).se,
        "new_outcome": lambda: fit.predict(interval="prediction").conf_int().upper[:4],
        "effect": lambda: np.concatenate([effect.coef, effect.se]),
        "wald": lambda: fit.wald(case["factor"]).statistic,
        "lr": lambda: lib.lr_test(small, fit).statistic,
        "score": lambda: lib.score_test(small, fit).statistic,
    }
    for field, expected in case["expected"].items():
        found = ours[field]() if field in ours else getattr(fit, field)[:4]
        assert_allclose(found, expected, rtol=1e-6 if field == "effect" else 1e-8, err_msg=field)
    assert fit.summary().statistics.to_dict() == pytest.approx(case["statistics"], 1e-8, 0)
