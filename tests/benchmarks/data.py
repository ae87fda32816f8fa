"""Seeded data for the benchmarks."""

import numpy as np
import pandas as pd


def regression(*shape):
    """X with an intercept and correlated columns, a heteroskedastic y, and a binary y."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape)
    X += 0.5 * rng.normal(size=(*shape[:-1], 1))
    X[..., 0] = 1
    p = shape[-1]
    index = X @ (np.linspace(0.5, 1.5, p) * (-1) ** np.arange(p) / p**0.5)
    y = index + np.exp(0.3 * X[..., 1]) * rng.normal(size=index.shape)
    return X, y, (index > rng.logistic(size=index.shape)).astype(float)


def counts(X):
    """Poisson counts whose mean depends on every column."""
    p = X.shape[1]
    index = X @ (np.linspace(0.25, 0.75, p) * (-1) ** np.arange(p) / p**0.5)
    return np.random.default_rng(4).poisson(np.exp(index)).astype(float)


def as_frame(y, X):
    """The formula and the data frame that say the same as y and X."""
    frame = pd.DataFrame({"y": y} | {f"x{j}": X[:, j] for j in range(1, X.shape[1])})
    return "y ~ " + " + ".join(frame.columns[1:]), frame


def clusters(n, count):
    """Cluster labels in no particular order."""
    return np.random.default_rng(1).integers(count, size=n)


def play(first, second, spread=0.5):
    """The winners and losers of these fixtures."""
    rng = np.random.default_rng(2)
    strength = spread * rng.normal(size=max(first.max(), second.max()) + 1)
    won = strength[first] - strength[second] > rng.logistic(size=len(first))
    return np.where(won, first, second), np.where(won, second, first)


def random_games(players, games):
    """Winners and losers, with opponents drawn at random."""
    rng = np.random.default_rng(3)
    first = rng.integers(players, size=games)
    return play(first, (first + rng.integers(1, players, size=games)) % players)


def named(players):
    """A list of names whose alphabetical order is that of the numbers."""
    names = np.array([f"player {j:06d}" for j in range(players.max() + 1)], dtype=object)
    return names[players].tolist()
