import numpy as np
import pytest
import sympy as sp

from lib.estimators.likelihood.density import differentiate

a, b, y = sp.symbols("a b y", real=True)


@pytest.mark.parametrize(
    "f",
    [
        -((y - a) ** 2) * sp.exp(-2 * b) / 2 - b,
        a * b * sp.sqrt(1 + a**2 * y) / (b + y) ** 3,
        y**a * b**a + sp.atan(a * b) * sp.exp(a / b),
        sp.Piecewise((a**3, y > 1), (a * b, True)) * sp.log(b + y) ** 1.5,
    ],
)
def test_the_derivatives_are_sympys(f):
    density = differentiate(f, ("a", "b"), ("y",))
    u = [(a, b)[j] for (j,) in density.members]
    second = [f.diff(u[k], u[l]) for k, l in density.pairs]
    point = {a: 0.7, b: 1.3, y: 2.1}
    expected = [float(g.subs(point)) for g in [f, *map(f.diff, u), *second]]
    found = density.derivatives(*(np.float64(point[symbol]) for symbol in [*u, y]))
    np.testing.assert_allclose(found, expected, rtol=1e-12)
