"""Logit, its predictions and marginal effects, and its refusal of separated data."""

from functools import partial

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from glum import GeneralizedLinearRegressor
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import lib
from tests.benchmarks.data import as_frame, regression
from tests.benchmarks.measure import Race

N = 1_000_000
AGREEMENT = 2e-4  # the peers iterate only as long as about four digits need


def ours(*data):
    fit = lib.logit(*data)
    return fit.coef, fit.se


def statsmodels(y, X):
    fit = sm.Logit(y, X, check_rank=False, hasconst=True).fit(disp=False)
    return fit.params, fit.bse


def statsmodels_formula(formula, frame):
    fit = smf.logit(formula, frame, check_rank=False, hasconst=True).fit(disp=False)
    return fit.params, fit.bse


def scikit_learn(y, X, solver, tol):
    """Estimates only: it has no standard errors."""
    return LogisticRegression(C=np.inf, solver=solver, tol=tol, fit_intercept=False).fit(X, y).coef_


def with_errors(estimate, X):
    """A peer's estimates, and the standard errors that its user would add in NumPy."""
    coef = estimate().ravel()
    chance = expit(X @ coef)
    root = X * np.sqrt(chance * (1 - chance))[:, None]
    return coef, np.sqrt(np.linalg.inv(root.T @ root).diagonal())


def glum(*data, **options):
    """Estimates only: its standard errors cost extra."""
    model = GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=1e-4, **options)
    model.fit(*data)
    return np.append(model.intercept_, model.coef_) if model.fit_intercept else model.coef_


def large(n, p, at_least=None):
    X, _, y = regression(n, p)
    peers = {
        "statsmodels": partial(statsmodels, y, X),
        "scikit-learn (lbfgs)": partial(scikit_learn, y, X, "lbfgs", 1e-5 if p < 100 else 1e-6),
        "scikit-learn (newton-cholesky)": partial(scikit_learn, y, X, "newton-cholesky", 1e-4),
        "glum": partial(glum, X, y, fit_intercept=False),
    }
    peers["scikit-learn (lbfgs) with errors"] = partial(
        with_errors, peers["scikit-learn (lbfgs)"], X
    )
    return Race(partial(ours, y, X), peers, at_least, AGREEMENT, X.nbytes)


def large_formula():
    X, _, y = regression(N, 20)
    formula, frame = as_frame(y, X)
    peers = {
        "statsmodels": partial(statsmodels_formula, formula, frame),
        "glum": partial(glum, frame, formula=formula),
    }
    return Race(partial(ours, formula, frame), peers, 2, AGREEMENT, X.nbytes)


def small(by_formula):
    X, _, y = regression(200, 5)
    fit, data = (statsmodels_formula, as_frame(y, X)) if by_formula else (statsmodels, (y, X))
    return Race(partial(ours, *data), {"statsmodels": partial(fit, *data)}, 1.5)


def ten_times():
    X, _, y = regression(10 * N, 20)
    return Race(partial(ours, y, X), input_bytes=X.nbytes)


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


CASES = {
    "logit": ("Logit, 1,000,000 x 20, arrays", partial(large, N, 20, 2)),
    "logit-formula": ("Logit, 1,000,000 x 20, formula", large_formula),
    "logit-small": ("Logit, 200 x 5, arrays", partial(small, False)),
    "logit-small-formula": ("Logit, 200 x 5, formula", partial(small, True)),
    "logit-medium": ("Logit, 100,000 x 50", partial(large, 100_000, 50)),
    "logit-wide": ("Logit, 30,000 x 300", partial(large, 30_000, 300)),
    "logit-tenfold": ("Logit, 10,000,000 x 20", ten_times),
    "logit-predict": ("Logit predictions with intervals, 1,000,000 x 20", predict),
    "effects": ("Marginal effects, 100,000 x 20", marginal_effects),
    "effects-squares": ("Marginal effects with a square, 1,000,000 x 21", effects_through_squares),
    "separation": ("Refusing quasi-separation, 1,000,000 x 20", separation),
}
