"""The Jacobian that the delta method needs, by extrapolated differences."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inputs.lookup import as_name, suggestion
from lib.estimators.numerics.blocks import Array

_EPS = np.finfo(float).eps


class _Coefficients(pd.Series):
    """Estimates that a SymPy symbol picks out as its name does."""

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(as_name(key))


def linearize(function: Any, coef: pd.Series, se: Array) -> tuple[Array, Array, pd.Index]:
    """The value of a function of the estimates, its Jacobian, and the names of its entries."""
    if isinstance(function, str) or hasattr(function, "free_symbols"):
        function = _read_function(str(function), coef.index)
    if not callable(function):
        raise InputError("delta needs a function of the estimates, as in lambda b: b['x'] / 2.")

    def call(beta: Array) -> Any:
        with np.errstate(all="ignore"):
            result = function(_Coefficients(beta, coef.index, copy=True))
        return pd.Series(result) if isinstance(result, Mapping) else result

    def evaluate(beta: Array) -> Array:
        try:
            return np.asarray(call(beta), dtype=float).ravel()
        except (ValueError, ArithmeticError):  # math.log raises where np.log returns NaN
            return np.full(len(value), np.nan)

    beta = coef.to_numpy()
    try:
        result = call(beta)
    except KeyError as error:
        name = error.args[0]
        raise InputError(
            f"There is no estimate {name!r}. {suggestion(name, coef.index)}"
        ) from error
    value = np.asarray(result, dtype=float).ravel()
    if not np.isfinite(value).all():
        raise InputError(f"The function must be finite at the estimates, but it gave {result!r}.")

    G = np.zeros((len(value), len(beta)))
    error_in_se = np.zeros(len(value))
    for j in np.flatnonzero(se > 0):
        G[:, j], uncertainty = _partial(evaluate, beta, value, int(j), se[j])
        error_in_se += uncertainty * se[j]
    if not (error_in_se <= 1e-4 * (np.abs(G) @ np.nan_to_num(se)) + 1e-9 * np.abs(value)).all():
        raise InputError(
            "The function has no derivative at the estimates, so the delta method does not apply."
        )
    if isinstance(result, pd.Series):
        return value, G, result.index
    return value, G, pd.Index(["g"]) if np.ndim(result) == 0 else pd.RangeIndex(len(value))


def _read_function(text: str, labels: pd.Index) -> Callable[[pd.Series], Any]:
    """The function that "a / log(b)" spells. Longer names are matched first, as in `wald`."""
    names = sorted((name for name in labels if isinstance(name, str)), key=len, reverse=True)
    bare = [rf"(?<![\w.]){re.escape(name)}(?![\w.])" for name in names if not name.isdigit()]
    position = {str(label): j for j, label in enumerate(labels)}

    def entry(match: re.Match[str]) -> str:
        name = match[0] if match[0] in position else match[0].strip("`")
        return f"_b[{position[name]}]" if name in position else match[0]

    code = re.sub("|".join(["`[^`]*`", *bare]), entry, text).replace("^", "**")

    def function(coef: pd.Series) -> Any:
        try:
            return eval(
                code, {"_b": coef.to_numpy(), "exp": np.exp, "log": np.log, "sqrt": np.sqrt}
            )
        except NameError as error:
            raise KeyError(error.name) from None
        except (SyntaxError, TypeError):
            raise InputError(
                f"Cannot read {text!r}. Write arithmetic in the names {', '.join(position):.200}."
            ) from None

    return function


def _partial(
    evaluate: Callable[[Array], Array], beta: Array, value: Array, j: int, se: float
) -> tuple[Array, Array]:
    """One column of the Jacobian and its estimated error.

    Central differences at shrinking steps are extrapolated to a step of zero (Richardson), and
    the step at which neighbours agree best is kept. The steps follow the estimate's own size and
    standard error, so units play no part.
    """
    size = abs(beta[j])
    largest = max(se, size) / 8
    smallest = max(min(se, size or se) / 2**14, size * 1e-10, largest * 1e-18)
    steps = largest / 4.0 ** np.arange(int(np.log(largest / smallest) / np.log(4)) + 1)
    slopes: list[Array] = []
    bends = []
    for step in steps:
        above, below = beta.copy(), beta.copy()
        above[j] += step
        below[j] -= step
        high, low = evaluate(above), evaluate(below)
        if not slopes and (high == value).all() and (low == value).all():
            return np.zeros_like(value), np.zeros_like(value)  # g does not use this estimate
        with np.errstate(all="ignore"):
            slopes.append((high - low) / (above[j] - below[j]))
            bends.append((high - 2 * value + low) / step)

    with np.errstate(all="ignore"):
        central = np.array(slopes)
        refined = (16 * central[1:] - central[:-1]) / 15
        # The slopes from the left and from the right differ, in the limit, only at a corner.
        corners = np.abs(4 * np.array(bends[2:]) - np.array(bends[1:-1])) / 3
        rounding = _EPS * np.abs(value) / steps[2:, None]
        errors = np.nan_to_num(np.abs(np.diff(refined, axis=0)) + rounding, nan=np.inf)
        # Relative errors, since far from a pole or a peak the slopes agree by all being tiny.
        relative = np.nan_to_num(errors / np.abs(refined[1:]), nan=np.inf, posinf=np.inf)
    best = np.where(relative.min(axis=0) < 1e-3, relative.argmin(axis=0), errors.argmin(axis=0))
    entries = np.arange(len(value))
    return refined[1:][best, entries], (errors + corners)[best, entries]
