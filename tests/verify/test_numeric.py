import numpy as np
import pytest

from lib.errors import InputError
from lib.verify import assert_close, assert_less, assert_refuses


def test_a_pass_shows_the_tolerance_and_not_the_noise():
    shown = repr(assert_close("Sums", [0.1 + 0.2, 1], [0.3, 1], tolerance=1e-12))
    assert shown == "Sums: (0.3, 1), as expected, to within 1e-12 (relative)."


@pytest.mark.parametrize(
    ("computed", "expected", "cause"),
    [
        (1 + 1e-8, 1, "gap"),
        (2e-20, 1e-20, "gap"),
        ([1e-9, 0], 0, "gap"),
        ([1, 1], [[1], [1]], "shapes"),
        ([np.nan], [np.nan], "missing"),
        ([np.inf], [np.inf], "infinite"),
        ([], [], "empty"),
    ],
)
def test_a_mismatch_raises(computed, expected, cause):
    with pytest.raises(AssertionError, match=cause):
        assert_close("Values", computed, expected)


def test_scale_sets_the_size_against_which_zero_is_judged():
    assert "0, as expected" in repr(assert_close("A sum", 1e-7, 0, scale=1e6))
    with pytest.raises(AssertionError):
        assert_close("A sum", 1e-3, 0, scale=1e6)


@pytest.mark.parametrize("scale", [-100, np.inf])
def test_no_scale_lets_every_gap_pass(scale):
    with pytest.raises(AssertionError):
        assert_close("A log-likelihood", -100, -200, scale=scale)


@pytest.mark.parametrize("pair", [(2, 1), (1, 1), (0.3, 0.1 + 0.2)])
def test_less_means_less_by_more_than_rounding(pair):
    with pytest.raises(AssertionError, match="not less"):
        assert_less("Order", *pair)


def refuse():
    raise InputError("column <b>_x_</b> costs $5")


def test_a_refusal_is_quoted_as_text():
    shown = assert_refuses("Fit", refuse, naming="column")._repr_markdown_()
    assert r"\<b\>\_x\_" in shown
    assert "$" not in shown


def test_an_answer_or_the_wrong_refusal_fails():
    with pytest.raises(AssertionError, match="got an answer"):
        assert_refuses("Fit", lambda: 1, naming="column")
    with pytest.raises(AssertionError, match="does not name"):
        assert_refuses("Fit", refuse, naming="row")
