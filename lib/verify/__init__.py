"""Numeric checks that show what they compared, and raise ``AssertionError`` when they fail."""

from lib.verify.monte_carlo import MonteCarlo, assert_mean, assert_variance, simulate
from lib.verify.numeric import Comparison, assert_close, assert_less, assert_refuses

__all__ = [
    "Comparison",
    "MonteCarlo",
    "assert_close",
    "assert_less",
    "assert_mean",
    "assert_refuses",
    "assert_variance",
    "simulate",
]
