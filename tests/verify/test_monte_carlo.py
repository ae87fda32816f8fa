import numpy as np
import pandas as pd
import pytest

from lib.errors import InputError
from lib.verify import assert_mean, assert_variance, simulate

DRAWS = np.random.default_rng(1).normal(2, 3, size=10_000)


def test_the_seed_fixes_the_draws():
    def run(seed):
        return simulate(lambda rng: rng.normal(), 20, seed=seed)

    assert np.array_equal(run(1), run(1))
    assert not np.array_equal(run(1), run(2))


def test_batches_join_into_the_same_stream():
    single = simulate(lambda rng: {"x": rng.normal(size=2)}, 25, seed=3)
    batched = simulate(lambda rng, size: {"x": rng.normal(size=(size, 2))}, 25, seed=3, batch=10)
    assert np.array_equal(single["x"], batched["x"])


@pytest.mark.parametrize(("reps", "batch"), [(0, None), (2.5, None), (10, 0), (10, 4)])
def test_bad_counts_are_refused(reps, batch):
    with pytest.raises(InputError):
        simulate(lambda rng, size=1: rng.normal(size=4), reps, seed=1, batch=batch)


def test_the_standard_error_is_that_of_a_mean():
    assert assert_mean("Mean", DRAWS, 2, rival=("zero", 0)).se == pytest.approx(0.03, rel=0.03)
    spread = assert_variance("Variance", DRAWS, 9, rival=("the deviation", 3))
    assert spread.se == pytest.approx(9 * 2**0.5 / 100, rel=0.06)


def test_a_wrong_mean_or_variance_fails():
    with pytest.raises(AssertionError, match="standard errors away"):
        assert_mean("Mean", DRAWS, 2.2, rival=("zero", 0))
    with pytest.raises(AssertionError, match="standard errors away"):
        assert_variance("Variance", DRAWS, 10, rival=("zero", 0))


def test_a_check_without_power_fails():
    with pytest.raises(AssertionError, match="too few draws"):
        assert_mean("Mean", DRAWS, 2, rival=("a near miss", 2.2))


def test_a_probability_that_was_never_seen_to_fail_keeps_its_error():
    result = assert_mean("Cover", np.ones(400, bool), 0.99, rival=("nominal", 0.9))
    assert result.se == pytest.approx((0.99 * 0.01 / 400) ** 0.5)


@pytest.mark.parametrize("draws", [np.ones(500), DRAWS[:50], np.append(DRAWS, np.nan)])
def test_draws_that_show_nothing_fail(draws):
    with pytest.raises(AssertionError, match="draws"):
        assert_mean("Mean", draws, 1, rival=("zero", 0))


def test_series_are_lined_up_by_label():
    def shuffled(rng):
        return pd.Series({"a": 1, "b": 2}).sample(frac=1, random_state=rng)

    assert not simulate(shuffled, 20, seed=1).std(axis=0).any()


@pytest.mark.parametrize(
    "experiment",
    [
        lambda rng: np.ones(rng.integers(1, 9)),
        lambda rng: (1.0, np.ones(2)),
        lambda rng: {rng.integers(9): 1},
        lambda rng: pd.Series({rng.integers(9): 1}),
        lambda rng: None,
    ],
)
def test_results_that_do_not_line_up_are_refused(experiment):
    with pytest.raises(InputError, match="every time"):
        simulate(experiment, 20, seed=1)


@pytest.mark.parametrize("first", [{"a": 1}, pd.Series({"a": 1})])
def test_a_bare_number_after_a_labelled_result_is_refused(first):
    results = iter([first, np.nan])
    with pytest.raises(InputError, match="every time"):
        simulate(lambda rng: next(results), 2, seed=1)
