"""Hard designs, against the exact rational solution for the same float64 inputs."""

from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest

from lib import ols
from lib.errors import InputError
from lib.estimators.fwl import fwl

rational = np.vectorize(Fraction, otypes=[object])


def inverse(A):
    p = len(A)
    work = np.hstack([A, rational(np.eye(p))])
    for j in range(p):
        work[j] /= work[j, j]
        for i in set(range(p)) - {j}:
            work[i] -= work[i, j] * work[j]
    return work[:, p:]


def exact_fit(y, X):
    y, X = rational(y), rational(X)
    n, p = X.shape
    bread = inverse(X.T @ X)
    pull = X @ bread
    coef = y @ pull
    e, h = y - X @ coef, (pull * X).sum(axis=1)
    s2 = e @ e / (n - p)
    sums = (pull * e[:, None]).reshape(6, -1, p).sum(axis=1)
    # Each term is rounded once and none is negative, so these sums are accurate.
    terms = ((pull * e[:, None]).astype(float)) ** 2
    gap = (1 - h).astype(float)[:, None]
    variances = {
        "classical": (s2 * bread.diagonal()).astype(float),
        "HC0": terms.sum(axis=0),
        "HC2": (terms / gap).sum(axis=0),
        "HC3": (terms / gap**2).sum(axis=0),
        "CR1": (sums.astype(float) ** 2).sum(axis=0) * 6 / 5 * (n - 1) / (n - p),
    }
    return coef, e.astype(float), variances, s2 * bread


def assert_exact(actual, coef, variances):
    """Right to 12 digits or, when a coefficient is lost in its noise, to 1e-19 standard errors."""
    k = len(actual)
    expected, se = coef[:k].astype(float), np.sqrt(variances["classical"][:k])
    np.testing.assert_array_less(abs(actual - expected), 2e-13 * abs(expected) + 1e-19 * se)


def designs():
    rng = np.random.default_rng(0)
    n = 24
    year, z = np.arange(1990.0, 1990 + n), rng.normal(size=(n, 3))
    yield "plain", np.column_stack([np.ones(n), z])
    yield "year", np.column_stack([np.ones(n), year, z[:, 0]])
    yield "cubic in year", year[:, None] ** np.arange(4)
    yield "degree 8", np.linspace(-9, -3, n)[:, None] ** np.arange(9)
    yield "timestamp", np.column_stack([np.ones(n), 1.7e9 + z[:, 0], z[:, 1]])
    yield "hidden third", np.column_stack([z[:, :2], z[:, 0] + 1e-6 * z[:, 1] + 1e-10 * z[:, 2]])
    yield "far outlier", np.column_stack([np.ones(n), [*z[1:, 0], 1e5]])
    for condition in (1e2, 1e6, 1e10):
        U, V = np.linalg.qr(rng.normal(size=(n, 4))).Q, np.linalg.qr(rng.normal(size=(4, 4))).Q
        yield f"condition {condition:g}", U * np.geomspace(1, 1 / condition, 4) @ V


DESIGNS = dict(designs())


def outcome(X, noise):
    rng = np.random.default_rng(1)
    signal = X @ (rng.normal(size=X.shape[1]) / np.abs(X).max(axis=0))
    errors = rng.normal(size=len(X))
    if noise > 1:  # large residuals that leave the coefficients small
        errors = ols(errors, X).resid.to_numpy()
    return signal + noise * errors


@pytest.mark.parametrize("noise", [1e-13, 1.0, 1e8])
@pytest.mark.parametrize("name", DESIGNS)
def test_coefficients_and_every_standard_error_keep_their_digits(name, noise):
    X = DESIGNS[name]
    y = outcome(X, noise)
    coef, resid, variances, _ = exact_fit(y, X)
    for cov, expected in variances.items():
        options = {"cov": cov, "cluster": np.arange(24) // 4 if cov == "CR1" else None}
        fit, partial = ols(y, X, **options), fwl(y, X[:, :1], X[:, 1:], **options)
        tolerance = 1e-10 if name == "far outlier" and cov != "classical" else 1e-12
        assert_exact(fit.coef, coef, variances)
        np.testing.assert_allclose(fit.se, np.sqrt(expected), rtol=tolerance)
        assert_exact(partial.coef, coef, variances)
        np.testing.assert_allclose(partial.se, np.sqrt(expected[0]), rtol=tolerance)
    np.testing.assert_allclose(fit.resid, resid, rtol=0, atol=1e-12 * np.abs(resid).max())


@pytest.mark.parametrize("name", ["cubic in year", "degree 8", "condition 1e+10"])
def test_predictions_and_joint_tests_survive_ill_conditioning(name):
    X = DESIGNS[name]
    y = outcome(X, 1.0)
    coef, _, _, V = exact_fit(y, X)
    fit, new = ols(y, X), rational(X[:3])
    predicted = fit.predict(X[:3])
    np.testing.assert_allclose(predicted.coef, (new @ coef).astype(float), rtol=1e-12)
    np.testing.assert_allclose(predicted.vcov, (new @ V @ new.T).astype(float), rtol=1e-11)
    F = coef[1:] @ inverse(V[1:, 1:]) @ coef[1:] / (len(coef) - 1)
    assert fit.wald(np.eye(len(coef))[1:]).statistic == pytest.approx(float(F), rel=1e-5)


def test_many_blocks_of_rows_are_refined_as_one():
    X = DESIGNS["cubic in year"]
    y = outcome(X, 1e-13)
    fit = ols(np.tile(y, 1000), np.tile(X, (1000, 1)))
    np.testing.assert_allclose(fit.coef, exact_fit(y, X)[0].astype(float), rtol=1e-13)


@pytest.mark.parametrize("cov", ["classical", "HC3", "CR1", "CR2"])
@pytest.mark.parametrize("coef", [[3, 0, -2], [0, 0, 0], [7, 0, 0]])
def test_a_perfect_fit_has_exact_zeros_and_no_tests(coef, cov):
    X = np.arange(1990.0, 2002)[:, None] ** np.arange(3)
    fit = ols(X @ coef, X, cov=cov, cluster=np.arange(12) % 4 if "CR" in cov else None)
    assert fit.coef.tolist() == coef
    assert not fit.resid.any()
    assert not fit.se.any()
    assert fit.pvalues.isna().all()
    assert "perfect" in str(fit)


def test_a_stack_refines_just_the_replications_that_need_it():
    X = np.stack([DESIGNS["plain"], DESIGNS["cubic in year"], DESIGNS["plain"]])
    y = np.stack([outcome(x, noise) for x, noise in zip(X, [1, 1e8, 1e-13], strict=True)])
    fit = ols(y, X, cov="HC3")
    for rep in range(3):
        coef, _, variances, _ = exact_fit(y[rep], X[rep])
        assert_exact(fit.coef[rep], coef, variances)
        np.testing.assert_allclose(fit.se[rep], np.sqrt(variances["HC3"]), rtol=1e-12)


@pytest.mark.parametrize("stacked", [False, True])
def test_a_huge_y_is_fitted_or_refused_but_never_overflows(stacked):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 3)), rng.normal(size=(2, 200) if stacked else 200)
    plain, huge = ols(y, X), ols(y * 1e300, X)
    np.testing.assert_allclose(huge.coef / 1e300, plain.coef, rtol=1e-12)
    np.testing.assert_allclose(huge.se / 1e300, plain.se, rtol=1e-12)
    for y_unit, x_unit in [(1e306, 1), (1e307, 1), (1e290, 1e40), (1e290, 1e-40)]:
        with suppress(InputError):
            fit = ols(y * y_unit, X * x_unit)
            np.testing.assert_allclose(fit.coef / y_unit * x_unit, plain.coef, rtol=1e-12)
            np.testing.assert_allclose(fit.se / y_unit * x_unit, plain.se, rtol=1e-12)
    with pytest.raises(InputError, match="less extreme units"):
        ols(y * 1e290, X * 1e-40)


@pytest.mark.parametrize("name", ["plain", "year", "cubic in year"])
@pytest.mark.parametrize("noise", [1e-13, 1e-5, 1.0, 1e3, 1e5, 1e8])
def test_a_large_design_keeps_eight_digits_however_much_cancels(name, noise):
    X = DESIGNS[name]
    y = outcome(X, noise)
    fit = ols(np.tile(y, 2000), np.tile(X, (2000, 1)))
    exact = exact_fit(y, X)[0].astype(float)
    np.testing.assert_array_less(abs(fit.coef - exact), 1e-8 * abs(exact) + 1e-15 * fit.se)
