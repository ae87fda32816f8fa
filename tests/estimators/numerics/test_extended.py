from fractions import Fraction

import numpy as np
import pytest

from lib.estimators.numerics.extended import product, two_sum

rational = np.vectorize(Fraction, otypes=[object])


def test_two_sum_loses_nothing():
    a, b = np.random.default_rng(0).normal(size=(2, 50)) * [[1], [1e-9]]
    high, low = two_sum(a, b)
    assert (rational(high) + rational(low) == rational(a) + rational(b)).all()


@pytest.mark.parametrize("inner", [1, 7, 1000])
def test_product_has_nearly_twice_the_digits(inner):
    rng = np.random.default_rng(inner)
    A, B = rng.uniform(size=(2, inner)) * [[1], [1e-40]], rng.uniform(size=(inner, 2))
    high, low = product(A, B)
    error = (rational(high) + rational(low)) / (rational(A) @ rational(B)) - 1
    assert np.abs(error.astype(float)).max() < 1e-27
