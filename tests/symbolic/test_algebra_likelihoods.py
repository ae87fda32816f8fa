"""Likelihoods, scores and information for independent observations, for symbolic n."""

import pytest
import sympy as sp

from lib.symbolic import (
    Derivation,
    StepError,
    at,
    check,
    define,
    density,
    dimensions,
    distributed,
    entries,
    exp,
    factorial,
    indexed,
    indices,
    integral,
    log,
    matrix,
    partial,
    probability,
    product,
    regularity,
    scalar,
    scalars,
    sqrt,
    total,
    vector,
)

n = dimensions("n")
i = indices("i", n)
y = indexed("y", n, nonnegative=True)
z = indexed("z", n)
ybar, zbar = define(r"\bar y", total(y[i], i) / n), define(r"\bar z", total(z[i], i) / n)
p, mu = probability("p"), scalar("mu")
lam, sigma, theta = scalars("lambda sigma theta", positive=True)
two_pi = 2 * sp.pi


def normal_density(outcome, mean):
    return exp(-((outcome - mean) ** 2) / (2 * sigma**2)) / sqrt(two_pi * sigma**2)


# The parameter, one density, its logarithm, the score, the estimate, the model, and I_1.
FAMILIES = {
    "Bernoulli": (
        p, p ** y[i] * (1 - p) ** (1 - y[i]), y[i] * log(p) + (1 - y[i]) * log(1 - p),
        n * ybar / p - n * (1 - ybar) / (1 - p), ybar,
        distributed(y[i], "Bernoulli", p), 1 / (p * (1 - p)),
    ),
    "Poisson": (
        lam, lam ** y[i] * exp(-lam) / factorial(y[i]),
        y[i] * log(lam) - lam - log(factorial(y[i])),
        n * ybar / lam - n, ybar, distributed(y[i], "Poisson", lam), 1 / lam,
    ),
    "normal": (
        mu, normal_density(z[i], mu),
        -log(two_pi * sigma**2) / 2 - (z[i] - mu) ** 2 / (2 * sigma**2),
        n * (zbar - mu) / sigma**2, zbar, distributed(z[i], "normal", mu, sigma**2), 1 / sigma**2,
    ),
    "exponential": (
        lam, lam * exp(-lam * y[i]), log(lam) - lam * y[i],
        n / lam - n * ybar, 1 / ybar, distributed(y[i], "exponential", lam), 1 / lam**2,
    ),
}  # fmt: skip


@pytest.mark.parametrize("family", FAMILIES)
def test_score_and_estimate(family):
    parameter, f, log_f, score, estimate, _, _ = FAMILIES[family]
    ell = define(r"\ell", log(product(f, i)))
    loglik = (
        Derivation(ell)
        .step(total(log(f), i), "the log of a product")
        .step(total(log_f, i), "the log of each density")
    )
    assert loglik.general
    (
        Derivation(partial(ell, parameter))
        .step(total(partial(log_f, parameter), i), "differentiate term by term")
        .step(score, "collect the terms")
    )
    assert check(at(partial(ell, parameter), parameter, estimate), 0)
    assert check(at(score, parameter, estimate / 2), 0).status == "refuted"


@pytest.mark.parametrize("family", FAMILIES)
def test_information_equality(family):
    parameter, _, log_f, _, _, model, information = FAMILIES[family]
    one, score = partial(log_f, parameter), partial(total(log_f, i), parameter)
    assert check(model.E(score), 0)
    assert check(model.E(one**2), information)
    whole_sample = (
        Derivation(model.E(score**2))
        .step(total(model.E(one**2), i), "independence removes the cross terms")
        .step(n * information, "identical distributions")
        .step(-model.E(partial(score, parameter)), "the information equality")
    )
    assert "independently" in repr(whole_sample)
    assert check(model.E(score**2), information).status == "refuted"


def test_normal_information_for_both_parameters():
    Y = scalar("Y")
    model, log_f = distributed(Y, "normal", mu, sigma**2), log(normal_density(Y, mu))
    information = {
        (mu, mu): 1 / sigma**2,
        (mu, sigma**2): 0,
        (sigma**2, sigma**2): 1 / (2 * sigma**4),
    }
    for (a, b), value in information.items():
        assert check(model.E(partial(log_f, b)), 0)
        assert check(model.E(partial(log_f, a) * partial(log_f, b)), value)
        assert check(-model.E(partial(log_f, a, b)), value)


def test_uniform_breaks_both_identities():
    model, log_f = distributed(scalar("Y"), "uniform", 0, theta), log(1 / theta)
    score = partial(log_f, theta)
    assert check(model.E(score), 0).status == "refuted"
    assert check(model.E(score), -1 / theta)
    assert check(model.E(score**2), -model.E(partial(score, theta))).status == "refuted"


def test_misspecification_breaks_the_equality():
    Y = scalar("Y")
    truth, log_f = distributed(Y, "finite", {0: 1 / 2, 4: 1 / 2}), Y * log(lam) - lam
    assert check(at(truth.E(partial(log_f, lam)), lam, 2), 0)
    outer = at(truth.E(partial(log_f, lam) ** 2), lam, 2)
    found = check(outer, at(-truth.E(partial(log_f, lam, lam)), lam, 2)).counterexample
    assert (found.lhs, found.rhs) == (1, sp.Rational(1, 2))


def test_general_argument_needs_regularity():
    Y, t = scalars("y theta")
    f = density("f", Y, t)

    def mean_of_score(given):
        return (
            Derivation(integral(partial(log(f), t) * f, Y), given=given)
            .step(integral(partial(f, t) / f * f, Y), "the chain rule")
            .step(integral(partial(f, t), Y), "cancel")
            .step(partial(integral(f, Y), t), "exchange derivative and integral")
            .step(partial(1, t), "a density integrates to one")
            .step(0, "a constant")
        )

    assert "regularity" in repr(mean_of_score([regularity()]))
    with pytest.raises(StepError, match="neither proved nor refuted"):
        mean_of_score([])
    score = partial(log(f), t)
    assert check(partial(log(f), t, t), partial(f, t, t) / f - score**2)
    (
        Derivation(integral(partial(log(f), t, t) * f, Y), given=[regularity()])
        .step(integral((partial(f, t, t) / f - score**2) * f, Y), "the quotient rule")
        .step(integral(partial(f, t, t), Y) - integral(score**2 * f, Y), "split")
        .step(partial(integral(f, Y), t, t) - integral(score**2 * f, Y), "exchange")
        .step(-integral(score**2 * f, Y), "a density integrates to one")
    )
    assert check(integral(score**2 * f, Y), 0, given=[regularity()]).status == "refuted"


def test_gaussian_regression():
    width = dimensions("p")
    X, Y, beta = matrix("X", n, width), vector("Y", n), vector("beta", width)
    x, k = entries(X, "x"), indices("k", width)
    outcome, fit = entries(Y)[i], x[i].T * beta
    squares = (Y - X * beta).T * (Y - X * beta)
    ell = define(r"\ell", log(product(normal_density(outcome, fit), i)))
    (
        Derivation(ell)
        .step(total(-log(two_pi * sigma**2) / 2 - (outcome - fit) ** 2 / (2 * sigma**2), i), "logs")
        .step(-n / 2 * log(two_pi * sigma**2) - squares / (2 * sigma**2), "the sum of squares")
    )
    assert check(partial(ell, entries(beta)[k]), total(x[i, k] * (outcome - fit), i) / sigma**2)
    assert check(partial(ell, beta), X.T * (Y - X * beta) / sigma**2)
    assert check(partial(ell, sigma**2), -n / (2 * sigma**2) + squares / (2 * sigma**4))
    assert check(at(partial(ell, sigma**2), sigma, sqrt(squares / n)), 0)
