"""Seeded simulation, and checks that weigh a simulated average against its standard error."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lib.errors import InputError
from lib.verify.numeric import Comparison

# A normal average strays this far 7 times in a million, so even a thousand checks
# raise a false alarm in fewer than one run in a hundred.
STANDARD_ERRORS_ALLOWED = 4.5
_FEWEST_DRAWS = 100


def simulate(
    experiment: Callable[..., Any], reps: int, *, seed: int, batch: int | None = None
) -> Any:
    """Repeat a random experiment, with a progress bar if that takes more than a few seconds.

    Parameters
    ----------
    experiment
        ``experiment(rng)`` returns one replication: a number, an array, or a dict of them.
        A Series is lined up by label with the first one returned.
    reps
        How many replications to make.
    seed
        The same seed and batch size give the same results.
    batch
        If given, ``experiment(rng, size)`` returns ``size`` replications at once, along the first
        axis, where ``size`` is at most ``batch``. This suits a stacked `lib.ols`.

    Returns
    -------
    numpy.ndarray or dict
        The replications along the first axis; a dict of such arrays if the experiment returns one.

    Examples
    --------
    >>> simulate(lambda rng: rng.normal(size=30).mean(), 500, seed=1).shape
    (500,)
    >>> def triples(rng, size):
    ...     return rng.normal(size=(size, 3))
    >>> simulate(triples, 500, seed=1, batch=200).shape
    (500, 3)
    """
    from tqdm import tqdm

    counts = [("reps", reps, 1), ("seed", seed, 0), ("batch", 1 if batch is None else batch, 1)]
    for name, count, least in counts:
        if not isinstance(count, int | np.integer) or count < least:
            raise InputError(f"{name} must be a whole number of at least {least}, not {count!r}.")
    rng = np.random.default_rng(seed)
    sizes = [min(batch or 1, reps - done) for done in range(0, reps, batch or 1)]
    results = []
    # On stderr, JupyterLab would keep a red band where the bar was.
    with tqdm(total=reps, delay=3, leave=False, unit="rep", file=sys.stdout) as progress:
        for size in sizes:
            results.append(experiment(rng, size) if batch else experiment(rng))
            progress.update(size)
    return _join(results, sizes if batch else None)


def _join(parts: list[Any], sizes: list[int] | None) -> Any:
    """Put replications, or batches of these sizes, along the first axis."""
    first = parts[0]
    if any(part is None for part in parts):
        raise InputError("The experiment gave None. It must return its result every time.")
    if isinstance(first, Mapping):
        if any(not isinstance(part, Mapping) or part.keys() != first.keys() for part in parts):
            raise InputError("The experiment must return the same keys every time.")
        return {key: _join([part[key] for part in parts], sizes) for key in first}
    if isinstance(first, pd.Series) and sizes is None:
        parts = [_in_order(part, first.index) for part in parts]
    if sizes and [np.shape(part)[:1] for part in parts] != [(size,) for size in sizes]:
        raise InputError("With batch, experiment(rng, size) must return size replications.")
    try:
        return np.concatenate(parts) if sizes else np.stack(parts)
    except ValueError as error:
        raise InputError(
            "The experiment must return the same shape every time. For several results of "
            "different shapes, return a dict."
        ) from error


def _in_order(part: Any, labels: pd.Index) -> pd.Series:
    if isinstance(part, pd.Series):
        if part.index.equals(labels):
            return part
        if labels.is_unique and len(part) == len(labels) and set(part.index) == set(labels):
            return part[labels]
    raise InputError("The experiment must return a Series with the same labels every time.")


@dataclass(frozen=True, repr=False)
class MonteCarlo(Comparison):
    """A simulated average that agrees with one value and rules out a rival."""

    estimate: float
    se: float


def assert_mean(
    what: str, draws: ArrayLike, expected: float, *, rival: tuple[str, float]
) -> MonteCarlo:
    """Check that independent draws average to ``expected``, within 4.5 standard errors.

    A noisy simulation agrees with anything, so each check also names the nearest wrong answer. It
    fails unless that rival lies at least twice the allowance from ``expected``: then no average
    could agree with both.

    Parameters
    ----------
    what
        The quantity simulated, in words.
    draws
        One number for each replication; True or False to check a probability.
    expected
        The mean that theory gives.
    rival
        The wrong answer, worded to follow "This rules out", and its value.

    Examples
    --------
    >>> rolls = np.tile([1, 2, 3, 4, 5, 6], 1000)
    >>> round(assert_mean("A die", rolls, 3.5, rival=("half of six", 3)).se, 3)
    0.022
    """
    values = np.asarray(draws)
    if values.ndim != 1 or len(values) < _FEWEST_DRAWS or not np.isfinite(values).all():
        raise AssertionError(f"{what}: need a flat array of at least {_FEWEST_DRAWS} finite draws.")
    estimate, variance = float(values.mean()), float(values.var(ddof=1))
    if values.dtype == bool:
        # A rare event seen too seldom would understate its own error.
        variance = max(variance, expected * (1 - expected))
    se = (variance / len(values)) ** 0.5
    if se == 0:
        raise AssertionError(f"{what}: the draws do not vary, so use assert_close.")

    name, wrong = rival
    decimals = max(0, 1 - int(np.floor(np.log10(se))))
    distance, rival_distance = abs(estimate - expected) / se, abs(estimate - wrong) / se
    simulated = (
        f"{estimate:z.{decimals}f} in {len(values):,} draws, with a Monte Carlo standard error of "
        f"{se:.{decimals}f}. Theory says {expected:z.{decimals}f}"
    )
    if not distance <= STANDARD_ERRORS_ALLOWED:
        raise AssertionError(f"{what}: {simulated}, which is {distance:.1f} standard errors away.")
    if not abs(wrong - expected) >= 2 * STANDARD_ERRORS_ALLOWED * se:
        raise AssertionError(f"{what}: {simulated}, but too few draws to tell that from {name}.")
    finding = (
        f"{simulated}, within the {STANDARD_ERRORS_ALLOWED} errors allowed. "
        f"This rules out {name} ({wrong:z.{decimals}f}, or {rival_distance:.0f} errors away)."
    )
    return MonteCarlo(what, finding, estimate, se)


def assert_variance(
    what: str, draws: ArrayLike, expected: float, *, rival: tuple[str, float]
) -> MonteCarlo:
    """Check the variance of independent draws: `assert_mean` on their squared deviations.

    The standard error needs the draws to have a finite fourth moment.
    """
    values = np.asarray(draws, dtype=float)
    squares = (values - values.mean()) ** 2 * len(values) / (len(values) - 1)
    return assert_mean(what, squares, expected, rival=rival)
