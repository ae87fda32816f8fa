"""Probabilities from log odds η, with no subtraction from one."""

import numpy as np

from lib.estimators.numerics.blocks import Array


@np.errstate(over="ignore")  # 1/∞ is the right answer
def probability(log_odds: Array) -> Array:
    """π = 1/(1 + exp(−η))."""
    return 1 / (1 + np.exp(-log_odds))


def log_probability(log_odds: Array) -> Array:
    """log π = −log(1 + exp(−η)). Then 1 − π = exp(log π − η), with all of its digits."""
    return np.minimum(log_odds, 0) - np.log1p(np.exp(-np.abs(log_odds)))


def slope(log_odds: Array) -> Array:
    """dπ/dη = π(1 − π)."""
    odds = np.exp(-np.abs(log_odds))
    return odds / (1 + odds) ** 2
