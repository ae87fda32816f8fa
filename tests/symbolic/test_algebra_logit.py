"""Logit and its relatives, for symbolic n and p."""

import numpy as np
import pytest
from scipy.special import expit

from lib.symbolic import (
    Derivation,
    check,
    define,
    define_indexed,
    dimensions,
    distributed,
    entries,
    evaluate,
    exp,
    indexed,
    indices,
    log,
    matrix,
    normal_cdf,
    normal_pdf,
    partial,
    product,
    total,
    vector,
)

n, p = dimensions("n p")
i, (k, l) = indices("i", n), indices("k l", p)
X, beta, Y = matrix("X", n, p), vector("beta", p), indexed("Y", n)
x, b = entries(X, "x"), entries(beta)
eta = x[i].T * beta
pi = define_indexed("pi", 1 / (1 + exp(-eta)), i)
ell = define(r"\ell", total(Y[i] * log(pi[i]) + (1 - Y[i]) * log(1 - pi[i]), i))
score = total(x[i] * (Y[i] - pi[i]), i)
information = total(x[i] * x[i].T * pi[i] * (1 - pi[i]), i)


def test_log_likelihood():
    mass = pi[i] ** Y[i] * (1 - pi[i]) ** (1 - Y[i])
    derivation = (
        Derivation(log(product(mass, i)))
        .step(total(log(mass), i), "the log of a product")
        .step(ell, "the log of a power")
        .step(total(Y[i] * log(pi[i] / (1 - pi[i])) + log(1 - pi[i]), i), "collect")
        .step(total(Y[i] * eta - log(1 + exp(eta)), i), "the log odds are linear")
    )
    assert derivation.general
    assert not derivation.assumed


def test_score():
    slope = pi[i] * (1 - pi[i]) * x[i, k]
    (
        Derivation(partial(pi[i], b[k]))
        .step(exp(-eta) / (1 + exp(-eta)) ** 2 * x[i, k], "the chain rule")
        .step(slope, "definition")
    )
    weight = Y[i] / pi[i] - (1 - Y[i]) / (1 - pi[i])
    (
        Derivation(partial(ell, b[k]))
        .step(total(weight * partial(pi[i], b[k]), i), "the chain rule")
        .step(total(weight * slope, i), "the slope of the link")
        .step(total(x[i, k] * (Y[i] - pi[i]), i), "cancel")
    )
    assert check(partial(ell, beta), score)
    assert check(partial(ell, beta), -score).status == "refuted"


def test_hessian():
    assert check(partial(ell, b[k], b[l]), -total(x[i, k] * x[i, l] * pi[i] * (1 - pi[i]), i))
    (
        Derivation(partial(ell, beta, beta.T))
        .step(partial(score, beta.T), "the score")
        .step(-total(x[i] * partial(pi[i], beta.T), i), "only the probability varies")
        .step(-information, "the slope of the link")
    )
    v = vector("v", p)
    assert check(-v.T * information * v, -total(pi[i] * (1 - pi[i]) * (x[i].T * v) ** 2, i))
    assert check(partial(score, beta.T), -total(x[i] * x[i].T * pi[i], i)).status == "refuted"


def test_information():
    model = distributed(Y[i], "Bernoulli", pi[i])
    assert check(model.E(score), 0)
    assert check(-model.E(partial(score, beta.T)), information)
    (
        Derivation(model.Var(score))
        .step(total(x[i] * x[i].T * model.Var(Y[i]), i), "independence")
        .step(information, "the variance of a Bernoulli")
    )


def test_poisson_regression():
    loglik = total(Y[i] * eta - exp(eta), i)
    assert check(partial(loglik, beta), total(x[i] * (Y[i] - exp(eta)), i))
    model = distributed(Y[i], "Poisson", exp(eta))
    assert check(model.Var(partial(loglik, beta)), -partial(loglik, beta, beta.T))


def test_probit():
    F, f = normal_cdf(eta), normal_pdf(eta)
    loglik = log(product(F ** Y[i] * normal_cdf(-eta) ** (1 - Y[i]), i))
    assert check(partial(loglik, b[k]), total(x[i, k] * f * (Y[i] - F) / (F * (1 - F)), i))
    assert check(partial(loglik, b[k]), total(x[i, k] * (Y[i] - F), i)).status == "refuted"


def test_on_data():
    rng = np.random.default_rng(0)
    design, coef, outcome = rng.normal(size=(1000, 6)), rng.normal(size=6), rng.random(1000) < 0.5
    data, fitted = {X: design, beta: coef, Y: outcome}, expit(design @ coef)
    hessian = -(design.T * fitted * (1 - fitted)) @ design
    assert evaluate(ell, data) == pytest.approx(np.log(np.where(outcome, fitted, 1 - fitted)).sum())
    assert evaluate(partial(ell, beta), data) == pytest.approx(design.T @ (outcome - fitted))
    assert evaluate(partial(ell, beta, beta.T), data) == pytest.approx(hessian, rel=1e-10)
