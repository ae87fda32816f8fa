import numpy as np
import pytest

from lib.estimators.newton import (
    NotConvergedError,
    Point,
    dense_solver,
    maximize,
)


def one_dimensional(f, slope, curvature):
    return lambda t: Point(f(t[0]), slope(t), dense_solver(np.diag(curvature(t))))


# Plain Newton steps overshoot ever further on the first, and go downhill on the second.
HYPERBOLA = one_dimensional(
    lambda t: -np.hypot(1, t), lambda t: -t / np.hypot(1, t), lambda t: -(np.hypot(1, t) ** -3)
)
CAUCHY = one_dimensional(
    lambda t: -np.log1p(t**2),
    lambda t: -2 * t / (1 + t**2),
    lambda t: 2 * (t**2 - 1) / (1 + t**2) ** 2,
)


@pytest.mark.parametrize("evaluate", [HYPERBOLA, CAUCHY])
@pytest.mark.parametrize("start", [-40.0, 1.0, 3.0])
def test_climbs_where_plain_newton_fails(evaluate, start):
    path = maximize(evaluate, np.array([start]))
    assert abs(path.theta[0]) < 1e-14
    assert (np.diff(path.logliks) > -1e-15).all()


@pytest.mark.parametrize("unit", [1e-30, 1.0, 1e30])
def test_steps_outside_the_domain_are_shortened_in_any_units(unit):
    evaluate = one_dimensional(
        lambda t: np.log(t) - t / unit, lambda t: 1 / t - 1 / unit, lambda t: -1 / t**2
    )
    assert maximize(evaluate, np.array([50 * unit])).theta[0] == pytest.approx(unit, 1e-14, 0)


def test_history_has_a_row_for_each_iterate():
    history = maximize(HYPERBOLA, np.array([3.0])).history(["t"])
    assert history.iloc[0].tolist() == [3.0, -np.hypot(1, 3)]
    assert history["loglik"].iloc[-1] == pytest.approx(-1)


def test_failure_is_raised_after_one_warning_call():
    calls = []
    unbounded = one_dimensional(np.log, lambda t: 1 / t, lambda t: -1 / t**2)
    with pytest.raises(NotConvergedError) as caught:
        maximize(unbounded, np.ones(1), max_steps=30, if_slow=lambda: calls.append(1))
    assert calls == [1]
    assert caught.value.path.theta[0] == pytest.approx(2.0**30)


@pytest.mark.parametrize("p", [3, 80])
@pytest.mark.parametrize("last", [-2.0, 2.0])
def test_the_direction_leads_uphill_for_few_parameters_and_for_many(p, last):
    curvatures, score = np.append(-np.arange(1.0, p), last), np.ones(p)
    direction = dense_solver(np.diag(curvatures))(score)
    np.testing.assert_allclose(direction, score / np.abs(curvatures))
