import numpy as np
import pandas as pd
import pytest

from lib import logit, ols, projector
from lib.errors import IdentificationError, InputError


def fit_to(X, names=None):
    X = X if names is None else pd.DataFrame(X, columns=list(names))
    return ols(np.ones(X.shape[:-1]), X)


RNG = np.random.default_rng(0)
Z = RNG.normal(size=(30, 3))
CUBIC = np.arange(1990.0, 2020)[:, None] ** np.arange(4)
UNITS = [1e-150, 1e-60, 1e-8, 1, 1e60, 1e150]


@pytest.mark.parametrize("X", [Z, CUBIC], ids=["plain", "cubic"])
def test_the_projection_is_idempotent_and_keeps_x(X):
    P = projector(X).dense()
    np.testing.assert_allclose(P @ P, P, atol=1e-14)
    np.testing.assert_allclose(P @ X, X, rtol=1e-12)


@pytest.mark.parametrize("unit", UNITS)
def test_units_do_not_hide_collinearity(unit):
    X = np.column_stack([Z, (Z[:, 0] - 0.3 * Z[:, 2]) * unit]) * [1 / unit, unit, 1, 1]
    with pytest.raises(IdentificationError, match=r"rank: 'a', 'c', 'd' are collinear"):
        fit_to(X, "abcd")


@pytest.mark.parametrize("cov", ["classical", "HC3", "CR2"])
@pytest.mark.parametrize("unit", [2.0**-500, 2.0**500])
def test_extreme_units_only_rescale_the_answer(unit, cov):
    options = {"cov": cov, "cluster": np.arange(30) % 6 if cov == "CR2" else None}
    usual = ols(Z[:, 0], CUBIC, **options)
    for y_unit, x_units in [(1, [unit, 1, 1 / unit, unit]), (unit, [1, 1, unit, 1])]:
        fit = ols(Z[:, 0] * y_unit, CUBIC * x_units, **options)
        np.testing.assert_allclose(fit.coef * x_units / y_unit, usual.coef, rtol=1e-12)
        np.testing.assert_allclose(fit.se * x_units / y_unit, usual.se, rtol=1e-12)
        np.testing.assert_allclose(fit.pvalues, usual.pvalues, rtol=1e-10)
        assert fit.r_squared == pytest.approx(usual.r_squared)


def test_a_variance_out_of_range_is_refused():
    fit = ols(Z[:, 0] * 1e100, Z[:, 1:] * 1e-100)
    with pytest.raises(InputError, match="units"):
        fit.vcov  # noqa: B018


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_coefficient_out_of_range_is_refused(unit):
    with pytest.raises(InputError, match="units"):
        ols(Z[:, 0] * unit, Z[:, 1:] / unit)


def test_a_dummy_trap_with_a_rare_level_is_refused_at_a_million_rows():
    n = 1_000_000
    common = RNG.random(n) < 0.5
    rare = np.arange(n) == np.argmin(common)
    X = np.column_stack([np.full(n, 0.1), RNG.random(n), common, ~common & ~rare, rare])
    with pytest.raises(IdentificationError, match=r"rank: 'one', 'a', 'b', 'c' are"):
        fit_to(X, ["one", "x", "a", "b", "c"])


def test_a_dependence_with_a_tiny_coefficient_is_found():
    with pytest.raises(IdentificationError, match="column 0, column 1, column 3"):
        fit_to(np.column_stack([Z, Z[:, 0] + 1e-5 * Z[:, 1]]))


def test_a_zero_column_is_named():
    with pytest.raises(IdentificationError, match="'b' is zero"):
        fit_to(Z * [1, 0, 1], "abc")


def test_a_singular_replication_is_named():
    X = RNG.normal(size=(5, 10, 3))
    X[3, :, 2] = 2 * X[3, :, 1]
    with pytest.raises(IdentificationError, match=r"replication 3 .*: column 1, column 2"):
        fit_to(X)


def test_impossible_shapes_are_refused():
    with pytest.raises(IdentificationError, match="3 columns but only 2 rows"):
        fit_to(Z[:2])
    with pytest.raises(InputError, match="at least one column"):
        fit_to(Z[:, :0])


@pytest.mark.parametrize("n", [60, 20_000])
@pytest.mark.parametrize("model", [ols, logit])
def test_rank_is_judged_at_the_precision_that_a_column_came_in(model, n):
    shares = RNG.dirichlet([2, 2, 2], n).astype("float32")
    frame = pd.DataFrame(shares, columns=list("abc")).assign(y=np.arange(n) % 2)
    with pytest.raises(IdentificationError, match="'a', 'b', 'c' are collinear to the seven"):
        model("y ~ a + b + c", frame)
    with pytest.raises(IdentificationError, match="float32"):
        model(frame.y, np.column_stack([np.ones(n, "float32"), shares]))
    # Whole years are exact in float32, so their powers are judged as in float64.
    years = frame.assign(t=RNG.integers(1990, 2020, n).astype("float32"))
    cubic = "y ~ a + t + I(t**2) + I(t**3)"
    np.testing.assert_allclose(model(cubic, years).se, model(cubic, years.astype(float)).se, 1e-5)


@pytest.mark.parametrize("spread", [0.001, 0.03, 1])
def test_logarithms_of_float32_ratios_are_collinear(spread):
    rng = np.random.default_rng(0)
    a, b, other = np.exp(rng.normal(0, spread, (3, 500))).astype(np.float32)
    data, formula = {"a": a, "b": b, "y": rng.normal(size=500)}, "y ~ log(a) + log(b) + log(c)"
    with pytest.raises(IdentificationError, match="float32"):
        ols(formula, data | {"c": a / b})
    assert ols(formula, data | {"c": a / b * other**0.02}).nobs == 500
