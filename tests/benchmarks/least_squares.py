"""Least squares, FWL, the projections and prediction."""

from functools import partial

import numpy as np
import pyfixest as pf
import statsmodels.api as sm
import statsmodels.formula.api as smf

import lib
from tests.benchmarks.data import as_frame, clusters, named, regression
from tests.benchmarks.measure import Race

N = 1_000_000


def ours(*data, **options):
    fit = lib.ols(*data, **options)
    return fit.coef, fit.se


def statsmodels(y, X, **options):
    fit = sm.OLS(y, X, hasconst=True).fit(**options)
    return fit.params, fit.bse


def statsmodels_formula(formula, frame, **options):
    fit = smf.ols(formula, frame, hasconst=True).fit(**options)
    return fit.params, fit.bse


def pyfixest(formula, frame, vcov, weights=None):
    fit = pf.feols(formula, frame, vcov=vcov, weights=weights, copy_data=False, lean=True)
    return fit.coef(), fit.se()


def both_methods(fit, *data, **options):
    """statsmodels by its default pseudo-inverse, and by QR."""
    return {f"statsmodels ({m})": partial(fit, *data, method=m, **options) for m in ("pinv", "qr")}


def hc3(n, p, at_least=None, by_formula=False):
    X, y, _ = regression(n, p)
    table = as_frame(y, X)
    fit, data = (statsmodels_formula, table) if by_formula else (statsmodels, (y, X))
    peers = both_methods(fit, *data, cov_type="HC3")

    def pyfixest_hc3():  # it has no interface for arrays, and multiplies HC3 by n/(n - p)
        coef, se = pyfixest(*table, "HC3")
        return coef, se * np.sqrt((n - p) / n)

    peers["pyfixest"] = pyfixest_hc3
    return Race(partial(ours, *data, cov="HC3"), peers, at_least, input_bytes=X.nbytes)


def cr1(by_formula):
    X, y, _ = regression(N, 20)
    formula, frame = as_frame(y, X)
    frame["firm"] = firm = clusters(N, 1000)
    fit, data = (statsmodels_formula, (formula, frame)) if by_formula else (statsmodels, (y, X))
    peers = both_methods(fit, *data, cov_type="cluster", cov_kwds={"groups": firm})
    peers["pyfixest"] = partial(pyfixest, formula, frame, {"CRV1": "firm"})
    work = partial(ours, *data, cov="CR1", cluster="firm" if by_formula else firm)
    return Race(work, peers, 1.5, input_bytes=X.nbytes)


def small(by_formula):
    X, y, _ = regression(200, 5)
    fit, data = (statsmodels_formula, as_frame(y, X)) if by_formula else (statsmodels, (y, X))
    return Race(partial(ours, *data), both_methods(fit, *data), 1)


def small_clustered():
    X, y, _ = regression(200, 5)
    firm = clusters(200, 20)
    peers = both_methods(statsmodels, y, X, cov_type="cluster", cov_kwds={"groups": firm})
    return Race(partial(ours, y, X, cov="CR1", cluster=firm), peers)


def year(n, p):
    """A column that is far from zero nearly repeats the intercept, which takes the careful path."""
    X, y, _ = regression(n, p)
    X[:, 1] = np.round(2000 + 10 * X[:, 1])
    peers = both_methods(statsmodels, y, X)
    if n < N:
        return Race(partial(ours, y, X), peers)
    peers["pyfixest"] = partial(pyfixest, *as_frame(y, X), "iid")
    return Race(partial(ours, y, X), peers, input_bytes=X.nbytes)


def dummies():
    """The category has no effect, so some of its coefficients are close to zero."""
    X, y, _ = regression(300_000, 3)
    formula, frame = as_frame(y, X)
    frame["state"] = named(clusters(len(y), 50))
    data = f"{formula} + state", frame
    peers = both_methods(statsmodels_formula, *data) | {"pyfixest": partial(pyfixest, *data, "iid")}
    return Race(partial(ours, *data), peers, read=lambda fit: tuple(s.sort_index() for s in fit))


def weighted():
    X, y, _ = regression(N, 20)
    formula, frame = as_frame(y, X)
    frame["w"] = w = np.exp(-0.6 * X[:, 1])

    def wls():
        fit = sm.WLS(y, X, w, hasconst=True).fit(method="qr")
        return fit.params, fit.bse

    peers = {"statsmodels (qr)": wls, "pyfixest": partial(pyfixest, formula, frame, "iid", "w")}
    return Race(partial(ours, y, X, weights=w), peers, 2, input_bytes=X.nbytes)


def stacked():
    X, y, _ = regression(5000, 100, 3)

    def loop():
        return tuple(zip(*map(statsmodels, y, X), strict=True))

    return Race(partial(ours, y, X), {"statsmodels loop": loop}, 20)


def many_rows():
    X, y, _ = regression(5 * N, 20)
    return Race(partial(ours, y, X, cov="HC3"), input_bytes=X.nbytes)


def cr2(n, p, count):
    """No peer has CR2. The p-values need its degrees of freedom."""
    X, y, _ = regression(n, p)
    firm = clusters(n, count)
    return Race(lambda: lib.ols(y, X, cluster=firm).pvalues, input_bytes=X.nbytes)


def fwl(n, p):
    X, y, _ = regression(n, p)
    X1, X2 = X[:, -2:].copy(), X[:, :-2].copy()

    def partialled():
        fit = lib.fwl(y, X1, X2)
        return fit.coef, fit.se

    def full():
        return tuple(part[-2:] for part in statsmodels(y, X, method="qr"))

    return Race(
        partialled, {"statsmodels (full fit)": full}, input_bytes=X.nbytes if n == N else None
    )


def projection(operator):
    X, y, _ = regression(N, 20)

    def lstsq():
        fitted = X @ np.linalg.lstsq(X, y)[0]
        return fitted if operator is lib.projector else y - fitted

    return Race(lambda: operator(X) @ y, {"NumPy lstsq": lstsq}, input_bytes=X.nbytes)


def predict(with_intervals):
    X, y, _ = regression(N, 20)
    fit, peer = lib.ols(y[:10_000], X[:10_000]), sm.OLS(y[:10_000], X[:10_000]).fit()
    if not with_intervals:
        return Race(lambda: fit.predict(X).coef, {"statsmodels": partial(peer.predict, X)})
    peers = {"statsmodels": lambda: peer.get_prediction(X).conf_int()}
    return Race(lambda: fit.predict(X).conf_int(), peers)


CASES = {
    "ols-hc3": ("OLS with HC3, 1,000,000 x 20, arrays", partial(hc3, N, 20, 3)),
    "ols-hc3-formula": ("OLS with HC3, 1,000,000 x 20, formula", partial(hc3, N, 20, 2, True)),
    "ols-cr1": ("OLS with CR1, 1,000,000 x 20, arrays", partial(cr1, False)),
    "ols-cr1-formula": ("OLS with CR1, 1,000,000 x 20, formula", partial(cr1, True)),
    "ols-small": ("OLS, 200 x 5, arrays", partial(small, False)),
    "ols-small-formula": ("OLS, 200 x 5, formula", partial(small, True)),
    "ols-small-cr1": ("OLS with CR1, 200 x 5, arrays", small_clustered),
    "ols-year": ("OLS with a year column, 1,000,000 x 20", partial(year, N, 20)),
    "ols-small-year": ("OLS with a year column, 200 x 5", partial(year, 200, 5)),
    "ols-dummies": ("OLS with 50 categories, 300,000 rows, formula", dummies),
    "ols-weighted": ("Weighted least squares, 1,000,000 x 20", weighted),
    "ols-stacked": ("5,000 stacked regressions of 100 x 3", stacked),
    "ols-wide": ("OLS with HC3, 30,000 x 300", partial(hc3, 30_000, 300)),
    "ols-fivefold": ("OLS with HC3, 5,000,000 x 20", many_rows),
    "ols-cr2": ("CR2 p-values, 1,000,000 x 20, 1,000 clusters", partial(cr2, N, 20, 1000)),
    "ols-cr2-wide": ("CR2 p-values, 30,000 x 300, 500 clusters", partial(cr2, 30_000, 300, 500)),
    "fwl": ("FWL, 1,000,000 x (2 + 18)", partial(fwl, N, 20)),
    "fwl-small": ("FWL, 200 x (2 + 3)", partial(fwl, 200, 5)),
    "projector": ("P @ y, 1,000,000 x 20", partial(projection, lib.projector)),
    "annihilator": ("M @ y, 1,000,000 x 20", partial(projection, lib.annihilator)),
    "ols-predict": ("OLS predictions with intervals, 1,000,000 x 20", partial(predict, True)),
    "ols-predict-point": ("OLS predictions alone, 1,000,000 x 20", partial(predict, False)),
}
