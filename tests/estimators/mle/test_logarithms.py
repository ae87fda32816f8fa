import mpmath
import pytest
import sympy as sp

from lib.estimators.numerics.logarithms import NUMERIC, stabilize

a, b = sp.symbols("a b", real=True)


@pytest.mark.parametrize(
    ("inside", "far"),
    [
        (1 + sp.exp(a), 900),
        (1 - 1 / (1 + sp.exp(-a)), 900),
        (sp.exp(a) / (sp.exp(a) + sp.exp(b) + 1), 900),
        (1 - sp.exp(-sp.exp(a)), -50),
        (sp.Rational(1, 2) - sp.erf(a) / 2, 30),
        (sp.erfc(a), 30),
        (sp.erfc(a), 80),
        (sp.exp(-(a**2)) * (1 + sp.erf(-a)) / b**2, 30),
        (sp.exp(a) / (1 + sp.exp(a / b)) ** 2, -9000),
        (sp.exp(-(a**2)) / (b * (b + 1)), 50),
        (sp.beta(a, 2 * a), 900),
    ],
)
def test_values_and_two_derivatives_match_exact_arithmetic(inside, far):
    naive, safe = sp.log(inside), stabilize(sp.log(inside))
    for order in range(3):
        compiled = sp.lambdify([a, b], safe.diff(a, order), [NUMERIC, "scipy"])
        reference = sp.lambdify([a, b], naive.diff(a, order), "mpmath")
        for value in [0.7, far]:
            with mpmath.workdps(30 if inside.has(sp.beta) else 500):
                exact = reference(mpmath.mpf(value), mpmath.mpf(-3))
            assert compiled(float(value), -3.0) == pytest.approx(float(exact), rel=1e-8)
