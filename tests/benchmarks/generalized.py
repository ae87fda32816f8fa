"""Logit, probit and Poisson, with predictions, marginal effects and the refusal of separation."""

from functools import partial

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from glum import GeneralizedLinearRegressor
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, PoissonRegressor

import lib
from tests.benchmarks.data import as_frame, counts, regression
from tests.benchmarks.measure import Race

N = 1_000_000
AGREEMENT = 2e-4  # the peers iterate only as long as about four digits need


def ours(model, *data):
    fit = getattr(lib, model)(*data)
    return fit.coef, fit.se


def statsmodels(model, y, X):
    fit = getattr(sm, model.title())(y, X, check_rank=False, hasconst=True).fit(disp=False)
    bse = fit.bse  # its probit's come from the observed information, so they are not compared
    return (fit.params,) if model == "probit" else (fit.params, bse)


def statsmodels_formula(model, formula, frame):
    fit = getattr(smf, model)(formula, frame, check_rank=False, hasconst=True).fit(disp=False)
    return fit.params, fit.bse


def scikit_learn(model, y, X, solver, tol):
    """Estimates only: it has no standard errors."""
    options = {"solver": solver, "tol": tol, "fit_intercept": False}
    if model == "logit":
        return LogisticRegression(C=np.inf, **options).fit(X, y).coef_.ravel()
    return PoissonRegressor(alpha=0, **options).fit(X, y).coef_


def loosest(fit, answer):
    """The peer at the loosest tolerance at which it agrees with us."""
    for tol in 10.0 ** -np.arange(3, 9):
        if np.abs(fit(tol) - answer).max() <= AGREEMENT * np.abs(answer).max():
            break
    return partial(fit, tol)


def with_errors(model, estimate, X):
    """A peer's estimates, and the standard errors that its user would add in NumPy."""
    coef = estimate()
    mean = (expit if model == "logit" else np.exp)(X @ coef)
    root = X * np.sqrt(mean * (1 - mean) if model == "logit" else mean)[:, None]
    return coef, np.sqrt(np.linalg.inv(root.T @ root).diagonal())


def glum(model, *data, **options):
    """Estimates only: its standard errors cost extra."""
    family = {"logit": "binomial"}.get(model, model)
    peer = GeneralizedLinearRegressor(family=family, alpha=0, gradient_tol=1e-4, **options)
    peer.fit(*data)
    return np.append(peer.intercept_, peer.coef_) if peer.fit_intercept else peer.coef_


def sample(model, n, p):
    X, _, y = regression(n, p)
    return counts(X) if model == "poisson" else y, X


def large(model, n, p, at_least=2):
    y, X = sample(model, n, p)
    peers = {"statsmodels": partial(statsmodels, model, y, X)}
    if model != "probit":  # which no other peer has
        answer = ours(model, y, X)[0]
        for solver in ("lbfgs", "newton-cholesky"):
            fit = loosest(partial(scikit_learn, model, y, X, solver), answer)
            peers[f"scikit-learn ({solver})"] = fit
        lbfgs = peers["scikit-learn (lbfgs)"]
        peers["scikit-learn (lbfgs) with errors"] = partial(with_errors, model, lbfgs, X)
        peers["glum"] = partial(glum, model, X, y, fit_intercept=False)
    memory = X.nbytes if (n, p) == (N, 20) else None
    return Race(partial(ours, model, y, X), peers, at_least, AGREEMENT, memory)


def large_formula():
    y, X = sample("logit", N, 20)
    formula, frame = as_frame(y, X)
    peers = {
        "statsmodels": partial(statsmodels_formula, "logit", formula, frame),
        "glum": partial(glum, "logit", frame, formula=formula),
    }
    return Race(partial(ours, "logit", formula, frame), peers, 2, AGREEMENT, X.nbytes)


def small(model, by_formula=False):
    data = sample(model, 200, 5)
    fit, data = (statsmodels_formula, as_frame(*data)) if by_formula else (statsmodels, data)
    return Race(partial(ours, model, *data), {"statsmodels": partial(fit, model, *data)}, 1)


def predict():
    X, _, y = regression(N, 20)
    fit, peer = lib.logit(y[:10_000], X[:10_000]), sm.Logit(y[:10_000], X[:10_000]).fit(disp=False)
    peers = {"statsmodels": lambda: peer.get_prediction(X).conf_int()}
    return Race(lambda: fit.predict(X).conf_int(), peers)


def effects(fit):
    found = fit.marginal_effects()
    return found.coef, found.se


def marginal_effects():
    X, _, y = regression(N // 10, 20)  # statsmodels holds n x p x p numbers
    peer = sm.Logit(y, X).fit(disp=False)

    def margeff():
        found = peer.get_margeff()
        return found.margeff, found.margeff_se

    return Race(partial(effects, lib.logit(y, X)), {"statsmodels": margeff}, tolerance=1e-6)


def effects_through_squares():
    """No peer follows a variable through the terms that use it."""
    X, _, y = regression(N, 20)
    formula, frame = as_frame(y, X)
    return Race(partial(effects, lib.logit(f"{formula} + I(x1**2)", frame)))


def separation():
    """No peer refuses quasi-separation."""
    X, _, y = regression(N, 20)
    X[:, -1] = y * (X[:, -1] > 2)

    def refusal():
        try:
            lib.logit(y, X)
        except lib.NoMaximumError:
            return
        raise SystemExit("Separated data were fitted.")

    return Race(refusal, input_bytes=X.nbytes)


def sizes(model):
    """The corners of the range that matters, its middle, and a small fit."""
    shapes = [(N, 20), (100_000, 10), (100_000, 50), (N, 10), (N, 50)]
    cases = {
        f"{model}-{n}x{p}": (f"{model.title()}, {n:,} x {p}", partial(large, model, n, p))
        for n, p in shapes
    }
    return cases | {f"{model}-small": (f"{model.title()}, 200 x 5", partial(small, model))}


CASES = {
    **sizes("logit"),
    "logit-formula": ("Logit, 1,000,000 x 20, formula", large_formula),
    "logit-small-formula": ("Logit, 200 x 5, formula", partial(small, "logit", True)),
    "logit-wide": ("Logit, 30,000 x 300", partial(large, "logit", 30_000, 300, None)),
    **sizes("probit"),
    **sizes("poisson"),
    "logit-predict": ("Logit predictions with intervals, 1,000,000 x 20", predict),
    "effects": ("Marginal effects, 100,000 x 20", marginal_effects),
    "effects-squares": ("Marginal effects with a square, 1,000,000 x 21", effects_through_squares),
    "separation": ("Refusing quasi-separation, 1,000,000 x 20", separation),
}
