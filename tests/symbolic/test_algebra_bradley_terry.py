"""The Bradley-Terry model and its relatives, for symbolic J."""

import numpy as np
import pytest
from scipy.special import expit

from lib.symbolic import (
    Derivation,
    at,
    check,
    define,
    define_indexed,
    delta,
    dimensions,
    distributed,
    entrywise,
    evaluate,
    exp,
    indexed,
    indices,
    log,
    ones,
    partial,
    product,
    scalar,
    sqrt,
    total,
    written_out,
)

J = dimensions("J")
j, k, m = indices("j k m", J)
beta, W = indexed("beta", J), indexed("W", J, J)
theta = define_indexed("theta", exp(beta[j]), j)
pi = define_indexed("pi", theta[j] / (theta[j] + theta[k]), j, k)
N = define_indexed("N", W[j, k] + W[k, j], j, k)
w = define_indexed("w", N[j, k] * theta[j] * theta[k] / (theta[j] + theta[k]) ** 2, j, k)
pair = W[j, k] * beta[j] + W[k, j] * beta[k] - N[j, k] * log(theta[j] + theta[k])
ell = define(r"\ell", total(pair, j < k))
score = define_indexed("S", total(W[j, k] - N[j, k] * pi[j, k], k != j), j)
H = define_indexed("H", (1 - delta(j, k)) * w[j, k] - delta(j, k) * total(w[j, m], m != j), j, k)


def test_log_likelihood():
    derivation = (
        Derivation(log(product(pi[j, k] ** W[j, k] * pi[k, j] ** W[k, j], j < k)))
        .step(total(W[j, k] * log(pi[j, k]) + W[k, j] * log(pi[k, j]), j < k), "logs")
        .step(total(pair, j < k), "the log of a quotient")
    )
    assert derivation.general
    assert check(ell, total(W[j, k] * log(pi[j, k]), j, k != j))


def test_score():
    surplus = define_indexed("d", W[j, k] - N[j, k] * pi[j, k], j, k)
    (
        Derivation(partial(ell, beta[m]))
        .step(total(partial(pair, beta[m]), j < k), "term by term")
        .step(total(delta(j, m) * surplus[j, k] + delta(k, m) * surplus[k, j], j < k), "chain rule")
        .step(total(surplus[m, k], k != m), "each opponent appears once")
    )
    assert check(partial(ell, beta[j]), score[j])
    assert check(total(score[j], j), 0)
    assert check(partial(ell, beta[j]), total(W[j, k] - N[j, k] * pi[k, j], k != j)).counterexample


def test_hessian():
    (
        Derivation(partial(ell, beta[j], beta[k]), given=[j != k])
        .step(partial(score[j], beta[k]), "the score")
        .step(-N[j, k] * partial(pi[j, k], beta[k]), "only one term holds the other strength")
        .step(w[j, k], "the quotient rule")
    )
    (
        Derivation(partial(ell, beta[j], beta[j]))
        .step(-total(N[j, k] * partial(pi[j, k], beta[j]), k != j), "every term holds it")
        .step(-total(w[j, k], k != j), "the quotient rule")
    )
    tie = check(partial(score[j], beta[k]), w[j, k]).counterexample
    assert tie.values[j.expr] == tie.values[k.expr]
    assert check(partial(score[j], beta[k]), H[j, k])


def test_information_with_fixed_counts():
    games = indexed("n", J, J, symmetric=True)
    model = distributed(W[j, k], "mean", games[j, k] * pi[j, k])
    assert check(model.E(score[j]), 0)
    assert check(-model.E(H[j, k]), -games[j, k] * pi[j, k] * pi[k, j], given=[j != k])
    assert check(-model.E(H[j, j]), total(games[j, k] * pi[j, k] * pi[k, j], k != j))
    assert not check(model.Var(W[j, k]), 0)


def test_laplacian():
    v = indexed("v", J)
    assert check(total(H[j, k], k), 0)
    assert check(entrywise(H[j, k], j, k) * ones(J), 0)
    (
        Derivation(-total(v[j] * H[j, k] * v[k], j, k))
        .step(total(w[j, k] * (v[j] ** 2 - v[j] * v[k]), j, k != j), "diagonal and the rest")
        .step(total(w[j, k] * (v[j] - v[k]) ** 2, j < k), "pair each term with its mirror")
    )


def test_only_contrasts_matter():
    assert check(at(ell, beta[j], beta[j] + scalar("c")), ell)
    assert check(at(ell, beta[j], 2 * beta[j]), ell).status == "refuted"
    assert check(log(pi[j, k] / (1 - pi[j, k])), beta[j] - beta[k])
    assert check(pi[j, k], 1 / (1 + exp(-(beta[j] - beta[k]))))


def test_three_players_in_full():
    shown = written_out(entrywise(H[j, k], j, k), {J: 3})
    derived = written_out(entrywise(partial(ell, beta[j], beta[k]), j, k), {J: 3})
    verdict = check(derived, shown)
    assert verdict
    assert not verdict.general
    assert check(shown * ones(3), 0)
    assert "w_{12}" in shown.tex


def test_home_advantage():
    h = scalar("h")
    home = define_indexed("q", 1 / (1 + exp(beta[k] - beta[j] - h)), j, k)
    L = indexed("L", J, J)
    loglik = total(W[j, k] * log(home[j, k]) + L[j, k] * log(1 - home[j, k]), j, k != j)
    surplus = define_indexed("d", W[j, k] - (W[j, k] + L[j, k]) * home[j, k], j, k)
    assert check(partial(loglik, h), total(surplus[j, k], j, k != j))
    assert check(partial(loglik, beta[j]), total(surplus[j, k] - surplus[k, j], k != j))


def test_davidson_ties():
    nu, T = scalar("nu", positive=True), indexed("T", J, J, symmetric=True)
    tie = nu * sqrt(theta[j] * theta[k])
    D = theta[j] + theta[k] + tie
    wins = W[j, k] * log(theta[j] / D) + W[k, j] * log(theta[k] / D)
    loglik = total(wins + T[j, k] * log(tie / D), j < k)
    expected = (N[j, k] + T[j, k]) * (theta[j] + tie / 2) / D
    assert check(partial(loglik, beta[j]), total(W[j, k] + T[j, k] / 2 - expected, k != j))


def test_on_data():
    rng = np.random.default_rng(0)
    wins, strength = rng.poisson(2, size=(20, 20)), rng.normal(size=20)
    chance = expit(strength[:, None] - strength)
    weights = (wins + wins.T) * chance * chance.T
    hessian = entrywise(partial(ell, beta[j], beta[k]), j, k)
    expected = weights - np.diag(weights.sum(axis=1))
    assert evaluate(hessian, {W: wins, beta: strength}) == pytest.approx(expected)
