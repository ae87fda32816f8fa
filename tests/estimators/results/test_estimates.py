import math

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import special, stats

from lib.errors import EstimationError, InputError, TooLargeError
from lib.estimators.results.estimates import Estimates
from lib.estimators.results.uncertainty import Uncertainty


def given(estimate, covariance, names=None, df=np.inf):
    return Estimates(estimate, Uncertainty(covariance, df), names=names)


B = np.array([3.0, 1.0, -2.0])
V = np.array([[1.0, 0.2, 0.1], [0.2, 0.25, 0.0], [0.1, 0.0, 4.0]])
NAMES = ["a", "b", "poly(x, 2)[1]:g[T.18-29]"]
NORMAL, STUDENT = given(B, V, names=NAMES), given(B, V, names=NAMES, df=7)


@pytest.mark.parametrize("df", [np.inf, 7, np.array([2.5, 7, 30])])
def test_intervals_and_pvalues_follow_the_distribution(df):
    table, se = given(B, V, df=df).table(0.9), np.sqrt(np.diag(V))
    np.testing.assert_allclose(table[["lower", "upper"]].T, stats.t.interval(0.9, df, B, se))
    np.testing.assert_allclose(table["p"], 2 * stats.t.sf(abs(B / se), df))


@pytest.mark.parametrize("level", [95, 0, "0.95", np.nan])
def test_a_level_must_be_a_probability(level):
    with pytest.raises(InputError, match="level"):
        NORMAL.conf_int(level)


def test_editing_a_result_does_not_change_the_fit():
    fit = given(B.copy(), V.copy())
    coef, se, vcov = fit.coef, fit.se, fit.vcov
    coef[0] = se[0] = vcov.iloc[0, 0] = 99
    assert (fit.coef[0], fit.se[0], fit.vcov.iloc[0, 0]) == (3, 1, 1)


@pytest.mark.parametrize(
    "restrictions",
    [
        (f"a = b, {NAMES[2]} = 1",),
        (["2*(a - b) == 0", f"-`{NAMES[2]}`/2 + .5"],),
        ([[1, -1, 0], [0, 0, 1]], [0, 1]),
        (["a - b", NAMES[2]], [0, 1]),
    ],
)
def test_wald_reads_every_spelling(restrictions):
    R = np.array([[1, -1, 0], [0, 0, 1]])
    gap = R @ B - [0, 1]
    W = gap @ np.linalg.solve(R @ V @ R.T, gap)
    chi, F = NORMAL.wald(*restrictions), STUDENT.wald(*restrictions)
    assert (chi.df, F.df) == (2, (2, 7))
    assert [chi.statistic, chi.pvalue] == pytest.approx([W, stats.chi2.sf(W, 2)])
    assert [F.statistic, F.pvalue] == pytest.approx([W / 2, stats.f.sf(W / 2, 2, 7)])


def test_wald_by_name_and_in_any_units():
    units = np.array([1e-12, 1e12, 1])
    scaled = given(B * units, V * np.outer(units, units), names=NAMES)
    assert scaled.wald(NAMES).statistic == pytest.approx(B @ np.linalg.solve(V, B))
    assert NORMAL.wald({"b": 0}).pvalue == pytest.approx(NORMAL.pvalues["b"])


@pytest.mark.parametrize(
    ("restrictions", "cause"),
    [
        (("aa = 0",), "Did you mean 'a'"),
        (("a*b = 1",), "delta"),
        (("a > 0",), "linear"),
        (("a = b, b = a",), "singular"),
        (("1 = 0",), "restricts no estimate"),
        (("a = 1", 2), "not in both"),
        (([1, 0],), "3 estimates"),
        (([],), "at least one"),
    ],
)
def test_wald_refusals(restrictions, cause):
    with pytest.raises(EstimationError, match=cause):
        NORMAL.wald(*restrictions)


@pytest.mark.parametrize("unit", [1e-30, 1e-9, 1, 1e12])
@pytest.mark.parametrize("precision", [1e-9, 1, 1e4])
def test_delta_is_accurate_in_any_units(unit, precision):
    fit = given(B * [1, unit, 1], V * np.outer(*[[1, unit, 1]] * 2) * precision**2, names=NAMES)
    got = fit.delta(lambda b: {"ratio": b["a"] / b["b"], "log": math.log(b["b"])})
    G = np.array([[1 / unit, -3 / unit, 0], [0, 1, 0]])
    assert got.coef.to_dict() == pytest.approx({"ratio": 3 / unit, "log": math.log(unit)})
    np.testing.assert_allclose(got.vcov, G @ V @ G.T * precision**2, rtol=1e-8)


@pytest.mark.parametrize("b", [0.0, 1e-17])
def test_delta_at_an_estimate_of_zero(b):
    fit = given(np.array([b]), np.array([[4.0]]))
    assert fit.delta(lambda b: np.exp(b[0])).se.item() == pytest.approx(2, rel=1e-8)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda b: b["aa"], "Did you mean 'a'"),
        (lambda b: np.log(-b["a"]), "finite"),
        (lambda b: np.sqrt(b["a"] - 3), "no derivative"),
        (lambda b: float(b["a"] >= 3), "no derivative"),
        (lambda b: abs(b["a"] - 3), "no derivative"),
    ],
)
def test_delta_refusals(function, cause):
    with pytest.raises(InputError, match=cause):
        NORMAL.delta(function)


def test_many_predictions_form_no_square_matrix():
    predictions = NORMAL.combine(np.tile([1.0, -1, 0], (50_000, 1)))
    np.testing.assert_allclose(predictions.se, np.sqrt(0.85))
    with pytest.raises(TooLargeError):
        _ = predictions.vcov


def test_a_missing_prediction_spoils_no_other():
    predictions = NORMAL.combine(np.array([[1.0, 0, 0], [np.nan] * 3, [0, 1, 0]]))
    assert predictions.wald("`0` = `2`").pvalue == pytest.approx(NORMAL.wald("a = b").pvalue)
    assert predictions.delta(lambda p: p[0] - p[2]).se.item() == pytest.approx(np.sqrt(0.85))


def test_a_transformed_interval_is_the_interval_transformed():
    slope = special.expit(B) * special.expit(-B)
    chances = NORMAL.through(special.expit, slope, title="Chances")
    np.testing.assert_allclose(chances.conf_int(), special.expit(NORMAL.conf_int()))
    np.testing.assert_allclose(chances.vcov, NORMAL.delta(special.expit).vcov, atol=1e-12)


def test_a_stack_equals_its_members():
    stack = given(np.array([2 * B, B]), np.array([3 * V, V]), names=NAMES, df=7)
    np.testing.assert_allclose(stack.pvalues[1], STUDENT.pvalues)
    np.testing.assert_allclose(stack.conf_int().upper[1], STUDENT.conf_int().upper)
    assert stack.wald("a, b").pvalue[1] == pytest.approx(STUDENT.wald("a, b").pvalue)
    assert "2 replications" in repr(stack)
    with pytest.raises(InputError, match="stack"):
        stack.table()


@pytest.mark.parametrize(
    "restrictions",
    [
        ({"a": 1, "b": 2},),
        ({sp.Symbol("a"): 1, "b": 2},),
        (sp.symbols("a b"), [1, 2]),
        (["a", "b"], pd.Series({"b": 2, "a": 1})),
        ("a, b", {"b": 2, sp.Symbol("a"): 1}),
        (np.eye(3)[:2], pd.Series({"b": 2, "a": 1})),
        (pd.DataFrame({"b": [0, 1], "a": [1, 0]}, ["i", "j"]), pd.Series({"j": 2, "i": 1})),
    ],
)
def test_null_values_go_by_name(restrictions):
    test = NORMAL.wald(*restrictions)
    assert test.hypothesis == "a = 1, b = 2"
    assert test.statistic == pytest.approx(NORMAL.wald("a = 1, b = 2").statistic)


def test_a_matrix_is_written_out_and_the_two_df_are_told_apart():
    test = given(B, V, names=NAMES, df=939).wald([[1, -2, 0], [0, -1, 0]], [1, 0])
    assert test.hypothesis == "a - 2*b = 1, - b = 0"
    assert "2 and 939" in repr(test)


@pytest.mark.parametrize(
    ("restrictions", "cause"),
    [
        ((pd.Series({"a": 1}),), "to_dict"),
        ((["a"], {"b": 1}), "labels"),
        (({"a": 1}, 2), "not in both"),
        (({"aa": 1},), "mean 'a'"),
        (([[0, 1, 0], [0, 1]],), "differ in length"),
    ],
)
def test_ambiguous_restrictions_are_refused(restrictions, cause):
    with pytest.raises(InputError, match=cause):
        NORMAL.wald(*restrictions)


def test_delta_takes_text_and_symbols():
    a, b = sp.symbols("a b")
    expected = NORMAL.delta(lambda c: c["a"] ** 2 / np.exp(c["b"])).table()
    for g in ["a^2 / exp(`b`)", a**2 / sp.exp(b), lambda c: c[a] ** 2 / np.exp(c[b])]:
        np.testing.assert_allclose(NORMAL.delta(g).table(), expected)
    assert NORMAL.delta(f"2 * {NAMES[2]}").coef.item() == -4
    assert NORMAL.delta("[a, 2*b]").coef.tolist() == [3, 2]
    for g, cause in [("a / bb", "mean 'b'"), ("a /", "Cannot read"), (2, "needs a function")]:
        with pytest.raises(InputError, match=cause):
            NORMAL.delta(g)
