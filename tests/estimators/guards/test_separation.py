import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit

from lib import logit
from lib.errors import NoMaximumError

VOTES = pd.DataFrame({"x": [0, 0, 0, 0, 1, 1, 1, 1.0], "y": [0, 0, 0, 1, 0, 1, 1, 1]})


def noise(n):
    rng = np.random.default_rng(n)
    frame = pd.DataFrame(rng.normal(size=(n, 3)), columns=["a", "b", "c"])
    return frame.assign(y=rng.random(n) < expit(frame.a))


def refusal(formula, frame):
    with pytest.raises(NoMaximumError, match="No MLE exists") as caught:
        logit(formula, frame)
    return str(caught.value)


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-60, 0), (1e60, 0), (1, 1e9)])
def test_only_the_separating_column_is_named(unit, offset):
    frame = noise(200)
    message = refusal("y ~ a + b + c", frame.assign(y=frame.b > 0.3, b=frame.b * unit + offset))
    assert "separation: 'b' splits" in message


@pytest.mark.parametrize("n", [100, 30_000])
def test_a_combination_of_columns(n):
    frame = noise(n)
    message = refusal("y ~ a + b + c", frame.assign(y=frame.a + frame.c > 0))
    assert "a combination of 'a', 'c' splits" in message


@pytest.mark.parametrize("row", [0, 7])
def test_a_dummy_for_one_row_of_many(row):
    frame = noise(30_000)
    assert "'rare' splits" in refusal("y ~ a + b + rare", frame.assign(rare=frame.index == row))


def test_ties_on_the_boundary_with_inexact_decimals():
    frame = noise(300).round(1)
    total = (frame.a + frame.b).round(1)
    y = np.where(total == 0.3, frame.c > 0, total > 0.3)
    assert "'a', 'b'" in refusal("y ~ a + b + c", frame.assign(y=y))


def test_the_base_category_has_only_events():
    frame = pd.DataFrame({"g": list("aaabbbccc"), "y": [1, 1, 1, 0, 1, 0, 1, 0, 0]})
    assert "'g[T.b]', 'g[T.c]'" in refusal("y ~ g", frame)


def test_a_constant_outcome():
    assert "y is constant" in refusal("y ~ x", VOTES.assign(y=1))
    # With no intercept there can still be a maximum.
    assert logit([1, 1], [[-1], [1]]).coef[0] == 0


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=3, max_size=9))
def test_one_regressor_is_refused_exactly_when_the_ranges_do_not_cross(rows):
    x, y = map(np.array, zip((0, True), (5, rows[0][1]), *rows, strict=True))
    X = np.column_stack([np.ones(len(x)), x])
    if (~y).any() and x[y].min() < x[~y].max() and x[~y].min() < x[y].max():
        assert_allclose(X.T @ (y - logit(y, X).predict().coef), 0, atol=1e-12)
    else:
        with pytest.raises(NoMaximumError, match="No MLE exists"):
            logit(y, X)


@pytest.mark.parametrize("far", [500, 1e7, 1e12, 1e15])
def test_an_extreme_point_on_the_right_side_changes_nothing(far):
    fit = logit("y ~ x", {"x": [*VOTES.x, far], "y": [*VOTES.y, 1]})
    assert_allclose(fit.coef, [-np.log(3), 2 * np.log(3)], rtol=1e-12)
    assert_allclose(fit.se**2, [4 / 3, 8 / 3], rtol=1e-9)


@pytest.mark.parametrize("overlap", [1e-2, 1e-6, 1e-10])
def test_the_slightest_overlap_is_fitted(overlap):
    # By symmetry the intercept is 0, and the slope b solves expit(-b) = overlap expit(b overlap).
    b = logit("y ~ x", {"x": [-1, overlap, -overlap, 1], "y": [0, 0, 1, 1]}).coef["x"]
    assert expit(-b) == pytest.approx(overlap * expit(b * overlap), rel=1e-5, abs=0)


def test_information_concentrated_far_from_the_origin():
    x = np.concatenate([VOTES.x + 1e6, [0, 1e5, 2e6]])
    fit = logit("y ~ x", {"x": x, "y": [*VOTES.y, 0, 0, 1]})
    assert_allclose([fit.coef["x"], fit.se["x"] ** 2], [2 * np.log(3), 8 / 3], rtol=1e-8)
