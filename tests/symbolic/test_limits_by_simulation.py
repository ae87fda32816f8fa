"""No limit that the checker accepts may disagree with simulation.

Each statistic is offered with a range of limits, right and wrong. What is accepted is then compared
with draws that are made here, by code that the checker never sees.
"""

from itertools import product

import numpy as np
import pytest
import sympy as sp

from lib.symbolic import check_work

N, REPLICATIONS = 4000, 1500
LAWS = {
    "Poisson(2)": (lambda rng, size: rng.poisson(2, size), [2, 6, 22, 94]),
    "Exponential(1/2)": (lambda rng, size: rng.exponential(2, size), [2, 8, 48, 384]),
    "N(1, 4)": (lambda rng, size: rng.normal(1, 2, size), [1, 5, 13, 73]),
}
a, b = sp.symbols("a b")  # the means of y and of its square
STATISTICS = [a, a**2, 1 / a, b - a**2, b / a, a / sp.sqrt(b), sp.log(b), a * sp.exp(-a)]
SETTING = """
let y_i be random numbers, i = 1..n
assume y_i iid
assume y_i ~ {}
let a = (1/n) sum_i y_i
let b = (1/n) sum_i y_i^2
"""


def typed(expression):
    return f"({sp.latex(expression)})"


def offers(statistic, moments):
    """Variances: the delta method's, and what the usual slips would give."""
    m1, m2, m3, m4 = moments
    slope = sp.Matrix([statistic.diff(a), statistic.diff(b)]).subs({a: m1, b: m2})
    spread = sp.Matrix([[m2 - m1**2, m3 - m1 * m2], [m3 - m1 * m2, m4 - m2**2]])
    right = (slope.T * spread * slope)[0]
    unsquared = abs(slope[0]) * spread[0, 0] + abs(slope[1]) * spread[1, 1]
    uncorrelated = slope[0] ** 2 * spread[0, 0] + slope[1] ** 2 * spread[1, 1]
    return {right, 2 * right + 1, unsquared, uncorrelated, spread[0, 0]}


@pytest.fixture(scope="module")
def means():
    rng = np.random.default_rng(7)
    draws = {law: draw(rng, (REPLICATIONS, N)) for law, (draw, _) in LAWS.items()}
    return {law: (y.mean(axis=1), (y**2.0).mean(axis=1)) for law, y in draws.items()}


@pytest.mark.parametrize(("law", "statistic"), list(product(LAWS, STATISTICS)), ids=str)
def test_an_accepted_limit_agrees_with_simulation(law, statistic, means):
    setting, moments = SETTING.format(law), LAWS[law][1]
    values = sp.lambdify((a, b), statistic)(*means[law])
    centre = statistic.subs({a: moments[0], b: moments[1]})

    def accepted(claim):
        return check_work(claim, setting, seconds=2).status == "proved"

    (limit,) = [x for x in (centre, centre + 1) if accepted(f"{typed(statistic)} ->p {typed(x)}")]
    scaled = np.sqrt(N) * (values - float(limit))
    claim = f"sqrt(n) ({typed(statistic)} - {typed(limit)}) ->d N"
    found = [x for x in offers(statistic, moments) if accepted(f"{claim}(0, {typed(x)})")]
    assert found
    for variance in map(float, found):
        # The bias is of order 1/√n, and a variance from 1,500 draws is good to about 4%.
        assert abs(scaled.mean()) < 0.2 * np.sqrt(variance) + 0.05
        assert scaled.var() == pytest.approx(variance, rel=0.2, abs=0.01)


def test_the_sandwich_that_is_accepted_is_the_one_that_ols_has():
    setting = """
    use regression
    assume Y = X beta + epsilon
    assume (x_i, epsilon_i) iid
    assume E[x_i epsilon_i] = 0
    let Q = E[x_i x_i']
    let S = E[epsilon_i^2 x_i x_i']
    assume Q is invertible
    """
    rng = np.random.default_rng(7)
    x = np.stack([np.ones((REPLICATIONS, 500)), rng.uniform(0, 2, (REPLICATIONS, 500))], axis=2)
    errors = rng.normal(size=(REPLICATIONS, 500, 1)) * x[..., 1:]
    scaled = np.sqrt(500) * np.linalg.solve(x.mT @ x, x.mT @ errors)[..., 0]
    Q, S = np.array([[1, 1], [1, 4 / 3]]), np.array([[4 / 3, 2], [2, 16 / 5]])
    G = np.linalg.inv(Q)
    candidates = {
        "Q^-1 S Q^-1": G @ S @ G,
        "S": S,
        "Q^-1 S": G @ S,
        "E[epsilon_i^2] Q^-1": 4 / 3 * G,
    }
    for text, variance in candidates.items():
        report = check_work(f"sqrt(n) (betahat - beta) ->d N(0, {text})", setting, seconds=1)
        assert bool(report) == np.allclose(np.cov(scaled.T), variance, rtol=0.15), text
