import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from lib import datasets, lr_test, ols
from lib.errors import InputError
from lib.estimators.covariance import COVARIANCES
from lib.estimators.fwl import fwl

quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)
cases = given(seed=st.integers(0, 10**6), cov=st.sampled_from(COVARIANCES))


def sample(seed, cov="classical", stack=()):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(20, 40), rng.integers(2, 5)
    X = rng.normal(size=(*stack, n, p)) + rng.choice([0, 2000], size=p)
    X[..., -1] = 1
    clusters = rng.permutation(n) % rng.integers(4, 12) if "CR" in cov else None
    return rng, rng.normal(size=(*stack, n)), X, clusters


def summary(fit):
    return np.stack([fit.coef, fit.se, fit.pvalues], axis=-1)


def test_the_fit_matches_the_textbook_formulas():
    rng = np.random.default_rng(0)
    X, y = np.column_stack([np.ones(20), rng.normal(size=(20, 2))]), rng.normal(size=20)
    bread = np.linalg.inv(X.T @ X)
    P = X @ bread @ X.T
    e = y - P @ y
    fit = ols(y, X)
    np.testing.assert_allclose(fit.fitted, P @ y)
    np.testing.assert_allclose(fit.resid, e)
    np.testing.assert_allclose(fit.leverage, P.diagonal())
    np.testing.assert_allclose(fit.vcov, e @ e / 17 * bread)
    assert (fit.rss, fit.s2, fit.df) == pytest.approx((e @ e, e @ e / 17, 17))
    assert fit.r_squared == pytest.approx(1 - e.var() / y.var())
    assert fit.loglik == pytest.approx(stats.norm.logpdf(e, scale=e.std()).sum())

    x = np.array([1, 2.0, -1])
    for interval, extra in [("confidence", 0), ("prediction", 1)]:
        se = np.sqrt(fit.s2 * (x @ bread @ x + extra))
        predicted = fit.predict([x], interval)
        expected = stats.t.interval(0.9, 17, x @ bread @ X.T @ y, se)
        np.testing.assert_allclose(predicted.conf_int(0.9).iloc[0], expected)
        np.testing.assert_allclose(predicted.vcov, [[se**2]])


def test_r_squared_is_centred_only_if_x_can_fit_a_constant():
    frame = pd.DataFrame({"y": [1.0, 3, 2, 6], "x": [1, 2, 3, 5], "g": list("aabb")})
    assert ols("y ~ 0 + g", frame).r_squared == pytest.approx(ols("y ~ g", frame).r_squared)
    origin = ols("y ~ 0 + x", frame)
    assert origin.r_squared == pytest.approx(1 - origin.rss / 50)
    assert np.isnan(ols("y ~ x", frame.assign(y=0.1)).r_squared)


@pytest.mark.parametrize("cluster", [None, "firm"])
def test_predictions_keep_labels_and_missing_rows(cluster):
    frame = datasets.load("grunfeld")
    fit = ols("invest ~ value + year", frame, cluster=cluster)
    new = frame.iloc[[5, 9]].assign(value=[np.nan, frame.value[9]])
    table = fit.predict(new).table()
    assert table.loc[5, ["coef", "se"]].isna().all()
    assert table.loc[9, "coef"] == pytest.approx(fit.fitted[9])
    np.testing.assert_allclose(table.loc[9], fit.predict(new[1:]).table().loc[9])


def test_refusals():
    _, y, X, _ = sample(0)
    with pytest.raises(InputError, match="degrees of freedom"):
        ols([1, 2], [[1, 0], [1, 1]])
    with pytest.raises(InputError, match="classical"):
        ols(y, X, cov="HC2").predict(X, interval="prediction")
    with pytest.raises(InputError, match="'confidence' or 'prediction'"):
        ols(y, X).predict(X, interval="both")


def test_the_data_and_the_fit_do_not_share_memory():
    _, y, X, _ = sample(0)
    y_before, X_before = y.copy(), X.copy()
    fit = ols(y, X, cov="HC3")
    assert (y == y_before).all()
    assert (X_before == X).all()
    y[:], X[:] = 0, 0
    np.testing.assert_array_equal(fit.se, ols(y_before, X_before, cov="HC3").se)


@quick
@cases
def test_row_order_and_cluster_names_do_not_matter(seed, cov):
    rng, y, X, clusters = sample(seed, cov)
    order = rng.permutation(len(y))
    renamed = None if clusters is None else [f"firm {99 - g}" for g in clusters[order]]
    np.testing.assert_allclose(
        summary(ols(y[order], X[order], cov=cov, cluster=renamed)),
        summary(ols(y, X, cov=cov, cluster=clusters)),
        rtol=1e-10,
    )


@quick
@cases
def test_units_only_rescale_the_answer(seed, cov):
    rng, y, X, clusters = sample(seed, cov)
    units = 10.0 ** rng.integers(-150, 151, X.shape[1])
    scaled = summary(ols(y, X * units, cov=cov, cluster=clusters))
    scaled[:, :2] *= units[:, None]
    np.testing.assert_allclose(scaled, summary(ols(y, X, cov=cov, cluster=clusters)), rtol=1e-8)


@quick
@cases
def test_fwl_equals_the_full_fit(seed, cov):
    rng, y, X, clusters = sample(seed, cov)
    k = rng.integers(1, X.shape[1])
    partial = fwl(y, X[:, :k], X[:, k:], cov=cov, cluster=clusters)
    full = ols(y, X, cov=cov, cluster=clusters)
    np.testing.assert_allclose(summary(partial), summary(full)[:k], rtol=1e-10)
    np.testing.assert_allclose(partial.vcov, full.vcov.iloc[:k, :k], rtol=1e-10)


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("cov", COVARIANCES)
@settings(quick, max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_stacked_equals_looped(seed, cov, shared):
    _, y, X, clusters = sample(seed, cov, stack=(3,))
    new, R = X[0, :2], np.eye(X.shape[-1])[:2]

    def results(fit):
        predicted = fit.predict(new)
        return [
            *(summary(fit), fit.vcov, fit.resid, fit.leverage, fit.r_squared, fit.s2, fit.loglik),
            *(predicted.coef, predicted.bounds(0.9)[0], fit.wald(R).pvalue),
        ]

    stacked = results(ols(y, X[0] if shared else X, cov=cov, cluster=clusters))
    for rep in range(3):
        alone = results(ols(y[rep], X[0 if shared else rep], cov=cov, cluster=clusters))
        for together, single in zip(stacked, alone, strict=True):
            np.testing.assert_allclose(together[rep], single, rtol=1e-6)


def test_predictions_default_to_the_fitted_rows_and_are_headed_as_such():
    fit = ols("y ~ x", {"y": [1, 3, 2, 5, 4], "x": [1, None, 3, 4, 7]})
    assert fit.predict().coef.to_dict() == pytest.approx(fit.fitted.to_dict())
    assert fit.predict().display().header[:2] == ["row", "prediction"]


@pytest.mark.parametrize("cov", COVARIANCES)
def test_weights_have_no_units_and_a_zero_drops_its_row(cov):
    rng, y, X, clusters = sample(1, cov)
    w = rng.uniform(0.2, 5, len(y))
    fit = ols(y, X, cov=cov, cluster=clusters, weights=np.append(0, w[1:]) * 1e9)
    rest = ols(
        y[1:], X[1:], cov=cov, cluster=clusters if clusters is None else clusters[1:], weights=w[1:]
    )
    np.testing.assert_allclose(summary(fit), summary(rest), rtol=1e-8)
    assert fit.dropped == 1
    equal, plain = (ols(y, X, cov=cov, cluster=clusters, weights=v) for v in (0 * w + 3, None))
    np.testing.assert_allclose(summary(equal), summary(plain), rtol=1e-8)


@pytest.mark.parametrize("cov", ["HC3", "CR2"])
def test_a_weighted_stack_equals_its_members(cov):
    rng, y, X, clusters = sample(2, cov, stack=(2,))
    options = {"cov": cov, "cluster": clusters, "weights": rng.uniform(1, 5, y.shape[1])}
    stack, last = ols(y, X, **options), ols(y[1], X[1], **options)
    np.testing.assert_allclose(summary(stack)[1], summary(last), rtol=1e-8)
    assert stack.r_squared[1] == pytest.approx(last.r_squared)


def test_weighted_fits_refuse_what_the_weights_leave_open():
    frame = datasets.load("statecrime")
    fit = ols("murder ~ poverty", frame, weights="urban")
    with pytest.raises(InputError, match="depends on its weight"):
        fit.predict(frame, "prediction")
    with pytest.raises(InputError, match="different weights"):
        lr_test(ols("murder ~ 1", frame), fit)
