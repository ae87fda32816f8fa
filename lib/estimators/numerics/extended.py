"""Sums and matrix products to nearly twice the precision of float64, from float64 alone.

A result is a pair ``(high, low)`` of arrays that stands for their unrounded sum.
"""

import numpy as np

from lib.estimators.numerics.arrays import Array

Pair = tuple[Array, Array]


def power_of_two(sizes: Array) -> Array:
    """The next power of two above each size. Dividing by one changes no digit."""
    return np.ldexp(1.0, np.frexp(sizes)[1])


def two_sum(a: Array, b: Array) -> Pair:
    """The rounded sum a + b, and exactly what the rounding lost."""
    total = a + b
    b_kept = total - a
    return total, (a - (total - b_kept)) + (b - b_kept)


def add(a: Pair, b: Pair) -> Pair:
    """The sum of two pairs."""
    total, lost = two_sum(a[0], b[0])
    return two_sum(total, lost + a[1] + b[1])


def product(A: Array, B: Array) -> Pair:
    """AB, with an error of about 1e-28 times the largest entries of A's row and B's column.

    Each factor is cut into three slices. The first two hold so few bits that an ordinary
    matrix product of them has nothing to round; the third is so small that its rounding
    does not matter. The columns of A should be of similar size.
    """
    bits = (53 - A.shape[-1].bit_length()) // 2
    A1, A2, A3 = _slices(A, bits, axis=-1)
    B1, B2, B3 = _slices(B, bits, axis=-2)
    small = A1 @ B3 + A2 @ (B2 + B3) + A3 @ B
    return add(two_sum(A1 @ B1, A1 @ B2), (A2 @ B1, small))


def _slices(A: Array, bits: int, axis: int) -> tuple[Array, Array, Array]:
    # Adding a huge number and taking it away again rounds A to that number's last place.
    huge = power_of_two(np.abs(A).max(axis=axis, keepdims=True)) * 1.5 * 2.0 ** (52 - bits)
    first = A + huge
    first -= huge
    rest = A - first
    huge /= 2.0**bits
    second = rest + huge
    second -= huge
    rest -= second
    return first, second, rest
